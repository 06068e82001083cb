#include "compare/program.h"

#include <algorithm>

#include "base/limits.h"
#include "compare/interfaces.h"
#include "compare/machine.h"
#include "ir/expand.h"
#include "ir/rewriter.h"
#include "passes/region_ends.h"

namespace sheen::compare {
namespace {

using namespace ir;

constexpr uint64_t kMostRegisters =
    limits::kKernelMemory / sizeof(uint64_t);  // And cells, for all of a group's threads.

void expand_all(Module& module, Function& function) {
  const auto expands = [](const Instruction& it) { return has_trait(it.op, Trait::Expands); };
  if (std::ranges::none_of(function.code.instructions, expands)) return;
  Builder builder(module);
  Rewriter rewriter(builder, function.code);
  rewriter.copy_all([&](ValueId id, const Instruction& it) {
    return expands(it) ? expand(builder, it.op, it.type, rewriter.operands(it)) : rewriter.copy(id);
  });
  function.code = builder.finish(kVoid);
}

class Decoder {
 public:
  Decoder(const Module& module, const reflection::Module& reflection, Owners& owners, Diagnostics& diagnostics)
      : module_(module),
        types_(module.types),
        code_(module.functions[module.entry_points[0].function].code),
        reflection_(reflection),
        owners_(owners),
        diagnostics_(diagnostics),
        ends_(code_),
        values_(code_.size()),
        constants_(module.constant_count()) {}

  Program run() {
    program_.module = &module_;
    program_.code = &code_;
    program_.discard_owner = owners_.intern({.key = "discard", .name = "discard", .kind = OwnerKind::Discard});
    size_t operand_count = 0;
    for (const ValueId id : code_.ids()) {
      values_[id] = allocate(code_[id].type);
      operand_count += code_[id].count + 1;
    }
    program_.operands.reserve(operand_count);  // So that they stay where they are.
    for (const ValueId id : code_.ids()) program_.steps.push_back(decode_step(id));
    for (const ValueId id : code_.ids()) link(id);
    const std::array<uint32_t, 3>& size = program_.entry().settings.threads;
    const double threads = std::max(1.0 * size[0] * size[1] * size[2], 1.0);
    if (threads > kMostThreads || threads * (program_.register_count + program_.local_cells) > kMostRegisters)
      refuse_size();
    trace_uses(program_);
    find_endless_loops(program_);
    return std::move(program_);
  }

 private:
  [[noreturn]] void refuse_size() {
    diagnostics_.fatal({}, "a group needs more than {} MB to be compared", limits::kKernelMemory >> 20);
  }

  uint32_t registers_of(TypeId id) const {
    const Type type = types_[id];
    if (type.kind == TypeKind::Pointer || type.kind == TypeKind::Resource) return kPlaceRegisters;
    if (type.kind == TypeKind::Void) return 0;
    return type.is_aggregate() ? type.count * registers_of(types_.part(id, 0)) : std::max(type.count, 1U);
  }

  Operand allocate(TypeId type) {
    const Type leaf = types_[types_.innermost(type)];
    const bool has_numbers = leaf.is_numeric() || leaf.kind == TypeKind::Matrix;
    const Operand operand{program_.register_count, registers_of(type), has_numbers ? leaf.scalar : Scalar::U64};
    program_.register_count += operand.count;
    if (program_.register_count > kMostRegisters) refuse_size();
    return operand;
  }

  Operand preset_place(const Place& place, uint32_t first) {
    for (const uint64_t bits : std::bit_cast<std::array<uint64_t, kPlaceRegisters>>(place))
      program_.presets.push_back({first++, bits});
    return {first - kPlaceRegisters, kPlaceRegisters};
  }

  Operand extra_place(const Place& place) {
    program_.register_count += kPlaceRegisters;
    return preset_place(place, program_.register_count - kPlaceRegisters);
  }

  void append_leaves(ValueId constant, uint32_t first, std::vector<Preset>& leaves) const {
    const Instruction& it = module_.constant_definition(constant);
    if (it.op == Op::Construct) {
      for (uint32_t i = 0; i < it.count; ++i)
        append_leaves(it[i], first + i * registers_of(it.type) / it.count, leaves);
      return;
    }
    const Scalar scalar = types_[types_.innermost(it.type)].scalar;
    for (uint32_t i = 0; i < registers_of(it.type); ++i)
      leaves.push_back({first + i, module_.bits(constant).value_or(0), scalar, it.op == Op::Undefined});
  }

  Place take_cells(uint32_t& used, TypeId type) {
    used += registers_of(type);
    if (used > kMostRegisters) refuse_size();
    return {used - registers_of(type), registers_of(type)};
  }

  Owner resource_owner(TypeId handle) const {
    const ResourceKind kind = types_.resource_of(handle).kind;
    const uint32_t dimensions = info(kind).coordinates();
    if (dimensions != 0) return {.kind = OwnerKind::Texels, .dimensions = std::min(dimensions, 3U)};
    return {.kind = kind == ResourceKind::StructuredBuffer ? OwnerKind::Elements : OwnerKind::Bytes};
  }

  // Views of unlike types share no memory, as they would not in a real heap.
  Place heap_place(TypeId handle) {
    const ResourceType resource = types_.resource_of(handle);
    Owner owner = resource_owner(handle);
    owner.name = resource.kind <= ResourceKind::ComparisonSampler ? "SamplerDescriptorHeap" : "ResourceDescriptorHeap";
    owner.key = format("{} {}", info(resource.kind).name, resource.access != ResourceAccess::ReadOnly);
    if (owner.kind == OwnerKind::Elements) owner.key += format(" {}", types_[resource.element].count);
    if (owner.kind == OwnerKind::Texels) owner.key += format(" {}", info(types_[resource.element].scalar).is_float);
    owner.is_array = true;
    return {owners_.intern(owner)};
  }

  Place resource_place(const Global& global) {
    const Binding& binding = global.binding;
    Owner owner = resource_owner(types_.innermost(global.type));
    owner.key = format("{}{} {}", binding.register_class, binding.register_index.value_or(0),
                       binding.register_space.value_or(0));
    owner.name = global.name;
    owner.is_array = types_[global.type].kind == TypeKind::Array;
    const auto reflected = std::ranges::find(reflection_.resources, global.name, &reflection::Resource::name);
    if (reflected != reflection_.resources.end()) owner.layout = &*reflected;
    return {owners_.intern(owner)};
  }

  Place varying_place(const Global& global) {
    const Varying& varying = global.varying;
    Owner owner{.key = format("{} {}", varying_key(varying.semantic, varying.semantic_index), is_output(global.space)),
                .name = std::string(varying.semantic),
                .kind = OwnerKind::Varying,
                .dimensions = types_[global.type].kind == TypeKind::Array ? 2U : 1U};
    if (varying.semantic_index != 0) owner.name += std::to_string(varying.semantic_index);
    const uint32_t index = owners_.intern(owner);
    program_.varyings.resize(owners_.size());
    program_.varyings[index] = &global;
    return {index};
  }

  Place place_of(const Global& global) {
    if (global.space == Space::Resource) return resource_place(global);
    if (is_varying(global.space)) return varying_place(global);
    if (global.space == Space::Private) return take_cells(program_.local_cells, global.type);
    if (global.space == Space::Workgroup) {
      program_.cooperates = true;
      return take_cells(program_.shared_cells, global.type);
    }
    if (global.space != Space::Constant) diagnostics_.fatal({}, "'{}' is beyond the shader", global.name);
    std::vector<Preset> leaves;
    append_leaves(global.initializer, 0, leaves);
    auto used = static_cast<uint32_t>(program_.tables.size());
    for (const Preset& leaf : leaves) program_.tables.push_back(leaf.bits);
    return take_cells(used, global.type);
  }

  Operand operand_of(ValueId value) {
    if (!value) return {};
    if (is_local(value)) return values_[value];
    Operand& operand = constants_[value.index - kConstantBit];
    if (operand.count != 0) return operand;
    if (const GlobalId global = module_.global_of(value))
      return operand = extra_place(place_of(module_.globals[global]));
    operand = allocate(module_.constant_definition(value).type);
    append_leaves(value, operand.first, program_.presets);
    return operand;
  }

  // The place that one step of an `access` adds.
  Place stride_of(Type pointer) const {
    const bool is_array = types_[pointer.element].kind == TypeKind::Array;
    switch (pointer.space) {
      case Space::Resource: return {.element = 1};
      case Space::Input:
      case Space::Output: return {.at = {is_array ? 1U : 0U, is_array ? 0U : 1U}};
      case Space::Uniform: return {.at = {is_array ? 16U : 4U}};
      case Space::ReadOnlyBuffer:
      case Space::Buffer: return {.at = {0, 1}};
      default: return {.at = {registers_of(types_.part(pointer.element, 0))}};
    }
  }

  Step decode_step(ValueId id) {
    const Instruction& it = code_[id];
    Step step{.op = it.op,
              .is_precise = it.flags.has(InstructionFlag::Precise),
              .is_arithmetic = can_calculate(it.op),
              .waits = has_trait(it.op, Trait::Convergent) && it.op != Op::Discard && it.op != Op::WriteFeedback,
              .result = values_[id],
              .position = id.index};
    if (!step.is_arithmetic && !Machine::can_run(it.op))
      diagnostics_.fatal({}, "the operation '{}' cannot be run", info(it.op).name);
    program_.cooperates |= step.waits;
    program_.has_quads |= has_trait(it.op, Trait::Derivative);
    program_.discards |= it.op == Op::Discard;
    if (step.waits) newest_wait_ = id.index;

    const size_t first = program_.operands.size();
    const bool has_label = it.op == Op::Break || it.op == Op::Continue || it.op == Op::End || it.op == Op::Loop;
    for (const ValueId value : it.operands().subspan(has_label ? 1 : 0)) program_.operands.push_back(operand_of(value));
    const Type source = it.count != 0 && it[0] ? types_[module_.definition(code_, it[0]).type] : Type{};
    step.space = source.space;
    if (it.op == Op::Access) program_.operands.push_back(extra_place(stride_of(source)));
    if (it.op == Op::HeapHandle) program_.operands.push_back(extra_place(heap_place(it.type)));
    if (it.op == Op::Variable)
      program_.operands.push_back(extra_place(take_cells(program_.local_cells, types_[it.type].element)));
    if (it.op == Op::End) program_.steps[it[0].index].waits = newest_wait_ > it[0].index;  // Until `link` reads it.
    step.operands = std::span(program_.operands).subspan(first);
    return step;
  }

  // Makes a step go past the parameters or results that follow `start`, having set them.
  void jump_past(Step& step, ValueId start) const {
    step.target = start.index + 1;
    step.result = {values_[start].first};
    for (; code_[ValueId{step.target}].op == Op::Parameter || code_[ValueId{step.target}].op == Op::Result;)
      step.result.count += values_[ValueId{step.target++}].count;
  }

  void link(ValueId id) {
    const Instruction& it = code_[id];
    Step& step = program_.steps[id.index];
    if (has_trait(it.op, Trait::Opens)) open_arms_.push_back(id.index);
    switch (it.op) {
      case Op::Loop: return jump_past(step, id);
      case Op::Break: return jump_past(step, ends_[it[0]]);
      case Op::Continue:
        // No lane starts the next turn while another may still want it in this one.
        step.waits = program_.steps[it[0].index].waits;
        step.position = ends_[it[0]].index;
        return jump_past(step, it[0]);
      case Op::Else:
      case Op::Case: program_.steps[std::exchange(open_arms_.back(), id.index)].target = id.index; return;
      case Op::End: program_.steps[it[0].index].waits = false; return open_arms_.pop_back();
      default: return;
    }
  }

  const Module& module_;
  const Types& types_;
  const Code& code_;
  const reflection::Module& reflection_;
  Owners& owners_;
  Diagnostics& diagnostics_;
  passes::RegionEnds ends_;
  Table<ValueId, Operand> values_;
  std::vector<Operand> constants_;
  std::vector<uint32_t> open_arms_;
  uint32_t newest_wait_ = 0;
  Program program_;
};

}  // namespace

Program decode(Module& module, const reflection::Module& reflection, Owners& owners, Diagnostics& diagnostics) {
  const Stage stage = module.profile.stage;
  if (stage != Stage::Compute && stage != Stage::Vertex && stage != Stage::Pixel)
    diagnostics.fatal({}, "{} shaders cannot be run", info(stage).name);
  expand_all(module, module.functions[module.entry_points[0].function]);
  return Decoder(module, reflection, owners, diagnostics).run();
}

}  // namespace sheen::compare
