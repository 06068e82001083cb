// The parts of a container, and the modules in them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "dxil/read/program.h"

namespace sheen::dxil {

class Container {
 public:
  struct Part {
    std::string_view code;
    Input contents;
  };

  Container(std::string_view bytes, Diagnostics& diagnostics);

  const std::vector<Part>& parts() const { return parts_; }
  std::optional<Input> find(std::string_view code) const;
  // The part with the code: ILDB, which has debug information too, or else DXIL.
  Input program() const;
  // The module of the STAT part, which has the names that the program leaves out.
  std::optional<Program> reflection() const;
  // Reports it if the container was signed, and has changed since.
  void check_digest(Severity severity) const;

 private:
  Input whole_;
  std::vector<Part> parts_;
};

// Of a DXIL, ILDB or STAT part.
Input bitcode_of(const Input& part);

}  // namespace sheen::dxil
