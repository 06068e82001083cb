// A YAML node that knows its place, and reads itself strictly. Every error is fatal.
#pragma once

#include <yaml-cpp/node/node.h>

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "run/pipeline.h"
#include "run/session.h"

namespace sheen::run::file {

using Words = std::initializer_list<std::string_view>;

struct Document {
  Session& session;
  std::string folder;  // With its slash.
  std::string_view text;
  SourceLoc start;
  mutable bool has_warned_of_bits = false;
};

class Node {
 public:
  // Reads the file into `document`, which must outlive all its nodes.
  static Node parse(const std::string& path, Document& document);

  const Document& document() const { return *document_; }
  SourceLoc loc() const;
  SourceLoc key_loc() const { return key_loc_; }
  template <class... Arguments>
  [[noreturn]] void fail(std::string_view pattern, const Arguments&... arguments) const {
    document_->session.diagnostics.fatal(loc(), pattern, arguments...);
  }

  // Mappings. `allow_keys` comes first, and refuses any other key.
  void allow_keys(Words keys) const;
  std::optional<Node> find(std::string_view key) const;
  Node operator[](std::string_view key) const;
  // Fails, with the key's name before `reason`, if any of these is there.
  void refuse(Words keys, std::string_view reason) const;

  // Sequences.
  std::vector<Node> items() const;
  std::vector<Node> items(size_t count) const;
  // Where an array of resources has a list, a single one has the item alone.
  std::vector<Node> one_or_items(size_t count) const { return count == 1 ? std::vector<Node>{*this} : items(count); }
  std::vector<Node> items_of(std::string_view key) const;  // None, if the key is absent.
  Bytes channels(const Format& format) const;

  // Scalars.
  const std::string& text() const;
  Named as_name() const { return {text(), loc()}; }
  uint64_t channel(const Format& format) const;
  uint32_t integer(uint32_t least = 0, uint32_t most = UINT32_MAX) const;
  double real() const;
  size_t choice(const std::vector<std::string_view>& names) const;
  template <class Row, size_t kCount>
  const Row& row_of(const Row (&table)[kCount]) const {
    std::vector<std::string_view> names;
    for (const Row& row : table) names.push_back(row.name);
    return table[choice(names)];
  }
  // The item of `list` that this names.
  template <class List>
  auto& lookup(List& list, std::string_view what) const {
    for (auto& item : list) {
      if (item.name == text()) return item;
    }
    fail("there is no {} named '{}'", what, text());
  }

  // These leave `value` as it is if the key is absent.
  void read(std::string_view key, uint32_t& value, uint32_t least = 0, uint32_t most = UINT32_MAX) const;
  void read(std::string_view key, double& value) const;
  void read(std::string_view key, float& value) const;
  void read(std::string_view key, bool& value) const;
  template <class Enum>
  void read(std::string_view key, Enum& value, Words names) const {
    if (const std::optional<Node> node = find(key)) value = static_cast<Enum>(node->choice(names));
  }

 private:
  Node(const Document& document, const YAML::Node& node, std::string_view key, SourceLoc key_loc)
      : document_(&document), node_(node), key_(key), key_loc_(key_loc) {}

  void require(bool holds, std::string_view what) const;

  const Document* document_;
  YAML::Node node_;       // Assigning to one would change the document.
  std::string_view key_;  // The nearest above it.
  SourceLoc key_loc_;
};

// Adds an item, whose name must be new.
template <class Item>
void add_named(std::vector<Item>& list, Item item, const Node& node) {
  for (const Item& old : list) {
    if (old.name == item.name) node["Name"].fail("the name '{}' is already taken", item.name);
  }
  list.push_back(std::move(item));
}

}  // namespace sheen::run::file
