#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>

#include "runtime/approx/fit.h"

namespace jrjc {
namespace {

using Column = std::vector<double>;

constexpr struct NoncentringSettings {
  /// The search costs the square of the dimension for each row.
  std::size_t largest_dimension = 1000;
  std::size_t most_rows = 1000;
  /// A link's mean takes up to the second number of terms, from the first number of likely parents.
  std::size_t screened_parents = 12;
  std::size_t most_slopes = 6;
  /// A term is kept if it explains this many times the mean squared residual.
  double significance = 12;
  /// A link is kept if the logarithm of its spread has a standard deviation of this much.
  double least_variation = 0.04;
} settings;

double dot(const Column& left, const Column& right) {
  return std::transform_reduce(left.begin(), left.end(), right.begin(), 0.0);
}

Column times(Column left, const Column& right) {
  std::ranges::transform(left, right, left.begin(), std::multiplies());
  return left;
}

/// A column that has been given the mean 0 and the standard deviation 1, or is all 0.
struct Standardised {
  explicit Standardised(Column column) : values(std::move(column)) {
    const auto count = static_cast<double>(values.size());
    mean = std::reduce(values.begin(), values.end()) / count;
    for (double& value : values) value -= mean;
    sd = std::sqrt(dot(values, values) / count);
    for (double& value : values) value = std::isnormal(sd) ? value / sd : 0;
  }

  Column values;
  double mean, sd;
};

/// Least squares that takes one of its candidate columns at a time, by modified Gram-Schmidt.
class Stepwise {
 public:
  explicit Stepwise(Column response) { offer(std::move(response)); }

  /// Returns the column's number.
  std::size_t offer(Column column) {
    Entry& entry = entries_.emplace_back(Entry{.negligible = 1e-18 * dot(column, column)});
    entry.rest = std::move(column);
    for (const std::size_t taken : taken_) sweep(entry, entries_[taken].rest);
    return entries_.size() - 1;
  }

  [[nodiscard]] const Column& residuals() const { return entries_.front().rest; }
  [[nodiscard]] double squares() const { return dot(residuals(), residuals()); }

  /// By how much taking the column would lower the sum of squares.
  [[nodiscard]] double gain(std::size_t column) const {
    const Entry& entry = entries_[column];
    const double length = dot(entry.rest, entry.rest);
    return entry.is_taken || !(length > entry.negligible)
               ? 0
               : std::pow(dot(entry.rest, residuals()), 2) / length;
  }

  [[nodiscard]] bool is_significant(std::size_t column) const {
    return gain(column) > settings.significance * squares() / static_cast<double>(residuals().size()) +
                              entries_.front().negligible;
  }

  void take(std::size_t column) {
    if (!(gain(column) > 0)) return;
    entries_[column].is_taken = true;
    taken_.push_back(column);
    for (Entry& entry : entries_) {
      if (!entry.is_taken) sweep(entry, entries_[column].rest);
    }
  }

  /// By column, and zero for those not taken.
  [[nodiscard]] std::vector<double> coefficients() const {
    std::vector<double> result(entries_.size());
    std::vector<double> rest = entries_.front().loadings;
    for (std::size_t k = taken_.size(); k-- > 0;) {
      result[taken_[k]] = rest[k];
      for (std::size_t i = 0; i < k; ++i) rest[i] -= rest[k] * entries_[taken_[k]].loadings[i];
    }
    return result;
  }

 private:
  /// A column as multiples of what was left of each one taken before it, and a rest.
  struct Entry {
    std::vector<double> loadings;
    Column rest;
    double negligible = 0;
    bool is_taken = false;
  };

  static void sweep(Entry& entry, const Column& direction) {
    const double loading =
        entry.loadings.emplace_back(dot(entry.rest, direction) / dot(direction, direction));
    for (std::size_t i = 0; i < direction.size(); ++i) entry.rest[i] -= loading * direction[i];
  }

  std::vector<Entry> entries_;
  std::vector<std::size_t> taken_;
};

struct FittedLink {
  Noncentring::Link link;
  double squares = 0;
  bool is_significant = false;
};

class NoncentringFitter {
 public:
  NoncentringFitter(const PosteriorSample& sample, std::size_t dimension) : scale_of_(dimension) {
    const std::size_t stride = 1 + (sample.size() - 1) / settings.most_rows;
    const auto column_of = [&](const std::vector<double>& table, std::size_t coordinate) {
      Column column;
      for (std::size_t row = 0; row < sample.size(); row += stride)
        column.push_back(table[row * dimension + coordinate]);
      return column;
    };
    for (std::size_t i = 0; i < dimension; ++i) {
      points_.emplace_back(column_of(sample.points, i));
      Column logs = gradients_.emplace_back(column_of(sample.gradients, i));
      for (double& value : logs) value = std::log(std::abs(value) + 1e-6 / points_.back().sd);
      steepness_.emplace_back(std::move(logs));
    }
    rows_ = static_cast<double>(gradients_.front().size());
  }

  Noncentring fit() {
    assign_scales();
    std::vector<Noncentring::Link> links;
    for (std::size_t i = 0; i < scale_of_.size(); ++i) {
      if (!scale_of_[i]) continue;
      // The scale is the logarithm of a standard deviation or of a variance, or of the inverse of either.
      const FittedLink of_sd = fit_link(i, *scale_of_[i], 1);
      const FittedLink of_variance = fit_link(i, *scale_of_[i], 0.5);
      const FittedLink& best = of_variance.squares < of_sd.squares ? of_variance : of_sd;
      if (best.is_significant) links.push_back(best.link);
    }
    return Noncentring(std::move(links));
  }

 private:
  [[nodiscard]] double correlation(std::size_t coordinate, std::size_t scale) const {
    return dot(steepness_[coordinate].values, points_[scale].values) / rows_;
  }

  /// The coordinates that account for the most steepness become scales first, and a scale is never linked.
  void assign_scales() {
    const std::size_t size = scale_of_.size();
    const double noise = 1 / std::sqrt(rows_);
    std::vector<double> strongest(size);
    std::vector<double> votes(size);
    for (std::size_t i = 0; i < size; ++i) {
      std::size_t choice = i;
      for (std::size_t scale = 0; scale < size; ++scale) {
        const double strength = scale == i ? 0 : std::abs(correlation(i, scale));
        if (strength <= strongest[i]) continue;
        strongest[i] = strength;
        choice = scale;
      }
      if (strongest[i] > 4 * noise) votes[choice] += strongest[i] * strongest[i];
    }
    std::vector<bool> is_scale(size);
    while (std::ranges::max(votes) > 0) {
      const auto scale = static_cast<std::size_t>(std::ranges::max_element(votes) - votes.begin());
      votes[scale] = 0;
      is_scale[scale] = true;
      for (std::size_t i = 0; i < size; ++i) {
        if (is_scale[i] || scale_of_[i] || std::abs(correlation(i, scale)) < 0.5 * strongest[i]) continue;
        scale_of_[i] = scale;
        votes[i] = 0;
      }
    }
  }

  /// Those that go most with what is not yet explained, of the coordinates that a link may read.
  [[nodiscard]] std::vector<std::size_t> likely_parents(std::size_t coordinate,
                                                        const Column& unexplained) const {
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t i = 0; i < points_.size(); ++i) {
      if (i < coordinate || !scale_of_[i])
        ranked.emplace_back(std::abs(dot(unexplained, points_[i].values)), i);
    }
    std::ranges::sort(ranked, std::greater());
    std::vector<std::size_t> parents(std::min(ranked.size(), settings.screened_parents));
    for (std::size_t k = 0; k < parents.size(); ++k) parents[k] = ranked[k].second;
    return parents;
  }

  [[nodiscard]] FittedLink fit_link(std::size_t coordinate, std::size_t scale, double rate) const {
    const double slope = correlation(coordinate, scale) * steepness_[coordinate].sd;
    const Noncentring::Link link{.coordinate = coordinate,
                                 .centre = points_[coordinate].mean,
                                 .scale = scale,
                                 .rate = std::copysign(rate, slope),
                                 .origin = points_[scale].mean};
    // The powers of r, each times the weight that evens out the size of the gradient.
    std::array<Column, 3> powers;
    for (const double value : points_[scale].values) {
      for (double power = 0; Column & column : powers)
        column.push_back(std::exp((power++ * link.rate * points_[scale].sd - slope) * value));
    }
    FittedLink fitted = regress(link, powers, 0);
    if (fitted.link.fixed < 0) fitted = regress(link, powers, 1);
    if (!fitted.is_significant) return fitted;

    Column log_spreads = powers[2];
    for (std::size_t row = 0; row < log_spreads.size(); ++row)
      log_spreads[row] =
          std::log(fitted.link.fixed + fitted.link.varying * powers[2][row] / powers[0][row]) / 2;
    fitted.is_significant = Standardised(std::move(log_spreads)).sd > settings.least_variation;
    return fitted;
  }

  /// With a `least_power` of 1, the precision has no fixed part.
  [[nodiscard]] FittedLink regress(Noncentring::Link link, const std::array<Column, 3>& powers,
                                   std::size_t least_power) const {
    const Standardised& own = points_[link.coordinate];
    Stepwise regression(times(gradients_[link.coordinate], powers[0]));
    const auto include = [&](Column column) {
      const std::size_t number = regression.offer(std::move(column));
      regression.take(number);
      return number;
    };
    const std::size_t varying = include(times(own.values, powers[2]));
    const std::size_t fixed =
        include(least_power == 0 ? times(own.values, powers[0]) : Column(own.values.size()));
    std::array<std::size_t, 3> offsets{};
    for (std::size_t power = least_power; power < 3; ++power) offsets.at(power) = include(powers.at(power));

    std::vector<std::size_t> offered;
    for (const std::size_t parent :
         likely_parents(link.coordinate, times(regression.residuals(), powers[2]))) {
      for (std::size_t power = least_power; power < 3; ++power) {
        offered.push_back(regression.offer(times(points_[parent].values, powers.at(power))));
        link.slopes.push_back({parent, points_[parent].mean, power});
      }
    }
    for (std::size_t round = 0; round < settings.most_slopes && !offered.empty(); ++round) {
      const std::size_t best =
          *std::ranges::max_element(offered, {}, [&](std::size_t column) { return regression.gain(column); });
      if (!regression.is_significant(best)) break;
      regression.take(best);
    }

    const std::vector<double> coefficients = regression.coefficients();
    link.varying = -coefficients[varying] / own.sd;
    link.fixed = -coefficients[fixed] / own.sd;
    for (std::size_t power = 0; power < 3; ++power) link.offsets.at(power) = coefficients[offsets.at(power)];
    for (std::size_t k = 0; Noncentring::Slope & term : link.slopes)
      term.coefficient = coefficients[offered[k++]] / points_[term.parent].sd;
    std::erase_if(link.slopes,
                  [](const Noncentring::Slope& term) { return !std::isnormal(term.coefficient); });
    const bool is_normal = link.varying > 0 && std::isfinite(regression.squares());
    return {std::move(link), regression.squares(), is_normal};
  }

  double rows_ = 0;
  std::vector<Standardised> points_;
  std::vector<Column> gradients_;
  /// Of each coordinate, the logarithm of the size of its gradient.
  std::vector<Standardised> steepness_;
  std::vector<std::optional<std::size_t>> scale_of_;
};

}  // namespace

Noncentring fit_noncentring(const PosteriorSample& sample) {
  const std::size_t dimension = sample.points.size() / sample.size();
  if (dimension < 2 || dimension > settings.largest_dimension ||
      sample.gradients.size() != sample.points.size())
    return {};
  return NoncentringFitter(sample, dimension).fit();
}

PosteriorSample noncentred(PosteriorSample sample, const Noncentring& noncentring) {
  const std::size_t dimension = sample.points.size() / sample.size();
  for (std::size_t row = 0; row < sample.size(); ++row) {
    const std::span<double> point = std::span(sample.points).subspan(row * dimension, dimension);
    noncentring.apply_to_gradient(point, std::span(sample.gradients).subspan(row * dimension, dimension));
    sample.log_densities[row] += noncentring.apply(point);
  }
  return sample;
}

}  // namespace jrjc
