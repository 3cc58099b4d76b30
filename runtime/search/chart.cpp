#include "runtime/search/chart.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace jrjc::search {

Chart Chart::identity(std::size_t dimension) {
  Chart chart{std::vector<std::size_t>(dimension), std::vector<Quantiles>(dimension)};
  std::iota(chart.order.begin(), chart.order.end(), 0);
  return chart;
}

double Chart::to_point(std::span<const double> scores, std::span<double> point) const {
  std::ranges::fill(point, 0);
  double log_jacobian = 0;
  for (std::size_t i = 0; const std::size_t coordinate : order) {
    const Quantiles::Image image = quantiles[coordinate].at(scores[i++]);
    point[coordinate] = image.value;
    log_jacobian += std::log(image.slope);
  }
  return log_jacobian + domain.log_volume(point);
}

double Chart::to_scores(std::span<const double> point, std::span<double> scores) const {
  double log_jacobian = 0;
  for (std::size_t i = 0; const std::size_t coordinate : order) {
    const Quantiles& own = quantiles[coordinate];
    log_jacobian += std::log(own.at(scores[i++] = own.score_of(point[coordinate])).slope);
  }
  return log_jacobian + domain.log_volume(point);
}

void Chart::transfer(Archive& archive) {
  archive(order, quantiles, domain, angles);
  archive.require(
      std::ranges::all_of(order, [&](std::size_t coordinate) { return coordinate < quantiles.size(); }) &&
      std::ranges::all_of(angles, [&](std::size_t score) { return score < order.size(); }));
}

}  // namespace jrjc::search
