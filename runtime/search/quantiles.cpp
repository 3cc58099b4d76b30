#include "runtime/search/quantiles.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace jrjc::search {
namespace {

constexpr double last_score = 4;
constexpr double spacing = 2 * last_score / (Quantiles::knots - 1);

}  // namespace

double Quantiles::score_of_knot(std::size_t knot) { return spacing * static_cast<double>(knot) - last_score; }

Quantiles::Quantiles(std::vector<double> values) : values_(std::move(values)) {
  const auto secant = [&](std::size_t i) { return (values_[i + 1] - values_[i]) / spacing; };
  for (std::size_t i = 0; i < knots; ++i)
    slopes_.push_back(std::sqrt(secant(i == 0 ? 0 : i - 1) * secant(std::min(i, knots - 2))));
}

Quantiles::Image Quantiles::at(double score) const {
  if (values_.size() == 1) return {values_[0] + slopes_[0] * score, slopes_[0], 0};
  if (!(std::abs(score) < last_score)) {
    const std::size_t end = score < 0 ? 0 : knots - 1;
    return {values_[end] + slopes_[end] * (score - score_of_knot(end)), slopes_[end], 0};
  }
  const double position = (score + last_score) / spacing;
  const std::size_t i = std::min(static_cast<std::size_t>(position), knots - 2);
  const double t = position - static_cast<double>(i);
  const double rise = values_[i + 1] - values_[i];
  const double secant = rise / spacing;
  const double left = slopes_[i];
  const double right = slopes_[i + 1];
  const double excess = left + right - 2 * secant;
  const double below = secant + excess * t * (1 - t);
  const double above = right * t * t + 2 * secant * t * (1 - t) + left * (1 - t) * (1 - t);
  const double above_slope = 2 * (right * t + secant * (1 - 2 * t) - left * (1 - t));
  return {values_[i] + rise * (secant * t * t + left * t * (1 - t)) / below,
          above * (secant / below) * (secant / below),
          (above_slope / above - 2 * excess * (1 - 2 * t) / below) / spacing};
}

double Quantiles::score_of(double value) const {
  if (values_.size() == 1) return (value - values_[0]) / slopes_[0];
  if (!(value > values_.front())) return -last_score + (value - values_.front()) / slopes_.front();
  if (value >= values_.back()) return last_score + (value - values_.back()) / slopes_.back();
  const auto i = static_cast<std::size_t>(std::ranges::upper_bound(values_, value) - values_.begin()) - 1;
  const double rise = values_[i + 1] - values_[i];
  const double secant = rise / spacing;
  const double share = (value - values_[i]) / rise;
  const double excess = slopes_[i] + slopes_[i + 1] - 2 * secant;
  // The root in [0, 1] of a t^2 + b t - c.
  const double a = secant - slopes_[i] + share * excess;
  const double b = slopes_[i] - share * excess;
  const double c = secant * share;
  return score_of_knot(i) + spacing * 2 * c / (b + std::sqrt(std::max(b * b + 4 * a * c, 0.0)));
}

void Quantiles::transfer(Archive& archive) {
  archive(values_, slopes_);
  archive.require((values_.size() == 1 || values_.size() == knots) && slopes_.size() == values_.size() &&
                  std::ranges::all_of(values_, [](double value) { return std::isfinite(value); }) &&
                  std::ranges::is_sorted(values_));
}

}  // namespace jrjc::search
