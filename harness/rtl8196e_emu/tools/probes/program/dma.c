// SPDX-License-Identifier: MIT
// The switch's DMA, with frames that loop back inside the chip. Every port stays off.
#include "probes.h"

#define CPU_PORT(offset) WORD(0xb8010000 + (offset))
#define CPUICR CPU_PORT(0x00)
#define RX_PKTHDR_RING(number) CPU_PORT(0x04 + 4 * (number))
#define RX_MBUF_RING CPU_PORT(0x1c)
#define TX_RING(number) CPU_PORT(((number) < 2 ? 0x20 : 0x58) + 4 * (number))
#define CSCR WORD(0xbb804048)
#define PCRP(port) WORD(0xbb804104 + 4 * (port))
#define SIRR WORD(0xbb804204)

enum { PORTS = 5, PCRP_ON = 1, CSCR_BAD_FCS_FROM_CPU = 1 << 3, SIRR_RUN = 1 };
// Both engines, buffers of 2 KiB, loop-back, and lengths without the FCS.
#define CPUICR_LOOPING 0xc4090000
enum { CPUICR_KICK = 1 << 23, RX_RINGS = 6, TX_RINGS = 4, SWITCH_OWNS = 1, WRAP = 2 };
enum { FRAMES = 32, FRAME_BYTES = 1500, BUFFER_BYTES = 2048, DESCRIPTOR_WORDS = 8 };
// The copy outlasts the frames, which take 4 ms at 100 Mbit/s.
enum { COPY_BYTES = MIB, COPY_STEP = 2 * LINE_BYTES };

enum part { RX_PKTHDR, RX_MBUF, TX_PKTHDR, TX_MBUF, PARTS };

struct memory {
    uint32_t descriptors[PARTS][FRAMES][DESCRIPTOR_WORDS];
    uint32_t rings[PARTS][FRAMES];
    uint32_t empty_ring;
    uint8_t frame[BUFFER_BYTES];
    uint8_t buffers[FRAMES][BUFFER_BYTES];
};

#define MEMORY ((volatile struct memory*)UNCACHED(DMA_AREA))
#define ADDRESS(field) ((uint32_t)&MEMORY->field)

// For words that the switch should not need. They differ in every byte, so that no write can match
// both. They point to free DRAM, in case the switch follows one after all.
static const uint32_t fillers[] = {0x80c5a5a4, 0xa0da5a58};

// In the order of Linux's memcpy().
LOOP(copy,
     "lw $t0, 0($a0); lw $t1, 4($a0); lw $t2, 8($a0); lw $t3, 12($a0)\n"
     "lw $t4, 16($a0); lw $t5, 20($a0); lw $t6, 24($a0); lw $t7, 28($a0)\n"
     "sw $t0, 0($a1); sw $t1, 4($a1); sw $t2, 8($a1); sw $t3, 12($a1)\n"
     "sw $t4, 16($a1); sw $t5, 20($a1); sw $t6, 24($a1); sw $t7, 28($a1)");

void stop_dma(void) {
    for (uint32_t port = 0; port < PORTS; ++port) {
        PCRP(port) &= ~PCRP_ON;
    }
    WORD(CPUIIMR) = 0;
    CPUICR = 0;
    SIRR = 0;
}

// What a word of a descriptor holds when it goes to the switch.
static uint32_t given_word(enum part part, uint32_t slot, uint32_t word) {
    const uint32_t filler = fillers[slot % 2];
    const bool is_rx = part == RX_MBUF;
    const uint32_t buffer = is_rx ? ADDRESS(buffers[slot]) : ADDRESS(frame);
    if (part == RX_PKTHDR) {
        return word == 3 ? 0x90000000 | (uint16_t)filler : filler;
    }
    if (part == TX_PKTHDR) {
        const uint32_t words[] = {ADDRESS(descriptors[TX_MBUF][slot]),
                                  FRAME_BYTES << 16,
                                  0,
                                  0x88000010,
                                  0,
                                  filler,
                                  filler,
                                  filler};
        return words[word];
    }
    const uint32_t words[] = {is_rx ? filler : 0,
                              is_rx ? filler : ADDRESS(descriptors[TX_PKTHDR][slot]),
                              (is_rx ? filler & 0xffff0000 : FRAME_BYTES << 16) | 0x9c00,
                              buffer,
                              buffer,
                              BUFFER_BYTES << 16 | (uint16_t)filler,
                              filler,
                              filler};
    return words[word];
}

static void set_up_rings(void) {
    for (uint32_t i = 0; i < 2 * DESCRIPTOR_WORDS; ++i) {
        WORD(UNCACHED(fillers[i % 2]) + i / 2 * 4) = 0;
    }
    for (uint32_t i = 0; i < FRAME_BYTES; ++i) {
        MEMORY->frame[i] = i < 6 ? 0xff : 0;
    }
    for (enum part part = 0; part < PARTS; ++part) {
        for (uint32_t slot = 0; slot < FRAMES; ++slot) {
            for (uint32_t word = 0; word < DESCRIPTOR_WORDS; ++word) {
                MEMORY->descriptors[part][slot][word] = given_word(part, slot, word);
            }
            MEMORY->rings[part][slot] =
                ADDRESS(descriptors[part][slot]) | SWITCH_OWNS | (slot + 1 == FRAMES ? WRAP : 0);
        }
    }
    MEMORY->empty_ring = ADDRESS(descriptors) | WRAP;
    for (uint32_t ring = 0; ring < RX_RINGS; ++ring) {
        RX_PKTHDR_RING(ring) = ring ? ADDRESS(empty_ring) : ADDRESS(rings[RX_PKTHDR]);
    }
    RX_MBUF_RING = ADDRESS(rings[RX_MBUF]);
    for (uint32_t ring = 0; ring < TX_RINGS; ++ring) {
        TX_RING(ring) = ring ? ADDRESS(empty_ring) : ADDRESS(rings[TX_PKTHDR]);
    }
}

static uint32_t returned_slots(enum part part) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < FRAMES; ++slot) {
        count += !(MEMORY->rings[part][slot] & SWITCH_OWNS);
    }
    return count;
}

// A bit for each byte that has changed in any slot.
static uint32_t changed_bytes(enum part part) {
    uint32_t mask = 0;
    for (uint32_t slot = 0; slot < FRAMES; ++slot) {
        for (uint32_t byte = 0; byte < 4 * DESCRIPTOR_WORDS; ++byte) {
            const uint32_t word = byte / 4;
            const uint32_t changes =
                MEMORY->descriptors[part][slot][word] ^ given_word(part, slot, word);
            mask |= (uint32_t)((uint8_t)(changes >> (24 - byte % 4 * 8)) != 0) << byte;
        }
    }
    return mask;
}

static int32_t ticks_of_copy(uint32_t control) {
    flush_data();
    const uint32_t start = read_clock();
    CPUICR = control;
    copy(SOURCE_AREA, TARGET_AREA, COPY_BYTES / COPY_STEP, COPY_STEP);
    return ticks_since(start);
}

void probe_dma(void) {
    const int32_t alone = ticks_of_copy(0);
    set_up_rings();
    CSCR |= CSCR_BAD_FCS_FROM_CPU;
    CPUICR = CPUICR_LOOPING;
    SIRR = SIRR_RUN;
    const int32_t beside_dma = ticks_of_copy(CPUICR_LOOPING | CPUICR_KICK);
    stop_dma();

    const uint32_t sent = returned_slots(TX_PKTHDR), received = returned_slots(RX_PKTHDR);
    const uint32_t words = (sent + received) * FRAME_BYTES / 4;
    print_time("copy", picoseconds(alone, COPY_BYTES / COPY_STEP) / (COPY_STEP / LINE_BYTES));
    print_time("dma-word", words ? picoseconds(beside_dma - alone, words) : 0);
    print_fact("frames-sent", sent);
    print_fact("frames-received", received);
    print_fact("rx-pkthdr-bytes", changed_bytes(RX_PKTHDR));
    print_fact("rx-mbuf-bytes", changed_bytes(RX_MBUF));
    print_fact("tx-pkthdr-bytes", changed_bytes(TX_PKTHDR));
    print_fact("tx-mbuf-bytes", changed_bytes(TX_MBUF));
}
