#include "runtime/search/scan.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>
#include <numeric>

#include "runtime/search/climb.h"

namespace jrjc::search {
namespace {

constexpr struct ScanSettings {
  /// The scan covers the scores up to this, in so many cells of so many points. Climbs reach what is beyond.
  double reach = 3.7;
  int cells = 16, points_per_cell = 8;
  /// A cell is divided so as to have this many points for each oscillation, once it needs the second number
  /// times what it has. The estimate from one cell is noisy.
  double points_per_oscillation = 3.5, tolerated_shortfall = 1.5;
  int most_divisions = 64;
  /// Smaller variations of the height are no structure.
  double negligible_variation = 1e-6;
  std::size_t most_starts = 200;
} settings;

struct Sample {
  double score, height, slope, promise;
};

/// The angular frequency of the height about its trend, as the ratio of the root mean squares of its slope
/// and itself (Rice 1944). It needs no points close enough to show an oscillation.
double frequency_of(std::span<const Sample> samples) {
  if (samples.size() < 4) return 0;
  const auto count = static_cast<double>(samples.size());
  double centre = 0;
  double level = 0;
  for (const Sample& sample : samples) {
    centre += sample.score / count;
    level += sample.height / count;
  }
  double products = 0;
  double squares = 0;
  for (const Sample& sample : samples) {
    products += (sample.score - centre) * (sample.height - level);
    squares += (sample.score - centre) * (sample.score - centre);
  }
  const double trend = products / squares;
  double of_heights = count * std::pow(settings.negligible_variation + 1e-12 * std::abs(level), 2);
  double of_slopes = 0;
  for (const Sample& sample : samples) {
    of_heights += std::pow(sample.height - level - trend * (sample.score - centre), 2);
    of_slopes += std::pow(sample.slope - trend, 2);
  }
  const double frequency = std::sqrt(of_slopes / of_heights);
  return std::isfinite(frequency) ? frequency : 0;
}

class Scanner {
 public:
  Scanner(Landscape& landscape, std::span<const double> base, std::size_t score)
      : landscape_(landscape), scores_(base.begin(), base.end()), gradient_(base.size()), score_(score) {
    std::vector<std::size_t> locations;
    for (std::size_t i = 0; i < base.size(); ++i) {
      if (i != score && !landscape.coordinate(i).is_scale) locations.push_back(i);
    }
    inverse_ = inverse_curvature(landscape, base, locations);
  }

  /// Coarser cells go first, so a scan that runs out of points is evenly short of them.
  Scan run(std::size_t most_points, Random& random) {
    Scan found;
    divide(-settings.reach, 2 * settings.reach, settings.cells);
    for (; !cells_.empty() && found.points < most_points; cells_.pop_front()) {
      const auto [left, width] = cells_.front();
      const std::size_t first = samples_.size();
      for (int i = 0; i < settings.points_per_cell; ++i, ++found.points) {
        const Sample sample =
            sample_at(left + width * (i + 0.25 + random.uniform() / 2) / settings.points_per_cell);
        if (std::isfinite(sample.height)) samples_.push_back(sample);
      }
      const double oscillations =
          width * frequency_of(std::span(samples_).subspan(first)) / (2 * std::numbers::pi);
      const double shortfall = oscillations * settings.points_per_oscillation / settings.points_per_cell;
      if (shortfall > settings.tolerated_shortfall)
        divide(left, width,
               static_cast<int>(std::min<double>(std::ceil(shortfall), settings.most_divisions)));
    }
    found.is_resolved = cells_.empty();
    std::ranges::sort(samples_, {}, &Sample::score);
    for (const Sample* sample : maxima(&Sample::promise)) found.by_promise.push_back(start_at(*sample));
    for (const Sample* sample : maxima(&Sample::height)) found.by_height.push_back(start_at(*sample));
    return found;
  }

 private:
  void divide(double left, double width, int parts) {
    for (int i = 0; i < parts; ++i) cells_.emplace_back(left + width * i / parts, width / parts);
  }

  [[nodiscard]] double newton_step(std::size_t i) const {
    const auto row = std::span(inverse_).subspan(i * scores_.size(), scores_.size());
    return std::transform_reduce(row.begin(), row.end(), gradient_.begin(), 0.0);
  }

  Sample sample_at(double value) {
    scores_[score_] = value;
    const double height = landscape_.height(scores_, gradient_);
    double gain = 0;
    for (std::size_t i = 0; i < scores_.size(); ++i) gain += gradient_[i] * newton_step(i) / 2;
    return {value, height, gradient_[score_], std::isfinite(gain) ? height + gain : height};
  }

  [[nodiscard]] std::vector<const Sample*> maxima(double Sample::* measure) const {
    std::vector<const Sample*> found;
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      const double own = samples_[i].*measure;
      if ((i == 0 || own > samples_[i - 1].*measure) &&
          (i + 1 == samples_.size() || own >= samples_[i + 1].*measure))
        found.push_back(&samples_[i]);
    }
    std::ranges::stable_sort(found, std::greater(), measure);
    found.resize(std::min(found.size(), settings.most_starts));
    return found;
  }

  /// After the Newton step, if that does gain.
  std::vector<double> start_at(const Sample& sample) {
    sample_at(sample.score);
    std::vector<double> stepped = scores_;
    for (std::size_t i = 0; i < stepped.size(); ++i) stepped[i] += newton_step(i);
    return landscape_.height(stepped) > sample.height ? stepped : scores_;
  }

  Landscape& landscape_;
  std::vector<double> scores_, gradient_, inverse_;
  std::size_t score_;
  /// Still to be sampled, by their left ends and widths.
  std::deque<std::pair<double, double>> cells_;
  std::vector<Sample> samples_;
};

}  // namespace

Scan scan(Landscape& landscape, std::span<const double> base, std::size_t score, std::size_t most_points,
          Random& random) {
  return Scanner(landscape, base, score).run(most_points, random);
}

}  // namespace jrjc::search
