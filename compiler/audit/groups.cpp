#include "compiler/audit/groups.h"

#include <algorithm>

#include "compiler/audit/distributions.h"
#include "compiler/check/names.h"
#include "compiler/terms/select_terms.h"
#include "compiler/terms/symbolic.h"
#include "compiler/terms/trees.h"

namespace jrjc::audit {
namespace {

using ast::Expression;
using ast::Operator;
using ast::Statement;

template <class Item>
void add_once(std::vector<Item>& items, const Item& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

Expression unversioned(Expression expression) {
  trees::update_variables(expression, [](Expression& /*variable*/, ast::Name& name) {
    name.name = std::string(variable_of(name));
  });
  return expression;
}

/// Rejects where an argument is out of its range. One that has only underflowed to the end of it passes.
Statement guard(const Restriction& restriction, const trees::Maker& make) {
  trees::Statements checks;
  for (const auto& [argument, letter] : restriction.arguments) {
    if (letter == own_check) {
      // A loop over an array of one evaluates a value of any type.
      Expression single{ast::ArrayLiteral{{*argument}}, make.location, argument->type};
      ++single.type.array_depth;
      checks.push_back({ast::ForEach{"@checked", std::move(single), make.block()}, make.location});
      continue;
    }
    const bool is_probability = letter == 'u';
    checks.push_back(make.for_each_scalar(unversioned(*argument), "@scalar", [&](const Expression& value) {
      Expression is_out = make.binary(Operator::Less, value, make.real(0));
      if (is_probability)
        is_out = make.binary(Operator::Or, is_out, make.binary(Operator::Greater, value, make.real(1)));
      const Expression text{
          ast::StringLiteral{"an argument is out of range"}, make.location, {BaseType::String}};
      return make.when(std::move(is_out), {ast::Message{ast::Message::Kind::Reject, {text}}, make.location});
    }));
  }
  return make.block(std::move(checks));
}

/// Adds the log probability that the prior gives to what its parameter's bounds leave.
Statement interval_probability(const Loss& loss, const trees::Maker& make) {
  const Prior& prior = *loss.cut;
  const ast::SizedType& type = prior.part.parameter->type;
  const auto tail = [&](const char* suffix, const Expression& bound) {
    std::vector<Expression> arguments{bound};
    std::ranges::transform(prior.arguments(), std::back_inserter(arguments), unversioned);
    return make.call(std::string(check::stem(prior.call().name)) + suffix, std::move(arguments));
  };
  Expression each =
      !loss.cuts_above ? tail("_lccdf", *type.lower)
      : !loss.cuts_below
          ? tail("_lcdf", *type.upper)
          : make.call("log_interval_mass", {tail("_lcdf", *type.lower), tail("_lcdf", *type.upper),
                                            tail("_lccdf", *type.lower), tail("_lccdf", *type.upper)});
  const Expression variate = unversioned(prior.call().arguments.front());
  if (!variate.type.is_scalar() &&
      std::ranges::all_of(prior.arguments(), &Type::is_scalar, &Expression::type))
    each = make.binary(Operator::Multiply, make.call("size", {variate}), std::move(each));
  return make.increment(std::move(each));
}

}  // namespace

std::vector<Group> find_groups(const DensityTerms& density, const PriorTerms& sorted, const Names& seeds,
                               std::span<const Tie> ties, std::span<const Restriction* const> restrictions) {
  const Dependencies& dependencies = density.dependencies;
  Names all = seeds;
  for (const Restriction* restriction : restrictions) all.merge(Names(restriction->parameters));
  std::vector<Group> groups;
  for (const std::string_view seed : all) {
    const auto holds_seed = [&](const Group& group) { return group.parameters.contains(seed); };
    if (std::ranges::any_of(groups, holds_seed)) continue;
    Group group;
    std::vector<std::string_view> pending{seed};
    const auto push = [&](const Names& names) { pending.insert(pending.end(), names.begin(), names.end()); };
    const auto add = [&](const Term* term) {
      add_once(group.terms, term);
      push(dependencies.reach(term->with_steering()).parameters);
    };
    while (!pending.empty()) {
      const std::string_view name = pending.back();
      pending.pop_back();
      if (!group.parameters.insert(name).second) continue;
      const auto earlier =
          std::ranges::find_if(groups, [&](const Group& each) { return each.parameters.contains(name); });
      if (earlier != groups.end()) {
        push(earlier->parameters);
        groups.erase(earlier);
      }
      push(dependencies.reach(conditions_of(*dependencies.parameter(name), {})).parameters);
      for (const Prior& prior : sorted.priors_of(name)) add(prior.term);
      if (const auto doubts = sorted.doubts.find(name); doubts != sorted.doubts.end()) {
        for (const Doubt& doubt : doubts->second) add(doubt.term);
      }
      for (const Tie& tie : ties) {
        if (!tie.members.contains(name)) continue;
        add(tie.term);
        push(tie.members);
      }
      for (const Restriction* restriction : restrictions) {
        if (!restriction->parameters.contains(name)) continue;
        add_once(group.restrictions, restriction);
        push(restriction->parameters);
      }
    }
    std::ranges::sort(group.terms);
    groups.push_back(std::move(group));
  }
  return groups;
}

std::shared_ptr<const CheckedProgram> prior_program(const DensityTerms& density, const Group& group) {
  ast::Program tree = select_terms(density, [&](const Term& term, Statement& statement) {
    const trees::Maker make{*density.program, statement.location};
    const auto integrated =
        std::ranges::find_if(group.integrated, [&](const Loss* loss) { return loss->cut->term == &term; });
    if (integrated != group.integrated.end()) statement = interval_probability(**integrated, make);
    if (std::ranges::count(group.terms, &term) > 0) return true;
    const auto restriction = std::ranges::find(group.restrictions, &term, &Restriction::term);
    if (restriction == group.restrictions.end()) return false;
    if (!(*restriction)->arguments.empty()) statement = guard(**restriction, make);
    return true;
  });
  Names kept = group.parameters;
  for (const Loss* loss : group.integrated) kept.erase(loss->cut->part.parameter->name);
  keep_parameters(tree, kept);
  return trees::with_tree(density.program, std::move(tree), "prior");
}

Expressions inputs_of(const Group& group, const Dependencies& dependencies) {
  Expressions inputs;
  const auto add = [&](const Expressions& more) { inputs.insert(inputs.end(), more.begin(), more.end()); };
  for (const std::string_view name : group.parameters) {
    add(dimensions(dependencies.parameter(name)->type));
    add(conditions_of(*dependencies.parameter(name), {}));
  }
  for (const Term* term : group.terms) add(term->with_steering());
  for (const Restriction* restriction : group.restrictions) {
    if (restriction->arguments.empty()) add(restriction->term->with_steering());
    for (const auto& [argument, letter] : restriction->arguments) inputs.push_back(argument);
  }
  return inputs;
}

}  // namespace jrjc::audit
