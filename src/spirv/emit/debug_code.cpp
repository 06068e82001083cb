// Only values that the code has written anyway are named, so the code is the same without all this.
#include "spirv/emit/debug_code.h"

namespace sheen::spirv {
namespace {

class CodeAnnotator {
 public:
  CodeAnnotator(Context& context, Assembler& out, TypeWriter& types, DebugEntities& entities,
                const FunctionWriter& writer)
      : module_(context.module),
        code_(module_.functions[context.entry.function].code),
        root_(ir::root_scope(module_, module_.functions[context.entry.function])),
        out_(out),
        types_(types),
        entities_(entities),
        writer_(writer) {}

  void run(Word function) {
    const std::span<const FunctionWriter::Step> steps = writer_.steps();
    const Word described = entities_.is_rich() ? entities_.entry_point(root_, function) : 0;
    for (size_t i = 0; i < steps.size(); ++i) {
      const FunctionWriter::Step& step = steps[i];
      const Body::Detour detour(out_.code, step.position);
      if (std::exchange(block_, step.block) != step.block) current_ = {};
      if (i == 0 && entities_.is_non_semantic()) {
        enter({{}, root_}, 0);
        add(DebugOp::FunctionDefinition, {described, function});
      }
      if (entities_.is_rich() && has_own_notes(step.origin)) {
        for (const ir::Note& note : ir::notes_before(code_, step.origin)) add_note(note);
      }
      const bool writes = i + 1 == steps.size() || steps[i + 1].position != step.position;
      if (writes && has_own_line(step.origin)) locate(ir::frames_of(module_, code_[step.origin].location, root_));
    }
  }

 private:
  // What is in force, until the block ends.
  struct State {
    Word scope = 0;
    Word inlined_at = 0;
    DebugEntities::Position position;
  };

  // A jump straight after a region's end may be written once for each way there.
  bool has_own_notes(ir::ValueId id) const {
    if (id.index == 0 || !ir::has_trait(code_[id].op, ir::Trait::Terminates)) return true;
    const ir::Op previous = code_[ir::ValueId{id.index - 1}].op;
    return previous != ir::Op::End && previous != ir::Op::Result;
  }
  // A jump is mostly located where its region began, which a debugger would step back to.
  bool has_own_line(ir::ValueId id) const {
    return !ir::has_trait(code_[id].op, ir::Trait::Terminates) && code_[id].op != ir::Op::Block;
  }

  void add(DebugOp op, Operands operands) {
    out_.code.add_value(spv::Op::OpExtInst, out_.new_id(), entities_.instruction(op, operands));
  }

  void enter(const ir::SourceFrame& frame, Word inlined_at) {
    const Word scope = entities_.scope(frame.scope);
    if (scope == current_.scope && inlined_at == current_.inlined_at) return;
    current_ = {scope, inlined_at, current_.position};
    OperandList operands{scope};
    if (inlined_at != 0) operands.push_back(inlined_at);
    add(DebugOp::Scope, operands);
  }
  void enter(std::span<const ir::SourceFrame> frames) { enter(frames[0], entities_.inlined_at(frames.subspan(1))); }

  void locate(const ir::SourceFrames& frames) {
    if (entities_.is_rich()) enter(frames);
    const DebugEntities::Position at = entities_.position(frames[0].loc);
    if (at.line == 0 || std::exchange(current_.position, at) == at) return;
    if (!entities_.is_non_semantic()) return out_.code.add(spv::Op::OpLine, {at.file, at.line, at.column});
    add(DebugOp::Line, {at.source, out_.u32(at.line), out_.u32(at.line), out_.u32(at.column), out_.u32(at.column)});
  }

  // Notes.

  void add_note(const ir::Note& note) {
    if (note.count == 0) return;
    const ir::ValueId id = writer_.resolve(note.value);
    if (ir::is_home(module_, code_, note)) {
      if (ir::is_local(id) && code_[id].op == ir::Op::Variable) add_home(note, writer_.written(id));
      return;
    }
    if (!ir::is_local(id)) return add_leaves(note, id);
    const ir::Instruction& it = code_[id];
    const Word word = writer_.written(id);
    OperandList path;
    if (word != 0 && note.count == ir::leaf_count(module_.types, it.type) && find_path(note, it.type, path)) {
      for (uint32_t i = 0; i < note.count; ++i) shown_.show(note.variable, note.first + i);
      return add_value(note, word, path);
    }
    if (it.op != ir::Op::Construct) return add_leaves(note, {});
    const uint32_t each = ir::leaf_count(module_.types, it.type) / it.count;
    for (uint32_t i = 0; i < it.count; ++i) add_note(ir::narrow(note, i * each, each, it[i]));
  }

  // A constant of another width could need a capability that the code does not.
  void add_leaves(const ir::Note& note, ir::ValueId constant) {
    for (uint32_t i = 0; i < note.count; ++i) {
      const ir::Note piece = ir::narrow(note, note.offset + i, 1, {});
      ir::ValueId leaf;
      if (constant && note.count <= ir::kMostConstantLeaves)
        leaf = ir::constant_leaf(module_, constant, note.offset + i);
      if (leaf && ir::info(module_.types[module_.constant_definition(leaf).type].scalar).bits == 32) {
        shown_.show(note.variable, piece.first);
      } else if (shown_.hide(note.variable, piece.first, block_)) {
        leaf = module_.undefined(ir::kU32);
      } else {
        continue;
      }
      OperandList path;
      if (find_path(piece, ir::kU32, path)) add_value(piece, types_.constant(leaf, Sign::Unsigned), path);
    }
  }

  void add_home(const ir::Note& note, Word pointer) {
    OperandList path;
    if (!find_path(note, module_.types[code_[note.value].type].element, path)) return;
    if (!path.empty()) return add_value(note, pointer, path, true);
    enter(ir::frames_of(module_, note.location, root_));
    add(DebugOp::Declare, {entities_.variable(note.variable), pointer, entities_.expression(false)});
  }

  void add_value(const ir::Note& note, Word value, Operands path, bool is_pointer = false) {
    enter(ir::frames_of(module_, note.location, root_));
    OperandList operands{entities_.variable(note.variable), value, entities_.expression(is_pointer)};
    for (const Operand index : path) operands.push_back(out_.u32(index));
    add(DebugOp::Value, operands);
  }

  // The indices of the part of the variable that has just the note's leaves, and is of the same kind as `type`.
  bool find_path(const ir::Note& note, ir::TypeId type, OperandList& path) const {
    const ir::Types& types = module_.types;
    ir::TypeId part = module_.debug_variables[note.variable].type;
    for (uint32_t leaf = note.first;;) {
      const ir::Type shape = types[part];
      const bool has_parts = shape.is_aggregate() || shape.kind == ir::TypeKind::Vector;
      const bool fits = leaf == 0 && ir::leaf_count(types, part) == note.count;
      if (!has_parts || (fits && shape.kind == types[type].kind)) return fits;
      const uint32_t index = ir::enter_part(types, part, leaf);
      if (shape.count != 1 || shape.kind > ir::TypeKind::Matrix) path.push_back(index);
      part = types.part(part, index);
    }
  }

  ir::Module& module_;
  const ir::Code& code_;
  ir::ScopeId root_;
  Assembler& out_;
  TypeWriter& types_;
  DebugEntities& entities_;
  const FunctionWriter& writer_;
  ir::ShownLeaves shown_;
  Word block_ = 0;
  State current_;
};

}  // namespace

void annotate_function(Context& context, Assembler& out, TypeWriter& types, DebugEntities& entities,
                       const FunctionWriter& writer, Word function) {
  CodeAnnotator(context, out, types, entities, writer).run(function);
}

}  // namespace sheen::spirv
