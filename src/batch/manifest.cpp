#include "batch/manifest.h"

#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <utf8/checked.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "batch/config.h"

namespace sheen::batch {
namespace {

constexpr const char* kManifestName = "manifest.json";

using JsonWriter = rapidjson::Writer<rapidjson::StringBuffer>;

// A line for each permutation, which suits diff and grep.
class ManifestText {
 public:
  template <class Write>
  void add(Write write) {
    rapidjson::StringBuffer buffer;
    JsonWriter writer(buffer);
    write(writer);
    text_.append(text_.ends_with('[') ? "\n" : ",\n").append(buffer.GetString(), buffer.GetSize());
  }

  void save(const Settings& settings) {
    std::vector<OutputFile> files;
    files.push_back({kManifestName, std::move(text_ += "\n]}\n")});
    const std::string problem = update_files(settings.output, std::move(files), {settings.config});
    if (!problem.empty()) refuse(0, "{}", problem);
  }

 private:
  std::string text_ = R"({"version":1,"permutations":[)";
};

void write_text(JsonWriter& json, std::string_view text) {
  std::string valid;
  if (!utf8::is_valid(text.begin(), text.end())) {
    utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
    text = valid;
  }
  json.String(text.empty() ? "" : text.data(), static_cast<rapidjson::SizeType>(text.size()));
}

void write_member(JsonWriter& json, const char* name, std::string_view text) {
  json.Key(name);
  write_text(json, text);
}

template <class List>
void write_list(JsonWriter& json, const char* name, const List& list) {
  json.Key(name);
  json.StartArray();
  for (const std::string_view text : list) write_text(json, text);
  json.EndArray();
}

void write_permutation(JsonWriter& json, const Job& job, const Outcome& outcome) {
  json.StartObject();
  write_member(json, "source", job.source);
  write_member(json, "entry", job.entry_point);
  write_member(json, "profile", job.profile);
  write_member(json, "target", job.target());
  write_list(json, "defines", job.defines);
  json.Key("succeeded");
  json.Bool(outcome.succeeded);
  write_list(json, "files", outcome.files);
  if (outcome.succeeded) {
    json.Key("size");
    json.Uint64(outcome.object_size);
    write_member(json, "digest", outcome.object.hex());
  }
  write_list(json, "arguments", job.arguments());
  json.EndObject();
}

std::string read_batch_file(const std::string& path) {
  File file;
  if (const std::error_code error = DiskFiles().read(path, file))
    refuse(0, "cannot read '{}': {}", path, error.message());
  return std::move(file.bytes);
}

rapidjson::Value::ConstArray list_in(const rapidjson::Value& object, const char* name, const std::string& batch) {
  if (!object.IsObject() || !object.HasMember(name) || !object[name].IsArray())
    refuse(0, "'{}{}' is not the manifest of a build", batch, kManifestName);
  return object[name].GetArray();
}

}  // namespace

void write_manifest(std::span<const Job> jobs, std::span<const Outcome> outcomes, const Settings& settings) {
  ManifestText manifest;
  for (size_t i = 0; i < jobs.size(); ++i)
    manifest.add([&](JsonWriter& json) { write_permutation(json, jobs[i], outcomes[i]); });
  manifest.save(settings);
}

void gather_batches(const Settings& settings) {
  ManifestText manifest;
  std::set<std::string> copied;
  for (const std::string& batch : settings.gathered) {
    rapidjson::Document document;
    document.Parse<rapidjson::kParseIterativeFlag>(read_batch_file(batch + kManifestName).c_str());
    for (const rapidjson::Value& permutation : list_in(document, "permutations", batch)) {
      for (const rapidjson::Value& file : list_in(permutation, "files", batch)) {
        const std::string path = file.IsString() ? with_forward_slashes(file.GetString()) : "";
        if (is_absolute(path) || ('/' + path).find("/../") != path.npos)
          refuse(0, "cannot gather '{}', which is outside '{}'", path, batch);
        if (!copied.insert(path).second) continue;
        const std::string problem = update_files(settings.output, {{path, read_batch_file(batch + path)}}, {});
        if (!problem.empty()) refuse(0, "{}", problem);
      }
      manifest.add([&](JsonWriter& json) { permutation.Accept(json); });
    }
  }
  manifest.save(settings);
}

}  // namespace sheen::batch
