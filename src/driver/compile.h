// A compile whose last step is the caller's: how sheen-run brings LLVM, which the compiler itself does not link.
#pragma once

#include "base/diagnostics.h"
#include "driver/options.h"
#include "driver/probe.h"
#include "sheen/compile.h"

namespace sheen::driver {

// What -Fo and -Fh write.
struct KernelFiles {
  std::string object;
  std::string header;
};

class KernelBackEnd {
 public:
  virtual ~KernelBackEnd() = default;
  virtual Target target() const { return Target::Cpu; }
  // Is given the optimised module under that target, and may move it away.
  virtual KernelFiles finish(ir::Module& module, const Options& options, Diagnostics& diagnostics) = 0;
};

// As sheen::compile does.
CompileResult compile(std::span<const std::string_view> arguments, FileSource& files, KernelBackEnd& back_end);

class SharedWork;

// As sheen::compile does, unless it fails: then its messages may differ.
CompileResult compile(std::span<const std::string_view> arguments, FileSource& files, SharedWork& shared);

// What a program may have beyond the compiler itself.
struct Extras {
  KernelBackEnd* back_end = nullptr;
  std::string (*list_spirv)(std::string_view module, Diagnostics& diagnostics) = nullptr;
  bool (*shows_color)() = nullptr;  // Asked only if there is something to show.
  Probe* probe = nullptr;
  SharedWork* shared = nullptr;
  bool is_validating = false;  // The input is a container, which is written again only to see what it should declare.
};

CompileResult compile(std::span<const std::string_view> arguments, FileSource& files, const Extras& extras);

// Likewise, but as dxc's command line: where no output is named, the text has a listing.
CompileResult compile_command(std::span<const std::string_view> arguments, FileSource& files,
                              const Extras& extras = {});

}  // namespace sheen::driver
