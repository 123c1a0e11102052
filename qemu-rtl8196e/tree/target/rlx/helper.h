/*
 * Lexra RLX4181 CPU: helpers. Each i64 argument is a site.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

DEF_HELPER_1(check_point, void, env)
DEF_HELPER_FLAGS_1(find_block, TCG_CALL_NO_WG_SE, cptr, env)
DEF_HELPER_3(raise, void, env, i64, i32)
DEF_HELPER_3(require_coprocessor, void, env, i64, i32)
DEF_HELPER_2(wait_for_hilo, void, env, i64)

DEF_HELPER_3(fetch, void, env, i64, i32)
DEF_HELPER_3(fetch_suspect, void, env, i64, i32)
DEF_HELPER_3(fetch_uncached, void, env, i64, i32)
DEF_HELPER_2(fetch_misaligned, noreturn, env, i64)

DEF_HELPER_4(load, i32, env, i64, i32, i32)
DEF_HELPER_4(load_left, i32, env, i64, i32, i32)
DEF_HELPER_4(load_right, i32, env, i64, i32, i32)
DEF_HELPER_5(store, void, env, i64, i32, i32, i32)
DEF_HELPER_4(store_left, void, env, i64, i32, i32)
DEF_HELPER_4(store_right, void, env, i64, i32, i32)
DEF_HELPER_4(store_conditional, void, env, i64, i32, i32)
DEF_HELPER_FLAGS_2(map_for_plugin, TCG_CALL_NO_RWG, void, env, i32)
DEF_HELPER_4(cache, void, env, i64, i32, i32)

DEF_HELPER_FLAGS_2(read_random, TCG_CALL_NO_WG_SE, i32, env, i64)
DEF_HELPER_4(mtc0, void, env, i64, i32, i32)
DEF_HELPER_3(status_written, void, env, i64, i32)
DEF_HELPER_FLAGS_3(mtc3, TCG_CALL_NO_RWG, void, env, i32, i32)
DEF_HELPER_FLAGS_1(rfe, TCG_CALL_NO_RWG, void, env)
DEF_HELPER_FLAGS_1(sleep, TCG_CALL_NO_RWG, void, env)
DEF_HELPER_FLAGS_1(tlbp, TCG_CALL_NO_RWG, void, env)
DEF_HELPER_FLAGS_1(tlbr, TCG_CALL_NO_RWG, void, env)
DEF_HELPER_FLAGS_2(tlbwi, TCG_CALL_NO_RWG, void, env, i64)
DEF_HELPER_FLAGS_2(tlbwr, TCG_CALL_NO_WG, void, env, i64)

DEF_HELPER_FLAGS_2(load_delay, TCG_CALL_NO_RWG, void, env, i64)
DEF_HELPER_FLAGS_5(unknown_register, TCG_CALL_NO_RWG, void, env, i64, i32, i32,
                   i32)
DEF_HELPER_2(debug_instruction, void, env, i64)
DEF_HELPER_5(debug_access, void, env, i64, i32, i32, i32)

DEF_HELPER_2(probe, void, env, i64)
DEF_HELPER_FLAGS_2(trace_call, TCG_CALL_NO_WG, void, env, i32)
DEF_HELPER_FLAGS_2(trace_return, TCG_CALL_NO_WG, void, env, i32)
DEF_HELPER_FLAGS_1(trace_exception_return, TCG_CALL_NO_WG, void, env)
DEF_HELPER_FLAGS_3(profile_run, TCG_CALL_NO_RWG, void, env, i32, i32)
