#include "runtime/latent/running_sums.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace jrjc {
namespace {

constexpr struct SumSettings {
  /// Columns with fewer entries are cheap as they are. Sums must leave at most the share.
  std::size_t dense_column = 24;
  double greatest_share = 0.4;
  /// Of the way through a variable. They are uneven, so that at most one is the end of a series within it.
  std::array<double, 3> probes{0.31, 0.53, 0.77};
} settings;

/// `times` is 2 for a walk whose slope is a random walk.
Shears forward_sums(const Variable& variable, int times) {
  Shears sums;
  for (int time = 0; time < times; ++time) {
    for (std::size_t i = 1; i < variable.coordinate_count; ++i)
      sums.steps.push_back({variable.coordinate_offset + i, variable.coordinate_offset + i - 1});
  }
  return sums;
}

/// The transform of a `sum_to_zero_vector` adds up its coordinates from the last, each over sqrt(i (i + 1)).
Shears helmert_sums(const Variable& variable) {
  Shears sums;
  const auto length = static_cast<std::size_t>(variable.shape.back() - 1);
  for (std::size_t i = variable.coordinate_count - 1; i > 0; --i) {
    const auto place = static_cast<double>(i % length);
    if (place > 0) {
      sums.steps.push_back({variable.coordinate_offset + i - 1, variable.coordinate_offset + i,
                            std::sqrt(place / (place + 2))});
    }
  }
  return sums;
}

/// How many entries a typical column of the variable has in its own rows.
std::size_t column_height(SecondDerivatives& derivatives, const Shears& shears, const Variable& variable,
                          std::span<const double> point) {
  ShearedDerivatives sheared(derivatives, shears);
  const auto is_own = [&](std::size_t row) {
    return row >= variable.coordinate_offset && row < variable.coordinate_offset + variable.coordinate_count;
  };
  std::vector<std::size_t> heights;
  for (const double share : settings.probes) {
    const auto entry = static_cast<std::size_t>(share * static_cast<double>(variable.coordinate_count));
    const auto rows = sheared.nonzero_rows(point, variable.coordinate_offset + entry);
    heights.push_back(rows ? static_cast<std::size_t>(std::ranges::count_if(*rows, is_own))
                           : variable.coordinate_count);
  }
  std::ranges::sort(heights);
  return heights[heights.size() / 2];
}

}  // namespace

Shears find_running_sums(SecondDerivatives& derivatives, std::span<const Variable> variables,
                         std::span<const double> point) {
  Shears all;
  for (const Variable& variable : variables) {
    if (variable.coordinate_count < settings.dense_column) continue;
    const std::size_t plain_height = column_height(derivatives, {}, variable, point);
    if (plain_height < settings.dense_column) continue;
    const std::vector<Shears> choices =
        variable.type == "sum_to_zero_vector"
            ? std::vector{helmert_sums(variable)}
            : std::vector{forward_sums(variable, 1), forward_sums(variable, 2)};
    const auto found = std::ranges::find_if(choices, [&](const Shears& sums) {
      return static_cast<double>(column_height(derivatives, sums, variable, point)) <=
             settings.greatest_share * static_cast<double>(plain_height);
    });
    if (found != choices.end()) all.steps.insert(all.steps.end(), found->steps.begin(), found->steps.end());
  }
  return all;
}

}  // namespace jrjc
