// SPDX-License-Identifier: MIT
// buffer-leak. Sockets and pools hold used buffers too, and not every free can be seen. So only
// what keeps growing counts.
#include <algorithm>
#include <set>

#include "cache/contract/lifetimes.h"

namespace rtl8196e::checker {
namespace {

constexpr size_t kRestartsOfALeak = 4;
/// More than a driver's pool holds, and more than all sockets of this small a machine do.
constexpr size_t kLargestPool = 256;
constexpr size_t kMostInSockets = 2048;
constexpr uint64_t kOldMs = 250;

/// A fragment that was freed unseen lasts as long as its page, so a page counts once.
uint32_t restarts_among(const std::vector<const Block*>& blocks) {
    constexpr uint32_t kLargestFragmentPage = 32768;
    std::map<uint32_t, uint32_t> by_page;
    for (const Block* block : blocks) {
        uint32_t& latest =
            by_page[block->bytes.address /
                    (block->use == Block::Use::kAbandoned ? 1 : kLargestFragmentPage)];
        latest = std::max(latest, block->used_in);
    }
    std::set<uint32_t> restarts;
    for (const auto& entry : by_page) {
        restarts.insert(entry.second);
    }
    return restarts.size();
}

}  // namespace

/// The switch is also given whole pages to send, which belong to files and programs.
void Lifetimes::note_use(uint32_t address, Block::Use use, bool is_tx_buffer, uint64_t cycle) {
    Block* block = is_tx_buffer ? heap_.object_at(address) : heap_.block_at(address);
    if (block == nullptr) {
        return;
    }
    block->use = use;
    if (use == Block::Use::kInRing) {
        block->used_in = rx_starts_;
        block->used_cycle = cycle;
    }
}

void Lifetimes::look_for_leaks(uint64_t cycle) {
    std::vector<const Block*> abandoned;
    std::vector<const Block*> used;
    size_t old = 0;
    heap_.visit_blocks([&](const Block& block) {
        if (block.use == Block::Use::kNone || block.is_free ||
            (scene_.shadow.flags(block.bytes.address, block.bytes.length) & (kOwned | kInRing)) !=
                0) {
            return;
        }
        // What has served through several restarts is a pool's.
        if (block.used_in <= block.made_in + 1) {
            (block.use == Block::Use::kAbandoned ? abandoned : used).push_back(&block);
            old += block.used_cycle + kOldMs * scene_.cycles_per_ms < cycle ? 1 : 0;
        }
    });
    if (const uint32_t restarts = restarts_among(abandoned); restarts >= kRestartsOfALeak) {
        report_leak(abandoned, restarts);
    } else if (!used.empty() &&
               (old >= kMostInSockets ||
                (used.size() > kLargestPool && restarts_among(used) >= kRestartsOfALeak))) {
        report_leak(used, 0);
    }
}

/// It names the allocation that most of them came from.
void Lifetimes::report_leak(const std::vector<const Block*>& blocks, uint32_t restarts) {
    std::map<uint32_t, uint32_t> by_stack;
    const Block* commonest = blocks.front();
    uint32_t bytes = 0;
    for (const Block* block : blocks) {
        bytes += block->bytes.length;
        const uint32_t count = ++by_stack[block->origin.stack];
        commonest = count > by_stack[commonest->origin.stack] ? block : commonest;
    }
    Finding finding{Kind::kBufferLeak, Severity::kHazard, {commonest->party()}};
    finding.address = commonest->bytes.address;
    finding.length = commonest->bytes.length;
    finding.details = {{Detail::kBuffers, blocks.size()},
                       {Detail::kLostBytes, bytes},
                       {Detail::kRestarts, restarts}};
    if (restarts != 0) {
        finding.parties[1] = last_stop_;
    }
    scene_.log.add(finding);
}

}  // namespace rtl8196e::checker
