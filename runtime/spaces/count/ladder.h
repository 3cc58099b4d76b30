#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/jumps/move_set.h"
#include "runtime/spaces/count/count_family.h"

namespace jrjc::family {

/// One chain's pilots of the smallest sizes, which give their evidences and the fits for long jumps. It
/// climbs with short pilots until the mass has long run out or the fits fail, and then repeats those that
/// hold mass.
class Ladder {
 public:
  /// Both must outlive it.
  Ladder(const CountFamily& family, Sizes& sizes);

  void advance(Random& random);
  [[nodiscard]] bool done() const { return moves_ != nullptr; }
  /// From 0 to below 1.
  [[nodiscard]] double progress() const;

  // The rest is for a ladder that is done.

  [[nodiscard]] bool has(std::size_t size) const { return size - family_->least < pilots_.size(); }
  [[nodiscard]] std::size_t rungs() const { return pilots_.size(); }
  [[nodiscard]] EvidenceRun& pilot(std::size_t size) { return pilots_[size - family_->least]; }
  /// A long jump from a size that it has. The destination is a size.
  void propose(std::size_t size, std::span<const double> point, Random& random, Jump& jump);
  /// Those that can be trusted.
  [[nodiscard]] std::vector<EvidenceRecord> evidences() const;

  void transfer(Archive& archive);

 private:
  void add_pilot();
  [[nodiscard]] bool is_trusted(const EvidenceRun& pilot) const;
  [[nodiscard]] bool should_climb() const;
  [[nodiscard]] std::vector<double> probabilities() const;
  void finish();

  const CountFamily* family_;
  Sizes* sizes_;
  std::size_t most_rungs_ = 0;
  std::vector<EvidenceRun> pilots_;
  bool climbing_ = true;
  /// Once it has climbed: the rung that is being repeated, and the effort that each deserves.
  std::size_t repeated_ = 0;
  std::vector<std::int64_t> efforts_;
  std::unique_ptr<MoveSet> moves_;
};

}  // namespace jrjc::family
