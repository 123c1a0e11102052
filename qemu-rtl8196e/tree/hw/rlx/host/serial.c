/*
 * The far end of UART1: a pty or a socket of the host
 *
 * QEMU's own back ends would deliver from the main loop, which has no place in
 * virtual time.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/fifo8.h"
#include "qemu/sockets.h"
#include "qemu/timer.h"
#include "qemu/units.h"
#include "chardev/char.h"
#include "hw/rlx/host/port.h"

/* The harness creates it, with the id that the machine looks for. */
#define TYPE_HOST_SERIAL "chardev-rlx-host"
OBJECT_DECLARE_SIMPLE_TYPE(HostSerial, HOST_SERIAL)

#define INPUT_BYTES 4096
/* What a client has not read beyond this is lost. */
#define OUTPUT_BYTES (1 * MiB)

struct HostSerial {
    Chardev parent_obj;

    HostPort port;
    Rtl8196eUart *uart;
    int listener;               /* -1 for a pty */
    int fd;                     /* -1 until a client connects */
    bool client_has_finished;
    Fifo8 input;
    Fifo8 output;
    QEMUTimer character_timer;
};

static int host_serial_write(Chardev *chr, const uint8_t *bytes, int length)
{
    Fifo8 *output = &HOST_SERIAL(chr)->output;

    fifo8_push_all(output, bytes, MIN(length, fifo8_num_free(output)));
    return length;
}

/* Characters come at the line's rate. Only RTS keeps the next from starting. */
static void host_serial_accept_input(Chardev *chr)
{
    HostSerial *s = HOST_SERIAL(chr);

    if (!fifo8_is_empty(&s->input) && !timer_pending(&s->character_timer) &&
        !rtl8196e_uart_holds_sender(s->uart)) {
        timer_mod(&s->character_timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) +
                                       rtl8196e_uart_character_ns(s->uart));
    }
}

static void character_arrives(void *opaque)
{
    HostSerial *s = opaque;
    uint8_t byte = fifo8_pop(&s->input);

    qemu_chr_be_write(CHARDEV(s), &byte, 1);
    host_serial_accept_input(CHARDEV(s));
}

/* A client that has nothing more to say may listen until the next one comes. */
static void accept_client(HostSerial *s)
{
    int fd = accept4(s->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

    if (fd >= 0) {
        if (s->fd >= 0) {
            close(s->fd);
        }
        socket_set_nodelay(fd);
        s->fd = fd;
        s->client_has_finished = false;
    }
}

static bool read_client(HostSerial *s)
{
    uint8_t bytes[INPUT_BYTES];
    ssize_t length;

    if (fifo8_is_full(&s->input)) {
        return false;
    }
    length = read(s->fd, bytes, fifo8_num_free(&s->input));
    if (length <= 0) {
        s->client_has_finished = length == 0 || errno != EAGAIN;
        return false;
    }
    fifo8_push_all(&s->input, bytes, length);
    return true;
}

static bool write_client(HostSerial *s)
{
    uint32_t length = fifo8_num_used(&s->output);
    const uint8_t *bytes;
    ssize_t written;

    if (!length) {
        return false;
    }
    bytes = fifo8_peek_bufptr(&s->output, length, &length);
    written = write(s->fd, bytes, length);
    if (written > 0) {
        fifo8_drop(&s->output, written);
    }
    return written > 0;
}

static bool host_serial_poll(HostPort *port)
{
    HostSerial *s = container_of(port, HostSerial, port);
    bool moved = s->fd >= 0 && read_client(s);

    if (s->listener >= 0 && (s->fd < 0 || s->client_has_finished)) {
        accept_client(s);
    }
    moved |= s->fd >= 0 && write_client(s);
    host_serial_accept_input(CHARDEV(s));
    return moved;
}

HostPort *host_serial_new(Rtl8196eUart *uart, int fd)
{
    HostSerial *s = HOST_SERIAL(qemu_chr_find("uart1"));
    bool listens = fd_is_socket(fd);

    s->port.poll = host_serial_poll;
    s->uart = uart;
    s->listener = listens ? fd : -1;
    s->fd = listens ? -1 : fd;
    g_unix_set_fd_nonblocking(fd, true, NULL);
    fifo8_create(&s->input, INPUT_BYTES);
    fifo8_create(&s->output, OUTPUT_BYTES);
    timer_init_ns(&s->character_timer, QEMU_CLOCK_VIRTUAL, character_arrives,
                  s);
    return &s->port;
}

static void host_serial_class_init(ObjectClass *oc, void *data)
{
    ChardevClass *cc = CHARDEV_CLASS(oc);

    cc->chr_write = host_serial_write;
    cc->chr_accept_input = host_serial_accept_input;
}

static const TypeInfo host_serial_types[] = {
    {
        .name = TYPE_HOST_SERIAL,
        .parent = TYPE_CHARDEV,
        .instance_size = sizeof(HostSerial),
        .class_init = host_serial_class_init,
    },
};

DEFINE_TYPES(host_serial_types)
