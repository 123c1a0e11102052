# SPDX-License-Identifier: MIT
find_package(ZLIB REQUIRED)

# All that a coherency checker needs: switch_dma/dma_observer.h.
add_library(switch_dma_observer INTERFACE)
target_include_directories(switch_dma_observer INTERFACE include)
target_link_libraries(switch_dma_observer INTERFACE PkgConfig::SystemC)

add_library(switch_dma OBJECT
    src/cable.cpp
    src/dma_bus.cpp
    src/dma_engine.cpp
    src/fault.cpp
    src/fault_injector.cpp
    src/mac.cpp
    src/mib.cpp
    src/packet.cpp
    src/packet_buffer.cpp
    src/parameters.cpp
    src/phys.cpp
    src/registers.cpp
    src/report.cpp
    src/ring_tracker.cpp
    src/rx_engine.cpp
    src/saved_state.cpp
    src/signals.cpp
    src/switch.cpp
    src/tables.cpp
    src/timeline.cpp
    src/tx_engine.cpp)
target_link_libraries(switch_dma PUBLIC archive switch_dma_observer nlohmann_json::nlohmann_json ZLIB::ZLIB)

if(BUILD_TESTING AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/tests/CMakeLists.txt)
    add_subdirectory(tests)
endif()
