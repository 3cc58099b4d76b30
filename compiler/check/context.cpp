#include "compiler/check/context.h"

#include <array>

#include "compiler/check/names.h"

namespace jrjc::check {

std::string_view block_name(Block block) {
  constexpr auto names =
      std::to_array<std::string_view>({"functions", "data", "transformed data", "parameters",
                                       "transformed parameters", "model", "generated quantities"});
  return names.at(static_cast<std::size_t>(block));
}

Scope::~Scope() {
  for (; context_.declared.size() > size_; context_.declared.pop_back()) {
    context_.variables.erase(context_.declared.back());
  }
}

void declare(Context& context, const std::string& name, const Variable& variable) {
  const Location location = variable.location;
  if (is_unnormalized(name)) {
    context.diagnostics.error(location, "a variable's name cannot end in '_lupdf' or '_lupmf'");
  }
  const auto [place, is_new] = context.variables.try_emplace(name, variable);
  if (is_new) {
    context.declared.push_back(name);
  } else {
    context.diagnostics.error(location, "'{}' is already declared, at {}", name,
                              to_string(place->second.location));
  }
}

std::vector<Candidate> find_functions(const Context& context, std::string_view name, bool with_complex) {
  std::vector<Candidate> candidates =
      library_candidates(context.instances.index(), name, context.is_library(), with_complex);
  if (context.is_library()) return candidates;
  if (const auto found = context.user->by_name.find(name); found != context.user->by_name.end()) {
    auto place = candidates.begin();
    for (const ast::Function* function : found->second) place = candidates.insert(place, {function}) + 1;
  }
  return candidates;
}

ast::Callee use_function(Context& context, const Choice& choice) {
  if (choice.candidate.entry == nullptr)
    context.user->calls[context.function].insert(choice.candidate.signature);
  return context.instances.callee(choice);
}

void require_target_access(Context& context, const Location& location, std::string_view what) {
  if (context.is_library() || context.block == Block::Model || context.in_function("_lp")) return;
  context.diagnostics.error(
      location, "{} is allowed only in the 'model' block and in functions whose names end in '_lp'", what);
}

void require_jacobian_access(Context& context, const Location& location, std::string_view what) {
  if (context.is_library() || context.block == Block::TransformedParameters ||
      context.in_function("_jacobian"))
    return;
  context.diagnostics.error(
      location,
      "{} is allowed only in 'transformed parameters' and in functions whose names end in '_jacobian'", what);
}

}  // namespace jrjc::check
