// The polynomials are Abramowitz and Stegun's 4.4.45 and 4.4.47.
#include <numbers>

#include "instrument/rewrites.h"
#include "instrument/tools.h"
#include "ir/expand.h"

namespace sheen::instrument {
namespace {

using ir::Op;
using ir::ValueId;

// Coefficients, the highest power's first.
constexpr double kArcCosine[] = {-0.0187293, 0.0742610, -0.2121144, 1.5707288};
constexpr double kArcTangent[] = {0.0208351, -0.0851330, 0.1801410, -0.3302995, 0.9998660};  // Of the odd powers.
constexpr double kRightAngle = std::numbers::pi / 2;
// Beyond this tanh rounds to one, and up to it no half overflows.
constexpr double kTanhLimit = 10;

class Trigonometry {
 public:
  Trigonometry(ir::Builder& builder, ValueId x) : builder_(builder), x_(x) {}

  ValueId expand(Op op) {
    switch (op) {
      case Op::Tan: {
        const ValueId sine = builder_.unary(Op::Sin, x_);
        return with(Op::FDiv, sine, builder_.unary(Op::Cos, x_));
      }
      case Op::Asin: return with_sign(with(Op::FSub, number(kRightAngle), positive_arc_cosine()));
      case Op::Acos: {
        const ValueId angle = positive_arc_cosine();
        return builder_.select(is_negative(), with(Op::FSub, number(std::numbers::pi), angle), angle);
      }
      case Op::Atan: return with_sign(positive_arc_tangent());
      case Op::Sinh: return with(Op::FMul, exponentials(Op::FSub), number(0.5));
      case Op::Cosh: return with(Op::FMul, exponentials(Op::FAdd), number(0.5));
      default: {
        const ValueId ratio = with(Op::FDiv, exponentials(Op::FSub), exponentials(Op::FAdd));
        return builder_.select(builder_.compare(Op::FLt, number(kTanhLimit), magnitude()), with_sign(number(1)), ratio);
      }
    }
  }

 private:
  ValueId number(double value) { return builder_.module().real(builder_.type_of(x_), value); }
  ValueId with(Op op, ValueId a, ValueId b) { return builder_.binary(op, a, b); }
  ValueId magnitude() { return builder_.unary(Op::FAbs, x_); }
  ValueId is_negative() { return builder_.compare(Op::FLt, x_, number(0)); }
  ValueId with_sign(ValueId value) { return builder_.select(is_negative(), builder_.unary(Op::FNeg, value), value); }

  ValueId polynomial(std::span<const double> coefficients, ValueId at) {
    ValueId sum = number(coefficients[0]);
    for (const double next : coefficients.subspan(1)) sum = with(Op::FAdd, with(Op::FMul, sum, at), number(next));
    return sum;
  }

  ValueId positive_arc_cosine() {
    const ValueId root = builder_.unary(Op::Sqrt, with(Op::FSub, number(1), magnitude()));
    return with(Op::FMul, root, polynomial(kArcCosine, magnitude()));
  }

  ValueId positive_arc_tangent() {
    const ValueId is_steep = builder_.compare(Op::FLt, number(1), magnitude());
    const ValueId slope = builder_.select(is_steep, with(Op::FDiv, number(1), magnitude()), magnitude());
    const ValueId angle = with(Op::FMul, slope, polynomial(kArcTangent, with(Op::FMul, slope, slope)));
    return builder_.select(is_steep, with(Op::FSub, number(kRightAngle), angle), angle);
  }

  // e^x and e^-x, combined.
  ValueId exponentials(Op op) {
    const ValueId power = with(Op::FMul, x_, number(std::numbers::log2e));
    const ValueId rising = builder_.unary(Op::Exp2, power);
    return with(op, rising, builder_.unary(Op::Exp2, builder_.unary(Op::FNeg, power)));
  }

  ir::Builder& builder_;
  ValueId x_;
};

}  // namespace

void expand_trigonometry(ir::Module& module) {
  for (ir::Function& function : module.functions) {
    rewrite_function(
        module, function, [](ir::Builder& builder, ir::Rewriter& copies, ValueId id, const ir::Instruction& it) {
          return it.op == Op::Atan2 ? ir::expand(builder, it.op, it.type, copies.operands(it)) : copies.copy(id);
        });
    rewrite_function(module, function,
                     [](ir::Builder& builder, ir::Rewriter& copies, ValueId id, const ir::Instruction& it) {
                       return it.op >= Op::Tan && it.op <= Op::Tanh ? Trigonometry(builder, copies[it[0]]).expand(it.op)
                                                                    : copies.copy(id);
                     });
  }
}

}  // namespace sheen::instrument
