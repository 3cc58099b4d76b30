#include "compiler/terms/pointwise.h"

#include <algorithm>
#include <utility>

#include "compiler/check/names.h"
#include "compiler/terms/expand_call.h"
#include "compiler/terms/select_terms.h"
#include "compiler/terms/symbolic.h"

namespace jrjc {
namespace {

using ast::Expression;
using ast::Operator;
using ast::Statement;
using trees::Maker;
using trees::Statements;
using Use = std::function<Statement(Expression)>;

const Type int_type{BaseType::Int};
const Type real_array{BaseType::Real, 1};

/// Whether a library density takes the argument one element for each of its terms.
bool is_spread(const ast::Call& call, std::size_t position) {
  const Type& type = call.arguments[position].type;
  const ast::Parameter& parameter = call.callee.function->parameters[position];
  if (call.callee.broadcast == ast::Broadcast::Sum) return rank(type) > rank(parameter.type);
  if (call.name.starts_with("laplace_")) return false;
  if (call.name.find("multinomial") != std::string::npos || call.arguments[0].type.array_depth == 0)
    return false;
  const bool has_predictor =
      call.name.starts_with("ordered_") || call.name.starts_with("categorical_logit_glm");
  return type.array_depth > 0 ||
         (has_predictor && position == 1 && rank(type) > 0 && type.base != BaseType::RowVector);
}

/// Runs what `use` makes of the density of each element. Empty if the call has only one.
std::optional<Statement> spread(const Expression& density, const Maker& make, const Use& use) {
  const ast::Call* call = library_call(density);
  if (call == nullptr || !check::is_conditional(call->name) || call->name.ends_with("_cdf"))
    return std::nullopt;
  const Expression index = make.name("@element", int_type);
  std::vector<Expression> elements;
  std::optional<Expression> count;
  for (const Expression& argument : call->arguments) {
    const Expression held = make.name("@argument" + std::to_string(elements.size()), argument.type);
    const bool is_split = is_spread(*call, elements.size());
    if (is_split && !count) count = make.call("size", {held});
    elements.push_back(is_split ? make.element(held, index) : held);
  }
  if (!count) return std::nullopt;
  Statement loop{ast::For{"@element", make.integer(1), *count,
                          use(make.call(check::normalized(call->name), std::move(elements)))},
                 make.location};
  // A loop over an array of one gives each argument a name without asking for its sizes.
  for (std::size_t i = 0; const Expression& argument : call->arguments) {
    Expression single{ast::ArrayLiteral{{argument}}, make.location, argument.type};
    ++single.type.array_depth;
    loop = {ast::ForEach{"@argument" + std::to_string(i++), std::move(single), std::move(loop)},
            make.location};
  }
  return loop;
}

/// Runs what `use` makes of each part of a sum over elements. Empty if `value` is no such sum.
std::optional<Statement> split_elements(const Expression& value, const Maker& make, const Use& use) {
  if (!value.type.is_scalar()) return make.for_each_scalar(value, "@scalar", use);
  if (const auto* unary = std::get_if<ast::Unary>(&value.node);
      unary != nullptr && unary->op == Operator::Negate) {
    return split_elements(*unary->operand, make, [&](Expression part) {
      return use(make.binary(Operator::Multiply, make.real(-1), std::move(part)));
    });
  }
  if (const auto* binary = std::get_if<ast::Binary>(&value.node)) {
    if ((binary->op != Operator::Multiply && binary->op != Operator::Divide) || is_discrete(value.type))
      return std::nullopt;
    auto split = split_elements(*binary->left, make, [&](Expression part) {
      return use(make.binary(binary->op, make.binary(Operator::Multiply, make.real(1), std::move(part)),
                             *binary->right));
    });
    if (split || binary->op == Operator::Divide) return split;
    return split_elements(*binary->right, make, [&](Expression part) {
      return use(make.binary(binary->op, *binary->left, std::move(part)));
    });
  }
  const ast::Call* call = library_call(value);
  if (call == nullptr) return std::nullopt;
  const std::vector<Expression>& arguments = call->arguments;
  if (call->name == "sum") return split_elements(arguments[0], make, use);
  if (call->name == "dot_self") return split_elements(make.call("square", arguments), make, use);
  if (call->name == "dot_product") {
    return split_elements(make.call("elt_multiply", {make.call("to_vector", {arguments[0]}),
                                                     make.call("to_vector", {arguments[1]})}),
                          make, use);
  }
  if (call->name.find("_glm_") != std::string::npos && !call->name.starts_with("categorical")) {
    return expand_call(*call, "@", make, [&](Expression plain) {
      auto split = spread(plain, make, use);
      return split ? *std::move(split) : use(std::move(plain));
    });
  }
  return spread(value, make, use);
}

/// Sends what `statement` adds to the target to `use` instead.
Statement capture(Statement statement, const Maker& make, const Use& use) {
  const Expression target{ast::TargetValue{}, make.location, {BaseType::Real}};
  const Expression added = make.name("@added", {BaseType::Real});
  return make.block({make.declare("@added", BaseType::Real, {}, target), std::move(statement),
                     make.assign(added, make.binary(Operator::Subtract, target, added)),
                     make.increment(make.binary(Operator::Multiply, make.real(-1), added)), use(added)});
}

/// Rewrites terms so that each pointwise one goes to `store`, with its number from 1.
class Recorder {
 public:
  using Store = std::function<Statement(const Maker&, const Expression& number, Expression value)>;

  Recorder(const CheckedProgram& program, Store store) : program_(program), store_(std::move(store)) {}

  void rewrite(const Term& term, Statement& statement) {
    if (term.kind == Term::Kind::Rejection || term.kind == Term::Kind::Constraint) return;
    const Maker make{program_, statement.location};
    const Expression count = make.name("@count", int_type);
    const Expression site = make.integer(++sites_);
    const Use alone = [&](Expression value) {
      return make.block({open(make, site), store_(make, count, std::move(value))});
    };
    const bool is_in_loop =
        std::ranges::any_of(term.frames, [](const auto& frame) { return frame->is_loop(); });
    const Use whole = [&](Expression value) {
      return is_in_loop ? store_(make, make.name("@pass", int_type), std::move(value))
                        : alone(std::move(value));
    };
    const auto* tilde = std::get_if<ast::Tilde>(&statement.node);
    std::optional<Statement> split;
    if (term.kind == Term::Kind::Effect) {
      split = capture(statement, make, whole);
    } else if (tilde != nullptr && (tilde->lower || tilde->upper)) {
      split = spread(tilde->density, make, [&](Expression element) {
        ast::Tilde one = *tilde;
        one.density = std::move(element);
        return capture({std::move(one), make.location}, make, alone);
      });
      if (!split) split = capture(statement, make, whole);
    } else {
      const Expression& value =
          tilde != nullptr ? tilde->density : std::get<ast::Increment>(statement.node).value;
      // Within a loop, only a vectorised density has terms of its own.
      const ast::Call* call = library_call(term.value);
      const bool is_density = call != nullptr && check::is_conditional(call->name);
      if (!is_in_loop || is_density) split = split_elements(value, make, alone);
      if (!split) split = make.for_each_scalar(value, "@scalar", whole);
    }
    statement = *std::move(split);
  }

  /// Gives a term to each pass of a loop that adds to one. Returns whether `statement` adds to an outer
  /// loop's.
  bool open_passes(Statement& statement) {
    bool adds = false;
    bool is_leaf = true;
    trees::update_children(statement, [&](Statement& child) {
      is_leaf = false;
      if (!open_passes(child)) return;
      const bool is_own = std::holds_alternative<ast::ForEach>(statement.node) &&
                          std::get<ast::ForEach>(statement.node).variable.starts_with('@');
      if (is_own || !trees::is_loop(statement)) {
        adds = true;
        return;
      }
      const Maker make{program_, statement.location};
      const std::string pass = "@pass" + std::to_string(++sites_);
      trees::update_expressions(child, [&](Expression& root) {
        trees::update_variables(root, [&](Expression& /*variable*/, ast::Name& name) {
          if (name.name == "@pass") name.name = pass;
        });
      });
      child = make.block({open(make, make.integer(sites_)),
                          make.declare(pass, BaseType::Int, {}, make.name("@count", int_type)), child});
    });
    if (!is_leaf) return adds;
    trees::for_each_expression(statement, [&](const Expression& part) {
      const auto* name = std::get_if<ast::Name>(&part.node);
      adds = adds || (name != nullptr && name->name == "@pass");
    });
    return adds;
  }

  /// Whether each term's site is written to `@sites`.
  bool notes_sites = false;

 private:
  [[nodiscard]] Statement open(const Maker& make, const Expression& site) const {
    const Expression count = make.name("@count", int_type);
    Statements steps{make.add_to(count, make.integer(1))};
    if (notes_sites) {
      steps.push_back(
          make.when(make.binary(Operator::LessEqual, count, make.name(pointwise_capacity, int_type)),
                    make.assign(make.element(make.name("@sites", real_array), count), site)));
    }
    return make.block(std::move(steps));
  }

  const CheckedProgram& program_;
  Store store_;
  std::int64_t sites_ = 0;
};

/// Both blocks as one statement, since a variable can be assigned only in the block that declares it.
Statement take_density(ast::Program& tree, const Maker& make) {
  Statements statements = std::exchange(tree.transformed_parameters, {});
  statements.push_back(make.block(std::exchange(tree.model, {})));
  return make.block(std::move(statements));
}

Maker maker_for(const CheckedProgram& program) { return {program, {program.sources().front(), 1, 1}}; }

}  // namespace

ast::Program pointwise_tree(const DensityTerms& density, const std::function<bool(const Term&)>& included,
                            std::span<const Term* const> apart) {
  const Maker make = maker_for(*density.program);
  const Expression capacity = make.name(pointwise_capacity, int_type);
  Recorder recorder(*density.program, [&](const Maker& own, const Expression& number, Expression value) {
    return own.when(own.binary(Operator::LessEqual, number, capacity),
                    own.add_to(own.element(own.name("@values", real_array), number), std::move(value)));
  });
  recorder.notes_sites = true;
  ast::Program tree = select_terms(density, [&](const Term& term, Statement& statement) {
    if (const auto found = std::ranges::find(apart, &term); found != apart.end()) {
      const Expression total =
          make.element(make.name("@totals", real_array), make.integer(found - apart.begin() + 1));
      statement = make.for_each_scalar(std::get<ast::Increment>(statement.node).value, "@scalar",
                                       [&](Expression part) { return make.add_to(total, std::move(part)); });
      return true;
    }
    if (!included(term)) return false;
    recorder.rewrite(term, statement);
    return true;
  });
  Statement body = take_density(tree, make);
  recorder.open_passes(body);
  const auto zeros = [&](const char* name, const Expression& size) {
    return make.declare(name, BaseType::Real, {size}, make.call("rep_array", {make.real(0), size}));
  };
  tree.data.push_back(make.declare(pointwise_capacity, BaseType::Int));
  tree.generated_quantities = {make.declare("@count", BaseType::Int, {}, make.integer(0)),
                               zeros("@totals", make.integer(std::ssize(apart))), zeros("@values", capacity),
                               zeros("@sites", capacity), std::move(body)};
  return tree;
}

std::shared_ptr<const CheckedProgram> weighted_likelihood(const DensityTerms& density, std::size_t count) {
  const Maker make = maker_for(*density.program);
  Recorder recorder(*density.program, [](const Maker& own, const Expression& number, Expression value) {
    return own.increment(own.binary(Operator::Multiply, own.element(own.name("@weights", real_array), number),
                                    std::move(value)));
  });
  ast::Program tree = select_terms(density, [&](const Term& term, Statement& statement) {
    if (term.role == TermRole::Likelihood) recorder.rewrite(term, statement);
    return term.role == TermRole::Likelihood;
  });
  Statement body = take_density(tree, make);
  recorder.open_passes(body);
  tree.parameters.push_back(
      make.declare("@weights", BaseType::Real, {make.integer(static_cast<std::int64_t>(count))}));
  tree.model = {make.declare("@count", BaseType::Int, {}, make.integer(0)), std::move(body)};
  return trees::with_tree(density.program, std::move(tree), "weighted likelihood");
}

}  // namespace jrjc
