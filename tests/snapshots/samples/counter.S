/* SPDX-License-Identifier: MIT */
/*
 * Both guests of snapshot-v1.zip. It passes for a shell whose every command succeeds, and marks
 * each answer with the next letter of the alphabet, which it keeps in a dirty cache line.
 */
#define UART 0xb8002000
#define LINE_STATUS 0x14
#define DATA_READY 0x01
#define TRANSMITTER_EMPTY 0x20

	.globl	start
start:
	li	$s0, UART
	la	$a0, greeting
	jal	print
next_byte:
	lbu	$t0, LINE_STATUS($s0)
	andi	$t0, DATA_READY
	beqz	$t0, next_byte
	lbu	$t0, 0($s0)
	bne	$t0, '\n', next_byte
	la	$a0, answer
	lbu	$t0, 1($a0)
	addiu	$t0, 1
	sb	$t0, 1($a0)
	jal	print
	b	next_byte

print:
	lbu	$t0, LINE_STATUS($s0)
	andi	$t0, TRANSMITTER_EMPTY
	beqz	$t0, print
	lbu	$t0, 0($a0)
	beqz	$t0, 1f
	sb	$t0, 0($s0)
	addiu	$a0, 1
	b	print
1:	jr	$ra

	.balign	64
greeting:
	.asciz	"rtl8196e-emu: ready\r\n# "
answer:
	.asciz	"<@>\002exit=0,bytes=0;\r\n\006$ "
