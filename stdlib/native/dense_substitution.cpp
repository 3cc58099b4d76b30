// A triangular system with one right-hand side. Each step solves for four unknowns, and the vectors run along
// whichever of the triangle's columns or rows are contiguous.

#include <algorithm>
#include <array>

#include "stdlib/native/dense.h"
#include "stdlib/native/packets.h"

namespace jrjc::native {
namespace {

constexpr Index step = 4;

/// Solves a lower triangle whose columns are contiguous.
struct Forwards {
  template <Index>
  [[gnu::always_inline]] static void run(Dense l, double* x) {
    for (Index first = 0; first < l.rows; first += step) {
      const Index end = std::min(first + step, l.rows);
      std::array<double, step> solved{};
#pragma GCC unroll 4
      for (Index i = 0; i < step; ++i) {
        if (first + i == end) break;
        double rest = x[first + i];
        for (Index k = 0; k < i; ++k) rest -= l(first + i, first + k) * solved[k];
        x[first + i] = solved[i] = rest * (1 / l(first + i, first + i));
      }
      const double* column = &l(0, first);
      const Index stride = l.column_stride;
      const auto update = [&]<class Part>(Part rest, Index i) __attribute__((always_inline)) {
        load(rest, x + i);
#pragma GCC unroll 4
        for (Index k = 0; k < step; ++k) {
          Part piece;
          load(piece, column + k * stride + i);
          rest -= piece * solved[k];
        }
        store(x + i, rest);
      };
      Index i = end;
      for (; i + step <= l.rows; i += step) update(Packet<step>{}, i);
      for (; i < l.rows; ++i) update(0.0, i);
    }
  }
};

/// Solves the transpose of such a triangle.
struct Backwards {
  template <Index>
  [[gnu::always_inline]] static void run(Dense l, double* x) {
    for (Index end = l.rows; end > 0; end -= step) {
      const Index first = std::max<Index>(end - step, 0);
      Packet<step> sums[step] = {};
      // The unknowns that were found last come last, so that the rest need not wait for them.
      for (Index i = l.rows - step; i >= end; i -= step) {
        const Packet<step> known = {x[i], x[i + 1], x[i + 2], x[i + 3]};
#pragma GCC unroll 4
        for (Index k = 0; k < step; ++k) {
          Packet<step> piece;
          load(piece, l.data + std::max(end - 1 - k, first) * l.column_stride + i);
          sums[k] += piece * known;
        }
      }
      std::array<double, step> solved{};
#pragma GCC unroll 4
      for (Index k = 0; k < step; ++k) {
        const Index j = end - 1 - k;
        if (j < first) break;
        double rest = x[j] - ((sums[k][0] + sums[k][2]) + (sums[k][1] + sums[k][3]));
        for (Index before = 0; before < k; ++before) rest -= l(end - 1 - before, j) * solved[before];
        x[j] = solved[k] = rest * (1 / l(j, j));
      }
    }
  }
};

}  // namespace

void solve_lower_vector(const Dense& l, bool is_transposed, double* x) {
  is_transposed ? run_widest<Backwards>(l, x) : run_widest<Forwards>(l, x);
}

}  // namespace jrjc::native
