#include "hlsl/preprocess/source_files.h"

#include <algorithm>

#include "base/path.h"
#include "base/spelling.h"
#include "hlsl/preprocess/digested_files.h"
#include "hlsl/preprocess/encoding.h"
#include "hlsl/preprocess/scan_cache.h"
#include "hlsl/preprocess/scanner.h"

namespace sheen::hlsl {
namespace {

static_assert(File::kSpareCapacity >= kScanPadding);

// The files of src/hlsl/headers, which lie in a directory that is on no disk.
struct BuiltinHeader {
  std::string_view name;
  std::string_view text;
};
constexpr std::string_view kBuiltinDirectory = "<built-in>/";
constexpr BuiltinHeader kBuiltinHeaders[] = {
#include "builtin_headers.def"
};

std::error_code read_builtin(std::string_view path, File& contents) {
  const BuiltinHeader* header =
      std::ranges::find(kBuiltinHeaders, path.substr(kBuiltinDirectory.size()), &BuiltinHeader::name);
  if (header == std::end(kBuiltinHeaders)) return std::make_error_code(std::errc::no_such_file_or_directory);
  contents.bytes = header->text;
  return {};
}

uint64_t hash_text(std::string_view text) { return std::hash<std::string_view>{}(text); }

}  // namespace

const FoundFile& SourceFiles::open_main(std::string_view path) {
  const FoundFile& found = look_up(tidy(path), {});
  if (found.file) return found;
  report_other_case(found.path, path, {});
  diagnostics_.fatal({}, "'{}' file not found", path);
}

const FoundFile& SourceFiles::open_include(const IncludeName& name, Includers includers) {
  if (const FoundFile* found = find_include(name, includers)) return *found;
  visit_candidates(name, includers, [&](const std::string& path) {
    report_other_case(path, name.path, name.loc);
    return false;
  });
  if (name.is_angled && find_include({name.path, false, name.loc}, includers)) {
    diagnostics_.fatal(name.loc, "'{}' file not found in the -I directories; write it in \"quotes\"", name.path);
  }

  const size_t file_start = name.path.find_last_of("/\\") + 1;
  Nearest nearest(std::string_view(name.path).substr(file_start));
  visit_candidates(name, includers, [&](const std::string& candidate) {
    for (const std::string& entry : source_.list(candidate.substr(0, candidate.rfind('/') + 1)))
      nearest.consider(entry);
    return false;
  });
  diagnostics_.fatal(name.loc, "'{}' file not found{}", name.path, nearest.hint(name.path.substr(0, file_start)));
}

const FoundFile* SourceFiles::find_include(const IncludeName& name, Includers includers) {
  const FoundFile* found = nullptr;
  const bool exists = visit_candidates(name, includers, [&](const std::string& path) {
    found = &look_up(path, name.loc);
    return found->file != nullptr;
  });
  return exists ? found : nullptr;
}

std::vector<std::string> SourceFiles::paths_read() const {
  std::vector<std::string> paths;
  for (const auto& found : paths_) {
    if (found->file && !found->path.starts_with(kBuiltinDirectory)) paths.push_back(found->path);
  }
  return paths;
}

// As in DXC, a quoted name is sought beside every file that is being included, the innermost first.
template <class Visit>
bool SourceFiles::visit_candidates(const IncludeName& name, Includers includers, Visit visit) const {
  if (is_absolute(name.path)) return visit(tidy(name.path));
  const auto visit_in = [&](std::string_view directory) {
    std::string path(directory);
    if (!path.empty() && !path.ends_with('/')) path += '/';
    return visit(tidy(path += name.path));
  };
  const auto visit_beside = [&](const FoundFile* includer) { return visit_in(includer->directory()); };
  return (!name.is_angled && std::any_of(includers.rbegin(), includers.rend(), visit_beside)) ||
         std::ranges::any_of(include_directories_, visit_in) || (name.is_angled && visit_in(kBuiltinDirectory));
}

const FoundFile& SourceFiles::look_up(const std::string& path, SourceLoc loc) {
  return *paths_by_name_.intern(
      hash_text(path), [&](const FoundFile* found) { return found->path == path; },
      [&] {
        return paths_.emplace_back(std::make_unique<FoundFile>(FoundFile{path, load(path, loc)})).get();
      });
}

struct SourceFiles::Contents : File {
  std::optional<Digest> digest;
  ScannedText* scanned = nullptr;  // Instead of the bytes.
};

std::error_code SourceFiles::read(const std::string& path, Contents& contents) {
  if (path.starts_with(kBuiltinDirectory)) return read_builtin(path, contents);
  if (!cache_ || cache_->digested_files != &source_) return source_.read(path, contents);
  const DigestedFiles::Loan loan = cache_->digested_files->lend(path);
  if (loan.error) return loan.error;
  contents.identity = loan.file.identity;
  contents.digest = loan.digest;
  contents.scanned = cache_->find_file(loan.digest);
  if (!contents.scanned) contents.bytes = loan.file.bytes;
  return {};
}

SourceFile* SourceFiles::load(const std::string& path, SourceLoc loc) {
  Contents contents;
  const std::error_code error = read(path, contents);
  if (error == std::errc::no_such_file_or_directory || (loc && error == std::errc::is_a_directory)) return nullptr;
  if (error) diagnostics_.fatal(loc, "cannot read '{}': {}", path, error.message());
  if (contents.identity.empty()) contents.identity = tidy(path, true);

  const auto add = [&] {
    if (!decode_to_utf8(contents.bytes)) {
      diagnostics_.fatal(loc, "'{}' is not in the encoding that its byte-order mark names", path);
    }
    if (cache_ && !contents.scanned) contents.scanned = cache_->keep(contents.bytes, contents.digest);
    SourceFile& file =
        *files_.emplace_back(std::make_unique<SourceFile>(SourceFile{contents.identity, contents.scanned}));
    const size_t size = contents.bytes.size();
    if (!file.scanned) file.padded_text = std::move(contents.bytes.append(kScanPadding, '\0'));
    file.text = file.scanned ? file.scanned->text : std::string_view{file.padded_text.data(), size};
    return &file;
  };
  return files_by_identity_.intern(
      hash_text(contents.identity), [&](const SourceFile* file) { return file->identity == contents.identity; }, add);
}

void SourceFiles::report_other_case(const std::string& path, std::string_view written, SourceLoc loc) {
  const std::string other = source_.find_ignoring_case(path);
  if (!other.empty()) diagnostics_.fatal(loc, "'{}' file not found; '{}' differs only in letter case", written, other);
}

}  // namespace sheen::hlsl
