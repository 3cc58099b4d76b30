// Eigenvalues and vectors of a symmetric matrix, by Householder's reduction and the implicit QR algorithm
// with Wilkinson's shift. The signs of the vectors follow from those of the reflections and rotations, and
// from when an element counts as zero. These are chosen as in Eigen, which Stan uses.

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "stdlib/native/dense.h"
#include "stdlib/native/packets.h"

namespace jrjc::native {
namespace {

/// Columns and vectors are padded with zeros to a multiple of this.
constexpr Index lanes = 4;
using Rows = Packet<lanes>;

constexpr Index most_sweeps_per_row = 30;
/// Beside a largest element of 1. The square of a product of three is still a normal number.
constexpr double negligible = 1e-50;

[[gnu::always_inline]] inline double inner_product(const double* a, const double* b, Index top, Index end) {
  Rows sum = {};
  for (Index i = top; i < end; i += lanes) {
    Rows x;
    Rows y;
    load(x, a + i);
    load(y, b + i);
    sum += x * y;
  }
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

/// to = a * x + y, from row `top` on.
[[gnu::always_inline]] inline void add_multiple(double* to, double a, const double* x, const double* y,
                                                Index top, Index end) {
  for (Index i = top; i < end; i += lanes) {
    Rows term;
    Rows sum;
    load(term, x + i);
    load(sum, y + i);
    store(to + i, a * term + sum);
  }
}

/// One pass over the columns of a matrix from `first` on. It subtracts w v', and v w' too if `IsSymmetric`,
/// and replaces `w` by the product of the result and `next`.
template <bool IsSymmetric>
struct Pass {
  Dense a;
  Index first;
  const double* v;
  double* w;
  /// A copy of `w`.
  const double* old_w;
  const double* next;

  template <Index Packets = 3>
  [[gnu::always_inline]] void from_row(Index row) const {
    for (; row + Packets * lanes <= a.rows; row += Packets * lanes) tile<Packets>(row);
    if constexpr (Packets > 1) from_row<Packets - 1>(row);
  }

  template <Index Packets>
  [[gnu::always_inline]] void tile(Index row) const {
    Rows own_v[Packets];
    Rows own_w[Packets];
    Rows sums[Packets] = {};
#pragma GCC unroll 3
    for (Index p = 0; p < Packets; ++p) {
      load(own_v[p], v + row + p * lanes);
      load(own_w[p], w + row + p * lanes);
    }
    for (Index j = first; j < a.columns; ++j) {
      double* column = a.data + j * a.column_stride + row;
      const double v_j = v[j];
      const double w_j = old_w[j];
      const double next_j = next[j];
#pragma GCC unroll 3
      for (Index p = 0; p < Packets; ++p) {
        Rows piece;
        load(piece, column + p * lanes);
        piece -= own_w[p] * v_j;
        if constexpr (IsSymmetric) piece -= own_v[p] * w_j;
        store(column + p * lanes, piece);
        sums[p] += piece * next_j;
      }
    }
#pragma GCC unroll 3
    for (Index p = 0; p < Packets; ++p) store(w + row + p * lanes, sums[p]);
  }
};

struct Tridiagonal {
  double* diagonal;
  /// It has a zero after its last element.
  double* below;
};

/// Leaves in column k of `a` the vector v of the reflection I - weights[k] v v' that clears that column. Each
/// reflection is applied in the pass that multiplies by the next. `spare` has three columns of zeros.
[[gnu::always_inline]] inline void tridiagonalize(const Dense& a, const Tridiagonal& result, double* weights,
                                                  const Dense& spare) {
  const double* previous = &spare(0, 0);
  double* w = &spare(0, 1);
  double* product = &spare(0, 2);
  for (Index k = 0; k < a.columns; ++k) {
    double* v = &a(0, k);
    const Index top = k / lanes * lanes;
    add_multiple(v, -previous[k], w, v, top, a.rows);
    add_multiple(v, -w[k], previous, v, top, a.rows);
    result.diagonal[k] = v[k];
    if (k + 1 == a.columns) return;

    const double head = v[k + 1];
    Rows sum = {};
    for (Index i = top; i < a.rows; i += lanes) {
      Rows piece;
      load(piece, v + i);
      clear_first(piece, k + 2 - i);
      sum += piece * piece;
      store(v + i, piece);
    }
    const double squares = (sum[0] + sum[2]) + (sum[1] + sum[3]);
    const bool is_clear = squares <= std::numeric_limits<double>::min();
    const double length = std::sqrt(head * head + squares);
    const double image = result.below[k] = is_clear ? head : head >= 0 ? -length : length;
    v[k + 1] = head - image;
    const double weight = weights[k] = is_clear ? 0 : -1 / (image * v[k + 1]);

    Pass<true>{a, k + 1, previous, product, w, v}.from_row(top);
    const double along = 0.5 * weight * inner_product(v, product, top, a.rows);
    for (Index i = top; i < a.rows; i += lanes) {
      Rows p;
      Rows q;
      load(p, product + i);
      load(q, v + i);
      p = weight * (p - along * q);
      store(w + i, p);
      store(product + i, p);
    }
    previous = v;
  }
}

/// Multiplies `basis` by each reflection in turn. `spare` has two columns of zeros.
[[gnu::always_inline]] inline void reflect(const Dense& basis, const Dense& vectors, const double* weights,
                                           const Dense& spare) {
  const double* zero = &spare(0, 0);
  double* w = &spare(0, 1);
  for (Index k = 0; k < basis.columns; ++k) {
    const bool is_last = k + 1 == basis.columns;
    Pass<false>{basis, k, k > 0 ? &vectors(0, k - 1) : zero, w, zero, is_last ? zero : &vectors(0, k)}
        .from_row(0);
    if (!is_last) add_multiple(w, weights[k], w, zero, 0, basis.rows);
  }
}

/// One QR step on the rows from `first` to `last`, with its rotations applied to the columns of `basis`.
[[gnu::always_inline]] inline void chase_bulge(const Dense& basis, const Tridiagonal& matrix, Index first,
                                               Index last) {
  const auto [diagonal, below] = matrix;
  const double half_gap = 0.5 * (diagonal[last - 1] - diagonal[last]);
  const double corner = below[last - 1] * below[last - 1];
  const double radius = std::sqrt(half_gap * half_gap + corner);
  const double shift = diagonal[last] - corner / (half_gap + (half_gap >= 0 ? radius : -radius));

  double upper = diagonal[first];
  double link = below[first];
  double x = upper - shift;
  double bulge = link;
  double bulge_squared = link * link;
  Index k = first;
  for (; k < last && bulge_squared > 0x1p-1000; ++k) {
    // The next rotation waits for this division, and only the one after it for the square root.
    const double squares = x * x + bulge_squared;
    const double inverse = 1 / squares;
    const double length = std::sqrt(squares);
    const double reciprocal = length * inverse;
    const double cosine = x * reciprocal;
    const double sine = bulge * reciprocal;
    const double turn = bulge * (diagonal[k + 1] - upper) + 2 * x * link;
    const double moved = bulge * turn * inverse;
    if (k > first) below[k - 1] = length;
    diagonal[k] = upper + moved;
    upper = diagonal[k + 1] - moved;
    const double raised = bulge * below[k + 1];
    const double kept = x * below[k + 1];
    below[k] = x = x * turn * inverse - link;
    bulge_squared = raised * raised * inverse;
    bulge = raised * reciprocal;
    link = kept * reciprocal;

    double* left = basis.data + k * basis.column_stride;
    double* right = left + basis.column_stride;
    for (Index i = 0; i < basis.rows; i += lanes) {
      Rows p;
      Rows q;
      load(p, left + i);
      load(q, right + i);
      store(left + i, cosine * p + sine * q);
      store(right + i, cosine * q - sine * p);
    }
  }
  diagonal[k] = upper;
  below[k] = link;
}

[[gnu::always_inline]] inline bool diagonalize(const Dense& basis, const Tridiagonal& matrix) {
  const auto [diagonal, below] = matrix;
  Index first = 0;
  Index last = basis.columns - 1;
  for (Index sweep = 0; sweep <= most_sweeps_per_row * basis.columns; ++sweep) {
    constexpr double epsilon = std::numeric_limits<double>::epsilon();
    for (Index i = first; i < last; ++i) {
      const double level = std::abs(diagonal[i]) + std::abs(diagonal[i + 1]);
      if (below[i] * below[i] <= epsilon * epsilon * level + negligible * negligible) below[i] = 0;
    }
    while (last > 0 && below[last - 1] == 0) --last;
    if (last == 0) return true;
    for (first = last - 1; first > 0 && below[first - 1] != 0;) --first;
    chase_bulge(basis, matrix, first, last);
  }
  return false;
}

struct Decompose {
  template <Index>
  [[gnu::always_inline]] static bool run(Dense basis, Dense a, Dense spare) {
    const Tridiagonal matrix{&spare(0, 0), &spare(0, 1)};
    double* weights = &spare(0, 2);
    tridiagonalize(a, matrix, weights, spare.block(0, 3, spare.rows, 3));
    reflect(basis, a, weights, spare.block(0, 6, spare.rows, 2));
    return diagonalize(basis, matrix);
  }
};

}  // namespace

bool decompose_symmetric(const Dense& vectors, double* roots, const Dense& a, double largest,
                         Scratch& scratch) {
  const Index n = a.rows;
  const Index padded = (n + lanes - 1) / lanes * lanes;
  const Dense scaled = zeros(scratch, padded, n);
  const Dense basis = zeros(scratch, padded, n);
  const double scale = 1 / largest;
  for (Index j = 0; j < n; ++j) {
    basis(j, j) = 1;
    for (Index i = j; i < n; ++i)
      scaled.data[i + j * padded] = scaled.data[j + i * padded] = a.data[i + j * n] * scale;
  }
  const Dense spare = zeros(scratch, padded, 8);
  if (!run_widest<Decompose>(basis, scaled, spare)) return false;

  double* diagonal = spare.data;
  for (Index j = 0; j < n; ++j) {
    const Index least = std::min_element(diagonal + j, diagonal + n) - diagonal;
    roots[j] = std::exchange(diagonal[least], diagonal[j]) * largest;
    std::copy_n(&basis(0, least), n, &vectors(0, j));
    if (least != j) std::copy_n(&basis(0, j), n, &basis(0, least));
  }
  return true;
}

}  // namespace jrjc::native
