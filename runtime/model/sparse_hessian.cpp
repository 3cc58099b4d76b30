#include "runtime/model/sparse_hessian.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace jrjc {
namespace {

constexpr std::size_t absent = ~std::size_t{0};

/// Greedy, in the order of `sequence`. A row is read for its own column and for its neighbours that come
/// earlier, so each of those must have a colour that no other neighbour of the row has.
std::vector<std::size_t> colour_columns(const std::vector<std::vector<std::size_t>>& neighbours,
                                        const std::vector<std::size_t>& sequence) {
  const std::size_t size = sequence.size();
  std::vector<std::size_t> colours(size, absent);
  std::vector<std::vector<std::size_t>> read_in_row(size);
  std::vector<std::size_t> forbidden_to;
  for (const std::size_t column : sequence) {
    std::size_t colour = forbidden_to.size();
    if (neighbours[column].size() < size) {
      for (const std::size_t row : neighbours[column]) {
        for (const std::size_t taken : read_in_row[row]) forbidden_to[taken] = column;
      }
      colour = 0;
      while (colour < forbidden_to.size() && forbidden_to[colour] == column) ++colour;
    }
    if (colour == forbidden_to.size()) forbidden_to.push_back(absent);
    for (const std::size_t row : neighbours[column]) {
      if (colours[row] == absent) read_in_row[row].push_back(colour);
    }
    colours[column] = colour;
  }
  return colours;
}

}  // namespace

SparsityPattern SparsityPattern::from_lists(std::vector<std::vector<std::int32_t>> earlier) {
  SparsityPattern pattern;
  for (std::vector<std::int32_t>& column : earlier) {
    column.push_back(static_cast<std::int32_t>(pattern.size()));
    std::ranges::sort(column);
    std::ranges::unique_copy(column, std::back_inserter(pattern.rows));
    pattern.starts.push_back(static_cast<std::int32_t>(pattern.rows.size()));
  }
  return pattern;
}

SparsityPattern SparsityPattern::dense(std::size_t size) {
  std::vector<std::vector<std::int32_t>> earlier(size);
  for (std::size_t column = 0; column < size; ++column) {
    earlier[column].resize(column);
    std::iota(earlier[column].begin(), earlier[column].end(), 0);
  }
  return from_lists(std::move(earlier));
}

SparsityPattern SparsityPattern::select(std::span<const std::size_t> kept) const {
  std::vector<std::size_t> places(size(), absent);
  for (std::size_t place = 0; place < kept.size(); ++place) places[kept[place]] = place;
  std::vector<std::vector<std::int32_t>> earlier(kept.size());
  for_each([&](std::size_t row, std::size_t column) {
    const auto [first, last] = std::minmax(places[row], places[column]);
    if (last != absent) earlier[last].push_back(static_cast<std::int32_t>(first));
  });
  return from_lists(std::move(earlier));
}

ColouredHessian::ColouredHessian(const SparsityPattern& pattern, std::span<const std::size_t> coordinates,
                                 std::size_t dimension)
    : direction_(dimension), product_(dimension) {
  std::vector<std::vector<std::size_t>> neighbours(pattern.size());
  pattern.for_each([&](std::size_t row, std::size_t column) {
    neighbours[column].push_back(row);
    if (row != column) neighbours[row].push_back(column);
  });
  const auto precedes = [&](std::size_t a, std::size_t b) {
    return std::pair(neighbours[b].size(), a) < std::pair(neighbours[a].size(), b);
  };
  std::vector<std::size_t> sequence(pattern.size());
  std::iota(sequence.begin(), sequence.end(), 0);
  std::ranges::sort(sequence, precedes);
  const std::vector<std::size_t> colours = colour_columns(neighbours, sequence);

  for (std::size_t column = 0; column < colours.size(); ++column) {
    colours_.resize(std::max(colours_.size(), colours[column] + 1));
    colours_[colours[column]].columns.push_back(coordinates[column]);
  }
  std::size_t entry = 0;
  pattern.for_each([&](std::size_t row, std::size_t column) {
    const auto [first, last] = std::minmax(row, column, precedes);
    colours_[colours[first]].entries.push_back(entry++);
    colours_[colours[first]].rows.push_back(coordinates[last]);
  });
}

bool ColouredHessian::multiply(SecondDerivatives& derivatives, std::span<const double> point,
                               const Colour& colour) {
  std::ranges::fill(direction_, 0);
  for (const std::size_t column : colour.columns) direction_[column] = 1;
  return derivatives.hessian_product(point, direction_, product_);
}

bool ColouredHessian::evaluate(SecondDerivatives& derivatives, std::span<const double> point,
                               std::span<double> entries) {
  for (const Colour& colour : colours_) {
    if (!multiply(derivatives, point, colour)) return false;
    for (std::size_t i = 0; i < colour.entries.size(); ++i)
      entries[colour.entries[i]] = product_[colour.rows[i]];
  }
  return true;
}

// A colour's part of the sum is u' H v, where v marks its columns and u holds its weights. The gradient of
// that is the derivative of H v along u.
bool ColouredHessian::add_gradient(SecondDerivatives& derivatives, std::span<const double> point,
                                   std::span<const double> weights, std::span<const double> steps,
                                   std::span<double> gradient) {
  std::vector<double> moved;
  for (const Colour& colour : colours_) {
    double largest = 0;
    for (std::size_t i = 0; i < colour.entries.size(); ++i)
      largest = std::max(largest, std::abs(weights[colour.entries[i]]) / steps[colour.rows[i]]);
    if (largest == 0) continue;
    for (const double side : {1.0, -1.0}) {
      moved.assign(point.begin(), point.end());
      for (std::size_t i = 0; i < colour.entries.size(); ++i)
        moved[colour.rows[i]] += side / largest * weights[colour.entries[i]];
      if (!multiply(derivatives, moved, colour)) return false;
      for (std::size_t i = 0; i < gradient.size(); ++i) gradient[i] += side * largest / 2 * product_[i];
    }
  }
  return true;
}

}  // namespace jrjc
