#include "compare/judge.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "compare/gaps.h"
#include "compare/interfaces.h"
#include "dxil/read.h"
#include "dxil/reflect.h"

namespace sheen::compare {
namespace {

constexpr uint32_t kLoneThreads = 8;  // Where threads do not cooperate, more seeds show more than more threads.
constexpr uint64_t kFirstThreadSteps = 20'000;  // It grows while most seeds need more.
constexpr uint32_t kSlowerBuild = 4;            // How many times the other's budget a build gets, before it is endless.
constexpr uint32_t kOneUnsettledIn = 10;        // The most that a resource or varying may have.
constexpr uint32_t kFarGroup = 2048;
constexpr size_t kInputsShown = 24;

struct Trial {
  Freedom freedom;
  uint32_t runs;
};
// Rounding comes again at length, since a false alarm costs more than time does.
constexpr Trial kTrials[] = {{Freedom::Rounding, 8}, {Freedom::NonFinite, 4}, {Freedom::Undefined, 3},
                             {Freedom::Order, 3},    {Freedom::Rounding, 32}, {Freedom::NonFinite, 8},
                             {Freedom::Undefined, 8}};

struct Cause {
  std::string_view text;
  bool is_tolerated;  // In a few values.
};
// By Freedom, and then one more. B may have lost a guard, or A may have folded the NaN away.
constexpr Cause kCauses[] = {{},
                             {"rounding", true},
                             {"NaNs or infinities", true},
                             {"undefined values", true},
                             {"the order of threads", false},
                             {"NaNs or infinities that only B makes", false}};
constexpr size_t kOnlyBsNonFinite = std::size(kCauses) - 1;

struct Tally {
  uint64_t values = 0;
  std::array<uint64_t, std::size(kCauses)> unsettled{};
  std::array<std::string, std::size(kCauses)> first_seed;

  uint64_t all_unsettled() const { return std::accumulate(unsettled.begin(), unsettled.end(), uint64_t{0}); }
  // What keeps its values from counting as the same.
  std::optional<size_t> obstacle() const {
    for (size_t cause = 0; cause < unsettled.size(); ++cause) {
      if (unsettled[cause] != 0 && !kCauses[cause].is_tolerated) return cause;
    }
    if (all_unsettled() * kOneUnsettledIn <= values) return std::nullopt;
    return std::ranges::max_element(unsettled) - unsettled.begin();
  }
};

// By step, as in Run.
using Outcomes = std::vector<uint8_t>;

// Returns whether any is new.
bool merge(Outcomes& known, const Outcomes& more) {
  uint8_t added = 0;
  for (size_t i = 0; i < std::min(known.size(), more.size()); ++i) {
    added |= more[i] & ~known[i];
    known[i] |= more[i];
  }
  return added != 0;
}

class Judge {
 public:
  Judge(const Program& a, const Program& b, const Owners& owners, const Effort& effort)
      : machines_{Machine(a), Machine(b)},
        owners_(owners),
        effort_(effort),
        tallies_(owners.size()),
        compared_{Outcomes(a.steps.size()), Outcomes(b.steps.size())},
        abandoned_(a.steps.size()) {}

  Judgement run() {
    for (uint32_t i = 0; i < (is_replaying() ? 1 : effort_.seeds) && steps_ < 2 * effort_.steps; ++i) {
      World world(is_replaying() ? effort_.only_seed : next_seed(i));
      if (std::optional<Judgement> difference = try_seed(world)) return *difference;
    }
    return conclude();
  }

 private:
  const ir::EntryPoint& entry() const { return machines_[0].program().entry(); }
  bool either(bool Program::*fact) const { return machines_[0].program().*fact || machines_[1].program().*fact; }

  bool is_replaying() const { return !effort_.only_seed.empty(); }
  // Loops run long on its inputs, and rounding grows, so such a seed can show a difference but counts for nothing else.
  bool is_side_test(const World& world) const { return is_extreme(world.seed()[0]) && !is_replaying(); }

  // Every second one is bred from a seed that did something new, and mostly from a late one.
  Seed next_seed(uint32_t number) const {
    if (number % 2 == 0 || pioneers_.size() < 2) return {number};
    const double age = fraction_of(scramble(number, 0));
    Seed seed = pioneers_.rbegin()[static_cast<ptrdiff_t>(age * age * static_cast<double>(pioneers_.size()))];
    seed.push_back(number);
    return seed;
  }

  Launch plan(const World& world) const {
    const ir::StageSettings& settings = entry().settings;
    const auto choose = [&](uint32_t about, uint32_t count) {
      return static_cast<uint32_t>(world.random(~about) % count);
    };
    Launch launch;
    if (choose(0, 2) == 0) launch.group = {choose(1, 3), choose(2, 3), choose(3, 4) / 3};
    if (is_extreme(world.seed()[0])) {
      if (choose(12, 2) == 0) launch.group = {choose(13, kFarGroup), choose(14, kFarGroup), choose(15, 4)};
      launch.wave_size = 8U << choose(16, 4);
    }
    launch.is_reversed = choose(17, 4) == 0 && world.seed()[0] != 0;
    if (settings.wave_size[0] != 0) launch.wave_size = settings.wave_size[0];
    const bool is_compute = entry().stage == ir::Stage::Compute;
    const uint32_t all = is_compute ? settings.threads[0] * settings.threads[1] * settings.threads[2] : kLoneThreads;
    launch.is_in_quads = either(&Program::has_quads) && settings.threads[0] % 2 == 0 && settings.threads[1] % 2 == 0;
    launch.threads.resize(std::max(all, 1U));
    std::iota(launch.threads.begin(), launch.threads.end(), 0);
    if (either(&Program::cooperates) || all <= kLoneThreads) return launch;
    // The first few pass most tests of bounds.
    for (uint32_t i = kLoneThreads / 2; i < kLoneThreads; ++i)
      std::swap(launch.threads[i], launch.threads[i + choose(4 + i, all - i)]);
    launch.threads.resize(kLoneThreads);
    return launch;
  }

  Run run_build(size_t side, World& world, Variation variation, uint64_t most_steps,
                std::optional<uint32_t> watched = {}) {
    variation.is_undefined_zero = world.random(0) % 2 == 0;
    Run run = machines_[side].run(launch_, world, variation, most_steps, watched);
    steps_ += run.steps;
    return run;
  }

  std::optional<Judgement> try_seed(World& world) {
    launch_ = plan(world);
    const uint64_t budget = is_replaying() ? effort_.steps / launch_.threads.size() : thread_steps_;
    const Run a = run_build(0, world, {}, budget);
    if (!a.has_ended) {
      if (is_side_test(world)) return std::nullopt;
      merge(abandoned_, a.outcomes);
      if (++endless_seeds_ > ended_seeds_ + 1) thread_steps_ += thread_steps_ / 2;
      return std::nullopt;
    }
    const uint64_t most_steps = kSlowerBuild * budget;
    const Run b = run_build(1, world, {}, most_steps);
    // If A has such a loop too, a freedom may be all that kept it out.
    if (b.endless_thread && !machines_[0].program().has_endless_loop) {
      return Judgement{Verdict::Different, "A ends, and B is in a loop that can never end",
                       format("  with --seed {}, in {}\n", seed_text(world.seed()), thread_text(*b.endless_thread))};
    }
    if (!b.has_ended) {
      if (!endless_only_in_b_) endless_only_in_b_ = seed_text(world.seed());
      return std::nullopt;
    }
    std::vector<Gap> gaps = find_gaps(a, b);
    if (!is_side_test(world)) record(world, a, b, gaps);
    explain(gaps, world, most_steps);
    if (gaps.empty()) return std::nullopt;
    return difference(gaps[0], world, most_steps);
  }

  void record(const World& world, const Run& a, const Run& b, const std::vector<Gap>& gaps) {
    ++ended_seeds_;
    const bool is_new_to_a = merge(compared_[0], a.outcomes);
    if (merge(compared_[1], b.outcomes) || is_new_to_a) pioneers_.push_back(world.seed());
    const uint32_t discard = machines_[0].program().discard_owner;
    for (const auto& output : a.outputs.entries()) {
      if (output.place.owner != discard || either(&Program::discards)) ++tallies_[output.place.owner].values;
    }
    for (const Gap& gap : gaps) tallies_[gap.place().owner].values += gap.of(0) ? 0 : 1;
  }

  void unsettle(const Gap& gap, size_t side, Freedom freedom, const World& world) {
    if (is_side_test(world)) return;
    Tally& tally = tallies_[gap.place().owner];
    const bool is_only_bs = freedom == Freedom::NonFinite && side == 1 && gap.loses_finiteness();
    const size_t cause = is_only_bs ? kOnlyBsNonFinite : static_cast<size_t>(freedom);
    if (tally.unsettled[cause]++ == 0) tally.first_seed[cause] = seed_text(world.seed());
  }

  // Removes each gap that a build also shows against itself, when it takes a freedom.
  void explain(std::vector<Gap>& gaps, World& world, uint64_t most_steps) {
    std::erase_if(gaps, [&](const Gap& gap) {
      const bool is_unset = !gap.of(0) && owners_[gap.place().owner].kind == OwnerKind::Varying;
      if (is_unset) unsettle(gap, 0, Freedom::Undefined, world);
      return is_unset;
    });
    uint64_t salt = world.seed().back();
    for (const Trial& trial : kTrials) {
      for (uint32_t i = 0; i < trial.runs && !gaps.empty(); ++i) {
        // B may settle what A leaves open, but not the reverse; though in A a huge index may wrap back into its array.
        const bool is_only_as =
            trial.freedom == Freedom::Order || (trial.freedom == Freedom::Undefined && !is_extreme(world.seed()[0]));
        const size_t side = is_only_as ? 0 : i % 2;
        const Run varied = run_build(side, world, {trial.freedom, ++salt}, most_steps);
        std::erase_if(gaps, [&](Gap& gap) {
          // A loop that a freedom makes endless leaves every result open.
          if (varied.has_ended && !gap.is_explained_by(side, varied.outputs.find(gap.place()), trial.freedom))
            return false;
          if (varied.has_ended && trial.freedom != Freedom::Undefined && gap.is_slight()) return true;
          unsettle(gap, side, trial.freedom, world);
          return true;
        });
      }
    }
  }

  std::string thread_text(uint32_t thread) const {
    if (entry().stage == ir::Stage::Vertex) return format("vertex {}", launch_.vertex(thread));
    if (entry().stage == ir::Stage::Pixel)
      return format("pixel ({}, {})", launch_.pixel(thread)[0], launch_.pixel(thread)[1]);
    const std::array<uint32_t, 3> id = launch_.group_thread_id(thread, entry().settings.threads);
    return format("thread ({}, {}, {}) of group ({}, {}, {})", id[0], id[1], id[2], launch_.group[0], launch_.group[1],
                  launch_.group[2]);
  }

  Judgement difference(const Gap& gap, World& world, uint64_t most_steps) {
    const size_t side = gap.of(0) ? 0 : 1;
    const uint32_t thread = gap.of(side).value_or(Datum{}).thread;
    Judgement judgement{Verdict::Different, format("{} is {} in A, and {} in B", owners_.describe(gap.place()),
                                                   datum_text(gap.of(0)), datum_text(gap.of(1)))};
    if (gap.loses_atomicity()) judgement.reason += ", where its update is not atomic";

    const Run watched = run_build(side, world, {}, most_steps, thread);
    const Run varied = run_build(1, world, {Freedom::Undefined}, most_steps);
    if (Gap(gap).is_explained_by(1, varied.outputs.find(gap.place()), Freedom::Undefined))
      judgement.reason += ", where it depends on an undefined value";
    judgement.details = format("  with --seed {}, in {}", seed_text(world.seed()), thread_text(thread));
    judgement.details += watched.inputs.entries().empty() ? "\n" : ", which read:\n";
    size_t count = 0;
    for (const auto& input : watched.inputs.entries()) {
      if (++count > kInputsShown && !is_replaying()) continue;
      judgement.details += format("    {} = {}\n", owners_.describe(input.place), datum_text(input.row));
    }
    if (count > kInputsShown && !is_replaying())
      judgement.details += format("    and {} more, which that option shows\n", count - kInputsShown);
    return judgement;
  }

  static bool does_work(const Step& step) {
    return step.op != ir::Op::Nop && info(step.op).effect != ir::Effect::Control;
  }

  bool has_abandoned_code() const {
    for (size_t i = 0; i < abandoned_.size(); ++i) {
      if (abandoned_[i] != 0 && compared_[0][i] == 0 && does_work(machines_[0].program().steps[i])) return true;
    }
    return false;
  }

  uint32_t percent_reached(size_t side) const {
    const std::vector<Step>& steps = machines_[side].program().steps;
    size_t all = 0;
    size_t reached = 0;
    for (size_t i = 0; i < steps.size(); ++i) {
      if (!does_work(steps[i])) continue;
      ++all;
      reached += compared_[side][i] != 0 ? 1 : 0;
    }
    return all == 0 ? 100 : static_cast<uint32_t>(100 * reached / all);
  }

  Judgement conclude() const {
    const auto inconclusive = [](std::string reason) { return Judgement{Verdict::Inconclusive, std::move(reason)}; };
    if (endless_only_in_b_) return inconclusive(format("only B ran out of steps, with --seed {}", *endless_only_in_b_));
    if (ended_seeds_ == 0) return inconclusive("the steps ran out with every seed; --steps gives more");
    if (has_abandoned_code())
      return inconclusive("the steps ran out with every seed that reached some of the code; --steps gives more");
    uint64_t values = 0;
    uint64_t unsettled = 0;
    for (uint32_t owner = 0; owner < tallies_.size(); ++owner) {
      const Tally& tally = tallies_[owner];
      values += tally.values;
      unsettled += tally.all_unsettled();
      const std::optional<size_t> cause = tally.obstacle();
      if (!cause) continue;
      return inconclusive(format("{} of {} values of {} differ, but depend on {}, as with --seed {}",
                                 tally.all_unsettled(), tally.values, owners_[owner].name, kCauses[*cause].text,
                                 tally.first_seed[*cause]));
    }
    if (values <= unsettled) return inconclusive("nothing was written");
    std::string reason = format("{} values agree over {} seed(s), which reached {}% of A and {}% of B",
                                values - unsettled, ended_seeds_, percent_reached(0), percent_reached(1));
    if (unsettled != 0) reason += format("; {} others are unsettled", unsettled);
    if (endless_seeds_ != 0) reason += format("; {} other seed(s) ran out of steps", endless_seeds_);
    return {Verdict::Same, reason};
  }

  Machine machines_[2];
  const Owners& owners_;
  const Effort& effort_;
  Launch launch_;
  std::vector<Tally> tallies_;  // By owner.
  Outcomes compared_[2];        // By side, of the seeds that ended.
  Outcomes abandoned_;          // A's, of those that did not.
  uint64_t steps_ = 0;
  uint64_t thread_steps_ = kFirstThreadSteps;
  uint32_t ended_seeds_ = 0;
  uint32_t endless_seeds_ = 0;
  std::optional<std::string> endless_only_in_b_;
  std::vector<Seed> pioneers_;
};

}  // namespace

Build::Build(std::string_view container, Diagnostics& diagnostics) {
  SourceMap sources;
  Arena source_texts;
  module.forms.add(ir::Form::PreciseMarkers);  // So that lifting makes no inexact rewrite, which would be on trial.
  dxil::lift(container, module, sources, source_texts, diagnostics);
  reflection = dxil::reflect(container, diagnostics);
}

Judgement judge(Build& a, Build& b, const Effort& effort) {
  if (std::string difference = interface_difference(a, b); !difference.empty())
    return {Verdict::Different, std::move(difference)};
  Diagnostics refusals;
  try {
    Owners owners;
    const Program first = decode(a.module, a.reflection, owners, refusals);
    const Program second = decode(b.module, b.reflection, owners, refusals);
    return Judge(first, second, owners, effort).run();
  } catch (const CompileAborted&) {
    return {Verdict::Inconclusive, "the interfaces agree, but " + refusals.list().back().message};
  }
}

}  // namespace sheen::compare
