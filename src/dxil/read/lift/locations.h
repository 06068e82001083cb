// Turns debug locations into positions in a SourceMap, and the IR's scopes.
#pragma once

#include <string_view>
#include <vector>

#include "dxil/read/program.h"
#include "ir/module.h"

namespace sheen::dxil::lifting {

class Locations {
 public:
  // `texts` keeps what `sources` refers to.
  Locations(const Program& program, ir::Module& module, SourceMap& sources, Arena& texts);

  ir::Location of(const bitcode::DebugLocation& location);
  SourceLoc position(bitcode::MetadataId scope, uint32_t line, uint32_t column);
  // None unless the node is a function, or lies in one.
  ir::ScopeId scope(bitcode::MetadataId node, uint32_t depth = 0);

 private:
  // Of a file that the container holds, or else a blank one that stands for it.
  struct Line {
    std::string_view file;
    uint32_t number;
    SourceLoc start;
    uint32_t length;
  };
  using LineId = Id<Line>;

  void add_file(std::string_view name, std::string_view text);
  Line blank_line(std::string_view file, uint32_t number);
  ir::Location scoped(bitcode::MetadataId scope, uint32_t line, uint32_t column);
  ir::Location call_site(bitcode::MetadataId node, uint32_t depth);

  const Program& program_;
  ir::Module& module_;
  SourceMap& sources_;
  Arena& texts_;
  Table<LineId, Line> lines_;
  HashIndex<LineId> line_index_;
  std::string_view blank_;
  Table<bitcode::MetadataId, ir::ScopeId> scopes_;
};

}  // namespace sheen::dxil::lifting
