#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/spaces/family/compiled_family.h"
#include "runtime/spaces/subset/subset_prior.h"

namespace jrjc::family {

/// Where one unconstrained coordinate lies in the point of any member.
struct Place {
  std::size_t base = 0;
  std::size_t per_size = 0;
  std::size_t per_rank = 0;
  bool is_constrained = false;
  bool may_have_steps = false;

  /// `size` counts the member's entries, and `rank` is the position of one among them.
  [[nodiscard]] std::size_t at(std::size_t size, std::size_t rank = 0) const {
    return base + size * per_size + rank * per_rank;
  }
};

/// Immutable, and shared by the chains.
struct SubsetFamily : CompiledFamily {
  SubsetPrior prior;
  /// The coordinates that every member has, and those that each of its entries brings.
  std::vector<Place> shared, slots;
  /// For each of the program's variables that is `per_candidate`, the axis of its shape that has them.
  std::vector<std::optional<std::size_t>> candidate_axes;
  /// Whether a candidate whose coordinates are zero has a value of zero, which suggests that it is then as
  /// good as absent.
  bool vanishes_at_zero = false;
  /// The largest size at which the program may be run, which can be a little past the prior's.
  std::size_t largest_runnable = 0;
  /// Whether the search for peaks has every cross term.
  bool is_searched_whole = true;
  /// A member that the program accepts.
  std::vector<Candidate> fallback;

  [[nodiscard]] std::size_t dimension(std::size_t entries) const {
    return shared.size() + entries * slots.size();
  }
  /// The slots of a candidate: those of each of its entries in turn.
  [[nodiscard]] std::size_t width(Candidate candidate) const {
    return prior.positions_of(candidate).size() * slots.size();
  }
  /// Fills in `member`, and returns its indices.
  const std::vector<std::int64_t>& write_member(std::span<const Candidate> chosen, Member& member) const;
};

/// An evaluator with the member that it stands at, and a state there.
class Subset {
 public:
  /// `family` must outlive it.
  explicit Subset(const SubsetFamily& family);

  /// Goes to the member that `chosen` has become, and sizes the point. Returns false if the program rejects
  /// it.
  bool select();
  /// The part of that which finds the coordinates.
  void arrange() { indices_ = family_->write_member(chosen, member_); }
  /// Takes the coordinates that `other` has too, and sets the rest to zero.
  void copy_point(const Subset& other);
  [[nodiscard]] const Member& member() const { return member_; }
  /// What the program has as the size.
  [[nodiscard]] std::size_t entries() const { return indices_.size(); }

  [[nodiscard]] std::size_t shared_at(std::size_t index) const {
    return family_->shared[index].at(entries());
  }
  /// Of a candidate that is chosen.
  [[nodiscard]] std::size_t slot_at(Candidate candidate, std::size_t slot) const;

  /// Ascending.
  std::vector<Candidate> chosen;
  std::unique_ptr<Evaluator> evaluator;
  State state;

 private:
  const SubsetFamily* family_;
  Member member_;
  std::vector<std::int64_t> indices_;
};

/// The bit mask of the candidates, or a hash where there are too many for that.
std::int64_t subset_id(const SubsetPrior& prior, std::span<const Candidate> chosen);
std::string subset_name(const SubsetPrior& prior, std::span<const Candidate> chosen);
std::shared_ptr<const DrawLayout> subset_layout(const SubsetFamily& family, std::span<const Candidate> chosen,
                                                const Evaluator& evaluator);

inline constexpr std::size_t most_masked_candidates = 62;

std::unique_ptr<Sampler> make_subset_sampler(std::shared_ptr<const SubsetFamily> family);

}  // namespace jrjc::family
