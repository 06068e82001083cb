#include "instrument/log.h"

#include <algorithm>
#include <bit>

#include "instrument/inserter.h"

namespace sheen::instrument {
namespace {

// False if the words run out.
bool take_values(std::span<const uint32_t>& words, std::span<const ir::Scalar> scalars, std::vector<uint64_t>& values) {
  for (const ir::Scalar scalar : scalars) {
    const bool is_wide = ir::info(scalar).bits == 64;
    const size_t count = is_wide ? 2 : 1;
    if (words.size() < count) return false;
    uint64_t bits = words[0] | (is_wide ? uint64_t{words[1]} << 32 : 0);
    if (ir::info(scalar).is_float && !is_wide) bits = std::bit_cast<uint64_t>(double{std::bit_cast<float>(words[0])});
    values.push_back(bits);
    words = words.subspan(count);
  }
  return true;
}

}  // namespace

Log read_log(std::span<const uint32_t> words, std::span<const std::vector<ir::Scalar>> sites) {
  constexpr size_t kHeaderWords = kLogHeaderBytes / kWordBytes;
  if (words.size() < kHeaderWords) return {.is_damaged = true};
  const size_t used = words[0] / kWordBytes;
  Log log{.is_truncated = words[1] != 0 || used > words.size() - kHeaderWords};
  words = words.subspan(kHeaderWords, std::min(used, words.size() - kHeaderWords));
  while (!words.empty()) {
    LogRecord record{words[0] - 1};
    words = words.subspan(1);
    if (record.site >= sites.size() || !take_values(words, sites[record.site], record.values)) {
      log.is_damaged = !log.is_truncated;  // A record that did not fit leaves zeros.
      break;
    }
    log.records.push_back(std::move(record));
  }
  return log;
}

}  // namespace sheen::instrument
