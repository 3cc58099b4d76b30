#include "compiler/structure/function_shapes.h"

#include <algorithm>
#include <initializer_list>

namespace jrjc::structure {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_among(std::string_view name, Names names) { return std::ranges::count(names, name) > 0; }

bool starts_with_any(std::string_view name, Names prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool is_density(std::string_view name) {
  return std::ranges::any_of(Names{"_lpdf", "_lupdf", "_lpmf", "_lupmf"},
                             [&](std::string_view suffix) { return name.ends_with(suffix); });
}

}  // namespace

FunctionShape function_shape(std::string_view name) {
  using enum FunctionShape;
  if (is_among(name, {"sin", "cos", "tan", "fmod", "gp_periodic_cov", "bessel_first_kind", "polar"}))
    return Periodic;
  if (starts_with_any(name, {"ode_", "integrate_", "dae", "solve_", "algebra_solver", "laplace_"}))
    return Solver;
  if (is_among(name, {"log_sum_exp", "log_mix", "min", "max", "fmin", "fmax", "fdim", "step", "int_step",
                      "floor", "ceil", "round", "trunc", "rank"}) ||
      starts_with_any(name, {"hmm_", "gp_", "sort_", "logical_", "von_mises", "skew_"}))
    return Switching;
  if (is_density(name) || name.ends_with("cdf")) return Probability;
  if (is_among(name, {"add", "subtract", "minus", "transpose", "sum", "mean", "cumulative_sum", "head",
                      "tail", "segment", "col", "row", "block", "sub_col", "sub_row", "reverse", "diagonal",
                      "diag_matrix", "add_diag"}) ||
      starts_with_any(name, {"rep_", "append_", "to_"}))
    return Linear;
  if (is_among(name, {"multiply", "elt_multiply", "diag_pre_multiply", "diag_post_multiply",
                      "csr_matrix_times_vector"}) ||
      name.ends_with("dot_product"))
    return Product;
  if (is_among(name, {"exp", "exp2", "sqrt", "inv_sqrt", "inv_logit", "inv_cloglog", "Phi", "Phi_approx",
                      "softmax", "log1p_exp", "erfc"}))
    return Positive;
  if (starts_with_any(name, {"log"}) || is_among(name, {"expm1", "inv_Phi", "erf", "atan", "asinh", "atanh"}))
    return Monotone;
  return Folding;
}

DistributionShape distribution_shape(std::string_view name) {
  const std::string_view family = name.substr(0, name.rfind('_'));
  const bool is_regression = family.ends_with("_glm");
  DistributionShape shape;
  shape.is_heavy_tailed = family == "cauchy" || family.find("student_t") != std::string_view::npos;
  if (family.find("student_t") != std::string_view::npos || family.starts_with("binomial"))
    ++shape.first_location;
  shape.end = shape.first_location + (is_regression ? 3 : 1);
  shape.is_log_concave =
      is_density(name) &&
      (is_among(family, {"normal", "std_normal", "logistic", "double_exponential", "normal_id_glm"}) ||
       starts_with_any(family, {"multi_normal", "bernoulli_logit", "binomial_logit", "categorical_logit",
                                "multinomial_logit", "poisson_log", "neg_binomial_2_log"}));
  return shape;
}

}  // namespace jrjc::structure
