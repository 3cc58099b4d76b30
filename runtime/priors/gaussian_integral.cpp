#include "runtime/priors/gaussian_integral.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "runtime/kernels/linear_algebra.h"

namespace jrjc::priors {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Function = std::function<double(const VectorXd&)>;

struct GaussianSettings {
  /// The dense factorisation then takes a few seconds.
  Index most_coordinates = 4000;
  /// Second differences of a likelihood, which are enough for 200 observations that are all coupled.
  std::size_t most_differences = 20100;
  /// A smaller pivot, relative to its diagonal element, is what rounding leaves of an improper direction.
  double least_pivot = 1e-9;
  /// Of a third difference, relative to the values.
  double tolerance = 1e-8;
};
constexpr GaussianSettings settings;
constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

auto span_of(auto& vector) { return std::span(vector.data(), static_cast<std::size_t>(vector.size())); }

/// Whether third differences vanish along random lines, near and far.
bool is_quadratic(const Function& function, Index size) {
  Random random(0, 0);
  const auto draw = [&](double scale) {
    return VectorXd(VectorXd::NullaryExpr(size, [&] { return scale * random.normal(); }));
  };
  return std::ranges::all_of(std::array{1.0, 0.03, 1.0, 30.0, 1e3, 1e5}, [&](double scale) {
    const VectorXd start = draw(scale);
    const VectorXd step = draw(scale);
    double difference = 0;
    double magnitude = 0;
    for (double steps = 0; const double weight : {1, -3, 3, -1}) {
      const double value = function(start + steps++ * step);
      difference += weight * value;
      magnitude += std::abs(value);
    }
    return std::isfinite(magnitude) && std::abs(difference) <= settings.tolerance * magnitude;
  });
}

/// Of `exp(slope' x - x' precision x / 2)`.
double log_integral_of(MatrixXd precision, VectorXd slope) {
  const VectorXd diagonal = precision.diagonal();
  const std::optional<MatrixXd> factor = cholesky(std::move(precision));
  if (!factor) return unknown;
  double total = 0;
  for (Index i = 0; i < slope.size(); ++i) {
    const double pivot = (*factor)(i, i);
    if (pivot * pivot < settings.least_pivot * diagonal[i]) return unknown;
    const double whitened = slope[i] / pivot;
    slope -= whitened * factor->col(i);
    total += (whitened * whitened + std::log(2 * std::numbers::pi)) / 2 - std::log(pivot);
  }
  return total;
}

/// The observations that matter, in groups that share no term.
std::map<std::size_t, std::vector<Index>> coupled_groups(VariedLikelihood& likelihood) {
  const std::span<const double> before = likelihood.terms();
  const std::size_t count = likelihood.observed().size();
  std::map<std::size_t, std::vector<Index>> groups;
  std::vector<std::size_t> group_of_term(before.size(), count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto after = likelihood.terms_with(i, likelihood.observed()[i] + likelihood.variable_of(i).spread);
    if (!after || after->size() != before.size()) return {};
    for (std::size_t term = 0; term < before.size(); ++term) {
      const std::size_t earlier = group_of_term[term];
      if ((*after)[term] == before[term] || earlier == i) continue;
      std::vector<Index>& group = groups.try_emplace(i, 1, static_cast<Index>(i)).first->second;
      group_of_term[term] = i;
      if (earlier == count) continue;
      std::ranges::copy(groups.extract(earlier).mapped(), std::back_inserter(group));
      std::ranges::replace(group_of_term, earlier, i);
    }
  }
  return groups;
}

}  // namespace

double log_gaussian_mass(Density& density) {
  const auto size = static_cast<Index>(density.dimension());
  const Function value = [&](const VectorXd& point) { return density.log_density(span_of(point)); };
  if (size > settings.most_coordinates || !is_quadratic(value, size)) return unknown;
  VectorXd point = VectorXd::Zero(size);
  VectorXd slope(size);
  VectorXd moved(size);
  const double height = density.log_density_gradient(span_of(point), span_of(slope));
  MatrixXd precision(size, size);
  for (Index i = 0; i < size; ++i) {
    point = VectorXd::Unit(size, i);
    density.log_density_gradient(span_of(point), span_of(moved));
    precision.col(i) = slope - moved;
  }
  return height + log_integral_of(std::move(precision), slope);
}

double log_gaussian_mass(VariedLikelihood& likelihood) {
  const std::span<const double> observed = likelihood.observed();
  const Index size = std::ssize(observed);
  std::vector<double> values(observed.size());
  // Each observation is shifted in units of its variable's spread.
  const Function total = [&](const VectorXd& shifts) {
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = observed[i] + shifts[static_cast<Index>(i)] * likelihood.variable_of(i).spread;
    const auto terms = likelihood.terms_at(values);
    return terms ? std::reduce(terms->begin(), terms->end()) : unknown;
  };
  if (size > settings.most_coordinates || !is_quadratic(total, size)) return unknown;
  const auto groups = coupled_groups(likelihood);
  std::size_t members = 0;
  std::size_t differences = 0;
  for (const auto& [last, group] : groups) {
    members += group.size();
    differences += group.size() * (group.size() + 1) / 2;
  }
  if (members < observed.size() || differences > settings.most_differences) return unknown;
  const double height = total(VectorXd::Zero(size));
  double log_mass = height;
  for (const auto& [last, group] : groups) {
    const Index length = std::ssize(group);
    const auto unit = [&](Index i) { return VectorXd::Unit(size, group[static_cast<std::size_t>(i)]); };
    VectorXd rises(length);
    MatrixXd precision(length, length);
    for (Index i = 0; i < length; ++i) {
      rises[i] = total(unit(i)) - height;
      for (Index j = 0; j <= i; ++j)
        precision(i, j) = precision(j, i) = rises[i] + rises[j] - (total(unit(i) + unit(j)) - height);
    }
    log_mass += log_integral_of(precision, rises + precision.diagonal() / 2);
  }
  for (std::size_t i = 0; i < observed.size(); ++i) log_mass += std::log(likelihood.variable_of(i).spread);
  return log_mass;
}

}  // namespace jrjc::priors
