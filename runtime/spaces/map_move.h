#pragma once

// A `map` transition: the user writes the draws and both maps on the constrained scale, and the compiler's
// gradients give the Jacobian. It serves between two listed models, or between members of one family.

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/jumps/transition.h"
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
    /// See map_source.h. The first is null if nothing is drawn.
    std::shared_ptr<const Model> drawing, mapping;
    std::size_t draws = 0;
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
    std::unique_ptr<Evaluator> constraints, drawing, mapping;
    /// The parameters and then the draws, with their offsets in `state`.
    std::vector<Variable> slots;
    std::size_t parameter_values = 0;
    std::vector<double> state;
    /// For the mapping program.
    Member member;
    std::vector<double> point, gradient;
  };

  enum class Outcome : std::uint8_t { Proposed, OutOfRange, NotUndone };

  bool select_end(End& end, const Member& member);
  Outcome attempt(End& source, End& destination, std::span<const double> point, Random& random,
                  Proposal& proposal);
  bool draw(End& source, std::span<const double> point, Random& random);
  /// Maps the source's state, and returns the destination's state and then the log density of the draws.
  std::span<const double> apply(End& source);
  /// Of the last `apply` at the source.
  double log_jacobian(End& source, const End& destination);
  void validate_direction(End& source, End& destination);
  [[nodiscard]] static std::string describe(const End& end, std::span<const double> state);

  std::shared_ptr<const CompiledMap> map_;
  std::array<End, 2> ends_;
  std::vector<double> drawn_, jacobian_;
  std::vector<FreeDirection> rows_, columns_;
  /// Whether reasons are wanted, and why the last attempt was out of range.
  bool explaining_ = false;
  std::string reason_;
  bool failed_round_trip_ = false;
};

}  // namespace jrjc
