/*
 * The gateway's button, and the pins that it drives: LEDs and the radio's
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qobject/qbool.h"
#include "qobject/qdict.h"
#include "qobject/qlist.h"
#include "hw/irq.h"
#include "hw/rlx/control/handlers.h"
#include "hw/rlx/control/request.h"

/* Older changes are forgotten, so that a guest cannot fill the host. */
#define KEPT_CHANGES 65536

static const struct {
    const char *name;
    const char *parameter;
} outputs[] = {
    { "status", "board.status_led_gpio" },
    { "lan", "board.lan_led_gpio" },
    { "radio-reset", "board.radio_reset_gpio" },
    { "radio-boot", "board.radio_boot_gpio" },
};

typedef struct PinChange {
    int64_t ns;
    uint8_t output;
    bool on;
} PinChange;

/* A process holds one board. */
static struct {
    Rtl8196eGpio *gpio;
    Notifier listener;
    int button_pin;
    int pins[ARRAY_SIZE(outputs)];
    bool on[ARRAY_SIZE(outputs)];
    int64_t counts[ARRAY_SIZE(outputs)];
    int64_t count;
    PinChange changes[KEPT_CHANGES];
} panel;

static void follow_pins(Notifier *listener, void *data)
{
    uint32_t low = rtl8196e_gpio_driven_low(panel.gpio);

    for (int i = 0; i < ARRAY_SIZE(outputs); i++) {
        bool on = panel.pins[i] >= 0 && (low & BIT(panel.pins[i]));

        if (on != panel.on[i]) {
            panel.on[i] = on;
            panel.counts[i]++;
            panel.changes[panel.count++ % KEPT_CHANGES] = (PinChange) {
                qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL), i, on
            };
        }
    }
}

static void do_button(Request *r, Error **errp)
{
    QBool *pressed = qobject_to(QBool, qdict_get(r->arguments, "pressed"));

    if (!pressed) {
        error_setg(errp, "pressed must be true or false");
    } else if (panel.button_pin < 0) {
        error_setg(errp, "the board has no button");
    } else {
        qemu_set_irq(qdev_get_gpio_in(DEVICE(panel.gpio), panel.button_pin),
                     !qbool_get_bool(pressed));
    }
}

static void do_panel(Request *r, Error **errp)
{
    QDict *on = qdict_new();
    QDict *counts = qdict_new();

    for (int i = 0; i < ARRAY_SIZE(outputs); i++) {
        if (panel.pins[i] >= 0) {
            qdict_put_bool(on, outputs[i].name, panel.on[i]);
            qdict_put_int(counts, outputs[i].name, panel.counts[i]);
        }
    }
    qdict_put(r->reply, "outputs", on);
    qdict_put(r->reply, "counts", counts);
    qdict_put_bool(r->reply, "pressed",
                   panel.button_pin >= 0 &&
                   !(rtl8196e_gpio_inputs(panel.gpio) & BIT(panel.button_pin)));
}

static void do_led_changes(Request *r, Error **errp)
{
    QList *changes = qlist_new();

    for (int64_t i = MAX(0, panel.count - KEPT_CHANGES); i < panel.count; i++) {
        const PinChange *change = &panel.changes[i % KEPT_CHANGES];
        QList *row = qlist_new();

        qlist_append_str(row, outputs[change->output].name);
        qlist_append_bool(row, change->on);
        qlist_append_int(row, change->ns);
        qlist_append(changes, row);
    }
    qdict_put(r->reply, "changes", changes);
}

void rlx_panel_init(Gateway *board)
{
    panel.gpio = &board->soc.gpio;
    panel.button_pin = gateway_pin(board, "board.button_gpio");
    for (int i = 0; i < ARRAY_SIZE(outputs); i++) {
        panel.pins[i] = gateway_pin(board, outputs[i].parameter);
    }
    panel.listener.notify = follow_pins;
    rtl8196e_gpio_listen(&board->soc.gpio, &panel.listener);
    request_add("button", do_button);
    request_add("panel", do_panel);
    request_add("led-changes", do_led_changes);
}
