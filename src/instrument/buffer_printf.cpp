// `printf` for targets that have none: each call appends its values to a log, and the formats go to the host as text.
#include <algorithm>
#include <charconv>

#include "base/lines.h"
#include "instrument/inserter.h"
#include "instrument/log.h"
#include "instrument/observers.h"

namespace sheen::instrument {
namespace {

using ir::Op;
using ir::ValueId;

constexpr std::string_view kPrintPrefix = "Print#";

std::string escaped(std::string_view text) {
  std::string line;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    line += byte < ' ' || c == '\\' ? format("\\{:02x}", byte) : std::string(1, c);
  }
  return line;
}

std::optional<std::string> unescaped(std::string_view line) {
  std::string text;
  for (size_t i = 0; i < line.size(); ++i) {
    auto byte = static_cast<uint8_t>(line[i]);
    if (byte == '\\') {
      const std::string_view digits = line.substr(i + 1, 2);
      if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr - digits.data() != 2) return {};
      i += 2;
    }
    text += static_cast<char>(byte);
  }
  return text;
}

// From what follows `Print#N:`.
std::optional<PrintFormat> parse_print_format(std::string_view line) {
  PrintFormat parsed;
  while (!line.starts_with(':')) {
    const size_t end = line.find_first_of(",:");
    const auto* scalar = std::ranges::find(ir::kScalars, line.substr(0, end), &ir::ScalarInfo::name);
    if (end == std::string_view::npos || scalar == std::end(ir::kScalars)) return std::nullopt;
    parsed.scalars.push_back(static_cast<ir::Scalar>(scalar - ir::kScalars));
    line.remove_prefix(line[end] == ',' ? end + 1 : end);
  }
  const std::optional<std::string> text = unescaped(line.substr(1));
  if (!text) return std::nullopt;
  parsed.text = *text;
  return parsed;
}

class PrintWriter final : public Inserter {
 public:
  PrintWriter(ir::Module& module, ir::Function& function, uint32_t bytes, std::vector<std::string>& formats,
              Diagnostics& diagnostics)
      : Inserter(module, function, tools_uav(module)), bytes_(bytes), formats_(formats), diagnostics_(diagnostics) {}

 private:
  void before(ValueId id, const ir::Instruction& it) override {
    if (it.op != Op::Print) return;
    ir::ValueList words;
    std::string scalars;
    for (const ValueId argument : it.operands().subspan(1)) {
      if (!old_type(argument).is_numeric()) {
        diagnostics_.fatal(module_.source_loc(it.location), "printf takes scalars and vectors only");
      }
      for (const ValueId leaf : leaves_of(copies_[argument])) {
        append_words(words, leaf);
        scalars.append(scalars.empty() ? "" : ",").append(ir::info(old_type(argument).scalar).name);
      }
    }
    const std::string line = format("{}:{}", scalars, escaped(module_.strings[module_.bits(it[0]).value_or(0)]));
    const auto site = static_cast<uint32_t>(std::ranges::find(formats_, line) - formats_.begin());
    if (site == formats_.size()) formats_.push_back(line);
    append_record(0, bytes_, site, words);
    function_.code[id] = {};
  }

  uint32_t bytes_;
  std::vector<std::string>& formats_;
  Diagnostics& diagnostics_;
};

}  // namespace

std::string buffer_printf(ir::Module& module, uint32_t buffer_bytes, Diagnostics& diagnostics) {
  if (buffer_bytes < kSmallestLog || buffer_bytes > kLargestLog || buffer_bytes % kWordBytes != 0) {
    diagnostics.fatal({}, "UAVSize must be a multiple of 4 from {} to {}, not {}", kSmallestLog, kLargestLog,
                      buffer_bytes);
  }
  std::vector<std::string> formats;
  for (ir::Function& function : module.functions) {
    if (std::ranges::count(function.code.instructions, Op::Print, &ir::Instruction::op) == 0) continue;
    PrintWriter(module, function, buffer_bytes, formats, diagnostics).run();
  }
  std::string text;
  for (size_t i = 0; i < formats.size(); ++i) text += format("{}{}:{}\n", kPrintPrefix, i + 1, formats[i]);
  return text;
}

std::optional<std::vector<PrintFormat>> parse_print_formats(std::string_view text) {
  std::vector<PrintFormat> formats;
  for (std::string_view line : lines_of(text)) {
    if (!line.starts_with(kPrintPrefix)) continue;
    const std::string start = format("{}{}:", kPrintPrefix, formats.size() + 1);
    std::optional<PrintFormat> parsed =
        line.starts_with(start) ? parse_print_format(line.substr(start.size())) : std::nullopt;
    if (!parsed) return std::nullopt;
    formats.push_back(std::move(*parsed));
  }
  return formats;
}

}  // namespace sheen::instrument
