// Types are shaped as DXC shapes them, since debuggers know vectors and matrices by their template arguments.
#include "dxil/write/debug_nodes.h"

#include <algorithm>

#include "base/format.h"
#include "dxil/bitcode/dwarf.h"

namespace sheen::dxil {
namespace {

using bitcode::MetadataCode;
using enum bitcode::dwarf::Number;

constexpr uint64_t kNothing = 0;
constexpr uint32_t kLongestNamedVector = 4;

}  // namespace

DebugNodes::DebugNodes(const ir::Module& module, const Provenance& provenance, bitcode::Module& output)
    : layout(module.types),
      module_(module),
      types_(module.types),
      provenance_(provenance),
      output_(output),
      type_nodes_(types_.size()),
      scopes_(module.debug_scopes.size()),
      parameter_types_(module.debug_scopes.size()),
      variables_(module.debug_variables.size()) {
  for (const ir::DebugVariable& variable : module.debug_variables) {
    if (variable.scope && variable.parameter != 0) parameter_types_[variable.scope].push_back(variable.type);
  }
}

DebugNodes::Node DebugNodes::record(MetadataCode code, bool is_distinct, Fields fields) {
  SmallVector<uint64_t, 24> numbers{is_distinct ? 1U : 0U};
  auto hash = static_cast<uint64_t>(code);
  for (const Field field : fields) {
    numbers.push_back(field.bits);
    hash = hash_mix(hash, field.bits);
  }
  const auto matches = [&](Node old) {
    return output_.metadata[old].code == code && std::ranges::equal(output_.metadata[old].fields, numbers);
  };
  return records_.intern(hash, matches,
                         [&] { return output_.metadata.add({.code = code, .fields = output_.arena.copy(numbers)}); });
}

DebugNodes::Node DebugNodes::text(std::string_view string) {
  return strings_.intern(
      std::hash<std::string_view>{}(string), [&](Node old) { return output_.metadata[old].text == string; },
      [&] { return output_.string(output_.arena.copy_text(string)); });
}

DebugNodes::Node DebugNodes::file(std::string_view name) {
  return record(MetadataCode::File, false, {text(name), text("")});
}

DebugNodes::Position DebugNodes::position(SourceLoc loc) {
  const SourcePosition at = provenance_.sources.position(loc);
  return {file(at.file.empty() ? provenance_.files[0].name : at.file), at.line, at.column};
}

// Types.

DebugNodes::Node DebugNodes::type(ir::TypeId id) {
  if (id == ir::kVoid || type_nodes_[id]) return type_nodes_[id];
  const ir::Type shape = types_[id];
  Node node;
  if (shape.kind == ir::TypeKind::Scalar) {
    node = scalar_type(shape.scalar);
  } else if (shape.kind == ir::TypeKind::Array || (shape.is_numeric() && shape.count > kLongestNamedVector)) {
    node = array_type(id);
  } else if (shape.kind == ir::TypeKind::Struct) {
    node = struct_type(id);
  } else if (shape.kind == ir::TypeKind::Vector || shape.kind == ir::TypeKind::Matrix) {
    node = numeric_type(id);
  } else {
    const ir::TypeId element = shape.kind == ir::TypeKind::Resource ? types_.resource_of(id).element : ir::TypeId{};
    std::string name = ir::source_name(types_, id);
    Nodes arguments;
    if (element) {
      name += format("<{}>", ir::source_name(types_, types_.innermost(element)));
      arguments.push_back(record(MetadataCode::TemplateType, false, {text("element"), type(element)}));
    }
    node = composite(kClassTag, name, id, {}, arguments);
  }
  return type_nodes_[id] = node;
}

DebugNodes::Node DebugNodes::scalar_type(ir::Scalar scalar) {
  const ir::ScalarInfo& facts = ir::info(scalar);
  const uint64_t encoding = scalar == ir::Scalar::Bool ? kBooleanEncoding
                            : facts.is_float           ? kFloatEncoding
                            : facts.is_signed          ? kSignedEncoding
                                                       : kUnsignedEncoding;
  const ir::BitExtent extent = layout.extent(ir::scalar_type(scalar));
  return record(MetadataCode::BasicType, false,
                {kBaseTypeTag, text(facts.source_name), extent.size, extent.alignment, encoding});
}

DebugNodes::Node DebugNodes::numeric_type(ir::TypeId id) {
  const ir::Type shape = types_[id];
  const bool is_matrix = shape.kind == ir::TypeKind::Matrix;
  const uint32_t columns = is_matrix ? types_.columns(id) : shape.count;
  const Node scalar = type(ir::scalar_type(shape.scalar));
  Nodes members;
  for (uint32_t i = 0; i < ir::leaf_count(types_, id); ++i) {
    const std::string name = is_matrix ? format("_{}{}", i / columns + 1, i % columns + 1) : std::string(1, "xyzw"[i]);
    members.push_back(member(name, scalar, layout.leaf(id, i), layout.extent(id).alignment));
  }
  Nodes arguments{record(MetadataCode::TemplateType, false, {text("element"), scalar})};
  const auto add_count = [&](std::string_view name, uint32_t count) {
    arguments.push_back(record(
        MetadataCode::TemplateValue, false,
        {kValueParameterTag, text(name), type(ir::scalar_type(ir::Scalar::I32)), output_.value(output_.i32(count))}));
  };
  add_count(is_matrix ? "row_count" : "element_count", shape.count);
  if (is_matrix) add_count("col_count", columns);
  const std::string_view element = ir::info(shape.scalar).source_name;
  const std::string name = is_matrix ? format("matrix<{}, {}, {}>", element, shape.count, columns)
                                     : format("vector<{}, {}>", element, columns);
  return record(MetadataCode::DerivedType, false,
                {kTypedefTag, text(ir::source_name(types_, id)), position({}).file, kNothing, Node{},
                 composite(kClassTag, name, id, members, arguments), kNothing, kNothing, kNothing, kNothing, Node{}});
}

DebugNodes::Node DebugNodes::array_type(ir::TypeId id) {
  Nodes ranges;
  ir::TypeId element = id;
  do {
    const uint64_t count = types_[element].count;
    ranges.push_back(record(MetadataCode::Subrange, false, {count != 0 ? count : UINT64_MAX, kNothing}));
    element = types_[element].element;
  } while (types_[element].kind == ir::TypeKind::Array);
  const ir::BitExtent extent = layout.extent(id);
  return record(MetadataCode::CompositeType, false,
                {kArrayTag, Node{}, Node{}, kNothing, Node{}, type(element), extent.size, extent.alignment, kNothing,
                 kNothing, output_.node(ranges), kNothing, Node{}, Node{}, Node{}});
}

DebugNodes::Node DebugNodes::struct_type(ir::TypeId id) {
  const ir::StructType& declared = types_.struct_of(id);
  Nodes members;
  for (uint32_t i = 0; i < declared.fields.size(); ++i) {
    const ir::Field& field = declared.fields[i];
    const uint64_t offset = layout.offset(id, i);
    const ir::BitExtent extent = layout.extent(field.type);
    if (field.bit_fields.empty())
      members.push_back(member(field.name, type(field.type), {offset, extent.size}, extent.alignment, field.loc));
    for (const ir::BitField& bits : field.bit_fields) {
      members.push_back(member(bits.name, type(ir::scalar_type(bits.scalar)), {offset + bits.first_bit, bits.width},
                               extent.alignment, field.loc));
    }
  }
  return composite(kStructureTag, declared.name, id, members, {});
}

DebugNodes::Node DebugNodes::composite(uint64_t tag, std::string_view name, ir::TypeId id, const Nodes& members,
                                       const Nodes& arguments) {
  const ir::BitExtent extent = layout.extent(id);
  return record(
      MetadataCode::CompositeType, false,
      {tag, text(name), position({}).file, kNothing, Node{}, Node{}, extent.size, extent.alignment, kNothing, kNothing,
       output_.node(members), kNothing, Node{}, arguments.empty() ? Node{} : output_.node(arguments), Node{}});
}

DebugNodes::Node DebugNodes::member(std::string_view name, Node its_type, ir::BitRange range, uint32_t alignment,
                                    SourceLoc loc) {
  const Position at = position(loc);
  return record(MetadataCode::DerivedType, false,
                {kMemberTag, text(name), at.file, at.line, Node{}, its_type, range.size, alignment, range.offset,
                 kNothing, Node{}});
}

// Scopes and locations.

const DebugNodes::Scope& DebugNodes::scope(ir::ScopeId id) {
  if (scopes_[id].node) return scopes_[id];
  const ir::DebugScope& source = module_.debug_scopes[id];
  const Position at = position(source.loc);
  const Node node =
      source.parent ? record(MetadataCode::LexicalBlock, true, {scope(source.parent).node, at.file, at.line, at.column})
                    : subprogram(id, at);
  return scopes_[id] = {node, at.file};
}

DebugNodes::Node DebugNodes::subprogram(ir::ScopeId id, const Position& at) {
  const ir::DebugScope& source = module_.debug_scopes[id];
  Nodes signature{type(source.result)};
  for (const ir::TypeId parameter : parameter_types_[id]) signature.push_back(type(parameter));
  const Node its_type = record(MetadataCode::SubroutineType, false, {kNothing, output_.node(signature)});
  const uint64_t is_definition = 1;
  subprograms_.push_back(
      record(MetadataCode::Subprogram, true,
             {at.file, text(source.name), Node{}, at.file, at.line, its_type, kNothing, is_definition, at.line, Node{},
              kNothing, kNothing, kPrototyped, kNothing, Node{}, Node{}, Node{}, Node{}}));
  return subprograms_.back();
}

void DebugNodes::begin_function(ir::ScopeId root, bitcode::Value function) {
  constexpr size_t kFunctionField = 15;
  root_ = root;
  // It may have been inlined into an earlier function, so its record may be there already.
  const Node node = scope(root).node;
  const std::span<uint64_t> fields = output_.arena.copy(output_.metadata[node].fields);
  fields[kFunctionField] = Field(output_.value(function)).bits;
  output_.metadata[node].fields = fields;
  for (const ir::VariableId id : module_.debug_variables.ids()) {
    if (!module_.debug_variables[id].scope) variables_[id] = {};
  }
}

bitcode::DebugLocation DebugNodes::location(std::span<const ir::SourceFrame> frames) {
  for (size_t depth = 0; depth < frames.size(); ++depth) {
    const ir::SourceFrame& frame = frames[frames.size() - 1 - depth];
    if (depth < stack_.size() && stack_[depth].first == frame) continue;
    stack_.resize(depth);
    Node call;
    if (depth != 0) {
      const bitcode::DebugLocation& outer = stack_.back().second;
      call = record(MetadataCode::Location, true, {outer.line, outer.column, outer.scope.index, outer.inlined_at});
    }
    const Position at = position(frame.loc);
    const Scope& around = scope(frame.scope);
    const Node node = at.file == around.file
                          ? around.node
                          : record(MetadataCode::LexicalBlockFile, false, {around.node, at.file, kNothing});
    stack_.push_back({frame, {0, at.line, at.column, node, call}});
  }
  return stack_[frames.size() - 1].second;
}

bitcode::DebugLocation DebugNodes::location(ir::Location at) { return location(ir::frames_of(module_, at, root_)); }

std::optional<bitcode::DebugLocation> DebugNodes::location(const ir::Note& note) {
  const ir::SourceFrames frames = ir::frames_of(module_, note.location, root_);
  const ir::ScopeId owner = module_.debug_variables[note.variable].scope;
  if (!owner) return location(std::span(&frames.back(), 1));
  if (ir::function_of(module_, owner) != ir::function_of(module_, frames[0].scope)) return std::nullopt;
  return location(frames);
}

// Variables.

// A static is a local of each entry point, under the name by which debuggers know DXC's.
DebugNodes::Node DebugNodes::variable(ir::VariableId id) {
  if (variables_[id]) return variables_[id];
  const ir::DebugVariable& source = module_.debug_variables[id];
  const Position at = position(source.loc);
  const Node name = source.scope ? text(source.name) : text(format("{}{}", bitcode::dwarf::kStaticPrefix, source.name));
  return variables_[id] = record(MetadataCode::LocalVariable, false,
                                 {source.parameter != 0 || !source.scope ? kArgumentTag : kLocalTag,
                                  scope(source.scope ? source.scope : root_).node, name, at.file, at.line,
                                  type(source.type), source.parameter, kNothing});
}

DebugNodes::Node DebugNodes::piece(ir::TypeId whole, ir::BitRange range) {
  if (range.size == layout.extent(whole).size) return record(MetadataCode::Expression, false, {});
  return record(MetadataCode::Expression, false, {kBitPiece, range.offset, range.size});
}

void DebugNodes::add_global(std::string_view name, ir::TypeId its_type, SourceLoc loc, bitcode::Value storage) {
  if (name.empty()) return;
  const Position at = position(loc);
  const uint64_t is_definition = 1;
  globals_.push_back(record(MetadataCode::GlobalVariable, false,
                            {at.file, text(name), Node{}, at.file, at.line, type(its_type), kNothing, is_definition,
                             storage ? output_.value(storage) : Node{}, Node{}}));
}

void DebugNodes::finish(bool is_optimized) {
  constexpr uint64_t kFullInformation = 1;
  const Node none = output_.node(Nodes{});
  const Node unit = record(
      MetadataCode::CompileUnit, true,
      {kCPlusPlus, position({}).file, text(provenance_.compiler), is_optimized ? 1U : 0U, Node{}, kNothing, Node{},
       kFullInformation, none, Node{}, output_.node(subprograms_), output_.node(globals_), Node{}, kNothing});
  output_.name_metadata("llvm.dbg.cu", {unit});

  const auto flag = [&](std::string_view name, uint32_t version) {
    constexpr uint32_t kWarnIfLinkedToAnother = 2;
    return output_.node(
        {output_.value(output_.i32(kWarnIfLinkedToAnother)), text(name), output_.value(output_.i32(version))});
  };
  output_.name_metadata("llvm.module.flags", {flag("Dwarf Version", 4), flag("Debug Info Version", 3)});
}

}  // namespace sheen::dxil
