// sheen_fuzz --target=NAME [--seeds=FOLDER] [LIBFUZZER'S ARGUMENT]...
// With --seeds it only writes the target's seeds there. libFuzzer leaves alone what starts with two dashes.
#include <sys/time.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "base/digest.h"
#include "base/format.h"
#include "tests/fuzz/targets.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

namespace sheen::fuzz {
namespace {

// Of the processor's time, unlike libFuzzer's own limit, so that a busy machine makes no finding.
constexpr time_t kSecondsOfAHang = 10;

const Target* chosen_target = nullptr;

std::string_view value_of(std::string_view option, std::span<char*> arguments) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(option)) return argument.substr(option.size());
  }
  return {};
}

[[noreturn]] void leave(const std::string& error) {
  std::fputs(error.c_str(), stderr);
  std::exit(error.empty() ? 0 : 2);
}

[[noreturn]] void write_seeds(std::string_view folder) {
  for (const Sample& sample : read_samples()) {
    for (const std::string& seed : chosen_target->seeds(sample)) {
      const std::string error = write_files({.files = {{format("{}/{:016x}", folder, digest_of(seed).low), seed}}});
      if (!error.empty()) leave(error);
    }
  }
  leave("");
}

void set_alarm(time_t seconds) {
  const itimerval timer{.it_value = {seconds, 0}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

std::string_view as_text(const uint8_t* data, size_t size) { return {reinterpret_cast<const char*>(data), size}; }

size_t mutate_into(std::span<uint8_t> room, std::string input, std::string_view other, unsigned seed) {
  Random random(seed);
  chosen_target->mutate(input, other, random);
  return input.copy(reinterpret_cast<char*>(room.data()), room.size());
}

}  // namespace

#pragma GCC visibility push(default)

extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  const std::span<char*> arguments(*words, *count);
  const auto* const found = std::ranges::find(kTargets, value_of("--target=", arguments), &Target::name);
  if (found == std::end(kTargets)) {
    std::string names;
    for (const Target* target : kTargets) names += format(" {}", target->name);
    leave(format("The targets are:{}\n", names));
  }
  chosen_target = *found;
  if (const std::string_view folder = value_of("--seeds=", arguments); !folder.empty()) write_seeds(folder);
  sample_includes();
  std::signal(SIGVTALRM, [](int) { require(false, "every input ends soon"); });
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  set_alarm(kSecondsOfAHang);
  chosen_target->run(as_text(data, size));
  set_alarm(0);
  return 0;
}

// libFuzzer calls these two equally often, so a quarter of the mutations are its own.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
  if (seed % 2 == 0) return LLVMFuzzerMutate(data, size, capacity);
  return mutate_into({data, capacity}, std::string(as_text(data, size)), as_text(data, size), seed);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* other, size_t other_size,
                                            uint8_t* result, size_t capacity, unsigned seed) {
  return mutate_into({result, capacity}, std::string(as_text(data, size)), as_text(other, other_size), seed);
}

#pragma GCC visibility pop

}  // namespace sheen::fuzz
