#include "run/results.h"

#include <cmath>

namespace sheen::run {
namespace {

constexpr size_t kMostMismatchesShown = 8;

uint64_t ulps_between(const Format& format, uint64_t a, uint64_t b) {
  const uint64_t sign = uint64_t{1} << (8 * format.size - 1);
  const uint64_t low = std::min(a & ~sign, b & ~sign);
  const uint64_t high = std::max(a & ~sign, b & ~sign);
  return (a & sign) == (b & sign) ? high - low : high + low;
}

bool matches(const Result& result, uint64_t actual_bits, uint64_t expected_bits) {
  if (actual_bits == expected_bits || result.rule == Rule::Exact) return actual_bits == expected_bits;
  const Format& format = result.actual->format;
  const double actual = real_value(format, actual_bits);
  const double expected = real_value(format, expected_bits);
  if (actual == expected) return true;
  if (std::isnan(actual) || std::isnan(expected)) return std::isnan(actual) && std::isnan(expected);

  // Halves always keep their denormals.
  const bool is_denormal = format.size > 2 && std::abs(expected) < (format.size == 4 ? FLT_MIN : DBL_MIN);
  const bool is_flushed = is_denormal && actual == 0 && std::signbit(actual) == std::signbit(expected);
  if (is_flushed && result.may_flush_denormals) return true;

  const double distance = std::abs(actual - expected);
  if (result.rule == Rule::Epsilon) return distance < result.epsilon;
  if (result.zero_tolerance > 0 && std::min(std::abs(actual), std::abs(expected)) <= result.zero_tolerance) {
    return distance <= result.zero_tolerance;
  }
  return ulps_between(format, actual_bits, expected_bits) <= result.ulps;
}

std::string element_name(const Buffer& buffer, size_t element) {
  return buffer.elements.size() == 1 ? buffer.name : format("{}[{}]", buffer.name, element);
}

std::string channel_name(const Buffer& buffer, size_t element, size_t index) {
  std::string name = format("{}[{}]", element_name(buffer, element), index);
  const size_t texel = index / buffer.channels;
  if (!buffer.extent || texel >= uint64_t{buffer.extent->width} * buffer.extent->height) return name;
  return format("{}, {} of texel ({}, {})", name, "rgba"[index % buffer.channels], texel % buffer.extent->width,
                texel / buffer.extent->width);
}

std::string size_text(const Buffer& buffer) {
  const std::string times = buffer.elements.size() == 1 ? "" : format("{} times ", buffer.elements.size());
  return format("'{}' has {}{} bytes", buffer.name, times, buffer.size());
}

}  // namespace

bool check_result(const Result& result, Diagnostics& diagnostics) {
  const Buffer& actual = *result.actual;
  const Buffer& expected = *result.expected;
  if (actual.size() != expected.size() || actual.elements.size() != expected.elements.size()) {
    diagnostics.error(result.loc, "'{}' does not hold: {}, but {}", result.name, size_text(actual),
                      size_text(expected));
    return false;
  }

  const Format& format = actual.format;
  const Format& wanted_format = expected.format.size == format.size ? expected.format : format;
  size_t mismatch_count = 0;
  std::vector<std::string> shown;
  for (size_t element = 0; element < actual.elements.size(); ++element) {
    for (size_t i = 0; i < actual.size() / format.size; ++i) {
      const uint64_t found = channel_at(actual.elements[element], format, i);
      const uint64_t wanted = channel_at(expected.elements[element], format, i);
      if (matches(result, found, wanted) || ++mismatch_count > kMostMismatchesShown) continue;
      shown.push_back(sheen::format("{}: expected {}, actual {}", channel_name(actual, element, i),
                                    channel_text(wanted_format, wanted), channel_text(format, found)));
    }
    if (!expected.states_counters || actual.counters[element] == expected.counters[element]) continue;
    if (++mismatch_count > kMostMismatchesShown) continue;
    shown.push_back(sheen::format("the counter of {}: expected {}, actual {}", element_name(actual, element),
                                  expected.counters[element], actual.counters[element]));
  }
  if (mismatch_count == 0) return true;

  diagnostics.error(result.loc, "'{}' does not hold at {}", result.name, shown[0]);
  for (size_t i = 1; i < shown.size(); ++i) diagnostics.note({}, "{}", shown[i]);
  if (mismatch_count > shown.size()) diagnostics.note({}, "and {} more", mismatch_count - shown.size());
  return false;
}

}  // namespace sheen::run
