#include "base/format.h"
#include "describe.h"
#include "driver/option_table.h"
#include "driver/words.h"

namespace sheen::app {
namespace {

constexpr std::string_view kManualEnd = R"(.SH EXIT STATUS
0 on success, and 1 after an error.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Unless it is empty, messages have no colour by default.
.SH SEE ALSO
The manual, in share/doc/sheen where Sheen is installed.
)";

std::string roff_line(std::string_view text) {
  std::string line = "\\&";
  for (const char c : text) {
    switch (c) {
      case '-': line += "\\-"; break;
      case '\\': line += "\\e"; break;
      case '\'': line += "\\(aq"; break;
      default: line += c;
    }
  }
  return line + '\n';
}

}  // namespace

Preamble read_preamble() {
  Preamble preamble;
  const std::string help = driver::help_text();
  for (std::string_view rest = help; !rest.starts_with('\n');) {
    const std::string_view line = driver::take_word(rest, '\n');
    if (line.starts_with("Usage: ") || line.starts_with(' ')) {
      preamble.synopses.emplace_back(line.substr(line.find("sheen ")));
    } else {
      preamble.sentences.emplace_back(line);
    }
  }
  return preamble;
}

std::string manual_page() {
  std::string page =
      ".TH SHEEN 1 \"\" \"Sheen " SHEEN_VERSION "\"\n.nh\n.ad l\n.SH NAME\nsheen \\- " SHEEN_SUMMARY "\n";
  const Preamble preamble = read_preamble();
  page += ".SH SYNOPSIS\n.nf\n";
  for (const std::string& synopsis : preamble.synopses) page += roff_line(synopsis);
  page += ".fi\n.SH DESCRIPTION\n";
  for (const std::string& sentence : preamble.sentences) page += roff_line(sentence);
  page += ".SH OPTIONS\n";
  const driver::OptionInfo* previous = nullptr;
  for (const driver::OptionInfo& option : driver::option_table()) {
    if (!previous || previous->group != option.group) page += ".SS " + roff_line(driver::heading(option.group));
    const std::string usage = roff_line(driver::usage(option));
    page += option.help.empty() ? usage + ".br\n" : format(".TP\n.B {}{}", usage, roff_line(option.help));
    previous = &option;
  }
  return page.append(kManualEnd);
}

}  // namespace sheen::app
