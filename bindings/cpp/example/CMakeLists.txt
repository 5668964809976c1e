# From an unpacked archive:
#
#   cmake -S examples/cpp -B build/cpp -DCMAKE_PREFIX_PATH="$PWD" && cmake --build build/cpp
cmake_minimum_required(VERSION 3.16)
project(examples LANGUAGES CXX)

find_package(Tandem REQUIRED)

if(NOT MSVC) # as an engine would; tandem.hpp works either way
  add_compile_options(-fno-exceptions -fno-rtti)
endif()

add_executable(tug tug.cpp)
target_link_libraries(tug PRIVATE Tandem::tandem)

if(WIN32) # which looks for a DLL beside the program
  add_custom_command(TARGET tug POST_BUILD VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different $<TARGET_FILE:Tandem::tandem> $<TARGET_FILE_DIR:tug>)
else() # the shared-memory transport is for Linux
  add_executable(arena arena.cpp)
  target_link_libraries(arena PRIVATE Tandem::tandem)
endif()
