#include "compiler/lower/expressions.h"

#include <algorithm>

#include "compiler/lower/calls.h"
#include "compiler/lower/declared.h"
#include "compiler/lower/storage.h"
#include "compiler/lower/syntax_queries.h"

namespace jrjc::lower {
namespace {

using ast::Operator;
using ir::Kind;
using ir::Op;

/// Whether the block may run where it was not asked for, at little cost.
bool is_trivial(const ir::Function& function, const ir::Block& block) {
  return std::ranges::all_of(block, [&](Value value) {
    return ir::is_pure(function[value].op) && !ir::is_costly(function[value].op);
  });
}

class ExpressionLowering {
 public:
  ExpressionLowering(Context& context, const ast::Expression& expression)
      : c_(context), expression_(expression) {}

  Operand operator()(const ast::IntLiteral& node) { return scalar(c_.integer(node.value)); }
  Operand operator()(const ast::RealLiteral& node) { return scalar(c_.real(node.value)); }
  Operand operator()(const ast::StringLiteral& node) {
    return {.type = expression_.type, .text = node.value};
  }
  Operand operator()(const ast::Name& node) { return c_.frame->variables.at(node.name); }
  Operand operator()(const ast::AssignedValue& /*node*/) { return *c_.frame->assigned; }
  Operand operator()(const ast::Call& node) { return lower_call(c_, node, expression_); }
  Operand operator()(const ast::Indexed& node) { return lower_indexed(c_, node, expression_); }
  Operand operator()(const ast::TupleSlot& node) {
    return lower_place(c_, *node.base).slots[static_cast<std::size_t>(node.slot - 1)];
  }

  Operand operator()(const ast::TargetValue& /*node*/) {
    c_.reads_target = true;
    return scalar(c_.target == ir::none ? c_.real(0) : c_.load(c_.target));
  }

  Operand operator()(const ast::Unary& node) {
    if (node.op == Operator::Not) return scalar(c_.invert(lower_scalar(c_, *node.operand, Kind::Bool)));
    return scalar(c_.negate(lower_scalar(c_, *node.operand, kind_of(expression_.type))));
  }

  Operand operator()(const ast::Binary& node) {
    if (node.op == Operator::And || node.op == Operator::Or) {
      const Value left = lower_scalar(c_, *node.left, Kind::Bool);
      const auto right = [&] { return lower_scalar(c_, *node.right, Kind::Bool); };
      const auto decided = [&] { return c_.boolean(node.op == Operator::Or); };
      return scalar(choose(node.op == Operator::And ? left : c_.invert(left), right, decided));
    }
    const bool is_integer = node.left->type.base == BaseType::Int && node.right->type.base == BaseType::Int;
    const Kind kind = is_integer ? Kind::Int : Kind::Real;
    const Value left = lower_scalar(c_, *node.left, kind);
    const Value right = lower_scalar(c_, *node.right, kind);
    if (node.op >= Operator::Less && node.op <= Operator::GreaterEqual && !c_.frame->site) {
      c_.stepped.insert(c_.stepped.end(), {left, right});
    }
    switch (node.op) {
      case Operator::Add: return scalar(c_.make(Op::Add, {left, right}, c_.rounding()));
      case Operator::Subtract: return scalar(c_.make(Op::Subtract, {left, right}, c_.rounding()));
      case Operator::Multiply: return scalar(c_.make(Op::Multiply, {left, right}, c_.rounding()));
      case Operator::Less: return scalar(c_.less(left, right));
      case Operator::LessEqual: return scalar(c_.less_equal(left, right));
      case Operator::Greater: return scalar(c_.less(right, left));
      case Operator::GreaterEqual: return scalar(c_.less_equal(right, left));
      case Operator::Equal: return scalar(c_.equal(left, right));
      case Operator::NotEqual: return scalar(c_.invert(c_.equal(left, right)));
      default: return scalar(divide(node.op, left, right));
    }
  }

  Operand operator()(const ast::Conditional& node) {
    const Value condition = lower_scalar(c_, *node.condition, Kind::Bool);
    const Type& type = expression_.type;
    if (type.is_scalar()) {
      return scalar(choose(
          condition, [&] { return lower_scalar(c_, *node.if_true, kind_of(type)); },
          [&] { return lower_scalar(c_, *node.if_false, kind_of(type)); }));
    }
    if (const auto known = c_.function.as_integer(condition))
      return promoted(*known != 0 ? *node.if_true : *node.if_false, type);
    const Slot slot = make_slot(c_, type);
    c_.branch(
        condition, [&] { write_slot(c_, slot, promoted(*node.if_true, type)); },
        [&] { write_slot(c_, slot, promoted(*node.if_false, type)); });
    return read_slot(c_, slot);
  }

  Operand operator()(const ast::ArrayLiteral& node) {
    return stack(node.elements, with_arrays(expression_.type, -1));
  }

  Operand operator()(const ast::RowLiteral& node) {
    if (node.elements.empty()) return allocate(c_, expression_.type, {c_.integer(0)});
    const bool is_matrix = rank(expression_.type) == 2;
    const Type element{.base = is_matrix ? BaseType::RowVector : BaseType::Real};
    return stack(node.elements, expression_.type.is_complex ? complex_of(element) : element);
  }

  Operand operator()(const ast::TupleLiteral& node) {
    std::vector<Operand> slots;
    slots.reserve(node.elements.size());
    for (const ast::Expression& slot : node.elements) slots.push_back(lower(c_, slot));
    return make_tuple(expression_.type, std::move(slots));
  }

  Operand operator()(const ast::Tabulation& node) {
    const Declared declared = evaluate_sizes(c_, node.type, "the result");
    auto captured = std::make_shared<Frame>(Frame{.site = c_.frame->site});
    for (const std::string& name : names_in(*node.element)) {
      const auto found = c_.frame->variables.find(name);
      if (found == c_.frame->variables.end() || std::ranges::count(node.indices, name) != 0) continue;
      captured->variables[name] = settle(c_, found->second);
    }
    Operand table =
        make_computed(declared.type, declared.shape,
                      [&c = c_, &node, captured, kind = kind_of(declared.type)](Indices indices) {
                        for (std::size_t dimension = 0; dimension < indices.size(); ++dimension) {
                          captured->variables[node.indices[dimension]] =
                              make_scalar(c, c.add(indices[dimension], c.integer(1)));
                        }
                        return c.in_frame(*captured, [&] { return lower_scalar(c, *node.element, kind); });
                      });
    table.is_costly = computes(*node.element);
    for (const auto& [name, source] : captured->variables) {
      table.inherit_reads(source);
      table.is_costly |= source.is_costly;
    }
    return table;
  }

 private:
  Operand scalar(Value value) { return make_scalar(c_, value); }
  Operand promoted(const ast::Expression& expression, const Type& type) {
    return promote(c_, lower(c_, expression), type);
  }

  Value divide(Operator op, Value left, Value right) {
    if (c_.kind_of(left) == Kind::Real) return c_.make(Op::Divide, {left, right}, c_.rounding());
    c_.check(c_.convert(right, Kind::Bool), Role::Fault, expression_.location,
             {"integer division of ", left, " by zero"});
    return c_.make(op == Operator::Modulo ? Op::Remainder : Op::Quotient, {left, right});
  }

  /// Evaluates only the side that the condition picks, unless both are trivial.
  Value choose(Value condition, const std::function<Value()>& if_true,
               const std::function<Value()>& if_false) {
    if (const auto known = c_.function.as_integer(condition)) return *known != 0 ? if_true() : if_false();
    Value first = ir::none;
    Value second = ir::none;
    ir::Block first_block = c_.nested([&] { first = if_true(); });
    ir::Block second_block = c_.nested([&] { second = if_false(); });
    if (is_trivial(c_.function, first_block) && is_trivial(c_.function, second_block)) {
      for (const Value value : first_block) c_.append(value);
      for (const Value value : second_block) c_.append(value);
      return c_.select(condition, first, second);
    }
    const Kind kind = c_.kind_of(first) == Kind::Real ? Kind::Real : Kind::Int;
    const Value cell = c_.allocate(kind, c_.integer(1));
    c_.within(first_block, [&] { c_.store(cell, c_.convert(first, kind)); });
    c_.within(second_block, [&] { c_.store(cell, c_.convert(second, kind)); });
    c_.branch(condition, std::move(first_block), std::move(second_block));
    return c_.convert(c_.load(cell), c_.kind_of(first));
  }

  /// A container with the elements along its first dimension.
  Operand stack(const std::vector<ast::Expression>& elements, const Type& element_type) {
    const Operand first = promoted(elements[0], element_type);
    Shape shape = {c_.integer(static_cast<std::int64_t>(elements.size()))};
    Operand result;
    if (expression_.type.array_depth > 0) {
      result = allocate_like(c_, first, shape);
    } else {
      shape.insert(shape.end(), first.shape.begin(), first.shape.end());
      result = allocate(c_, expression_.type, shape);
    }
    for (std::size_t position = 0; position < elements.size(); ++position) {
      const Operand item = position == 0 ? first : promoted(elements[position], element_type);
      check_same_shape(c_, item, first, elements[position].location, "this element", "the first");
      copy_elements(c_, part_of(result, Shape{c_.integer(static_cast<std::int64_t>(position))}), item);
    }
    return result;
  }

  Context& c_;
  const ast::Expression& expression_;
};

}  // namespace

Operand lower_place(Context& context, const ast::Expression& expression) {
  return std::visit(ExpressionLowering(context, expression), expression.node);
}

Operand lower(Context& context, const ast::Expression& expression) {
  return settle(context, lower_place(context, expression));
}

Value lower_scalar(Context& context, const ast::Expression& expression, ir::Kind kind) {
  return scalar_as(context, lower_place(context, expression), kind);
}

std::string describe(const ast::Expression& expression) {
  if (const auto* name = std::get_if<ast::Name>(&expression.node)) return name->name;
  if (const auto* slot = std::get_if<ast::TupleSlot>(&expression.node))
    return describe(*slot->base) + "." + std::to_string(slot->slot);
  if (const auto* indexed = std::get_if<ast::Indexed>(&expression.node))
    return describe(*indexed->base) + "[...]";
  return "the expression";
}

}  // namespace jrjc::lower
