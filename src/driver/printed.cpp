#include "sheen/printed.h"

#include <algorithm>

#include "instrument/log.h"
#include "instrument/observers.h"
#include "kernel/print.h"

namespace sheen {

Printed decode_printed(std::string_view formats, std::span<const std::byte> buffer) {
  const std::optional<std::vector<instrument::PrintFormat>> parsed = instrument::parse_print_formats(formats);
  if (!parsed) return {.error = "the list of formats is damaged"};
  std::vector<std::vector<ir::Scalar>> sites;
  for (const instrument::PrintFormat& site : *parsed) sites.push_back(site.scalars);
  std::vector<uint32_t> words(buffer.size() / sizeof(uint32_t));
  std::ranges::copy(buffer.first(words.size() * sizeof(uint32_t)), std::as_writable_bytes(std::span(words)).begin());

  const instrument::Log log = instrument::read_log(words, sites);
  Printed printed{.is_truncated = log.is_truncated};
  for (const instrument::LogRecord& record : log.records) {
    printed.calls.push_back(kernel::format_print({(*parsed)[record.site].text, sites[record.site]}, record.values));
  }
  if (log.is_damaged) printed.error = "the buffer was not written by this shader, or did not start as zeros";
  return printed;
}

}  // namespace sheen
