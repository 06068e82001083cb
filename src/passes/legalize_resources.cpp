// Handles that meet in a select, a region's value or a variable form a *web*. All of a web must come from one global or
// one heap. Then an index into that source travels in the handle's place, and each use makes the handle anew.
// A web of ray queries has an index among its allocations, and each use is a switch over them.
#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "ir/rewriter.h"
#include "passes/data_flow.h"
#include "passes/handles.h"
#include "passes/passes.h"
#include "passes/report.h"

namespace sheen::passes {
namespace {

using namespace ir;

bool has_aggregate_handles(const Module& module, const Code& code) {
  return std::ranges::any_of(code.instructions, [&](const Instruction& it) {
    const TypeId type = it.op == Op::Store ? module.definition(code, it[1]).type : it.type;
    return module.types[type].is_aggregate() && holds_handle(module.types, type);
  });
}

class Legalizer {
 public:
  Legalizer(Module& module, Function& function, const ResourceRules& rules, Diagnostics& diagnostics)
      : module_(module),
        types_(module.types),
        function_(function),
        code_(function.code),
        diagnostics_(diagnostics),
        rules_(rules) {}

  void run() {
    if (std::ranges::none_of(code_.instructions, [&](const Instruction& it) { return needs_work(it); })) return;
    join_webs();
    find_sources();
    if (check_uses()) rewrite();
  }

 private:
  struct Web {
    std::vector<ValueId> sources;  // One instruction for each global, heap or allocation.
    bool is_non_uniform = false;
    bool is_untraceable = false;
    bool outlives_iteration = false;
    std::vector<ValueId> queries;  // The copies of the allocations.
  };
  // The handles that one field holds, in all the elements of a variable. Its node follows those of the instructions.
  struct Slot {
    ValueId variable;
    std::vector<ValueId> fields;
    uint32_t length = 1;
    ValueId indices;  // The new variable.
  };

  Type type_of(ValueId value) const { return types_[module_.definition(code_, value).type]; }
  bool is_missing(ValueId value) const { return is_constant(value) && is_handle(type_of(value)); }
  bool is_source(const Instruction& it) const {
    return it.op == Op::HeapHandle || it.op == Op::RayQueryAllocate ||
           (it.op == Op::Load && type_of(it[0]).space == Space::Resource);
  }
  static bool is_inline(const Instruction& it) { return it.op == Op::Inline || it.op == Op::InlinePure; }
  bool is_handle_store(const Instruction& it) const { return it.op == Op::Store && is_handle(type_of(it[1])); }
  static bool uses_handles(const Instruction& it) { return it.op > Op::HeapHandle; }

  bool needs_work(const Instruction& it) const {
    if (is_handle(types_[it.type])) return !is_source(it) && !is_inline(it);
    return is_handle_store(it) ||
           (uses_handles(it) && std::ranges::any_of(it.operands(), [&](ValueId value) { return is_missing(value); }));
  }

  // Finding the webs.

  uint32_t find(uint32_t node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }
  // Null for a value that is not a handle, or is one that meets no other.
  Web* web_of(ValueId value) {
    const uint32_t number = is_local(value) ? web_numbers_[find(value.index)] : kNoWeb;
    return number != kNoWeb ? &webs_[number] : nullptr;
  }
  // An undefined handle joins nothing, and becomes an undefined index.
  void join(uint32_t node, ValueId& handle) {
    if (is_local(handle)) {
      parents_[find(handle.index)] = find(node);
    } else {
      handle = module_.undefined(kU32);
      unset_choices_.push_back(ValueId{node});
    }
  }

  // Null unless `pointer` is into a variable.
  Slot* slot_of(ValueId pointer) {
    if (type_of(pointer).space != Space::Local) return nullptr;
    Slot slot;
    for (; code_[pointer].op == Op::Access; pointer = code_[pointer][0]) {
      const Type whole = types_[type_of(code_[pointer][0]).element];
      if (whole.kind == TypeKind::Struct) slot.fields.push_back(code_[pointer][1]);
      if (whole.kind == TypeKind::Array) slot.length *= whole.count;
    }
    slot.variable = pointer;
    for (Slot& old : slots_) {
      if (old.variable == slot.variable && old.fields == slot.fields) return &old;
    }
    parents_.push_back(static_cast<uint32_t>(parents_.size()));
    return &slots_.emplace_back(std::move(slot));
  }
  uint32_t node_of(const Slot* slot) const { return code_.size() + static_cast<uint32_t>(slot - slots_.data()); }

  void join_webs() {
    parents_.resize(code_.size());
    std::iota(parents_.begin(), parents_.end(), 0);
    for (const Transfer& transfer : find_transfers(code_)) {
      if (is_handle(type_of(transfer.to))) join(transfer.to.index, code_[transfer.by].operands()[transfer.operand]);
    }
    for (ValueId id : code_.ids()) {
      const Instruction& it = code_[id];
      if (is_handle_store(it)) {
        const Slot* slot = slot_of(it[0]);
        if (slot == nullptr) fail(it, "a resource or ray query cannot be stored here");
        if (slot != nullptr) join(node_of(slot), it.operands()[1]);
      } else if (it.op == Op::Select && is_handle(types_[it.type])) {
        for (ValueId& choice : it.operands().subspan(1)) join(id.index, choice);
      } else if (it.op == Op::Load && is_handle(types_[it.type])) {
        if (const Slot* slot = slot_of(it[0])) join(node_of(slot), id);
      }
    }
  }

  bool is_non_uniform(ValueId index) const { return is_local(index) && code_[index].op == Op::NonUniform; }
  bool have_one_source(const Instruction& a, const Instruction& b) const {
    if (a.op != b.op || a.op == Op::RayQueryAllocate) return false;
    return a.op == Op::HeapHandle ? a.flags == b.flags : root_of(code_, a[0]) == root_of(code_, b[0]);
  }

  void add_source(Web& web, ValueId id) {
    const Instruction& it = code_[id];
    web.is_non_uniform |= is_non_uniform(it[0]);
    for (ValueId at = it[0]; it.op == Op::Load && is_local(at); at = code_[at][0]) {
      web.is_non_uniform |= is_non_uniform(code_[at][1]);
    }
    if (std::ranges::none_of(web.sources, [&](ValueId old) { return have_one_source(code_[old], it); })) {
      web.sources.push_back(id);
    }
  }

  Web& make_web(uint32_t node) {
    uint32_t& number = web_numbers_[find(node)];
    if (number == kNoWeb) {
      number = static_cast<uint32_t>(webs_.size());
      webs_.emplace_back();
    }
    return webs_[number];
  }

  void find_sources() {
    web_numbers_.assign(parents_.size(), kNoWeb);
    for (const Slot& slot : slots_) make_web(node_of(&slot)).outlives_iteration = true;
    for (const ValueId id : code_.ids()) {
      const Instruction& it = code_[id];
      if (!is_handle(types_[it.type]) || is_source(it) || is_inline(it)) continue;
      make_web(id.index).is_untraceable |= it.op == Op::Load && type_of(it[0]).space != Space::Local;
    }
    uint32_t loop_depth = 0;
    for (const ValueId id : code_.ids()) {
      const Instruction& it = code_[id];
      if (it.op == Op::Loop) ++loop_depth;
      if (it.op == Op::End && code_[it[0]].op == Op::Loop) --loop_depth;
      Web* web = web_of(id);
      if (web == nullptr) continue;
      if (is_source(it)) add_source(*web, id);
      web->outlives_iteration |= it.op == Op::Parameter;
      web->is_untraceable |= is_inline(it);
      // Every round's query would be the same one.
      web->is_untraceable |= it.op == Op::RayQueryAllocate && loop_depth != 0 && web->outlives_iteration;
    }
  }

  // Checking them.

  void fail(const Instruction& at, std::string_view message) {
    report(module_, at.location, diagnostics_, "{}", message);
    has_failed_ = true;
  }
  std::string describe(ValueId source) const {
    if (code_[source].op == Op::HeapHandle) return "a descriptor heap";
    return format("'{}'", module_.globals[module_.global_of(root_of(code_, code_[source][0]))].name);
  }

  // Where the second source joins the web.
  const Instruction& meeting_point(const Web& web) {
    for (ValueId id = web.sources[1];; ++id.index) {
      const Instruction& it = code_[id];
      if (std::ranges::none_of(it.operands(), [&](ValueId operand) { return web_of(operand) == &web; })) continue;
      if (it.op == Op::Break || it.op == Op::Continue) return code_[it[0]];
      if (!uses_handles(it)) return it;
    }
  }

  void check_use(const Instruction& use, ValueId handle) {
    const Web* web = web_of(handle);
    if (web == nullptr && !is_missing(handle)) return;
    const bool is_query = type_of(handle).kind == TypeKind::RayQuery;
    if (web == nullptr || web->sources.empty()) {
      fail(use, is_query ? "this ray query was never initialised" : "this resource was never bound to a global");
    } else if (web->is_untraceable) {
      fail(use, is_query ? "a ray query that outlives the loop which declares it is not supported"
                         : "this resource cannot be traced to a global");
    } else if (!is_query && web->sources.size() > 1) {
      fail_choice(meeting_point(*web), use,
                  format("a local resource must stand for one global, but this chooses between {} and {}",
                         describe(web->sources[0]), describe(web->sources[1])));
    } else if (rules_.rejects_unset && code_[web->sources[0]].op == Op::Load && is_surely_unset(handle, use)) {
      fail_choice(choice_of(handle), use,
                  format("a local resource must stand for one global, but this may leave it unset rather than {}",
                         describe(web->sources[0])));
    }
  }

  void fail_choice(const Instruction& choice, const Instruction& use, std::string_view message) {
    fail(rules_.blames_choice ? choice : use, message);
    diagnostics_.note(module_.source_loc((rules_.blames_choice ? use : choice).location), "it is {} here",
                      rules_.blames_choice ? "used" : "chosen");
  }

  // On some path. A branch between the choice and the use may keep that path away, so it gets the benefit of the doubt.
  bool is_surely_unset(ValueId handle, const Instruction& use) const {
    return code_[handle].op != Op::Parameter && std::ranges::count(unset_choices_, handle) != 0 &&
           std::none_of(&std::as_const(code_)[handle], &use,
                        [](const Instruction& it) { return has_trait(it.op, Trait::Opens); });
  }

  const Instruction& choice_of(ValueId value) const {
    while (code_[value].op == Op::Result) --value.index;
    return code_[code_[value].op == Op::End ? code_[value][0] : value];
  }

  bool check_uses() {
    for (const Instruction& it : code_.instructions) {
      if (!uses_handles(it)) continue;
      for (const ValueId operand : it.operands()) check_use(it, operand);
    }
    return !has_failed_;
  }

  // Rewriting.

  // The position of `pointer` among all the elements of the arrays that lead to it.
  ValueId flat_index(Builder& builder, const Rewriter& copies, ValueId pointer) {
    if (!is_local(pointer) || code_[pointer].op != Op::Access) return module_.u32(0);
    const Instruction& access = code_[pointer];
    const ValueId outer = flat_index(builder, copies, access[0]);
    const Type whole = types_[type_of(access[0]).element];
    if (whole.kind == TypeKind::Struct) return outer;
    return builder.binary(Op::Add, builder.binary(Op::Mul, outer, module_.u32(whole.count)), copies[access[1]]);
  }
  ValueId slot_address(Builder& builder, const Rewriter& copies, ValueId pointer) {
    return builder.access(slot_of(pointer)->indices, flat_index(builder, copies, pointer));
  }

  ValueId index_of(Builder& builder, const Rewriter& copies, ValueId id, const Web& web) {
    const Instruction& it = code_[id];
    switch (it.op) {
      case Op::HeapHandle: return copies[it[0]];
      case Op::RayQueryAllocate:
        return module_.u32(static_cast<uint32_t>(std::ranges::find(web.sources, id) - web.sources.begin()));
      case Op::Select: return builder.select(copies[it[0]], copies[it[1]], copies[it[2]]);
      default:
        if (is_source(it)) return flat_index(builder, copies, it[0]);
        return web.is_untraceable ? module_.undefined(kU32) : builder.load(slot_address(builder, copies, it[0]));
    }
  }

  ValueId remake(Builder& builder, const Web& web, ValueId index) {
    const Instruction& source = code_[web.sources[0]];
    const auto marked = [&](ValueId value) {
      return web.is_non_uniform ? builder.unary(Op::NonUniform, value) : value;
    };
    if (builder[index].op == Op::Undefined) index = module_.u32(0);
    if (source.op == Op::HeapHandle)
      return builder.emit(source.op, source.type, ValueList{marked(index)}, source.flags);
    ValueId pointer = root_of(code_, source[0]);
    for (Type array = types_[type_of(pointer).element]; array.kind == TypeKind::Array; array = types_[array.element]) {
      uint32_t stride = 1;
      for (Type inner = types_[array.element]; inner.kind == TypeKind::Array; inner = types_[inner.element]) {
        stride *= inner.count;
      }
      pointer = builder.access(pointer, marked(builder.binary(Op::UDiv, index, module_.u32(stride))));
      index = builder.binary(Op::URem, index, module_.u32(stride));
    }
    return builder.load(pointer);
  }

  static ValueId dispatch(Builder& builder, const Instruction& use, ValueList operands, Values queries) {
    ValueList cases;
    for (uint32_t i = 1; i < queries.size(); ++i) cases.push_back(builder.module().u32(i));
    const ValueId label = builder.begin_switch(cases.empty() ? builder.module().u32(0) : operands[0], cases);
    for (uint32_t i = 0; i < queries.size(); ++i) {
      builder.begin_case(i == 0 ? Values{} : Values{&cases[i - 1], 1});
      operands[0] = queries[i];
      const ValueId result = builder.emit(use.op, use.type, operands, use.flags);
      builder.break_to(label, {&result, use.type == kVoid ? 0U : 1U});
    }
    const ValueList results = builder.end();
    return results.empty() ? ValueId{} : results[0];
  }

  ValueId rewrite_use(Builder& builder, const Rewriter& copies, const Instruction& use) {
    ValueList operands = copies.operands(use);
    const Web* queries = nullptr;
    for (uint32_t i = 0; i < use.count; ++i) {
      const Web* web = web_of(use[i]);
      if (web != nullptr && web->queries.empty()) operands[i] = remake(builder, *web, operands[i]);
      if (web != nullptr && !web->queries.empty()) queries = web;
    }
    if (queries != nullptr) return dispatch(builder, use, operands, queries->queries);
    return builder.emit(use.op, use.type, operands, use.flags);
  }

  void rewrite() {
    Builder builder(module_, code_.size());
    Rewriter rewriter(builder, code_);
    for (Web& web : webs_) {
      for (const ValueId source : web.sources) {
        if (code_[source].op == Op::RayQueryAllocate) web.queries.push_back(rewriter.copy(source));
      }
    }
    rewriter.copy_all([&](ValueId id, const Instruction& it) {
      if (const Web* web = web_of(id)) return index_of(builder, rewriter, id, *web);
      if (uses_handles(it)) return rewrite_use(builder, rewriter, it);
      if (it.op == Op::Store && is_handle(types_[type_of(it[0]).element])) {
        builder.store(slot_address(builder, rewriter, it[0]), rewriter[it[1]]);
        return ValueId{};
      }
      for (Slot& slot : slots_) {
        if (slot.variable == id) slot.indices = builder.variable(types_.array(kU32, slot.length));
      }
      return rewriter.copy(id);
    });
    code_ = builder.finish(function_.result);
    sweep(module_, function_);
  }

  static constexpr uint32_t kNoWeb = UINT32_MAX;

  Module& module_;
  Types& types_;
  Function& function_;
  Code& code_;
  Diagnostics& diagnostics_;
  const ResourceRules& rules_;
  std::vector<ValueId> unset_choices_;  // Selects and results, one of whose inputs is no resource.
  std::vector<uint32_t> parents_;       // Union-find, over the instructions and the slots.
  std::vector<uint32_t> web_numbers_;   // By representative.
  std::vector<Web> webs_;
  std::vector<Slot> slots_;
  bool has_failed_ = false;
};

}  // namespace

void legalize_resources(Module& module, const ResourceRules& rules, Diagnostics& diagnostics) {
  const auto needs_splitting = [&](const Function& function) { return has_aggregate_handles(module, function.code); };
  if (std::ranges::any_of(module.functions, needs_splitting)) {
    split_aggregates(module, true);
    for (Function& function : module.functions) {
      if (function.code.size() != 0) sweep(module, function);
    }
  }
  for (Function& function : module.functions) Legalizer(module, function, rules, diagnostics).run();
  module.forms.remove(Form::LooseHandles);
}

}  // namespace sheen::passes
