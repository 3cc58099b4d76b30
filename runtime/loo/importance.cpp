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
  /// Enough for a tail to fit and a variance to 15%, for each of thousands of observations whose errors
  /// average out.
  std::size_t screening_draws = 100;
  /// One in so many of those comes first, to pick the observation whose tail is fitted.
  std::size_t first_stride = 8;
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

/// They last until the likelihood is next used.
std::span<const double> finite_terms(Likelihood& likelihood, std::span<const double> point, double& total) {
  const std::span<const double> terms = likelihood.all(point);
  if (std::isfinite(total = std::reduce(terms.begin(), terms.end()))) return terms;
  const auto bad = std::ranges::find_if(terms, [](double term) { return !std::isfinite(term); });
  throw InputError(fmt::format("the log likelihood of observation {} is not finite at some draw",
                               bad - terms.begin() + 1));
}

/// Gives each of `tails` the terms of its element of `rows`. Returns the total of all terms at each draw.
std::vector<double> fill_tails(const PosteriorDraws& draws, std::span<const std::size_t> rows,
                               std::span<Likelihood> likelihoods, std::span<Psis> tails) {
  const std::size_t threads = likelihoods.size();
  const std::size_t batch = std::min(draws.size(), std::max(threads, settings.batch_terms / rows.size()));
  std::vector<double> terms(batch * rows.size());
  std::vector<double> totals(draws.size());
  for (std::size_t first = 0; first < draws.size(); first += batch) {
    const std::size_t count = std::min(batch, draws.size() - first);
    in_parallel(threads, threads, [&](std::size_t thread) {
      for (std::size_t i = thread; i < count; i += threads) {
        const std::span<const double> all =
            finite_terms(likelihoods[thread], draws.point(first + i), totals[first + i]);
        for (std::size_t row = 0; row < rows.size(); ++row) terms[i * rows.size() + row] = all[rows[row]];
      }
    });
    in_parallel(threads, threads, [&](std::size_t thread) {
      for (std::size_t row = rows.size() * thread / threads; row < rows.size() * (thread + 1) / threads;
           ++row) {
        for (std::size_t i = 0; i < count; ++i) tails[row].add(terms[i * rows.size() + row]);
      }
    });
  }
  return totals;
}

/// Returns those totals, or none if there are no `rows`.
std::vector<double> smooth(const PosteriorDraws& draws, const Positions& rows,
                           std::span<Likelihood> likelihoods, std::vector<LeftOut>& results) {
  const std::size_t at_once = settings.tail_terms / pareto_tail_length(draws.size());
  std::vector<double> totals;
  for (std::size_t first = 0; first < rows.size(); first += at_once) {
    const auto part = std::span(rows).subspan(first, std::min(at_once, rows.size() - first));
    std::vector<Psis> tails;
    while (tails.size() < part.size()) tails.emplace_back(draws.size());
    totals = fill_tails(draws, part, likelihoods, tails);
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

/// Of each observation's terms, about the first.
class Moments {
 public:
  void add(std::span<const double> terms) {
    if (count_++ == 0) {
      origins_.assign(terms.begin(), terms.end());
      sums_ = squares_ = std::vector<double>(terms.size());
    }
    for (std::size_t row = 0; row < terms.size(); ++row) {
      const double difference = terms[row] - origins_[row];
      sums_[row] += difference;
      squares_[row] += difference * difference;
    }
  }

  [[nodiscard]] double mean(std::size_t row) const { return origins_[row] + sums_[row] / count_; }
  [[nodiscard]] double variance(std::size_t row) const {
    return std::max(0.0, squares_[row] - sums_[row] * sums_[row] / count_) / (count_ - 1);
  }

 private:
  double count_ = 0;
  std::vector<double> origins_, sums_, squares_;
};

/// Settles what it can, and returns the other observations. The one whose weights vary most over the first
/// few draws stands for all in the Pareto diagnostic.
Positions screen(const PosteriorDraws& draws, Likelihood& likelihood, std::vector<LeftOut>& results) {
  Positions first, rest;
  for (std::size_t i = 0; const std::size_t draw : stratified(draws))
    (i++ % settings.first_stride == 0 ? first : rest).push_back(draw);
  const Positions rows = up_to(results.size());
  Moments moments;
  double total = 0;
  for (const std::size_t draw : first) moments.add(finite_terms(likelihood, draws.point(draw), total));
  const std::size_t widest =
      std::ranges::max(rows, {}, [&](std::size_t row) { return moments.variance(row); });
  std::vector<double> log_ratios;
  for (const std::size_t draw : rest) {
    const std::span<const double> terms = finite_terms(likelihood, draws.point(draw), total);
    moments.add(terms);
    log_ratios.push_back(-terms[widest]);
  }

  const auto count = static_cast<double>(settings.screening_draws);
  const double shape = pareto_k(log_ratios);
  Positions unsettled;
  for (const std::size_t row : rows) {
    const double mean = moments.mean(row);
    const double variance = moments.variance(row);
    results[row] = {mean - variance / 2, mean + variance / 2, variance / count,
                    row == widest ? shape : not_defined};
    if (variance > settings.negligible_variance || results[row].pareto_k > pareto_k_threshold(draws.size()))
      unsettled.push_back(row);
  }
  // All draws give a better shape than these few.
  if (!unsettled.empty()) results[widest].pareto_k = not_defined;
  return unsettled;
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
      screens ? screen(draws, likelihoods.front(), found.observations) : up_to(found.observations.size());
  const std::vector<double> totals = smooth(draws, rows, likelihoods, found.observations);
  found.shared_mcse = mcse_of_mean(totals.empty() ? draws.log_densities() : totals);
  return found;
}

}  // namespace jrjc::loo
