#include "compiler/audit/ranges.h"

#include <algorithm>
#include <array>

#include "compiler/syntax/walk.h"
#include "compiler/terms/symbolic.h"

namespace jrjc::audit {
namespace {

using ast::Expression;
using ast::Operator;

constexpr Range positive{.lower = 0};
constexpr Range unit{0, 1};

constexpr auto positive_functions = std::to_array<std::string_view>(
    {"abs", "dot_self", "exp", "exp2", "hypot", "log1p_exp", "norm2", "sd", "square", "variance"});
constexpr auto unit_functions =
    std::to_array<std::string_view>({"Phi", "Phi_approx", "inv_cloglog", "inv_logit", "softmax"});
/// Positive where their first argument is.
constexpr auto sign_keeping_functions = std::to_array<std::string_view>(
    {"cbrt", "cumulative_sum", "inv", "inv_sqrt", "inv_square", "pow", "sqrt", "sum"});
/// Their elements are among their first argument's.
constexpr auto rearranging_functions = std::to_array<std::string_view>(
    {"col", "diagonal", "head", "rep_array", "rep_matrix", "rep_row_vector", "rep_vector", "row", "segment",
     "tail", "to_array_1d", "to_matrix", "to_row_vector", "to_vector", "transpose"});

Range intersect(const Range& a, const Range& b) {
  return {std::max(a.lower, b.lower), std::min(a.upper, b.upper)};
}

/// Infinite ends are not attained, so zero times one of them is zero.
double times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

Range combine(Operator op, const Range& a, const Range& b) {
  if (op == Operator::Add) return {a.lower + b.lower, a.upper + b.upper};
  if (op == Operator::Subtract) return {a.lower - b.upper, a.upper - b.lower};
  if (a.lower < 0 || b.lower < 0) return {};
  if (op == Operator::Multiply) return {times(a.lower, b.lower), times(a.upper, b.upper)};
  return op == Operator::Divide ? positive : Range{};
}

bool is_product(std::string_view name) {
  return name == "multiply" || name == "elt_multiply" || name == "divide" || name == "elt_divide";
}

}  // namespace

void Ranges::narrow(std::string_view parameter, const Range& range) {
  narrowed_[parameter] = intersect(narrowed_[parameter], range);
  computed_.clear();
}

Range Ranges::of_variable(std::string_view name) const {
  const ast::Declaration* declaration = dependencies_.parameter(name);
  if (declaration == nullptr) declaration = dependencies_.data(name);
  if (declaration == nullptr) return of_computed(name);
  using enum ast::Constraint;
  const ast::SizedType& type = declaration->type;
  Range range;
  if (type.constraint == PositiveOrdered) range = positive;
  if (type.constraint == Simplex || type.constraint == ColumnStochastic || type.constraint == RowStochastic)
    range = unit;
  // Following variables within bounds could take exponential time, so only the plainest are followed.
  const auto bound = [&](const Expression& value) {
    const auto constant = constant_value(value);
    if (constant) return Range{*constant, *constant};
    const auto* other = std::get_if<ast::Name>(&value.node);
    const ast::Declaration* earlier = other == nullptr ? nullptr : dependencies_.data(other->name);
    if (other != nullptr && earlier == nullptr) earlier = dependencies_.parameter(other->name);
    if (earlier == nullptr) return Range{};
    const auto end = [](const ast::Box<Expression>& each) {
      return each ? constant_value(*each) : std::nullopt;
    };
    return Range{end(earlier->type.lower).value_or(Range{}.lower),
                 end(earlier->type.upper).value_or(Range{}.upper)};
  };
  if (type.lower) range.lower = bound(*type.lower).lower;
  if (type.upper) range.upper = bound(*type.upper).upper;
  const auto found = narrowed_.find(name);
  return found == narrowed_.end() ? range : intersect(range, found->second);
}

Range Ranges::of_computed(std::string_view name) const {
  // A variable that is computed from itself finds no bounds here.
  const auto [entry, is_new] = computed_.try_emplace(std::string(name));
  const auto values = dependencies_.values_of(name);
  if (!is_new || values.empty()) return entry->second;
  Range hull = of(*values.front());
  for (const Expression* value : values.subspan(1)) {
    const Range range = of(*value);
    hull = {std::min(hull.lower, range.lower), std::max(hull.upper, range.upper)};
  }
  return entry->second = hull;
}

Range Ranges::of_call(const ast::Call& call) const {
  const auto is_among = [&](std::span<const std::string_view> names) {
    return std::ranges::find(names, call.name) != names.end();
  };
  if (is_among(positive_functions) || (call.name == "pow" && constant_value(call.arguments[1]) == 2.0))
    return positive;
  if (is_among(unit_functions)) return unit;
  if (is_among(rearranging_functions)) return of(call.arguments[0]);
  if (is_among(sign_keeping_functions)) return of(call.arguments[0]).lower >= 0 ? positive : Range{};
  if (call.name == "add" || call.name == "subtract") {
    return combine(call.name == "add" ? Operator::Add : Operator::Subtract, of(call.arguments[0]),
                   of(call.arguments[1]));
  }
  return is_product(call.name) ? combine(Operator::Divide, of(call.arguments[0]), of(call.arguments[1]))
                               : Range{};
}

Range Ranges::of(const Expression& expression) const {
  if (const auto* binary = std::get_if<ast::Binary>(&expression.node)) {
    const Range range = combine(binary->op, of(*binary->left), of(*binary->right));
    const auto constant = binary->op == Operator::Divide ? constant_value(expression) : std::nullopt;
    return constant ? Range{*constant, *constant} : range;
  }
  if (const auto constant = constant_value(expression)) return {*constant, *constant};
  if (const auto* name = std::get_if<ast::Name>(&expression.node)) return of_variable(variable_of(*name));
  if (const auto* indexed = std::get_if<ast::Indexed>(&expression.node)) return of(*indexed->base);
  if (const auto* choice = std::get_if<ast::Conditional>(&expression.node)) {
    const Range first = of(*choice->if_true);
    const Range second = of(*choice->if_false);
    return {std::min(first.lower, second.lower), std::max(first.upper, second.upper)};
  }
  const ast::Call* call = library_call(expression);
  return call == nullptr ? Range{} : of_call(*call);
}

bool Ranges::is_ordered(const Expression& a, const Expression& b) const {
  return canonical(a) == canonical(b) || of(a).upper <= of(b).lower;
}

bool Ranges::has_fixed_sign(const Expression& expression) const {
  if (of(expression).lower >= 0 || !dependencies_.has_parameters(expression)) return true;
  const auto* binary = std::get_if<ast::Binary>(&expression.node);
  const ast::Call* call = library_call(expression);
  bool fixed =
      binary != nullptr
          ? binary->op == Operator::Multiply || binary->op == Operator::Divide
          : call != nullptr && (call->name == "sqrt" || call->name.starts_with("elt_") ||
                                (is_product(call->name) &&
                                 std::ranges::any_of(call->arguments, &Type::is_scalar, &Expression::type)));
  ast::for_each_child(expression,
                      [&](const Expression& operand) { fixed = fixed && has_fixed_sign(operand); });
  return fixed;
}

bool Ranges::is_always_valid(const Expression& argument, char letter) const {
  if (letter == 'p') return has_fixed_sign(argument);
  if (letter != 'u' || !dependencies_.has_parameters(argument)) return true;
  const Range range = of(argument);
  return range.lower >= 0 && range.upper <= 1;
}

}  // namespace jrjc::audit
