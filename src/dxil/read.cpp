#include "dxil/read.h"

#include "dxil/read/container.h"
#include "dxil/read/lift/lifter.h"
#include "dxil/read/lift/subobjects.h"
#include "dxil/write.h"
#include "ir/verify.h"

namespace sheen::dxil {
namespace {

void read_attributes(const bitcode::Module& source, uint32_t function, ir::EntryPoint& entry, ir::Origin& origin) {
  const uint32_t list = source.functions[function].attributes;
  if (list == 0) return;
  for (const bitcode::FunctionAttribute& attribute : source.attribute_lists[list - 1]) {
    entry.settings.wave_ops_include_helper_lanes |= attribute.key == "waveops-include-helper-lanes";
    if (attribute.key != "fp32-denorm-mode") continue;
    origin.preserves_denormals |= attribute.value == "preserve";
    origin.flushes_denormals |= attribute.value == "ftz";
  }
}

void read_origin(const Container& container, const Program& program, ir::Module& module) {
  constexpr uint32_t kFirstValidatorWithStat = 5;  // Before it, reflection is in the program itself.
  const auto contents = [&](std::string_view code) {
    const std::optional<Input> part = container.find(code);
    return part ? module.arena.copy_text(part->bytes()) : std::string_view{};
  };
  ir::Origin& origin = module.origin;
  const Node version(program, "dx.valver");
  origin.is_unvalidated = version && version[0].number() == 0;
  const uint32_t minor = origin.is_unvalidated ? kNewestValidatorMinor : version ? version[1].number() : 0;
  origin.validator_minor = std::min(minor, kNewestValidatorMinor);
  const ShaderFlags flags = declared_flags(program);
  origin.is_unoptimized = flags.has(ShaderFlag::Unoptimized);
  origin.all_resources_bound = flags.has(ShaderFlag::AllResourcesBound);
  origin.resources_may_alias = !flags.has(ShaderFlag::UavsDoNotAlias);
  origin.has_debug_module = container.find("ILDB") && Node(program, "llvm.dbg.cu");
  if (const Node state{program, "dx.viewIdState"}) origin.dependencies = module.arena.copy(state[0].elements());
  origin.reflection = contents(container.find("STAT") || minor >= kFirstValidatorWithStat ? "STAT" : "DXIL");
  origin.private_data = contents("PRIV");
  if (const std::optional<Input> part = container.find("RDAT")) lifting::read_subobjects(*part, module);
  if (module.profile.stage != ir::Stage::Library && container.find("RTS0")) {
    module.entry_points[0].root_signature = contents("RTS0");
  }
}

}  // namespace

void lift(std::string_view bytes, ir::Module& module, SourceMap& sources, Arena& source_texts, Diagnostics& diagnostics,
          LiftFor purpose) {
  const Container container(bytes, diagnostics);
  const Program program = read_program(bitcode_of(container.program()));
  const std::optional<Program> reflection = container.reflection();

  lifting::Interface interface(program, reflection ? *reflection : program, purpose, module);
  lifting::Locations locations(program, module, sources, source_texts);
  lifting::Variables variables(program, module, locations);
  lifting::Context context{program,
                           module,
                           interface,
                           locations,
                           variables,
                           std::vector<ir::ValueId>(program.module.variables.size()),
                           std::vector<bool>(program.module.variables.size()),
                           purpose};
  module.forms.remove(ir::Form::Calls);
  for (const ir::FunctionId id : module.functions.ids()) module.functions[id].code = lifting::Lifter::lift(context, id);
  interface.declare_unread_payloads();
  read_origin(container, program, module);
  for (ir::EntryPoint& entry : module.entry_points) {
    read_attributes(program.module, interface.routine(entry.function).function, entry, module.origin);
  }
  if (const std::string fault = ir::verify(module); !fault.empty()) program.input.fail(0, "{}", fault);
  container.check_digest(Severity::Error);  // Last, since any other message says more.
}

}  // namespace sheen::dxil
