#include "compiler/terms/select_terms.h"

#include <algorithm>
#include <set>

#include "compiler/terms/symbolic.h"
#include "compiler/terms/trees.h"

namespace jrjc {
namespace {

using ast::Expression;
using ast::Statement;
using trees::Statements;

std::vector<const Statement*> statements_of(const ast::Program& tree) {
  std::vector<const Statement*> all;
  for (const Statements* block : {&tree.transformed_parameters, &tree.model}) {
    for (const Statement& statement : *block)
      trees::for_each_nested(statement, [&](const Statement& each) { all.push_back(&each); });
  }
  return all;
}

class Slicer {
 public:
  Slicer(const DensityTerms& density, ast::Program& tree) : program_(*density.program), tree_(tree) {}

  /// Applies `edit` to the copy of each term's statement.
  void edit_terms(const DensityTerms& density, const TermEdit& edit) {
    std::map<const Statement*, Statement*> copies;
    const std::vector<const Statement*> own = statements_of(tree_);
    for (std::size_t i = 0; const Statement* original : statements_of(program_.tree()))
      copies[original] = const_cast<Statement*>(own[i++]);
    for (const Term& term : density.terms) {
      if (term.statement == nullptr) continue;
      Statement& statement = *copies.at(term.statement);
      if (edit(term, statement)) {
        trees::for_each_nested(statement, [&](const Statement& each) { kept_.insert(&each); });
      } else if (term.kind == Term::Kind::Constraint) {
        trees::drop_constraints(std::get<ast::Declaration>(statement.node).type);
      } else if (term.kind == Term::Kind::Effect) {
        silenced_.insert(&statement);
      }
    }
  }

  void slice(bool keeps_output) {
    // Copies, since the frames that hold some of them last only as long as the walk.
    std::vector<Expression> roots;
    const auto add = [&](const Expressions& more) {
      for (const Expression* each : more) roots.push_back(*each);
    };
    for (const Statements* block : {&tree_.transformed_parameters, &tree_.model}) {
      const auto visit = [&](const Statement& statement, const Frames& frames) {
        const auto* declaration = std::get_if<ast::Declaration>(&statement.node);
        if (declaration != nullptr) add(dimensions(declaration->type));
        const bool is_output =
            keeps_output && declaration != nullptr && block != &tree_.model && frames.empty();
        if (!is_output && !kept_.contains(&statement)) return;
        if (declaration != nullptr) roots.push_back({ast::Name{declaration->name}});
        add(steering_values(frames));
        Statement copy = statement;
        trees::update_expressions(copy, [&](Expression& each) { roots.push_back(std::move(each)); });
      };
      for_each_statement(*block, [](Frame& /*frame*/) {}, visit);
    }
    Expressions pointers;
    for (const Expression& root : roots) pointers.push_back(&root);
    const Dependencies dependencies(tree_);
    for (const std::string_view name : dependencies.reach(pointers).variables) needed_.emplace(name);
    for (Statements* block : {&tree_.transformed_parameters, &tree_.model}) {
      for (Statement& statement : *block) prune(statement);
    }
  }

 private:
  enum class Use : std::uint8_t { None, Jump, Needed };

  Use prune(Statement& statement) {
    const trees::Maker make{program_, statement.location};
    if (kept_.contains(&statement)) return Use::Needed;
    if (auto* declaration = std::get_if<ast::Declaration>(&statement.node)) {
      if (!needed_.contains(declaration->name)) declaration->initial = {};
      return Use::None;
    }
    Use use = Use::None;
    if (const auto* assignment = std::get_if<ast::Assignment>(&statement.node)) {
      const auto is_needed = [&](std::string_view name) { return needed_.contains(name); };
      if (std::ranges::any_of(assigned_variables(assignment->target), is_needed)) use = Use::Needed;
      if (use == Use::Needed && silenced_.contains(&statement)) silence(statement, make);
    } else if (std::holds_alternative<ast::Break>(statement.node) ||
               std::holds_alternative<ast::Continue>(statement.node)) {
      use = Use::Jump;
    } else {
      trees::update_children(statement, [&](Statement& child) { use = std::max(use, prune(child)); });
      if (use == Use::Jump && trees::is_loop(statement)) use = Use::None;
    }
    if (use == Use::None) statement = make.block();
    return use;
  }

  /// Takes back what the statement adds to the target.
  static void silence(Statement& statement, const trees::Maker& make) {
    const Expression target{ast::TargetValue{}, make.location, {BaseType::Real}};
    const Expression before = make.name("@before", {BaseType::Real});
    statement = make.block({make.declare("@before", BaseType::Real, {}, target), statement,
                            make.increment(make.binary(ast::Operator::Subtract, before, target))});
  }

  const CheckedProgram& program_;
  ast::Program& tree_;
  std::set<const Statement*> kept_, silenced_;
  std::set<std::string, std::less<>> needed_;
};

}  // namespace

ast::Program select_terms(const DensityTerms& density, const TermEdit& edit, bool keeps_output) {
  density.require_separable();
  ast::Program tree = density.program->tree();
  if (!keeps_output) tree.generated_quantities.clear();
  Slicer slicer(density, tree);
  slicer.edit_terms(density, edit);
  slicer.slice(keeps_output);
  return tree;
}

void keep_parameters(ast::Program& tree, const Names& kept) {
  Statements parameters;
  Statements others;
  for (Statement& statement : tree.parameters) {
    auto& declaration = std::get<ast::Declaration>(statement.node);
    const bool is_kept = kept.contains(declaration.name);
    // An offset and a multiplier change no mass, and may name parameters that are gone.
    if (!is_kept || declaration.type.constraint == ast::Constraint::Affine)
      trees::drop_constraints(declaration.type);
    (is_kept ? parameters : others).push_back(std::move(statement));
  }
  tree.parameters = std::move(parameters);
  tree.transformed_parameters.insert(tree.transformed_parameters.begin(), others.begin(), others.end());
}

std::shared_ptr<const CheckedProgram> program_of_role(const DensityTerms& density, TermRole role) {
  const auto has_role = [role](const Term& term, Statement& /*statement*/) {
    return (term.role == TermRole::Constant ? TermRole::Prior : term.role) == role;
  };
  return trees::with_tree(density.program, select_terms(density, has_role),
                          "role " + std::to_string(static_cast<int>(role)));
}

std::shared_ptr<const CheckedProgram> without_likelihood(const DensityTerms& density) {
  const auto stays = [](const Term& term, Statement& /*statement*/) {
    return term.role != TermRole::Likelihood;
  };
  return trees::with_tree(density.program, select_terms(density, stays, true), "no likelihood");
}

}  // namespace jrjc
