// What each -W option and each pragma does to the warnings.
#include <algorithm>

#include "base/diagnostics.h"

namespace sheen {
namespace {

constexpr WarningInfo kWarnings[] = {
#define WARNING(id, name, severity) {name, Severity::severity},
#include "base/warnings.def"
#undef WARNING
};

struct Membership {
  std::string_view group;
  std::string_view member;  // A warning's name, or another group's.
};

constexpr Membership kMemberships[] = {
    {"all", "most"},
    {"all", "parentheses"},
    {"all", "switch"},
    {"all", "switch-bool"},
    {"attributes", "ignored-attributes"},
    {"attributes", "unknown-attributes"},
    {"conversion", "constant-conversion"},
    {"conversion", "literal-conversion"},
    {"constant-conversion", "bitfield-constant-conversion"},
    {"hlsl-202x-extensions", "hlsl-groupshared-202x"},
    {"most", "return-type"},
    {"most", "unknown-pragmas"},
    {"most", "unused"},
    {"parentheses", "bitwise-op-parentheses"},
    {"parentheses", "dangling-else"},
    {"parentheses", "logical-op-parentheses"},
    {"parentheses", "shift-op-parentheses"},
    {"payload-access-qualifier", "payload-access-call"},
    {"payload-access-qualifier", "payload-access-perf"},
    {"payload-access-qualifier", "payload-access-shader"},
    {"payload-access-qualifier", "payload-access-trace"},
    {"pragmas", "ignored-pragmas"},
    {"pragmas", "unknown-pragmas"},
    {"unused", "unused-value"},
    {"unused", "unused-variable"},
    {"unused-value", "unused-comparison"},
};

bool is_within(std::string_view name, std::string_view group) {
  return name == group || std::ranges::any_of(kMemberships, [&](const Membership& row) {
           return row.member == name && is_within(row.group, group);
         });
}

// Calls `change` on the setting of each warning that a name or a group stands for.
template <class Change>
void change_group(WarningPolicy& policy, std::string_view group, Change change) {
  for (size_t i = 0; i < std::size(kWarnings) && !group.empty(); ++i) {
    if (is_within(kWarnings[i].name, group)) change(policy.settings[i]);
  }
}

// Turning a warning on does not make an error of it milder.
void assign(WarningPolicy::Setting& setting, Severity severity, bool is_exempt) {
  if (severity == Severity::Warning && setting.severity == Severity::Error) severity = Severity::Error;
  setting = {severity, is_exempt, true};
}

}  // namespace

const WarningInfo& info(Warning kind) { return kWarnings[static_cast<size_t>(kind)]; }

WarningPolicy::WarningPolicy() {
  settings.reserve(std::size(kWarnings));
  for (const WarningInfo& row : kWarnings) settings.push_back({row.by_default});
  for (const Warning kind : {Warning::PragmaMessage, Warning::Remark})
    settings[static_cast<size_t>(kind)].is_exempt = true;
}

void WarningPolicy::apply_option(std::string_view word) {
  const bool is_off = word.starts_with("no-");
  if (is_off) word.remove_prefix(3);
  if (word == "error") {
    as_errors |= !is_off;  // In DXC, -Wno-error does not undo -WX.
  } else if (word == "everything") {
    for (Setting& setting : settings) {
      if (is_off || !setting.was_chosen) assign(setting, is_off ? Severity::Ignored : Severity::Warning, false);
    }
  } else if (word.starts_with("error=") || word.starts_with("error-")) {
    change_group(*this, word.substr(6), [&](Setting& setting) {
      setting = {is_off ? std::min(setting.severity, Severity::Warning) : Severity::Error, is_off, true};
    });
  } else {
    change_group(*this, word,
                 [&](Setting& setting) { assign(setting, is_off ? Severity::Ignored : Severity::Warning, false); });
  }
}

void WarningPolicy::apply_pragma(std::string_view name, Severity severity) {
  change_group(*this, name, [&](Setting& setting) { assign(setting, severity, true); });
}

Severity WarningPolicy::severity_of(Warning kind) const {
  const Setting& setting = settings[static_cast<size_t>(kind)];
  if (setting.severity != Severity::Warning) return setting.severity;
  if (is_silent) return Severity::Ignored;
  return as_errors && !setting.is_exempt ? Severity::Error : Severity::Warning;
}

}  // namespace sheen
