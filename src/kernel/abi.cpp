#include "kernel/abi.h"

#include <algorithm>

#include "dxil/layout.h"

namespace sheen::kernel {
namespace {

using namespace ir;

// The global that a handle was loaded from.
GlobalId origin(const Module& module, const Code& code, ValueId value) {
  while (is_local(value) && (code[value].op == Op::Load || code[value].op == Op::Access)) value = code[value][0];
  return module.global_of(value);
}

Binding describe(const Module& module, GlobalId id, dxil::Layouts& layouts) {
  const Types& types = module.types;
  const Global& global = module.globals[id];
  Binding binding{.name = global.name, .global = id, .resource = types.resource_of(types.innermost(global.type))};
  for (TypeId type = global.type; types[type].kind == TypeKind::Array; type = types[type].element) {
    binding.kind = BindingKind::Array;
    binding.count = static_cast<uint32_t>(std::min<uint64_t>(uint64_t{binding.count} * types[type].count, UINT32_MAX));
  }
  switch (binding.resource.kind) {
    case ResourceKind::ConstantBuffer:
    case ResourceKind::TextureBuffer: binding.size = layouts.rows.size(binding.resource.element); break;
    case ResourceKind::StructuredBuffer:
    case ResourceKind::AppendBuffer:
    case ResourceKind::ConsumeBuffer: binding.size = layouts.natural.size(binding.resource.element); break;
    default: break;
  }
  return binding;
}

}  // namespace

BindingKind heap_of(const Types& types, TypeId handle) {
  const bool is_sampler = types.resource_of(handle).kind <= ResourceKind::ComparisonSampler;
  return is_sampler ? BindingKind::SamplerHeap : BindingKind::ResourceHeap;
}

std::vector<Binding> assign_bindings(const Module& module) {
  struct Use {
    bool is_used = false;
    bool uses_counter = false;
  };
  Table<GlobalId, Use> uses(module.globals.size());
  bool uses_resource_heap = false;
  bool uses_sampler_heap = false;
  for (const Function& function : module.functions) {
    for (const Instruction& it : function.code.instructions) {
      for (const ValueId operand : it.operands()) {
        if (const GlobalId global = module.global_of(operand)) uses[global].is_used = true;
      }
      if (it.op == Op::IncrementCounter || it.op == Op::DecrementCounter) {
        if (const GlobalId global = origin(module, function.code, it[0])) uses[global].uses_counter = true;
      } else if (it.op == Op::HeapHandle) {
        const bool is_sampler = heap_of(module.types, it.type) == BindingKind::SamplerHeap;
        (is_sampler ? uses_sampler_heap : uses_resource_heap) = true;
      }
    }
  }

  std::vector<Binding> bindings;
  dxil::Layouts layouts(module);
  for (const GlobalId id : module.globals.ids()) {
    if (module.globals[id].space != Space::Resource || !uses[id].is_used) continue;
    bindings.push_back(describe(module, id, layouts));
    bindings.back().uses_counter = uses[id].uses_counter;
  }
  if (uses_resource_heap) {
    bindings.push_back({.kind = BindingKind::ResourceHeap, .name = "ResourceDescriptorHeap", .count = 0});
  }
  if (uses_sampler_heap) {
    bindings.push_back({.kind = BindingKind::SamplerHeap, .name = "SamplerDescriptorHeap", .count = 0});
  }
  return bindings;
}

}  // namespace sheen::kernel
