// SPDX-License-Identifier: GPL-2.0-only
// The allocation operators, which are all that iperf uses of libstdc++.
#include <stdio.h>
#include <stdlib.h>

void* operator new(size_t size) {
    void* memory = malloc(size);
    if (memory == nullptr) {
        perror("iperf");
        abort();
    }
    return memory;
}

void* operator new[](size_t size) {
    return operator new(size);
}

void operator delete(void* memory) noexcept {
    free(memory);
}

void operator delete[](void* memory) noexcept {
    free(memory);
}

void operator delete(void* memory, size_t /*size*/) noexcept {
    free(memory);
}

void operator delete[](void* memory, size_t /*size*/) noexcept {
    free(memory);
}
