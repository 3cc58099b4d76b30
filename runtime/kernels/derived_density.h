#pragma once

#include <algorithm>
#include <limits>

#include "jrjc/error.h"
#include "runtime/model/density.h"

namespace jrjc {

/// A density that a sampler makes from a model's, in coordinates of its own. Unless it says otherwise, it has
/// no gradient, bounds or steps.
class DerivedDensity : public Density {
 public:
  double log_density_gradient(std::span<const double> /*point*/, std::span<double> /*gradient*/) override {
    throw InternalError("a derived density has no gradient");
  }
  std::string explain_rejection(std::span<const double> /*point*/) override { return {}; }
  void bounds(std::span<const double> /*point*/, std::span<double> lower, std::span<double> upper) override {
    std::ranges::fill(lower, -std::numeric_limits<double>::infinity());
    std::ranges::fill(upper, std::numeric_limits<double>::infinity());
  }
  [[nodiscard]] bool may_have_steps(std::size_t /*coordinate*/) const override { return false; }
};

}  // namespace jrjc
