// LLVM's code generator, set up for one instruction set.
#pragma once

#include <llvm-c/Error.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Types.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/diagnostics.h"
#include "kernel/cpu/options.h"

namespace sheen::kernel::cpu {

// Holds one of LLVM's references.
template <class Reference, auto kDispose>
struct Disposer {
  void operator()(Reference reference) const { kDispose(reference); }
};
template <class Reference, auto kDispose>
using Owned = std::unique_ptr<std::remove_pointer_t<Reference>, Disposer<Reference, kDispose>>;

// Makes LLVM's error, if there is one, a fatal one of ours.
void check(LLVMErrorRef error, Diagnostics& diagnostics);

struct IsaInfo {
  Isa isa;
  std::string_view name;
  std::string_view architecture;  // As a target triple begins.
  std::string_view feature;       // What a host must have.
  const char* processor;          // LLVM's name for the oldest that has it, which all code is tuned for.
  uint32_t lanes;                 // Of 32 bits, in a register.
  bool has_fma;
  // The suffixes of SLEEF's functions for 4, 8 and 16 lanes.
  std::string_view sleef[3];
};

class Machine {
 public:
  // With `runs_here`, an instruction set that this host lacks is an error.
  Machine(Isa isa, bool runs_here, Diagnostics& diagnostics);

  const IsaInfo& isa() const { return *isa_; }
  // Tidies the module, and gives its object file. In a hurry, the code is worse but the time is linear in its size.
  std::string compile(LLVMModuleRef module, bool is_hurried, Diagnostics& diagnostics) const;

 private:
  const IsaInfo* isa_;
  std::string triple_;
  std::string features_;
};

}  // namespace sheen::kernel::cpu
