#include <algorithm>
#include <numeric>

#include "compare/judge.h"
#include "compare/machine.h"
#include "tests/generate/routes/executors.h"

namespace sheen::generate {
namespace {

constexpr uint64_t kMostSteps = 5'000'000;

void give_words(compare::World& world, uint32_t owner, const Buffer& buffer) {
  const auto size = static_cast<uint32_t>(buffer.bytes.size());
  const uint32_t stride = buffer.stride != 0 ? buffer.stride : size;
  for (uint32_t start = 0; start < size; start += stride) {
    for (uint32_t byte = 0; byte < stride; byte += sizeof(uint32_t)) {
      uint32_t word = 0;
      std::memcpy(&word, &buffer.bytes[start + byte], std::min<size_t>(sizeof word, stride - byte));
      world.give({.owner = owner, .at = {byte, start / stride}}, word);
    }
  }
}

void run_build(compare::Build& build, uint32_t wave_size, Buffers& buffers, Diagnostics& diagnostics) {
  compare::Owners owners;
  const compare::Program program = compare::decode(build.module, build.reflection, owners, diagnostics);
  const auto buffer_of = [&](uint32_t owner) { return std::ranges::find(buffers, owners[owner].name, &Buffer::name); };
  compare::World world({0});
  for (uint32_t owner = 0; owner < owners.size(); ++owner) {
    if (buffer_of(owner) != buffers.end()) give_words(world, owner, *buffer_of(owner));
  }

  compare::Launch launch{.threads = std::vector<uint32_t>(kThreads), .wave_size = wave_size};
  std::iota(launch.threads.begin(), launch.threads.end(), 0);
  const compare::Run run = compare::Machine(program).run(launch, world, {.is_undefined_zero = false}, kMostSteps);
  if (!run.has_ended) throw Fault("it does not end");
  for (const auto& [place, datum] : run.outputs.entries()) {
    Buffer& buffer = *buffer_of(place.owner);
    const size_t offset = size_t{place.at[1]} * buffer.stride + place.at[0];
    const size_t size = ir::info(datum.scalar).bits / 8;
    if (offset + size > buffer.bytes.size()) throw Fault("it writes beyond " + buffer.name);
    std::memcpy(&buffer.bytes[offset], &datum.bits, size);
  }
}

}  // namespace

void run_dxil(std::string_view container, uint32_t wave_size, Buffers& buffers) {
  Diagnostics diagnostics;
  try {
    compare::Build build(container, diagnostics);
    run_build(build, wave_size, buffers, diagnostics);
  } catch (const CompileAborted&) {
    throw Fault("cannot run it: " + diagnostics.list().back().message);
  }
}

}  // namespace sheen::generate
