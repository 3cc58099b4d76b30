#include "runtime/search/tempering.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace jrjc::search {
namespace {

constexpr struct TemperingSettings {
  /// The first sample has this many possible points for each walker. Where those are rare, it has this many
  /// attempts for each, or goes on to the limit while it has found fewer than a handful.
  std::size_t first_draws = 8, attempts = 400, handful = 8, most_attempts = 4'000'000;
  /// Programs write this and less for what is impossible.
  double impossible = -1e100;
  /// Each temperature leaves this share of the walkers as the effective sample size.
  double kept_share = 0.4;
  int most_temperatures = 100;
  /// Elliptical steps at each temperature, and one more for every so many dimensions.
  std::size_t slides = 2, dimensions_per_slide = 16;
  std::size_t passed_per_temperature = 4;
} settings;

std::vector<Walker> prior_draws(Landscape& landscape, std::size_t count, Random& random) {
  std::vector<Walker> draws;
  Walker draw{std::vector<double>(landscape.dimension())};
  for (std::size_t attempt = 0; draws.size() < settings.first_draws * count; ++attempt) {
    if (attempt >= (draws.size() < settings.handful ? settings.most_attempts : settings.attempts * count))
      break;
    for (double& score : draw.scores) score = random.normal();
    landscape.fold(draw.scores);
    draw.height = landscape.folded_height(draw.scores);
    if (draw.height > settings.impossible) draws.push_back(draw);
  }
  return draws;
}

/// Sets the weights that `rise` more of the power gives, and returns their effective number.
double reweigh(std::span<const double> log_likelihoods, double rise, std::vector<double>& weights) {
  const double top = std::ranges::max(log_likelihoods);
  weights.clear();
  double sum = 0;
  double squares = 0;
  for (const double value : log_likelihoods) {
    sum += weights.emplace_back(std::exp(rise * (value - top)));
    squares += weights.back() * weights.back();
  }
  for (double& weight : weights) weight /= sum;
  return sum * sum / squares;
}

/// The greatest rise, up to `most`, that leaves `wanted` effective points, by bisection of its logarithm.
double next_rise(std::span<const Walker> walkers, double most, double wanted, std::vector<double>& weights) {
  std::vector<double> log_likelihoods(walkers.size());
  std::ranges::transform(walkers, log_likelihoods.begin(), log_likelihood_of);
  if (reweigh(log_likelihoods, most, weights) >= wanted) return most;
  double low = std::log(most) - 40;
  double high = std::log(most);
  while (high - low > 0.05) {
    const double middle = std::midpoint(low, high);
    (reweigh(log_likelihoods, std::exp(middle), weights) >= wanted ? low : high) = middle;
  }
  reweigh(log_likelihoods, std::exp(high), weights);
  return std::exp(high);
}

/// Systematically, so the copies of one walker are neighbours.
std::vector<Walker> resampled(std::span<const Walker> walkers, std::span<const double> weights,
                              std::size_t count, Random& random) {
  std::vector<Walker> copies;
  double position = random.uniform();
  for (std::size_t i = 0; i < walkers.size(); ++i) {
    for (position += weights[i] * static_cast<double>(count); position >= 1 && copies.size() < count;
         --position)
      copies.push_back(walkers[i]);
  }
  copies.resize(count, Walker(copies.back()));
  return copies;
}

}  // namespace

Tempered temper(Landscape& landscape, std::size_t count, Random& random) {
  Tempered result{prior_draws(landscape, count, random), {}, AdaptiveMixture(landscape.dimension())};
  std::vector<Walker>& walkers = result.walkers;
  std::vector<double> weights;
  double power = 0;
  for (int stage = 1; power < 1 && !walkers.empty(); ++stage) {
    const double wanted = settings.kept_share * static_cast<double>(std::min(count, walkers.size()));
    const double rise =
        next_rise(walkers, 1 - power, stage < settings.most_temperatures ? wanted : 0, weights);
    power = rise < 1 - power ? power + rise : 1;
    walkers = resampled(walkers, weights, count, random);

    Trails trails{.walkers = count, .efficiency = settings.kept_share, .are_copies = true};
    for (const Walker& walker : walkers) trails.points.push_back(walker.scores);
    result.mixture.adapt(trails, 0, random);
    Mixture mixture = result.mixture.mixture();
    Moves moves(landscape, mixture, {power});
    for (Walker& walker : walkers) {
      moves.leap(walker, 1, random);
      for (std::size_t i = 0; i < settings.slides + landscape.dimension() / settings.dimensions_per_slide;
           ++i)
        moves.slide(walker, random);
    }
    for (std::size_t i = 0; i < settings.passed_per_temperature; ++i)
      result.passed.push_back(walkers[random.index(count)]);
  }
  return result;
}

}  // namespace jrjc::search
