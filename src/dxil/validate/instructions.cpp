// What LLVM's verifier asks of a function, and what DXIL takes away from LLVM.
#include <algorithm>

#include "dxil/bitcode/sizes.h"
#include "dxil/library.h"
#include "dxil/ops.h"
#include "dxil/validate/rules.h"

namespace sheen::dxil::validation {
namespace {

using bitcode::InstructionCode;
using bitcode::TypeCode;
using bitcode::TypeId;
using bitcode::Value;
using lifting::BlockId;

constexpr std::string_view kWrongType = "an operand has the wrong type";

class FunctionChecker {
 public:
  FunctionChecker(const Program& program, uint32_t index, const Declared& declared)
      : program_(program),
        declared_(declared),
        site_(program, index),
        structure_(site_.structure),
        steps_(structure_.steps()),
        sizes_(program.module),
        edges_(structure_.block_count()) {}

  void run() {
    for (BlockId block{0}; const Step& step : steps_) {
      blocks_.push_back(block);
      if (!ends_block(step.code)) continue;
      for (size_t i = 0; i < step.operands.size(); ++i) {
        if (shape_of(step.code).letter(i) == 'b') edges_[BlockId{step.operands[i].index()}].push_back(block.index);
      }
      ++block.index;
    }
    for (const Step& step : steps_) {
      site_.step = &step;
      for (size_t i = 0; i < step.operands.size(); ++i) check_operand(i);
      if (step.result) check_result_type(site_.type_of(step.result));
      check_instruction();
    }
    for (const Step& step : steps_) {
      site_.step = &step;
      if (site_.opcode_of(&step)) check_operation(site_, declared_);
    }
    for (const bitcode::Attachment& attachment : site_.function.body.attachments) check_attachment(attachment);
    check_loops();
  }

 private:
  void require(bool holds, std::string_view rule = kWrongType) const { site_.require(holds, rule); }
  bitcode::Operands operands() const { return site_.step->operands; }
  TypeId type(size_t operand) const { return site_.type_of(operands()[operand]); }
  BlockId block_of(const Step* step) const { return blocks_[step - steps_.data()]; }
  uint32_t lanes(TypeId id) const { return site_.code_of(id) == TypeCode::Vector ? program_.part_count(id) : 0; }
  TypeId scalar(TypeId id) const { return site_.code_of(id) == TypeCode::Vector ? program_.part(id, 0) : id; }
  bool is_integer(TypeId id) const { return site_.code_of(scalar(id)) == TypeCode::Integer; }
  bool is_float(TypeId id) const { return !is_integer(id) && program_.width(scalar(id)) != 0; }
  bool is_index(TypeId id) const { return site_.code_of(id) == TypeCode::Integer; }
  uint32_t space(TypeId pointer) const { return program_[pointer].operands[1].index(); }

  void check_operand(size_t index) {
    const Step& step = *site_.step;
    const Value value = step.operands[index];
    if (value.kind() == Value::Kind::Literal) return;
    require(value.kind() != Value::Kind::Metadata, "only the debug module may pass metadata");
    require((value.kind() == Value::Kind::Function) == (step.code == InstructionCode::Call && index == 3),
            "a function may only be called");
    if (value.kind() == Value::Kind::Constant) check_constant(program_.module.constants[value.index()]);
    const bool may_be_undefined =
        step.code == InstructionCode::Phi || step.code == InstructionCode::Call ||
        (index == 0 && step.code == InstructionCode::InsertElement) ||
        (index == 1 && (step.code == InstructionCode::Store || step.code == InstructionCode::Shuffle));
    require(may_be_undefined || !site_.is_undefined(value), "an instruction reads an undefined value");
    require(step.code == InstructionCode::Call || program_.width(site_.type_of(value)) != 8,
            "only a dx.op's constants may have eight bits");
    const Step* definition = site_.definition(value);
    if (definition == nullptr) return;
    const bool is_phi = step.code == InstructionCode::Phi;
    const BlockId from = block_of(definition);
    const BlockId to = is_phi ? BlockId{step.operands[index + 1].index()} : block_of(&step);
    const bool comes_first =
        from == to ? is_phi || definition < &step : structure_.is_reachable(from) && structure_.dominates(from, to);
    require(comes_first || (!structure_.is_reachable(to) && (is_phi || definition < &step)),
            "a value is used where it may not exist");
  }

  void check_constant(const bitcode::Constant& constant) {
    using enum bitcode::ConstantCode;
    const bitcode::Operands fields = constant.operands;
    if (constant.code != Cast && constant.code != Element && constant.code != InBoundsElement) return;
    if (fields[2].kind() == Value::Kind::Constant) check_constant(program_.module.constants[fields[2].index()]);
    if (constant.code == Cast) return check_cast(as_type(fields[1]), constant.type, fields[0].index());
    std::vector<Value> indices;
    for (size_t i = 4; i < fields.size(); i += 2) indices.push_back(fields[i]);
    require(as_type(fields[0]) == program_.pointee(as_type(fields[1])) &&
            space(constant.type) == space(as_type(fields[1])));
    require(check_indices(as_type(fields[0]), indices) == program_.pointee(constant.type));
  }

  TypeId check_indices(TypeId whole, bitcode::Operands indices) {
    for (size_t i = 0; i < indices.size(); ++i) {
      require(is_index(site_.type_of(indices[i])));
      const std::optional<uint64_t> known = program_.bits(indices[i]);
      const uint32_t count = i == 0 ? 1 : program_.part_count(whole);
      const bool is_unbounded = count == 0 && site_.code_of(whole) == TypeCode::Array;
      require(known.value_or(0) < count || is_unbounded, "a constant index is out of bounds");
      if (i != 0) whole = program_.part(whole, static_cast<uint32_t>(known.value_or(0)));
    }
    return whole;
  }

  void check_result_type(TypeId id) const {
    constexpr uint32_t kFirstModelWithVectors = 9;
    const bool is_pointer = static_cast<bool>(program_.pointee(id));
    if (is_pointer) id = program_.pointee(id);
    if (is_pointer && site_.code_of(id) == TypeCode::Array) {
      id = program_.part(id, 0);
      require(
          site_.code_of(id) != TypeCode::Array || site_.is_library() || site_.step->code != InstructionCode::Allocate,
          "an array may have only one dimension");
    }
    require(!program_.pointee(id), "nothing may point to a pointer");
    require(lanes(id) == 0 || is_pointer || site_.is_library() || site_.profile.minor >= kFirstModelWithVectors,
            "a shader's vectors need shader model 6.9");
    const uint32_t width = program_.width(scalar(id));
    require(width <= 1 || width == 16 || width == 32 || width == 64 || (width == 8 && is_pointer),
            "an integer must have 1, 16, 32 or 64 bits");
  }

  void check_instruction() {
    using enum InstructionCode;
    const bitcode::Operands fields = operands();
    switch (site_.step->code) {
      case Binary: return check_binary();
      case Cast: return check_cast(type(0), as_type(fields[1]), fields[2].index());
      case Compare: {
        constexpr uint32_t kLastOfFloats = 15;
        const uint32_t predicate = fields[2].index();
        const bool orders_integers = predicate >= static_cast<uint32_t>(bitcode::Predicate::Eq) &&
                                     predicate <= static_cast<uint32_t>(bitcode::Predicate::SLe);
        return require(type(0) == type(1) &&
                       (is_float(type(0)) ? predicate <= kLastOfFloats
                                          : is_integer(type(0)) && orders_integers && fields.size() == 3));
      }
      case Select:
        check_choice(type(0));
        return require(type(0) == type(1) && program_.width(scalar(type(2))) == 1 &&
                       (lanes(type(2)) == 0 || lanes(type(2)) == lanes(type(0))));
      case ExtractElement: return require(lanes(type(0)) != 0 && is_index(type(1)));
      case InsertElement: return require(lanes(type(0)) != 0 && type(1) == scalar(type(0)) && is_index(type(2)));
      case Shuffle:
        return require(lanes(type(0)) != 0 && type(0) == type(1) && lanes(type(2)) != 0 &&
                       fields[2].kind() == Value::Kind::Constant);
      case ExtractValue: return check_field();
      case Phi: return check_phi();
      case Call: return check_call();
      case Allocate: return require(program_.bits(fields[2]).has_value() && as_type(fields[1]) == type(2));
      case Element: check_indices(as_type(fields[1]), fields.subspan(3)); return;
      case Load: return check_access(as_type(fields[1]), fields[2]);
      case Store: return check_access(type(1), fields[2]);
      case CompareExchange: require(type(1) == type(2)); [[fallthrough]];
      case Atomic: return check_atomic();
      case InsertValue: return require(false, "DXIL has no insertvalue");
      default: return check_terminator();
    }
  }

  void check_binary() const {
    using enum bitcode::BinaryCode;
    const uint32_t number = operands()[2].index();
    require(type(0) == type(1) && (is_integer(type(0)) || is_float(type(0))));
    const auto code = static_cast<bitcode::BinaryCode>(number);
    require(
        number <= static_cast<uint32_t>(Xor) && (is_integer(type(0)) || code <= Mul || code == SDiv || code == SRem),
        "there is no such operation on its type");
    require(!is_integer(type(0)) || code < UDiv || code > SRem || program_.bits(operands()[1]) != 0,
            "an integer is divided by zero");
  }

  void check_cast(TypeId from, TypeId to, uint32_t number) {
    using enum bitcode::CastCode;
    require(number <= static_cast<uint32_t>(AddressSpace), "DXIL has no such cast");
    const auto code = static_cast<bitcode::CastCode>(number);
    if (program_.pointee(from) && program_.pointee(to)) {
      require(code == (space(from) == space(to) ? Bitcast : AddressSpace) &&
              (code == Bitcast || space(from) == 0 || space(to) == 0));
      return check_pointer_cast(program_.pointee(from), program_.pointee(to));
    }
    const uint32_t before = program_.width(scalar(from));
    const uint32_t after = program_.width(scalar(to));
    require(before != 0 && after != 0 && lanes(from) == lanes(to));
    const bool keeps_class = is_float(from) == is_float(to);
    switch (code) {
      case Trunc:
      case FTrunc: return require(keeps_class && is_float(from) == (code == FTrunc) && after < before);
      case ZExt:
      case SExt:
      case FExt: return require(keeps_class && is_float(from) == (code == FExt) && after > before);
      case FToU:
      case FToS:
      case UToF:
      case SToF: return require(!keeps_class && is_float(from) == (code <= FToS));
      case Bitcast:
        require(before == after);
        return require(before != 16 || sizes_.has_native_16bit(), "minimum precision has no bits to cast");
      default: return require(false, "DXIL has no such cast");
    }
  }

  void check_pointer_cast(TypeId from, TypeId to) {
    if (program_.width(to) == 8 || from == to) return;  // Bytes are for marking lifetimes.
    // A library's constant casts are those of resources.
    if (site_.is_library())
      return require(site_.step->code != InstructionCode::Cast || sizes_[from].size == sizes_[to].size,
                     "a cast must keep the size of what a pointer points to");
    while (site_.code_of(from) == TypeCode::Array) from = program_.part(from, 0);
    while (site_.code_of(to) == TypeCode::Array) to = program_.part(to, 0);
    require(program_.width(scalar(from)) != 0 && program_.width(scalar(from)) == program_.width(scalar(to)),
            "a pointer may be cast only to one whose scalars have the same size");
  }

  void check_choice(TypeId id) const {
    require(!program_.pointee(id) || space(id) != bitcode::kGroupSharedSpace,
            "a groupshared pointer must lead to one variable");
    require(site_.is_library() || !program_[id].name.starts_with("dx.types."),
            "a handle or a dx.op's result cannot be chosen");
  }

  void check_field() const {
    const Step* whole = site_.definition(operands()[0]);
    require(operands().size() == 2 && operands()[1].index() < program_.part_count(type(0)) &&
                (program_[type(0)].name.starts_with("dx.types.") ||
                 (whole != nullptr && whole->code == InstructionCode::CompareExchange)),
            "only a dx.op's result or a compare-exchange's has fields");
  }

  void check_phi() const {
    std::vector<std::pair<uint32_t, uint32_t>> sources;
    check_choice(as_type(operands()[0]));
    for (size_t i = 1; i < operands().size(); i += 2) {
      require(type(i) == as_type(operands()[0]));
      sources.emplace_back(operands()[i + 1].index(), operands()[i].bits());
    }
    std::ranges::sort(sources);
    const auto disagree = [](const auto& a, const auto& b) { return a.first == b.first && a.second != b.second; };
    require(!sources.empty() && std::ranges::adjacent_find(sources, disagree) == sources.end() &&
                std::ranges::equal(sources, edges_[block_of(site_.step)], {}, &std::pair<uint32_t, uint32_t>::first),
            "a phi must have one value for each way into its block");
  }

  void check_call() const {
    const bitcode::Operands parameters = program_[as_type(operands()[2])].operands.subspan(2);
    require((operands()[1].index() & ~1U) == bitcode::kExplicitCalleeType, "a call has an unknown convention");
    for (size_t i = 0; i < parameters.size(); ++i) require(type(4 + i) == as_type(parameters[i]));
    const std::string_view name = program_.module.functions[operands()[3].index()].name;
    require(!name.starts_with("dx.op.") || site_.opcode_of(site_.step), "a dx.op's opcode must be a constant");
    if (!name.starts_with("llvm.")) return;
    require(parameters.size() == 2 && !site_.step->result && program_.width(type(4)) == 64 &&
            program_.bits(operands()[4]) && program_.pointee(type(5)) &&
            program_.width(program_.pointee(type(5))) == 8);
  }

  void check_access(TypeId value, bitcode::Operand alignment) const {
    require(program_.pointee(type(0)) == value);
    require(alignment.index() <= bitcode::Operand::kIndexBits, "an alignment is out of range");
  }

  void check_atomic() const {
    constexpr uint32_t kMonotonic = 2;
    const bool compares = site_.step->code == InstructionCode::CompareExchange;
    require(program_.pointee(type(0)) == type(1) && is_index(type(1)));
    const uint32_t ordering = operands()[4].index();
    require(ordering >= kMonotonic && ordering <= bitcode::kSequentiallyConsistent &&
                (!compares || (operands()[6].index() >= kMonotonic && operands()[6].index() <= ordering)),
            "an atomic operation has no such ordering");
  }

  void check_terminator() const {
    const Step& step = *site_.step;
    if (step.code == InstructionCode::Return) {
      const TypeId result = as_type(program_[site_.function.type].operands[1]);
      require(operands().empty() ? site_.code_of(result) == TypeCode::Void : type(0) == result);
    } else if (step.code == InstructionCode::Branch) {
      require(operands().size() == 1 || program_.width(type(2)) == 1);
    } else if (step.code == InstructionCode::Switch) {
      std::vector<std::optional<uint64_t>> cases;
      require(is_index(type(1)) && type(1) == as_type(operands()[0]));
      for (size_t i = 3; i < operands().size(); i += 2)
        require(cases.emplace_back(program_.bits(operands()[i])) && type(i) == type(1));
      std::ranges::sort(cases);
      require(std::ranges::adjacent_find(cases) == cases.end(), "a switch has a case twice");
    } else {
      const Step* before = &step == steps_.data() ? nullptr : &step - 1;
      require(site_.calls(before, DxOp::IgnoreHit) || site_.calls(before, DxOp::AcceptHit),
              "'unreachable' may only follow an operation that ends the shader");
    }
  }

  // Of the types for aliasing, each of which has a name and then its parent.
  bool leads_to_root(bitcode::MetadataId id) const {
    for (uint32_t depth = 0; id && depth < kDeepestNesting; ++depth) {
      const std::span<const bitcode::MetadataId> fields = program_.module.metadata[id].children;
      if (fields.empty() || !fields[0] || program_.module.metadata[fields[0]].code != bitcode::MetadataCode::String)
        break;
      if (fields.size() == 1) return true;
      id = fields[1];
    }
    return false;
  }

  void check_attachment(const bitcode::Attachment& attachment) {
    constexpr std::string_view kKinds[] = {"dx.precise",  "dx.nonuniform", "llvm.loop", "tbaa",
                                           "alias.scope", "noalias",       "range"};
    site_.step = &steps_[attachment.instruction];
    const std::string_view kind = program_.module.metadata_kinds[attachment.kind];
    const bitcode::Metadata& node = program_.module.metadata[attachment.node];
    const bool is_hint = kind == "dx.controlflow.hints";
    require((is_hint || std::ranges::count(kKinds, kind) != 0) &&
                (node.code == bitcode::MetadataCode::Node || node.code == bitcode::MetadataCode::DistinctNode),
            "an instruction has unknown metadata");
    const auto number_at = [&](size_t index) {
      const bitcode::MetadataId child = index < node.children.size() ? node.children[index] : bitcode::MetadataId{};
      return child ? program_.bits(program_.module.metadata[child].value) : std::nullopt;
    };
    require(kind != "tbaa" || (node.children.size() == 3 && number_at(2) == 0 && leads_to_root(node.children[0]) &&
                               leads_to_root(node.children[1])),
            "an instruction's aliasing is malformed");
    require((kind != "dx.precise" && kind != "dx.nonuniform") || (node.children.size() == 1 && number_at(0) == 1),
            "a mark on an instruction must be 1");
    if (!is_hint) return;
    constexpr uint64_t kForceCase = 5;
    const std::optional<uint64_t> number = node.children.size() == 3 ? number_at(2) : std::nullopt;
    require(
        ends_block(site_.step->code) && number && (number != kForceCase || site_.step->code == InstructionCode::Switch),
        "a hint on control flow must be one number, on a branch that it suits");
  }

  void check_loops() {
    std::vector<bool> has_exit(structure_.block_count());
    const auto outermost = [&](BlockId block) {
      BlockId loop = structure_[block].loop;
      while (loop && structure_[loop].outer_loop) loop = structure_[loop].outer_loop;
      return loop;
    };
    for (const BlockId block : structure_.order()) {
      const BlockId loop = outermost(block);
      for (const BlockId next : structure_[block].successors) {
        if (loop && outermost(next) != loop) has_exit[loop.index] = true;
      }
    }
    for (const BlockId block : structure_.order()) {
      site_.step = &steps_[structure_[block].first];
      require(outermost(block) != block || has_exit[block.index], "a loop has no way out");
    }
  }

  const Program& program_;
  const Declared& declared_;
  Site site_;
  const lifting::Structure& structure_;
  const std::vector<Step>& steps_;
  bitcode::Sizes sizes_;
  std::vector<BlockId> blocks_;                  // By step.
  Table<BlockId, std::vector<uint32_t>> edges_;  // Where each way in comes from, in order.
};

}  // namespace

bool Site::is_undefined(Value value) const {
  return value.kind() == Value::Kind::Constant &&
         program.module.constants[value.index()].code == bitcode::ConstantCode::Undefined;
}

void Site::fail(std::string_view rule) const {
  const std::optional<uint64_t> opcode = opcode_of(step);
  const bool has_name = opcode && is_known_opcode(*opcode);
  program.input.fail(step->offset, "in '{}'{}{}, {}", unmangled(function.name), has_name ? ", at " : "",
                     has_name ? info(static_cast<DxOp>(opcode.value_or(0))).name : "", rule);
}

ShaderFlags flags_of_types(const Program& program, uint32_t function) {
  using enum InstructionCode;
  const FunctionView view(program, function);
  ShaderFlags flags;
  for (const Step& step : view.structure.steps()) {
    if (step.code == ExtractElement || step.code == InsertElement || (step.code == Call && !view.opcode_of(&step)))
      continue;
    ShaderFlags own;
    const auto note = [&](Value value) {
      if (value.kind() > Value::Kind::Local) return;
      const TypeId type = view.type_of(value);
      if (program.width(type) == 16) own.add(ShaderFlag::LowPrecision);
      if (program.width(type) == 64)
        own.add(program[type].code == TypeCode::Double ? ShaderFlag::Doubles : ShaderFlag::Int64);
    };
    note(step.result);
    std::ranges::for_each(step.operands, note);
    const bool converts = step.code == Cast &&
                          step.operands[2].index() >= static_cast<uint32_t>(bitcode::CastCode::FToU) &&
                          step.operands[2].index() <= static_cast<uint32_t>(bitcode::CastCode::SToF);
    const bool divides = step.code == Binary && step.operands[2] == bitcode::BinaryCode::SDiv;
    if (own.has(ShaderFlag::Doubles) && (converts || divides || view.calls(&step, DxOp::Fma)))
      own.add(ShaderFlag::DoubleExtensions);
    flags.add(own);
  }
  return flags;
}

void check_function(const Program& program, uint32_t index, const Declared& declared) {
  FunctionChecker(program, index, declared).run();
}

}  // namespace sheen::dxil::validation
