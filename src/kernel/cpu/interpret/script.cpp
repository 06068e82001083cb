#include "kernel/cpu/interpret/script.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "dxil/layout.h"
#include "kernel/cpu/interpret/cells.h"
#include "kernel/ops.h"
#include "kernel/packet/schedule.h"

namespace sheen::kernel::cpu {
namespace {

using namespace ir;

// The steps that decide what runs next.

const Step* go(const Step& step, Packet& packet) { return packet.steps + step.result; }

const Step* go_unless(const Step& step, Packet& packet) {
  return component<uint32_t>(packet.cells + step.operands[0]) != 0 ? &step + 1 : go(step, packet);
}

const Step* go_if_equal(const Step& step, Packet& packet) {
  const bool is_equal = std::memcmp(packet.cells + step.operands[0], packet.cells + step.operands[1], step.count) == 0;
  return is_equal ? go(step, packet) : &step + 1;
}

const Step* go_round(const Step& step, Packet& packet) {
  constexpr uint32_t kTurnsPerLook = 256;
  Attempt& attempt = *packet.attempt;
  if (!attempt.is_visible && ++attempt.turns % kTurnsPerLook == 0)
    attempt.is_abandoned = std::chrono::steady_clock::now() > attempt.deadline;
  const auto* stop = static_cast<const std::atomic<uint32_t>*>(packet.launch->stop);
  return stop->load(std::memory_order_relaxed) == 0 && !attempt.is_abandoned ? go(step, packet) : nullptr;
}

const Step* call_routine(const Step& step, Packet& packet) {
  run_from(go(step, packet), packet);
  return packet.attempt->is_abandoned ? nullptr : &step + 1;
}

const Step* become_visible(const Step& step, Packet& packet) {
  packet.attempt->is_visible = true;
  return &step + 1;
}

const Step* finish(const Step& /*step*/, Packet& /*packet*/) { return nullptr; }

const Step* wait_for_group(const Step& step, Packet& packet) {
  packet.resume = &step + 1;
  return nullptr;
}

const Step* fence(const Step& step, Packet& /*packet*/) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return &step + 1;
}

class ScriptWriter {
 public:
  ScriptWriter(const Module& module, const Program& program, const MathsOptions& maths, Diagnostics& diagnostics)
      : module_(module), program_(program), maths_(maths), diagnostics_(diagnostics), cells_(module, script_.cells) {}

  Script run() {
    cells_.reserve(sizeof(ImplicitCells));
    zeros_ = cells_.reserve(program_.lanes * sizeof(uint64_t));
    passed_mask_ = cells_.reserve(program_.lanes * sizeof(uint32_t));
    labels_.resize(module_.functions.size());
    for (const FunctionId id : module_.functions.ids()) {
      place(id.index);
      write_function(module_.functions[id].code);
    }
    for (const uint32_t jump : jumps_) script_.steps[jump].result = labels_[script_.steps[jump].result];
    script_.entry = labels_[module_.entry_points[0].function.index];
    return std::move(script_);
  }

 private:
  using Label = uint32_t;  // A function's is its id.
  using Operands = decltype(Step::operands);

  struct Region {
    ValueId id;
    Label end;
    Label start;      // Of a loop, an `else` or a default.
    Label next_test;  // In a switch.
  };
  // Some components of one type.
  struct Vector {
    Cell cell;
    Scalar scalar;
    uint32_t count;
  };

  void add(Action* action, uint32_t count, Cell result, const Operands& operands = {}) {
    assert(action != nullptr);
    script_.steps.push_back({action, count, result, operands});
  }
  void copy(Cell to, Cell from, uint32_t size) {
    if (to != from) add(copy_bytes, size, to, {from});
  }
  TypeId type_of(ValueId value) const { return module_.definition(*code_, value).type; }
  uint32_t size_of(ValueId value) const { return cells_.size_of(type_of(value)); }
  Vector vector_of(ValueId value) {
    const Type& type = module_.types[type_of(value)];
    return {cells_[value], type.scalar, type.count};
  }

  void write_function(const Code& code) {
    code_ = &code;
    cells_.begin_function(code);
    results_ = Table<ValueId, ValueId>(code.size());
    for (const ValueId id : code.ids()) {
      if (code[id].op == Op::End) results_[code[id][0]] = ValueId{id.index + 1};
    }
    for (const ValueId id : code.ids()) {
      const Instruction& it = code[id];
      if (info(it.op).effect == Effect::Control) {
        write_control(id, it);
      } else if (const std::optional<KernelOp> own = kernel_op(module_, it)) {
        write_own(id, it, *own);
      } else {
        write_operation(id, it);
      }
      cells_.leave(id);
    }
  }

  // Control.

  Label new_label() {
    labels_.push_back(0);
    return static_cast<Label>(labels_.size() - 1);
  }
  void place(Label label) { labels_[label] = static_cast<uint32_t>(script_.steps.size()); }
  void jump(Action* action, Label label, const Operands& operands = {}, uint32_t count = 1) {
    jumps_.push_back(static_cast<uint32_t>(script_.steps.size()));
    add(action, count, label, operands);
  }

  void write_control(ValueId id, const Instruction& it) {
    if (has_trait(it.op, Trait::Opens)) return open_region(id, it);
    switch (it.op) {
      case Op::Else: return place(regions_.back().start);
      case Op::Case: return open_case(regions_.back(), it);
      case Op::End:
        if ((*code_)[it[0]].op == Op::Switch) {
          place(regions_.back().next_test);
          jump(go, regions_.back().start);
        }
        place(regions_.back().end);
        return regions_.pop_back();
      case Op::Break:
      case Op::Continue: {
        const Region& region = *std::ranges::find(regions_.rbegin(), regions_.rend(), it[0], &Region::id);
        carry(it.op == Op::Break ? results_[it[0]] : ValueId{it[0].index + 1}, it.operands().subspan(1));
        return it.op == Op::Break ? jump(go, region.end) : jump(go_round, region.start);
      }
      case Op::Return:
      case Op::Unreachable: return add(finish, 0, 0);
      case Op::Parameter:
        if (regions_.empty()) copy(cells_[id], passed_mask_, size_of(id));
        return;
      default: return;
    }
  }

  void open_region(ValueId id, const Instruction& it) {
    const Region region{id, new_label(), new_label(), new_label()};
    regions_.push_back(region);
    if (it.op == Op::If) jump(go_unless, region.start, {cells_[it[0]]});
    if (it.op != Op::Loop) return;
    carry(ValueId{id.index + 1}, it.operands().subspan(1));
    place(region.start);
  }

  // Each arm tests the selector, and passes it on to the next.
  void open_case(Region& region, const Instruction& it) {
    const ValueId selector = (*code_)[region.id][0];
    const Label arm = it.count == 0 ? region.start : new_label();
    place(std::exchange(region.next_test, new_label()));
    for (const ValueId choice : it.operands())
      jump(go_if_equal, arm, {cells_[selector], cells_[choice]}, size_of(selector));
    jump(go, region.next_test);
    place(arm);
  }

  // All at once, since a loop's parameters may be bound for one another.
  void carry(ValueId first, Values values) {
    SmallVector<Cell> sources;
    for (const ValueId value : values) {
      const bool is_overwritten = value.index - first.index < sources.size();
      sources.push_back(is_overwritten ? cells_.temporary(size_of(value)) : cells_[value]);
      copy(sources.back(), cells_[value], size_of(value));
    }
    for (const Cell source : sources) {
      copy(cells_[first], source, size_of(first));
      ++first.index;
    }
  }

  // Operations.

  void write_operation(ValueId id, const Instruction& it) {
    switch (it.op) {
      case Op::Construct: return construct(vector_of(id), it);
      case Op::Extract: return pick(id, it[0], it[0], it[1]);
      case Op::Any: return add(any_lane, vector_of(it[0]).count, cells_[id], {cells_[it[0]]});
      case Op::All: return add(all_lanes, vector_of(it[0]).count, cells_[id], {cells_[it[0]]});
      case Op::Variable: return copy(cells_[id], zeros_, size_of(id));
      case Op::Load: return copy(cells_[id], cells_[it[0]], size_of(id));
      case Op::Store: return copy(cells_[it[0]], cells_[it[1]], size_of(it[1]));
      case Op::Barrier:
        add(fence, 0, 0);
        if (!ends_phase(module_, program_, it)) return;
        script_.has_phases = true;
        return add(wait_for_group, 0, 0);
      default: break;
    }
    SmallVector<Vector, 4> operands;
    for (const ValueId operand : it.operands()) operands.push_back(vector_of(operand));
    compute(it.op, vector_of(id), operands);
  }

  void construct(Vector result, const Instruction& it) {
    if (std::ranges::count(it.operands(), it[0]) == it.count)
      return add(splat_action(result.scalar), result.count, result.cell, {cells_[it[0]]});
    const uint32_t size = dxil::bytes_of(result.scalar);
    for (uint32_t i = 0; i < it.count; ++i) copy(result.cell + i * size, cells_[it[i]], size);
  }

  void pick(ValueId id, ValueId first, ValueId second, ValueId indices) {
    const Vector result = vector_of(id);
    add(pick_action(result.scalar), result.count, result.cell,
        {cells_[first], cells_[second], cells_[indices], vector_of(first).count});
  }

  void write_own(ValueId id, const Instruction& it, KernelOp op) {
    const auto implicit = [&](size_t offset) { copy(cells_[id], static_cast<Cell>(offset), size_of(id)); };
    switch (op) {
      case KernelOp::Arguments: return implicit(offsetof(ImplicitCells, arguments));
      case KernelOp::Shared: return implicit(offsetof(ImplicitCells, shared));
      case KernelOp::Tables: return implicit(offsetof(ImplicitCells, tables));
      case KernelOp::Frame: return implicit(offsetof(ImplicitCells, frame));
      case KernelOp::FirstSlot: return implicit(offsetof(ImplicitCells, first_slot));
      case KernelOp::GroupId:
        return implicit(offsetof(ImplicitCells, group_id) + immediate(module_, it[1]) * sizeof(uint32_t));
      case KernelOp::Call:
        copy(passed_mask_, cells_[it[2]], size_of(it[2]));
        return jump(call_routine, immediate(module_, it[1]));
      case KernelOp::Print: return print(it);
      case KernelOp::Shuffle: return pick(id, it[1], it[2] ? it[2] : it[1], it[3]);
      case KernelOp::Permute: return pick(id, it[1], it[1], it[2]);
      case KernelOp::MaskBits:
        return add(mask_bits, program_.lanes, cells_[id], {cells_[it[1]], 32 * immediate(module_, it[2])});
      case KernelOp::FirstLane: return add(first_lane, program_.lanes, cells_[id], {cells_[it[1]]});
      default: return access(id, it, op);
    }
  }

  bool is_groups_own(ValueId address) const {
    const std::optional<KernelOp> base = kernel_op(module_, module_.definition(*code_, address));
    return base == KernelOp::Frame || base == KernelOp::Shared;
  }

  void access(ValueId id, const Instruction& it, KernelOp op) {
    const bool stores = op == KernelOp::Store || op == KernelOp::Scatter;
    const bool is_scattered = op == KernelOp::Gather || op == KernelOp::Scatter;
    const Vector moved = vector_of(stores ? it[MemoryOperand::Value] : id);
    if ((stores || op == KernelOp::Atomic) && !is_groups_own(it[MemoryOperand::Address])) add(become_visible, 0, 0);
    const auto cell = [&](uint32_t i) { return i < it.count && it[i] ? cells_[it[i]] : zeros_; };
    Action* action = op == KernelOp::Atomic ? atomic_action(moved.scalar)
                     : stores               ? store_action(moved.scalar, is_scattered)
                                            : load_action(moved.scalar, is_scattered);
    add(action, moved.count, moved.cell,
        {cell(MemoryOperand::Address), cell(MemoryOperand::Offset), cell(MemoryOperand::Mask),
         cell(MemoryOperand::Value), cell(MemoryOperand::Expected),
         vector_of(it[MemoryOperand::Address]).count > 1 ? 1U : 0U,
         op == KernelOp::Atomic ? immediate(module_, it[MemoryOperand::Operation]) : 0});
  }

  void print(const Instruction& it) {
    SmallVector<Cell> arguments;
    for (const ValueId argument : it.operands().subspan(4)) arguments.push_back(cells_[argument]);
    const Cell list = cells_.keep(arguments.data(), arguments.size() * sizeof(Cell));
    add(become_visible, 0, 0);
    add(print_lanes, program_.lanes, 0,
        {cells_[it[1]], cells_[it[2]], list, arguments.size(), immediate(module_, it[3])});
  }

  // Arithmetic.

  Vector temporary(Scalar scalar, uint32_t count) {
    return {cells_.temporary(count * dxil::bytes_of(scalar)), scalar, count};
  }
  Vector computed(Op op, Scalar scalar, std::initializer_list<Vector> operands) {
    const Vector result = temporary(scalar, operands.begin()->count);
    compute(op, result, SmallVector<Vector, 4>(operands));
    return result;
  }
  Vector ones(Scalar scalar, uint32_t count) {
    const uint32_t one = 1;
    const Vector integers = temporary(Scalar::U32, count);
    add(splat_action(Scalar::U32), count, integers.cell, {cells_.keep(&one, sizeof one)});
    return computed(info(scalar).is_float ? Op::UToF : Op::UConvert, scalar, {integers});
  }

  // Those that are several steps, each rounded to the result's type as compiled code's are.
  bool expand(Op op, Vector result, std::span<const Vector> operands) {
    const Vector a = operands[0];
    const Scalar scalar = result.scalar;
    const auto then = [&](Op last, std::initializer_list<Vector> rest) {
      compute(last, result, SmallVector<Vector, 4>(rest));
      return true;
    };
    switch (op) {
      case Op::FMad:
        if (maths_.fuses(scalar)) return then(Op::Fma, {a, operands[1], operands[2]});
        return then(Op::FAdd, {computed(Op::FMul, scalar, {a, operands[1]}), operands[2]});
      case Op::Frac: return then(Op::FSub, {a, computed(Op::Floor, scalar, {a})});
      case Op::Rsqrt: return then(Op::FDiv, {ones(scalar, a.count), computed(Op::Sqrt, scalar, {a})});
      case Op::F32ToF16:
        return then(Op::UConvert, {{computed(Op::FConvert, Scalar::F16, {a}).cell, Scalar::U16, a.count}});
      case Op::F16ToF32:
        return then(Op::FConvert, {{computed(Op::UConvert, Scalar::U16, {a}).cell, Scalar::F16, a.count}});
      case Op::UConvert:
      case Op::UToF:
        return a.scalar == Scalar::Bool && then(Op::Select, {a, ones(scalar, a.count), {zeros_, scalar, a.count}});
      default: return false;
    }
  }

  void compute(Op op, Vector result, SmallVector<Vector, 4> operands) {
    if (expand(op, result, operands)) return;
    const bool takes_halves =
        op == Op::Select || op == Op::Bitcast ||
        (op == Op::FConvert && (operands[0].scalar != Scalar::F16 || result.scalar != Scalar::F64));
    const bool is_narrowed = !takes_halves && result.scalar == Scalar::F16;
    const Vector wide = is_narrowed ? temporary(Scalar::F32, result.count) : result;
    Operands cells{};
    for (uint32_t i = 0; i < operands.size(); ++i) {
      if (!takes_halves && operands[i].scalar == Scalar::F16)
        operands[i] = computed(Op::FConvert, Scalar::F32, {operands[i]});
      cells[i] = operands[i].cell;
    }
    if (const void* function = script_.sleef.find(op, maths_, diagnostics_)) {
      cells[operands.size()] = cells_.keep(static_cast<const void*>(&function), sizeof function);
      add(function_action(operands.size()), wide.count, wide.cell, cells);
    } else {
      add(arithmetic_action(op, operands.back().scalar, wide.scalar), wide.count, wide.cell, cells);
    }
    if (is_narrowed) compute(Op::FConvert, result, {wide});
  }

  const Module& module_;
  const Program& program_;
  const MathsOptions& maths_;
  Diagnostics& diagnostics_;
  Script script_;
  Cells cells_;
  Cell zeros_ = 0;
  Cell passed_mask_ = 0;  // To a routine.
  std::vector<uint32_t> labels_;
  std::vector<uint32_t> jumps_;  // Steps that hold a label, until all are placed.

  const Code* code_ = nullptr;
  Table<ValueId, ValueId> results_;  // The first of each region's.
  std::vector<Region> regions_;
};

}  // namespace

Script write_script(const Module& module, const Program& program, const MathsOptions& maths, Diagnostics& diagnostics) {
  return ScriptWriter(module, program, maths, diagnostics).run();
}

}  // namespace sheen::kernel::cpu
