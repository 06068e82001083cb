cmake_minimum_required(VERSION 3.22)
project(sheen VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(fmt REQUIRED)

# One library for each folder of src. It may include only the folders named after USES, and theirs.
function(sheen_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  add_library(sheen_${name} STATIC ${sources})
  list(TRANSFORM arg_USES PREPEND sheen_)
  target_link_libraries(sheen_${name} PUBLIC ${arg_USES})
  target_include_directories(sheen_${name} PUBLIC src include)
  target_compile_options(sheen_${name} PRIVATE -Wall -Wextra -Wno-missing-field-initializers -Werror)
endfunction()

sheen_library(base)
sheen_library(ir USES base)
