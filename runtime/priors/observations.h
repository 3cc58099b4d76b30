#pragma once

// The values to which a likelihood gives a distribution, and when two sets of them are the same.

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace jrjc::priors {

struct Observation {
  double value = 0;
  /// Otherwise it has a probability.
  bool has_density = true;
  double weight = 1;

  auto operator<=>(const Observation&) const = default;
};

struct Observations {
  std::vector<Observation> values;
  /// The number that are known only to lie in an interval.
  double censored = 0;
  /// Of the data.
  std::set<std::string> variables;

  [[nodiscard]] double count() const;
  /// `116 values of 'Y'`.
  [[nodiscard]] std::string description() const;
};

/// Ascending, with the weights of equal values added up.
std::vector<Observation> tally(std::vector<Observation> values);

/// Of two tallies, to rounding. With `ignores_kind`, a probability and a density count as the same.
bool are_same(std::span<const Observation> first, std::span<const Observation> second,
              bool ignores_kind = false);

struct Transformation {
  /// `the logarithm`.
  std::string name;
  double log_jacobian = 0;
};

/// Finds a familiar function that takes one tally to another, to within `tolerance` of the image's range.
std::optional<Transformation> find_transformation(std::span<const Observation> source,
                                                  std::span<const Observation> image, double tolerance);

}  // namespace jrjc::priors
