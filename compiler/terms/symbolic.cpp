#include "compiler/terms/symbolic.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "compiler/check/names.h"
#include "compiler/syntax/print.h"

namespace jrjc {
namespace {

std::optional<double> binary_value(const ast::Binary& node, const Type& type) {
  const auto left = constant_value(*node.left);
  const auto right = left ? constant_value(*node.right) : std::nullopt;
  if (!left || !right) return std::nullopt;
  switch (node.op) {
    case ast::Operator::Add: return *left + *right;
    case ast::Operator::Subtract: return *left - *right;
    case ast::Operator::Multiply: return *left * *right;
    case ast::Operator::Divide: return is_discrete(type) ? std::trunc(*left / *right) : *left / *right;
    default: return std::nullopt;
  }
}

std::optional<double> call_value(const ast::Call& call) {
  if (call.name == "pi") return std::numbers::pi;
  if (call.name == "positive_infinity") return std::numeric_limits<double>::infinity();
  if (call.name == "negative_infinity") return -std::numeric_limits<double>::infinity();
  if (call.name == "log2" && call.arguments.empty()) return std::numbers::ln2;
  if (call.name != "log" && call.name != "lgamma") return std::nullopt;
  const auto argument = constant_value(call.arguments.front());
  if (!argument) return std::nullopt;
  const double value = std::log(call.name == "log" ? *argument : std::tgamma(*argument));
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string_view variable_of(const ast::Name& name) {
  return std::string_view(name.name).substr(0, name.name.find('#'));
}

std::string without_versions(std::string_view text) {
  std::string result;
  bool in_version = false;
  for (const char character : text) {
    in_version = character == '#' || (in_version && character >= '0' && character <= '9');
    if (!in_version) result += character;
  }
  return result;
}

const ast::Call* library_call(const ast::Expression& expression) {
  const auto* call = std::get_if<ast::Call>(&expression.node);
  const ast::Function* function = call == nullptr ? nullptr : call->callee.function;
  return function != nullptr && function->origin != ast::Function::Origin::User ? call : nullptr;
}

bool is_size_call(const ast::Expression& expression) {
  const ast::Call* call = library_call(expression);
  return call != nullptr && (call->name == "size" || call->name == "num_elements" || call->name == "rows" ||
                             call->name == "cols" || call->name == "dims");
}

bool is_cumulative(std::string_view name) { return name.ends_with("_lcdf") || name.ends_with("_lccdf"); }

bool is_statistic(const ast::Expression& expression) {
  const ast::Call* call = library_call(expression);
  return call != nullptr && (call->name == "mean" || call->name == "sd" || call->name == "variance" ||
                             call->name == "quantile" ||
                             ((call->name == "max" || call->name == "min") && call->arguments.size() == 1));
}

std::optional<Interval> as_interval(const ast::Expression& value) {
  const auto* call = std::get_if<ast::Call>(&value.node);
  if (call == nullptr || call->arguments.empty()) return std::nullopt;
  const ast::Expression* point = &call->arguments.front();
  if (call->name.ends_with("_lccdf")) return Interval{&value, point, nullptr};
  if (call->name.ends_with("_lcdf")) return Interval{&value, nullptr, point};
  if (call->name != "log_diff_exp" || library_call(value) == nullptr) return std::nullopt;
  const auto* larger = std::get_if<ast::Call>(&call->arguments[0].node);
  const auto* smaller = std::get_if<ast::Call>(&call->arguments[1].node);
  if (larger == nullptr || smaller == nullptr || larger->name != smaller->name ||
      !is_cumulative(larger->name) || canonical_distribution(*larger) != canonical_distribution(*smaller) ||
      larger->callee.broadcast != ast::Broadcast::None) {
    return std::nullopt;
  }
  if (larger->name.ends_with("_lccdf")) std::swap(larger, smaller);
  return Interval{point, &smaller->arguments.front(), &larger->arguments.front()};
}

std::optional<double> constant_value(const ast::Expression& expression) {
  if (const auto* integer = std::get_if<ast::IntLiteral>(&expression.node))
    return static_cast<double>(integer->value);
  if (const auto* real = std::get_if<ast::RealLiteral>(&expression.node)) return real->value;
  if (const auto* binary = std::get_if<ast::Binary>(&expression.node))
    return binary_value(*binary, expression.type);
  if (const ast::Call* call = library_call(expression)) return call_value(*call);
  const auto* unary = std::get_if<ast::Unary>(&expression.node);
  if (unary == nullptr || unary->op != ast::Operator::Negate) return std::nullopt;
  const auto operand = constant_value(*unary->operand);
  return operand ? std::optional(0 - *operand) : std::nullopt;
}

std::string canonical(const ast::Expression& expression) {
  const auto value = constant_value(expression);
  return value ? fmt::format("{}", *value) : ast::to_source(expression);
}

std::string canonical_distribution(const ast::Call& call) {
  if (check::stem(call.name) == "std_normal") return "normal 0 1";
  std::string text(check::stem(call.name));
  for (const ast::Expression& argument : std::span(call.arguments).subspan(1))
    text += " " + canonical(argument);
  return text;
}

std::vector<const ast::Expression*> dimensions(const ast::SizedType& type) {
  std::vector<const ast::Expression*> sizes;
  sizes.reserve(type.array_sizes.size() + 2);
  for (const ast::Expression& size : type.array_sizes) sizes.push_back(&size);
  for (const ast::Expression& size : type.sizes) sizes.push_back(&size);
  if (type.base == BaseType::Matrix && type.sizes.size() == 1) sizes.push_back(sizes.back());
  return sizes;
}

std::vector<const ast::Expression*> limits_of(const ast::SizedType& type) {
  if (!type.lower && !type.upper) return {};
  std::vector<const ast::Expression*> limits = dimensions(type);
  if (type.lower) limits.push_back(&*type.lower);
  if (type.upper) limits.push_back(&*type.upper);
  return limits;
}

}  // namespace jrjc
