#include "driver/checkpoint.h"

#include "base/digest.h"
#include "base/format.h"
#include "base/hash_index.h"
#include "driver/response_files.h"
#include "driver/words.h"

namespace sheen::driver {
namespace {

constexpr std::string_view kCheckpointMark = "//! ";

// As `split_arguments` reads it.
std::string quoted_argument(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\"") == std::string_view::npos) return std::string(word);
  std::string text = "\"";
  size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"') text.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, '\\') + '"';
}

std::span<const std::string> as_words(const std::vector<std::string>& words) { return words; }
std::span<const std::string> as_words(const std::string& word) { return {&word, word.empty() ? 0U : 1U}; }

void add_word(std::vector<std::string>& words, const std::string& word) { words.push_back(word); }
void add_word(std::string& only, const std::string& word) { only = word; }

template <class Record, class Visit>
void for_each_line(Record& checkpoint, Visit visit) {
  visit("arguments", checkpoint.arguments);
  visit("passes", checkpoint.passes);
  visit("target", checkpoint.target);
  visit("steps", checkpoint.steps);
  visit("sources", checkpoint.sources);
  visit("digest", checkpoint.digest);
  visit("seal", checkpoint.seal);
}

// Blind to line endings, and to lines that are blank or comments.
std::string seal_of(const Checkpoint& checkpoint, std::string_view text) {
  Digest digest = digest_of(checkpoint.target).then(checkpoint.steps);
  for (const std::string& argument : checkpoint.arguments) digest = digest.then(argument);
  while (!text.empty()) {
    std::string_view line = take_word(text, '\n');
    line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
    if (!line.empty() && !line.starts_with("//")) digest = digest.then(line);
  }
  return format("{:016x}", digest.low);
}

}  // namespace

std::string checkpoint_text(Checkpoint checkpoint, std::string_view module_text) {
  checkpoint.seal = seal_of(checkpoint, module_text);
  std::string text;
  for_each_line(checkpoint, [&](std::string_view name, const auto& value) {
    if (value.empty()) return;
    text.append(kCheckpointMark).append(name);
    for (const std::string& word : as_words(value)) text += ' ' + quoted_argument(word);
    text += '\n';
  });
  return text.append(module_text);
}

Checkpoint parse_checkpoint(std::string_view text) {
  Checkpoint checkpoint;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_word(rest, '\n');
    if (!line.starts_with(kCheckpointMark)) continue;
    const std::vector<std::string> words = split_arguments(line.substr(kCheckpointMark.size()));
    for_each_line(checkpoint, [&](std::string_view name, auto& value) {
      for (size_t i = 1; i < words.size() && words[0] == name; ++i) add_word(value, words[i]);
    });
  }
  if (checkpoint.seal != seal_of(checkpoint, text)) checkpoint.steps.clear();
  return checkpoint;
}

std::string digest_of_files(std::span<const std::string> paths, FileSource& files) {
  uint64_t digest = 0;
  for (const std::string& path : paths) {
    File file;
    if (!files.read(path, file)) digest = hash_mix(digest, std::hash<std::string>{}(file.bytes));
  }
  return format("{:016x}", digest);
}

}  // namespace sheen::driver
