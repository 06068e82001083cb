find_package(GTest REQUIRED)
find_package(SPIRV-Tools REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(sheen_tests ${sources})
set_source_files_properties(driver/files_test.cpp PROPERTIES COMPILE_DEFINITIONS SHEEN_PROGRAM="$<TARGET_FILE:sheen>")
target_link_libraries(sheen_tests PRIVATE sheen_driver sheen_kernel_cpu sheen_in_tree GTest::gtest SPIRV-Tools-static)
add_dependencies(sheen_tests sheen)
add_test(NAME sheen_tests COMMAND sheen_tests)
