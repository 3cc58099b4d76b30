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
