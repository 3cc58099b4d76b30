#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jrjc::check {

/// What the name of an embedded Laplace function says.
struct LaplaceName {
  std::string text;
  /// It draws the latent variables, and does not integrate over them.
  bool draws = false;
  bool has_options = false;
  /// Such as `poisson_log`. Empty if the user gives the likelihood.
  std::string_view family;

  /// How many arguments stand before the size of the Hessian's blocks.
  [[nodiscard]] std::size_t likelihood_arguments() const {
    return family.empty() ? 2 : family == "neg_binomial_2_log" ? 4 : 3;
  }
};

const std::vector<LaplaceName>& laplace_names();

/// Empty for any other name.
std::optional<LaplaceName> parse_laplace_name(std::string_view name);

}  // namespace jrjc::check
