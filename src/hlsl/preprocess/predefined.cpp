#include "hlsl/preprocess/predefined.h"

#include "base/format.h"

namespace sheen::hlsl {
namespace {

// Shaders test these to learn what they may use, so they are those of the DXC release that Sheen stands in for.
// The date and time are the standard's "unknown": output never depends on when it was made.
constexpr std::string_view kConstantMacros = R"(#define __sheen__ 1
#define __hlsl_dx_compiler 1
#define __DXC_VERSION_MAJOR 1
#define __DXC_VERSION_MINOR 9
#define __DXC_VERSION_RELEASE 2607
#define __DXC_VERSION_COMMITS 0
#define __llvm__ 1
#define __clang__ 1
#define __clang_major__ 3
#define __clang_minor__ 7
#define __clang_patchlevel__ 0
#define __GNUC__ 4
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 1
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __LITTLE_ENDIAN__ 1
#define __VERSION__ "Sheen"
#define __DATE__ "??? ?? ????"
#define __TIME__ "??:??:??"
#define __TIMESTAMP__ "??? ??? ?? ??:??:?? ????"
#define __SHADER_TARGET_MAJOR 6
)";

struct StageMacro {
  ir::Stage stage;
  std::string_view name;
  std::string_view value;
};

constexpr StageMacro kStageMacros[] = {
    {ir::Stage::Pixel, "PIXEL", "0"},
    {ir::Stage::Vertex, "VERTEX", "1"},
    {ir::Stage::Geometry, "GEOMETRY", "2"},
    {ir::Stage::Hull, "HULL", "3"},
    {ir::Stage::Domain, "DOMAIN", "4"},
    {ir::Stage::Compute, "COMPUTE", "5"},
    {ir::Stage::Library, "LIBRARY", "6"},
    {ir::Stage::Mesh, "MESH", "13"},
    {ir::Stage::Amplification, "AMPLIFICATION", "14"},
};

}  // namespace

std::string predefined_macros(const PreprocessTarget& target) {
  std::string text(kConstantMacros);
  for (const StageMacro& macro : kStageMacros) {
    text += format("#define __SHADER_STAGE_{} {}\n", macro.name, macro.value);
    if (macro.stage == target.profile.stage) text += format("#define __SHADER_TARGET_STAGE {}\n", macro.value);
  }
  text += format("#define __SHADER_TARGET_MINOR {}\n#define __HLSL_VERSION {}\n", target.profile.minor,
                 target.language_version);
  if (target.has_native_16bit) text += "#define __HLSL_ENABLE_16_BIT 1\n";
  if (target.spirv_minor) {
    text += format("#define __spirv__ 1\n#define __SPIRV_MAJOR_VERSION__ 1\n#define __SPIRV_MINOR_VERSION__ {}\n",
                   *target.spirv_minor);
  }
  return text;
}

std::string command_line_macros(std::span<const std::string> defines) {
  std::string text;
  for (std::string_view define : defines) {
    define = define.substr(0, define.find_first_of("\r\n"));
    const size_t equal = define.find('=');
    // The empty line keeps a value that ends in a backslash from swallowing the next definition.
    text += format("#define {} {}\n\n", define.substr(0, equal),
                   equal == std::string_view::npos ? "1" : define.substr(equal + 1));
  }
  return text;
}

}  // namespace sheen::hlsl
