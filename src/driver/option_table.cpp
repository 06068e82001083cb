#include "driver/option_table.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "driver/words.h"

namespace sheen::driver {
namespace {

template <class Integer>
bool read_number(std::string_view text, Integer& number) {
  const std::from_chars_result result = std::from_chars(text.data(), text.data() + text.size(), number);
  return result.ec == std::errc{} && result.ptr == text.data() + text.size() && !text.starts_with('-');
}

// Stores the place of `word` among `words`.
template <class Choice>
bool read_choice(std::string_view word, std::initializer_list<std::string_view> words, Choice& choice) {
  const auto* found = std::ranges::find_if(words, [&](std::string_view one) { return equal_ignoring_case(word, one); });
  if (found == words.end()) return false;
  choice = static_cast<Choice>(found - words.begin());
  return true;
}

// A field of the options, or of one of their parts.
template <class T>
T& field(Options& options, T Options::*member) {
  return options.*member;
}
template <class T>
T& field(Options& options, T hlsl::PreprocessOptions::*member) {
  return options.preprocess.*member;
}
template <class T>
T& field(Options& options, T dxil::Options::*member) {
  return options.dxil.*member;
}
template <class T>
T& field(Options& options, T dxil::DebugOptions::*member) {
  return options.dxil.debug.*member;
}
template <class T>
T& field(Options& options, T spirv::Options::*member) {
  return options.spirv.*member;
}

template <auto kMember, auto kValue = true>
bool set(Options& options, OptionValues /*values*/) {
  field(options, kMember) = kValue;
  return true;
}
template <auto kMember>
bool store(Options& options, OptionValues values) {
  field(options, kMember) = values[0];
  return true;
}
template <auto kMember>
bool append(Options& options, OptionValues values) {
  field(options, kMember).emplace_back(values[0]);
  return true;
}
template <auto kMember>
bool store_descriptor(Options& options, OptionValues values) {
  spirv::Descriptor& descriptor = field(options, kMember).emplace();
  return read_number(values[0], descriptor.binding) && read_number(values[1], descriptor.set);
}

bool store_profile(Options& options, OptionValues values) {
  constexpr uint32_t kNewestKnownMinor = 10;
  constexpr uint32_t kFirstMeshMinor = 5;
  if (read_choice(values[0], {"rootsig_1_0", "rootsig_1_1"}, options.dxil.root_signature_minor)) {
    if (options.action == Action::Compile) options.action = Action::CompileRootSignature;
    return true;
  }
  const std::string_view prefix = values[0].substr(0, values[0].find('_'));
  const std::string_view version = values[0].substr(prefix.size());
  const auto* found = std::ranges::find(ir::kStages, prefix, &ir::StageInfo::prefix);
  if (found == std::end(ir::kStages) || prefix.empty()) return false;
  ir::Profile& profile = options.profile.emplace(ir::Profile{static_cast<ir::Stage>(found - ir::kStages)});
  const bool is_classic = profile.stage < ir::Stage::Library;
  // DXC compiles for Shader Model 6.0 when asked for an older one.
  if (is_classic && (version == "_4_0" || version == "_4_1" || version == "_5_0" || version == "_5_1")) return true;
  if (profile.stage == ir::Stage::Library && version == "_6_x") {
    profile.minor = kNewestShaderModel;
    profile.is_offline = true;
    return true;
  }
  return version.starts_with("_6_") && read_number(version.substr(3), profile.minor) &&
         profile.minor <= kNewestKnownMinor &&
         (profile.stage <= ir::Stage::Library || profile.minor >= kFirstMeshMinor);
}

bool store_language_version(Options& options, OptionValues values) {
  constexpr uint32_t kVersions[] = {2016, 2017, 2018, 2021, 2029};
  size_t index = 0;
  if (!read_choice(values[0], {"2016", "2017", "2018", "2021", "202x"}, index)) return false;
  options.language_version = kVersions[index];
  return true;
}

bool store_denormals(Options& options, OptionValues values) {
  const std::initializer_list<std::string_view> modes = {"any", "preserve", "ftz"};
  return read_choice(values[0], modes, options.dxil.denormals) &&
         read_choice(values[0], modes, options.spirv.denormals) && read_choice(values[0], modes, options.cpu.denormals);
}

bool store_target(Options& options, OptionValues values) {
  return read_choice(values[0], {"dxil", "spirv", "cpu", "opencl", "intel"}, options.target);
}

bool store_wave_size(Options& options, OptionValues values) {
  return read_number(values[0], options.cpu.wave_size) && options.cpu.wave_size != 0;
}

bool store_simd(Options& options, OptionValues values) {
  uint32_t& lanes = options.gpu.simd;
  return read_number(values[0], lanes) && (lanes == 8 || lanes == 16 || lanes == 32);
}

bool store_gpu(Options& options, OptionValues values) {
  options.gpu.device = values[0];
  return true;
}

bool use_hardware_rays(Options& options, OptionValues /*values*/) {
  options.gpu.has_hardware_rays = true;
  return true;
}

bool store_jit(Options& options, OptionValues values) {
  return read_choice(values[0], {"auto", "always", "never"}, options.cpu.jit);
}

bool store_isa(Options& options, OptionValues values) {
  return read_choice(values[0], {"host", "sse4", "avx2", "avx512", "neon"}, options.cpu.isa);
}

bool store_binding_space(Options& options, OptionValues values) {
  return read_number(values[0], options.dxil.auto_binding_space.emplace()) &&
         read_number(values[0], options.spirv.default_set);
}

bool store_exports(Options& options, OptionValues values) {
  options.exports.emplace_back(values[0]);
  return true;
}

bool store_linkage(Options& options, OptionValues values) {
  return read_choice(values[0], {"internal", "external"}, options.exports_by_default);
}

bool store_validator(Options& options, OptionValues values) {
  options.dxil.is_for_validator = values[0] != "0.0";
  if (!options.dxil.is_for_validator) return true;
  return values[0].starts_with("1.") && read_number(values[0].substr(2), options.dxil.validator_minor) &&
         options.dxil.validator_minor <= dxil::kNewestValidatorMinor;
}

bool store_root_signature_version(Options& options, OptionValues values) {
  return read_choice(values[0], {"rootsig_1_0", "rootsig_1_1"}, options.dxil.root_signature_minor);
}

bool store_environment(Options& options, OptionValues values) {
  const auto* found = std::ranges::find(spirv::kEnvironments, values[0], &spirv::EnvironmentInfo::name);
  if (found == std::end(spirv::kEnvironments)) return false;
  options.spirv.environment = static_cast<spirv::Environment>(found - spirv::kEnvironments);
  return true;
}

bool store_location_order(Options& options, OptionValues values) {
  return read_choice(values[0], {"decl", "alpha"}, options.spirv.alphabetical_locations);
}

template <char kRegisterClass>
bool add_shift(Options& options, OptionValues values) {
  spirv::RegisterShift& shift = options.spirv.shifts.emplace_back(spirv::RegisterShift{kRegisterClass});
  return read_number(values[0], shift.amount) && (values[1] == "all" || read_number(values[1], shift.space.emplace()));
}

bool add_register_binding(Options& options, OptionValues values) {
  if (values[0].find_first_of("btsuBTSU") != 0) return false;
  spirv::RegisterBinding& binding = options.spirv.register_bindings.emplace_back();
  binding.register_class = to_lower(values[0][0]);
  return read_number(values[0].substr(1), binding.index) && read_number(values[1], binding.space) &&
         read_number(values[2], binding.descriptor.binding) && read_number(values[3], binding.descriptor.set);
}

bool make_warnings_errors(Options& options, OptionValues /*values*/) {
  options.warnings.emplace_back("error");
  return true;
}

bool store_stop(Options& options, OptionValues values) {
  std::string_view count = values[0];
  options.stop_after = take_word(count, ':');
  return count.empty() || (read_number(count, options.stop_count) && options.stop_count != 0);
}

bool store_print_after(Options& options, OptionValues values) {
  options.print_after.emplace_back(values[0].substr(values[0].starts_with('=') ? 1 : 0));
  return true;
}

bool print_after_all(Options& options, OptionValues /*values*/) {
  options.print_after.emplace_back("all");
  return true;
}

bool store_diagnostic_format(Options& options, OptionValues values) {
  options.writes_sarif = values[0] == "sarif";
  return options.writes_sarif || read_choice(values[0] == "msvc-fallback" ? "msvc" : values[0], {"clang", "msvc", "vi"},
                                             options.diagnostic_format);
}

bool store_coloring(Options& options, OptionValues values) {
  return read_choice(values[0].empty() ? "always" : values[0], {"auto", "always", "never"}, options.coloring);
}

bool store_encoding(Options& options, OptionValues values) {
  constexpr Encoding kChoices[] = {Encoding::Utf8, Encoding::Utf16, Encoding::Utf32, kWideEncoding};
  size_t index = 0;
  if (!read_choice(values[0], {"utf8", "utf16", "utf32", "wide"}, index)) return false;
  options.encoding = kChoices[index];
  return true;
}

using enum OptionGroup;
using Preprocess = hlsl::PreprocessOptions;
bool add_spirv_debug(Options& options, OptionValues values) {
  enum class Level : uint8_t { Tool, File, Source, Line, Rich, RichWithSource, Vulkan, VulkanWithSource, VulkanTest };
  Level level{};
  if (!read_choice(values[0],
                   {"tool", "file", "source", "line", "rich", "rich-with-source", "vulkan", "vulkan-with-source",
                    "vulkan-with-source-test"},
                   level)) {
    return false;
  }
  spirv::DebugOptions& debug = options.spirv.debug;
  debug.has_tool |= level == Level::Tool;
  debug.has_files |= level >= Level::File;
  debug.has_lines |= level >= Level::Line;
  debug.is_rich |= level >= Level::Rich;
  debug.is_non_semantic |= level >= Level::Vulkan;
  if (level >= Level::Source) debug.has_source = level != Level::Rich && level != Level::Vulkan;
  return true;
}

using DxilOptions = dxil::Options;
using SpirvOptions = spirv::Options;

// clang-format off
constexpr OptionInfo kOptions[] = {
    {Common, "T", " PROFILE", "Stage and shader model: vs, hs, ds, gs, ps, cs, ms, as or lib, then _6_0 to _6_8", store_profile},
    {Common, "E", " NAME", "Entry point; main by default", store<&Options::entry_point>},
    {Common, "D", " NAME[=VALUE]", "Define a macro", append<&Preprocess::defines>},
    {Common, "I", " DIRECTORY", "Search a directory for includes", append<&Preprocess::include_directories>},
    {Common, "spirv", "", "Write SPIR-V for Vulkan, not DXIL", set<&Options::target, Target::Spirv>},
    {Common, "-target", " NAME", "dxil (the default), spirv, or a kernel: cpu, opencl or intel", store_target},
    {Common, "O3 O2 O1", "", "Optimise; the default", set<&Options::is_optimizing>},
    {Common, "Od O0", "", "Do only what a legal shader needs", set<&Options::is_optimizing, false>},
    {Common, "-help help ? -help-hidden", "", "Print this text", set<&Options::action, Action::Help>},
    {Common, "-version", "", "Print the version", set<&Options::action, Action::Version>},

    {Output, "Fo", " FILE", "Write the compiled shader", store<&Options::object_path>},
    {Output, "Fh", " FILE", "Write it as a C header", store<&Options::header_path>},
    {Output, "Vn", " NAME", "The header's variable, g_ENTRY by default; for the CPU, its prefix", store<&Options::header_variable>},
    {Output, "Fc", " FILE", "Write its listing, which is printed if no output is named", store<&Options::listing_path>},
    {Output, "dumpbin", "", "The input is a compiled shader: list it", set<&Options::action, Action::Dump>},
    {Output, "Frs", " FILE", "Write the root signature as a container of its own", store<&Options::root_signature_path>},
    {Output, "Fre", " FILE", "Write DXIL's reflection data alone", store<&Options::reflection_path>},
    {Output, "Fsh", " FILE", "Write DXIL's shader hash", store<&Options::hash_path>},
    {Output, "getprivate", " FILE", "Write the container's private data", store<&Options::private_path>},
    {Output, "setprivate", " FILE", "Give the container a file as its private data", store<&Options::new_private_path>},
    {Output, "recompile", "", "The input is a PDB or a container with -Zi: compile what it records", set<&Options::action, Action::Recompile>},
    {Output, "Fe", " FILE", "Also write errors and warnings to a file", store<&Options::diagnostics_path>},
    {Output, "P Po", "", "Only preprocess, to INPUT.i", set<&Options::action, Action::Preprocess>},
    {Output, "Fi", " FILE", "The file that -P writes", store<&Options::preprocessed_path>},
    {Output, "M", "", "Only print the dependencies, as a make rule", set<&Options::action, Action::ListDependencies>},
    {Output, "MD", "", "Also write that rule, to INPUT.d", set<&Options::writes_depfile>},
    {Output, "MF", " FILE", "Also write that rule, to this file", store<&Options::depfile_path>},
    {Output, "H Vi", "", "Print the path of each included file", set<&Options::lists_includes>},
    {Output, "encoding", " NAME", "Of text files written, and of unmarked wide sources: utf8 (the default), utf16, utf32 or wide", store_encoding},

    {Language, "HV", " VERSION", "HLSL version: 2016, 2017, 2018, 2021 (the default) or 202x", store_language_version},
    {Language, "enable-16bit-types", "", "True 16-bit types; from HLSL 2018 and Shader Model 6.2", set<&Options::has_native_16bit>},
    {Language, "Zpc", "", "Store matrices by column; the default", set<&Options::is_row_major, false>},
    {Language, "Zpr", "", "Store matrices by row", set<&Options::is_row_major>},
    {Language, "Gis", "", "Strict IEEE arithmetic: everything is precise", set<&Options::is_ieee_strict>},
    {Language, "precise-output", " SEMANTIC", "Make the output with this semantic precise", append<&Options::precise_semantics>},
    {Language, "Gec", "", "Accept Direct3D 9 style; implies -HV 2016", set<&Options::is_legacy_compatible>},
    {Language, "denorm", " MODE", "32-bit denormals: any, preserve or ftz; from Shader Model 6.2", store_denormals},
    {Language, "auto-binding-space", " SPACE", "Space, or set, of the resources that name none", store_binding_space},
    {Language, "link", "", "The input is DXIL libraries, as in \"a.dxil;b.dxil\": link them", set<&Options::links>},
    {Language, "exports", " [NEW=]NAME;...", "Export only these functions from a library", store_exports},
    {Language, "export-shaders-only", "", "Export no other functions from a library", set<&Options::exports_shaders_only>},
    {Language, "default-linkage", " LINKAGE", "Of a library's functions: internal (the default) or external", store_linkage},
    {Language, "enable-payload-qualifiers", "", "Require and record payload qualifiers; the default from lib_6_7", set<&Options::enables_payload_qualifiers>},
    {Language, "disable-payload-qualifiers", "", "Ignore payload qualifiers", set<&Options::disables_payload_qualifiers>},
    {Language, "pack-prefix-stable pack_prefix_stable", "", "Pack varyings in order; the default", set<&DxilOptions::pack_optimized, false>},
    {Language, "pack-optimized pack_optimized", "", "Pack varyings tightly", set<&DxilOptions::pack_optimized>},
    {Language, "flegacy-macro-expansion", "", "Expand macro arguments before ##, as FXC does", set<&Preprocess::expands_pasted_arguments>},
    {Language, "ignore-line-directives", "", "Ignore #line", set<&Preprocess::ignores_line_directives>},

    {Messages, "WX", "", "Treat warnings as errors", make_warnings_errors},
    {Messages, "no-warnings", "", "Give no warnings", set<&Options::gives_no_warnings>},
    {Messages, "W", "[no-][error=]NAME", "Turn a warning or a group on or off, make it an error, or exempt it from -WX", append<&Options::warnings>},
    {Messages, "Qunused-arguments", "", "Ignore unknown options", set<&Options::allows_unknown_options>},
    {Messages, "fdiagnostics-format", "=NAME", "clang (the default), msvc, vi or sarif", store_diagnostic_format},
    {Messages, "fdiagnostics-show-option", "", "Name the option that controls each warning; the default", set<&Options::shows_warning_options>},
    {Messages, "fno-diagnostics-show-option", "", "Do not name it", set<&Options::shows_warning_options, false>},
    {Messages, "fdiagnostics-color fcolor-diagnostics", "[=WHEN]", "Colour messages: always, never, or auto (the default): on a terminal", store_coloring},
    {Messages, "fno-diagnostics-color fno-color-diagnostics", "", "Never colour them", set<&Options::coloring, Coloring::Never>},

    {Debug, "Zi", "", "Record lines, variables and source text; for SPIR-V, lines and text", set<&dxil::DebugOptions::has_module>},
    {Debug, "Zs", "", "Make a small PDB, of only the source and the options", set<&dxil::DebugOptions::has_only_source>},
    {Debug, "Fd", " FILE", "Write the PDB; into a directory, named by its hash, if this ends with a slash", store<&dxil::DebugOptions::path>},
    {Debug, "Qembed_debug", "", "Keep debug information in the container; the default without -Fd", set<&dxil::DebugOptions::is_embedded>},
    {Debug, "Qstrip_debug", "", "Leave it out of the container", set<&Options::strips_debug>},
    {Debug, "Qsource_in_debug_module", "", "Keep the PDB's source text in its module, as older tools expect", set<&dxil::DebugOptions::keeps_source>},
    {Debug, "Qpdb_in_private", "", "Also put the PDB in the container's private part", set<&dxil::DebugOptions::has_private_pdb>},
    {Debug, "Zsb", "", "Hash only the compiled code; the default", set<&dxil::DebugOptions::hashes_binary>},
    {Debug, "Zss", "", "Hash the source and the options too", set<&dxil::DebugOptions::hashes_source>},
    {Debug, "fspv-debug", "=KIND", "file, source, line, tool, rich, vulkan, rich-with-source or vulkan-with-source", add_spirv_debug},

    {Dxil, "import-binding-table", " FILE", "Take registers from CSV with the columns ResourceName, Binding and Space", store<&Options::binding_table_path>},
    {Dxil, "binding-table-define", " MACRO", "Take that table from a macro, with rows that end in semicolons", store<&Options::binding_table_macro>},
    {Dxil, "rootsig-define", " MACRO", "Take the root signature from a macro, if it is defined", store<&Options::root_signature_macro>},
    {Dxil, "force-rootsig-ver force_rootsig_ver", " VERSION", "rootsig_1_0, or rootsig_1_1 (the default)", store_root_signature_version},
    {Dxil, "validator-version", " 1.N", "Write for an older validator; or with 0.0 and -Vd, for none", store_validator},
    {Dxil, "Qstrip_reflect", "", "Leave out reflection data", set<&DxilOptions::strip_reflection>},
    {Dxil, "Qkeep_reflect_in_dxil", "", "Keep its names in the program too, for older tools", set<&DxilOptions::keeps_names_in_program>},
    {Dxil, "Qstrip_reflect_from_dxil", "", "Do not; the default", set<&DxilOptions::keeps_names_in_program, false>},
    {Dxil, "Qstrip_priv", "", "Leave out private data", set<&Options::strips_private>},
    {Dxil, "extractrootsignature", "", "Make the root signature the output", set<&Options::extracts_root_signature>},
    {Dxil, "setrootsignature", " FILE", "Give the shader the root signature in a container", store<&Options::new_root_signature_path>},
    {Dxil, "verifyrootsignature", " FILE", "Check that the root signature in a container suits the shader", store<&Options::wanted_root_signature_path>},
    {Dxil, "Qstrip_rootsignature", "", "Leave out the root signature", set<&DxilOptions::strip_root_signature>},
    {Dxil, "Gfa", "", "Ask the driver to avoid branches", set<&DxilOptions::flow_control, dxil::FlowControl::Avoid>},
    {Dxil, "Gfp", "", "Ask the driver to prefer branches", set<&DxilOptions::flow_control, dxil::FlowControl::Prefer>},
    {Dxil, "all-resources-bound all_resources_bound", "", "Promise that every resource is bound", set<&DxilOptions::all_resources_bound>},
    {Dxil, "res-may-alias res_may_alias", "", "Allow resources to overlap", set<&DxilOptions::resources_may_alias>},
    {Dxil, "flegacy-resource-reservation", "", "Keep the registers of unused resources free", set<&DxilOptions::reserve_unused_registers>},

    {Spirv, "fspv-target-env", "=NAME", "vulkan1.0 (the default) to vulkan1.3, vulkan1.1spirv1.4 or universal1.5", store_environment},
    {Spirv, "fspv-extension", "=NAME", "Allow only the extensions so named; KHR names all of Khronos's", append<&SpirvOptions::extensions>},
    {Spirv, "fspv-entrypoint-name", "=NAME", "Rename the entry point", store<&SpirvOptions::entry_point_name>},
    {Spirv, "fvk-use-dx-layout", "", "Lay buffers out as Direct3D does", set<&SpirvOptions::layout, spirv::Layout::Dx>},
    {Spirv, "fvk-use-gl-layout", "", "Lay buffers out by std140 and std430", set<&SpirvOptions::layout, spirv::Layout::Gl>},
    {Spirv, "fvk-use-scalar-layout", "", "Align buffer members to their scalars", set<&SpirvOptions::layout, spirv::Layout::Scalar>},
    {Spirv, "fvk-b-shift", " SHIFT SPACE", "Add to the bindings of b registers in a space, or in 'all'", add_shift<'b'>},
    {Spirv, "fvk-t-shift", " SHIFT SPACE", "Add to the bindings of t registers in a space, or in 'all'", add_shift<'t'>},
    {Spirv, "fvk-s-shift", " SHIFT SPACE", "Add to the bindings of s registers in a space, or in 'all'", add_shift<'s'>},
    {Spirv, "fvk-u-shift", " SHIFT SPACE", "Add to the bindings of u registers in a space, or in 'all'", add_shift<'u'>},
    {Spirv, "fvk-auto-shift-bindings", "", "Also shift resources that name no register", set<&SpirvOptions::auto_shift_bindings>},
    {Spirv, "fvk-bind-register vkbr", " REGISTER SPACE BINDING SET", "Bind one register, such as t3", add_register_binding},
    {Spirv, "fvk-bind-globals", " BINDING SET", "Bind $Globals", store_descriptor<&SpirvOptions::globals>},
    {Spirv, "fvk-bind-resource-heap", " BINDING SET", "Bind ResourceDescriptorHeap", store_descriptor<&SpirvOptions::resource_heap>},
    {Spirv, "fvk-bind-sampler-heap", " BINDING SET", "Bind SamplerDescriptorHeap", store_descriptor<&SpirvOptions::sampler_heap>},
    {Spirv, "fvk-bind-counter-heap", " BINDING SET", "Bind the counters of heap buffers", store_descriptor<&SpirvOptions::counter_heap>},
    {Spirv, "fspv-use-descriptor-heap", "", "Read the heaps through SPV_EXT_descriptor_heap", set<&SpirvOptions::native_heaps>},
    {Spirv, "fspv-flatten-resource-arrays", "", "Give each element of a resource array a binding", set<&SpirvOptions::flatten_resource_arrays>},
    {Spirv, "fspv-preserve-bindings", "", "Keep unused resources", set<&SpirvOptions::preserve_bindings>},
    {Spirv, "fspv-preserve-interface", "", "Keep unused inputs and outputs", set<&SpirvOptions::preserve_interface>},
    {Spirv, "fvk-stage-io-order", "=ORDER", "Assign locations by decl (the default) or alpha order", store_location_order},
    {Spirv, "fvk-invert-y", "", "Negate the y of SV_Position on output", set<&SpirvOptions::invert_y>},
    {Spirv, "fvk-use-dx-position-w", "", "Give a pixel shader Direct3D's SV_Position.w", set<&SpirvOptions::dx_position_w>},
    {Spirv, "fvk-support-nonzero-base-instance", "", "Count SV_InstanceID from the draw's first instance", set<&SpirvOptions::nonzero_base_instance>},
    {Spirv, "fvk-support-nonzero-base-vertex", "", "Count SV_VertexID from the draw's first vertex", set<&SpirvOptions::nonzero_base_vertex>},
    {Spirv, "fspv-use-legacy-buffer-matrix-order", "", "Byte address buffers hold matrices by row", set<&Options::has_raw_rows>},
    {Spirv, "fspv-reflect", "", "Record semantics and HLSL types", set<&SpirvOptions::reflect>},
    {Spirv, "fspv-use-unknown-image-format", "", "Infer no format for storage images", set<&SpirvOptions::unknown_image_format>},
    {Spirv, "fspv-use-vulkan-memory-model", "", "Use Vulkan's memory model", set<&SpirvOptions::vulkan_memory_model>},
    {Spirv, "fspv-strict-capabilities", "", "Also declare the capabilities that Vulkan asks for and DXC omits", set<&SpirvOptions::strict_capabilities>},
    {Spirv, "fspv-enable-maximal-reconvergence", "", "Ask for maximal reconvergence", set<&SpirvOptions::maximal_reconvergence>},
    {Spirv, "ffinite-math-only", "", "Assume that there are no NaNs or infinities", set<&SpirvOptions::finite_math_only>},
    {Spirv, "fno-finite-math-only", "", "Allow for NaNs and infinities; the default", set<&SpirvOptions::finite_math_only, false>},

    {Kernel, "-wave-size", " LANES", "4 to 128; by default the shader's [WaveSize], or 32", store_wave_size},
    {Kernel, "-isa", " NAME", "host (the default), sse4, avx2, avx512 or neon", store_isa},
    {Kernel, "-jit", " WHEN", "When `run` compiles a kernel rather than interprets it: auto (the default), always or never", store_jit},
    {Kernel, "-device", " NAME", "The Intel GPU: tgllp, dg2 or pvc", store_gpu},
    {Kernel, "-simd", " LANES", "8, 16 or 32: for opencl and intel, write each wave as explicit vectors", store_simd},
    {Kernel, "-hardware-rays", "", "Run ray queries on an Intel GPU's own units", use_hardware_rays},

    {Developer, "-stop-after", "=PASS[:N]", "Print the IR after a pass, 'lower' or 'final'; with -Fo, save it to resume from", store_stop},
    {Developer, "-emit-ir", "[=PASS]", "A spelling of --stop-after whose PASS is 'lower' by default", store_stop},
    {Developer, "-print-after print-after", " PASS", "Print the IR each time that a pass, or 'all', has run, and go on", store_print_after},
    {Developer, "print-after-all", "", "dxc's spelling of --print-after all", print_after_all},
    {Developer, "-passes", "=A,B", "Run these passes in place of the pipeline", store<&Options::passes>},
    {Developer, "-verify-ir", "", "Verify the IR after every pass", set<&Options::verifies_ir>},
    {Developer, "-reparse-ir", "", "Print and parse the IR after every pass", set<&Options::reparses_ir>},
    {Developer, "-time-passes ftime-report", "", "Print the time that each pass and phase took", set<&Options::times_passes>},

    // These ask for what Sheen does anyway, steer parts of DXC that it lacks, or change only how messages look.
    {Ignored, "Vd"},
    {Ignored, "nologo Ges verbose v d -all-warnings"},
    {Ignored, "no-legacy-cbuf-layout not_use_legacy_cbuf_load enable-lifetime-markers disable-lifetime-markers"},
    {Ignored, "Cc Ni No Lx force-zero-store-lifetimes disable-exception-handling"},
    {Ignored, "fdisable-loc-tracking fnew-inlining-behavior ignore-opt-semdefs"},
    {Ignored, "funsafe-math-optimizations fno-unsafe-math-optimizations fassociative-math fno-associative-math"},
    {Ignored, "fno-reciprocal-math fsigned-zeros fhonor-nans fno-honor-nans fhonor-infinities fno-honor-infinities"},
    {Ignored, "fspv-reduce-load-size fspv-fix-func-call-arguments fspv-use-emulated-heap fspv-print-all"},
    {Ignored, "Oconfig", "=PASSES"},
    {Ignored, "opt-disable opt-enable memdep-block-scan-limit ignore-semdef override-semdef fspv-max-id", " VALUE"},
    {Ignored, "opt-select", " NAME VALUE"},
    {Ignored, "fconstexpr-depth fconstexpr-steps fconstexpr-backtrace-limit ferror-limit flimited-precision", "=VALUE"},
    {Ignored, "fdiagnostics-show-category ftime-trace-granularity", "=VALUE"},

    {NotBuilt, "preserve-intermediate-values"},
    {NotBuilt, "Odump fcgl ast-dump ast-dump-implicit print-before-all"},
    {NotBuilt, "metal"},
    {NotBuilt, "skip-serialization"},
    {NotBuilt, "external external-fn print-before", " VALUE"},
    {NotBuilt, "ftime-trace verify", "[=VALUE]"},
};
// clang-format on

constexpr size_t kNameCount = [] {
  size_t count = 0;
  for (const OptionInfo& option : kOptions) count += std::ranges::count(option.names, ' ') + 1;
  return count;
}();

constexpr char initial_of(const OptionName& spelling) { return spelling.name[0]; }

constexpr auto kNamesByInitial = [] {
  std::array<OptionName, kNameCount> all;
  auto next = all.begin();
  for (const OptionInfo& option : kOptions) {
    for (std::string_view names = option.names; !names.empty();) *next++ = {take_word(names), &option};
  }
  std::ranges::sort(all, {}, [](const OptionName& it) { return std::pair(initial_of(it), it.option); });
  return all;
}();

}  // namespace

std::span<const OptionInfo> option_table() { return kOptions; }

std::span<const OptionName> names_starting_with(char initial) {
  return {std::ranges::lower_bound(kNamesByInitial, initial, {}, initial_of),
          std::ranges::upper_bound(kNamesByInitial, initial, {}, initial_of)};
}

}  // namespace sheen::driver
