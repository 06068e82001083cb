// The sizes that DXIL's two data layouts give a module's types.
#pragma once

#include <cstdint>
#include <string_view>

#include "dxil/bitcode/module.h"

namespace sheen::dxil::bitcode {

inline constexpr std::string_view kTriple = "dxil-ms-dx";
inline constexpr std::string_view kMinimumPrecisionLayout =
    "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64";
inline constexpr std::string_view kNative16BitLayout =
    "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64";

inline constexpr uint32_t kGroupSharedSpace = 3;

class Sizes {
 public:
  struct Extent {
    uint32_t size = 0;
    uint32_t alignment = 0;
  };

  explicit Sizes(const Module& module)
      : module_(module), extents_(module.types.size()), has_native_16bit_(module.data_layout == kNative16BitLayout) {}

  bool has_native_16bit() const { return has_native_16bit_; }
  Extent operator[](TypeId id);

 private:
  Extent measure(const Type& type);

  const Module& module_;
  Table<TypeId, Extent> extents_;
  bool has_native_16bit_;
};

}  // namespace sheen::dxil::bitcode
