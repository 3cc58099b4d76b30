#include "compiler/terms/terms.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/check/names.h"
#include "compiler/syntax/print.h"
#include "compiler/syntax/walk.h"
#include "compiler/terms/addends.h"
#include "compiler/terms/definitions.h"
#include "compiler/terms/expand_call.h"
#include "compiler/terms/symbolic.h"

namespace jrjc {
namespace {

using ast::Expression;

bool is_rejection(const ast::Statement& statement) {
  const auto* message = std::get_if<ast::Message>(&statement.node);
  return message != nullptr && message->kind == ast::Message::Kind::Reject;
}

bool is_checked(const ast::SizedType& type) {
  return (type.constraint != ast::Constraint::None && type.constraint != ast::Constraint::Affine) ||
         std::ranges::any_of(type.slots, is_checked);
}

/// The names of the user's functions that can reach a `reject`.
std::set<std::string_view> rejecting_functions(const ast::Program& program) {
  std::multimap<std::string_view, std::string_view> callers;
  std::vector<std::string_view> pending;
  for (const ast::Function& function : program.functions) {
    const auto note_calls = [&](const Expression& value) {
      ast::for_each_expression(value, [&](const Expression& part) {
        if (const auto* call = std::get_if<ast::Call>(&part.node)) callers.emplace(call->name, function.name);
      });
    };
    for_each_statement(
        {&*function.body, 1}, [&](Frame& frame) { std::ranges::for_each(frame.values, note_calls); },
        [&](const ast::Statement& statement, const Frames& /*frames*/) {
          if (is_rejection(statement)) pending.push_back(function.name);
          for (const Expression* value : evaluated_expressions(statement)) note_calls(*value);
        });
  }
  std::set<std::string_view> rejecting;
  while (!pending.empty()) {
    const std::string_view function = pending.back();
    pending.pop_back();
    if (!rejecting.insert(function).second) continue;
    for (auto [caller, end] = callers.equal_range(function); caller != end; ++caller)
      pending.push_back(caller->second);
  }
  return rejecting;
}

class Collector {
 public:
  Collector(const ast::Program& program, const Dependencies& dependencies)
      : dependencies_(dependencies),
        definitions_(program, dependencies),
        rejecting_(rejecting_functions(program)) {
    walk(program.transformed_parameters);
    for (const ast::Statement& statement : program.transformed_parameters) {
      const auto* declaration = std::get_if<ast::Declaration>(&statement.node);
      if (declaration == nullptr || !is_checked(declaration->type)) continue;
      const Expression name{ast::Name{declaration->name}, statement.location,
                            ast::unsized(declaration->type)};
      terms_.push_back({.kind = Term::Kind::Constraint,
                        .statement = &statement,
                        .value = definitions_.expand(name),
                        .location = statement.location,
                        .type = &declaration->type});
    }
    walk(program.model);
  }

  std::vector<Term> take() { return std::move(terms_); }

 private:
  void walk(std::span<const ast::Statement> block) {
    const auto enter = [&](Frame& frame) {
      // How often a condition is evaluated is not followed.
      for (const Expression& value : frame.values)
        add_effect({&value}, nullptr, {std::make_shared<const Frame>(Frame::Kind::Irregular)});
      definitions_.enter(frame);
    };
    for_each_statement(block, enter, [&](const ast::Statement& statement, const Frames& frames) {
      add_statement(statement, frames);
      definitions_.pass(statement);
    });
  }

  [[nodiscard]] bool may_reject(const Expression& value) const {
    const auto* call = std::get_if<ast::Call>(&value.node);
    return call != nullptr && rejecting_.contains(call->name) && !check::is_conditional(call->name) &&
           dependencies_.has_parameters(value);
  }

  /// Returns whether the values have one.
  bool add_effect(const Expressions& values, const ast::Statement* statement, const Frames& frames) {
    const Expression* found = nullptr;
    bool adds = false;
    for (const Expression* value : values) {
      adds = adds || adds_to_target(*value);
      ast::for_each_expression(*value, [&](const Expression& part) {
        if (found == nullptr && (may_reject(part) || adds_to_target(part))) found = &part;
      });
    }
    if (found == nullptr) return false;
    terms_.push_back({.kind = adds ? Term::Kind::Effect : Term::Kind::Rejection,
                      .statement = statement,
                      .value = definitions_.expand(*found),
                      .location = found->location,
                      .frames = frames});
    return true;
  }

  void add_statement(const ast::Statement& statement, const Frames& frames) {
    const auto* increment = std::get_if<ast::Increment>(&statement.node);
    const auto* tilde = std::get_if<ast::Tilde>(&statement.node);
    const Expressions values = evaluated_expressions(statement);
    const bool is_addend = (increment != nullptr || tilde != nullptr) && !adds_to_target(*values.front());
    if (!is_addend && !is_rejection(statement)) {
      add_effect(values, &statement, frames);
      return;
    }
    Term term{.statement = &statement, .location = statement.location, .frames = frames};
    if (increment != nullptr) {
      const std::vector<Addend> addends = split_addends(increment->value, dependencies_);
      if (addends.empty()) return;
      const Addend addend = addends.size() == 1 ? addends.front() : Addend{&increment->value};
      term.value = definitions_.expand(*addend.value);
      term.location = addend.value->location;
      term.scale = addend.scale;
      for (const Expression* factor : addend.factors) term.factors.push_back(definitions_.expand(*factor));
    } else if (tilde != nullptr) {
      term.value = definitions_.expand(tilde->density);
      if (tilde->lower) term.lower = definitions_.expand(*tilde->lower);
      if (tilde->upper) term.upper = definitions_.expand(*tilde->upper);
    } else {
      term.kind = Term::Kind::Rejection;
    }
    for (const Expression* value : is_addend ? values : Expressions()) {
      ast::for_each_expression(*value, [&](const Expression& part) {
        if (may_reject(part)) term.checks.push_back(part);
      });
    }
    terms_.push_back(std::move(term));
  }

  const Dependencies& dependencies_;
  Definitions definitions_;
  std::set<std::string_view> rejecting_;
  std::vector<Term> terms_;
};

}  // namespace

Expressions Term::expressions() const {
  Expressions all{&value};
  for (const Expression& factor : factors) all.push_back(&factor);
  if (lower) all.push_back(&*lower);
  if (upper) all.push_back(&*upper);
  return all;
}

Expressions Term::with_steering() const {
  Expressions all = steering_values(frames);
  for (const Expression* each : expressions()) all.push_back(each);
  return all;
}

std::vector<Term> collect_terms(const ast::Program& program, const Dependencies& dependencies) {
  return Collector(program, dependencies).take();
}

std::string to_source(const Term& term) {
  return fmt::format("{}{} * [{}] * {} T[{}, {}] {}", to_source(term.frames), term.scale,
                     ast::to_source(term.factors), canonical(term.value),
                     term.lower ? canonical(*term.lower) : "", term.upper ? canonical(*term.upper) : "",
                     term.type == nullptr ? "" : ast::to_source(*term.type));
}

}  // namespace jrjc
