// Reads any compiler's DXIL container. Damage is an error that names the part and the offset.
#pragma once

#include <string>
#include <string_view>

#include "base/diagnostics.h"
#include "dxil/write.h"
#include "ir/module.h"

namespace sheen::dxil {

constexpr bool is_container(std::string_view bytes) { return bytes.starts_with("DXBC"); }

constexpr bool is_signed(std::string_view container) {
  return container.substr(4, 16).find_first_not_of('\0') != std::string_view::npos;
}

enum class LiftFor : uint8_t {
  AnyTarget,  // What only DXIL can say becomes the nearest thing that every target has.
  Dxil,
  Validator,  // As for DXIL, but nothing folds away: a container must declare what even its dead code uses.
};

// Fills an empty module, which is then ready for `driver::optimize`. Debug locations name files that are added to
// `sources`, and whose text lives in `source_texts`. Errors are fatal.
void lift(std::string_view container, ir::Module& module, SourceMap& sources, Arena& source_texts,
          Diagnostics& diagnostics, LiftFor purpose = LiftFor::AnyTarget);

// What `dxc -dumpbin` prints. Errors are fatal.
std::string listing(std::string_view container, Diagnostics& diagnostics);

}  // namespace sheen::dxil
