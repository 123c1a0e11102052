// SPDX-License-Identifier: MIT
// Saving and restoring what many of the checker's parts hold.
#pragma once

#include <optional>

#include "archive/archive.h"
#include "cache/checker/finding.h"

namespace rtl8196e::checker {

// Archive finds these two beside their types.
void transfer(Archive& archive, Party& party);
void transfer(Archive& archive, Finding& finding);

inline void transfer_origin(Archive& archive, RtlOrigin& origin) {
    archive("cycle", origin.cycle);
    archive("pc", origin.pc);
    archive("stack", origin.stack);
}

template <typename Number>
void transfer_any_number(Archive& archive, const char* name, std::optional<Number>& number) {
    if (archive.has(name, number.has_value())) {
        archive(name, number ? *number : number.emplace());
    }
}

inline void transfer_any_party(Archive& archive, const char* name, Party& party) {
    if (archive.has(name, party.role != Role::kNobody)) {
        archive(name, party);
    }
}

}  // namespace rtl8196e::checker
