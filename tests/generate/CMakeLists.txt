# The generator of programs and the routes that run them, for the tests and for the long hunt.
sheen_glob(sources programs/*.cpp routes/*.cpp)
add_library(sheen_generated STATIC ${sources})
sheen_group_by_folder(sheen_generated)
target_include_directories(sheen_generated PUBLIC ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(sheen_generated PUBLIC sheen_in_tree sheen_run PRIVATE sheen_compare ${CMAKE_DL_LIBS})

add_executable(sheen_generate main.cpp)
target_link_libraries(sheen_generate PRIVATE sheen_generated)

target_link_libraries(sheen_tests PRIVATE sheen_generated)
add_dependencies(sheen_tests sheen_generate)
