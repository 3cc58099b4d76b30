// A matrix that fits in the nearer caches is factored four columns at a time, looking left. A larger one is
// halved (Gustavson 1997). Either way nearly all of the work is in products. The adjoint takes the same steps
// in reverse, as in Murray (2016), "Differentiation of the Cholesky decomposition".

#include <algorithm>
#include <cmath>
#include <limits>

#include "stdlib/native/dense.h"
#include "stdlib/native/packets.h"

namespace jrjc::native {
namespace {

constexpr Index panel_width = 4;
constexpr Index most_rows_in_panels = 160;

using Rows = Packet<panel_width>;

/// Subtracts a * b from the lower triangle of `c`, and spoils the upper one near the diagonal.
void subtract_from_lower(const Dense& c, const Dense& a, const Dense& b) {
  constexpr Index most_rows_at_once = 32;
  if (c.rows <= most_rows_at_once) return multiply_add(c, -1, a, b);
  const Quarters parts(c);
  const Dense left = b.block(0, 0, b.rows, parts.first);
  const Dense tail = a.row_range(parts.first, parts.second);
  subtract_from_lower(parts.top, a.row_range(0, parts.first), left);
  multiply_add(parts.below, -1, tail, left);
  subtract_from_lower(parts.bottom, tail, b.block(0, parts.first, b.rows, parts.second));
}

/// The first panel takes the odd columns, so the rows below every panel's corner fill whole vectors.
Index first_width(Index size) { return (size - 1) % panel_width + 1; }

/// Runs `Step::with<Width>` for the width of the panel.
template <class Step>
struct ByWidth {
  template <Index, class... Others>
  [[gnu::always_inline]] static auto run(Dense panel, Others... others) {
    switch (panel.columns) {
      case 1: return Step::template with<1>(panel, others...);
      case 2: return Step::template with<2>(panel, others...);
      case 3: return Step::template with<3>(panel, others...);
      default: return Step::template with<panel_width>(panel, others...);
    }
  }
};

/// Factors a panel from which the earlier ones have been subtracted. Its corner is eliminated as in an LDL'
/// factorisation, so that no pivot waits for a square root.
struct FactorPanel {
  template <Index Width>
  [[gnu::always_inline]] static bool with(const Dense& a) {
    double corner[Width][Width];
    double ratios[Width][Width];
    double scales[Width];
#pragma GCC unroll 4
    for (Index j = 0; j < Width; ++j) {
#pragma GCC unroll 4
      for (Index i = j; i < Width; ++i) {
        corner[i][j] = a(i, j);
#pragma GCC unroll 4
        for (Index k = 0; k < j; ++k) corner[i][j] -= corner[i][k] * ratios[j][k];
      }
      const double pivot = corner[j][j];
      if (!(pivot > 0 && pivot < std::numeric_limits<double>::infinity())) return false;
      a(j, j) = std::sqrt(pivot);
      scales[j] = 1 / a(j, j);
#pragma GCC unroll 4
      for (Index i = j + 1; i < Width; ++i) {
        ratios[i][j] = corner[i][j] / pivot;
        a(i, j) = corner[i][j] * scales[j];
      }
    }
    for (Index i = Width; i < a.rows; i += panel_width) {
      Rows rest[Width];
#pragma GCC unroll 4
      for (Index j = 0; j < Width; ++j) {
        double* rows = a.data + j * a.column_stride + i;
        load(rest[j], rows);
#pragma GCC unroll 4
        for (Index k = 0; k < j; ++k) rest[j] -= rest[k] * ratios[j][k];
        store(rows, rest[j] * scales[j]);
      }
    }
    return true;
  }
};

bool factor_lower(const Dense& a) {
  const Index n = a.rows;
  if (n > most_rows_in_panels) {
    const Quarters parts(a);
    if (!factor_lower(parts.top)) return false;
    solve_triangular(parts.top, Triangle::Lower, parts.below.transposed());
    subtract_from_lower(parts.bottom, parts.below, parts.below.transposed());
    return factor_lower(parts.bottom);
  }
  for (Index j = 0, width = first_width(n); j < n; j += width, width = panel_width) {
    const Dense panel = a.block(j, j, n - j, width);
    const Dense left = a.block(j, 0, n - j, j);
    multiply_add(panel, -1, left, left.row_range(0, width).transposed());
    if (!run_widest<ByWidth<FactorPanel>>(panel)) return false;
  }
  return true;
}

/// Reverses `FactorPanel`, and mirrors the panel's adjoint into the rows to its right.
struct ReversePanel {
  template <Index Width>
  [[gnu::always_inline]] static void with(const Dense& adjoint, const Dense& l) {
    double corner[Width][Width];
    double reciprocals[Width];
#pragma GCC unroll 4
    for (Index j = 0; j < Width; ++j) {
      reciprocals[j] = 1 / l(j, j);
#pragma GCC unroll 4
      for (Index i = j; i < Width; ++i) corner[i][j] = l(i, j);
    }
    Rows sums[Width][Width] = {};
    for (Index row = Width; row < l.rows; row += panel_width) {
      Rows solved[Width];
#pragma GCC unroll 4
      for (Index j = Width - 1; j >= 0; --j) {
        double* rows = adjoint.data + j * adjoint.column_stride + row;
        load(solved[j], rows);
#pragma GCC unroll 4
        for (Index k = Width - 1; k > j; --k) solved[j] -= solved[k] * corner[k][j];
        store(rows, solved[j] *= reciprocals[j]);
        Rows factor;
        load(factor, l.data + j * l.column_stride + row);
#pragma GCC unroll 4
        for (Index i = j; i < Width; ++i) sums[i][j] += solved[i] * factor;
      }
#pragma GCC unroll 4
      for (Index k = 0; k < panel_width; ++k) {
#pragma GCC unroll 4
        for (Index j = 0; j < Width; ++j) adjoint.data[(row + k) * adjoint.column_stride + j] = solved[j][k];
      }
    }
    double symmetric[Width][Width];
#pragma GCC unroll 4
    for (Index j = Width - 1; j >= 0; --j) {
#pragma GCC unroll 4
      for (Index i = Width - 1; i >= j; --i) {
        const Rows& sum = sums[i][j];
        double rest = adjoint(i, j) - ((sum[0] + sum[2]) + (sum[1] + sum[3]));
#pragma GCC unroll 4
        for (Index k = Width - 1; k > j; --k) rest -= symmetric[i][k] * corner[k][j];
        adjoint(i, j) = adjoint(j, i) = symmetric[i][j] = symmetric[j][i] = rest * reciprocals[j];
      }
    }
  }
};

/// Replaces `adjoint`, that of `l`, by the sum of the lower triangle's adjoint and its transpose.
void reverse_to_symmetric(const Dense& l, const Dense& adjoint) {
  const Index n = l.rows;
  if (n > most_rows_in_panels) {
    const Quarters factor(l);
    const Quarters parts(adjoint);
    reverse_to_symmetric(factor.bottom, parts.bottom);
    multiply_add(parts.below, -1, parts.bottom, factor.below);
    solve_triangular(factor.top.transposed(), Triangle::Upper, parts.below.transposed());
    copy(parts.above, parts.below.transposed());
    subtract_from_lower(parts.top, parts.above, factor.below);
    reverse_to_symmetric(factor.top, parts.top);
    return;
  }
  for (Index end = n; end > 0; end -= panel_width) {
    const Index width = std::min(end, panel_width);
    const Index j = end - width;
    const Index below = n - end;
    multiply_add(adjoint.block(end, j, below, width), -1, adjoint.block(end, end, below, below),
                 l.block(end, j, below, width));
    run_widest<ByWidth<ReversePanel>>(adjoint.block(j, j, n - j, width), l.block(j, j, n - j, width));
  }
}

struct AddLowerTriangle {
  template <Index>
  [[gnu::always_inline]] static void run(Dense total, Dense symmetric) {
    for (Index j = 0; j < total.columns; ++j) {
      double* to = &total(0, j);
      const double* from = &symmetric(0, j);
      to[j] += 0.5 * from[j];
      Index i = j + 1;
      for (; (total.rows - i) % panel_width != 0; ++i) to[i] += from[i];
      for (; i < total.rows; i += panel_width) {
        Rows sum;
        Rows term;
        load(sum, to + i);
        load(term, from + i);
        store(to + i, sum + term);
      }
    }
  }
};

}  // namespace

bool factor_cholesky(double* matrix, Index size) {
  const Dense a = column_major(matrix, size, size);
  if (!factor_lower(a)) return false;
  for (Index j = 1; j < a.columns; ++j) std::fill_n(&a(0, j), j, 0.0);
  return true;
}

void reverse_cholesky(const Dense& total, const Dense& l, const Dense& adjoint) {
  reverse_to_symmetric(l, adjoint);
  run_widest<AddLowerTriangle>(total, adjoint);
}

}  // namespace jrjc::native
