#include "driver/sarif.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <utf8/checked.h>

#include <cctype>
#include <iterator>
#include <span>

namespace sheen::driver {
namespace {

constexpr std::string_view kSarifSchema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

std::string valid_utf8(std::string_view text) {
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  return valid;
}

std::string uri_of(std::string_view path) {
  const bool has_drive = path.find(":/") == 1;
  std::string uri = has_drive ? format("file:///{}:", path[0]) : path.starts_with('/') ? "file://" : "";
  path.remove_prefix(has_drive ? 2 : 0);
  for (const unsigned char c : path) {
    const bool is_plain =
        std::isalnum(c) != 0 || std::string_view("-._~/").find(static_cast<char>(c)) != std::string_view::npos;
    uri += is_plain ? std::string(1, static_cast<char>(c)) : format("%{:02X}", unsigned{c});
  }
  return uri;
}

class SarifWriter {
 public:
  explicit SarifWriter(const SourceMap& sources) : sources_(sources) {}

  std::string write(const Diagnostics& diagnostics) {
    object([&] {
      text("$schema", kSarifSchema);
      text("version", "2.1.0");
      array("runs", [&] { object([&] { run(diagnostics.explained(sources_)); }); });
    });
    return format("{}\n", buffer_.GetString());
  }

 private:
  template <class Members>
  void object(Members members) {
    json_.StartObject();
    members();
    json_.EndObject();
  }
  template <class Members>
  void object(const char* key, Members members) {
    json_.Key(key);
    object(members);
  }
  template <class Items>
  void array(const char* key, Items items) {
    json_.Key(key);
    json_.StartArray();
    items();
    json_.EndArray();
  }
  void text(const char* key, std::string_view value) {
    const std::string valid = valid_utf8(value);
    json_.Key(key);
    json_.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
  }
  void number(const char* key, uint64_t value) {
    json_.Key(key);
    json_.Uint64(value);
  }
  void message(std::string_view words) {
    object("message", [&] { text("text", words); });
  }

  void run(std::span<const Diagnostic> list) {
    object("tool", [&] {
      object("driver", [&] {
        text("name", "sheen");
        text("version", SHEEN_VERSION);
      });
    });
    text("columnKind", "unicodeCodePoints");
    array("results", [&] {
      while (!list.empty()) {
        size_t count = 1;
        while (count < list.size() && list[count].severity == Severity::Note) ++count;
        object([&] { result(list[0], list.subspan(1, count - 1)); });
        list = list.subspan(count);
      }
    });
  }

  void result(const Diagnostic& diagnostic, std::span<const Diagnostic> notes) {
    if (diagnostic.warning && !info(*diagnostic.warning).name.empty()) text("ruleId", info(*diagnostic.warning).name);
    text("level", name_of(diagnostic.severity));
    message(diagnostic.message);
    array("locations", [&] {
      if (diagnostic.loc) object([&] { place(diagnostic.loc); });
    });
    array("relatedLocations", [&] {
      uint32_t id = 0;
      const auto related = [&](SourceLoc loc, std::string_view words) {
        object([&] {
          number("id", id++);
          message(words);
          place(loc);
        });
      };
      for (const Diagnostic& note : notes) related(note.loc, note.message);
      for (SourceLoc at = sources_.included_from(diagnostic.loc); at; at = sources_.included_from(at))
        related(at, "included from here");
    });
  }

  void place(SourceLoc loc) {
    const SourcePosition position = sources_.position(loc);
    if (position.column == 0) return;
    const std::string before = valid_utf8(position.line_text.substr(0, position.column - 1));
    object("physicalLocation", [&] {
      object("artifactLocation", [&] { text("uri", uri_of(position.file)); });
      if (position.line == 0) return;  // After `#line 0`.
      object("region", [&] {
        number("startLine", position.line);
        number("startColumn", utf8::distance(before.begin(), before.end()) + 1);
      });
    });
  }

  const SourceMap& sources_;
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> json_{buffer_};
};

}  // namespace

std::string sarif_text(const Diagnostics& diagnostics, const SourceMap& sources) {
  return SarifWriter(sources).write(diagnostics);
}

}  // namespace sheen::driver
