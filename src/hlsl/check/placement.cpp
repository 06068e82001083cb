#include "hlsl/check/placement.h"

#include <algorithm>
#include <charconv>

#include "base/small_vector.h"
#include "base/text.h"
#include "hlsl/builtins/objects.h"
#include "hlsl/check/builtins.h"
#include "hlsl/check/type_facts.h"

namespace sheen::hlsl {
namespace {

constexpr uint32_t kHighestTarget = 7;
constexpr uint32_t kRowSize = 16;

// As in Direct3D 9, textures and samplers may use each other's letters.
bool takes_register(const Type* resource, char letter) {
  const char own = register_letter(resource);
  const bool is_sampled = own == 's' || (own == 't' && info(resource->object).is_texture());
  return letter == own || (is_sampled && (letter == 's' || letter == 't'));
}

void check_register(Context& context, const VariableDeclaration& variable, const Register& binding) {
  const Type* type = variable.type->innermost();
  const bool is_bound = type->is(TypeKind::Object) && is_resource(type);
  if (is_bound && binding.letter != 0 && !takes_register(type, binding.letter)) {
    context.error(binding.loc, "'{}' needs a '{}' register, not '{}'", describe(type), register_letter(type),
                  binding.letter);
  } else if (type->is_numeric() && (binding.letter == 't' || binding.letter == 'u' || binding.letter == 's')) {
    context.error(binding.loc, "'{}' is a constant, so it needs a 'c' register, not '{}'", variable.text(),
                  binding.letter);
  } else if (type->is_numeric() && binding.space && variable.storage == Storage::Uniform) {
    context.error(binding.loc, "a constant cannot have a register space");
  }
}

void check_offset_in_row(Context& context, const VariableDeclaration& variable, uint32_t offset) {
  const Type* type = variable.type;
  const bool is_small = type->is(TypeKind::Scalar) || type->is(TypeKind::Vector) || type->is(TypeKind::Enum);
  if (offset == 0 || type->is_error() || (is_small && offset + size_of(type) <= kRowSize)) return;
  if (is_small) {
    context.error(variable.loc, "at this offset, '{}' would cross the end of its row", variable.text());
  } else {
    context.error(variable.loc, "'{}' must start a row, as every array, matrix and struct does", variable.text());
  }
}

}  // namespace

void check_semantic(Context& context, Identifier* semantic, SourceLoc loc) {
  constexpr std::string_view kTarget = "SV_Target";
  const std::string_view text = semantic->text;
  uint32_t index = 0;
  if (text.starts_with(kTarget)) std::from_chars(text.data() + kTarget.size(), text.data() + text.size(), index);
  if (index > kHighestTarget) context.error(loc, "the highest index of '{}' is {}", kTarget, kHighestTarget);
  if (text == "VFACE") context.warning(Warning::IgnoredAttributes, loc, "'VFACE' means nothing; use 'SV_IsFrontFace'");

  const Binding* found = semantic->binding ? context.names.find(context.at.scope, semantic) : nullptr;
  const auto* variable = found ? as<VariableDeclaration>(found->declaration) : nullptr;
  if (variable && variable->storage >= Storage::Static && variable->type->is(TypeKind::Scalar) &&
      !info(variable->type->scalar).is_float()) {
    context.warning(Warning::SemanticCollision, loc, "'{0}' is a semantic here; a bit-field's width would be '({0})'",
                    text);
  }
}

void check_result_semantic(Context& context, const FunctionDeclaration& function) {
  const LanguageOptions& options = context.options;
  const std::string_view semantic = function.annotations->semantic;
  if (function.text() != options.entry_point || options.is_legacy_compatible || context.stage() != ir::Stage::Vertex)
    return;
  if (equal_ignoring_case(semantic, "POSITION") || equal_ignoring_case(semantic, "POSITION0")) {
    context.warning(Warning::Dx9Deprecation, function.loc, "'{}' is an ordinary semantic; did you mean 'SV_Position'?",
                    semantic);
  }
}

void check_annotations(Context& context, const VariableDeclaration& variable, bool is_local) {
  const Annotations& annotations = *variable.annotations;
  if (is_local && !annotations.semantic.empty())
    context.error(annotations.semantic_loc, "a local variable cannot have a semantic");
  for (const Register* binding = annotations.binding ? &*annotations.binding : nullptr; binding;
       binding = binding->other)
    check_register(context, variable, *binding);
  if (annotations.packed_offset) check_offset_in_row(context, variable, *annotations.packed_offset % kRowSize);
}

void check_buffer_offsets(Context& context, const BufferDeclaration& buffer) {
  SmallVector<const VariableDeclaration*> placed;
  bool has_others = false;
  for (const Declaration* global : std::span(context.program.globals).subspan(buffer.index + 1)) {
    const auto* variable = as<VariableDeclaration>(global);
    if (!variable || variable->buffer != &buffer) continue;
    has_others |= !variable->annotations->packed_offset;
    if (variable->annotations->packed_offset) placed.push_back(variable);
  }
  if (placed.empty()) return;
  if (has_others) {
    return context.warning(Warning::Unnamed, buffer.loc, "only some members of '{}' have a 'packoffset'",
                           buffer.text());
  }
  // Only what overlaps under any layout. The writers know the true sizes, and see the buffers that are used.
  const auto start = [](const VariableDeclaration* variable) {
    return variable->annotations->packed_offset.value_or(0);
  };
  std::ranges::stable_sort(placed, {}, start);
  for (uint32_t i = 1; i < placed.size(); ++i) {
    const VariableDeclaration* before = placed[i - 1];
    if (start(before) == start(placed[i]) || start(before) + size_of(before->type) <= start(placed[i])) continue;
    const VariableDeclaration* after = placed[i];
    if (after->index < before->index) std::swap(before, after);
    context.error(after->loc, "'{}' overlaps '{}' in their buffer", after->text(), before->text());
  }
}

}  // namespace sheen::hlsl
