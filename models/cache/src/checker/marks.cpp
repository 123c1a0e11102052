// SPDX-License-Identifier: MIT
#include "cache/checker/marks.h"

namespace rtl8196e::checker {

Mark& Marks::make(uint32_t line) {
    if (marks_.size() >= kMaxMarks) {
        // I-MEM is small, and never heals.
        change_all([this](uint32_t /*line*/, Mark& mark) {
            if (mark.serial + kMaxMarks / 2 < made_ && mark.old_in_imem == 0) {
                mark = {};
            }
        });
    }
    Mark& mark = marks_[line];
    mark.serial = ++made_;
    shadow_.set(line, kMarked);
    return mark;
}

void Marks::tidy(uint32_t line) {
    if (const Mark* mark = find(line); mark != nullptr && mark->is_empty()) {
        marks_.erase(line);
        shadow_.clear(line, kMarked);
    }
}

}  // namespace rtl8196e::checker
