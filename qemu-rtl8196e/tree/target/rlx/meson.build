# SPDX-License-Identifier: GPL-2.0-or-later
rlx_ss = ss.source_set()
rlx_ss.add(decodetree.process('insns.decode'))
rlx_ss.add(decodetree.process('mips16.decode',
                              extra_args: '--static-decode=decode_mips16'))
rlx_ss.add(files(
  'cp0_helper.c',
  'cpu.c',
  'debug.c',
  'exception.c',
  'fetch_helper.c',
  'jump_cache.c',
  'ldst_helper.c',
  'notices.c',
  'plugin_helper.c',
  'tlb.c',
  'trace_helper.c',
  'translate.c',
))

rlx_system_ss = ss.source_set()
rlx_system_ss.add(files('machine.c'))

target_arch += {'rlx': rlx_ss}
target_system_arch += {'rlx': rlx_system_ss}
