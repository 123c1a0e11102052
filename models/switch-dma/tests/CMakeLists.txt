# SPDX-License-Identifier: MIT
find_package(GTest REQUIRED)

add_executable(switch_tests
    bench.cpp
    fault_test.cpp
    ownership_test.cpp
    register_test.cpp
    robustness_test.cpp
    rx_test.cpp
    saved_state_test.cpp
    tx_test.cpp)
target_link_libraries(switch_tests PRIVATE archive switch_dma GTest::gtest)
# Compiling takes longer than running, and most of it goes on the libraries' headers.
set_target_properties(switch_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(switch_tests PRIVATE -O0)

add_test(NAME switch COMMAND switch_tests)
set_tests_properties(switch PROPERTIES ENVIRONMENT SC_COPYRIGHT_MESSAGE=DISABLE TIMEOUT 300)

# The C interface, under a main() that is not SystemC's, as in QEMU.
add_executable(switch_bridge_tests bridge_test.cpp)
target_link_libraries(switch_bridge_tests PRIVATE rtl8196e-models GTest::gtest_main)
target_compile_options(switch_bridge_tests PRIVATE -O0)
add_test(NAME switch-bridge COMMAND switch_bridge_tests)
set_tests_properties(switch-bridge PROPERTIES FAIL_REGULAR_EXPRESSION "SystemC" TIMEOUT 60)

# tests/clients/test_sanitizers.py builds and runs it.
add_executable(random_driver EXCLUDE_FROM_ALL random_driver.cpp)
target_link_libraries(random_driver PRIVATE rtl8196e-models)
