#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/evidence/evidence_run.h"
#include "runtime/jumps/transition.h"

namespace jrjc {

/// A jump between listed models, proposed but not yet decided.
struct Jump {
  /// Which move it counts for. Empty for a step that stays within the model.
  std::optional<std::size_t> move;
  std::size_t destination = 0;
  /// The log probabilities of choosing this move here, and its reverse at the destination.
  double log_selection = 0;
  double log_reverse_selection = 0;
  Proposal proposal;
};

/// How one chain moves among listed models.
class MoveSet {
 public:
  virtual ~MoveSet() = default;

  [[nodiscard]] virtual std::vector<std::string> move_names() const = 0;

  /// Takes the finished pilots, which must stay where they are, and the models' estimated probabilities.
  virtual void learn(std::span<EvidenceRun> pilots, std::span<const double> probabilities) = 0;
  /// Tries less often the moves that were accepted less often than `target`.
  virtual void reweight(std::span<const MoveTally> /*tallies*/, double /*target*/) {}

  /// Returns false if the proposal is out of range.
  virtual bool propose(std::size_t model, std::span<const double> point, Random& random, Jump& jump) = 0;

  virtual void report(std::vector<Warning>& /*warnings*/) const {}
  /// Saves or loads what `learn` does not give back.
  virtual void transfer(Archive& /*archive*/) {}
};

/// Proposes a model by its estimated probability, and a point there by Transport. Moves are counted by their
/// destination, and named `*->NAME/auto`.
std::unique_ptr<MoveSet> automatic_moves(std::vector<std::string> model_names);

struct DeclaredPair {
  std::size_t from = 0;
  std::size_t to = 0;
  std::string forward_name, reverse_name;
  std::unique_ptr<Transition> transition;
};

/// Chooses among the moves that leave the current model. Every model has one.
std::unique_ptr<MoveSet> declared_moves(std::size_t models, std::vector<DeclaredPair> pairs);

}  // namespace jrjc
