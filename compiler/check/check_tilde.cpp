#include <algorithm>

#include "compiler/check/context.h"
#include "compiler/check/names.h"

namespace jrjc::check {
namespace {

using ast::Expression;

std::string explain_unknown(const Context& context, const std::string& name) {
  if (is_density(name) || is_unnormalized(name)) {
    return fmt::format("a distribution after '~' has no suffix; write '{}'", stem(name));
  }
  if (is_conditional(name) || name.ends_with("_ccdf")) {
    return fmt::format(
        "'{}' is not a distribution; add a term with 'target += ...', or truncate with 'T[ , ]'", name);
  }
  if (std::string reason = explain_missing_function(name); !reason.empty()) return reason;
  if (!find_functions(context, name + "_log").empty()) {
    return fmt::format(
        "the suffix '_log' for distributions was removed from Stan; name the function '{0}_lpdf' or "
        "'{0}_lpmf'",
        name);
  }
  std::vector<std::string_view> known = context.instances.index().names();
  if (!context.is_library()) {
    for (const auto& [own, overloads] : context.user->by_name) known.push_back(own);
  }
  std::erase_if(known, [](std::string_view each) { return !is_density(each); });
  std::ranges::transform(known, known.begin(), stem);
  return fmt::format("there is no distribution '{}'{}", name, suggest(name, known));
}

/// The distribution's function `name`, for `bound` in place of the variate. `by_element` asks for the one
/// that takes an element of each container.
ast::Callee resolve_cumulative(Context& context, const std::string& name, const ast::Call& density,
                               const Expression& bound, bool by_element) {
  const std::vector<Candidate> candidates = find_functions(context, name);
  std::vector<Argument> arguments = arguments_of(density.arguments);
  for (Argument& argument : arguments) {
    if (by_element && rank(argument.type) > 0) argument.type = indexed_type(argument.type, {false});
  }
  arguments.front() = {bound.type, bound.is_data};
  const std::vector<Choice> choices = choose(candidates, arguments);
  if (choices.size() == 1) return use_function(context, choices.front());
  context.diagnostics.error(bound.location, "truncation needs a function '{}' that takes {}{}", name,
                            describe(arguments), explain_misses(candidates, arguments));
  return {};
}

void check_truncation(Context& context, ast::Tilde& tilde, const std::string& family) {
  const Expression* widest = nullptr;
  for (ast::Box<Expression>* bound : {&tilde.lower, &tilde.upper}) {
    if (!*bound) continue;
    check_expression(context, **bound, {BaseType::Real}, "a truncation bound");
    if (!(*bound)->type.is_scalar()) return;
    if (widest == nullptr || is_discrete(widest->type)) widest = &**bound;
  }
  if (widest == nullptr || !is_valid(tilde.density)) return;
  const auto& density = std::get<ast::Call>(tilde.density.node);
  const bool by_element = tilde.lower && tilde.upper && rank(density.arguments.front().type) > 0 &&
                          density.callee.function->origin == ast::Function::Origin::User;
  tilde.lcdf = resolve_cumulative(context, family + "_lcdf", density, *widest, by_element);
  if (tilde.lcdf.function != nullptr)
    tilde.lccdf = resolve_cumulative(context, family + "_lccdf", density, *widest, by_element);
}

}  // namespace

void check_tilde(Context& context, ast::Tilde& tilde, const Location& location) {
  require_target_access(context, location, "'~'");
  auto& call = std::get<ast::Call>(tilde.density.node);
  const std::string family = call.name;
  if (is_variadic(context, family + "_lpmf")) {
    call.name += "_lpmf";
    call.conditional = true;
    check_call(context, tilde.density);
    if (tilde.lower || tilde.upper) context.diagnostics.error(location, "'{}' cannot be truncated", family);
    return;
  }
  std::vector<Candidate> candidates = find_functions(context, family + "_lpmf");
  const std::vector<Candidate> continuous = find_functions(context, family + "_lpdf");
  if ((candidates.empty() && continuous.empty()) || is_conditional(family)) {
    context.diagnostics.error(tilde.density.location, "{}", explain_unknown(context, family));
    return;
  }
  for (Expression& argument : call.arguments) check_expression(context, argument);
  if (std::ranges::all_of(call.arguments, is_valid)) {
    // A mass function that fits is preferred to a density.
    if (choose(candidates, arguments_of(call.arguments)).empty()) {
      candidates.insert(candidates.end(), continuous.begin(), continuous.end());
    }
    resolve_call(context, tilde.density, candidates);
  }
  check_truncation(context, tilde, family);
}

}  // namespace jrjc::check
