// The state of making one program.
//
// Its results are defined by construction. Expressions have no effects, so their order cannot matter; each index,
// divisor and loop is bounded where it is written; each value keeps to a Range; and a thread writes only its own
// elements of shared memory, but for atomic operations that commute.
#pragma once

#include <optional>

#include "tests/generate/programs/contents.h"
#include "tests/generate/programs/program.h"

namespace sheen::generate {

// A program has a random set of these, so that those it has meet often.
enum class Feature : uint8_t {
  Always,
  Modern,   // HLSL 2021: templates, operators, bit-fields, and conditions that stop early.
  Classic,  // HLSL 2018.
  Bits16,
  Bits64,
  Floats,
  Matrices,
  Structs,
  Arrays,
  Buffers,
  Waves,
  Groups,  // Barriers, and whatever else needs every thread.
};

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  Program run();

 private:
  enum class Storage : uint8_t { Constant, Local, Global };
  struct Variable {
    std::string text;
    const Type* type;
    Storage storage = Storage::Local;
    uint32_t bound = 0;  // Unless zero, it is a constant integer below this.
  };

  enum class Direction : uint8_t { In, Out, InOut };
  struct Parameter {
    const Type* type;
    Direction direction;
  };
  struct Callee {
    std::string name;
    const Type* result = nullptr;
    const Type* receiver = nullptr;
    std::vector<Parameter> parameters;
    bool takes_number = false;  // As a template's argument.
    bool has_effects = false;
    bool sees_globals = false;  // Those that change.
    int cost = 0;
  };

  enum class Use : uint8_t {
    Read,
    Write,
    Steady,    // Written, and no store can change where it is.
    Argument,  // Steady, and neither a cast nor a bit-field.
  };

  struct RawBuffer {
    std::string name;
    std::string base;  // The offset of this thread's element.
    std::vector<Contents::Part> parts;
  };

  struct Form;

  bool has(Feature feature) const { return features_.has(feature); }
  bool has_quads() const { return has(Feature::Waves) && has(Feature::Groups); }
  bool has_fuel() const { return fuel_ > 0; }
  bool writes_globals() const { return function_.has_effects && function_.sees_globals; }
  void spend(int cost) { fuel_ -= cost * copies_; }
  std::string fresh(std::string_view prefix) { return std::string(prefix) + std::to_string(names_++); }
  const Type* uint_type() { return types_->scalar(Scalar::U32); }
  const Type* bool_type() { return types_->scalar(Scalar::Bool); }

  // declarations.cpp
  void choose_features();
  Scalar some_scalar(Scalars allowed = kIntegers | kFloats | Scalar::Bool);
  const Type* some_numeric(Scalar scalar);
  const Type* some_type();
  const Type* some_buffer_type(const std::function<bool(const Type&)>& is_unfit);
  std::string orientation(Field& field);
  void add_fields(const std::string& prefix, const Type* type, Storage storage);
  void add_bit_fields(Type& type, Fragment& members);
  Fragment structure();
  Fragment constant_buffers();
  Fragment structured_buffer(const std::string& name, BufferKind kind);
  Fragment raw_buffer(const std::string& name, BufferKind kind);
  Fragment buffers();
  Fragment static_variable();
  Fragment parameters(Callee& callee, std::string& template_head, Fragment& prologue);
  Fragment function(Callee callee);
  Fragment method(const Type* receiver);
  Fragment entry_point();

  // places.cpp
  Fragment index(uint32_t count, Use use);
  Fragment swizzle(const Fragment& whole, uint32_t count, Use use);
  Fragment member(const Fragment& whole, Use use);
  Fragment part(const Fragment& whole, Use use);
  std::optional<size_t> some_variable(Use use);
  std::optional<Fragment> some_cut_place();
  std::optional<Fragment> some_place(Use use);
  std::optional<Fragment> find_place(const Type* type, Use use, bool may_be_global, std::vector<size_t>& taken);
  Fragment raw_access(const RawBuffer& buffer, bool is_store);
  Fragment source();

  // expressions.cpp
  static Fragment value(Fragment code, const Type* type, Range range);
  static Fragment value(Fragment code, const Type* type) {
    return value(std::move(code), type, info(type->scalar).stored);
  }
  Fragment literal(const Type* type);
  Fragment narrow(Fragment operand, Range range);
  Fragment convert(Fragment operand, Scalar scalar);
  Fragment reshape(Fragment operand, const Type* type);
  Fragment read(const Type* type);
  Fragment construct(const Type* type);
  std::optional<Fragment> product(const Type* type);
  const Type* operand_type(char hole, const Type* type, Scalar other, uint32_t length);
  std::optional<Fragment> apply(const Form& form, const Type* type);
  std::optional<Fragment> recast(const Type* type);
  Fragment aggregate(const Type* type);
  Fragment expression(const Type* type);
  Fragment storable(const Type* type);
  Fragment initializer(const Type* type);
  Fragment list(const Type* type);
  const Callee* some_callee(bool with_effects);
  std::optional<Fragment> call(const Callee& callee, Fragment* preparations);

  // statements.cpp
  static Fragment with_role(Fragment code, Fragment::Role role);
  Fragment observe(const std::string& text, const Type* type);
  Fragment declaration(const Type* type);
  Fragment late_declaration();
  Fragment assignment();
  Fragment update();
  Fragment call_statement();
  Fragment switch_statement();
  Fragment jump();
  Fragment control(std::string_view pattern);
  Fragment atomic();
  Fragment exchange();
  Fragment statement();
  Fragment statements(uint32_t count);
  Fragment close_scope(size_t first_variable);
  Fragment block();

  Random random_;
  std::shared_ptr<Types> types_ = std::make_shared<Types>();
  Flags<Feature> features_;
  bool is_row_major_ = false;       // By default.
  Scalar favourite_ = Scalar::U32;  // With one, more values meet without a cast between them.
  uint32_t names_ = 0;
  Buffers buffers_;
  std::vector<const Type*> structs_;
  std::vector<Callee> callees_;
  std::vector<RawBuffer> raw_buffers_;  // The second is writable.
  std::optional<Variable> record_;
  const Type* shared_ = nullptr;  // Each thread's part of groupshared memory.

  // Where code is being made.
  std::vector<Variable> scope_;
  std::vector<size_t> hidden_;  // Of those variables.
  Callee function_;
  bool is_in_function_ = false;
  bool is_in_template_ = false;
  bool is_entry_point_ = false;
  bool can_break_ = false;
  bool can_continue_ = false;
  uint32_t nesting_ = 0;  // Of statements.
  uint32_t depth_ = 0;    // Of expressions.
  int fuel_ = 0;          // Roughly, the scalar instructions that are still wanted.
  int copies_ = 1;        // That unrolling may make.
};

}  // namespace sheen::generate
