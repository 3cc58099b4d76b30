#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "compiler/audit/plan.h"
#include "compiler/syntax/print.h"
#include "compiler/terms/symbolic.h"

namespace jrjc::audit {
namespace {

constexpr Amount infinite{std::numeric_limits<double>::infinity()};
constexpr Amount unknown{std::numeric_limits<double>::quiet_NaN()};

/// A statement that gives each innermost vector or matrix of the parameter the distribution.
std::string statement_for(const ast::Declaration& parameter, std::string_view distribution) {
  const ast::SizedType& type = parameter.type;
  std::string loops;
  std::string variate = parameter.name;
  const auto loop_over = [&](const ast::Expression& size) {
    const std::string index = fmt::format("i{}", std::ranges::count(variate, '[') + 1);
    loops += fmt::format("for ({} in 1:{}) ", index, ast::to_operand(size));
    variate += fmt::format("[{}]", index);
  };
  const bool is_vectorised = type.base == BaseType::Real && type.array_sizes.size() == 1;
  for (const ast::Expression& size :
       std::span(type.array_sizes).first(is_vectorised ? 0 : type.array_sizes.size()))
    loop_over(size);
  using enum ast::Constraint;
  if (type.base == BaseType::Matrix &&
      (type.constraint == None || type.constraint == Bounds || type.constraint == Affine)) {
    variate = fmt::format("to_vector({})", variate);
  }
  return fmt::format("{}{} ~ {};", loops, variate, distribution);
}

Flat improper(const ast::Declaration& parameter) {
  const ast::SizedType& type = parameter.type;
  std::string example = "normal(0, 1)";
  if (type.constraint == ast::Constraint::CovMatrix ||
      type.constraint == ast::Constraint::CholeskyFactorCov) {
    example = fmt::format("inv_wishart{}({} + 1, identity_matrix({}))",
                          type.constraint == ast::Constraint::CovMatrix ? "" : "_cholesky",
                          ast::to_source(type.sizes[0]), ast::to_source(type.sizes[0]));
  }
  return {infinite, statement_for(parameter, example)};
}

Flat interval(const Planner& planner, const ast::Declaration& parameter) {
  const ast::Expression& lower = *parameter.type.lower;
  const ast::Expression& upper = *parameter.type.upper;
  Flat flat{unknown};
  const auto from = constant_value(lower);
  const auto to = constant_value(upper);
  const auto is_evaluable = [&](const ast::Expression& bound) {
    return bound.type.is_scalar() && planner.dependencies.is_evaluable(bound, {});
  };
  if (from && to) {
    flat.log_volume = {std::log(*to - *from)};
  } else if (is_evaluable(lower) && is_evaluable(upper)) {
    flat.log_volume =
        planner.probe.sum(fmt::format("log({} - {})", ast::to_operand(upper), ast::to_operand(lower)));
  }
  return std::isinf(flat.log_volume.factor) ? improper(parameter) : flat;
}

}  // namespace

Flat plan_flat(const Planner& planner, const ast::Declaration& parameter, bool has_priors) {
  using enum ast::Constraint;
  const ast::SizedType& type = parameter.type;
  if (type.lower && type.upper) return interval(planner, parameter);
  if (type.constraint == None || type.constraint == Affine || type.constraint == Bounds)
    return improper(parameter);
  // The elements of any other type are tied to each other, so that one with no prior may still be confined.
  if (has_priors) return {unknown};

  const std::string size = ast::to_operand(type.sizes[type.constraint == RowStochastic ? 1 : 0]);
  const auto proper = [&](const std::string& log_volume) { return Flat{planner.probe.sum(log_volume)}; };
  switch (type.constraint) {
    case Simplex:
    case RowStochastic:
    case ColumnStochastic: return proper(fmt::format("-lgamma({0}) / {0}", size));
    case CorrMatrix:
      return proper(fmt::format("-lkj_corr_lpdf(identity_matrix({0}) | 1) / square({0})", size));
    case CholeskyFactorCorr: {
      // Row k + 1 ranges over the unit ball of k dimensions.
      const std::string halves = fmt::format("cumulative_sum(rep_vector(0.5, max(0, {} - 1)))", size);
      return proper(fmt::format("sum({0} * log(pi()) - lgamma({0} + 1)) / square({1})", halves, size));
    }
    // Stan gives its unconstrained coordinates the kernel of a standard normal, without the constant.
    case UnitVector: return {{std::log(2 * std::numbers::pi) / 2}};
    default: return improper(parameter);
  }
}

}  // namespace jrjc::audit
