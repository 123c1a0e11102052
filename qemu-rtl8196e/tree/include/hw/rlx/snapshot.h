/*
 * Saving and resuming a machine; see docs/snapshots.md
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_SNAPSHOT_H
#define HW_RLX_SNAPSHOT_H

#include "hw/rlx/rtl8196e.h"
#include "migration/vmstate.h"

/* @name and the names of the fields are part of the file format. */
void rlx_snapshot_add(Rtl8196eMachine *m, const char *name,
                      const VMStateDescription *vmsd, void *opaque);

/* Whether the set-up has a snapshot, which is resumed after the first reset. */
bool rlx_snapshot_is_given(Rtl8196eMachine *m);
void rlx_snapshot_resume(Rtl8196eMachine *m);
/* Call it on entering the board while m->resuming_access is set. */
void rlx_snapshot_finish_resume(Rtl8196eMachine *m, bool in_access);

QDict *rlx_save_fields(const VMStateDescription *vmsd, void *opaque);
/* A field that @fields lacks keeps its value. */
bool rlx_load_fields(const VMStateDescription *vmsd, void *opaque,
                     QDict *fields, Error **errp);

#endif
