# A program with shaders built into it. It uses an installed Sheen or, given SHEEN_REPOSITORY, builds its own.
cmake_minimum_required(VERSION 3.22)
project(shaders_example LANGUAGES C CXX)

if(SHEEN_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(sheen GIT_REPOSITORY ${SHEEN_REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(sheen)
else()
  find_package(Sheen REQUIRED)
endif()

add_executable(example main.c)
sheen_add_shaders(example SOURCES ../triangle.hlsl PROFILE vs_6_0 ENTRY vertex_main EMBED)
sheen_add_shaders(example SOURCES ../engine/forward.hlsl PROFILE ps_6_6 ENTRY pixel_main NAME forward EMBED
                  SPIRV OPTIONS -fspv-target-env=vulkan1.2)

# These are only files, in the folder `shaders` of the build.
sheen_add_shaders(compute SOURCES ../blur.hlsl ../engine/cull_lights.hlsl PROFILE cs_6_6)
