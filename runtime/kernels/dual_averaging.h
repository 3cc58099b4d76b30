#pragma once

#include <cstdint>

#include "runtime/kernels/archive.h"

namespace jrjc {

/// Steers a step size to a target rate of acceptance (Hoffman and Gelman 2014, section 3.2).
class DualAveraging {
 public:
  explicit DualAveraging(double step_size = 1, double target = 0.8);

  /// Forgets the past and starts from `step_size`.
  void restart(double step_size);
  void observe(double acceptance);

  /// The size to try next, and the size to keep when adaptation ends.
  [[nodiscard]] double current() const;
  [[nodiscard]] double settled() const;

  void transfer(Archive& archive) { archive(count_, centre_, mean_error_, log_current_, log_settled_); }

 private:
  double target_;
  std::int64_t count_ = 0;
  double centre_ = 0;
  double mean_error_ = 0;
  double log_current_ = 0;
  double log_settled_ = 0;
};

}  // namespace jrjc
