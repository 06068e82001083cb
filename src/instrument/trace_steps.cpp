// PIX's debug instrumentation: each block that runs writes a record of the values that it computed.
#include <bit>

#include "instrument/inserter.h"
#include "instrument/log.h"
#include "instrument/observers.h"

namespace sheen::instrument {
namespace {

using ir::Op;
using ir::Scalar;
using ir::ValueId;

constexpr uint32_t kBlockRecord = 249 << 8;
constexpr uint32_t kBlockHeaderBytes = 3 * kWordBytes;
constexpr uint32_t kMostBlockValues = UINT16_MAX;

char type_letter(Scalar scalar) {
  const ir::ScalarInfo& facts = ir::info(scalar);
  if (facts.is_float) return facts.bits == 64 ? 'd' : 'f';
  return facts.bits == 64 ? '6' : '3';
}

class StepTracer final : public Inserter {
 public:
  StepTracer(ir::Module& module, const Root& root, uint32_t ordinal, const StepOptions& options, std::string& text)
      : Inserter(module, module.functions[root.function], tools_uav(module)),
        root_(root),
        options_(options),
        text_(text),
        first_ordinal_(ordinal),
        registers_(code_.size()) {
    uint32_t next = 1;  // Zero stands for no register.
    for (const ValueId id : code_.ids()) {
      const ir::TypeId type = code_[id].op == Op::Variable ? old_type(id).element : code_[id].type;
      registers_[id] = next;
      next += code_[id].op == Op::Variable ? ir::leaf_count(types_, type) : scalars_of(types_, type).size();
    }
  }

 private:
  // A place in a variable, counted in scalars.
  struct Cell {
    ValueId variable;
    uint32_t offset = 0;
    SmallVector<ValueId> varying_steps;  // The `access`es that `offset` leaves out.
  };

  // Other invocations write to the upper half, so that no branch is added.
  void at_start() override {
    const uint32_t half = options_.buffer_bytes / 2;
    text_ += format("InterestingCounterOffset:{}\nOverflowThreshold:{}\n", half - kWordBytes, threshold());
    half_ = builder_.select(is_invocation(builder_, root_, options_.invocation), u32(0), u32(half));
    uid_ = reserve(2 * kWordBytes);
    write({u32(0), uid_});
  }

  void at_block(IdRange<ValueId> block) override {
    is_recording_ = false;
    if (has_overflowed_) return;
    const uint32_t ordinal = first_ordinal_ + block.first;
    values_ = 0;
    bytes_ = kBlockHeaderBytes;
    text_ += format("Block#{}:", ordinal);
    for (const ValueId id : block) describe(id, code_[id]);
    text_ += '\n';
    if (ordinal < options_.first_ordinal || ordinal >= options_.end_ordinal) return;
    if (bytes_ >= threshold() || values_ > kMostBlockValues) {
      text_ += format("StaticOverflow:{}\n", bytes_);
      has_overflowed_ = true;
      return;
    }
    is_recording_ = true;
    reserve(bytes_);
    write({u32(kBlockRecord | values_ << 16), uid_, u32(ordinal)});
  }

  void after(ValueId id, const ir::Instruction& it) override {
    if (!is_recording_) return;
    ir::ValueList words;
    if (const Cell cell = cell_stored(it); !cell.varying_steps.empty()) {
      ValueId index = u32(cell.offset);
      for (const ValueId step : cell.varying_steps) {
        const uint32_t stride = ir::leaf_count(types_, old_type(step).element);
        index = builder_.binary(Op::Add, index, with(Op::Mul, copies_[code_[step][1]], stride));
      }
      for (uint32_t i = 0; i < stored_scalars(it).size(); ++i) append_words(words, with(Op::Add, index, i));
    } else if (!scalars_of(types_, it.type).empty()) {
      for (const ValueId leaf : leaves_of(copies_[id])) append_words(words, leaf);
    }
    if (!words.empty()) write(words);
  }

  // A vector has an entry for each component, all with its ordinal.
  void describe(ValueId id, const ir::Instruction& it) {
    const uint32_t ordinal = first_ordinal_ + id.index;
    if (const Cell cell = cell_stored(it); cell.variable) return describe_store(ordinal, cell, it);
    const std::vector<Scalar> scalars = scalars_of(types_, it.type);
    for (uint32_t i = 0; i < scalars.size(); ++i) {
      text_ += format("{},{},{},a;", ordinal, type_letter(scalars[i]), registers_[id] + i);
      ++values_;
      bytes_ += ir::info(scalars[i]).bits == 64 ? 2 * kWordBytes : kWordBytes;
    }
    if (it.type == ir::kVoid && it.op != Op::Nop && it.op != Op::Block) {
      text_ += format("{0},{1},0,{1};", ordinal, it.op == Op::Return ? 'r' : 'v');
    }
  }

  void describe_store(uint32_t ordinal, const Cell& cell, const ir::Instruction& store) {
    const ValueId value = store[1];
    const std::vector<Scalar> scalars = stored_scalars(store);
    const uint32_t base = registers_[cell.variable];
    for (uint32_t i = 0; i < scalars.size(); ++i) {
      text_ += format("{},{},{},", ordinal, type_letter(scalars[i]), ir::is_local(value) ? registers_[value] + i : 0);
      if (cell.varying_steps.empty()) {
        text_ += format("s,{}+{}", base, cell.offset + i);
      } else {
        text_ += format("d,{}-{}", base, ir::leaf_count(types_, old_type(cell.variable).element));
        ++values_;
        bytes_ += kWordBytes;
      }
      if (!ir::is_local(value)) {
        const ValueId leaf = ir::constant_leaf(module_, value, i);
        text_ += format(",{}", leaf ? module_.bits(leaf).value_or(0) : 0);
      }
      text_ += ';';
    }
  }

  std::vector<Scalar> stored_scalars(const ir::Instruction& store) const {
    return scalars_of(types_, module_.definition(code_, store[1]).type);
  }

  // Has no variable unless the instruction stores to one.
  Cell cell_stored(const ir::Instruction& it) const {
    if (it.op != Op::Store) return {};
    Cell cell;
    ValueId pointer = it[0];
    for (; ir::is_local(pointer) && code_[pointer].op == Op::Access; pointer = code_[pointer][0]) {
      if (const std::optional<uint64_t> index = module_.bits(code_[pointer][1])) {
        cell.offset += ir::leaves_before(types_, old_type(code_[pointer][0]).element, static_cast<uint32_t>(*index));
      } else {
        cell.varying_steps.push_back(pointer);
      }
    }
    if (!ir::is_local(pointer) || code_[pointer].op != Op::Variable) return {};
    cell.variable = pointer;
    return cell;
  }

  uint32_t threshold() const { return options_.buffer_bytes / 4 - 1; }

  // Gives the counter's old value.
  ValueId reserve(uint32_t bytes) {
    const ValueId counter = with(Op::Add, half_, options_.buffer_bytes / 2 - kWordBytes);
    const ValueId old = atomic(Op::AtomicAdd, counter, u32(bytes));
    record_ = builder_.binary(Op::Or, with(Op::And, old, threshold()), half_);
    written_ = 0;
    return old;
  }

  void write(const ir::ValueList& words) {
    for (const ValueId word : words) {
      builder_.store(word_at(with(Op::Add, record_, written_)), word);
      written_ += kWordBytes;
    }
  }

  const Root& root_;
  const StepOptions& options_;
  std::string& text_;
  uint32_t first_ordinal_;
  Table<ValueId, uint32_t> registers_;  // The first, of a value or of a variable's contents.
  ValueId half_;
  ValueId uid_;
  bool has_overflowed_ = false;
  // Of the current block.
  bool is_recording_ = false;
  uint32_t values_ = 0;
  uint32_t bytes_ = 0;
  ValueId record_;
  uint32_t written_ = 0;
};

}  // namespace

uint32_t first_ordinal(const ir::Module& module, ir::FunctionId function) {
  uint32_t ordinal = 0;
  for (const ir::FunctionId id : IdRange<ir::FunctionId>{0, function.index})
    ordinal += module.functions[id].code.size();
  return ordinal;
}

std::string list_instructions(const ir::Module& module, const SourceMap* sources) {
  std::string text = format("InstructionCount:{}\n", first_ordinal(module, {module.functions.size()}));
  for (const Root& root : roots_of(module)) {
    const ir::Function& function = module.functions[root.function];
    const uint32_t first = first_ordinal(module, root.function);
    text += format("InstructionRange: {} {} {} {}\n", first, first + function.code.size(), function.name,
                   ir::info(root.stage).name);
    for (const ValueId id : function.code.ids()) {
      const ir::Instruction& it = function.code[id];
      if (it.op == Op::Nop) continue;
      text += format("Instruction#{}:{}", first + id.index, ir::info(it.op).name);
      if (const SourceLoc loc = module.source_loc(it.location); loc && sources != nullptr) {
        const SourcePosition position = sources->position(loc);
        text += format(",{}:{}", position.file, position.line);
      }
      text += '\n';
    }
  }
  return text;
}

std::string trace_steps(ir::Module& module, const StepOptions& options, Diagnostics& diagnostics) {
  if (!std::has_single_bit(options.buffer_bytes) || options.buffer_bytes < kSmallestLog) {
    diagnostics.fatal({}, "UAVSize must be a power of two, from {} up, not {}", kSmallestLog, options.buffer_bytes);
  }
  const std::vector<Root> roots = roots_of(module);
  std::vector<uint32_t> ordinals(roots.size());
  for (size_t i = 0; i < roots.size(); ++i) ordinals[i] = first_ordinal(module, roots[i].function);
  std::string text;
  for (size_t i = 0; i < roots.size(); ++i) {
    if (roots[i].stage == ir::Stage::Library || roots[i].stage == ir::Stage::Callable) continue;
    StepTracer(module, roots[i], ordinals[i], options, text).run();
  }
  return text;
}

}  // namespace sheen::instrument
