#include <algorithm>

#include "compiler/check/context.h"
#include "compiler/check/names.h"

namespace jrjc::check {
namespace {

using ast::Expression;

bool exists(const Context& context, std::string_view name) { return !find_functions(context, name).empty(); }

/// For a name that is nearly one of a distribution's functions.
std::string explain_suffix(const Context& context, const std::string& name) {
  const std::string family(stem(name));
  for (const std::string_view suffix : {"_lpdf", "_lpmf"}) {
    if (const std::string density = name + std::string(suffix); exists(context, density)) {
      return fmt::format("'{}' is a distribution; write 'y ~ {}(...)', '{}(y | ...)' or '{}_rng(...)'", name,
                         name, density, name);
    }
    const std::string density = family + std::string(suffix);
    if (!exists(context, density)) continue;
    if (name.ends_with("_log"))
      return fmt::format("'{}' was removed from Stan; write '{}(y | ...)'", name, density);
    if (is_density(name)) {
      return fmt::format("'{}' is a {} distribution; write '{}'", family,
                         suffix == "_lpmf" ? "discrete" : "continuous", density);
    }
    if (is_conditional(name) || name.ends_with("_rng")) {
      return fmt::format("the distribution '{}' has no '{}' function", family, name.substr(family.size()));
    }
  }
  return {};
}

std::string explain_unknown(const Context& context, const std::string& name) {
  if (context.variables.contains(name))
    return fmt::format("'{}' is a variable, not a function; index with '[...]'", name);
  if (std::string reason = explain_missing_function(name); !reason.empty()) return reason;
  if (std::string reason = explain_suffix(context, name); !reason.empty()) return reason;
  std::vector<std::string_view> known = higher_order_functions();
  if (!context.is_library()) {
    for (const auto& [own, overloads] : context.user->by_name) known.push_back(own);
  }
  for (const std::string_view library : context.instances.index().names()) {
    // Telling whether a name is internal takes a parse, so it is asked only of near ones.
    if (!suggest(name, {&library, 1}).empty() && exists(context, library)) known.push_back(library);
  }
  return fmt::format("there is no function '{}'{}", name, suggest(name, known));
}

void check_bar(Context& context, const ast::Call& call, const Location& location) {
  if (call.conditional && !is_conditional(call.name)) {
    context.diagnostics.error(location,
                              "'|' is only for functions whose names end in '_lpdf', '_lupdf', '_lpmf', "
                              "'_lupmf', '_cdf', '_lcdf' or '_lccdf'; write ','");
  } else if (!call.conditional && is_conditional(call.name) && call.arguments.size() != 1 &&
             !context.is_library()) {
    context.diagnostics.error(location, "'{0}' needs '|' after its first argument, as in '{0}(y | ...)'",
                              call.name);
  }
}

/// Whether the user has defined a function with the name of one of the compiler's, and passes it no function.
bool calls_own_namesake(const Context& context, const ast::Call& call) {
  if (context.is_library() || !context.user->by_name.contains(call.name)) return false;
  const auto* first = call.arguments.empty() ? nullptr : std::get_if<ast::Name>(&call.arguments.front().node);
  return first == nullptr || context.variables.contains(first->name);
}

/// The library defines no `_cdf`: it is the exponential of the `_lcdf`. False if this is no such call.
bool resolve_cdf(Context& context, Expression& expression, std::span<const Candidate> own) {
  auto& call = std::get<ast::Call>(expression.node);
  if (!call.name.ends_with("_cdf") || !choose(own, arguments_of(call.arguments)).empty()) return false;
  const LibraryIndex& index = context.instances.index();
  const auto logarithms =
      library_candidates(index, std::string(stem(call.name)) + "_lcdf", context.is_library());
  if (logarithms.empty()) return false;
  resolve_call(context, expression, logarithms);
  if (!is_valid(expression)) return true;
  ast::Call exponential{"exp"};
  const Location location = expression.location;
  exponential.arguments.push_back(std::move(expression));
  expression = {std::move(exponential), location};
  resolve_call(context, expression, library_candidates(index, "exp", false));
  return true;
}

}  // namespace

std::vector<Argument> arguments_of(std::span<const Expression> expressions) {
  std::vector<Argument> arguments;
  arguments.reserve(expressions.size());
  for (const Expression& expression : expressions) arguments.push_back({expression.type, expression.is_data});
  return arguments;
}

void check_suffix(Context& context, std::string_view name, const Location& location) {
  if (context.is_library()) return;
  const Block block = context.block;
  if (name.ends_with("_lp")) {
    if (block != Block::TransformedParameters)
      require_target_access(context, location, fmt::format("'{}'", name));
  } else if (name.ends_with("_jacobian")) {
    require_jacobian_access(context, location, fmt::format("'{}'", name));
  } else if (name.ends_with("_rng")) {
    if (context.in_global_size) {
      context.diagnostics.error(location, "this size must be the same in every draw, so it cannot call '{}'",
                                name);
    } else if (block != Block::TransformedData && block != Block::GeneratedQuantities &&
               !context.in_function("_rng")) {
      context.diagnostics.error(location,
                                "'{}' is allowed only in 'transformed data', 'generated quantities' and "
                                "functions whose names end in '_rng'",
                                name);
    }
  } else if (is_unnormalized(name) && block != Block::Model && !context.in_function("_lpdf") &&
             !context.in_function("_lpmf")) {
    context.diagnostics.error(location,
                              "'{}' is allowed only in the 'model' block and in functions whose names end "
                              "in '_lpdf' or '_lpmf'; write '{}'",
                              name, normalized(name));
  }
}

void complete_call(Context& context, Expression& expression, const Choice& choice) {
  auto& call = std::get<ast::Call>(expression.node);
  call.callee = use_function(context, choice);
  call.name = call.callee.function->name;
  expression.type = choice.match.result;
  expression.is_data =
      is_discrete(expression.type) || std::ranges::all_of(call.arguments, &Expression::is_data);
}

void resolve_call(Context& context, Expression& expression, std::span<const Candidate> candidates) {
  const auto& call = std::get<ast::Call>(expression.node);
  std::vector<Argument> arguments = arguments_of(call.arguments);
  for (Argument& argument : arguments) argument.is_data = argument.is_data || context.is_library();
  std::vector<Choice> choices = choose(candidates, arguments);
  std::vector<Candidate> widened;
  if (choices.empty() &&
      std::ranges::any_of(arguments, [](const Argument& each) { return each.type.is_complex; })) {
    widened = find_functions(context, call.name, true);
    if (!widened.empty()) candidates = widened;
    choices = choose(candidates, arguments);
  }
  if (choices.size() == 1) {
    complete_call(context, expression, choices.front());
  } else if (choices.empty()) {
    context.diagnostics.error(expression.location, "'{}' cannot take {}{}", call.name, describe(arguments),
                              explain_misses(candidates, arguments));
  } else {
    std::string rivals;
    for (const Choice& choice : choices) rivals += "\n  " + describe(*choice.candidate.signature);
    context.diagnostics.error(expression.location,
                              "the call of '{}' with {} fits several overloads equally well; "
                              "make an int argument real to choose one{}",
                              call.name, describe(arguments), rivals);
  }
}

void check_call(Context& context, Expression& expression) {
  auto& call = std::get<ast::Call>(expression.node);
  check_suffix(context, call.name, expression.location);
  if (!context.is_library() && (is_variadic(context, call.name) || call.name == "hmm_marginal" ||
                                call.name == "hmm_hidden_state_prob"))
    context.user->first_order_uses.try_emplace(context.function,
                                               UserFunctions::Use{call.name, expression.location});
  if (is_variadic(context, call.name) && !calls_own_namesake(context, call)) {
    check_bar(context, call, expression.location);
    check_variadic(context, expression);
    return;
  }
  const std::string name = normalized(call.name);
  const std::vector<Candidate> candidates = find_functions(context, name);
  const bool is_cdf =
      name.ends_with("_cdf") && !context.instances.index().find(std::string(stem(name)) + "_lcdf").empty();
  // A variable hides the user's function of its name, but not Stan's.
  const bool is_hidden =
      context.variables.contains(name) && std::ranges::none_of(candidates, &Candidate::entry);
  if (!is_cdf && (candidates.empty() || is_hidden)) {
    context.diagnostics.error(expression.location, "{}", explain_unknown(context, name));
    return;
  }
  check_bar(context, call, expression.location);
  for (Expression& argument : call.arguments) {
    if (context.is_library()) {
      check_printable(context, argument);
    } else {
      check_expression(context, argument);
    }
  }
  if (std::ranges::all_of(call.arguments, is_valid) && !resolve_cdf(context, expression, candidates)) {
    resolve_call(context, expression, candidates);
  }
}

}  // namespace jrjc::check
