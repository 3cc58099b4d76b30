#pragma once

// The exponential, logarithm, sine and cosine of each lane. Products may be fused into sums, and nothing here
// relies on that except through `exact_fma`.

#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "stdlib/native/packets.h"

namespace jrjc::native {

/// log(2) in two parts, the first short enough that its product with an exponent is exact.
inline constexpr double log_two_high = 0x1.62e42feep-1;
inline constexpr double log_two_low = 0x1.a39ef35793c76p-33;

// The polynomials are Taylor series shortened by Chebyshev economisation, with an error under 2e-17 of the
// result.

/// (exp(r) - 1 - r) / r^2 for |r| <= log(2) / 2.
inline constexpr std::array exp_series = {
    0.5000000000000001,     0.1666666666666667,     0.04166666666662413,    0.008333333333326136,
    0.001388888891721154,   0.00019841269874817515, 2.4801521299750923e-05, 2.75572554044176e-06,
    2.7620086491464514e-07, 2.5105215165649368e-08};
/// (2 atanh(s) - 2 s) / s^3 in z = s^2, for |s| <= 3 - 2 sqrt(2).
inline constexpr std::array log_series = {0.666666666666667,   0.3999999999989895, 0.28571428626199113,
                                          0.22222211101879027, 0.18182891314269,   0.15331654528864483,
                                          0.1461722010170369};
/// (sin(r) - r) / r^3 and (cos(r) - 1 + r^2 / 2) / r^4 in z = r^2, for |r| <= pi / 4.
inline constexpr std::array sine_series = {-0.16666666666666666,    0.008333333333330946,
                                           -0.00019841269836755419, 2.7557316100836803e-06,
                                           -2.5051131474663988e-08, 1.5918101877910613e-10};
inline constexpr std::array cosine_series = {0.041666666666666664,   -0.0013888888888887395,
                                             2.480158729876363e-05,  -2.755731727061801e-07,
                                             2.0876146029590015e-09, -1.1382614811253895e-11};

template <std::int64_t Lanes>
struct BitsOf {
  using Type [[gnu::vector_size(8 * Lanes)]] = std::uint64_t;
};

/// A function whose name starts with `usual` needs arguments in a range, where it has the same bits as the
/// one for all arguments.
template <std::int64_t Lanes>
class VectorFormulas {
 public:
  using Reals = Packet<Lanes>;
  using Bits = typename BitsOf<Lanes>::Type;

  static constexpr int mantissa_bits = 52;
  static constexpr std::uint64_t exponent_bias = 1023;
  static constexpr std::uint64_t mantissa_mask = (std::uint64_t{1} << mantissa_bits) - 1;
  static constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

  static constexpr std::uint64_t bits_of(double x) { return std::bit_cast<std::uint64_t>(x); }
  [[gnu::always_inline]] static Bits as_bits(const Reals& x) { return __builtin_bit_cast(Bits, x); }
  [[gnu::always_inline]] static Reals as_reals(const Bits& bits) { return __builtin_bit_cast(Reals, bits); }
  [[gnu::always_inline]] static Reals abs(const Reals& x) { return as_reals(as_bits(x) & ~sign_bit); }

  /// The highest bit of a lane is set unless `low <= x <= high`, for positive limits.
  [[gnu::always_inline]] static Bits is_outside(const Reals& x, double low, double high) {
    return (as_bits(x) - bits_of(low)) | (bits_of(high) - as_bits(x));
  }
  /// Likewise, unless `|x| <= high`.
  [[gnu::always_inline]] static Bits exceeds(const Reals& x, double high) {
    return bits_of(high) - as_bits(abs(x));
  }

  static constexpr double largest_usual_exponent = 707;
  [[gnu::always_inline]] static Reals usual_exp(const Reals& x) {
    const auto [exponent, excess] = reduce(x, exponent_bias);
    const Reals scale = as_reals(exponent << mantissa_bits);
    return excess * scale + scale;
  }

  [[gnu::always_inline]] static Reals exp(const Reals& x) {
    // Two factors, since 2^exponent itself may be out of range.
    const auto [exponent, excess] = reduce(clamp(x, -746, 710), 2 * exponent_bias);
    const Bits first = (exponent >> 1) << mantissa_bits;
    return (excess * as_reals(first) + as_reals(first)) * as_reals((exponent << mantissa_bits) - first);
  }

  [[gnu::always_inline]] static Reals expm1(const Reals& x) {
    const auto [exponent, excess] = reduce(clamp(x, -40, 710), exponent_bias - 1);
    const Reals half_scale = as_reals(exponent << mantissa_bits);
    return with_sign_of(x, half_scale == 0.5 ? excess : (half_scale * excess + (half_scale - 0.5)) * 2);
  }

  /// Of a positive normal number.
  [[gnu::always_inline]] static Reals usual_log(const Reals& x) {
    const auto [exponent, mantissa] = split(x);
    return assemble_log(exponent, mantissa - 1);
  }

  [[gnu::always_inline]] static Reals log(const Reals& x) {
    const auto is_subnormal = x < 0x1p-1022;
    const auto [exponent, mantissa] = split(is_subnormal ? x * 0x1p54 : x);
    return with_special_values(x, assemble_log(is_subnormal ? exponent - 54 : exponent, mantissa - 1));
  }

  static constexpr double largest_usual_sum = 0x1p100;
  /// Where 1 + x is positive, and not above that.
  [[gnu::always_inline]] static Reals usual_log1p(const Reals& x) {
    return with_sign_of(x, log_of_sum(x + 1, x - ((x + 1) - 1)));
  }

  [[gnu::always_inline]] static Reals log1p(const Reals& x) {
    const Reals sum = x + 1;
    const Reals logarithm = sum > largest_usual_sum ? usual_log(sum) : log_of_sum(sum, x - (sum - 1));
    return with_sign_of(x, with_special_values(sum, logarithm));
  }

  struct SineAndCosine {
    Reals sine, cosine;
  };

  /// Beyond this, the reduction would need more places of pi.
  static constexpr double largest_usual_angle = 0x1p36;
  [[gnu::always_inline]] static SineAndCosine usual_sine_and_cosine(const Reals& x) {
    const auto [quadrant, r, lost] = reduce_angle(abs(x));
    const Reals z = r * r;
    const Reals square = z * z;
    const Reals sine = r + ((r * z) * polynomial(sine_series, z, square) + lost);
    const Reals tail = square * polynomial(cosine_series, z, square) - r * lost;
    const Reals cosine = ((r * -0.5) * r + tail) + 1;

    // The quadrant's low bit swaps the two, and the next one is the sign of the sine.
    const Bits low_bit = quadrant << 63;
    const Bits next_bit = quadrant << 62;
    const auto swaps = low_bit >= sign_bit;
    return {flip_sign(swaps ? cosine : sine, next_bit ^ as_bits(x)),
            flip_sign(swaps ? sine : cosine, next_bit ^ low_bit)};
  }

 private:
  /// pi / 2 to 160 bits. No double comes closer than 2^-61 to a multiple of it (Muller, Elementary
  /// Functions).
  static constexpr std::array half_pi = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54,
                                         -0x1.f1976b7ed8fbcp-110};
  /// Adding this rounds to an integer, which then stands in the low bits.
  static constexpr double rounder = 0x1.8p52;

  /// exp(x) = 2^exponent (1 + excess).
  struct Power {
    Bits exponent;
    Reals excess;
  };
  struct Split {
    Reals exponent, mantissa;
  };
  /// An angle of `quadrant` right angles, plus `rest`, plus `lost`. The quadrant stands in the lowest bits.
  struct ReducedAngle {
    Bits quadrant;
    Reals rest, lost;
  };

  [[gnu::always_inline]] static Reals all(double value) { return value - Reals{}; }

  /// Is sure to round once.
  [[gnu::always_inline]] static Reals exact_fma(const Reals& x, double y, const Reals& z) {
    Reals result;
#pragma GCC unroll 32
    for (std::int64_t lane = 0; lane < Lanes; ++lane) result[lane] = __builtin_fma(x[lane], y, z[lane]);
    return result;
  }

  /// For a result that has the sign of `x`, except that it would turn minus zero into zero.
  [[gnu::always_inline]] static Reals with_sign_of(const Reals& x, const Reals& result) {
    return as_reals(as_bits(result) | (as_bits(x) & sign_bit));
  }

  /// Negates `x` where the highest of `bits` is set.
  [[gnu::always_inline]] static Reals flip_sign(const Reals& x, const Bits& bits) {
    return as_reals(as_bits(x) ^ (bits & sign_bit));
  }

  /// NaN passes through.
  [[gnu::always_inline]] static Reals clamp(const Reals& x, double low, double high) {
    const Reals raised = low > x ? all(low) : x;
    return high < raised ? all(high) : raised;
  }

  /// Even and odd terms apart, which halves the chain of dependent operations.
  template <std::size_t Count>
  [[gnu::always_inline]] static Reals polynomial(const std::array<double, Count>& coefficients,
                                                 const Reals& x, const Reals& square) {
    Reals parts[2] = {};
#pragma GCC unroll 16
    for (std::size_t done = 0; done < Count; ++done) {
      const std::size_t power = Count - 1 - done;
      parts[power % 2] =
          done < 2 ? all(coefficients[power]) : parts[power % 2] * square + coefficients[power];
    }
    return parts[1] * x + parts[0];
  }

  /// The exponent, plus `bias`, stands in the lowest bits.
  [[gnu::always_inline]] static Power reduce(const Reals& x, std::uint64_t bias) {
    const double offset = rounder + static_cast<double>(bias);
    const Reals shifted = x * std::numbers::log2e + offset;
    const Reals whole = shifted - offset;
    const Reals rest = (x - whole * log_two_high) - whole * log_two_low;
    const Reals square = rest * rest;
    return {as_bits(shifted), square * polynomial(exp_series, rest, square) + rest};
  }

  /// Cody and Waite's reduction. The first difference is exact, and the roundings of the second are
  /// recovered.
  [[gnu::always_inline]] static ReducedAngle reduce_angle(const Reals& x) {
    const Reals shifted = x * (2 * std::numbers::inv_pi) + rounder;
    const Reals whole = shifted - rounder;
    const Reals first = exact_fma(whole, -half_pi[0], x);
    // A plain product might be fused into the differences.
    const Reals product = exact_fma(whole, half_pi[1], Reals{});
    const Reals rest = first - product;
    const Reals lost = ((first - rest) - product) + exact_fma(whole, -half_pi[1], product);
    return {as_bits(shifted), rest, lost - whole * half_pi[2]};
  }

  /// The exponent and mantissa of a positive normal number, the mantissa between sqrt(1/2) and sqrt(2).
  [[gnu::always_inline]] static Split split(const Reals& x) {
    constexpr std::uint64_t lowest = bits_of(std::numbers::sqrt2 / 2);
    const Bits bits = as_bits(x) + (bits_of(1) - lowest);
    return {as_reals((bits >> mantissa_bits) | bits_of(rounder)) - (rounder + exponent_bias),
            as_reals((bits & mantissa_mask) + lowest)};
  }

  /// What rounding took from the sum is put back to first order.
  [[gnu::always_inline]] static Reals log_of_sum(const Reals& sum, const Reals& lost) {
    const auto [exponent, mantissa] = split(sum);
    const Reals scale = as_reals(as_bits(mantissa) - as_bits(sum) + bits_of(1));
    return assemble_log(exponent, lost * scale + (mantissa - 1));
  }

  /// log(2^whole (1 + f)), from log(1 + f) = 2 atanh(s) and 2 s = f - s f, where s = f / (2 + f).
  [[gnu::always_inline]] static Reals assemble_log(const Reals& whole, const Reals& f) {
    const Reals s = f / (f + 2);
    const Reals z = s * s;
    const Reals correction = z * polynomial(log_series, z, z * z) - f;
    return whole * log_two_high + ((s * correction + whole * log_two_low) + f);
  }

  [[gnu::always_inline]] static Reals with_special_values(const Reals& x, const Reals& logarithm) {
    const Reals not_positive = x == 0 ? all(-HUGE_VAL) : all(NAN);
    return x > 0 ? (x < HUGE_VAL ? logarithm : x) : not_positive;
  }
};

}  // namespace jrjc::native
