// Which resources an instruction reads and writes. The module must have been through `legalize_resources`.
#pragma once

#include <cstdint>

#include "ir/builder.h"
#include "ir/rewriter.h"

namespace sheen::instrument {

enum class AccessKind : uint8_t { Read, Write, Counter };
inline constexpr uint32_t kAccessKinds = 3;

// Where a handle comes from.
struct HandleSource {
  ir::ValueId handle;
  ir::ResourceType type;
  ir::GlobalId global;  // None for a heap.

  bool is_sampler() const { return type.kind <= ir::ResourceKind::ComparisonSampler; }
};

struct ResourceUse {
  HandleSource source;
  AccessKind kind;
};

constexpr bool follows_pointer(ir::Op op) {
  return op == ir::Op::Load || op == ir::Op::Store || ir::info(op).rule == ir::Rule::Atomic;
}

// An atomic is a write, and asking for a size is nothing. Tools' own resources are left out.
SmallVector<ResourceUse, 4> resource_uses(const ir::Module& module, const ir::Code& code, const ir::Instruction& it);

// Computes the handle's index in its heap, or in its array as if that were flat.
ir::ValueId element_index(ir::Builder& builder, const ir::Rewriter& copies, const ir::Code& code,
                          const HandleSource& source);

}  // namespace sheen::instrument
