#include <algorithm>

#include "compiler/check/context.h"
#include "compiler/check/names.h"

namespace jrjc::check {
namespace {

using ast::Function;

bool same_types(const Function& a, const Function& b) {
  return std::ranges::equal(a.parameters, b.parameters, {}, &ast::Parameter::type, &ast::Parameter::type);
}

bool same_signature(const Function& a, const Function& b) {
  return a.result == b.result && same_types(a, b) &&
         std::ranges::equal(a.parameters, b.parameters, {}, &ast::Parameter::data_only,
                            &ast::Parameter::data_only);
}

void check_name(Context& context, const Function& function) {
  const std::string& name = function.name;
  const Location& location = function.location;
  if (is_variadic(context, name) && !has_fixed_signature(name)) {
    context.diagnostics.error(location, "Stan's '{}' cannot be overloaded", name);
  } else if (is_unnormalized(name)) {
    context.diagnostics.error(location, "define '{}'; '{}' then exists too", normalized(name), name);
  } else if (is_conditional(name) && function.result != Type{BaseType::Real}) {
    context.diagnostics.error(location, "'{}' is a probability function, so it must return real", name);
  } else if (is_density(name) && function.parameters.empty()) {
    context.diagnostics.error(location, "'{}' needs the variate as its first argument", name);
  } else if (is_density(name) && is_discrete(function.parameters.front().type) != name.ends_with("_lpmf")) {
    context.diagnostics.error(
        function.parameters.front().location, "the variate is {}, so the function must be named '{}_{}'",
        to_string(function.parameters.front().type), stem(name), name.ends_with("_lpmf") ? "lpdf" : "lpmf");
  }
}

void check_not_in_library(Context& context, const Function& function) {
  std::vector<Argument> arguments;
  arguments.reserve(function.parameters.size());
  for (const ast::Parameter& parameter : function.parameters) arguments.push_back({parameter.type});
  const LibraryIndex& index = context.instances.index();
  std::vector<Candidate> candidates = library_candidates(index, function.name, false, true);
  if (candidates.empty() && function.name.ends_with("_cdf")) {
    candidates = library_candidates(index, std::string(stem(function.name)) + "_lcdf", false);
  }
  const std::vector<Choice> choices = choose(candidates, arguments);
  // Stan lists the elementwise functions of one argument for integers too.
  if (!choices.empty() && (choices.front().match.promotions == 0 ||
                           (choices.front().candidate.annotations.elementwise && arguments.size() == 1))) {
    context.diagnostics.error(function.location,
                              "Stan already defines '{}' for {}; give this function another name",
                              function.name, describe(arguments));
  }
}

/// Reports signatures that clash, and forward declarations with no definition.
void check_overloads(Context& context, std::span<const Function> functions) {
  std::map<std::string, std::vector<const Function*>> by_types;
  for (const Function& function : functions) {
    check_name(context, function);
    check_not_in_library(context, function);
    std::string key = function.name;
    for (const ast::Parameter& parameter : function.parameters) key += " " + to_string(parameter.type);
    std::vector<const Function*>& earlier = by_types[key];
    const bool defines_declared = earlier.size() == 1 && !earlier.front()->body && function.body &&
                                  same_signature(*earlier.front(), function);
    if (!earlier.empty() && !defines_declared) {
      context.diagnostics.error(function.location, "'{}' is already {} with these argument types, at {}{}",
                                function.name, earlier.back()->body ? "defined" : "declared",
                                to_string(earlier.back()->location),
                                same_signature(*earlier.back(), function)
                                    ? ""
                                    : "; overloads cannot differ only in the result or in 'data'");
    }
    earlier.push_back(&function);
  }
  for (const auto& [key, group] : by_types) {
    if (group.size() == 1 && !group.front()->body && !group.front()->host) {
      context.diagnostics.error(group.front()->location, "'{}' is declared but never defined",
                                group.front()->name);
    }
  }
}

bool reaches_itself(const UserFunctions& user, const Function* start) {
  std::set<const Function*> seen;
  std::vector<const Function*> pending{start};
  while (!pending.empty() && !seen.contains(start)) {
    const auto callees = user.calls.find(pending.back());
    pending.pop_back();
    if (callees == user.calls.end()) continue;
    for (const Function* callee : callees->second) {
      if (seen.insert(callee).second) pending.push_back(callee);
    }
  }
  return seen.contains(start);
}

}  // namespace

void check_function_body(Context& context, Function& function) {
  if (!function.body) return;
  const Scope scope(context);
  context.function = &function;
  for (const ast::Parameter& parameter : function.parameters) {
    declare(context, parameter.name,
            {parameter.type, Variable::Role::Argument, Block::Functions, parameter.data_only,
             parameter.location});
  }
  if (check_statement(context, *function.body) != Flow::Returns && function.result.base != BaseType::Void) {
    context.diagnostics.error(function.location, "'{}' must end by returning {} on every path", function.name,
                              to_string(function.result));
  }
  context.function = nullptr;
}

void check_functions(Context& context, std::vector<Function>& functions) {
  // Finding the recursive ones takes quadratic time.
  constexpr std::size_t max_functions = 2000;
  if (functions.size() > max_functions) {
    context.diagnostics.error(functions[max_functions].location, "a program may have at most {} functions",
                              max_functions);
    context.diagnostics.throw_errors();
  }
  check_overloads(context, functions);
  // Calls of a function that is missing or defined twice would only repeat those errors.
  context.diagnostics.throw_errors();
  std::erase_if(functions, [](const Function& function) { return !function.body && !function.host; });
  for (const Function& function : functions) context.user->by_name[function.name].push_back(&function);
  for (Function& function : functions) check_function_body(context, function);
  for (Function& function : functions) function.recursive = reaches_itself(*context.user, &function);
}

}  // namespace jrjc::check
