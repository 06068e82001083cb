#include "dxil/root_signatures.h"

#include <algorithm>

#include "dxil/container/container.h"
#include "dxil/read.h"
#include "dxil/read/container.h"
#include "dxil/root_signature/root_signature.h"
#include "dxil/root_signature/rules.h"
#include "ir/tools_space.h"

namespace sheen::dxil {
namespace {

constexpr std::string_view kRootSignaturePart = "RTS0";

std::string container_of(std::span<const Part> parts, bool is_signed = true) {
  const Bytes bytes = assemble(parts, is_signed);
  return {bytes.begin(), bytes.end()};
}

Input root_signature_in(const Container& container, Diagnostics& diagnostics) {
  const std::optional<Input> part = container.find(kRootSignaturePart);
  if (!part) diagnostics.fatal({}, "the container has no root signature");
  return *part;
}

// From PSV0, which has no names.
std::vector<UsedRegisters> used_registers(const Input& state, Arena& names) {
  constexpr std::string_view kClassOfType = "-sbtttuuuu";
  constexpr Flags<uint32_t> kTypesInTables{3U, 6U, 9U};  // Typed views, and those with a counter.
  size_t offset = size_t{state.word(0)} + 4;
  const uint32_t count = state.word(offset);
  const uint32_t stride = count == 0 ? 0 : std::max(state.word(offset + 4), 16U);
  offset += 8;
  std::vector<UsedRegisters> used;
  for (uint32_t i = 0; i < count; ++i, offset += stride) {
    const uint32_t type = state.word(offset);
    if (type == 0 || type >= kClassOfType.size()) state.fail(offset, "there is no type of resource {}", type);
    const uint32_t first = state.word(offset + 8);
    const uint32_t last = state.word(offset + 12);
    used.push_back({names.copy_text(format("{}{}", kClassOfType[type], first)),
                    {},
                    kClassOfType[type],
                    state.word(offset + 4),
                    first,
                    last == UINT32_MAX ? RootClause::kUnbounded : last - first + 1,
                    kTypesInTables.has(type)});
  }
  return used;
}

}  // namespace

std::string compile_root_signature(std::string_view text, SourceLoc loc, uint32_t minor, Diagnostics& diagnostics) {
  const std::optional<RootSignature> signature = parse_root_signature(text, loc, minor, diagnostics);
  if (!signature) return {};
  const Part part{kRootSignaturePart, serialize(*signature)};
  return container_of({&part, 1});
}

std::string extract_root_signature(std::string_view shader, Diagnostics& diagnostics) {
  const Input contents = root_signature_in(Container(shader, diagnostics), diagnostics);
  // The validator refuses the descriptors that instrumentation adds, so one that has them is not signed.
  RootSignature signature = deserialize(contents);
  const bool binds_tools = std::erase_if(signature.parameters,
                                         [](const auto& parameter) { return parameter.space == ir::kToolsSpace; }) != 0;
  if (!check_rules(signature, diagnostics)) return {};
  const Part part = kept_part(kRootSignaturePart, contents.bytes());
  return container_of({&part, 1}, !binds_tools);
}

void verify_root_signature(std::string_view shader, std::string_view signature, Diagnostics& diagnostics) {
  const RootSignature read = deserialize(root_signature_in(Container(signature, diagnostics), diagnostics));
  const Container container(shader, diagnostics);
  const std::optional<Input> state = container.find("PSV0");
  if (!state) diagnostics.fatal({}, "only a single shader can be held to a root signature");
  const Input program = container.program();
  const uint32_t stage = program.word(0) >> 16;
  if (stage >= std::size(ir::kStages)) program.fail(0, "there is no stage {}", stage);
  Arena names;
  if (check_rules(read, diagnostics))
    check_bindings(read, static_cast<ir::Stage>(stage), used_registers(*state, names), diagnostics);
}

std::string replace_root_signature(std::string_view shader, std::string_view signature, Diagnostics& diagnostics) {
  const Container container(shader, diagnostics);
  container.check_digest(Severity::Error);
  verify_root_signature(shader, signature, diagnostics);
  if (diagnostics.has_errors()) return {};
  std::vector<Part> parts;
  for (const auto& [code, contents] : container.parts()) {
    if (code != kRootSignaturePart) parts.push_back(kept_part(code, contents.bytes()));
  }
  const Input added = root_signature_in(Container(signature, diagnostics), diagnostics);
  // Private data stays last, since it may have any size.
  parts.insert(std::ranges::find(parts, "PRIV", &Part::code), kept_part(kRootSignaturePart, added.bytes()));
  return container_of(parts, is_signed(shader));
}

}  // namespace sheen::dxil
