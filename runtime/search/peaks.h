#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <span>

#include "runtime/search/climb.h"

namespace jrjc::search {

/// The distinct peaks that climbs in one landscape have reached.
class Peaks {
 public:
  /// The landscape must outlive it. `least_curvature` is as in ClimbOptions.
  Peaks(Landscape& landscape, double least_curvature)
      : landscape_(&landscape), least_curvature_(least_curvature) {}

  /// Returns the position of the peak that it reaches, whether new or known. Positions never change.
  std::optional<std::size_t> climb_from(std::span<const double> start);
  /// First climbs the likelihood alone, which crosses the valley between a prior and data that conflict with
  /// it, and that between a plateau and a spike upon it.
  void climb_likelihood_from(std::span<const double> start);

  [[nodiscard]] const std::deque<Peak>& all() const { return peaks_; }
  /// Of the sum of their masses.
  [[nodiscard]] double share(std::size_t peak) const;
  [[nodiscard]] bool matters(std::size_t peak) const;
  /// The positions of those that matter, the heaviest first.
  [[nodiscard]] std::vector<std::size_t> ranked() const;

 private:
  [[nodiscard]] std::optional<std::size_t> holder_of(std::span<const double> scores, double height) const;

  Landscape* landscape_;
  double least_curvature_;
  std::deque<Peak> peaks_;
  double log_total_ = 0;
};

/// What a line is straight in. A ridge of a linear predictor is straight in the model's coordinates only.
enum class Path : std::uint8_t { Scores, Coordinates };

/// Whether the straight line between two points passes through a valley.
bool are_apart(Landscape& landscape, std::span<const double> first, std::span<const double> second,
               Path path = Path::Scores);

/// A draw of the peak's Gaussian that is about as high as that predicts, or else its top.
std::vector<double> draw_near(Landscape& landscape, const Peak& peak, Random& random);

}  // namespace jrjc::search
