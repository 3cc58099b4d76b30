#include "runtime/latent/shears.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace jrjc {

void Shears::apply(std::span<double> point) const {
  for (const Step& step : steps) point[step.to] += step.factor * point[step.from];
}

void Shears::undo(std::span<double> point) const {
  for (const Step& step : std::views::reverse(steps)) point[step.to] -= step.factor * point[step.from];
}

void Shears::apply_to_gradient(std::span<double> gradient) const {
  for (const Step& step : steps) gradient[step.from] -= step.factor * gradient[step.to];
}

void Shears::undo_in_gradient(std::span<double> gradient) const {
  for (const Step& step : std::views::reverse(steps)) gradient[step.from] += step.factor * gradient[step.to];
}

bool ShearedDerivatives::multiply(std::span<const double> point, std::span<const double> direction,
                                  std::span<double> product) {
  if (shears_.steps.empty()) return plain_.hessian_product(point, direction, product);
  point_.assign(point.begin(), point.end());
  direction_.assign(direction.begin(), direction.end());
  shears_.undo(point_);
  shears_.undo(direction_);
  return plain_.hessian_product(point_, direction_, product);
}

bool ShearedDerivatives::hessian_product(std::span<const double> point, std::span<const double> direction,
                                         std::span<double> product) {
  if (!multiply(point, direction, product)) return false;
  shears_.apply_to_gradient(product);
  return true;
}

std::optional<std::vector<std::size_t>> ShearedDerivatives::nonzero_rows(std::span<const double> point,
                                                                         std::size_t column) {
  // As a share of the largest number that has been subtracted.
  constexpr double rounding = 1e-11;
  std::vector<double> direction(point.size());
  std::vector<double> product(point.size());
  direction[column] = 1;
  if (!multiply(point, direction, product)) return std::nullopt;
  double largest = 0;
  for (const double entry : product) largest = std::max(largest, std::abs(entry));
  shears_.apply_to_gradient(product);
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < product.size(); ++row) {
    if (!std::isfinite(product[row])) return std::nullopt;
    if (std::abs(product[row]) > rounding * largest) rows.push_back(row);
  }
  return rows;
}

std::optional<SparsityPattern> ShearedDerivatives::hessian_pattern(std::span<const double> point,
                                                                   std::size_t most_entries) {
  std::vector<std::vector<std::int32_t>> earlier(point.size());
  for (std::size_t column = 0, entries = 0; column < point.size(); ++column) {
    const auto rows = nonzero_rows(point, column);
    if (!rows) return std::nullopt;
    // Most entries are found from both sides.
    entries += rows->size();
    if (entries / 2 > most_entries) return std::nullopt;
    for (const std::size_t row : *rows)
      earlier[std::max(row, column)].push_back(static_cast<std::int32_t>(std::min(row, column)));
  }
  return SparsityPattern::from_lists(std::move(earlier));
}

}  // namespace jrjc
