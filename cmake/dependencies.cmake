# The compiler itself needs only headers, so no library of these is sought or linked.
function(sheen_use_headers name header)
  find_path(SHEEN_${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${ARGN})
  if(NOT SHEEN_${name}_INCLUDE_DIR)
    message(FATAL_ERROR "Sheen needs <${header}>. On Debian: apt install libfmt-dev libutfcpp-dev rapidjson-dev "
                        "spirv-headers libstb-dev libxxhash-dev. "
                        "Elsewhere, set CMAKE_PREFIX_PATH or SHEEN_${name}_INCLUDE_DIR.")
  endif()
  include_directories(SYSTEM ${SHEEN_${name}_INCLUDE_DIR})
endfunction()

sheen_use_headers(FMT fmt/core.h)
sheen_use_headers(RAPIDJSON rapidjson/writer.h)
sheen_use_headers(SPIRV spirv/unified1/spirv.hpp11)
sheen_use_headers(STB stb/stb_image.h)
sheen_use_headers(UTFCPP utf8/checked.h utf8cpp)
sheen_use_headers(XXHASH xxhash.h)
