# Pipeline files and devices. `sheen` does not link this.
find_package(yaml-cpp REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_library(VULKAN_LIBRARY vulkan REQUIRED)
find_library(OPENCL_LIBRARY OpenCL REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sheen_run STATIC ${sources})
sheen_group_by_folder(sheen_run)
target_link_libraries(sheen_run PUBLIC sheen_driver sheen_kernel_cpu
                      PRIVATE sheen_kernel_scene ${YAML_CPP_LIBRARIES} SPIRV-Tools-static ${VULKAN_LIBRARY} ${OPENCL_LIBRARY}
                              ${STB_LIBRARY})
