#include "compiler/terms/normal_form.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "compiler/terms/addends.h"
#include "compiler/terms/definitions.h"
#include "compiler/terms/expand_call.h"
#include "compiler/terms/symbolic.h"

namespace jrjc {
namespace {

using ast::Expression;
using ast::Statement;
using trees::Statements;

/// Each round follows one more call or variable. What is left after these limits is a single term.
constexpr int max_rounds = 12;
constexpr int max_expansions = 500;

bool is_named(const Expression& expression, const std::string& variable) {
  const auto* name = std::get_if<ast::Name>(&expression.node);
  return name != nullptr && name->name == variable;
}

bool is_users(const Expression& value) {
  return std::holds_alternative<ast::Call>(value.node) && library_call(value) == nullptr;
}

/// Puts the statements of blocks that stand directly in the list into the list. Names need no scopes here.
void flatten(Statements& statements) {
  Statements flat;
  for (Statement& statement : statements) {
    auto* block = std::get_if<ast::Block>(&statement.node);
    const auto declares = [](const Statement& each) {
      return std::holds_alternative<ast::Declaration>(each.node);
    };
    if (block == nullptr || std::ranges::any_of(block->statements, declares)) {
      flat.push_back(std::move(statement));
    } else {
      flatten(block->statements);
      std::ranges::move(block->statements, std::back_inserter(flat));
    }
  }
  statements = std::move(flat);
}

class Round {
 public:
  Round(const CheckedProgram& program, const ast::Program& before, int& expansions)
      : program_(program), dependencies_(before), expansions_(expansions) {}

  /// Returns whether anything changed.
  bool run(ast::Program& tree) {
    flatten(tree.transformed_parameters);
    flatten(tree.model);
    forward_sums({&tree.transformed_parameters, &tree.model});
    for (Statements* block : {&tree.transformed_parameters, &tree.model}) rewrite_all(*block);
    return changed_;
  }

 private:
  [[nodiscard]] trees::Maker at(const Statement& statement) const { return {program_, statement.location}; }

  void rewrite_all(Statements& statements) {
    for (std::size_t i = 0; i < statements.size(); ++i) {
      auto* declaration = std::get_if<ast::Declaration>(&statements[i].node);
      if (declaration == nullptr || !declaration->initial || !adds_to_target(*declaration->initial)) {
        rewrite(statements[i]);
        continue;
      }
      const trees::Maker make = at(statements[i]);
      Statement assignment = make.assign(make.name(declaration->name, ast::unsized(declaration->type)),
                                         *std::exchange(declaration->initial, {}));
      statements.insert(statements.begin() + static_cast<std::ptrdiff_t>(i) + 1, std::move(assignment));
    }
  }

  void rewrite(Statement& statement) {
    const trees::Maker make = at(statement);
    if (auto* block = std::get_if<ast::Block>(&statement.node)) {
      flatten(block->statements);
      forward_sums({&block->statements});
      rewrite_all(block->statements);
    } else if (const auto* increment = std::get_if<ast::Increment>(&statement.node)) {
      split(*increment, statement);
    } else if (const auto* tilde = std::get_if<ast::Tilde>(&statement.node)) {
      if (!tilde->lower && !tilde->upper && is_users(tilde->density))
        expand(tilde->density, statement, [&](Expression value) { return make.increment(std::move(value)); });
    } else if (const auto* call = std::get_if<ast::CallStatement>(&statement.node)) {
      if (is_users(call->call) && adds_to_target(call->call))
        expand(call->call, statement, [&](const Expression& /*value*/) { return make.block(); });
    } else if (const auto* assignment = std::get_if<ast::Assignment>(&statement.node)) {
      if (is_users(assignment->value) && adds_to_target(assignment->value)) {
        expand(assignment->value, statement,
               [&](Expression value) { return make.assign(assignment->target, std::move(value)); });
      }
    } else {
      trees::update_children(statement, [&](Statement& child) { rewrite(child); });
    }
  }

  void split(const ast::Increment& increment, Statement& statement) {
    const trees::Maker make = at(statement);
    const std::vector<Addend> addends = split_addends(increment.value, dependencies_);
    const auto add = [&](const Addend& addend, Expression value) {
      return Statement{ast::Increment{increment.is_jacobian, addend.weigh(std::move(value), make)},
                       make.location};
    };
    if (addends.size() == 1) {
      if (is_users(*addends[0].value) && addends[0].value->type.is_scalar())
        expand(*addends[0].value, statement,
               [&](Expression value) { return add(addends[0], std::move(value)); });
      return;
    }
    Statements parts;
    for (const Addend& addend : addends) parts.push_back(add(addend, *addend.value));
    statement = make.block(std::move(parts));
    changed_ = true;
  }

  void expand(const Expression& call, Statement& statement, const std::function<Statement(Expression)>& use) {
    if (expansions_ >= max_expansions) return;
    std::string suffix = "_in";
    const auto is_taken = [&](const auto& file) { return file->text.find(suffix) != std::string::npos; };
    suffix += std::to_string(expansions_ + 1);
    while (std::ranges::any_of(program_.sources(), is_taken)) suffix += "x";
    auto body = expand_call(std::get<ast::Call>(call.node), suffix, at(statement), use);
    if (!body) return;
    ++expansions_;
    statement = *std::move(body);
    changed_ = true;
  }

  /// For each `target += variable` that stands directly in these lists, after the variable's declaration.
  void forward_sums(std::initializer_list<Statements*> lists) {
    std::vector<Statement*> sequence;
    std::map<std::string, std::size_t> declared_at;
    for (Statements* list : lists) {
      for (Statement& statement : *list) {
        const auto* declaration = std::get_if<ast::Declaration>(&statement.node);
        if (declaration != nullptr && ast::unsized(declaration->type) == Type{BaseType::Real})
          declared_at[declaration->name] = sequence.size();
        sequence.push_back(&statement);
        const auto* increment = std::get_if<ast::Increment>(&statement.node);
        if (increment == nullptr || increment->is_jacobian) continue;
        const std::vector<Addend> addends = split_addends(increment->value, dependencies_);
        const auto* name = addends.size() == 1 ? std::get_if<ast::Name>(&addends[0].value->node) : nullptr;
        if (name == nullptr || !addends[0].factors.empty() || !declared_at.contains(name->name)) continue;
        const auto life = std::span(sequence).first(sequence.size() - 1).subspan(declared_at[name->name]);
        if (forward(name->name, addends[0], life)) statement = at(statement).block();
      }
    }
    // A declaration must stay in its list, so what it adds is put in only now.
    for (Statements* list : lists) {
      Statements all;
      for (Statement& statement : *list) {
        const auto [first, last] = initial_terms_.equal_range(&statement);
        for (auto term = first; term != last; ++term) all.push_back(std::move(term->second));
        all.push_back(std::move(statement));
      }
      *list = std::move(all);
    }
    initial_terms_.clear();
  }

  /// What an assignment adds to the variable. Empty if it does anything else to it.
  [[nodiscard]] std::optional<Expression> growth(const ast::Assignment& assignment,
                                                 const std::string& variable, const trees::Maker& make,
                                                 bool is_first) const {
    if (!is_named(assignment.target, variable) || adds_to_target(assignment.value)) return std::nullopt;
    const Expression value = assigned_value(assignment);
    std::vector<Addend> addends = split_addends(value, dependencies_);
    const auto kept = std::erase_if(addends, [&](const Addend& each) {
      return is_named(*each.value, variable) && each.scale == 1 && each.factors.empty();
    });
    if (kept != (is_first ? 0U : 1U)) return std::nullopt;
    Expression sum = make.real(0);
    for (const Addend& each : addends)
      sum = make.binary(ast::Operator::Add, std::move(sum), each.weigh(*each.value, make));
    return sum;
  }

  /// Makes each write of the variable also add to the target, if all only add to it and all are followed by
  /// its use. `life` runs from its declaration to that use.
  bool forward(const std::string& variable, const Addend& use, std::span<Statement* const> life) {
    const auto& declaration = std::get<ast::Declaration>(life.front()->node);
    if (declaration.initial && adds_to_target(*declaration.initial)) return false;
    std::vector<std::pair<Statement*, Expression>> writes;
    bool is_sum = true;
    const std::function<void(Statement&, int, bool)> find = [&](Statement& statement, int depth,
                                                                bool in_loop) {
      const auto& node = statement.node;
      if (!in_loop &&
          (std::holds_alternative<ast::Break>(node) || std::holds_alternative<ast::Continue>(node)))
        is_sum = false;
      const auto* assignment = std::get_if<ast::Assignment>(&node);
      if (assignment != nullptr && assigned_variables(assignment->target).contains(variable)) {
        const bool is_first = !declaration.initial && writes.empty();
        auto added = growth(*assignment, variable, at(statement), is_first);
        is_sum = is_sum && added && (!is_first || depth == 0);
        if (added) writes.emplace_back(&statement, *std::move(added));
      }
      const int inner = std::holds_alternative<ast::Block>(node) ? depth : depth + 1;
      trees::update_children(
          statement, [&](Statement& child) { find(child, inner, in_loop || trees::is_loop(statement)); });
    };
    for (Statement* statement : life) find(*statement, 0, false);
    if (!is_sum || (!declaration.initial && writes.empty())) return false;

    if (declaration.initial) {
      const trees::Maker make = at(*life.front());
      initial_terms_.emplace(life.front(), make.increment(use.weigh(*declaration.initial, make)));
    }
    for (auto& [write, added] : writes) {
      const trees::Maker make = at(*write);
      *write = make.block({make.increment(use.weigh(std::move(added), make)), *write});
    }
    return changed_ = true;
  }

  const CheckedProgram& program_;
  Dependencies dependencies_;
  int& expansions_;
  std::multimap<const Statement*, Statement> initial_terms_;
  bool changed_ = false;
};

}  // namespace

std::shared_ptr<const CheckedProgram> normal_form(const std::shared_ptr<const CheckedProgram>& program) {
  ast::Program tree = program->tree();
  int expansions = 0;
  for (int round = 0; round < max_rounds; ++round) {
    const ast::Program before = tree;
    // The last round only splits, so that no statement is left with several addends.
    if (round >= max_rounds - 2) expansions = max_expansions;
    if (!Round(*program, before, expansions).run(tree)) break;
  }
  return trees::with_tree(program, std::move(tree), "");
}

}  // namespace jrjc
