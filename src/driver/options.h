// All that a command line can ask for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/unicode.h"
#include "driver/pipeline.h"
#include "dxil/write.h"
#include "hlsl/preprocess/preprocessor.h"
#include "kernel/cpu/options.h"
#include "kernel/opencl/options.h"
#include "spirv/write.h"

namespace sheen::driver {

inline constexpr uint32_t kNewestShaderModel = 9;  // That Sheen compiles; of Shader Model 6.
inline constexpr uint32_t kLegacyLanguage = 2016;  // The version of HLSL that behaves as FXC did.

inline constexpr std::string_view kNoProfile = "no profile; name one with -T, as in -T ps_6_0";

enum class Action : uint8_t {
  Compile,
  CompileRootSignature,
  Recompile,
  Dump,
  Reflect,
  Preprocess,
  ListDependencies,
  Help,
  Version,
  OptHelp,
  ListPasses
};

// Where a compile can stop, besides after a pass. The last two are forms of a kernel, which cannot be resumed.
inline constexpr std::string_view kAfterLowering = "lower";
inline constexpr std::string_view kAfterPipeline = "final";
inline constexpr std::string_view kThreadForm = "thread";
inline constexpr std::string_view kPacketForm = "packet";

enum class Coloring : uint8_t { Auto, Always, Never };

struct Options {
  Action action = Action::Compile;
  std::string input;
  bool links = false;  // The input is a list of libraries.
  std::vector<GivenOption> given;

  Target target = Target::Dxil;
  std::optional<ir::Profile> profile;
  std::string entry_point = "main";
  std::optional<uint32_t> language_version;
  std::string root_signature_macro;
  std::string binding_table_macro;
  std::string binding_table_path;
  std::vector<std::string> precise_semantics;
  std::vector<std::string> warnings;  // What followed each -W.
  std::vector<std::string> exports;
  bool exports_shaders_only = false;
  bool exports_by_default = false;
  bool enables_payload_qualifiers = false;
  bool disables_payload_qualifiers = false;
  bool is_optimizing = true;
  bool has_native_16bit = false;
  bool is_row_major = false;
  bool has_raw_rows = false;
  bool is_ieee_strict = false;
  bool is_legacy_compatible = false;
  bool allows_unknown_options = false;
  bool strips_debug = false;
  bool strips_private = false;
  Encoding encoding = Encoding::Utf8;

  bool gives_no_warnings = false;
  bool shows_warning_options = true;
  bool writes_sarif = false;
  DiagnosticStyle::Format diagnostic_format = DiagnosticStyle::Format::Clang;
  Coloring coloring = Coloring::Auto;

  hlsl::PreprocessOptions preprocess;
  dxil::Options dxil;
  spirv::Options spirv;
  kernel::cpu::Options cpu;  // Its base serves every kernel.
  kernel::opencl::Options gpu;

  std::string object_path;
  std::string header_path;
  std::string header_variable;
  std::string listing_path;
  std::string root_signature_path;      // -Frs
  std::string new_root_signature_path;  // These two are read.
  std::string wanted_root_signature_path;
  bool extracts_root_signature = false;
  std::string reflection_path;
  std::string hash_path;
  std::string private_path;
  std::string new_private_path;  // It is read.
  std::string diagnostics_path;
  std::string preprocessed_path;
  std::string depfile_path;
  bool writes_depfile = false;
  bool lists_includes = false;

  std::optional<std::string> passes;  // Their names, to run in place of the pipeline.
  std::vector<PassRequest> requests;
  std::optional<std::string> stop_after;  // A pass, or one of the points below. Empty runs no pipeline.
  uint32_t stop_count = 1;
  std::vector<std::string> print_after;
  std::vector<std::string> lasting_arguments;  // Those that a paused compile records.
  bool verifies_ir = false;
  bool reparses_ir = false;
  bool times_passes = false;

  bool input_is_ir() const { return input.ends_with(".ir"); }
};

}  // namespace sheen::driver
