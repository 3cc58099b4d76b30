#pragma once

// A model's log likelihood, observation by observation: its `log_lik` if it has one, and otherwise the terms
// that the compiler finds.

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "compiler/terms/classify.h"
#include "runtime/model/pointwise_evaluator.h"
#include "runtime/spaces/bound_model.h"

namespace jrjc::loo {

/// The code for one program and its data, which the members of a family share. So do threads.
class LikelihoodCode {
 public:
  /// `example` has the program and names the member variables, and `options` must outlive it. Throws a
  /// located InputError if the program has no `log_lik`, and its terms are not one for each observation.
  LikelihoodCode(const SpaceModel& example, const SpaceOptions& options);

 private:
  friend class Likelihood;

  void find_terms();
  [[nodiscard]] ModelOptions compilation() const;
  [[nodiscard]] std::shared_ptr<const Model> compile_terms(TermRole role) const;
  [[nodiscard]] const Model& weighted(std::size_t count) const;

  std::shared_ptr<const BoundModel> bound_;
  const SpaceOptions* options_;
  std::vector<std::string> member_variables_;
  bool has_log_lik_ = false;
  /// Those that are free of parameters and no density have the role Constant, if they are part of the
  /// likelihood.
  std::optional<DensityTerms> density_;
  /// Null if there are no such terms.
  std::shared_ptr<const Model> terms_, constants_;

  mutable std::mutex mutex_;
  mutable std::map<std::size_t, std::shared_ptr<const Model>> weighted_;
};

/// What must be added to the log likelihoods for them to be whole.
struct Constants {
  /// One for each observation, or none.
  std::vector<double> each;
  /// What cannot be shared out among them.
  double total = 0;
};

/// With the working memory of one thread.
class Likelihood {
 public:
  /// `code` must outlive it. `point` is a draw of the model.
  Likelihood(const LikelihoodCode& code, const SpaceModel& model, std::span<const double> point);

  [[nodiscard]] std::size_t observations() const { return observations_; }
  /// How many observations each statement or loop gives, in turn. Empty for `log_lik`.
  [[nodiscard]] const std::vector<std::size_t>& statements() const { return statements_; }
  [[nodiscard]] bool is_log_lik() const { return code_->has_log_lik_; }
  /// Whether a gradient of `one` takes two evaluations for each coordinate.
  [[nodiscard]] bool needs_differences() const { return !terms_; }
  [[nodiscard]] Constants constants(std::span<const double> point) const;

  /// They last until the next call. Throws InputError if the point is rejected, or their number changes.
  std::span<const double> all(std::span<const double> point);
  /// Of one observation, with its gradient unless that is empty. It is not finite where the point is
  /// rejected.
  double one(std::size_t observation, std::span<const double> point, std::span<double> gradient = {});

 private:
  std::span<const double> log_lik(std::span<const double> point);

  const LikelihoodCode* code_;
  SpaceModel model_;
  /// The model's own, for `log_lik`.
  std::unique_ptr<Evaluator> evaluator_;
  std::vector<double> draw_;
  /// Beside a `log_lik`, it is there only if it gives the same values.
  std::optional<PointwiseEvaluator> terms_;
  std::unique_ptr<Evaluator> weighted_;
  std::vector<double> weighted_point_, weighted_gradient_;
  std::size_t observations_ = 0;
  std::vector<std::size_t> statements_;
};

}  // namespace jrjc::loo
