#include "driver/compile.h"

#include <algorithm>
#include <array>
#include <new>
#include <optional>

#include "driver/arguments.h"
#include "driver/binding_table.h"
#include "driver/checkpoint.h"
#include "driver/container_edits.h"
#include "driver/float_environment.h"
#include "driver/large_stack.h"
#include "driver/observer.h"
#include "driver/option_table.h"
#include "driver/output_text.h"
#include "driver/pass_table.h"
#include "driver/recompile.h"
#include "driver/reflect.h"
#include "driver/response_files.h"
#include "driver/sarif.h"
#include "driver/shared_work.h"
#include "driver/unmarked_files.h"
#include "driver/words.h"
#include "dxil/link.h"
#include "dxil/read.h"
#include "dxil/reflect.h"
#include "dxil/root_signatures.h"
#include "hlsl/front_end.h"
#include "hlsl/preprocess/print.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "kernel/intel/compile.h"
#include "kernel/intel/zebin.h"
#include "kernel/opencl/write.h"

namespace sheen {
namespace driver {
namespace {

template <class Word>
std::string as_bytes(const std::vector<Word>& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word)};
}

constexpr uint32_t kFirstModelWithPayloadQualifiers = 7;  // By default. The one before can ask for them.

hlsl::LanguageOptions language_options(const Options& options) {
  hlsl::LanguageOptions language;
  language.profile = options.preprocess.target.profile;
  language.entry_point = options.entry_point;
  language.version = options.preprocess.target.language_version;
  language.is_vulkan = options.target == Target::Spirv;
  language.is_universal_spirv = options.spirv.environment == spirv::Environment::Universal15;
  language.is_kernel = is_kernel(options.target);
  language.keeps_unused_resources = language.is_vulkan && options.spirv.preserve_bindings;
  language.has_native_16bit = options.has_native_16bit;
  language.is_row_major = options.is_row_major;
  language.has_raw_rows = options.has_raw_rows;
  language.is_ieee_strict = options.is_ieee_strict;
  language.is_legacy_compatible = options.is_legacy_compatible;
  language.has_debug_info = language.is_vulkan ? options.spirv.debug.is_rich : options.dxil.debug.has_module;
  language.precise_semantics = options.precise_semantics;
  language.exports = options.exports;
  language.exports_shaders_only = options.exports_shaders_only;
  language.exports_by_default = options.exports_by_default;
  language.has_payload_qualifiers =
      options.target == Target::Dxil && !options.disables_payload_qualifiers &&
      (options.enables_payload_qualifiers || language.profile.minor >= kFirstModelWithPayloadQualifiers);
  return language;
}

// A lifted module is written as it was read, unless an option says otherwise.
void adopt_origin(const ir::Origin& origin, Options& options) {
  dxil::Options& dxil = options.dxil;
  if (origin.preserves_denormals || origin.flushes_denormals) {
    dxil.denormals = origin.preserves_denormals ? dxil::Denormals::Preserve : dxil::Denormals::FlushToZero;
    options.spirv.denormals = static_cast<spirv::Denormals>(dxil.denormals);
    options.cpu.denormals = origin.preserves_denormals ? kernel::Denormals::Preserve : kernel::Denormals::Flush;
  }
  if (!origin.validator_minor) return;
  const auto names_validator = [](const GivenOption& given) { return given.name == "validator-version"; };
  if (std::ranges::none_of(options.given, names_validator)) {
    dxil.validator_minor = *origin.validator_minor;
    dxil.is_for_validator = !origin.is_unvalidated;
  }
  dxil.optimize &= !origin.is_unoptimized;
  dxil.all_resources_bound |= origin.all_resources_bound;
  dxil.resources_may_alias |= origin.resources_may_alias;
  dxil.strip_reflection |= origin.reflection.empty();
  if (origin.has_debug_module && !dxil.debug.has_module && !options.strips_debug && options.target == Target::Dxil) {
    dxil.debug.has_module = dxil.debug.is_embedded = true;
  }
  // Its compiler has optimised it as far as its author wanted. A kernel has a different machine to suit.
  options.is_optimizing &= is_kernel(options.target);
}

// One run, from arguments to result. It holds the source text for as long as diagnostics point into it.
class Compilation {
 public:
  Compilation(FileSource& files, const Extras& extras, bool is_command)
      : files_(files), extras_(extras), is_command_(is_command), lists_by_default_(is_command) {}

  Compilation& with_source(std::string_view source, DebugPlace debug_place) {
    given_source_ = source;
    invocation_ = {true, debug_place};
    return *this;
  }

  Compilation& with_libraries(std::span<const LinkInput> libraries) {
    libraries_.assign(libraries.begin(), libraries.end());
    return with_source("", DebugPlace::Container);
  }

  CompileResult run(std::span<const std::string_view> arguments) {
    const DefaultFloatEnvironment float_environment;
    try {
      read_arguments(arguments);
      if (diagnostics_.has_errors()) {
        result_.has_bad_arguments = true;
        options_.diagnostics_path.clear();  // -Fe may have taken the source's name for its own.
      } else {
        act();
      }
    } catch (const CompileAborted&) {
      // The reason is among the diagnostics.
    } catch (const ir::TooLarge& excess) {
      diagnostics_.error(excess.loc, "{}", excess.message);
    } catch (const std::bad_alloc&) {
      diagnostics_.error({}, "out of memory");
    }
    list_dependencies();
    result_.succeeded = !diagnostics_.has_errors();
    result_.diagnostics = diagnostics_text(wants_color()) + time_report_;
    if (result_.succeeded) {
      add_outputs();
    } else {
      for (std::string* output : {&result_.object, &result_.reflection, &result_.hash, &result_.root_signature})
        output->clear();
      result_.pdb = {};
      result_.files.clear();
    }
    if (!options_.diagnostics_path.empty())
      add_text(FileRole::Diagnostics, options_.diagnostics_path, diagnostics_text(false));
    result_.asks_for_wide_text = options_.encoding != Encoding::Utf8;
    return std::move(result_);
  }

 private:
  void read_arguments(std::span<const std::string_view> arguments) {
    const std::vector<std::string> expanded =
        invocation_.has_source ? std::vector<std::string>(arguments.begin(), arguments.end())
                               : expand_response_files(arguments, files_, result_.dependencies, diagnostics_);
    options_ = parse_arguments(expanded, files_, diagnostics_, invocation_);
    if (diagnostics_.has_errors()) return;
    if (invocation_.has_source) {
      source_files_ = &memory_files_.emplace(&files_);
      memory_files_->add(options_.input, std::string(given_source_));
    }
    if (options_.action == Action::Recompile) {
      const std::string_view recorded = read_input();
      source_files_ = &memory_files_.emplace();
      options_ = options_to_recompile(recorded, expanded, options_, *memory_files_, diagnostics_);
    } else if (options_.action == Action::Compile && options_.input_is_ir()) {
      resume(expanded);
    }
    if (options_.encoding != Encoding::Utf8)
      source_files_ = &unmarked_files_.emplace(*source_files_, options_.encoding);
  }

  void add_text(FileRole role, const std::string& path, std::string text) {
    const Encoding encoding = options_.encoding;
    if (encoding != Encoding::Utf8) text = std::string(byte_order_mark(encoding)) + encode(text, encoding);
    result_.files.push_back({path, std::move(text), role});
  }

  bool wants_color() const {
    if (options_.coloring != Coloring::Auto) return options_.coloring == Coloring::Always;
    return !diagnostics_.list().empty() && extras_.shows_color != nullptr && extras_.shows_color();
  }

  std::string diagnostics_text(bool has_color) const {
    if (options_.writes_sarif) return sarif_text(diagnostics_, sources_);
    return diagnostics_.render(sources_, {options_.diagnostic_format, options_.shows_warning_options, has_color});
  }

  void act() {
    if (extras_.shared && !extras_.shared->begin_compile(options_)) extras_.shared = nullptr;
    switch (options_.action) {
      case Action::Help: result_.text = help_text(); return;
      case Action::OptHelp: result_.text = opt_help_text(); return;
      case Action::ListPasses: result_.text = pass_list_text(); return;
      case Action::Version: result_.text = "sheen " SHEEN_VERSION "\n"; return;
      case Action::Preprocess:
        return add_text(FileRole::Preprocessed, options_.preprocessed_path, hlsl::print_preprocessed(open_source()));
      case Action::ListDependencies: return read_to_end(open_source());
      case Action::Dump: return dump();
      case Action::Reflect: return reflect();
      case Action::CompileRootSignature: return compile_root_signature();
      case Action::Recompile:
      case Action::Compile: return compile();
    }
  }

  hlsl::Preprocessor& open_source() {
    auto* earlier = extras_.shared ? &extras_.shared->begin_source(sources_) : nullptr;
    hlsl::Preprocessor& preprocessor =
        preprocessor_.emplace(options_.preprocess, *source_files_, sources_, diagnostics_, earlier);
    preprocessor.open(options_.input);
    return preprocessor;
  }

  static void read_to_end(hlsl::Preprocessor& preprocessor) {
    std::array<hlsl::Token, 256> batch;
    do {
      preprocessor.read(batch);
    } while (batch[0].kind != hlsl::TokenKind::End);
  }

  void compile() {
    result_.needs_sheen_run = options_.target == Target::Cpu && extras_.back_end == nullptr && !options_.stop_after;
    if (result_.needs_sheen_run) diagnostics_.fatal({}, "--target cpu needs the program sheen-run");
    Observer observer(options_, result_, diagnostics_, sources_, extras_.probe);
    ir::Module module;
    read_module(module, observer);
    adopt_origin(module.origin, options_);
    observer.after_pass(kAfterLowering, module);
    if (diagnostics_.has_errors()) return;

    const bool is_known = extras_.shared && extras_.shared->knows_source(module, options_, diagnostics_);
    const Progress progress = is_known ? Progress{} : run_passes(module, observer);
    if (diagnostics_.has_errors()) return;
    result_.text += progress.report;
    if (options_.stop_after) return stop(module, progress);

    write(module);
    observer.after_phase("write");
    if (options_.times_passes) time_report_ = observer.time_report();
  }

  void stop(ir::Module& module, const Progress& progress) {
    const std::string point = options_.stop_after.value_or("");
    const bool is_kernel_form = point == kThreadForm || point == kPacketForm;
    if (is_kernel_form && !is_kernel(options_.target)) diagnostics_.fatal({}, "the {} form needs --target cpu", point);
    if (is_kernel_form) return print_kernel(module);
    if (find_pass(point) != nullptr && !progress.has_stopped && !options_.passes) {
      diagnostics_.fatal({}, "this compile ran '{}' {}; --print-after all shows what it ran", point,
                         options_.stop_count == 1 ? "not once" : format("fewer than {} times", options_.stop_count));
    }
    if (options_.object_path.empty()) {
      result_.text += ir::print(module);
      return;
    }
    Checkpoint next{options_.lasting_arguments, {}, target_name(), progress.steps, checkpoint_.sources,
                    checkpoint_.digest};
    for (const PassRequest& request : std::span(options_.requests).subspan(progress.requests_done))
      next.passes.push_back('-' + request.spelling);
    if (next.steps.empty()) next.steps = checkpoint_.steps;
    if (next.sources.empty()) {
      next.sources = preprocessor_ ? preprocessor_->paths_read() : std::vector{options_.input};
      next.digest = digest_of_files(next.sources, files_);
    }
    result_.files.push_back({options_.object_path, checkpoint_text(next, ir::print(module, {.locations = true}))});
  }

  std::string target_name() const { return std::string(kTargetNames[static_cast<size_t>(options_.target)]); }

  // Adds what IR text recorded when it was saved to the arguments, unless they repeat it.
  void resume(std::vector<std::string> arguments) {
    read_input();
    decode_text(options_.input, input_.bytes, diagnostics_);
    checkpoint_ = parse_checkpoint(input_.bytes);
    if (checkpoint_.target.empty()) return;
    const bool is_repeated = options_.lasting_arguments == checkpoint_.arguments;
    const bool adds_passes = !options_.requests.empty();
    const ptrdiff_t first = arguments[0] == "opt" ? 1 : 0;
    arguments.insert(arguments.begin() + first, checkpoint_.passes.begin(), checkpoint_.passes.end());
    if (!is_repeated)
      arguments.insert(arguments.begin() + first, checkpoint_.arguments.begin(), checkpoint_.arguments.end());
    options_ = parse_arguments(arguments, files_, diagnostics_, invocation_);
    if (adds_passes || checkpoint_.target != target_name()) checkpoint_.steps.clear();  // It is another pipeline.
  }

  // Reads the files that a checkpoint's locations point into. If they have changed, nothing has a location.
  bool restore_sources() {
    if (checkpoint_.sources.empty()) return true;
    const std::string& path = checkpoint_.sources[0];
    if (digest_of_files(checkpoint_.sources, files_) != checkpoint_.digest) {
      if (!options_.dxil.debug.has_name() && !options_.spirv.debug.is_wanted()) return false;
      diagnostics_.fatal({}, "debug information needs '{}' and its includes as they were when the compile stopped",
                         path);
    }
    options_.input = path;
    File file;
    files_.read(path, file);
    if (ir::Module scratch; dxil::is_container(file.bytes)) {
      dxil::lift(file.bytes, scratch, sources_, source_texts_, diagnostics_);
    } else if (options_.input_is_ir()) {
      sources_.add_file(path, source_texts_.copy_text(file.bytes));
    } else {
      read_to_end(open_source());
    }
    return true;
  }

  void print_kernel(ir::Module& module) {
    constexpr uint32_t kReadableLanes = 4;
    const bool wants_packets = options_.stop_after == kPacketForm;
    if (options_.target == Target::Cpu) {
      kernel::Program program = kernel::lower(module, options_.cpu, diagnostics_);
      if (wants_packets) kernel::packetize(module, program, kReadableLanes, diagnostics_);
    } else {
      if (wants_packets && options_.gpu.simd == 0) diagnostics_.fatal({}, "this target has packets only with --simd");
      kernel::opencl::prepare(module, options_.cpu, wants_packets ? options_.gpu.simd : 0, diagnostics_);
    }
    result_.text += kernel::print_code(module);
  }

  // Microsoft's validator refuses the tools' space in a root signature, and Sheen signs nothing that it refuses.
  void withhold_tools_root_signature(const ir::Module& module) {
    const auto is_tool = [](const ir::Global& global) { return global.binding.is_tool; };
    if (module.profile.stage == ir::Stage::Library || std::ranges::none_of(module.globals, is_tool) ||
        module.entry_points.empty() || !module.entry_points[0].root_signature ||
        !options_.new_root_signature_path.empty()) {
      return;
    }
    const bool was_stripped = std::exchange(options_.dxil.strip_root_signature, true);
    if (was_stripped || !options_.root_signature_path.empty() || options_.extracts_root_signature) return;
    diagnostics_.warning(Warning::Unnamed, {},
                         "the root signature is left out, since it now binds the tools' space, which the validator "
                         "refuses; -Frs FILE writes it");
  }

  void write(ir::Module& module) {
    if (options_.target == Target::Dxil) withhold_tools_root_signature(module);
    if (extras_.back_end != nullptr && extras_.back_end->target() == options_.target) {
      KernelFiles kernel = extras_.back_end->finish(module, options_, diagnostics_);
      result_.object = std::move(kernel.object);
      header_ = std::move(kernel.header);
      return;
    }
    if (options_.target == Target::Intel) {
      kernel::intel::Binary binary =
          kernel::intel::compile(module, options_.cpu, options_.gpu, wants_listing(), diagnostics_);
      result_.object = std::move(binary.bytes);
      listing_ = std::move(binary.assembly);
    } else if (options_.target == Target::OpenCl) {
      const kernel::Program program = kernel::opencl::prepare(module, options_.cpu, options_.gpu.simd, diagnostics_);
      kernel::opencl::Dialect plain;
      result_.object = as_bytes(kernel::opencl::write(module, program, plain, diagnostics_));
    } else if (options_.target == Target::Spirv) {
      if (options_.spirv.debug.is_wanted()) options_.spirv.provenance = &record_provenance();
      write_once(module, [&] { return as_bytes(spirv::write(module, options_.spirv, diagnostics_)); });
    } else {
      write_container(module);
      if (!diagnostics_.has_errors()) edit_container(result_, options_, !is_command_, files_, diagnostics_);
    }
    if (!diagnostics_.has_errors()) write_texts();
  }

  template <class Write>
  void write_once(const ir::Module& module, Write write) {
    result_.object = extras_.shared ? extras_.shared->object_of(module, options_, diagnostics_, write) : write();
  }

  const Provenance& record_provenance() {
    std::vector<SourceText> files = sources_.texts();
    if (!checkpoint_.sources.empty()) files.pop_back();  // The IR's own text.
    std::erase_if(files,
                  [&](const SourceText& file) { return file.name.starts_with('<') && file.name != options_.input; });
    return provenance_.emplace(Provenance{sources_, "sheen " SHEEN_VERSION, std::move(files), options_.given});
  }

  void write_container(ir::Module& module) {
    dxil::Options options = options_.dxil;
    if (options.debug.has_name()) options.provenance = &record_provenance();
    // Reflection that goes elsewhere is written, copied, and only then stripped.
    options.strip_reflection &= is_command_ && options_.reflection_path.empty() && !options.debug.has_only_source;
    write_once(module, [&] { return as_bytes(dxil::write(module, options, diagnostics_)); });
    if (options_.links && !diagnostics_.has_errors())
      result_.object = dxil::restore_reflection(result_.object, libraries_, diagnostics_);
    if (diagnostics_.has_errors() || !options.debug.has_name()) return;
    dxil::DebugFiles files =
        dxil::separate_debug_files(result_.object, options.debug, *options.provenance, diagnostics_);
    result_.object = std::move(files.container);
    if (!files.pdb_path.empty()) result_.files.push_back({files.pdb_path, files.pdb, FileRole::Pdb});
    result_.pdb = {std::move(files.pdb_name), std::move(files.pdb), FileRole::Pdb};
  }

  void compile_root_signature() {
    hlsl::Preprocessor& preprocessor = open_source();
    read_to_end(preprocessor);
    const std::string& name =
        options_.root_signature_macro.empty() ? options_.entry_point : options_.root_signature_macro;
    const std::optional<hlsl::MacroText> macro = preprocessor.macro_text(name);
    if (!macro)
      diagnostics_.fatal({}, "the macro '{}' is not defined; -E names the one that holds the root signature", name);
    result_.object =
        dxil::compile_root_signature(macro->text, macro->loc, options_.dxil.root_signature_minor, diagnostics_);
    result_.root_signature = result_.object;
    if (!options_.header_path.empty()) header_ = header_text(options_.header_variable, result_.object, "");
  }

  void reflect() {
    std::string_view object = options_.links ? "" : read_input();
    const bool is_compiled =
        dxil::is_container(object) || spirv::is_module(object) || dxil::is_pdb(object) || kernel::intel::is_elf(object);
    if (!is_compiled && options_.profile) {
      if (!options_.links) result_.dependencies.pop_back();  // The preprocessor lists it.
      lists_by_default_ = options_.dxil.strip_reflection = false;
      compile();
      object = result_.object;
    }
    if (diagnostics_.has_errors()) return;
    result_.text += to_json(reflect_object(object, diagnostics_));
  }

  void dump() {
    result_.object = read_input();
    if (dxil::is_pdb(result_.object)) result_.object = dxil::container_of_pdb(result_.object, diagnostics_);
    if (!dxil::is_container(result_.object) && !spirv::is_module(result_.object)) {
      diagnostics_.fatal({}, "'{}' is neither a DXIL container nor a SPIR-V module", options_.input);
    }
    lists_by_default_ = options_.wanted_root_signature_path.empty() && options_.root_signature_path.empty() &&
                        options_.reflection_path.empty() && options_.hash_path.empty() && options_.private_path.empty();
    const bool needs_parts = !lists_by_default_ || options_.extracts_root_signature ||
                             !options_.new_root_signature_path.empty() || !options_.new_private_path.empty();
    if (needs_parts || dxil::is_container(result_.object))
      edit_container(result_, options_, false, files_, diagnostics_);
    if (!diagnostics_.has_errors()) write_texts();
  }

  bool prints_listing() const {
    return lists_by_default_ && options_.header_path.empty() && options_.object_path.empty() &&
           options_.dxil.debug.path.empty() && options_.listing_path.empty() && options_.private_path.empty();
  }
  bool wants_listing() const { return prints_listing() || !options_.listing_path.empty(); }

  // The object's listing and its header. Only sheen-run lists SPIR-V, and a header does without.
  void write_texts() {
    if (options_.extracts_root_signature) {
      header_ = header_text(options_.header_variable, result_.object, "");
      return;
    }
    const bool is_dxil = dxil::is_container(result_.object);
    const bool has_header = !options_.header_path.empty();
    if (options_.target != Target::Intel && (wants_listing() || (has_header && is_dxil))) {
      result_.needs_sheen_run = !is_dxil && extras_.list_spirv == nullptr;
      if (result_.needs_sheen_run) diagnostics_.fatal({}, "a listing of SPIR-V needs the program sheen-run");
      listing_ = (is_dxil ? dxil::listing : extras_.list_spirv)(result_.object, diagnostics_);
    }
    if (prints_listing()) result_.text += listing_ + '\n';
    if (has_header) header_ = header_text(options_.header_variable, result_.object, is_dxil ? listing_ : "");
  }

  Progress run_passes(ir::Module& module, Observer& observer) {
    const PipelineOptions pipeline{
        .target = options_.target,
        .is_optimizing = options_.is_optimizing,
        .is_ieee_strict = options_.is_ieee_strict,
        .observer = &observer,
        .tolerates_failed_unroll = options_.language_version == kLegacyLanguage,
        .requests = options_.requests,
        .stop_after = options_.stop_after ? *options_.stop_after : std::string_view{},
        .stop_count = options_.stop_count,
        .steps_done = checkpoint_.steps,
        .sources = &sources_,
        .dxil = &options_.dxil,
        .has_hardware_rays = options_.gpu.has_hardware_rays,
    };
    const bool stops_at_once = options_.stop_after == "" || options_.stop_after == kAfterLowering;
    if (!options_.passes) return stops_at_once ? Progress{} : optimize(module, pipeline, diagnostics_);
    run_listed_passes(*options_.passes, module, pipeline, diagnostics_);
    if (!options_.stop_after && !diagnostics_.has_errors()) check_ready_to_write(module, options_.target, diagnostics_);
    return {};
  }

  void read_module(ir::Module& module, Observer& observer) {
    if (options_.links) return read_libraries(module);
    if (options_.input_is_ir()) return read_ir(module);
    // An ordinary compile does not pay for reading its source twice.
    const bool may_lift = !options_.profile || is_kernel(options_.target) || !options_.requests.empty() ||
                          options_.input.ends_with(".dxil");
    if (may_lift) {
      const std::string_view bytes = read_input();
      if (dxil::is_container(bytes)) return read_container(bytes, module);
      result_.dependencies.pop_back();  // The preprocessor lists it.
    }
    if (!options_.profile) diagnostics_.fatal({}, kNoProfile);
    read_hlsl(module, observer);
  }

  void read_libraries(ir::Module& module) {
    for (std::string_view names = invocation_.has_source ? "" : std::string_view(options_.input); !names.empty();) {
      const std::string_view name = take_word(names, ';');
      if (!name.empty()) libraries_.push_back({name, source_texts_.copy_text(read_file(std::string(name)))});
    }
    const dxil::LinkTarget target{options_.profile.value_or(ir::Profile{}), options_.entry_point, options_.exports,
                                  options_.exports_shaders_only};
    check_profile(target.profile);
    dxil::link(libraries_, target, module, sources_, source_texts_, diagnostics_);
  }

  void read_container(std::string_view bytes, ir::Module& module) {
    using enum dxil::LiftFor;
    const dxil::LiftFor purpose = options_.target != Target::Dxil ? AnyTarget
                                  : extras_.is_validating         ? Validator
                                                                  : Dxil;
    dxil::lift(bytes, module, sources_, source_texts_, diagnostics_, purpose);
  }

  void read_hlsl(ir::Module& module, Observer& observer) {
    hlsl::LanguageOptions language = language_options(options_);
    language.has_debug_info |= extras_.probe != nullptr;
    hlsl::Preprocessor& preprocessor = open_source();
    hlsl::Program own;
    if (!extras_.shared) hlsl::parse(preprocessor, preprocessor.identifiers(), language, own, diagnostics_);
    const hlsl::Program& program =
        extras_.shared ? extras_.shared->parse(preprocessor, options_, language, diagnostics_) : own;
    observer.after_phase("preprocess, parse and check");
    if (!diagnostics_.has_errors()) check_profile(language.profile);
    if (diagnostics_.has_errors()) return;
    hlsl::lower(program, language, module, diagnostics_);
    if (options_.target == Target::Dxil) bind_from_table(preprocessor, module);

    if (options_.root_signature_macro.empty() || options_.target == Target::Spirv) return;
    const std::optional<hlsl::MacroText> signature = preprocessor.macro_text(options_.root_signature_macro);
    if (!signature) return;
    if (language.profile.stage == ir::Stage::Library && options_.target == Target::Dxil) return;
    for (ir::EntryPoint& entry_point : module.entry_points) {
      entry_point.root_signature = module.arena.copy_text(signature->text);
      entry_point.root_signature_loc = signature->loc;
    }
  }

  void bind_from_table(hlsl::Preprocessor& preprocessor, ir::Module& module) {
    if (const std::string& name = options_.binding_table_macro; !name.empty()) {
      const std::optional<hlsl::MacroText> macro = preprocessor.macro_text(name);
      if (!macro) diagnostics_.fatal({}, "the macro '{}', which should hold the binding table, is not defined", name);
      apply_binding_table(macro->text, macro->loc, false, module, diagnostics_);
    } else if (const std::string& path = options_.binding_table_path; !path.empty()) {
      const std::string_view table =
          source_texts_.copy_text(read_text_file(path, "binding table", files_, diagnostics_));
      result_.dependencies.push_back(path);
      apply_binding_table(table, sources_.add_file(path, table), true, module, diagnostics_);
    }
  }

  void check_profile(ir::Profile profile) {
    const bool is_library = profile.stage == ir::Stage::Library;
    if (is_library && is_kernel(options_.target)) return;
    if (options_.enables_payload_qualifiers && profile.minor + 1 < kFirstModelWithPayloadQualifiers) {
      diagnostics_.error({}, "-enable-payload-qualifiers needs Shader Model 6.6");
    } else if (profile.minor > kNewestShaderModel) {
      diagnostics_.error({}, "there is no Shader Model 6.{}; the newest is 6.{}", profile.minor, kNewestShaderModel);
    }
  }

  std::string_view read_input() { return read_file(options_.input); }

  // The bytes last until the next call.
  std::string_view read_file(const std::string& path) {
    if (const std::error_code error = source_files_->read(path, input_)) {
      diagnostics_.fatal({}, "cannot read '{}': {}", path, error.message());
    }
    result_.dependencies.push_back(path);
    return input_.bytes;
  }

  void read_ir(ir::Module& module) {
    const std::string_view path = source_texts_.copy_text(options_.input);
    const bool has_sources = restore_sources();
    ir::parse(input_.bytes, has_sources ? sources_.add_file(path, input_.bytes) : SourceLoc{}, module, diagnostics_);
    if (diagnostics_.has_errors()) return;
    if (options_.profile) module.profile = *options_.profile;
    const std::string fault = options_.stop_after ? ir::verify(module) : ir::verify_shader(module);
    if (!fault.empty()) diagnostics_.fatal({}, "'{}' is not valid IR: {}", path, fault);
    check_profile(module.profile);
  }

  void list_dependencies() {
    if (!preprocessor_) return;
    const std::vector<std::string> paths = preprocessor_->paths_read();
    result_.dependencies.insert(result_.dependencies.begin(), paths.begin(), paths.end());
    for (size_t i = 1; options_.lists_includes && i < paths.size(); ++i) result_.text += paths[i] + '\n';
  }

  void add_outputs() {
    std::vector<OutputFile>& files = result_.files;
    if (!result_.object.empty() && !options_.object_path.empty())
      files.push_back({options_.object_path, result_.object});
    if (!result_.object.empty() && !options_.header_path.empty())
      add_text(FileRole::Header, options_.header_path, header_);
    if (!result_.root_signature.empty() && !options_.root_signature_path.empty())
      files.push_back({options_.root_signature_path, result_.root_signature, FileRole::RootSignature});
    if (!listing_.empty() && !options_.listing_path.empty())
      add_text(FileRole::Listing, options_.listing_path, listing_);
    if (result_.dependencies.empty()) return;
    if (!options_.depfile_path.empty()) {
      files.push_back(
          {options_.depfile_path, depfile_text(make_targets(), result_.dependencies), FileRole::Dependencies});
    } else if (options_.action == Action::ListDependencies) {
      result_.text += depfile_text(make_targets(), result_.dependencies);
    }
  }

  std::vector<std::string> make_targets() const {
    if (options_.action == Action::Preprocess) return {options_.preprocessed_path};
    std::vector<std::string> targets{options_.object_path, options_.header_path, options_.listing_path};
    std::erase(targets, "");
    if (targets.empty()) targets.push_back(options_.input);
    return targets;
  }

  FileSource& files_;
  FileSource* source_files_ = &files_;  // Or one of these two, which stand before it.
  std::optional<MemoryFiles> memory_files_;
  std::optional<UnmarkedFiles> unmarked_files_;
  std::string_view given_source_;
  std::vector<LinkInput> libraries_;
  Invocation invocation_;
  Extras extras_;
  bool is_command_;  // Otherwise a program takes the result, with every part that it may want.
  bool lists_by_default_;
  Options options_;
  SourceMap sources_;
  Diagnostics diagnostics_;
  std::optional<hlsl::Preprocessor> preprocessor_;
  File input_;  // Unless the preprocessor reads it.
  Arena source_texts_;
  Checkpoint checkpoint_;
  std::optional<Provenance> provenance_;
  std::string header_;
  std::string listing_;
  std::string time_report_;
  CompileResult result_;
};

}  // namespace

CompileResult compile(std::span<const std::string_view> arguments, FileSource& files, KernelBackEnd& back_end) {
  return Compilation(files, {&back_end}, false).run(arguments);
}

CompileResult compile(std::span<const std::string_view> arguments, FileSource& files, SharedWork& shared) {
  return with_large_stack(files,
                          [&](FileSource& own) { return Compilation(own, {.shared = &shared}, false).run(arguments); });
}

CompileResult compile(std::span<const std::string_view> arguments, FileSource& files, const Extras& extras) {
  return Compilation(files, extras, false).run(arguments);
}

CompileResult compile_command(std::span<const std::string_view> arguments, FileSource& files, const Extras& extras) {
  return Compilation(files, extras, true).run(arguments);
}

}  // namespace driver

CompileResult compile(std::span<const std::string_view> arguments, FileSource& files) {
  return driver::with_large_stack(files,
                                  [&](FileSource& own) { return driver::Compilation(own, {}, false).run(arguments); });
}

CompileResult link(std::span<const LinkInput> libraries, std::span<const std::string_view> arguments) {
  std::vector<std::string_view> all{"-link"};
  all.insert(all.end(), arguments.begin(), arguments.end());
  MemoryFiles none;
  return driver::with_large_stack(
      none, [&](FileSource& own) { return driver::Compilation(own, {}, false).with_libraries(libraries).run(all); });
}

CompileResult compile_source(std::string_view source, std::span<const std::string_view> arguments, FileSource& includes,
                             DebugPlace debug_place) {
  return driver::with_large_stack(includes, [&](FileSource& own) {
    return driver::Compilation(own, {}, false).with_source(source, debug_place).run(arguments);
  });
}

}  // namespace sheen
