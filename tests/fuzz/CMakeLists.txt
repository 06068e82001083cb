file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(sheen_fuzz_targets STATIC ${sources})
sheen_group_by_folder(sheen_fuzz_targets)
target_link_libraries(sheen_fuzz_targets PUBLIC sheen_batch sheen_in_tree)

add_executable(sheen_fuzz_slice programs/slice.cpp)
target_link_libraries(sheen_fuzz_slice PRIVATE sheen_fuzz_targets)

# Only clang can link it, but any build can lint it.
add_executable(sheen_fuzz programs/libfuzzer.cpp)
target_link_libraries(sheen_fuzz PRIVATE sheen_fuzz_targets)
target_link_options(sheen_fuzz PRIVATE -fsanitize=fuzzer)

# The mutators' own branches should not count as coverage.
target_compile_options(sheen_fuzz_targets PUBLIC $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=fuzzer-no-link>)
