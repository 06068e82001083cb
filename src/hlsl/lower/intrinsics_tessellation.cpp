// The Process*TessFactors functions, which clamp and round factors as the hull shader's partitioning will.
#include "hlsl/lower/intrinsics.h"

namespace sheen::hlsl::lowering {
namespace {

using ir::Partitioning;

// With odd partitioning, an inside factor below this leaves no inner ring.
constexpr double kLeastOddInside = 3;

class Tessellator {
 public:
  explicit Tessellator(const Invocation& call) : call_(call), builder_(call.builder) {
    if (!call.module.entry_points.empty()) partitioning_ = call.module.entry_points.back().settings.partitioning;
    if (partitioning_ == Partitioning::None) call.error("'{}' needs a hull shader with a 'partitioning' attribute");
  }

  bool is_odd() const { return partitioning_ == Partitioning::FractionalOdd; }

  // In these, a NaN gives the bound.
  ValueId at_least(ValueId factors, double bound) const {
    return builder_.binary(Op::FMax, factors, call_.real(factors, bound));
  }
  ValueId at_most(ValueId factors, double bound) const {
    return builder_.binary(Op::FMin, factors, call_.real(factors, bound));
  }

  ValueId clamp(ValueId factors) const {
    return at_most(at_least(factors, partitioning_ == Partitioning::FractionalEven ? 2 : 1), is_odd() ? 63 : 64);
  }

  ValueId round_up(ValueId factors) const {
    if (partitioning_ == Partitioning::Integer) return builder_.unary(Op::Ceil, factors);
    if (partitioning_ != Partitioning::Pow2) return factors;
    // Any fraction bit carries into the exponent.
    constexpr int64_t kFraction = 0x007fffff;
    const ValueId bits = builder_.convert(Op::Bitcast, ir::Scalar::U32, factors);
    const ValueId carried = builder_.binary(Op::Add, bits, call_.integer(bits, kFraction));
    return builder_.convert(Op::Bitcast, ir::Scalar::F32,
                            builder_.binary(Op::And, carried, call_.integer(bits, ~kFraction)));
  }

  // One number for each of `axes`, from as many equal runs of the edges.
  ValueId summarize(ValueId edges, uint32_t axes, EdgeSummary summary) const {
    const Op op = summary == EdgeSummary::Average ? Op::FAdd : summary == EdgeSummary::Least ? Op::FMin : Op::FMax;
    const ValueList factors = builder_.parts(edges);
    const uint32_t run = factors.size() / axes;
    ValueList results(axes, ValueId{});
    for (uint32_t i = 0; i < factors.size(); ++i) {
      ValueId& result = results[i / run];
      result = result ? builder_.binary(op, result, factors[i]) : factors[i];
    }
    const ValueId result = builder_.vector(results);
    return op == Op::FAdd ? builder_.binary(Op::FMul, result, call_.real(result, 1.0 / run)) : result;
  }

  ValueId replace_small(ValueId factors, ValueId replacements) const {
    const ValueId is_small = builder_.compare(Op::FLt, factors, call_.real(factors, kLeastOddInside));
    return builder_.select(is_small, at_most(replacements, kLeastOddInside), factors);
  }

 private:
  const Invocation& call_;
  ir::Builder& builder_;
  Partitioning partitioning_ = Partitioning::None;
};

}  // namespace

void lower_isoline_factors(const Invocation& call) {
  const Tessellator tessellator(call);
  for (uint32_t i = 0; i < 2; ++i) call.write(2 + i, tessellator.round_up(tessellator.clamp(call[i])));
}

void lower_tessellation_factors(const Invocation& call) {
  ir::Builder& builder = call.builder;
  const Tessellator tessellator(call);
  call.write(2, tessellator.round_up(tessellator.clamp(call[0])));

  const uint32_t axes = call.type(1)->count;
  const auto summary = static_cast<EdgeSummary>(call.action().constant);
  const ValueId edges = tessellator.at_least(call[0], 1);
  const ValueId scales = builder.unary(Op::Saturate, call[1]);
  ValueId inside = tessellator.clamp(builder.binary(Op::FMul, tessellator.summarize(edges, axes, summary), scales));
  if (tessellator.is_odd()) {
    // Scaling may not take away a ring that the edges call for, nor may one axis lack a ring that the other has.
    const EdgeSummary unscaled = summary == EdgeSummary::Greatest ? summary : EdgeSummary::Average;
    inside = tessellator.replace_small(inside, tessellator.clamp(tessellator.summarize(edges, axes, unscaled)));
    if (axes == 2) {
      inside =
          tessellator.replace_small(inside, builder.splat(tessellator.summarize(inside, 1, EdgeSummary::Greatest), 2));
    }
  }
  const auto write = [&](uint32_t i, ValueId factors) {
    call.write(i, axes == 1 ? builder.splat(factors, call.type(i)->count) : factors);
  };
  write(4, inside);
  write(3, tessellator.round_up(inside));
}

}  // namespace sheen::hlsl::lowering
