#include "dxil/write/emit.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/small_vector.h"
#include "dxil/write/select.h"
#include "dxil/write/symbols.h"

namespace sheen::dxil {
namespace {

using bitcode::AtomicCode;
using bitcode::BinaryCode;
using bitcode::CastCode;
using bitcode::InstructionCode;
using bitcode::MetadataId;
using bitcode::Operand;
using bitcode::Predicate;
using bitcode::Value;
using ir::InstructionFlag;
using ir::Op;
using ir::ValueId;
using Fields = SmallVector<Operand, 32>;

// The record that an operation of the IR becomes, if it needs nothing but its operands and one code.
struct Form {
  InstructionCode record = InstructionCode::BlockCount;
  Operand code;
  bool is_float = false;
};

constexpr Form form_of(Op op) {
  using enum InstructionCode;
  switch (op) {
    case Op::Add: return {Binary, BinaryCode::Add};
    case Op::Sub: return {Binary, BinaryCode::Sub};
    case Op::Mul: return {Binary, BinaryCode::Mul};
    case Op::SDiv: return {Binary, BinaryCode::SDiv};
    case Op::UDiv: return {Binary, BinaryCode::UDiv};
    case Op::SRem: return {Binary, BinaryCode::SRem};
    case Op::URem: return {Binary, BinaryCode::URem};
    case Op::And: return {Binary, BinaryCode::And};
    case Op::Or: return {Binary, BinaryCode::Or};
    case Op::Xor: return {Binary, BinaryCode::Xor};
    case Op::Shl: return {Binary, BinaryCode::Shl};
    case Op::SShr: return {Binary, BinaryCode::AShr};
    case Op::UShr: return {Binary, BinaryCode::LShr};
    case Op::FAdd: return {Binary, BinaryCode::Add, true};
    case Op::FSub: return {Binary, BinaryCode::Sub, true};
    case Op::FMul: return {Binary, BinaryCode::Mul, true};
    case Op::FDiv: return {Binary, BinaryCode::SDiv, true};
    case Op::FRem: return {Binary, BinaryCode::SRem, true};
    case Op::Eq: return {Compare, Predicate::Eq};
    case Op::Ne: return {Compare, Predicate::Ne};
    case Op::SLt: return {Compare, Predicate::SLt};
    case Op::SLe: return {Compare, Predicate::SLe};
    case Op::ULt: return {Compare, Predicate::ULt};
    case Op::ULe: return {Compare, Predicate::ULe};
    case Op::FEq: return {Compare, Predicate::FEq, true};
    case Op::FNe: return {Compare, Predicate::FUnorderedOrNe, true};
    case Op::FLt: return {Compare, Predicate::FLt, true};
    case Op::FLe: return {Compare, Predicate::FLe, true};
    case Op::UConvert: return {Cast, CastCode::ZExt};
    case Op::SConvert: return {Cast, CastCode::SExt};
    case Op::FConvert: return {Cast, CastCode::FExt};
    case Op::FToS: return {Cast, CastCode::FToS};
    case Op::FToU: return {Cast, CastCode::FToU};
    case Op::SToF: return {Cast, CastCode::SToF};
    case Op::UToF: return {Cast, CastCode::UToF};
    case Op::Bitcast: return {Cast, CastCode::Bitcast};
    case Op::AtomicAdd: return {Atomic, AtomicCode::Add};
    case Op::AtomicAnd: return {Atomic, AtomicCode::And};
    case Op::AtomicOr: return {Atomic, AtomicCode::Or};
    case Op::AtomicXor: return {Atomic, AtomicCode::Xor};
    case Op::AtomicSMin: return {Atomic, AtomicCode::SMin};
    case Op::AtomicSMax: return {Atomic, AtomicCode::SMax};
    case Op::AtomicUMin: return {Atomic, AtomicCode::UMin};
    case Op::AtomicUMax: return {Atomic, AtomicCode::UMax};
    case Op::AtomicExchange: return {Atomic, AtomicCode::Exchange};
    case Op::AtomicCompareExchange: return {Atomic};
    default: return {};
  }
}

constexpr auto kForms = [] {
  std::array<Form, std::size(ir::op_table::kRows)> forms;
  for (size_t op = 0; op < forms.size(); ++op) forms[op] = form_of(static_cast<Op>(op));
  return forms;
}();

class Emitter {
 public:
  Emitter(const ir::Module& module, const Shader& shader, const Options& options, Layouts& layouts, Symbols& symbols,
          Linkage* linkage, bitcode::Module& output)
      : module_(module),
        shader_(shader),
        options_(options),
        layouts_(layouts),
        output_(output),
        symbols_(symbols),
        linkage_(linkage),
        resources_(module.globals.size()) {
    for (const Resource& resource : shader.resources) resources_[resource.global] = &resource;
  }

  bitcode::Body emit(const SelectedFunction& selected, Trail* trail) {
    code_ = &selected.function->code;
    graph_ = &selected.graph;
    values_ = Table<ValueId, Value>(graph_->replacements.size());
    body_ = {.block_count = graph_->blocks.size()};
    body_.instructions.reserve(code_->size() + 64);
    body_.operands.reserve(size_t{code_->size()} * 6);
    phi_inputs_.clear();

    if (linkage_ != nullptr) linkage_->begin_function(body_, *code_, selected.parameters);
    emit_prologue();
    const auto mark = [&](ValueId origin) {
      if (trail != nullptr) trail->steps.push_back({static_cast<uint32_t>(body_.instructions.size()), origin});
    };
    for (const Block& block : graph_->blocks) {
      for (uint32_t i = 0; i < block.phi_count; ++i) emit_phi(block, graph_->phis[block.first_phi + i]);
      graph_->for_each_instruction(block, [&](ValueId id) {
        mark(id);
        if ((*code_)[id].op != Op::Variable) values_[id] = emit_instruction((*code_)[id]);
      });
      mark(block.region);
      emit_end(block);
    }
    for (const PhiInput& input : phi_inputs_) body_.operands[input.position] = any_value(input.value);
    if (trail != nullptr) trail->values = values_;
    return std::move(body_);
  }

 private:
  struct PhiInput {
    size_t position;
    ValueId value;
  };

  Value any_value(ValueId id) {
    if (ir::is_local(id) && values_[id]) return values_[id];
    id = graph_->resolve(id);
    assert(!ir::is_local(id) || values_[id]);
    return ir::is_local(id) ? values_[id] : symbols_.constant(id);
  }
  // Only calls, phis and stores may take an undefined value.
  Value value(ValueId id) {
    const Value found = any_value(id);
    if (found.kind() != Value::Kind::Constant) return found;
    const bitcode::Constant& constant = output_.constants[found.index()];
    return constant.code == bitcode::ConstantCode::Undefined ? output_.null(constant.type) : found;
  }
  Fields values_of(ir::Values ids) {
    Fields fields;
    for (const ValueId id : ids) fields.push_back(value(id));
    return fields;
  }
  ir::TypeId type_of(ValueId id) const { return module_.definition(*code_, id).type; }
  ir::Scalar scalar_of(ir::TypeId type) const { return module_.types[type].scalar; }
  Operand alignment(ir::TypeId type) const { return static_cast<uint32_t>(std::bit_width(symbols_.alignment(type))); }
  Value filled(ir::TypeId id, uint64_t bits) {
    const ir::Type type = module_.types[id];
    const Value scalar = output_.scalar(symbols_.type(type.element), bits);
    if (type.kind == ir::TypeKind::Scalar) return scalar;
    return output_.constant(
        {.type = symbols_.type(id), .code = bitcode::ConstantCode::Aggregate, .operands = Fields(type.count, scalar)});
  }
  Value boolean(bool truth) { return output_.scalar(symbols_.fixed_type('b'), truth ? 1 : 0); }
  Value byte(uint32_t number) { return output_.scalar(symbols_.fixed_type('c'), number); }
  static bool is_precise(const ir::Instruction& instruction) { return instruction.flags.has(InstructionFlag::Precise); }

  Value add(InstructionCode code, std::initializer_list<Operand> fields) {
    return body_.add(code, true, {fields.begin(), fields.size()});
  }
  void attach(std::string_view kind, MetadataId node) {
    body_.attachments.push_back(
        {static_cast<uint32_t>(body_.instructions.size() - 1), output_.metadata_kind(kind), node});
  }

  void emit_prologue() {
    for (const ValueId id : code_->ids()) {
      if ((*code_)[id].op != Op::Variable) continue;
      const ir::TypeId type = module_.types[(*code_)[id].type].element;
      values_[id] = add(InstructionCode::Allocate, {symbols_.type(type), symbols_.fixed_type('i'), output_.i32(1),
                                                    alignment(type).index() | bitcode::kExplicitAllocatedType});
    }
    if (!graph_->has_guarded_break) return;
    // True, in the form that drivers know not to fold until they have placed the wave operations.
    const bitcode::TypeId word = symbols_.fixed_type('i');
    const bitcode::TypeId array = output_.array_type(word, 1);
    if (!break_variable_) {
      break_variable_ = output_.add_variable(
          {.name = "dx.break.cond", .type = array, .is_constant = true, .initializer = output_.null(array)});
    }
    const Value address = constant_element(array, output_.pointer_type(array), break_variable_, output_.i32(0));
    always_ = add(InstructionCode::Compare,
                  {add(InstructionCode::Load, {address, word, 0U, 0U}), output_.i32(0), Predicate::Eq});
  }

  void emit_phi(const Block& block, const Phi& phi) {
    Fields fields{symbols_.type(phi.type)};
    for (EdgeId id = block.first_in; id; id = graph_->edges[id].next_in) {
      const Edge& edge = graph_->edges[id];
      const uint32_t copies = edge.arm ? std::max((*code_)[edge.arm].count, 1U) : 1;
      for (uint32_t i = 0; i < copies; ++i) {
        phi_inputs_.push_back({body_.operands.size() + fields.size(), graph_->values[edge.values + phi.column]});
        fields.push_back({});
        fields.push_back(edge.from.index);
      }
    }
    values_[phi.id] = body_.add(InstructionCode::Phi, true, fields);
  }

  void emit_end(const Block& block) {
    Fields fields;
    if (block.end == Block::End::Switch) {
      const ValueId selector = (*code_)[block.region][0];
      fields = {symbols_.type(type_of(selector)), value(selector), 0U};
    }
    for (EdgeId id = block.first_out; id; id = graph_->edges[id].next_out) {
      const Edge& edge = graph_->edges[id];
      if (block.end != Block::End::Switch) {
        fields.push_back(edge.to.index);
        continue;
      }
      if ((*code_)[edge.arm].count == 0) fields[2] = edge.to.index;
      for (const ValueId constant : (*code_)[edge.arm].operands())
        fields.append(Fields{value(constant), edge.to.index});
    }
    if (block.end == Block::End::Branch) fields.push_back(value((*code_)[block.region][0]));
    if (block.end == Block::End::Return && linkage_ != nullptr) {
      if (const Value result = linkage_->result()) fields.push_back(result);
    }
    if (block.end == Block::End::GuardedBreak) fields.push_back(always_);
    body_.add(block.end == Block::End::Return   ? InstructionCode::Return
              : block.end == Block::End::Switch ? InstructionCode::Switch
                                                : InstructionCode::Branch,
              false, fields);
    if (block.region) attach_branch_hint((*code_)[block.region].flags);
    if (block.loop) attach_loop_hint((*code_)[block.loop].flags);
  }

  void attach_branch_hint(ir::InstructionFlags flags) {
    enum : uint8_t { kNone, kBranch, kFlatten };
    constexpr std::string_view kKind = "dx.controlflow.hints";
    uint32_t hint = options_.flow_control == FlowControl::Prefer  ? kBranch
                    : options_.flow_control == FlowControl::Avoid ? kFlatten
                                                                  : kNone;
    if (flags.has(InstructionFlag::Flatten)) hint = kFlatten;
    if (flags.has(InstructionFlag::Branch)) hint = kBranch;
    if (hint == kNone) return;
    if (!hint_name_) hint_name_ = output_.string(kKind);
    attach(kKind, output_.self_node({hint_name_, output_.value(output_.i32(hint))}));
  }

  void attach_loop_hint(ir::InstructionFlags flags) {
    if (!flags.has_any({InstructionFlag::Unroll, InstructionFlag::DontUnroll})) return;
    const bool unrolls = flags.has(InstructionFlag::Unroll);
    const MetadataId hint = output_.string(unrolls ? "llvm.loop.unroll.full" : "llvm.loop.unroll.disable");
    attach("llvm.loop", output_.self_node({output_.node({hint})}));
  }

  Value emit_instruction(const ir::Instruction& instruction) {
    if (is_call(instruction)) return emit_call(instruction, Call(module_, instruction));
    const Form& form = kForms[static_cast<size_t>(instruction.op)];
    switch (form.record) {
      case InstructionCode::Binary:
      case InstructionCode::Compare:
        return emit_binary(form, instruction, value(instruction[0]), value(instruction[1]));
      case InstructionCode::Cast: return emit_cast(form.code, instruction);
      case InstructionCode::Atomic: return emit_atomic(form.code, instruction);
      default: break;
    }
    const bitcode::TypeId type = symbols_.type(instruction.type);
    switch (instruction.op) {
      case Op::Not:
        return emit_binary(form_of(Op::Xor), instruction, value(instruction[0]), filled(instruction.type, UINT64_MAX));
      case Op::FNeg: {
        const Value minus_zero =
            filled(instruction.type, uint64_t{1} << (overload_of(scalar_of(instruction.type)).bits - 1));
        return emit_binary(form_of(Op::FSub), instruction, minus_zero, value(instruction[0]));
      }
      case Op::Select:
        return add(InstructionCode::Select, {value(instruction[1]), value(instruction[2]), value(instruction[0])});
      case Op::Extract: {
        if (module_.types[type_of(instruction[0])].kind == ir::TypeKind::Vector) {
          return add(InstructionCode::ExtractElement, {value(instruction[0]), value(instruction[1])});
        }
        const auto field = static_cast<uint32_t>(module_.bits(instruction[1]).value_or(0));
        return add(InstructionCode::ExtractValue, {value(instruction[0]), field});
      }
      case Op::CallExternal: linkage_->call_external(instruction); return {};
      case Op::Access: return emit_access(instruction);
      case Op::Load: return add(InstructionCode::Load, {value(instruction[0]), type, alignment(instruction.type), 0U});
      default:
        assert(instruction.op == Op::Store);
        return body_.add(
            InstructionCode::Store, false,
            Fields{value(instruction[0]), any_value(instruction[1]), alignment(type_of(instruction[1])), 0U});
    }
  }

  Value emit_binary(const Form& form, const ir::Instruction& instruction, Value left, Value right) {
    if (form.is_float && !is_precise(instruction))
      return add(form.record, {left, right, form.code, bitcode::kFastMath});
    return add(form.record, {left, right, form.code});
  }

  Value emit_cast(Operand code, const ir::Instruction& instruction) {
    const Value from = value(instruction[0]);
    const bitcode::TypeId type = symbols_.type(instruction.type);
    if (type == symbols_.type(type_of(instruction[0]))) return from;
    const bool narrows =
        overload_of(scalar_of(instruction.type)).bits < overload_of(scalar_of(type_of(instruction[0]))).bits;
    if (narrows && instruction.op <= Op::FConvert)
      code = instruction.op == Op::FConvert ? CastCode::FTrunc : CastCode::Trunc;
    return add(InstructionCode::Cast, {from, type, code});
  }

  Value constant_element(bitcode::TypeId array, bitcode::TypeId pointer, Value variable, Value index) {
    const bitcode::TypeId word = symbols_.fixed_type('i');
    const bitcode::TypeId element{output_.types[array].operands[1].index()};
    return output_.constant({.type = output_.pointer_type(element, output_.types[pointer].operands[1].index()),
                             .code = bitcode::ConstantCode::InBoundsElement,
                             .operands = Fields{array, pointer, variable, word, output_.i32(0), word, index}});
  }

  Value emit_access(const ir::Instruction& access) {
    const ir::TypeId pointer = type_of(access[0]);
    const bitcode::TypeId array = symbols_.type(module_.types[pointer].element);
    const Value base = value(access[0]);
    const Value index = value(access[1]);
    if (base.kind() == Value::Kind::Variable && index.kind() == Value::Kind::Constant) {
      return constant_element(array, symbols_.type(pointer), base, index);
    }
    // Not "inbounds": an index out of range gives an undefined value, and must not license anything worse.
    return add(InstructionCode::Element, {0U, array, base, output_.i32(0), index});
  }

  Value emit_element(const Call& call) {
    Fields fields{0U, symbols_.type(module_.types[type_of(call[0])].element), value(call[0]), output_.i32(0)};
    for (const ValueId index : call.arguments.subspan(1)) fields.push_back(value(index));
    return body_.add(InstructionCode::Element, true, fields);
  }

  // LLVM's atomics take only integers.
  Value emit_atomic(Operand code, const ir::Instruction& atomic) {
    const bool is_float = ir::info(scalar_of(atomic.type)).is_float;
    const bitcode::TypeId bits = output_.integer_type(overload_of(scalar_of(atomic.type)).bits);
    const auto cast = [&](Value from, bitcode::TypeId to) {
      return is_float ? add(InstructionCode::Cast, {from, to, CastCode::Bitcast}) : from;
    };
    const Value pointer = cast(
        value(atomic[0]), output_.pointer_type(bits, Symbols::address_space(module_.types[type_of(atomic[0])].space)));
    const Value first = cast(value(atomic[1]), bits);
    constexpr uint32_t kOrder = bitcode::kSequentiallyConsistent;
    if (code) {
      return cast(add(InstructionCode::Atomic, {pointer, first, code, 0U, kOrder, bitcode::kCrossThread}),
                  symbols_.type(atomic.type));
    }
    const Value pair = add(InstructionCode::CompareExchange, {pointer, first, cast(value(atomic[2]), bits), 0U, kOrder,
                                                              bitcode::kCrossThread, kOrder, 0U});
    return cast(add(InstructionCode::ExtractValue, {pair, 0U}), symbols_.type(atomic.type));
  }

  Fields begin_call(DxOp op, ir::TypeId overload = ir::kU32, ir::TypeId result = ir::kVoid) {
    const Symbols::Callee callee = module_.types[overload].kind == ir::TypeKind::Vector
                                       ? symbols_.vector_callee(op, overload, result)
                                       : symbols_.callee(op, scalar_of(overload), result);
    return {0U, bitcode::kExplicitCalleeType, callee.type, callee.function, symbols_.opcode(op)};
  }
  Value make_handle(DxOp op, std::initializer_list<Value> arguments) {
    Fields fields = begin_call(op);
    fields.append({arguments.begin(), arguments.size()});
    return body_.add(InstructionCode::Call, true, fields);
  }

  Value emit_call(const ir::Instruction& instruction, const Call& call) {
    switch (call.op) {
      case DxOp::PassedElement:
        return linkage_->element(module_.global_of(call[0]), values_of(call.arguments.subspan(1)));
      case DxOp::TraceRay:
      case DxOp::CallShader:
      case DxOp::HitObjectTrace:
      case DxOp::HitObjectFromQueryWithAttributes:
      case DxOp::HitObjectInvoke:
      case DxOp::HitObjectAttributes:
      case DxOp::ReportHit:
        return linkage_->hand_over(call.op, values_of(call.arguments.first(call.arguments.size() - 1)),
                                   module_.global_of(call.arguments.back()));
      case DxOp::BoundHandle: return emit_bound_handle(call);
      case DxOp::HeapHandle: return emit_heap_handle(instruction, call);
      case DxOp::AnnotateNodeHandle:
      case DxOp::AnnotateRecordHandle:
        return make_handle(call.op,
                           {value(call[0]), aggregate(info(call.op).signature.back(),
                                                      values_of(module_.constant_definition(call[1]).operands()))});
      case DxOp::Keep: return instruction.type == ir::kVoid ? Value{} : value(call[0]);
      case DxOp::ElementPointer: return emit_element(call);
      case DxOp::InsertElement:
        return add(InstructionCode::InsertElement, {any_value(call[0]), value(call[1]), value(call[2])});
      case DxOp::Shuffle:
        return add(InstructionCode::Shuffle,
                   {value(call[0]), output_.undefined(symbols_.type(type_of(call[0]))), value(call[1])});
      case DxOp::Shl: return emit_binary(form_of(Op::Shl), instruction, value(call[0]), value(call[1]));
      case DxOp::UShr: return emit_binary(form_of(Op::UShr), instruction, value(call[0]), value(call[1]));
      case DxOp::SShr: return emit_binary(form_of(Op::SShr), instruction, value(call[0]), value(call[1]));
      default: break;
    }
    const std::string_view signature = info(call.op).signature;
    ir::TypeId overload = instruction.type;
    if (signature[0] == 'R') {
      overload = module_.types.part(instruction.type, 0);
    } else if (const size_t position = signature.find('o'); position != 0 && position != std::string_view::npos) {
      overload = type_of(call[position - 1]);
    }
    const size_t pointer = signature.find('U', 1);
    Fields fields =
        begin_call(call.op, overload, pointer < signature.size() ? type_of(call[pointer - 1]) : instruction.type);
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      fields.push_back(signature[i + 1] == 'c' ? byte(call.constant(i)) : any_value(call[i]));
    }
    const Value result = body_.add(InstructionCode::Call, instruction.type != ir::kVoid, fields);
    // Minimum precision cannot be precise.
    const ir::ScalarInfo& scalar = ir::info(scalar_of(overload));
    if (is_precise(instruction) && scalar.is_float && !scalar.is_minimum && call.op != DxOp::Dot2AddHalf) {
      if (!precise_node_) precise_node_ = output_.node({output_.value(output_.i32(1))});
      attach("dx.precise", precise_node_);
    }
    return result;
  }

  Value aggregate(char letter, const Fields& fields) {
    return output_.constant(
        {.type = symbols_.fixed_type(letter), .code = bitcode::ConstantCode::Aggregate, .operands = fields});
  }

  Value annotate(Value handle, const Resource& resource) {
    const auto [basic, detail] = properties_of(resource, module_.types, layouts_);
    return make_handle(DxOp::AnnotateHandle, {handle, aggregate('P', {output_.i32(basic), output_.i32(detail)})});
  }

  Value emit_bound_handle(const Call& call) {
    const Resource& resource = *resources_[module_.global_of(call[0])];
    if (linkage_ != nullptr) {
      const Value handle = linkage_->handle(resource, value(call[1]), call.constant(2) != 0);
      return shader_.profile.minor < info(DxOp::AnnotateHandle).least_model ? handle : annotate(handle, resource);
    }
    const Value resource_class = byte(static_cast<uint32_t>(resource.resource_class));
    Value index = ir::is_local(call[1]) ? value(call[1]) : output_.i32(resource.first + call.constant(1));
    if (ir::is_local(call[1]) && resource.first != 0) {
      index = add(InstructionCode::Binary, {index, output_.i32(resource.first), BinaryCode::Add});
    }
    if (shader_.profile.minor < info(DxOp::CreateHandleFromBinding).least_model) {
      return make_handle(DxOp::CreateHandle, {resource_class, output_.i32(resource.id), index, value(call[2])});
    }
    const Value binding = aggregate(
        'B', {output_.i32(resource.first), output_.i32(resource.last()), output_.i32(resource.space), resource_class});
    return annotate(make_handle(DxOp::CreateHandleFromBinding, {binding, index, value(call[2])}), resource);
  }

  Value emit_heap_handle(const ir::Instruction& instruction, const Call& call) {
    ir::ResourceType type = module_.types.resource_of(instruction.type);
    type.normalization = static_cast<ir::Normalization>(call.constant(4));
    const Resource resource{.type = type,
                            .resource_class = class_of(type),
                            .coherence = static_cast<Coherence>(call.constant(2)),
                            .has_counter = call.constant(3) != 0};
    const Value is_sampler = boolean(resource.resource_class == ResourceClass::Sampler);
    return annotate(make_handle(DxOp::CreateHandleFromHeap, {value(call[0]), is_sampler, value(call[1])}), resource);
  }

  const ir::Module& module_;
  const Shader& shader_;
  const Options& options_;
  Layouts& layouts_;
  bitcode::Module& output_;
  Symbols& symbols_;
  Linkage* linkage_;
  Table<ir::GlobalId, const Resource*> resources_;
  Value break_variable_;
  MetadataId precise_node_;
  MetadataId hint_name_;

  // Of the current function.
  const ir::Code* code_ = nullptr;
  const FlowGraph* graph_ = nullptr;
  bitcode::Body body_;
  Table<ValueId, Value> values_;
  std::vector<PhiInput> phi_inputs_;
  Value always_;
};

}  // namespace

void emit_code(const ir::Module& module, std::span<const SelectedFunction> selected, const Shader& shader,
               const Options& options, Layouts& layouts, Symbols& symbols, Linkage* linkage, bitcode::Module& output,
               std::vector<Trail>* trails) {
  Emitter emitter(module, shader, options, layouts, symbols, linkage, output);
  for (size_t i = 0; i < selected.size(); ++i) {
    bitcode::Body body = emitter.emit(selected[i], trails != nullptr ? &trails->emplace_back() : nullptr);
    output.functions[i].body = std::move(body);
  }
}

}  // namespace sheen::dxil
