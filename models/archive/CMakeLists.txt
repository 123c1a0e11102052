# SPDX-License-Identifier: MIT
find_package(ZLIB REQUIRED)

add_library(archive OBJECT src/archive.cpp)
target_include_directories(archive PUBLIC include)
target_link_libraries(archive PUBLIC nlohmann_json::nlohmann_json ZLIB::ZLIB)
