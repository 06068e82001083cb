// Copies parts of one module into another, each once and only when it is asked for.
#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "dxil/read/program.h"

namespace sheen::dxil::linking {

// What several importers fill. Their programs must outlive it.
struct Destination {
  bitcode::Module module;
  // Structs with one name and the same fields are one type.
  std::map<std::pair<std::string_view, std::vector<uint32_t>>, bitcode::TypeId> structs;
};

class Importer {
 public:
  // Gives what stands for one of the program's variables or functions.
  using Resolver = std::function<bitcode::Value(bitcode::Value)>;

  Importer(const Program& from, Destination& to, Resolver resolver);

  bitcode::TypeId type(bitcode::TypeId id);
  bitcode::Value value(bitcode::Value value);
  bitcode::MetadataId metadata(bitcode::MetadataId id, uint32_t depth = 0);
  void replace(bitcode::MetadataId id, bitcode::MetadataId copy) { metadata_[id] = copy; }

  // Each call of these makes a new one. A variable comes without its initializer, and a function without its body.
  bitcode::Value add_variable(uint32_t index);
  bitcode::Value add_function(uint32_t index, std::string_view name);
  // Without debug information.
  bitcode::Body body(uint32_t function);

 private:
  bitcode::TypeId make_type(const bitcode::Type& source);
  bitcode::Value make_constant(bitcode::Constant constant);

  const Program& from_;
  Destination& destination_;
  bitcode::Module& to_;
  Resolver resolver_;
  Table<bitcode::TypeId, bitcode::TypeId> types_;
  Table<bitcode::MetadataId, bitcode::MetadataId> metadata_;
  std::map<uint32_t, bitcode::Value> values_;
};

}  // namespace sheen::dxil::linking
