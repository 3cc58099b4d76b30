#include <algorithm>
#include <array>
#include <tuple>

#include "stdlib/native/dense.h"
#include "stdlib/native/packets.h"

namespace jrjc::native {
namespace {

constexpr struct ProductSettings {
  /// A panel of the left factor stays in the nearest caches while every column of the right one passes.
  Index panel_rows = 48;
  Index panel_depth = 128;
  /// Copying a panel into adjacent memory is repaid from this many columns.
  Index packing_columns = 17;
  /// Adding up the lanes of an inner product is repaid from this length.
  Index shortest_inner_product = 16;
} settings;

/// c += scale * a * b, where the columns of `c` and `a` are contiguous.
struct MultiplyPanel {
  /// Holds `Packets * Lanes` rows and `Width` columns of the product in registers. Two by six leave one of
  /// AVX2's sixteen free, without which compilers spill a sum and halve the speed.
  template <Index Lanes, Index Packets, Index Width>
  [[gnu::always_inline]] static void tile(const Dense& c, double scale, const Dense& a, const Dense& b,
                                          Index row, Index column, Index rows_done) {
    Packet<Lanes> sums[Width][Packets] = {};
    const double* left = a.data + row;
    const double* right = b.data + column * b.column_stride;
    for (Index k = 0; k < a.columns; ++k, left += a.column_stride, right += b.row_stride) {
      Packet<Lanes> pieces[Packets];
#pragma GCC unroll 6
      for (Index p = 0; p < Packets; ++p) load(pieces[p], left + p * Lanes);
#pragma GCC unroll 6
      for (Index j = 0; j < Width; ++j) {
#pragma GCC unroll 6
        for (Index p = 0; p < Packets; ++p) sums[j][p] += pieces[p] * right[j * b.column_stride];
      }
    }
    if (rows_done > 0) {
#pragma GCC unroll 12
      for (Index k = 0; k < Width * Packets; ++k)
        clear_first(sums[k / Packets][k % Packets], rows_done - k % Packets * Lanes);
    }
#pragma GCC unroll 6
    for (Index j = 0; j < Width; ++j) {
#pragma GCC unroll 6
      for (Index p = 0; p < Packets; ++p) {
        double* target = c.data + (column + j) * c.column_stride + row + p * Lanes;
        Packet<Lanes> piece;
        load(piece, target);
        piece += scale * sums[j][p];
        store(target, piece);
      }
    }
  }

  /// Covers the rows from `row` on with tiles of this height, and the rest with lower ones. The last may
  /// overlap the one before it.
  template <Index Lanes, Index Packets, Index Width>
  [[gnu::always_inline]] static void columns(const Dense& c, double scale, const Dense& a, const Dense& b,
                                             Index row, Index column) {
    constexpr Index height = Lanes * Packets;
    for (; c.rows >= height && 2 * (c.rows - row) > height; row += height) {
      const Index start = std::min(row, c.rows - height);
      tile<Lanes, Packets, Width>(c, scale, a, b, start, column, row - start);
    }
    if constexpr (Packets > 1) {
      columns<Lanes, Packets / 2, Width>(c, scale, a, b, row, column);
    } else if constexpr (Lanes > 1) {
      columns<Lanes / 2, 1, Width>(c, scale, a, b, row, column);
    }
  }

  template <Index Lanes>
  [[gnu::always_inline]] static void run(Dense c, double scale, Dense a, Dense b) {
    Index column = 0;
    for (; column + 6 <= c.columns; column += 6) columns<Lanes, 2, 6>(c, scale, a, b, 0, column);
    switch (c.columns - column) {
      case 5: return columns<Lanes, 2, 5>(c, scale, a, b, 0, column);
      case 4: return columns<Lanes, 2, 4>(c, scale, a, b, 0, column);
      case 3: return columns<Lanes, 2, 3>(c, scale, a, b, 0, column);
      case 2: return columns<Lanes, 4, 2>(c, scale, a, b, 0, column);
      case 1: return columns<Lanes, 4, 1>(c, scale, a, b, 0, column);
      default: return;
    }
  }
};

/// The same where the rows of `a` and the columns of `b` are contiguous, with vectors along them.
struct MultiplyRows {
  template <Index Height, Index Width>
  [[gnu::always_inline]] static void tile(const Dense& c, double scale, const Dense& a, const Dense& b,
                                          Index row, Index column) {
    Packet<4> sums[Width][Height] = {};
    const double* left = a.data + row * a.row_stride;
    const double* right = b.data + column * b.column_stride;
    Index k = 0;
    for (; k + 4 <= a.columns; k += 4) {
      Packet<4> factors[Width];
#pragma GCC unroll 4
      for (Index j = 0; j < Width; ++j) load(factors[j], right + j * b.column_stride + k);
#pragma GCC unroll 4
      for (Index i = 0; i < Height; ++i) {
        Packet<4> piece;
        load(piece, left + i * a.row_stride + k);
#pragma GCC unroll 4
        for (Index j = 0; j < Width; ++j) sums[j][i] += piece * factors[j];
      }
    }
#pragma GCC unroll 4
    for (Index j = 0; j < Width; ++j) {
      // Four sums are added up together, into the lanes of one vector.
      const auto& [w, x, y, z] =
          std::tie(sums[j][0], sums[j][1 % Height], sums[j][2 % Height], sums[j][3 % Height]);
      const Packet<4> first =
          __builtin_shufflevector(w, x, 0, 4, 2, 6) + __builtin_shufflevector(w, x, 1, 5, 3, 7);
      const Packet<4> second =
          __builtin_shufflevector(y, z, 0, 4, 2, 6) + __builtin_shufflevector(y, z, 1, 5, 3, 7);
      Packet<4> totals = __builtin_shufflevector(first, second, 0, 1, 4, 5) +
                         __builtin_shufflevector(first, second, 2, 3, 6, 7);
      for (Index last = k; last < a.columns; ++last) {
        const auto element = [&](Index i) { return left[i % Height * a.row_stride + last]; };
        totals +=
            Packet<4>{element(0), element(1), element(2), element(3)} * right[j * b.column_stride + last];
      }
#pragma GCC unroll 4
      for (Index i = 0; i < Height; ++i)
        c.data[(column + j) * c.column_stride + row + i] += scale * totals[i];
    }
  }

  template <Index Height>
  [[gnu::always_inline]] static void rows(const Dense& c, double scale, const Dense& a, const Dense& b,
                                          Index row) {
    Index column = 0;
    for (; column + 3 <= c.columns && c.columns - column != 4; column += 3)
      tile<Height, 3>(c, scale, a, b, row, column);
    for (; column + 2 <= c.columns; column += 2) tile<Height, 2>(c, scale, a, b, row, column);
    if (column < c.columns) tile<Height, 1>(c, scale, a, b, row, column);
  }

  template <Index>
  [[gnu::always_inline]] static void run(Dense c, double scale, Dense a, Dense b) {
    Index row = 0;
    for (; row + 4 <= c.rows; row += 4) rows<4>(c, scale, a, b, row);
    for (; row < c.rows; ++row) rows<1>(c, scale, a, b, row);
  }
};

bool is_contiguous(const Dense& a) { return a.row_stride == 1 && a.column_stride == a.rows; }

[[gnu::noinline]] void multiply_packed(const Dense& c, double scale, const Dense& panel, const Dense& b) {
  alignas(64) std::array<double, settings.panel_rows * settings.panel_depth> packed;
  const Dense contiguous = column_major(packed.data(), panel.rows, panel.columns);
  copy(contiguous, panel);
  run_widest<MultiplyPanel>(c, scale, contiguous, b);
}

}  // namespace

void multiply_add(const Dense& c, double scale, const Dense& a, const Dense& b) {
  if (c.rows == 0 || c.columns == 0 || a.columns == 0) return;
  if (c.row_stride != 1) {
    multiply_add(c.transposed(), scale, b.transposed(), a.transposed());
    return;
  }
  const bool is_narrow = c.columns < settings.packing_columns;
  if (is_narrow && a.row_stride != 1 && a.column_stride == 1 && b.row_stride == 1 &&
      a.columns >= settings.shortest_inner_product)
    return run_widest<MultiplyRows>(c, scale, a, b);
  const bool packs = a.row_stride != 1 || (!is_narrow && a.rows > 2 * settings.panel_rows);
  // A panel that is read in place has its columns far apart, and fewer of them fit in the cache.
  const Index most_depth = packs ? settings.panel_depth : settings.panel_depth / 2;
  for (Index k = 0; k < a.columns; k += most_depth) {
    const Index depth = std::min(most_depth, a.columns - k);
    for (Index i = 0, height = 0; i < c.rows; i += height) {
      // A few last rows join the panel before them, where there is room.
      height = !packs && c.rows - i < settings.panel_rows * 3 / 2 ? c.rows - i
                                                                  : std::min(settings.panel_rows, c.rows - i);
      const Dense panel = a.block(i, k, height, depth);
      if (packs) {
        multiply_packed(c.row_range(i, height), scale, panel, b.row_range(k, depth));
      } else {
        run_widest<MultiplyPanel>(c.row_range(i, height), scale, panel, b.row_range(k, depth));
      }
    }
  }
}

Dense product(Scratch& scratch, const Dense& a, const Dense& b) {
  const Dense c = zeros(scratch, a.rows, b.columns);
  multiply_add(c, 1, a, b);
  return c;
}

void set_zero(const Dense& a) {
  if (is_contiguous(a)) {
    std::fill_n(a.data, a.rows * a.columns, 0.0);
  } else {
    a.for_each([&](Index i, Index j) { a(i, j) = 0; });
  }
}

void copy(const Dense& to, const Dense& from) {
  if (is_contiguous(to) && is_contiguous(from)) {
    std::copy_n(from.data, to.rows * to.columns, to.data);
  } else if (to.row_stride == 1 && from.row_stride == 1) {
    for (Index j = 0; j < to.columns; ++j) std::copy_n(&from(0, j), to.rows, &to(0, j));
  } else {
    to.for_each([&](Index i, Index j) { to(i, j) = from(i, j); });
  }
}

void add(const Dense& to, const Dense& from) {
  if (is_contiguous(to) && is_contiguous(from)) {
    const Index size = to.rows * to.columns;
#pragma omp simd
    for (Index i = 0; i < size; ++i) to.data[i] += from.data[i];
  } else {
    to.for_each([&](Index i, Index j) { to(i, j) += from(i, j); });
  }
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
