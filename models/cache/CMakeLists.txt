# SPDX-License-Identifier: MIT
add_library(cache OBJECT
    src/bus.cpp
    src/data_cache.cpp
    src/dma_port.cpp
    src/dram_timing.cpp
    src/memo_table.cpp
    src/memory_system.cpp
    src/parameters.cpp
    src/translated_code.cpp)
target_include_directories(cache PUBLIC include)
target_link_libraries(cache PUBLIC PkgConfig::SystemC nlohmann_json::nlohmann_json)

if(BUILD_TESTING AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/tests/CMakeLists.txt)
    add_subdirectory(tests)
endif()
