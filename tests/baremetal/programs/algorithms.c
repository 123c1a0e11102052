// SPDX-License-Identifier: MIT
// Ordinary C, which test_mips16.py builds with and without -mips16.
#include <stdarg.h>

#include "runtime.h"

#define OWN_FUNCTION __attribute__((noipa))
#define ITEMS 200

static int16_t items[ITEMS];

OWN_FUNCTION static uint32_t crc32(const void* data, size_t length) {
    uint32_t crc = ~0U;
    for (size_t i = 0; i < length; ++i) {
        crc ^= ((const uint8_t*)data)[i];
        for (int bit = 0; bit < 8; ++bit) {
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
        }
    }
    return ~crc;
}

OWN_FUNCTION static bool is_less(int left, int right) {
    return left < right;
}

OWN_FUNCTION static void sort(int16_t* first, int count, bool (*precedes)(int, int)) {
    for (int i = 1; i < count; ++i) {
        const int16_t item = first[i];
        int place = i;
        for (; place > 0 && precedes(item, first[place - 1]); --place) {
            first[place] = first[place - 1];
        }
        first[place] = item;
    }
}

OWN_FUNCTION static uint32_t fibonacci(uint32_t n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

OWN_FUNCTION static int32_t sum(int count, ...) {
    va_list terms;
    va_start(terms, count);
    int32_t total = 0;
    while (count--) {
        total += va_arg(terms, int32_t);
    }
    va_end(terms);
    return total;
}

// Its jump through a table must not be taken for a return.
OWN_FUNCTION static int32_t operate(uint32_t operation, int32_t left, int32_t right) {
    switch (operation % 8) {
        case 0:
            return left / (right % 1000 * 2 + 1);
        case 1:
            return (uint32_t)left % ((uint32_t)right | 1);
        case 2:
            return (int64_t)left * right >> 29;
        case 3:
            return (uint64_t)(uint32_t)left * 0x9e3779b97f4a7c15 >> 32;
        case 4:
            return left >> (right & 31);
        case 5:
            return sum(6, left >> 4, right >> 4, 1, -70000, (int8_t)left, (uint16_t)right);
        case 6:
            return ~left;
        default:
            return is_less(left, right);
    }
}

OWN_FUNCTION static void compute_all(uint32_t state) {
    uint32_t mixed = 0;
    for (int i = 0; i < ITEMS; ++i) {
        items[i] = next_random(&state);
        mixed = mixed * 31 + operate(i, state, mixed);
    }
    sort(items, ITEMS, is_less);
    print_value("check", crc32("123456789", 9));
    print_value("sorted", crc32(items, sizeof(items)));
    print_value("fibonacci", fibonacci(15));
    print_value("mixed", mixed);
}

SCENARIO(compute) {
    compute_all(random_state(ARGUMENT(0)));
}
