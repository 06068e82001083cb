// Assumes that everything is dead, marks what the side effects need, and closes the gaps in place.
#include <algorithm>

#include "base/small_vector.h"
#include "passes/data_flow.h"
#include "passes/passes.h"
#include "passes/salvage_notes.h"

namespace sheen::passes {
namespace {

using namespace ir;

// Which components of a vector are needed, a bit each. Anything else, a long vector too, is needed whole or not at all.
// So is a vector that a region carries: following its components could drop a binding that DXC's SPIR-V has.
using Components = uint16_t;  // A store to a byte could change anything, and so makes the compiler reload all.
constexpr Components kWhole = UINT8_MAX;
constexpr uint32_t kMostComponents = 8;

class Sweeper {
 public:
  Sweeper(Module& module, Code& code)
      : module_(module),
        code_(code),
        size_(code.size()),
        nodes_(size_),
        live_(size_ + 1),
        copies_(size_ + 1),
        unvisited_(size_) {
    live_[row_of({})] = kWhole;
  }

  bool run() {
    link();
    if (has_replaced_) resolve_operands();
    // Most needs point backwards, so one pass from the end meets them in time.
    while (unvisited_ != 0) {
      const ValueId id{--unvisited_};
      const Instruction& instruction = code_[id];
      if (live_[id] == kWhole && info(instruction.op).effect == Effect::Pure && instruction.op != Op::Extract) {
        live_[row_of(nodes_[id].region)] = kWhole;
        for (const ValueId operand : instruction.operands()) live_[row_of(operand)] = kWhole;
      } else if (is_live(id)) {
        mark_all_needs(id);
      }
    }
    if (!code_.notes.empty()) salvage_notes(module_, code_, fates());
    compact();
    if (!code_.notes.empty()) move_notes();
    return has_replaced_;
  }

 private:
  struct Node {
    ValueId region;  // The one that it lies in; or, for a result, the one that gives it.
    // A chain of what lives if this does: a region's exits, or the stores to a variable.
    ValueId first_dependent;
    ValueId next_dependent;
    ValueId first_result;  // Of a region.
  };
  struct OpenRegion {
    ValueId label;
    bool is_left = false;  // By some exit.
  };

  // One more row stands for all that is not an instruction, since a branch on that is hard to predict.
  ValueId row_of(ValueId value) const { return ValueId{std::min(value.index, size_)}; }

  void mark(ValueId id, Components needed = kWhole) {
    Components& live = live_[row_of(id)];
    const unsigned revisited = id.index >= unvisited_ ? kWhole : 0;
    if ((needed & ~live & revisited) != 0) [[unlikely]]
      pending_.push_back(id);
    live |= needed;
  }

  bool is_live(ValueId id) const { return live_[id] != 0; }

  bool has_components(TypeId id) const {
    const Type type = module_.types[id];
    return type.kind == TypeKind::Vector && type.count <= kMostComponents;
  }

  void add_dependent(ValueId owner, ValueId id) {
    nodes_[id].next_dependent = std::exchange(nodes_[owner].first_dependent, id);
  }

  ValueId resolve(ValueId value) const {
    while (is_local(value) && copies_[value]) value = copies_[value];
    return value;
  }

  void resolve_operands() {
    for (const Instruction& instruction : code_.instructions) {
      for (ValueId& operand : instruction.operands()) operand = resolve(operand);
    }
  }

  ValueId variable_of(ValueId pointer) const {
    pointer = root_of(code_, pointer);
    return is_local(pointer) && code_[pointer].op == Op::Variable ? pointer : ValueId{};
  }

  // A parameter's or result's place among the operands of the exits that carry it.
  uint32_t operand_index(ValueId id) const {
    const ValueId region = nodes_[id].region;
    return code_[id].op == Op::Parameter ? id.index - region.index : id.index - nodes_[region].first_result.index + 1;
  }

  void link() {
    SmallVector<OpenRegion> open(1, {});
    SmallVector<ValueId> loops;
    ValueId ended;
    bool is_polling = false;  // The outermost loop has loaded shared memory.
    for (const ValueId id : code_.ids()) {
      const Instruction& instruction = code_[id];
      const Effect effect = info(instruction.op).effect;
      nodes_[id].region = open.back().label;
      if (effect == Effect::Pure && !is_polling) continue;
      if (!loops.empty()) is_polling |= note_poll(id);
      if (is_polling) keep_if_waiting(loops.back(), id);
      switch (instruction.op) {
        case Op::Loop: loops.push_back(id); [[fallthrough]];
        case Op::Block:
        case Op::If:
        case Op::Switch: open.push_back({id}); break;
        case Op::End:
          ended = instruction[0];
          nodes_[ended].first_result = ValueId{id.index + 1};
          if (code_[ended].op == Op::Loop) {
            loops.pop_back();
            is_polling &= !loops.empty();
            replace_invariant_parameters(ended);
            // A loop with no way out is kept, for a back end to report.
            if (!open.back().is_left) mark(ended);
          }
          open.pop_back();
          break;
        case Op::Result:
          nodes_[id].region = ended;
          replace_if_agreed(id, Op::Break, {});
          break;
        case Op::Break:
        case Op::Continue: {
          add_dependent(instruction[0], id);
          OpenRegion* region = open.end() - 1;
          for (; region->label != instruction[0]; --region) region->is_left = true;
          region->is_left |= instruction.op == Op::Break;
          break;
        }
        case Op::Parameter:
          if (!nodes_[id].region) mark(id);
          break;
        case Op::Return: mark(id); break;
        case Op::Store:
          if (const ValueId variable = variable_of(instruction[0])) {
            add_dependent(variable, id);
            break;
          }
          [[fallthrough]];
        default:
          if (effect == Effect::Writes) mark(id);
      }
    }
  }

  bool note_poll(ValueId id) {
    const Instruction& instruction = code_[id];
    if (info(instruction.op).effect != Effect::Loads || module_.effect(code_, instruction) != Effect::Reads ||
        variable_of(instruction[0])) {
      return false;
    }
    newest_polls_.resize(size_);
    newest_polls_[id] = id.index;
    return true;
  }

  // A loop that does nothing but read may be waiting for another thread to write.
  void keep_if_waiting(ValueId loop, ValueId id) {
    const Instruction& instruction = code_[id];
    uint32_t& newest = newest_polls_[id];
    for (const ValueId operand : instruction.operands()) {
      if (is_local(operand)) newest = std::max(newest, newest_polls_[operand]);
    }
    if (info(instruction.op).effect == Effect::Control && newest > loop.index) mark(loop);
  }

  void replace_invariant_parameters(ValueId loop) {
    for (uint32_t i = 1; i < code_[loop].count; ++i) {
      replace_if_agreed(ValueId{loop.index + i}, Op::Continue, resolve(code_[loop][i]));
    }
  }

  // Replaces a parameter or result if every exit gives it one value from outside the region.
  void replace_if_agreed(ValueId id, Op carrier, ValueId agreed) {
    const ValueId region = nodes_[id].region;
    const uint32_t index = operand_index(id);
    for (ValueId exit = nodes_[region].first_dependent; exit; exit = nodes_[exit].next_dependent) {
      if (code_[exit].op != carrier) continue;
      const ValueId value = resolve(code_[exit][index]);
      if (value == id) continue;
      if ((agreed && value != agreed) || (is_local(value) && value.index > region.index)) return;
      agreed = value;
    }
    copies_[id] = agreed;
    has_replaced_ |= static_cast<bool>(agreed);
  }

  // What an `extract` needs of its whole.
  Components extracted_by(const Instruction& extract) const {
    if (!is_local(extract[0]) || !has_components(code_[extract[0]].type)) return kWhole;
    const uint64_t index = module_.bits(extract[1]).value_or(kMostComponents);
    return index < kMostComponents ? static_cast<Components>(1U << index) : kWhole;
  }

  void mark_operands(const Instruction& instruction, Components live) {
    if (instruction.op == Op::Extract) {
      mark(instruction[0], extracted_by(instruction));
      return mark(instruction[1]);
    }
    if (live != kWhole) {
      if (instruction.op == Op::Construct) {
        for (uint32_t i = 0; i < instruction.count; ++i) mark(instruction[i], (live >> i & 1) != 0 ? kWhole : 0);
        return;
      }
      // Dividing by an undefined component could trap.
      const bool is_division = instruction.op >= Op::SDiv && instruction.op <= Op::URem;
      if (info(instruction.op).rule > Rule::Convert || is_division) live = kWhole;
    }
    for (const ValueId operand : instruction.operands()) mark(operand, live);
  }

  // With those of the later instructions that it brings to life.
  void mark_all_needs(ValueId id) {
    mark_needs(id);
    while (!pending_.empty()) {
      id = pending_.back();
      pending_.pop_back();
      mark_needs(id);
    }
  }

  void mark_needs(ValueId id) {
    const Instruction& instruction = code_[id];
    const Node& node = nodes_[id];
    mark(node.region);
    for (ValueId dependent = node.first_dependent; dependent; dependent = nodes_[dependent].next_dependent)
      mark(dependent);
    switch (instruction.op) {
      case Op::Loop:
      case Op::Break:
      case Op::Continue: break;
      case Op::Parameter:
        if (!node.region) break;
        mark(code_[node.region][operand_index(id)]);
        mark_carried(id, Op::Continue);
        break;
      case Op::Result: mark_carried(id, Op::Break); break;
      default: mark_operands(instruction, live_[id]);
    }
  }

  void mark_carried(ValueId id, Op carrier) {
    const uint32_t index = operand_index(id);
    for (ValueId exit = nodes_[nodes_[id].region].first_dependent; exit; exit = nodes_[exit].next_dependent) {
      if (code_[exit].op == carrier) mark(code_[exit][index]);
    }
  }

  // Drops the operands that feed dead parameters or results, which are numbered from `first`.
  void drop_dead_operands(Instruction& instruction, uint32_t first) const {
    uint32_t kept = 1;
    for (uint32_t i = 1; i < instruction.count; ++i) {
      if (is_live(ValueId{first + i - 1})) instruction.operands()[kept++] = instruction[i];
    }
    instruction.count = kept;
  }

  // Gives whether it stays.
  bool trim_control(ValueId id) {
    Instruction& instruction = code_[id];
    const Op op = instruction.op;
    if (op == Op::Else || op == Op::Case || op == Op::End || op == Op::Unreachable)
      return !nodes_[id].region || is_live(nodes_[id].region);
    if (!is_live(id)) return false;
    if (op == Op::Loop) drop_dead_operands(instruction, id.index + 1);
    if (op == Op::Continue) drop_dead_operands(instruction, instruction[0].index + 1);
    if (op == Op::Break) drop_dead_operands(instruction, nodes_[instruction[0]].first_result.index);
    return true;
  }

  void compact() {
    uint32_t size = 0;
    for (const ValueId id : code_.ids()) {
      const Instruction& instruction = code_[id];
      if (!(info(instruction.op).effect == Effect::Control ? trim_control(id) : is_live(id))) continue;
      const ValueId copy = copies_[id] = ValueId{size++};
      if (copy == id) continue;  // Nothing before it has died.
      if (instruction.op == Op::Construct && live_[id] != kWhole) drop_dead_parts(instruction);
      for (ValueId& operand : instruction.operands()) {
        const ValueId moved = copies_[row_of(operand)];
        operand = is_local(operand) ? moved : operand;
      }
      code_[copy] = instruction;
    }
    code_.instructions.resize(size);
  }

  void drop_dead_parts(const Instruction& construct) {
    for (ValueId& part : construct.operands()) {
      if (!is_live(row_of(part))) part = module_.undefined(module_.types[construct.type].element);
    }
  }

  Table<ValueId, ValueId> fates() const {
    Table<ValueId, ValueId> fates(code_.size());
    for (const ValueId id : code_.ids()) {
      const ValueId value = resolve(id);
      if (!is_local(value) || is_live(value)) fates[id] = value;
    }
    return fates;
  }

  void move_notes() {
    for (Note& note : code_.notes) {
      note.before = copies_[note.before];
      if (is_local(note.value)) note.value = copies_[note.value];
    }
    settle_notes(module_, code_);
  }

  Module& module_;
  Code& code_;
  const uint32_t size_;
  Table<ValueId, Node> nodes_;
  Table<ValueId, Components> live_;
  Table<ValueId, ValueId> copies_;  // While linking, the value that replaces it; while compacting, its new position.
  // The position of the latest load of shared memory, inside a loop, that it depends on. Empty until there is one.
  Table<ValueId, uint32_t> newest_polls_;
  uint32_t unvisited_;  // How many instructions, from the first.
  SmallVector<ValueId, 64> pending_;
  bool has_replaced_ = false;
};

}  // namespace

bool sweep(Module& module, Function& function) { return Sweeper(module, function.code).run(); }

}  // namespace sheen::passes
