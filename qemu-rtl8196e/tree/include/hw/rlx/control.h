/*
 * Requests from the harness; see docs/control-protocol.md
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_CONTROL_H
#define HW_RLX_CONTROL_H

#include "hw/rlx/rtl8196e.h"

/* A TimelinePause for a Rtl8196eMachine. Exits when the socket closes. */
int64_t rlx_control_serve(void *opaque);
/* Also while it runs, or waits for a partner that has died. */
void rlx_control_exit_on_hangup(Rtl8196eMachine *m);

#endif
