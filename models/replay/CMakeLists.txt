# SPDX-License-Identifier: MIT
add_library(replay OBJECT src/evictions.cpp src/fetch_log.cpp src/replay.cpp)
target_include_directories(replay PUBLIC include)
# Of these two it needs the headers alone.
target_link_libraries(replay PUBLIC cache trace)

if(BUILD_TESTING)
    find_package(GTest REQUIRED)
    add_executable(replay_test tests/replay_test.cpp)
    target_link_libraries(replay_test PRIVATE archive replay GTest::gtest_main)
    add_test(NAME replay COMMAND replay_test)
endif()
