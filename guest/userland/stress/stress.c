// SPDX-License-Identifier: GPL-2.0-only
// What the scenarios of `check` need of a guest, and BusyBox cannot do.
//
//     stress echo ADDRESS FIRST LAST STEP GAP_MS PIECES   pings of these lengths, one at a time
//     stress bursts ADDRESS BYTES LONGEST                 ever longer bursts of pings
//     stress flood ADDRESS BYTES PER_MS MS                UDP that nobody listens to
//     stress spaces ROUNDS                                uses up the address space ids
//
// It is typed into the board's console, as the network is under test. So it does without stdio.
#include <arpa/inet.h>
#include <netinet/ip_icmp.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_WRONG_DATA = 1, EXIT_CANNOT = 2, EXIT_NO_ANSWER = 3 };
enum {
    IP_HEADER_BYTES = 20,
    MOST_BYTES = 8192,
    // Longer than the checker lets a frame wait.
    ANSWER_MS = 400,
    ATTEMPTS = 4,
    BURST_END_MS = 20,
    DISCARD_PORT = 9,
    // One socket's memory would not fill a large ring.
    FLOOD_SOCKETS = 8,
    ADDRESS_SPACE_IDS = 64,
    // Linux flushes a range of more pages than the TLB has entries by taking a new id.
    RANGE_BYTES = 48 * 4096,
};

static struct sockaddr_in other = {.sin_family = AF_INET};
static uint32_t sent[MOST_BYTES / 4], received[(IP_HEADER_BYTES + MOST_BYTES) / 4];

// Each # in `text` stands for the next of the two numbers.
__attribute__((noreturn)) static void leave(int status, const char* text, uint32_t first,
                                            uint32_t second) {
    char line[160];
    size_t length = 0;
    for (; *text; text++) {
        if (*text != '#') {
            line[length++] = *text;
            continue;
        }
        uint32_t unit = 1;
        while (first / unit >= 10) {
            unit *= 10;
        }
        for (; unit; unit /= 10) {
            line[length++] = (char)('0' + first / unit % 10);
        }
        first = second;
    }
    line[length++] = '\n';
    _exit(write(STDOUT_FILENO, line, length) < 0 ? EXIT_CANNOT : status);
}

static int open_socket(int type, int protocol) {
    int opened = socket(AF_INET, type, protocol);
    if (opened < 0) {
        leave(EXIT_CANNOT, "cannot open a socket", 0, 0);
    }
    return opened;
}

// A failure is a lost frame like any other.
static void send_bytes(int from, const void* bytes, size_t length, int flags) {
    sendto(from, bytes, length, flags | MSG_DONTWAIT, (struct sockaddr*)&other, sizeof(other));
}

static uint32_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint32_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

// The first two words are the header. The rest follows from its second, which holds the length.
static void make_request(uint32_t length, uint16_t number) {
    const uint32_t name = length << 16 | number, words = (ICMP_MINLEN + length + 3) / 4;
    sent[0] = ICMP_ECHO << 24;
    sent[1] = name;
    for (uint32_t i = 2; i < words; i++) {
        sent[i] = (name + (i << 20)) * 0x9e3779b1U;
    }
    memset((char*)sent + ICMP_MINLEN + length, 0, 3);
    uint32_t sum = 0;
    for (uint32_t i = 0; i < words; i++) {
        sum += (sent[i] >> 16) + (sent[i] & 0xffff);
    }
    sum = (sum >> 16) + (sum & 0xffff);
    sent[0] |= (uint16_t) ~(sum + (sum >> 16));
}

// Pieces stay apart in memory if another socket's bytes come between them.
static void send_request(int pings, uint32_t length, uint16_t number, uint32_t pieces) {
    const uint32_t total = ICMP_MINLEN + length, piece = total / pieces & ~1U;
    const int spacer = pieces > 1 ? open_socket(SOCK_DGRAM, 0) : -1;
    make_request(length, number);
    for (uint32_t i = 0; i + 1 < pieces; i++) {
        send_bytes(pings, (char*)sent + i * piece, piece, MSG_MORE);
        send_bytes(spacer, sent, sizeof(uint32_t), MSG_MORE);
    }
    send_bytes(pings, (char*)sent + (pieces - 1) * piece, total - (pieces - 1) * piece, 0);
    if (spacer >= 0) {
        close(spacer);
    }
}

// Returns whether the reply to `number` has come. It checks the bytes of all on the way.
static bool await_reply(int pings, uint16_t number, int patience_ms) {
    const uint32_t* reply = received + IP_HEADER_BYTES / 4;
    while (poll(&(struct pollfd){pings, POLLIN, 0}, 1, patience_ms) > 0) {
        const long bytes = recv(pings, received, sizeof(received), 0) - IP_HEADER_BYTES;
        if (bytes < ICMP_MINLEN || reply[0] >> 24 != ICMP_ECHOREPLY) {
            continue;
        }
        const uint32_t length = bytes - ICMP_MINLEN;
        if (reply[1] >> 16 != length) {
            leave(EXIT_WRONG_DATA, "a ping of # bytes came back with #", reply[1] >> 16, length);
        }
        make_request(length, (uint16_t)reply[1]);
        for (long i = ICMP_MINLEN; i < bytes; i++) {
            if (((const char*)reply)[i] != ((const char*)sent)[i]) {
                leave(EXIT_WRONG_DATA, "byte # of a ping of # bytes came back wrong",
                      i - ICMP_MINLEN, length);
            }
        }
        if ((uint16_t)reply[1] == number) {
            return true;
        }
    }
    return false;
}

static void ping(int pings, uint32_t length, uint16_t number, uint32_t pieces) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        send_request(pings, length, number, pieces);
        if (await_reply(pings, number, ANSWER_MS)) {
            return;
        }
    }
    leave(EXIT_NO_ANSWER, "a ping of # bytes got no answer in # attempts", length, ATTEMPTS);
}

static void echo(uint32_t first, uint32_t last, uint32_t step, uint32_t gap_ms, uint32_t pieces) {
    const int pings = open_socket(SOCK_RAW, IPPROTO_ICMP);
    for (uint32_t length = first; length <= last; length += step) {
        ping(pings, length, length, pieces);
        if (gap_ms) {
            poll(NULL, 0, (int)gap_ms);
        }
    }
}

// A burst may overflow a ring, but the ping after it must get through.
static void bursts(uint32_t length, uint32_t longest) {
    const int pings = open_socket(SOCK_RAW, IPPROTO_ICMP);
    uint16_t number = 0;
    for (uint32_t count = 2; count <= longest; count += 1 + count / 2) {
        for (uint32_t i = 0; i < count; i++) {
            send_request(pings, length, ++number, 1);
        }
        await_reply(pings, number, BURST_END_MS);
        ping(pings, length, ++number, 1);
    }
}

static void flood(uint32_t length, uint32_t per_ms, uint32_t duration_ms) {
    int sockets[FLOOD_SOCKETS];
    for (int i = 0; i < FLOOD_SOCKETS; i++) {
        sockets[i] = open_socket(SOCK_DGRAM, 0);
    }
    make_request(length, 0);
    uint32_t done = 0;
    for (const uint32_t began_ms = now_ms(); now_ms() - began_ms < duration_ms;) {
        if (done >= (now_ms() - began_ms + 1) * per_ms) {
            poll(NULL, 0, 1);
        }
        for (uint32_t i = 0; i < per_ms; i++) {
            send_bytes(sockets[done++ % FLOOD_SOCKETS], sent, length, 0);
        }
    }
}

// A call into libc would touch more pages, whose entries push the old ones out of the TLB.
__attribute__((always_inline)) static inline void protect(volatile void* start, int rights) {
    register long call __asm__("v0") = SYS_mprotect;
    register volatile void* address __asm__("a0") = start;
    register long bytes __asm__("a1") = RANGE_BYTES;
    register long wanted __asm__("a2") = rights;
    __asm__ volatile("syscall"
                     : "+r"(call)
                     : "r"(address), "r"(bytes), "r"(wanted)
                     : "at", "v1", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7", "t8", "t9",
                       "hi", "lo", "memory");
}

static volatile uint32_t* map_range(volatile uint32_t* place, int flags) {
    void* range = mmap((void*)place, RANGE_BYTES, PROT_READ | PROT_WRITE,
                       flags | MAP_ANONYMOUS | (place ? MAP_FIXED : 0), -1, 0);
    if (range == MAP_FAILED) {
        leave(EXIT_CANNOT, "cannot map memory", 0, 0);
    }
    return range;
}

static void spaces(uint32_t rounds) {
    volatile uint32_t* own = map_range(NULL, MAP_PRIVATE);
    volatile uint32_t* spare = map_range(NULL, MAP_SHARED | MAP_POPULATE);
    for (uint32_t round = 1; round <= rounds; round++) {
        int status = 0;
        *own = round;
        if (!fork()) {
            _exit(*own != round || (*own = 0));
        }
        if (wait(&status) < 0 || status || *own != round) {
            leave(EXIT_WRONG_DATA, "process # of # saw another's memory", round, rounds);
        }
        own[RANGE_BYTES / sizeof(*own) - 1] = *own = round;
        map_range(own, MAP_PRIVATE);
        // The page stays untouched until its old id is about to come round.
        for (int id = 0; id <= ADDRESS_SPACE_IDS; id++) {
            protect(spare, id % 2 ? PROT_READ | PROT_WRITE : PROT_READ);
            if (id > ADDRESS_SPACE_IDS - 6 && *own) {
                leave(EXIT_WRONG_DATA,
                      "in round # of #, a program read a page that it had unmapped", round, rounds);
            }
        }
        protect(spare, PROT_READ | PROT_WRITE);
    }
}

int main(int argc, char** argv) {
    uint32_t given[5] = {0};
    for (int i = 3; i < argc && i < 8; i++) {
        given[i - 3] = atoi(argv[i]);
    }
    if (argc == 3 && !strcmp(argv[1], "spaces")) {
        spaces(atoi(argv[2]));
        return EXIT_SUCCESS;
    }
    other.sin_port = htons(DISCARD_PORT);
    const bool is_sound = argc > 3 && inet_pton(AF_INET, argv[2], &other.sin_addr) == 1 &&
                          given[0] < MOST_BYTES - 16 && given[1] < MOST_BYTES - 16;
    if (is_sound && argc == 8 && !strcmp(argv[1], "echo") && given[2] && given[4]) {
        echo(given[0], given[1], given[2], given[3], given[4]);
    } else if (is_sound && argc == 5 && !strcmp(argv[1], "bursts")) {
        bursts(given[0], given[1]);
    } else if (is_sound && argc == 6 && !strcmp(argv[1], "flood")) {
        flood(given[0], given[1], given[2]);
    } else {
        leave(EXIT_CANNOT, "usage: stress echo|bursts|flood|spaces ...", 0, 0);
    }
    return EXIT_SUCCESS;
}
