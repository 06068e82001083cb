# What each compiler and system needs.
if(MSVC)
  add_compile_options(/utf-8 /permissive- /Zc:preprocessor /bigobj /wd5030) # The last: [[gnu::...]] are only hints.
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${SHEEN_WERROR}>:-Werror>)
endif()

# Profile-guided builds with GCC, for `./dev tune`. A function that the training never ran is optimised as usual.
set(SHEEN_PROFILE_OUT "" CACHE PATH "Where the programs that are built write their execution counts")
set(SHEEN_PROFILE_IN "" CACHE PATH "Where the counts are for which to optimise")
if(SHEEN_PROFILE_OUT)
  add_compile_options(-fprofile-generate=${SHEEN_PROFILE_OUT} -fprofile-prefix-path=${PROJECT_BINARY_DIR})
  add_link_options(-fprofile-generate)
elseif(SHEEN_PROFILE_IN)
  add_compile_options(-fprofile-use=${SHEEN_PROFILE_IN} -fprofile-prefix-path=${PROJECT_BINARY_DIR}
                      -fprofile-partial-training -Wno-missing-profile)
endif()

if(MINGW)
  set(CMAKE_IMPORT_LIBRARY_PREFIX "")
  set(CMAKE_SHARED_LIBRARY_PREFIX "")
  set(CMAKE_IMPORT_LIBRARY_SUFFIX .lib)
  add_compile_options(-Wa,-mbig-obj)
  add_link_options(-static LINKER:--no-insert-timestamp) # There is no runtime DLL to ship.
endif()

# A file named *posix.cpp or *windows.cpp is built only there.
function(sheen_glob variable)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "posix\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "windows\\.cpp$")
  endif()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

set(stack 16777216) # For the deepest source that the front end allows. Windows's default is 1 MB.
set_source_files_properties(src/os/fiber_windows.cpp PROPERTIES
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds>) # GCC 12 misreads GetCurrentFiber.
if(APPLE)
  set_source_files_properties(src/os/fiber_posix.cpp PROPERTIES COMPILE_DEFINITIONS "_XOPEN_SOURCE=600;_DARWIN_C_SOURCE"
                              COMPILE_OPTIONS -Wno-deprecated-declarations)
endif()

function(sheen_link_as_program target)
  if(MSVC)
    target_link_options(${target} PRIVATE /STACK:${stack})
  elseif(MINGW)
    target_link_options(${target} PRIVATE -municode LINKER:--stack,${stack})
  elseif(SHEEN_STATIC AND NOT APPLE)
    target_link_options(${target} PRIVATE -static)
  endif()
endfunction()
