# The examples as a CMake project, against a stil that is installed.
cmake_minimum_required(VERSION 3.13)
project(stil_examples C)

find_package(stil 0.1 REQUIRED)

# The functor includes your tables, so their folder must be on the include path.
set(CMAKE_INCLUDE_CURRENT_DIR ON)

add_executable(fade fade.c)
target_link_libraries(fade PRIVATE stil::stil)

add_executable(fade_static fade.c)
target_link_libraries(fade_static PRIVATE stil::static)

add_library(complex MODULE complex/complex.c)
set_target_properties(complex PROPERTIES PREFIX "")
target_include_directories(complex PRIVATE complex)
target_link_libraries(complex PRIVATE stil::stil)
