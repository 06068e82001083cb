// Declares the IR's types in C, with the layouts that buffers give them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dxil/layout.h"

namespace sheen::kernel::cpu {

// An identifier of both C and C++ that is as like `name` as can be.
std::string c_name(std::string_view name);

class CTypes {
 public:
  CTypes(const ir::Module& module, std::string prefix)
      : types_(module.types), layouts_(module), prefix_(std::move(prefix)) {}

  // As in `float weights[4]`. With Packing::Rows, the type is a struct.
  std::string declare(ir::TypeId type, const std::string& declarator, dxil::Packing packing = dxil::Packing::Natural);
  bool is_empty(ir::TypeId type) { return layouts_.natural.size(type) == 0; }
  // The prefix and the name, with underscores after them if that is taken.
  std::string take_name(std::string_view name);
  // Of all the types that have been named.
  const std::string& definitions() const { return definitions_; }

 private:
  struct Named {
    ir::TypeId type;
    dxil::Packing packing;
    std::string name;
  };

  std::string name_of(ir::TypeId type, dxil::Packing packing);
  std::string name_numbers(ir::TypeId type);
  std::string struct_body(ir::TypeId type, dxil::Packing packing);
  bool has_one_layout(ir::TypeId type);

  const ir::Types& types_;
  dxil::Layouts layouts_;
  std::string prefix_;
  std::vector<Named> named_;
  std::vector<std::string> taken_;
  std::string definitions_;
};

}  // namespace sheen::kernel::cpu
