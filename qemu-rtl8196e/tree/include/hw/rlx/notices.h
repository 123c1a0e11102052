/*
 * Unknown registers, and the CPU's notices as the harness reads them
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_NOTICES_H
#define HW_RLX_NOTICES_H

#include "hw/rlx/rtl8196e.h"

void rlx_notices_init(Rtl8196eMachine *m);

#endif
