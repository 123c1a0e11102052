// SPDX-License-Identifier: MIT
#include "switch_dma/packet_buffer.h"

#include <algorithm>

namespace rtl8196e::switch_dma {
namespace {

uint32_t pages_for(uint32_t length) {
    return (length + kFcsBytes + PacketBuffer::kPageBytes - 1) / PacketBuffer::kPageBytes;
}

}  // namespace

bool PacketBuffer::has_room(Queue queue, uint32_t length) const {
    const uint32_t needed = pages_for(length);
    return state_[queue].pages + needed <= kMaxPagesPerQueue && used_pages() + needed <= kPages;
}

void PacketBuffer::push(Queue queue, const Frame& frame) {
    QueueState& fifo = state_[queue];
    const uint32_t page = (fifo.first_page + fifo.pages) % kPages;
    const uint32_t before_end = std::min(frame.length, kBytes - page * kPageBytes);
    std::copy_n(frame.bytes.data(), before_end, &fifo.bytes[page * kPageBytes]);
    std::copy_n(&frame.bytes[before_end], frame.length - before_end, fifo.bytes.data());
    fifo.lengths[page] = frame.length;
    fifo.pages += pages_for(frame.length);
    ++fifo.frames;
    statistics_.peak_buffer_bytes = std::max(statistics_.peak_buffer_bytes, used_bytes());
}

void PacketBuffer::copy_front(Queue queue, Frame& frame) const {
    const QueueState& fifo = state_[queue];
    frame.length = fifo.lengths[fifo.first_page];
    const uint32_t before_end = std::min(frame.length, kBytes - fifo.first_page * kPageBytes);
    std::copy_n(&fifo.bytes[fifo.first_page * kPageBytes], before_end, frame.bytes.data());
    std::copy_n(fifo.bytes.data(), frame.length - before_end, &frame.bytes[before_end]);
}

void PacketBuffer::pop(Queue queue) {
    QueueState& fifo = state_[queue];
    const uint32_t pages = pages_for(fifo.lengths[fifo.first_page]);
    fifo.pages -= pages;
    --fifo.frames;
    // Starting over keeps a mostly empty queue in the host's cache.
    fifo.first_page = fifo.frames == 0 ? 0 : (fifo.first_page + pages) % kPages;
}

void PacketBuffer::drop_all(Queue queue, Drop reason) {
    statistics_.drop(reason, frames(queue));
    while (!empty(queue)) {
        pop(queue);
    }
}

}  // namespace rtl8196e::switch_dma
