/*
 * Lexra RLX4181 CPU QOM header
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef RLX_CPU_QOM_H
#define RLX_CPU_QOM_H

#include "hw/core/cpu.h"

#define TYPE_RLX_CPU "rlx4181-cpu"

OBJECT_DECLARE_CPU_TYPE(RlxCPU, RlxCPUClass, RLX_CPU)

#endif
