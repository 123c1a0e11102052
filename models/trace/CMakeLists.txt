# SPDX-License-Identifier: MIT
add_library(trace OBJECT src/call_tree.cpp src/call_tracker.cpp src/profile.cpp src/state.cpp
                         src/user_pages.cpp)
target_include_directories(trace PUBLIC include)
target_link_libraries(trace PUBLIC archive nlohmann_json::nlohmann_json)

if(BUILD_TESTING)
    find_package(GTest REQUIRED)
    add_executable(trace_test tests/trace_test.cpp)
    target_link_libraries(trace_test PRIVATE archive trace GTest::gtest_main)
    add_test(NAME trace COMMAND trace_test)
endif()
