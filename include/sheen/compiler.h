// Compiles many shaders, and does only once the work that they have in common.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "sheen/compile.h"
#include "sheen/export.h"

namespace sheen {
namespace driver {
class SharedWork;
}

// For one thread at a time: give each thread its own. It keeps some tens of megabytes, however many shaders it sees.
class SHEEN_API Compiler {
 public:
  struct Savings {
    uint64_t tokens = 0;   // That were not parsed and checked again.
    uint64_t objects = 0;  // That were not written again, as the same program had been.
  };

  Compiler();
  Compiler(Compiler&& other) noexcept;
  Compiler& operator=(Compiler&& other) noexcept;
  ~Compiler();

  // Gives exactly what `sheen::compile` would. Every call reads its files anew, so they may change in between.
  CompileResult compile(std::span<const std::string_view> arguments, FileSource& files);

  const Savings& savings() const;

 private:
  std::unique_ptr<driver::SharedWork> shared_;
};

}  // namespace sheen
