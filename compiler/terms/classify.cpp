#include "compiler/terms/classify.h"

#include <algorithm>

#include "compiler/check/names.h"
#include "compiler/syntax/diagnostics.h"
#include "compiler/syntax/walk.h"
#include "compiler/terms/normal_form.h"
#include "compiler/terms/symbolic.h"
#include "compiler/terms/trees.h"

namespace jrjc {
namespace {

using ast::Expression;
using enum TermRole;

const ast::Call& call_of(const Expression* probability) { return std::get<ast::Call>(probability->node); }

const Expression& variate_of(const Expression* probability) {
  return call_of(probability).arguments[call_of(probability).name.starts_with("reduce_sum") ? 1 : 0];
}

bool is_tail(const Expression* probability) {
  return is_cumulative(call_of(probability).name) || call_of(probability).name.ends_with("_cdf");
}

bool overlap(const Names& a, const Names& b) {
  return std::ranges::any_of(a, [&](std::string_view name) { return b.contains(name); });
}

bool is_jacobian(const Term& term) {
  const auto* increment =
      term.statement == nullptr ? nullptr : std::get_if<ast::Increment>(&term.statement->node);
  const auto* call = std::get_if<ast::Call>(&term.value.node);
  return increment != nullptr ? increment->is_jacobian : call != nullptr && call->name.ends_with("_jacobian");
}

class Classifier {
 public:
  Classifier(DensityTerms& density, const TermHints& hints)
      : density_(density), dependencies_(density.dependencies), hints_(hints) {}

  void run() {
    density_.observed = density_.candidates = {};
    for (Term& term : density_.terms) note_distributions(term);
    shown_ = density_.observed;
    for (const ast::Statement& statement : density_.program->tree().data) {
      const auto& declaration = std::get<ast::Declaration>(statement.node);
      if (hints_.observed.contains(declaration.name)) density_.observed.insert(declaration.name);
      for (const std::string_view name : dependencies_.reach(dimensions(declaration.type)).variables) {
        if (!is_container(name)) density_.sizes.insert(name);
      }
    }
    std::vector<Term*> open;
    for (Term& term : density_.terms) {
      if (!decide_by_form(term)) open.push_back(&term);
    }
    if (density_.observed.empty() && !has_likelihood_) find_candidates(open);
    std::erase_if(open, [&](Term* term) { return decide_by_data(*term); });
    for (Term* term : open) decide_loose(*term);
    if (!hints_.are_complete && std::ranges::count(density_.terms, Likelihood, &Term::role) == 0)
      find_limits();
  }

 private:
  [[nodiscard]] bool is_container(std::string_view data) const {
    return !dimensions(dependencies_.data(data)->type).empty();
  }

  /// An interval whose two ends come from other data is a censoring.
  void note_rounding(Term& term) {
    const auto interval = as_interval(term.value);
    if (!interval || interval->lower == nullptr || interval->upper == nullptr || term.scale < 0) return;
    const auto containers = [&](const Expression* end) {
      Names data = dependencies_.origins(*end).data;
      std::erase_if(data, [&](std::string_view name) { return !is_container(name); });
      return data;
    };
    const Names data = containers(interval->lower);
    term.is_rounding = data.size() == 1 && data == containers(interval->upper);
    if (term.is_rounding) density_.observed.insert(*data.begin());
  }

  /// Notes the observations, and the distributions of observations and of parameters.
  void note_distributions(Term& term) {
    term.is_loose = term.is_ambiguous = term.counts_observations = term.is_additional = false;
    if (term.kind != Term::Kind::Addend || is_jacobian(term)) return;
    note_rounding(term);
    for (const Expression* probability : dependencies_.reach({&term.value}).probabilities) {
      if (is_tail(probability) || (term.scale < 0 && !dependencies_.has_parameters(*probability))) continue;
      const Dependencies::Origins origins = dependencies_.origins(variate_of(probability));
      const std::string distribution = without_versions(canonical_distribution(call_of(probability)));
      if (dependencies_.is_likelihood(*probability)) {
        has_likelihood_ = true;
        likelihoods_.insert(distribution);
        density_.observed.insert(origins.data.begin(), origins.data.end());
      } else if (origins.are_unchanged) {
        with_prior_.insert(origins.parameters.begin(), origins.parameters.end());
        priors_.insert(distribution);
      }
    }
  }

  /// It is decided if it truncates or censors a distribution that the program names in the same way.
  bool decide_interval(Term& term, const Interval& interval) const {
    const std::string distribution = without_versions(canonical_distribution(call_of(interval.call)));
    const bool is_of_data = dependencies_.is_likelihood(*interval.call);
    const bool has_prior = priors_.contains(distribution);
    if ((likelihoods_.contains(distribution) && (is_of_data || !has_prior)) ||
        (term.scale > 0 && is_of_data)) {
      term.role = Likelihood;
      return true;
    }
    const Reach reach = dependencies_.reach(term.with_steering());
    if (!dependencies_.has_parameters(term.value)) term.role = Constant;
    // `std_normal_lcdf(mu / sigma)` has nothing to do with a standard normal prior.
    const auto is_input = [&](std::string_view name) { return dependencies_.is_input(name); };
    return term.role == Constant ||
           (has_prior && (is_of_data || std::ranges::none_of(reach.variables, is_input)));
  }

  /// For a term that is, or holds, a probability function.
  bool decide_by_form(Term& term) const {
    term.role = is_jacobian(term) ? Jacobian : Prior;
    if (term.role == Jacobian) return true;
    if (term.kind != Term::Kind::Addend) return false;
    const Reach reach = dependencies_.reach({&term.value});
    if (const auto interval = as_interval(term.value)) return decide_interval(term, *interval);
    const auto is_observation = [&](const Expression* probability) {
      return dependencies_.is_likelihood(*probability) && !is_tail(probability) &&
             (term.scale > 0 || !reach.parameters.empty());
    };
    if (std::ranges::any_of(reach.probabilities, is_observation)) {
      term.role = Likelihood;
      return true;
    }
    return false;
  }

  /// What the term gives a distribution to: the variates if it is made of densities, and otherwise all of it.
  [[nodiscard]] Expressions subject(const Term& term) const {
    Expressions variates;
    for (const Expression* probability : dependencies_.reach({&term.value}).probabilities) {
      if (!is_tail(probability) && dependencies_.has_parameters(variate_of(probability)))
        variates.push_back(&variate_of(probability));
    }
    return variates.empty() || term.kind != Term::Kind::Addend ? term.with_steering() : variates;
  }

  /// The data that could be observations: no sizes, and nothing that picks a member.
  [[nodiscard]] Names data_in(const Reach& reach) const {
    Names data = reach.variables;
    std::erase_if(data, [&](std::string_view name) {
      return !dependencies_.is_input(name) || density_.sizes.contains(name) ||
             std::ranges::count(hints_.member_variables, name) > 0;
    });
    return data;
  }

  void find_candidates(std::span<Term* const> open) {
    if (hints_.are_complete) return;
    Names scalars;
    for (const Term* term : open) {
      const Reach reach = dependencies_.reach(subject(*term));
      if (term->kind == Term::Kind::Constraint || reach.parameters.empty() || is_plain_prior(*term)) continue;
      for (const std::string_view name : data_in(reach))
        (is_container(name) ? density_.candidates : scalars).insert(name);
    }
    if (density_.candidates.empty()) density_.candidates = std::move(scalars);
  }

  /// With no likelihood, columns that bound parameters or count them are the observations, as in a probit
  /// model with latent utilities.
  void find_limits() {
    for (const ast::Statement& statement : density_.program->tree().parameters) {
      const auto& parameter = std::get<ast::Declaration>(statement.node);
      for (const std::string_view name : data_in(dependencies_.reach(limits_of(parameter.type)))) {
        if (is_container(name)) density_.candidates.insert(name);
      }
    }
  }

  /// Whether it is made of densities of parameters as they are.
  [[nodiscard]] bool is_plain_prior(const Term& term) const {
    const Expressions probabilities = dependencies_.reach({&term.value}).probabilities;
    return term.kind == Term::Kind::Addend && !std::ranges::all_of(probabilities, is_tail) &&
           std::ranges::all_of(probabilities, [&](const Expression* probability) {
             const Dependencies::Origins origins = dependencies_.origins(variate_of(probability));
             return is_tail(probability) || (origins.are_unchanged && !origins.parameters.empty());
           });
  }

  bool decide_by_data(Term& term) {
    const bool has_parameters = !dependencies_.reach(term.with_steering()).parameters.empty();
    if (is_plain_prior(term) && has_parameters) return true;
    // Where a density shows the observations, their mean or range elsewhere only sets a scale, and a count of
    // them only sizes the variate of another density.
    const bool is_density = !dependencies_.reach({&term.value}).probabilities.empty();
    const auto sets_scale = [&](const Expression& part) {
      const auto* name = std::get_if<ast::Name>(&part.node);
      const bool is_index = is_density && name != nullptr && is_discrete(part.type) &&
                            !dependencies_.is_input(variable_of(*name));
      return (is_statistic(part) || is_index) && overlap(dependencies_.reach({&part}).variables, shown_);
    };
    const Names variables = dependencies_.reach(subject(term), sets_scale).variables;
    const bool is_observed = overlap(variables, density_.observed) || overlap(variables, density_.candidates);
    if (is_observed) {
      term.role = Likelihood;
      is_written_out_ = is_written_out_ || (has_parameters && term.kind == Term::Kind::Addend);
    } else if (!has_parameters) {
      term.role = Constant;
      term.counts_observations = counts_observations(term);
    }
    return is_observed || !has_parameters || term.kind == Term::Kind::Rejection ||
           term.kind == Term::Kind::Constraint;
  }

  void decide_loose(Term& term) const {
    const Reach reach = dependencies_.reach(term.with_steering());
    const auto is_bare = [&](std::string_view name) { return !with_prior_.contains(name); };
    const bool has_bare_container = std::ranges::any_of(reach.parameters, [&](std::string_view name) {
      return is_bare(name) && !dimensions(dependencies_.parameter(name)->type).empty();
    });
    term.is_loose = term.kind == Term::Kind::Addend && std::ranges::all_of(reach.probabilities, is_tail);
    // Beside a density of the library, it may be the normaliser of a truncation.
    term.is_additional = term.is_loose && std::ranges::none_of(reach.parameters, is_bare);
    term.counts_observations = term.is_loose && !has_bare_container && counts_observations(term);
    if (term.counts_observations && (is_written_out_ || term.is_additional)) {
      term.role = Likelihood;
      return;
    }
    // Data in a term are a prior's settings if it is all the prior that a parameter of their shape has.
    const auto is_index = [](const Expression& part) { return is_discrete(part.type) || is_statistic(part); };
    const Names data = data_in(dependencies_.reach(subject(term), is_index));
    const bool is_prior = std::ranges::any_of(data, [&](std::string_view name) { return is_container(name); })
                              ? has_bare_container
                              : data.empty() || std::ranges::any_of(reach.parameters, is_bare);
    term.is_ambiguous = !is_prior && !hints_.are_complete;
  }

  [[nodiscard]] bool counts_observations(const Term& term) const {
    // The size of a parameter is no count of observations, though it may equal one.
    const Reach reach = dependencies_.reach(term.with_steering(), [&](const Expression& part) {
      const auto* name = std::get_if<ast::Name>(&part.node);
      return name != nullptr && dependencies_.parameter(variable_of(*name)) != nullptr;
    });
    for (const Names* names : {&density_.observed, &density_.candidates}) {
      for (const std::string_view name : *names) {
        if (overlap(dependencies_.reach(dimensions(dependencies_.data(name)->type)).variables,
                    reach.variables))
          return true;
      }
    }
    return false;
  }

  DensityTerms& density_;
  const Dependencies& dependencies_;
  const TermHints& hints_;
  /// The data and the parameters that are variates of densities.
  Names shown_, with_prior_;
  /// Canonical distributions.
  std::set<std::string> likelihoods_, priors_;
  bool has_likelihood_ = false;
  bool is_written_out_ = false;
};

}  // namespace

DensityTerms::DensityTerms(const std::shared_ptr<const CheckedProgram>& program, const TermHints& hints)
    : program(normal_form(program)),
      dependencies(this->program->tree()),
      terms(collect_terms(this->program->tree(), dependencies)) {
  classify(hints);
}

void DensityTerms::classify(const TermHints& hints) { Classifier(*this, hints).run(); }

void share_observed(std::span<DensityTerms* const> densities) {
  Names observed;
  for (const DensityTerms* density : densities)
    observed.insert(density->observed.begin(), density->observed.end());
  for (DensityTerms* density : densities) {
    TermHints hints;
    for (const std::string_view name : density->candidates) {
      if (observed.contains(name)) hints.observed.emplace(name);
    }
    if (!hints.observed.empty()) density->classify(hints);
  }
}

void DensityTerms::require_separable() const {
  const auto refuse = [](const Location& location, std::string_view because) {
    fail_at(location,
            fmt::format("the prior cannot be evaluated apart from the likelihood, since {}", because));
  };
  const auto check = [&](const ast::Statement& statement) {
    const auto* message = std::get_if<ast::Message>(&statement.node);
    if (message != nullptr) return;
    for (const Expression* value : evaluated_expressions(statement)) {
      ast::for_each_expression(*value, [&](const Expression& part) {
        if (std::holds_alternative<ast::TargetValue>(part.node))
          refuse(part.location, "the density reads target()");
      });
    }
  };
  const ast::Program& tree = program->tree();
  for (const auto* block : {&tree.transformed_parameters, &tree.model}) {
    for (const ast::Statement& statement : *block) trees::for_each_nested(statement, check);
  }
  for (const Term& term : terms) {
    if (term.statement == nullptr && term.kind == Term::Kind::Effect)
      refuse(term.location, "a condition adds to the target");
  }
}

}  // namespace jrjc
