/*
 * Unknown registers, and the CPU's notices as the harness reads them
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/rlx/control.h"
