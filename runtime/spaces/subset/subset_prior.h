#pragma once

#include <cstddef>
#include <optional>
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
  /// Whether each is in every member, and whether it is in none.
  std::vector<char> is_forced, is_barred;
  /// Among the free candidates: those that each requires, and those that require it.
  std::vector<std::vector<Candidate>> parents, children;
  /// These count candidates, the forced ones too.
  std::size_t min_size = 0, max_size = 0;
  /// What the program is given of a candidate are its entries: the `positions`, from 0, that start at its
  /// element of `first_entry`. That has one more element, for the end.
  std::vector<std::size_t> positions, first_entry;
  /// Whether the manifest gave the positions.
  bool is_grouped = false;

  /// The log prior of an allowed subset is `by_size` of its size plus the `log_odds` of its candidates.
  std::vector<double> by_size, log_odds;
  /// As in SpaceRecord. Without the first, `by_size` lacks a constant.
  std::vector<double> size_probabilities, inclusion_probabilities;
  /// As in SubsetRecord.
  std::vector<double> matched_log_odds;

  [[nodiscard]] std::size_t candidates() const { return names.size(); }
  [[nodiscard]] std::span<const std::size_t> positions_of(Candidate candidate) const {
    return std::span(positions).subspan(first_entry[candidate],
                                        first_entry[candidate + 1] - first_entry[candidate]);
  }
  [[nodiscard]] std::size_t entries(std::span<const Candidate> chosen) const;
  [[nodiscard]] bool is_free(Candidate candidate) const {
    return is_forced[candidate] == 0 && is_barred[candidate] == 0;
  }
  [[nodiscard]] bool has_requirements() const;
  /// `site`, or `site.2` for the second of its several entries.
  [[nodiscard]] std::string entry_name(Candidate candidate, std::size_t entry) const;
  /// `chosen` is ascending.
  [[nodiscard]] bool allows(std::span<const Candidate> chosen) const;
  [[nodiscard]] double log_probability(std::span<const Candidate> chosen) const;
};

/// Reads the fields `candidates`, `always`, `requires`, `max_size` and `prior`.
SubsetPrior read_subset_prior(const JsonNode& family);

// Sums over the allowed subsets with up to `most` free candidates, of the product of their candidates' odds.
// All are logs, and there are none if they are too much work.

/// For each number of free candidates.
std::optional<std::vector<double>> sum_by_size(const SubsetPrior& prior, std::size_t most);

/// For each free candidate: over the subsets that have it, and over those that lack it but have all it
/// requires.
struct CandidateSums {
  std::vector<double> having, admitting;
};
/// Each subset is also weighted by the element of `log_weights` for its number of free candidates. Call it
/// only if `sum_by_size` succeeds for that many.
std::optional<CandidateSums> sum_by_candidate(const SubsetPrior& prior,
                                              const std::vector<double>& log_weights);

}  // namespace jrjc::family
