// SPDX-License-Identifier: MIT
#include "cache/contract/kernel_calls.h"

#include <algorithm>
#include <utility>

namespace rtl8196e::checker {
namespace {

using Action = Probe::Action;
using Operand = Probe::Operand;

constexpr uint32_t kMappingError = UINT32_MAX;
constexpr uint32_t kGfpDirectReclaim = 0x400;
constexpr uint32_t kMaxOrder = 12;
/// A call within this much of another's stack pointer was made by it.
constexpr uint32_t kNearbyStackBytes = 1024;

bool needs_result(const Probe& probe) {
    return probe.address == Operand::kResult || probe.size == Operand::kResult;
}

}  // namespace

KernelCalls::KernelCalls(Scene& scene, Lifetimes& lifetimes, Liveness& liveness, TlbWatch& tlb,
                         MemoryFaults& faults, Peek peek)
    : scene_(scene),
      lifetimes_(lifetimes),
      liveness_(liveness),
      tlb_(tlb),
      faults_(faults),
      peek_(std::move(peek)) {}

bool KernelCalls::set_probes(std::vector<Probe> probes) {
    std::stable_sort(probes.begin(), probes.end(),
                     [](const Probe& one, const Probe& other) { return one.start < other.start; });
    const bool are_new = !(probes == probes_);
    probes_ = std::move(probes);
    if (are_new) {
        forget();
    }
    return are_new;
}

void KernelCalls::forget() {
    open_calls_.clear();
    sample_ = {};
    descriptor_bytes_ = last_descriptor_ = 0;
}

const Probe* KernelCalls::probe_at(uint32_t pc) const {
    const auto after =
        std::upper_bound(probes_.begin(), probes_.end(), pc,
                         [](uint32_t at, const Probe& probe) { return at < probe.start; });
    return after != probes_.begin() ? &after[-1] : nullptr;
}

bool KernelCalls::is_probed(uint32_t pc, uint32_t word) const {
    const Probe* probe = probe_at(pc);
    return probe != nullptr && probe->start == pc && probe->first_word.value_or(word) == word &&
           probe->action < Action::kAtomic;
}

bool KernelCalls::lies_in(uint32_t pc, Action action) const {
    const Probe* probe = probe_at(pc);
    return probe != nullptr && probe->action == action && pc - probe->start < probe->bytes;
}

bool KernelCalls::is_below(uint32_t stack, Action action) const {
    const CallStacks& stacks = scene_.log.stacks();
    for (auto call = stacks.call(stack); call.site != 0; call = stacks.call(call.parent)) {
        if (lies_in(call.site, action)) {
            return true;
        }
    }
    return false;
}

bool KernelCalls::is_in_allocator(const RtlOrigin& origin) const {
    return lies_in(origin.pc, Action::kAllocate);
}

void KernelCalls::may_sleep(const RtlOrigin& origin) {
    if (is_below(origin.stack, Action::kAtomic)) {
        scene_.log.add({Kind::kAtomicSleep, Severity::kHazard, {{{Role::kSleep, origin}}}});
    }
}

bool KernelCalls::fails(const Probe& probe, const RtlOrigin& origin) {
    return probe.fails != Probe::Failing::kNever && faults_.is_active(origin.cycle) &&
           (probe.fails == Probe::Failing::kAnywhere ||
            is_below(origin.stack, Action::kEnterDriver)) &&
           faults_.strikes(origin.cycle, origin.stack, probe.start);
}

std::optional<uint32_t> KernelCalls::entered(const RtlOrigin& origin, const uint32_t* registers) {
    const Probe* probe = probe_at(origin.pc);
    if (probe == nullptr) {
        return std::nullopt;
    }
    if (fails(*probe, origin)) {
        liveness_.allocation_failed(origin);
        return probe->action == Action::kMap ? kMappingError : 0;
    }
    Call call{static_cast<uint32_t>(probe - probes_.data()),
              origin,
              {},
              registers[kRa],
              registers[kSp],
              0};
    std::copy_n(registers + kA0, call.arguments.size(), call.arguments.begin());
    if ((value_of(probe->gfp, call) & kGfpDirectReclaim) != 0) {
        may_sleep(origin);
    }
    if (!needs_result(*probe)) {
        act(call);
        return std::nullopt;
    }
    // A task may die in a call.
    if (open_calls_.size() == kMaxOpenCalls) {
        open_calls_.erase(open_calls_.begin());
    }
    open_calls_.push_back(call);
    return std::nullopt;
}

// After a tail call, one return ends several calls. The innermost comes first.
void KernelCalls::close_calls(uint32_t target, const uint32_t* registers) {
    for (size_t index = open_calls_.size(); index-- > 0;) {
        if (open_calls_[index].return_address == target &&
            open_calls_[index].sp == registers[kSp]) {
            Call call = open_calls_[index];
            open_calls_.erase(open_calls_.begin() + static_cast<ptrdiff_t>(index));
            call.result = registers[kV0];
            act(call);
        }
    }
}

uint32_t KernelCalls::value_of(Operand operand, const Call& call) const {
    switch (operand) {
        case Operand::kNone:
            return 0;
        case Operand::kResult:
            return call.result;
        case Operand::kAtA0:
            return peek_(physical(call.arguments[0]));
        default:
            return call.arguments[static_cast<size_t>(operand) - static_cast<size_t>(Operand::kA0)];
    }
}

void KernelCalls::act(const Call& call) {
    const Probe& probe = probes_[call.probe];
    const RtlOrigin& origin = call.origin;
    const uint32_t pointer = value_of(probe.address, call);
    const uint32_t size = value_of(probe.size, call);
    const ByteRange bytes{physical(pointer), size};
    switch (probe.action) {
        case Action::kAllocate:
            if (scene_.dram.holds(bytes.address) && (size != 0 || probe.size == Operand::kNone)) {
                lifetimes_.allocated(origin, bytes, Lifetimes::Unit::kObject);
            }
            break;
        case Action::kResize:
            lifetimes_.resized(bytes);
            break;
        case Action::kFree:
            lifetimes_.object_freed(origin, bytes.address);
            break;
        case Action::kAllocatePages:
        case Action::kAddressPages:
        case Action::kFreePages:
            act_on_pages(call, pointer, size);
            break;
        case Action::kAllocatePagesUnseen:
            lifetimes_.pages_allocated_unseen();
            break;
        case Action::kMap:
            if (scene_.dram.holds(pointer)) {
                lifetimes_.mapped(origin, {pointer, size});
            }
            break;
        case Action::kUnmap:
            lifetimes_.unmapped(origin, pointer);
            break;
        case Action::kSync:
            lifetimes_.synced(origin, {pointer, size});
            break;
        case Action::kFlush:
            lifetimes_.flushed(origin, bytes);
            break;
        case Action::kCopy:
            lifetimes_.copied(origin, {physical(call.arguments[0]), size});
            lifetimes_.copied(origin, {physical(call.arguments[1]), size});
            break;
        case Action::kEnqueue:
            liveness_.frame_queued(origin);
            break;
        case Action::kDequeue:
            if (pointer == 0) {
                liveness_.queue_emptied();
            }
            break;
        case Action::kNewAsid:
            tlb_.expect_new_id();
            break;
        case Action::kSleep:
            may_sleep(origin);
            break;
        default:
            break;
    }
}

/// `pointer` is to a `struct page`, or for kAddressPages to the page that the last one stands for.
void KernelCalls::act_on_pages(const Call& call, uint32_t pointer, uint32_t order) {
    const Action action = probes_[call.probe].action;
    if (!scene_.dram.holds(physical(pointer)) || order > kMaxOrder) {
        return;
    }
    if (action == Action::kAddressPages) {
        if (last_descriptor_ != 0 && call.sp - last_descriptor_sp_ < kNearbyStackBytes) {
            learn_page_layout({last_descriptor_, physical(pointer) / Heap::kPageBytes});
        }
        return;
    }
    if (action == Action::kAllocatePages) {
        last_descriptor_ = pointer;
        last_descriptor_sp_ = call.sp;
    }
    if (descriptor_bytes_ == 0) {
        return;
    }
    const uint32_t first_descriptor = sample_.descriptor - sample_.number * descriptor_bytes_;
    const uint64_t address =
        uint64_t{(pointer - first_descriptor) / descriptor_bytes_} * Heap::kPageBytes;
    if (!scene_.dram.holds(address, Heap::kPageBytes << order)) {
        return;
    }
    const ByteRange bytes{static_cast<uint32_t>(address), Heap::kPageBytes << order};
    if (action == Action::kAllocatePages) {
        lifetimes_.allocated(call.origin, bytes, Lifetimes::Unit::kPages);
    } else {
        lifetimes_.pages_freed(call.origin, bytes);
    }
}

void KernelCalls::learn_page_layout(const PageSample& sample) {
    constexpr int64_t kSmallest = 32;
    constexpr int64_t kLargest = 128;
    const int64_t pages = int64_t{sample.number} - sample_.number;
    const int64_t bytes = int64_t{sample.descriptor} - sample_.descriptor;
    if (descriptor_bytes_ != 0 || pages == 0) {
        return;
    }
    if (bytes % (pages * 4) == 0 && bytes / pages >= kSmallest && bytes / pages <= kLargest) {
        descriptor_bytes_ = bytes / pages;
    }
    sample_ = sample;
}

}  // namespace rtl8196e::checker
