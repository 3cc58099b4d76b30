#include "compiler/audit/distributions.h"

#include <algorithm>
#include <array>

#include "compiler/audit/symbolic.h"
#include "compiler/check/names.h"

namespace jrjc::audit {
namespace {

using enum ast::Constraint;

constexpr Distribution multivariate(std::string_view name, std::string_view arguments,
                                    ast::Constraint space) {
  return {.name = name, .arguments = arguments, .is_univariate = false, .space = space};
}

constexpr auto distributions = std::to_array<Distribution>({
    {"normal", "rp", '-', '-', 'a'},
    {"std_normal", "", '-', '-', '0'},
    {"student_t", "prp", '-', '-', 'b'},
    {"cauchy", "rp", '-', '-', 'a'},
    {"double_exponential", "rp", '-', '-', 'a'},
    {"logistic", "rp", '-', '-', 'a'},
    {"gumbel", "rp"},
    {"skew_normal", "rpr"},
    {"exp_mod_normal", "rpp"},
    {"skew_double_exponential", "rpu"},
    {"von_mises", "rp"},
    {"lognormal", "rp", '0'},
    {"exponential", "p", '0'},
    {"gamma", "pp", '0'},
    {"inv_gamma", "pp", '0'},
    {"chi_square", "p", '0'},
    {"inv_chi_square", "p", '0'},
    {"scaled_inv_chi_square", "pp", '0'},
    {"weibull", "pp", '0'},
    {"frechet", "pp", '0'},
    {"rayleigh", "p", '0'},
    {"loglogistic", "pp", '0'},
    {"pareto", "pp", 'a'},
    {"pareto_type_2", "rpp", 'a'},
    {"beta", "pp", '0', '1'},
    {"beta_proportion", "up", '0', '1'},
    {"uniform", "rr", 'a', 'b'},
    multivariate("multi_normal", "rm", None),
    multivariate("multi_normal_prec", "rm", None),
    multivariate("multi_normal_cholesky", "rm", None),
    multivariate("multi_student_t", "prm", None),
    multivariate("multi_student_t_cholesky", "prm", None),
    multivariate("multi_gp", "mp", None),
    multivariate("multi_gp_cholesky", "mp", None),
    multivariate("matrix_normal_prec", "rmm", None),
    multivariate("dirichlet", "p", Simplex),
    multivariate("lkj_corr", "p", CorrMatrix),
    multivariate("lkj_corr_cholesky", "p", CholeskyFactorCorr),
    multivariate("wishart", "pm", CovMatrix),
    multivariate("inv_wishart", "pm", CovMatrix),
    multivariate("wishart_cholesky", "pm", CholeskyFactorCov),
    multivariate("inv_wishart_cholesky", "pm", CholeskyFactorCov),
});

}  // namespace

const Distribution* find_distribution(const ast::Expression& call) {
  const ast::Call* node = library_call(call);
  if (node == nullptr || !check::is_conditional(node->name)) return nullptr;
  const auto* found = std::ranges::find(distributions, check::stem(node->name), &Distribution::name);
  return found == distributions.end() ? nullptr : found;
}

std::optional<ast::Expression> table_value(char letter, const ast::Call& call) {
  if (letter == '-') return std::nullopt;
  if (letter == 'a' || letter == 'b') return call.arguments[letter == 'a' ? 1 : 2];
  return ast::Expression{ast::IntLiteral{letter - '0'}, {}, {BaseType::Int}};
}

}  // namespace jrjc::audit
