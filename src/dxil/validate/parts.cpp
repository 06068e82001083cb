// The container around the program.
#include <algorithm>

#include "dxil/container/container.h"
#include "dxil/read/container.h"
#include "dxil/root_signatures.h"
#include "dxil/validate.h"
#include "dxil/validate/rules.h"

namespace sheen::dxil {
namespace {

constexpr std::string_view kPartsOfAny[] = {"SFI0", "HASH", "DXIL", "ILDB", "ILDN", "STAT", "RDEF", "PRIV"};
constexpr std::string_view kPartsOfShaders[] = {"ISG1", "OSG1", "PSG1", "PSV0", "RTS0"};
constexpr std::string_view kPartsOfLibraries[] = {"VERS", "RDAT"};

std::string reassembled(const Container& container, bool is_signed, std::span<const std::string_view> wanted = {}) {
  std::vector<Part> parts;
  for (const auto& [code, contents] : container.parts()) {
    if (wanted.empty() || std::ranges::count(wanted, code) != 0) parts.push_back(kept_part(code, contents.bytes()));
  }
  const Bytes bytes = assemble(parts, is_signed);
  return {bytes.begin(), bytes.end()};
}

void check_layout(std::string_view bytes, const Container& container, Diagnostics& diagnostics) {
  constexpr size_t kAfterDigest = 20;
  const std::vector<Container::Part>& parts = container.parts();
  if (parts.size() > std::size(kPartsOfAny) + std::size(kPartsOfShaders))
    diagnostics.fatal({}, "the container has too many parts");
  for (const auto& [code, contents] : parts) {
    if (std::ranges::count(parts, code, &Container::Part::code) != 1) contents.fail(0, "there are two of it");
  }
  if (reassembled(container, false).substr(kAfterDigest) != bytes.substr(kAfterDigest))
    diagnostics.fatal({}, "the container must be of version 1.0, and its parts must fill it, in order");
}

// The header repeats what the module says.
Program checked_program(const Input& part) {
  constexpr size_t kBeforeModule = 12;
  const Input bitcode = bitcode_of(part);
  Program program = read_program(bitcode);
  if (kBeforeModule + size_t{4} * bitcode.word(kBeforeModule - 4) != bitcode.size())
    bitcode.fail(0, "something follows the module");
  std::vector<uint32_t> words(bitcode.size() / 4);
  bitcode.bytes().copy(reinterpret_cast<char*>(words.data()), bitcode.size());
  if (program_part(declared_profile(program), words) != kept_part("", part.bytes()).contents)
    part.fail(0, "its header does not agree with its module");
  return program;
}

void check_compiler_version(const Input& part) {
  constexpr size_t kHeaderBytes = 16;
  const size_t size = part.word(kHeaderBytes - 4);
  const std::string_view strings = part.slice(kHeaderBytes, size, "its text").bytes();
  const std::string_view padding = part.bytes().substr(kHeaderBytes + size);
  if (part.size() != round_up(kHeaderBytes + size, 4) || padding.find_first_not_of('\0') != std::string_view::npos ||
      (size != 0 && (!strings.ends_with('\0') || std::ranges::count(strings, '\0') > 2))) {
    part.fail(0, "it should have two strings, and zeros after them");
  }
}

}  // namespace

std::string check_form(std::string_view bytes, Diagnostics& diagnostics) {
  constexpr size_t kHashBytes = 20;
  constexpr std::string_view kWrittenAgain[] = {"RDAT", "DXIL"};
  const Container container(bytes, diagnostics);
  check_layout(bytes, container, diagnostics);
  const std::optional<Input> code = container.find("DXIL");
  if (!code) diagnostics.fatal({}, "the container has no DXIL part");
  const Program program = checked_program(*code);
  const bool is_library = declared_profile(program).stage == ir::Stage::Library;
  for (const auto& [name, part] : container.parts()) {
    const auto is_among = [name = name](std::span<const std::string_view> names) {
      return std::ranges::count(names, name) != 0;
    };
    if (!is_among(kPartsOfAny) && !(is_library ? is_among(kPartsOfLibraries) : is_among(kPartsOfShaders)))
      part.fail(0, "a {} has no such part", is_library ? "library" : "shader");
    if (name == "HASH" && part.size() != kHashBytes) part.fail(0, "it should have {} bytes", kHashBytes);
    if (name == "VERS") check_compiler_version(part);
    if (name != "ILDB") continue;
    checked_program(part);
    if (part.word(0) != code->word(0)) part.fail(0, "it is for another profile");
  }
  validation::check_module(program);
  return reassembled(container, false, kWrittenAgain);
}

std::string check_root_signature_alone(std::string_view bytes, Diagnostics& diagnostics) {
  const Container container(bytes, diagnostics);
  check_layout(bytes, container, diagnostics);
  if (container.parts().size() == 1) return extract_root_signature(bytes, diagnostics);
  verify_root_signature(bytes, bytes, diagnostics);
  return std::string(bytes);
}

std::string signed_copy(std::string_view bytes, Diagnostics& diagnostics) {
  return reassembled(Container(bytes, diagnostics), true);
}

}  // namespace sheen::dxil
