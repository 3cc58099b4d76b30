#include "compiler/check/laplace_names.h"

#include <algorithm>

#include "compiler/check/names.h"

namespace jrjc::check {
namespace {

std::vector<LaplaceName> list_names() {
  std::vector<LaplaceName> names;
  for (const bool draws : {true, false}) {
    for (const bool has_options : {false, true}) {
      for (const std::string_view family : {"", "bernoulli_logit", "neg_binomial_2_log", "poisson_log"}) {
        std::string text = draws ? "laplace_latent" : "laplace_marginal";
        if (has_options) text += "_tol";
        if (!family.empty()) text.append("_").append(family);
        text += draws ? "_rng" : family.empty() ? "" : "_lpmf";
        names.push_back({text, draws, has_options, family});
      }
    }
  }
  return names;
}

}  // namespace

const std::vector<LaplaceName>& laplace_names() {
  // Never destroyed, since a host's thread may be compiling while its process exits.
  static const auto* const names = new std::vector(list_names());
  return *names;
}

std::optional<LaplaceName> parse_laplace_name(std::string_view name) {
  if (!name.starts_with("laplace_")) return std::nullopt;
  const auto found = std::ranges::find(laplace_names(), normalized(name), &LaplaceName::text);
  if (found == laplace_names().end()) return std::nullopt;
  return *found;
}

}  // namespace jrjc::check
