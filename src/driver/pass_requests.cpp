// Passes as a command line names them: finding one, reading its options, and describing them all.
#include <algorithm>
#include <charconv>
#include <optional>

#include "base/spelling.h"
#include "driver/pass_table.h"
#include "driver/words.h"

namespace sheen::driver {
namespace {

template <class Number>
std::optional<Number> whole_number(std::string_view text) {
  Number number{};
  const std::from_chars_result result = std::from_chars(text.data(), text.data() + text.size(), number);
  if (result.ec != std::errc{} || result.ptr != text.data() + text.size()) return std::nullopt;
  return number;
}

// What the value should have been, or nothing.
std::string_view unmet_kind(PassOption::Kind kind, std::string_view value) {
  switch (kind) {
    case PassOption::Kind::Flag: return value == "0" || value == "1" ? "" : "0 or 1";
    case PassOption::Kind::Count: return whole_number<uint32_t>(value) ? "" : "a whole number below 2^32";
    case PassOption::Kind::Real: return whole_number<float>(value) ? "" : "a number";
    case PassOption::Kind::Text: return "";
  }
  return "";
}

void append_listed(std::string& list, std::string_view word) { list.append(list.empty() ? "" : ", ").append(word); }

std::string stage_names(Flags<ir::Stage> stages) {
  std::string names;
  for (size_t i = 0; i < std::size(ir::kStages); ++i) {
    if (stages.has(static_cast<ir::Stage>(i))) append_listed(names, ir::kStages[i].name);
  }
  return names;
}

}  // namespace

std::string_view PassRun::text(std::string_view option) const {
  const std::span<const PassOption> options = request.pass->options;
  const size_t index = std::ranges::find(options, option, &PassOption::name) - options.begin();
  assert(index < options.size());
  return index < request.values.size() ? request.values[index] : options[index].by_default;
}

uint32_t PassRun::count(std::string_view option) const { return whole_number<uint32_t>(text(option)).value_or(0); }

float PassRun::real(std::string_view option) const { return whole_number<float>(text(option)).value_or(0); }

const PassInfo* find_pass(std::string_view name) {
  for (const PassInfo& pass : pass_table()) {
    if (name == pass.name || (name == pass.dxopt_name && !name.empty())) return &pass;
  }
  return nullptr;
}

PassRequest parse_pass_request(const PassInfo& pass, std::string_view text, Diagnostics& diagnostics) {
  PassRequest request{&pass, std::string(text)};
  std::string known;
  for (const PassOption& option : pass.options) {
    request.values.emplace_back(option.by_default);
    append_listed(known, option.name);
  }
  const std::string_view pass_name = take_word(text, ',');
  while (!text.empty()) {
    std::string_view value = take_word(text, ',');
    const bool has_value = value.find('=') != std::string_view::npos;
    const std::string_view name = take_word(value, '=');
    const auto option = std::ranges::find(pass.options, name, &PassOption::name);
    if (option == pass.options.end()) {
      diagnostics.error({}, "the pass '{}' has no option '{}'; it takes {}", pass_name, name,
                        known.empty() ? "none" : known);
      continue;
    }
    if (!has_value && option->kind == PassOption::Kind::Flag) value = "1";
    if (const std::string_view wanted = unmet_kind(option->kind, value); !wanted.empty()) {
      diagnostics.error({}, "the option '{}' of '{}' takes {}, not '{}'", name, pass_name, wanted, value);
    }
    request.values[option - pass.options.begin()] = value;
  }
  return request;
}

bool check_stages(const PassInfo& pass, const ir::Module& module, Diagnostics& diagnostics) {
  const auto fits = [&](const ir::EntryPoint& entry) { return pass.stages.has(entry.stage); };
  if (pass.stages.empty() || std::ranges::any_of(module.entry_points, fits)) return true;
  const ir::Stage stage = module.profile.stage;
  diagnostics.error({}, "the pass '{}' is for {} shaders, and {}", pass.name, stage_names(pass.stages),
                    stage == ir::Stage::Library ? "this library has none"
                                                : format("the stage of this one is {}", ir::info(stage).name));
  return false;
}

std::string suggest_pass(std::string_view name, std::string_view prefix) {
  Nearest nearest(name);
  for (const PassInfo& pass : pass_table()) {
    nearest.consider(pass.name);
    nearest.consider(pass.dxopt_name);
  }
  return nearest.word().empty() ? "; sheen opt --list names them all" : nearest.hint(prefix);
}

std::string pass_list_text() {
  // By PassGroup.
  constexpr std::string_view kTitles[] = {"Rewriting passes", "Observing passes", "The compiler's own passes"};
  std::string text;
  const auto add_line = [&](const std::string& left, std::string_view right) {
    text += right.empty() ? left + '\n' : format("{:33} {}\n", left, right);
  };
  const PassInfo* previous = nullptr;
  for (const PassInfo& pass : pass_table()) {
    if (previous == nullptr || previous->group != pass.group) {
      text += format("{}{}:\n", previous == nullptr ? "" : "\n", kTitles[static_cast<size_t>(pass.group)]);
    }
    previous = &pass;
    add_line(format("  -{}", pass.name), pass.help);
    if (!pass.dxopt_name.empty()) add_line("", format("In dxopt: -{}", pass.dxopt_name));
    if (!pass.stages.empty()) add_line("", format("Stages: {}", stage_names(pass.stages)));
    for (const PassOption& option : pass.options) {
      add_line(format("      ,{}={}", option.name, option.by_default), option.help);
    }
  }
  return text;
}

}  // namespace sheen::driver
