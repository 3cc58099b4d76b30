#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/archive.h"

namespace jrjc {

/// The later part of a kernel's warm-up draws, thinned to a bounded number, and the schedule on which the
/// kernel learns from them. The schedule needs no total: it runs on the draws that have come, and stops by
/// the chain's progress, early enough to leave steps for tuning the step size alone.
class DrawWindow {
 public:
  /// A row is a point of `dimension` values, then its gradient if `with_gradients`.
  DrawWindow(std::size_t dimension, bool with_gradients, std::size_t least_capacity = 0);

  /// Returns whether it is time to learn from the rows.
  bool add(std::span<const double> point, std::span<const double> gradient, double progress);
  /// Frees the rows.
  void close();

  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  [[nodiscard]] std::size_t size() const { return numbers_.size(); }
  /// The draws that have been added, kept or not.
  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] const std::vector<double>& rows() const { return rows_; }

  struct Moments {
    std::vector<double> means;
    std::vector<double> sds;
  };
  /// Of each column.
  [[nodiscard]] Moments moments() const;
  /// Sets each of `scales` to its coordinate's standard deviation, unless the coordinate has not moved.
  void update_scales(std::vector<double>& scales) const;

  void transfer(Archive& archive);

 private:
  /// Keeps the rows `first`, `first + step` and so on.
  void keep(std::size_t first, std::size_t step);

  std::size_t dimension_;
  std::size_t width_;
  std::size_t capacity_;
  std::int64_t count_ = 0;
  std::int64_t stride_ = 1;
  std::int64_t last_update_ = 0;
  bool finished_ = false;
  /// The count at which each row came.
  std::vector<std::int64_t> numbers_;
  std::vector<double> rows_;
};

}  // namespace jrjc
