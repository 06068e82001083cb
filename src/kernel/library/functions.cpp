#include "kernel/library/functions.h"

#include <algorithm>

#include "hlsl/front_end.h"
#include "ir/builder.h"
#include "kernel/ops.h"
#include "sheen/file_source.h"

namespace sheen::kernel::library {
namespace {

using namespace ir;

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};
constexpr EmbeddedFile kEmbeddedFiles[] = {
#include "library_sources.def"
};

constexpr std::string_view kMainFile = "library.hlsl";

class EmbeddedFiles final : public FileSource {
 public:
  explicit EmbeddedFiles(const std::vector<std::string>& included) {
    for (const std::string& name : included) main_ += format("#include \"{}\"\n", name);
  }

  std::error_code read(const std::string& path, File& file) override {
    const auto* found =
        std::ranges::find_if(kEmbeddedFiles, [&](const EmbeddedFile& it) { return path.ends_with(it.name); });
    file.bytes = found == std::end(kEmbeddedFiles) ? main_ : found->text;
    return {};
  }

 private:
  std::string main_;
};

// Copies every function of a module that has no globals into another module.
class Importer {
 public:
  Importer(const Module& from, Module& to) : from_(from), to_(to), types_(from.types.size()) {}

  void run() {
    const uint32_t first = to_.functions.size();
    for (const Function& function : from_.functions) {
      Function copy{.name = to_.arena.copy_text(function.name), .result = type(function.result)};
      for (Instruction it : function.code.instructions) {
        ValueList operands = values(it.operands());
        if (it.op == Op::Call) operands = call(it, operands, first);
        it.first = copy.code.operands.copy(operands).data();
        it.count = operands.size();
        it.type = type(it.type);
        it.location = {};
        copy.code.instructions.add(it);
      }
      to_.functions.add(std::move(copy));
    }
  }

 private:
  // Gives its operands. A function that is only declared is the target's, and the call becomes an `ask` or a `tell`.
  ValueList call(Instruction& it, Values old, uint32_t first) {
    const FunctionId id{immediate(to_, old[0])};
    const Function& callee = from_.functions[id];
    ValueList operands;
    if (callee.code.size() == 0) {
      const KernelOp op = callee.result == kVoid ? KernelOp::Tell : KernelOp::Ask;
      it.op = info(op).carrier;
      operands.push_back(to_.u32(static_cast<uint32_t>(op)));
    }
    operands.push_back(to_.u32(first + id.index));
    operands.append(old.subspan(1));
    return operands;
  }

  TypeId type(TypeId id) {
    if (!types_[id]) types_[id] = copy_type(id);
    return types_[id];
  }

  TypeId copy_type(TypeId id) {
    const Type old = from_.types[id];
    Types& types = to_.types;
    switch (old.kind) {
      case TypeKind::Vector: return types.vector(old.scalar, old.count);
      case TypeKind::Matrix: return types.matrix(old.scalar, old.count, from_.types.columns(id), old.is_row_major);
      case TypeKind::Array: return types.array(type(old.element), old.count);
      case TypeKind::Pointer: return types.pointer(old.space, type(old.element));
      case TypeKind::Resource: return types.resource(from_.types.resource_of(id));  // A raw buffer.
      case TypeKind::Struct: return copy_struct(from_.types.struct_of(id));
      default: return id;
    }
  }

  TypeId copy_struct(const StructType& old) {
    std::vector<Field> fields;
    for (const Field& field : old.fields) fields.push_back({to_.arena.copy_text(field.name), type(field.type)});
    return to_.types.add_struct({to_.arena.copy_text(old.name), to_.arena.copy(fields)});
  }

  ValueList values(Values old) {
    ValueList copies;
    for (const ValueId id : old) copies.push_back(is_constant(id) ? constant(id) : id);
    return copies;
  }

  ValueId constant(ValueId id) {
    const Instruction& old = from_.constant_definition(id);
    switch (old.op) {
      case Op::Constant: return to_.constant(old.type, from_.bits(id).value_or(0));
      case Op::Construct: return to_.composite(type(old.type), values(old.operands()));
      case Op::Zero: return to_.zero(type(old.type));
      default: assert(old.op == Op::Undefined); return to_.undefined(type(old.type));
    }
  }

  const Module& from_;
  Module& to_;
  Table<TypeId, TypeId> types_;
};

}  // namespace

Functions::Functions(Module& module, std::vector<std::string> names, const std::vector<std::string>& files,
                     Diagnostics& diagnostics)
    : names_(std::move(names)), first_(module.functions.size()) {
  const hlsl::LanguageOptions language{.profile = {Stage::Compute, 6}};
  const hlsl::PreprocessOptions preprocessing{.target = {language.profile}};
  EmbeddedFiles embedded(files);
  SourceMap sources;
  Diagnostics faults;
  hlsl::Preprocessor preprocessor(preprocessing, embedded, sources, faults);
  hlsl::Program program;
  Module library;
  preprocessor.open(kMainFile);
  hlsl::parse(preprocessor, preprocessor.identifiers(), language, program, faults);
  if (!faults.has_errors()) hlsl::lower_functions(program, language, names_, library, faults);
  if (faults.has_errors()) diagnostics.fatal({}, "the built-in library is invalid:\n{}", faults.render(sources));
  Importer(library, module).run();
}

FunctionId Functions::operator[](std::string_view name) const {
  assert(std::ranges::count(names_, name) == 1);
  return FunctionId{first_ + static_cast<uint32_t>(std::ranges::find(names_, name) - names_.begin())};
}

}  // namespace sheen::kernel::library
