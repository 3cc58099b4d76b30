#include <algorithm>
#include <limits>

#include "compiler/audit/conditioning.h"
#include "compiler/audit/likelihood.h"
#include "compiler/audit/notes.h"
#include "compiler/check/names.h"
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

  void rename(Expression& value) const {
    if (holds_statistics && is_scaling_statistic(value, dependencies)) return;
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

Expressions inputs_of(std::span<const Term* const> terms) {
  Expressions inputs;
  for (const Term* term : terms) std::ranges::copy(term->with_steering(), std::back_inserter(inputs));
  return inputs;
}

/// A pointwise tree on its way to having observations as parameters.
class Variation {
 public:
  Variation(const DensityTerms& density, std::span<const Term* const> terms,
            std::span<const Term* const> apart)
      : make{*density.program, {density.program->sources().front(), 1, 1}},
        density_(density),
        inputs_(inputs_of(terms)),
        tree_(pointwise_tree(
            density, [&](const Term& term) { return std::ranges::count(terms, &term) > 0; }, apart)),
        terms_(std::move(tree_.generated_quantities.back())) {
    tree_.generated_quantities.pop_back();
    tree_.parameters.push_back(make.declare("@switch", BaseType::Real));
  }

  [[nodiscard]] Expression switch_value() const { return make.name("@switch", {BaseType::Real}); }
  Statement& terms() { return terms_; }

  void report(std::string_view name, const char* suffix, const Expression& value) {
    tree_.generated_quantities.push_back(make.declare(std::string(name) + suffix, BaseType::Real, {}, value));
  }

  ast::Program finish(const Names& variables, bool holds_statistics) {
    trees::Statements body;
    for (const std::string_view name : variables) declare(*density_.dependencies.data(name), body);
    Renamer renamer{density_.dependencies, variables, holds_statistics};
    if (reads_transformed(variables)) {
      for (const Statement& statement : density_.program->tree().transformed_data) {
        if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node))
          renamer.changing.insert(declaration->name);
      }
      for (Statement statement : tree_.transformed_data) {
        if (auto* declaration = std::get_if<ast::Declaration>(&statement.node))
          trees::drop_constraints(declaration->type);
        renamer.rename(statement);
        body.push_back(std::move(statement));
      }
    }
    renamer.rename(terms_);
    body.push_back(std::move(terms_));
    tree_.generated_quantities.push_back(make.block(std::move(body)));
    return std::move(tree_);
  }

  const trees::Maker make;

 private:
  void declare(ast::Declaration data, trees::Statements& body) {
    const auto bound = [&](const ast::Box<Expression>& declared, double otherwise) {
      return declared && declared->type.is_scalar() ? *declared : make.real(otherwise);
    };
    report(data.name, lower_suffix, bound(data.type.lower, -std::numeric_limits<double>::infinity()));
    report(data.name, upper_suffix, bound(data.type.upper, std::numeric_limits<double>::infinity()));
    trees::drop_constraints(data.type);
    const Type type = ast::unsized(data.type);
    const Expression observed = make.name(data.name, type);
    tree_.generated_quantities.push_back(
        {ast::Declaration{data.type, data.name + observed_suffix, observed}, make.location});
    ast::Declaration parameter{data.type, data.name + varied_suffix};
    const bool is_integer = data.type.base == BaseType::Int;
    if (is_integer) parameter.type.base = BaseType::Real;
    const Expression given = make.name(parameter.name, ast::unsized(parameter.type));
    tree_.parameters.push_back({std::move(parameter), make.location});
    const Expression is_off = make.binary(ast::Operator::Equal, switch_value(), make.real(0));
    body.push_back(
        {ast::Declaration{data.type, data.name + '@', is_integer ? make.call("to_int", {given}) : given},
         make.location});
    body.push_back(make.when(is_off, make.assign(make.name(data.name + '@', type), observed)));
  }

  /// Whether the terms read transformed data that change with the variables.
  [[nodiscard]] bool reads_transformed(const Names& variables) const {
    const Dependencies& dependencies = density_.dependencies;
    const auto is_varied = [&](std::string_view name) { return variables.contains(name); };
    return std::ranges::any_of(dependencies.reach(inputs_).variables, [&](std::string_view name) {
      if (dependencies.data(name) == nullptr || is_varied(name)) return false;
      const Expression value{ast::Name{std::string(name)}};
      return std::ranges::any_of(dependencies.reach({&value}).variables, is_varied);
    });
  }

  const DensityTerms& density_;
  Expressions inputs_;
  ast::Program tree_;
  Statement terms_;
};

struct Tracer {
  Notes notes;
  const trees::Maker& make;
  /// It is -1, but keeps every call from being made once for all.
  Expression innermost;

  [[nodiscard]] Expression chain(const ast::Call& probability, Expression inner) const {
    for (std::size_t i = probability.arguments.size(); i-- > 0;) {
      if (is_trials(probability, i)) continue;
      // An embedded Laplace function takes functions, and their arguments in tuples.
      if (const Type& type = probability.arguments[i].type;
          type.base == BaseType::Function || type.base == BaseType::Tuple) {
        ast::for_each_child(probability.arguments[i], [&](const Expression& slot) {
          if (slot.type.base != BaseType::String)
            inner = notes.call(static_cast<int>(Traced::Argument), slot, make.real(1), std::move(inner));
        });
        continue;
      }
      const Traced traced = i == 0                                    ? Traced::Variate
                            : is_elementwise_argument(probability, i) ? Traced::ElementwiseArgument
                                                                      : Traced::Argument;
      inner = notes.call(static_cast<int>(traced), probability.arguments[i], make.real(1), std::move(inner));
    }
    return inner;
  }

  void trace(Expression& value) const {
    ast::update_children(value, [&](Expression& child) { trace(child); });
    const ast::Call* call = library_call(value);
    if (call != nullptr && check::is_conditional(call->name)) value = chain(*call, innermost);
  }

  void trace_truncations(Statement& statement) const {
    trees::update_children(statement, [&](Statement& child) { trace_truncations(child); });
    const auto* tilde = std::get_if<ast::Tilde>(&statement.node);
    if (tilde == nullptr) return;
    Expression inner = innermost;
    for (const ast::Box<Expression>* bound : {&tilde->lower, &tilde->upper}) {
      if (*bound) inner = notes.call(static_cast<int>(Traced::Argument), **bound, make.real(1), inner);
    }
    statement = make.increment(chain(std::get<ast::Call>(tilde->density.node), std::move(inner)));
  }
};

}  // namespace

std::shared_ptr<const CheckedProgram> varied_program(const DensityTerms& density, const LikelihoodPlan& plan,
                                                     const Names& variables, bool holds_statistics) {
  Variation variation(density, plan.integrated, plan.loose);
  for (int number = 0;
       const Expression& edge : edges_of(density, plan, variables, inputs_of(plan.integrated)))
    variation.report(std::to_string(++number), edge_suffix, edge);
  return trees::with_tree(density.program, variation.finish(variables, holds_statistics), "varied");
}

std::shared_ptr<const CheckedProgram> tracing_program(const DensityTerms& density,
                                                      std::span<const Term* const> terms,
                                                      const Names& variables, HostFunction note) {
  Variation variation(density, terms, {});
  const trees::Maker& make = variation.make;
  const Tracer tracer{
      {density.program, std::move(note)}, make, make.call("fmin", {make.real(-1), variation.switch_value()})};
  tracer.trace_truncations(variation.terms());
  trees::update_expressions(variation.terms(), [&](Expression& value) { tracer.trace(value); });
  return tracer.notes.finish(variation.finish(variables, true), "tracing");
}

}  // namespace jrjc::audit
