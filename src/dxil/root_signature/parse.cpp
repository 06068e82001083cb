// The root-signature language: a list of clauses, each with a register and `name = value` settings in any order.
// Its words ignore letter case.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/flags.h"
#include "base/text.h"
#include "dxil/root_signature/rules.h"

namespace sheen::dxil {
namespace {

using Kind = RootClause::Kind;
using Number = std::optional<uint32_t>;

bool strip_prefix(std::string_view& word, std::string_view prefix) {
  if (!equal_ignoring_case(word.substr(0, prefix.size()), prefix)) return false;
  word.remove_prefix(prefix.size());
  return true;
}

template <class Type>
std::optional<Type> to_number(std::string_view word) {
  strip_prefix(word, "+");
  Type number{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc{} && end == word.data() + word.size() ? std::optional(number) : std::nullopt;
}

struct Word {
  std::string_view text;
  uint32_t value;
};

Number look_up(std::string_view word, std::string_view prefix, std::initializer_list<Word> words) {
  if (!strip_prefix(word, prefix)) return std::nullopt;
  const auto* const found =
      std::ranges::find_if(words, [&](const Word& row) { return equal_ignoring_case(row.text, word); });
  return found != words.end() ? Number(found->value) : std::nullopt;
}

// Each of these gives the value of a word, if it has one.

Number descriptor_count(std::string_view word) {
  return equal_ignoring_case(word, "unbounded") ? RootClause::kUnbounded : to_number<uint32_t>(word);
}

Number range_offset(std::string_view word) {
  return equal_ignoring_case(word, "DESCRIPTOR_RANGE_OFFSET_APPEND") ? RootClause::kAppend : to_number<uint32_t>(word);
}

Number visibility(std::string_view word) {
  if (!strip_prefix(word, "SHADER_VISIBILITY_")) return std::nullopt;
  for (const StageAccess& stage : kStageAccess) {
    if (equal_ignoring_case(word, stage.name)) return stage.visibility;
  }
  return look_up(word, "", {{"ALL", kVisibleToAll}});
}

Number root_flag(std::string_view word) {
  if (strip_prefix(word, "DENY_")) {
    for (const StageAccess& stage : kStageAccess) {
      if (const Number flag = look_up(word, stage.name, {{"_SHADER_ROOT_ACCESS", stage.deny_flag}})) return flag;
    }
    return std::nullopt;
  }
  return look_up(word, "",
                 {{"ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT", 0x1},
                  {"ALLOW_STREAM_OUTPUT", 0x40},
                  {"CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED", 0x400},
                  {"SAMPLER_HEAP_DIRECTLY_INDEXED", 0x800}});
}

Number data_flag(std::string_view word) {
  return look_up(word, "DATA_",
                 {{"VOLATILE", DescriptorFlag::DataVolatile},
                  {"STATIC", DescriptorFlag::DataStatic},
                  {"STATIC_WHILE_SET_AT_EXECUTE", DescriptorFlag::DataStaticWhileSet}});
}

Number range_flag(std::string_view word) {
  if (const Number flag = data_flag(word)) return flag;
  return look_up(word, "DESCRIPTORS_",
                 {{"VOLATILE", DescriptorFlag::DescriptorsVolatile},
                  {"STATIC_KEEPING_BUFFER_BOUNDS_CHECKS", DescriptorFlag::KeepsBoundsChecks}});
}

Number filter(std::string_view word) {
  constexpr Word kReductions[] = {
      {"FILTER_", 0}, {"FILTER_COMPARISON_", 0x80}, {"FILTER_MINIMUM_", 0x100}, {"FILTER_MAXIMUM_", 0x180}};
  for (const Word& reduction : kReductions) {
    const Number basic = look_up(word, reduction.text,
                                 {{"MIN_MAG_MIP_POINT", 0x0},
                                  {"MIN_MAG_POINT_MIP_LINEAR", 0x1},
                                  {"MIN_POINT_MAG_LINEAR_MIP_POINT", 0x4},
                                  {"MIN_POINT_MAG_MIP_LINEAR", 0x5},
                                  {"MIN_LINEAR_MAG_MIP_POINT", 0x10},
                                  {"MIN_LINEAR_MAG_POINT_MIP_LINEAR", 0x11},
                                  {"MIN_MAG_LINEAR_MIP_POINT", 0x14},
                                  {"MIN_MAG_MIP_LINEAR", 0x15},
                                  {"ANISOTROPIC", 0x55}});
    if (basic) return *basic | reduction.value;
  }
  return std::nullopt;
}

Number address_mode(std::string_view word) {
  return look_up(word, "TEXTURE_ADDRESS_",
                 {{"WRAP", 1}, {"MIRROR", 2}, {"CLAMP", 3}, {"BORDER", 4}, {"MIRROR_ONCE", 5}});
}

Number comparison(std::string_view word) {
  return look_up(word, "COMPARISON_",
                 {{"NONE", 0},
                  {"NEVER", 1},
                  {"LESS", 2},
                  {"EQUAL", 3},
                  {"LESS_EQUAL", 4},
                  {"GREATER", 5},
                  {"NOT_EQUAL", 6},
                  {"GREATER_EQUAL", 7},
                  {"ALWAYS", 8}});
}

Number border_color(std::string_view word) {
  return look_up(word, "STATIC_BORDER_COLOR_",
                 {{"TRANSPARENT_BLACK", 0},
                  {"OPAQUE_BLACK", 1},
                  {"OPAQUE_WHITE", 2},
                  {"OPAQUE_BLACK_UINT", 3},
                  {"OPAQUE_WHITE_UINT", 4}});
}

using Vocabulary = Number (*)(std::string_view);

struct Setting {
  std::string_view name;
  Flags<Kind> kinds;  // Of the clauses that have it.
  uint32_t RootClause::*integer = nullptr;
  Vocabulary vocabulary = nullptr;
  float RootClause::*real = nullptr;
};

constexpr Flags<Kind> kDescriptors{Kind::Cbv, Kind::Srv, Kind::Uav};
constexpr Setting kSettings[] = {
    {"num32BitConstants", Kind::Constants, &RootClause::constant_count, to_number<uint32_t>},
    {"space", kDescriptors | Kind::Constants | Kind::Range | Kind::StaticSampler, &RootClause::space,
     to_number<uint32_t>},
    {"visibility", kDescriptors | Kind::Constants | Kind::Table | Kind::StaticSampler, &RootClause::visibility,
     visibility},
    {"flags", kDescriptors, &RootClause::flags, data_flag},
    {"flags", Kind::Range, &RootClause::flags, range_flag},
    {"numDescriptors", Kind::Range, &RootClause::register_count, descriptor_count},
    {"offset", Kind::Range, &RootClause::offset, range_offset},
    {"filter", Kind::StaticSampler, &RootClause::filter, filter},
    {"addressU", Kind::StaticSampler, &RootClause::address_u, address_mode},
    {"addressV", Kind::StaticSampler, &RootClause::address_v, address_mode},
    {"addressW", Kind::StaticSampler, &RootClause::address_w, address_mode},
    {"maxAnisotropy", Kind::StaticSampler, &RootClause::max_anisotropy, to_number<uint32_t>},
    {"comparisonFunc", Kind::StaticSampler, &RootClause::comparison, comparison},
    {"borderColor", Kind::StaticSampler, &RootClause::border_color, border_color},
    {.name = "mipLODBias", .kinds = Kind::StaticSampler, .real = &RootClause::mip_lod_bias},
    {.name = "minLOD", .kinds = Kind::StaticSampler, .real = &RootClause::min_lod},
    {.name = "maxLOD", .kinds = Kind::StaticSampler, .real = &RootClause::max_lod},
};
constexpr const Setting* kConstantCount = kSettings;

struct ClauseName {
  std::string_view name;
  Kind kind;
  char register_class;
};

constexpr ClauseName kClauses[] = {
    {"DescriptorTable", Kind::Table, 0},
    {"RootConstants", Kind::Constants, 'b'},
    {"CBV", Kind::Cbv, 'b'},
    {"SRV", Kind::Srv, 't'},
    {"UAV", Kind::Uav, 'u'},
    {"StaticSampler", Kind::StaticSampler, 's'},
};
constexpr ClauseName kRanges[] = {
    {"CBV", Kind::Range, 'b'}, {"SRV", Kind::Range, 't'}, {"UAV", Kind::Range, 'u'}, {"Sampler", Kind::Range, 's'}};

// After the first fault the text is empty, so everything winds up.
class Parser {
 public:
  Parser(std::string_view text, bool is_local) : is_local_(is_local), rest_(text) { advance(); }

  const std::string& fault() const { return fault_; }

  void signature(RootSignature& result) {
    minor_ = result.minor;
    bool has_flags = false;
    while (!token_.empty()) {
      if (accept("RootFlags")) {
        if (std::exchange(has_flags, true)) fail("RootFlags is given twice");
        expect("(");
        result.flags = flags("RootFlags", root_flag);
        expect(")");
      } else if (const ClauseName* name = find_clause(kClauses)) {
        (name->kind == Kind::StaticSampler ? result.static_samplers : result.parameters).push_back(clause(*name));
      } else {
        expected("a root parameter, StaticSampler or RootFlags");
      }
      if (!token_.empty()) expect(",");
    }
  }

 private:
  void advance() {
    constexpr std::string_view kSpaces = " \t\r\n";
    consumed_end_ = token_.data() + token_.size();
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpaces), rest_.size()));
    const auto ends_word = [](char c) { return c <= ' ' || c == ',' || c == '=' || c == '|' || c == '(' || c == ')'; };
    token_ = rest_.substr(0, std::max<size_t>(1, std::ranges::find_if(rest_, ends_word) - rest_.begin()));
    rest_.remove_prefix(token_.size());
  }
  bool accept(std::string_view word) {
    if (!equal_ignoring_case(token_, word)) return false;
    advance();
    return true;
  }
  void expect(std::string_view word) {
    if (!accept(word)) expected(format("'{}'", word));
  }
  void expected(std::string_view what) {
    fail(format("expected {}, but found {}", what, token_.empty() ? "the end" : format("'{}'", token_)));
  }
  void fail(std::string message) {
    if (fault_.empty()) fault_ = std::move(message);
    token_ = rest_ = rest_.substr(rest_.size());
  }

  uint32_t value(std::string_view name, Vocabulary vocabulary) {
    const Number found = vocabulary(token_);
    if (!found) expected(format("a value for {}", name));
    advance();
    return found.value_or(0);
  }
  uint32_t flags(std::string_view name, Vocabulary vocabulary) {
    uint32_t bits = 0;
    if (accept("0")) return bits;
    do {
      if (is_local_ && accept("LOCAL_ROOT_SIGNATURE")) continue;
      if (equal_ignoring_case(token_, "LOCAL_ROOT_SIGNATURE")) fail("only a LocalRootSignature can be local");
      bits |= value(name, vocabulary);
    } while (accept("|"));
    return bits;
  }
  float real(std::string_view name) {
    const bool has_suffix = token_.ends_with('f') || token_.ends_with('F');
    const double number = to_number<double>(token_.substr(0, token_.size() - (has_suffix ? 1 : 0))).value_or(NAN);
    if (!std::isfinite(static_cast<float>(number))) expected(format("a float for {}", name));
    advance();
    return static_cast<float>(number);
  }

  const ClauseName* find_clause(std::span<const ClauseName> names) const {
    const auto found =
        std::ranges::find_if(names, [&](const ClauseName& row) { return equal_ignoring_case(row.name, token_); });
    return found != names.end() ? &*found : nullptr;
  }
  const Setting* find_setting(Kind kind) const {
    const auto* const found = std::ranges::find_if(
        kSettings, [&](const Setting& row) { return row.kinds.has(kind) && equal_ignoring_case(row.name, token_); });
    return found != std::end(kSettings) ? found : nullptr;
  }

  void read_setting(const Setting& setting, RootClause& clause) {
    advance();
    expect("=");
    if (setting.real != nullptr) {
      clause.*setting.real = real(setting.name);
    } else if (setting.integer == &RootClause::flags) {
      if (minor_ == 0) fail("version 1.0 has no flags on descriptors");
      clause.flags = flags(setting.name, setting.vocabulary);
    } else {
      clause.*setting.integer = value(setting.name, setting.vocabulary);
    }
  }

  RootClause clause(const ClauseName& name) {
    RootClause result{.kind = name.kind, .register_class = name.register_class};
    const char* const start = token_.data();
    const bool is_table = name.kind == Kind::Table;
    Flags<ptrdiff_t> given;
    Number index;
    advance();
    expect("(");
    do {
      if (const Setting* setting = find_setting(name.kind)) {
        if (given.has(setting - kSettings)) fail(format("{} is given twice in one {}", setting->name, name.name));
        given.add(setting - kSettings);
        read_setting(*setting, result);
      } else if (const ClauseName* range = is_table ? find_clause(kRanges) : nullptr) {
        result.ranges.push_back(clause(*range));
      } else if (!index && token_.starts_with(name.register_class) && to_number<uint32_t>(token_.substr(1))) {
        index = to_number<uint32_t>(token_.substr(1));
        advance();
      } else {
        const std::string other = is_table ? "a range or " : format("a '{}' register or ", name.register_class);
        expected(format("{}a setting of {}", index ? "" : other, name.name));
      }
    } while (accept(","));
    expect(")");
    result.text = {start, consumed_end_};
    result.first_register = index.value_or(0);
    if (!is_table && !index) fail(format("'{}' needs a register", result.text));
    if (name.kind == Kind::Constants && !given.has(kConstantCount - kSettings)) {
      fail(format("'{}' needs {}", result.text, kConstantCount->name));
    }
    for (RootClause& range : result.ranges) range.visibility = result.visibility;
    return result;
  }

  bool is_local_;
  std::string_view rest_;
  std::string_view token_;  // Empty at the end.
  const char* consumed_end_ = nullptr;
  uint32_t minor_ = 0;
  std::string fault_;
};

}  // namespace

std::optional<RootSignature> parse_root_signature(std::string_view text, SourceLoc loc, uint32_t minor,
                                                  Diagnostics& diagnostics, bool is_local) {
  constexpr uint32_t kLocalFlag = 0x80;
  RootSignature signature{.minor = minor, .loc = loc};
  Parser parser(text, is_local);
  parser.signature(signature);
  if (is_local) signature.flags |= kLocalFlag;
  if (!parser.fault().empty()) {
    diagnostics.error(loc, "in the root signature, {}", parser.fault());
    return std::nullopt;
  }
  return check_rules(signature, diagnostics) ? std::optional(std::move(signature)) : std::nullopt;
}

}  // namespace sheen::dxil
