// A table is a list of words: for each row with an element that is not zero, its number and the count of its
// pairs of such elements, and then for each pair one word with both columns and the two values.

#include "stdlib/native/sparse_product.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "stdlib/native/blocks.h"
#include "stdlib/native/packets.h"

namespace jrjc::native {
namespace {

constexpr Index lanes = 4;
constexpr Index most_packets = 3;
constexpr int half_word = 32;
constexpr Index words_per_pair = 3;

std::int64_t word_of(Index low, Index high) { return low | high << half_word; }
std::pair<Index, Index> halves_of(double word) {
  const auto bits = std::bit_cast<std::uint64_t>(word);
  return {static_cast<std::uint32_t>(bits), static_cast<Index>(bits >> half_word)};
}

/// c += a * b for a few columns, of which `rows` is to hold a row in each `Packets` vectors. Does nothing and
/// returns false unless `b` is finite, since zero times infinity is not zero.
struct MultiplySparse {
  template <Index Packets>
  [[gnu::always_inline]] static bool with(const Dense& c, const Operand& table, const Dense& b,
                                          double* rows) {
    constexpr Index width = Packets * lanes;
    // The last lanes repeat a column.
    const double* columns[width];
    for (Index j = 0; j < width; ++j) columns[j] = &b(0, std::min(j, b.columns - 1));
    Packet<lanes> zero_if_finite[Packets] = {};
    for (Index i = 0; i < b.rows; ++i) {
#pragma GCC unroll 3
      for (Index p = 0; p < Packets; ++p) {
        const double* const* four = columns + p * lanes;
        const Packet<lanes> piece = {four[0][i], four[1][i], four[2][i], four[3][i]};
        zero_if_finite[p] += piece * 0.0;
        store(rows + i * width + p * lanes, piece);
      }
    }
    for (const Packet<lanes>& sum : zero_if_finite) {
      if (std::isnan(sum[0] + sum[1] + sum[2] + sum[3])) return false;
    }

    for (const double* word = table.values; word != table.values + table.rows;) {
      const auto [row, pairs] = halves_of(*word++);
      Packet<lanes> sums[2][Packets] = {};
      for (const double* end = word + words_per_pair * pairs; word != end; word += words_per_pair) {
        const auto [first, second] = halves_of(word[0]);
#pragma GCC unroll 3
        for (Index p = 0; p < Packets; ++p) {
          Packet<lanes> piece;
          load(piece, rows + first * width + p * lanes);
          sums[0][p] += piece * word[1];
          load(piece, rows + second * width + p * lanes);
          sums[1][p] += piece * word[2];
        }
      }
      double totals[width];
#pragma GCC unroll 3
      for (Index p = 0; p < Packets; ++p) store(totals + p * lanes, sums[0][p] + sums[1][p]);
#pragma GCC unroll 12
      for (Index j = 0; j < width; ++j) {
        if (j <= width - lanes || j < c.columns) c.data[row + j * c.column_stride] += totals[j];
      }
    }
    return true;
  }

  template <Index>
  [[gnu::always_inline]] static bool run(Dense c, Operand table, Dense b, double* rows) {
    if (c.columns <= lanes) return with<1>(c, table, b, rows);
    return c.columns <= 2 * lanes ? with<2>(c, table, b, rows) : with<most_packets>(c, table, b, rows);
  }
};

void add_product(const Dense& c, const Dense& a, const Operand& table, const Dense& b, Scratch& scratch) {
  constexpr Index widest = most_packets * lanes;
  double* rows = scratch.take(b.rows * widest);
  for (Index j = 0; j < c.columns; j += widest) {
    const Index width = std::min(widest, c.columns - j);
    const Dense result = c.block(0, j, c.rows, width);
    const Dense factor = b.block(0, j, b.rows, width);
    if (!run_widest<MultiplySparse>(result, table, factor, rows)) multiply_add(result, 1, a, factor);
  }
}

const char* forward(const BlockCall& call) {
  const auto [c, a, b, table] = operands<4>(call);
  set_zero(values(c));
  add_product(values(c), values(a), table, values(b), *call.scratch);
  return nullptr;
}

void reverse(const BlockCall& call) {
  const auto [c, a, b, table] = operands<4>(call);
  if (b.adjoints) add_product(adjoints(b), values(a).transposed(), table, adjoints(c), *call.scratch);
}

}  // namespace

std::vector<std::int64_t> compress_rows(std::span<const std::int64_t> elements, Index rows, Index columns,
                                        Index row_stride, Index column_stride) {
  std::vector<std::int64_t> table;
  std::vector<Index> found;
  for (Index i = 0; i < rows; ++i) {
    const auto at = [&](Index j) {
      return elements[static_cast<std::size_t>(i * row_stride + j * column_stride)];
    };
    found.clear();
    for (Index j = 0; j < columns; ++j) {
      if (std::bit_cast<double>(at(j)) != 0) found.push_back(j);
    }
    if (found.empty()) continue;
    table.push_back(word_of(i, (std::ssize(found) + 1) / 2));
    for (std::size_t k = 0; k < found.size(); k += 2) {
      const bool is_pair = k + 1 < found.size();
      const Index second = found[is_pair ? k + 1 : k];
      table.insert(table.end(), {word_of(found[k], second), at(found[k]), is_pair ? at(second) : 0});
    }
  }
  return table;
}

const BlockFunction sparse_multiply{1, forward, reverse};

}  // namespace jrjc::native
