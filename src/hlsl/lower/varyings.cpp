#include "hlsl/lower/varyings.h"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <string>
#include <utility>

#include "base/spelling.h"
#include "base/text.h"
#include "hlsl/lower/convert.h"
#include "hlsl/lower/inline_spirv.h"

namespace sheen::hlsl::lowering {
namespace {

using Counts = SmallVector<uint32_t, 4>;

struct Semantic {
  std::string_view name;
  uint32_t index = 0;
  bool has_digits = false;
};

Semantic split(std::string_view text) {
  const size_t digits = text.find_last_not_of("0123456789") + 1;
  Semantic semantic{.name = text.substr(0, digits), .has_digits = digits != text.size()};
  std::from_chars(text.data() + digits, text.data() + text.size(), semantic.index);
  return semantic;
}

ir::SystemValue system_value_named(std::string_view name) {
  for (size_t i = 1; i < std::size(ir::kSystemValueNames); ++i) {
    if (equal_ignoring_case(name, ir::kSystemValueNames[i])) return static_cast<ir::SystemValue>(i);
  }
  return ir::SystemValue::None;
}

// What -Gec makes of Direct3D 9's semantics.
struct LegacySemantic {
  ir::Stage stage;
  ir::Space space;
  std::string_view name;
  std::string_view modern_name;
};
constexpr LegacySemantic kLegacySemantics[] = {
    {ir::Stage::Vertex, ir::Space::Output, "POSITION", "SV_Position"},
    {ir::Stage::Pixel, ir::Space::Input, "VPOS", "SV_Position"},
    {ir::Stage::Pixel, ir::Space::Output, "COLOR", "SV_Target"},
    {ir::Stage::Pixel, ir::Space::Output, "DEPTH", "SV_Depth"},
};

constexpr std::pair<Modifier, ir::Interpolation> kInterpolations[] = {
    {Modifier::Linear, ir::Interpolation::Linear},
    {Modifier::Centroid, ir::Interpolation::Centroid},
    {Modifier::NoInterpolation, ir::Interpolation::NoInterpolation},
    {Modifier::NoPerspective, ir::Interpolation::NoPerspective},
    {Modifier::Sample, ir::Interpolation::Sample},
};

bool is_leaf(const Type* type) { return !type->innermost()->is(TypeKind::Struct); }

class PortDeclarer {
 public:
  PortDeclarer(Shader& shader, const PortSource& source) : shader_(shader), source_(source) {}

  Port declare() {
    require_expandable(shader_.diagnostics, source_.function.loc, source_.type);
    const ir::Varying inherited{.is_per_vertex = source_.vertices != 0,
                                .is_patch_constant = source_.is_patch_constant,
                                .mesh_array = source_.mesh_array,
                                .stream = source_.stream};
    if (const VariableDeclaration* parameter = source_.parameter) {
      visit({*parameter, parameter->modifiers, *parameter->annotations}, source_.type, inherited);
    } else if (!source_.type->is(TypeKind::Void)) {
      visit({source_.function, source_.function.modifiers, *source_.function.annotations}, source_.type, inherited);
    }
    return {source_.type, source_.vertices, shader_.arena.copy(leaves_)};
  }

 private:
  struct Declarator {
    const Declaration& declaration;
    Modifiers modifiers;
    const Annotations& annotations;
  };

  // An array of structs around the current part.
  struct Repeat {
    uint32_t count;
    uint32_t stride;  // In semantic indices; zero if the semantic is inside the array.
  };

  // A semantic covers everything inside what it names, and overrides those that it meets there.
  void visit(const Declarator& declarator, const Type* type, ir::Varying varying) {
    const std::string_view written = declarator.annotations.semantic;
    const bool starts_semantic = semantic_.name.empty() && !written.empty();
    if (starts_semantic) {
      semantic_ = split(written);
      semantic_loc_ = declarator.annotations.semantic_loc;
    } else if (!written.empty() && !shader_.options.is_vulkan) {
      shader_.diagnostics.warning(Warning::Late, declarator.annotations.semantic_loc,
                                  "semantic '{}' is overridden by the enclosing semantic '{}'", written,
                                  semantic_.name);
    }
    Flags<ir::Interpolation, uint8_t> interpolation;
    for (const auto& [modifier, mode] : kInterpolations) {
      if (declarator.modifiers.has(modifier)) interpolation.add(mode);
    }
    if (!interpolation.empty()) varying.interpolation = interpolation;
    const auto is_written = [&](std::string_view semantic) { return equal_ignoring_case(semantic, written); };
    varying.is_precise |= declarator.modifiers.has(Modifier::Precise) ||
                          std::ranges::any_of(shader_.options.precise_semantics, is_written);

    is_leaf(type) ? add_leaf(declarator, type, varying) : visit_fields(type, varying);
    if (starts_semantic) semantic_ = {};
  }

  void visit_fields(const Type* type, const ir::Varying& varying) {
    if (type->is(TypeKind::Struct)) {
      for (const VariableDeclaration* field : storage_units(type->structure())) {
        visit({*field, field->modifiers, *field->annotations}, field->type, varying);
      }
      return;
    }
    const uint32_t first = semantic_.index;
    repeats_.push_back({type->count, semantic_.name.empty() ? 0 : row_count(type->element)});
    visit_fields(type->element, varying);
    semantic_.index = first + type->count * repeats_.back().stride;
    repeats_.pop_back();
  }

  // How many semantic indices it takes.
  uint32_t row_count(const Type* type) const {
    if (type->is(TypeKind::Array)) return type->count * row_count(type->element);
    if (type->is(TypeKind::Matrix))
      return module_.types[shader_.types.declared(type)].is_row_major ? type->rows : type->count;
    if (!type->is(TypeKind::Struct)) return 1;
    uint32_t rows = 0;
    for (const VariableDeclaration* field : storage_units(type->structure())) rows += row_count(field->type);
    return rows;
  }

  // Nothing if they are consecutive.
  std::span<const uint32_t> semantic_indices(uint32_t rows) const {
    if (repeats_.empty()) return {};
    SmallVector<uint32_t> indices;
    for (uint32_t row = 0; row < rows; ++row) indices.push_back(semantic_.index + row);
    for (uint32_t level = repeats_.size(); level-- > 0;) {
      const uint32_t inner = indices.size();
      const uint32_t stride = repeats_[level].stride != 0 ? repeats_[level].stride : inner;
      for (uint32_t i = inner; i < inner * repeats_[level].count; ++i) indices.push_back(indices[i - inner] + stride);
    }
    if (indices.empty() || indices.back() == semantic_.index + indices.size() - 1) return {};
    return module_.arena.copy(indices);
  }

  // DXC blames the function when it writes DXIL, and the declaration when it writes SPIR-V.
  template <class... Arguments>
  [[noreturn]] void fail(SourceLoc culprit, std::string_view pattern, const Arguments&... arguments) const {
    Diagnostics& diagnostics = shader_.diagnostics;
    const SourceLoc blamed = shader_.options.is_vulkan ? culprit : source_.function.loc;
    diagnostics.error(blamed, pattern, arguments...);
    if (blamed != culprit) diagnostics.note(culprit, "declared here");
    throw CompileAborted{};
  }

  void name_semantic(const Declaration& declaration, ir::Varying& varying) const {
    if (varying.mesh_array == ir::MeshArray::Indices) return;
    if (semantic_.name.empty() && varying.vulkan_builtin.empty()) {
      const std::string what = &declaration == &source_.function ? "the result" : format("'{}'", declaration.text());
      fail(declaration.loc, "{} needs a semantic, as it is an {} of '{}'", what,
           source_.space == ir::Space::Input ? "input" : "output", source_.function.text());
    }
    varying.semantic = module_.arena.copy_text(semantic_.name);
    varying.semantic_index = semantic_.index;
    varying.shows_index_zero = shader_.options.is_vulkan && semantic_.has_digits && semantic_.index == 0;
    for (const LegacySemantic& legacy : kLegacySemantics) {
      const bool applies = legacy.stage == shader_.stage && legacy.space == source_.space;
      if (shader_.options.is_legacy_compatible && applies && equal_ignoring_case(legacy.name, semantic_.name)) {
        varying.semantic = legacy.modern_name;
      }
    }
    if (!equal_ignoring_case(varying.semantic.substr(0, 3), "SV_")) return;
    varying.system_value = system_value_named(varying.semantic);
    if (varying.system_value != ir::SystemValue::None) return;
    Nearest nearest(varying.semantic);
    for (const std::string_view known : ir::kSystemValueNames) nearest.consider(known);
    const Annotations& outermost = *(source_.parameter ? source_.parameter->annotations : source_.function.annotations);
    if (!outermost.semantic.empty())
      shader_.diagnostics.fatal(semantic_loc_, kUnknownSystemValue, varying.semantic, nearest.hint());
    fail(semantic_loc_, kUnknownSystemValue, varying.semantic, nearest.hint());
  }

  void add_leaf(const Declarator& declarator, const Type* type, ir::Varying varying) {
    const Declaration& declaration = declarator.declaration;
    if ((type->innermost()->kind > TypeKind::Enum && !as_spirv(type->innermost())) || type->count == 0) {
      shader_.diagnostics.fatal(source_.parameter ? source_.parameter->loc : source_.function.loc,
                                "'{}' cannot pass between stages, as it is an object or has no size",
                                declaration.text());
    }
    for (const Attribute& attribute : declarator.annotations.attributes) {
      const auto number = static_cast<uint32_t>(attribute.integers[0]);
      if (attribute.kind == AttributeKind::VkLocation) varying.vulkan_location = number;
      if (attribute.kind == AttributeKind::VkIndex) varying.vulkan_index = number;
      if (attribute.kind == AttributeKind::VkBuiltIn) varying.vulkan_builtin = module_.arena.copy_text(attribute.text);
    }
    name_semantic(declaration, varying);
    varying.is_parameter =
        shader_.options.is_vulkan && source_.space == ir::Space::Output && &declaration == source_.parameter;
    const uint32_t rows = row_count(type);
    varying.semantic_indices = semantic_indices(rows);
    semantic_.index += rows;

    TypeId declared = shader_.types.declared(type);
    for (uint32_t level = repeats_.size(); level-- > 0;)
      declared = module_.types.array(declared, repeats_[level].count);
    if (source_.vertices != 0) declared = module_.types.array(declared, source_.vertices);
    if (source_.view_of) return leaves_.push_back(find_viewed(declaration, varying, type, declared));
    const Attribute* builtin = find_attribute(declarator.annotations.attributes, AttributeKind::VkBuiltIn);
    const ir::GlobalId global = module_.globals.add({.name = module_.arena.copy_text(declaration.text()),
                                                     .space = source_.space,
                                                     .type = declared,
                                                     .loc = builtin                  ? builtin->loc
                                                            : semantic_.name.empty() ? declaration.loc
                                                                                     : semantic_loc_,
                                                     .varying = varying});
    module_.globals[global].decorations = decorations_of(module_, declarator.annotations.attributes);
    leaves_.push_back({global, type});
  }

  PortLeaf find_viewed(const Declaration& declaration, const ir::Varying& wanted, const Type* type,
                       TypeId declared) const {
    for (const PortLeaf& leaf : source_.view_of->leaves) {
      const ir::Global& global = module_.globals[leaf.global];
      if (global.varying.semantic_index != wanted.semantic_index ||
          global.varying.vulkan_builtin != wanted.vulkan_builtin ||
          !equal_ignoring_case(global.varying.semantic, wanted.semantic)) {
        continue;
      }
      const bool converts = repeats_.empty() && type->is_numeric() && leaf.type->is_numeric();
      if (converts || module_.types.value_type(global.type) == module_.types.value_type(declared)) return leaf;
    }
    fail(declaration.loc, "the hull shader has no {} like '{}{}', which its patch-constant function reads",
         source_.space == ir::Space::Input ? "input" : "output", wanted.semantic, wanted.semantic_index);
  }

  static constexpr std::string_view kUnknownSystemValue = "'{}' is not a system value{}";

  Shader& shader_;
  ir::Module& module_ = shader_.module;
  const PortSource& source_;
  Semantic semantic_;  // The one in force, with its next index.
  SourceLoc semantic_loc_;
  SmallVector<Repeat, 4> repeats_;
  SmallVector<PortLeaf> leaves_;
};

TypeId within_arrays(ir::Types& types, TypeId type, std::span<const uint32_t> counts) {
  return counts.empty() ? type : types.array(within_arrays(types, type, counts.subspan(1)), counts[0]);
}

// Makes structs, within arrays of these counts, from one such array for each field.
ValueId interleave(ir::Builder& builder, TypeId type, std::span<const uint32_t> counts, Values fields) {
  const TypeId result = within_arrays(builder.types(), type, counts);
  if (fields.empty()) return builder.module().zero(result);
  if (counts.size() < 2) return builder.emit(counts.empty() ? Op::Construct : Op::Interleave, result, fields);
  ValueList elements;
  for (uint32_t i = 0; i < counts[0]; ++i) {
    ValueList slice;
    for (const ValueId field : fields) slice.push_back(builder.extract(field, i));
    elements.push_back(interleave(builder, type, counts.subspan(1), slice));
  }
  return builder.construct(result, elements);
}

// Gives `type` within arrays of these counts.
ValueId gather(Function& function, const Type* type, Counts counts, const PortLeaf*& next) {
  ir::Builder& builder = function.builder;
  if (is_leaf(type)) {
    const PortLeaf& leaf = *next++;
    const ValueId loaded = builder.load(function.module.address(leaf.global));
    const TypeId wanted = within_arrays(builder.types(), function.types.value(type), counts);
    if (builder.type_of(loaded) == wanted) return loaded;
    ValueList vertices = builder.parts(loaded);
    for (ValueId& vertex : vertices) vertex = convert(function, vertex, leaf.type, type);
    return builder.construct(wanted, vertices);
  }
  if (type->is(TypeKind::Array)) {
    counts.push_back(type->count);
    return gather(function, type->element, counts, next);
  }
  ValueList fields;
  for (const VariableDeclaration* field : storage_units(type->structure())) {
    fields.push_back(gather(function, field->type, counts, next));
  }
  return interleave(builder, function.types.value(type), counts, fields);
}

// Likewise, but a pointer.
ValueId zip(Function& function, const Type* type, Counts counts, const PortLeaf*& next) {
  if (is_leaf(type)) return function.module.address((next++)->global);
  if (type->is(TypeKind::Array)) {
    counts.push_back(type->count);
    return zip(function, type->element, counts, next);
  }
  ValueList fields;
  for (const VariableDeclaration* field : storage_units(type->structure())) {
    fields.push_back(zip(function, field->type, counts, next));
  }
  ir::Types& types = function.module.types;
  const TypeId structs = within_arrays(types, function.types.value(type), counts);
  return function.builder.emit(Op::Zip, types.pointer(ir::Space::MeshOutput, structs), fields);
}

void scatter(Function& function, const Type* type, ValueId value, ValueList& path, const PortLeaf*& next) {
  ir::Builder& builder = function.builder;
  if (is_leaf(type)) {
    ValueId pointer = function.module.address((next++)->global);
    for (const ValueId index : path) pointer = builder.access(pointer, index);
    builder.store(pointer, value);
  } else if (type->is(TypeKind::Array)) {
    const PortLeaf* const first = next;
    for (uint32_t i = 0; i < type->count; ++i) {
      next = first;
      path.push_back(function.module.u32(i));
      scatter(function, type->element, builder.extract(value, i), path, next);
      path.pop_back();
    }
  } else {
    for (const VariableDeclaration* field : storage_units(type->structure())) {
      scatter(function, field->type, builder.extract(value, field->index), path, next);
    }
  }
}

// Which stream a value is becomes known only after inlining, when the `switch` folds.
template <class Use>
void with_stream(Function& function, const Type* type, ValueId stream, Use use) {
  ir::Builder& builder = function.builder;
  const std::vector<Stream>& streams = function.shader.streams;
  ValueList candidates;
  for (uint32_t i = 0; i < streams.size(); ++i) {
    if (streams[i].type == type) candidates.push_back(function.module.u32(i));
  }
  if (candidates.empty()) {
    return function.diagnostics.error(function.loc(),
                                      "a stream must be a parameter of a geometry shader's entry point");
  }
  builder.begin_switch(candidates.size() == 1 ? candidates[0] : stream, candidates);
  for (const ValueId& candidate : candidates) {
    builder.begin_case({&candidate, 1});
    use(streams[function.module.bits(candidate).value_or(0)], candidate);
  }
  builder.end();
}

}  // namespace

Port declare_port(Shader& shader, const PortSource& source) { return PortDeclarer(shader, source).declare(); }

ValueId load_port(Function& function, const Port& port) {
  const PortLeaf* next = port.leaves.data();
  return gather(function, port.type, port.vertices == 0 ? Counts{} : Counts{port.vertices}, next);
}

ValueId port_address(Function& function, const Port& port) {
  const PortLeaf* next = port.leaves.data();
  return zip(function, port.type, {port.vertices}, next);
}

void store_port(Function& function, const Port& port, ValueId value, ValueId vertex) {
  if (port.leaves.empty()) return;
  const PortLeaf* next = port.leaves.data();
  ValueList path;
  if (port.vertices != 0) path.push_back(vertex);
  scatter(function, port.type, value, path, next);
}

void append_to_stream(Function& function, const Type* type, ValueId stream, ValueId vertex) {
  with_stream(function, type, stream, [&](const Stream& chosen, ValueId index) {
    store_port(function, chosen.vertex, vertex);
    function.builder.emit(Op::EmitVertex, ir::kVoid, {index});
  });
}

void restart_strip(Function& function, const Type* type, ValueId stream) {
  with_stream(function, type, stream,
              [&](const Stream&, ValueId index) { function.builder.emit(Op::EndPrimitive, ir::kVoid, {index}); });
}

bool has_system_value(const Annotations& annotations, const Type* type, ir::SystemValue wanted) {
  if (system_value_named(split(annotations.semantic).name) == wanted) return true;
  return type->is(TypeKind::Struct) &&
         std::ranges::any_of(type->structure().fields, [&](const VariableDeclaration* field) {
           return has_system_value(*field->annotations, field->type, wanted);
         });
}

}  // namespace sheen::hlsl::lowering
