#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace jrjc {

/// None is NaN.
void sort_values(std::span<double> values);

/// The order of some finite values, from which their normal scores follow with no further sorting. A score is
/// the standard normal quantile of (rank - 3/8) / (count + 1/4), where equal values share their mean rank.
class Ranks {
 public:
  explicit Ranks(std::span<const double> values);

  [[nodiscard]] std::vector<double> sorted_values() const;
  /// Writes the score of each value, in the values' own order.
  void scores(std::span<double> result) const;
  /// The same for the distances of the values from `centre`.
  void folded_scores(double centre, std::span<double> result) const;

 private:
  struct Entry {
    double value;
    std::size_t position;
  };

  void write_scores(const std::vector<Entry>& ascending, std::span<double> result) const;

  std::vector<Entry> entries_;
  std::vector<double> untied_scores_;
};

}  // namespace jrjc
