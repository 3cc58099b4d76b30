#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/spaces/subset/expansion.h"
#include "support/categorical.h"

namespace jrjc::family {

/// An add, a drop or a swap.
struct Flip {
  enum class Kind : std::uint8_t { Add, Drop, Swap };

  Kind kind = Kind::Add;
  Candidate out = Marginal::nobody;
  Candidate in = Marginal::nobody;
  /// The log probabilities of choosing it, and of choosing its reverse afterwards.
  double log_selection = 0;
  double log_reverse_selection = 0;
  /// What it adds to the log prior.
  double prior_gain = 0;
};

/// Chooses flips from a subset: a candidate to add by its learned odds of inclusion (Griffin, Latuszynski and
/// Steel 2021), and one to drop evenly.
class Flips {
 public:
  /// `prior` must outlive it.
  explicit Flips(const SubsetPrior& prior) : prior_(&prior), is_chosen_(prior.is_forced) {}

  /// Takes a guess at each candidate's probability of inclusion.
  void learn(std::span<const double> inclusion);

  void stand_at(std::span<const Candidate> chosen);
  [[nodiscard]] bool has(Candidate candidate) const { return is_chosen_[candidate] != 0; }
  /// Returns false if what was drawn leads to no other allowed subset.
  bool draw(Random& random, Flip& flip) const;
  void apply(const Flip& flip);
  /// Ascending.
  void write_chosen(std::vector<Candidate>& chosen) const;

 private:
  const SubsetPrior* prior_;
  Categorical newcomers_;
  /// Of the numbers from 0.
  std::vector<double> logs_;
  std::vector<char> is_chosen_;
  /// The chosen candidates that are not forced.
  std::vector<Candidate> free_;
};

}  // namespace jrjc::family
