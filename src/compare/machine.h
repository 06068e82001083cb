// Runs a program's threads on a world.
//
// It is not the kernel back end. That would put both builds through the optimiser that is on trial, needs resources
// before it starts, and cannot count steps or take the freedoms of a Variation.
#pragma once

#include <cstring>
#include <optional>

#include "base/small_vector.h"
#include "compare/program.h"

namespace sheen::compare {

inline constexpr uint32_t kMostThreads = 1024;
inline constexpr uint32_t kQuadLanes = 4;

// The threads that both builds run for a seed.
struct Launch {
  std::array<uint32_t, 3> group{};
  std::vector<uint32_t> threads;  // Each is a group index, or counts vertices or pixels.
  uint32_t wave_size = 32;
  bool is_reversed = false;  // The last thread runs first.
  bool is_in_quads = false;  // Each four threads of a group are a square.

  std::array<uint32_t, 3> group_thread_id(uint32_t thread, const std::array<uint32_t, 3>& size) const;
  std::array<uint32_t, 2> pixel(uint32_t thread) const;
  uint32_t vertex(uint32_t thread) const { return group[0] * 8 + thread; }
};

struct Datum {
  uint32_t bits = 0;
  ir::Scalar scalar = ir::Scalar::U32;
  bool holds_halves = false;
  bool is_precise = false;
  bool is_atomic = false;
  uint32_t thread = 0;  // That wrote it last.
};

struct Run {
  PlaceMap<Datum> outputs;
  PlaceMap<Datum> inputs;         // Those of the watched thread.
  std::vector<uint8_t> outcomes;  // By step: zero if it never ran, and else a bit for each way that it came out.
  uint64_t steps = 0;
  bool has_ended = true;
  std::optional<uint32_t> endless_thread;  // One that is sure never to end.
};

class Machine {
 public:
  explicit Machine(const Program& program) : program_(program) {}

  // Whatever `can_calculate` does not.
  static bool can_run(ir::Op op);

  // `most_steps` is for each thread.
  Run run(const Launch& launch, World& world, Variation variation, uint64_t most_steps,
          std::optional<uint32_t> watched = {});

  const Program& program() const { return program_; }

 private:
  static constexpr uint64_t kUnset = 0xbad0'5e70'0000'0000;  // A cell that no thread has set.

  struct Query {
    uint64_t identity = 0;
    SmallVector<double> ray;
    uint32_t candidates = 0;
    uint32_t committed = 0;  // Which candidate.
    bool is_procedural = false;
  };
  struct Thread {
    uint32_t id = 0;  // As in Launch::threads.
    uint32_t next = 0;
    uint64_t steps = 0;
    bool is_done = false;
    bool is_helper = false;
    std::vector<uint64_t> registers;
    std::vector<uint64_t> cells;
    std::vector<Query> queries;
    PlaceMap<Datum> varyings;

    uint64_t& operator[](const Operand& value) { return registers[value.first]; }
    uint64_t& at(const Operand& value, uint32_t i) { return registers[value.first + i]; }
    ir::Number number(const Operand& value, uint32_t i = 0) { return read_number(value.scalar, at(value, i)); }
    // Zero where the value is absent or short.
    uint32_t word(const Operand& value, uint32_t i = 0) { return i < value.count ? at(value, i) : 0; }
    Place place(const Operand& value) {
      Place place;
      std::memcpy(static_cast<void*>(&place), &at(value, 0), sizeof place);
      return place;
    }
    void set(const Operand& value, const Place& place) { std::memcpy(&at(value, 0), &place, sizeof place); }
  };
  using Wave = std::span<Thread>;
  using Lanes = SmallVector<Thread*, 32>;

  // machine.cpp
  void start(Thread& thread, uint32_t id);
  // Under the freedom of order, `unless` is the salt that leaves this level as the launch has it.
  bool reverses(uint64_t unless) const {
    return launch_->is_reversed != (variation_.freedom == Freedom::Order && variation_.salt % 3 != unless);
  }
  void run_to_barrier(Wave wave);
  void run_alone(Thread& thread);
  void take_step(Thread& thread);
  void jump(Thread& thread, const Step& step);
  uint32_t chosen_case(Thread& thread, const Step& step) const;
  void run_arithmetic(Thread& thread, const Step& step);
  void run_other(Thread& thread, const Step& step);
  Variation variation_of(const Step& step) const { return step.is_precise ? Variation{} : variation_; }
  uint64_t combine(ir::Op op, const Step& step, uint64_t a, uint64_t b) const;
  void set_undefined(Thread& thread, const Operand& value) const;

  // memory.cpp
  void access(Thread& thread, const Step& step) const;
  uint64_t* cells_at(Thread& thread, ir::Space space, const Place& place, uint32_t count);
  uint32_t read_word(const Thread& thread, const Place& place, Wish wish);
  uint64_t read(const Thread& thread, Place place, ir::Scalar scalar, Wish wish, bool is_texel);
  void write(const Thread& thread, Place place, uint64_t bits, const Datum& kind, bool is_texel);
  Datum kind_of(const Step& step, const Operand& value, uint32_t component) const;
  void load(Thread& thread, const Step& step);
  void store(Thread& thread, const Step& step);
  void run_atomic(Thread& thread, const Step& step);
  void count(Thread& thread, const Step& step);
  uint64_t read_input(Thread& thread, const Step& step, Place place);
  std::optional<uint32_t> system_integer(const Thread& thread, ir::SystemValue value, uint32_t column) const;

  // textures.cpp
  bool run_texture(Thread& thread, const Step& step);
  void append_arguments(Thread& thread, std::span<const Operand> operands, SmallVector<double, 64>& arguments) const;
  void sample(Thread& thread, const Step& step, std::span<const double> gradients = {});
  void set_from_field(Thread& thread, const Operand& result, uint64_t identity, std::span<const double> arguments);
  void measure(Thread& thread, const Step& step) const;
  void run_query(Thread& thread, const Step& step);

  // waves.cpp
  void run_together(Wave wave, const Lanes& lanes, const Step& step);
  void run_in_quad(Wave wave, const Lanes& lanes, Thread& thread, const Step& step);
  void run_in_wave(Wave wave, const Lanes& lanes, Thread& thread, const Step& step) const;

  const Program& program_;
  std::vector<Thread> threads_;
  std::vector<uint64_t> tables_;
  std::vector<uint64_t> shared_;
  std::vector<uint64_t> carried_;

  // Of the current run.
  const Launch* launch_ = nullptr;
  World* world_ = nullptr;
  Variation variation_;
  uint64_t most_steps_ = 0;
  std::optional<uint32_t> watched_;
  PlaceMap<uint32_t> written_;
  Run run_;
};

}  // namespace sheen::compare
