#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <map>

#include "base/format.h"
#include "dxil/shader.h"
#include "tests/harness/bitcode_listing.h"
#include "tests/harness/describe.h"

namespace sheen::test {
namespace {

uint32_t word_at(std::string_view bytes, size_t offset) {
  uint32_t word = 0;
  bytes.substr(offset).copy(reinterpret_cast<char*>(&word), sizeof word);
  return word;
}

std::map<std::string_view, std::string_view> split_parts(std::string_view container) {
  enum : uint8_t { kSize = 24, kPartCount = 28, kOffsets = 32 };
  EXPECT_EQ(word_at(container, kSize), container.size());
  std::map<std::string_view, std::string_view> parts;
  for (size_t i = 0; i < word_at(container, kPartCount); ++i) {
    const std::string_view part = container.substr(word_at(container, kOffsets + 4 * i));
    parts[part.substr(0, 4)] = part.substr(8, word_at(part, 4));
  }
  return parts;
}

std::string columns(uint32_t mask) {
  std::string letters;
  for (uint32_t i = 0; i < 4; ++i) letters += ((mask >> i) & 1) != 0 ? std::string(1, "xyzw"[i]) : "";
  return letters;
}

std::string describe_signature(std::string_view title, std::string_view part, bool is_input) {
  static constexpr std::array kTypes{"?", "u32", "i32", "f32", "u16", "i16", "f16"};
  std::string text;
  for (size_t i = 0; i < word_at(part, 0); ++i) {
    const auto field = [&](size_t index) { return word_at(part, 8 + 32 * i + 4 * index); };
    const uint32_t used = (is_input ? field(6) >> 8 : ~field(6) >> 8) & field(6);
    text += format("{} {}{}: {}{}", title, &part[field(1)], field(2), field(7) != 0 ? "min " : "", kTypes.at(field(4)));
    if (field(5) != UINT32_MAX) text += format(", row {}.{}", field(5), columns(field(6)));
    if (field(0) != 0) text += format(", stream {}", field(0));
    if (field(3) != 0) text += format(", system value {}", field(3));
    text += (used & 0xf) == 0 ? ", unused\n" : format(", uses {}\n", columns(used));
  }
  return text;
}

std::string describe_flags(uint64_t bits) {
  std::string text = "flags";
#define SHADER_FLAG(id, bit, feature) text += ((bits >> (bit)) & 1) != 0 ? " " #id : "";
#include "dxil/shader_flags.def"
#undef SHADER_FLAG
  return text + "\n";
}

std::string describe_properties(const MetadataTree& list) {
  std::string text;
  for (size_t i = 0; i < list.children.size(); i += 2) {
    const std::string& tag = list.children[i].text;
    const std::string& value = list.children[i + 1].text;
    text += tag == "0" ? describe_flags(std::stoull(value)) : format("property {} {}\n", tag, value);
  }
  return text;
}

std::string describe_resources(const MetadataTree& classes) {
  std::string text;
  for (size_t i = 0; i < classes.children.size(); ++i) {
    for (const MetadataTree& resource : classes.children[i].children) {
      const auto field = [&](size_t index) { return resource.children[index].text; };
      text += format("resource {}: {}{}, space {}, count {};", field(2), "tubs"[i], field(4), field(3), field(5));
      for (size_t k = 6; k < resource.children.size(); ++k) text += " " + field(k);
      text += "\n";
    }
  }
  return text;
}

std::string describe_structs(const MetadataTree& list) {
  std::string text;
  for (size_t i = 1; i < list.children.size(); i += 2) {
    const std::vector<MetadataTree>& members = list.children[i + 1].children;
    text += format("{} ({} bytes in rows):", list.children[i].text, members[0].text);
    for (size_t k = 1; k < members.size(); ++k) {
      std::map<std::string, std::string> tags;
      for (size_t t = 0; t < members[k].children.size(); t += 2) {
        tags[members[k].children[t].text] = members[k].children[t + 1].text;
      }
      text += format("{} {}{} at {}{}", k == 1 ? "" : ",", tags["6"], tags["11"], tags["3"],
                     tags["9"].empty() ? "" : " used");
    }
    text += "\n";
  }
  return text;
}

// Each row of RDAT's tables: its name, and its other words in hexadecimal.
std::string describe_runtime_data(std::string_view part) {
  struct TableKind {
    std::string_view title;
    size_t name_column;
  };
  const std::map<uint32_t, TableKind> tables{{3, {"binding", 6}}, {4, {"function", 1}}, {6, {"subobject", 1}}};
  std::string text;
  for (size_t i = 0; i < word_at(part, 4); ++i) {
    const std::string_view section = part.substr(word_at(part, 8 + 4 * i));
    const auto table = tables.find(word_at(section, 0));
    for (size_t row = 0; table != tables.end() && row < word_at(section, 8); ++row) {
      const std::string_view words = section.substr(16 + row * word_at(section, 12), word_at(section, 12));
      text += format("{} {}:", table->second.title,
                     &part[word_at(part, 8) + 8 + word_at(words, 4 * table->second.name_column)]);
      for (size_t at = 0; at < words.size(); at += 4) text += format(" {:x}", word_at(words, at));
      text += "\n";
    }
  }
  return text;
}

}  // namespace

std::string describe_dxil(std::string_view container) {
  constexpr size_t kProgramHeaderBytes = 24;
  std::map<std::string_view, std::string_view> parts = split_parts(container);
  std::string text = "parts";
  for (const auto& part : parts) text.append(" ").append(part.first);
  text += "\n";

  BitcodeListing program = list_bitcode(parts["DXIL"].substr(kProgramHeaderBytes));
  BitcodeListing reflection =
      parts.contains("STAT") ? list_bitcode(parts["STAT"].substr(kProgramHeaderBytes)) : program;
  const bool is_domain = program.named_metadata["dx.shaderModel"].children.at(0).text == "\"ds\"";
  text += describe_signature("input", parts["ISG1"], true);
  text += describe_signature("output", parts["OSG1"], false);
  text += describe_signature("patch constant", parts["PSG1"], is_domain);
  text += describe_properties(program.named_metadata["dx.entryPoints"].children.at(4));
  for (const MetadataTree& table : program.named_metadata["dx.viewIdState"].children) {
    text += format("dependencies {}\n", table.text);
  }
  if (parts.contains("RDAT")) text += describe_runtime_data(parts["RDAT"]);
  if (const std::string& payloads = program.named_metadata["dx.dxrPayloadAnnotations"].text; !payloads.empty())
    text += format("payloads {}\n", payloads);
  text += describe_resources(reflection.named_metadata["dx.resources"]);
  text += describe_structs(reflection.named_metadata["dx.typeAnnotations"]);
  return text + program.code;
}

}  // namespace sheen::test
