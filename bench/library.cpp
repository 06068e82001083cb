// Compiles an example through libdxcompiler as an engine would: on one thread and on several, and then for long enough
// to show a leak. LD_LIBRARY_PATH can put Microsoft's library in its place.
// Usage: sheen_library_bench [THREADS [COMPILES]]
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "dxcompiler/abi/dxc.h"
#include "dxcompiler/object.h"

namespace sheen::com {

extern "C" HResult DxcCreateInstance(const Guid& class_id, const Guid& id, void** object);

namespace {

void require(HResult status) {
  if (!failed(status)) return;
  std::fprintf(stderr, "a call failed with %#x\n", static_cast<unsigned>(status));
  std::_Exit(EXIT_FAILURE);
}

// With new objects each time, as most engines make.
void compile_example(int times) {
  constexpr WideText kPath = L"" SHEEN_SOURCE_DIR "/examples/engine/forward.hlsl";
  constexpr WideText kArguments[] = {L"-Tps_6_6", L"-Epixel_main", kPath};
  for (int i = 0; i < times; ++i) {
    Ref<IDxcUtils> utils;
    Ref<IDxcCompiler3> compiler;
    Ref<IDxcIncludeHandler> handler;
    Ref<IDxcBlobEncoding> source;
    Ref<IDxcResult> result;
    require(DxcCreateInstance(kUtilsClass, IDxcUtils::kId, utils.put_void()));
    require(DxcCreateInstance(kCompilerClass, IDxcCompiler3::kId, compiler.put_void()));
    require(utils->CreateDefaultIncludeHandler(handler.put()));
    require(utils->LoadFile(kPath, nullptr, source.put()));
    const DxcBuffer text{source->GetBufferPointer(), source->GetBufferSize()};
    require(
        compiler->Compile(&text, kArguments, std::size(kArguments), handler.get(), IDxcResult::kId, result.put_void()));
    HResult status = kFailed;
    result->GetStatus(&status);
    require(status);
  }
}

double compiles_per_second(int thread_count, int times_each) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::thread> threads;
  for (int i = 0; i < thread_count; ++i) threads.emplace_back(compile_example, times_each);
  for (std::thread& thread : threads) thread.join();
  return thread_count * times_each / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void compare_threads(int thread_count, int times_each) {
  constexpr int kRounds = 5;
  std::vector<double> ratios;
  for (int round = 0; round < kRounds; ++round) {
    const double alone = compiles_per_second(1, times_each);
    const double together = compiles_per_second(thread_count, times_each);
    std::printf("compiles a second: %.0f on 1 thread, %.0f on %d\n", alone, together, thread_count);
    ratios.push_back(together / alone);
  }
  std::ranges::sort(ratios);
  std::printf("median ratio: %.2f\n", ratios[kRounds / 2]);
}

void watch_memory(int times) {
  constexpr int kSteps = 5;
  for (int step = 1; step <= kSteps; ++step) {
    compile_example(times / kSteps);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::printf("peak memory after %d compiles: %ld KiB\n", step * (times / kSteps), usage.ru_maxrss);
  }
}

}  // namespace
}  // namespace sheen::com

int main(int argc, char** argv) {
  constexpr int kShareOfARound = 50;
  const int compiles = std::max(argc > 2 ? std::atoi(argv[2]) : 10'000, kShareOfARound);
  sheen::com::compare_threads(std::max(argc > 1 ? std::atoi(argv[1]) : 2, 1), compiles / kShareOfARound);
  sheen::com::watch_memory(compiles);
}
