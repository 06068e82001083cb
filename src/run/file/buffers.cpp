#include <bit>
#include <new>

#include "base/limits.h"
#include "run/file/sections.h"
#include "run/png.h"

namespace sheen::run::file {
namespace {

constexpr uint32_t kLongestArray = 1U << 16;
constexpr uint32_t kLongestSide = 1U << 14;
constexpr uint32_t kMostLayers = 2048;

Extent read_extent(const Node& node) {
  node.allow_keys({"Width", "Height", "Depth", "Layers", "MipLevels"});
  Extent extent{node["Width"].integer(1, limits::kBufferBytes)};
  node.read("Height", extent.height, 1, kLongestSide);
  node.read("Depth", extent.depth, 1, kMostLayers);
  node.read("Layers", extent.layers, 1, extent.depth == 1 ? kMostLayers : 1);
  node.read("MipLevels", extent.mips, 1, std::bit_width(std::max({extent.width, extent.height, extent.depth})));
  return extent;
}

Bytes load_file(const Node& node, Buffer& buffer) {
  Session& session = node.document().session;
  std::string path = node.text();
  std::ranges::replace(path, '\\', '/');
  const std::string bytes = session.read(path.starts_with('/') ? path : node.document().folder + path, node.loc());
  if (!is_png(bytes)) {
    if (has_png_name(path)) node.fail("'{}' is not a PNG file", path);
    if (bytes.size() % buffer.format.size != 0) {
      node.fail("'{}' has {} bytes, which is no whole number of {}", path, bytes.size(), buffer.format.name);
    }
    return {bytes.begin(), bytes.end()};
  }
  Extent size;
  Bytes texels = decode_png(bytes, buffer, size, node.loc(), session.diagnostics);
  if (!buffer.extent) buffer.extent = size;
  if (size.width != buffer.extent->width) {
    node.fail("'{}' is {} pixels wide, but the texture is {}", path, size.width, buffer.extent->width);
  }
  return texels;
}

// Of each element.
uint64_t fill_size(const Node& node, const Buffer& buffer, uint32_t count) {
  const std::optional<Node> size_node = node.find("FillSize");
  if (!size_node && !buffer.extent) node.fail("'{}' needs Data, File, FillSize or OutputProps", buffer.name);
  const uint64_t size =
      size_node ? size_node->integer(1, limits::kBufferBytes) : buffer.extent->texel_count() * buffer.texel_size();
  if (size > limits::kBufferBytes / count)
    node.fail("'{}' takes more than {} bytes", buffer.name, limits::kBufferBytes);
  if (size % buffer.format.size != 0) size_node->fail("{} bytes are no whole number of {}", size, buffer.format.name);
  return size;
}

void fill(const Node& node, Buffer& buffer, uint32_t count) {
  const uint64_t size = fill_size(node, buffer, count);
  Bytes bytes(size);
  if (const std::optional<Node> value = node.find("FillValue")) {
    const uint64_t bits = value->channel(buffer.format);
    for (size_t at = 0; at < size; at += buffer.format.size) std::memcpy(&bytes[at], &bits, buffer.format.size);
  }
  buffer.elements.assign(count - 1, bytes);
  buffer.elements.push_back(std::move(bytes));
}

void read_contents(const Node& node, Buffer& buffer, uint32_t count) {
  const std::optional<Node> data = node.find("Data");
  const std::optional<Node> file = node.find("File");
  if (!data && !file) return fill(node, buffer, count);
  node.refuse({"FillSize", "FillValue"}, "cannot be given with Data or File");
  if (data) node.refuse({"File"}, "cannot be given with Data");
  for (const Node& element : (data ? *data : *file).one_or_items(count)) {
    buffer.elements.push_back(data ? element.channels(buffer.format) : load_file(element, buffer));
    if (buffer.elements.back().size() != buffer.size()) element.fail("an array's buffers must all be of one size");
  }
}

void read_counters(const Node& node, Buffer& buffer, uint32_t count) {
  node.refuse({count == 1 ? "Counters" : "Counter"}, count == 1 ? "is for arrays" : "is for single buffers");
  if (const std::optional<Node> counters = node.find(count == 1 ? "Counter" : "Counters")) {
    for (const Node& counter : counters->one_or_items(count)) buffer.counters.push_back(counter.integer());
    buffer.states_counters = true;
  }
  buffer.counters.resize(count);
}

// All but the contents.
Buffer read_form(const Node& node) {
  node.allow_keys({"Name", "Format", "Channels", "Stride", "ArraySize", "Data", "File", "FillSize", "FillValue",
                   "OutputProps", "Counter", "Counters"});
  Buffer buffer{node["Name"].as_name(), node["Format"].row_of(kFormats)};
  node.read("Channels", buffer.channels, 1, 4);
  node.read("Stride", buffer.stride);
  if (buffer.stride != 0 && buffer.channels != 1) node.refuse({"Stride"}, "cannot be given with several Channels");
  if (const std::optional<Node> extent = node.find("OutputProps")) buffer.extent = read_extent(*extent);
  return buffer;
}

uint32_t read_count(const Node& node) {
  uint32_t count = 1;
  node.read("ArraySize", count, 1, kLongestArray);
  return count;
}

}  // namespace

void check_filled_memory(std::span<const Node> buffers) {
  uint64_t total = 0;
  for (const Node& node : buffers) {
    const Buffer form = read_form(node);
    if (node.find("Data") || node.find("File")) continue;
    total += fill_size(node, form, read_count(node)) * read_count(node);
    if (total > limits::kFilledBytes)
      node.fail("'{}' brings the buffers to more than {} bytes", form.name, limits::kFilledBytes);
  }
}

Buffer read_buffer(const Node& node) {
  Buffer buffer = read_form(node);
  const uint32_t count = read_count(node);
  try {
    read_contents(node, buffer, count);
  } catch (const std::bad_alloc&) {
    buffer.elements.clear();
    node.fail("there is not enough memory for '{}'", buffer.name);
  }
  read_counters(node, buffer, count);

  if (buffer.extent && buffer.extent->texel_count() * buffer.texel_size() != buffer.size()) {
    node["Name"].fail("'{}' has {} bytes, but its OutputProps need {}", buffer.name, buffer.size(),
                      buffer.extent->texel_count() * buffer.texel_size());
  }
  return buffer;
}

}  // namespace sheen::run::file
