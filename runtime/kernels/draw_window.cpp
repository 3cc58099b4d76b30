#include "runtime/kernels/draw_window.h"

#include <algorithm>
#include <cmath>

namespace jrjc {
namespace {

constexpr struct WindowSettings {
  /// The kernel learns each time the count has grown by this share, or by the interval if that is more. It
  /// then forgets the same share of all draws, which came from worse tunings.
  double growth = 0.4;
  std::int64_t least_interval = 10;
  /// The rest of warm-up tunes the step size alone, unless the kernel has had very few steps.
  double last_update_progress = 0.8;
  std::int64_t least_count = 40;
  /// These bound the time and the memory of a fit.
  std::size_t least_rows = 64, most_rows = 800;
  std::size_t most_values = std::size_t{1} << 21U;
} settings;

}  // namespace

DrawWindow::DrawWindow(std::size_t dimension, bool with_gradients, std::size_t least_capacity)
    : dimension_(dimension),
      width_(with_gradients ? 2 * dimension : dimension),
      capacity_(std::max(least_capacity, std::clamp(settings.most_values / (width_ + 1), settings.least_rows,
                                                    settings.most_rows))) {}

bool DrawWindow::add(std::span<const double> point, std::span<const double> gradient, double progress) {
  ++count_;
  if (finished_) return false;
  if (count_ % stride_ == 0) {
    if (size() == capacity_) {
      keep(1, 2);
      stride_ *= 2;
    }
    numbers_.push_back(count_);
    rows_.insert(rows_.end(), point.begin(), point.end());
    rows_.insert(rows_.end(), gradient.begin(), gradient.end());
  }

  finished_ = progress >= settings.last_update_progress && count_ >= settings.least_count;
  const auto interval = static_cast<std::int64_t>(settings.growth * static_cast<double>(last_update_));
  if (count_ - last_update_ < std::max(settings.least_interval, finished_ ? interval / 4 : interval))
    return false;
  last_update_ = count_;
  const auto first_kept = static_cast<std::int64_t>(settings.growth * static_cast<double>(count_));
  keep(static_cast<std::size_t>(std::ranges::lower_bound(numbers_, first_kept) - numbers_.begin()), 1);
  return size() > 2;
}

void DrawWindow::keep(std::size_t first, std::size_t step) {
  if (first == 0) return;
  std::size_t kept = 0;
  for (std::size_t row = first; row < size(); row += step, ++kept) {
    numbers_[kept] = numbers_[row];
    std::copy_n(rows_.data() + row * width_, width_, rows_.data() + kept * width_);
  }
  numbers_.resize(kept);
  rows_.resize(kept * width_);
}

void DrawWindow::close() {
  finished_ = true;
  numbers_ = std::vector<std::int64_t>();
  rows_ = std::vector<double>();
}

DrawWindow::Moments DrawWindow::moments() const {
  // Differences from the first row make the spread of a column that never changed exactly zero.
  Moments moments{std::vector<double>(width_), std::vector<double>(width_)};
  const auto count = static_cast<double>(size());
  for (std::size_t row = 0; row < size(); ++row) {
    for (std::size_t i = 0; i < width_; ++i) {
      const double difference = rows_[row * width_ + i] - rows_[i];
      moments.means[i] += difference;
      moments.sds[i] += difference * difference;
    }
  }
  for (std::size_t i = 0; i < width_; ++i) {
    const double shift = moments.means[i] / count;
    moments.means[i] = rows_[i] + shift;
    moments.sds[i] = std::sqrt(std::max(0.0, moments.sds[i] - count * shift * shift) / (count - 1));
  }
  return moments;
}

void DrawWindow::update_scales(std::vector<double>& scales) const {
  const std::vector<double> sds = moments().sds;
  for (std::size_t i = 0; i < dimension_; ++i) {
    if (std::isnormal(sds[i])) scales[i] = sds[i];
  }
}

void DrawWindow::transfer(Archive& archive) {
  archive(count_, stride_, last_update_, finished_, numbers_, rows_);
  archive.require(count_ >= 0 && last_update_ >= 0 && stride_ > 0 && size() <= capacity_ &&
                  rows_.size() == size() * width_);
}

}  // namespace jrjc
