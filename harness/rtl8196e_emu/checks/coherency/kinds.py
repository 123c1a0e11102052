# SPDX-License-Identifier: MIT
"""The kinds of finding, and the words in which reports explain them."""

from dataclasses import dataclass

CORRUPTION = "corruption"
HAZARD = "hazard"
SEVERITIES = (CORRUPTION, HAZARD)
# The one kind that a scenario finds, and not the checker.
TRUSTED_CHECKSUM = "trusted-checksum"


@dataclass(frozen=True)
class FindingKind:
    """`got` and `expected` label a finding's two values."""

    summary: str
    advice: str
    got: str = "got"
    expected: str = "expected"
    summary_fits_hazard: bool = False
    # In place of `summary`, where no harm was done.
    hazard_summary: str = ""
    # Whether traffic stops, with no byte wrong.
    is_stall: bool = False


KINDS = {
    "dma-read-stale": FindingKind(
        "The switch read bytes whose newer value was only in the D-cache.",
        "a write-back between the store and the handover: dma_map_single() or "
        "dma_sync_single_for_device() with DMA_TO_DEVICE, over the whole range",
        got="the switch read",
        expected="the CPU stored",
    ),
    "cpu-read-stale": FindingKind(
        "The CPU read cached bytes that the switch had replaced in DRAM.",
        "an invalidate after the CPU's last access and before the handover: dma_map_single() or "
        "dma_sync_single_for_device() with DMA_FROM_DEVICE",
        got="the CPU read",
        expected="the switch wrote",
    ),
    "writeback-over-dma": FindingKind(
        "A dirty line was written back over bytes that the switch had written.",
        "an invalidate after the last store and before the handover: dma_map_single() with "
        "DMA_FROM_DEVICE, on a buffer that shares no line with other data",
        got="written back",
        expected="the switch wrote",
    ),
    "dirty-discarded": FindingKind(
        "Stored bytes were dropped from the D-cache before they reached DRAM.",
        "a write-back before the invalidate, or a range that ends with the buffer's last line",
        got="left in DRAM",
        expected="the CPU stored",
    ),
    "uncached-alias": FindingKind(
        "An uncached access met a dirty line of the same memory.",
        "a write-back and invalidate before the first uncached access, as "
        "dma_alloc_coherent() does",
        got="in DRAM",
        expected="in the cache",
        summary_fits_hazard=True,
    ),
    "stale-fetch": FindingKind(
        "The CPU ran an instruction older than the last store to it.",
        "flush_icache_range() after the store; code in I-MEM needs a new fill as well",
        got="the CPU ran",
        expected="last stored",
    ),
    "handover-dirty": FindingKind(
        "A slot went to the switch while bytes of it were only in the D-cache.",
        "a write-back, then dma_wmb(), before the owner bit is set",
        got="in DRAM",
        expected="in the cache",
        summary_fits_hazard=True,
    ),
    "owned-write": FindingKind(
        "The CPU stored into memory that the switch owned.",
        "a wait for the slot to come back, or the store before dma_wmb() and the owner bit",
        got="the CPU stored",
        expected="there before",
        summary_fits_hazard=True,
    ),
    "stray-dma": FindingKind(
        "The switch accessed memory that no driver had given it.",
        "a valid DMA address in the descriptor: big-endian, from dma_map_single(), and tested with "
        "dma_mapping_error()",
        summary_fits_hazard=True,
    ),
    "padding-leak": FindingKind(
        "A short frame was padded with old memory.",
        "skb_put_padto(skb, ETH_ZLEN) before the frame is mapped",
        got="the padding",
        expected="expected",
        summary_fits_hazard=True,
    ),
    "owned-read": FindingKind(
        "The CPU read a buffer that the switch owned, and had begun to fill again.",
        "every read of a buffer between its slot's return and the next handover: copy the frame "
        "first and then set the owner bit, and load nothing ahead",
        hazard_summary="The CPU read a buffer that the switch owned, and could fill at any time.",
    ),
    "unfilled-buffer": FindingKind(
        "The driver took the wrong buffer for a frame: one that the switch had not filled, and "
        "still owned.",
        "a look at the pkthdr's mbuf pointer, to find the frame's buffer; the two RX rings can "
        "drift apart, so the pkthdr's slot does not tell",
    ),
    "early-read": FindingKind(
        "A descriptor's field was read while the switch owned it, and used: the switch wrote it "
        "afterwards, and the driver did not read it again.",
        "a check of the owner bit, then dma_rmb(), before the field is read",
        hazard_summary="A descriptor's field was read before its owner bit, and used. Only luck "
        "prevented a read while the switch still owned it, and had yet to write it.",
    ),
    "missing-wrap": FindingKind(
        "The ring has no wrap bit on its last word, so the switch runs on past its end.",
        "the wrap bit (bit 1) in the last ring word, each time that it is written",
        summary_fits_hazard=True,
    ),
    "freed-while-owned": FindingKind(
        "Memory was freed while the switch owned it, and DMA then went into the freed memory.",
        "a wait for the slot to come back before its buffer is unmapped and freed; or, when going "
        "down, a stop of both DMA engines first",
        hazard_summary="Memory was freed or unmapped while the switch owned it.",
    ),
    "dma-after-free": FindingKind(
        "The switch was given memory that had been freed, and DMA went into it.",
        "a new buffer in the descriptor, or a free that waits until the slot has come back",
        hazard_summary="The switch was given memory that had been freed.",
    ),
    "out-of-bounds": FindingKind(
        "DMA went past the bytes that were mapped or allocated.",
        "a mapping and an allocation that are as long as the descriptor says, NET_IP_ALIGN "
        "included",
        hazard_summary="A range goes past the bytes that were mapped or allocated.",
    ),
    "buffer-leak": FindingKind(
        "Buffers leak: memory that has left the rings is never freed.",
        "a free of each buffer that leaves a ring, on every path: dropping a frame, going down, "
        "resizing and recovering",
        summary_fits_hazard=True,
    ),
    "lost-interrupt": FindingKind(
        "A received frame waits with no interrupt pending, and no poll comes for it.",
        "a look at the ring after the last write that clears CPUIISR, and an unmask whenever "
        "napi_complete_done() returns true",
        hazard_summary="The RX event was cleared after the last look at the ring. A frame that "
        "comes between the two waits with no interrupt pending.",
        is_stall=True,
    ),
    "rx-starved": FindingKind(
        "The receiver has starved: it waits at a slot that the driver has not given back.",
        "a refill of every slot that is taken; without memory, drop the frame and keep its buffer, "
        "or try again from a timer",
        is_stall=True,
    ),
    "missing-kick": FindingKind(
        "A frame waits in the TX ring, and no kick has come since its handover.",
        "a write of TXFD to CPUICR after the owner bit, on every path that ends a batch",
        is_stall=True,
    ),
    "queue-stopped": FindingKind(
        "The TX queue stays stopped over an empty ring, while the stack has frames to send.",
        "a TX-done interrupt or a timer that reclaims the sent frames and wakes the queue, so "
        "that this does not wait for incoming traffic; with BQL, netdev_completed_queue() for "
        "every frame",
        is_stall=True,
    ),
    "ring-position": FindingKind(
        "The driver and the hardware disagree on a ring's position.",
        "a reset of the driver's own indices and slots whenever the hardware goes back to slot 0: "
        "at a write of a ring's base, and for RX also when SIRR stops or starts the switch",
        is_stall=True,
    ),
    "stale-tlb-entry": FindingKind(
        "A TLB entry was used after its address space id had been given out again: the flush "
        "skipped it. A program may then see a page that is no longer its own.",
        "a flush of every TLB entry that random replacement can reach, which is all from Wired "
        "(4) up, before the ids start again",
        summary_fits_hazard=True,
    ),
    "alignment-trap": FindingKind(
        "The kernel takes alignment traps on the data path, and emulates each unaligned access.",
        "NET_IP_ALIGN bytes ahead of each received frame, which put the IP header on a word "
        "boundary; or get_unaligned() for a field that cannot lie on one",
        summary_fits_hazard=True,
    ),
    "atomic-sleep": FindingKind(
        "A function that sleeps was called in atomic context: a timer, a poll, an interrupt or "
        "the transmit path.",
        "a work item that makes the call, or GFP_ATOMIC for an allocation; ndo_tx_timeout runs in "
        "a timer, and must not sleep",
        summary_fits_hazard=True,
    ),
    "no-vlan": FindingKind(
        "A frame came in while the VLAN and interface tables were empty, and VCR0 as reset. The "
        "one board that was tried so discarded every frame; which of the three did it is unknown.",
        "a VLAN entry with the port as a member, its id in PVCR, and an interface entry",
        summary_fits_hazard=True,
    ),
    "short-frame": FindingKind(
        "A frame under 60 bytes was given to the switch. The model pads it; nobody knows whether "
        "the chip does, as every driver that has run on it pads.",
        "skb_put_padto(skb, ETH_ZLEN) before the frame is mapped",
        summary_fits_hazard=True,
    ),
    "mbuf-flags": FindingKind(
        "An mbuf went to the switch without the flags that every driver on the chip sets. The "
        "model does not read them; nobody knows whether the chip does.",
        "USED, EXT, PKTHDR and EOR (0x9c00) in the mbuf's flags",
        got="the flags",
        summary_fits_hazard=True,
    ),
    TRUSTED_CHECKSUM: FindingKind(
        "Damaged bytes reached the program: a frame with a wrong checksum was trusted.",
        "a look at the pkthdr's checksum flags before CHECKSUM_UNNECESSARY, or CHECKSUM_NONE",
    ),
}

# Advice that suits better when a party has this role, or the bytes lie in a descriptor.
DESCRIPTOR = "descriptor"
_COHERENT_MEMORY = "uncached descriptors from dma_alloc_coherent(), or "
SPECIAL_ADVICE = {
    ("dma-read-stale", DESCRIPTOR): _COHERENT_MEMORY + "a write-back before the owner bit is set",
    ("cpu-read-stale", DESCRIPTOR): _COHERENT_MEMORY + "an invalidate before each read",
    ("writeback-over-dma", DESCRIPTOR): _COHERENT_MEMORY + "padding, so that no two share a line",
    ("dirty-discarded", "reset"): "a write-back before the reset, or an uncached store",
    ("out-of-bounds", "copy"): "a check of the frame's length against the buffer's size",
    ("out-of-bounds", "sync"): "a range that covers the buffer and no more, and a check of the "
    "frame's length against the buffer's size",
    ("queue-stopped", "rewind"): "netif_wake_queue() after the restart, and with BQL also "
    "netdev_reset_queue(), as the dropped frames still count against its limit",
    ("stray-dma", "reset"): "a stop of both DMA engines before the reset, in the driver's "
    "shutdown(), or first thing after it",
}

ROLES = {
    "store": "CPU store",
    "load": "CPU load",
    "uncached-store": "Uncached CPU store",
    "uncached-load": "Uncached CPU load",
    "fill": "Line fill, while the switch owned it,",
    "fetch": "Instruction fetch",
    "invalidate": "Invalidate",
    "write-back": "Write-back",
    "handover": "Handover to the switch",
    "dma-read": "Switch DMA read",
    "dma-write": "Switch DMA write",
    "ring-start": "Start of the ring",
    "reset": "Reset",
    "owner-check": "Look at the owner bit",
    "ring-stop": "Last stop of a ring",
    "tlb-write": "Write of the TLB entry",
    "tlb-use": "Use of the TLB entry",
    "tlb-flush": "Flush of the TLB, before the ids start again,",
    "new-asid": "Start of the ids from 0, with no flush,",
    "enqueue": "The stack's first frame to wait, queued",
    "acknowledge": "Write to CPUIISR that cleared the RX event",
    "mask": "Write to CPUIIMR that masked the RX event",
    "kick": "Last kick",
    "rewind": "Register write that sent the hardware back to slot 0",
    "allocation": "Allocation",
    "failed-allocation": "Failed allocation",
    "free": "Free",
    "map": "DMA mapping",
    "unmap": "End of the DMA mapping",
    "sync": "Cache operation on the range",
    "copy": "Copy",
    "sleep": "Call that may sleep",
}
