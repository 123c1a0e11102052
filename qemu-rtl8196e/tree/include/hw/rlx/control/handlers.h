/*
 * The groups of requests; see docs/control-protocol.md
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_CONTROL_HANDLERS_H
#define HW_RLX_CONTROL_HANDLERS_H

#include "hw/rlx/board/gateway.h"

/* Each reads its part of the set-up and adds its requests. */
void rlx_debugger_init(Gateway *board);
void rlx_fetch_log_init(Gateway *board);
void rlx_flash_init(Gateway *board);
void rlx_inject_init(Gateway *board);
void rlx_overruns_init(Gateway *board);
void rlx_panel_init(Gateway *board);
void rlx_peek_init(Gateway *board);
void rlx_radio_init(Gateway *board);
void rlx_waveforms_init(Gateway *board);

#endif
