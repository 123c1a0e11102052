/*
 * Lexra RLX4181 CPU: what a guest does that the chip might treat otherwise
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/helper-proto.h"
#include "internal.h"

void rlx_notice(RlxNotices *notices, const RtlOrigin *origin, RlxSpace space,
                uint32_t number, RlxAccess access)
{
    for (int i = 0; i < RLX_MAX_NOTICES; i++) {
        RlxNotice *notice = &notices->listed[i];

        if (!rlx_notice_is_used(notice)) {
            *notice = (RlxNotice) {
                space, number, origin->pc, origin->stack, origin->cycle
            };
        }
        if (notice->space == space && notice->number == number &&
            (space != RLX_SPACE_GPR || notice->pc == origin->pc)) {
            notice->reads += access == RLX_ACCESS_READ;
            notice->writes += access == RLX_ACCESS_WRITE;
            return;
        }
    }
    notices->dropped++;
}

void HELPER(unknown_register)(CPURlxState *env, uint64_t site, uint32_t space,
                              uint32_t number, uint32_t access)
{
    RtlOrigin origin = site_origin(env, site);

    rlx_notice(&env->unknown_registers, &origin, space, number, access);
}

void HELPER(load_delay)(CPURlxState *env, uint64_t site)
{
    RtlOrigin origin = site_origin(env, site);

    rlx_notice(&env->load_delays, &origin, RLX_SPACE_GPR,
               FIELD_EX32(site_position(site), TB_FLAG, LOADING),
               RLX_ACCESS_READ);
}
