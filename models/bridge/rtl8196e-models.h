/* SPDX-License-Identifier: MIT */
/*
 * All that QEMU sees of the models. A process holds one chip, as it holds one
 * SystemC kernel. Addresses are physical. No call longjmps or throws.
 */
#ifndef RTL8196E_MODELS_H
#define RTL8196E_MODELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RTL_NEVER UINT64_MAX

/* The switch. Times are nanoseconds; frames have no preamble and no FCS. */

typedef struct RtlSwitchHost {
    void *opaque;
    void (*set_irq)(void *opaque, bool level);
    /* A frame's first bit leaves now, and its last bit at end_ns. */
    void (*transmit)(void *opaque, const uint8_t *frame, size_t length, uint64_t end_ns);
    /* A frame's last bit passes the jack now. */
    void (*capture)(void *opaque, const uint8_t *frame, size_t length, uint64_t now_ns,
                    bool outbound);
} RtlSwitchHost;

/* Returns NULL, or why the set-up was refused. The memory system must exist. */
const char *rtl_switch_create(const char *setup_json, const RtlSwitchHost *host);
void rtl_switch_reset(void);
void rtl_switch_set_clock(bool running);
/* Runs every event up to and including now_ns. The calls below act at that time. */
void rtl_switch_advance(uint64_t now_ns);
uint64_t rtl_switch_next_event(void);
uint32_t rtl_switch_read(uint32_t address);
void rtl_switch_write(uint32_t address, uint32_t value);
/* The frame's last bit arrives at end_ns, or later if the cable is still busy. */
void rtl_switch_receive(const uint8_t *frame, size_t length, uint64_t end_ns);
/* JSON, valid until the next call. */
const char *rtl_switch_report(void);

#ifdef __cplusplus
}
#endif

#endif
