# SPDX-License-Identifier: MIT
find_package(GTest REQUIRED)

add_executable(cache_tests
    checker_code_test.cpp
    checker_dma_test.cpp
    checker_instruction_test.cpp
    checker_loss_test.cpp
    checker_random_test.cpp
    checker_request_test.cpp
    contract_kernel_test.cpp
    contract_lifetime_test.cpp
    contract_ring_test.cpp
    contract_state_test.cpp
    data_cache_test.cpp
    eviction_adversary_test.cpp
    instruction_test.cpp
    on_chip_memory_test.cpp
    random_test.cpp
    timing_test.cpp)
target_link_libraries(cache_tests PRIVATE archive cache GTest::gtest_main)
# Compiling takes longer than running, and most of it goes on the libraries' headers.
set_target_properties(cache_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(cache_tests PRIVATE -O0)

add_test(NAME cache COMMAND cache_tests)
set_tests_properties(cache PROPERTIES TIMEOUT 300)
