#pragma once

// A `map` transition: the user writes the draws and both maps on the constrained scale, and the compiler's
// pullbacks give the Jacobian. It serves between two listed models, or between members of one family.

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/jumps/transition.h"
#include "runtime/model/map_evaluator.h"
#include "runtime/spaces/bound_model.h"
#include "runtime/spaces/free_directions.h"

namespace jrjc {

/// Immutable, and shared by the chains.
struct CompiledMap {
  /// An end of the transition, with the direction that leaves it.
  struct End {
    /// Of the direction in the manifest.
    std::string where;
    /// The model's parameters with nothing but the Jacobian of their constraints.
    std::shared_ptr<const Model> constraints;
    MapCode code;
    /// Parameters that the direction leaves as they are, and that so need no part in the Jacobian.
    std::vector<std::string> unchanged;
  };

  /// `from`, then `to`.
  std::array<End, 2> ends;
};

/// Reads the fields `functions`, `data`, `forward` and `reverse`. Of the models, it uses the program, the
/// data, and the names, types and ranks of the parameters. For a family they are the same model, and its
/// `member_variables`, which are integers, have the source's values in the user's code. Adds fingerprints and
/// files to `space`.
std::shared_ptr<const CompiledMap> compile_map(const JsonNode& transition, const TargetSpec& target,
                                               const BoundModel& from, const BoundModel& to,
                                               const std::vector<std::string>& member_variables,
                                               const SpaceOptions& options, Space& space);

/// One chain's working memory for a map.
class MapTransition final : public Transition {
 public:
  explicit MapTransition(std::shared_ptr<const CompiledMap> map);

  /// Says which members are at the transition's `from` and `to` ends; both are empty for listed models. It
  /// must be called before `propose`. Returns false if a program rejects them.
  bool select(const Member& from, const Member& to);

  /// A proposal that the opposite direction does not undo counts as out of range, which keeps the chain
  /// exact.
  bool propose(Direction direction, std::span<const double> point, Random& random,
               Proposal& proposal) override;
  void report(std::vector<Warning>& warnings) const override;
  void transfer(Archive& archive) override { archive(failed_round_trip_); }

  /// Tries both directions at random states. Throws InputError, showing the state, unless the dimensions
  /// match, each direction undoes the other, and their Jacobians are reciprocal.
  void validate();

 private:
  struct End {
    const CompiledMap::End* compiled = nullptr;
    std::unique_ptr<Evaluator> constraints;
    std::unique_ptr<MapEvaluator> mapping;
    /// The parameters and then the draws, with their offsets in `state`.
    std::vector<Variable> slots;
    std::vector<double> state;
    /// What the opposite direction makes of the state's image.
    std::vector<double> returned;
  };

  enum class Outcome : std::uint8_t { Proposed, OutOfRange, NotUndone };

  Outcome attempt(End& source, End& destination, std::span<const double> point, Random& random,
                  Proposal& proposal);
  Outcome rejected_at(End& end);
  /// Of the map from the source's state to the destination's.
  double log_jacobian(End& source, const End& destination);
  void validate_direction(End& source, End& destination);
  [[nodiscard]] static std::string describe(const End& end, std::span<const double> state);

  std::shared_ptr<const CompiledMap> map_;
  std::array<End, 2> ends_;
  std::vector<double> jacobian_;
  std::vector<FreeDirection> rows_, columns_;
  /// Whether reasons are wanted, and why the last attempt was out of range.
  bool explaining_ = false;
  std::string reason_;
  bool failed_round_trip_ = false;
};

}  // namespace jrjc
