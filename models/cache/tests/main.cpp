// SPDX-License-Identifier: MIT
#include <gtest/gtest.h>

// SystemC's library holds main(), and calls this.
extern "C" __attribute__((visibility("default"))) int sc_main(int argc, char* argv[]) {
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
