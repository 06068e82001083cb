#include "batch/cache.h"

#include <algorithm>
#include <cstring>

#include "base/format.h"
#include "os/host.h"
#include "os/os.h"

namespace sheen::batch {
namespace {

constexpr uint64_t kDiskBlock = 4096;
constexpr uint64_t kOvershootShare = 8;  // While it runs, a build may exceed the limit by this fraction.

// An entry is a list of fields, each after its size. Only the program that wrote one reads it.
template <class Value>
std::string_view bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

void put_field(std::string& entry, std::string_view field) {
  entry.append(bytes_of(uint64_t{field.size()})).append(field);
}

class EntryReader {
 public:
  explicit EntryReader(std::string_view entry) : rest_(entry) {}

  std::string_view rest() const { return rest_; }
  std::string field() { return std::string(take(value<uint64_t>())); }
  template <class Value>
  Value value() {
    Value result{};
    const std::string_view bytes = take(sizeof(result));
    if (bytes.size() == sizeof(result)) std::memcpy(&result, bytes.data(), sizeof(result));
    return result;
  }

 private:
  std::string_view take(uint64_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

uint64_t size_on_disk(uint64_t size) { return (size + kDiskBlock - 1) / kDiskBlock * kDiskBlock; }

// An entry, or what a killed build left of one. Nothing else is ever removed.
bool is_cache_file(std::string_view name) {
  return name.ends_with(".sheen") || (name.starts_with(".sheen-") && name.ends_with(".tmp"));
}

// In pieces, since memory for all of it would cost more than the hashing.
std::optional<Digest> digest_of_own_program() {
  os::OpenFile program;
  if (program.open(os::own_program(), os::Access::Read)) return std::nullopt;
  std::string piece(size_t{64} << 10, '\0');
  for (Digest digest;;) {
    size_t count = 0;
    if (program.read(piece, count)) return std::nullopt;
    if (count == 0) return digest;
    digest = digest.then({piece.data(), count});
  }
}

}  // namespace

std::optional<Cache> Cache::open(const Settings& settings) {
  const std::optional<Digest> compiler = settings.uses_cache ? digest_of_own_program() : std::nullopt;
  if (!compiler) return std::nullopt;
  Cache cache;
  cache.directory_ = settings.cache_directory;
  cache.compiler_ = *compiler;
  cache.shelf_limit_ = (settings.cache_megabytes << 20) / kShelves;
  cache.trim_interval_ = cache.shelf_limit_ / kOvershootShare / settings.threads;
  return cache;
}

std::optional<Product> Cache::find(const Job& job, ProjectFiles& files) const {
  const Digest key = key_of(job, files);
  const std::string path = shelf_path(key.low % kShelves) + key.hex() + ".sheen";
  File file;
  if (DiskFiles().read(path, file)) return std::nullopt;
  EntryReader entry(file.bytes);
  const auto checksum = entry.value<Digest>();
  if (checksum != key.then(entry.rest())) return std::nullopt;

  Product product;
  for (auto count = entry.value<uint64_t>(); count != 0 && !entry.rest().empty(); --count)
    product.paths_tried.push_back(entry.field());
  if (entry.value<Digest>() != files.fingerprint(product.paths_tried)) return std::nullopt;
  product.messages = entry.field();
  product.object = entry.value<Digest>();
  product.object_size = entry.value<uint64_t>();
  while (!entry.rest().empty()) product.files.push_back({entry.field(), entry.field()});
  os::touch(path);
  return product;
}

std::string Cache::store(const Job& job, ProjectFiles& files, const Product& product) {
  std::string entry(bytes_of(uint64_t{product.paths_tried.size()}));
  for (const std::string& path : product.paths_tried) put_field(entry, path);
  entry += bytes_of(files.fingerprint(product.paths_tried));
  put_field(entry, product.messages);
  entry.append(bytes_of(product.object)).append(bytes_of(product.object_size));
  for (const OutputFile& file : product.files) {
    put_field(entry, file.path);
    put_field(entry, file.bytes);
  }
  const Digest key = key_of(job, files);
  entry.insert(0, bytes_of(key.then(entry)));

  const size_t shelf = key.low % kShelves;
  const std::string directory = shelf_path(shelf);
  if (bytes_added_[shelf] == 0) os::make_directories(directory, true);  // If that fails, so does the writing.
  bytes_added_[shelf] += size_on_disk(entry.size());
  const bool is_stored = write_files({.files = {{directory + key.hex() + ".sheen", std::move(entry)}}}).empty();
  if (bytes_added_[shelf] > trim_interval_) trim_shelf(shelf);
  return is_stored ? "" : format("cannot add to the cache in '{}'; is its disk full, or read-only?", directory_);
}

void Cache::trim() {
  for (size_t shelf = 0; shelf < kShelves; ++shelf) {
    if (bytes_added_[shelf] != 0) trim_shelf(shelf);
  }
}

// The source's contents keep apart the projects, and the branches, that have the same arguments.
Digest Cache::key_of(const Job& job, ProjectFiles& files) const {
  return compiler_.then(job.packed_arguments).then(bytes_of(files.fingerprint({job.source})));
}

std::string Cache::shelf_path(size_t shelf) const { return format("{}{:x}/", directory_, shelf); }

void Cache::trim_shelf(size_t shelf) {
  struct Stored {
    os::FileStamp stamp;
    std::string path;
  };
  bytes_added_[shelf] = 0;
  const std::string directory = shelf_path(shelf);
  std::vector<Stored> entries;
  for (const std::string& name : os::entries_of(directory)) {
    if (is_cache_file(name)) entries.push_back({os::stamp(directory + name), directory + name});
  }
  std::ranges::sort(entries, std::greater{}, [](const Stored& it) { return it.stamp.modified; });
  uint64_t kept = 0;
  for (const Stored& entry : entries) {
    const uint64_t size = size_on_disk(entry.stamp.size);
    if (size <= shelf_limit_) kept += size;
    if (size > shelf_limit_ || kept > shelf_limit_) os::remove_file(entry.path);
  }
}

}  // namespace sheen::batch
