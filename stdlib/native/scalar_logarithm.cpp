// Tang's method (ACM TOMS 16, 1990): x = 2^k c (1 + r), where c is from a table and |r| <= 2^-8.

#include "stdlib/native/scalar_logarithm.h"

#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "stdlib/native/vector_formulas.h"

namespace jrjc::native {
namespace {

constexpr int mantissa_bits = 52;
constexpr int table_bits = 7;
constexpr int cell_shift = mantissa_bits - table_bits;
constexpr std::uint64_t half_cell = std::uint64_t{1} << (cell_shift - 1);
/// The bits at which the first cell starts. The cells span a factor of two, and one of them is centred on 1.
constexpr std::uint64_t first_cell = std::bit_cast<std::uint64_t>(0.75) - half_cell;

struct Cell {
  double reciprocal;
  /// Of the reciprocal of that, in two parts.
  double log, log_rest;
};

std::array<Cell, 1 << table_bits> make_cells() noexcept {
  std::array<Cell, 1 << table_bits> table{};
  for (std::uint64_t i = 0; i < table.size(); ++i) {
    const double reciprocal = 1 / std::bit_cast<double>(first_cell + half_cell + (i << cell_shift));
    const long double log = 0 - std::log(static_cast<long double>(reciprocal));
    table.at(i) = {reciprocal, static_cast<double>(log), static_cast<double>(log - static_cast<double>(log))};
  }
  return table;
}

const auto cells = make_cells();

/// log(x + lost), for a normal x under 2^1000 and what its rounding lost.
template <bool HasLost>
[[gnu::always_inline]] inline double by_table(double x, double lost) {
  const std::uint64_t offset = std::bit_cast<std::uint64_t>(x) - first_cell;
  const std::uint64_t exponent = offset >> mantissa_bits << mantissa_bits;
  const Cell& cell = cells[(offset >> cell_shift) % cells.size()];
  const double scale = std::bit_cast<double>(std::bit_cast<std::uint64_t>(cell.reciprocal) - exponent);
  double r = std::fma(x, scale, -1);
  if constexpr (HasLost) r = std::fma(lost, scale, r);
  const auto k = static_cast<double>(static_cast<std::int64_t>(offset) >> mantissa_bits);
  const double square = r * r;
  const double series =
      std::fma(square, std::fma(square, std::fma(r, 1.0 / 7, -1.0 / 6), std::fma(r, 0.2, -0.25)),
               std::fma(r, 1.0 / 3, -0.5));
  return (std::fma(k, log_two_high, cell.log) + r) +
         std::fma(square, series, std::fma(k, log_two_low, cell.log_rest));
}

[[gnu::always_inline]] inline bool is_usual(double x) {
  constexpr auto least = std::bit_cast<std::uint64_t>(0x1p-1000);
  return std::bit_cast<std::uint64_t>(x) - least < std::bit_cast<std::uint64_t>(0x1p1000) - least;
}

// CPUs with only two lanes may have no fused multiplication.

struct Log {
  template <std::int64_t Lanes>
  [[gnu::always_inline]] static double run(double x) {
    // The sum of a `log_sum_exp` with one dominant term. A recurrence then need not wait for the series.
    if (x == 1) return 0;
    return Lanes > 2 && is_usual(x) ? by_table<false>(x, 0) : std::log(x);
  }
};

struct Log1p {
  template <std::int64_t Lanes>
  [[gnu::always_inline]] static double run(double x) {
    const double sum = 1 + x;
    return Lanes > 2 && is_usual(sum) ? std::copysign(by_table<true>(sum, x - (sum - 1)), x) : std::log1p(x);
  }
};

}  // namespace

ScalarLogarithm quick_log() { return widest_version<Log, double>(); }
ScalarLogarithm quick_log1p() { return widest_version<Log1p, double>(); }

}  // namespace jrjc::native
