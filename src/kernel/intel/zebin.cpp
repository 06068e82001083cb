#include "kernel/intel/zebin.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/format.h"

namespace sheen::kernel::intel {
namespace {

// ELF64, little-endian.
struct FileHeader {
  uint8_t unread[40];
  uint64_t sections;
  uint8_t also_unread[12];
  uint16_t section_count;
  uint16_t names;  // The section that has the sections' names.
};
struct SectionHeader {
  uint32_t name;
  uint32_t type;
  uint64_t flags;
  uint64_t address;
  uint64_t offset;
  uint64_t size;
  uint32_t link;
  uint8_t unread[20];
};
struct SymbolEntry {
  uint32_t name;
  uint16_t kind;
  uint16_t section;  // Zero if it is undefined.
  uint8_t unread[16];
};
constexpr uint32_t kSymbolTable = 2;
constexpr uint32_t kSpirvType = 0xff00'0009;
constexpr std::string_view kSpirvSection = ".spv";

// The older format: a program's header and tokens, and then each kernel's header, name, heaps and tokens.
struct ProgramHeader {
  uint32_t unread[6];
  uint32_t tokens_size;
};
struct KernelHeader {
  uint32_t unread[3];
  uint32_t name_size;
  uint32_t tokens_size;
  uint32_t heap_sizes[4];
  uint32_t code_size;
};
struct PatchToken {
  uint32_t kind;
  uint32_t size;
};
struct RayGlobalsToken {
  static constexpr uint32_t kKind = 58;

  PatchToken token;
  uint32_t surface;
  uint32_t offset;  // In the kernel's payload.
  uint32_t size;
};

constexpr std::string_view kInfoSection = ".ze_info";
constexpr std::string_view kRayGlobals = "rt_global_buffer";

std::string_view part_of(std::string_view bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset ? bytes.substr(offset, size) : std::string_view();
}

// Zeros, if it lies outside.
template <class Record>
Record record_at(std::string_view bytes, uint64_t offset) {
  Record record{};
  part_of(bytes, offset, sizeof(record)).copy(reinterpret_cast<char*>(&record), sizeof(record));
  return record;
}

std::string_view name_at(std::string_view names, uint32_t offset) {
  names.remove_prefix(std::min<size_t>(offset, names.size()));
  return names.substr(0, names.find('\0'));
}

std::optional<RayGlobalsToken> find_ray_globals(std::string_view program) {
  uint64_t next = sizeof(ProgramHeader) + record_at<ProgramHeader>(program, 0).tokens_size;
  const auto kernel = record_at<KernelHeader>(program, next);
  next += sizeof(kernel) + kernel.name_size;
  for (const uint32_t size : kernel.heap_sizes) next += size;
  for (PatchToken token{}; (token = record_at<PatchToken>(program, next)).size != 0; next += token.size) {
    if (token.kind == RayGlobalsToken::kKind) return record_at<RayGlobalsToken>(program, next);
  }
  return std::nullopt;
}

}  // namespace

bool is_elf(std::string_view bytes) { return bytes.starts_with("\177ELF"); }

Zebin::Zebin(std::string_view bytes) : bytes_(bytes) {
  if (!is_elf(bytes)) return;
  const auto file = record_at<FileHeader>(bytes, 0);
  const auto place = [&](uint32_t index) { return file.sections + uint64_t{index} * sizeof(SectionHeader); };
  const auto contents = [&](uint32_t index) {
    const auto header = record_at<SectionHeader>(bytes, place(index));
    return part_of(bytes, header.offset, header.size);
  };
  for (uint32_t i = 0; i < file.section_count; ++i) {
    const auto header = record_at<SectionHeader>(bytes, place(i));
    const std::string_view own = contents(i);
    sections_.push_back({name_at(contents(file.names), header.name), own, place(i)});
    if (header.type != kSymbolTable) continue;
    for (size_t offset = 0; offset < own.size(); offset += sizeof(SymbolEntry)) {
      const auto symbol = record_at<SymbolEntry>(own, offset);
      symbols_.push_back({name_at(contents(header.link), symbol.name), symbol.section != 0});
    }
  }
}

std::string_view Zebin::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? std::string_view() : found->contents;
}

std::string_view Zebin::spirv() const { return section(kSpirvSection); }

uint32_t Zebin::simd_size() const {
  constexpr std::string_view kKey = " simd_size:";
  const std::string info(section(kInfoSection));
  const size_t start = info.find(kKey);
  return start == std::string::npos ? 0 : static_cast<uint32_t>(std::strtoul(&info[start + kKey.size()], nullptr, 10));
}

bool Zebin::defines(std::string_view symbol) const {
  return std::ranges::any_of(symbols_, [&](const Symbol& it) { return it.is_defined && it.name == symbol; });
}

std::vector<std::string_view> Zebin::undefined_symbols() const {
  std::vector<std::string_view> names;
  for (const auto& [name, is_defined] : symbols_) {
    if (!is_defined && !name.empty() && !name.starts_with("__INTEL_")) names.push_back(name);
  }
  return names;
}

std::string Zebin::with_section(std::string_view name, std::string_view contents) const {
  const uint64_t place = std::ranges::find(sections_, name, &Section::name)->header;
  auto header = record_at<SectionHeader>(bytes_, place);
  header.offset = bytes_.size();
  header.size = contents.size();
  std::string changed = std::string(bytes_).append(contents);
  std::memcpy(&changed[place], &header, sizeof(header));
  return changed;
}

// The names, the module and the table of sections all go at the end.
std::string Zebin::with_spirv(std::string_view module) const {
  auto file = record_at<FileHeader>(bytes_, 0);
  const Section& names = sections_.at(file.names);
  std::string changed = with_section(names.name, std::string(names.contents).append(kSpirvSection) + '\0');
  const std::string table = changed.substr(file.sections, file.section_count++ * sizeof(SectionHeader));
  const auto append = [&](std::string_view bytes) {
    changed.resize((changed.size() + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t));
    return changed.append(bytes).size() - bytes.size();
  };
  const SectionHeader added{.name = static_cast<uint32_t>(names.contents.size()),
                            .type = kSpirvType,
                            .offset = append(module),
                            .size = module.size()};
  file.sections = append(table);
  changed.append(reinterpret_cast<const char*>(&added), sizeof(added));
  std::memcpy(changed.data(), &file, sizeof(file));
  return changed;
}

bool asks_for_ray_globals(const Zebin& binary) {
  return binary.section(kInfoSection).find(kRayGlobals) != std::string_view::npos;
}

// The section is YAML, and these are the entries that its versions 1.26 and 1.29 added.
std::optional<std::string> add_ray_globals(const Zebin& binary, const Zebin& older) {
  const std::optional<RayGlobalsToken> token = find_ray_globals(older.section("Intel(R) OpenCL Device Binary"));
  std::string info(binary.section(kInfoSection));
  const auto add_under = [&](std::string_view key, std::string_view lines) {
    const size_t start = info.find(key);
    if (start != std::string::npos) info.insert(start + key.size(), lines);
    return start != std::string::npos;
  };
  const bool is_added =
      token && add_under("\n    execution_env:\n", "      has_rtcalls:     true\n") &&
      add_under("\n    payload_arguments:\n", format("      - arg_type:        {}\n        offset:          {}\n"
                                                     "        size:            {}\n",
                                                     kRayGlobals, token->offset, token->size));
  return is_added ? std::optional(binary.with_section(kInfoSection, info)) : std::nullopt;
}

}  // namespace sheen::kernel::intel
