#include "spirv/emit/debug_entities.h"

#include <algorithm>

#include "base/format.h"

namespace sheen::spirv {
namespace {

enum DebugFlag : uint8_t { kPublic = 3, kLocal = 4, kDefinition = 8 };

// Takes from `text` as much as one instruction can hold, in whole characters. A string cannot hold a zero.
std::string take_string(std::string_view& text) {
  constexpr size_t kMostBytes = (UINT16_MAX - 8) * sizeof(Word);
  constexpr size_t kLongestCharacter = 4;
  size_t size = std::min(text.size(), kMostBytes);
  while (size < text.size() && size > kMostBytes - kLongestCharacter && (text[size] & 0xc0) == 0x80) --size;
  std::string taken(std::exchange(text, text.substr(size)).substr(0, size));
  std::ranges::replace(taken, '\0', ' ');
  return taken;
}

}  // namespace

DebugEntities::DebugEntities(const Context& context, Assembler& out, TypeWriter& types)
    : module_(context.module),
      options_(context.options.debug),
      provenance_(*context.options.provenance),
      out_(out),
      void_(types.of(ir::kVoid)),
      layout_(module_.types),
      variables_(module_.debug_variables.size()),
      parameters_(module_.debug_scopes.size()) {
  for (const ir::DebugVariable& variable : module_.debug_variables) {
    if (variable.scope && variable.parameter != 0) parameters_[variable.scope].push_back(variable.type);
  }
  if (is_non_semantic()) out_.features.require(Extension::NonSemanticInfo, "-fspv-debug=vulkan");
  if (is_rich()) out_.import(set_, is_non_semantic() ? "NonSemantic.Shader.DebugInfo.100" : "OpenCL.DebugInfo.100");
  if (options_.has_files) {
    for (const SourceText& file : provenance_.files) add_file(file.name, options_.has_source ? file.text : "");
  }
  if (options_.has_tool && !is_non_semantic() && context.has(Environment::Vulkan11)) record_tool();
  if (!is_rich()) return;
  constexpr uint32_t kDwarfVersion = 4;
  unit_ = add(DebugOp::CompilationUnit, {number(1), number(kDwarfVersion), files_[Id<File>{0}].source,
                                         number(static_cast<uint32_t>(spv::SourceLanguage::HLSL))});
}

OperandList DebugEntities::instruction(DebugOp op, Operands operands) {
  OperandList all{void_, set_, op};
  all.append(operands);
  return all;
}

Word DebugEntities::text(std::string_view string) {
  const auto id = text_index_.intern(
      std::hash<std::string_view>{}(string), [&](Id<Text> old) { return texts_[old].text == string; },
      [&] {
        return texts_.add({std::string(string), out_.string(string)});
      });
  return texts_[id].id;
}

// Source files.

const DebugEntities::File& DebugEntities::add_file(std::string_view name, std::string_view text) {
  File file{name, this->text(name)};
  if (is_rich()) file.source = add_debug_source(file.string, text);
  if (!is_non_semantic()) add_source(file.string, text);
  for (size_t start = 0; is_non_semantic() && start < text.size(); start += file.line_lengths.back() + 1)
    file.line_lengths.push_back(static_cast<uint32_t>(std::min(text.find('\n', start), text.size()) - start));
  const Id<File> id = files_.add(std::move(file));
  file_index_.insert(std::hash<std::string_view>{}(name), id);
  return files_[id];
}

void DebugEntities::add_source(Word name, std::string_view text) {
  const OperandList operands{spv::SourceLanguage::HLSL, out_.source_version(), name};
  if (text.empty()) return out_.sources.add(spv::Op::OpSource, operands);
  out_.sources.add(spv::Op::OpSource, operands, take_string(text));
  while (!text.empty()) out_.sources.add(spv::Op::OpSourceContinued, {}, take_string(text));
}

// OpenCL's set cannot continue a text, so a long one is in OpSource alone.
Word DebugEntities::add_debug_source(Word name, std::string_view text) {
  const std::string first = take_string(text);
  if (first.empty() || !(text.empty() || is_non_semantic())) return add(DebugOp::Source, {name});
  const Word source = add(DebugOp::Source, {name, out_.string(first)});
  while (!text.empty()) add(DebugOp::SourceContinued, {out_.string(take_string(text))});
  return source;
}

std::string DebugEntities::command_line() const {
  std::string line;
  for (const std::string& argument : provenance_.arguments()) line += ' ' + argument;
  return line;
}

// Tools know the command line by DXC's name for it.
void DebugEntities::record_tool() {
  out_.processes.add(spv::Op::OpModuleProcessed, {}, provenance_.compiler);
  out_.processes.add(spv::Op::OpModuleProcessed, {},
                     format("dxc-cl-option: {}{}", provenance_.files[0].name, command_line()));
}

DebugEntities::Position DebugEntities::position(SourceLoc loc) {
  const SourcePosition at = provenance_.sources.position(loc);
  if (at.line == 0) return {files_[Id<File>{0}].string, files_[Id<File>{0}].source};
  const Id<File> known =
      file_index_.find(std::hash<std::string_view>{}(at.file), [&](Id<File> id) { return files_[id].name == at.file; });
  const File& file = known ? files_[known] : add_file(at.file, "");
  if (file.line_lengths.empty()) return {file.string, file.source, at.line, at.column};
  // The validator holds a position to the text, from which #line can take it away.
  const uint32_t line = std::min(at.line, static_cast<uint32_t>(file.line_lengths.size()));
  return {file.string, file.source, line, std::min(at.column, file.line_lengths[line - 1])};
}

// Types.

Word DebugEntities::type(ir::TypeId id) {
  constexpr uint32_t kLongestVector = 4;
  if (id == ir::kVoid) return void_;
  if (id.index >= types_.size()) types_.resize(module_.types.size());
  if (types_[id.index] != 0) return types_[id.index];
  const ir::Type shape = module_.types[id];
  const bool is_numeric = shape.kind == ir::TypeKind::Vector || shape.kind == ir::TypeKind::Matrix;
  Word made = 0;
  if (shape.kind == ir::TypeKind::Scalar) {
    made = scalar_type(shape.scalar);
  } else if (is_numeric && shape.count == 1) {
    made = type(shape.element);
  } else if (is_numeric && module_.types[shape.element].count == 1 && shape.count <= kLongestVector) {
    made = add(DebugOp::TypeVector, {type(shape.element), number(shape.count)});
  } else if (shape.kind == ir::TypeKind::Matrix && is_non_semantic()) {
    const Word is_by_column = out_.constant(spv::Op::OpConstantTrue, {out_.type(spv::Op::OpTypeBool)});
    made = add(DebugOp::TypeMatrix, {type(shape.element), number(shape.count), is_by_column});
  } else if (is_numeric || shape.kind == ir::TypeKind::Array) {
    // Zero stands for no bound, but not in OpenCL's set.
    made = add(DebugOp::TypeArray, {type(shape.element), out_.u32(std::max(shape.count, is_non_semantic() ? 0U : 1U))});
  } else if (shape.kind == ir::TypeKind::Struct) {
    made = struct_type(id);
  } else {
    made = composite(id, '@' + ir::source_name(module_.types, id), {});
  }
  return types_[id.index] = made;
}

Word DebugEntities::scalar_type(ir::Scalar scalar) {
  enum : uint8_t { kBoolean = 2, kFloat, kSigned, kUnsigned = 6 };
  const ir::ScalarInfo& facts = ir::info(scalar);
  const uint32_t encoding = scalar == ir::Scalar::Bool ? kBoolean
                            : facts.is_float           ? kFloat
                            : facts.is_signed          ? kSigned
                                                       : kUnsigned;
  OperandList operands{text(facts.source_name), out_.u32(facts.bits), number(encoding)};
  if (is_non_semantic()) operands.push_back(number(0));
  return add(DebugOp::TypeBasic, operands);
}

// In OpenCL's set a member names its struct, and so comes after it.
Word DebugEntities::struct_type(ir::TypeId id) {
  const std::span<const ir::Field> fields = module_.types.struct_of(id).fields;
  OperandList members;
  for (const ir::Field& field : fields) {
    type(field.type);
    members.push_back(out_.new_id());
  }
  const auto add_struct = [&] { return composite(id, module_.types.struct_of(id).name, members); };
  const Word parent = is_non_semantic() ? 0 : add_struct();
  for (uint32_t i = 0; i < fields.size(); ++i) {
    const Position at = position(fields[i].loc);
    OperandList operands{text(fields[i].name), type(fields[i].type), at.source, number(at.line), number(at.column)};
    if (parent != 0) operands.push_back(parent);
    operands.append(OperandList{out_.u32(static_cast<Word>(layout_.offset(id, i))),
                                out_.u32(static_cast<Word>(layout_.extent(fields[i].type).size)), number(kPublic)});
    out_.declare(spv::Op::OpExtInst, instruction(DebugOp::TypeMember, operands), members[i].bits);
  }
  return parent != 0 ? parent : add_struct();
}

// An object's name begins with `@`, and it has no size.
Word DebugEntities::composite(ir::TypeId id, std::string_view name, Operands members) {
  enum : uint8_t { kClass, kStructure };
  const bool is_struct = module_.types[id].kind == ir::TypeKind::Struct;
  const Position at = position(members.empty() ? SourceLoc{} : module_.types.struct_of(id).fields[0].loc);
  const Word size = is_struct ? out_.u32(static_cast<Word>(layout_.extent(id).size)) : add(DebugOp::InfoNone, {});
  OperandList operands{text(name),     number(is_struct ? kStructure : kClass),
                       at.source,      number(at.line),
                       number(0),      unit_,
                       text(name),     size,
                       number(kPublic)};
  operands.append(members);
  return add(DebugOp::TypeComposite, operands);
}

// Scopes and variables.

Word DebugEntities::scope(ir::ScopeId id, Word function) {
  if (id.index >= scopes_.size()) scopes_.resize(module_.debug_scopes.size());
  if (scopes_[id.index] != 0) return scopes_[id.index];
  const ir::DebugScope& source = module_.debug_scopes[id];
  const Position at = position(source.loc);
  const Word made =
      source.parent ? add(DebugOp::LexicalBlock, {at.source, number(at.line), number(at.column), scope(source.parent)})
                    : this->function(id, at, function);
  return scopes_[id.index] = made;
}

Word DebugEntities::function(ir::ScopeId id, const Position& at, Word definition) {
  const ir::DebugScope& source = module_.debug_scopes[id];
  OperandList signature{number(kPublic), type(source.result)};
  parameters_.resize(module_.debug_scopes.size());  // An entry point may have been given a scope since.
  for (const ir::TypeId parameter : parameters_[id]) signature.push_back(type(parameter));
  OperandList operands{text(source.name), add(DebugOp::TypeFunction, signature),
                       at.source,         number(at.line),
                       number(at.column), unit_,
                       text(""),          number(kPublic),
                       number(at.line)};
  if (!is_non_semantic()) operands.push_back(definition != 0 ? definition : add(DebugOp::InfoNone, {}));
  return add(DebugOp::Function, operands);
}

Word DebugEntities::entry_point(ir::ScopeId root, Word function) {
  const Word described = scope(root, function);
  if (is_non_semantic()) add(DebugOp::EntryPoint, {described, unit_, text(provenance_.compiler), text(command_line())});
  return described;
}

Word DebugEntities::inlined_at(std::span<const ir::SourceFrame> calls) {
  Word outer = 0;
  for (size_t i = calls.size(); i-- > 0;) {
    OperandList operands{number(position(calls[i].loc).line), scope(calls[i].scope)};
    if (outer != 0) operands.push_back(outer);
    outer = add(DebugOp::InlinedAt, operands);
  }
  return outer;
}

// A static has no variable of its own to be a global in, so it is a local of the whole unit.
Word DebugEntities::variable(ir::VariableId id) {
  if (variables_[id] != 0) return variables_[id];
  const ir::DebugVariable& source = module_.debug_variables[id];
  const Position at = position(source.loc);
  OperandList operands{text(source.name),
                       type(source.type),
                       at.source,
                       number(at.line),
                       number(at.column),
                       source.scope ? scope(source.scope) : unit_,
                       number(source.scope ? kLocal : kDefinition)};
  if (source.parameter != 0) operands.push_back(number(source.parameter));
  return variables_[id] = add(DebugOp::LocalVariable, operands);
}

void DebugEntities::add_global(const ir::Global& global, Word variable) {
  const ir::Types& types = module_.types;
  const bool shows_contents = types[global.type].kind == ir::TypeKind::Resource &&
                              types.resource_of(global.type).kind == ir::ResourceKind::ConstantBuffer;
  const Position at = position(global.loc);
  add(DebugOp::GlobalVariable,
      {text(global.name), type(shows_contents ? types.resource_of(global.type).element : global.type), at.source,
       number(at.line), number(at.column), unit_, text(global.name), variable, number(kDefinition)});
}

Word DebugEntities::expression(bool dereferences) {
  constexpr uint32_t kDereference = 0;
  if (!dereferences) return add(DebugOp::Expression, {});
  return add(DebugOp::Expression, {add(DebugOp::Operation, {number(kDereference)})});
}

}  // namespace sheen::spirv
