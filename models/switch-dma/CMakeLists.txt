# SPDX-License-Identifier: MIT
find_package(ZLIB REQUIRED)

add_library(switch_dma OBJECT
    src/barriers.cpp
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
    src/register_socket.cpp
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
set(libraries PkgConfig::SystemC nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_include_directories(switch_dma PUBLIC include)
target_link_libraries(switch_dma PUBLIC archive common ${libraries})

# The switch alone, for other platforms: find_package(rtl8196e-switch) gives rtl8196e::switch.
include(GNUInstallDirs)
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/rtl8196e)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/rtl8196e-switch)

add_library(rtl8196e-switch STATIC $<TARGET_OBJECTS:archive> $<TARGET_OBJECTS:switch_dma>)
add_library(rtl8196e::switch ALIAS rtl8196e-switch)
set_target_properties(rtl8196e-switch PROPERTIES EXPORT_NAME switch)
target_compile_features(rtl8196e-switch PUBLIC cxx_std_17)
target_link_libraries(rtl8196e-switch PUBLIC ${libraries})
foreach(model archive common switch-dma)
    set(folder ${PROJECT_SOURCE_DIR}/${model}/include)
    target_include_directories(rtl8196e-switch PUBLIC $<BUILD_INTERFACE:${folder}>)
    install(DIRECTORY ${folder}/ DESTINATION ${headers})
endforeach()
install(TARGETS rtl8196e-switch EXPORT switch INCLUDES DESTINATION ${headers})
install(EXPORT switch NAMESPACE rtl8196e:: FILE rtl8196e-switch-targets.cmake DESTINATION ${package})
install(FILES rtl8196e-switch-config.cmake DESTINATION ${package})
install(FILES LICENSE parameters.toml DESTINATION ${CMAKE_INSTALL_DATADIR}/rtl8196e-switch)

if(BUILD_TESTING AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/tests/CMakeLists.txt)
    add_subdirectory(tests)
endif()
