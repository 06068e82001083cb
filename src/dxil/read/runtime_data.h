// The tables of a library's RDAT part.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "dxil/read/input.h"

namespace sheen::dxil {

class RuntimeData {
 public:
  enum class Section : uint8_t { Strings = 1, Lists, Resources, Functions, Blobs, Subobjects };
  // The words of a function's row.
  enum FunctionField : uint8_t {
    kSymbol,
    kName,
    kResources,
    kCallees,
    kStage,
    kRayDataBytes,
    kAttributeBytes,
    kLowFeatures,
    kHighFeatures,
    kStages,
    kLeastModel,
  };

  explicit RuntimeData(const Input& part) : part_(part) {}

  Input section(Section type) const;  // Empty if there is none.
  std::vector<Input> rows(Section table) const;
  std::string_view text(uint32_t offset) const { return section(Section::Strings).text(offset); }
  std::vector<uint32_t> list(uint32_t index) const;

 private:
  Input part_;
};

}  // namespace sheen::dxil
