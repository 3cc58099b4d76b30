#include "compiler/audit/parts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/audit/distributions.h"
#include "compiler/syntax/print.h"
#include "compiler/syntax/walk.h"
#include "compiler/terms/symbolic.h"

namespace jrjc::audit {
namespace {

using ast::Expression;
using ast::Subscript;

bool is_single(const Subscript* subscript) {
  return subscript != nullptr && !subscript->is_range && subscript->lower->type.is_scalar();
}

std::string first_index(const Subscript* range) {
  return range != nullptr && range->lower ? ast::to_operand(*range->lower) : "1";
}

std::string last_index(const Subscript* range, const Expression& size) {
  return ast::to_operand(range != nullptr && range->upper ? *range->upper : size);
}

std::string product(const std::vector<std::string>& factors) {
  return factors.empty() ? "1" : fmt::format("{}", fmt::join(factors, " * "));
}

/// Statements that count, in the array `hits`, the elements that the prior takes.
std::string count_hits(const Prior& prior, const Probe& probe) {
  const auto sizes = dimensions(prior.part.parameter->type);
  std::string loops = to_source(prior.term->frames);
  std::string position = "0";
  for (std::size_t dimension = 0; dimension < sizes.size(); ++dimension) {
    const Subscript* subscript = prior.part.subscripts[dimension];
    std::string index = probe.name(fmt::format("index{}", dimension));
    if (is_single(subscript)) {
      index = ast::to_operand(*subscript->lower);
    } else if (subscript != nullptr && !subscript->is_range) {
      loops += fmt::format("for ({} in {}) ", index, ast::to_source(*subscript->lower));
    } else {
      loops += fmt::format("for ({} in {}:{}) ", index, first_index(subscript),
                           last_index(subscript, *sizes[dimension]));
    }
    position = fmt::format("({}) * {} + {} - 1", position, ast::to_operand(*sizes[dimension]), index);
  }
  return fmt::format("{}{}[{} + 1] += 1; ", loops, probe.name("hits"), position);
}

/// An index as a symbol plus a number.
std::pair<std::string, double> linear_form(const Expression& index) {
  if (const auto constant = constant_value(index)) return {"", *constant};
  const auto* binary = std::get_if<ast::Binary>(&index.node);
  const auto shift = binary == nullptr ? std::nullopt : constant_value(*binary->right);
  if (!shift || (binary->op != ast::Operator::Add && binary->op != ast::Operator::Subtract))
    return {canonical(index), 0};
  auto form = linear_form(*binary->left);
  form.second += binary->op == ast::Operator::Add ? *shift : -*shift;
  return form;
}

/// An absent index is the first.
bool is_less(const ast::Box<Expression>& a, const ast::Box<Expression>& b) {
  const auto form = [](const ast::Box<Expression>& index) {
    return index ? linear_form(*index) : std::pair<std::string, double>("", 1);
  };
  return form(a).first == form(b).first && form(a).second < form(b).second;
}

/// `is_aligned` says that the nth element of `read` matters only to the nth of the variate.
bool precedes(const Subscript* read, const Subscript* variate, bool is_aligned) {
  if (read == nullptr || variate == nullptr || (!variate->is_range && !is_single(variate))) return false;
  if (is_single(read)) return is_less(read->lower, variate->lower);
  if (!read->is_range) return false;
  return (read->upper && is_less(read->upper, variate->lower)) ||
         (is_aligned && variate->is_range && is_less(read->lower, variate->lower));
}

bool is_elementwise(const Expression& expression) {
  const ast::Call* call = library_call(expression);
  if (call == nullptr) return false;
  const bool is_scaling = (call->name == "multiply" || call->name == "divide") &&
                          std::ranges::any_of(call->arguments, &Type::is_scalar, &Expression::type);
  return is_scaling || call->callee.broadcast == ast::Broadcast::Elementwise || call->name == "add" ||
         call->name == "subtract" || call->name == "minus" || call->name.starts_with("elt_");
}

bool reads_only_earlier(const Expression& input, const Part& variate, std::size_t dimension, bool is_aligned,
                        const Dependencies& dependencies) {
  if (const auto read = as_part(input, dependencies); read && read->parameter == variate.parameter) {
    return precedes(read->subscripts[dimension], variate.subscripts[dimension],
                    is_aligned && rank(input.type) == 1);
  }
  if (std::holds_alternative<ast::Name>(input.node) || std::holds_alternative<ast::TargetValue>(input.node)) {
    return !dependencies.reach({&input}).parameters.contains(variate.parameter->name);
  }
  bool earlier = true;
  ast::for_each_child(input, [&](const Expression& child) {
    earlier = earlier && reads_only_earlier(child, variate, dimension, is_aligned && is_elementwise(input),
                                            dependencies);
  });
  return earlier;
}

}  // namespace

std::optional<Part> as_part(const Expression& expression, const Dependencies& dependencies,
                            decltype(&Dependencies::parameter) lookup) {
  if (const auto* name = std::get_if<ast::Name>(&expression.node)) {
    const ast::Declaration* parameter = (dependencies.*lookup)(name->name);
    if (parameter == nullptr) return std::nullopt;
    return Part{parameter, std::vector<const Subscript*>(dimensions(parameter->type).size())};
  }
  if (const ast::Call* call = library_call(expression)) {
    const bool rearranges = call->name == "to_vector" || call->name == "to_row_vector" ||
                            call->name == "to_array_1d" || call->name == "transpose";
    auto part = rearranges ? as_part(call->arguments.front(), dependencies, lookup) : std::nullopt;
    if (part) part->is_rearranged = true;
    return part;
  }
  const auto* indexed = std::get_if<ast::Indexed>(&expression.node);
  auto part = indexed == nullptr ? std::nullopt : as_part(*indexed->base, dependencies, lookup);
  if (!part || part->is_rearranged) return std::nullopt;
  auto free = part->subscripts.begin();
  for (const Subscript& subscript : indexed->subscripts) {
    free = std::find_if_not(free, part->subscripts.end(), is_single);
    if (*free != nullptr) return std::nullopt;
    *free++ = subscript.lower || subscript.upper ? &subscript : nullptr;
  }
  return part;
}

Expressions Prior::inputs() const {
  Expressions all;
  for (const Expression& argument : arguments()) all.push_back(&argument);
  if (term->lower) all.push_back(&*term->lower);
  if (term->upper) all.push_back(&*term->upper);
  return all;
}

std::string element_count(const ast::SizedType& type) {
  std::vector<std::string> factors;
  for (const Expression* size : dimensions(type)) factors.push_back(ast::to_operand(*size));
  return product(factors);
}

std::string element_count(const Part& part) {
  const auto sizes = dimensions(part.parameter->type);
  std::vector<std::string> factors;
  for (std::size_t dimension = 0; dimension < sizes.size(); ++dimension) {
    const Subscript* subscript = part.subscripts[dimension];
    if (subscript == nullptr) {
      factors.push_back(ast::to_operand(*sizes[dimension]));
    } else if (subscript->is_range) {
      factors.push_back(fmt::format("max(0, {} - {} + 1)", last_index(subscript, *sizes[dimension]),
                                    first_index(subscript)));
    } else if (!is_single(subscript)) {
      factors.push_back(fmt::format("size({})", ast::to_source(*subscript->lower)));
    }
  }
  return product(factors);
}

bool plainly_covers(const Prior& prior) {
  const auto sizes = dimensions(prior.part.parameter->type);
  Frames unused = prior.term->frames;
  for (std::size_t dimension = 0; dimension < sizes.size(); ++dimension) {
    const Subscript* subscript = prior.part.subscripts[dimension];
    if (subscript == nullptr) continue;
    const auto runs_over_all = [&](const auto& frame) {
      return frame->kind == Frame::Kind::Range && frame->variable == canonical(*subscript->lower) &&
             canonical(frame->values[0]) == "1" &&
             canonical(frame->values[1]) == canonical(*sizes[dimension]);
    };
    if (!is_single(subscript) || std::erase_if(unused, runs_over_all) != 1) return false;
  }
  return unused.empty();
}

Coverage count_coverage(const ast::Declaration& parameter, std::span<const Prior> priors, Probe& probe) {
  const std::string count = element_count(parameter.type);
  if (priors.empty()) return {probe.sum(count)};
  if (priors.size() == 1 && plainly_covers(priors.front())) return {};
  std::string statements = fmt::format("array[{0}] int {1} = rep_array(0, {0}); ", count, probe.name("hits"));
  for (const Prior& prior : priors) statements += count_hits(prior, probe);
  statements +=
      fmt::format("for ({0} in {1}) {2} += {0} ", probe.name("each"), probe.name("hits"), probe.name("sum"));
  return {probe.run(statements + "== 0;"), probe.run(statements + "> 1;")};
}

bool is_sequential(std::span<const Prior> priors, const Dependencies& dependencies) {
  const auto is_ordered_along = [&](std::size_t dimension) {
    return std::ranges::all_of(priors, [&](const Prior& prior) {
      const bool is_aligned =
          find_distribution(prior.term->value)->is_univariate && !prior.part.is_rearranged;
      return std::ranges::all_of(prior.inputs(), [&](const Expression* input) {
        return reads_only_earlier(*input, prior.part, dimension, is_aligned, dependencies);
      });
    });
  };
  for (std::size_t dimension = 0; dimension < priors.front().part.subscripts.size(); ++dimension) {
    if (is_ordered_along(dimension)) return true;
  }
  return false;
}

}  // namespace jrjc::audit
