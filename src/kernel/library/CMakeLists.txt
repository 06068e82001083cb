# The one library that links Embree. `sheen` does not link it.
find_library(EMBREE_LIBRARY embree3 REQUIRED)
add_library(sheen_kernel_scene STATIC scene.cpp)
target_link_libraries(sheen_kernel_scene PUBLIC sheen_kernel ${EMBREE_LIBRARY})
