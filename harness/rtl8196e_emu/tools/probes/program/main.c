// SPDX-License-Identifier: MIT
// Measures the board that it runs on. It writes to DRAM, the timers, the console and the switch,
// and to nothing else: the flash's controller, the DRAM's and the pins are only read, if at all.
#include "probes.h"

void run_probes(void) {
    stop_dma();
    cctl(CCTL_IMEM_OFF);
    start_clock();
    print_start();
    probe_core();
    probe_devices();
    probe_dram();
    probe_data_cache();
    probe_code();
    probe_dma();
    print_end();
    restore_clock();
}
