/*
 * A pty or a socket of the host, in the place of the radio
 *
 * QEMU's own back ends would deliver from the main loop, which has no place in
 * virtual time.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/sockets.h"
#include "hw/rlx/host/port.h"

/* The rest waits in the host, which holds the client back. */
#define INPUT_BYTES 4096

typedef struct HostSerial {
    HostPort port;
    RlxRadio *radio;
    int listener;               /* -1 for a pty */
    int fd;                     /* -1 until a client connects */
    bool client_has_finished;
} HostSerial;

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
    size_t unsent = rlx_radio_unsent(s->radio);
    uint8_t bytes[INPUT_BYTES];
    ssize_t length;

    if (unsent >= INPUT_BYTES) {
        return false;
    }
    length = read(s->fd, bytes, INPUT_BYTES - unsent);
    if (length <= 0) {
        s->client_has_finished = length == 0 || errno != EAGAIN;
        return false;
    }
    rlx_radio_send(s->radio, bytes, length);
    return true;
}

static bool write_client(HostSerial *s)
{
    size_t length;
    const uint8_t *bytes = rlx_radio_received(s->radio, &length);
    ssize_t written = length ? write(s->fd, bytes, length) : 0;

    if (written > 0) {
        rlx_radio_drop_received(s->radio, written);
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
    return moved;
}

HostPort *host_serial_new(RlxRadio *radio, int fd)
{
    HostSerial *s = g_new0(HostSerial, 1);
    bool listens = fd_is_socket(fd);

    s->port.poll = host_serial_poll;
    s->radio = radio;
    s->listener = listens ? fd : -1;
    s->fd = listens ? -1 : fd;
    g_unix_set_fd_nonblocking(fd, true, NULL);
    return &s->port;
}
