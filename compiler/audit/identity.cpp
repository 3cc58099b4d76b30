#include "compiler/audit/identity.h"

#include <fmt/format.h>

#include "compiler/audit/groups.h"
#include "compiler/syntax/print.h"
#include "compiler/terms/symbolic.h"

namespace jrjc::audit {
namespace {

std::string text_of_functions(const CheckedProgram& program) {
  std::string text;
  for (const ast::Function& function : program.tree().functions) {
    text += function.name;
    const auto add = [&](const ast::Statement& statement, const Frames& frames) {
      text += to_source(frames) + std::to_string(statement.node.index());
      for (const ast::Expression* value : evaluated_expressions(statement))
        text += ast::to_source(*value) + ";";
    };
    for (const ast::Parameter& parameter : function.parameters) text += " " + parameter.name;
    for_each_statement({&*function.body, 1}, [](Frame& /*frame*/) {}, add);
  }
  return text;
}

Identity complete(const DensityTerms& density, std::string text, Expressions inputs) {
  Identity identity{std::move(text)};
  const Reach reach = density.dependencies.reach(std::move(inputs));
  for (const std::string_view name : reach.variables) {
    identity.text += density.dependencies.definitions(name);
    if (density.dependencies.is_input(name)) identity.data.insert(name);
  }
  if (!reach.user_functions.empty()) identity.text += text_of_functions(*density.program);
  return identity;
}

}  // namespace

Identity identity_of(const DensityTerms& density, std::span<const Term* const> terms) {
  std::string text;
  Expressions inputs;
  for (const Term* term : terms) {
    text += to_source(*term);
    for (const ast::Expression* input : term->with_steering()) inputs.push_back(input);
  }
  return complete(density, std::move(text), std::move(inputs));
}

Identity identity_of(const DensityTerms& density, const Group& group) {
  std::string text;
  for (const std::string_view name : group.parameters)
    text += fmt::format("{} {};", ast::to_source(density.dependencies.parameter(name)->type), name);
  std::set<std::string> parts;
  for (const Term* term : group.terms) parts.insert(to_source(*term));
  for (const Restriction* restriction : group.restrictions) {
    if (restriction->arguments.empty()) parts.insert(to_source(*restriction->term));
    for (const auto& [argument, letter] : restriction->arguments) parts.insert(letter + canonical(*argument));
  }
  for (const std::string& part : parts) text += part;
  return complete(density, std::move(text), inputs_of(group, density.dependencies));
}

}  // namespace jrjc::audit
