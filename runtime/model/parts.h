#pragma once

// A density's prior, likelihood, Jacobian and pointwise terms, each compiled when it is first wanted.

#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "compiler/terms/classify.h"
#include "runtime/data/data_set.h"
#include "runtime/model/compile_model.h"
#include "runtime/model/pointwise_evaluator.h"

namespace jrjc {

/// Throws InputError if a name is not in the data block of any of the programs.
TermHints hints_of(std::span<const std::string> observed, std::span<const CheckedProgram* const> programs);

/// Shared by threads.
class ModelParts {
 public:
  ModelParts(std::shared_ptr<const CheckedProgram> program, DataSet data, ModelOptions options,
             std::span<const std::string> observed);

  [[nodiscard]] const Model& of_role(TermRole role) const;
  [[nodiscard]] const Model& pointwise() const;
  [[nodiscard]] const Model& weighted(std::size_t count) const;

 private:
  using Derive = std::function<std::shared_ptr<const CheckedProgram>(const DensityTerms&)>;
  const Model& compiled(const std::string& key, const ModelOptions& options, const Derive& derive) const;

  std::shared_ptr<const CheckedProgram> program_;
  DataSet data_;
  ModelOptions options_;
  TermHints hints_;

  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_ptr<const Model>> models_;
};

/// The parts, with the working memory of one thread.
class PartEvaluator {
 public:
  explicit PartEvaluator(std::shared_ptr<const ModelParts> parts) : parts_(std::move(parts)) {}

  Evaluator& of_role(TermRole role);
  /// Throws InputError if the likelihood rejects the point.
  std::span<const double> pointwise(std::span<const double> point);
  /// `weights` has one element for each pointwise term.
  double weighted_likelihood(std::span<const double> point, std::span<const double> weights,
                             std::span<double> gradient);

 private:
  std::shared_ptr<const ModelParts> parts_;
  std::map<TermRole, std::unique_ptr<Evaluator>> roles_;
  std::optional<PointwiseEvaluator> pointwise_;
  std::unique_ptr<Evaluator> weighted_;
};

}  // namespace jrjc
