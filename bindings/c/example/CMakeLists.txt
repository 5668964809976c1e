# From an unpacked archive:
#
#   cmake -S examples/c -B build/c -DCMAKE_PREFIX_PATH="$PWD" && cmake --build build/c
cmake_minimum_required(VERSION 3.16)
project(tug LANGUAGES C)

find_package(Tandem REQUIRED)

add_executable(tug tug.c)
target_link_libraries(tug PRIVATE Tandem::tandem)

if(WIN32) # which looks for a DLL beside the program
  add_custom_command(TARGET tug POST_BUILD VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different $<TARGET_FILE:Tandem::tandem> $<TARGET_FILE_DIR:tug>)
endif()
