#include "compiler/terms/addends.h"

#include "compiler/terms/symbolic.h"

namespace jrjc {
namespace {

using ast::Expression;
using ast::Operator;

/// The operand of a product that merely weights the other.
const Expression* weight_of(const ast::Binary& product, const Dependencies& dependencies) {
  if (product.op != Operator::Multiply) return nullptr;
  const auto is_plain = [&](const Expression& operand) {
    const Reach reach = dependencies.reach({&operand});
    return reach.parameters.empty() && reach.probabilities.empty();
  };
  const bool left_is_plain = is_plain(*product.left);
  if (left_is_plain == is_plain(*product.right)) return nullptr;
  return left_is_plain ? &*product.left : &*product.right;
}

/// Signs and numbers go to the scale, so that `-N * term` is seen to subtract.
void add_factor(const Expression& factor, Addend& addend) {
  const auto* unary = std::get_if<ast::Unary>(&factor.node);
  const auto* binary = std::get_if<ast::Binary>(&factor.node);
  if (const auto constant = constant_value(factor)) {
    addend.scale *= *constant;
  } else if (unary != nullptr && unary->op == Operator::Negate) {
    addend.scale = -addend.scale;
    add_factor(*unary->operand, addend);
  } else if (binary != nullptr && binary->op == Operator::Multiply) {
    add_factor(*binary->left, addend);
    add_factor(*binary->right, addend);
  } else {
    addend.factors.push_back(&factor);
  }
}

}  // namespace

Expression Addend::weigh(Expression other, const trees::Maker& make) const {
  for (const Expression* factor : factors) other = make.binary(Operator::Multiply, *factor, std::move(other));
  return scale == 1 ? other : make.binary(Operator::Multiply, make.real(scale), std::move(other));
}

std::vector<Addend> split_addends(const Expression& sum, const Dependencies& dependencies) {
  std::vector<Addend> addends;
  std::vector<Addend> pending{{&sum}};
  while (!pending.empty()) {
    const Addend outer = std::move(pending.back());
    pending.pop_back();
    const auto push = [&](const Expression& part, double scale) -> Addend& {
      return pending.emplace_back(Addend{&part, outer.scale * scale, outer.factors});
    };
    const auto* unary = std::get_if<ast::Unary>(&outer.value->node);
    const auto* binary = std::get_if<ast::Binary>(&outer.value->node);
    if (unary != nullptr && unary->op == Operator::Negate) {
      push(*unary->operand, -1);
    } else if (binary != nullptr && (binary->op == Operator::Add || binary->op == Operator::Subtract)) {
      push(*binary->right, binary->op == Operator::Add ? 1 : -1);
      push(*binary->left, 1);
    } else if (const Expression* factor = binary == nullptr ? nullptr : weight_of(*binary, dependencies)) {
      add_factor(*factor, push(factor == &*binary->left ? *binary->right : *binary->left, 1));
    } else if (constant_value(*outer.value) != 0.0) {
      addends.push_back(outer);
    }
  }
  return addends;
}

}  // namespace jrjc
