# DXC's library and its `dxil`. Both are made of the same classes, and differ in which of them they offer.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/dxcompiler/library/")
add_library(sheen_com STATIC ${sources})
sheen_group_by_folder(sheen_com)
target_include_directories(sheen_com PUBLIC ..)
target_link_libraries(sheen_com PUBLIC sheen_driver $<$<BOOL:${WIN32}>:ole32 oleaut32>)

function(sheen_drop_in name class_table)
  add_library(${name} SHARED library/exports.cpp ${class_table})
  add_library(Sheen::${name} ALIAS ${name})
  target_link_libraries(${name} PRIVATE sheen_com)
  if(WIN32)
    set_target_properties(${name} PROPERTIES PREFIX "")
    target_sources(${name} PRIVATE library/exports.def)
  elseif(APPLE)
    target_link_options(${name} PRIVATE LINKER:-exported_symbol,_DxcCreateInstance*)
  else()
    target_link_options(${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/library/exports.map
                        LINKER:--gc-sections)
  endif()
endfunction()

sheen_drop_in(dxcompiler library/class_table.cpp)
sheen_drop_in(dxil ../dxil/class_table.cpp)

# DXC's releases have the plain name, and programs linked to a build of its source ask for this one.
if(UNIX AND NOT APPLE)
  add_custom_command(TARGET dxcompiler POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
                     $<TARGET_FILE_NAME:dxcompiler> $<TARGET_FILE:dxcompiler>.3.7)
endif()
