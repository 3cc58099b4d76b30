#include "runtime/search/adaptive_mixture.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "runtime/approx/gaussians.h"
#include "runtime/kernels/linear_algebra.h"
#include "support/categorical.h"

namespace jrjc::search {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

struct Point {
  std::span<const double> scores;
  /// Which of two independent sets of walkers it is from.
  bool is_first;
};
using Points = std::vector<Point>;

constexpr struct MixtureSettings {
  double share_of_standard_normal = 0.02;
  /// An added component keeps at least this much of the share that its mass would give it.
  double trust_in_masses = 0.3;
  /// What a component was counts as this many points for its mean and scales.
  double memory = 8;
  /// It is not refitted to fewer points than this and its dimension. It may split with so many times those.
  double fewest_points = 4, multiple_to_split = 4;
  /// In mean log density at the held-out points.
  double least_gain = 0.02;
  int rounds_of_split = 4;
  std::size_t most_components = 400;
} settings;

constexpr double no_mass = -std::numeric_limits<double>::infinity();

Gaussian standard_normal(std::size_t dimension, double weight) {
  return {weight, std::vector<double>(dimension), std::vector<double>(dimension, 1)};
}

/// A row for each point.
MatrixXd standardised(const Gaussian& gaussian, const Points& points) {
  MatrixXd rows(points.size(), gaussian.mean.size());
  std::vector<double> offset(gaussian.mean.size());
  for (Index row = 0; const Point& point : points) {
    std::ranges::transform(point.scores, gaussian.mean, offset.begin(), std::minus());
    standardise(gaussian, offset);
    rows.row(row++) = VectorXd::Map(offset.data(), rows.cols());
  }
  return rows;
}

/// How much of the correlations of `first + second` both confirm. They are sums over independent samples, of
/// which the first has `share` of the points. It is the best shrinkage (Ledoit and Wolf 2004), whatever the
/// autocorrelation within each.
double signal_share(MatrixXd first, MatrixXd second, double share) {
  const VectorXd scales = (first + second).diagonal().cwiseSqrt().cwiseInverse();
  for (MatrixXd* each : {&first, &second}) {
    *each = scales.asDiagonal() * *each * scales.asDiagonal();
    each->diagonal().setZero();
  }
  const double confirmed = first.cwiseProduct(second).sum() / (share * (1 - share));
  return confirmed > 0 ? confirmed / (first + second).squaredNorm() : 0;
}

/// The scales are shrunk as logarithms, so that a fit which is far too wide narrows in a few steps.
Gaussian refitted(const Gaussian& earlier, const Points& points, double efficiency) {
  const auto size = static_cast<double>(earlier.mean.size());
  const double count = efficiency * static_cast<double>(points.size());
  if (count < settings.fewest_points + size) return earlier;
  const double trust = count / (count + settings.memory);
  const MatrixXd rows = standardised(earlier, points);
  const VectorXd shift = trust * rows.colwise().mean().transpose();
  std::array<std::vector<Index>, 2> sets;
  for (Index row = 0; const Point& point : points) sets.at(point.is_first ? 0 : 1).push_back(row++);
  const auto products_of = [&](const std::vector<Index>& set) {
    return cross_product(rows(set, Eigen::all).rowwise() - shift.transpose(),
                         static_cast<double>(rows.rows()), 1e-8);
  };
  if (sets[0].empty() || sets[1].empty()) return earlier;
  const MatrixXd first = products_of(sets[0]);
  const MatrixXd second = products_of(sets[1]);
  MatrixXd covariance = first + second;
  const VectorXd variances = covariance.diagonal();
  const double share = static_cast<double>(sets[0].size()) / static_cast<double>(rows.rows());
  covariance *= std::min(signal_share(first, second, share), count / (count + size));
  covariance.diagonal() = variances;
  const std::optional<MatrixXd> factor = cholesky(covariance);
  if (!factor) return earlier;
  const VectorXd stretch = variances.array().pow((trust - 1) / 2);
  const MatrixXd outer = factor_of(earlier);
  return packed(earlier.weight, VectorXd::Map(earlier.mean.data(), shift.size()) + outer * shift,
                inner_products(outer.transpose(), stretch.asDiagonal() * *factor));
}

/// Ways to cut the points in two, as a value for each: along the longest axis, and along the two directions
/// of the strongest third moment, which a bend, a skew or a funnel has.
std::vector<VectorXd> cuts(const Gaussian& gaussian, const Points& points, Random& random) {
  constexpr int power_iterations = 12;
  const MatrixXd rows = standardised(gaussian, points);
  const MatrixXd factor = factor_of(gaussian);
  const auto any_direction = [&] {
    VectorXd direction(rows.cols());
    for (double& entry : direction) entry = random.normal();
    return direction;
  };
  VectorXd longest = any_direction();
  VectorXd squared = any_direction();
  VectorXd predicted;
  for (int iteration = 0; iteration < power_iterations; ++iteration) {
    longest = VectorXd(factor.transpose() * VectorXd(factor * longest)).normalized();
    const VectorXd along = rows * squared;
    predicted = rows * VectorXd(rows.transpose() * VectorXd(along.cwiseAbs2())).normalized();
    squared = VectorXd(rows.transpose() * VectorXd(along.cwiseProduct(predicted))).normalized();
  }
  return {rows * longest, rows * squared, predicted};
}

double mean_log_density(std::vector<Gaussian> components, const Points& points) {
  Mixture mixture = mixture_of(std::move(components));
  double sum = 0;
  for (const Point& point : points) sum += mixture.log_density(point.scores);
  return sum / static_cast<double>(points.size());
}

std::vector<std::size_t> plain_order(std::size_t dimension) {
  std::vector<std::size_t> order(dimension);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<Gaussian> halves_of(const Gaussian& whole, const Points& points, const VectorXd& cut,
                                double efficiency, Random& random) {
  std::array<Points, 2> sides;
  for (Index i = 0; const Point& point : points) sides.at(cut(i++) > 0 ? 1 : 0).push_back(point);
  std::vector<Gaussian> parts(2);
  for (int round = 1;; ++round) {
    for (std::size_t side = 0; side < 2; ++side) {
      parts[side] = refitted(whole, sides.at(side), efficiency);
      parts[side].weight =
          static_cast<double>(sides.at(side).size() + 1) / static_cast<double>(points.size() + 2);
      sides.at(side).clear();
    }
    if (round == settings.rounds_of_split) return parts;
    Mixture mixture(plain_order(whole.mean.size()), parts);
    for (const Point& point : points) {
      mixture.log_density(point.scores);
      sides.at(pick(mixture.shares(), random) / 2).push_back(point);
    }
  }
}

/// Two parts whose weights sum to 1, or none.
std::vector<Gaussian> split(const Gaussian& earlier, const std::array<Points, 2>& groups, double efficiency,
                            Random& random) {
  const auto& [training, held_out] = groups;
  const double needed =
      settings.multiple_to_split * (settings.fewest_points + static_cast<double>(earlier.mean.size()));
  if (2 * efficiency * static_cast<double>(std::min(training.size(), held_out.size())) < needed) return {};
  const Gaussian whole = refitted(earlier, training, efficiency);
  double best = mean_log_density({whole}, held_out) + settings.least_gain;
  std::vector<Gaussian> chosen;
  for (const VectorXd& cut : cuts(whole, training, random)) {
    std::vector<Gaussian> parts = halves_of(whole, training, cut, efficiency, random);
    const double score = mean_log_density(parts, held_out);
    if (!(score > best)) continue;
    best = score;
    chosen = std::move(parts);
  }
  return chosen;
}

}  // namespace

Mixture mixture_of(std::vector<Gaussian> components) {
  std::ranges::stable_sort(components, std::greater(), &Gaussian::weight);
  std::vector<std::size_t> order = plain_order(components.front().mean.size());
  return {std::move(order), std::move(components)};
}

AdaptiveMixture::AdaptiveMixture(std::size_t dimension)
    : dimension_(dimension), components_{{standard_normal(dimension, 1), no_mass}} {}

void AdaptiveMixture::add(Gaussian component, double log_mass) {
  for (Component& each : components_) each.gaussian.weight *= 1 - component.weight;
  components_.push_back({std::move(component), log_mass});
}

Mixture AdaptiveMixture::mixture() const {
  std::vector<Gaussian> gaussians{standard_normal(dimension_, settings.share_of_standard_normal)};
  for (const Component& component : components_) gaussians.push_back(component.gaussian);
  return mixture_of(std::move(gaussians));
}

void AdaptiveMixture::adapt(const Trails& trails, double log_total, Random& random) {
  // What no other component explains falls to this one, which then goes its own way.
  components_.push_back({standard_normal(dimension_, settings.share_of_standard_normal), no_mass});
  step(trails, true, random);
  step(trails, false, random);
  double log_added = no_mass;
  for (const Component& component : components_)
    log_added = log_sum_exp(std::array{log_added, component.log_mass});
  double total = 0;
  for (Component& component : components_) {
    const double least =
        settings.trust_in_masses * std::exp(component.log_mass - std::max(log_total, log_added));
    total += component.gaussian.weight = std::fmax(component.gaussian.weight, least);
  }
  std::erase_if(components_, [](const Component& component) { return !(component.gaussian.weight > 1e-9); });
  for (Component& component : components_) component.gaussian.weight /= total;
}

void AdaptiveMixture::step(const Trails& trails, bool splits, Random& random) {
  std::ranges::stable_sort(components_, std::greater(),
                           [](const Component& component) { return component.gaussian.weight; });
  std::vector<Gaussian> gaussians;
  for (const Component& component : components_) gaussians.push_back(component.gaussian);
  Mixture mixture = mixture_of(std::move(gaussians));
  // By the parity of the walker, so that what is held out is independent of what is fitted.
  std::vector<std::array<Points, 2>> members(components_.size());
  for (std::size_t i = 0; i < trails.points.size(); ++i) {
    const std::size_t walker = i % trails.walkers;
    mixture.log_density(trails.points[i]);
    members[pick(mixture.shares(), random) / 2]
        .at(trails.are_copies ? 0 : walker % 2)
        .push_back({trails.points[i], trails.are_copies ? 2 * walker < trails.walkers : walker / 2 % 2 == 0});
  }

  std::vector<Component> adapted;
  for (std::size_t k = 0; k < members.size(); ++k) {
    Component& component = components_[k];
    Points all = members[k][0];
    all.insert(all.end(), members[k][1].begin(), members[k][1].end());
    if (all.size() < 2 && component.log_mass == no_mass) continue;
    const double weight =
        std::lerp(component.gaussian.weight,
                  static_cast<double>(all.size()) / static_cast<double>(trails.points.size()), 0.6);
    std::vector<Gaussian> parts;
    if (splits && adapted.size() + members.size() - k < settings.most_components)
      parts = split(component.gaussian, members[k], trails.efficiency, random);
    if (parts.empty()) {
      parts = {refitted(component.gaussian, all, trails.efficiency)};
      parts[0].weight = 1;
    }
    for (Gaussian& part : parts) {
      const double log_mass = component.log_mass + std::log(part.weight);
      part.weight *= weight;
      adapted.push_back({std::move(part), log_mass});
    }
  }
  if (!adapted.empty()) components_ = std::move(adapted);
}

}  // namespace jrjc::search
