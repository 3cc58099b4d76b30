// Each routine halves its matrix until the pieces are small, so that nearly all of the work is in products
// (Gustavson 1997).

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "stdlib/native/dense.h"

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

/// Solves for `Width` columns at once, whose chains of arithmetic overlap.
template <Index Width>
void substitute_columns(const Dense& lower, const double* reciprocals, const Dense& b, Index column) {
  for (Index i = 0; i < lower.rows; ++i) {
    std::array<double, Width> rest;
    for (Index j = 0; j < Width; ++j) rest[j] = b(i, column + j);
    for (Index k = 0; k < i; ++k) {
      for (Index j = 0; j < Width; ++j) rest[j] -= lower(i, k) * b(k, column + j);
    }
    for (Index j = 0; j < Width; ++j) b(i, column + j) = rest[j] * reciprocals[i];
  }
}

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
  Index column = 0;
  for (; column + 4 <= b.columns; column += 4) substitute_columns<4>(t, reciprocals.data(), b, column);
  for (; column < b.columns; ++column) substitute_columns<1>(t, reciprocals.data(), b, column);
}

bool factor_small_cholesky(const Dense& a) {
  for (Index j = 0; j < a.rows; ++j) {
    for (Index i = j; i < a.rows; ++i) {
      double rest = a(i, j);
      for (Index k = 0; k < j; ++k) rest -= a(i, k) * a(j, k);
      a(i, j) = rest;
    }
    if (!(a(j, j) > 0 && a(j, j) < std::numeric_limits<double>::infinity())) return false;
    a(j, j) = std::sqrt(a(j, j));
    const double reciprocal = 1 / a(j, j);
    for (Index i = j + 1; i < a.rows; ++i) a(i, j) *= reciprocal;
  }
  clear_upper_triangle(a);
  return true;
}

void reverse_small_cholesky(const Dense& l, const Dense& adjoint) {
  const Index n = l.rows;
  for (Index j = n - 1; j >= 0; --j) {
    const double reciprocal = 1 / l(j, j);
    double corner = adjoint(j, j);
    for (Index i = j + 1; i < n; ++i) {
      double total = adjoint(i, j);
      for (Index k = j + 1; k <= i; ++k) total -= adjoint(i, k) * l(k, j);
      for (Index k = i; k < n; ++k) total -= adjoint(k, i) * l(k, j);
      adjoint(i, j) = total * reciprocal;
      corner -= adjoint(i, j) * l(i, j);
    }
    adjoint(j, j) = 0.5 * corner * reciprocal;
  }
  clear_upper_triangle(adjoint);
}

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
  if (a.rows <= small_size) return factor_small_cholesky(a);
  const Quarters parts(a);
  if (!factor_cholesky(parts.top)) return false;
  solve_triangular(parts.top, Triangle::Lower, parts.below.transposed());
  multiply_add(parts.bottom, -1, parts.below, parts.below.transposed());
  set_zero(parts.above);
  return factor_cholesky(parts.bottom);
}

// The steps of factor_cholesky in reverse, as in Murray (2016), "Differentiation of the Cholesky
// decomposition".
void reverse_cholesky(const Dense& l, const Dense& adjoint) {
  if (l.rows <= small_size) {
    reverse_small_cholesky(l, adjoint);
    return;
  }
  const Quarters factor(l);
  const Quarters parts(adjoint);
  reverse_cholesky(factor.bottom, parts.bottom);
  multiply_add(parts.below, -1, parts.bottom, factor.below);
  multiply_add(parts.below, -1, parts.bottom.transposed(), factor.below);
  solve_triangular(factor.top.transposed(), Triangle::Upper, parts.below.transposed());
  multiply_add(parts.top, -1, parts.below.transposed(), factor.below);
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
