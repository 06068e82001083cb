// Reads bitcode back as text. It shares only tables with the writer, and knows only what the writer uses.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace sheen::test {

struct MetadataTree {
  std::string text;  // Of the whole tree.
  std::vector<MetadataTree> children;
};

struct BitcodeListing {
  std::map<std::string, MetadataTree> named_metadata;
  std::string code;  // Globals and functions.
};

BitcodeListing list_bitcode(std::string_view bitcode);

}  // namespace sheen::test
