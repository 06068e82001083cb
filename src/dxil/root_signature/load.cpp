// Root signatures as the IR holds them.
#include "dxil/read/input.h"
#include "dxil/root_signature/root_signature.h"

namespace sheen::dxil {

std::optional<RootSignature> load_root_signature(std::string_view stored, SourceLoc loc, uint32_t minor,
                                                 Diagnostics& diagnostics, bool is_local) {
  // RTS0 begins with a small number, and no source text has three zero bytes there.
  const bool is_serialized = stored.size() >= 4 && stored.substr(1, 3) == std::string_view("\0\0\0", 3);
  if (is_serialized) return deserialize(Input(stored, diagnostics).as_part("RTS0"));
  return parse_root_signature(stored, loc, minor, diagnostics, is_local);
}

void add_tool_descriptors(RootSignature& signature, const ir::Module& module) {
  for (const ir::Global& global : module.globals) {
    const ir::Binding& binding = global.binding;
    if (!binding.is_tool) continue;
    signature.parameters.push_back(
        {.kind = binding.register_class == 'b' ? RootClause::Kind::Cbv : RootClause::Kind::Uav,
         .text = global.name,
         .register_class = binding.register_class,
         .first_register = binding.register_index.value_or(0),
         .space = binding.register_space.value_or(0)});
  }
}

}  // namespace sheen::dxil
