// SPDX-License-Identifier: MIT
#include "fetch_log.h"

#include <memory>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "keep.h"
#include "replay/evictions.h"
#include "replay/replay.h"
#include "rtl8196e-models.h"

namespace {

using nlohmann::json;
using rtl8196e::bridge::evictions;
using rtl8196e::bridge::fetch_recorder;
namespace replay = rtl8196e::replay;

// Never destroyed: the process may exit while its CPU thread is inside a call.
auto& logs = *new std::vector<replay::FetchLog>;

json take_evictions() {
    json rows = json::array();
    for (const auto& row : evictions.take()) {
        rows.push_back({row.evictor_pc, row.pc, row.line, row.misses, row.cycles});
    }
    return {{"evictions", std::move(rows)}};
}

json start_log() {
    delete std::exchange(fetch_recorder, new replay::FetchRecorder);
    return {{"log", logs.size()}};
}

json stop_log() {
    const std::unique_ptr<replay::FetchRecorder> recorder(std::exchange(fetch_recorder, nullptr));
    if (!recorder) {
        throw std::invalid_argument("no log is being recorded");
    }
    logs.push_back(recorder->finish());
    return {{"log", logs.size() - 1}};
}

json replay_log(const json& request) {
    const auto number = request.at("log").get<size_t>();
    if (number >= logs.size()) {
        throw std::invalid_argument("no such log");
    }
    const json& icache = request.at("icache");
    replay::Layout layout{{}, request.at("other_cost")};
    for (const json& row : request.at("pieces")) {
        layout.pieces.push_back({row.at(0), row.at(1), row.at(2), row.at(3), row.at(4), row.at(5)});
    }
    const auto outcome = replay::replay(
        logs[number], {icache.at("size"), icache.at("ways"), icache.at("line_bytes")}, layout);
    return {{"misses", outcome.misses}, {"gains", outcome.gains}};
}

json answer(const json& request) {
    const json& op = request.at("op");
    return op == "evictions"         ? take_evictions()
           : op == "start-fetch-log" ? start_log()
           : op == "stop-fetch-log"  ? stop_log()
                                     : replay_log(request);
}

}  // namespace

replay::FetchRecorder* rtl8196e::bridge::fetch_recorder;

replay::Evictions& rtl8196e::bridge::evictions = *new replay::Evictions;

const char* rtl_fetch_log_request(const char* request) {
    json reply;
    try {
        reply = answer(json::parse(request));
    } catch (const std::exception& error) {
        reply = {{"error", error.what()}};
    }
    return rtl8196e::bridge::keep(reply.dump(-1, ' ', false, json::error_handler_t::replace));
}
