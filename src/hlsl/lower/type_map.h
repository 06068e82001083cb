// The IR's type for each of HLSL's.
#pragma once

#include <vector>

#include "base/diagnostics.h"
#include "base/small_vector.h"
#include "hlsl/language.h"
#include "hlsl/syntax/spirv_types.h"
#include "hlsl/syntax/tree.h"
#include "ir/module.h"

namespace sheen::hlsl::lowering {

// A patch is an array, and an enum is its underlying scalar. A stream, a string or a heap's element is its u32 index.
class TypeMap {
 public:
  TypeMap(const Program& program, const LanguageOptions& options, ir::Module& module);

  ir::TypeId declared(const Type* type);
  ir::TypeId value(const Type* type) { return module_.types.value_type(declared(type)); }
  // A field of a struct, or a member of a cbuffer.
  ir::Field field(const VariableDeclaration& variable);
  // For a resource that no code uses: engines declare many, and mapping their structs is costly.
  ir::TypeId without_contents(const Type* type);
  ir::TypeId empty_struct();
  // For DXIL, DXC disregards the orientation in `StructuredBuffer<row_major float4x4>`.
  bool ignores_orientation(const Type* object) const;
  ir::Normalization normalization(const Type* object) const;

  // A `vk::ext_type`, which a call defines. This and the other types of inline SPIR-V are in spirv_declarations.cpp.
  ir::TypeId numbered_spirv_type(uint32_t number);

 private:
  struct KnownSpirvType {
    const SpirvType* type;
    std::optional<uint32_t> number;
    ir::TypeId id;
  };

  ir::TypeId spirv(const SpirvType& type);
  ir::TypeId pointee(const Type* type);
  ir::SpirvTypeOperand spirv_operand(const TemplateArgument& argument);
  ir::TypeId structure(const StructDeclaration& declaration);
  ir::TypeId object(const Type* type);
  std::span<const ir::BitField> bit_fields(const StructDeclaration& declaration, uint32_t unit);

  const LanguageOptions& options_;
  ir::Module& module_;
  std::vector<ir::TypeId> structs_;  // By StructDeclaration::index.
  ir::TypeId empty_struct_;
  std::vector<KnownSpirvType> spirv_types_;
};

// Stops at a type that is too large to handle part by part.
void require_expandable(Diagnostics& diagnostics, SourceLoc loc, const Type* type);
// A base class has its struct's name.
std::string_view field_name(const VariableDeclaration& field);
// One field for each of the IR's: of bit-fields that share a storage unit, the first.
SmallVector<const VariableDeclaration*> storage_units(const StructDeclaration& declaration);

}  // namespace sheen::hlsl::lowering
