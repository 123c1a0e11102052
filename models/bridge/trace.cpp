// SPDX-License-Identifier: MIT
#include <nlohmann/json.hpp>

#include "chip.h"
#include "keep.h"
#include "profile_counter.h"
#include "rtl8196e-models.h"
#include "saved_state.h"
#include "trace/call_tracker.h"
#include "trace/profile.h"

namespace {

using rtl8196e::bridge::keep;
using rtl8196e::bridge::profile;
using rtl8196e::bridge::ProfileCounter;
using rtl8196e::trace::CallTracker;
using rtl8196e::trace::CallTree;
using rtl8196e::trace::Context;
using rtl8196e::trace::Profile;
using rtl8196e::trace::UserPages;

static_assert(RTL_CONTEXT_INTERRUPT == static_cast<int>(Context::kInterrupt) &&
              RTL_CONTEXT_SYSCALL == static_cast<int>(Context::kSyscall) &&
              RTL_CONTEXT_EXCEPTION == static_cast<int>(Context::kException) &&
              RTL_CONTEXT_TLB_REFILL == static_cast<int>(Context::kTlbRefill));

// The memory system's causes come first.
enum : uint8_t { kMultiplyDivide = rtl8196e::kCauseNames.size(), kIdle, kWriteBack, kDiscard };

// Never destroyed: the process may exit while its CPU thread is inside a call.
CallTracker* calls;
UserPages* user_pages;

class StallCounter : public rtl8196e::StallObserver {
    void stalled(const RtlOrigin& origin, rtl8196e::Cause cause, uint64_t cycles) override {
        if (cycles != 0) {
            profile->wait(origin.stack, origin.pc, static_cast<unsigned>(cause), cycles);
        }
    }

    void code_line_filled(const RtlOrigin& origin, uint32_t line, uint32_t evicted,
                          uint64_t cycles) override {
        ProfileCounter::code_line_filled(origin, line, evicted, cycles);
    }

    void line_written_back(const RtlOrigin& origin) override {
        profile->wait(origin.stack, origin.pc, kWriteBack, 0);
    }

    void discarded(const RtlOrigin& origin) override {
        profile->wait(origin.stack, origin.pc, kDiscard, 0);
    }
};

void start_profile() {
    std::vector<const char*> causes(rtl8196e::kCauseNames.begin(), rtl8196e::kCauseNames.end());
    causes.insert(causes.end(), {"multiply_divide", "idle", "write_back", "discard"});
    profile = new Profile(causes, *user_pages);
    static StallCounter counter;
    rtl8196e::bridge::memory().observe_stalls(&counter);
}

uint32_t entered(uint32_t stack) {
    if (profile != nullptr) {
        profile->enter(stack);
    }
    return stack;
}

void transfer(rtl8196e::Archive& archive) {
    calls->transfer(archive);
    if (archive.has("profile", profile != nullptr)) {
        if (profile == nullptr) {
            start_profile();
        }
        rtl8196e::Archive counts = archive.member("profile");
        profile->transfer(counts, calls->tree());
        if (counts.has("evictions", true)) {
            counts("evictions", rtl8196e::bridge::evictions);
        }
    }
}

}  // namespace

void rtl_trace_create() {
    calls = new CallTracker;
    user_pages = new UserPages;
    if (auto* checker = rtl8196e::bridge::memory().checker()) {
        checker->log().follow_calls({[](uint32_t stack) {
            const CallTree::Node& node =
                calls->tree().node(stack < calls->tree().size() ? stack : 0);
            return rtl8196e::checker::CallStacks::Call{node.site, node.parent};
        }});
    }
}

uint32_t rtl_trace_call(uint32_t stack, uint32_t site, uint32_t target, uint32_t sp) {
    return entered(calls->call(stack, site, target, sp));
}

uint32_t rtl_trace_return(uint32_t target, const uint32_t* registers) {
    if (auto* rules = rtl8196e::bridge::contract()) {
        rules->calls().returned(target, registers);
    }
    return calls->return_to(target, registers[rtl8196e::checker::kSp]);
}

uint32_t rtl_trace_jump(uint32_t stack, uint32_t target, uint32_t sp) {
    return calls->jump(stack, target, sp);
}

uint32_t rtl_trace_exception(uint32_t stack, RtlContext context, uint32_t epc, uint32_t sp) {
    return entered(calls->exception(stack, static_cast<Context>(context), epc, sp));
}

uint32_t rtl_trace_exception_return(uint32_t sp) {
    return calls->exception_return(sp);
}

const char* rtl_trace_describe(uint32_t stack) {
    const CallTree& tree = calls->tree();
    if (stack >= tree.size()) {
        return nullptr;
    }
    auto nodes = nlohmann::json::array({tree.describe(stack)});
    while (stack >= CallTree::kRoots) {
        stack = tree.node(stack).parent;
        nodes.push_back(tree.describe(stack));
    }
    return keep(nlohmann::json{{"nodes", nodes}}.dump());
}

void rtl_profile_run(uint32_t stack, uint32_t pc, uint32_t instructions, int times) {
    if (profile != nullptr) {
        profile->run(stack, pc, instructions, times);
        if (times > 0) {
            rtl8196e::bridge::note_run(pc, (pc % 2 != 0 ? 2 : 4) * instructions);
        }
    }
}

void rtl_profile_wait(const RtlOrigin* origin, bool idle, uint64_t cycles) {
    // A sleep comes in as many parts as the host's pauses cut it into.
    if (profile != nullptr) {
        profile->wait(origin->stack, origin->pc, idle ? kIdle : kMultiplyDivide, cycles,
                      idle ? 0 : 1);
    }
}

uint32_t rtl_profile_alignment_trap(uint32_t stack, uint32_t pc) {
    return entered(calls->trap(stack, pc));
}

void rtl_profile_user_page(uint32_t space, uint32_t address, uint32_t frame, const void* bytes) {
    const std::string_view code(static_cast<const char*>(bytes),
                                bytes != nullptr ? UserPages::kPageBytes : 0);
    if (profile != nullptr && user_pages->would_replace(address, frame, code)) {
        profile->file();
        user_pages->forget_other_spaces(space);
    }
    user_pages->map(space, address, frame, code);
}

void rtl_profile_failed_user_fetch(uint32_t stack, uint32_t pc) {
    if (profile != nullptr) {
        profile->fail_fetch(stack, pc);
    }
}

const char* rtl_profile_take() {
    if (profile == nullptr) {
        start_profile();
    }
    return keep(profile->take(calls->tree()).dump());
}

const char* rtl_trace_save() {
    return rtl8196e::bridge::save(transfer);
}

const char* rtl_trace_restore(const char* json) {
    return rtl8196e::bridge::restore(json, transfer);
}
