// Triangular systems and LU factors. Each works on small blocks, so that nearly all of the work is in
// products.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "stdlib/native/dense.h"
#include "stdlib/native/packets.h"

namespace jrjc::native {
namespace {

constexpr Index small_size = 16;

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
