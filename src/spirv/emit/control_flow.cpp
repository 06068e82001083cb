// Lowers labelled exits to SPIR-V's constructs.
//
// An exit that SPIR-V cannot take in one step leaves the innermost loop or switch instead, with a flag, and is taken
// again from that merge block. Lanes never rejoin earlier than the IR says, except to pass through such a block.
#include "spirv/emit/control_flow.h"

#include <algorithm>
#include <optional>

#include "spirv/emit/regions.h"

namespace sheen::spirv {
namespace {

using ir::InstructionFlag;
using ir::Op;
using ir::ValueId;
using enum spv::Op;

constexpr uint32_t kDeepestConstruct = 1023;  // One of SPIR-V's universal limits.

struct Exit {
  ValueId label;
  bool is_continue = false;

  bool operator==(const Exit&) const = default;
};

struct Carried {
  Word id;
  ir::TypeId type;
};
using CarriedList = SmallVector<Carried>;

struct Jump {
  Exit exit;
  CarriedList values;
};

// A block that branches lead to, and what they bring.
struct Target {
  struct Edge {
    Word from;
    Exit exit;
    uint32_t first_value;
    uint32_t value_count;
  };

  Word label = 0;
  SmallVector<Edge, 8> edges;
  SmallVector<Carried, 32> values;
};

// An open SPIR-V construct.
struct Construct {
  Op kind;        // If, Switch or Loop.
  ValueId label;  // The region whose end the merge block is, if any.
  Construct* outer = nullptr;
  uint32_t depth = 0;
  Target merge;

  // A loop's.
  ValueId loop;
  Word header = 0;
  Target continuing;
  spv::LoopControlMask control = spv::LoopControlMask::MaskNone;
  uint32_t continue_operand = 0;  // Where OpLoopMerge names the continue target.
  Word back_edge = 0;             // The block that branches to the header.
  CarriedList next_values;
};

spv::SelectionControlMask selection_control(const ir::Instruction& it) {
  if (it.flags.has(InstructionFlag::Flatten)) return spv::SelectionControlMask::Flatten;
  return it.flags.has(InstructionFlag::Branch) ? spv::SelectionControlMask::DontFlatten
                                               : spv::SelectionControlMask::MaskNone;
}

spv::LoopControlMask loop_control(const ir::Instruction& it) {
  if (it.flags.has(InstructionFlag::Unroll)) return spv::LoopControlMask::Unroll;
  return it.flags.has(InstructionFlag::DontUnroll) ? spv::LoopControlMask::DontUnroll : spv::LoopControlMask::MaskNone;
}

ValueId next(ValueId id) { return ValueId{id.index + 1}; }

// A method that gives a ValueId gives the instruction to go on with, or none if the current block has ended.
class ControlFlowWriter {
 public:
  ControlFlowWriter(const Context& context, Assembler& out, FunctionWriter& writer, const ir::Code& code)
      : context_(context), module_(context.module), out_(out), writer_(writer), code_(code), regions_(code) {}

  void write_from(ValueId at) {
    while (at) at = step(at);
  }

 private:
  ValueId step(ValueId at) {
    const ir::Instruction& it = code_[at];
    writer_.begin_step(at);
    switch (it.op) {
      case Op::Block: return write_block(at);
      case Op::If: return write_if(at);
      case Op::Switch: return write_switch(at);
      case Op::Loop: return write_loop(at);
      case Op::Break:
      case Op::Continue:
        if (const ValueId rest = follow_inline(at); rest != at) return rest;
        jump(jump_of(it));
        return {};
      case Op::Return: return write_return();
      case Op::Unreachable: return end_block(OpUnreachable);
      case Op::Discard: return write_discard(at);
      case Op::DispatchMesh: return write_dispatch(it);
      case Op::IgnoreHit: return end_search(OpIgnoreIntersectionKHR, OpIgnoreIntersectionNV);
      case Op::AcceptHit: return end_search(OpTerminateRayKHR, OpTerminateRayNV);
      default: writer_.write(at); return next(at);
    }
  }

  ValueId write_return() {
    const Word result = writer_.result();
    return result != 0 ? end_block(OpReturnValue, {result}) : end_block(OpReturn);
  }

  // NVIDIA's instruction ends the shader too, but not its block.
  ValueId end_search(spv::Op khronos, spv::Op nvidia) {
    if (!out_.features.has_nv_rays()) return end_block(khronos);
    out_.code.add(nvidia);
    return end_block(OpReturn);
  }

  // Blocks.

  void begin_block(Word label, bool is_merge = false) {
    writer_.begin_block(label);
    is_merge_block_ = is_merge;
  }

  // A loop's header stays open for the code at the top of the loop, until the first branch.
  void add_branch(spv::Op op, Operands operands) {
    if (Construct* loop = std::exchange(open_header_, nullptr)) {
      loop->continue_operand = out_.code.end() + 2;
      out_.code.add(OpLoopMerge, {loop->merge.label, loop->continuing.label, loop->control});
    }
    out_.code.add(op, operands);
  }

  void leave_header() {
    if (open_header_ == nullptr) return;
    const Word body = out_.new_id();
    add_branch(OpBranch, {body});
    begin_block(body);
  }

  ValueId end_block(spv::Op op, Operands operands = {}) {
    leave_header();
    out_.code.add(op, operands);
    return {};
  }

  // Jumps.

  // Passes the breaks out of regions that have no merge block.
  ValueId follow_inline(ValueId at) {
    for (at = regions_.skip_nops(at); code_[at].op == Op::Break;) {
      const ir::Instruction& exit = code_[at];
      const Region& region = regions_[exit[0]];
      if (region.shape != Shape::Inline) break;
      at = for_each_result(region, [&](ValueId result, uint32_t i) { writer_.alias(result, exit[i + 1]); });
    }
    return at;
  }

  template <class Visit>
  ValueId for_each_result(const Region& region, Visit visit) {
    const ValueId rest = regions_.after(region);
    uint32_t index = 0;
    for (ValueId at = next(region.end); at != rest; at = next(at)) {
      if (code_[at].op == Op::Result) visit(at, index++);
    }
    return rest;
  }

  Jump jump_of(const ir::Instruction& exit) {
    Jump jump{{exit[0], exit.op == Op::Continue}};
    for (const ValueId value : exit.operands().subspan(1)) {
      jump.values.push_back({writer_.value(value), module_.definition(code_, value).type});
    }
    return jump;
  }

  // The jump that is all of an arm, which then needs no block.
  std::optional<Jump> lone_jump(ValueId arm) {
    const ir::Instruction& first = code_[follow_inline(next(arm))];
    return first.op == Op::Break || first.op == Op::Continue ? std::optional(jump_of(first)) : std::nullopt;
  }

  // Where an exit branches to first. Regions sees to it that there is somewhere.
  Target& target_of(Exit exit) {
    const auto ends = [&](const Construct& construct) { return construct.label == exit.label && !exit.is_continue; };
    if (ends(*innermost_)) return innermost_->merge;
    Construct* innermost_switch = nullptr;
    Construct* construct = innermost_;
    for (; construct->kind != Op::Loop; construct = construct->outer) {
      if (construct->kind != Op::Switch) continue;
      if (innermost_switch == nullptr) innermost_switch = construct;
      if (ends(*construct)) return innermost_switch->merge;
    }
    const bool continues = exit.label == (exit.is_continue ? construct->loop : regions_[construct->loop].continuing);
    return continues ? construct->continuing : construct->merge;
  }

  Word add_edge(const Jump& jump) {
    Target& target = target_of(jump.exit);
    target.edges.push_back({writer_.block(), jump.exit, target.values.size(), jump.values.size()});
    target.values.append(jump.values);
    return target.label;
  }

  // The last block of a loop's body can be its continue target, unless it has another part to play.
  bool can_be_back_edge(const Jump& jump) const {
    return jump.exit == Exit{innermost_->loop, true} && innermost_->continuing.edges.empty() && !is_merge_block_;
  }

  Word add_back_edge(const Jump& jump) {
    innermost_->back_edge = writer_.block();
    innermost_->next_values = jump.values;
    return innermost_->header;
  }

  void jump(const Jump& jump) { add_branch(OpBranch, {can_be_back_edge(jump) ? add_back_edge(jump) : add_edge(jump)}); }

  // A way out of a loop or switch needs no selection around it.
  void jump_if(Word condition, bool when, const Jump& jump) {
    const Word taken = add_edge(jump);
    const Word otherwise = out_.new_id();
    add_branch(OpBranchConditional, {condition, when ? taken : otherwise, when ? otherwise : taken});
    begin_block(otherwise);
  }

  // Merge blocks.

  // Which value each edge brings is for `value_of` to say. It gives zero if the edge brings none.
  template <class ValueOf>
  Carried merge_values(const Target& target, ir::TypeId type, ValueOf value_of) {
    const Word first = value_of(target.edges[0]);
    if (std::ranges::all_of(target.edges, [&](const Target::Edge& edge) { return value_of(edge) == first; }))
      return {first, type};
    const ValueId undefined = module_.undefined(type);
    OperandList operands{writer_.type_of(undefined)};
    for (const Target::Edge& edge : target.edges) {
      const Word value = value_of(edge);
      operands.push_back(value != 0 ? value : writer_.value(undefined));
      operands.push_back(edge.from);
    }
    const Word phi = out_.new_id();
    out_.code.add_value(OpPhi, phi, operands);
    writer_.relax(phi, type);
    return {phi, type};
  }

  Jump merge_jumps(const Target& target, const Target::Edge& example) {
    Jump merged{example.exit};
    for (uint32_t i = 0; i < example.value_count; ++i) {
      merged.values.push_back(
          merge_values(target, target.values[example.first_value + i].type, [&](const Target::Edge& edge) {
            return edge.exit == example.exit ? target.values[edge.first_value + i].id : 0;
          }));
    }
    return merged;
  }

  ValueId arrive(const Jump& jump) {
    return for_each_result(regions_[jump.exit.label],
                           [&](ValueId result, uint32_t i) { writer_.define(result, jump.values[i].id); });
  }

  void open(Construct& construct, ValueId at) {
    construct.depth = innermost_->depth + 1;
    if (construct.depth > kDeepestConstruct) {
      context_.diagnostics.fatal(module_.source_loc(code_[at].location),
                                 "SPIR-V cannot nest branches and loops more than {} deep", kDeepestConstruct);
    }
    construct.outer = std::exchange(innermost_, &construct);
    construct.merge.label = out_.new_id();
  }

  ValueId close(Construct& construct) {
    innermost_ = construct.outer;
    const Target& merge = construct.merge;
    begin_block(merge.label, true);
    if (merge.edges.empty()) return end_block(OpUnreachable);

    // One edge for each exit. The construct's own is last, where it needs no flag.
    const Exit own{construct.label};
    SmallVector<Target::Edge, 4> exits;
    for (const Target::Edge& edge : merge.edges) {
      if (std::ranges::count(exits, edge.exit, &Target::Edge::exit) == 0) exits.push_back(edge);
    }
    if (auto* found = std::ranges::find(exits, own, &Target::Edge::exit); found != exits.end())
      std::rotate(found, found + 1, exits.end());

    std::vector<Jump> passing;
    SmallVector<Word, 4> flags;
    for (uint32_t i = 0; i + 1 < exits.size(); ++i) {
      passing.push_back(merge_jumps(merge, exits[i]));
      const auto is_taken = [&](const Target::Edge& edge) {
        return writer_.value(module_.boolean(edge.exit == exits[i].exit));
      };
      flags.push_back(merge_values(merge, ir::kBool, is_taken).id);
    }
    const Jump last = merge_jumps(merge, exits.back());
    for (uint32_t i = 0; i < flags.size(); ++i) jump_if(flags[i], true, passing[i]);
    if (last.exit == own) return arrive(last);
    jump(last);
    return {};
  }

  // Regions.

  ValueId owner(ValueId label) { return regions_[label].lender ? regions_[label].lender : label; }

  template <class WriteInside>
  ValueId wrap(ValueId label, WriteInside write_inside) {
    leave_header();
    Construct construct{Op::Switch, label};
    open(construct, label);
    const Word inside = out_.new_id();
    out_.code.add(OpSelectionMerge, {construct.merge.label, spv::SelectionControlMask::MaskNone});
    out_.code.add(OpSwitch, {out_.u32(0), inside});
    begin_block(inside);
    write_from(write_inside());
    return close(construct);
  }

  ValueId write_block(ValueId label) {
    return regions_[label].shape == Shape::Wrapped ? wrap(label, [&] { return next(label); }) : next(label);
  }

  ValueId write_if(ValueId label) {
    Region& region = regions_[label];
    if (region.shape == Shape::Wrapped) return wrap(label, [&] { return write_branches(label, {}); });
    return write_branches(label, owner(label));
  }

  // The selection's merge block is the end of `ended`.
  ValueId write_branches(ValueId label, ValueId ended) {
    Region& region = regions_[label];
    const Word condition = writer_.value(code_[label][0]);
    const std::array<ValueId, 2> arms{label, regions_.next_arm(label)};
    const bool can_dissolve = !region.lender && (!ended || region.breaks <= 1);
    for (uint32_t i = 0; i < 2 && can_dissolve; ++i) {
      const std::optional<Jump> exit = lone_jump(arms[i]);
      if (!exit || exit->exit == Exit{ended}) continue;
      if (ended) region.shape = Shape::Inline;
      return write_conditional_exit(condition, i == 0, *exit, arms[1 - i]);
    }

    leave_header();
    Construct construct{Op::If, ended};
    open(construct, label);
    std::array<Word, 2> targets{};
    for (uint32_t i = 0; i < 2; ++i) {
      const std::optional<Jump> exit = construct.merge.edges.empty() ? lone_jump(arms[i]) : std::nullopt;
      targets[i] = exit && exit->exit == Exit{ended} ? add_edge(*exit) : out_.new_id();
    }
    out_.code.add(OpSelectionMerge, {construct.merge.label, selection_control(code_[label])});
    out_.code.add(OpBranchConditional, {condition, targets[0], targets[1]});
    for (uint32_t i = 0; i < 2; ++i) {
      if (targets[i] == construct.merge.label) continue;
      begin_block(targets[i]);
      write_from(next(arms[i]));
    }
    return close(construct);
  }

  bool is_selection_end(Exit exit) const { return innermost_->kind == Op::If && exit == Exit{innermost_->label}; }

  // One arm only jumps, so the other is simply the code that follows.
  ValueId write_conditional_exit(Word condition, bool when, const Jump& exit, ValueId other_arm) {
    const std::optional<Jump> other = lone_jump(other_arm);
    if (!other || is_selection_end(other->exit) || &target_of(exit.exit) == &target_of(other->exit)) {
      jump_if(condition, when, exit);
      return next(other_arm);
    }
    const bool leaves_loop =
        &target_of(exit.exit) == &innermost_->merge || &target_of(other->exit) == &innermost_->merge;
    const auto edge = [&](const Jump& jump) {
      return leaves_loop && can_be_back_edge(jump) ? add_back_edge(jump) : add_edge(jump);
    };
    const Word taken = edge(exit);
    const Word otherwise = edge(*other);
    add_branch(OpBranchConditional, {condition, when ? taken : otherwise, when ? otherwise : taken});
    return {};
  }

  ValueId write_switch(ValueId label) {
    const ir::Instruction& it = code_[label];
    const uint32_t bits = ir::info(module_.types[module_.definition(code_, it[0]).type].scalar).bits;
    OperandList operands{bits == 16 ? writer_.value(it[0]) : writer_.any_sign(it[0]), 0};
    leave_header();
    Construct construct{Op::Switch, owner(label)};
    open(construct, label);

    struct Arm {
      ValueId start;
      Word label;
    };
    SmallVector<Arm> arms;
    for (ValueId arm = regions_.next_arm(label); code_[arm].op == Op::Case; arm = regions_.next_arm(arm)) {
      const std::optional<Jump> exit = construct.merge.edges.empty() ? lone_jump(arm) : std::nullopt;
      const bool is_empty = exit && exit->exit == Exit{construct.label};
      const Word target = is_empty ? add_edge(*exit) : out_.new_id();
      if (!is_empty) arms.push_back({next(arm), target});
      if (code_[arm].count == 0) operands[1] = target;
      for (const ValueId constant : code_[arm].operands()) {
        const uint64_t literal = module_.bits(constant).value_or(0);
        operands.push_back(static_cast<Word>(literal));
        if (bits == 64) operands.push_back(static_cast<Word>(literal >> 32));
        operands.push_back(target);
      }
    }
    out_.code.add(OpSelectionMerge, {construct.merge.label, selection_control(it)});
    out_.code.add(OpSwitch, operands);
    for (const Arm& arm : arms) {
      begin_block(arm.label);
      write_from(arm.start);
    }
    return close(construct);
  }

  ValueId write_loop(ValueId label) {
    const ir::Instruction& it = code_[label];
    const CarriedList first_values = jump_of(it).values;
    Construct loop{
        .kind = Op::Loop, .label = owner(label), .loop = label, .header = out_.new_id(), .control = loop_control(it)};
    const Word entry = writer_.block();
    add_branch(OpBranch, {loop.header});
    begin_block(loop.header);
    open(loop, label);
    loop.continuing.label = out_.new_id();

    // The back edge is filled in when it is known.
    constexpr uint32_t kPhiSize = 7;
    const uint32_t phis = out_.code.end();
    SmallVector<Word> parameters;
    for (const Carried& first : first_values) {
      parameters.push_back(out_.new_id());
      out_.code.add_value(OpPhi, parameters.back(),
                          {writer_.type_of(module_.undefined(first.type)), first.id, entry, 0, 0});
      writer_.relax(parameters.back(), first.type);
    }
    ValueId at = next(label);
    for (const Word parameter : parameters) {
      at = regions_.skip_nops(at);
      writer_.define(at, parameter);
      at = next(at);
    }
    open_header_ = &loop;
    write_from(at);

    if (loop.back_edge == 0) write_continue_construct(loop, first_values);
    out_.code.patch(loop.continue_operand, loop.back_edge);
    for (uint32_t i = 0; i < parameters.size(); ++i) {
      out_.code.patch(phis + (i + 1) * kPhiSize - 2, loop.next_values[i].id);
      out_.code.patch(phis + (i + 1) * kPhiSize - 1, loop.back_edge);
    }
    return close(loop);
  }

  // It is always one block.
  void write_continue_construct(Construct& loop, const CarriedList& first_values) {
    const Target& continuing = loop.continuing;
    begin_block(continuing.label);
    Jump again{{loop.loop, true}, first_values};
    if (!continuing.edges.empty()) again = merge_jumps(continuing, continuing.edges[0]);
    if (!again.exit.is_continue) {
      ValueId at = arrive(again);
      for (; code_[at].op != Op::Continue; at = next(at)) {
        writer_.begin_step(at);
        writer_.write(at);
      }
      writer_.begin_step(at);
      again = jump_of(code_[at]);
    }
    add_branch(OpBranch, {add_back_edge(again)});
  }

  ValueId write_discard(ValueId at) {
    const bool demotes = context_.has(Environment::Vulkan13) || out_.features.is_listed(Extension::Demote);
    if (demotes) out_.features.require(spv::Capability::DemoteToHelperInvocation);
    const ValueId condition = writer_.resolve(code_[at][0]);
    if (module_.bits(condition) == 1) {
      if (!demotes) return end_block(OpKill);
      out_.code.add(OpDemoteToHelperInvocation);
      return next(at);
    }
    leave_header();
    const std::array<Word, 3> ids{writer_.value(condition), out_.new_id(), out_.new_id()};
    const auto [test, discarded, merge] = ids;
    out_.code.add(OpSelectionMerge, {merge, spv::SelectionControlMask::MaskNone});
    out_.code.add(OpBranchConditional, {test, discarded, merge});
    begin_block(discarded);
    out_.code.add(demotes ? OpDemoteToHelperInvocation : OpKill);
    if (demotes) out_.code.add(OpBranch, {merge});
    begin_block(merge, true);
    return next(at);
  }

  // It ends the shader.
  ValueId write_dispatch(const ir::Instruction& dispatch) {
    leave_header();
    OperandList operands;
    for (const ValueId operand : dispatch.operands()) operands.push_back(writer_.value(operand));
    out_.code.add(OpEmitMeshTasksEXT, operands);
    return {};
  }

  const Context& context_;
  ir::Module& module_;
  Assembler& out_;
  FunctionWriter& writer_;
  const ir::Code& code_;
  Regions regions_;
  Construct function_{Op::Block};
  Construct* innermost_ = &function_;
  Construct* open_header_ = nullptr;
  bool is_merge_block_ = false;
};

}  // namespace

void write_control_flow(const Context& context, Assembler& out, FunctionWriter& writer, const ir::Code& code) {
  ControlFlowWriter(context, out, writer, code).write_from(ValueId{0});
  out.code.add(OpFunctionEnd);
}

}  // namespace sheen::spirv
