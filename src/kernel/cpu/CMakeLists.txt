# The one library that links LLVM. `sheen` does not link it.
# LLVM's own CMake package needs a C compiler and probes for much that the C API does not use.
file(GLOB llvm_roots /usr/lib/llvm-19 /usr/lib/llvm-[2-9][0-9])
find_path(LLVM_INCLUDE_DIR llvm-c/LLJIT.h HINTS ${llvm_roots} PATH_SUFFIXES include REQUIRED)
find_library(LLVM_LIBRARY LLVM HINTS ${LLVM_INCLUDE_DIR}/../lib REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)
find_package(TBB REQUIRED)
file(REAL_PATH ${SLEEF_LIBRARY} sleef_path)
cmake_path(GET SLEEF_LIBRARY PARENT_PATH sleef_folder)
if(sleef_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  string(REGEX MATCH "libsleef\\.so(\\.[0-9]+)?" sleef_path ${sleef_path}) # Its soname, which other machines have too.
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sheen_kernel_cpu STATIC ${sources})
sheen_group_by_folder(sheen_kernel_cpu)
target_include_directories(sheen_kernel_cpu SYSTEM PRIVATE ${LLVM_INCLUDE_DIR})
target_compile_definitions(sheen_kernel_cpu PRIVATE SHEEN_SLEEF_PATH="${sleef_path}")
target_link_libraries(sheen_kernel_cpu PUBLIC sheen_kernel PRIVATE ${LLVM_LIBRARY} TBB::tbb ${CMAKE_DL_LIBS})
