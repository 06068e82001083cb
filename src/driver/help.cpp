#include "base/format.h"
#include "driver/option_table.h"
#include "driver/words.h"

namespace sheen::driver {
namespace {

constexpr size_t kHelpColumn = 38;
constexpr size_t kWidth = 110;

// By OptionGroup.
constexpr std::string_view kHeadings[] = {
    "Common", "Output",  "Language",          "Diagnostics",          "Debug information", "DXIL",
    "SPIR-V", "Kernels", "Seeing the passes", "Accepted and ignored", "Not built yet",
};

void append_described(std::string& text, const OptionInfo& option) {
  std::string line = "  " + usage(option);
  if (line.size() >= kHelpColumn) text += std::exchange(line, {}) + '\n';
  text += format("{:{}}{}\n", line, kHelpColumn, option.help);
}

void append_names(std::string& text, const OptionInfo& option) {
  for (std::string_view names = option.names; !names.empty();) {
    const std::string_view name = take_word(names);
    const size_t column = text.size() - text.rfind('\n') - 1;
    if (column + name.size() > kWidth) text += '\n';
    text += format("{}-{}", text.ends_with('\n') ? "  " : " ", name);
    if (option.values.starts_with('=')) text += '=';
  }
}

}  // namespace

std::string_view heading(OptionGroup group) { return kHeadings[static_cast<size_t>(group)]; }

std::string usage(const OptionInfo& option) {
  std::string text;
  for (std::string_view names = option.names; !names.empty();) {
    const std::string_view name = take_word(names);
    const bool is_respelling =
        !text.empty() && name.size() == option.first_name().size() && name.find('_') != name.npos;
    if (!is_respelling) text += format("{}-{}", text.empty() ? "" : ", ", name);
  }
  return text.append(option.values);
}

std::string opt_help_text() {
  return "Usage: sheen opt IN -o OUT [-PASS[,OPTION=VALUE]...]... [OPTION]...\n"
         "Runs passes on a shader, in the order given.\n\n"
         "  IN       HLSL, which needs -T; IR text (.ir); or any compiler's DXIL container\n"
         "  -o OUT   IR text (.ir), a signed container (.dxil) or SPIR-V (.spv)\n"
         "  --list   Describe every pass\n\n"
         "The other options are those of sheen --help.\n";
}

std::string help_text() {
  std::string text =
      "Usage: sheen -T PROFILE [OPTION]... FILE\n"
      "       sheen build CONFIG -o DIR [OPTION]...        (see sheen build --help)\n"
      "       sheen run PIPELINE.yaml SHADER [OPTION]...   (see sheen run --help)\n"
      "       sheen compare A B [OPTION]...                (see sheen compare --help)\n"
      "       sheen opt IN -o OUT [-PASS,OPTION=VALUE]...  (see sheen opt --help)\n"
      "       sheen reflect FILE [OPTION]...  (prints the interface of HLSL, DXIL or SPIR-V as JSON)\n"
      "Compiles HLSL to signed DXIL, or to SPIR-V. An option starts with - or /, and its value may be joined to it.\n"
      "@FILE reads more options from a file.\n";
  const OptionInfo* previous = nullptr;
  for (const OptionInfo& option : option_table()) {
    if (!previous || previous->group != option.group) {
      text += format("{}\n{}:\n", text.ends_with('\n') ? "" : "\n", heading(option.group));
    }
    option.help.empty() ? append_names(text, option) : append_described(text, option);
    previous = &option;
  }
  return text + '\n';
}

}  // namespace sheen::driver
