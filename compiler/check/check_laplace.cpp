// The embedded Laplace functions, which take two functions and a tuple of arguments for each.

#include <algorithm>
#include <utility>

#include "compiler/check/context.h"
#include "compiler/check/laplace_names.h"
#include "compiler/check/names.h"
#include "compiler/syntax/walk.h"

namespace jrjc::check {
namespace {

using ast::Expression;

const Type int_type{BaseType::Int};
const Type real_type{BaseType::Real};
const Type vector_type{BaseType::Vector};

/// The slots of a tuple, as arguments. Empty after an error.
std::optional<std::vector<Argument>> check_slots(Context& context, Expression& tuple, std::string_view what) {
  check_expression(context, tuple);
  if (!is_valid(tuple)) return std::nullopt;
  if (!is_plain_tuple(tuple.type) || tuple.type.array_depth > 0) {
    context.diagnostics.error(tuple.location, "{} must be a tuple, such as '(x, y)' or '(x,)', but is {}",
                              what, to_string(tuple.type));
    return std::nullopt;
  }
  if (const auto* literal = std::get_if<ast::TupleLiteral>(&tuple.node))
    return arguments_of(literal->elements);
  std::vector<Argument> slots;
  for (const Type& slot : tuple.type.slots) slots.push_back({slot, tuple.is_data || is_discrete(slot)});
  return slots;
}

/// Completes `named` as the user's function that gives `result` for the slots of `tuple`. A likelihood takes
/// the latent vector first. Null after an error.
const ast::Function* check_callback(Context& context, Expression& named, Expression& tuple,
                                    const Type& result) {
  const bool is_likelihood = result == real_type;
  const std::string_view role = is_likelihood ? "likelihood" : "covariance";
  const auto* name = std::get_if<ast::Name>(&named.node);
  const auto& known = context.user->by_name;
  const auto found =
      name == nullptr || context.variables.contains(name->name) ? known.end() : known.find(name->name);
  if (found == known.end()) {
    context.diagnostics.error(named.location,
                              "the {} must be the name of a function from the 'functions' block", role);
    return nullptr;
  }
  const std::string& own = found->first;
  if (is_density(own) || own.ends_with("_rng") || own.ends_with("_lp") || own.ends_with("_jacobian")) {
    context.diagnostics.error(named.location, "the name of the {} function must not end in '{}'", role,
                              own.substr(stem(own).size()));
    return nullptr;
  }
  auto arguments = check_slots(context, tuple, fmt::format("the list of arguments for '{}'", own));
  if (!arguments) return nullptr;
  if (is_likelihood) arguments->insert(arguments->begin(), {vector_type, false});

  std::vector<Candidate> candidates;
  for (const ast::Function* function : found->second) {
    const bool takes_latent =
        !function->parameters.empty() && function->parameters.front().type == vector_type;
    if (function->result == result && (takes_latent || !is_likelihood)) candidates.push_back({function});
  }
  const std::vector<Choice> choices = choose(candidates, *arguments);
  if (candidates.empty()) {
    context.diagnostics.error(named.location, "the {} function must be declared like '{}'", role,
                              is_likelihood ? "real f(vector theta, ...)" : "matrix f(...)");
  } else if (choices.empty()) {
    context.diagnostics.error(tuple.location, "'{}' cannot take {}{}", own, describe(*arguments),
                              explain_misses(candidates, *arguments));
  } else if (choices.size() > 1) {
    context.diagnostics.error(named.location, "several overloads of '{}' fit this call equally well", own);
  } else {
    const ast::Function* function = use_function(context, choices.front()).function;
    named = {ast::Name{own, function}, named.location, {BaseType::Function}, true};
    return function;
  }
  return nullptr;
}

void check_options(Context& context, Expression& tuple) {
  const auto slots = check_slots(context, tuple, "the list of options");
  const ast::Function form{"options",
                           {BaseType::Void},
                           {{vector_type, "guess"},
                            {real_type, "tolerance", true},
                            {int_type, "max_num_steps"},
                            {int_type, "solver"},
                            {int_type, "max_steps_line_search"},
                            {int_type, "allow_fallthrough"}}};
  const std::vector<Candidate> candidates{{&form}};
  if (slots && choose(candidates, *slots).empty()) {
    context.diagnostics.error(tuple.location, "the options cannot be {}{}", describe(*slots),
                              explain_misses(candidates, *slots));
  }
}

/// The first call that has no second derivatives, in the function or in one that it reaches.
const UserFunctions::Use* first_order_use(const UserFunctions& user, const ast::Function* function,
                                          std::set<const ast::Function*>& seen) {
  if (!seen.insert(function).second) return nullptr;
  if (const auto own = user.first_order_uses.find(function); own != user.first_order_uses.end())
    return &own->second;
  const auto callees = user.calls.find(function);
  if (callees == user.calls.end()) return nullptr;
  for (const ast::Function* callee : callees->second) {
    if (const auto* use = first_order_use(user, callee, seen)) return use;
  }
  return nullptr;
}

/// The parameter of a likelihood that only computes values and returns a library density of that parameter.
std::optional<std::size_t> variate_parameter(const ast::Function& likelihood, std::string& suffix) {
  const auto* body = likelihood.body ? std::get_if<ast::Block>(&likelihood.body->node) : nullptr;
  const auto* last = body == nullptr || body->statements.empty()
                         ? nullptr
                         : std::get_if<ast::Return>(&body->statements.back().node);
  const auto* density =
      last == nullptr || !last->value ? nullptr : std::get_if<ast::Call>(&last->value->node);
  if (density == nullptr || !is_density(density->name) || density->callee.function == nullptr ||
      density->callee.function->origin == ast::Function::Origin::User ||
      density->name.find("multinomial") != std::string::npos || density->name.starts_with("dirichlet")) {
    return std::nullopt;
  }
  const auto* variate = std::get_if<ast::Name>(&density->arguments.front().node);
  if (variate == nullptr || rank(density->arguments.front().type) == 0) return std::nullopt;
  int mentions = 0;
  const auto count = [&](const Expression& part) {
    const auto* name = std::get_if<ast::Name>(&part.node);
    mentions += name != nullptr && name->name == variate->name ? 1 : 0;
  };
  ast::for_each_expression(*last->value, count);
  for (const ast::Statement& statement : std::span(body->statements).first(body->statements.size() - 1)) {
    const auto* declaration = std::get_if<ast::Declaration>(&statement.node);
    if (declaration == nullptr) return std::nullopt;
    if (declaration->initial) ast::for_each_expression(*declaration->initial, count);
  }
  const auto& parameters = likelihood.parameters;
  const auto found =
      std::ranges::find(parameters.begin() + 1, parameters.end(), variate->name, &ast::Parameter::name);
  if (mentions != 1 || found == parameters.end()) return std::nullopt;
  suffix = density->name.substr(stem(density->name).size());
  return found - parameters.begin();
}

/// A marginal of a library density is a normalised density of the same variate, up to the approximation.
/// Where that can be seen, the call is given the form of one, so that the audit knows it. The variate of a
/// user's likelihood then stands first, and a string keeps its place in the tuple.
void present_as_density(ast::Call& call, const LaplaceName& name) {
  const auto is_flat = [](const Expression& tuple) {
    return std::holds_alternative<ast::TupleLiteral>(tuple.node) &&
           std::ranges::count(tuple.type.slots, BaseType::Tuple, &Type::base) == 0;
  };
  std::vector<Expression>& arguments = call.arguments;
  if (!std::ranges::all_of(arguments, is_valid) || !is_flat(arguments[name.likelihood_arguments() + 2]))
    return;
  if (name.family.empty()) {
    std::string suffix;
    const auto position = variate_parameter(*std::get<ast::Name>(arguments[0].node).function, suffix);
    if (!position || !is_flat(arguments[1])) return;
    Expression& slot = std::get<ast::TupleLiteral>(arguments[1].node).elements[*position - 1];
    Expression variate =
        std::exchange(slot, {ast::StringLiteral{"variate"}, slot.location, {BaseType::String}, true});
    arguments.insert(arguments.begin(), std::move(variate));
    call.name += suffix;
    call.conditional = true;
  }
  // Never destroyed, since a host's thread may be compiling while its process exits.
  static const auto* const density = new ast::Function{
      "laplace_marginal", real_type, std::vector<ast::Parameter>(8), {}, ast::Function::Origin::Intrinsic};
  call.callee = {density};
}

}  // namespace

void check_laplace(Context& context, Expression& expression) {
  auto& call = std::get<ast::Call>(expression.node);
  const LaplaceName name = parse_laplace_name(call.name).value();
  const std::size_t leading = name.likelihood_arguments();
  if (const std::size_t count = leading + (name.has_options ? 4 : 3); call.arguments.size() != count) {
    context.diagnostics.error(
        expression.location,
        "'{}' takes {} arguments, not {}: {}, hessian_block_size, a covariance function and its tuple{}",
        call.name, count, call.arguments.size(),
        leading == 2   ? "a likelihood function and its tuple"
        : leading == 3 ? "y, y_index, the mean"
                       : "y, y_index, eta, the mean",
        name.has_options ? ", and a tuple of options" : "");
    return;
  }
  const std::span<Expression> arguments = call.arguments;
  if (name.family.empty()) {
    if (const auto* likelihood = check_callback(context, arguments[0], arguments[1], real_type))
      context.user->latent_likelihoods.emplace_back(likelihood, arguments[0].location);
  } else {
    for (std::size_t i = 0; i < leading; ++i)
      check_expression(context, arguments[i], i < 2 ? Type{BaseType::Int, 1} : vector_type,
                       fmt::format("argument {}", i + 1));
  }
  check_expression(context, arguments[leading], int_type, "hessian_block_size");
  check_callback(context, arguments[leading + 1], arguments[leading + 2], {BaseType::Matrix});
  if (name.has_options) check_options(context, arguments.back());
  call.name = name.text;
  if (!name.draws) present_as_density(call, name);
  expression.type = name.draws ? vector_type : real_type;
  expression.is_data = context.block == Block::GeneratedQuantities;
  context.user->approximates |= !name.draws && context.block != Block::GeneratedQuantities;
}

void check_latent_likelihoods(Context& context) {
  for (const auto& [likelihood, location] : context.user->latent_likelihoods) {
    std::set<const ast::Function*> seen;
    if (const auto* use = first_order_use(*context.user, likelihood, seen)) {
      context.diagnostics.error(location,
                                "'{}' needs second derivatives here, but reaches '{}' at {}, which has none",
                                likelihood->name, use->name, to_string(use->location));
    }
  }
}

}  // namespace jrjc::check
