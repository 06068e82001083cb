#include "run/file/node.h"

#include <yaml-cpp/yaml.h>

#include <utility>

#include "hlsl/preprocess/encoding.h"

namespace sheen::run::file {
namespace {

SourceLoc loc_of(const Document& document, const YAML::Mark& mark) {
  const size_t offset = std::min<size_t>(std::max(mark.pos, 0), document.text.size());
  return {document.start.offset + static_cast<uint32_t>(offset)};
}

template <class Names>
std::string list_text(const Names& names) {
  std::string text;
  size_t left = names.size();
  for (const std::string_view name : names) text.append(name).append(--left == 0 ? "" : left == 1 ? " or " : ", ");
  return text;
}

// They look like spaces, and the parser complains of something else, on that line or the next.
void refuse_odd_blanks(const Document& document, size_t fault) {
  const std::string_view text = document.text;
  const size_t line = text.substr(0, fault).rfind('\n') + 1;
  const size_t previous = line == 0 ? 0 : text.substr(0, line - 1).rfind('\n') + 1;
  const auto refuse_if = [&](size_t at, size_t end, std::string_view message) {
    if (at < end)
      document.session.diagnostics.fatal({document.start.offset + static_cast<uint32_t>(at)}, "{}", message);
  };
  refuse_if(text.find('\t', line), text.find_first_not_of(" \t", line),
            "YAML is indented with spaces, but this is a tab");
  refuse_if(text.find("\u00a0", previous), text.find('\n', line),
            "YAML needs a plain space, but this is a no-break one");
}

// The parser reads one document, and would drop the others unseen.
void refuse_second_document(const Document& document, size_t first_start) {
  const std::string_view text = document.text;
  const size_t end = std::min(text.find("\n---", first_start), text.find("\n...", first_start));
  for (size_t at = end; at < text.size(); at = text.find('\n', at)) {
    at = text.find_first_not_of(" \t\r\n", at);
    if (at == std::string_view::npos || text[at] == '#' || text.substr(at, 3) == "..." || text.substr(at, 3) == "---") {
      continue;
    }
    document.session.diagnostics.fatal({document.start.offset + static_cast<uint32_t>(at)},
                                       "a pipeline is one YAML document, but this follows a '---' or '...'");
  }
}

}  // namespace

Node Node::parse(const std::string& path, Document& document) {
  Session& session = document.session;
  std::string& text = session.texts.emplace_back(session.read(path));
  if (!hlsl::decode_to_utf8(text)) session.diagnostics.fatal({}, "'{}' is not in the encoding that it declares", path);
  document.folder = path.substr(0, path.rfind('/') + 1);
  document.text = text;
  document.start = session.sources.add_file(session.texts.emplace_back(path), text);
  try {
    const YAML::Node root = YAML::Load(text);
    if (!root.IsMap()) session.diagnostics.fatal({}, "'{}' is not a pipeline file: it has no keys", path);
    refuse_second_document(document, root.Mark().pos);
    return {document, root, "pipeline", document.start};
  } catch (const YAML::Exception& error) {
    refuse_odd_blanks(document, error.mark.pos);
    session.diagnostics.fatal(loc_of(document, error.mark), "this is not YAML: {}", error.msg);
  }
}

// A missing value's own mark is at whatever follows it.
SourceLoc Node::loc() const { return node_.IsNull() ? key_loc_ : loc_of(*document_, node_.Mark()); }

void Node::require(bool holds, std::string_view what) const {
  if (!holds) fail("expected {} in '{}'", what, key_);
}

void Node::allow_keys(Words keys) const {
  require(node_.IsMap(), "keys and values");
  std::vector<std::string_view> seen;
  for (const auto& pair : node_) {
    const Node key(*document_, pair.first, key_, key_loc_);
    const std::string_view name = key.text();
    if (std::ranges::find(seen, name) != seen.end()) key.fail("'{}' is given twice", name);
    if (std::ranges::find(keys, name) == keys.end()) key.fail("unknown key '{}'; expected {}", name, list_text(keys));
    seen.push_back(name);
  }
}

std::optional<Node> Node::find(std::string_view key) const {
  for (const auto& pair : node_) {
    if (pair.first.Scalar() == key) return Node(*document_, pair.second, key, loc_of(*document_, pair.first.Mark()));
  }
  return {};
}

Node Node::operator[](std::string_view key) const {
  const std::optional<Node> node = find(key);
  if (!node) fail("the key '{}' is missing", key);
  return *node;
}

void Node::refuse(Words keys, std::string_view reason) const {
  for (const std::string_view key : keys) {
    if (const std::optional<Node> node = find(key)) {
      document_->session.diagnostics.fatal(node->key_loc_, "'{}' {}", key, reason);
    }
  }
}

std::vector<Node> Node::items() const {
  require(node_.IsSequence() || node_.IsNull(), "a list");
  std::vector<Node> list;
  for (const YAML::Node& item : node_) list.push_back({*document_, item, key_, key_loc_});
  return list;
}

std::vector<Node> Node::items(size_t count) const {
  std::vector<Node> list = items();
  if (list.size() != count) fail("expected {} items in '{}', but found {}", count, key_, list.size());
  return list;
}

std::vector<Node> Node::items_of(std::string_view key) const {
  const std::optional<Node> node = find(key);
  return node ? node->items() : std::vector<Node>{};
}

Bytes Node::channels(const Format& format) const {
  Bytes bytes;
  for (const Node& item : items()) append_channel(bytes, format, item.channel(format));
  return bytes;
}

const std::string& Node::text() const {
  require(node_.IsScalar(), "a word or a number");
  return node_.Scalar();
}

uint64_t Node::channel(const Format& format) const {
  const std::optional<uint64_t> bits = parse_channel(format, text());
  if (!bits) fail("'{}' is not a value of the format {}", text(), format.name);
  // Nobody writes a denormal's bits in decimal on purpose.
  constexpr uint64_t kLeastNormalHalf = 0x400;
  if (gives_bits(format, text()) && text()[0] != '0' && *bits < kLeastNormalHalf &&
      !std::exchange(document_->has_warned_of_bits, true)) {
    document_->session.diagnostics.warning(Warning::Unnamed, loc(),
                                           "in Float16, '{0}' gives the bits; write '{0}.0' for the value", text());
  }
  return *bits;
}

uint32_t Node::integer(uint32_t least, uint32_t most) const {
  const std::optional<uint64_t> value = parse_channel({"", Number::Unsigned, 4}, text());
  if (!value || *value < least || *value > most) {
    fail("'{}' takes a whole number from {} to {}, not '{}'", key_, least, most, text());
  }
  return static_cast<uint32_t>(*value);
}

double Node::real() const {
  constexpr Format kDouble{"", Number::Float, 8};
  const std::optional<uint64_t> bits = parse_channel(kDouble, text());
  if (!bits) fail("'{}' takes a number, not '{}'", key_, text());
  return real_value(kDouble, *bits);
}

size_t Node::choice(const std::vector<std::string_view>& names) const {
  const auto found = std::ranges::find(names, text());
  if (found == names.end()) fail("unknown {} '{}'; expected {}", key_, text(), list_text(names));
  return found - names.begin();
}

void Node::read(std::string_view key, uint32_t& value, uint32_t least, uint32_t most) const {
  if (const std::optional<Node> node = find(key)) value = node->integer(least, most);
}

void Node::read(std::string_view key, double& value) const {
  if (const std::optional<Node> node = find(key)) value = node->real();
}

void Node::read(std::string_view key, float& value) const {
  if (const std::optional<Node> node = find(key)) value = static_cast<float>(node->real());
}

void Node::read(std::string_view key, bool& value) const {
  if (const std::optional<Node> node = find(key)) {
    node->require(YAML::convert<bool>::decode(node->node_, value), "true or false");
  }
}

}  // namespace sheen::run::file
