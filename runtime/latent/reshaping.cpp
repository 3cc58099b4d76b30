#include "runtime/latent/reshaping.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "runtime/latent/bend.h"
#include "runtime/latent/vectors.h"

namespace jrjc {
namespace {

constexpr struct ReshapingSettings {
  /// A feature levels off at this many standard deviations, since nothing is known of the far tails.
  double feature_limit = 5;
  int most_rounds = 10;
  /// A coordinate is fitted once a round gains less than this share of its squared residuals.
  double least_gain = 0.02;
  /// In a round, of any coefficient but the shifts.
  double largest_change = 0.3;
  /// Bends whose squares sum to less take away under 0.05 of the `ratio_variance`, which does not repay their
  /// time.
  double least_bends = 0.12;
} settings;

/// exp(asinh(x)), which is much cheaper than exp(x) and as good near zero.
double positive(double x) { return x + std::sqrt(1 + x * x); }

/// The map of one coordinate. The gradient of the likelihood in a coefficient is the mean of u * r, where u
/// is how the coefficient moves w, and r is the gradient of the log density of w, plus w (Stein's identity).
/// So its noise vanishes with the residuals, and a few dozen draws settle thousands of maps.
class CoordinateFit {
 public:
  /// `features` has each feature's value at all draws.
  CoordinateFit(const std::vector<std::vector<double>>& features, std::vector<double> values,
                std::vector<double> gradients)
      : shifts(features.size()),
        spreads(features.size()),
        features_(features),
        values_(std::move(values)),
        gradients_(std::move(gradients)),
        standard_(values_.size()),
        residuals_(values_.size()),
        terms_(Tail + 1, {std::vector<double>(values_.size()), std::vector<double>(values_.size())}) {
    start();
    for (int round = 0; round < settings.most_rounds; ++round) {
      const double squares = linearise();
      sweep(false);
      if (!(dot(residuals_, residuals_) < (1 - settings.least_gain) * squares)) break;
    }
    sweep(true);
  }

  double unit = 1;
  std::vector<double> shifts, spreads;
  Bend shape;

 private:
  enum Kind : std::uint8_t { Shift, Spread, Skew, Tail };
  /// At each draw, for a unit of one kind of coefficient: u, and about how much r falls.
  struct Term {
    std::vector<double> moves, effects;
  };

  void start() {
    const auto count = static_cast<double>(values_.size());
    const double mean = dot(values_, features_[0]) / count;
    const double slope = dot(gradients_, features_[0]) / count;
    const double ratio =
        (dot(values_, values_) / count - mean * mean) / (dot(gradients_, gradients_) / count - slope * slope);
    if (ratio > 0 && std::isfinite(ratio)) unit = std::sqrt(std::sqrt(ratio));
    shifts[0] = mean + unit * unit * slope;
  }

  /// Returns the sum of the squared residuals.
  double linearise() {
    std::vector<double> shift(values_.size());
    std::vector<double> sums(values_.size());
    for (std::size_t j = 0; j < features_.size(); ++j) {
      add_multiple(shift, shifts[j], features_[j]);
      add_multiple(sums, spreads[j], features_[j]);
    }
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const double root = std::sqrt(1 + sums[i] * sums[i]);
      const double spread = unit * (sums[i] + root);
      const double w = standard_[i] = shape.inverse((values_[i] - shift[i]) / spread, standard_[i]);
      const Bend::Terms terms(w);
      const Bend::Jet jet = shape.at(w, terms);
      const double inverse = 1 / jet.slope;
      residuals_[i] = gradients_[i] * spread * jet.slope + jet.curvature * inverse + w;
      const auto set = [&](Kind kind, const Bend::Jet& move, double factor) {
        terms_[kind].moves[i] = factor * move.value;
        terms_[kind].effects[i] = factor * (move.value + w * move.slope - move.curvature);
      };
      set(Shift, {1, 0, 0}, inverse / spread);
      terms_[Spread].moves[i] = jet.value * inverse / root;
      terms_[Spread].effects[i] = 2 * terms_[Spread].moves[i];
      set(Skew, terms.skew, inverse);
      set(Tail, terms.tail, inverse);
    }
    return dot(residuals_, residuals_);
  }

  /// One round of Gauss and Seidel's method. The last shrinks each coefficient by its noise (James and
  /// Stein).
  void sweep(bool shrinks) {
    constexpr double unbounded = std::numeric_limits<double>::max();
    for (std::size_t j = 0; j < features_.size(); ++j) {
      update(Shift, j, shifts[j], {-unbounded, unbounded}, shrinks && j > 0);
      update(Spread, j, spreads[j], {-unbounded, unbounded}, shrinks && j > 0);
    }
    update(Skew, 0, shape.skew, {-Bend::largest_skew, Bend::largest_skew}, shrinks);
    update(Tail, 0, shape.tail, {0, Bend::largest_tail}, shrinks);
  }

  void update(Kind kind, std::size_t feature, double& coefficient, std::pair<double, double> range,
              bool shrinks) {
    const double* moves = terms_[kind].moves.data();
    const double* effects = terms_[kind].effects.data();
    const double* weights = features_[feature].data();
    double* residuals = residuals_.data();
    const std::size_t count = values_.size();
    double score = 0;
    double information = 0;
    double noise = 0;
#pragma omp simd reduction(+ : score, information, noise)
    for (std::size_t i = 0; i < count; ++i) {
      const double term = weights[i] * moves[i] * residuals[i];
      score += term;
      noise += term * term;
      information += weights[i] * weights[i] * moves[i] * effects[i];
    }
    if (!(information > 0 && std::isfinite(noise))) return;
    double change = score / information;
    if (kind != Shift) change = std::clamp(change, -settings.largest_change, settings.largest_change);
    double next = std::clamp(coefficient + change, range.first, range.second);
    if (shrinks) next *= std::fmax(0, 1 - noise / std::pow(information * next, 2));
    change = next - std::exchange(coefficient, next);
    for (std::size_t i = 0; i < count; ++i) residuals[i] -= change * weights[i] * effects[i];
  }

  const std::vector<std::vector<double>>& features_;
  std::vector<double> values_, gradients_, standard_, residuals_;
  std::vector<Term> terms_;
};

std::vector<double> column_of(const std::vector<std::vector<double>>& rows, std::size_t column) {
  std::vector<double> values(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) values[i] = rows[i][column];
  return values;
}

}  // namespace

Reshaping::Reshaping(const Sample& sample, Whitening inputs) : inputs_(std::move(inputs)) {
  std::vector<std::vector<double>> features(inputs_.size() + 1);
  for (const std::vector<double>& scales : sample.scales) {
    for (std::size_t j = 0; const double feature : features_at(scales)) features[j++].push_back(feature);
  }
  const std::size_t count = sample.values.front().size();
  shifts_.resize(features.size() * count);
  spreads_.resize(shifts_.size());
  for (std::size_t i = 0; i < count; ++i) {
    const CoordinateFit fit(features, column_of(sample.values, i), column_of(sample.gradients, i));
    units_.push_back(fit.unit);
    skews_.push_back(fit.shape.skew);
    tails_.push_back(fit.shape.tail);
    for (std::size_t j = 0; j < features.size(); ++j) {
      shifts_[j * count + i] = fit.shifts[j];
      spreads_[j * count + i] = fit.spreads[j];
    }
  }
  if (dot(skews_, skews_) + dot(tails_, tails_) > settings.least_bends) return;
  std::ranges::fill(skews_, 0);
  std::ranges::fill(tails_, 0);
}

std::vector<double> Reshaping::features_at(std::span<const double> scales) const {
  std::vector<double> features = {1};
  for (const double input : inputs_.whiten(scales))
    features.push_back(input / std::sqrt(1 + std::pow(input / settings.feature_limit, 2)));
  return features;
}

Reshaping::Frame Reshaping::at(std::span<const double> scales) const {
  if (empty()) return {};
  Frame frame{features_at(scales), std::vector<double>(size()), std::vector<double>(size())};
  for (std::size_t j = 0; j < frame.features.size(); ++j) {
    add_multiple(frame.shifts, frame.features[j], row(shifts_, j));
    add_multiple(frame.spreads, frame.features[j], row(spreads_, j));
  }
  for (std::size_t i = 0; i < size(); ++i) frame.spreads[i] = units_[i] * positive(frame.spreads[i]);
  LogProduct product;
  for (const double spread : frame.spreads) product.multiply(spread);
  frame.log_spreads = product.value();
  return frame;
}

double Reshaping::apply(const Frame& frame, std::span<double> values) const {
  LogProduct slopes;
  for (std::size_t i = 0; i < size(); ++i) {
    const Bend::Jet jet = Bend{skews_[i], tails_[i]}.at(values[i]);
    values[i] = frame.shifts[i] + frame.spreads[i] * jet.value;
    slopes.multiply(jet.slope);
  }
  return frame.log_spreads + slopes.value();
}

double Reshaping::undo(const Frame& frame, std::span<double> values) const {
  LogProduct slopes;
  for (std::size_t i = 0; i < size(); ++i) {
    const Bend shape{skews_[i], tails_[i]};
    const double shaped = (values[i] - frame.shifts[i]) / frame.spreads[i];
    values[i] = shape.inverse(shaped, shaped);
    slopes.multiply(shape.at(values[i]).slope);
  }
  return frame.log_spreads + slopes.value();
}

void Reshaping::pull_back(const Frame& frame, std::span<const double> standard, std::span<double> gradient,
                          std::span<double> scale_gradient) const {
  if (empty()) return;
  if (!scale_gradient.empty()) {
    std::vector<double> of_sums(size());
    for (std::size_t i = 0; i < size(); ++i) {
      const double ratio = frame.spreads[i] / units_[i];
      const double offset = frame.spreads[i] * Bend{skews_[i], tails_[i]}.at(standard[i]).value;
      of_sums[i] = (gradient[i] * offset + 1) * 2 * ratio / (ratio * ratio + 1);
    }
    std::vector<double> of_inputs;
    for (std::size_t j = 1; j < frame.features.size(); ++j) {
      const double levelling = std::pow(1 - std::pow(frame.features[j] / settings.feature_limit, 2), 1.5);
      of_inputs.push_back(levelling * (dot(gradient, row(shifts_, j)) + dot(of_sums, row(spreads_, j))));
    }
    add_multiple(scale_gradient.first(inputs_.size()), 1, inputs_.colour_gradient(of_inputs));
  }
  for (std::size_t i = 0; i < size(); ++i) {
    const Bend::Jet jet = Bend{skews_[i], tails_[i]}.at(standard[i]);
    gradient[i] = gradient[i] * frame.spreads[i] * jet.slope + jet.curvature / jet.slope;
  }
}

void Reshaping::transfer(Archive& archive) {
  archive(inputs_, units_, skews_, tails_, shifts_, spreads_);
  archive.require(units_.size() == size() && tails_.size() == size() &&
                  shifts_.size() == (inputs_.size() + 1) * size() && spreads_.size() == shifts_.size());
}

}  // namespace jrjc
