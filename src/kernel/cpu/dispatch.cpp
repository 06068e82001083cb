#include "kernel/cpu/dispatch.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <tuple>

#include "base/format.h"
#include "kernel/cpu/interpret/interpreter.h"

namespace sheen::kernel::cpu {
namespace {

constexpr size_t kMostPrints = 1U << 20;
constexpr uint32_t kMostWorkers = 1024;
// Each worker takes this many batches of groups, if all groups cost the same.
constexpr uint64_t kBatchesPerWorker = 32;

struct Printed {
  uint64_t group;
  uint32_t thread;
  std::string text;
};

// A worker runs its groups in order, and keeps its first lines. So the first lines of all are always among those kept.
struct Worker {
  const Program* program = nullptr;
  std::vector<Printed> printed;
  bool is_full = false;

  static void print(void* sink, uint64_t group, uint32_t thread, uint32_t site, const uint64_t* components) {
    Worker& self = *static_cast<Worker*>(sink);
    self.is_full |= self.printed.size() == kMostPrints;
    if (self.is_full) return;
    const PrintSite& call = self.program->prints[site];
    self.printed.push_back({group, thread, format_print(call, {components, call.components.size()})});
  }
};

struct Queue {
  uint64_t groups;
  const Watchdog::Alarm& alarm;
  std::atomic<uint64_t> next = 0;

  // The first of up to `count` groups.
  std::optional<uint64_t> take(uint64_t count) {
    const uint64_t first = next.fetch_add(count);
    return first < groups && alarm.has_rung() == 0 ? std::optional(first) : std::nullopt;
  }
  uint64_t waiting() const { return alarm.has_rung() == 0 ? groups - std::min(next.load(), groups) : 0; }
};

// Until there is machine code, or no group is left. Gives a group that was begun, but is still to be run.
std::optional<uint64_t> interpret(Tiers& tiers, const Launch& launch, Queue& queue, size_t worker_count) {
  Interpreter interpreter(tiers.script(), tiers.program());
  std::chrono::duration<double> spent{};
  for (double done = 0; queue.waiting() != 0; ++done) {
    const auto share = static_cast<double>(queue.waiting()) / static_cast<double>(worker_count);
    tiers.consider_compiling(spent / std::max(done, 1.0) * share);
    const std::optional<uint64_t> group = tiers.native_code() == nullptr ? queue.take(1) : std::nullopt;
    if (!group) break;
    const auto start = Watchdog::Clock::now();
    if (!interpreter.run_group(launch, *group, tiers.deadline())) {
      tiers.wait_for_compiling();
      return group;
    }
    const auto time = Watchdog::Clock::now() - start;
    spent += time;
    tiers.add_interpreted(time);
  }
  return std::nullopt;
}

std::string objection(const Program& program, const Dispatch& dispatch) {
  if (dispatch.arguments.size() != program.bindings.size()) {
    return format("the kernel takes {} arguments, not {}", program.bindings.size(), dispatch.arguments.size());
  }
  if (std::ranges::max(dispatch.grid.groups) > kMostGroups) {
    return format("a dispatch has at most {} groups along each axis", kMostGroups);
  }
  for (size_t i = 0; i < program.bindings.size(); ++i) {
    const Descriptor& argument = dispatch.arguments[i];
    const Binding& binding = program.bindings[i];
    if (argument.size > Descriptor::kMaxSize) return format("'{}' is larger than 2 GB", binding.name);
    if (argument.size != 0 && argument.data == nullptr) return format("'{}' has a size but no memory", binding.name);
    if (binding.kind != BindingKind::Single && argument.size % sizeof(Descriptor) != 0) {
      return format("'{}' must hold whole descriptors", binding.name);
    }
  }
  return {};
}

void gather_prints(std::vector<Worker>& workers, DispatchResult& result) {
  std::vector<Printed> all;
  for (Worker& worker : workers) {
    std::ranges::move(worker.printed, std::back_inserter(all));
    result.is_print_truncated |= worker.is_full;
  }
  std::ranges::stable_sort(all, {}, [](const Printed& line) { return std::tuple(line.group, line.thread); });
  result.is_print_truncated |= all.size() > kMostPrints;
  for (size_t i = 0; i < std::min(all.size(), kMostPrints); ++i) result.printed.push_back(std::move(all[i].text));
}

}  // namespace

DispatchResult run_groups(Tiers& tiers, Watchdog& watchdog, const Dispatch& dispatch) {
  DispatchResult result{.error = objection(tiers.program(), dispatch)};
  if (!result.error.empty()) result.status = DispatchResult::Status::Refused;
  const auto [x, y, z] = dispatch.grid.groups;
  const uint64_t groups = uint64_t{x} * y * z;
  if (!result.error.empty() || groups == 0) return result;

  const uint32_t asked = dispatch.thread_count != 0 ? dispatch.thread_count : tbb::this_task_arena::max_concurrency();
  std::vector<Worker> workers(std::min<uint64_t>({asked, groups, kMostWorkers}), Worker{&tiers.program()});
  const uint64_t batch = std::max<uint64_t>(groups / (workers.size() * kBatchesPerWorker), 1);
  const Watchdog::Alarm alarm(watchdog, dispatch.timeout);
  Queue queue{groups, alarm};
  const auto work = [&](size_t index) {
    Worker& worker = workers[index];
    const Launch launch{dispatch.arguments.data(), &alarm.has_rung(), Worker::print, &worker, dispatch.grid};
    const std::optional<uint64_t> abandoned =
        tiers.native_code() == nullptr ? interpret(tiers, launch, queue, workers.size()) : std::nullopt;
    const NativeCode* code = tiers.native_code();
    if (code == nullptr) return;
    Scratch scratch(code->scratch_size);
    if (abandoned) code->entry(&launch, scratch.data(), *abandoned, *abandoned + 1);
    while (const std::optional<uint64_t> first = queue.take(batch))
      code->entry(&launch, scratch.data(), *first, std::min(*first + batch, groups));
  };
  if (workers.size() == 1) {
    work(0);
  } else {
    tbb::parallel_for(size_t{0}, workers.size(), work);
  }

  if (!tiers.fault().empty()) {
    result.status = DispatchResult::Status::Refused;
    result.error = tiers.fault();
  } else if (alarm.has_rung() != 0) {
    result.status = DispatchResult::Status::TimedOut;
    result.error = format("the kernel was stopped after {} ms", dispatch.timeout.count());
  }
  gather_prints(workers, result);
  return result;
}

}  // namespace sheen::kernel::cpu
