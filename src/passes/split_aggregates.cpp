// Makes every aggregate a `construct` of its parts or a load that can be put off, so that the builder folds each
// `extract`, and the aggregates themselves are swept away.
#include <algorithm>
#include <vector>

#include "base/format.h"
#include "ir/fold.h"
#include "ir/rewriter.h"
#include "passes/data_flow.h"
#include "passes/handles.h"
#include "passes/passes.h"
#include "passes/region_ends.h"

namespace sheen::passes {
namespace {

using namespace ir;

// Up to this many elements, selects are cheaper than memory.
constexpr uint32_t kMostSelected = 4;
// A longer array of zeros is filled by a loop.
constexpr uint32_t kMostZeroStores = 64;

// How a value comes to have an address, if a varying index reads it or a part of it.
enum class Indexing : uint8_t {
  None,
  Copy,
  InPlace,  // It was loaded, and memory stays the same until the last such read.
};

bool may_be_written(const Module& module, const Code& code, ValueId pointer, IdRange<ValueId> range) {
  constexpr uint32_t kLongestSearch = 4096;
  const Space space = module.types[module.definition(code, pointer).type].space;
  if (is_immutable(space)) return false;
  if (space > Space::Workgroup || range.last - range.first > kLongestSearch) return true;
  const ValueId root = root_of(code, pointer);
  for (const ValueId id : range) {
    const Instruction& it = code[id];
    if (info(it.op).effect != Effect::Writes) continue;
    if (it.op == Op::Inline) return true;
    const bool is_barrier = it.op == Op::Barrier || it.op == Op::ScopedBarrier;
    if (is_barrier ? space == Space::Workgroup : it.count != 0 && root_of(code, it[0]) == root) return true;
  }
  return false;
}

std::vector<Indexing> find_indexing(const Module& module, const Code& code) {
  std::vector<Indexing> indexing(code.size());
  std::vector<uint32_t> last_reads(code.size());  // By load.
  const RegionEnds ends(code);
  SmallVector<ValueId> loops;
  for (const ValueId id : code.ids()) {
    const Instruction& it = code[id];
    if (it.op == Op::Loop) loops.push_back(id);
    if (it.op == Op::End && code[it[0]].op == Op::Loop) loops.pop_back();
    if (it.op != Op::Extract || !is_local(it[0]) || !is_local(it[1])) continue;
    if (module.types[code[it[0]].type].kind != TypeKind::Array) continue;
    indexing[it[0].index] = Indexing::Copy;
    ValueId origin = it[0];
    while (code[origin].op == Op::Extract && is_local(code[origin][0])) origin = code[origin][0];
    if (code[origin].op != Op::Load) continue;
    const ValueId* loop = std::ranges::find_if(loops, [&](ValueId label) { return label.index > origin.index; });
    last_reads[origin.index] = std::max(last_reads[origin.index], (loop != loops.end() ? ends[*loop] : id).index);
  }
  for (const ValueId id : code.ids()) {
    if (last_reads[id.index] != 0 && !may_be_written(module, code, code[id][0], {id.index, last_reads[id.index]})) {
      indexing[id.index] = Indexing::InPlace;
    }
  }
  return indexing;
}

class Splitter {
 public:
  Splitter(Module& module, const Code& source, bool keeps_matrices)
      : module_(module),
        types_(module.types),
        source_(source),
        keeps_matrices_(keeps_matrices),
        builder_(module, source.size()),
        rewriter_(builder_, source),
        indexing_(find_indexing(module, source)),
        addresses_(source.size()) {}

  Code run(TypeId result) {
    for (const ValueId id : source_.ids()) {
      const Instruction& instruction = source_[id];
      rewriter_.copy_notes(id);
      rewriter_.adopt(instruction);
      if (info(instruction.op).effect == Effect::Control) {
        split_control(id, instruction);
      } else if (builder_.is_reachable()) {
        rewriter_.set(id, split(id, instruction));
      }
      // A loop's parameters and a region's results were all built together, so stores may follow any of them.
      if (indexing_[id.index] == Indexing::Copy && builder_.is_reachable() && !addresses_[id.index]) spill(id);
    }
    return builder_.finish(result);
  }

 private:
  bool is_leaf(TypeId id) const {
    return !types_[id].is_aggregate() || (keeps_matrices_ && is_full_matrix(types_, id));
  }

  void append_leaves(ValueId value, ValueList& leaves) {
    if (is_leaf(builder_.type_of(value))) return leaves.push_back(value);
    for (const ValueId part : builder_.parts(value)) append_leaves(part, leaves);
  }

  ValueList leaves_of(Values values) {
    ValueList leaves;
    for (const ValueId value : values) append_leaves(value, leaves);
    return leaves;
  }

  // Takes leaves from the front.
  ValueId assemble(TypeId type, Values& leaves) {
    if (is_leaf(type)) return std::exchange(leaves, leaves.subspan(1))[0];
    ValueList parts;
    for (uint32_t i = 0; i < types_[type].count; ++i)
      parts.push_back(assemble(types_.value_type(types_.part(type, i)), leaves));
    return builder_.construct(type, parts);
  }

  // For the parameters after a `loop`, or the results after an `end`.
  void assemble_following(ValueId id, Op follower, Values leaves) {
    ValueList values;
    for (ValueId next{id.index + 1}; source_[next].op == follower && builder_.is_reachable(); ++next.index) {
      values.push_back(assemble(source_[next].type, leaves));
    }
    rewriter_.set_following(id, values);
  }

  void split_control(ValueId id, const Instruction& instruction) {
    if (instruction.op == Op::End) return assemble_following(id, Op::Result, builder_.end());
    const bool carries = instruction.op == Op::Loop || instruction.op == Op::Break || instruction.op == Op::Continue;
    if (!carries || !builder_.is_reachable()) {
      rewriter_.copy(id);
      return;
    }
    const ValueList operands = rewriter_.operands(instruction);
    ValueList leaves = leaves_of(Values(operands).subspan(1));
    if (instruction.op == Op::Break) return builder_.break_to(operands[0], leaves);
    if (instruction.op == Op::Continue) return builder_.continue_to(operands[0], leaves);
    rewriter_.set(id, builder_.begin_loop(leaves, instruction.flags, operands[0]));
    assemble_following(id, Op::Parameter, leaves);
  }

  ValueId split(ValueId id, const Instruction& instruction) {
    switch (instruction.op) {
      case Op::Load:
        if (indexing_[id.index] == Indexing::InPlace) addresses_[id.index] = rewriter_[instruction[0]];
        return load(rewriter_[instruction[0]]);
      case Op::Store: store(rewriter_[instruction[0]], rewriter_[instruction[1]]); return {};
      case Op::Extract: return extract(id, instruction);
      case Op::Select:
        if (is_leaf(instruction.type)) break;
        return select(rewriter_[instruction[0]], rewriter_[instruction[1]], rewriter_[instruction[2]]);
      case Op::Precise: {
        ValueList leaves = leaves_of(rewriter_.operands(instruction));
        for (ValueId& leaf : leaves) leaf = builder_.unary(Op::Precise, leaf);
        Values marked = leaves;
        return assemble(instruction.type, marked);
      }
      default: break;
    }
    return rewriter_.copy(id);
  }

  ValueId load(ValueId pointer) {
    const Type address = types_[builder_.type_of(pointer)];
    const TypeId type = types_.value_type(address.element);
    if (is_leaf(type) || is_cheap_to_read(address.space)) return builder_.load(pointer);
    ValueList parts;
    for (uint32_t i = 0; i < types_[type].count; ++i) parts.push_back(load(builder_.access(pointer, i)));
    return builder_.construct(type, parts);
  }

  void store(ValueId pointer, ValueId value) {
    const bool is_undefined = builder_[value].op == Op::Undefined;
    if (is_undefined && types_[builder_.type_of(pointer)].space == Space::Local) return;
    if (is_leaf(builder_.type_of(value))) return builder_.store(pointer, value);
    const Type whole = types_[builder_.type_of(value)];
    const bool is_long = whole.kind == TypeKind::Array && whole.count > kMostZeroStores;
    if (is_long && builder_[value].op == Op::Zero && types_[builder_.type_of(pointer)].space <= Space::Workgroup) {
      return fill(pointer, whole.count, builder_.extract(value, 0));
    }
    // Every part is read before any is written, since the two may overlap.
    const ValueList parts = builder_.parts(value);
    for (uint32_t i = 0; i < parts.size(); ++i) store(builder_.access(pointer, i), parts[i]);
  }

  void fill(ValueId array, uint32_t count, ValueId element) {
    ValueId index = module_.u32(0);
    const ValueId loop = builder_.begin_loop({&index, 1}, {InstructionFlag::DontUnroll});
    store(builder_.access(array, index), element);
    const ValueId next = builder_.binary(Op::Add, index, module_.u32(1));
    builder_.begin_if(builder_.compare(Op::Eq, next, module_.u32(count)));
    builder_.break_to(loop);
    builder_.end();
    builder_.continue_to(loop, {&next, 1});
    builder_.end();
  }

  ValueId select(ValueId condition, ValueId then, ValueId otherwise) {
    const TypeId type = builder_.type_of(then);
    if (!types_[type].is_aggregate()) return builder_.select(condition, then, otherwise);
    ValueList parts = builder_.parts(then);
    for (uint32_t i = 0; i < parts.size(); ++i) parts[i] = select(condition, parts[i], builder_.extract(otherwise, i));
    return builder_.construct(type, parts);
  }

  ValueId extract(ValueId id, const Instruction& instruction) {
    const ValueId whole = rewriter_[instruction[0]];
    const ValueId index = rewriter_[instruction[1]];
    const ValueId address = is_local(instruction[0]) ? addresses_[instruction[0].index] : ValueId{};
    if (address && (is_local(index) || !is_leaf(instruction.type)))
      addresses_[id.index] = builder_.access(address, index);
    if (address && is_local(index)) return load(addresses_[id.index]);

    const ValueId part = builder_.extract(whole, index);
    const bool is_resolved = builder_[part].op != Op::Extract || builder_[part][0] != whole || is_constant(index);
    if (is_resolved || !types_[builder_.type_of(whole)].is_aggregate()) return part;
    if (is_constant(whole) && types_[builder_.type_of(whole)].kind == TypeKind::Array &&
        !holds_handle(types_, instruction.type)) {
      return builder_.load(builder_.access(table_of(whole), index));
    }
    const ValueList parts = builder_.parts(whole);
    ValueId chosen = parts[0];
    for (uint32_t i = 1; i < parts.size(); ++i) {
      chosen = select(builder_.compare(Op::Eq, index, module_.u32(i)), parts[i], chosen);
    }
    return chosen;
  }

  ValueId table_of(ValueId constant) {
    const auto holds = [&](GlobalId id) { return module_.globals[id].initializer == constant; };
    for (; tables_seen_.index < module_.globals.size(); ++tables_seen_.index) {
      const Global& global = module_.globals[tables_seen_];
      if (global.space == Space::Constant) tables_.insert(hash_mix(0, global.initializer.index), tables_seen_);
    }
    if (const GlobalId known = tables_.find(hash_mix(0, constant.index), holds)) return module_.address(known);
    return module_.address(
        module_.globals.add({.name = module_.arena.copy_text(format("table.{}", module_.globals.size())),
                             .space = Space::Constant,
                             .type = builder_.type_of(constant),
                             .loc = module_.source_loc(builder_.location),
                             .initializer = constant}));
  }

  // Puts an array that a varying index reads into memory, once, where it is made.
  void spill(ValueId id) {
    const ValueId value = rewriter_[id];
    const Instruction definition = builder_[value];
    const Type type = types_[definition.type];
    if (is_constant(value) || definition.op != Op::Construct || type.kind != TypeKind::Array) return;
    if ((type.count <= kMostSelected && types_[type.element].is_numeric()) || holds_handle(types_, definition.type))
      return;
    addresses_[id.index] = builder_.variable(definition.type);
    store(addresses_[id.index], value);
  }

  Module& module_;
  Types& types_;
  const Code& source_;
  const bool keeps_matrices_;
  Builder builder_;
  Rewriter rewriter_;
  const std::vector<Indexing> indexing_;
  std::vector<ValueId> addresses_;  // Where a source value can be loaded from.
  HashIndex<GlobalId> tables_;      // By initialiser, among the globals before the next.
  GlobalId tables_seen_{0};
};

bool has_aggregates(const Module& module, const Code& code) {
  const auto is_aggregate_constant = [&](ValueId value) {
    return is_constant(value) && module.types[module.constant_definition(value).type].is_aggregate();
  };
  return std::ranges::any_of(code.instructions, [&](const Instruction& instruction) {
    return module.types[instruction.type].is_aggregate() ||
           std::ranges::any_of(instruction.operands(), is_aggregate_constant);
  });
}

}  // namespace

void split_aggregates(Module& module, bool keeps_matrices) {
  for (Function& function : module.functions) {
    if (!has_aggregates(module, function.code)) continue;
    function.code = Splitter(module, function.code, keeps_matrices).run(function.result);
    sweep(module, function);
  }
  module.forms.remove(Form::AggregateValues);
}

}  // namespace sheen::passes
