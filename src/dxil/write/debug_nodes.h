// LLVM 3.7's debug metadata for the IR's types, scopes, variables and locations. Each node is made on first use.
#pragma once

#include <initializer_list>
#include <optional>
#include <vector>

#include "base/provenance.h"
#include "dxil/bitcode/module.h"
#include "ir/debug_types.h"
#include "ir/module.h"

namespace sheen::dxil {

class DebugNodes {
 public:
  using Node = bitcode::MetadataId;

  DebugNodes(const ir::Module& module, const Provenance& provenance, bitcode::Module& output);

  // What follows is of this function, whose source is `root`.
  void begin_function(ir::ScopeId root, bitcode::Value function);
  bitcode::DebugLocation location(ir::Location at);
  Node variable(ir::VariableId id);
  // Where a note's intrinsic must be said to be: in its variable's function. Nothing, if it has strayed from that.
  std::optional<bitcode::DebugLocation> location(const ir::Note& note);
  Node piece(ir::TypeId whole, ir::BitRange range);
  // `storage` may be none.
  void add_global(std::string_view name, ir::TypeId its_type, SourceLoc loc, bitcode::Value storage);
  // Lists all that in a compile unit.
  void finish(bool is_optimized);

  ir::BitLayout layout;

 private:
  // A number, or a node.
  struct Field {
    // NOLINTBEGIN(google-explicit-constructor): a record is written as a plain list.
    Field(uint64_t number) : bits(number) {}
    Field(Node node) : bits(node ? node.index + 1 : 0) {}
    // NOLINTEND(google-explicit-constructor)
    uint64_t bits;
  };
  using Fields = std::initializer_list<Field>;
  using Nodes = std::vector<Node>;
  struct Position {
    Node file;
    uint32_t line = 0;
    uint32_t column = 0;
  };
  struct Scope {
    Node node;
    Node file;
  };

  Node record(bitcode::MetadataCode code, bool is_distinct, Fields fields);
  Node text(std::string_view string);
  Node file(std::string_view name);
  Position position(SourceLoc loc);
  Node type(ir::TypeId id);
  Node scalar_type(ir::Scalar scalar);
  Node numeric_type(ir::TypeId id);
  Node array_type(ir::TypeId id);
  Node struct_type(ir::TypeId id);
  Node composite(uint64_t tag, std::string_view name, ir::TypeId id, const Nodes& members, const Nodes& arguments);
  Node member(std::string_view name, Node its_type, ir::BitRange range, uint32_t alignment, SourceLoc loc = {});
  const Scope& scope(ir::ScopeId id);
  Node subprogram(ir::ScopeId id, const Position& at);
  bitcode::DebugLocation location(std::span<const ir::SourceFrame> frames);

  const ir::Module& module_;
  const ir::Types& types_;
  const Provenance& provenance_;
  bitcode::Module& output_;
  HashIndex<Node> strings_;
  HashIndex<Node> records_;
  Table<ir::TypeId, Node> type_nodes_;
  Table<ir::ScopeId, Scope> scopes_;
  Table<ir::ScopeId, std::vector<ir::TypeId>> parameter_types_;
  Table<ir::VariableId, Node> variables_;
  Nodes subprograms_;
  Nodes globals_;
  ir::ScopeId root_;
  // The frames of the last location, the outermost first, which the next mostly shares.
  std::vector<std::pair<ir::SourceFrame, bitcode::DebugLocation>> stack_;
};

}  // namespace sheen::dxil
