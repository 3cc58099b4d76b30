#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace jrjc {

/// The biased autocovariance of centred series, pooled over them. Chains that mix need only a few lags, which
/// are summed directly; the rest come all at once from a Fourier transform.
class Autocovariance {
 public:
  /// `values` holds series of the given `lengths`, one after another. Both must outlive the object.
  Autocovariance(std::span<const double> values, std::span<const std::size_t> lengths)
      : values_(values), lengths_(lengths) {}

  /// `lag` is less than the greatest length.
  double at(std::size_t lag);

 private:
  [[nodiscard]] double lagged_products(std::size_t lag) const;
  void transform();

  std::span<const double> values_;
  std::span<const std::size_t> lengths_;
  std::vector<double> products_;
};

}  // namespace jrjc
