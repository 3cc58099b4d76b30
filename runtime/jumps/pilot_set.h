#pragma once

#include <functional>
#include <span>
#include <vector>

#include "runtime/evidence/evidence_run.h"
#include "runtime/jumps/space_chain.h"
#include "support/categorical.h"

namespace jrjc {

/// One chain's pilot runs in the first of some numbered models, which give their evidences and what is needed
/// to jump among them. Unless they are few, each is screened with a short run, and those that hold mass get a
/// long one.
class PilotSet {
 public:
  struct Models {
    /// Of those that may have a run. It must outlive the set.
    std::span<const ModelPrior> priors;
    /// The length of a long run.
    std::int64_t warmup = 0;
    /// Of the mean of four chains' long runs. Zero leaves it to chance.
    double target_mcse = 0;
    std::function<EvidenceRun(std::size_t model)> make_run;
    std::function<State(std::size_t model, Random&)> start;
    /// Whether the next model is worth screening, given the runs so far.
    std::function<bool()> screens_next;
    /// The share of `warmup` that a screened model gets, given what its mass would earn it.
    std::function<double(const EvidenceRun&, double earned)> share;
  };

  explicit PilotSet(Models models);

  /// The stage of warm-up that makes the runs. The set must then stay where it is.
  Stage stage();
  [[nodiscard]] bool done() const { return done_; }

  [[nodiscard]] std::span<const EvidenceRun> runs() const { return runs_; }
  [[nodiscard]] LearnedPosterior& posterior(std::size_t model) { return runs_[model].pilot.posterior; }
  /// Among the models that have a run. One whose evidence is unknown counts as much as the best.
  [[nodiscard]] std::vector<double> probabilities() const;

  /// An automatic jump, once the set is done. It proposes a model by its estimated probability: the current
  /// one too, so that with good fits a jump is an independent draw. Half the time it whitens the point with
  /// one fit, pads or cuts it with standard normals, and colours it with the other (Green 2003), which keeps
  /// what two similar models share. Otherwise it draws afresh.
  void propose(const ModelState& at, Random& random, Jump& jump);

  void transfer(Archive& archive);

 private:
  double advance(Random& random);
  void allot_lengths();
  void finish();

  Models models_;
  std::int64_t first_length_;
  std::vector<EvidenceRun> runs_;
  /// The run that is at work.
  std::size_t current_ = 0;
  /// Once all are screened: the length that each deserves.
  bool screened_ = false;
  std::vector<std::int64_t> lengths_;
  bool done_ = false;

  Categorical destinations_;
  std::vector<double> standard_;
};

}  // namespace jrjc
