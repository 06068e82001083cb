#include "dxil/write/dependencies.h"

#include <algorithm>
#include <bit>

#include "base/small_vector.h"
#include "dxil/write/select.h"

namespace sheen::dxil {
namespace {

using ir::Op;
using ir::ValueId;

constexpr uint32_t kComponents = kSignatureRows * 4;

// A source is the view's index, an input component or, in a domain shader, a patch constant's. Each sweep of the code
// follows 64 of them, which is nearly always all.
using Sources = uint64_t;
constexpr uint32_t kSourcesAtOnce = 64;
constexpr uint32_t kViewSource = 0;
constexpr uint32_t kFirstInputSource = 1;

class Tracer {
 public:
  Tracer(const ir::Module& module, const Signatures& signatures, uint32_t first_source)
      : module_(module),
        signatures_(signatures),
        first_source_(first_source),
        first_patch_source_(kFirstInputSource + signatures.input.components()),
        global_memory_(module.globals.size()) {}

  void trace(const ir::Code& code) {
    code_ = &code;
    values_ = Table<ValueId, Sources>(code.size());
    first_results_.resize(code.size());
    for (const ValueId id : code.ids()) {
      if (code[id].op == Op::End) first_results_[code[id][0]] = id.index + 1;
    }
    do {
      has_reached_back_ = false;
      control_ = 0;
      for (const ValueId id : code.ids()) visit(id, code[id]);
    } while (has_reached_back_);
  }

  std::array<std::array<Sources, kComponents>, kStreams> outputs{};
  std::array<Sources, kComponents> patch_constants{};

 private:
  struct Region {
    ValueId label;
    Sources outside;  // What decides whether it is reached,
    Sources inside;   // and which arm runs.
    Sources escapes;  // What decides whether code inside jumps past its end.
  };

  Sources source(uint32_t number) const {
    return number - first_source_ < kSourcesAtOnce ? Sources{1} << (number - first_source_) : 0;
  }
  Sources of(ValueId value) const { return ir::is_local(value) ? values_[value] : 0; }
  Sources of(ir::Values values) const {
    Sources sources = 0;
    for (const ValueId value : values) sources |= of(value);
    return sources;
  }
  // For something that earlier code may have read.
  void add(Sources& to, Sources more) {
    has_reached_back_ |= (more & ~to) != 0;
    to |= more;
  }

  Sources& memory(ValueId pointer) {
    if (ir::is_local(pointer)) {
      const ir::Instruction& step = (*code_)[pointer];
      if (step.op == Op::Access) pointer = step[0];
      if (is_call(step) && Call(module_, step).op == DxOp::ElementPointer) pointer = step[1];
    }
    return ir::is_local(pointer) ? values_[pointer] : global_memory_[module_.global_of(pointer)];
  }

  void visit(ValueId id, const ir::Instruction& instruction) {
    if (ir::info(instruction.op).effect == ir::Effect::Control) return visit_control(id, instruction);
    Sources sources = of(instruction.operands());
    if (instruction.op == Op::Store) {
      add(memory(instruction[0]), sources | control_);
    } else if (instruction.op == Op::Load) {
      sources |= memory(instruction[0]);
    } else if (is_call(instruction)) {
      sources |= visit_call(Call(module_, instruction), sources);
      // What these give depends on which lanes reach them.
      if (instruction.op >= Op::TargetConvergent) sources |= control_;
    }
    values_[id] |= sources;
  }

  void carry(uint32_t target, ir::Values values, bool is_backward) {
    for (const ValueId value : values) {
      while ((*code_)[ValueId{target}].op == Op::Nop) ++target;
      Sources& sources = values_[ValueId{target++}];
      if (is_backward) add(sources, of(value) | control_);
      sources |= of(value) | control_;
    }
  }

  void visit_control(ValueId id, const ir::Instruction& instruction) {
    if (ir::has_trait(instruction.op, ir::Trait::Opens)) {
      const Sources outside = control_;
      if (instruction.op == Op::Loop) {
        carry(id.index + 1, instruction.operands().subspan(1), false);
        control_ |= values_[id];
      } else {
        control_ |= of(instruction.operands());
      }
      regions_.push_back({id, outside, control_, 0});
    } else if (instruction.op == Op::Else || instruction.op == Op::Case) {
      control_ = regions_.back().inside;
    } else if (instruction.op == Op::End) {
      control_ = regions_.back().outside | regions_.back().escapes;
      regions_.pop_back();
    } else if (ir::has_trait(instruction.op, ir::Trait::Terminates)) {
      const bool has_label = instruction.op == Op::Break || instruction.op == Op::Continue;
      for (uint32_t i = regions_.size(); i > 0 && !(has_label && regions_[i - 1].label == instruction[0]); --i) {
        regions_[i - 1].escapes |= control_;
      }
      if (instruction.op == Op::Break) carry(first_results_[instruction[0]], instruction.operands().subspan(1), false);
      if (instruction.op != Op::Continue) return;
      add(values_[instruction[0]], control_);
      carry(instruction[0].index + 1, instruction.operands().subspan(1), true);
    }
  }

  template <class Visit>
  void for_each_component(const Signature& signature, const Call& call, Visit visit) const {
    const Element& element = signature.elements[call.constant(0)];
    for (uint32_t row = 0; element.is_packed() && row < element.rows; ++row) {
      if (ir::is_local(call[1]) || row == call.constant(1)) {
        visit((element.start_row + row) * 4 + element.start_column + call.constant(2), element.stream);
      }
    }
  }

  // Gives the sources that the call itself reads.
  Sources visit_call(const Call& call, Sources arguments) {
    Sources read = 0;
    const Sources written = arguments | control_;
    switch (call.op) {
      case DxOp::ViewId: return source(kViewSource);
      case DxOp::LoadInput:
      case DxOp::EvalCentroid:
      case DxOp::EvalSampleIndex:
      case DxOp::EvalSnapped:
      case DxOp::AttributeAtVertex:
        for_each_component(signatures_.input, call,
                           [&](uint32_t i, uint32_t) { read |= source(kFirstInputSource + i); });
        break;
      case DxOp::LoadPatchConstant:
        for_each_component(signatures_.patch_constant, call,
                           [&](uint32_t i, uint32_t) { read |= source(first_patch_source_ + i); });
        break;
      case DxOp::LoadOutputControlPoint:
        for_each_component(signatures_.output, call, [&](uint32_t i, uint32_t) { read |= outputs[0][i]; });
        break;
      case DxOp::StoreVertexOutput:
      case DxOp::StoreOutput:
        for_each_component(signatures_.output, call,
                           [&](uint32_t i, uint32_t stream) { outputs[stream][i] |= written; });
        break;
      case DxOp::StorePrimitiveOutput:
      case DxOp::StorePatchConstant:
        for_each_component(signatures_.patch_constant, call,
                           [&](uint32_t i, uint32_t) { patch_constants[i] |= written; });
        break;
      default:
        if (call.op >= DxOp::RayQueryTrace && call.op <= DxOp::RayQueryCommitProcedural && ir::is_local(call[0])) {
          add(values_[call[0]], written);
        }
    }
    return read;
  }

  const ir::Module& module_;
  const Signatures& signatures_;
  uint32_t first_source_;
  uint32_t first_patch_source_;
  const ir::Code* code_ = nullptr;
  // A variable's and a ray query's are those of its contents, and a loop's those that decide whether it goes on.
  Table<ValueId, Sources> values_;
  Table<ir::GlobalId, Sources> global_memory_;
  Table<ValueId, uint32_t> first_results_;  // By label.
  SmallVector<Region> regions_;
  Sources control_ = 0;
  bool has_reached_back_ = false;
};

DependencyTable empty_table(uint32_t inputs, uint32_t outputs) {
  DependencyTable table{inputs, outputs};
  table.on_view.resize(table.mask_words());
  table.on_inputs.resize(size_t{inputs} * table.mask_words());
  return table;
}

void fill(DependencyTable& table, std::span<const Sources> outputs, uint32_t first_traced, uint32_t first_input) {
  for (uint32_t output = 0; output < table.outputs; ++output) {
    const uint32_t bit = 1U << (output % 32);
    for (Sources sources = outputs[output]; sources != 0; sources &= sources - 1) {
      const uint32_t source = first_traced + static_cast<uint32_t>(std::countr_zero(sources));
      if (source == kViewSource) {
        table.on_view[output / 32] |= bit;
      } else if (const uint32_t input = source - first_input; input < table.inputs) {
        table.on_inputs[input * table.mask_words() + output / 32] |= bit;
      }
    }
  }
}

// Takes those that lifted DXIL declared, in the order in which metadata lists them, if they are of the same shape.
void restore_dependencies(std::span<const uint32_t> words, const Shader& shader, Dependencies& dependencies) {
  if (words.empty() || words[0] != dependencies.streams[0].inputs) return;
  Dependencies declared = dependencies;
  size_t next = 1;
  const auto take = [&](std::vector<uint32_t>& masks) {
    for (uint32_t& mask : masks) mask = ++next <= words.size() ? words[next - 1] : 0;
  };
  const auto take_table = [&](DependencyTable& table, bool has_view_mask) {
    ++next;  // Its extent.
    if (has_view_mask) take(table.on_view);
    take(table.on_inputs);
  };
  const bool uses_view = shader.flags.has(ShaderFlag::ViewId);
  for (DependencyTable& table : declared.streams) take_table(table, uses_view);
  if (shader.tessellates() || shader.is(ir::Stage::Mesh)) {
    take_table(declared.patch_constants, uses_view && shader.writes_third_signature());
  }
  if (next == words.size()) dependencies = std::move(declared);
}

}  // namespace

Dependencies find_dependencies(const ir::Module& selected, const Shader& shader) {
  Dependencies result;
  if (shader.is(ir::Stage::Compute) || shader.is(ir::Stage::Amplification)) return result;
  const Signatures& signatures = shader.signatures;
  const uint32_t inputs = signatures.input.components();
  const uint32_t patch_constants = signatures.patch_constant.components();
  const bool is_domain = shader.is(ir::Stage::Domain);
  for (uint32_t stream = 0; stream < (shader.is(ir::Stage::Geometry) ? kStreams : 1); ++stream) {
    result.streams.push_back(empty_table(inputs, signatures.output.components(stream)));
  }
  result.patch_constants =
      is_domain ? empty_table(patch_constants, signatures.output.components()) : empty_table(inputs, patch_constants);

  const ir::EntryPoint& entry = selected.entry_points[0];
  const uint32_t sources = kFirstInputSource + inputs + (is_domain ? patch_constants : 0);
  for (uint32_t first = 0; first < sources; first += kSourcesAtOnce) {
    Tracer tracer(selected, signatures, first);
    tracer.trace(selected.functions[entry.function].code);
    if (entry.patch_constant_function) tracer.trace(selected.functions[entry.patch_constant_function].code);
    for (size_t i = 0; i < result.streams.size(); ++i)
      fill(result.streams[i], tracer.outputs[i], first, kFirstInputSource);
    fill(result.patch_constants, is_domain ? tracer.outputs[0] : tracer.patch_constants, first,
         kFirstInputSource + (is_domain ? inputs : 0));
  }
  restore_dependencies(selected.origin.dependencies, shader, result);
  return result;
}

}  // namespace sheen::dxil
