# From an unpacked archive, on Linux:
#
#   cmake -S examples/ggpo -B build/ggpo -DCMAKE_PREFIX_PATH="$PWD" && cmake --build build/ggpo
cmake_minimum_required(VERSION 3.16)
project(chase LANGUAGES C)

find_package(Tandem REQUIRED)

add_executable(chase chase.c)
target_link_libraries(chase PRIVATE Tandem::ggpo)
