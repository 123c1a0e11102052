// SPDX-License-Identifier: MIT
// A small boot loader. It starts the kernel at 0x20000, unless ESC, the HOLD word or a wrong
// checksum keeps it in its monitor.
#include <stdint.h>

#define REGISTER(offset) (*(volatile uint32_t*)(0xb8000000 + (offset)))
#define UART(index) REGISTER(0x2000 + 4 * (index))
#define SFCSR REGISTER(0x1208)
#define SFDR REGISTER(0x120c)
#define CDBR REGISTER(0x3118)
#define WDTCNR REGISTER(0x311c)
#define FLASH(offset) ((const volatile uint32_t*)(0xbd000000 + (offset)))
#define HOLD_WORD (*(volatile uint32_t*)0xa1ffe000)

enum { DATA = 0, DIVISOR_HIGH = 1, LINE_CONTROL = 3, LINE_STATUS = 5 };
enum { PROGRAM = 0x02, READ_STATUS = 0x05, WRITE_ENABLE = 0x06, ERASE_4K = 0x20 };
enum { KERNEL = 0x20000, SCRATCH = 0x1f000, ESCAPE = 0x1b, ESCAPE_POLLS = 100000 };

// It moves to DRAM, as a flash that is being written gives no instructions.
__asm__(
    ".section .start, \"ax\"\n"
    "la $8, 0xbfc00000\n"
    "la $9, 0xa1e00000\n"
    "la $10, 0xbfc01000\n"
    "1: lw $11, ($8)\n"
    "sw $11, ($9)\n"
    "addiu $8, 4\n"
    "addiu $9, 4\n"
    "bne $8, $10, 1b\n"
    "la $sp, 0x81f00000\n"
    "la $8, run\n"
    "jr $8\n"
    ".previous");

static void put(char character) {
    while (!(UART(LINE_STATUS) >> 24 & 0x20)) {
    }
    UART(DATA) = (uint32_t)character << 24;
}

static void print(const char* text) {
    while (*text) {
        put(*text++);
    }
}

static char poll(void) {
    return UART(LINE_STATUS) >> 24 & 1 ? (char)(UART(DATA) >> 24) : 0;
}

// Returns its first character.
static char read_line(void) {
    char first = 0;
    for (char character = 0; character != '\r' && character != '\n'; character = poll()) {
        if (character >= ' ') {
            put(character);
            first = first ? first : character;
        }
    }
    print("\r\n");
    return first;
}

static void send(uint32_t word, uint32_t bytes) {
    SFCSR = 0x48000000 | (bytes - 1) << 28;
    SFDR = word;
}

static void deselect(void) {
    SFCSR = 0xc8000000;
}

static void write_flash(uint32_t opcode, uint32_t words, uint32_t value) {
    send(WRITE_ENABLE << 24, 1);
    deselect();
    send(opcode << 24 | SCRATCH, 4);
    while (words--) {
        SFDR = value;
    }
    deselect();
    send(READ_STATUS << 24, 1);
    while (SFDR >> 24 & 1) {
    }
    deselect();
}

static void boot(void) {
    const volatile uint32_t* header = FLASH(KERNEL);
    if (header[0] != 0x63733663) {
        return;
    }
    volatile uint32_t* place = (volatile uint32_t*)(header[1] | 0x20000000);
    const uint32_t length = header[3];
    uint32_t sum = 0;
    for (uint32_t at = 0; at < length; at += 4) {
        const uint32_t word = header[4 + at / 4];
        place[at / 4] = word;
        sum += (word >> 16) + (at + 2 < length ? word : 0);
    }
    if (!(sum & 0xffff)) {
        ((void (*)(void))header[1])();
    }
}

static void count(void) {
    const uint32_t tally = *FLASH(SCRATCH) << 1;
    char digit = '0';
    write_flash(PROGRAM, 1, tally);
    for (uint32_t rest = ~tally; rest; rest >>= 1) {
        ++digit;
    }
    put(digit);
    print("\r\n");
}

static void obey(char command) {
    if (command == 'b') {
        boot();
    } else if (command == 'c') {
        count();
    } else if (command == 'e') {
        print("Erase? ");
        if (read_line() == 'y') {
            write_flash(ERASE_4K, 0, 0);
        }
    } else if (command == 'f') {
        write_flash(PROGRAM, 64, 0);
    } else if (command == 'r') {
        CDBR = 2 << 16;
        WDTCNR = 0;
        for (;;) {
        }
    } else if (command) {
        print("Unknown command\r\n");
    }
}

void run(void) {
    int stays = HOLD_WORD == 0x484f4c44;
    HOLD_WORD = 0;
    UART(LINE_CONTROL) = 0x83U << 24;
    UART(DATA) = 26 << 24;
    UART(DIVISOR_HIGH) = 0;
    UART(LINE_CONTROL) = 0x03 << 24;
    print("Small loader\r\n");
    for (uint32_t polls = 0; polls < ESCAPE_POLLS && !stays; ++polls) {
        stays = poll() == ESCAPE;
    }
    if (!stays) {
        boot();
    }
    for (;;) {
        print("<RealTek>");
        obey(read_line());
    }
}
