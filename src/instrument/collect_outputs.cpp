#include <algorithm>
#include <vector>

#include "instrument/rewrites.h"
#include "instrument/tools.h"

namespace sheen::instrument {
namespace {

using ir::GlobalId;
using ir::Op;
using ir::ValueId;

class OutputCollector {
 public:
  OutputCollector(ir::Module& module, ir::Function& function)
      : module_(module),
        types_(module.types),
        function_(function),
        code_(function.code),
        builder_(module, code_.size()),
        copies_(builder_, code_),
        variables_(module.globals.size()) {}

  void run(const ir::EntryPoint& entry, uint32_t entry_index, bool only_indexed) {
    entry_index_ = entry_index;
    for (const ir::Instruction& it : code_.instructions) {
      if (it.op == Op::Store) choose(it, only_indexed);
    }
    if (chosen_.empty()) return;
    for (const ValueId id : code_.ids()) {
      copies_.copy_notes(id);
      const ir::Instruction& it = code_[id];
      if (builder_.is_reachable() && it.op != Op::Nop) {
        copies_.adopt(it);
        if (it.op == Op::Store && collect(it)) continue;
        if (it.op == Op::EmitVertex) write_out(static_cast<uint32_t>(module_.bits(it[0]).value_or(0)));
        if (it.op == Op::Return && entry.stage != ir::Stage::Geometry) write_out(0);
      }
      copies_.copy(id);
    }
    function_.code = builder_.finish(function_.result);
  }

 private:
  // A hull shader writes only its own control point, so that index picks nothing.
  size_t vertex_indices(GlobalId id) const { return module_.globals[id].varying.is_per_vertex ? 1 : 0; }

  void choose(const ir::Instruction& store, bool only_indexed) {
    const PointerPath path = path_of(module_, code_, store[0]);
    if (!path.global || module_.globals[path.global].space != ir::Space::Output || variables_[path.global]) return;
    if (module_.definition(code_, store[1]).op == Op::Undefined) return;
    const ir::Values indices = ir::Values(path.indices).subspan(vertex_indices(path.global));
    if (only_indexed && std::ranges::none_of(indices, ir::is_local)) return;
    const ir::TypeId whole = module_.globals[path.global].type;
    const ValueId variable = builder_.variable(vertex_indices(path.global) != 0 ? types_[whole].element : whole);
    copy_memory(variable, {});
    variables_[path.global] = variable;
    chosen_.push_back(path.global);
  }

  bool collect(const ir::Instruction& store) {
    const PointerPath path = path_of(module_, code_, store[0]);
    if (!path.global || !variables_[path.global]) return false;
    ValueId pointer = variables_[path.global];
    for (const ValueId index : ir::Values(path.indices).subspan(vertex_indices(path.global))) {
      pointer = builder_.access(pointer, copies_[index]);
    }
    store_defined(pointer, copies_[store[1]]);
    return true;
  }

  void store_defined(ValueId pointer, ValueId value) {
    if (builder_[value].op == Op::Undefined) return;
    if (builder_[value].op != Op::Construct) return builder_.store(pointer, value);
    const ir::ValueList parts = builder_.parts(value);
    for (uint32_t i = 0; i < parts.size(); ++i) store_defined(builder_.access(pointer, i), parts[i]);
  }

  // Stores zeros if `from` is none.
  void copy_memory(ValueId to, ValueId from) {
    const ir::Type type = types_[types_[builder_.type_of(to)].element];
    if (type.is_numeric()) return builder_.store(to, from ? builder_.load(from) : module_.zero(type.value));
    for (uint32_t i = 0; i < type.count; ++i)
      copy_memory(builder_.access(to, i), from ? builder_.access(from, i) : from);
  }

  ValueId control_point() {
    for (const GlobalId id : module_.globals.ids()) {
      const ir::Global& global = module_.globals[id];
      if (global.is_varying_of(entry_index_) && global.varying.system_value == ir::SystemValue::OutputControlPointId) {
        return builder_.convert(Op::UConvert, ir::Scalar::U32, builder_.load(module_.address(id)));
      }
    }
    return module_.u32(0);
  }

  void write_out(uint32_t stream) {
    for (const GlobalId id : chosen_) {
      if (module_.globals[id].varying.stream != stream) continue;
      const ValueId output = module_.address(id);
      copy_memory(vertex_indices(id) != 0 ? builder_.access(output, control_point()) : output, variables_[id]);
    }
  }

  ir::Module& module_;
  ir::Types& types_;
  ir::Function& function_;
  const ir::Code& code_;
  ir::Builder builder_;
  ir::Rewriter copies_;
  Table<GlobalId, ValueId> variables_;
  std::vector<GlobalId> chosen_;
  uint32_t entry_index_ = 0;
};

void collect_outputs(ir::Module& module, bool only_indexed) {
  for (uint32_t i = 0; i < module.entry_points.size(); ++i) {
    const ir::EntryPoint& entry = module.entry_points[i];
    for (const ir::FunctionId id : {entry.function, entry.patch_constant_function}) {
      if (id) OutputCollector(module, module.functions[id]).run(entry, i, only_indexed);
    }
  }
}

}  // namespace

void eliminate_output_indexing(ir::Module& module) { collect_outputs(module, true); }

void preserve_outputs(ir::Module& module) { collect_outputs(module, false); }

}  // namespace sheen::instrument
