/*
 * Requests from the harness; see docs/control-protocol.md
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_RLX_CONTROL_H
#define HW_RLX_CONTROL_H

#include "hw/rlx/rtl8196e.h"

typedef struct Request {
    Rtl8196eMachine *machine;
    QDict *arguments;
    const char *line;
    QDict *reply;
    /* JSON members that the models have already written, after a comma each */
    GString *raw_members;
    int64_t run_until_ns;       /* negative unless the machine is to resume */
} Request;

typedef void RequestHandler(Request *r, Error **errp);

/*
 * From now on the process exits when the socket closes, also while it runs or
 * waits for a partner that has died.
 */
void rlx_control_init(Rtl8196eMachine *m);
void rlx_control_add(Rtl8196eMachine *m, const char *name,
                     RequestHandler *handler);
/* A TimelinePause for a Rtl8196eMachine. */
int64_t rlx_control_serve(void *opaque);
/*
 * In the middle of a run, under the BQL: sends @event, and serves requests
 * until one sets run_until_ns, which is ignored.
 */
void rlx_control_interject(Rtl8196eMachine *m, QDict *event);

bool request_int(Request *r, const char *key, int64_t max, int64_t *value,
                 Error **errp);
GByteArray *parse_hex(QObject *object, const char *key, size_t min,
                      size_t max, Error **errp);
char *hex_text(const uint8_t *bytes, size_t length);
void put_hex(QDict *dict, const char *key, const uint8_t *bytes, size_t length);
/* Takes over the members of a JSON object that a model has written. */
void adopt_reply(Request *r, const char *object);

#endif
