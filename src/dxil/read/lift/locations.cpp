#include "dxil/read/lift/locations.h"

#include <algorithm>

#include "dxil/read/description.h"

namespace sheen::dxil::lifting {
namespace {

uint64_t hash_line(std::string_view file, uint32_t number) {
  return hash_mix(std::hash<std::string_view>{}(file), number);
}

}  // namespace

Locations::Locations(const Program& program, ir::Module& module, SourceMap& sources, Arena& texts)
    : program_(program), module_(module), sources_(sources), texts_(texts) {
  for (size_t i = 0; const Node file{program, "dx.source.contents", i}; ++i) {
    add_file(texts.copy_text(file[0].text()), texts.copy_text(file[1].text()));
  }
}

void Locations::add_file(std::string_view name, std::string_view text) {
  const SourceLoc start = sources_.add_file(name, text);
  for (uint32_t at = 0, number = 1; at < text.size(); ++number) {
    const auto length = static_cast<uint32_t>(std::min(text.find('\n', at), text.size()) - at);
    line_index_.insert(hash_line(name, number), lines_.add({name, number, {start.offset + at}, length}));
    at += length + 1;
  }
}

Locations::Line Locations::blank_line(std::string_view file, uint32_t number) {
  constexpr uint32_t kColumns = 255;
  if (blank_.empty()) blank_ = texts_.copy_text('\n' + std::string(kColumns, ' '));
  file = texts_.copy_text(file);
  const SourceLoc start = sources_.add_file(file, blank_);
  sources_.renumber(start, number, file);
  return {file, number, {start.offset + 1}, kColumns};
}

SourceLoc Locations::position(bitcode::MetadataId scope, uint32_t number, uint32_t column) {
  enum : uint8_t { kFileName = 1, kBlockFile = 2, kSubprogramFile = 4 };
  if (!scope || number == 0) return {};
  const bool is_function = program_.module.metadata[scope].code == bitcode::MetadataCode::Subprogram;
  const std::string_view file =
      program_.debug_text(program_.debug_field(scope, is_function ? kSubprogramFile : kBlockFile), kFileName);
  const Line& line = lines_[line_index_.intern(
      hash_line(file, number), [&](LineId old) { return lines_[old].number == number && lines_[old].file == file; },
      [&] { return lines_.add(blank_line(file, number)); })];
  return {line.start.offset + std::min(std::max(column, 1U) - 1, line.length)};
}

ir::ScopeId Locations::scope(bitcode::MetadataId node, uint32_t depth) {
  enum : uint8_t { kParent = 1, kFunctionName = 2, kBlockLine = 3, kBlockColumn, kFunctionLine };
  if (!node || depth > kDeepestNesting) return {};
  scopes_.resize(program_.module.metadata.size());
  const bitcode::Metadata& source = program_.module.metadata[node];
  if (scopes_[node]) return scopes_[node];
  const auto number = [&](size_t i) { return i < source.fields.size() ? static_cast<uint32_t>(source.fields[i]) : 0; };
  if (source.code == bitcode::MetadataCode::Subprogram) {
    return scopes_[node] =
               module_.debug_scopes.add({.name = module_.arena.copy_text(program_.debug_text(node, kFunctionName)),
                                         .loc = position(node, number(kFunctionLine), 0)});
  }
  const ir::ScopeId parent = scope(program_.debug_field(node, kParent), depth + 1);
  if (!parent || source.code != bitcode::MetadataCode::LexicalBlock) return parent;
  return scopes_[node] = module_.debug_scopes.add(
             {.name = "block", .parent = parent, .loc = position(node, number(kBlockLine), number(kBlockColumn))});
}

ir::Location Locations::scoped(bitcode::MetadataId scope, uint32_t line, uint32_t column) {
  const SourceLoc loc = position(scope, line, column);
  const ir::ScopeId around = this->scope(scope);
  return around ? module_.in_scope(loc, around) : ir::Location{loc.offset};
}

ir::Location Locations::call_site(bitcode::MetadataId node, uint32_t depth) {
  enum : uint8_t { kLine = 1, kColumn, kScope, kInlinedAt };
  const std::span<const uint64_t> fields = program_.module.metadata[node].fields;
  if (fields.size() <= kInlinedAt || depth > kDeepestNesting) return {};
  const ir::Location here = scoped(program_.debug_field(node, kScope), static_cast<uint32_t>(fields[kLine]),
                                   static_cast<uint32_t>(fields[kColumn]));
  const bitcode::MetadataId outer = program_.debug_field(node, kInlinedAt);
  return outer ? module_.inlined_at(here, call_site(outer, depth + 1)) : here;
}

ir::Location Locations::of(const bitcode::DebugLocation& location) {
  const ir::Location here = scoped(location.scope, location.line, location.column);
  return location.inlined_at ? module_.inlined_at(here, call_site(location.inlined_at, 0)) : here;
}

}  // namespace sheen::dxil::lifting
