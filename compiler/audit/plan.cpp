#include "compiler/audit/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/audit/distributions.h"
#include "compiler/syntax/print.h"
#include "compiler/terms/symbolic.h"

namespace jrjc::audit {
namespace {

using ast::Expression;
using enum ast::Constraint;

/// Whether its distribution is conditional on another parameter's that is in turn conditional on it.
bool is_in_cycle(const Dependencies& dependencies, const PriorTerms& sorted, std::string_view start) {
  Names seen;
  std::vector<std::string_view> pending{start};
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    for (const std::string_view next :
         dependencies.reach(conditions_of(*dependencies.parameter(name), sorted.priors_of(name)))
             .parameters) {
      if (next != name && seen.insert(next).second) pending.push_back(next);
    }
  }
  return seen.contains(start);
}

/// Whether the variate is made of whole vectors or matrices of the parameter's own constrained type.
bool takes_whole_units(const Prior& prior) {
  const ast::SizedType& type = prior.part.parameter->type;
  const auto own = std::span(prior.part.subscripts).subspan(type.array_sizes.size());
  const Type& variate = prior.call().arguments.front().type;
  if (prior.part.is_rearranged) return false;
  if (type.constraint == RowStochastic) return own[1] == nullptr && variate.base == BaseType::RowVector;
  if (type.constraint == ColumnStochastic) return own[0] == nullptr && variate.base == BaseType::Vector;
  return std::ranges::all_of(own, [](const ast::Subscript* each) { return each == nullptr; });
}

bool has_scalar_arguments(const Prior& prior) {
  return std::ranges::all_of(prior.arguments(), &Type::is_scalar, &Expression::type);
}

/// Whether vectorisation takes the density of one variate several times.
bool repeats_variate(const Prior& prior, const Distribution& distribution) {
  const Type& variate = prior.call().arguments.front().type;
  if (distribution.is_univariate) return variate.is_scalar() && !has_scalar_arguments(prior);
  return variate.array_depth == 0 && std::ranges::any_of(prior.arguments(), [](const Expression& each) {
           return each.type.array_depth > 0;
         });
}

bool suits_type(const Prior& prior, const Distribution& distribution) {
  const ast::SizedType& type = prior.part.parameter->type;
  const ast::Constraint constraint = type.constraint == Affine ? None : type.constraint;
  if (distribution.is_univariate) {
    return constraint == None || constraint == Bounds || constraint == Ordered ||
           constraint == PositiveOrdered || constraint == SumToZero;
  }
  if (constraint == None) return distribution.space == None;
  const bool is_stochastic = constraint == RowStochastic || constraint == ColumnStochastic;
  const bool is_square =
      constraint != CholeskyFactorCov || canonical(type.sizes.front()) == canonical(type.sizes.back());
  return distribution.space == (is_stochastic ? Simplex : constraint) && is_square &&
         takes_whole_units(prior);
}

/// Why the prior is not a density of its variate for every value of the other parameters. Empty if it is.
std::string find_doubt(const Planner& planner, const Prior& prior) {
  const Distribution& distribution = *find_distribution(prior.term->value);
  const std::string line = line_of(prior.term->location);
  if (repeats_variate(prior, distribution))
    return fmt::format("the prior at {} is taken once for each element of an argument", line);
  if (!suits_type(prior, distribution)) {
    return fmt::format("'{}', at {}, is no density on {}", distribution.name, line,
                       ast::to_source(prior.part.parameter->type));
  }
  const auto is_empty_at_times = [&](const Expression& lower, const Expression& upper) {
    return !planner.dependencies.reach({&lower, &upper}).parameters.empty() &&
           !planner.ranges.is_ordered(lower, upper);
  };
  const Term& term = *prior.term;
  if ((distribution.name == "uniform" && is_empty_at_times(prior.arguments()[0], prior.arguments()[1])) ||
      (term.lower && term.upper && is_empty_at_times(*term.lower, *term.upper))) {
    return fmt::format("the interval of its prior at {} may be empty for some values of other parameters",
                       line);
  }
  return {};
}

std::string find_doubt(const Planner& planner, const ast::Declaration& parameter, const PriorTerms& sorted) {
  if (const auto found = sorted.doubts.find(parameter.name); found != sorted.doubts.end())
    return found->second.front().reason;
  if (parameter.type.base == BaseType::Tuple) return "it is a tuple";
  const std::span<const Prior> priors = sorted.priors_of(parameter.name);
  for (const Prior& prior : priors) {
    if (std::string doubt = find_doubt(planner, prior); !doubt.empty()) return doubt;
  }
  if (is_in_cycle(planner.dependencies, sorted, parameter.name))
    return "its prior and another parameter's depend on each other";
  const bool reads_itself =
      planner.dependencies.reach(conditions_of(parameter, priors)).parameters.contains(parameter.name);
  const bool is_plain = parameter.type.constraint == None || parameter.type.constraint == Affine ||
                        parameter.type.constraint == Bounds;
  if (reads_itself && (!is_plain || !is_sequential(priors, planner.dependencies))) {
    return "its prior depends on its own elements, and not plainly on earlier ones alone";
  }
  return {};
}

/// Whether the elements of each vector are independent with one distribution.
bool is_exchangeable(const Planner& planner, std::span<const Prior> priors) {
  if (!std::ranges::all_of(priors, has_scalar_arguments)) return false;
  if (std::ranges::all_of(priors, takes_whole_units)) return true;
  const auto key = [&](const Prior& prior) {
    const Term& term = *prior.term;
    // With a frame to show, the key shows whether the distribution changes from pass to pass.
    const Frames marker{std::make_shared<const Frame>(Frame::Kind::Irregular)};
    return interval_key(prior.call(), term.lower ? &*term.lower : nullptr,
                        term.upper ? &*term.upper : nullptr, marker, planner.dependencies);
  };
  const std::string first = key(priors.front());
  return first.starts_with(canonical_distribution(priors.front().call())) &&
         std::ranges::all_of(priors, [&](const Prior& prior) { return key(prior) == first; });
}

/// `text` times the number of vectors in the parameter.
std::string for_each_vector(const ast::SizedType& type, std::string text) {
  for (const Expression& size : type.array_sizes) text = fmt::format("{} * {}", ast::to_operand(size), text);
  return text;
}

void plan_ordering(const Planner& planner, std::span<const Prior> priors, ParameterPlan& plan) {
  if (!is_exchangeable(planner, priors)) {
    plan.doubt = "the ordering keeps a part of a prior whose elements differ in distribution";
    return;
  }
  const ast::SizedType& type = plan.declaration->type;
  const std::string size = ast::to_operand(type.sizes.front());
  const std::string correction = for_each_vector(type, fmt::format("lgamma({} + 1)", size));
  plan.losses.push_back({.amount = planner.probe.sum(correction).times(-1),
                         .location = priors.front().term->location,
                         .reason = fmt::format("the ordering keeps 1/{}! of its prior", size)});
}

/// On the subspace, independent normals have one normalising factor too many.
void plan_sum_to_zero(const Planner& planner, std::span<const Prior> priors, ParameterPlan& plan) {
  const ast::SizedType& type = plan.declaration->type;
  const Prior& prior = priors.front();
  const std::string_view name = find_distribution(prior.term->value)->name;
  const bool is_standard = name == "std_normal";
  const bool is_normal = is_standard || (name == "normal" && constant_value(prior.arguments()[0]) == 0.0 &&
                                         has_scalar_arguments(prior) &&
                                         planner.dependencies.is_evaluable(prior.arguments()[1], {}));
  if (!is_normal || priors.size() > 1 || type.base != BaseType::Vector || prior.term->lower ||
      prior.term->upper) {
    plan.doubt = "it sums to zero, so it has one dimension less than its prior";
    return;
  }
  const std::string excess = for_each_vector(
      type, fmt::format("normal_lpdf(0 | 0, {})", is_standard ? "1" : ast::to_source(prior.arguments()[1])));
  plan.losses.push_back({.amount = planner.probe.sum(excess),
                         .location = prior.term->location,
                         .reason = "it sums to zero, so it has one dimension less than its prior"});
}

}  // namespace

Expressions conditions_of(const ast::Declaration& parameter, std::span<const Prior> priors) {
  Expressions conditions;
  if (parameter.type.lower) conditions.push_back(&*parameter.type.lower);
  if (parameter.type.upper) conditions.push_back(&*parameter.type.upper);
  for (const Prior& prior : priors) {
    for (const Expression* input : prior.inputs()) conditions.push_back(input);
  }
  return conditions;
}

ParameterPlan plan_parameter(const Planner& planner, const ast::Statement& declaration,
                             const PriorTerms& sorted) {
  const auto& parameter = std::get<ast::Declaration>(declaration.node);
  ParameterPlan plan{&parameter, declaration.location, find_doubt(planner, parameter, sorted)};
  if (!plan.doubt.empty()) return plan;
  if (sorted.missing.contains(parameter.name)) {
    plan.justification = "it stands for missing observations";
    return plan;
  }

  const std::span<const Prior> priors = sorted.priors_of(parameter.name);
  const bool is_covered = priors.size() == 1 && plainly_covers(priors.front());
  if (!is_covered) plan.flat = plan_flat(planner, parameter, !priors.empty());
  const bool is_unit_volume = !plan.flat.log_volume.answer && plan.flat.log_volume.factor == 0;
  if (!priors.empty() || !is_unit_volume) plan.coverage = count_coverage(parameter, priors, planner.probe);
  plan.justification = "it is uniform on a set of volume one";
  if (!priors.empty()) {
    plan.justification =
        fmt::format("'{}' at {}{}", find_distribution(priors.front().term->value)->name,
                    line_of(priors.front().term->location), priors.size() > 1 ? ", and others" : "");
    const ast::Constraint constraint = parameter.type.constraint;
    if (constraint == Ordered || constraint == PositiveOrdered) plan_ordering(planner, priors, plan);
    if (constraint == SumToZero) plan_sum_to_zero(planner, priors, plan);
  }
  for (const Prior& prior : priors) {
    if (plan.doubt.empty() && find_distribution(prior.term->value)->is_univariate)
      plan_cut(planner, prior, plan);
  }
  const bool may_be_cut = !plan.doubt.empty() || std::ranges::any_of(plan.losses, &Loss::cut);
  if (sorted.censored.contains(parameter.name) && may_be_cut) {
    plan = {.declaration = &parameter,
            .location = declaration.location,
            .justification = "it stands for censored observations, so what its bound cuts off is likelihood",
            .censored = planner.probe.sum(element_count(parameter.type))};
  }
  return plan;
}

}  // namespace jrjc::audit
