cmake_minimum_required(VERSION 3.22)
project(sheen VERSION 0.1.0 DESCRIPTION "HLSL compiler for Direct3D 12 and Vulkan" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# The programs and the shared libraries are made of the same objects. With symbols hidden, that costs no indirection.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON) # Not an option, which would reach a project that includes this one.
endif()
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# A project that includes this one gets only the compiler and its libraries.
include(CMakeDependentOption)
cmake_dependent_option(SHEEN_RUN "Build sheen-run, which needs LLVM, Vulkan and more" ${PROJECT_IS_TOP_LEVEL}
                       "CMAKE_SYSTEM_NAME STREQUAL Linux" OFF)
cmake_dependent_option(SHEEN_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL} SHEEN_RUN OFF)
option(SHEEN_STATIC "Link the program statically, so that it starts sooner" ${PROJECT_IS_TOP_LEVEL})
option(SHEEN_WERROR "Treat compiler warnings as errors" ${PROJECT_IS_TOP_LEVEL})

include(cmake/dependencies.cmake)
include(cmake/platform.cmake)
include(cmake/SheenShaders.cmake)

# Each folder is one translation unit, since parsing headers is most of a file's cost. So a name in an anonymous
# namespace must be unique in its folder.
function(sheen_group_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP in_${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

# One library for each folder of src. It may include only the folders named after USES, and theirs.
function(sheen_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  sheen_glob(sources src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/src/kernel/(cpu/|library/scene)")
  list(TRANSFORM arg_USES PREPEND sheen_)
  add_library(sheen_${name} STATIC ${sources})
  sheen_group_by_folder(sheen_${name})
  target_link_libraries(sheen_${name} PUBLIC ${arg_USES})
  target_include_directories(sheen_${name} PUBLIC src include)
  set_property(GLOBAL APPEND PROPERTY SHEEN_OBJECTS $<TARGET_OBJECTS:sheen_${name}>)
endfunction()

find_package(Threads REQUIRED)
sheen_library(os)
target_link_libraries(sheen_os PRIVATE Threads::Threads)
sheen_library(base)
sheen_library(ir USES base)
sheen_library(hlsl USES ir)
sheen_library(passes USES ir)
sheen_library(instrument USES passes)
sheen_library(dxil USES passes)
sheen_library(spirv USES passes)
sheen_library(kernel USES os hlsl dxil spirv)
sheen_library(driver USES os hlsl instrument dxil spirv kernel)
target_compile_definitions(sheen_driver PRIVATE SHEEN_VERSION="${PROJECT_VERSION}")
sheen_library(batch USES driver)

add_subdirectory(src/hlsl/headers)
add_subdirectory(src/kernel/library)
add_subdirectory(apps/dxcompiler)
include(cmake/api.cmake)

sheen_glob(sources apps/sheen/*.cpp)
add_executable(sheen ${sources})
add_executable(Sheen::sheen ALIAS sheen)
sheen_group_by_folder(sheen)
target_link_libraries(sheen PRIVATE sheen_batch)
sheen_link_as_program(sheen)

if(SHEEN_RUN)
  add_subdirectory(src/kernel/cpu)
  add_subdirectory(src/run)
  sheen_library(compare USES batch)
  add_executable(sheen-run apps/sheen-run/main.cpp)
  target_link_libraries(sheen-run PRIVATE sheen_run sheen_compare)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# What the benchmark and the tests need to find their headers and their inputs.
add_library(sheen_in_tree INTERFACE)
target_include_directories(sheen_in_tree INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(sheen_in_tree INTERFACE SHEEN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(sheen_bench EXCLUDE_FROM_ALL bench/phases.cpp)
target_link_libraries(sheen_bench PRIVATE sheen_driver sheen_in_tree)

add_executable(sheen_library_bench EXCLUDE_FROM_ALL bench/library.cpp)
target_include_directories(sheen_library_bench PRIVATE apps)
target_link_libraries(sheen_library_bench PRIVATE dxcompiler sheen_in_tree)

if(SHEEN_RUN)
  find_package(TBB REQUIRED)
  add_executable(sheen_kernel_bench EXCLUDE_FROM_ALL bench/kernels/main.cpp bench/kernels/workloads.cpp)
  target_link_libraries(sheen_kernel_bench PRIVATE sheen_run sheen_kernel_scene sheen_in_tree TBB::tbb)
endif()

if(NOT WIN32)
  add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)
endif()

include(cmake/install.cmake)

if(SHEEN_TESTS)
  enable_testing()
  add_subdirectory(tests)
elseif(MINGW)
  add_subdirectory(tests/windows)
endif()
