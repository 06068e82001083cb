# libsheen, the public API of include/sheen. Each kind holds the objects of every folder, and compiles nothing again.
get_property(objects GLOBAL PROPERTY SHEEN_OBJECTS)
foreach(kind static shared)
  string(TOUPPER ${kind} type)
  add_library(sheen_${kind} ${type} ${objects})
  add_library(Sheen::${kind} ALIAS sheen_${kind})
  set_target_properties(sheen_${kind} PROPERTIES OUTPUT_NAME sheen LINKER_LANGUAGE CXX
                                                 ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  target_include_directories(sheen_${kind} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_features(sheen_${kind} INTERFACE cxx_std_20)
endforeach()

# Until 1.0, each minor release may change the C++ types.
set_target_properties(sheen_shared PROPERTIES VERSION ${PROJECT_VERSION}
                                              SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

if(WIN32)
  file(STRINGS include/sheen/sheen.h declarations REGEX "^SHEEN_API")
  string(REGEX MATCHALL "sheen_[a-z_]+" functions "${declarations}")
  list(JOIN functions "\n" functions)
  file(CONFIGURE OUTPUT sheen.def CONTENT "EXPORTS\n@functions@\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/sheen/sheen.h)
  target_sources(sheen_shared PRIVATE ${PROJECT_BINARY_DIR}/sheen.def)
endif()
if(MSVC)
  set_target_properties(sheen_static PROPERTIES OUTPUT_NAME sheen_static) # The DLL has a sheen.lib too.
endif()
