# A program of its own, which knows the libraries only as their users do.
sheen_glob(sources *.cpp)
add_executable(sheen_library_tests ${sources})
sheen_group_by_folder(sheen_library_tests)
target_include_directories(sheen_library_tests PRIVATE ${PROJECT_SOURCE_DIR}/apps)
target_compile_definitions(sheen_library_tests PRIVATE SHEEN_DXCOMPILER="$<TARGET_FILE:dxcompiler>"
                                                       SHEEN_DXIL="$<TARGET_FILE:dxil>")
target_link_libraries(sheen_library_tests PRIVATE sheen_in_tree GTest::gtest_main ${CMAKE_DL_LIBS})
add_dependencies(sheen_library_tests dxcompiler dxil)
add_test(NAME sheen_library_tests COMMAND sheen_library_tests)
