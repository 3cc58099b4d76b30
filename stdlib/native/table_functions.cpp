// Tang's exponential and logarithm (ACM TOMS 15, 1989, and 16, 1990) for AVX-512, which holds a table of
// sixteen in two registers. That shortens the polynomials, and leaves no division. Each polynomial is a
// Taylor series shortened by Chebyshev economisation.

#include "stdlib/native/table_functions.h"

#ifdef __x86_64__
#include <immintrin.h>

#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "stdlib/native/vector_formulas.h"

#define JRJC_AVX512 gnu::target("avx512f,avx512dq,fma")

namespace jrjc::native {
namespace {

constexpr std::int64_t lanes = 8;
constexpr int table_bits = 4;
using Table = std::array<double, 1 << table_bits>;

/// 2^(j / 16).
constexpr Table powers = {
    0x1.0000000000000p+0, 0x1.0b5586cf9890fp+0, 0x1.172b83c7d517bp+0, 0x1.2387a6e756238p+0,
    0x1.306fe0a31b715p+0, 0x1.3dea64c123422p+0, 0x1.4bfdad5362a27p+0, 0x1.5ab07dd485429p+0,
    0x1.6a09e667f3bcdp+0, 0x1.7a11473eb0187p+0, 0x1.8ace5422aa0dbp+0, 0x1.9c49182a3f090p+0,
    0x1.ae89f995ad3adp+0, 0x1.c199bdd85529cp+0, 0x1.d5818dcfba487p+0, 0x1.ea4afa2a490dap+0};
/// (exp(r) - 1 - r) / r^2 for |r| <= log(2) / 32.
constexpr std::array short_exp_series = {0.5000000000000001, 0.16666666665299382, 0.04166666666359028,
                                         0.008333449799631904, 0.0013889063588203815};

/// Of points near the centres of cells from 0.75 on. Each is chosen so that the point's logarithm is within a
/// sixty-fourth of a last place of a double (Gal's accurate tables).
constexpr Table reciprocals = {
    0x1.55555d6af9d1ap+0, 0x1.47ae1ac5a7234p+0, 0x1.3b13b6c49cb1cp+0, 0x1.2f68569f25a69p+0,
    0x1.24924d2e3af0ap+0, 0x1.1a7ba403d11e6p+0, 0x1.111120955a671p+0, 0x1.08421a0d310d6p+0,
    0x1.0000000000000p+0, 0x1.e1e1ecea76d78p-1, 0x1.c71c74a0d55dbp-1, 0x1.af286fcc8b46ep-1,
    0x1.99999d924b544p-1, 0x1.8618618618618p-1, 0x1.745d1745d1746p-1, 0x1.642c85e6da8acp-1};
constexpr Table logarithms = {-0x1.269639543ae48p-2, -0x1.f991ee1e8f734p-3, -0x1.a93ef7c6a7d0ap-3,
                              -0x1.5bf44f6780b52p-3, -0x1.117904661aaa3p-3, -0x1.9336b00ce7d32p-4,
                              -0x1.085a741a290d7p-4, -0x1.041700375f8dap-5, 0x0.0p+0,
                              0x1.f0a2506f3400ap-5,  0x1.e2705d3b2ef7cp-4,  0x1.5ff2f3fee3c34p-3,
                              0x1.c8ff689e31158p-3,  0x1.1675cababa60fp-2,  0x1.4618bc21c5ec2p-2,
                              0x1.739d7e7408b1ap-2};
/// (log(1 + r) - r) / r^2 for |r| <= 1 / 32.
constexpr std::array short_log_series = {-0.4999999999999993,  0.33333333333333043, -0.25000000002332307,
                                         0.2000000000397623,   -0.1666665472752686, 0.14285699630826462,
                                         -0.12519553624631333, 0.11131111498280484};

/// Of `Count` registers at once, since the CPU needs several chains of operations to keep busy.
template <std::size_t Count>
struct ByTables {
  static constexpr std::int64_t width = Count * lanes;
  using Formulas = VectorFormulas<width>;
  using Reals = Formulas::Reals;
  using Bits = Formulas::Bits;
  using Integers [[gnu::vector_size(sizeof(Bits))]] = std::int64_t;
  using Registers = std::array<Packet<lanes>, Count>;

  /// The entries that the lowest four bits choose.
  [[JRJC_AVX512, gnu::always_inline]] static Reals look_up(const Table& table, const Bits& bits) {
    auto entries = __builtin_bit_cast(Registers, bits);
#pragma GCC unroll 4
    for (Packet<lanes>& each : entries)
      each = _mm512_permutex2var_pd(_mm512_loadu_pd(table.data()), _mm512_castpd_si512(each),
                                    _mm512_loadu_pd(table.data() + lanes));
    return __builtin_bit_cast(Reals, entries);
  }

  [[JRJC_AVX512, gnu::always_inline]] static void exp(double* values) {
    // Adding this rounds to sixteenths, which then stand in the low bits.
    constexpr double rounder = 0x1.8p48;
    Registers parts;
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Count; ++k) {
      // In this order, NaN passes through.
      parts[k] = _mm512_min_pd(_mm512_set1_pd(710),
                               _mm512_max_pd(_mm512_set1_pd(-746), _mm512_loadu_pd(values + k * lanes)));
    }
    const auto x = __builtin_bit_cast(Reals, parts);
    const Reals shifted = x * std::numbers::log2e + rounder;
    const Reals exponent = shifted - rounder;
    const Reals r = (x - exponent * log_two_high) - exponent * log_two_low;
    const Reals power = look_up(powers, __builtin_bit_cast(Bits, shifted));
    parts = __builtin_bit_cast(Registers, series(short_exp_series, r) * power + power);
    const auto exponents = __builtin_bit_cast(Registers, exponent);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Count; ++k)
      _mm512_storeu_pd(values + k * lanes, _mm512_scalef_pd(parts[k], exponents[k]));
  }

  template <bool AddsOne>
  [[JRJC_AVX512, gnu::always_inline]] static void log(double* values) {
    constexpr int cell_shift = Formulas::mantissa_bits - table_bits;
    constexpr std::uint64_t first_cell = Formulas::bits_of(0.75) - (std::uint64_t{1} << (cell_shift - 1));
    Reals x;
    load(x, values);
    const Reals sum = AddsOne ? x + 1 : x;
    const auto bits = __builtin_bit_cast(Bits, sum);
    const Bits offset = bits - first_cell;
    const Bits exponent = offset & ~Formulas::mantissa_mask;
    const auto scale = __builtin_bit_cast(
        Reals, __builtin_bit_cast(Bits, look_up(reciprocals, offset >> cell_shift)) - exponent);
    Reals r = fused(sum, scale, -1);
    // What rounding took from the sum.
    if constexpr (AddsOne) r += (x - (sum - 1)) * scale;
    const Reals whole = __builtin_convertvector(__builtin_bit_cast(Integers, exponent), Reals) *
                            (std::numbers::ln2 * 0x1p-52) +
                        look_up(logarithms, offset >> cell_shift);
    const Reals result = whole + series(short_log_series, r);
    // log1p keeps the sign of zero.
    const Bits sign = AddsOne ? __builtin_bit_cast(Bits, x) & Formulas::sign_bit : Bits{};
    const auto usual = __builtin_bit_cast(Reals, __builtin_bit_cast(Bits, result) | sign);
    const Bits is_unusual = (bits - Formulas::bits_of(0x1p-1000)) | (Formulas::bits_of(0x1p1000) - bits);
    if (!any(is_unusual)) [[likely]]
      return store(values, usual);

    store(values, sum > 0 ? usual : sum == 0 ? Reals{} - HUGE_VAL : Reals{} + NAN);
    const Bits is_extreme = sum > 0 ? is_unusual : Bits{};
    if (!any(is_extreme)) return;
    for (std::int64_t lane = 0; lane < width; ++lane) {
      if (is_extreme[lane] >= Formulas::sign_bit)
        values[lane] = AddsOne ? std::log1p(x[lane]) : std::log(x[lane]);
    }
  }

  /// r, plus r^2 times the polynomial.
  template <std::size_t Terms>
  [[JRJC_AVX512, gnu::always_inline]] static Reals series(const std::array<double, Terms>& coefficients,
                                                          const Reals& r) {
    Reals sum = coefficients.back() - Reals{};
#pragma GCC unroll 8
    for (std::size_t power = Terms - 1; power > 0; --power) sum = sum * r + coefficients[power - 1];
    return (r * r) * sum + r;
  }

  /// Is sure to round once.
  [[JRJC_AVX512, gnu::always_inline]] static Reals fused(const Reals& x, const Reals& y, double z) {
    auto results = __builtin_bit_cast(Registers, x);
    const auto factors = __builtin_bit_cast(Registers, y);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < Count; ++k)
      results[k] = _mm512_fmadd_pd(results[k], factors[k], _mm512_set1_pd(z));
    return __builtin_bit_cast(Reals, results);
  }

  /// Whether any lane has its highest bit set.
  [[JRJC_AVX512, gnu::always_inline]] static bool any(const Bits& bits) {
    __m512d joined = _mm512_setzero_pd();
#pragma GCC unroll 4
    for (const Packet<lanes>& each : __builtin_bit_cast(Registers, bits)) joined = _mm512_or_pd(joined, each);
    return _mm512_movepi64_mask(_mm512_castpd_si512(joined)) != 0;
  }
};

enum class Function : std::uint8_t { Exp, Log, Log1p };

template <Function Which, std::size_t Count>
[[JRJC_AVX512, gnu::always_inline]] inline void apply(double* values) {
  if constexpr (Which == Function::Exp)
    ByTables<Count>::exp(values);
  else
    ByTables<Count>::template log<Which == Function::Log1p>(values);
}

template <Function Which>
[[JRJC_AVX512]] void apply_to_all(double* values, std::int64_t count) {
  std::int64_t done = 0;
  for (; done + 4 * lanes <= count; done += 4 * lanes) apply<Which, 4>(values + done);
  for (; done < count; done += lanes) apply<Which, 1>(values + done);
}

}  // namespace

const void* find_table_function(std::string_view name) {
  if (vector_level() != VectorLevel::Avx512) return nullptr;
  if (name == "exp") return reinterpret_cast<const void*>(apply_to_all<Function::Exp>);
  if (name == "log") return reinterpret_cast<const void*>(apply_to_all<Function::Log>);
  return name == "log1p" ? reinterpret_cast<const void*>(apply_to_all<Function::Log1p>) : nullptr;
}

}  // namespace jrjc::native
#else
const void* jrjc::native::find_table_function(std::string_view /*name*/) { return nullptr; }
#endif
