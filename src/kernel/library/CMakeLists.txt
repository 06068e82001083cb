# The one library that links Embree. `sheen` does not link it.
if(SHEEN_RUN)
  find_library(EMBREE_LIBRARY embree3 REQUIRED)
  add_library(sheen_kernel_scene STATIC scene.cpp)
  target_link_libraries(sheen_kernel_scene PUBLIC sheen_kernel ${EMBREE_LIBRARY})
endif()

# The library's source is part of the program.
set(embedded "")
foreach(name layout.h images.hlsl sampling.hlsl rays.hlsl ray_units.hlsl)
  file(READ ${name} text)
  string(APPEND embedded "{\"${name}\", R\"hlsl(${text})hlsl\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name})
endforeach()
file(CONFIGURE OUTPUT library_sources.def CONTENT "@embedded@" @ONLY)
target_include_directories(sheen_kernel PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
