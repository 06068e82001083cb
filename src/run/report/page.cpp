// A profile as HTML.
#include <algorithm>
#include <utility>

#include "base/format.h"
#include "run/report/profile.h"

namespace sheen::run {
namespace {

constexpr std::string_view kPageHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --page: #fff; --text: #1c2128; --faint: #636c76; --rule: #d5dae0; --band: #f4f6f8;
  --work: #f6a45c; --lanes: #a9cdf5; --heat: 246 140 50; --unrun: #fde7ea; --warn: #b3202e; }
@media (prefers-color-scheme: dark) { :root { --page: #14171c; --text: #e2e6ea; --faint: #98a2ad; --rule: #333a43;
  --band: #1d222a; --work: #a3540f; --lanes: #274e7d; --heat: 220 110 20; --unrun: #3a1c22; --warn: #ff9aa2; } }
body { margin: 0 auto; padding: 1.5rem; max-width: 80rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; }
h1 { margin: 0; font-size: 1.5rem; } h2 { margin: 2rem 0 .5rem; font-size: 1.1rem; }
h1, h2 { overflow-wrap: anywhere; }
p, dl { margin: .4rem 0; color: var(--faint); }
dl { display: grid; grid-template-columns: auto 1fr; gap: 0 1rem; } dt { color: var(--text); font-weight: 600; }
dd { margin: 0; }
.frame { overflow-x: auto; border: 1px solid var(--rule); border-radius: 6px; }
table { width: 100%; border-collapse: collapse; font: 13px/1.6 ui-monospace, "DejaVu Sans Mono", Consolas, monospace; }
th, td { padding: 0 .7em; text-align: right; vertical-align: top; white-space: pre; }
th { padding-block: .3em; background: var(--band); border-bottom: 1px solid var(--rule); }
th:last-child, td:last-child { width: 100%; text-align: left; white-space: pre-wrap; overflow-wrap: anywhere;
  min-width: 20em; tab-size: 4; border-left: 1px solid var(--rule); }
td:last-child { background: rgb(var(--heat) / var(--glow, 0)); }
td a, .idle, .gap { color: var(--faint); }
td a { text-decoration: none; } td a:hover, .hot a { text-decoration: underline; }
.work, .lanes { min-width: 5em;
  background: linear-gradient(var(--bar) 0 0) 0 .2em / var(--share) 1.2em no-repeat; }
.work { --bar: var(--work); } .lanes { --bar: var(--lanes); }
.unrun { background: var(--unrun); } .unrun td:nth-child(3) { color: var(--warn); }
.gap { background: var(--band); font-style: italic; }
tr { scroll-margin-top: 30vh; } tr:target { outline: 2px solid var(--text); outline-offset: -2px; }
</style>
)";

constexpr std::string_view kPageLegend = R"(<dl>
<dt>Work<dd>The line's share of all the operations that waves ran, before optimisation. It is a guide, not a time.
<dt>Runs<dd>How many times a thread ran the line.
<dt>Lanes<dd>The share of a wave's lanes that were active when it did. The rest waited.
</dl>
)";

constexpr std::string_view kTableHead = "<tr><th>Line<th>Work<th>Runs<th>Lanes<th>Source\n";

std::string html_text(std::string_view text) {
  std::string html;
  for (const char c : text) {
    const bool is_markup = c == '&' || c == '<' || c == '>' || c == '"';
    html += is_markup ? format("&#{};", int{c}) : std::string(1, c);
  }
  return html;
}

class Page {
 public:
  explicit Page(const Profile& profile) : profile_(profile), files_(profile.listing.files()) {
    for (const auto& [line, counts] : profile.lines) most_work_ = std::max(most_work_, counts.work);
  }

  std::string write() {
    constexpr size_t kHotLines = 10;
    const std::string title = files_.empty() ? "Profile" : "Profile of " + html_text(files_[0].name);
    html_ = format("{0}<title>{1}</title>\n<h1>{1}</h1>\n<p>{2} of {3} with code ran.\n{4}", kPageHead, title,
                   count_text(profile_.lines_run()), counted(profile_.lines.size(), "line"), kPageLegend);
    html_ += format("<h2>Hottest lines</h2>\n<div class=\"frame hot\"><table>\n{}", kTableHead);
    for (const Line line : profile_.hottest_lines(kHotLines)) {
      add_row(line, "", files_.size() == 1 ? std::to_string(line.number) : profile_.listing.place(line),
              profile_.listing.excerpt(line));
    }
    html_ += "</table></div>\n";
    for (uint32_t file = 0; file < files_.size(); ++file) add_file(file);
    return std::move(html_);
  }

 private:
  static std::string anchor(Line line) { return format("f{}-{}", line.file, line.number); }

  void add_file(uint32_t file) {
    html_ += format("<h2>{}</h2>\n<div class=\"frame\"><table>\n{}", html_text(files_[file].name), kTableHead);
    size_t skipped = 0;
    const auto close_gap = [&] {
      if (skipped == 0) return;
      html_ += format("<tr class=\"gap\"><td colspan=\"4\"><td>{} with no code that this shader reaches\n",
                      counted(std::exchange(skipped, 0), "line"));
    };
    for (const auto& [number, text] : files_[file].lines) {
      const Line line{file, number};
      if (is_near_code(line)) {
        close_gap();
        add_row(line, format(" id=\"{}\"", anchor(line)), std::to_string(number), text);
      } else {
        ++skipped;
      }
    }
    close_gap();
    html_ += "</table></div>\n";
  }

  // An engine's headers are mostly functions that one shader never calls.
  bool is_near_code(Line line) const {
    constexpr uint32_t kContext = 20;
    const auto code = profile_.lines.lower_bound({line.file, line.number - std::min(line.number, kContext)});
    return code != profile_.lines.end() && code->first.file == line.file &&
           code->first.number <= uint64_t{line.number} + kContext;
  }

  void add_row(Line line, std::string_view id, std::string_view label, std::string_view source) {
    const auto found = profile_.lines.find(line);
    const bool has_code = found != profile_.lines.end();
    const LineProfile counts = has_code ? found->second : LineProfile{};
    const std::string_view kind = !has_code ? " class=\"idle\"" : counts.runs == 0 ? " class=\"unrun\"" : "";
    html_ += format("<tr{}{}><td><a href=\"#{}\">{}</a>", id, kind, anchor(line), html_text(label));
    const double heat = counts.work > 0 ? counts.work / most_work_ : 0;
    html_ += counts.work > 0 ? bar("work", heat, counts.work) : "<td>";
    html_ += "<td>" + (!has_code ? "" : counts.runs == 0 ? "never" : count_text(counts.runs));
    const std::optional<double> share = counts.active_share();
    html_ += share ? bar("lanes", *share, *share) : "<td>";
    constexpr double kBrightest = 0.3;
    html_ += heat > 0 ? format("<td style=\"--glow:{:.3f}\">", heat * kBrightest) : "<td>";
    html_ += html_text(source) + "</tr>\n";
  }

  static std::string bar(std::string_view kind, double length, double share) {
    return format("<td class=\"{}\" style=\"--share:{:.1f}%\">{}", kind, length * 100, html_text(percent_text(share)));
  }

  const Profile& profile_;
  const std::vector<Listing::File>& files_;
  double most_work_ = 0;
  std::string html_;
};

}  // namespace

std::string profile_page(const Profile& profile) { return Page(profile).write(); }

}  // namespace sheen::run
