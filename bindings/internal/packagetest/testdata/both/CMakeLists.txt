cmake_minimum_required(VERSION 3.16)
project(both LANGUAGES C)

find_package(Tandem ${WANTED} REQUIRED)
find_package(Tandem REQUIRED) # as a second part of a project might

add_executable(both both.c)
target_link_libraries(both PRIVATE Tandem::tandem Tandem::ggpo)
