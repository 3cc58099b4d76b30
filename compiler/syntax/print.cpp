#include "compiler/syntax/print.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "compiler/syntax/operators.h"
#include "compiler/syntax/type_names.h"

namespace jrjc::ast {
namespace {

constexpr int loosest = 0;
constexpr int tightest = 100;

struct Text {
  std::string text;
  int precedence = tightest;
};

Text print(const Expression& expression);

std::string at_least(int precedence, const Expression& expression) {
  Text part = print(expression);
  return part.precedence < precedence ? "(" + part.text + ")" : std::move(part.text);
}

Text print_unary(Operator op, const Expression& operand) {
  const int own = syntax::precedence(op);
  const std::string text = at_least(own, operand);
  return {op == Operator::Transpose ? text + "'" : std::string(syntax::spelling(op)) + text, own};
}

Text print_binary(Operator op, const Expression& left, const Expression& right) {
  const int own = syntax::precedence(op);
  if (op == Operator::Power) return {at_least(own + 1, left) + "^" + at_least(own, right), own};
  return {fmt::format("{} {} {}", at_least(own, left), syntax::spelling(op), at_least(own + 1, right)), own};
}

std::optional<Operator> operator_of(const Call& call) {
  using enum Operator;
  using Entry = std::pair<std::string_view, Operator>;
  constexpr auto operators = std::to_array<Entry>({{"add", Add},
                                                   {"subtract", Subtract},
                                                   {"multiply", Multiply},
                                                   {"divide", Divide},
                                                   {"pow", Power},
                                                   {"elt_multiply", ElementMultiply},
                                                   {"elt_divide", ElementDivide},
                                                   {"minus", Negate},
                                                   {"transpose", Transpose}});
  const auto* found = std::ranges::find(operators, call.name, &Entry::first);
  const Function* function = call.callee.function;
  if (found == operators.end() || function == nullptr || function->origin == Function::Origin::User)
    return std::nullopt;
  return found->second;
}

struct Printer {
  Text operator()(const IntLiteral& node) const { return {std::to_string(node.value)}; }
  Text operator()(const RealLiteral& node) const {
    if (std::isinf(node.value)) return {"positive_infinity()"};
    const std::string digits = fmt::format("{}", node.value);
    return {digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits};
  }
  Text operator()(const StringLiteral& node) const { return {'"' + node.value + '"'}; }
  Text operator()(const Name& node) const { return {node.name}; }
  Text operator()(const Unary& node) const { return print_unary(node.op, *node.operand); }
  Text operator()(const Binary& node) const { return print_binary(node.op, *node.left, *node.right); }
  Text operator()(const Conditional& node) const {
    return {fmt::format("{} ? {} : {}", at_least(loosest + 1, *node.condition), to_source(*node.if_true),
                        to_source(*node.if_false)),
            loosest};
  }
  Text operator()(const Call& node) const {
    const std::span arguments(node.arguments);
    if (const auto op = operator_of(node)) {
      return arguments.size() == 1 ? print_unary(*op, arguments[0])
                                   : print_binary(*op, arguments[0], arguments[1]);
    }
    if (!node.conditional || arguments.size() < 2)
      return {fmt::format("{}({})", node.name, to_source(arguments))};
    return {fmt::format("{}({} | {})", node.name, to_source(arguments[0]), to_source(arguments.subspan(1)))};
  }
  Text operator()(const Indexed& node) const {
    const auto bound = [](const Box<Expression>& value) { return value ? at_least(tightest, *value) : ""; };
    std::vector<std::string> subscripts;
    subscripts.reserve(node.subscripts.size());
    for (const Subscript& each : node.subscripts) {
      subscripts.push_back(each.is_range ? bound(each.lower) + ":" + bound(each.upper)
                                         : to_source(*each.lower));
    }
    return {fmt::format("{}[{}]", to_operand(*node.base), fmt::join(subscripts, ", "))};
  }
  Text operator()(const TupleSlot& node) const {
    return {fmt::format("{}.{}", to_operand(*node.base), node.slot)};
  }
  Text operator()(const ArrayLiteral& node) const { return {"{" + to_source(node.elements) + "}"}; }
  Text operator()(const RowLiteral& node) const { return {"[" + to_source(node.elements) + "]"}; }
  Text operator()(const TupleLiteral& node) const {
    return {"(" + to_source(node.elements) + (node.elements.size() == 1 ? ",)" : ")")};
  }
  Text operator()(const TargetValue& /*node*/) const { return {"target()"}; }
  Text operator()(const AssignedValue& /*node*/) const { return {"(the left side)"}; }
  Text operator()(const Tabulation& /*node*/) const { return {"(a tabulation)"}; }
};

Text print(const Expression& expression) { return std::visit(Printer{}, expression.node); }

}  // namespace

std::string to_source(const Expression& expression) { return print(expression).text; }

std::string to_operand(const Expression& expression) { return at_least(tightest, expression); }

std::string to_source(std::span<const Expression> expressions) {
  std::string text;
  for (const Expression& expression : expressions) text += (text.empty() ? "" : ", ") + to_source(expression);
  return text;
}

std::string to_source(const SizedType& type) {
  std::string text = type.array_sizes.empty() ? "" : fmt::format("array[{}] ", to_source(type.array_sizes));
  if (type.is_complex)
    return text + (type.slots[0].sizes.empty() ? "complex" : "complex_" + to_source(type.slots[0]));
  std::vector<std::string> parts;
  if (type.base == BaseType::Tuple) {
    for (const SizedType& slot : type.slots) parts.push_back(to_source(slot));
    return fmt::format("{}tuple({})", text, fmt::join(parts, ", "));
  }
  const auto add = [&](std::string_view name, const Box<Expression>& value) {
    if (value)
      parts.push_back(fmt::format("{}={}", name, at_least(syntax::precedence(Operator::Add), *value)));
  };
  add("lower", type.lower);
  add("upper", type.upper);
  add("offset", type.offset);
  add("multiplier", type.multiplier);
  const Constraint named = parts.empty() ? type.constraint : Constraint::None;
  text += std::ranges::find_if(syntax::type_names, [&](const syntax::TypeName& each) {
            return each.base == type.base && each.constraint == named;
          })->name;
  if (!parts.empty()) text += fmt::format("<{}>", fmt::join(parts, ", "));
  return type.sizes.empty() ? text : fmt::format("{}[{}]", text, to_source(type.sizes));
}

}  // namespace jrjc::ast
