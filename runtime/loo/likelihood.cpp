#include "runtime/loo/likelihood.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "compiler/syntax/diagnostics.h"
#include "compiler/terms/pointwise.h"
#include "compiler/terms/trees.h"
#include "jrjc/error.h"
#include "runtime/generate/draw_points.h"
#include "runtime/kernels/derived_density.h"
#include "runtime/model/differences.h"
#include "support/threads.h"

namespace jrjc::loo {
namespace {

constexpr const char* advice =
    "Give the program a generated quantity log_lik, with an entry for each observation";

const ast::Declaration* declaration_of(std::string_view name, std::span<const ast::Statement> block) {
  for (const ast::Statement& statement : block) {
    const auto* declaration = std::get_if<ast::Declaration>(&statement.node);
    if (declaration != nullptr && declaration->name == name) return declaration;
  }
  return nullptr;
}

const Variable* find_log_lik(const Evaluator& evaluator) {
  const auto found = std::ranges::find(evaluator.variables(), "log_lik", &Variable::name);
  if (found == evaluator.variables().end()) throw InputError("log_lik must not be a tuple");
  return &*found;
}

bool has_probability_of_data(const Term& term, const Dependencies& dependencies) {
  return std::ranges::any_of(dependencies.reach({&term.value}).probabilities,
                             [&](const ast::Expression* call) { return dependencies.is_likelihood(*call); });
}

/// A Jacobian of the data or a normalising constant is no observation of its own.
void set_constants_apart(DensityTerms& density) {
  std::vector<Term*> constants;
  bool has_others = false;
  for (Term& term : density.terms) {
    if (term.role == TermRole::Constant && !term.counts_observations) term.role = TermRole::Prior;
    if (term.role != TermRole::Likelihood || term.kind == Term::Kind::Rejection ||
        term.kind == Term::Kind::Constraint)
      continue;
    const bool is_constant = term.kind == Term::Kind::Addend &&
                             density.dependencies.reach(term.with_steering()).parameters.empty() &&
                             (term.scale < 0 || !has_probability_of_data(term, density.dependencies));
    if (is_constant) constants.push_back(&term);
    has_others = has_others || !is_constant;
  }
  for (Term* term : has_others ? constants : std::vector<Term*>()) term->role = TermRole::Constant;
}

/// Where a likelihood comes in several statements or loops, each must describe observations of its own. One
/// that is written out must leave no term behind that could be the rest of it.
void require_own_observations(const DensityTerms& density) {
  std::set<const void*> places;
  const Term* part = nullptr;
  for (const Term& term : density.terms) {
    if (term.role != TermRole::Likelihood ||
        (term.kind != Term::Kind::Addend && term.kind != Term::Kind::Effect))
      continue;
    const auto loop = std::find_if(term.frames.rbegin(), term.frames.rend(),
                                   [](const auto& frame) { return frame->is_loop(); });
    places.insert(loop == term.frames.rend() ? static_cast<const void*>(&term) : loop->get());
    if (term.kind == Term::Kind::Addend &&
        (term.scale < 0 || !has_probability_of_data(term, density.dependencies)))
      part = &term;
  }
  if (places.empty()) {
    throw InputError(fmt::format(
        "{}: --loo finds no likelihood in this program. Name its observations with --observed. Or else: {}",
        density.program->sources().front()->name, advice));
  }
  const auto loose = std::ranges::find_if(
      density.terms, [](const Term& term) { return term.role == TermRole::Prior && term.is_loose; });
  const bool leaves_one = part != nullptr && loose != density.terms.end();
  if (leaves_one) part = &*loose;
  if (leaves_one || (places.size() > 1 && part != nullptr))
    fail_at(part->location,
            fmt::format("--loo cannot tell to which observations this term belongs\n  {}", advice));
}

bool are_equal(std::span<const double> first, std::span<const double> second) {
  return std::ranges::equal(first, second,
                            [](double a, double b) { return std::abs(a - b) <= 1e-9 * (1 + std::abs(a)); });
}

class OneObservation final : public DerivedDensity {
 public:
  OneObservation(Likelihood& likelihood, std::size_t observation, std::size_t dimension)
      : likelihood_(likelihood), observation_(observation), dimension_(dimension) {}

  [[nodiscard]] std::size_t dimension() const override { return dimension_; }
  double log_density(std::span<const double> point) override { return likelihood_.one(observation_, point); }

 private:
  Likelihood& likelihood_;
  std::size_t observation_, dimension_;
};

}  // namespace

LikelihoodCode::LikelihoodCode(const SpaceModel& example, const SpaceOptions& options)
    : bound_(example.bound), options_(&options) {
  if (!bound_->program)
    throw InputError(
        fmt::format("--loo needs a Stan program, and '{}' is a model of the host", bound_->name));
  for (const auto& entry : example.member) member_variables_.push_back(entry.first);
  // The size comes before the indices.
  std::ranges::stable_sort(member_variables_, {}, [&](const std::string& name) {
    return declaration_of(name, bound_->program->tree().data)->type.array_sizes.size();
  });
  const ast::Program& tree = bound_->program->tree();
  has_log_lik_ = declaration_of("log_lik", tree.transformed_parameters) != nullptr ||
                 declaration_of("log_lik", tree.generated_quantities) != nullptr;
  try {
    on_ample_stack([&] {
      find_terms();
      return true;
    });
  } catch (const InputError&) {
    if (!has_log_lik_) throw;
  }
}

void LikelihoodCode::find_terms() {
  const std::vector<std::string>& observed = options_->observed;
  DensityTerms& density = density_.emplace(
      bound_->program, TermHints{{observed.begin(), observed.end()}, !observed.empty(), member_variables_});
  set_constants_apart(density);
  require_own_observations(density);
  terms_ = compile_terms(TermRole::Likelihood);
  if (!has_log_lik_ && std::ranges::count(density.terms, TermRole::Constant, &Term::role) > 0)
    constants_ = compile_terms(TermRole::Constant);
}

ModelOptions LikelihoodCode::compilation() const {
  ModelOptions options = options_->compilation;
  options.unconstrain = options.jacobian = false;
  options.member_variables = member_variables_;
  options.print = nullptr;
  return options;
}

std::shared_ptr<const Model> LikelihoodCode::compile_terms(TermRole role) const {
  ModelOptions options = compilation();
  options.gradient = false;
  options.member_variables.emplace_back(pointwise_capacity);
  ast::Program tree = pointwise_tree(*density_, [&](const Term& term) { return term.role == role; });
  return compile_model(*trees::with_tree(density_->program, std::move(tree), "pointwise"), bound_->data,
                       options);
}

const Model& LikelihoodCode::weighted(std::size_t count) const {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const Model>& model = weighted_[count];
  if (model) return *model;
  ModelOptions options = compilation();
  options.value = false;
  options.draws = !member_variables_.empty();
  return *(model = on_ample_stack(
               [&] { return compile_model(*weighted_likelihood(*density_, count), bound_->data, options); }));
}

Likelihood::Likelihood(const LikelihoodCode& code, const SpaceModel& model, std::span<const double> point)
    : code_(&code), model_(model) {
  if (code.terms_ && !terms_.emplace(*code.terms_, model.member).evaluate(point) && !code.has_log_lik_)
    throw InputError(terms_->evaluator().last_rejection());
  if (code.has_log_lik_) {
    evaluator_ = make_evaluator(model);
    draw_.resize(evaluator_->draw_size());
    observations_ = find_log_lik(*evaluator_)->size;
    if (terms_ && !are_equal(terms_->values(), log_lik(point))) terms_.reset();
  } else {
    observations_ = terms_->values().size();
    std::map<double, std::size_t> by_site;
    for (const double site : terms_->sites()) ++by_site[site];
    for (const auto& entry : by_site) statements_.push_back(entry.second);
  }
  if (observations_ < 2) {
    throw InputError(fmt::format(
        "{}: --loo needs at least two observations, and the likelihood has {} term{}. {}",
        model.bound->program->sources().front()->name, observations_, observations_ == 1 ? "" : "s", advice));
  }
}

Constants Likelihood::constants(std::span<const double> point) const {
  if (!code_->constants_) return {};
  PointwiseEvaluator evaluator(*code_->constants_, model_.member);
  if (!evaluator.evaluate(point)) throw InputError(evaluator.evaluator().last_rejection());
  std::map<double, std::vector<double>> by_site;
  for (std::size_t i = 0; i < evaluator.values().size(); ++i)
    by_site[evaluator.sites()[i]].push_back(evaluator.values()[i]);
  Constants found{std::vector<double>(observations_)};
  for (const auto& [site, values] : by_site) {
    if (values.size() == observations_) {
      std::ranges::transform(values, found.each, found.each.begin(), std::plus());
    } else {
      found.total += std::accumulate(values.begin(), values.end(), 0.0);
    }
  }
  return found;
}

/// The random numbers are the same at each point, so that it is a function of the point.
std::span<const double> Likelihood::log_lik(std::span<const double> point) {
  Random random(code_->options_->compilation.seed, 0);
  evaluator_->write_draw(point, &random, draw_);
  return std::span(draw_).subspan(find_log_lik(*evaluator_)->offset, observations_);
}

std::span<const double> Likelihood::all(std::span<const double> point) {
  if (code_->has_log_lik_) return log_lik(point);
  if (!terms_->evaluate(point)) throw InputError(terms_->evaluator().last_rejection());
  if (terms_->values().size() == observations_) return terms_->values();
  throw InputError(fmt::format("the number of the likelihood's terms differs between the draws. {}", advice));
}

double Likelihood::one(std::size_t observation, std::span<const double> point, std::span<double> gradient) {
  if (gradient.empty() && code_->has_log_lik_) return log_lik(point)[observation];
  if (gradient.empty())
    return terms_->evaluate(point) && observation < terms_->values().size() ? terms_->values()[observation]
                                                                            : -HUGE_VAL;
  if (!terms_) {
    OneObservation density(*this, observation, point.size());
    return log_density_differences(density, point, gradient);
  }
  if (!weighted_) {
    weighted_ = code_->weighted(observations_).make_evaluator();
    if (!model_.member.empty() && !weighted_->select(model_.member))
      throw InputError(weighted_->last_rejection());
    weighted_point_.resize(point.size() + observations_);
    weighted_gradient_.resize(weighted_point_.size());
  }
  std::ranges::copy(point, weighted_point_.begin());
  weighted_point_[point.size() + observation] = 1;
  const double value = weighted_->log_density_gradient(weighted_point_, weighted_gradient_);
  weighted_point_[point.size() + observation] = 0;
  std::copy_n(weighted_gradient_.begin(), gradient.size(), gradient.begin());
  return value;
}

}  // namespace jrjc::loo
