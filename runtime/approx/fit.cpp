#include "runtime/approx/fit.h"

#include <Eigen/LU>
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>

#include "runtime/approx/gaussians.h"
#include "runtime/kernels/linear_algebra.h"
#include "runtime/kernels/metric.h"

namespace jrjc {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr struct FitSettings {
  /// Beyond this, a full covariance costs a jump more than the density does.
  Index largest_full_dimension = 600;
  /// Where the log ratio of posterior to fit varies less than this, a richer fit has little to gain.
  double close_fit = 0.25;
  /// A mixture needs this many draws for each component and dimension, and each further component must raise
  /// the held-out log density by `least_gain`.
  Index most_components = 4;
  Index draws_per_dimension = 15;
  double least_gain = 0.01;
  int em_rounds = 20;
} settings;

/// A Gaussian by its mean and Cholesky factor. A diagonal factor is stored as one column.
struct Ellipsoid {
  double weight = 1;
  VectorXd mean;
  MatrixXd factor;
};

Gaussian packed(const Ellipsoid& ellipsoid) {
  return jrjc::packed(ellipsoid.weight, ellipsoid.mean, ellipsoid.factor);
}

/// A row for each point, with the coordinates in the order of the fit.
MatrixXd table_of(const std::vector<double>& values, const std::vector<std::size_t>& order) {
  MatrixXd table(values.size() / order.size(), order.size());
  for (Index row = 0; row < table.rows(); ++row) {
    const std::size_t start = static_cast<std::size_t>(row) * order.size();
    for (Index column = 0; const std::size_t coordinate : order)
      table(row, column++) = values[start + coordinate];
  }
  return table;
}

MatrixXd centred(const MatrixXd& table) { return table.rowwise() - table.colwise().mean(); }

/// Positive and finite even for a column that never changed.
VectorXd spreads(const MatrixXd& table) {
  const VectorXd norms = centred(table).colwise().norm() / std::sqrt(static_cast<double>(table.rows() - 1));
  const VectorXd least = table.row(0).cwiseAbs() * 1e-14;
  return norms.cwiseMax(least).cwiseMax(1e-140).cwiseMin(1e140);
}

std::vector<Ellipsoid> diagonal_fit(const MatrixXd& points) {
  return {{1, points.colwise().mean(), spreads(points)}};
}

std::vector<Ellipsoid> moment_fit(const MatrixXd& points) {
  if (points.cols() > settings.largest_full_dimension || points.rows() < 2 * points.cols() + 2) return {};
  const VectorXd scales = spreads(points);
  const auto factor = cholesky(cross_product(centred(points) * scales.cwiseInverse().asDiagonal(),
                                             static_cast<double>(points.rows() - 1), 1e-13));
  if (!factor) return {};
  return {{1, points.colwise().mean(), scales.asDiagonal() * *factor}};
}

std::vector<Ellipsoid> gradient_fit(const MatrixXd& points, const MatrixXd& gradients) {
  if (points.cols() > settings.largest_full_dimension || !gradients.allFinite()) return {};
  const auto count = static_cast<double>(points.rows() - 1);
  const double ridge = points.rows() > 2 * points.cols() ? 1e-10 : 1e-5;
  const VectorXd scales = spreads(points).binaryExpr(spreads(gradients), &fisher_scale);
  const auto covariance =
      fisher_covariance(cross_product(centred(points) * scales.cwiseInverse().asDiagonal(), count, ridge),
                        cross_product(centred(gradients) * scales.asDiagonal(), count, ridge));
  const auto factor = covariance ? cholesky(*covariance) : std::nullopt;
  if (!factor) return {};
  const VectorXd slope = scales.cwiseProduct(gradients.colwise().mean().transpose());
  const VectorXd mean = points.colwise().mean().transpose() + scales.cwiseProduct(*covariance * slope);
  return {{1, mean, scales.asDiagonal() * *factor}};
}

/// Equal groups along the coordinate that is least like a normal, as a row of shares for each point.
MatrixXd first_shares(const MatrixXd& whitened, Index components) {
  const VectorXd skew = whitened.array().cube().colwise().mean();
  const VectorXd kurtosis = whitened.array().square().square().colwise().mean() - 3;
  Index column = 0;
  (skew.array().square() + kurtosis.array().square() / 4).maxCoeff(&column);
  std::vector<Index> ranked(static_cast<std::size_t>(whitened.rows()));
  std::iota(ranked.begin(), ranked.end(), 0);
  std::ranges::stable_sort(ranked, {}, [&](Index row) { return whitened(row, column); });
  MatrixXd shares = MatrixXd::Zero(whitened.rows(), components);
  for (Index rank = 0; const Index row : ranked) shares(row, rank++ * components / whitened.rows()) = 1;
  return shares;
}

/// The EM algorithm, in the coordinates that `overall` whitens, where shrinking towards a diagonal is
/// harmless.
std::vector<Ellipsoid> mixture_fit(const MatrixXd& points, const Ellipsoid& overall, Index components) {
  const MatrixXd whitened = centred(points) * inverse_of_lower(overall.factor).transpose();
  MatrixXd shares = first_shares(whitened, components);
  std::vector<Ellipsoid> parts(static_cast<std::size_t>(components));
  for (int round = 0; round < settings.em_rounds; ++round) {
    for (Index k = 0; Ellipsoid & part : parts) {
      part.weight = shares.col(k).sum() + 1;
      part.mean = whitened.transpose() * shares.col(k) / part.weight;
      const MatrixXd offsets = whitened.rowwise() - part.mean.transpose();
      MatrixXd covariance =
          cross_product(shares.col(k).cwiseSqrt().asDiagonal() * offsets, part.weight, 0.1 / part.weight);
      const VectorXd variances = covariance.diagonal();
      covariance *= part.weight / (part.weight + 2 * static_cast<double>(points.cols()));
      covariance.diagonal() = variances;
      const auto factor = cholesky(covariance);
      if (!factor) return {};
      part.factor = *factor;
      const MatrixXd standard = offsets * inverse_of_lower(*factor).transpose();
      shares.col(k++) = std::log(part.weight) - factor->diagonal().array().log().sum() -
                        0.5 * standard.rowwise().squaredNorm().array();
    }
    shares = (shares.colwise() - VectorXd(shares.rowwise().maxCoeff())).array().exp();
    shares = VectorXd(shares.rowwise().sum().cwiseInverse()).asDiagonal() * shares;
  }
  for (Ellipsoid& part : parts) {
    part.mean = overall.mean + overall.factor * part.mean;
    part.factor = overall.factor * part.factor;
  }
  return parts;
}

/// Keeps the method whose fit to the first points gives the highest density to the others.
class CrossValidation {
 public:
  using Method = std::function<std::vector<Ellipsoid>(Index points)>;

  CrossValidation(const PosteriorSample& sample, const std::vector<std::size_t>& order)
      : sample_(&sample), order_(&order), training_(2 * sample.size() / 3) {}

  [[nodiscard]] Index training() const { return static_cast<Index>(training_); }
  [[nodiscard]] bool is_close() const { return fit_.ratio_sd < settings.close_fit; }

  /// Returns whether `method` is now the best, for which it must be better by `margin`.
  bool enter(const Method& method, double margin = 0) {
    const std::vector<Ellipsoid> parts = method(training());
    if (parts.empty()) return false;
    Mixture mixture = mixture_of(parts);
    VectorXd levels(sample_->size() - training_);
    VectorXd ratios(levels.size());
    for (std::size_t i = training_; i < sample_->size(); ++i) {
      const auto row = static_cast<Index>(i - training_);
      levels(row) =
          mixture.log_density(std::span(sample_->points).subspan(i * order_->size(), order_->size()));
      ratios(row) = sample_->log_densities[i] - levels(row);
    }
    if (best_ && !(levels.mean() > score_ + margin)) return false;
    best_ = method;
    score_ = levels.mean();
    const double ratio_sd = std::sqrt((ratios.array() - ratios.mean()).square().mean());
    std::nth_element(levels.begin(), levels.begin() + levels.size() / 10, levels.end());
    fit_ = {std::move(mixture), ratios.mean(), levels(levels.size() / 10), ratios.mean(), ratio_sd};
    return true;
  }

  Fit best_fit() {
    const std::vector<Ellipsoid> parts = best_(static_cast<Index>(sample_->size()));
    if (!parts.empty()) fit_.mixture = mixture_of(parts);
    return fit_;
  }

 private:
  [[nodiscard]] Mixture mixture_of(const std::vector<Ellipsoid>& parts) const {
    std::vector<Gaussian> components(parts.size());
    std::ranges::transform(parts, components.begin(), packed);
    return {*order_, std::move(components)};
  }

  const PosteriorSample* sample_;
  const std::vector<std::size_t>* order_;
  std::size_t training_;
  Method best_;
  double score_ = 0;
  Fit fit_;
};

/// The mean and the standard deviations of a mixture, in its own order.
Ellipsoid margins_of(const Mixture& mixture) {
  const auto size = static_cast<Index>(mixture.dimension());
  VectorXd mean = VectorXd::Zero(size);
  VectorXd variances = VectorXd::Zero(size);
  for (const Gaussian& part : mixture.components())
    mean += part.weight * VectorXd::Map(part.mean.data(), size);
  for (const Gaussian& part : mixture.components()) {
    const VectorXd own = part.below.empty() ? VectorXd(VectorXd::Map(part.scales.data(), size).cwiseAbs2())
                                            : VectorXd(factor_of(part).rowwise().squaredNorm());
    variances += part.weight * (own + (VectorXd::Map(part.mean.data(), size) - mean).cwiseAbs2());
  }
  return {1, mean, variances.cwiseSqrt()};
}

/// The Cholesky factor of a mixture's covariance, with its coordinates taken in `sequence`.
std::optional<MatrixXd> joint_factor(const Mixture& mixture, const Ellipsoid& margins,
                                     const std::vector<Index>& sequence) {
  const Index size = margins.mean.size();
  if (size > settings.largest_full_dimension) return std::nullopt;
  MatrixXd covariance = MatrixXd::Zero(size, size);
  for (const Gaussian& part : mixture.components()) {
    MatrixXd rows(size + 1, size);
    rows.topRows(size) = factor_of(part).transpose();
    rows.row(size) = VectorXd::Map(part.mean.data(), size) - margins.mean;
    covariance += cross_product(rows, 1 / part.weight);
  }
  return cholesky(covariance(sequence, sequence));
}

}  // namespace

void PosteriorSample::add(const State& state) {
  points.insert(points.end(), state.point.begin(), state.point.end());
  if (state.has_gradient) gradients.insert(gradients.end(), state.gradient.begin(), state.gradient.end());
  log_densities.push_back(state.log_density);
}

Fit fit_posterior(const PosteriorSample& sample, const std::vector<std::size_t>& order) {
  const MatrixXd points = table_of(sample.points, order);
  const MatrixXd gradients = table_of(sample.gradients, order);
  CrossValidation validation(sample, order);
  validation.enter([&](Index count) { return diagonal_fit(points.topRows(count)); });
  if (order.size() > 1) validation.enter([&](Index count) { return moment_fit(points.topRows(count)); });
  if (gradients.rows() == points.rows()) {
    validation.enter(
        [&](Index count) { return gradient_fit(points.topRows(count), gradients.topRows(count)); });
  }
  for (Index components = 2; components <= settings.most_components && !validation.is_close(); ++components) {
    const auto method = [&, components](Index count) {
      const std::vector<Ellipsoid> overall = moment_fit(points.topRows(count));
      return overall.empty() ? overall : mixture_fit(points.topRows(count), overall[0], components);
    };
    if (validation.training() < settings.draws_per_dimension * components * points.cols()) break;
    if (!validation.enter(method, settings.least_gain) && components > 2) break;
  }
  Fit fit = validation.best_fit();
  const VectorXd heights = VectorXd::Map(sample.log_densities.data(), points.rows());
  fit.height = heights.mean();
  fit.height_sd = spreads(heights)(0);
  return fit;
}

void weigh(Fit& fit, Density& density, Random& random) {
  std::array<double, 63> ratios{};
  std::vector<double> point(density.dimension());
  for (double& ratio : ratios) {
    const double level = fit.mixture.draw(random, point);
    ratio = density.log_density(point) - level;
  }
  // Where the density has edges, many draws may lie outside.
  const auto inside =
      std::span(ratios.begin(),
                std::ranges::partition(ratios, [](double ratio) { return std::isfinite(ratio); }).begin());
  if (inside.empty()) return;
  std::ranges::sort(inside);
  fit.log_mass = (fit.mean_ratio + inside[inside.size() / 2]) / 2;
}

ConditionalNormal condition(const Mixture& mixture, std::span<const std::size_t> coordinates) {
  const std::vector<std::size_t>& order = mixture.order();
  std::vector<Index> places(order.size());
  for (Index place = 0; const std::size_t coordinate : order) places[coordinate] = place++;
  std::vector<bool> is_wanted(order.size());
  std::vector<Index> wanted;
  for (const std::size_t coordinate : coordinates) {
    is_wanted[coordinate] = true;
    wanted.push_back(places[coordinate]);
  }
  std::vector<Index> sequence;
  for (const std::size_t coordinate : order) {
    if (!is_wanted[coordinate]) sequence.push_back(places[coordinate]);
  }
  const auto given = static_cast<Index>(sequence.size());
  const auto count = static_cast<Index>(wanted.size());
  sequence.insert(sequence.end(), wanted.begin(), wanted.end());

  const Ellipsoid margins = margins_of(mixture);
  ConditionalNormal result;
  for (const Index place : places) result.centre.push_back(margins.mean(place));
  Ellipsoid residual{1, margins.mean(wanted), margins.factor(wanted, Eigen::all)};
  // With the wanted coordinates last, the factor's last rows are their regression and its residual.
  if (const auto factor = joint_factor(mixture, margins, sequence)) {
    residual.factor = factor->bottomRightCorner(count, count);
    const MatrixXd slopes = MatrixXd(factor->bottomLeftCorner(count, given)) *
                            inverse_of_lower(factor->topLeftCorner(given, given));
    result.slopes.resize(coordinates.size() * order.size());
    for (std::size_t j = 0; j < static_cast<std::size_t>(given); ++j) {
      for (std::size_t i = 0; i < coordinates.size(); ++i) {
        result.slopes[i * order.size() + order[static_cast<std::size_t>(sequence[j])]] =
            slopes(static_cast<Index>(i), static_cast<Index>(j));
      }
    }
  }
  std::vector<std::size_t> unchanged(coordinates.size());
  std::iota(unchanged.begin(), unchanged.end(), 0);
  result.residual = Mixture(std::move(unchanged), {packed(residual)});
  return result;
}

double log_abs_determinant(std::span<const double> matrix, std::size_t size) {
  if (size == 0) return 0;
  const auto rows = static_cast<Index>(size);
  const Eigen::PartialPivLU<MatrixXd> factored(MatrixXd(MatrixXd::Map(matrix.data(), rows, rows)));
  return factored.matrixLU().diagonal().array().abs().log().sum();
}

}  // namespace jrjc
