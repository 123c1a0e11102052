// SPDX-License-Identifier: MIT
#pragma once

#include "cache/stalls.h"

namespace rtl8196e::bridge {

void observe_stalls(StallObserver& observer);

}  // namespace rtl8196e::bridge
