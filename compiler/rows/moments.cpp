#include "compiler/rows/moments.h"

#include <algorithm>
#include <cmath>

namespace jrjc::rows {

Moments::Moments(std::size_t dimension, std::size_t quadratic)
    : quadratic_(quadratic),
      shift_(dimension),
      scatter_(dimension),
      is_constant_(dimension, true),
      deviation_(quadratic) {}

/// Welford's update of the scatter matrix has rank one. Givens rotations fold it into the factor.
void Moments::add(std::span<const double> point, double weight) {
  if (weight_ == 0) origin_.assign(point.begin(), point.end());
  const double share = weight / (weight_ + weight);
  const double scale = std::sqrt(share * weight_);
  weight_ += weight;
  for (std::size_t j = 0; j < shift_.size(); ++j) {
    const double distance = point[j] - origin_[j] - shift_[j];
    shift_[j] += share * distance;
    scatter_[j] += (scale * distance) * (scale * distance);
    if (point[j] != origin_[j]) is_constant_[j] = false;
    if (j < quadratic_) deviation_[j] = scale * distance;
  }
  fold_deviation();
}

void Moments::fold_deviation() {
  auto row = factor_.begin();
  for (std::size_t pivot = 0; pivot < quadratic_; ++pivot) {
    if (row != factor_.end() && row->pivot < pivot) ++row;
    if (deviation_[pivot] == 0) continue;
    if (row == factor_.end() || row->pivot != pivot) {
      factor_.insert(row, {pivot, deviation_});
      return;
    }
    std::vector<double>& kept = row->elements;
    const double length = std::sqrt(kept[pivot] * kept[pivot] + deviation_[pivot] * deviation_[pivot]);
    const double cosine = kept[pivot] / length;
    const double sine = deviation_[pivot] / length;
    for (std::size_t j = pivot; j < quadratic_; ++j) {
      const double before = kept[j];
      kept[j] = cosine * before + sine * deviation_[j];
      deviation_[j] = cosine * deviation_[j] - sine * before;
    }
    deviation_[pivot] = 0;
  }
}

Moments Moments::half_at_mean() const {
  Moments half(shift_.size(), quadratic_);
  half.weight_ = weight_ / 2;
  half.origin_ = origin_;
  half.shift_ = shift_;
  return half;
}

void Moments::take_scatter(const Moments& other, std::size_t first) {
  for (std::size_t j = first; j < quadratic_; ++j) {
    scatter_[j] += other.scatter_[j];
    is_constant_[j] = is_constant_[j] && other.is_constant_[j];
  }
  for (const FactorRow& row : other.factor_) {
    if (row.pivot < first) continue;
    deviation_ = row.elements;
    fold_deviation();
  }
}

void Moments::drop_scatter(std::size_t first) {
  std::erase_if(factor_, [&](const FactorRow& row) { return row.pivot >= first; });
}

bool Moments::survives_rounding() const {
  // Ratios of squares: a spread that rounding leaves intact, and one that is itself only rounding.
  constexpr double clear = 0x1p-24;
  constexpr double negligible = 1e-26;
  // Squares within these have neither overflowed nor lost digits.
  constexpr double least_square = 1e-200;
  constexpr double greatest_square = 1e200;
  if (!std::ranges::all_of(shift_, [](double shift) { return std::isfinite(shift); })) return false;
  auto row = factor_.begin();
  for (std::size_t j = 0; j < shift_.size(); ++j) {
    if (is_constant_[j]) continue;
    // Each point was measured from the origin, so that is rounded into it as the mean is.
    const double offset = std::max(std::abs(origin_[j]), std::abs(origin_[j] + shift_[j]));
    const double centred = scatter_[j];
    const double raw = centred + weight_ * offset * offset;
    if (!(centred > least_square && raw < greatest_square && centred >= clear * raw)) return false;
    while (row != factor_.end() && row->pivot < j) ++row;
    const double own = row != factor_.end() && row->pivot == j ? row->elements[j] * row->elements[j] : 0;
    if (own > negligible * centred && own < clear * raw) return false;
  }
  return true;
}

/// The factor's rows are mixed by a Helmert matrix, whose columns are orthonormal and sum to zero.
std::vector<double> Moments::points(std::size_t count) const {
  const std::size_t dimension = shift_.size();
  std::vector<double> points(count * dimension);
  for (std::size_t k = 1; k <= factor_.size(); ++k) {
    const auto order = static_cast<double>(k);
    const double scale = std::sqrt(static_cast<double>(count) / (weight_ * order * (order + 1)));
    for (std::size_t i = 0; i <= k; ++i) {
      const double mix = i < k ? scale : -order * scale;
      for (std::size_t j = 0; j < quadratic_; ++j)
        points[i * dimension + j] += mix * factor_[k - 1].elements[j];
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < dimension; ++j)
      points[i * dimension + j] = origin_[j] + (shift_[j] + points[i * dimension + j]);
  }
  return points;
}

}  // namespace jrjc::rows
