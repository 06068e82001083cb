#include "driver/arguments.h"

#include <algorithm>

#include "base/small_vector.h"
#include "base/spelling.h"
#include "base/text.h"
#include "driver/option_table.h"
#include "driver/pass_table.h"
#include "driver/words.h"

namespace sheen::driver {
namespace {

constexpr uint32_t kFirst16BitLanguage = 2018;
constexpr uint32_t kDefaultLanguage = 2021;
constexpr uint32_t kFirst16BitModel = 2;

constexpr std::string_view kUnnamedSource = "hlsl.hlsl";  // As DXC has it.

struct Conflict {
  std::string_view first;
  std::string_view second;
};

// Options that cannot be given together, by their first names.
constexpr Conflict kConflicts[] = {
    {"Zpr", "Zpc"},
    {"Gfa", "Gfp"},
    {"pack-optimized", "pack-prefix-stable"},
    {"spirv", "Gec"},
    {"spirv", "Fd"},
    {"Zi", "Zs"},
    {"Zss", "Zsb"},
    {"Qstrip_priv", "setprivate"},
    {"Qstrip_priv", "Qpdb_in_private"},
    {"Qpdb_in_private", "setprivate"},
    {"Qkeep_reflect_in_dxil", "Qstrip_reflect_from_dxil"},
    {"Zs", "Qsource_in_debug_module"},
    {"spirv", "Qstrip_reflect"},
    {"fvk-use-dx-layout", "fvk-use-gl-layout"},
    {"fvk-use-dx-layout", "fvk-use-scalar-layout"},
    {"fvk-use-gl-layout", "fvk-use-scalar-layout"},
    {"fvk-bind-register", "fvk-b-shift"},
    {"fvk-bind-register", "fvk-t-shift"},
    {"fvk-bind-register", "fvk-s-shift"},
    {"fvk-bind-register", "fvk-u-shift"},
};

bool takes_equal_sign(const OptionInfo& option) {
  return option.values.starts_with('=') || option.values.starts_with("[=");
}

size_t value_count(const OptionInfo& option) {
  return option.values.starts_with(' ') ? std::ranges::count(option.values, ' ') : !option.values.empty();
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text;
}

std::string with_extension(std::string_view path, std::string_view extension) {
  const size_t dot = path.find_last_of("./\\");
  return std::string(dot != std::string_view::npos && path[dot] == '.' ? path.substr(0, dot) : path).append(extension);
}

// For an argument that is no option.
std::string suggest_option(std::string_view argument) {
  const std::string_view name = argument.substr(1, argument.find('=') - 1);
  Nearest nearest(name);
  for (const OptionInfo& option : option_table()) {
    for (std::string_view names = option.names; !names.empty();) nearest.consider(take_word(names));
  }
  return nearest.word().empty() ? "; --help lists them all" : nearest.hint("-", argument.substr(1 + name.size()));
}

class ArgumentParser {
 public:
  ArgumentParser(std::span<const std::string> arguments, FileSource& files, Diagnostics& diagnostics,
                 Invocation invocation)
      : rest_(arguments), files_(files), diagnostics_(diagnostics), invocation_(invocation) {}

  Options parse() {
    is_opt_ = !invocation_.has_source && !rest_.empty() && rest_.front() == "opt";
    const bool reflects = !invocation_.has_source && !rest_.empty() && rest_.front() == "reflect";
    if (is_opt_ || reflects) take();
    while (!rest_.empty()) read_argument(take());
    if (reflects && options_.action == Action::Compile) options_.action = Action::Reflect;
    if (is_opt_ && options_.action == Action::Help) options_.action = Action::OptHelp;
    if (options_.action >= Action::Help) return std::move(options_);
    for (const std::string& word : options_.warnings) diagnostics_.policy().apply_option(word);
    diagnostics_.policy().is_silent = options_.gives_no_warnings;
    for (const std::string_view argument : options_.allows_unknown_options ? Names{} : unknown_) {
      report_unknown(argument);
    }
    if (diagnostics_.has_errors()) return std::move(options_);
    choose_files();
    if (options_.action == Action::Recompile) return std::move(options_);  // The rest waits for the recorded options.
    if (is_opt_) choose_opt_output();
    check_pass_names();
    check_combinations();
    choose_validator();
    fill_in_parts();
    return std::move(options_);
  }

 private:
  using Names = std::vector<std::string_view>;

  const std::string& take() {
    const std::string& argument = rest_.front();
    rest_ = rest_.subspan(1);
    return argument;
  }
  bool was_given(std::string_view name) const { return std::ranges::find(given_, name) != given_.end(); }

  void read_argument(const std::string& argument) {
    if (argument.empty()) return;
    if (read_pass(argument) || (is_opt_ && read_opt_option(argument))) return;
    const bool has_prefix = argument[0] == '-' || argument[0] == '/';
    const OptionMatch match = has_prefix ? find_option(std::string_view(argument).substr(1)) : OptionMatch{};
    if (match.option && !is_absolute_path(argument, match)) return read_option(match);
    (argument[0] == '-' ? unknown_ : inputs_).push_back(argument);
  }

  bool read_pass(std::string_view argument) {
    const PassInfo* pass = argument[0] == '-' ? find_pass(argument.substr(1, argument.find(',') - 1)) : nullptr;
    if (pass != nullptr) options_.requests.push_back(parse_pass_request(*pass, argument.substr(1), diagnostics_));
    return pass != nullptr;
  }

  bool read_opt_option(std::string_view argument) {
    if (argument == "--list") options_.action = Action::ListPasses;
    if (argument == "-o" && !rest_.empty()) options_.object_path = take();
    return argument == "--list" || argument == "-o";
  }

  void report_unknown(std::string_view argument) {
    if (!is_opt_) return diagnostics_.error({}, "unknown option '{}'{}", argument, suggest_option(argument));
    const std::string_view name = argument.substr(1, argument.find(',') - 1);
    const std::string hint = suggest_option(argument);
    diagnostics_.error({}, "unknown pass or option '-{}'{}", name,
                       hint.ends_with('?') ? hint : suggest_pass(name, "-"));
  }

  void choose_opt_output() {
    const std::string_view path = options_.object_path;
    const std::string_view extension = path.substr(std::min(path.rfind('.'), path.size()));
    if (equal_ignoring_case(extension, ".ir")) {
      if (!options_.stop_after) options_.stop_after = options_.requests.empty() ? "" : kAfterRequests;
    } else if (!equal_ignoring_case(extension, ".dxil") && !equal_ignoring_case(extension, ".spv")) {
      diagnostics_.error({}, "sheen opt needs -o OUT, where OUT ends with .ir, .dxil or .spv");
    } else if (options_.stop_after) {
      diagnostics_.error({}, "--stop-after gives IR text, so '{}' should end with .ir", path);
    } else if (equal_ignoring_case(extension, ".spv")) {
      options_.target = Target::Spirv;
    } else {
      options_.target = Target::Dxil;
    }
  }

  // Each is left with the pass's own name.
  void check_pass_names() {
    const auto check = [&](std::string& name, std::initializer_list<std::string_view> others) {
      if (const PassInfo* pass = find_pass(name)) {
        name = pass->name;
      } else if (std::ranges::count(others, name) == 0) {
        diagnostics_.error({}, "there is no pass named '{}'{}", name, suggest_pass(name));
      }
    };
    if (options_.stop_after)
      check(*options_.stop_after, {"", kAfterLowering, kAfterRequests, kAfterPipeline, kThreadForm, kPacketForm});
    for (std::string& name : options_.print_after) check(name, {"all", kAfterLowering});
    if (options_.passes && !options_.requests.empty()) {
      diagnostics_.error({}, "--passes runs no other pass, so it cannot be used with -{}",
                         options_.requests[0].spelling);
    }
  }

  // `/Data/a.hlsl` could be `/D ata/a.hlsl`. It is not if the file exists, or if no such name could be meant.
  bool is_absolute_path(const std::string& argument, const OptionMatch& match) {
    if (argument[0] != '/' || match.joined.find_first_of("/.") == std::string_view::npos) return false;
    const bool takes_path = match.option->values == " FILE" || match.option->values == " DIRECTORY";
    if (!takes_path && match.joined.find('/') < match.joined.find('=')) return true;
    File file;
    return !invocation_.has_source && !files_.read(argument, file);
  }

  void read_option(const OptionMatch& match) {
    const OptionInfo& option = *match.option;
    const size_t count = value_count(option);
    SmallVector<std::string_view, 4> values;
    if (takes_equal_sign(option) && (!match.joined.empty() || option.values.starts_with('['))) {
      values.push_back(match.joined.substr(match.joined.empty() ? 0 : 1));
    } else {
      // Some callers pass an option and its values as one argument, with spaces.
      for (std::string_view joined = trim(match.joined); !joined.empty(); joined = trim(joined)) {
        values.push_back(values.size() + 1 == count ? std::exchange(joined, {}) : take_word(joined));
      }
    }
    while (values.size() < count && !rest_.empty()) values.push_back(take());

    given_.push_back(option.first_name());
    if (match.name == "Po" && !rest_.empty()) after_po_ = rest_.front();
    if (option.group == OptionGroup::NotBuilt) return diagnostics_.error({}, "-{} is not built yet", match.name);
    if (values.size() < count) return diagnostics_.error({}, "expected -{}{}", match.name, option.values);
    record(match, values);
    if (option.apply && !option.apply(options_, values)) report_bad_values(match, values);
  }

  void record(const OptionMatch& match, OptionValues values) {
    const OptionInfo& option = *match.option;
    if (option.group == OptionGroup::Developer) return;  // They change no output, so debug information omits them.
    if (option.group != OptionGroup::Output) {
      std::vector<std::string>& lasting = options_.lasting_arguments;
      const bool is_whole =
          !option.values.starts_with(' ') && (!match.joined.empty() || option.values.starts_with('['));
      lasting.push_back(format("-{}{}", match.name, is_whole ? match.joined : ""));
      if (!is_whole) lasting.insert(lasting.end(), values.begin(), values.end());
    }
    if (!option.values.starts_with(' ')) {
      options_.given.push_back({std::string(match.name).append(match.joined)});
      return;
    }
    for (size_t i = 0; i < values.size(); ++i)
      options_.given.push_back({std::string(i == 0 ? match.name : ""), std::string(values[i])});
  }

  void report_bad_values(const OptionMatch& match, OptionValues values) {
    std::string written;
    for (const std::string_view value : values) written.append(written.empty() ? "" : " ").append(value);
    diagnostics_.error({}, "-{} cannot take '{}'", match.name, written);
    diagnostics_.note({}, "{}: {}", usage(*match.option), match.option->help);
  }

  void choose_files() {
    // FXC's form: `-Po OUTPUT INPUT`.
    if (inputs_.size() == 2 && options_.preprocessed_path.empty() && inputs_[0] != inputs_[1] &&
        std::erase(inputs_, after_po_) != 0) {
      options_.preprocessed_path = after_po_;
    }
    if (invocation_.has_source) inputs_ = {inputs_.empty() ? kUnnamedSource : inputs_.back()};
    if (inputs_.empty()) return diagnostics_.error({}, "no input file; --help shows how to name one");
    if (inputs_.size() > 1) {
      diagnostics_.error({}, "expected one input file, but found '{}' and '{}'", inputs_[0], inputs_[1]);
      if (options_.action == Action::Preprocess) diagnostics_.note({}, "-Fi FILE names the output of -P");
      return;
    }
    options_.input = inputs_[0];
    if (options_.preprocessed_path.empty()) options_.preprocessed_path = with_extension(options_.input, ".i");
    if (options_.writes_depfile && options_.depfile_path.empty()) {
      options_.depfile_path = with_extension(options_.input, ".d");
    }
    if (options_.action == Action::Preprocess && (was_given("Fo") || was_given("Fh"))) {
      diagnostics_.warning(Warning::Unnamed, {}, "-P ignores -Fo and -Fh, and writes '{}'", options_.preprocessed_path);
    }
  }

  void check_combinations() {
    const auto require = [&](bool holds, std::string_view message) {
      if (!holds) diagnostics_.error({}, "{}", message);
    };
    for (const Conflict& conflict : kConflicts) {
      if (was_given(conflict.first) && was_given(conflict.second)) {
        diagnostics_.error({}, "-{} cannot be used with -{}", conflict.second, conflict.first);
      }
    }
    if (!options_.language_version) {
      options_.language_version = options_.is_legacy_compatible ? kLegacyLanguage : kDefaultLanguage;
    }
    const bool is_modern = !options_.profile || options_.profile->minor >= kFirst16BitModel;
    require(!options_.is_legacy_compatible || options_.language_version == kLegacyLanguage, "-Gec needs -HV 2016");
    require(!options_.has_native_16bit || (is_modern && options_.language_version >= kFirst16BitLanguage),
            "-enable-16bit-types needs Shader Model 6.2 and HLSL 2018, or later ones");
    require(!was_given("denorm") || is_modern, "-denorm needs Shader Model 6.2 or later");
    require(!was_given("Fc") || options_.target != Target::Cpu, "-Fc lists DXIL and SPIR-V, but not machine code");
    const bool has_debug_info = was_given("Zi") || was_given("fspv-debug");
    for (const std::string_view name : {"Fd", "Zss"}) {
      if (was_given(name) && !has_debug_info && !was_given("Zs")) diagnostics_.error({}, "-{} needs -Zi or -Zs", name);
    }
    require(!was_given("Qembed_debug") || has_debug_info, "-Qembed_debug needs -Zi");
    require(!was_given("Fd") || !is_kernel(options_.target), "-Fd writes a PDB for DXIL, but not for machine code");
    require(options_.gpu.simd == 0 || options_.target >= Target::OpenCl, "--simd needs --target opencl or intel");
    require(options_.gpu.device.empty() || options_.target == Target::Intel, "--device needs --target intel");
    require(!options_.gpu.has_hardware_rays || options_.target == Target::Intel,
            "--hardware-rays needs --target intel");
    require(!was_given("fspv-debug") || options_.target == Target::Spirv, "-fspv-debug needs -spirv");
    for (const std::string_view name :
         {"Fre", "Frs", "getprivate", "extractrootsignature", "setrootsignature", "verifyrootsignature"})
      require(!was_given(name) || options_.target == Target::Dxil, format("-{} is only for DXIL", name));
    for (const std::string_view name : {"Fsh", "setprivate"}) {
      if (was_given(name) && options_.target != Target::Dxil)
        diagnostics_.warning(Warning::Unnamed, {}, "-{} is only for DXIL, and is ignored", name);
    }
    require(!options_.links || options_.profile, kNoProfile);
    require(options_.action != Action::Reflect || (options_.target != Target::Cpu && !options_.stop_after),
            "sheen reflect describes DXIL and SPIR-V, but not machine code or IR");
    require(!was_given("Vn") || was_given("Fh"), "-Vn names a variable in the header that -Fh writes");
    require(options_.spirv.shifts.empty() || options_.target == Target::Spirv, "binding shifts need -spirv");
  }

  // Validators know no library before lib_6_3, nor lib_6_x.
  void choose_validator() {
    constexpr uint32_t kFirstLibraryModel = 3;
    const ir::Profile profile = options_.profile.value_or(ir::Profile{});
    const bool is_early = profile.stage == ir::Stage::Library && profile.minor < kFirstLibraryModel;
    bool& is_for_validator = options_.dxil.is_for_validator;
    if (is_kernel(options_.target)) return;
    if (is_early && (profile.minor == 0 || !was_given("Vd"))) {
      diagnostics_.error({}, "a library needs lib_6_3 or later, or else lib_6_1 or lib_6_2 with -Vd");
    } else if ((is_early || profile.is_offline) && is_for_validator && was_given("validator-version")) {
      diagnostics_.error({}, "no validator reads this profile, so -validator-version can only be 0.0");
    } else if (!is_for_validator && !profile.is_offline && !was_given("Vd") && options_.target == Target::Dxil) {
      diagnostics_.error({}, "-validator-version 0.0 needs -Vd");
    }
    is_for_validator = is_for_validator && !is_early && !profile.is_offline;
    if (!was_given("default-linkage")) options_.exports_by_default = is_early || profile.is_offline;
  }

  // Each fact that several parts need is read once, and copied here.
  void fill_in_parts() {
    hlsl::PreprocessTarget& target = options_.preprocess.target;
    target.profile = options_.profile.value_or(ir::Profile{});
    target.language_version = options_.language_version.value_or(kDefaultLanguage);
    target.has_native_16bit = options_.has_native_16bit;
    if (options_.target == Target::Spirv) target.spirv_minor = spirv::info(options_.spirv.environment).minor_version;
    options_.preprocess.keeps_pragmas = options_.action == Action::Preprocess;
    options_.dxil.optimize = options_.is_optimizing;
    options_.spirv.ieee_strict = options_.is_ieee_strict;
    options_.cpu.is_ieee_strict = options_.is_ieee_strict;
    options_.spirv.pack_locations = options_.dxil.pack_optimized;
    dxil::DebugOptions& debug = options_.dxil.debug;
    if (options_.links && (debug.has_pdb() || options_.spirv.debug.is_wanted())) {
      diagnostics_.warning(Warning::Unnamed, {}, "-link writes no debug information yet");
      debug = {};
      options_.spirv.debug = {};
    }
    const bool embeds_by_default = debug.path.empty() && invocation_.debug_place == DebugPlace::Container;
    debug.is_embedded = debug.has_module && !options_.strips_debug && (debug.is_embedded || embeds_by_default);
    if (debug.has_module && !options_.spirv.debug.is_wanted())
      options_.spirv.debug = {.has_files = true, .has_lines = true, .has_source = true, .has_tool = true};
    if (!options_.header_variable.empty()) return;
    const std::string file = options_.input.substr(options_.input.rfind('/') + 1);
    options_.header_variable =
        options_.target == Target::Cpu ? file.substr(0, file.find('.')) : "g_" + options_.entry_point;
  }

  std::span<const std::string> rest_;
  FileSource& files_;
  Diagnostics& diagnostics_;
  Invocation invocation_;
  Options options_;
  Names given_;
  Names inputs_;
  Names unknown_;
  std::string_view after_po_;
  bool is_opt_ = false;
};

}  // namespace

OptionMatch find_option(std::string_view text) {
  OptionMatch best;
  if (text.empty()) return best;
  for (const auto& [name, option] : names_starting_with(text[0])) {
    if (name.size() <= best.name.size() || !text.starts_with(name)) continue;
    const std::string_view joined = text.substr(name.size());
    const bool can_join = takes_equal_sign(*option) ? joined.starts_with('=') : !option->values.empty();
    if (joined.empty() || can_join) best = {option, name, joined};
  }
  return best;
}

size_t OptionMatch::values_to_follow() const {
  const size_t count = value_count(*option);
  if (takes_equal_sign(*option)) return joined.empty() && !option->values.starts_with('[') ? count : 0;
  size_t given = 0;
  for (std::string_view rest = trim(joined); !rest.empty() && given < count; rest = trim(rest), ++given)
    take_word(rest);
  return count - given;
}

Options parse_arguments(std::span<const std::string> arguments, FileSource& files, Diagnostics& diagnostics,
                        Invocation invocation) {
  return ArgumentParser(arguments, files, diagnostics, invocation).parse();
}

}  // namespace sheen::driver
