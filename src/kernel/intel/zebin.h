// The ELF files that ocloc writes: "zebin", which Intel's drivers load.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheen::kernel::intel {

bool is_elf(std::string_view bytes);

// Whatever does not lie within the bytes is left out.
class Zebin {
 public:
  explicit Zebin(std::string_view bytes);

  // Empty if there is none.
  std::string_view section(std::string_view name) const;
  std::string_view code_of(std::string_view kernel) const { return section(".text." + std::string(kernel)); }
  std::string_view spirv() const;
  uint32_t simd_size() const;  // Of its first kernel.
  bool defines(std::string_view symbol) const;
  // Apart from those that the driver defines.
  std::vector<std::string_view> undefined_symbols() const;
  // The whole file, with other contents in a section that it has.
  std::string with_section(std::string_view name, std::string_view contents) const;
  // Likewise, with a section that it lacked.
  std::string with_spirv(std::string_view module) const;

 private:
  struct Section {
    std::string_view name;
    std::string_view contents;
    uint64_t header;  // Its place in the file.
  };
  struct Symbol {
    std::string_view name;
    bool is_defined;
  };

  std::string_view bytes_;
  std::vector<Section> sections_;
  std::vector<Symbol> symbols_;
};

// Ray queries need the driver to pass the address of the ray units' settings. ocloc 22.43 compiles code that reads it,
// but asks for it only in its older format, which lists "patch tokens".
bool asks_for_ray_globals(const Zebin& binary);
// `older` is the same kernel in that format. Nothing if it does not ask either.
std::optional<std::string> add_ray_globals(const Zebin& binary, const Zebin& older);

}  // namespace sheen::kernel::intel
