// SPDX-License-Identifier: MIT
// What translated code calls when a memo fails.
#include "cache/shortcuts.h"

#include "chip.h"
#include "profile_counter.h"
#include "rtl8196e-models.h"

namespace {

using rtl8196e::bridge::memory;

RtlCore core;

/// Runs `shortcut` on the instruction's origin, and charges the stall if it did the access.
template <RtlMissKind kKind, typename Shortcut>
void* serve(void* cpu, uint64_t site, uint32_t address, uint32_t value, Shortcut shortcut) {
    const uint64_t began = *core.cycles + rtl_site_before(site);
    RtlOrigin origin{began, rtl_site_pc(site), *core.stack};
    void* bytes = shortcut(origin);
    if (bytes == nullptr) {
        return core.general_paths[kKind](cpu, site, address, value);
    }
    *core.cycles += origin.cycle - began;
    *core.stall_cycles += origin.cycle - began;
    return bytes;
}

template <typename Shortcuts>
[[gnu::flatten]] void* fetch(void* cpu, uint64_t site, uint32_t line, uint32_t /*unused*/) {
    return serve<RTL_MISS_FETCH>(cpu, site, line, 0, [&](RtlOrigin& origin) -> void* {
        return Shortcuts::fetch(memory(), origin, line) ? &core : nullptr;
    });
}

template <typename Shortcuts, RtlMissKind kKind, uint32_t kAlignment, bool kUser>
[[gnu::flatten]] void* load(void* cpu, uint64_t site, uint32_t address, uint32_t /*unused*/) {
    return serve<kKind>(cpu, site, address, 0, [&](RtlOrigin& origin) {
        return Shortcuts::template load<kAlignment, kUser>(memory(), origin, address);
    });
}

template <typename Shortcuts, RtlMissKind kKind, uint32_t kSize, bool kUser>
[[gnu::flatten]] void* store(void* cpu, uint64_t site, uint32_t address, uint32_t value) {
    return serve<kKind>(cpu, site, address, value, [&](RtlOrigin& origin) {
        return Shortcuts::template store<kSize, kUser>(memory(), origin, address, value);
    });
}

/// In the order of RtlMissKind.
template <typename Shortcuts, bool kUser>
constexpr RtlMiss* kHandlers[RTL_MISS_KINDS] = {
    fetch<Shortcuts>,
    load<Shortcuts, RTL_MISS_LOAD_1, 1, kUser>,
    load<Shortcuts, RTL_MISS_LOAD_2, 2, kUser>,
    load<Shortcuts, RTL_MISS_LOAD_4, 4, kUser>,
    load<Shortcuts, RTL_MISS_LOAD_LEFT, 1, kUser>,
    load<Shortcuts, RTL_MISS_LOAD_RIGHT, 1, kUser>,
    store<Shortcuts, RTL_MISS_STORE_1, 1, kUser>,
    store<Shortcuts, RTL_MISS_STORE_2, 2, kUser>,
    store<Shortcuts, RTL_MISS_STORE_4, 4, kUser>,
};

template <bool kChecked, typename Observer>
RtlMiss* handler(RtlMissKind kind, bool user) {
    using Shortcuts = rtl8196e::Shortcuts<kChecked, Observer>;
    return user ? kHandlers<Shortcuts, true>[kind] : kHandlers<Shortcuts, false>[kind];
}

template <typename Observer>
RtlMiss* handler(RtlMissKind kind, bool user) {
    return memory().checker() != nullptr ? handler<true, Observer>(kind, user)
                                         : handler<false, Observer>(kind, user);
}

}  // namespace

void rtl_memory_attach_core(const RtlCore* attached) {
    core = *attached;
}

RtlMiss* rtl_memory_miss_handler(RtlMissKind kind, bool user) {
    if (!memory().has_shortcuts()) {
        return core.general_paths[kind];
    }
    return core.profiled ? handler<rtl8196e::bridge::ProfileCounter>(kind, user)
                         : handler<rtl8196e::Unobserved>(kind, user);
}

void* rtl_memory_nowhere() {
    return memory().nowhere();
}
