#include "compiler/codegen/vector_math.h"

#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <span>

namespace jrjc::codegen {
namespace {

using llvm::Value;

// The polynomials are Taylor series shortened by Chebyshev economisation, with an error under 2e-17 of the
// result.

/// (exp(r) - 1 - r) / r^2 for |r| <= log(2) / 2.
constexpr std::array exp_series = {0.5000000000000001,     0.1666666666666667,   0.04166666666662413,
                                   0.008333333333326136,   0.001388888891721154, 0.00019841269874817515,
                                   2.4801521299750923e-05, 2.75572554044176e-06, 2.7620086491464514e-07,
                                   2.5105215165649368e-08};
/// (2 atanh(s) - 2 s) / s^3 in z = s^2, for |s| <= 3 - 2 sqrt(2).
constexpr std::array log_series = {0.666666666666667,   0.3999999999989895, 0.28571428626199113,
                                   0.22222211101879027, 0.18182891314269,   0.15331654528864483,
                                   0.1461722010170369};
/// (sin(r) - r) / r^3 and (cos(r) - 1 + r^2 / 2) / r^4 in z = r^2, for |r| <= pi / 4.
constexpr std::array sine_series = {-0.16666666666666666,   0.008333333333330946,    -0.00019841269836755419,
                                    2.7557316100836803e-06, -2.5051131474663988e-08, 1.5918101877910613e-10};
constexpr std::array cosine_series = {0.041666666666666664,   -0.0013888888888887395,
                                      2.480158729876363e-05,  -2.755731727061801e-07,
                                      2.0876146029590015e-09, -1.1382614811253895e-11};

/// pi / 2 to 160 bits. No double comes closer than 2^-61 to a multiple of it (Muller, Elementary Functions).
constexpr std::array half_pi = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};
/// log(2) in two parts, the first short enough that its product with an exponent is exact.
constexpr double log_two_high = 0x1.62e42feep-1;
constexpr double log_two_low = 0x1.a39ef35793c76p-33;
constexpr int mantissa_bits = 52;
constexpr std::int64_t exponent_bias = 1023;
/// Adding this rounds to an integer, which then stands in the low bits.
constexpr double rounder = 0x1.8p52;

class VectorMath {
 public:
  VectorMath(llvm::IRBuilder<>& builder, llvm::Type* reals)
      : b_(builder), reals_(reals), integers_(reals->getWithNewType(builder.getInt64Ty())) {}

  Value* exp(Value* x) {
    // Two factors, since 2^exponent itself may be out of range.
    const auto [exponent, excess] = reduce(clamp(x, -746, 710), 2 * exponent_bias);
    Value* first = as_exponent(b_.CreateLShr(exponent, 1));
    return b_.CreateFMul(fma(excess, as_real(first), as_real(first)),
                         as_real(b_.CreateSub(as_exponent(exponent), first)));
  }

  Value* expm1(Value* x) {
    const auto [exponent, excess] = reduce(clamp(x, -40, 710), exponent_bias - 1);
    Value* half_scale = as_real(as_exponent(exponent));
    Value* scaled = b_.CreateFMul(fma(half_scale, excess, b_.CreateFSub(half_scale, real(0.5))), real(2));
    return with_sign_of(x, b_.CreateSelect(b_.CreateFCmpOEQ(half_scale, real(0.5)), excess, scaled));
  }

  Value* log(Value* x) {
    Value* is_subnormal = b_.CreateFCmpOLT(x, real(0x1p-1022));
    const auto [exponent, mantissa] = split(b_.CreateSelect(is_subnormal, b_.CreateFMul(x, real(0x1p54)), x));
    Value* whole = b_.CreateFSub(exponent, b_.CreateSelect(is_subnormal, real(54), real(0)));
    return with_special_values(x, assemble_log(whole, b_.CreateFSub(mantissa, real(1))));
  }

  /// What rounding took from 1 + x is put back to first order. It matters only while the exponent is small.
  Value* log1p(Value* x) {
    Value* sum = b_.CreateFAdd(x, real(1));
    Value* lost = b_.CreateFSub(x, b_.CreateFSub(sum, real(1)));
    const auto [exponent, mantissa] = split(sum);
    Value* scale = as_real(b_.CreateAdd(b_.CreateSub(as_bits(mantissa), as_bits(sum)), bits_of(1)));
    scale = b_.CreateSelect(b_.CreateFCmpOLT(sum, real(0x1p100)), scale, real(0));
    Value* f = fma(lost, scale, b_.CreateFSub(mantissa, real(1)));
    return with_sign_of(x, with_special_values(sum, assemble_log(exponent, f)));
  }

  SineAndCosine sine_and_cosine(Value* x) {
    const auto [quadrant, r, lost] = reduce_angle(b_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x));
    Value* z = b_.CreateFMul(r, r);
    Value* square = b_.CreateFMul(z, z);
    Value* sine = b_.CreateFAdd(r, fma(b_.CreateFMul(r, z), polynomial(sine_series, z, square), lost));
    Value* tail = fma(square, polynomial(cosine_series, z, square), b_.CreateFNeg(b_.CreateFMul(r, lost)));
    Value* cosine = b_.CreateFAdd(fma(b_.CreateFMul(r, real(-0.5)), r, tail), real(1));

    // The quadrant's low bit swaps the two, and the next one is the sign of the sine.
    Value* low_bit = b_.CreateShl(quadrant, 63);
    Value* next_bit = b_.CreateShl(quadrant, 62);
    Value* swaps = b_.CreateIsNeg(low_bit);
    return {flip_sign(b_.CreateSelect(swaps, cosine, sine), b_.CreateXor(next_bit, as_bits(x))),
            flip_sign(b_.CreateSelect(swaps, sine, cosine), b_.CreateXor(next_bit, low_bit))};
  }

 private:
  /// An angle of `quadrant` right angles, plus `rest`, plus `lost`. The quadrant stands in the lowest bits.
  struct ReducedAngle {
    Value* quadrant;
    Value* rest;
    Value* lost;
  };

  Value* real(double value) { return llvm::ConstantFP::get(reals_, value); }
  Value* integer(std::int64_t value) { return llvm::ConstantInt::getSigned(integers_, value); }
  Value* bits_of(double value) { return integer(std::bit_cast<std::int64_t>(value)); }
  Value* fma(Value* x, Value* y, Value* z) {
    return b_.CreateIntrinsic(llvm::Intrinsic::fmuladd, {reals_}, {x, y, z});
  }
  /// Is sure to round once.
  Value* exact_fma(Value* x, Value* y, Value* z) {
    return b_.CreateIntrinsic(llvm::Intrinsic::fma, {reals_}, {x, y, z});
  }
  Value* as_real(Value* bits) { return b_.CreateBitCast(bits, reals_); }
  Value* as_bits(Value* x) { return b_.CreateBitCast(x, integers_); }
  /// Moves the lowest bits to where a double has its biased exponent.
  Value* as_exponent(Value* bits) { return b_.CreateShl(bits, mantissa_bits); }

  /// For a result that has the sign of `x`, except that it would turn minus zero into zero.
  Value* with_sign_of(Value* x, Value* result) {
    return as_real(b_.CreateOr(as_bits(result), b_.CreateAnd(as_bits(x), bits_of(-0.0))));
  }

  /// Negates `x` where the highest of `bits` is set.
  Value* flip_sign(Value* x, Value* bits) {
    return as_real(b_.CreateXor(as_bits(x), b_.CreateAnd(bits, bits_of(-0.0))));
  }

  /// NaN passes through.
  Value* clamp(Value* x, double low, double high) {
    x = b_.CreateSelect(b_.CreateFCmpOGT(real(low), x), real(low), x);
    return b_.CreateSelect(b_.CreateFCmpOLT(real(high), x), real(high), x);
  }

  /// Even and odd terms apart, which halves the chain of dependent operations.
  Value* polynomial(std::span<const double> coefficients, Value* x, Value* square) {
    std::array<Value*, 2> parts{};
    for (std::size_t power = coefficients.size(); power-- > 0;) {
      Value*& part = parts.at(power % 2);
      part = part == nullptr ? real(coefficients[power]) : fma(part, square, real(coefficients[power]));
    }
    return fma(parts[1], x, parts[0]);
  }

  /// The exponent and excess for which exp(x) = 2^exponent (1 + excess). The exponent, plus `bias`, stands in
  /// the lowest bits.
  std::pair<Value*, Value*> reduce(Value* x, std::int64_t bias) {
    Value* offset = real(rounder + static_cast<double>(bias));
    Value* shifted = fma(x, real(std::numbers::log2e), offset);
    Value* whole = b_.CreateFSub(shifted, offset);
    Value* rest = fma(whole, real(-log_two_low), fma(whole, real(-log_two_high), x));
    Value* square = b_.CreateFMul(rest, rest);
    return {as_bits(shifted), fma(square, polynomial(exp_series, rest, square), rest)};
  }

  /// Cody and Waite's reduction. The first difference is exact, and the roundings of the second are
  /// recovered.
  ReducedAngle reduce_angle(Value* x) {
    Value* shifted = fma(x, real(2 * std::numbers::inv_pi), real(rounder));
    Value* whole = b_.CreateFSub(shifted, real(rounder));
    Value* first = exact_fma(whole, real(-half_pi[0]), x);
    Value* product = b_.CreateFMul(whole, real(half_pi[1]));
    Value* rest = b_.CreateFSub(first, product);
    Value* lost = b_.CreateFAdd(b_.CreateFSub(b_.CreateFSub(first, rest), product),
                                exact_fma(whole, real(-half_pi[1]), product));
    return {as_bits(shifted), rest, fma(whole, real(-half_pi[2]), lost)};
  }

  /// The exponent and mantissa of a positive normal number, the mantissa between sqrt(1/2) and sqrt(2).
  std::pair<Value*, Value*> split(Value* x) {
    Value* lowest = bits_of(std::numbers::sqrt2 / 2);
    Value* bits = b_.CreateAdd(as_bits(x), b_.CreateSub(bits_of(1), lowest));
    Value* shifted = as_real(b_.CreateOr(b_.CreateLShr(bits, mantissa_bits), bits_of(rounder)));
    return {
        b_.CreateFSub(shifted, real(rounder + exponent_bias)),
        as_real(b_.CreateAdd(b_.CreateAnd(bits, integer((std::int64_t{1} << mantissa_bits) - 1)), lowest))};
  }

  /// log(2^whole (1 + f)), from log(1 + f) = 2 atanh(s) and 2 s = f - s f, where s = f / (2 + f).
  Value* assemble_log(Value* whole, Value* f) {
    Value* s = b_.CreateFDiv(f, b_.CreateFAdd(f, real(2)));
    Value* z = b_.CreateFMul(s, s);
    Value* correction = fma(z, polynomial(log_series, z, b_.CreateFMul(z, z)), b_.CreateFNeg(f));
    return fma(whole, real(log_two_high),
               b_.CreateFAdd(fma(s, correction, b_.CreateFMul(whole, real(log_two_low))), f));
  }

  Value* with_special_values(Value* x, Value* logarithm) {
    logarithm = b_.CreateSelect(b_.CreateFCmpOLT(x, real(HUGE_VAL)), logarithm, x);
    Value* not_positive = b_.CreateSelect(b_.CreateFCmpOEQ(x, real(0)), real(-HUGE_VAL), real(std::nan("")));
    return b_.CreateSelect(b_.CreateFCmpOGT(x, real(0)), logarithm, not_positive);
  }

  llvm::IRBuilder<>& b_;
  llvm::Type* reals_;
  llvm::Type* integers_;
};

}  // namespace

Value* vector_math(llvm::IRBuilder<>& builder, ir::Op op, Value* x) {
  // The roundings here are part of the method.
  const llvm::IRBuilder<>::FastMathFlagGuard guard(builder);
  builder.clearFastMathFlags();
  VectorMath math(builder, x->getType());
  switch (op) {
    case ir::Op::Exp: return math.exp(x);
    case ir::Op::Expm1: return math.expm1(x);
    case ir::Op::Log: return math.log(x);
    default: return math.log1p(x);
  }
}

SineAndCosine vector_sine_and_cosine(llvm::IRBuilder<>& builder, Value* x) {
  const llvm::IRBuilder<>::FastMathFlagGuard guard(builder);
  builder.clearFastMathFlags();
  return VectorMath(builder, x->getType()).sine_and_cosine(x);
}

}  // namespace jrjc::codegen
