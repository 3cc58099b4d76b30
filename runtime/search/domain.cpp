#include "runtime/search/domain.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace jrjc::search {
namespace {

using Row = std::vector<std::size_t>;

/// Applies to all rows the orthogonal map of the columns from `first` on that takes `direction` to the
/// positive axis of that column: Householder's reflection, and a change of sign.
void align(const Symmetry& symmetry, std::size_t first, std::vector<double> direction,
           std::span<double> point) {
  const double length =
      std::sqrt(std::transform_reduce(direction.begin(), direction.end(), direction.begin(), 0.0));
  if (length == 0) return;
  const double sign = std::copysign(1.0, direction[0]);
  const double half_squares = length * (length + std::abs(direction[0]));
  direction[0] += sign * length;
  for (const Row& row : symmetry.rows) {
    double product = 0;
    for (std::size_t i = 0; i < direction.size(); ++i) product += direction[i] * point[row[first + i]];
    for (std::size_t i = 0; i < direction.size(); ++i)
      point[row[first + i]] -= product / half_squares * direction[i];
    point[row[first]] *= -sign;
  }
}

std::vector<double> entries_from(const Row& row, std::size_t first, std::span<const double> point) {
  std::vector<double> entries;
  for (const std::size_t coordinate : std::span(row).subspan(first)) entries.push_back(point[coordinate]);
  return entries;
}

}  // namespace

// A product of such reflections is uniform among the orthogonal matrices (Stewart 1980).
void rotate_at_random(const Symmetry& symmetry, Random& random, std::span<double> point) {
  for (std::size_t first = 0; first < symmetry.count; ++first) {
    std::vector<double> direction(symmetry.count - first);
    for (double& entry : direction) entry = random.normal();
    align(symmetry, first, std::move(direction), point);
  }
}

Domain Domain::ordered_by(std::vector<std::size_t> key) {
  Domain domain;
  domain.key_ = std::move(key);
  return domain;
}

Domain Domain::triangular_at(const Symmetry& symmetry, std::vector<double> point) {
  Domain domain;
  for (std::size_t first = 0; first < std::min(symmetry.count, symmetry.rows.size()); ++first) {
    const auto squared_length = [&](const Row& row) {
      const std::vector<double> entries = entries_from(row, first, point);
      return std::ranges::count(domain.pivots_, row) > 0
                 ? -1
                 : std::transform_reduce(entries.begin(), entries.end(), entries.begin(), 0.0);
    };
    const Row& pivot = domain.pivots_.emplace_back(std::ranges::max(symmetry.rows, {}, squared_length));
    align(symmetry, first, entries_from(pivot, first, point), point);
  }
  return domain;
}

std::vector<std::size_t> Domain::zeros() const {
  std::vector<std::size_t> coordinates;
  for (std::ptrdiff_t first = 1; const Row& pivot : pivots_)
    coordinates.insert(coordinates.end(), pivot.begin() + first++, pivot.end());
  return coordinates;
}

bool Domain::contains(std::span<const double> point) const {
  for (std::size_t i = 0; i < pivots_.size(); ++i) {
    if (!(point[pivots_[i][i]] > 0)) return false;
  }
  return std::ranges::is_sorted(key_, {}, [&](std::size_t coordinate) { return point[coordinate]; });
}

// Each pivot stands for a sphere whose radius is its diagonal entry.
double Domain::log_volume(std::span<const double> point) const {
  double orders = 1;
  for (std::size_t count = 2; count <= key_.size(); ++count) orders *= static_cast<double>(count);
  double sum = std::log(orders);
  for (std::size_t i = 0; i < pivots_.size(); ++i) {
    const auto size = static_cast<double>(pivots_[i].size() - i);
    sum += std::log(2 * std::pow(std::numbers::pi, size / 2) / std::tgamma(size / 2));
    if (size > 1) sum += (size - 1) * std::log(std::abs(point[pivots_[i][i]]));
  }
  return sum;
}

void Domain::add_gradient(std::span<const double> point, double weight, std::span<double> gradient) const {
  for (std::size_t i = 0; i < pivots_.size() && i + 1 < pivots_[i].size(); ++i)
    gradient[pivots_[i][i]] += weight * static_cast<double>(pivots_[i].size() - i - 1) / point[pivots_[i][i]];
}

void Domain::fold(const Symmetry& symmetry, std::span<double> point) const {
  for (std::size_t first = 0; first < key_.size(); ++first) {
    std::size_t least = first;
    for (std::size_t other = first + 1; other < key_.size(); ++other)
      least = point[key_[other]] < point[key_[least]] ? other : least;
    if (least != first) symmetry.exchange(first, least, point);
  }
  for (std::size_t first = 0; first < pivots_.size(); ++first)
    align(symmetry, first, entries_from(pivots_[first], first, point), point);
}

void Domain::unfold(const Symmetry& symmetry, Random& random, std::span<double> point) const {
  for (std::size_t last = 1; last < key_.size(); ++last) {
    if (const std::size_t other = random.index(last + 1); other != last)
      symmetry.exchange(other, last, point);
  }
  if (!pivots_.empty()) rotate_at_random(symmetry, random, point);
}

bool Domain::belongs_to(const Symmetry& symmetry) const {
  return (key_.empty() || std::ranges::count(symmetry.keys, key_) > 0) && pivots_.size() <= symmetry.count &&
         std::ranges::all_of(pivots_,
                             [&](const Row& pivot) { return std::ranges::count(symmetry.rows, pivot) > 0; });
}

}  // namespace jrjc::search
