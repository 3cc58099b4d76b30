#include "compiler/check/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

namespace jrjc::check {
namespace {

using Entry = std::pair<std::string_view, std::string_view>;

constexpr auto removed = std::to_array<Entry>({
    {"binomial_coefficient_log", "lchoose"},
    {"cov_exp_quad", "gp_exp_quad_cov"},
    {"fabs", "abs"},
    {"get_lp", "target()"},
    {"if_else", "condition ? a : b"},
    {"increment_log_prob", "target += ...;"},
    {"multiply_log", "lmultiply"},
});

/// By the start of the name.
constexpr auto unsupported = std::to_array<Entry>({
    {"algebra_solver", "algebraic solvers are"},
    {"complex_schur_decompose", "complex numbers are"},
    {"conj", "complex numbers are"},
    {"dae", "differential-algebraic solvers are"},
    {"eigendecompose", "nonsymmetric eigendecompositions are"},
    {"eigenvalues", "nonsymmetric eigendecompositions are"},
    {"eigenvectors", "nonsymmetric eigendecompositions are"},
    {"fft", "Fourier transforms are"},
    {"fft2", "Fourier transforms are"},
    {"gaussian_dlm_obs", "the Gaussian dynamic linear model is"},
    {"generate_laplace_options", "the embedded Laplace approximation is"},
    {"get_imag", "complex numbers are"},
    {"get_real", "complex numbers are"},
    {"arg", "complex numbers are"},
    {"norm", "complex numbers are"},
    {"polar", "complex numbers are"},
    {"proj", "complex numbers are"},
    {"hypergeometric_1F0", "hypergeometric functions are"},
    {"hypergeometric_2F1", "hypergeometric functions are"},
    {"hypergeometric_3F2", "hypergeometric functions are"},
    {"hypergeometric_pFq", "hypergeometric functions are"},
    {"integrate_1d", "numerical integration is"},
    {"inv_fft", "Fourier transforms are"},
    {"inv_fft2", "Fourier transforms are"},
    {"laplace_latent", "the embedded Laplace approximation is"},
    {"laplace_marginal", "the embedded Laplace approximation is"},
    {"map_rect", "mapping over shards, for which there is 'reduce_sum', is"},
    {"ode_adjoint_tol_ctl", "the adjoint ODE solver is"},
    {"solve_newton", "algebraic solvers are"},
    {"solve_powell", "algebraic solvers are"},
    {"to_complex", "complex numbers are"},
    {"wiener", "the Wiener distribution is"},
});

/// Levenshtein's, ignoring case and counting a swap of neighbours as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = std::tolower(a[i - 1]) == std::tolower(b[j - 1]) ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

bool is_density(std::string_view name) { return name.ends_with("_lpdf") || name.ends_with("_lpmf"); }

bool is_unnormalized(std::string_view name) { return name.ends_with("_lupdf") || name.ends_with("_lupmf"); }

bool is_conditional(std::string_view name) {
  return is_density(name) || is_unnormalized(name) || name.ends_with("_cdf") || name.ends_with("_lcdf") ||
         name.ends_with("_lccdf");
}

std::string normalized(std::string_view name) {
  std::string result(name);
  if (is_unnormalized(name)) result.erase(stem(name).size() + 2, 1);
  return result;
}

std::string_view stem(std::string_view name) { return name.substr(0, name.rfind('_')); }

std::string explain_missing_function(std::string_view name) {
  if (const auto* found = std::ranges::find(removed, name, &Entry::first); found != removed.end()) {
    return fmt::format("'{}' was removed from Stan; write '{}'", name, found->second);
  }
  if (name.ends_with("_cdf_log") || name.ends_with("_ccdf_log")) {
    return fmt::format("'{}' was removed from Stan; write '{}_{}(y | ...)'", name, stem(stem(name)),
                       name.ends_with("_cdf_log") ? "lcdf" : "lccdf");
  }
  for (const auto& [start, subject] : unsupported) {
    // A longer name counts only where it cannot be a slip for a supported one, as `eigenvalues_sim` is.
    const bool has_variants =
        start.find('_') != std::string_view::npos || start == "dae" || start == "wiener";
    if (name == start || (has_variants && name.starts_with(start) && name[start.size()] == '_')) {
      return fmt::format("cannot call '{}': {} not supported", name, subject);
    }
  }
  return {};
}

std::string suggest(std::string_view name, std::span<const std::string_view> known) {
  constexpr std::size_t longest_typed_name = 100;
  if (name.size() > longest_typed_name) return {};
  std::size_t limit = std::min<std::size_t>((name.size() + 1) / 3, 3) + 1;
  std::string_view nearest;
  for (const std::string_view candidate : known) {
    if (candidate.size() >= name.size() + limit || name.size() >= candidate.size() + limit) continue;
    if (const std::size_t distance = edit_distance(name, candidate); distance < limit) {
      limit = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest);
}

}  // namespace jrjc::check
