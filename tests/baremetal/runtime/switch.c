// SPDX-License-Identifier: MIT
#include "switch.h"

#define PCRP4 REGISTER(0x1b804114)
#define PCRP_PHY_ON BIT(0)
#define VLAN_TABLE REGISTER(0x1b060000)
#define VLAN_1_WITH_THE_JACK 0x00102030
#define SIRR REGISTER(0x1b804204)
#define SIRR_RUN BIT(0)
#define FFCR REGISTER(0x1b804428)
#define FFCR_UNKNOWN_TO_CPU 3

#define CPUICR_SEND BIT(31)
#define CPUICR_RECEIVE BIT(30)
#define CPUICR_2048_BYTE_BUFFERS (4 << 24)
#define CPUICR_KICK BIT(23)
#define CPUICR_EXCLUDE_CRC BIT(16)

#define OWNED_BY_SWITCH BIT(0)
#define WRAP BIT(1)
#define FLAGS_OUTGOING 0x8800
#define MBUF_FLAGS 0x9c00
#define JACK_PORT 4
#define BUFFER_BYTES 2048

struct mbuf {
    uint32_t next;
    uint32_t header;
    uint16_t length;
    uint16_t flags;
    uint32_t data;
    uint32_t buffer;
    uint16_t capacity;
};

struct packet_header {
    uint32_t mbuf;
    uint16_t length;
    uint16_t unused[3];
    uint16_t flags;
    uint8_t tos;
    uint8_t ports;
    uint16_t vlan;
    uint16_t tags;
};

struct slot {
    struct packet_header header;
    struct mbuf mbuf;
};

struct rings {
    uint32_t tx[RING_ENTRIES];
    uint32_t rx_headers[RING_ENTRIES];
    uint32_t rx_mbufs[RING_ENTRIES];
    struct slot tx_slots[RING_ENTRIES];
    struct slot rx_slots[RING_ENTRIES];
};

#define RINGS ((volatile struct rings*)UNCACHED(SWITCH_RINGS))

static uint32_t sent, offered, received;

static uint32_t ring_word(const volatile void* descriptor, uint32_t entry) {
    return (uint32_t)descriptor | (entry == RING_ENTRIES - 1 ? WRAP : 0);
}

static void wait_for_ownership(const volatile uint32_t* word) {
    while (*word & OWNED_BY_SWITCH) {
    }
}

static void describe(volatile struct slot* slot, uint32_t buffer, uint32_t length) {
    slot->header.mbuf = (uint32_t)&slot->mbuf;
    slot->header.length = length;
    slot->mbuf.header = (uint32_t)&slot->header;
    slot->mbuf.length = length;
    slot->mbuf.flags = MBUF_FLAGS;
    slot->mbuf.data = KSEG0 + buffer;
    slot->mbuf.buffer = KSEG0 + buffer;
    slot->mbuf.capacity = BUFFER_BYTES;
}

void switch_open(void) {
    memset((void*)RINGS, 0, sizeof(struct rings));
    for (uint32_t entry = 0; entry < RING_ENTRIES; ++entry) {
        RINGS->tx[entry] = ring_word(&RINGS->tx_slots[entry].header, entry);
        RINGS->rx_headers[entry] = ring_word(&RINGS->rx_slots[entry].header, entry);
        RINGS->rx_mbufs[entry] = ring_word(&RINGS->rx_slots[entry].mbuf, entry);
    }
    sent = offered = received = 0;

    CLOCK_MANAGEMENT |= CLOCK_SWITCH;
    PCRP4 |= PCRP_PHY_ON;
    VLAN_TABLE = VLAN_1_WITH_THE_JACK;
    FFCR = FFCR_UNKNOWN_TO_CPU;
    CPUTPDCR0 = (uint32_t)RINGS->tx;
    CPURPDCR0 = (uint32_t)RINGS->rx_headers;
    CPURMDCR0 = (uint32_t)RINGS->rx_mbufs;
    CPUICR = CPUICR_SEND | CPUICR_RECEIVE | CPUICR_2048_BYTE_BUFFERS | CPUICR_EXCLUDE_CRC;
    SIRR = SIRR_RUN;
}

void switch_send(uint32_t buffer, uint32_t length) {
    const uint32_t entry = sent++ % RING_ENTRIES;
    volatile struct slot* slot = &RINGS->tx_slots[entry];
    wait_for_ownership(&RINGS->tx[entry]);
    describe(slot, buffer, length);
    slot->header.flags = FLAGS_OUTGOING;
    slot->header.ports = BIT(JACK_PORT);
    slot->header.vlan = 1;
    RINGS->tx[entry] |= OWNED_BY_SWITCH;
    CPUICR |= CPUICR_KICK;
}

void switch_wait_until_sent(void) {
    wait_for_ownership(&RINGS->tx[(sent - 1) % RING_ENTRIES]);
}

void switch_offer(uint32_t buffer) {
    const uint32_t entry = offered++ % RING_ENTRIES;
    describe(&RINGS->rx_slots[entry], buffer, 0);
    RINGS->rx_mbufs[entry] |= OWNED_BY_SWITCH;
    RINGS->rx_headers[entry] |= OWNED_BY_SWITCH;
}

uint32_t switch_receive(void) {
    const uint32_t entry = received++ % RING_ENTRIES;
    wait_for_ownership(&RINGS->rx_headers[entry]);
    wait_for_ownership(&RINGS->rx_mbufs[entry]);
    return RINGS->rx_slots[entry].header.length;
}
