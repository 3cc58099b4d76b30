#include "compiler/audit/terms.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/audit/definitions.h"
#include "compiler/audit/symbolic.h"
#include "compiler/check/names.h"
#include "compiler/syntax/print.h"
#include "compiler/syntax/walk.h"

namespace jrjc::audit {
namespace {

using ast::Expression;
using ast::Operator;

/// Keeps sums of sums from growing without bound.
constexpr std::size_t max_terms_in_sum = 1000;

bool is_rejection(const ast::Statement& statement) {
  const auto* message = std::get_if<ast::Message>(&statement.node);
  return message != nullptr && message->kind == ast::Message::Kind::Reject;
}

/// The user's functions that can reach a `reject`.
std::set<const ast::Function*> rejecting_functions(const ast::Program& program) {
  std::multimap<const ast::Function*, const ast::Function*> callers;
  std::vector<const ast::Function*> pending;
  for (const ast::Function& function : program.functions) {
    const auto note_calls = [&](const Expression& value) {
      ast::for_each_expression(value, [&](const Expression& part) {
        if (const auto* call = std::get_if<ast::Call>(&part.node))
          callers.emplace(call->callee.function, &function);
      });
    };
    for_each_statement(
        {&*function.body, 1}, [&](Frame& frame) { std::ranges::for_each(frame.values, note_calls); },
        [&](const ast::Statement& statement, const Frames& /*frames*/) {
          if (is_rejection(statement)) pending.push_back(&function);
          for (const Expression* value : evaluated_expressions(statement)) note_calls(*value);
        });
  }
  std::set<const ast::Function*> rejecting;
  while (!pending.empty()) {
    const ast::Function* function = pending.back();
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
      if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node)) {
        const Expression name{ast::Name{declaration->name}, statement.location,
                              ast::unsized(declaration->type)};
        terms_.push_back({.kind = Term::Kind::Constraint,
                          .value = definitions_.expand(name),
                          .location = statement.location,
                          .type = &declaration->type});
      }
    }
    walk(program.model);
  }

  std::vector<Term> take() { return std::move(terms_); }

 private:
  /// A real variable that is so far a sum of terms, as `lprior` is in the programs that brms writes.
  struct Sum {
    /// The number of frames around its declaration.
    std::size_t depth = 0;
    std::vector<Term> terms;
  };

  void walk(std::span<const ast::Statement> block) {
    const auto enter = [&](Frame& frame) {
      // How often a condition is evaluated is not followed.
      for (const Expression& value : frame.values)
        add_effects(value, {std::make_shared<const Frame>(Frame::Kind::Irregular)});
      definitions_.enter(frame);
      sums_.erase(frame.variable);
    };
    for_each_statement(block, enter, [&](const ast::Statement& statement, const Frames& frames) {
      for (const Expression* value : evaluated_expressions(statement)) add_effects(*value, frames);
      add_statement(statement, frames);
      definitions_.pass(statement);
    });
  }

  void add_effects(const Expression& value, const Frames& frames) {
    ast::for_each_expression(value, [&](const Expression& part) {
      const auto* call = std::get_if<ast::Call>(&part.node);
      if (call == nullptr) return;
      const bool may_reject = rejecting_.contains(call->callee.function) &&
                              !check::is_conditional(call->name) && dependencies_.has_parameters(part);
      if (may_reject || call->name.ends_with("_lp") || call->name.ends_with("_jacobian")) {
        terms_.push_back({Term::Kind::Effect, definitions_.expand(part), part.location, frames});
      }
    });
  }

  void add_statement(const ast::Statement& statement, const Frames& frames) {
    const Term start{.location = statement.location, .frames = frames};
    if (const auto* increment = std::get_if<ast::Increment>(&statement.node)) {
      split(increment->value, start, terms_);
    } else if (const auto* tilde = std::get_if<ast::Tilde>(&statement.node)) {
      Term& term = terms_.emplace_back(start);
      term.value = definitions_.expand(tilde->density);
      if (tilde->lower) term.lower = definitions_.expand(*tilde->lower);
      if (tilde->upper) term.upper = definitions_.expand(*tilde->upper);
    } else if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node)) {
      sums_.erase(declaration->name);
      if (ast::unsized(declaration->type) != Type{BaseType::Real}) return;
      Sum sum{frames.size()};
      if (declaration->initial) split(*declaration->initial, start, sum.terms);
      sums_[declaration->name] = std::move(sum);
    } else if (const auto* assignment = std::get_if<ast::Assignment>(&statement.node)) {
      add_assignment(*assignment, start);
    } else if (is_rejection(statement)) {
      terms_.emplace_back(start).kind = Term::Kind::Rejection;
    }
  }

  void add_assignment(const ast::Assignment& assignment, Term start) {
    const auto* name = std::get_if<ast::Name>(&assignment.target.node);
    const auto found = name == nullptr ? sums_.end() : sums_.find(name->name);
    if (found != sums_.end() && found->second.terms.size() < max_terms_in_sum) {
      Sum& sum = found->second;
      const Expression value = assigned_value(assignment);
      std::vector<Term> terms;
      if (start.frames.size() == sum.depth) {
        split(value, start, terms);
        sum.terms = std::move(terms);
        return;
      }
      if (split_additions(value, name->name, std::move(start), terms)) {
        sum.terms.insert(sum.terms.end(), terms.begin(), terms.end());
        return;
      }
    }
    for (const std::string_view changed : assigned_variables(assignment.target))
      sums_.erase(std::string(changed));
  }

  /// Whether `value` is `name` plus and minus other things, which go to `terms`.
  bool split_additions(const Expression& value, const std::string& name, Term start,
                       std::vector<Term>& terms) {
    if (const auto* own = std::get_if<ast::Name>(&value.node)) return own->name == name;
    const auto* binary = std::get_if<ast::Binary>(&value.node);
    if (binary == nullptr || (binary->op != Operator::Add && binary->op != Operator::Subtract) ||
        !split_additions(*binary->left, name, start, terms)) {
      return false;
    }
    if (binary->op == Operator::Subtract) start.scale = -1;
    split(*binary->right, start, terms);
    return true;
  }

  /// Adds the addends of `value`, each with the weight and frames of `outer`.
  void split(const Expression& value, const Term& outer, std::vector<Term>& terms) {
    const auto with_scale = [&](double scale) {
      auto term = std::make_unique<Term>(outer);
      term->scale *= scale;
      return term;
    };
    const auto* unary = std::get_if<ast::Unary>(&value.node);
    const auto* binary = std::get_if<ast::Binary>(&value.node);
    if (unary != nullptr && unary->op == Operator::Negate) {
      split(*unary->operand, *with_scale(-1), terms);
    } else if (binary != nullptr && (binary->op == Operator::Add || binary->op == Operator::Subtract)) {
      split(*binary->left, outer, terms);
      split(*binary->right, *with_scale(binary->op == Operator::Add ? 1 : -1), terms);
    } else if (const Expression* factor = binary == nullptr ? nullptr : weight_of(*binary)) {
      const auto constant = constant_value(*factor);
      const auto weighted = with_scale(constant.value_or(1));
      if (!constant) weighted->factors.push_back(definitions_.expand(*factor));
      split(factor == &*binary->left ? *binary->right : *binary->left, *weighted, terms);
    } else if (!splice_sum(value, outer, terms) && constant_value(value) != 0.0) {
      Term& term = terms.emplace_back(outer);
      term.value = definitions_.expand(value);
      term.location = value.location;
    }
  }

  /// The operand of a product that merely weights the other.
  [[nodiscard]] const Expression* weight_of(const ast::Binary& product) const {
    if (product.op != Operator::Multiply) return nullptr;
    const auto is_plain = [&](const Expression& operand) {
      const Reach reach = dependencies_.reach({&operand});
      return reach.parameters.empty() && reach.probabilities.empty();
    };
    const bool left_is_plain = is_plain(*product.left);
    if (left_is_plain == is_plain(*product.right)) return nullptr;
    return left_is_plain ? &*product.left : &*product.right;
  }

  bool splice_sum(const Expression& value, const Term& outer, std::vector<Term>& terms) const {
    const auto* name = std::get_if<ast::Name>(&value.node);
    const auto found = name == nullptr ? sums_.end() : sums_.find(name->name);
    if (found == sums_.end() || terms.size() > max_terms_in_sum) return false;
    const auto depth = static_cast<std::ptrdiff_t>(found->second.depth);
    // Within a later loop, the sum may grow from one pass to the next.
    if (std::any_of(outer.frames.begin() + depth, outer.frames.end(),
                    [](const auto& frame) { return frame->is_loop(); })) {
      return false;
    }
    for (Term term : found->second.terms) {
      term.scale *= outer.scale;
      term.factors.insert(term.factors.end(), outer.factors.begin(), outer.factors.end());
      term.frames.insert(term.frames.begin() + depth, outer.frames.begin() + depth, outer.frames.end());
      terms.push_back(std::move(term));
    }
    return true;
  }

  const Dependencies& dependencies_;
  Definitions definitions_;
  std::set<const ast::Function*> rejecting_;
  std::map<std::string, Sum> sums_;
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

std::vector<Term> collect_terms(const ast::Program& program, const Dependencies& dependencies) {
  return Collector(program, dependencies).take();
}

std::string to_source(const Term& term) {
  return fmt::format("{}{} * [{}] * {} T[{}, {}] {}", to_source(term.frames), term.scale,
                     ast::to_source(term.factors), canonical(term.value),
                     term.lower ? canonical(*term.lower) : "", term.upper ? canonical(*term.upper) : "",
                     term.type == nullptr ? "" : ast::to_source(*term.type));
}

}  // namespace jrjc::audit
