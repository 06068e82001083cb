#include "dxil/read.h"

#include "dxil/read/container.h"
#include "dxil/read/lift/lifter.h"
#include "ir/verify.h"

namespace sheen::dxil {
namespace {

void read_attributes(const bitcode::Module& source, uint32_t function, ir::EntryPoint& entry,
                     LiftedSettings& settings) {
  const uint32_t list = source.functions[function].attributes;
  if (list == 0) return;
  for (const bitcode::FunctionAttribute& attribute : source.attribute_lists[list - 1]) {
    entry.settings.wave_ops_include_helper_lanes |= attribute.key == "waveops-include-helper-lanes";
    if (attribute.key != "fp32-denorm-mode") continue;
    if (attribute.value == "preserve") settings.denormals = Denormals::Preserve;
    if (attribute.value == "ftz") settings.denormals = Denormals::FlushToZero;
  }
}

}  // namespace

LiftedSettings lift(std::string_view bytes, ir::Module& module, SourceMap& sources, Arena& source_texts,
                    Diagnostics& diagnostics) {
  const Container container(bytes, diagnostics);
  const Program program = read_program(bitcode_of(container.program()));
  const std::optional<Program> reflection = container.reflection();

  lifting::Interface interface(program, reflection ? *reflection : program, module);
  lifting::Locations locations(program, module, sources, source_texts);
  lifting::Variables variables(program, module, locations);
  lifting::Context context{program,   module,    interface,
                           locations, variables, std::vector<ir::ValueId>(program.module.variables.size())};
  module.forms.remove(ir::Form::Calls);
  for (const ir::FunctionId id : module.functions.ids()) module.functions[id].code = lifting::Lifter::lift(context, id);
  if (const std::string fault = ir::verify(module); !fault.empty()) program.input.fail(0, "{}", fault);
  container.check_digest(Severity::Error);  // Last, since any other message says more.

  LiftedSettings settings;
  read_attributes(program.module, interface.functions()[0], module.entry_points[0], settings);
  return settings;
}

}  // namespace sheen::dxil
