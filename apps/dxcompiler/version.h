#pragma once

#include "dxcompiler/abi/dxc.h"
#include "dxcompiler/callers_heap.h"
#include "dxcompiler/object.h"
#include "sheen/container.h"

namespace sheen::com {

// Callers choose a Shader Model by the number, and key their caches on the rest.
CompilerVersion own_version();

// The base of a class that also tells a compiler's version.
template <class... Interfaces>
class Versioned : public Object<Interfaces..., IDxcVersionInfo2, IDxcVersionInfo3> {
 public:
  explicit Versioned(CompilerVersion version = own_version()) : version_(std::move(version)) {}

  HResult COM_CALL GetVersion(uint32_t* major, uint32_t* minor) final {
    if (!major || !minor) return kInvalidArgument;
    *major = version_.major;
    return give(minor, version_.minor);
  }
  HResult COM_CALL GetFlags(uint32_t* flags) final { return flags ? give(flags, version_.flags) : kInvalidArgument; }
  HResult COM_CALL GetCommitInfo(uint32_t* count, char** hash) final {
    if (!count || !hash) return kInvalidArgument;
    *count = version_.commit_count;
    return guarded(hash, [&] { return give(hash, task_string(version_.commit)); });
  }
  HResult COM_CALL GetCustomVersionString(char** version) final {
    return guarded(version, [&] { return give(version, task_string(version_.name)); });
  }

 private:
  CompilerVersion version_;
};

}  // namespace sheen::com
