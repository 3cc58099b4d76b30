#include "compiler/audit/priors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "compiler/audit/distributions.h"
#include "compiler/check/names.h"
#include "compiler/syntax/print.h"
#include "compiler/syntax/walk.h"
#include "compiler/terms/symbolic.h"

namespace jrjc::audit {
namespace {

using ast::Expression;

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

bool share_statement(const Term& a, const Term& b) {
  if (a.statement == nullptr || b.statement == nullptr) return false;
  const Location& first = a.statement->location;
  const Location& second = b.statement->location;
  return first.file == second.file && first.line == second.line && first.column == second.column;
}

class Sorter {
 public:
  Sorter(const DensityTerms& density, Ranges& ranges, Probe& probe)
      : terms_(density.terms),
        dependencies_(density.dependencies),
        observed_(density.observed),
        candidates_(density.candidates),
        ranges_(ranges),
        probe_(probe) {}

  PriorTerms sort() {
    std::vector<const Term*> rest;
    for (const Term& term : terms_) {
      if (term.role != TermRole::Likelihood && !add_prior(term)) rest.push_back(&term);
    }
    for (const Term* term : rest) {
      switch (term->kind) {
        case Term::Kind::Addend: add_addend(*term); break;
        case Term::Kind::Effect: add_effect(*term); break;
        case Term::Kind::Rejection:
          restrict({term}, term->with_steering(), "the 'reject' at {} cuts its prior");
          break;
        case Term::Kind::Constraint: add_constraint(*term); break;
      }
    }
    for (const Term& term : terms_) {
      if (term.kind != Term::Kind::Addend) continue;
      check_arguments(term);
      if (term.role == TermRole::Likelihood) find_observed_parameters(term);
    }
    if (std::ranges::count(terms_, TermRole::Likelihood, &Term::role) == 0) find_latent_observations();
    return std::move(sorted_);
  }

 private:
  bool add_prior(const Term& term) {
    const Distribution* distribution = find_distribution(term.value);
    if (term.kind != Term::Kind::Addend || distribution == nullptr || term.scale != 1 ||
        !term.factors.empty() || term.role != TermRole::Prior)
      return false;
    const auto& call = std::get<ast::Call>(term.value.node);
    auto part = as_part(call.arguments.front(), dependencies_);
    if (!check::is_density(call.name) || !part || !dependencies_.is_evaluable(term.frames)) return false;
    const auto is_evaluable = [&](const ast::Box<Expression>& index) {
      return !index || dependencies_.is_evaluable(*index, term.frames);
    };
    if (!std::ranges::all_of(part->subscripts, [&](const ast::Subscript* each) {
          return each == nullptr || (is_evaluable(each->lower) && is_evaluable(each->upper));
        })) {
      return false;
    }
    const ast::Declaration& parameter = *part->parameter;
    const Prior& prior = sorted_.priors[parameter.name].emplace_back(Prior{&term, *std::move(part)});
    if (parameter.type.lower || parameter.type.upper ||
        parameter.type.constraint == ast::Constraint::PositiveOrdered) {
      bounded_priors_.insert(canonical_distribution(call));
    }
    if (plainly_covers(prior)) narrow(parameter.name, term, *distribution);
    return true;
  }

  void narrow(std::string_view parameter, const Term& term, const Distribution& distribution) {
    const auto& call = std::get<ast::Call>(term.value.node);
    if (const auto end = table_value(distribution.lower, call))
      ranges_.narrow(parameter, {.lower = ranges_.of(*end).lower});
    if (const auto end = table_value(distribution.upper, call))
      ranges_.narrow(parameter, {.upper = ranges_.of(*end).upper});
    if (term.lower) ranges_.narrow(parameter, {.lower = ranges_.of(*term.lower).lower});
    if (term.upper) ranges_.narrow(parameter, {.upper = ranges_.of(*term.upper).upper});
  }

  void find_observed_parameters(const Term& likelihood) {
    for (const Expression* probability : dependencies_.reach({&likelihood.value}).probabilities) {
      const auto& call = std::get<ast::Call>(probability->node);
      if (!check::is_density(call.name) || !dependencies_.is_likelihood(*probability)) continue;
      for (const std::string_view name : dependencies_.origins(call.arguments.front()).parameters) {
        if (!sorted_.priors.contains(name)) sorted_.missing.insert(name);
      }
      for (const auto& [name, priors] : sorted_.priors) {
        if (std::ranges::all_of(priors, [&](const Prior& prior) { return is_censored(prior, call); }))
          sorted_.censored.insert(name);
      }
    }
  }

  /// Where the observations only bound parameters, or count them.
  void find_latent_observations() {
    const auto is_observed = [&](std::string_view name) {
      return observed_.contains(name) || candidates_.contains(name);
    };
    for (const auto& [name, priors] : sorted_.priors) {
      const Reach limits = dependencies_.reach(limits_of(dependencies_.parameter(name)->type));
      const auto is_conditional = [&](const Prior& prior) {
        return !dependencies_.reach(prior.inputs()).parameters.empty();
      };
      if (std::ranges::any_of(limits.variables, is_observed) && std::ranges::all_of(priors, is_conditional))
        sorted_.censored.insert(name);
    }
  }

  /// Whether a parameter with one bound, which the data give, has the distribution of those observations.
  [[nodiscard]] bool is_censored(const Prior& prior, const ast::Call& observations) const {
    const ast::SizedType& type = prior.part.parameter->type;
    const auto is_data = [&](const ast::Box<Expression>& bound) {
      return !bound || !dependencies_.has_parameters(*bound);
    };
    if (type.constraint != ast::Constraint::Bounds || !is_data(type.lower) || !is_data(type.upper) ||
        check::stem(prior.call().name) != check::stem(observations.name) || prior.term->lower ||
        prior.term->upper) {
      return false;
    }
    const auto parameters_of = [&](const ast::Call& call) {
      Expressions arguments;
      for (const Expression& argument : std::span(call.arguments).subspan(1)) arguments.push_back(&argument);
      return dependencies_.reach(arguments).parameters;
    };
    const Names own = parameters_of(prior.call());
    const Names theirs = parameters_of(observations);
    if (!own.empty() && own == theirs) return true;
    // The censored rows may lack some effects or have their own. Then nothing else may depend on them.
    const auto reads_it = [&](const Term& term) {
      return &term != prior.term &&
             dependencies_.reach(term.with_steering()).parameters.contains(prior.part.parameter->name);
    };
    const auto is_limit = [](const ast::Box<Expression>& bound) { return bound && !constant_value(*bound); };
    return (is_limit(type.lower) || is_limit(type.upper)) &&
           std::ranges::any_of(own, [&](std::string_view name) { return theirs.contains(name); }) &&
           std::ranges::none_of(terms_, reads_it);
  }

  void restrict(Restriction restriction, Expressions values, fmt::format_string<std::string> reason) {
    restriction.parameters = dependencies_.reach(std::move(values)).parameters;
    restriction.reason = fmt::format(reason, line_of(restriction.term->location));
    if (!restriction.parameters.empty()) sorted_.restrictions.push_back(std::move(restriction));
  }

  void doubt(const Names& parameters, const Term& term, fmt::format_string<std::string> reason) {
    for (const std::string_view parameter : parameters) {
      sorted_.doubts[parameter].push_back({&term, fmt::format(reason, line_of(term.location))});
    }
  }

  void add_effect(const Term& term) {
    const Names parameters = dependencies_.reach(term.with_steering()).parameters;
    doubt(parameters, term, "the function called at {} adds to its prior");
    if (parameters.empty()) add_constant(term, {unknown});
  }

  void add_constant(const Term& term, const Amount& amount, std::string distribution = {}) {
    Constant& constant =
        sorted_.constants.emplace_back(Constant{amount, std::move(distribution), {}, term.location});
    for (const Term& other : terms_) {
      if (!share_statement(term, other) || other.role == TermRole::Constant) continue;
      if (other.role == TermRole::Likelihood) {
        constant.parameter = {};
        return;
      }
      const auto* call = std::get_if<ast::Call>(&other.value.node);
      const bool is_density = call != nullptr && check::is_density(call->name);
      const Names parameters =
          dependencies_.reach({is_density ? call->arguments.data() : &other.value}).parameters;
      if (constant.parameter.empty() && !parameters.empty()) constant.parameter = *parameters.begin();
    }
  }

  [[nodiscard]] bool always_meets(const Expression& value, const ast::SizedType& type) const {
    using enum ast::Constraint;
    if (type.constraint == Bounds) {
      return (!type.lower || ranges_.is_ordered(*type.lower, value) ||
              (constant_value(*type.lower) == 0.0 && ranges_.is_always_valid(value, 'p'))) &&
             (!type.upper || ranges_.is_ordered(value, *type.upper));
    }
    const ast::Call* call = library_call(value);
    if (type.constraint == Simplex) return call != nullptr && call->name == "softmax";
    return (type.constraint == None || type.constraint == Affine) &&
           std::ranges::all_of(type.slots,
                               [&](const ast::SizedType& slot) { return always_meets(value, slot); });
  }

  void add_constraint(const Term& term) {
    if (always_meets(term.value, *term.type)) return;
    Expressions values{&term.value};
    if (term.type->lower) values.push_back(&*term.type->lower);
    if (term.type->upper) values.push_back(&*term.type->upper);
    restrict({&term}, std::move(values), "the constraint of the transformed parameter at {} cuts its prior");
  }

  /// The term's weight times `count`, summed over its passes.
  Amount total(const Term& term, const std::string& count) {
    std::string product = count;
    for (const Expression& factor : term.factors) {
      if (!dependencies_.is_evaluable(factor, term.frames)) return {unknown};
      product += " * " + ast::to_operand(factor);
    }
    return dependencies_.is_evaluable(term.frames) ? probe_.sum(product, term.frames).times(term.scale)
                                                   : Amount{unknown};
  }

  /// The number of probabilities that the term adds up.
  Amount copies(const Term& term, const ast::Call& call) {
    const auto container = std::ranges::find_if_not(call.arguments, &Type::is_scalar, &Expression::type);
    if (container == call.arguments.end()) return total(term, "1");
    for (const Expression& argument : std::span(container, call.arguments.end())) {
      if (argument.type.is_scalar()) continue;
      if (dependencies_.is_evaluable(argument, term.frames))
        return total(term, fmt::format("size({})", ast::to_source(argument)));
      const auto part = as_part(argument, dependencies_);
      const auto is_whole = [](const ast::Subscript* each) { return each == nullptr; };
      if (part && std::ranges::all_of(part->subscripts, is_whole)) return total(term, element_count(*part));
    }
    return {unknown};
  }

  /// False if the term is neither a constant nor the correction of a prior.
  bool add_interval(const Term& term, const Interval& interval) {
    const auto& call = std::get<ast::Call>(interval.call->node);
    const std::string distribution = canonical_distribution(call);
    if (!dependencies_.reach(steering_values(term.frames)).parameters.empty()) return false;
    const bool corrects = bounded_priors_.contains(distribution) && library_call(*interval.call) != nullptr;
    const std::string owner = corrects ? distribution : "";
    const bool is_tail = interval.lower == nullptr || interval.upper == nullptr;
    if (is_tail && is_centred_at(*interval.call, call.arguments.front())) {
      add_constant(term, copies(term, call).times(-std::numbers::ln2), owner);
    } else if (!dependencies_.has_parameters(term.value)) {
      add_constant(term, value_of(term), owner);
    } else if (corrects) {
      sorted_.corrections.push_back(
          {interval_key(call, interval.lower, interval.upper, term.frames, dependencies_), copies(term, call),
           &term, dependencies_.reach({&term.value}).parameters});
    } else {
      return false;
    }
    return true;
  }

  Amount value_of(const Term& term) {
    if (const auto constant = constant_value(term.value)) return total(term, "1").times(*constant);
    if (!dependencies_.is_evaluable(term.value, term.frames) || rank(term.value.type) > 1) return {unknown};
    return total(term,
                 fmt::format("{}({})", term.value.type.is_scalar() ? "" : "sum", ast::to_source(term.value)));
  }

  /// A scale that may be negative loses a part of its prior, also where it is the likelihood that rejects it.
  void check_arguments(const Term& term) {
    Restriction restriction{&term};
    Expressions values = steering_values(term.frames);
    for (std::size_t i = 1; const char letter : argument_ranges(term.value)) {
      const Expression& argument = std::get<ast::Call>(term.value.node).arguments[i++];
      if (ranges_.is_always_valid(argument, letter)) continue;
      restriction.arguments.emplace_back(&argument, letter);
      values.push_back(&argument);
    }
    for (const Expression& call : term.checks) {
      const auto is_observed = [&](std::string_view name) { return observed_.contains(name); };
      if (std::ranges::any_of(dependencies_.reach({&call}).variables, is_observed)) continue;
      restriction.arguments.emplace_back(&call, own_check);
      values.push_back(&call);
    }
    if (restriction.arguments.empty()) return;
    restrict(std::move(restriction), std::move(values), "the term at {} rejects some of its values");
  }

  void add_addend(const Term& term) {
    if (const auto interval = as_interval(term.value); interval && add_interval(term, *interval)) return;
    const Names parameters = dependencies_.reach(term.with_steering()).parameters;
    if (parameters.empty()) add_constant(term, value_of(term));
    doubt(parameters, term, "the term at {} is part of its prior");
  }

  const std::vector<Term>& terms_;
  const Dependencies& dependencies_;
  const Names& observed_;
  const Names& candidates_;
  Ranges& ranges_;
  Probe& probe_;
  PriorTerms sorted_;
  /// Canonical distributions.
  std::set<std::string> bounded_priors_;
};

}  // namespace

std::span<const Prior> PriorTerms::priors_of(std::string_view parameter) const {
  const auto found = priors.find(parameter);
  return found == priors.end() ? std::span<const Prior>() : found->second;
}

PriorTerms sort_priors(const DensityTerms& density, Ranges& ranges, Probe& probe) {
  return Sorter(density, ranges, probe).sort();
}

std::string interval_key(const ast::Call& call, const Expression* lower, const Expression* upper,
                         const Frames& frames, const Dependencies& dependencies) {
  bool varies = false;
  const auto note_names = [&](const Expression& value) {
    ast::for_each_expression(value, [&](const Expression& part) {
      const auto* name = std::get_if<ast::Name>(&part.node);
      varies = varies || (name != nullptr && dependencies.data(name->name) == nullptr &&
                          dependencies.parameter(name->name) == nullptr);
    });
    return canonical(value);
  };
  for (const Expression& argument : std::span(call.arguments).subspan(1)) note_names(argument);
  const std::string key =
      fmt::format("{} [{}, {}]", canonical_distribution(call), lower == nullptr ? "" : note_names(*lower),
                  upper == nullptr ? "" : note_names(*upper));
  return varies ? to_source(frames) + key : key;
}

bool is_centred_at(const Expression& call, const Expression& point) {
  const Distribution* distribution = find_distribution(call);
  const auto centre = distribution == nullptr
                          ? std::nullopt
                          : table_value(distribution->centre, std::get<ast::Call>(call.node));
  return centre && canonical(*centre) == canonical(point);
}

std::string line_of(const Location& location) { return fmt::format("line {}", location.line); }

}  // namespace jrjc::audit
