#include "compiler/audit/roles.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "compiler/audit/distributions.h"
#include "compiler/audit/symbolic.h"
#include "compiler/check/names.h"
#include "compiler/syntax/print.h"
#include "compiler/syntax/walk.h"

namespace jrjc::audit {
namespace {

using ast::Expression;

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// A logarithm of the probability that a distribution gives to an interval.
struct Interval {
  const Expression* call = nullptr;
  const Expression* lower = nullptr;
  const Expression* upper = nullptr;
};

std::optional<Interval> as_interval(const Expression& value) {
  const auto* call = std::get_if<ast::Call>(&value.node);
  if (call == nullptr || call->arguments.empty()) return std::nullopt;
  const Expression* point = &call->arguments.front();
  if (call->name.ends_with("_lccdf")) return Interval{&value, point, nullptr};
  if (call->name.ends_with("_lcdf")) return Interval{&value, nullptr, point};
  if (call->name != "log_diff_exp" || library_call(value) == nullptr) return std::nullopt;
  const auto* larger = std::get_if<ast::Call>(&call->arguments[0].node);
  const auto* smaller = std::get_if<ast::Call>(&call->arguments[1].node);
  if (larger == nullptr || smaller == nullptr || larger->name != smaller->name ||
      !is_cumulative(larger->name) || canonical_distribution(*larger) != canonical_distribution(*smaller) ||
      larger->callee.broadcast != ast::Broadcast::None) {
    return std::nullopt;
  }
  if (larger->name.ends_with("_lccdf")) std::swap(larger, smaller);
  return Interval{point, &smaller->arguments.front(), &larger->arguments.front()};
}

class Sorter {
 public:
  Sorter(const Dependencies& dependencies, Ranges& ranges, Probe& probe)
      : dependencies_(dependencies), ranges_(ranges), probe_(probe) {}

  Roles sort(const std::vector<Term>& terms) {
    std::vector<const Term*> rest;
    for (const Term& term : terms) {
      if (!add_prior(term)) rest.push_back(&term);
    }
    for (const Term* term : rest) note_observations(*term);
    for (const Term* term : rest) {
      switch (term->kind) {
        case Term::Kind::Addend: add_addend(*term); break;
        case Term::Kind::Effect: add_effect(*term); break;
        case Term::Kind::Rejection:
          doubt(dependencies_.reach(steering_values(term->frames)).parameters, *term,
                "the 'reject' at {} may cut its prior");
          break;
        case Term::Kind::Constraint: add_constraint(*term); break;
      }
    }
    return std::move(roles_);
  }

 private:
  bool add_prior(const Term& term) {
    const Distribution* distribution = find_distribution(term.value);
    if (term.kind != Term::Kind::Addend || distribution == nullptr || term.scale != 1 ||
        !term.factors.empty())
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
    const Prior& prior = roles_.priors[parameter.name].emplace_back(Prior{&term, *std::move(part)});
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

  void note_observations(const Term& term) {
    for (const Expression* probability : dependencies_.reach({&term.value}).probabilities) {
      const auto& call = std::get<ast::Call>(probability->node);
      if (!check::is_density(call.name) || !dependencies_.is_likelihood(*probability)) continue;
      likelihoods_.insert(without_versions(canonical_distribution(call)));
      const Expression* variate = &call.arguments.front();
      while (const auto* indexed = std::get_if<ast::Indexed>(&variate->node)) variate = &*indexed->base;
      for (const std::string_view name : dependencies_.reach({variate}).variables) {
        const ast::Declaration* data = dependencies_.data(name);
        if (data != nullptr && !dimensions(data->type).empty()) observations_.insert(name);
      }
    }
  }

  void doubt(const Names& parameters, const Term& term, fmt::format_string<std::string> reason) {
    for (const std::string_view parameter : parameters) {
      roles_.doubts[parameter].push_back({&term, fmt::format(reason, line_of(term.location))});
    }
  }

  [[nodiscard]] Reach reach_with_frames(const Term& term) const {
    Expressions all = steering_values(term.frames);
    for (const Expression* each : term.expressions()) all.push_back(each);
    return dependencies_.reach(std::move(all));
  }

  void add_effect(const Term& term) {
    const Names parameters = reach_with_frames(term).parameters;
    doubt(parameters, term, "the function called at {} may change its prior");
    if (parameters.empty()) roles_.constants.push_back({.amount = {unknown}, .location = term.location});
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
    doubt(dependencies_.reach(values).parameters, term,
          "the constraint of the transformed parameter at {} may cut its prior");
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

  /// False if the term is no correction of a prior and no part of a likelihood.
  bool add_interval(const Term& term, const Interval& interval) {
    const auto& call = std::get<ast::Call>(interval.call->node);
    const std::string distribution = canonical_distribution(call);
    const bool truncates_data = likelihoods_.contains(without_versions(distribution));
    const bool corrects = bounded_priors_.contains(distribution) && library_call(*interval.call) != nullptr;
    if (!corrects && (truncates_data || (term.scale > 0 && dependencies_.is_likelihood(*interval.call))))
      return true;
    if (!dependencies_.reach(steering_values(term.frames)).parameters.empty()) return false;

    // A term that could belong to either a prior or a likelihood is held against neither.
    const std::string owner = corrects && !truncates_data ? distribution : "";
    const bool is_tail = interval.lower == nullptr || interval.upper == nullptr;
    if (is_tail && is_centred_at(*interval.call, call.arguments.front())) {
      roles_.constants.push_back({copies(term, call).times(-std::numbers::ln2), owner, false, term.location});
    } else if (!dependencies_.has_parameters(term.value)) {
      roles_.constants.push_back({value_of(term), owner, false, term.location});
    } else if (!owner.empty()) {
      roles_.corrections.push_back(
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

  /// A parameter that is unbounded but must be positive in a likelihood loses part of its prior unseen.
  void check_arguments(const Term& term) {
    const Distribution* distribution = find_distribution(term.value);
    if (distribution == nullptr) return;
    const auto& call = std::get<ast::Call>(term.value.node);
    for (std::size_t i = 0; i < distribution->arguments.size(); ++i) {
      const auto part = as_part(call.arguments[i + 1], dependencies_);
      if (part && !part->parameter->type.lower &&
          !ranges_.is_always_valid(call.arguments[i + 1], distribution->arguments[i])) {
        doubt({part->parameter->name}, term,
              "the distribution at {} rejects some of its values, which cuts its prior; declare its bounds");
      }
    }
  }

  void add_addend(const Term& term) {
    if (const auto interval = as_interval(term.value); interval && add_interval(term, *interval)) return;
    const Reach reach = reach_with_frames(term);
    const Expressions probabilities = dependencies_.reach({&term.value}).probabilities;
    const auto is_of_data = [&](const Expression* each) {
      return dependencies_.is_likelihood(*each) && !is_cumulative(std::get<ast::Call>(each->node).name);
    };
    const bool has_likelihood = std::ranges::any_of(probabilities, is_of_data);
    if (has_likelihood) {
      check_arguments(term);
      doubt(dependencies_.unobserved_parameters({&term.value}), term,
            "it enters the term at {} other than through a likelihood");
    } else if (reach.parameters.empty()) {
      const bool is_observed = std::ranges::any_of(
          reach.variables, [&](std::string_view name) { return observations_.contains(name); });
      roles_.constants.push_back({value_of(term), "", is_observed, term.location});
    } else if (probabilities.size() == 1 && probabilities.front() == &term.value) {
      doubt(reach.parameters, term,
            "the density at {} is not one of Stan's, taken once, of a parameter itself");
    } else {
      doubt(reach.parameters, term,
            "it enters the term at {}, which may belong to the prior or to the likelihood");
    }
  }

  const Dependencies& dependencies_;
  Ranges& ranges_;
  Probe& probe_;
  Roles roles_;
  /// Canonical distributions.
  std::set<std::string> bounded_priors_, likelihoods_;
  /// The containers of data that are variates.
  Names observations_;
};

}  // namespace

Roles assign_roles(const std::vector<Term>& terms, const Dependencies& dependencies, Ranges& ranges,
                   Probe& probe) {
  return Sorter(dependencies, ranges, probe).sort(terms);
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
