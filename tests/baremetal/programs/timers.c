// SPDX-License-Identifier: MIT
// The two timers and the watchdog.
#include "switch.h"

// At 400 MHz.
static void spin_microseconds(uint32_t count) {
    spin(200 * count);
}

static uint32_t count_of(uint32_t timer) {
    return TC_COUNT(timer) >> 4;
}

static bool is_pending(uint32_t timer) {
    return TCIR & TC_PENDING(timer);
}

CASE(timers_start_cleared) {
    for (uint32_t offset = 0; offset < 0x1c; offset += 4) {
        CHECK_EQ(REGISTER(0x18003100 + offset), 0);
    }
    CHECK_EQ(WDTCNR, WATCHDOG_STOP);
}

CASE(settings_read_back_and_counts_are_read_only) {
    CDBR = DIVISOR(8000);
    TC_DATA(0) = TICKS(142858);
    TC_DATA(1) = 0xfffffff0;
    TC_COUNT(0) = TICKS(5);
    TCCNR = TC_PERIODIC(0) | TC_PERIODIC(1);
    CHECK_EQ(CDBR, DIVISOR(8000));
    CHECK_EQ(TC_DATA(0), TICKS(142858));
    CHECK_EQ(TC_DATA(1), 0xfffffff0);
    CHECK_EQ(TC_COUNT(0), 0);
    CHECK_EQ(TCCNR, TC_PERIODIC(0) | TC_PERIODIC(1));
}

CASE(the_base_tick_is_200_mhz_over_the_divisor) {
    const uint32_t divisors[] = {2, 8, 14, 8000};
    for (uint32_t i = 0; i < COUNT_OF(divisors); ++i) {
        for (uint32_t timer = 0; timer < 2; ++timer) {
            CDBR = DIVISOR(divisors[i]);
            timer_start(timer, 0x0fffffff, PERIODIC);
            spin_microseconds(1000);
            const uint32_t count = TC_COUNT(timer);
            CHECK_RANGE(count >> 4, 200000 / divisors[i] - 1, 200400 / divisors[i] + 1);
            CHECK_EQ(count & 15, 0);
        }
    }
}

CASE(divisors_0_and_1_stop_the_clock) {
    for (uint32_t divisor = 0; divisor < 2; ++divisor) {
        CDBR = DIVISOR(divisor);
        timer_start(0, 10, PERIODIC);
        spin_microseconds(100);
        CHECK_EQ(count_of(0), 0);
        CHECK(!is_pending(0));
    }
    CDBR = MICROSECOND_TICKS;
    spin_microseconds(12);
    CHECK(is_pending(0));
}

CASE(a_new_divisor_keeps_the_count) {
    clock_start(MICROSECOND_TICKS);
    spin_microseconds(100);
    CDBR = DIVISOR(2000);
    spin_microseconds(100);
    CHECK_RANGE(clock_ticks(), 109, 113);
}

CASE(a_one_shot_expires_once) {
    CDBR = MICROSECOND_TICKS;
    for (uint32_t timer = 0; timer < 2; ++timer) {
        timer_start(timer, 100, ONE_SHOT);
        spin_microseconds(96);
        CHECK(!is_pending(timer));
        spin_microseconds(5);
        CHECK_EQ(GISR, BIT(SOURCE_TIMER0 + timer));
        timer_acknowledge(timer);
        spin_microseconds(300);
        CHECK(!is_pending(timer));
    }
}

CASE(pending_latches_only_while_tcir_enables_it) {
    CDBR = MICROSECOND_TICKS;
    for (uint32_t timer = 0; timer < 2; ++timer) {
        timer_start(timer, 100, PERIODIC);
        TCIR = 0;
        spin_microseconds(150);
        TCIR = TC_INTERRUPT(timer);
        CHECK(!is_pending(timer));
        spin_microseconds(60);
        CHECK_EQ(GIMR, 0);
        CHECK(is_pending(timer));
    }
}

CASE(a_periodic_timer_wraps_and_does_not_drift) {
    clock_start(MICROSECOND_TICKS);
    timer_start(0, 100, PERIODIC);
    const uint32_t began = clock_ticks();
    for (uint32_t period = 0; period < 500; ++period) {
        sleep_until(SOURCE_TIMER0);
        CHECK_RANGE(count_of(0), 0, 3);
        timer_acknowledge(0);
    }
    CHECK_RANGE(clock_ticks() - began, 50000 - 2, 50000 + 3);
    spin_microseconds(1040);
    CHECK_RANGE(count_of(0), 40, 45);
}

CASE(a_data_write_and_a_rising_enable_restart_the_count) {
    CDBR = MICROSECOND_TICKS;
    timer_start(0, 1000, PERIODIC);
    spin_microseconds(500);
    TCCNR |= TC_ENABLE(1);
    CHECK_RANGE(count_of(0), 499, 503);
    TC_DATA(0) = TICKS(1000);
    CHECK_RANGE(count_of(0), 0, 1);
    spin_microseconds(500);
    TCCNR = TC_PERIODIC(0);
    spin_microseconds(1000);
    CHECK(!is_pending(0));
    TCCNR = TC_PERIODIC(0) | TC_ENABLE(0);
    CHECK_RANGE(count_of(0), 0, 1);
}

CASE(pending_bits_clear_on_a_one_and_need_their_enable) {
    const uint32_t enables = TC_INTERRUPT(0) | TC_INTERRUPT(1);
    CDBR = MICROSECOND_TICKS;
    timer_start(0, 5, ONE_SHOT);
    timer_start(1, 5, ONE_SHOT);
    spin_microseconds(10);
    TCIR = TC_INTERRUPT(1);
    CHECK_EQ(GISR, BIT(SOURCE_TIMER1));
    TCIR = enables | TC_PENDING(1);
    CHECK_EQ(TCIR, enables | TC_PENDING(0));
    CHECK_EQ(GISR, BIT(SOURCE_TIMER0));
}

// At this divisor the shortest timeout is 328 us.
#define WATCHDOG_DIVISOR DIVISOR(2)

CASE(a_kicked_or_stopped_watchdog_waits) {
    CDBR = WATCHDOG_DIVISOR;
    for (uint32_t kick = 0; kick < 5; ++kick) {
        WDTCNR = WATCHDOG_KICK;
        CHECK_EQ(WDTCNR, 0);
        spin_microseconds(300);
    }
    WDTCNR = WATCHDOG_STOP;
    spin_microseconds(1000);
    CHECK_EQ(BOOT->boots, 1);
}

// Sleeps for ARGUMENT(0) ticks of 100 Hz, set up as the boot loader does it.
SCENARIO(count_ticks) {
    CDBR = DIVISOR(14);
    timer_start(0, 142858, PERIODIC);
    for (uint32_t tick = 0; tick < ARGUMENT(0); ++tick) {
        sleep_until(SOURCE_TIMER0);
        timer_acknowledge(0);
    }
}

SCENARIO(measure_cpu) {
    clock_start(MICROSECOND_TICKS);
    spin(500000);
    print_value("microseconds", clock_ticks());
}

// The arguments are the divisor and n.
SCENARIO(watchdog_timeout) {
    CDBR = DIVISOR(ARGUMENT(0));
    WDTCNR = WATCHDOG_KICK | WATCHDOG_TIMEOUT(ARGUMENT(1));
    halt();
}

#define IN_IMEM (SCRATCH + 0x10000)
#define UNDER_DMEM (SCRATCH + 0x20000)

static _Noreturn void change_everything_and_reboot(void) {
    *UNCACHED(SCRATCH) = 1;
    (void)*CACHED(SCRATCH);
    *CACHED(SCRATCH) = 2;
    *UNCACHED(UNDER_DMEM) = 1;
    set_dmem_window(UNDER_DMEM, DMEM_BYTES);
    cctl(CCTL_DMEM_ON);
    write_function(UNCACHED(QUIET_CODE), 1);
    write_function(UNCACHED(IN_IMEM), 1);
    set_imem_window(IN_IMEM, IMEM_BYTES);
    cctl(CCTL_IMEM_FILL);
    call(CACHED(QUIET_CODE));
    call(CACHED(IN_IMEM));
    write_function(UNCACHED(QUIET_CODE), 2);
    write_function(UNCACHED(IN_IMEM), 2);

    switch_open();
    UART(1, UART_LCR) = 0x1b;
    GPIO_DIR = ~0;
    SYSTEM(0x44) = 0x2480;
    SFCSR = 0x48000000;
    route_interrupt(SOURCE_TIMER0, 7);
    CDBR = DIVISOR(8);
    timer_start(0, 100, PERIODIC);
    WDTCNR = 0;
    for (;;) {
    }
}

SCENARIO(reboot) {
    if (BOOT->boots == 1) {
        change_everything_and_reboot();
    }
    CHECK_EQ(initial_status & (STATUS_BEV | STATUS_KUC | STATUS_IEC), STATUS_BEV);
    CHECK_EQ(*CACHED(SCRATCH), 1);
    CHECK_EQ(*CACHED(UNDER_DMEM), 1);
    CHECK_EQ(call(CACHED(QUIET_CODE)), 2);
    CHECK_EQ(call(CACHED(IN_IMEM)), 2);

    CHECK(CPUICR != 0);  // The switch goes on.
    CHECK_EQ(UART(1, UART_LCR), LCR_8N1);
    CHECK_EQ(GPIO_DIR, 0);
    CHECK_EQ(SYSTEM(0x44), 0);
    CHECK_EQ(SFCR, 0xffc00000);
    CHECK_EQ(SFCSR, 0xf8000000);
    CHECK_EQ(GIMR | GISR | IRR(1), 0);
    CHECK_EQ(CDBR | TCCNR | TCIR, 0);
    CHECK_EQ(READ_CP0(CP0_CAUSE) & ALL_LINES, 0);
    CHECK_EQ(WDTCNR, WATCHDOG_STOP);
}
