#include "runtime/spaces/without_likelihood.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <set>

#include "compiler/audit/dependencies.h"
#include "runtime/spaces/edited_program.h"

namespace jrjc {
namespace {

class LikelihoodRemover {
 public:
  LikelihoodRemover(const ast::Program& program, std::string_view indices) : dependencies_(program) {
    for (const ast::Statement& statement : program.data) {
      const auto& declaration = std::get<ast::Declaration>(statement.node);
      const Type type = ast::unsized(declaration.type);
      if (declaration.name == indices) continue;
      if (!type.is_scalar()) containers_.insert(declaration.name);
      if (!type.is_scalar() || type.base == BaseType::Real) measurements_.insert(declaration.name);
    }
  }

  void remove_from(ast::Statement& statement) {
    auto& node = statement.node;
    if (auto* increment = std::get_if<ast::Increment>(&node)) {
      if (!increment->is_jacobian) remove_from(increment->value);
    } else if (const auto* tilde = std::get_if<ast::Tilde>(&node)) {
      if (weighs_data(tilde->density)) remove(statement);
    } else if (const auto* call = std::get_if<ast::CallStatement>(&node)) {
      const bool adds = std::get<ast::Call>(call->call.node).name.ends_with("_lp");
      if (adds && reaches(call->call, containers_)) remove(statement);
    } else if (auto* block = std::get_if<ast::Block>(&node)) {
      for (ast::Statement& inner : block->statements) remove_from(inner);
    } else if (auto* branch = std::get_if<ast::If>(&node)) {
      remove_from(*branch->then_branch);
      if (branch->else_branch) remove_from(*branch->else_branch);
    } else {
      std::visit(
          [&](auto& loop) {
            if constexpr (requires { loop.body; }) remove_from(*loop.body);
          },
          node);
    }
  }

  [[nodiscard]] const std::set<int>& lines() const { return lines_; }

 private:
  [[nodiscard]] bool reaches(const ast::Expression& expression, const audit::Names& names) const {
    return std::ranges::any_of(dependencies_.reach({&expression}).variables,
                               [&](std::string_view name) { return names.contains(name); });
  }

  /// A residual is a variate that has both parameters and data in it.
  [[nodiscard]] bool is_observation(const ast::Expression& probability) const {
    const ast::Expression& variate = std::get<ast::Call>(probability.node).arguments.front();
    return dependencies_.is_likelihood(probability) || reaches(variate, containers_);
  }

  [[nodiscard]] bool weighs_data(const ast::Expression& term) const {
    const audit::Reach reach = dependencies_.reach({&term});
    if (reach.probabilities.empty()) return !reach.parameters.empty() && reaches(term, measurements_);
    return std::ranges::any_of(reach.probabilities, [&](const ast::Expression* probability) {
      return is_observation(*probability);
    });
  }

  void remove(ast::Statement& statement) {
    lines_.insert(statement.location.line);
    statement.node = ast::Block();
  }

  void remove_from(ast::Expression& term) {
    auto* sum = std::get_if<ast::Binary>(&term.node);
    if (sum != nullptr && term.type.base == BaseType::Real &&
        (sum->op == ast::Operator::Add || sum->op == ast::Operator::Subtract)) {
      remove_from(*sum->left);
      remove_from(*sum->right);
    } else if (weighs_data(term)) {
      lines_.insert(term.location.line);
      term = {ast::RealLiteral(), term.location, {BaseType::Real}, true};
    }
  }

  audit::Dependencies dependencies_;
  audit::Names containers_, measurements_;
  std::set<int> lines_;
};

}  // namespace

std::shared_ptr<const CheckedProgram> without_likelihood(const std::shared_ptr<const CheckedProgram>& program,
                                                         std::string_view indices,
                                                         const std::function<void(std::string_view)>& note) {
  LikelihoodRemover remover(program->tree(), indices);
  auto edited = edit_program(program, "no likelihood", [&](ast::Program& tree) {
    for (ast::Statement& statement : tree.model) remover.remove_from(statement);
  });
  const std::string& file = program->sources().front()->name;
  const std::set<int>& lines = remover.lines();
  note(lines.empty() ? fmt::format("note: {}: found no likelihood to switch off", file)
                     : fmt::format("note: {}: the likelihood is switched off, on line{} {}", file,
                                   lines.size() > 1 ? "s" : "", fmt::join(lines, ", ")));
  return edited;
}

}  // namespace jrjc
