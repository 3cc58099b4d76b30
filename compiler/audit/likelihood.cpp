#include "compiler/audit/likelihood.h"

#include <algorithm>

#include "compiler/audit/conditioning.h"
#include "compiler/audit/parts.h"
#include "compiler/check/names.h"
#include "compiler/syntax/walk.h"
#include "compiler/terms/symbolic.h"

namespace jrjc::audit {
namespace {

using ast::Expression;

class LikelihoodPlanner {
 public:
  explicit LikelihoodPlanner(const DensityTerms& density)
      : density_(density), dependencies_(density.dependencies) {}

  LikelihoodPlan plan(bool integrates_all) {
    const auto needs_loose = [](const Term& term) {
      return term.is_loose && term.role == TermRole::Likelihood;
    };
    const auto is_written = [&](const Term& term) {
      return term.role == TermRole::Likelihood && !term.is_loose && term.kind == Term::Kind::Addend &&
             !is_listable(term);
    };
    // Then only an integral can show what a loose term normalises.
    if (std::ranges::any_of(density_.terms, needs_loose) && std::ranges::none_of(density_.terms, is_written))
      integrates_all = true;
    std::vector<const Term*> terms;
    Names variates;
    Names written;
    for (const Term& term : density_.terms) {
      if (term.role != TermRole::Likelihood || term.is_loose || term.kind == Term::Kind::Constraint) continue;
      terms.push_back(&term);
      note_statistics(term);
      if (is_listable(term) && !integrates_all) {
        variates.merge(variates_of(term));
      } else {
        plan_.variables.merge(observed_in(dependencies_.reach(term.with_steering())));
        plan_.integrated.push_back(&term);
      }
      if (is_constant(term)) written.merge(observed_in(dependencies_.reach(term.with_steering())));
    }
    // What the library's densities describe is only a predictor in the other terms, unless they have no more.
    const auto is_variate = [&](std::string_view name) { return variates.contains(name); };
    if (!std::ranges::all_of(plan_.variables, is_variate)) std::erase_if(plan_.variables, is_variate);
    // A likelihood that has no parameters may be written out too.
    std::erase_if(written, is_variate);
    plan_.variables.merge(written);

    for (const Term* term : terms) {
      if (std::ranges::count(plan_.integrated, term) > 0) continue;
      const Names own = is_constant(*term) || as_interval(term->value)
                            ? dependencies_.reach(term->with_steering()).variables
                            : variates_of(*term);
      const bool truncates = as_interval(term->value) && term->scale < 0 && !plan_.variables.empty();
      const bool joins = truncates || std::ranges::any_of(own, [&](std::string_view name) {
                           return plan_.variables.contains(name) || density_.candidates.contains(name);
                         });
      (joins ? plan_.integrated : plan_.listed).push_back(term);
      if (!joins) note_transformations(*term);
    }
    for (const Term& term : density_.terms) {
      if (term.is_loose && !plan_.integrated.empty()) plan_.loose.push_back(&term);
    }
    note_derived();
    return std::move(plan_);
  }

 private:
  /// The row totals of a table of captures are such. The terms must read the observations in no other way.
  void note_derived() {
    Expressions inputs;
    for (const Term* term : plan_.integrated)
      std::ranges::copy(term->with_steering(), std::back_inserter(inputs));
    for (const Expression* probability : dependencies_.reach(inputs).probabilities) {
      const auto part = as_part(std::get<ast::Call>(probability->node).arguments.front(), dependencies_,
                                &Dependencies::data);
      if (part && !dependencies_.is_input(part->parameter->name)) plan_.derived.insert(part->parameter->name);
    }
    bool reads_others = false;
    const Reach rest = dependencies_.reach(inputs, [&](const Expression& part) {
      const auto* name = std::get_if<ast::Name>(&part.node);
      if (name == nullptr || dependencies_.data(name->name) == nullptr) return false;
      reads_others = reads_others || (!plan_.derived.contains(name->name) &&
                                      !observed_in(dependencies_.reach({&part})).empty());
      return true;
    });
    if (reads_others || !observed_in(rest).empty()) plan_.derived.clear();
  }

  [[nodiscard]] Names observed_in(const Reach& reach) const {
    Names names = reach.variables;
    std::erase_if(names, [&](std::string_view name) { return !density_.observed.contains(name); });
    return names;
  }

  [[nodiscard]] Names variates_of(const Term& term) const {
    Names names;
    for (const Expression* probability : dependencies_.reach({&term.value}).probabilities)
      names.merge(dependencies_.origins(std::get<ast::Call>(probability->node).arguments.front()).data);
    return names;
  }

  [[nodiscard]] bool is_constant(const Term& term) const {
    const Reach reach = dependencies_.reach(term.with_steering());
    return term.kind == Term::Kind::Addend && reach.parameters.empty() && reach.probabilities.empty();
  }

  /// `p * normal_lpdf(y | ...)`, as in a mixture that is written on the wrong scale.
  [[nodiscard]] bool is_power_of_probability(const Expression& value) const {
    const auto* binary = std::get_if<ast::Binary>(&value.node);
    const ast::Call* call = library_call(value);
    const bool is_product =
        binary != nullptr
            ? binary->op == ast::Operator::Multiply || binary->op == ast::Operator::Divide
            : call != nullptr && (call->name.ends_with("multiply") || call->name.ends_with("divide") ||
                                  call->name.ends_with("dot_product"));
    if (!is_product) return false;
    const auto leaves_log_scale = [](const Expression& part) {
      const ast::Call* inner = library_call(part);
      return inner != nullptr && (inner->name == "exp" || inner->name == "softmax" || is_size_call(part));
    };
    const auto is_likelihood = [&](const Expression* each) { return dependencies_.is_likelihood(*each); };
    int logarithms = 0;
    int exponents = 0;
    ast::for_each_child(value, [&](const Expression& operand) {
      if (std::ranges::any_of(dependencies_.reach({&operand}, leaves_log_scale).probabilities,
                              is_likelihood)) {
        ++logarithms;
      } else if (dependencies_.has_parameters(operand)) {
        ++exponents;
      }
    });
    return logarithms > 0 && logarithms + exponents > 1;
  }

  [[nodiscard]] bool compares_probabilities(const Expression& value) const {
    const auto* binary = std::get_if<ast::Binary>(&value.node);
    const ast::Call* call = library_call(value);
    const bool compares =
        binary != nullptr ? binary->op >= ast::Operator::Less
                          : call != nullptr && (call->name.ends_with("max") || call->name.ends_with("min"));
    return compares && !dependencies_.reach({&value}).probabilities.empty();
  }

  [[nodiscard]] bool is_listable(const Term& term) const {
    if (is_constant(term)) return true;
    if (term.is_rounding) return false;
    if (term.kind == Term::Kind::Rejection)
      return dependencies_.reach(term.with_steering()).parameters.empty();
    bool has_probability = false;
    bool is_linear = true;
    // The bounds of a truncation are the library's business.
    Expressions values = steering_values(term.frames);
    for (const Expression& factor : term.factors) values.push_back(&factor);
    values.push_back(&term.value);
    const Reach rest = dependencies_.reach(values, [&](const Expression& part) {
      is_linear = is_linear && !is_power_of_probability(part) && !compares_probabilities(part);
      const ast::Call* call = library_call(part);
      if (call == nullptr) return false;
      const bool is_probability = dependencies_.is_likelihood(part) && !call->name.ends_with("_cdf");
      has_probability = has_probability || is_probability;
      return is_probability || is_statistic(part);
    });
    return term.kind == Term::Kind::Addend && has_probability && is_linear && rest.probabilities.empty() &&
           observed_in(rest).empty();
  }

  void note_statistics(const Term& term) {
    const auto note = [&](const Expression& part) {
      plan_.has_statistics =
          plan_.has_statistics || (is_statistic(part) && !dependencies_.has_parameters(part));
      return false;
    };
    static_cast<void>(dependencies_.reach(term.with_steering(), note));
  }

  void note_transformations(const Term& term) {
    for (const Expression* probability : dependencies_.reach({&term.value}).probabilities) {
      const auto& call = std::get<ast::Call>(probability->node);
      const Dependencies::Origins origins = dependencies_.origins(call.arguments.front());
      plan_.has_missing = plan_.has_missing || (!origins.parameters.empty() && !origins.data.empty());
      if (check::is_density(call.name) && !origins.are_unchanged && !origins.data.empty())
        plan_.transforms = true;
    }
  }

  const DensityTerms& density_;
  const Dependencies& dependencies_;
  LikelihoodPlan plan_;
};

}  // namespace

LikelihoodPlan plan_likelihood(const DensityTerms& density, bool integrates_all) {
  return LikelihoodPlanner(density).plan(integrates_all);
}

bool is_given_total(const ast::Call& density) {
  return density.name.starts_with("multinomial") || density.name.starts_with("dirichlet");
}

std::optional<std::vector<std::pair<std::string_view, bool>>> as_plain(const DensityTerms& density) {
  const Dependencies& dependencies = density.dependencies;
  std::vector<std::pair<std::string_view, bool>> variables;
  std::vector<const Term*> terms;
  Names seen;
  for (const Term& term : density.terms) {
    if (term.role != TermRole::Likelihood || term.kind == Term::Kind::Constraint) continue;
    const ast::Call* call = library_call(term.value);
    if (term.kind != Term::Kind::Addend || call == nullptr ||
        !check::is_density(check::normalized(call->name)) || term.scale != 1 || !term.factors.empty() ||
        !dependencies.is_evaluable(term.frames) || is_given_total(*call)) {
      return std::nullopt;
    }
    const Expression& variate = call->arguments.front();
    const auto part = as_part(variate, dependencies, &Dependencies::data);
    const bool is_repeated = variate.type.is_scalar() && call->callee.broadcast == ast::Broadcast::Sum &&
                             !std::ranges::all_of(call->arguments, &Type::is_scalar, &Expression::type);
    const auto is_observed = [&](std::string_view name) { return density.observed.contains(name); };
    if (!part || !dependencies.is_input(part->parameter->name) ||
        !dependencies.is_evaluable(variate, term.frames) || is_repeated ||
        std::ranges::any_of(dependencies.reach(steering_values(term.frames)).variables, is_observed)) {
      return std::nullopt;
    }
    if (!plainly_covers({&term, *part}) || !seen.insert(part->parameter->name).second) return std::nullopt;
    terms.push_back(&term);
    variables.emplace_back(part->parameter->name, call->name.ends_with("pdf"));
  }
  return circular_variables(density, terms).empty() ? std::optional(variables) : std::nullopt;
}

}  // namespace jrjc::audit
