// The description is text: each number ends with a space, and a name or a list begins with its length. It is cut into
// strings that each begin with kMark. One list of fields serves to write it and to read it.
#include <charconv>
#include <cstring>

#include "kernel/opencl/reflect.h"
#include "spirv/binary/module_builder.h"
#include "spirv/reflect/index.h"
#include "spirv/write.h"

namespace sheen::kernel::opencl {
namespace {

constexpr std::string_view kMark = "sheen.reflection.1 ";
constexpr size_t kLongestString = 60'000;
constexpr uint32_t kDeepestList = 1100;  // Beyond what the front end lets structs nest.

// An enumeration's last value follows its field.
template <class Archive>
void visit(Archive& archive, reflection::Module& it) {
  archive.all(it.is_library, it.entry_points, it.resources);
}
template <class Archive>
void visit(Archive& archive, reflection::EntryPoint& it) {
  archive.choice(it.stage, reflection::Stage::Library);
  archive.all(it.name, it.symbol, it.resources, it.threads[0], it.threads[1], it.threads[2], it.work_items,
              it.wave_size, it.shared_size, it.flushes_denormals);
}
template <class Archive>
void visit(Archive& archive, reflection::Resource& it) {
  archive.choice(it.kind, reflection::ResourceKind::SamplerHeap);
  archive.choice(it.dimension, reflection::Dimension::CubeArray);
  archive.choice(it.scalar, reflection::Scalar::MinFloat16);
  archive.all(it.name, it.argument_offset, it.is_writable, it.has_counter, it.space, it.slot, it.count, it.components,
              it.size, it.members, it.element);
}
template <class Archive>
void visit(Archive& archive, reflection::Member& it) {
  archive.all(it.name, it.offset, it.type, it.bit_fields);
}
template <class Archive>
void visit(Archive& archive, reflection::BitField& it) {
  archive.all(it.name, it.first_bit, it.width);
}
template <class Archive>
void visit(Archive& archive, reflection::Type& it) {
  archive.choice(it.kind, reflection::Type::Kind::Object);
  archive.choice(it.scalar, reflection::Scalar::MinFloat16);
  archive.all(it.name, it.rows, it.columns, it.is_row_major, it.extents, it.stride, it.size, it.members);
}

// Reads if it has a module to blame, and otherwise writes.
class Archive {
 public:
  Archive() = default;
  Archive(std::string written, const spirv::Index& index) : text(std::move(written)), index_(&index) {}

  template <class... Fields>
  void all(Fields&... fields) {
    (one(fields), ...);
  }
  template <class Choice>
  void choice(Choice& field, Choice last) {
    auto number = static_cast<uint32_t>(field);
    one(number);
    check(number <= static_cast<uint32_t>(last));
    field = static_cast<Choice>(number);
  }

  std::string text;

 private:
  void check(bool holds) const {
    if (index_ != nullptr && !holds) index_->fail("its description is damaged");
  }

  void one(uint32_t& number) {
    if (index_ == nullptr) {
      text += std::to_string(number) + ' ';
      return;
    }
    const std::from_chars_result read = std::from_chars(text.data() + position_, text.data() + text.size(), number);
    check(read.ec == std::errc{} && *read.ptr == ' ');
    position_ = static_cast<size_t>(read.ptr + 1 - text.data());
  }
  void one(bool& flag) { choice(flag, true); }

  uint32_t length(size_t written) {
    auto count = static_cast<uint32_t>(written);
    one(count);
    check(count <= text.size() - position_);
    return count;
  }
  void one(std::string& name) {
    const uint32_t count = length(name.size());
    index_ == nullptr ? text += name : name = text.substr(std::exchange(position_, position_ + count), count);
  }
  template <class Item>
  void one(std::vector<Item>& items) {
    const uint32_t count = length(items.size());
    check(++depth_ < kDeepestList);
    for (uint32_t i = 0; i < count; ++i) one(i < items.size() ? items[i] : items.emplace_back());
    --depth_;
  }
  template <class Item>
  void one(std::optional<Item>& item) {
    bool is_there = item.has_value();
    one(is_there);
    if (is_there) one(item ? *item : item.emplace());
  }
  template <class Record>
  void one(Record& record) {
    visit(*this, record);
  }

  const spirv::Index* index_ = nullptr;
  size_t position_ = 0;
  uint32_t depth_ = 0;
};

}  // namespace

void record(reflection::Module description, spirv::ModuleBuilder& out) {
  Archive archive;
  archive.all(description);
  for (size_t first = 0; first < archive.text.size(); first += kLongestString) {
    out.string(std::string(kMark) + archive.text.substr(first, kLongestString));
  }
}

bool is_module(std::string_view bytes) {
  constexpr size_t kHeaderSize = 5 * sizeof(spirv::Word);
  constexpr spirv::Word kCapability = 2U << spv::WordCountShift | static_cast<spirv::Word>(spv::Op::OpCapability);
  std::array<spirv::Word, 2> instruction{};
  for (size_t at = kHeaderSize; spirv::is_module(bytes) && at + sizeof instruction <= bytes.size();
       at += sizeof instruction) {
    std::memcpy(instruction.data(), &bytes[at], sizeof instruction);
    if (instruction[0] != kCapability) break;
    if (instruction[1] == static_cast<spirv::Word>(spv::Capability::Kernel)) return true;
  }
  return false;
}

reflection::Module reflect(std::string_view bytes, Diagnostics& diagnostics) {
  const spirv::Index index(bytes, diagnostics);
  std::string text;
  for (const spirv::Index::Record& it : index.records()) {
    if (it.op == spv::Op::OpString && it.text(1).starts_with(kMark)) text += it.text(1).substr(kMark.size());
  }
  if (text.empty()) {
    diagnostics.fatal({},
                      "this OpenCL module has no description: Sheen did not write it, or its strings were stripped");
  }
  reflection::Module description{.format = reflection::Format::OpenCl,
                                 .version = {index.version() >> 16 & 0xff, index.version() >> 8 & 0xff}};
  Archive(std::move(text), index).all(description);
  return description;
}

}  // namespace sheen::kernel::opencl
