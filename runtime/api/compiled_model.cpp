#include "jrjc/compiled_model.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numeric>

#include "compiler/check/library_index.h"
#include "compiler/pipeline/pipeline.h"
#include "jrjc/error.h"
#include "runtime/data/data_set.h"
#include "runtime/draws/columns.h"
#include "runtime/model/batch.h"
#include "runtime/model/compile_model.h"
#include "runtime/model/draw_source.h"
#include "runtime/model/parts.h"
#include "runtime/model/sparse_hessian.h"
#include "support/helper_threads.h"

namespace jrjc {
namespace {

ModelOptions model_options(const CompileOptions& options) {
  return {.value = options.transforms,
          .draws = options.transforms,
          .unconstrain = options.transforms,
          .seed = options.seed,
          .optimize = options.optimize,
          .collapse = options.collapse,
          .cache = options.cache,
          .print = options.on_print,
          .interrupt = options.cancel};
}

[[noreturn]] void refuse_size(std::string_view what, std::size_t given, std::size_t needed) {
  throw InputError(fmt::format("{} has {} values, but the model needs {}", what, given, needed));
}

void require_size(std::string_view what, std::size_t given, std::size_t needed) {
  if (given != needed) refuse_size(what, given, needed);
}

[[noreturn]] void refuse_second_derivatives(Evaluator& evaluator, std::span<const double> point) {
  if (std::isfinite(evaluator.log_density(point)))
    throw InputError("the point is too near the edge of the support for second derivatives");
  throw InputError(evaluator.explain_rejection(point));
}

/// Runs an evaluation with the workspace's helpers. Most have none, and some evaluations take only
/// nanoseconds.
template <class Evaluation>
auto helped_by(const std::shared_ptr<HelperThreads>& helpers, const Evaluation& evaluation) {
  if (!helpers) return evaluation();
  const HelperThreads::Scope scope(helpers.get());
  return evaluation();
}

bool needs_no_scope(const std::shared_ptr<HelperThreads>& helpers) {
  return !helpers && FloatEnvironment::current().is_default();
}

template <class... Spans>
[[gnu::noinline]] double in_scopes(const std::shared_ptr<HelperThreads>& helpers, Density& density,
                                   double (Density::*evaluate)(Spans...), Spans... spans) {
  const ArithmeticScope scope;
  return helped_by(helpers, [&] { return (density.*evaluate)(spans...); });
}

CodeForm code_form(Listing listing) {
  if (listing == Listing::Ir) return CodeForm::Ir;
  return listing == Listing::Llvm ? CodeForm::Llvm : CodeForm::Assembly;
}

}  // namespace

Workspace::Workspace(std::unique_ptr<Evaluator> evaluator, bool transforms)
    : evaluator_(std::move(evaluator)), transforms_(transforms) {}
Workspace::Workspace(Workspace&&) noexcept = default;
Workspace& Workspace::operator=(Workspace&&) noexcept = default;
Workspace::~Workspace() = default;

void Workspace::require_point(std::size_t size) const {
  require_size("the point", size, evaluator_->dimension());
}

void Workspace::require_transforms() const {
  if (!transforms_) throw InputError("the model was compiled with CompileOptions::transforms off");
}

// In the next two the evaluator checks the sizes, since asking for its dimension would slow a small model.

double Workspace::log_density(std::span<const double> point) {
  if (needs_no_scope(helpers_)) [[likely]]
    return evaluator_->log_density(point);
  return in_scopes(helpers_, *evaluator_, &Density::log_density, point);
}

double Workspace::log_density_gradient(std::span<const double> point, std::span<double> gradient) {
  if (needs_no_scope(helpers_)) [[likely]]
    return evaluator_->log_density_gradient(point, gradient);
  return in_scopes(helpers_, *evaluator_, &Density::log_density_gradient, point, gradient);
}

void Workspace::log_densities(std::span<const double> points, std::span<double> values,
                              std::span<double> gradients) {
  const ArithmeticScope scope;
  require_size("the list of points", points.size(), values.size() * evaluator_->dimension());
  if (!gradients.empty()) require_size("the list of gradients", gradients.size(), points.size());
  helped_by(helpers_, [&] { evaluate(*evaluator_, {points, values, gradients}); });
}

std::string Workspace::explain_rejection(std::span<const double> point) {
  const ArithmeticScope scope;
  require_point(point.size());
  return evaluator_->explain_rejection(point);
}

void Workspace::hessian_product(std::span<const double> point, std::span<const double> direction,
                                std::span<double> product) {
  const ArithmeticScope scope;
  require_point(point.size());
  require_size("the direction", direction.size(), point.size());
  require_size("the product", product.size(), point.size());
  const HelperThreads::Scope helped(helpers_.get());
  if (!second_derivatives_of(*evaluator_)->hessian_product(point, direction, product))
    refuse_second_derivatives(*evaluator_, point);
}

SparseHessian Workspace::hessian(std::span<const double> point) {
  // Finding them takes several gigabytes.
  constexpr std::size_t most_entries = 100'000'000;
  const ArithmeticScope scope;
  if (!std::isfinite(log_density(point))) refuse_second_derivatives(*evaluator_, point);
  const HelperThreads::Scope helped(helpers_.get());
  SecondDerivatives& derivatives = *second_derivatives_of(*evaluator_);
  std::optional<SparsityPattern> pattern = derivatives.hessian_pattern(point, most_entries);
  if (!pattern && point.size() * point.size() > 2 * most_entries)
    throw InputError("the Hessian is too large to store; its products with directions are not");
  if (!pattern) pattern = SparsityPattern::dense(point.size());
  SparseHessian hessian{.values = std::vector<double>(pattern->rows.size())};
  pattern->for_each([&](std::size_t row, std::size_t column) {
    hessian.rows.push_back(row);
    hessian.columns.push_back(column);
  });
  std::vector<std::size_t> coordinates(point.size());
  std::iota(coordinates.begin(), coordinates.end(), 0);
  if (!ColouredHessian(*pattern, coordinates, point.size()).evaluate(derivatives, point, hessian.values))
    refuse_second_derivatives(*evaluator_, point);
  return hessian;
}

double Workspace::log_part(DensityPart part, std::span<const double> point, std::span<double> gradient) {
  const ArithmeticScope scope;
  require_point(point.size());
  if (!gradient.empty()) require_size("the gradient", gradient.size(), point.size());
  constexpr std::array roles{TermRole::Prior, TermRole::Likelihood, TermRole::Jacobian};
  Evaluator& evaluator = parts_->of_role(roles.at(static_cast<std::size_t>(part)));
  return gradient.empty() ? evaluator.log_density(point) : evaluator.log_density_gradient(point, gradient);
}

std::span<const double> Workspace::pointwise(std::span<const double> point) {
  const ArithmeticScope scope;
  require_point(point.size());
  return parts_->pointwise(point);
}

double Workspace::weighted_likelihood(std::span<const double> point, std::span<const double> weights,
                                      std::span<double> gradient) {
  const ArithmeticScope scope;
  require_size("the list of weights", weights.size(), pointwise(point).size());
  require_size("the gradient", gradient.size(), point.size());
  return parts_->weighted_likelihood(point, weights, gradient);
}

void Workspace::write_values(std::span<const double> point, Random* random, std::span<double> values) {
  const ArithmeticScope scope;
  require_transforms();
  require_point(point.size());
  require_size("the draw", values.size(), evaluator_->draw_size());
  if (!evaluator_->write_draw(point, random, values)) throw InputError(evaluator_->last_rejection());
}

void Workspace::constrain(std::span<const double> point, std::span<double> values) {
  write_values(point, nullptr, values);
}

void Workspace::generate(std::span<const double> point, std::uint64_t seed, std::uint64_t stream,
                         std::span<double> values) {
  Random random(seed, stream);
  write_values(point, &random, values);
}

void Workspace::unconstrain(const Data& values, std::span<double> point) {
  const ArithmeticScope scope;
  require_transforms();
  require_point(point.size());
  evaluator_->unconstrain(values.values(), point);
}

void Workspace::unconstrain(std::span<const double> values, std::span<double> point) {
  const ArithmeticScope scope;
  require_transforms();
  require_point(point.size());
  std::size_t parameter_columns = 0;
  for (const Variable& variable : evaluator_->variables()) {
    if (variable.kind == Variable::Kind::Parameter) parameter_columns += variable.size;
  }
  if (values.size() != evaluator_->draw_size())
    require_size("the list of constrained values", values.size(), parameter_columns);
  evaluator_->unconstrain(DrawSource(evaluator_->variables(), values), point);
}

CompiledModel::CompiledModel(const Program& program, const Data& data, const CompileOptions& options)
    : model_(on_ample_stack(
          [&] { return compile_model(*program.checked(), data.values(), model_options(options)); })),
      parts_(std::make_shared<ModelParts>(program.checked(), data.values(), model_options(options),
                                          options.observed)),
      transforms_(options.transforms),
      threads_(options.threads) {
  const ArithmeticScope scope;
  const auto evaluator = model_->make_evaluator();
  dimension_ = evaluator->dimension();
  for (const Variable& variable : evaluator->variables()) {
    variables_.push_back(
        {variable.name, value_kind(variable.kind), variable.type, variable.shape, variable.coordinate_count});
  }
}

std::vector<Column> CompiledModel::columns() const {
  std::vector<Column> columns;
  for (const VariableInfo& variable : variables_) {
    append_columns(variable.name, variable.shape, variable.kind, columns);
  }
  return columns;
}

Workspace CompiledModel::make_workspace() const {
  const ArithmeticScope scope;
  Workspace workspace(model_->make_evaluator(), transforms_);
  workspace.parts_ = std::make_shared<PartEvaluator>(parts_);
  if (threads_ > 1) workspace.helpers_ = std::make_shared<HelperThreads>(threads_ - 1);
  return workspace;
}

void prepare_compiler() {
  const LibraryScope scope;
  check::LibraryIndex::standard();
  prepare_code_generator();
}

std::string list_code(const Program& program, const Data& data, Listing listing,
                      const CompileOptions& options) {
  return on_ample_stack([&] {
    return emit_model(*program.checked(), data.values(), model_options(options), code_form(listing));
  });
}

}  // namespace jrjc
