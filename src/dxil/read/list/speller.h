// LLVM 3.7's spelling of names, types and constants.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dxil/read/program.h"

namespace sheen::dxil::lister {

inline constexpr std::string_view kCastNames =
    "trunc zext sext fptoui fptosi uitofp sitofp fptrunc fpext ptrtoint inttoptr bitcast addrspacecast";

std::string quoted(std::string_view text);
// In quotes, unless it is a word.
std::string identifier(std::string_view name);
// Adds an item to a list that commas separate.
void add_item(std::string& list, std::string_view item);

class Speller {
 public:
  explicit Speller(const Program& program);

  const std::string& type(bitcode::TypeId id);
  // Of a global or a constant.
  std::string value(bitcode::Value value);
  std::string typed(bitcode::Value value);
  // Of the structs that have been spelled, and those inside them, in that order.
  std::string struct_definitions();

 private:
  void find_structs(bitcode::TypeId id);
  std::string spell_type(bitcode::TypeId id);
  std::string type_list(bitcode::Operands types);
  std::string fields(bitcode::TypeId id);
  std::string number(bitcode::TypeId type, uint64_t bits) const;
  std::string aggregate(const bitcode::Constant& constant);
  std::string checked(std::string text) const;

  const Program& program_;
  Table<bitcode::TypeId, std::string> types_;
  std::vector<bool> is_found_;
  std::vector<bitcode::TypeId> structs_;
};

}  // namespace sheen::dxil::lister
