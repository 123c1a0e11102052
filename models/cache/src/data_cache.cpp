// SPDX-License-Identifier: MIT
#include "cache/data_cache.h"

#include <utility>

namespace rtl8196e {

DataCache::DataCache(const MemoryParameters& parameters, Dram dram, Bus& bus, Stalls& stalls,
                     MemoTable& memos, InstructionCache& icache)
    : parameters_(parameters),
      array_(parameters.dcache),
      dram_(dram),
      bus_(bus),
      stalls_(stalls),
      memos_(memos),
      icache_(icache),
      adversary_(parameters, array_) {
    auto* next = reinterpret_cast<uint8_t*>(planes_.data());
    for (DataLine& line : array_.lines()) {
        line.length = array_.line_bytes();
        line.data = std::exchange(next, next + line.length);
    }
}

[[gnu::flatten]] uint32_t DataCache::load(RtlOrigin& origin, const Access& access) {
    if ((access.page_flags & RTL_CACHED) == 0) {
        return load_uncached(origin, access);
    }
    DataLine* line = array_.find(access.address);
    if (line == nullptr) {
        line = &fill(origin, access.address);
    }
    if ((flags(access.address) & checker::kGuardsLoads) != 0) {
        checker_->check_load(origin, access, line);
    }
    use(*line, access);
    return read_big_endian(&line->data[array_.offset(access.address)], access.size);
}

[[gnu::flatten]] void DataCache::store(RtlOrigin& origin, const Access& access, uint32_t value) {
    if ((access.page_flags & RTL_CACHED) == 0) {
        store_uncached(origin, access, value);
        return;
    }
    DataLine* line = array_.find(access.address);
    if (line == nullptr && parameters_.write_allocate) {
        line = &fill(origin, access.address);
    } else if (line == nullptr) {
        stir(origin);
    }
    if ((flags(access.address) & checker::kGuardsStores) != 0) {
        checker_->check_store(origin, access, value);
    }
    if (line == nullptr) {
        if (checker_ != nullptr && parameters_.write_through) {
            checker_->filled(origin, access.address);
        } else if (checker_ != nullptr) {
            checker_->store_missed(origin, access);
        }
        store_to_dram(origin, access, value, Cause::kWriteBuffer);
        return;
    }
    const uint32_t offset = array_.offset(access.address);
    use(*line, access);
    write_big_endian(&line->data[offset], access.size, value);
    if (parameters_.write_through) {
        store_to_dram(origin, access, value, Cause::kWriteBuffer);
        return;
    }
    write_big_endian(&line->dirty()[offset], access.size, UINT32_MAX);
    if (checker_ != nullptr) {
        line->store_pc()[offset / 4] = origin.pc;
        line->store_stack()[offset / 4] = origin.stack;
        line->store_cycle()[offset / 4] = origin.cycle;
    }
}

[[gnu::noinline]] uint32_t DataCache::load_uncached(RtlOrigin& origin, const Access& access) {
    meet_uncached(origin, access, checker::Role::kUncachedLoad);
    if ((flags(access.address) & checker::kGuardsLoads) != 0) {
        checker_->check_load(origin, access, nullptr);
    }
    stalls_.wait(origin, Cause::kUncached, bus_.read(origin.cycle, access.address, access.size));
    return read_big_endian(dram_.bytes + access.address, access.size);
}

[[gnu::noinline]] void DataCache::store_uncached(RtlOrigin& origin, const Access& access,
                                                 uint32_t value) {
    DataLine* line = meet_uncached(origin, access, checker::Role::kUncachedStore);
    if ((flags(access.address) & checker::kGuardsStores) != 0) {
        checker_->check_store(origin, access, value);
    }
    if (line != nullptr && parameters_.uncached_hit == UncachedHit::kUpdate) {
        write_big_endian(&line->data[array_.offset(access.address)], access.size, value);
    }
    store_to_dram(origin, access, value, Cause::kUncached);
}

void DataCache::operate_on_line(RtlOrigin& origin, uint32_t address, unsigned operation) {
    stalls_.wait(origin, Cause::kCacheOperation, origin.cycle + parameters_.line_operation_cycles);
    DataLine* line = array_.find(address);
    if (checker_ != nullptr) {
        checker_->operating(origin, address, line, operation);
    }
    if (line != nullptr) {
        operate(origin, *line, operation, Cause::kCacheOperation);
    }
}

// The cache is walked at one line a cycle.
void DataCache::operate_on_all(RtlOrigin& origin, unsigned operation) {
    stalls_.wait(origin, Cause::kCacheOperation, origin.cycle + array_.lines().size());
    if (checker_ != nullptr) {
        checker_->operating_on_all(origin, operation);
    }
    for (DataLine& line : array_.lines()) {
        if (line.address != kNoLine) {
            operate(origin, line, operation, Cause::kCacheOperation);
        }
    }
}

void DataCache::reset() {
    for (DataLine& line : array_.lines()) {
        line.overtaken = false;
        line.clean();
        CacheArray<DataLine>::drop(line);
    }
    memos_.drop_all();
}

void DataCache::shift(std::vector<uint32_t> bytes) {
    for (uint32_t& each : bytes) {
        each /= array_.line_bytes();
    }
    for (DataLine& line : array_.lines()) {
        const uint32_t page = line.address >> RTL_PAGE_BITS;
        if (array_.shift_of(line.address) != (page < bytes.size() ? bytes[page] : 0)) {
            if (line.is_dirty()) {
                copy_to_dram(line);
            }
            CacheArray<DataLine>::drop(line);
        }
    }
    array_.set_shifts(std::move(bytes));
    memos_.drop_all();
}

// The new line comes first; a dirty victim follows through the write buffer.
DataLine& DataCache::fill(RtlOrigin& origin, uint32_t address) {
    address = array_.line_address(address);
    stir(origin);
    DataLine& line = adversary_.is_active() ? adversary_.victim(address) : array_.victim(address);
    stalls_.wait(origin, Cause::kDataMiss, bus_.read(origin.cycle, address, array_.line_bytes()));
    evict(origin, line);
    line.address = address;
    copy_line(line.data, dram_.bytes + address, array_.line_bytes());
    if (checker_ != nullptr) {
        checker_->filled(origin, address);
    }
    return line;
}

void DataCache::evict(RtlOrigin& origin, DataLine& line) {
    if (!line.is_dirty()) {
        return;
    }
    if (checker_ != nullptr) {
        checker_->evicting(origin, line);
    }
    write_back(origin, line, Cause::kWriteBuffer);
}

[[gnu::noinline]] void DataCache::evict_for_adversary(RtlOrigin& origin) {
    for (DataLine* line : adversary_.strike()) {
        if (line->address != kNoLine) {
            evict(origin, *line);
            operate(origin, *line, RTL_INVALIDATE, Cause::kWriteBuffer);
        }
    }
}

void DataCache::use(DataLine& line, const Access& access) {
    array_.touch(line);
    if (array_.shift_of(access.address) != 0) {
        // Its memo would be that of another set. Its own set's no longer names the newest line.
        memos_.drop(array_.set_of(access.address) * array_.line_bytes());
        return;
    }
    const checker::LineFlags guards = flags(access.address);
    memos_.grant(access.virtual_address, &line.data[array_.offset(access.address)],
                 (guards & checker::kGuardsLoads) == 0,
                 (access.page_flags & RTL_WRITABLE) != 0 && !parameters_.write_through &&
                     (guards & checker::kGuardsStores) == 0);
}

void DataCache::copy_to_dram(DataLine& line) {
    icache_.before_write(line.address);
    copy_line(dram_.bytes + line.address, line.data, array_.line_bytes());
    line.clean();
}

void DataCache::write_back(RtlOrigin& origin, DataLine& line, Cause cause) {
    if (!line.is_dirty()) {
        return;
    }
    copy_to_dram(line);
    ++write_backs_;
    if (checker_ != nullptr && (flags(line.address) & checker::kInRing) != 0) {
        checker_->ring_words_written(origin, line.address, array_.line_bytes());
    }
    if (stalls_.observer != nullptr) {
        stalls_.observer->line_written_back(origin);
    }
    stalls_.wait(origin, cause, bus_.write(origin.cycle, line.address, array_.line_bytes()));
}

void DataCache::operate(RtlOrigin& origin, DataLine& line, unsigned operation, Cause cause) {
    if ((operation & RTL_WRITE_BACK) != 0) {
        write_back(origin, line, cause);
    }
    if ((operation & RTL_INVALIDATE) != 0) {
        if (cause == Cause::kCacheOperation) {
            stalls_.note_discard(origin);
        }
        memos_.drop(line.address);
        line.clean();
        CacheArray<DataLine>::drop(line);
    }
}

// Applies the uncached-hit rule, and returns the line if that leaves it resident.
DataLine* DataCache::meet_uncached(RtlOrigin& origin, const Access& access, checker::Role role) {
    stir(origin);
    unsigned operation = 0;
    if (parameters_.uncached_hit == UncachedHit::kFlush) {
        operation = RTL_WRITE_BACK | RTL_INVALIDATE;
    } else if (parameters_.uncached_hit == UncachedHit::kInvalidate) {
        operation = RTL_INVALIDATE;
    }
    DataLine* line = array_.find(access.address);
    if ((flags(access.address) & checker::kResident) != 0) {
        checker_->check_alias({role, origin}, access);
        if (operation != 0) {
            checker_->operating(origin, access.address, line, operation);
        }
    }
    if (line == nullptr || operation == 0) {
        return line;
    }
    operate(origin, *line, operation, Cause::kUncached);
    return nullptr;
}

void DataCache::store_to_dram(RtlOrigin& origin, const Access& access, uint32_t value,
                              Cause cause) {
    icache_.before_write(access.address);
    write_big_endian(dram_.bytes + access.address, access.size, value);
    if ((flags(access.address) & checker::kInRing) != 0) {
        checker_->ring_words_written(origin, access.address, access.size);
    }
    stalls_.wait(origin, cause, bus_.write(origin.cycle, access.address, access.size));
}

}  // namespace rtl8196e
