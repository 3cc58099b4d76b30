#include "runtime/priors/screening.h"

#include <algorithm>
#include <cmath>

namespace jrjc::priors {
namespace {

struct ScreeningSettings {
  /// The trapezoid rule in `t`, where an observation moves by `sinh(t)` times `finest` of its spread. It has
  /// six digits for a smooth density of any width between that and hundreds of spreads.
  double finest = 1e-4;
  double step = 0.25;
  int nodes_to_a_side = 64;
  /// From each end of the ranking.
  std::size_t suspects = 2;
  /// If the median is further from the typical log mass, the rule has failed and its ranking is noise.
  double largest_bias = 0.1;
};
constexpr ScreeningSettings settings;
constexpr std::size_t nobody = ~std::size_t{0};

struct Node {
  double value = 0;
  double log_weight = -infinity;
};

Node node_of(const VariedVariable& variable, const Support& support, double observed, int number) {
  const Span& span = support.span;
  if (support.is_discrete)
    return span.contains(observed + number) ? Node{observed + number, 0} : Node{observed};
  const double shift = settings.finest * std::sinh(settings.step * number);
  const double weight = settings.finest * std::cosh(settings.step * number) * settings.step;
  const bool has_lower = std::isfinite(span.lower);
  const bool has_upper = std::isfinite(span.upper);
  if (!has_lower && !has_upper)
    return {observed + shift * variable.spread, std::log(weight * variable.spread)};
  // The last node is spent on an atom at zero.
  if (variable.has_zero && number == settings.nodes_to_a_side) return {0, 0};
  const double least_gap = settings.finest * variable.spread;
  const double below = has_lower ? std::max(observed - span.lower, least_gap) : 1;
  const double above = has_upper ? std::max(span.upper - observed, least_gap) : 1;
  const double odds = below / above * std::exp(shift);
  if (!has_upper) return {span.lower + odds, std::log(weight * odds)};
  if (!has_lower) return {span.upper - 1 / odds, std::log(weight / odds)};
  const double gap = (span.upper - span.lower) * odds / (1 + odds);
  return {span.lower + gap, std::log(weight * gap / (1 + odds))};
}

/// The observation of each term. One evaluation moves those whose number has some bit, and one the rest.
std::vector<std::size_t> find_owners(VariedLikelihood& likelihood, std::size_t guess) {
  const std::span<const double> observed = likelihood.observed();
  const std::span<const double> before = likelihood.terms();
  std::vector<std::size_t> owners(before.size(), nobody);
  std::vector<double> values(observed.size());
  for (std::size_t bit = 1; bit < observed.size(); bit *= 2) {
    std::vector<bool> has_moved(before.size());
    for (const std::size_t side : {std::size_t{0}, bit}) {
      for (std::size_t i = 0; i < observed.size(); ++i) {
        const VariedVariable& variable = likelihood.variable_of(i);
        const int down = observed[i] > variable.range.lower ? -1 : 1;
        values[i] = (i & bit) == side ? node_of(variable, variable.support(guess), observed[i], down).value
                                      : observed[i];
      }
      const auto after = likelihood.terms_at(values);
      if (!after || after->size() != before.size()) return {};
      for (std::size_t term = 0; term < before.size(); ++term) {
        if ((*after)[term] == before[term]) continue;
        if (has_moved[term]) return {};
        has_moved[term] = true;
        owners[term] = (owners[term] == nobody ? 0 : owners[term]) | side;
      }
    }
  }
  return owners;
}

}  // namespace

std::vector<Suspect> find_suspects(VariedLikelihood& likelihood, std::size_t guess, double typical) {
  const std::span<const double> observed = likelihood.observed();
  const std::vector<std::size_t> owners = find_owners(likelihood, guess);
  std::vector<std::vector<std::size_t>> terms(observed.size());
  for (std::size_t term = 0; term < owners.size(); ++term) {
    if (owners[term] < terms.size()) terms[owners[term]].push_back(term);
  }
  std::vector<double> masses(observed.size(), -infinity);
  std::vector<double> values(observed.size());
  std::vector<double> log_weights(observed.size());
  for (int number = -settings.nodes_to_a_side; number <= settings.nodes_to_a_side && !owners.empty();
       ++number) {
    for (std::size_t i = 0; i < observed.size(); ++i) {
      const VariedVariable& variable = likelihood.variable_of(i);
      const Node node = node_of(variable, variable.support(guess), observed[i], number);
      values[i] = node.value;
      log_weights[i] = node.log_weight + likelihood.log_omitted(i, variable.support(guess), node.value);
    }
    if (std::ranges::count(log_weights, -infinity) == std::ssize(observed)) continue;
    const auto after = likelihood.terms_at(values);
    for (std::size_t i = 0; after && after->size() == owners.size() && i < observed.size(); ++i) {
      double part = log_weights[i];
      for (const std::size_t term : terms[i]) part += (*after)[term];
      if (std::isfinite(part) && !terms[i].empty()) masses[i] = log_add(masses[i], part);
    }
  }
  std::vector<std::size_t> ranking;
  for (std::size_t i = 0; i < observed.size(); ++i) {
    if (std::isfinite(masses[i])) ranking.push_back(i);
  }
  std::ranges::stable_sort(ranking, {}, [&](std::size_t i) { return masses[i]; });
  if (ranking.empty() || std::abs(masses[ranking[ranking.size() / 2]] - typical) > settings.largest_bias)
    return {};
  std::vector<Suspect> suspects;
  for (std::size_t place = 0; place < ranking.size(); ++place) {
    if (std::min(place, ranking.size() - 1 - place) < settings.suspects)
      suspects.push_back({ranking[place], terms[ranking[place]]});
  }
  return suspects;
}

}  // namespace jrjc::priors
