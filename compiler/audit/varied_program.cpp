#include <algorithm>
#include <limits>

#include "compiler/audit/likelihood.h"
#include "compiler/syntax/walk.h"
#include "compiler/terms/pointwise.h"
#include "compiler/terms/symbolic.h"
#include "compiler/terms/trees.h"

namespace jrjc::audit {
namespace {

using ast::Expression;
using ast::Statement;

/// Gives the variables that change with the observations names of their own.
struct Renamer {
  const Dependencies& dependencies;
  Names changing;
  bool holds_statistics = false;

  [[nodiscard]] bool is_of_data(const Expression& value) const {
    bool is_data = true;
    ast::for_each_expression(value, [&](const Expression& part) {
      const auto* name = std::get_if<ast::Name>(&part.node);
      is_data = is_data && (name == nullptr || dependencies.data(name->name) != nullptr);
    });
    return is_data;
  }

  void rename(Expression& value) const {
    if (holds_statistics && is_statistic(value) && is_of_data(value)) return;
    if (auto* name = std::get_if<ast::Name>(&value.node); name != nullptr && changing.contains(name->name))
      name->name += '@';
    ast::update_children(value, [&](Expression& child) { rename(child); });
  }

  void rename(Statement& statement) const {
    trees::update_expressions(statement, [&](Expression& value) { rename(value); });
    trees::update_declared_names(statement, [&](std::string& name) {
      if (changing.contains(name)) name += '@';
    });
  }
};

/// The real scalars of the data that the terms read, and the points at which they take a distribution
/// function.
std::vector<Expression> edges_of(const DensityTerms& density, const LikelihoodPlan& plan,
                                 const Names& variables, Expressions inputs) {
  const Dependencies& dependencies = density.dependencies;
  const trees::Maker make{*density.program, {density.program->sources().front(), 1, 1}};
  std::vector<Expression> edges;
  for (const Term* term : plan.loose) inputs.push_back(&term->value);
  const Reach reach = dependencies.reach(std::move(inputs));
  for (const std::string_view name : reach.variables) {
    const ast::Declaration* data = dependencies.data(name);
    if (data != nullptr && !variables.contains(name) && ast::unsized(data->type) == Type{BaseType::Real})
      edges.push_back(make.name(data->name, {BaseType::Real}));
  }
  for (const Expression* probability : reach.probabilities) {
    const auto& call = std::get<ast::Call>(probability->node);
    const Expression& point = call.arguments.front();
    const auto is_varied = [&](std::string_view name) { return variables.contains(name); };
    if (call.name.ends_with("cdf") && point.type.is_scalar() && dependencies.is_evaluable(point, {}) &&
        std::ranges::none_of(dependencies.reach({&point}).variables, is_varied)) {
      edges.push_back(point);
    }
  }
  return edges;
}

}  // namespace

std::shared_ptr<const CheckedProgram> varied_program(const DensityTerms& density, const LikelihoodPlan& plan,
                                                     const Names& variables, bool holds_statistics) {
  const Dependencies& dependencies = density.dependencies;
  const trees::Maker make{*density.program, {density.program->sources().front(), 1, 1}};
  ast::Program tree = pointwise_tree(
      density, [&](const Term& term) { return std::ranges::count(plan.integrated, &term) > 0; }, plan.loose);
  Statement terms = std::move(tree.generated_quantities.back());
  tree.generated_quantities.pop_back();
  const auto report = [&](std::string_view name, const char* suffix, const Expression& value) {
    tree.generated_quantities.push_back(make.declare(std::string(name) + suffix, BaseType::Real, {}, value));
  };

  trees::Statements body;
  for (const std::string_view name : variables) {
    ast::Declaration local = *dependencies.data(name);
    const auto bound = [&](const ast::Box<Expression>& declared, double otherwise) {
      return declared && declared->type.is_scalar() ? *declared : make.real(otherwise);
    };
    report(name, lower_suffix, bound(local.type.lower, -std::numeric_limits<double>::infinity()));
    report(name, upper_suffix, bound(local.type.upper, std::numeric_limits<double>::infinity()));
    trees::drop_constraints(local.type);
    ast::Declaration parameter{local.type, local.name + varied_suffix};
    const bool is_integer = local.type.base == BaseType::Int;
    if (is_integer) parameter.type.base = BaseType::Real;
    const Expression given = make.name(parameter.name, ast::unsized(parameter.type));
    local.name += '@';
    local.initial = is_integer ? make.call("to_int", {given}) : given;
    tree.parameters.push_back({std::move(parameter), make.location});
    body.push_back({std::move(local), make.location});
  }

  Expressions inputs;
  for (const Term* term : plan.integrated) {
    for (const Expression* input : term->with_steering()) inputs.push_back(input);
  }
  for (int number = 0; const Expression& edge : edges_of(density, plan, variables, inputs))
    report(std::to_string(++number), edge_suffix, edge);
  Renamer renamer{dependencies, variables, holds_statistics};
  bool is_transformed = false;
  for (const std::string_view name : dependencies.reach(inputs).variables) {
    const ast::Declaration* data = dependencies.data(name);
    if (data == nullptr || variables.contains(name)) continue;
    const Expression value = make.name(data->name, ast::unsized(data->type));

    is_transformed = is_transformed ||
                     std::ranges::any_of(dependencies.reach({&value}).variables,
                                         [&](std::string_view each) { return variables.contains(each); });
  }
  if (is_transformed) {
    for (const Statement& statement : density.program->tree().transformed_data) {
      if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node))
        renamer.changing.insert(declaration->name);
    }
    for (Statement statement : tree.transformed_data) {
      if (auto* declaration = std::get_if<ast::Declaration>(&statement.node))
        trees::drop_constraints(declaration->type);
      renamer.rename(statement);
      body.push_back(std::move(statement));
    }
  }
  renamer.rename(terms);
  body.push_back(std::move(terms));
  tree.generated_quantities.push_back(make.block(std::move(body)));
  return trees::with_tree(density.program, std::move(tree), "varied");
}

}  // namespace jrjc::audit
