# What is installed, and where. Every path is relative, so the tree works wherever it is put.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_custom_target(sheen_installed) # Builds all that is installed.
add_dependencies(sheen_installed sheen sheen_shared dxcompiler dxil)

install(TARGETS sheen sheen_shared EXPORT Sheen INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/sheen TYPE INCLUDE)
set_target_properties(sheen_shared PROPERTIES EXPORT_NAME shared)
if(SHEEN_RUN)
  set_target_properties(sheen-run PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(sheen_installed sheen-run)
  install(TARGETS sheen-run)
endif()

# The installed libsheen.a is one object of machine code. The build's may hold what only this compiler's optimiser reads.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(optimise "")
  if(CMAKE_INTERPROCEDURAL_OPTIMIZATION)
    set(optimise -flto)
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      list(APPEND optimise -flinker-output=nolto-rel -flto-partition=none) # g++ 12 crashes in partitioning this.
    endif()
  endif()
  add_custom_command(OUTPUT whole.o DEPENDS sheen_static COMMAND_EXPAND_LISTS VERBATIM
                     COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib "${optimise}" -Wl,--whole-archive
                             $<TARGET_FILE:sheen_static> -o whole.o)
  add_library(sheen_whole STATIC ${PROJECT_BINARY_DIR}/whole.o)
  set_target_properties(sheen_whole PROPERTIES OUTPUT_NAME sheen EXPORT_NAME static LINKER_LANGUAGE CXX
                                               ARCHIVE_OUTPUT_DIRECTORY whole INTERFACE_LINK_LIBRARIES "stdc++;m")
  target_compile_features(sheen_whole INTERFACE cxx_std_20)
  add_dependencies(sheen_installed sheen_whole)
  install(TARGETS sheen_whole EXPORT Sheen INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endif()

# What has DXC's names lies in a folder that is on no search path, as in one of DXC's releases.
set(program ${CMAKE_INSTALL_BINDIR}/sheen${CMAKE_EXECUTABLE_SUFFIX})
set(root [[$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}]])
if(WIN32)
  set(drop_in dxc)
  string(REPLACE AMD64 x64 architecture ${CMAKE_SYSTEM_PROCESSOR})
  string(TOLOWER ${architecture} architecture)
  install(TARGETS dxcompiler dxil EXPORT Sheen
          RUNTIME DESTINATION dxc/bin/${architecture} ARCHIVE DESTINATION dxc/lib/${architecture})
  install(CODE "file(COPY_FILE \"${root}/${program}\" \"${root}/dxc/bin/${architecture}/dxc.exe\")")
else()
  set(drop_in ${CMAKE_INSTALL_LIBDIR}/sheen/dxc)
  install(TARGETS dxcompiler dxil EXPORT Sheen LIBRARY DESTINATION ${drop_in}/lib)
  install(FILES ${PROJECT_BINARY_DIR}/lib/libdxcompiler.so.3.7 DESTINATION ${drop_in}/lib OPTIONAL)
  file(RELATIVE_PATH link /${drop_in}/bin /${program})
  install(DIRECTORY DESTINATION ${drop_in}/bin)
  install(CODE "file(CREATE_LINK ${link} \"${root}/${drop_in}/bin/dxc\" SYMBOLIC)")
endif()

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Sheen)
write_basic_package_version_file(SheenConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT Sheen NAMESPACE Sheen:: FILE SheenTargets.cmake DESTINATION ${cmake_folder})
install(FILES cmake/SheenConfig.cmake cmake/SheenShaders.cmake ${PROJECT_BINARY_DIR}/SheenConfigVersion.cmake
        DESTINATION ${cmake_folder})

set(pkg_config_folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
string(REGEX REPLACE "[^/]+" ".." pkg_config_to_prefix ${pkg_config_folder})
configure_file(cmake/sheen.pc.in sheen.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sheen.pc DESTINATION ${pkg_config_folder})

if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(apps/sheen-describe)
endif()

install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
# The notices of what is compiled in, where Debian supplied it.
set(compiled_in libfmt-dev libutfcpp-dev rapidjson-dev libstb-dev libxxhash-dev spirv-headers)
if(SHEEN_RUN)
  list(APPEND compiled_in spirv-tools)
endif()
if(MINGW)
  list(APPEND compiled_in mingw-w64-common)
elseif(SHEEN_STATIC)
  list(APPEND compiled_in libc6)
endif()
foreach(package IN LISTS compiled_in)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices RENAME ${package} OPTIONAL)
endforeach()

include(cmake/packages.cmake)
