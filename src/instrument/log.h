// A log is a buffer that threads append records to, for `printf` and for traces. docs/passes.md has its layout.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/types.h"

namespace sheen::instrument {

inline constexpr uint32_t kLogHeaderBytes = 8;
inline constexpr uint32_t kSmallestLog = 64;
inline constexpr uint32_t kLargestLog = 1 << 30;

struct LogRecord {
  uint32_t site = 0;
  std::vector<uint64_t> values;  // An integer's bits, or a float as a double's.
};

struct Log {
  std::vector<LogRecord> records;
  bool is_truncated = false;
  bool is_damaged = false;  // Something after `records` is not a record of these sites.
};

// `sites` has the types of each site's values. Any words are safe.
Log read_log(std::span<const uint32_t> words, std::span<const std::vector<ir::Scalar>> sites);

}  // namespace sheen::instrument
