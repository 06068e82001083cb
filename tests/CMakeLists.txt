find_package(GTest REQUIRED)
find_package(SPIRV-Tools REQUIRED)

sheen_glob(sources *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/(dxcompiler/|fuzz/|generate/(programs/|routes/|main))")
add_executable(sheen_tests ${sources})
sheen_group_by_folder(sheen_tests)
target_compile_definitions(sheen_tests PRIVATE SHEEN_PROGRAM="$<TARGET_FILE:sheen>")
target_link_libraries(sheen_tests PRIVATE sheen_batch sheen_run sheen_kernel_scene sheen_in_tree GTest::gtest SPIRV-Tools-static)
add_dependencies(sheen_tests sheen sheen-run)
add_test(NAME sheen_tests COMMAND sheen_tests)
add_subdirectory(dxcompiler)
add_subdirectory(generate)

# Shaders that are compiled ahead of time, and that the tests call.
function(sheen_link_shader source profile)
  cmake_path(GET source STEM stem)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/linked/${stem})
  add_custom_command(
    OUTPUT ${output}.o ${output}.h
    COMMAND sheen --target cpu -T ${profile} -enable-16bit-types ${source} -Fo ${output}.o -Fh ${output}.h
    DEPENDS sheen sheen-run ${source})
  target_sources(sheen_linked_shaders PRIVATE ${output}.o ${output}.h)
endfunction()

add_library(sheen_linked_shaders STATIC)
set_target_properties(sheen_linked_shaders PROPERTIES LINKER_LANGUAGE CXX)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/linked)
target_include_directories(sheen_linked_shaders SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/linked)
target_link_libraries(sheen_linked_shaders INTERFACE sleef)
sheen_link_shader(${CMAKE_CURRENT_SOURCE_DIR}/kernel/linked_exports.hlsli lib_6_6)
sheen_link_shader(${CMAKE_CURRENT_SOURCE_DIR}/kernel/linked_kernel.hlsli cs_6_6)
sheen_link_shader(${PROJECT_SOURCE_DIR}/examples/unit_test/lighting.hlsl lib_6_6)
target_sources(sheen_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples/unit_test/lighting_test.cpp)
target_link_libraries(sheen_tests PRIVATE sheen_linked_shaders)
