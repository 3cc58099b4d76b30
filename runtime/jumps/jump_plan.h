#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/jumps/acceptance.h"

namespace jrjc {

/// Moves whose attempts are planned together. The space chooses among them at each attempt.
struct MoveKind {
  std::vector<std::string> names;
  /// In each iteration, until the first adaptation window ends. A fraction is a probability, and should stay
  /// one where jumps may all be accepted: a fixed number of those could bring every draw back to the same
  /// model.
  double attempts = 0;
  /// Each further run of this many attempts has a step within a model of its own.
  double attempts_per_step = std::numeric_limits<double>::infinity();
  /// Whether the attempts of an iteration may cost no more than about one step within a model.
  bool is_bound_by_step = false;

  /// If the moves are pairs that are chosen by weight, the evaluations that an attempt at each pair costs.
  /// Move 2i and its reverse 2i + 1 are pair i. Only a space's first kind may have them.
  std::vector<double> costs;
  /// A pair gains nothing in weight by being accepted more often than this. Zero keeps the weights equal.
  double target_accept = 0;
};

/// What a space needs of one kind of move for successive draws to be about independent.
struct JumpDemand {
  /// Accepted jumps in each iteration.
  double jumps = 0;
  double fewest_attempts = 0;
  double most_attempts = 0;
};

struct Attempt {
  /// Among the names of its kind. Empty for a proposal that stays within the model.
  std::optional<std::size_t> move;
  JumpDecision decision;
};

/// How many jumps of each kind an iteration attempts, and with what weights, from what became of earlier
/// ones.
class JumpPlan {
 public:
  explicit JumpPlan(std::vector<MoveKind> kinds);

  [[nodiscard]] std::size_t kinds() const { return kinds_.size(); }
  [[nodiscard]] double attempts(std::size_t kind) const { return kinds_[kind].attempts; }
  /// The steps within a model among which an iteration's attempts are shared.
  [[nodiscard]] double rounds() const;
  [[nodiscard]] std::span<const double> weights() const { return weights_; }

  void count(std::size_t kind, const Attempt& attempt);
  // These two cover the attempts since the last update.
  /// For each kind, the share that changed the model. It is never zero.
  [[nodiscard]] std::vector<double> rates() const;
  /// Of the kinds that are attempted at all.
  [[nodiscard]] std::vector<MoveCounts> counts() const;

  /// Plans again. `step_cost` is the mean number of evaluations in a step within a model.
  void update(std::span<const JumpDemand> demands, double step_cost);

  void transfer(Archive& archive);

 private:
  struct Tally {
    std::int64_t attempts = 0;
    std::int64_t accepts = 0;
    std::int64_t invalid = 0;
    double probability_sum = 0;
  };

  /// Returns the mean cost of an attempt.
  double update_weights();

  std::vector<MoveKind> kinds_;
  /// For each kind: one for each move, and then one for what stayed within the model.
  std::vector<std::vector<Tally>> tallies_;
  std::vector<double> weights_;
};

}  // namespace jrjc
