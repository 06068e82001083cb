// Types, resources, functions, and the whole program.
#include <algorithm>

#include "base/format.h"
#include "base/override.h"
#include "tests/generate/programs/generator.h"

namespace sheen::generate {
namespace {

constexpr size_t kMostLeaves = 20;
constexpr uint32_t kResultWords = kThreads + 4;
constexpr int kMethodFuel = 20;
constexpr int kFunctionFuel = 60;
constexpr int kEntryPointFuel = 400;

constexpr std::string_view kPrelude = R"(#ifndef OUTLINED
#define OUTLINED
#endif
static uint thread;
static uint digest = 1;
void see(uint value) { digest = digest * 16777619 + value; }
)";

constexpr const char* kTemplates[] = {
    "template <typename T> T either(bool is_first, T a, T b) { if (is_first) return a; return b; }\n",
    "template <typename T, int N> struct Power { static T of(T x) { return x * Power<T, N - 1>::of(x); } };\n"
    "template <typename T> struct Power<T, 1> { static T of(T x) { return x; } };\n",
};

bool is_matrix(const Type& type) { return type.shape == Shape::Matrix; }

// DXC misreads the matrices that these two leave out, or lays them out differently in DXIL and in SPIR-V.
bool is_unfit_for_buffers(const Type& type) {
  return type.has_mixed_bits || (is_matrix(type) && (info(type.scalar).bytes != 4 || type.scalar == Scalar::Bool));
}

bool is_unfit_for_constants(const Type& type) { return is_matrix(type) && (type.rows == 1 || type.count == 1); }

}  // namespace

void Generator::choose_features() {
  using enum Feature;
  features_ = {Always, random_.percent(80) ? Modern : Classic};
  constexpr std::pair<Feature, uint32_t> kChances[] = {{Bits16, 30},   {Bits64, 30},  {Floats, 65},
                                                       {Matrices, 55}, {Structs, 65}, {Arrays, 65},
                                                       {Buffers, 55},  {Waves, 35},   {Groups, 25}};
  for (const auto& [feature, chance] : kChances) {
    if (random_.percent(chance)) features_.add(feature);
  }
  is_row_major_ = random_.percent(25);
  favourite_ = some_scalar(kIntegers | kFloats);
}

Scalar Generator::some_scalar(Scalars allowed) {
  using enum Scalar;
  if (allowed.has(favourite_) && random_.percent(45)) return favourite_;
  while (true) {
    const Scalar scalar = random_.among({Bool, U16, U32, U32, U64, I16, I32, I32, I64, F16, F32, F32, F32, F64});
    const uint32_t bytes = info(scalar).bytes;
    if (allowed.has(scalar) && (bytes != 2 || has(Feature::Bits16)) && (bytes != 8 || has(Feature::Bits64)) &&
        (!kFloats.has(scalar) || has(Feature::Floats))) {
      return scalar;
    }
  }
}

const Type* Generator::some_numeric(Scalar scalar) {
  const auto side = [&] { return random_.among({1U, 2U, 2U, 2U, 2U, 2U, 3U, 3U, 3U, 4U}); };
  if (has(Feature::Matrices) && random_.percent(25)) {
    const uint32_t rows = side();
    return types_->matrix(scalar, rows, side());
  }
  return random_.percent(45) ? types_->scalar(scalar) : types_->vector(scalar, side());
}

const Type* Generator::some_type() {
  if (!structs_.empty() && random_.percent(25)) return random_.among(structs_);
  if (!has(Feature::Arrays) || random_.percent(75)) return some_numeric(some_scalar());
  const Type* element = some_type();
  const uint32_t count = random_.between(1, random_.percent(20) ? kMostLeaves : 5);
  return element->leaves().size() * count <= kMostLeaves ? types_->array(element, count) : element;
}

const Type* Generator::some_buffer_type(const std::function<bool(const Type&)>& is_unfit) {
  const Type* type = !structs_.empty() && random_.percent(50) ? random_.among(structs_) : some_type();
  while (type->contains(is_unfit) || type->contains(is_unfit_for_buffers)) type = some_type();
  return type;
}

// Chooses the field's, and gives the keyword that says so.
std::string Generator::orientation(Field& field) {
  const Type* type = field.type;
  while (type->element != nullptr) type = type->element;
  field.is_row_major = is_row_major_;
  if (!is_matrix(*type) || random_.percent(40)) return "";
  field.is_row_major = random_.percent(60);
  return field.is_row_major ? "row_major " : "column_major ";
}

// Brings a struct's plain fields into scope.
void Generator::add_fields(const std::string& prefix, const Type* type, Storage storage) {
  for (const Field& field : type->fields) {
    if (!field.name.empty() && field.bit_width == 0) scope_.push_back({prefix + field.name, field.type, storage});
  }
}

// Those of one storage unit.
void Generator::add_bit_fields(Type& type, Fragment& members) {
  Scalar scalar = some_scalar(kIntegers);
  const uint32_t bytes = info(scalar).bytes;
  uint32_t left = 8 * bytes;
  type.has_bit_fields = true;
  type.has_spare_bits = random_.percent(40);
  type.has_mixed_bits = random_.percent(40);
  for (uint32_t count = random_.between(2, 4); count > 0; --count) {
    if (const Scalar other = some_scalar(kIntegers); type.has_mixed_bits && info(other).bytes == bytes) scalar = other;
    const uint32_t width = count == 1 && !type.has_spare_bits ? left : random_.between(1, left / count);
    const Field& field =
        type.fields.emplace_back(Field{fresh("m"), types_->scalar(scalar), false, width, left < 8 * bytes});
    members.add(format("{} : {};\n", field.type->declare(field.name), width));
    left -= width;
  }
}

Fragment Generator::structure() {
  const std::string name = fresh("S");
  Type type{.name = name, .shape = Shape::Struct};
  std::string head = "struct " + name;
  if (!structs_.empty() && random_.percent(25)) {
    type.fields.push_back({"", random_.among(structs_)});
    head += " : " + type.fields[0].type->name;
  }
  Fragment members;
  for (uint32_t count = random_.between(1, 4); count > 0; --count) {
    if (has(Feature::Modern) && !type.has_bit_fields && random_.percent(15)) {
      add_bit_fields(type, members);
      continue;
    }
    Field field{fresh("m"), some_type()};
    if (type.leaves().size() + field.type->leaves().size() > kMostLeaves) field.type = types_->scalar(some_scalar());
    const bool is_parameter =
        has(Feature::Modern) && type.fields.empty() && field.type->shape < Shape::Matrix && random_.percent(30);
    if (is_parameter) {
      head.insert(0, "template <typename T> ");
      type.name += format("<{}>", field.type->name);
    }
    members.add({orientation(field), is_parameter ? "T " + field.name : field.type->declare(field.name), ";\n"});
    type.fields.push_back(field);
  }
  const Type* made = types_->intern(std::move(type));
  for (uint32_t count = random_.below(3); count > 0; --count) members.add(method(made));
  structs_.push_back(made);
  return with_role({head, " {\n", members, "};\n"}, Fragment::Role::Declaration);
}

Fragment Generator::constant_buffers() {
  Contents settings(Packing::Rows, random_);
  Fragment members;
  for (uint32_t count = has(Feature::Buffers) ? random_.between(2, 5) : 1; count > 0; --count) {
    Field field{fresh("c"), has(Feature::Buffers) ? some_buffer_type(is_unfit_for_constants) : uint_type()};
    members.add({orientation(field), field.type->declare(field.name), ";\n"});
    settings.append(field.type, field.is_row_major);
    scope_.push_back({field.name, field.type, Storage::Constant});
  }
  buffers_.push_back({"Settings", BufferKind::Constants, 0, settings.bytes()});
  Fragment code{with_role({"cbuffer Settings : register(b0) {\n", members, "};\n"}, Fragment::Role::Declaration)};

  Contents block(Packing::Rows, random_);
  const Type* type = some_buffer_type(is_unfit_for_constants);
  if (has(Feature::Buffers) && type->shape == Shape::Struct) {
    block.append(type, is_row_major_);
    add_fields("block.", type, Storage::Constant);
    code.add(with_role(format("ConstantBuffer<{} > block : register(b1);\n", type->name), Fragment::Role::Declaration));
  }
  buffers_.push_back({"block", BufferKind::Constants, 0, block.bytes()});
  return code;
}

// It has an element for each thread.
Fragment Generator::structured_buffer(const std::string& name, BufferKind kind) {
  const bool is_writable = kind == BufferKind::Records;
  const Type* type = some_buffer_type([&](const Type& it) { return is_writable && it.has_spare_bits; });
  while (type->element != nullptr) type = type->element;
  Contents contents(Packing::Natural, random_);
  contents.append(types_->array(type, kThreads), is_row_major_);
  buffers_.push_back({name, kind, static_cast<uint32_t>(contents.bytes().size() / kThreads), contents.bytes()});
  if (!has(Feature::Buffers)) return {};
  scope_.push_back({name + "[thread]", type, is_writable ? Storage::Global : Storage::Constant});
  if (is_writable) record_ = scope_.back();
  if (!is_writable) scope_.push_back({format("{}[{}]", name, random_.below(kThreads)), type, Storage::Constant});
  return with_role(format("{}StructuredBuffer<{} > {} : register({}{});\n", is_writable ? "RW" : "", type->name, name,
                          is_writable ? 'u' : 't', buffers_.size() - 1),
                   Fragment::Role::Declaration);
}

// Likewise. It holds no matrices, whose order there differs by target.
Fragment Generator::raw_buffer(const std::string& name, BufferKind kind) {
  const bool is_writable = kind == BufferKind::Records;
  const Type* type = some_buffer_type([](const Type& it) { return is_matrix(it) || it.has_spare_bits; });
  Contents contents(Packing::Natural, random_);
  contents.append(type, is_row_major_);
  const RawBuffer buffer{name, format("thread * {}", contents.bytes().size()), contents.parts()};
  contents.append(types_->array(type, kThreads - 1), is_row_major_);
  buffers_.push_back({name, kind, 0, contents.bytes()});
  if (!has(Feature::Buffers)) return {};
  raw_buffers_.push_back(buffer);
  return with_role(format("{}ByteAddressBuffer {} : register({}{});\n", is_writable ? "RW" : "", name,
                          is_writable ? 'u' : 't', buffers_.size() - 1),
                   Fragment::Role::Declaration);
}

// All but the constant ones.
Fragment Generator::buffers() {
  const Type* words = types_->vector(Scalar::U32, 4);
  Contents inputs(Packing::Natural, random_);
  inputs.append(types_->array(words, kThreads), is_row_major_);
  buffers_.push_back({"inputs", BufferKind::ReadOnly, 4 * sizeof(uint32_t), inputs.bytes()});
  buffers_.push_back(
      {"results", BufferKind::Results, sizeof(uint32_t), std::vector<uint8_t>(kResultWords * sizeof(uint32_t))});
  scope_.push_back({"inputs[thread]", words, Storage::Constant});
  scope_.push_back({"results[thread]", uint_type(), Storage::Global});
  scope_.push_back({"thread", uint_type(), Storage::Constant, kThreads});
  return {with_role("StructuredBuffer<uint4> inputs : register(t2);\n", Fragment::Role::Declaration),
          "RWStructuredBuffer<uint> results : register(u3);\n",
          structured_buffer("items", BufferKind::ReadOnly),
          structured_buffer("records", BufferKind::Records),
          raw_buffer("bytes", BufferKind::ReadOnly),
          raw_buffer("scratch", BufferKind::Records)};
}

Fragment Generator::static_variable() {
  const bool is_constant = random_.percent(35);
  // With nothing in scope, its values are literals.
  std::vector<Variable> hidden;
  if (is_constant || random_.percent(50)) hidden.swap(scope_);
  fuel_ = kMethodFuel;
  Field field{fresh("s"), some_type()};
  Fragment code{is_constant ? "static const " : "static ", orientation(field), field.type->declare(field.name)};
  if (is_constant || random_.percent(85)) code.add({" = ", list(field.type)});
  code.add(";\n");
  if (scope_.empty()) hidden.swap(scope_);
  scope_.push_back({field.name, field.type, is_constant ? Storage::Constant : Storage::Global});
  return with_role(std::move(code), Fragment::Role::Declaration);
}

// `prologue` sets those that are only written.
Fragment Generator::parameters(Callee& callee, std::string& template_head, Fragment& prologue) {
  Fragment declared;
  std::vector<Variable> unset;
  for (uint32_t count = callee.name.starts_with("operator") ? 1 : random_.between(1, 3); count > 0; --count) {
    const Direction direction = callee.has_effects
                                    ? random_.among({Direction::In, Direction::InOut, Direction::InOut, Direction::Out})
                                    : Direction::In;
    Field field{fresh("p"), some_type()};
    const bool is_deduced =
        callee.takes_number && count == 1 && field.type->shape != Shape::Array && direction != Direction::In;
    if (is_deduced) template_head = "template <uint N, typename T> ";
    constexpr const char* kKeywords[] = {"", "out ", "inout "};
    declared.add({kKeywords[static_cast<size_t>(direction)],
                  is_deduced ? "T " + field.name : Fragment{orientation(field), field.type->declare(field.name)},
                  count > 1 ? ", " : ""});
    callee.parameters.push_back({field.type, direction});
    (direction == Direction::Out ? unset : scope_).push_back({field.name, field.type});
  }
  for (const Variable& variable : unset) {
    prologue.add({variable.text, " = ", storable(variable.type), ";\n"});
    scope_.push_back(variable);
  }
  return declared;
}

Fragment Generator::function(Callee callee) {
  const int fuel = fuel_ = callee.receiver != nullptr ? kMethodFuel : kFunctionFuel;
  const size_t first_variable = scope_.size();
  if (callee.result == nullptr && (!callee.has_effects || random_.percent(60))) {
    callee.result = some_type();
    while (callee.result->element != nullptr) callee.result = callee.result->element;
  }
  function_ = callee;
  const Override is_in_function(is_in_function_, true);
  const Override is_in_template(
      is_in_template_, callee.takes_number || (callee.receiver != nullptr && callee.receiver->name.ends_with('>')));
  std::string template_head = callee.takes_number ? "template <uint N> " : "";
  if (callee.takes_number) scope_.push_back({"uint(N)", uint_type(), Storage::Constant, 4});
  Fragment body;
  const Fragment declared = parameters(callee, template_head, body);
  body.add(statements(random_.between(1, 5)));
  const Fragment end = callee.result != nullptr ? Fragment{"return ", storable(callee.result), ";\n"} : "";
  body.add({close_scope(first_variable + callee.parameters.size()), end});
  scope_.resize(first_variable);
  callee.cost = fuel - fuel_;
  callees_.push_back(callee);
  return with_role(
      {template_head, random_.percent(20) ? "OUTLINED " : "", callee.result != nullptr ? callee.result->name : "void",
       " ", callee.name, "(", declared, ") {\n", body, "}\n"},
      Fragment::Role::Declaration);
}

Fragment Generator::method(const Type* receiver) {
  Callee callee{.name = fresh("f"), .receiver = receiver, .has_effects = random_.percent(50)};
  if (has(Feature::Modern) && !callee.has_effects && random_.percent(70)) {
    const std::string name =
        format("operator{}", random_.among({"+", "-", "*", "/", "%", "&", "^", "|", "<", "==", "[]", "()"}));
    if (std::ranges::count(callees_, name, &Callee::name) == 0) callee.name = name;
  }
  add_fields("", receiver, callee.has_effects ? Storage::Local : Storage::Constant);
  Fragment code = function(callee);
  scope_.clear();
  return code;
}

Fragment Generator::entry_point() {
  function_ = {.has_effects = true, .sees_globals = true};
  is_in_function_ = is_entry_point_ = true;
  fuel_ = kEntryPointFuel;
  // Quads in any other shape need a SPIR-V extension that older validators do not know. This one needs Shader
  // Model 6.5.
  static_assert(kThreads == 16);
  Fragment code{"[numthreads(",
                has_quads() ? "1, 16, 1" : random_.among({"16, 1, 1", "16, 1, 1", "4, 4, 1", "2, 4, 2"}),
                ")]\nvoid main(uint index : SV_GroupIndex) {\nthread = index;\n"};
  if (shared_ != nullptr) code.add(format("common[thread] = ({})0;\n", shared_->name));
  for (uint32_t count = random_.between(1, 3); count > 0; --count) code.add(declaration(some_type()));
  code.add({statements(30), close_scope(0), "results[thread] ^= digest;\n}\n"});
  return code;
}

Program Generator::run() {
  choose_features();
  Fragment code{std::string(kPrelude)};
  for (const char* text : kTemplates) {
    if (has(Feature::Modern)) code.add(with_role(text, Fragment::Role::Declaration));
  }
  for (uint32_t count = has(Feature::Structs) ? random_.between(1, 3) : 0; count > 0; --count) code.add(structure());
  code.add(constant_buffers());
  function_ = {.sees_globals = true};
  for (uint32_t count = random_.below(4); count > 0; --count) code.add(static_variable());
  code.add(buffers());
  if (has(Feature::Groups)) {
    shared_ = some_type();
    code.add(format("groupshared {};\n", types_->array(shared_, kThreads)->declare("common")));
    scope_.push_back({"common[thread]", shared_, Storage::Global});
  }
  for (uint32_t count = random_.below(4); count > 0; --count) {
    code.add(function({.name = fresh("f"),
                       .takes_number = has(Feature::Modern) && random_.percent(30),
                       .has_effects = random_.percent(70),
                       .sees_globals = random_.percent(50)}));
  }
  code.add(entry_point());

  std::vector<std::string> options{"-T", has_quads() ? "cs_6_5" : random_.among({"cs_6_4", "cs_6_6", "cs_6_8"}), "-HV",
                                   has(Feature::Modern) ? "2021" : "2018"};
  if (random_.percent(5)) options.emplace_back("-Gis");
  if (has(Feature::Bits16)) options.emplace_back("-enable-16bit-types");
  if (is_row_major_) options.emplace_back("-Zpr");
  return {std::move(code), std::move(options), std::move(buffers_), types_};
}

Program make_program(uint32_t seed) { return Generator(seed).run(); }

}  // namespace sheen::generate
