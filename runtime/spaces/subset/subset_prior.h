#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "runtime/manifest/json_node.h"

namespace jrjc::family {

/// Candidates count from 0.
using Candidate = std::size_t;

/// The candidates of a subset family, which subsets of them are allowed, and their prior probabilities.
struct SubsetPrior {
  /// Numbers from 1, where the manifest gives only a count.
  std::vector<std::string> names;
  /// Ascending, and in every member.
  std::vector<Candidate> always;
  std::vector<char> is_forced;
  /// Among the free candidates: those that each requires, and those that require it.
  std::vector<std::vector<Candidate>> parents, children;
  std::size_t max_size = 0;

  /// The log prior of an allowed subset is `by_size` of its size plus the `log_odds` of its candidates.
  std::vector<double> by_size, log_odds;
  /// As in SpaceRecord. Without the first, `by_size` lacks a constant.
  std::vector<double> size_probabilities, inclusion_probabilities;

  [[nodiscard]] std::size_t candidates() const { return names.size(); }
  /// `chosen` is ascending.
  [[nodiscard]] bool allows(std::span<const Candidate> chosen) const;
  [[nodiscard]] double log_probability(std::span<const Candidate> chosen) const;
};

/// Reads the fields `candidates`, `always`, `requires`, `max_size` and `prior`.
SubsetPrior read_subset_prior(const JsonNode& family);

/// Completes `by_size`, given up to a constant, and fills `size_probabilities`.
void normalise(SubsetPrior& prior, std::size_t largest_probable_size);

}  // namespace jrjc::family
