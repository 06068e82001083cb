// Follows each component's liveness backwards, through componentwise operations and carried values.
#include <vector>

#include "passes/passes.h"

namespace sheen::passes {
namespace {

using namespace ir;

// A bit for each component of a short vector. Any other value is needed whole or not at all.
using Mask = uint8_t;
constexpr Mask kEveryComponent = 0xff;
constexpr uint32_t kMostTrackedComponents = 8;

// An undefined divisor would make more than its own component undefined.
constexpr bool divides(Op op) { return op >= Op::SDiv && op <= Op::URem; }

class ComponentLiveness {
 public:
  ComponentLiveness(Module& module, Code& code) : module_(module), code_(code), nodes_(code.size()) {}

  void run() {
    link();
    while (!pending_.empty()) {
      const ValueId id = pending_.back();
      pending_.pop_back();
      need_operands(id);
    }
    for (const ValueId id : constructs_) {
      const Instruction& construct = code_[id];
      for (uint32_t i = 0; i < construct.count; ++i) {
        if ((nodes_[id].needed >> i & 1) == 0)
          construct.operands()[i] = module_.undefined(module_.types[construct.type].element);
      }
    }
  }

 private:
  struct Node {
    ValueId region;      // Of a parameter or result.
    uint32_t index = 0;  // Its place among the operands that carry it.
    ValueId exit;        // A region's newest exit, or an exit's older sibling.
    Mask needed = 0;
  };

  bool is_short_vector(TypeId id) const {
    const Type type = module_.types[id];
    return type.kind == TypeKind::Vector && type.count <= kMostTrackedComponents;
  }

  void need(ValueId id, Mask mask) {
    if (!is_local(id) || (mask & ~nodes_[id].needed) == 0) return;
    nodes_[id].needed |= mask;
    pending_.push_back(id);
  }

  void link() {
    ValueId region;
    uint32_t index = 0;
    for (const ValueId id : code_.ids()) {
      const Instruction& it = code_[id];
      switch (it.op) {
        case Op::Loop:
        case Op::End:
          region = it.op == Op::Loop ? id : it[0];
          index = 0;
          break;
        case Op::Parameter:
        case Op::Result:
          nodes_[id].region = region;
          nodes_[id].index = ++index;
          break;
        case Op::Break:
        case Op::Continue: nodes_[id].exit = std::exchange(nodes_[it[0]].exit, id); break;
        case Op::Construct:
          if (is_short_vector(it.type)) constructs_.push_back(id);
          break;
        default:
          if (info(it.op).effect >= Effect::Writes) need(id, kEveryComponent);
      }
    }
  }

  void need_operands(ValueId id) {
    const Instruction& it = code_[id];
    const Node& node = nodes_[id];
    if (it.op == Op::Parameter || it.op == Op::Result) {
      if (node.region) need_carried(it.op, node);
    } else if (it.op == Op::Construct && is_short_vector(it.type)) {
      for (uint32_t i = 0; i < it.count; ++i) need(it[i], (node.needed >> i & 1) != 0 ? kEveryComponent : 0);
    } else if (it.op == Op::Extract && is_local(it[0]) && is_short_vector(code_[it[0]].type) && module_.bits(it[1])) {
      need(it[0], static_cast<Mask>(1U << module_.bits(it[1]).value_or(0) % kMostTrackedComponents));
    } else {
      const Rule rule = info(it.op).rule;
      const Mask mask =
          rule < Rule::Lanewise && !divides(it.op) && is_short_vector(it.type) ? node.needed : kEveryComponent;
      for (const ValueId operand : it.operands()) need(operand, mask);
    }
  }

  void need_carried(Op op, const Node& node) {
    if (op == Op::Parameter) need(code_[node.region][node.index], node.needed);
    for (ValueId exit = nodes_[node.region].exit; exit; exit = nodes_[exit].exit) {
      if (code_[exit].op == (op == Op::Parameter ? Op::Continue : Op::Break))
        need(code_[exit][node.index], node.needed);
    }
  }

  Module& module_;
  Code& code_;
  Table<ValueId, Node> nodes_;
  std::vector<ValueId> pending_;
  std::vector<ValueId> constructs_;
};

}  // namespace

void drop_unused_components(Module& module, Function& function) { ComponentLiveness(module, function.code).run(); }

}  // namespace sheen::passes
