#include "compiler/check/context.h"

namespace jrjc::check {
namespace {

const Type int_type{BaseType::Int};

bool always_leaves(const ast::Statement& statement) {
  const auto* message = std::get_if<ast::Message>(&statement.node);
  return std::holds_alternative<ast::Break>(statement.node) ||
         std::holds_alternative<ast::Continue>(statement.node) ||
         std::holds_alternative<ast::Return>(statement.node) ||
         (message != nullptr && message->kind != ast::Message::Kind::Print);
}

class StatementRules {
 public:
  StatementRules(Context& context, const Location& location, bool is_global)
      : context_(context), location_(location), is_global_(is_global) {}

  Flow operator()(ast::Declaration& node) {
    check_declaration(context_, node, location_, is_global_);
    return Flow::Continues;
  }

  Flow operator()(ast::Assignment& node) {
    check_assignment(context_, node, location_);
    return Flow::Continues;
  }

  Flow operator()(ast::Tilde& node) {
    check_tilde(context_, node, location_);
    return Flow::Continues;
  }

  Flow operator()(ast::Increment& node) {
    if (node.is_jacobian) {
      require_jacobian_access(context_, location_, "'jacobian +='");
    } else {
      require_target_access(context_, location_, "'target +='");
    }
    check_expression(context_, node.value);
    if (node.value.type.is_complex) {
      context_.diagnostics.error(node.value.location,
                                 "a complex number cannot be added to the target; add a real");
    } else if (node.value.type.base == BaseType::Tuple) {
      context_.diagnostics.error(node.value.location, "a tuple cannot be added to the target; add its slots");
    }
    return Flow::Continues;
  }

  Flow operator()(ast::CallStatement& node) {
    check_call(context_, node.call);
    if (is_valid(node.call) && node.call.type.base != BaseType::Void) {
      context_.diagnostics.error(
          location_, "this call returns {}, which must be used: assign it, or add it with 'target += ...'",
          to_string(node.call.type));
    }
    return Flow::Continues;
  }

  Flow operator()(ast::Block& node) {
    const Scope scope(context_);
    return check_statements(context_, node.statements, false);
  }

  Flow operator()(ast::If& node) {
    check_expression(context_, node.condition, int_type, "a condition");
    const Flow first = check_statement(context_, *node.then_branch);
    const Flow second = node.else_branch ? check_statement(context_, *node.else_branch) : Flow::Continues;
    if (first == Flow::MayBreak || second == Flow::MayBreak) return Flow::MayBreak;
    return first == second ? first : Flow::Continues;
  }

  Flow operator()(ast::While& node) {
    check_expression(context_, node.condition, int_type, "a condition");
    const auto* literal = std::get_if<ast::IntLiteral>(&node.condition.node);
    const Flow body = check_loop_body(*node.body);
    const bool is_endless = body == Flow::Continues && literal != nullptr && literal->value != 0;
    return body == Flow::Returns || is_endless ? Flow::Returns : Flow::Continues;
  }

  Flow operator()(ast::For& node) {
    check_expression(context_, node.lower, int_type, "a loop's bound");
    check_expression(context_, node.upper, int_type, "a loop's bound");
    return check_counted_loop(node.variable, int_type, *node.body);
  }

  Flow operator()(ast::ForEach& node) {
    check_expression(context_, node.container);
    Type element = node.container.type;
    if (rank(element) > 0) {
      element = indexed_type(element, std::vector<bool>(element.array_depth > 0 ? 1 : 2, false));
    } else if (is_valid(node.container)) {
      context_.diagnostics.error(node.container.location,
                                 "a loop runs over a range such as '1:N' or over a container, but this is {}",
                                 to_string(element));
    }
    return check_counted_loop(node.variable, element, *node.body);
  }

  Flow operator()(const ast::Break& /*node*/) {
    require_loop("break");
    return Flow::MayBreak;
  }

  Flow operator()(const ast::Continue& /*node*/) {
    require_loop("continue");
    return Flow::Continues;
  }

  Flow operator()(ast::Return& node) {
    const ast::Function* function = context_.function;
    if (function == nullptr) {
      context_.diagnostics.error(location_, "'return' is allowed only in a function");
    } else if (function->result.base == BaseType::Void) {
      if (node.value)
        context_.diagnostics.error(location_, "'{}' is void, so it cannot return a value", function->name);
    } else if (node.value) {
      check_expression(context_, *node.value, function->result,
                       fmt::format("the result of '{}'", function->name));
    } else {
      context_.diagnostics.error(location_, "'{}' must return {}", function->name,
                                 to_string(function->result));
    }
    return Flow::Returns;
  }

  Flow operator()(ast::Message& node) {
    for (ast::Expression& part : node.parts) check_printable(context_, part);
    return node.kind == ast::Message::Kind::Print ? Flow::Continues : Flow::Returns;
  }

 private:
  void require_loop(std::string_view keyword) {
    if (context_.loop_depth == 0)
      context_.diagnostics.error(location_, "'{}' is allowed only in a loop", keyword);
  }

  Flow check_loop_body(ast::Statement& body) {
    ++context_.loop_depth;
    const Flow flow = check_statement(context_, body);
    --context_.loop_depth;
    return flow;
  }

  Flow check_counted_loop(const std::string& variable, const Type& type, ast::Statement& body) {
    const Scope scope(context_);
    declare(context_, variable, {type, Variable::Role::LoopIndex, context_.block, false, location_});
    return check_loop_body(body) == Flow::Returns ? Flow::Returns : Flow::Continues;
  }

  Context& context_;
  const Location& location_;
  bool is_global_;
};

}  // namespace

Flow check_statement(Context& context, ast::Statement& statement) {
  return std::visit(StatementRules(context, statement.location, false), statement.node);
}

Flow check_statements(Context& context, std::vector<ast::Statement>& statements, bool is_global) {
  Flow flow = Flow::Continues;
  const ast::Statement* exit = nullptr;
  for (ast::Statement& statement : statements) {
    const Flow own = std::visit(StatementRules(context, statement.location, is_global), statement.node);
    if (exit != nullptr) {
      if (&statement == exit + 1)
        context.diagnostics.warning(statement.location, "this statement is never reached");
      continue;
    }
    if (flow != Flow::MayBreak) flow = own;
    if (always_leaves(statement)) exit = &statement;
  }
  return flow;
}

}  // namespace jrjc::check
