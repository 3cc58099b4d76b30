#pragma once

#include <cstdint>

namespace jrjc {

/// Tells in how many steps of a run a numerical solver failed. A failure rejects its point, so the run leaves
/// out the region in which they happen.
class SolverFailures {
 public:
  /// For whatever runs a solver. It counts towards the step that this thread is in.
  static void note();

  /// Runs one step on this thread.
  template <class Step>
  auto watch(const Step& step) {
    struct Tally {
      SolverFailures& failures;
      std::uint64_t before = noted();
      ~Tally() {
        ++failures.steps_;
        failures.failed_steps_ += noted() != before ? 1 : 0;
      }
    } const tally{*this};
    return step();
  }

  /// In over 1% of the steps. Fewer are the far ends of trajectories, where there is no mass to lose.
  [[nodiscard]] bool are_frequent() const { return 100 * failed_steps_ > steps_; }

 private:
  static std::uint64_t noted();

  std::int64_t steps_ = 0;
  std::int64_t failed_steps_ = 0;
};

}  // namespace jrjc
