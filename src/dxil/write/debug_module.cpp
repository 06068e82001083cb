// The intrinsics give no value, so they can be slipped into finished code without renumbering it.
#include "dxil/write/debug_module.h"

#include <algorithm>

#include "base/half.h"
#include "dxil/bitcode/dwarf.h"
#include "dxil/bitcode/writer.h"
#include "dxil/container/container.h"
#include "dxil/write/debug_nodes.h"

namespace sheen::dxil {
namespace {

using bitcode::InstructionCode;
using bitcode::MetadataId;
using bitcode::Value;
using ir::ValueId;

// A call of llvm.dbg.value or llvm.dbg.declare.
struct DebugCall {
  bitcode::DebugLocation location;  // Its instruction is the one that the call goes before.
  bool is_home;
  Value value;
  bitcode::TypeId type;  // Of a local value.
  MetadataId variable;
  MetadataId piece;
  MetadataId layout;
};
using DebugCalls = std::vector<DebugCall>;

// Locates one function's instructions, and turns its notes into calls.
class Annotator {
 public:
  Annotator(ir::Module& module, const SelectedFunction& selected, const Trail& trail, DebugNodes& nodes,
            Symbols& symbols, bitcode::Module& output, bitcode::Body& body)
      : module_(module),
        code_(selected.function->code),
        graph_(selected.graph),
        trail_(trail),
        nodes_(nodes),
        symbols_(symbols),
        output_(output),
        body_(body),
        written_(code_.size()) {}

  DebugCalls run() {
    locate_instructions();
    std::vector<std::pair<uint32_t, const ir::Note*>> placed;
    for (const ir::Note& note : code_.notes) {
      if (const std::optional<uint32_t> place = place_before(note.before)) placed.emplace_back(*place, &note);
    }
    std::ranges::stable_sort(placed, {}, [](const auto& pair) { return pair.first; });
    uint32_t passed = 0;
    for (const auto& [place, note] : placed) {
      for (; passed < place; ++passed) block_ += bitcode::ends_block(body_.instructions[passed].code) ? 1 : 0;
      add_note(*note, place);
    }
    return std::move(calls_);
  }

 private:
  using Range = IdRange<ValueId>;  // Of the body's instructions.

  // What only jumps or returns belongs to the line before it in its block. Phis and allocas have no line.
  void locate_instructions() {
    bitcode::DebugLocation here{};
    std::optional<ir::Location> source;
    for (size_t i = 0; i < trail_.steps.size(); ++i) {
      const Trail::Step step = trail_.steps[i];
      const uint32_t end = i + 1 < trail_.steps.size() ? trail_.steps[i + 1].instruction : count_of(body_.instructions);
      if (step.origin) written_[step.origin] = {step.instruction, end};
      if (step.instruction == end) continue;
      if (step.origin && source != code_[step.origin].location) {
        source = code_[step.origin].location;
        here = nodes_.location(*source);
      }
      for (here.instruction = step.instruction; here.instruction < end && here.line != 0; ++here.instruction) {
        if (body_.instructions[here.instruction].code != InstructionCode::Phi) body_.locations.push_back(here);
      }
      if (!bitcode::ends_block(body_.instructions[step.instruction].code)) continue;
      here = {};
      source.reset();
    }
  }

  // A jump may have no block of its own. Its notes are said again where it lands.
  std::optional<uint32_t> place_before(ValueId at) const {
    if (const std::optional<Range>& range = written_[at]) return range->first;
    if (at.index != 0 && ir::info(code_[ValueId{at.index - 1}].op).effect != ir::Effect::Control) {
      const std::optional<Range>& previous = written_[ValueId{at.index - 1}];
      return previous ? std::optional(previous->last) : std::nullopt;
    }
    while (code_[at].op == ir::Op::Block || code_[at].op == ir::Op::Loop || code_[at].op == ir::Op::Parameter)
      ++at.index;
    const std::optional<Range>& next = written_[at];
    return next ? std::optional(next->first) : std::nullopt;
  }

  void add_note(const ir::Note& note, uint32_t place) {
    std::optional<bitcode::DebugLocation> location = nodes_.location(note);
    if (!location) return;
    location->instruction = place;
    if (ir::is_home(module_, code_, note)) return add_home(note, *location);
    const ir::TypeId whole = module_.debug_variables[note.variable].type;
    const ValueId id = graph_.resolve(note.value);
    for (uint32_t i = 0; i < note.count; ++i) {
      DebugCall call{.location = *location, .is_home = false};
      if (ir::is_constant(id) && note.count <= ir::kMostConstantLeaves) {
        call.value = constant(ir::constant_leaf(module_, id, note.offset + i));
      } else if (ir::is_local(id) && is_leaf(note.value)) {
        call.value = trail_.values[id];
        call.type = symbols_.type(code_[note.value].type);
      }
      if (call.value) {
        shown_.show(note.variable, note.first + i);
      } else if (shown_.hide(note.variable, note.first + i, block_)) {
        call.value = output_.undefined(output_.integer_type(32));
      } else {
        continue;
      }
      call.variable = nodes_.variable(note.variable);
      call.piece = nodes_.piece(whole, nodes_.layout.leaf(whole, note.first + i));
      calls_.push_back(call);
    }
  }

  bool is_leaf(ValueId id) const {
    const ir::TypeKind kind = module_.types[code_[id].type].kind;
    return kind == ir::TypeKind::Scalar || kind == ir::TypeKind::Resource;
  }

  Value constant(ValueId id) {
    if (!id) return {};
    const ir::Scalar scalar = module_.types[module_.constant_definition(id).type].scalar;
    const uint64_t bits = scalar == ir::Scalar::MinF16 ? half_from_double(module_.real_value(id).value_or(0))
                                                       : module_.bits(id).value_or(0);
    return output_.scalar(scalar_type(output_, scalar), bits);
  }

  // An array that holds every so many leaves is said to be the first of them, and DXC's own node tells the rest.
  void add_home(const ir::Note& note, const bitcode::DebugLocation& location) {
    if (!ir::is_local(note.value) || code_[note.value].op != ir::Op::Variable) return;
    const ir::TypeId whole = module_.debug_variables[note.variable].type;
    ir::BitRange range = nodes_.layout.leaf(whole, note.first);
    const uint32_t last = ir::noted_leaf(note, note.count - 1);
    MetadataId layout;
    if (last == note.first + note.count - 1) {
      const ir::BitRange end = nodes_.layout.leaf(whole, last);
      range.size = end.offset + end.size - range.offset;
    } else {
      const auto number = [&](uint64_t value) { return output_.value(output_.i32(static_cast<uint32_t>(value))); };
      std::vector<MetadataId> fields{number(range.offset)};
      for (const ir::Stride stride : note.strides) {
        if (stride.count == 1) continue;
        fields.push_back(number(nodes_.layout.leaf(whole, note.first + stride.leaves).offset - range.offset));
        fields.push_back(number(stride.count));
      }
      layout = output_.node(fields);
    }
    calls_.push_back({location, true, trail_.values[note.value], symbols_.type(code_[note.value].type),
                      nodes_.variable(note.variable), nodes_.piece(whole, range), layout});
  }

  ir::Module& module_;
  const ir::Code& code_;
  const FlowGraph& graph_;
  const Trail& trail_;
  DebugNodes& nodes_;
  Symbols& symbols_;
  bitcode::Module& output_;
  bitcode::Body& body_;
  Table<ValueId, std::optional<Range>> written_;
  ir::ShownLeaves shown_;
  uint32_t block_ = 0;
  DebugCalls calls_;
};

// A function's own metadata is numbered after the module's, so that must be complete first.
class CallSplicer {
 public:
  CallSplicer(bitcode::Module& output, std::span<const DebugCalls> functions) : output_(output) {
    for (const DebugCalls& calls : functions) {
      for (const DebugCall& call : calls) {
        if (call.value.kind() != Value::Kind::Local) output_.value(call.value);
        if (!intrinsics_[call.is_home ? 1 : 0]) declare(call.is_home);
      }
    }
  }

  void splice(const DebugCalls& calls, bitcode::Body& body) {
    const std::vector<bitcode::Instruction> instructions = std::exchange(body.instructions, {});
    const std::vector<bitcode::Operand> operands = std::exchange(body.operands, {});
    const std::vector<bitcode::DebugLocation> locations = std::exchange(body.locations, {});
    std::vector<bitcode::Attachment> attachments = std::exchange(body.attachments, {});
    body.value_types.resize(body.value_count);
    local_nodes_.assign(body.value_count, {});

    auto call = calls.begin();
    auto location = locations.begin();
    auto attachment = attachments.begin();
    auto operand = operands.begin();
    for (uint32_t i = 0; i < instructions.size(); ++i) {
      for (; call != calls.end() && call->location.instruction == i; ++call) add_call(*call, body);
      const uint32_t place = count_of(body.instructions);
      if (location != locations.end() && location->instruction == i)
        body.locations.emplace_back(*location++).instruction = place;
      for (; attachment != attachments.end() && attachment->instruction == i; ++attachment)
        body.attachments.push_back({place, attachment->kind, attachment->node});
      body.instructions.push_back(instructions[i]);
      body.operands.insert(body.operands.end(), operand, operand + instructions[i].operand_count);
      operand += instructions[i].operand_count;
    }
  }

 private:
  void declare(bool is_home) {
    constexpr bitcode::FunctionAttribute kAttributes[] = {{bitcode::Attribute::NoUnwind},
                                                          {bitcode::Attribute::ReadNone}};
    std::vector<bitcode::TypeId> parameters(3, output_.type(bitcode::TypeCode::Metadata));
    if (!is_home) parameters.insert(parameters.begin() + 1, output_.integer_type(64));
    const bitcode::TypeId type = output_.function_type(output_.type(bitcode::TypeCode::Void), parameters);
    intrinsics_[is_home ? 1 : 0] =
        output_.add_function(is_home ? "llvm.dbg.declare" : "llvm.dbg.value", type, kAttributes);
  }

  MetadataId node_of(const DebugCall& call, bitcode::Body& body) {
    if (call.value.kind() != Value::Kind::Local) return output_.value(call.value);
    MetadataId& node = local_nodes_[call.value.index()];
    if (node) return node;
    body.value_types[call.value.index()] = call.type;
    body.local_metadata.push_back(call.value);
    return node = {output_.metadata.size() + count_of(body.local_metadata) - 1};
  }

  void add_call(const DebugCall& call, bitcode::Body& body) {
    const auto argument = [](MetadataId node) { return Value{Value::Kind::Metadata, node.index}; };
    const Value callee = intrinsics_[call.is_home ? 1 : 0];
    SmallVector<bitcode::Operand> fields{0U, bitcode::kExplicitCalleeType, output_.functions[callee.index()].type,
                                         callee, argument(node_of(call, body))};
    if (!call.is_home) fields.push_back(output_.null(output_.integer_type(64)));
    fields.push_back(argument(call.variable));
    fields.push_back(argument(call.piece));
    const uint32_t place = count_of(body.instructions);
    body.locations.emplace_back(call.location).instruction = place;
    if (call.layout)
      body.attachments.push_back({place, output_.metadata_kind(bitcode::dwarf::kLayoutKind), call.layout});
    body.add(InstructionCode::Call, false, fields);
  }

  bitcode::Module& output_;
  std::array<Value, 2> intrinsics_;
  std::vector<MetadataId> local_nodes_;
};

void describe_debug_globals(const ir::Module& module, const Shader& shader, DebugNodes& nodes,
                            const bitcode::Module& program) {
  for (const Resource& resource : shader.resources) {
    const ir::Global& global = module.globals[resource.global];
    if (!global.binding.is_block) {
      nodes.add_global(global.name, global.type, global.loc, {});
      continue;
    }
    for (const ir::Field& field : module.types.struct_of(resource.type.element).fields)
      nodes.add_global(field.name, field.type, field.loc, {});
  }
  for (const ir::Global& global : module.globals) {
    if (global.space != ir::Space::Workgroup) continue;
    const auto variable = std::ranges::find(program.variables, global.name, &bitcode::Variable::name);
    if (variable == program.variables.end()) continue;
    nodes.add_global(global.name, global.type, global.loc,
                     {Value::Kind::Variable, static_cast<uint32_t>(variable - program.variables.begin())});
  }
}

// Readers want these even where the source is kept elsewhere.
void describe_sources(const Provenance& provenance, bool has_text, bitcode::Module& program) {
  const auto text = [&](std::string_view string) { return program.string(program.arena.copy_text(string)); };
  std::vector<MetadataId> files;
  std::vector<MetadataId> defines;
  std::vector<MetadataId> arguments;
  if (has_text) {
    for (const SourceText& file : provenance.files)
      files.push_back(program.node({text(file.name), program.string(file.text)}));
    for (const GivenOption& option : provenance.options) {
      if (option.name == "D") defines.push_back(text(option.value));
    }
    for (const std::string& argument : provenance.arguments()) arguments.push_back(text(argument));
  } else {
    files.push_back(program.node({text(""), text("")}));
  }
  program.named_metadata.push_back({"dx.source.contents", program.arena.copy(files)});
  program.name_metadata("dx.source.defines", {program.node(defines)});
  program.name_metadata("dx.source.mainFileName", {program.node({text(has_text ? provenance.files[0].name : "")})});
  program.name_metadata("dx.source.args", {program.node(arguments)});
}

}  // namespace

Bytes debug_part(ir::Module& module, std::span<const SelectedFunction> selected, std::span<const Trail> trails,
                 const Shader& shader, const Options& options, Symbols& symbols, bitcode::Module& program) {
  std::vector<ir::ScopeId> roots;
  for (const SelectedFunction& function : selected) roots.push_back(ir::root_scope(module, *function.function));
  DebugNodes nodes(module, *options.provenance, program);
  std::vector<DebugCalls> calls;
  for (uint32_t i = 0; i < selected.size(); ++i) {
    nodes.begin_function(roots[i], {Value::Kind::Function, i});
    calls.push_back(
        Annotator(module, selected[i], trails[i], nodes, symbols, program, program.functions[i].body).run());
  }
  describe_debug_globals(module, shader, nodes, program);
  nodes.finish(options.optimize);
  describe_sources(*options.provenance, options.debug.has_source_in_module(), program);

  CallSplicer splicer(program, calls);
  for (uint32_t i = 0; i < selected.size(); ++i) splicer.splice(calls[i], program.functions[i].body);
  return program_part(module.profile, bitcode::write(program));
}

}  // namespace sheen::dxil
