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

#include "cache/shared_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RTL_NEVER UINT64_MAX

/* Caches, on-chip memories and DRAM; cache/memory_system.h describes each call. */

typedef struct RtlMemoryHost {
    void* opaque;
    void (*discard_translations)(void* opaque, uint32_t address, uint32_t length);
    uint8_t* dram;
    uint32_t dram_bytes;
    RtlMemos* memos;
} RtlMemoryHost;

/* Returns NULL, or why the set-up was refused. */
const char* rtl_memory_create(const char* setup_json, const RtlMemoryHost* host);
/* Cold: DRAM has just been replaced, and nothing is to be remembered. */
void rtl_memory_reset(const RtlOrigin* origin, bool cold);
/* Right after a reset, these bytes were put into DRAM in place of a boot loader's work. */
void rtl_memory_loaded(uint32_t address, uint32_t length);
/* Whether inline stores must leave their origin in the line. */
bool rtl_memory_records_stores(void);
RtlMemoIndex rtl_memory_data_memo_index(void);
RtlMemoIndex rtl_memory_fetch_memo_index(void);
void rtl_memory_unmap_page(uint32_t virtual_page);
void rtl_memory_unmap_all(void);

/* A site names an instruction: its address, and how many stand before it in its block. */
static inline uint32_t rtl_site_pc(uint64_t site) {
    return (uint32_t)site;
}
static inline uint32_t rtl_site_before(uint64_t site) {
    return (uint8_t)(site >> 32);
}

typedef enum RtlMissKind {
    RTL_MISS_FETCH,
    RTL_MISS_LOAD_1,
    RTL_MISS_LOAD_2,
    RTL_MISS_LOAD_4,
    RTL_MISS_LOAD_LEFT,
    RTL_MISS_LOAD_RIGHT,
    RTL_MISS_STORE_1,
    RTL_MISS_STORE_2,
    RTL_MISS_STORE_4,
    RTL_MISS_KINDS,
} RtlMissKind;

/* Serves an access whose memo has failed, and returns what the memo would have given. */
typedef void* RtlMiss(void* cpu, uint64_t site, uint32_t address, uint32_t value);

typedef struct RtlCore {
    uint64_t* cycles; /* at the start of the running block */
    uint64_t* stall_cycles;
    const uint32_t* stack;
    bool profiled;
    RtlMiss* general_paths[RTL_MISS_KINDS]; /* they may longjmp */
} RtlCore;

void rtl_memory_attach_core(const RtlCore* core);
/* It takes a shortcut where it can (cache/shortcuts.h), and otherwise jumps to the general path. */
RtlMiss* rtl_memory_miss_handler(RtlMissKind kind, bool user);
/* What a handler returns for a store that it has done itself. */
void* rtl_memory_nowhere(void);

/* These three do nothing, and return a negative number or false, at a device's address. */
int64_t rtl_memory_load(RtlOrigin* origin, uint32_t virtual_address, uint32_t address,
                        uint32_t size, uint32_t page_flags);
bool rtl_memory_store(RtlOrigin* origin, uint32_t virtual_address, uint32_t address, uint32_t size,
                      uint32_t page_flags, uint32_t value);
int64_t rtl_memory_peek_uncached_code(uint32_t address);
void rtl_memory_wait_for_device(RtlOrigin* origin, bool flash, uint32_t dram_clocks);

uint32_t rtl_memory_translate(uint32_t address);
bool rtl_memory_is_in_icache_range(uint32_t address);
bool rtl_memory_fetch(RtlOrigin* origin, uint32_t address);
bool rtl_memory_is_suspect_code(uint32_t address);
void rtl_memory_check_fetch(const RtlOrigin* origin, uint32_t address);
void rtl_memory_fetch_uncached(RtlOrigin* origin, uint32_t address);

void rtl_memory_operate_on_line(RtlOrigin* origin, uint32_t address, unsigned operation);
void rtl_memory_control(RtlOrigin* origin, uint32_t bits);
void rtl_memory_set_imem_window(uint32_t first, uint32_t last);
void rtl_memory_set_dmem_window(uint32_t first, uint32_t last);
/* JSON, valid until the next call. */
const char* rtl_memory_report(void);
const char* rtl_memory_request(const char* json);
const char* rtl_memory_shift_data(const char* json);

/* What cached loads would get, at no cost and with no effect. DRAM must hold the range. */
void rtl_memory_peek_dram(uint32_t address, uint8_t* data, uint32_t length);

/* For a debugger. They return -1, false and NULL at a device's address. */
int rtl_memory_peek(uint32_t address, bool cached);
bool rtl_memory_poke(uint32_t address, uint8_t value);
const char* rtl_memory_describe_line(uint32_t address);
/* `found` hears of the first finding at each site, and must not call the models. */
void rtl_memory_observe_findings(void (*found)(void* opaque, uint32_t address), void* opaque);

/* The rules of cache/contract. These do nothing if the checker is off. */

/* At each access to a device. */
void rtl_check_time(uint64_t cycle, uint64_t idle_cycles);
/* Whether a translation of the kernel's instruction at `pc` has to call rtl_check_call. */
bool rtl_check_is_probed(uint32_t pc, uint32_t instruction);
/* Returns a negative number, or what an injected fault has the function return at once. */
int64_t rtl_check_call(const RtlOrigin* origin, const uint32_t* registers);
void rtl_check_tlb_write(const RtlOrigin* origin, uint32_t entry, uint32_t hi, uint32_t lo);
void rtl_check_entry_hi(const RtlOrigin* origin, uint32_t hi);
/* At least for the first access through the entry since the address space id changed. */
void rtl_check_tlb_use(const RtlOrigin* origin, uint32_t entry, uint32_t address);
void rtl_check_alignment_trap(const RtlOrigin* origin, uint32_t virtual_address, uint32_t size,
                              bool store);

/* Call stacks and the profile; models/trace describes each call. The memory system must exist. */

typedef enum RtlContext {
    RTL_CONTEXT_THREAD,
    RTL_CONTEXT_INTERRUPT,
    RTL_CONTEXT_SYSCALL,
    RTL_CONTEXT_EXCEPTION,
    RTL_CONTEXT_TLB_REFILL,
} RtlContext;

void rtl_trace_create(void);
/* These five return the stack from now on. */
uint32_t rtl_trace_call(uint32_t stack, uint32_t site, uint32_t target, uint32_t sp);
uint32_t rtl_trace_return(uint32_t target, const uint32_t* registers);
uint32_t rtl_trace_jump(uint32_t stack, uint32_t target, uint32_t sp);
uint32_t rtl_trace_exception(uint32_t stack, RtlContext context, uint32_t epc, uint32_t sp);
uint32_t rtl_trace_exception_return(uint32_t sp);
/* JSON, or NULL for a stack that does not exist. */
const char* rtl_trace_describe(uint32_t stack);

void rtl_profile_run(uint32_t stack, uint32_t pc, uint32_t instructions, int times);
void rtl_profile_wait(const RtlOrigin* origin, bool idle, uint64_t cycles);
/* Returns a stack for the handler, below the one that trapped. */
uint32_t rtl_profile_alignment_trap(uint32_t stack, uint32_t pc);
/* Before user code runs from a page that is newly mapped. `bytes` is NULL outside DRAM. */
void rtl_profile_user_page(uint32_t space, uint32_t address, uint32_t frame, const void* bytes);
/* Before the fault of such a fetch, whose cycle belongs to no page. */
void rtl_profile_failed_user_fetch(uint32_t stack, uint32_t pc);
/* JSON of all that was counted since the last call. The first call starts the counting. */
const char* rtl_profile_take(void);
/* Answers evictions, start-fetch-log, stop-fetch-log and replay, in JSON. */
const char* rtl_fetch_log_request(const char* request);

/* The switch. Times are nanoseconds; frames have no preamble and no FCS. */

typedef struct RtlSwitchHost {
    void* opaque;
    void (*set_irq)(void* opaque, bool level);
    /* A frame's first bit leaves now, and its last bit at end_ns. */
    void (*transmit)(void* opaque, const uint8_t* frame, size_t length, uint64_t end_ns);
    /* A frame's last bit passes the jack now. */
    void (*capture)(void* opaque, const uint8_t* frame, size_t length, uint64_t now_ns,
                    bool outbound);
} RtlSwitchHost;

/* Returns NULL, or why the set-up was refused. The memory system must exist. */
const char* rtl_switch_create(const char* setup_json, const RtlSwitchHost* host);
/* Power-on if cold, otherwise the watchdog's reset. Neither changes the clock gate. */
void rtl_switch_reset(bool cold);
void rtl_switch_set_clock(bool running);
/* Runs every event up to and including now_ns. The calls below act at that time. */
void rtl_switch_advance(uint64_t now_ns);
uint64_t rtl_switch_next_event(void);
uint32_t rtl_switch_read(uint32_t address);
void rtl_switch_write(uint32_t address, uint32_t value);
/* The frame's last bit arrives at end_ns, or later if the cable is still busy. */
void rtl_switch_receive(const uint8_t* frame, size_t length, uint64_t end_ns);
/* Returns NULL, or why the fault was refused. docs/switch.md gives the format. */
const char* rtl_switch_add_fault(const char* json);
/* JSON, valid until the next call. */
const char* rtl_switch_report(void);

typedef struct RtlSignal {
    const char* scope;
    const char* name;
    unsigned bits;
} RtlSignal;
/* `ns` may lie ahead, and the value may be the old one. It must not call the switch. */
typedef void RtlSignalSink(void* opaque, unsigned signal, uint32_t value, uint64_t ns);
/* The switch's signals, by number. */
const RtlSignal* rtl_switch_signals(unsigned* count);
/* Tells `sink` their present values, and every change from now on. */
void rtl_switch_probe(RtlSignalSink* sink, void* opaque);

/*
 * Each model's state as JSON of named fields, without the bytes of DRAM. Saving changes nothing.
 * Restoring returns NULL or why the state was refused.
 */

const char* rtl_memory_save(void);
const char* rtl_memory_restore(const char* json);
const char* rtl_trace_save(void);
const char* rtl_trace_restore(const char* json);
const char* rtl_switch_save(void);
const char* rtl_switch_restore(const char* json);

#ifdef __cplusplus
}
#endif

#endif
