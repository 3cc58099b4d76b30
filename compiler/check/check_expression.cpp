#include <algorithm>

#include "compiler/check/context.h"
#include "compiler/check/names.h"

namespace jrjc::check {
namespace {

using ast::Expression;

const Type int_type{BaseType::Int};
const Type real_type{BaseType::Real};

class ExpressionRules {
 public:
  ExpressionRules(Context& context, Expression& expression) : context_(context), expression_(expression) {}

  void operator()(const ast::IntLiteral& /*node*/) { set(int_type, true); }
  void operator()(const ast::RealLiteral& /*node*/) { set(real_type, true); }
  void operator()(const ast::StringLiteral& /*node*/) { set({BaseType::String}, true); }
  void operator()(const ast::AssignedValue& /*node*/) {}

  void operator()(const ast::Name& node) {
    const auto found = context_.variables.find(node.name);
    if (found == context_.variables.end()) {
      report_unknown(node.name);
      return;
    }
    const Variable& variable = found->second;
    const bool is_fixed = variable.block == Block::Data || variable.block == Block::TransformedData;
    if (context_.in_global_size && !is_fixed) {
      error("this size must come from data or transformed data, but '{}' is declared in '{}'", node.name,
            block_name(variable.block));
    }
    if (node.name == context_.initializing) {
      context_.diagnostics.warning(expression_.location,
                                   fmt::format("'{}' is used in its own initial value", node.name));
    }
    set(variable.type, is_fixed || variable.data_only || is_discrete(variable.type) ||
                           context_.block == Block::GeneratedQuantities);
  }

  void operator()(ast::Unary& node) {
    check_expression(context_, *node.operand);
    check_operator(context_, expression_);
  }

  void operator()(ast::Binary& node) {
    check_expression(context_, *node.left);
    check_expression(context_, *node.right);
    check_operator(context_, expression_);
  }

  void operator()(ast::Conditional& node) {
    check_expression(context_, *node.condition, int_type, "a condition");
    check_expression(context_, *node.if_true);
    check_expression(context_, *node.if_false);
    if (!is_valid(*node.if_true) || !is_valid(*node.if_false)) return;
    if (const auto type = common_type(node.if_true->type, node.if_false->type)) {
      set(*type, node.condition->is_data && node.if_true->is_data && node.if_false->is_data);
    } else {
      error("the two values of a conditional must have one type, but are {} and {}",
            to_string(node.if_true->type), to_string(node.if_false->type));
    }
  }

  void operator()(const ast::Call& node) {
    check_call(context_, expression_);
    if (expression_.type.base != BaseType::Void) return;
    error("'{}' returns nothing, so it cannot be used as a value", node.name);
    expression_.type = {};
  }

  void operator()(ast::Indexed& node) {
    check_expression(context_, *node.base);
    bool is_data = node.base->is_data;
    bool valid = is_valid(*node.base);
    std::vector<bool> keeps;
    for (ast::Subscript& subscript : node.subscripts) {
      valid = check_subscript(subscript) && valid;
      keeps.push_back(subscript.is_range || subscript.lower->type.array_depth > 0);
      is_data = is_data && (!subscript.lower || subscript.lower->is_data) &&
                (!subscript.upper || subscript.upper->is_data);
    }
    if (!valid) return;
    const int dimensions = rank(node.base->type);
    if (std::ssize(keeps) <= dimensions) {
      set(indexed_type(node.base->type, keeps), is_data);
    } else if (dimensions == 0) {
      error("a value of type {} cannot be indexed", to_string(node.base->type));
    } else {
      error("a value of type {} takes at most {} {}, but has {}", to_string(node.base->type), dimensions,
            dimensions == 1 ? "index" : "indices", keeps.size());
    }
  }

  void operator()(ast::TupleSlot& node) {
    check_expression(context_, *node.base);
    if (!is_valid(*node.base)) return;
    const Type& tuple = node.base->type;
    if (tuple.base != BaseType::Tuple || tuple.array_depth > 0 ||
        (tuple.is_complex && !context_.is_library())) {
      error("only a tuple has slots, but this is {}", to_string(tuple));
    } else if (node.slot < 1 || node.slot > std::ssize(tuple.slots)) {
      error("the slots of {} are numbered 1 to {}, so there is no slot {}", to_string(tuple),
            tuple.slots.size(), node.slot);
    } else {
      const Type& slot = tuple.slots[static_cast<std::size_t>(node.slot - 1)];
      set(slot, node.base->is_data || is_discrete(slot));
    }
  }

  void operator()(ast::ArrayLiteral& node) {
    if (!check_elements(node.elements)) return;
    Type type = node.elements.front().type;
    for (const Expression& element : node.elements) {
      const auto common = common_type(type, element.type);
      if (!common) {
        context_.diagnostics.error(element.location,
                                   "an array's elements must have one type, but this is {} after {}",
                                   to_string(element.type), to_string(type));
        return;
      }
      type = *common;
    }
    ++type.array_depth;
    expression_.type = type;
  }

  void operator()(ast::RowLiteral& node) {
    if (!check_elements(node.elements)) return;
    const Type row{BaseType::RowVector};
    const bool is_matrix = !node.elements.empty() && real_part(node.elements.front().type) == row;
    for (const Expression& element : node.elements) {
      if (promotions(real_part(element.type), is_matrix ? row : real_type)) continue;
      context_.diagnostics.error(element.location,
                                 "'[...]' holds either scalars or row vectors, all alike, but this is {}",
                                 to_string(element.type));
      return;
    }
    expression_.type = is_matrix ? Type{BaseType::Matrix} : row;
    if (std::ranges::any_of(node.elements, [](const Expression& each) { return each.type.is_complex; }))
      expression_.type = complex_of(expression_.type);
  }

  void operator()(ast::TupleLiteral& node) {
    if (!check_elements(node.elements)) return;
    expression_.type = {BaseType::Tuple};
    for (const Expression& element : node.elements) expression_.type.slots.push_back(element.type);
  }

  void operator()(const ast::TargetValue& /*node*/) {
    if (context_.block != Block::TransformedParameters)
      require_target_access(context_, expression_.location, "'target()'");
    if (context_.in_global_size)
      error("this size must come from data or transformed data, not from 'target()'");
    set(real_type, false);
  }

  void operator()(ast::Tabulation& node) {
    check_sized_type(context_, node.type, false);
    const Type type = ast::unsized(node.type);
    if (std::ssize(node.indices) != rank(type) || type.base == BaseType::Tuple) {
      error("a tabulation has one index for each dimension, and scalar elements");
    }
    const Scope scope(context_);
    for (const std::string& index : node.indices) {
      declare(context_, index,
              {int_type, Variable::Role::LoopIndex, context_.block, false, expression_.location});
    }
    check_expression(context_, *node.element, is_discrete(type) ? int_type : real_type, "the element");
    set(type, node.element->is_data);
  }

 private:
  template <class... Arguments>
  void error(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    context_.diagnostics.error(expression_.location, format, std::forward<Arguments>(arguments)...);
  }

  void set(Type type, bool is_data) {
    expression_.type = std::move(type);
    expression_.is_data = is_data;
  }

  void report_unknown(const std::string& name) {
    std::vector<std::string_view> known(context_.declared.begin(), context_.declared.end());
    std::string hint = suggest(name, known);
    if (hint.empty() && !find_functions(context_, normalized(name)).empty()) {
      hint = fmt::format("; to call the function of that name, write '{}(...)'", name);
    }
    error("there is no variable '{}' here{}", name, hint);
  }

  bool check_subscript(ast::Subscript& subscript) {
    if (subscript.is_range) {
      if (subscript.lower) check_expression(context_, *subscript.lower, int_type, "a range's bound");
      if (subscript.upper) check_expression(context_, *subscript.upper, int_type, "a range's bound");
      return true;
    }
    Expression& index = *subscript.lower;
    check_expression(context_, index);
    if (index.type.base == BaseType::Int && index.type.array_depth <= 1) return true;
    if (is_valid(index)) {
      context_.diagnostics.error(index.location, "an index must be int, array[] int or a range, but is {}",
                                 to_string(index.type));
    }
    return false;
  }

  bool check_elements(std::vector<Expression>& elements) {
    for (Expression& element : elements) check_expression(context_, element);
    expression_.is_data = std::ranges::all_of(elements, &Expression::is_data);
    return std::ranges::all_of(elements, is_valid);
  }

  Context& context_;
  Expression& expression_;
};

}  // namespace

Type indexed_type(const Type& base, const std::vector<bool>& keeps) {
  if (base.is_complex) return complex_of(indexed_type(real_part(base), keeps));
  const auto arrays = static_cast<std::size_t>(base.array_depth);
  const auto kept = [&](std::size_t i) { return i >= keeps.size() || keeps[i]; };
  Type type = base;
  for (std::size_t i = 0; i < arrays; ++i) type.array_depth -= kept(i) ? 0 : 1;
  if (base.base == BaseType::Matrix) {
    if (!kept(arrays)) type.base = kept(arrays + 1) ? BaseType::RowVector : BaseType::Real;
    if (kept(arrays) && !kept(arrays + 1)) type.base = BaseType::Vector;
  } else if (!kept(arrays)) {
    type.base = BaseType::Real;
  }
  return type;
}

void check_printable(Context& context, Expression& expression) {
  std::visit(ExpressionRules(context, expression), expression.node);
}

void check_expression(Context& context, Expression& expression) {
  check_printable(context, expression);
  if (expression.type.base != BaseType::String) return;
  context.diagnostics.error(expression.location,
                            "a string can only be an argument of 'print', 'reject' or 'fatal_error'");
  expression.type = {};
}

void check_expression(Context& context, Expression& expression, const Type& expected, std::string_view what) {
  check_expression(context, expression);
  if (!is_valid(expression) || promotions(expression.type, expected)) return;
  const bool is_real_condition = what == "a condition" && expression.type == real_type;
  context.diagnostics.error(expression.location, "{} must be {}, but is {}{}", what, to_string(expected),
                            to_string(expression.type), is_real_condition ? "; compare it with '!= 0'" : "");
}

}  // namespace jrjc::check
