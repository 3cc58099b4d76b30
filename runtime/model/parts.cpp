#include "runtime/model/parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compiler/terms/pointwise.h"
#include "compiler/terms/select_terms.h"
#include "compiler/terms/trees.h"
#include "jrjc/error.h"
#include "support/names.h"
#include "support/threads.h"

namespace jrjc {

TermHints hints_of(std::span<const std::string> observed, std::span<const CheckedProgram* const> programs) {
  for (const std::string& name : observed) {
    const auto declares = [&](const CheckedProgram* each) {
      return std::ranges::count(data_names(*each), name) > 0;
    };
    if (std::ranges::none_of(programs, declares))
      throw InputError(fmt::format("--observed {}: no data block declares it", printable(name)));
  }
  return {.observed = {observed.begin(), observed.end()}, .are_complete = !observed.empty()};
}

ModelParts::ModelParts(std::shared_ptr<const CheckedProgram> program, DataSet data, ModelOptions options,
                       std::span<const std::string> observed)
    : program_(std::move(program)),
      data_(std::move(data)),
      options_(std::move(options)),
      hints_(hints_of(observed, std::array{program_.get()})) {
  options_.draws = options_.unconstrain = options_.jacobian = false;
}

const Model& ModelParts::compiled(const std::string& key, const ModelOptions& options,
                                  const Derive& derive) const {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const Model>& model = models_[key];
  if (!model)
    model = on_ample_stack(
        [&] { return compile_model(*derive(DensityTerms(program_, hints_)), data_, options); });
  return *model;
}

const Model& ModelParts::of_role(TermRole role) const {
  ModelOptions options = options_;
  options.jacobian = role == TermRole::Jacobian;
  return compiled(fmt::format("role {}", static_cast<int>(role)), options,
                  [role](const DensityTerms& density) { return program_of_role(density, role); });
}

const Model& ModelParts::pointwise() const {
  ModelOptions options = options_;
  options.value = options.draws = true;
  options.gradient = false;
  options.member_variables = {pointwise_capacity};
  return compiled("pointwise", options, [](const DensityTerms& density) {
    const auto is_likelihood = [](const Term& term) { return term.role == TermRole::Likelihood; };
    return trees::with_tree(density.program, pointwise_tree(density, is_likelihood), "pointwise");
  });
}

const Model& ModelParts::weighted(std::size_t count) const {
  ModelOptions options = options_;
  options.value = false;
  return compiled(fmt::format("{} weights", count), options,
                  [count](const DensityTerms& density) { return weighted_likelihood(density, count); });
}

Evaluator& PartEvaluator::of_role(TermRole role) {
  std::unique_ptr<Evaluator>& evaluator = roles_[role];
  if (!evaluator) evaluator = parts_->of_role(role).make_evaluator();
  return *evaluator;
}

std::span<const double> PartEvaluator::pointwise(std::span<const double> point) {
  if (!pointwise_) pointwise_.emplace(parts_->pointwise(), Member());
  if (!pointwise_->evaluate(point)) throw InputError(pointwise_->evaluator().last_rejection());
  return pointwise_->values();
}

double PartEvaluator::weighted_likelihood(std::span<const double> point, std::span<const double> weights,
                                          std::span<double> gradient) {
  std::vector<double> both(point.begin(), point.end());
  both.insert(both.end(), weights.begin(), weights.end());
  if (!weighted_ || weighted_->dimension() != both.size())
    weighted_ = parts_->weighted(weights.size()).make_evaluator();
  std::vector<double> partials(both.size());
  const double value = weighted_->log_density_gradient(both, partials);
  std::ranges::copy(std::span(partials).first(point.size()), gradient.begin());
  return value;
}

}  // namespace jrjc
