#pragma once

// The values to which a likelihood gives a distribution, and when two sets of them are the same.

#include <functional>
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
  /// Negative for a sum of others that is taken as given.
  double weight = 1;

  auto operator<=>(const Observation&) const = default;
};

struct Transformation {
  /// `the logarithm`.
  std::string name;
  double log_jacobian = 0;
  std::function<double(double)> inverse = [](double value) { return value; };
  bool is_increasing = true;
};

/// The limits that censored observations are known to lie above, and below.
struct Censoring {
  std::vector<Observation> above, below;

  [[nodiscard]] double count() const;
  [[nodiscard]] Censoring undone(const Transformation& transformation) const;
  /// To the digits that a transformation outside the program may have kept.
  [[nodiscard]] bool is_like(const Censoring& other) const;
};

/// Observations in their order.
struct Sequence {
  std::vector<double> values;
  /// Of a table: its first size.
  std::size_t rows = 0;

  bool operator==(const Sequence&) const = default;
};

struct Observations {
  std::vector<Observation> values;
  Censoring censored;
  /// What the program does to `values` before it gives them a density, as it may to the limits too.
  Transformation transformation;
  /// Of the data.
  std::set<std::string> variables;
  /// Each of those, if they are described whole. Otherwise the values as the program meets them.
  std::vector<Sequence> sequences;
  /// Whether the user has named the variables.
  bool are_named = false;

  [[nodiscard]] double count() const;
  /// `116 values of 'Y'`.
  [[nodiscard]] std::string description() const;
};

/// Ascending, with the weights of equal values added up.
std::vector<Observation> tally(std::vector<Observation> values);
/// Each with a density and a weight of one.
std::vector<Observation> tally(std::span<const double> values);

/// Of two tallies, to rounding. With `ignores_kind`, a probability and a density count as the same.
bool are_same(std::span<const Observation> first, std::span<const Observation> second,
              bool ignores_kind = false);

/// Finds a familiar function that takes one tally to another. If it was applied outside the program, the
/// image may have been rounded.
std::optional<Transformation> find_transformation(std::span<const Observation> source,
                                                  std::span<const Observation> image, bool is_outside);

}  // namespace jrjc::priors
