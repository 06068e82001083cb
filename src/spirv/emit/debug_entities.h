// The declarations of debug information: source files, and in rich information types, scopes and variables too.
// Each is made on first use. OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo.100 number their instructions alike,
// and differ mainly in that the second takes constants where the first takes literals.
#pragma once

#include <span>
#include <vector>

#include "ir/debug_types.h"
#include "spirv/binary/assembler.h"
#include "spirv/emit/types.h"

namespace sheen::spirv {

enum class DebugOp : uint8_t {
  InfoNone = 0,
  CompilationUnit = 1,
  TypeBasic = 2,
  TypeArray = 5,
  TypeVector = 6,
  TypeFunction = 8,
  TypeComposite = 10,
  TypeMember = 11,
  GlobalVariable = 18,
  Function = 20,
  LexicalBlock = 21,
  Scope = 23,
  InlinedAt = 25,
  LocalVariable = 26,
  Declare = 28,
  Value = 29,
  Operation = 30,
  Expression = 31,
  Source = 35,
  // Only the non-semantic set has the rest.
  FunctionDefinition = 101,
  SourceContinued = 102,
  Line = 103,
  EntryPoint = 107,
  TypeMatrix = 108,
};

class DebugEntities {
 public:
  struct Position {
    Word file = 0;    // An OpString.
    Word source = 0;  // A DebugSource, in rich information.
    uint32_t line = 0;
    uint32_t column = 0;

    bool operator==(const Position&) const = default;
  };

  DebugEntities(const Context& context, Assembler& out, TypeWriter& types);

  bool is_rich() const { return options_.is_rich; }
  bool is_non_semantic() const { return options_.is_non_semantic; }
  Position position(SourceLoc loc);

  // The rest are of rich information.
  OperandList instruction(DebugOp op, Operands operands);
  Word number(uint32_t value) { return is_non_semantic() ? out_.u32(value) : value; }
  Word entry_point(ir::ScopeId root, Word function);
  Word scope(ir::ScopeId id, Word function = 0);
  // For the frames outside the innermost. Zero if there are none.
  Word inlined_at(std::span<const ir::SourceFrame> calls);
  Word variable(ir::VariableId id);
  void add_global(const ir::Global& global, Word variable);
  Word expression(bool dereferences);

 private:
  struct File {
    std::string_view name;
    Word string;
    Word source;
    std::vector<uint32_t> line_lengths;  // If it has text.
  };
  struct Text {
    std::string text;
    Word id;
  };

  Word add(DebugOp op, Operands operands) { return out_.constant(spv::Op::OpExtInst, instruction(op, operands)); }
  Word text(std::string_view string);
  const File& add_file(std::string_view name, std::string_view text);
  void add_source(Word name, std::string_view text);
  Word add_debug_source(Word name, std::string_view text);
  void record_tool();
  std::string command_line() const;
  Word type(ir::TypeId id);
  Word scalar_type(ir::Scalar scalar);
  Word struct_type(ir::TypeId id);
  Word composite(ir::TypeId id, std::string_view name, Operands members);
  Word function(ir::ScopeId id, const Position& at, Word definition);

  const ir::Module& module_;
  const DebugOptions& options_;
  const Provenance& provenance_;
  Assembler& out_;
  Word void_;
  Word set_ = 0;
  Word unit_ = 0;
  ir::BitLayout layout_;
  Table<Id<File>, File> files_;
  HashIndex<Id<File>> file_index_;
  Table<Id<Text>, Text> texts_;
  HashIndex<Id<Text>> text_index_;
  std::vector<Word> types_;
  std::vector<Word> scopes_;
  Table<ir::VariableId, Word> variables_;
  Table<ir::ScopeId, std::vector<ir::TypeId>> parameters_;
};

}  // namespace sheen::spirv
