// SPDX-License-Identifier: MIT
#pragma once

#include <string>

#include "cache/checker/checker.h"

namespace rtl8196e::checker {

/// Answers a request of docs/checker.md, both in JSON. `checker` is null if it is off.
std::string answer(Checker* checker, const char* request);

}  // namespace rtl8196e::checker
