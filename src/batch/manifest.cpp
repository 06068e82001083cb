#include "batch/manifest.h"

#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <utf8/checked.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <map>
#include <set>

#include "batch/config.h"

namespace sheen::batch {
namespace {

constexpr const char* kManifestName = "manifest.json";

using JsonWriter = rapidjson::Writer<rapidjson::StringBuffer>;

std::string_view text_in(const rapidjson::Value& object, const char* name) {
  return object.IsObject() && object.HasMember(name) && object[name].IsString() ? object[name].GetString() : "";
}

std::string read_whole(const std::string& path) {
  File file;
  if (const std::error_code error = DiskFiles().read(path, file))
    refuse(0, "cannot read '{}': {}", path, error.message());
  return std::move(file.bytes);
}

rapidjson::Value::ConstArray list_in(const rapidjson::Value& object, const char* name, const std::string& directory) {
  if (!object.IsObject() || !object.HasMember(name) || !object[name].IsArray())
    refuse(0, "'{}{}' is not the manifest of a build, and is left as it is", directory, kManifestName);
  return object[name].GetArray();
}

rapidjson::Document parse_manifest(const std::string& text) {
  rapidjson::Document document;
  document.Parse<rapidjson::kParseIterativeFlag>(text.c_str());
  return document;
}

// A line for each permutation, which suits diff and grep.
class Manifest {
 public:
  // A config and a target. A build replaces only the groups that it has, so several can share a directory.
  using Group = std::pair<std::string, std::string>;

  template <class Write>
  void add(Group group, Write write) {
    rapidjson::StringBuffer buffer;
    JsonWriter writer(buffer);
    write(writer);
    groups_[std::move(group)].append(",\n").append(buffer.GetString(), buffer.GetSize());
  }
  void copy(const rapidjson::Value& permutation) {
    add(group_of(permutation), [&](JsonWriter& json) { permutation.Accept(json); });
  }

  void save(const Settings& settings) {
    std::string whole = text(settings);
    if (File old; !DiskFiles().read(settings.output + kManifestName, old)) {
      if (old.bytes == whole) return;
      const rapidjson::Document document = parse_manifest(old.bytes);
      Manifest others;
      for (const rapidjson::Value& permutation : list_in(document, "permutations", settings.output)) {
        const Group group = group_of(permutation);
        if (settings.batch_count == 1 && !group.first.empty() && !groups_.contains(group)) others.copy(permutation);
      }
      groups_.merge(others.groups_);
      whole = text(settings);
    }
    std::vector<OutputFile> files;
    files.push_back({kManifestName, std::move(whole)});
    const std::string problem = update_files(settings.output, std::move(files), {settings.config});
    if (!problem.empty()) refuse(0, "{}", problem);
  }

 private:
  static Group group_of(const rapidjson::Value& permutation) {
    return {std::string(text_in(permutation, "config")), std::string(text_in(permutation, "target"))};
  }

  std::string text(const Settings& settings) const {
    std::string text =
        format(R"({{"version":1,"batch":"{}/{}","permutations":[)", settings.batch, settings.batch_count);
    for (const auto& [group, lines] : groups_) text.append(lines, text.ends_with('[') ? 1 : 0);
    return text += "\n]}\n";
  }

  std::map<Group, std::string> groups_;  // Each line starts with its comma.
};

void write_text(JsonWriter& json, std::string_view text) {
  std::string valid;
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
  if (!is_ascii) {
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

void write_permutation(JsonWriter& json, std::string_view config, const Job& job, const Outcome& outcome) {
  json.StartObject();
  write_member(json, "config", config);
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

}  // namespace

void write_manifest(std::span<const Job> jobs, std::span<const Outcome> outcomes, const Settings& settings) {
  const std::string config = settings.config.substr(settings.root().size());
  Manifest manifest;
  for (size_t i = 0; i < jobs.size(); ++i) {
    manifest.add({config, std::string(jobs[i].target())},
                 [&](JsonWriter& json) { write_permutation(json, config, jobs[i], outcomes[i]); });
  }
  manifest.save(settings);
}

void gather_batches(const Settings& settings) {
  std::map<std::string, std::pair<std::string, rapidjson::Document>, std::less<>> batches;  // By their shares.
  for (const std::string& directory : settings.gathered) {
    rapidjson::Document document = parse_manifest(read_whole(directory + kManifestName));
    list_in(document, "permutations", directory);
    std::string share(text_in(document, "batch"));
    batches.try_emplace(std::move(share), directory, std::move(document));
  }
  const std::string& any_share = batches.begin()->first;
  const size_t count = std::strtoull(any_share.c_str() + (any_share.find('/') + 1), nullptr, 10);
  const auto share = [&](size_t i) { return format("{}/{}", i + 1, count); };
  for (size_t i = 0; i < count; ++i) {
    if (!batches.contains(share(i))) refuse(0, "none of these is batch {}; gather every batch, once", share(i));
  }
  if (count != settings.gathered.size()) {
    refuse(0, "{} are named, but the build has {} batches; gather every batch, once", settings.gathered.size(), count);
  }

  Manifest manifest;
  std::set<std::string> copied;
  bool succeeded = true;
  for (size_t i = 0; i < settings.gathered.size(); ++i) {
    const auto& [directory, document] = batches.at(share(i));
    for (const rapidjson::Value& permutation : list_in(document, "permutations", directory)) {
      const rapidjson::Value::ConstArray files = list_in(permutation, "files", directory);
      succeeded &= !files.Empty();
      for (const rapidjson::Value& file : files) {
        const std::string path = file.IsString() ? with_forward_slashes(file.GetString()) : "";
        if (leads_outside(path)) refuse(0, "cannot gather '{}', which is outside '{}'", path, directory);
        if (!copied.insert(path).second) continue;
        const std::string problem = update_files(settings.output, {{path, read_whole(directory + path)}}, {});
        if (!problem.empty()) refuse(0, "{}", problem);
      }
      manifest.copy(permutation);
    }
  }
  manifest.save(settings);
  if (!succeeded)
    refuse(0, "some permutations failed in their batches; '{}{}' names them", settings.output, kManifestName);
}

}  // namespace sheen::batch
