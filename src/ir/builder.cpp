// The builder's values. Its regions are in builder_regions.cpp.
#include "ir/builder.h"

#include <algorithm>

#include "base/format.h"
#include "base/limits.h"
#include "ir/fold.h"

namespace sheen::ir {
namespace {

template <size_t kCount>
uint32_t hash_of(Op op, TypeId type, std::span<const ValueId, kCount> operands) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15U;
  uint64_t hash = (uint64_t{type.index} << 8 ^ static_cast<uint64_t>(op)) * kOdd;
  for (const ValueId operand : operands) hash = (hash + operand.index) * kOdd;
  return static_cast<uint32_t>(hash >> 32);
}

// A longer list of operands costs as much as several instructions.
constexpr size_t kUsualOperands = 4;
constexpr uint64_t kStepsBetweenChecks = 256;

// The compiler can follow every store to these spaces, and they give back exactly what was stored.
bool is_plain_memory(Space space) { return space <= Space::Workgroup; }

}  // namespace

Builder::Builder(Module& module, uint32_t expected_size) : module_(module), numbering_(expected_size) {
  code_.instructions.reserve(expected_size);
}

Code Builder::finish(TypeId result) {
  assert(regions_.empty());
  return_value(result == kVoid ? ValueId{} : module_.undefined(result));
  if (!code_.notes.empty()) settle_notes(module_, code_);
  spend(code_.size());
  module_.labour.instructions += code_.size();
  return std::move(code_);
}

void Builder::refuse(std::string_view pattern, uint32_t limit) const {
  SourceLoc loc = module_.source_loc(location);
  for (uint32_t i = code_.size(); i > 0 && !loc; --i) loc = module_.source_loc(code_[ValueId{i - 1}].location);
  if (!loc && !module_.entry_points.empty()) loc = module_.entry_points[0].loc;
  throw TooLarge(loc, format(pattern, limit));
}

void Builder::spend(uint64_t steps) {
  if (module_.labour.instructions + code_.size() > limits::kInstructions) [[unlikely]]
    refuse("the shader is too large: it grows to more than {} instructions here", limits::kInstructions);
  if ((module_.labour.steps += steps) > limits::kBuilderSteps) [[unlikely]]
    refuse("the shader is too large: inlining, unrolling and optimising it take more than {} steps",
           limits::kBuilderSteps);
}

template <size_t kCount>
inline ValueId Builder::append_counted(Op op, TypeId type, std::span<const ValueId, kCount> operands,
                                       InstructionFlags flags) {
  const ValueId added{code_.size()};
  ValueId* first = code_.operands.copy(operands).data();
  code_.instructions.add_blank() = {op, flags, type, location, static_cast<uint32_t>(operands.size()), first};
  return added;
}

ValueId Builder::append(Op op, TypeId type, Values operands, InstructionFlags flags) {
  return append_counted(op, type, operands, flags);
}

ValueId Builder::emit(Op op, TypeId type, Values operands, InstructionFlags flags) {
  if (operands.size() == 2) return emit_pair(op, type, operands[0], operands[1], flags);
  assert(!has_trait(op, Trait::Commutes));
  return emit_counted(op, type, operands, flags);
}

ValueId Builder::emit_pair(Op op, TypeId type, ValueId a, ValueId b, InstructionFlags flags) {
  // Ordering by id puts a constant on the right, and lets equal values look alike.
  const uint32_t swap = has_trait(op, Trait::Commutes) ? std::min(a.index, b.index) ^ a.index : 0;
  const std::array operands{ValueId{a.index ^ swap}, ValueId{b.index ^ swap}};
  return emit_counted<2>(op, type, operands, flags);
}

template <size_t kCount>
inline ValueId Builder::emit_counted(Op op, TypeId type, std::span<const ValueId, kCount> operands,
                                     InstructionFlags flags) {
  if (++module_.labour.steps % kStepsBetweenChecks == 0 || operands.size() > kUsualOperands) [[unlikely]]
    spend(operands.size() / 2);
  if (!is_reachable_) return module_.undefined(type);
  if (flags.has(InstructionFlag::Precise) && !is_precise) [[unlikely]] {
    is_precise = true;
    const ValueId value = emit(op, type, operands, flags);
    is_precise = false;
    return value;
  }
  if (is_precise) flags.add(InstructionFlag::Precise);

  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): only read, and copied if it is appended.
  auto* first = const_cast<ValueId*>(operands.data());
  const Instruction candidate{op, flags, type, location, static_cast<uint32_t>(operands.size()), first};
  const Effect effect = info(op).effect;
  if (effect != Effect::Pure && effect != Effect::Loads)
    return effect == Effect::Writes ? emit_write(candidate) : append(op, type, operands, flags);
  if (const ValueId folded = fold(*this, candidate)) return folded;
  const bool may_expire = effect == Effect::Loads || op == Op::WaveLaneIndex;
  return number(op, type, operands, flags, may_expire ? oldest_current(candidate) : 0);
}

template <size_t kCount>
inline ValueId Builder::number(Op op, TypeId type, std::span<const ValueId, kCount> operands, InstructionFlags flags,
                               uint32_t oldest_valid) {
  const uint32_t hash = hash_of(op, type, operands);
  const ValueId found = numbering_.find(hash, [&](ValueId id) {
    const Instruction& old = code_[id];
    if (old.op == Op::Store) return op == Op::Load && old[0] == operands[0];
    return old.op == op && old.type == type &&
           (old.flags | InstructionFlag::Precise) == (flags | InstructionFlag::Precise) &&
           std::ranges::equal(old.operands(), operands);
  });
  if (found && found.index >= oldest_valid) {
    Instruction& old = code_[found];
    if (old.op == Op::Store) return old[1];
    old.flags.add(flags);
    return found;
  }
  const ValueId added = append_counted(op, type, operands, flags);
  numbering_.add(hash, added);
  return added;
}

uint32_t Builder::oldest_current(const Instruction& read) const {
  // Tracing a ray or reordering may move a thread to another lane.
  const bool moves_lanes = read.op == Op::WaveLaneIndex && module_.profile.stage == Stage::Library;
  if (module_.effect(code_, read) == Effect::Pure && !moves_lanes) return 0;
  const Space space = read.op == Op::Load ? types()[type_of(read[0])].space : Space::Buffer;
  return last_writes_[static_cast<size_t>(space)];
}

bool Builder::is_still_current(ValueId load) const { return load.index >= oldest_current(code_[load]); }

ValueId Builder::emit_write(const Instruction& write) {
  if (write.op == Op::Discard && known_truth(write[0]) == false) return {};
  const ValueId added = append(write.op, write.type, write.operands(), write.flags);
  if (write.op != Op::Store && write.op != Op::TexelStore) {
    forget_memory();
    return added;
  }
  const Space space = write.op == Op::Store ? types()[type_of(write[0])].space : Space::Buffer;
  last_writes_[static_cast<size_t>(space)] = added.index;
  // Until it is inlined, a pointer parameter may stand for memory of any space.
  if (module_.forms.has(Form::Calls)) forget_memory();
  if (is_plain_memory(space)) numbering_.add(hash_of(Op::Load, type_of(write[1]), Values{write.first, 1}), added);
  return added;
}

void Builder::forget_memory() { last_writes_.fill(code_.size() - 1); }

ValueId Builder::compare(Op op, ValueId a, ValueId b) {
  return emit(op, types().with_scalar(type_of(a), Scalar::Bool), {a, b});
}

ValueId Builder::convert(Op op, Scalar to, ValueId a) {
  return emit(op, types().with_scalar(type_of(a), info(to).value), {a});
}

ValueId Builder::select(ValueId condition, ValueId then, ValueId otherwise) {
  const TypeId type = type_of(then);
  if (type_of(condition) == kBool && types()[type].kind == TypeKind::Vector) {
    if (const std::optional<bool> truth = known_truth(condition)) return *truth ? then : otherwise;
    condition = splat(condition, types()[type].count);
  }
  return emit(Op::Select, type, {condition, then, otherwise});
}

ValueId Builder::vector(Values scalars) {
  if (scalars.size() == 1) return scalars[0];
  const Scalar scalar = types()[type_of(scalars[0])].scalar;
  return construct(types().vector(scalar, static_cast<uint32_t>(scalars.size())), scalars);
}

ValueId Builder::splat(ValueId scalar, uint32_t count) { return vector(ValueList(count, scalar)); }

ValueId Builder::extract(ValueId composite, ValueId index) {
  const TypeId whole = type_of(composite);
  if (types()[whole].kind == TypeKind::Scalar) return composite;
  const auto field = static_cast<uint32_t>(module_.bits(index).value_or(0));
  return emit(Op::Extract, types().value_type(types().part(whole, field)), {composite, index});
}

ValueList Builder::parts(ValueId composite) {
  const Instruction definition = (*this)[composite];
  ValueList parts;
  if (definition.op == Op::Construct) {
    parts.append(definition.operands());
  } else {
    for (uint32_t i = 0; i < types()[definition.type].count; ++i) parts.push_back(extract(composite, i));
  }
  return parts;
}

ValueId Builder::access(ValueId pointer, ValueId index) {
  const Type address = types()[type_of(pointer)];
  if (types()[types().value_type(address.element)].kind == TypeKind::Scalar) return pointer;
  const auto field = static_cast<uint32_t>(module_.bits(index).value_or(0));
  return emit(Op::Access, types().pointer(address.space, types().part(address.element, field)), {pointer, index});
}

ValueId Builder::variable(TypeId type) { return emit(Op::Variable, types().pointer(Space::Local, type), Values{}); }

ValueId Builder::load(ValueId pointer) {
  return emit(Op::Load, types().value_type(types()[type_of(pointer)].element), {pointer});
}

ValueId Builder::call(FunctionId function, Values arguments) {
  ValueList operands{module_.u32(function.index)};
  operands.append(arguments);
  return emit(Op::Call, module_.functions[function].result, operands);
}

ValueId Builder::parameter(TypeId type) { return append(Op::Parameter, type, {}); }

void Builder::note(Note note) {
  spend(1);
  note.before = ValueId{code_.size()};
  if (is_reachable_ && note.count != 0) code_.notes.push_back(note);
}

}  // namespace sheen::ir
