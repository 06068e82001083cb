#include "dxil/read/list/speller.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "dxil/read/list/listing.h"

namespace sheen::dxil::lister {
namespace {

using bitcode::ConstantCode;
using bitcode::TypeCode;
using bitcode::TypeId;
using bitcode::Value;

// The types among a type's operands.
bitcode::Operands inner_types(const bitcode::Type& type) {
  if (type.code == TypeCode::Pointer) return type.operands.first(1);
  return type.operands.empty() ? type.operands : type.operands.subspan(1);
}

// As LLVM sees it, which also makes null of what lists only zeros.
bool is_zero(const bitcode::Module& module, const bitcode::Constant& constant) {
  const auto is_null = [&](Value part) {
    return part.kind() == Value::Kind::Constant && module.constants[part.index()].code == ConstantCode::Null;
  };
  if (constant.code == ConstantCode::Aggregate) return std::ranges::all_of(constant.operands, is_null);
  if (constant.code == ConstantCode::Data)
    return std::ranges::all_of(constant.data, [](uint64_t bits) { return bits == 0; });
  return constant.code == ConstantCode::Null;
}

// In decimal only if six places say it exactly.
std::string spell_double(uint64_t bits) {
  const auto value = std::bit_cast<double>(bits);
  const std::string decimal = format("{:e}", value);
  double read = 0;
  std::from_chars(decimal.data(), decimal.data() + decimal.size(), read);
  return std::isfinite(value) && read == value ? decimal : format("0x{:X}", bits);
}

}  // namespace

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
    result += is_plain ? std::string(1, c) : format("\\{:02X}", static_cast<uint8_t>(c));
  }
  return result + '"';
}

std::string identifier(std::string_view name) {
  constexpr std::string_view kLetters = "0123456789-._abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const bool is_word =
      name.find_first_not_of(kLetters) == std::string_view::npos && name.find_first_of(kLetters.substr(0, 10)) != 0;
  return is_word ? std::string(name) : quoted(name);
}

void add_item(std::string& list, std::string_view item) { list.append(list.empty() ? "" : ", ").append(item); }

Speller::Speller(const Program& program)
    : program_(program), types_(program.module.types.size()), is_found_(program.module.types.size()) {}

std::string Speller::checked(std::string text) const {
  if (text.size() > kLongestText) program_.input.refuse(0, "a type or constant too large to list");
  return text;
}

void Speller::find_structs(TypeId id) {
  if (is_found_[id.index]) return;
  is_found_[id.index] = true;
  for (std::vector<TypeId> pending{id}; !pending.empty();) {
    const bitcode::Type& type = program_[pending.back()];
    if (type.code == TypeCode::NamedStruct || type.code == TypeCode::Opaque) structs_.push_back(pending.back());
    pending.pop_back();
    const bitcode::Operands inner = inner_types(type);
    for (size_t i = inner.size(); i-- > 0;) {
      if (!is_found_[inner[i].index()]) pending.push_back(as_type(inner[i]));
      is_found_[inner[i].index()] = true;
    }
  }
}

const std::string& Speller::type(TypeId id) {
  find_structs(id);
  if (types_[id].empty()) types_[id] = spell_type(id);
  return types_[id];
}

std::string Speller::type_list(bitcode::Operands types) {
  std::string list;
  for (const bitcode::Operand each : types) {
    add_item(list, type(as_type(each)));
    list = checked(std::move(list));
  }
  return list;
}

std::string Speller::fields(TypeId id) {
  const std::string list = type_list(inner_types(program_[id]));
  const std::string braces = list.empty() ? "{}" : "{ " + list + " }";
  return program_[id].operands[0].index() != 0 ? '<' + braces + '>' : braces;
}

std::string Speller::spell_type(TypeId id) {
  const bitcode::Type& it = program_[id];
  switch (it.code) {
    case TypeCode::Integer: return format("i{}", program_.width(id));
    case TypeCode::Pointer: {
      const uint32_t space = it.operands[1].index();
      return format("{}{}*", type(program_.pointee(id)), space == 0 ? "" : format(" addrspace({})", space));
    }
    case TypeCode::Array: return format("[{} x {}]", program_.part_count(id), type(program_.part(id, 0)));
    case TypeCode::Vector: return format("<{} x {}>", program_.part_count(id), type(program_.part(id, 0)));
    case TypeCode::AnonymousStruct: return fields(id);
    case TypeCode::Function: return format("{} ({})", type(as_type(it.operands[1])), type_list(it.operands.subspan(2)));
    case TypeCode::NamedStruct:
    case TypeCode::Opaque: {
      if (!it.name.empty()) return '%' + identifier(it.name);
      const auto is_unnamed = [&](TypeId other) { return program_[other].name.empty(); };
      return format("%{}", std::count_if(structs_.begin(), std::ranges::find(structs_, id), is_unnamed));
    }
    default:
      return std::string(
          nth_word("- - void float double label - - - - half", static_cast<size_t>(it.code), "metadata"));
  }
}

std::string Speller::struct_definitions() {
  std::string unnamed;
  std::string named;
  for (const TypeId id : std::vector(structs_)) {
    (program_[id].name.empty() ? unnamed : named) +=
        format("{} = type {}\n", type(id), program_[id].code == TypeCode::Opaque ? "opaque" : fields(id));
  }
  return unnamed + named;
}

std::string Speller::number(TypeId type, uint64_t bits) const {
  const uint32_t spare = 64 - program_.width(type);
  switch (program_[type].code) {
    case TypeCode::Half: return format("0xH{:04X}", bits);
    case TypeCode::Float:
      return spell_double(std::bit_cast<uint64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(bits))}));
    case TypeCode::Double: return spell_double(bits);
    default:
      return spare == 63 ? (bits != 0 ? "true" : "false")
                         : std::to_string(static_cast<int64_t>(bits << spare) >> spare);
  }
}

std::string Speller::aggregate(const bitcode::Constant& constant) {
  std::string list;
  for (const uint64_t bits : constant.data) {
    const TypeId element = program_.part(constant.type, 0);
    add_item(list, type(element) + ' ' + number(element, bits));
  }
  for (const Value part : constant.operands) {
    add_item(list, typed(part));
    list = checked(std::move(list));
  }
  const bitcode::Type& whole = program_[constant.type];
  if (whole.code == TypeCode::Array) return '[' + list + ']';
  if (whole.code == TypeCode::Vector) return '<' + list + '>';
  return whole.operands[0].index() != 0 ? "<{ " + list + " }>" : "{ " + list + " }";
}

std::string Speller::typed(Value value) {
  const std::string& spelled = type(program_.type_of(value));
  return spelled + ' ' + this->value(value);
}

std::string Speller::value(Value value) {
  const bitcode::Module& module = program_.module;
  if (value.kind() != Value::Kind::Constant) {
    const bool is_variable = value.kind() == Value::Kind::Variable;
    const std::string_view name =
        is_variable ? module.variables[value.index()].name : module.functions[value.index()].name;
    if (!name.empty()) return '@' + identifier(name);
    const auto before = std::span(module.variables).first(is_variable ? value.index() : module.variables.size());
    return format("@{}", std::ranges::count(before, "", &bitcode::Variable::name));
  }
  const bitcode::Constant& constant = module.constants[value.index()];
  if (const std::optional<uint64_t> bits = program_.bits(value)) return number(constant.type, *bits);
  if (is_zero(module, constant)) return program_.pointee(constant.type) ? "null" : "zeroinitializer";
  switch (constant.code) {
    case ConstantCode::Undefined: return "undef";
    case ConstantCode::String:
    case ConstantCode::TerminatedString: {
      std::string text(constant.data.begin(), constant.data.end());
      text.resize(program_.part_count(constant.type));
      return 'c' + quoted(text);
    }
    case ConstantCode::Cast:
      return format("{} ({} to {})", nth_word(kCastNames, constant.operands[0].index()), typed(constant.operands[2]),
                    type(constant.type));
    case ConstantCode::Element:
    case ConstantCode::InBoundsElement: {
      std::string list = type(as_type(constant.operands[0]));
      for (size_t i = 2; i < constant.operands.size(); i += 2)
        list = checked(list + ", " + typed(constant.operands[i]));
      return format("getelementptr {}({})", constant.code == ConstantCode::Element ? "" : "inbounds ", list);
    }
    default: return aggregate(constant);
  }
}

}  // namespace sheen::dxil::lister
