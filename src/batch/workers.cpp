#include "batch/workers.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <numeric>
#include <set>
#include <thread>

#include "base/format.h"
#include "driver/shared_work.h"
#include "os/host.h"
#include "os/os.h"

namespace sheen::batch {
namespace {

class Worker {
 public:
  Worker(const Settings& settings, std::optional<Cache> cache)
      : settings_(settings), files_(settings.root()), cache_(std::move(cache)) {}

  Outcome run(const Job& job) {
    const auto start = std::chrono::steady_clock::now();
    files_.begin_job();
    std::optional<Product> found = cache_ ? cache_->find(job, files_) : std::nullopt;
    Outcome outcome{.succeeded = found.has_value(), .was_cached = found.has_value()};
    Product product = found ? std::move(*found) : compile(job, outcome.succeeded);
    if (outcome.succeeded) deliver(product, outcome);
    if (!product.messages.empty()) outcome.messages = intern(product.messages);
    outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return outcome;
  }

  void finish(BuildResult& result) {
    if (cache_) cache_->trim();
    if (settings_.watches) result.inputs = files_.states();
    result.savings = compiler_.savings();
    result.cache_problem = cache_problem_;
  }

 private:
  Product compile(const Job& job, bool& succeeded) {
    CompileResult result = compiler_.compile_command(job.arguments(), files_);
    Product product{result.text + result.diagnostics, digest_of(result.object), result.object.size(),
                    std::move(result.files), files_.paths_tried()};
    succeeded = result.succeeded;
    if (succeeded && cache_ && cache_problem_.empty()) cache_problem_ = cache_->store(job, files_, product);
    return product;
  }

  void deliver(Product& product, Outcome& outcome) {
    for (const OutputFile& file : product.files) outcome.files.push_back(file.path);
    for (std::string& path : product.paths_tried) path = files_.on_disk(path);
    outcome.object = product.object;
    outcome.object_size = product.object_size;
    const std::string problem =
        update_files(settings_.output, std::move(product.files), std::move(product.paths_tried));
    if (problem.empty()) return;
    outcome = {};
    product.messages += format("error: {}\n", problem);
  }

  std::shared_ptr<const std::string> intern(const std::string& messages) {
    std::shared_ptr<const std::string>& known = messages_[digest_of(messages)];
    if (!known) known = std::make_shared<const std::string>(messages);
    return known;
  }

  const Settings& settings_;
  ProjectFiles files_;
  std::optional<Cache> cache_;
  std::string cache_problem_;
  driver::SharedWork compiler_;
  std::map<Digest, std::shared_ptr<const std::string>> messages_;
};

// Each thread starts on its own stretch of similar jobs, so that few threads check the same headers. When that is done,
// it takes over the far half of the longest that is left. Neighbours work towards each other, so that half is often
// where the thread has just been.
class JobQueue {
 public:
  JobQueue(std::span<const Job> jobs, size_t threads) : order_(jobs.size()) {
    std::iota(order_.begin(), order_.end(), size_t{0});
    std::ranges::stable_sort(order_, {}, [&](size_t i) { return std::tie(jobs[i].is_spirv, jobs[i].profile); });
    for (size_t i = 0; i < threads; ++i)
      stretches_.push_back({jobs.size() * i / threads, jobs.size() * (i + 1) / threads, i % 2 != 0});
  }

  std::optional<size_t> take(size_t thread) {
    const std::lock_guard lock(mutex_);
    Stretch& own = stretches_[thread];
    if (own.size() == 0) own.take_half_of(*std::ranges::max_element(stretches_, {}, &Stretch::size));
    if (own.size() == 0) return std::nullopt;
    return order_[own.goes_backwards ? --own.end : own.begin++];
  }

 private:
  struct Stretch {
    size_t begin;
    size_t end;
    bool goes_backwards;

    size_t size() const { return end - begin; }
    void take_half_of(Stretch& other) {
      const size_t half = (other.size() + 1) / 2;
      begin = other.goes_backwards ? std::exchange(other.begin, other.begin + half) : other.end -= half;
      end = begin + half;
    }
  };

  std::vector<size_t> order_;
  std::vector<Stretch> stretches_;
  std::mutex mutex_;
};

// A build that is over in a moment shows none.
void show_progress(const std::atomic<size_t>& done, size_t total) {
  constexpr size_t kWidth = 40;
  constexpr auto kTick = std::chrono::milliseconds(5);
  constexpr size_t kTicksPerFrame = 16;
  size_t ticks = 0;
  for (size_t count = done; count < total; count = done) {
    if (++ticks % kTicksPerFrame == 0) {
      const std::string bar(count * kWidth / total, '#');
      os::print(os::Stream::Errors, format("\r[{:<{}}] {} of {}", bar, kWidth, count, total));
    }
    std::this_thread::sleep_for(kTick);
  }
  if (ticks >= kTicksPerFrame) os::print(os::Stream::Errors, "\r\x1b[K");
}

// A PDB is named for its shader's hash, so identical permutations write the same one. The first has the last word.
void settle_shared_files(std::span<const Job> jobs, const Settings& settings, const std::optional<Cache>& cache,
                         std::vector<Outcome>& outcomes) {
  std::map<std::string_view, size_t> first_writers;
  std::set<size_t> overwritten;
  for (size_t i = 0; i < jobs.size(); ++i) {
    for (const std::string& path : outcomes[i].files) {
      const auto [first, is_new] = first_writers.try_emplace(path, i);
      if (!is_new) overwritten.insert(first->second);
    }
  }
  if (overwritten.empty()) return;
  const auto write_again = [&](unsigned /*thread*/) {
    Worker worker(settings, cache);
    for (const size_t i : overwritten) {
      if (Outcome again = worker.run(jobs[i]); !again.succeeded) outcomes[i] = std::move(again);
    }
  };
  os::run_on_threads(1, write_again, [] {});
}

bool holds_already(const OutputFile& file) {
  const os::FileStatus status = os::status(file.path);
  File old;
  return status.kind == os::FileKind::Plain && status.size == file.bytes.size() && !DiskFiles().read(file.path, old) &&
         old.bytes == file.bytes;
}

}  // namespace

BuildResult run_jobs(std::span<const Job> jobs, const Settings& settings, const std::optional<Cache>& cache) {
  BuildResult result{std::vector<Outcome>(jobs.size())};
  std::vector<BuildResult> shares(std::clamp<size_t>(jobs.size(), 1, settings.threads));
  JobQueue queue(jobs, shares.size());
  std::atomic<size_t> done = 0;
  const auto work = [&](unsigned thread) {
    Worker worker(settings, cache);
    for (; const std::optional<size_t> i = queue.take(thread); ++done) result.outcomes[*i] = worker.run(jobs[*i]);
    worker.finish(shares[thread]);
  };
  os::run_on_threads(static_cast<unsigned>(shares.size()), work, [&] {
    if (!settings.is_quiet && os::prepare_colors()) show_progress(done, jobs.size());
  });
  for (const BuildResult& share : shares) {
    result.inputs.insert(result.inputs.end(), share.inputs.begin(), share.inputs.end());
    result.savings.tokens += share.savings.tokens;
    result.savings.objects += share.savings.objects;
    if (!share.cache_problem.empty()) result.cache_problem = share.cache_problem;
  }
  settle_shared_files(jobs, settings, cache, result.outcomes);
  return result;
}

std::string update_files(const std::string& directory, std::vector<OutputFile> files, std::vector<std::string> inputs) {
  for (OutputFile& file : files) {
    file.path = with_forward_slashes(file.path);
    if (!is_absolute(file.path)) file.path.insert(0, directory);
  }
  std::erase_if(files, holds_already);
  for (const OutputFile& file : files) {
    const std::string parent = file.path.substr(0, file.path.rfind('/') + 1);
    if (os::status(parent).kind == os::FileKind::Directory) continue;  // Making one would lock its parent.
    if (const std::error_code error = os::make_directories(parent))
      return format("cannot make the directory '{}': {}", parent, error.message());
  }
  return write_files({.dependencies = std::move(inputs), .files = std::move(files)});
}

}  // namespace sheen::batch
