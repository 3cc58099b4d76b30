#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/archive.h"

namespace jrjc {

/// Where a chain stands within one model. The log density is finite.
struct State {
  std::vector<double> point;
  double log_density = 0;
  /// The gradient at `point` if `has_gradient`. A kernel that needs it computes it otherwise.
  std::vector<double> gradient;
  bool has_gradient = false;

  /// Replaces the point from outside a kernel, as a jump does.
  void move_to(std::span<const double> new_point, double new_log_density) {
    point.assign(new_point.begin(), new_point.end());
    log_density = new_log_density;
    has_gradient = false;
  }

  void transfer(Archive& archive) {
    archive(point, log_density, gradient, has_gradient);
    archive.require(!has_gradient || gradient.size() == point.size());
  }
};

/// What one step of a kernel did. The fields after `evaluations` are zero unless it was `hamiltonian`.
struct StepInfo {
  /// The mean probability of accepting what the step proposed.
  double acceptance = 1;
  /// Evaluations of the density, with or without its gradient.
  std::int64_t evaluations = 0;

  bool hamiltonian = false;
  bool divergent = false;
  /// Whether it diverged by reaching a point that the density rejects.
  bool left_support = false;
  bool reached_max_depth = false;
  int tree_depth = 0;
  std::int64_t leapfrog_steps = 0;
  double step_size = 0;
  double energy = 0;
};

}  // namespace jrjc
