#include "instrument/tools.h"

#include <algorithm>

namespace sheen::instrument {

ir::GlobalId tools_resource(ir::Module& module, std::string_view name, const ir::ResourceType& type) {
  const bool is_writable = type.access != ir::ResourceAccess::ReadOnly;
  const char letter = is_writable ? 'u' : 'b';
  uint32_t free_set = 1;  // The first has whatever names none, and the heaps.
  for (const ir::GlobalId id : module.globals.ids()) {
    const ir::Binding& old = module.globals[id].binding;
    if (old.register_space != kToolsSpace) {
      free_set = std::max(free_set, old.vulkan_set.value_or(old.register_space.value_or(0)) + 1);
    } else if (old.register_class == letter && old.register_index == 0) {
      return id;
    }
  }
  return module.globals.add({.name = module.arena.copy_text(name),
                             .space = ir::Space::Resource,
                             .type = module.types.resource(type),
                             .binding = {.register_class = letter,
                                         .register_index = 0,
                                         .register_space = kToolsSpace,
                                         .vulkan_binding = is_writable ? 0 : 1,
                                         .vulkan_set = free_set,
                                         .is_tool = true}});
}

PointerPath path_of(const ir::Module& module, const ir::Code& code, ir::ValueId pointer) {
  PointerPath path;
  for (; ir::is_local(pointer) && code[pointer].op == ir::Op::Access; pointer = code[pointer][0]) {
    path.indices.push_back(code[pointer][1]);
  }
  std::ranges::reverse(path.indices);
  path.global = module.global_of(pointer);
  return path;
}

}  // namespace sheen::instrument
