// In a large data set most observations barely move the posterior. Their weights are nearly constant and have
// no tail to smooth, so their first two moments over a few draws settle them. Only the rest take all the
// draws.

#include "runtime/loo/importance.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "jrjc/error.h"
#include "runtime/diagnostics/summary.h"
#include "support/threads.h"

namespace jrjc::loo {
namespace {

constexpr struct ImportanceSettings {
  /// Up to this many terms in all, which take about a second, every observation gets every draw.
  std::size_t most_unscreened_terms = 20'000'000;
  /// Enough for a tail of 20 and a variance to 15%, for each of thousands of observations whose errors
  /// average out.
  std::size_t screening_draws = 100;
  /// Of a log likelihood that needs no more. The next term of its expansion is then under a tenth of the
  /// last.
  double negligible_variance = 0.01;
  /// In numbers: the terms that are held between two steps, and the tails that are held in one pass.
  std::size_t batch_terms = 1 << 20, tail_terms = 1 << 23;
} settings;

using Positions = std::vector<std::size_t>;

Positions up_to(std::size_t count) {
  Positions all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// Gives `add` the position among `rows` and the term of each of them at each of `chosen` in turn. Different
/// rows may come on different threads. Returns the total of all terms at each draw.
template <class Add>
std::vector<double> sweep(const PosteriorDraws& draws, const Positions& chosen, const Positions& rows,
                          std::span<Likelihood> likelihoods, const Add& add) {
  const std::size_t threads = likelihoods.size();
  const std::size_t batch = std::min(chosen.size(), std::max(threads, settings.batch_terms / rows.size()));
  std::vector<double> terms(batch * rows.size());
  std::vector<double> totals(chosen.size());
  for (std::size_t first = 0; first < chosen.size(); first += batch) {
    const std::size_t count = std::min(batch, chosen.size() - first);
    in_parallel(threads, threads, [&](std::size_t thread) {
      for (std::size_t i = thread; i < count; i += threads) {
        const std::span<const double> all = likelihoods[thread].all(draws.point(chosen[first + i]));
        if (!std::isfinite(totals[first + i] = std::reduce(all.begin(), all.end()))) {
          const auto bad = std::ranges::find_if(all, [](double term) { return !std::isfinite(term); });
          throw InputError(fmt::format("the log likelihood of observation {} is not finite at some draw",
                                       bad - all.begin() + 1));
        }
        for (std::size_t row = 0; row < rows.size(); ++row) terms[i * rows.size() + row] = all[rows[row]];
      }
    });
    in_parallel(threads, threads, [&](std::size_t thread) {
      for (std::size_t row = rows.size() * thread / threads; row < rows.size() * (thread + 1) / threads;
           ++row) {
        for (std::size_t i = 0; i < count; ++i) add(row, terms[i * rows.size() + row]);
      }
    });
  }
  return totals;
}

std::vector<double> smooth(const PosteriorDraws& draws, const Positions& chosen, const Positions& rows,
                           std::span<Likelihood> likelihoods, std::vector<LeftOut>& results) {
  const std::size_t at_once = settings.tail_terms / pareto_tail_length(chosen.size());
  std::vector<double> totals;
  for (std::size_t first = 0; first < rows.size(); first += at_once) {
    const auto part = std::span(rows).subspan(first, std::min(at_once, rows.size() - first));
    std::vector<Psis> tails;
    while (tails.size() < part.size()) tails.emplace_back(chosen.size());
    totals = sweep(draws, chosen, {part.begin(), part.end()}, likelihoods,
                   [&](std::size_t row, double term) { tails[row].add(term); });
    in_parallel(part.size(), likelihoods.size(),
                [&](std::size_t row) { results[part[row]] = std::move(tails[row]).finish(); });
  }
  return totals;
}

/// One draw from the middle of each stratum of the log density. The sums over observations of the means and
/// of the variances depend on little else, so they come out as they would from all draws.
Positions stratified(const PosteriorDraws& draws) {
  Positions sorted = up_to(draws.size());
  std::ranges::stable_sort(
      sorted, {}, [&](std::size_t draw) { return std::fmax(draws.log_densities()[draw], -HUGE_VAL); });
  Positions chosen;
  for (std::size_t i = 0; i < settings.screening_draws; ++i)
    chosen.push_back(sorted[(2 * i + 1) * sorted.size() / (2 * settings.screening_draws)]);
  return chosen;
}

struct Moments {
  double origin = not_defined;
  double sum = 0;
  double squares = 0;
};

/// Settles what it can, and returns the other observations.
Positions screen(const PosteriorDraws& draws, std::span<Likelihood> likelihoods,
                 std::vector<LeftOut>& results) {
  const Positions chosen = stratified(draws);
  std::vector<Moments> moments(results.size());
  sweep(draws, chosen, up_to(results.size()), likelihoods, [&](std::size_t row, double term) {
    Moments& own = moments[row];
    if (std::isnan(own.origin)) own.origin = term;
    own.sum += term - own.origin;
    own.squares += (term - own.origin) * (term - own.origin);
  });
  const auto count = static_cast<double>(chosen.size());
  Positions unsettled;
  std::size_t widest = 0;
  for (std::size_t row = 0; row < results.size(); ++row) {
    const double mean = moments[row].sum / count;
    const double variance = std::max(0.0, moments[row].squares - count * mean * mean) / (count - 1);
    results[row] = {moments[row].origin + mean - variance / 2, moments[row].origin + mean + variance / 2,
                    variance / count};
    if (variance > settings.negligible_variance) unsettled.push_back(row);
    if (results[row].variance > results[widest].variance) widest = row;
  }
  if (!unsettled.empty()) return unsettled;
  // The observation whose weights vary most stands for all in the Pareto diagnostic.
  smooth(draws, chosen, {widest}, likelihoods, results);
  return results[widest].pareto_k > pareto_k_threshold(chosen.size()) ? Positions{widest} : Positions();
}

double mcse_of_mean(std::span<const double> series) {
  return std::fmax(summarize(std::array{series}).mcse, 0);
}

}  // namespace

Importance leave_out_by_importance(const PosteriorDraws& draws, std::span<Likelihood> likelihoods) {
  Importance found{std::vector<LeftOut>(likelihoods.front().observations())};
  const bool screens = draws.size() > 2 * settings.screening_draws &&
                       draws.size() * found.observations.size() > settings.most_unscreened_terms;
  const Positions rows =
      screens ? screen(draws, likelihoods, found.observations) : up_to(found.observations.size());
  const std::vector<double> totals =
      smooth(draws, up_to(draws.size()), rows, likelihoods, found.observations);
  found.shared_mcse = mcse_of_mean(totals.empty() ? draws.log_densities() : totals);
  return found;
}

}  // namespace jrjc::loo
