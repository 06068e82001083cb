include_guard(GLOBAL)
cmake_policy(VERSION 3.22)

# Compiles shaders before TARGET is built, and again when they, their includes or the compiler change.
# docs/installing.md describes the arguments.
function(sheen_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SPIRV;EMBED" "PROFILE;ENTRY;NAME;OUTPUT_DIRECTORY"
                        "SOURCES;DEFINES;INCLUDE_DIRECTORIES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "sheen_add_shaders: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_SOURCES OR NOT arg_PROFILE)
    message(FATAL_ERROR "sheen_add_shaders needs SOURCES and a PROFILE, such as ps_6_6")
  endif()
  if(NOT TARGET ${target})
    if(arg_EMBED)
      message(FATAL_ERROR "sheen_add_shaders: EMBED needs a program or library, and there is no target ${target}")
    endif()
    add_custom_target(${target} ALL)
  endif()

  set(compiler Sheen::sheen)
  if(SHEEN_COMPILER)
    set(compiler ${SHEEN_COMPILER})
  endif()

  set(options -T ${arg_PROFILE})
  set(format dxil)
  if(arg_SPIRV)
    list(APPEND options -spirv)
    set(format spv)
  endif()
  if(arg_ENTRY)
    list(APPEND options -E ${arg_ENTRY})
  endif()
  # These stay whole lists until generation, so that they may hold generator expressions.
  list(APPEND options "$<$<NOT:$<STREQUAL:${arg_DEFINES},>>:-D$<JOIN:${arg_DEFINES},$<SEMICOLON>-D>>")
  set(includes "")
  foreach(directory IN LISTS arg_INCLUDE_DIRECTORIES)
    if(NOT directory MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH directory NORMALIZE)
    endif()
    list(APPEND includes ${directory})
  endforeach()
  list(APPEND options "$<$<NOT:$<STREQUAL:${includes},>>:-I$<JOIN:${includes},$<SEMICOLON>-I>>" ${arg_OPTIONS})

  if(NOT arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY shaders)
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} NORMALIZE)

  set(all_outputs "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM LAST_ONLY name)
    if(arg_NAME)
      set(name ${arg_NAME})
    elseif(arg_ENTRY)
      string(APPEND name _${arg_ENTRY})
    endif()
    cmake_path(APPEND arg_OUTPUT_DIRECTORY ${name}.${format} OUTPUT_VARIABLE object)

    get_property(taken GLOBAL PROPERTY SHEEN_SHADER_OUTPUTS)
    if(object IN_LIST taken)
      message(FATAL_ERROR "sheen_add_shaders: two shaders would be written to ${object}. "
                          "Give each its own NAME or OUTPUT_DIRECTORY.")
    endif()
    set_property(GLOBAL APPEND PROPERTY SHEEN_SHADER_OUTPUTS ${object})

    set(outputs ${object})
    set(header_options "")
    if(arg_EMBED)
      string(MAKE_C_IDENTIFIER ${name}.${format} variable)
      list(APPEND outputs ${object}.h)
      set(header_options -Fh ${object}.h -Vn ${variable})
    endif()
    cmake_path(GET object PARENT_PATH folder)
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
      COMMAND ${compiler} "${options}" ${source} -Fo ${object} ${header_options} -MF ${object}.d
      DEPENDS ${compiler} ${source}
      DEPFILE ${object}.d
      COMMENT "Compiling shader ${name}.${format}"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND all_outputs ${outputs})
  endforeach()

  # A command runs only for a target of its own directory, which TARGET need not be.
  string(MD5 digest "${all_outputs}")
  string(SUBSTRING ${digest} 0 8 digest)
  add_custom_target(${target}_shaders_${digest} DEPENDS ${all_outputs})
  add_dependencies(${target} ${target}_shaders_${digest})
  if(arg_EMBED)
    target_include_directories(${target} PRIVATE ${arg_OUTPUT_DIRECTORY})
  endif()
endfunction()
