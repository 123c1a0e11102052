// SPDX-License-Identifier: MIT
#include <exception>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>
#include <vector>

#include "cache/checker/requests.h"
#include "cache/memory_system.h"
#include "chip.h"
#include "keep.h"
#include "rtl8196e-models.h"
#include "saved_state.h"

namespace {

using rtl8196e::bridge::keep;
using rtl8196e::bridge::memory;

RtlMemoIndex fetch_memo_index;

}  // namespace

const char* rtl_memory_create(const char* setup_json, const RtlMemoryHost* host) {
    try {
        const auto parameters =
            rtl8196e::MemoryParameters::from_setup(nlohmann::json::parse(setup_json));
        new (rtl8196e::bridge::memory_storage)
            rtl8196e::MemorySystem(parameters, {host->dram, host->dram_bytes}, *host->memos,
                                   [host = *host](uint32_t address, uint32_t length) {
                                       host.discard_translations(host.opaque, address, length);
                                   });
        fetch_memo_index.shift = __builtin_ctz(parameters.icache.line_bytes);
        fetch_memo_index.mask = parameters.icache.sets() - 1;
        return nullptr;
    } catch (const std::exception& error) {
        return keep(error.what());
    }
}

void rtl_memory_reset(const RtlOrigin* origin, bool cold) {
    memory().reset(*origin, cold);
}

void rtl_memory_loaded(uint32_t address, uint32_t length) {
    memory().loaded(address, length);
}

bool rtl_memory_records_stores() {
    return memory().checker() != nullptr;
}

const char* rtl_memory_request(const char* json) {
    return keep(rtl8196e::checker::answer(memory().checker(), json));
}

const char* rtl_memory_shift_data(const char* json) {
    nlohmann::json reply = nlohmann::json::object();
    try {
        auto bytes = nlohmann::json::parse(json).at("bytes").get<std::vector<uint32_t>>();
        if (bytes.size() > memory().dram().size >> RTL_PAGE_BITS) {
            throw std::invalid_argument("there are more shifts than pages of DRAM");
        }
        if (memory().checker() != nullptr) {
            throw std::invalid_argument("the checker cannot follow data that is shifted");
        }
        memory().shift_data(std::move(bytes));
    } catch (const std::exception& error) {
        reply["error"] = error.what();
    }
    return keep(reply.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

RtlMemoIndex rtl_memory_data_memo_index() {
    return memory().memos().index();
}

RtlMemoIndex rtl_memory_fetch_memo_index() {
    return fetch_memo_index;
}

void rtl_memory_unmap_page(uint32_t virtual_page) {
    memory().memos().drop_page(virtual_page);
}

void rtl_memory_unmap_all() {
    memory().memos().drop_mapped();
}

int64_t rtl_memory_load(RtlOrigin* origin, uint32_t virtual_address, uint32_t address,
                        uint32_t size, uint32_t page_flags) {
    if (!memory().holds_data(address)) {
        return -1;
    }
    return memory().load(*origin, {virtual_address, address, size, page_flags});
}

bool rtl_memory_store(RtlOrigin* origin, uint32_t virtual_address, uint32_t address, uint32_t size,
                      uint32_t page_flags, uint32_t value) {
    if (!memory().holds_data(address)) {
        return false;
    }
    memory().store(*origin, {virtual_address, address, size, page_flags}, value);
    return true;
}

int64_t rtl_memory_peek_uncached_code(uint32_t address) {
    if (!memory().holds_code(address)) {
        return -1;
    }
    return memory().peek_uncached_code(address);
}

void rtl_memory_wait_for_device(RtlOrigin* origin, bool flash, uint32_t dram_clocks) {
    memory().wait_for_device(*origin, flash, dram_clocks);
}

uint32_t rtl_memory_translate(uint32_t address) {
    return memory().translate(address);
}

bool rtl_memory_is_in_icache_range(uint32_t address) {
    return memory().is_in_icache_range(address);
}

bool rtl_memory_fetch(RtlOrigin* origin, uint32_t address) {
    return memory().fetch(*origin, address);
}

bool rtl_memory_is_suspect_code(uint32_t address) {
    return memory().is_suspect_code(address);
}

void rtl_memory_check_fetch(const RtlOrigin* origin, uint32_t address) {
    memory().check_fetch(*origin, address);
}

void rtl_memory_fetch_uncached(RtlOrigin* origin, uint32_t address) {
    memory().fetch_uncached(*origin, address);
}

void rtl_memory_operate_on_line(RtlOrigin* origin, uint32_t address, unsigned operation) {
    memory().operate_on_line(*origin, address, operation);
}

void rtl_memory_control(RtlOrigin* origin, uint32_t bits) {
    memory().control(*origin, bits);
}

void rtl_memory_set_imem_window(uint32_t first, uint32_t last) {
    memory().set_imem_window(first, last);
}

void rtl_memory_set_dmem_window(uint32_t first, uint32_t last) {
    memory().set_dmem_window(first, last);
}

const char* rtl_memory_report() {
    return keep(memory().report().dump());
}

void rtl_memory_peek_dram(uint32_t address, uint8_t* data, uint32_t length) {
    memory().peek_range(address, data, length);
}

int rtl_memory_peek(uint32_t address, bool cached) {
    return memory().holds_data(address) ? memory().peek(address, cached) : -1;
}

bool rtl_memory_poke(uint32_t address, uint8_t value) {
    if (!memory().holds_data(address)) {
        return false;
    }
    memory().poke(address, value);
    return true;
}

const char* rtl_memory_describe_line(uint32_t address) {
    return memory().holds_data(address) ? keep(memory().describe_line(address).dump()) : nullptr;
}

void rtl_memory_observe_findings(void (*found)(void* opaque, uint32_t address), void* opaque) {
    if (auto* checker = memory().checker()) {
        checker->log().observe([=](uint32_t address) { found(opaque, address); });
    }
}

const char* rtl_memory_save() {
    return rtl8196e::bridge::save([](rtl8196e::Archive& archive) { memory().transfer(archive); });
}

const char* rtl_memory_restore(const char* json) {
    return rtl8196e::bridge::restore(
        json, [](rtl8196e::Archive& archive) { memory().transfer(archive); });
}
