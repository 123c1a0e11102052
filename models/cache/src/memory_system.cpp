// SPDX-License-Identifier: MIT
#include "cache/memory_system.h"

#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>

namespace rtl8196e {
namespace {

constexpr uint32_t kPageBytes = TranslatedCode::kPageBytes;

bool is_as_on_chip(const MemoryParameters& parameters) {
    return !parameters.ideal && parameters.icache == kChipIcache &&
           parameters.dcache == kChipDcache && !parameters.write_allocate &&
           !parameters.write_through && parameters.early_eviction == 0 &&
           parameters.late_eviction == 0;
}

}  // namespace

MemorySystem::MemorySystem(const MemoryParameters& parameters, Dram dram, RtlMemos& memos,
                           TranslatedCode::Discard discard_translations)
    : ideal_(parameters.ideal),
      has_shortcuts_(is_as_on_chip(parameters)),
      dram_(dram),
      bus_(parameters, dram.size),
      memos_(memos, parameters),
      translated_(dram.size, std::move(discard_translations)),
      icache_(parameters.icache, dram, bus_, stalls_, memos, translated_),
      dcache_(parameters, dram, bus_, stalls_, memos_, icache_) {
    if (parameters.coherency) {
        checker_.emplace(parameters, dram, dcache_.array(), memos_, translated_);
        dcache_.set_checker(checker());
    }
}

void MemorySystem::reset(const RtlOrigin& origin, bool cold) {
    if (checker_) {
        checker_->resetting(origin, cold);
    }
    if (cold) {
        translated_.discard(0, dram_.size);
    }
    icache_.reset();
    dcache_.reset();
    switch_imem(false);
    imem_.reset();
    dmem_.reset();
}

void MemorySystem::loaded(uint32_t address, uint32_t length) {
    if (checker_) {
        checker_->loaded(address, length);
    }
    translated_.discard(address, length);
}

uint32_t MemorySystem::load_past_cache(const Access& access) {
    if (dmem_.holds(access.address)) {
        return read_big_endian(dmem_.at(access.address), access.size);
    }
    grant_without_caches(access);
    return read_big_endian(dram_.bytes + access.address, access.size);
}

void MemorySystem::store_past_cache(const Access& access, uint32_t value) {
    if (dmem_.holds(access.address)) {
        write_big_endian(dmem_.at(access.address), access.size, value);
        return;
    }
    write_big_endian(dram_.bytes + access.address, access.size, value);
    written_without_caches(access.address, access.size);
    grant_without_caches(access);
}

void MemorySystem::wait_for_device(RtlOrigin& origin, bool flash, uint32_t dram_clocks) {
    if (checker_) {
        checker_->device_accessed(origin);
    }
    if (!ideal_) {
        dcache_.stir(origin);
        stalls_.wait(
            origin, Cause::kDevice,
            flash ? bus_.flash(origin.cycle) : bus_.device_register(origin.cycle, dram_clocks));
    }
}

uint32_t MemorySystem::translate(uint32_t address) {
    if (ideal_ && !translated_.has_page(address)) {
        memos_.drop_all();  // Stores to the page must now be seen.
    }
    return translated_.hand_out(address,
                                imem_.holds(address) ? imem_.at(address) : icache_.peek(address));
}

void MemorySystem::check_fetch(const RtlOrigin& origin, uint32_t address) {
    const auto fetched = [this](uint32_t word) -> const uint8_t* {
        return imem_.holds(word) ? imem_.at(word) : icache_.peek(word);
    };
    if (dram_.holds(address)) {
        const uint8_t* previous = address >= 4 ? fetched(address - 4) : nullptr;
        checker_->check_fetch(origin, {address, fetched(address), previous}, imem_.holds(address));
    }
}

uint32_t MemorySystem::peek_uncached_code(uint32_t address) {
    return read_big_endian(imem_.holds(address) ? imem_.at(address) : dram_.bytes + address, 4);
}

void MemorySystem::fetch_uncached(RtlOrigin& origin, uint32_t address) {
    if (checker_ && imem_.holds(address)) {
        check_fetch(origin, address);
    } else if (checker_) {
        checker_->check_uncached_fetch(origin, address);
    }
    if (!ideal_ && !imem_.holds(address)) {
        stalls_.wait(origin, Cause::kUncached, bus_.fetch(origin.cycle, address, 4));
    }
}

void MemorySystem::operate_on_line(RtlOrigin& origin, uint32_t address, unsigned operation) {
    if (!ideal_) {
        dcache_.operate_on_line(origin, address, operation);
    }
}

void MemorySystem::control(RtlOrigin& origin, uint32_t bits) {
    if ((bits & (RTL_CCTL_DMEM_ON | RTL_CCTL_DMEM_OFF)) != 0) {
        switch_dmem((bits & RTL_CCTL_DMEM_OFF) == 0);
    }
    if (ideal_) {
        return;
    }
    unsigned operation = 0;
    if ((bits & (RTL_CCTL_DCACHE_WRITE_BACK | RTL_CCTL_DCACHE_FLUSH)) != 0) {
        operation |= RTL_WRITE_BACK;
    }
    if ((bits & (RTL_CCTL_DCACHE_INVALIDATE | RTL_CCTL_DCACHE_FLUSH)) != 0) {
        operation |= RTL_INVALIDATE;
    }
    if (operation != 0) {
        dcache_.operate_on_all(origin, operation);
    }
    if ((bits & RTL_CCTL_ICACHE_INVALIDATE) != 0) {
        icache_.invalidate();
        stalls_.note_discard(origin);
        if (checker_) {
            checker_->icache_invalidated(origin);
        }
    }
    if ((bits & RTL_CCTL_IMEM_FILL) != 0) {
        fill_imem(origin);
        stalls_.note_discard(origin);
    }
    if ((bits & RTL_CCTL_IMEM_OFF) != 0) {
        switch_imem(false);
    }
}

void MemorySystem::set_imem_window(uint32_t first, uint32_t last) {
    const bool was_on = imem_.on;
    switch_imem(false);
    imem_.set_window(first, last);
    switch_imem(was_on);
}

void MemorySystem::set_dmem_window(uint32_t first, uint32_t last) {
    dmem_.set_window(first, last);
    memos_.drop_all();
}

uint64_t MemorySystem::dma_read(uint64_t now_ns, uint32_t address, uint8_t* data, uint32_t length) {
    std::memcpy(data, dram_.bytes + address, length);
    return ideal_ ? 0 : bus_.dma(now_ns, address, length, false);
}

uint64_t MemorySystem::dma_write(uint64_t now_ns, uint32_t address, const uint8_t* data,
                                 uint32_t length) {
    for (uint32_t page = address & ~(kPageBytes - 1); page < address + length; page += kPageBytes) {
        icache_.before_write(page);
    }
    std::memcpy(dram_.bytes + address, data, length);
    if (ideal_) {
        written_without_caches(address, length);
        return 0;
    }
    dcache_.dma_wrote(address, length);
    return bus_.dma(now_ns, address, length, true);
}

nlohmann::json MemorySystem::report() const {
    nlohmann::json report;
    for (size_t cause = 0; cause < kCauseNames.size(); ++cause) {
        report["stall_cycles"][kCauseNames[cause]] = stalls_.cycles[cause];
    }
    report["icache_misses"] = stalls_.events[static_cast<unsigned>(Cause::kFetchMiss)];
    report["dcache_misses"] = stalls_.events[static_cast<unsigned>(Cause::kDataMiss)];
    report["write_backs"] = dcache_.write_backs();
    report["imem"] = {{"base", imem_.base}, {"bytes", imem_.on ? imem_.length : 0}};
    bus_.report(report["dram"]);
    return report;
}

void MemorySystem::grant_without_caches(const Access& access) {
    if (!dmem_.overlaps(access.address & ~(kPageBytes - 1), kPageBytes)) {
        memos_.grant(
            access.virtual_address, dram_.bytes + access.address, true,
            (access.page_flags & RTL_WRITABLE) != 0 && !translated_.has_page(access.address));
    }
}

// With no I-cache, the next fetch sees a write.
void MemorySystem::written_without_caches(uint32_t address, uint32_t length) {
    while (length > 0) {
        const uint32_t part = std::min(length, kPageBytes - address % kPageBytes);
        translated_.discard_if_changed(address, dram_.bytes + address, part);
        address += part;
        length -= part;
    }
}

// The fill reads DRAM, so it misses what is still dirty in the D-cache.
void MemorySystem::fill_imem(RtlOrigin& origin) {
    constexpr uint32_t kBurstBytes = 16;
    for (uint32_t offset = 0; offset < imem_.length; offset += kBurstBytes) {
        const uint32_t address = imem_.base + offset;
        if (dram_.holds(address)) {
            std::memcpy(imem_.at(address), dram_.bytes + address, kBurstBytes);
            stalls_.wait(origin, Cause::kCacheOperation,
                         bus_.fetch(origin.cycle, address, kBurstBytes));
        }
    }
    switch_imem(true);
    if (checker_) {
        checker_->imem_filled(origin, imem_.base, imem_.length);
    }
}

void MemorySystem::switch_imem(bool on) {
    if (on || imem_.on) {
        translated_.discard(imem_.base, imem_.length);
    }
    if (checker_ && imem_.on && !on) {
        checker_->imem_switched_off();
    }
    imem_.on = on;
}

void MemorySystem::switch_dmem(bool on) {
    dmem_.on = on;
    memos_.drop_all();
}

}  // namespace rtl8196e
