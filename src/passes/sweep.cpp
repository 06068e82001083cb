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
using Components = uint8_t;
constexpr Components kWhole = UINT8_MAX;
constexpr uint32_t kMostComponents = 8;

class Sweeper {
 public:
  Sweeper(Module& module, Code& code) : module_(module), code_(code), nodes_(code.size()), unvisited_(code.size()) {}

  bool run() {
    link();
    // Most needs point backwards, so one pass from the end meets them in time.
    while (unvisited_ != 0) {
      if (const ValueId id{--unvisited_}; is_live(id)) pending_.push_back(id);
      while (!pending_.empty()) {
        const ValueId id = pending_.back();
        pending_.pop_back();
        mark_needs(id);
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
    ValueId copy;              // While linking, the value that replaces it; while compacting, its new position.
    ValueId first_result;      // Of a region.
    uint32_t newest_poll = 0;  // The position of the latest load of shared memory, inside a loop, that it depends on.
    Components live = 0;
    bool is_left = false;  // A region, by some exit.
  };

  void mark(ValueId id, Components needed = kWhole) {
    if (!is_local(id) || (needed & ~nodes_[id].live) == 0) return;
    nodes_[id].live |= needed;
    if (id.index >= unvisited_) pending_.push_back(id);
  }

  bool is_live(ValueId id) const { return nodes_[id].live != 0; }

  bool has_components(TypeId id) const {
    const Type type = module_.types[id];
    return type.kind == TypeKind::Vector && type.count <= kMostComponents;
  }

  void add_dependent(ValueId owner, ValueId id) {
    nodes_[id].next_dependent = std::exchange(nodes_[owner].first_dependent, id);
  }

  ValueId resolve(ValueId value) const {
    while (is_local(value) && nodes_[value].copy) value = nodes_[value].copy;
    return value;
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
    SmallVector<ValueId> open{ValueId{}};
    SmallVector<ValueId> loops;
    ValueId ended;
    for (const ValueId id : code_.ids()) {
      const Instruction& instruction = code_[id];
      nodes_[id].region = open.back();
      if (!loops.empty()) keep_if_waiting(loops.back(), id);
      switch (instruction.op) {
        case Op::Loop: loops.push_back(id); [[fallthrough]];
        case Op::Block:
        case Op::If:
        case Op::Switch: open.push_back(id); break;
        case Op::End:
          open.pop_back();
          ended = instruction[0];
          nodes_[ended].first_result = ValueId{id.index + 1};
          if (code_[ended].op != Op::Loop) break;
          loops.pop_back();
          replace_invariant_parameters(ended);
          // A loop with no way out is kept, for a back end to report.
          if (!nodes_[ended].is_left) mark(ended);
          break;
        case Op::Result:
          nodes_[id].region = ended;
          replace_if_agreed(id, Op::Break, {});
          break;
        case Op::Break:
        case Op::Continue:
          add_dependent(instruction[0], id);
          for (const ValueId* region = open.end() - 1; *region != instruction[0]; --region)
            nodes_[*region].is_left = true;
          nodes_[instruction[0]].is_left |= instruction.op == Op::Break;
          break;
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
          if (info(instruction.op).effect == Effect::Writes) mark(id);
      }
    }
  }

  // A loop that does nothing but read may be waiting for another thread to write.
  void keep_if_waiting(ValueId loop, ValueId id) {
    const Instruction& instruction = code_[id];
    uint32_t& newest = nodes_[id].newest_poll;
    if (info(instruction.op).effect == Effect::Loads && module_.effect(code_, instruction) == Effect::Reads &&
        !variable_of(instruction[0])) {
      newest = id.index;
    }
    for (const ValueId operand : instruction.operands()) {
      if (is_local(operand)) newest = std::max(newest, nodes_[operand].newest_poll);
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
    nodes_[id].copy = agreed;
    has_replaced_ |= static_cast<bool>(agreed);
  }

  void mark_operand(ValueId& operand, Components needed = kWhole) { mark(operand = resolve(operand), needed); }

  // What an instruction needs of its operand `i`.
  Components needed_of(const Instruction& instruction, uint32_t i, Components live) const {
    if (instruction.op == Op::Extract && i == 0 && is_local(instruction[0]) &&
        has_components(code_[instruction[0]].type)) {
      const uint64_t index = module_.bits(instruction[1]).value_or(kMostComponents);
      return index < kMostComponents ? static_cast<Components>(1U << index) : kWhole;
    }
    if (live == kWhole) return kWhole;
    if (instruction.op == Op::Construct) return (live >> i & 1) != 0 ? kWhole : 0;
    // Dividing by an undefined component could trap.
    const bool is_division = instruction.op >= Op::SDiv && instruction.op <= Op::URem;
    return info(instruction.op).rule <= Rule::Convert && !is_division ? live : kWhole;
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
        mark_operand(code_[node.region].operands()[operand_index(id)]);
        mark_carried(id, Op::Continue);
        break;
      case Op::Result: mark_carried(id, Op::Break); break;
      default:
        if (node.live == kWhole && instruction.op != Op::Extract) {
          for (ValueId& operand : instruction.operands()) mark_operand(operand);
          break;
        }
        for (uint32_t i = 0; i < instruction.count; ++i) {
          mark_operand(instruction.operands()[i], needed_of(instruction, i, node.live));
        }
    }
  }

  void mark_carried(ValueId id, Op carrier) {
    const uint32_t index = operand_index(id);
    for (ValueId exit = nodes_[nodes_[id].region].first_dependent; exit; exit = nodes_[exit].next_dependent) {
      if (code_[exit].op == carrier) mark_operand(code_[exit].operands()[index]);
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

  void compact() {
    uint32_t size = 0;
    for (const ValueId id : code_.ids()) {
      Instruction instruction = code_[id];
      Node& node = nodes_[id];
      const Op op = instruction.op;
      const bool goes_with_region = op == Op::Else || op == Op::Case || op == Op::End || op == Op::Unreachable;
      if (!(goes_with_region ? !node.region || is_live(node.region) : is_live(id))) continue;
      if (op == Op::Loop) drop_dead_operands(instruction, id.index + 1);
      if (op == Op::Continue) drop_dead_operands(instruction, instruction[0].index + 1);
      if (op == Op::Break) drop_dead_operands(instruction, nodes_[instruction[0]].first_result.index);
      for (ValueId& operand : instruction.operands()) {
        if (!is_local(operand)) continue;
        // Only an unused component of a `construct` can be dead here.
        operand = is_live(operand) ? nodes_[operand].copy : module_.undefined(module_.types[instruction.type].element);
      }
      node.copy = ValueId{size++};
      code_[node.copy] = instruction;
    }
    code_.instructions.resize(size);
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
      note.before = nodes_[note.before].copy;
      if (is_local(note.value)) note.value = nodes_[note.value].copy;
    }
    settle_notes(module_, code_);
  }

  Module& module_;
  Code& code_;
  Table<ValueId, Node> nodes_;
  uint32_t unvisited_;  // How many instructions, from the first.
  SmallVector<ValueId, 64> pending_;
  bool has_replaced_ = false;
};

}  // namespace

bool sweep(Module& module, Function& function) { return Sweeper(module, function.code).run(); }

}  // namespace sheen::passes
