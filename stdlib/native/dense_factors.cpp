// Each routine halves its matrix until the pieces are small, so that nearly all of the work is in products
// (Gustavson 1997).

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "stdlib/native/dense.h"
#include "stdlib/native/packets.h"

namespace jrjc::native {
namespace {

constexpr Index small_size = 16;

/// The blocks of a square matrix, cut at a multiple of the widest vector.
struct Quarters {
  explicit Quarters(const Dense& a)
      : first((a.rows / 2 + 7) / 8 * 8),
        second(a.rows - first),
        top(a.block(0, 0, first, first)),
        below(a.block(first, 0, second, first)),
        above(a.block(0, first, first, second)),
        bottom(a.block(first, first, second, second)) {}

  Index first, second;
  Dense top, below, above, bottom;
};

void clear_upper_triangle(const Dense& a) {
  for (Index j = 1; j < a.columns; ++j) {
    for (Index i = 0; i < j; ++i) a(i, j) = 0;
  }
}

/// Subtracts a * b from the lower triangle of `c`, and spoils the upper one near the diagonal.
void subtract_from_lower(const Dense& c, const Dense& a, const Dense& b) {
  if (c.rows <= 2 * small_size) return multiply_add(c, -1, a, b);
  const Quarters parts(c);
  const Dense left = b.block(0, 0, b.rows, parts.first);
  const Dense tail = a.row_range(parts.first, parts.second);
  subtract_from_lower(parts.top, a.row_range(0, parts.first), left);
  multiply_add(parts.below, -1, tail, left);
  subtract_from_lower(parts.bottom, tail, b.block(0, parts.first, b.rows, parts.second));
}

/// Forward substitution, with a column of `b` in each lane. Their number is a multiple of four.
struct Substitute {
  template <Index Width>
  [[gnu::always_inline]] static void columns(const Dense& lower, const double* reciprocals, const Dense& b,
                                             Index column) {
    Packet<Width> solved[small_size];
    for (Index i = 0; i < lower.rows; ++i) {
      double* row = b.data + i * b.row_stride + column * b.column_stride;
      Packet<Width> rest;
      if (b.column_stride == 1) {
        load(rest, row);
      } else {
#pragma GCC unroll 16
        for (Index j = 0; j < Width; ++j) rest[j] = row[j * b.column_stride];
      }
      for (Index k = 0; k < i; ++k)
        rest -= lower.data[i * lower.row_stride + k * lower.column_stride] * solved[k];
      solved[i] = rest *= reciprocals[i];
      if (b.column_stride == 1) {
        store(row, rest);
      } else {
#pragma GCC unroll 16
        for (Index j = 0; j < Width; ++j) row[j * b.column_stride] = rest[j];
      }
    }
  }

  template <Index Lanes>
  [[gnu::always_inline]] static void run(Dense lower, const double* reciprocals, Dense b) {
    Index column = 0;
    for (; column + 2 * Lanes <= b.columns; column += 2 * Lanes)
      columns<2 * Lanes>(lower, reciprocals, b, column);
    for (; column + 4 <= b.columns; column += 4) columns<4>(lower, reciprocals, b, column);
  }
};

void substitute(Dense t, Triangle triangle, Dense b, Diagonal diagonal) {
  const Index n = t.rows;
  if (n == 0 || b.columns == 0) return;
  if (triangle == Triangle::Upper) {
    // Read from its last element backwards, an upper triangle is a lower one.
    t = {&t(n - 1, n - 1), n, n, -t.row_stride, -t.column_stride};
    b = {&b(n - 1, 0), n, b.columns, -b.row_stride, b.column_stride};
  }
  std::array<double, small_size> reciprocals;
  for (Index i = 0; i < n; ++i) reciprocals[i] = diagonal == Diagonal::Unit ? 1 : 1 / t(i, i);
  // A system of one or two rows would not repay moving its columns into lanes.
  const Index in_lanes = n > 2 ? b.columns / 4 * 4 : 0;
  if (in_lanes > 0) run_widest<Substitute>(t, reciprocals.data(), b.block(0, 0, n, in_lanes));
  for (Index i = 0; i < n; ++i) {
    for (Index column = in_lanes; column < b.columns; ++column) {
      double rest = b(i, column);
      for (Index k = 0; k < i; ++k) rest -= t(i, k) * b(k, column);
      b(i, column) = rest * reciprocals[i];
    }
  }
}

/// A column of a small matrix, padded with zeros to whole vectors.
template <Index Packets>
struct Column {
  alignas(32) double elements[4 * Packets];
};

/// The same in registers.
template <Index Packets>
struct Sums {
  Packet<4> packets[Packets] = {};

  [[gnu::always_inline]] void subtract(const Column<Packets>& column, double factor) {
#pragma GCC unroll 4
    for (Index p = 0; p < Packets; ++p) {
      Packet<4> piece;
      load(piece, column.elements + 4 * p);
      packets[p] -= piece * factor;
    }
  }
};

/// Each column is subtracted from the later ones as in an LDL' factorisation, so the next pivot does not wait
/// for a square root.
struct FactorSmallCholesky {
  template <Index Packets>
  [[gnu::always_inline]] static bool padded(const Dense& a) {
    const Index n = a.rows;
    Column<Packets> rest[4 * Packets] = {};
    for (Index j = 0; j < n; ++j) {
      for (Index i = j; i < n; ++i) rest[j].elements[i] = a(i, j);
    }
    for (Index k = 0; k < n; ++k) {
      const double pivot = rest[k].elements[k];
      if (!(pivot > 0 && pivot < std::numeric_limits<double>::infinity())) return false;
      Packet<4> ratios[Packets];
#pragma GCC unroll 4
      for (Index p = 0; p < Packets; ++p) {
        load(ratios[p], rest[k].elements + 4 * p);
        ratios[p] /= pivot;
      }
      // What this leaves above the diagonal is never used.
      for (Index j = k + 1; j < n; ++j) {
        const double factor = rest[k].elements[j];
#pragma GCC unroll 4
        for (Index p = 0; p < Packets; ++p) {
          Packet<4> piece;
          load(piece, rest[j].elements + 4 * p);
          piece -= ratios[p] * factor;
          store(rest[j].elements + 4 * p, piece);
        }
      }
    }
    for (Index j = 0; j < n; ++j) {
      const double root = std::sqrt(rest[j].elements[j]);
      const double reciprocal = 1 / root;
      for (Index i = 0; i < n; ++i) a(i, j) = i > j ? rest[j].elements[i] * reciprocal : 0;
      a(j, j) = root;
    }
    return true;
  }

  template <Index>
  [[gnu::always_inline]] static bool run(Dense a) {
    switch ((a.rows + 3) / 4) {
      case 0:
      case 1: return padded<1>(a);
      case 2: return padded<2>(a);
      case 3: return padded<3>(a);
      default: return padded<small_size / 4>(a);
    }
  }
};

struct ReverseSmallCholesky {
  template <Index Packets>
  [[gnu::always_inline]] static void padded(const Dense& l, const Dense& adjoint) {
    const Index n = l.rows;
    // The finished columns of the adjoint, plus their transpose.
    Column<Packets> symmetric[4 * Packets] = {};
    for (Index j = n - 1; j >= 0; --j) {
      Sums<Packets> sums;
      for (Index k = n - 1; k > j; --k) sums.subtract(symmetric[k], l(k, j));
      Column<Packets> totals;
      store(totals.elements, sums.packets);
      const double reciprocal = 1 / l(j, j);
      double corner = adjoint(j, j);
      for (Index i = n - 1; i > j; --i) {
        const double value = (adjoint(i, j) + totals.elements[i]) * reciprocal;
        adjoint(i, j) = symmetric[j].elements[i] = symmetric[i].elements[j] = value;
        adjoint(j, i) = 0;
        corner -= value * l(i, j);
      }
      symmetric[j].elements[j] = corner * reciprocal;
      adjoint(j, j) = 0.5 * corner * reciprocal;
    }
  }

  template <Index>
  [[gnu::always_inline]] static void run(Dense l, Dense adjoint) {
    switch ((l.rows + 3) / 4) {
      case 1: return padded<1>(l, adjoint);
      case 2: return padded<2>(l, adjoint);
      case 3: return padded<3>(l, adjoint);
      default: return padded<small_size / 4>(l, adjoint);
    }
  }
};

void swap_rows(const Dense& a, Index i, Index k) {
  if (i == k) return;
  for (Index j = 0; j < a.columns; ++j) std::swap(a(i, j), a(k, j));
}

}  // namespace

void solve_triangular(const Dense& t, Triangle triangle, const Dense& b, Diagonal diagonal) {
  if (t.rows <= (b.columns < 4 ? small_size : small_size / 2)) {
    substitute(t, triangle, b, diagonal);
    return;
  }
  const Quarters parts(t);
  const Dense head = b.row_range(0, parts.first);
  const Dense tail = b.row_range(parts.first, parts.second);
  if (triangle == Triangle::Lower) {
    solve_triangular(parts.top, triangle, head, diagonal);
    multiply_add(tail, -1, parts.below, head);
    solve_triangular(parts.bottom, triangle, tail, diagonal);
  } else {
    solve_triangular(parts.bottom, triangle, tail, diagonal);
    multiply_add(head, -1, parts.above, tail);
    solve_triangular(parts.top, triangle, head, diagonal);
  }
}

bool factor_cholesky(const Dense& a) {
  if (a.rows <= small_size) return run_widest<FactorSmallCholesky>(a);
  const Quarters parts(a);
  if (!factor_cholesky(parts.top)) return false;
  solve_triangular(parts.top, Triangle::Lower, parts.below.transposed());
  subtract_from_lower(parts.bottom, parts.below, parts.below.transposed());
  set_zero(parts.above);
  return factor_cholesky(parts.bottom);
}

// The steps of factor_cholesky in reverse, as in Murray (2016), "Differentiation of the Cholesky
// decomposition".
void reverse_cholesky(const Dense& l, const Dense& adjoint) {
  if (l.rows <= small_size) {
    run_widest<ReverseSmallCholesky>(l, adjoint);
    return;
  }
  const Quarters factor(l);
  const Quarters parts(adjoint);
  reverse_cholesky(factor.bottom, parts.bottom);
  // For one product, the finished triangle is made its sum with its transpose.
  const Dense& finished = parts.bottom;
  for (Index j = 0; j < finished.rows; ++j) {
    for (Index i = j; i < finished.rows; ++i) finished(j, i) += finished(i, j);
  }
  multiply_add(parts.below, -1, finished, factor.below);
  for (Index j = 0; j < finished.rows; ++j) finished(j, j) *= 0.5;
  clear_upper_triangle(finished);
  solve_triangular(factor.top.transposed(), Triangle::Upper, parts.below.transposed());
  subtract_from_lower(parts.top, parts.below.transposed(), factor.below);
  set_zero(parts.above);
  reverse_cholesky(factor.top, parts.top);
}

void LuFactors::factor() const {
  const Dense a = square();
  const Index n = a.rows;
  for (Index start = 0; start < n; start += small_size) {
    const Index end = std::min(n, start + small_size);
    for (Index k = start; k < end; ++k) {
      Index largest = k;
      for (Index i = k + 1; i < n; ++i) {
        if (std::abs(a(i, k)) > std::abs(a(largest, k))) largest = i;
      }
      storage(k, n) = static_cast<double>(largest);
      swap_rows(a, k, largest);
      if (a(k, k) == 0) continue;
      for (Index i = k + 1; i < n; ++i) a(i, k) /= a(k, k);
      for (Index j = k + 1; j < end; ++j) {
        for (Index i = k + 1; i < n; ++i) a(i, j) -= a(i, k) * a(k, j);
      }
    }
    if (end == n) break;
    const Index width = end - start;
    const Dense right = a.block(start, end, width, n - end);
    solve_triangular(a.block(start, start, width, width), Triangle::Lower, right, Diagonal::Unit);
    multiply_add(a.block(end, end, n - end, n - end), -1, a.block(end, start, n - end, width), right);
  }
}

void LuFactors::solve(const Dense& b) const {
  for (Index k = 0; k < b.rows; ++k) swap_rows(b, k, pivot(k));
  solve_triangular(square(), Triangle::Lower, b, Diagonal::Unit);
  solve_triangular(square(), Triangle::Upper, b);
}

void LuFactors::solve_transposed(const Dense& b) const {
  solve_triangular(square().transposed(), Triangle::Lower, b);
  solve_triangular(square().transposed(), Triangle::Upper, b, Diagonal::Unit);
  for (Index k = b.rows - 1; k >= 0; --k) swap_rows(b, k, pivot(k));
}

}  // namespace jrjc::native
