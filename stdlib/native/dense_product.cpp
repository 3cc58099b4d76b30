#include <algorithm>
#include <array>
#include <cstring>

#include "stdlib/native/dense.h"
#include "support/cpu.h"

namespace jrjc::native {
namespace {

template <int Lanes>
struct Packet {
  using Type [[gnu::vector_size(8 * Lanes)]] = double;
};

// The kernels below are inlined into one entry point for each instruction set. The columns of their `c` and
// `a` are contiguous.

/// Holds `Packets * Lanes` rows and `Width` columns of the product in registers.
template <Index Lanes, Index Packets, Index Width>
[[gnu::always_inline]] inline void multiply_tile(const Dense& c, double scale, const Dense& a, const Dense& b,
                                                 Index row, Index column) {
  using Vector = typename Packet<Lanes>::Type;
  Vector sums[Width][Packets] = {};
  const double* left = a.data + row;
  const double* right = b.data + column * b.column_stride;
  for (Index k = 0; k < a.columns; ++k, left += a.column_stride, right += b.row_stride) {
#pragma GCC unroll 4
    for (Index p = 0; p < Packets; ++p) {
      Vector piece;
      std::memcpy(&piece, left + p * Lanes, sizeof piece);
#pragma GCC unroll 4
      for (Index j = 0; j < Width; ++j) sums[j][p] += piece * right[j * b.column_stride];
    }
  }
#pragma GCC unroll 4
  for (Index j = 0; j < Width; ++j) {
#pragma GCC unroll 4
    for (Index p = 0; p < Packets; ++p) {
      double* target = c.data + (column + j) * c.column_stride + row + p * Lanes;
      Vector piece;
      std::memcpy(&piece, target, sizeof piece);
      piece += scale * sums[j][p];
      std::memcpy(target, &piece, sizeof piece);
    }
  }
}

/// Covers the rows from `row` on with tiles of this height, and the rest with lower ones.
template <Index Lanes, Index Packets, Index Width>
[[gnu::always_inline]] inline void multiply_columns(const Dense& c, double scale, const Dense& a,
                                                    const Dense& b, Index row, Index column) {
  for (; row + Lanes * Packets <= c.rows; row += Lanes * Packets) {
    multiply_tile<Lanes, Packets, Width>(c, scale, a, b, row, column);
  }
  if constexpr (Packets > 1) {
    multiply_columns<Lanes, Packets - 1, Width>(c, scale, a, b, row, column);
  } else if constexpr (Lanes > 1) {
    multiply_columns<Lanes / 2, 1, Width>(c, scale, a, b, row, column);
  }
}

template <Index Lanes>
[[gnu::always_inline]] inline void multiply_panel(Dense c, double scale, Dense a, Dense b) {
  Index column = 0;
  for (; column + 4 <= c.columns; column += 4) multiply_columns<Lanes, 3, 4>(c, scale, a, b, 0, column);
  switch (c.columns - column) {
    case 3: return multiply_columns<Lanes, 3, 3>(c, scale, a, b, 0, column);
    case 2: return multiply_columns<Lanes, 3, 2>(c, scale, a, b, 0, column);
    case 1: return multiply_columns<Lanes, 3, 1>(c, scale, a, b, 0, column);
    default: return;
  }
}

#ifdef __x86_64__
[[gnu::target("avx512f,avx512vl,fma")]] void multiply_panel_avx512(const Dense& c, double scale,
                                                                   const Dense& a, const Dense& b) {
  multiply_panel<8>(c, scale, a, b);
}

[[gnu::target("avx2,fma")]] void multiply_panel_avx2(const Dense& c, double scale, const Dense& a,
                                                     const Dense& b) {
  multiply_panel<4>(c, scale, a, b);
}
#endif

void multiply_panel_baseline(const Dense& c, double scale, const Dense& a, const Dense& b) {
  multiply_panel<2>(c, scale, a, b);
}

auto* widest_kernel() {
#ifdef __x86_64__
  if (vector_level() == VectorLevel::Avx512) return &multiply_panel_avx512;
  if (vector_level() == VectorLevel::Avx2) return &multiply_panel_avx2;
#endif
  return &multiply_panel_baseline;
}

}  // namespace

void multiply_add(const Dense& c, double scale, const Dense& a, const Dense& b) {
  if (c.rows == 0 || c.columns == 0) return;
  if (c.row_stride != 1) {
    multiply_add(c.transposed(), scale, b.transposed(), a.transposed());
    return;
  }
  // A panel of `a` stays in the first cache while every column of `b` passes.
  constexpr Index panel_rows = 48;
  constexpr Index panel_depth = 64;
  alignas(64) std::array<double, panel_rows * panel_depth> packed;
  const bool packs = a.row_stride != 1 || (a.rows > 2 * panel_rows && c.columns > 16);
  auto* kernel = widest_kernel();
  for (Index k = 0; k < a.columns; k += panel_depth) {
    const Index depth = std::min(panel_depth, a.columns - k);
    for (Index i = 0; i < c.rows; i += panel_rows) {
      const Index height = std::min(panel_rows, c.rows - i);
      Dense panel = a.block(i, k, height, depth);
      if (packs) {
        const Dense contiguous = column_major(packed.data(), height, depth);
        copy(contiguous, panel);
        panel = contiguous;
      }
      kernel(c.row_range(i, height), scale, panel, b.row_range(k, depth));
    }
  }
}

Dense product(Scratch& scratch, const Dense& a, const Dense& b) {
  const Dense c = zeros(scratch, a.rows, b.columns);
  multiply_add(c, 1, a, b);
  return c;
}

void set_zero(const Dense& a) {
  if (a.row_stride == 1 && a.column_stride == a.rows) {
    std::fill_n(a.data, a.rows * a.columns, 0.0);
  } else {
    a.for_each([&](Index i, Index j) { a(i, j) = 0; });
  }
}

void copy(const Dense& to, const Dense& from) {
  to.for_each([&](Index i, Index j) { to(i, j) = from(i, j); });
}

void add(const Dense& to, const Dense& from) {
  to.for_each([&](Index i, Index j) { to(i, j) += from(i, j); });
}

Dense zeros(Scratch& scratch, Index rows, Index columns) {
  const Dense a = column_major(scratch.take(rows * columns), rows, columns);
  set_zero(a);
  return a;
}

Dense identity(Scratch& scratch, Index size) {
  const Dense a = zeros(scratch, size, size);
  for (Index i = 0; i < size; ++i) a(i, i) = 1;
  return a;
}

}  // namespace jrjc::native
