// SPDX-License-Identifier: MIT
#include "cache/data_cache.h"

namespace rtl8196e {

DataCache::DataCache(const MemoryParameters& parameters, Dram dram, Bus& bus, Stalls& stalls,
                     MemoTable& memos)
    : parameters_(parameters),
      array_(parameters.dcache),
      dram_(dram),
      bus_(bus),
      stalls_(stalls),
      memos_(memos) {}

uint32_t DataCache::load(RtlOrigin& origin, const Access& access) {
    if ((access.page_flags & RTL_CACHED) == 0) {
        meet_uncached(origin, access);
        stalls_.wait(origin, Cause::kUncached,
                     bus_.read(origin.cycle, access.address, access.size));
        return read_big_endian(dram_.bytes + access.address, access.size);
    }
    DataLine* line = array_.find(access.address);
    if (line == nullptr) {
        line = &fill(origin, access.address);
    }
    use(*line, access);
    return read_big_endian(&line->data[array_.offset(access.address)], access.size);
}

void DataCache::store(RtlOrigin& origin, const Access& access, uint32_t value) {
    const uint32_t offset = array_.offset(access.address);
    if ((access.page_flags & RTL_CACHED) == 0) {
        DataLine* line = meet_uncached(origin, access);
        if (line != nullptr && parameters_.uncached_hit == UncachedHit::kUpdate) {
            write_big_endian(&line->data[offset], access.size, value);
        }
        store_to_dram(origin, access, value, Cause::kUncached);
        return;
    }
    DataLine* line = array_.find(access.address);
    if (line == nullptr && parameters_.write_allocate) {
        line = &fill(origin, access.address);
    }
    if (line != nullptr) {
        use(*line, access);
        write_big_endian(&line->data[offset], access.size, value);
    }
    if (line == nullptr || parameters_.write_through) {
        store_to_dram(origin, access, value, Cause::kWriteBuffer);
    } else {
        write_big_endian(&line->dirty[offset], access.size, UINT32_MAX);
    }
}

void DataCache::operate_on_line(RtlOrigin& origin, uint32_t address, unsigned operation) {
    stalls_.wait(origin, Cause::kCacheOperation, origin.cycle + parameters_.line_operation_cycles);
    if (DataLine* line = array_.find(address)) {
        operate(origin, *line, operation, Cause::kCacheOperation);
    }
}

// The cache is walked at one line a cycle.
void DataCache::operate_on_all(RtlOrigin& origin, unsigned operation) {
    stalls_.wait(origin, Cause::kCacheOperation, origin.cycle + array_.lines().size());
    for (DataLine& line : array_.lines()) {
        if (line.address != kNoLine) {
            operate(origin, line, operation, Cause::kCacheOperation);
        }
    }
}

void DataCache::reset() {
    for (DataLine& line : array_.lines()) {
        line = {};
    }
    memos_.drop_all();
}

uint8_t DataCache::peek(uint32_t address) {
    const DataLine* line = array_.find(address);
    return line != nullptr ? line->data[array_.offset(address)] : dram_.bytes[address];
}

// The new line comes first; a dirty victim follows through the write buffer.
DataLine& DataCache::fill(RtlOrigin& origin, uint32_t address) {
    address = array_.line_address(address);
    DataLine& line = array_.victim(address);
    stalls_.wait(origin, Cause::kDataMiss, bus_.read(origin.cycle, address, array_.line_bytes()));
    write_back(origin, line, Cause::kWriteBuffer);
    line.address = address;
    copy_line(line.data.data(), dram_.bytes + address, array_.line_bytes());
    return line;
}

void DataCache::use(DataLine& line, const Access& access) {
    array_.touch(line);
    memos_.grant(access.virtual_address, &line.data[array_.offset(access.address)], true,
                 (access.page_flags & RTL_WRITABLE) != 0 && !parameters_.write_through);
}

void DataCache::write_back(RtlOrigin& origin, DataLine& line, Cause cause) {
    if (!line.is_dirty()) {
        return;
    }
    copy_line(dram_.bytes + line.address, line.data.data(), array_.line_bytes());
    line.dirty = {};
    ++write_backs_;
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
        memos_.drop(line.address);
        line.dirty = {};
        CacheArray<DataLine>::drop(line);
    }
}

// Applies the uncached-hit rule, and returns the line if that leaves it resident.
DataLine* DataCache::meet_uncached(RtlOrigin& origin, const Access& access) {
    DataLine* line = array_.find(access.address);
    if (line == nullptr) {
        return nullptr;
    }
    switch (parameters_.uncached_hit) {
        case UncachedHit::kFlush:
            operate(origin, *line, RTL_WRITE_BACK | RTL_INVALIDATE, Cause::kUncached);
            return nullptr;
        case UncachedHit::kInvalidate:
            operate(origin, *line, RTL_INVALIDATE, Cause::kUncached);
            return nullptr;
        default:
            return line;
    }
}

void DataCache::store_to_dram(RtlOrigin& origin, const Access& access, uint32_t value,
                              Cause cause) {
    write_big_endian(dram_.bytes + access.address, access.size, value);
    stalls_.wait(origin, cause, bus_.write(origin.cycle, access.address, access.size));
}

}  // namespace rtl8196e
