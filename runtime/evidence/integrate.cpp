#include "runtime/evidence/integrate.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "jrjc/error.h"
#include "runtime/evidence/combine.h"
#include "runtime/evidence/evidence_run.h"
#include "runtime/kernels/start.h"
#include "runtime/latent/latent_fit.h"
#include "support/solver_failures.h"
#include "support/threads.h"
#include "support/whole_within.h"

namespace jrjc {
namespace {

constexpr struct RefinementSettings {
  /// A run whose own MCSE is larger gains more from a longer pilot than from more draws.
  double error_of_poor_fit = 0.1;
  std::int64_t pilot_growth = 3;
  /// Draws are planned with this margin, since the error that they are planned from is an estimate.
  double margin = 1.3;
  /// The terms of a bridge are bounded, so with enough draws their tail is no longer heavy.
  double growth_of_heavy_tail = 2;
  /// After divergences, the step size is tuned to leave this share of the rejections.
  double rejection_share = 0.2;
} settings;

/// Whether the point is near an edge of the density that lies just where `exp` of a coordinate, or its
/// reciprocal, leaves the range of a double. What a scale has beyond that is lost, and may be infinite.
bool is_cut_by_overflow(Density& density, std::span<const double> point) {
  for (std::size_t i = 0; i < point.size(); ++i) {
    for (const double edge : {709.78, -709.78, -745.13}) {
      if (!(std::abs(point[i] / edge - 1) < 0.2)) continue;
      std::vector<double> probe(point.begin(), point.end());
      const auto is_finite_at = [&](double offset) {
        probe[i] = edge + std::copysign(0.1, edge) * offset;
        return std::isfinite(density.log_density(probe));
      };
      if (is_finite_at(-1) && !is_finite_at(1)) return true;
    }
  }
  return false;
}

std::vector<std::size_t> plain_order(std::size_t dimension) {
  std::vector<std::size_t> order(dimension);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

SharedLatentFit::Start start_for(const IntegrationOptions& options) {
  if (options.start) return options.start;
  return [gradient = needs(options.kernel).gradient](Density& density, Random& random) {
    return find_start(density, random, gradient);
  };
}

struct Replicate {
  Replicate(std::unique_ptr<Density> own_density, const IntegrationOptions& options, std::size_t number)
      : density(std::move(own_density)),
        run(*density, options.kernel, plain_order(density->dimension()),
            options.search.for_chain(number + 1)),
        // Chains have the substreams 0 and 1.
        random(options.seed, options.stream, 2 + number) {}

  void finish(const IntegrationOptions& options) {
    constexpr std::int64_t steps_between_probes = 32;
    if (run.pilot.length() < 0) {
      run.begin(start_for(options)(*density, random), options.length);
    }
    for (std::int64_t step = 0; !run.done(); ++step) {
      if (options.interrupt != nullptr && options.interrupt->load(std::memory_order_relaxed))
        throw Interrupted();
      if (run.pilot.done()) {
        solver_failures.watch([&] { run.advance(random); });
      } else {
        run.advance(random);
      }
      if (run.pilot.done() && step % steps_between_probes == 0)
        overflows = overflows || is_cut_by_overflow(*density, run.pilot.state.point);
    }
  }

  /// With a longer pilot run, and a shorter step if the last one `diverged`.
  void start_over(std::int64_t length, bool diverged) {
    LearnedPosterior& posterior = run.pilot.posterior;
    KernelSettings kernel = posterior.kernel_settings();
    if (diverged) kernel.target_accept = 1 - settings.rejection_share * (1 - kernel.target_accept);
    posterior = {*density, kernel, posterior.order()};
    run.begin(run.pilot.state, length);
  }

  std::unique_ptr<Density> density;
  EvidenceRun run;
  Random random;
  bool overflows = false;
  SolverFailures solver_failures;
};

bool have_heavy_tails(const std::deque<Replicate>& replicates) {
  const auto is_heavy = [](const Replicate& each) { return each.run.has_heavy_tail(); };
  return 2 * std::ranges::count_if(replicates, is_heavy) >= std::ssize(replicates);
}

Integral judge(const std::deque<Replicate>& replicates) {
  std::vector<Estimate> estimates;
  bool overflows = false;
  bool has_uncounted_modes = false;
  double unstable_share = 0;
  for (const Replicate& replicate : replicates) {
    estimates.push_back(replicate.run.log_evidence());
    overflows = overflows || replicate.overflows;
    has_uncounted_modes = has_uncounted_modes || replicate.run.pilot.has_uncounted_modes();
    unstable_share = std::max(unstable_share, replicate.run.pilot.posterior.unstable_share());
  }
  const auto [estimate, runs_disagree] = combine(estimates);
  if (!std::isfinite(estimate.value)) return {{}, "could not be made"};
  if (overflows) return {estimate, "is cut off where a parameter overflows, so the integral may be infinite"};
  if (std::ranges::any_of(replicates,
                          [](const Replicate& each) { return each.solver_failures.are_frequent(); }))
    return {estimate, "may be too low, since a solver often fails, and its points are then rejected"};
  if (const std::string doubt = replicates.front().run.search().doubt(); !doubt.empty())
    return {estimate, "may be too low, since the search for modes is unresolved: " + doubt};
  if (has_uncounted_modes)
    return {estimate, "may be too low, since there are more modes than can be counted"};
  if (runs_disagree) return {estimate, "differs between independent runs"};
  if (!(estimate.mcse <= largest_trusted_error)) return {estimate, "is only a rough one"};
  if (have_heavy_tails(replicates))
    return {estimate, "rests on a few draws of heavy weight, so its error is not known"};
  if (unstable_share > tolerated_divergences)
    return {estimate, "may be too low, since many transitions diverged"};
  return {estimate};
}

}  // namespace

Integral integrate(const std::function<std::unique_ptr<Density>()>& make_density,
                   const IntegrationOptions& options) {
  std::deque<Replicate> replicates;
  const SharedLatentFit latent(options.kernel, start_for(options), options.seed, options.stream);
  while (replicates.size() < options.runs)
    replicates.emplace_back(make_density(), options, replicates.size()).run.latent = latent;
  const auto finish = [&] {
    in_parallel(replicates.size(), options.threads, [&](std::size_t i) { replicates[i].finish(options); });
    return judge(replicates);
  };
  Integral integral = finish();

  constexpr std::int64_t stages = 3;
  std::int64_t length = replicates.front().run.pilot.draws();
  std::int64_t draws = replicates.front().run.draws();
  auto steps_left = static_cast<std::int64_t>((options.budget - 1) * static_cast<double>(stages * length));
  // No precision makes up for mass that the search has missed.
  while (options.target_mcse > 0 && steps_left > 0 && replicates.front().run.search().doubt().empty()) {
    const bool is_rough = integral.log_value.mcse > options.target_mcse;
    const bool diverges = std::ranges::any_of(replicates, [](const Replicate& replicate) {
      return replicate.run.pilot.posterior.unstable_share() > tolerated_divergences;
    });
    const bool fits_poorly = is_rough && std::ranges::any_of(replicates, [](const Replicate& replicate) {
                               return replicate.run.log_evidence().mcse > settings.error_of_poor_fit;
                             });
    const bool has_pilots = !replicates.front().run.pilot.posterior.is_given();
    if (has_pilots && (diverges || fits_poorly) && stages * settings.pilot_growth * length <= steps_left) {
      draws = length *= settings.pilot_growth;
      steps_left -= stages * length;
      for (Replicate& replicate : replicates) replicate.start_over(length, diverges);
    } else if (!is_rough && !have_heavy_tails(replicates)) {
      break;
    } else {
      const double growth = is_rough
                                ? settings.margin * std::pow(integral.log_value.mcse / options.target_mcse, 2)
                                : settings.growth_of_heavy_tail;
      const std::int64_t more = whole_within((growth - 1) * static_cast<double>(draws), 1, steps_left);
      draws += more;
      steps_left -= more;
      for (Replicate& replicate : replicates) replicate.run.extend(more);
    }
    integral = finish();
  }
  integral.has_several_modes = std::ranges::any_of(replicates, [](const Replicate& replicate) {
    const EvidenceRun& run = replicate.run;
    return run.pilot.posterior.has_several_modes() ||
           (run.latent.fit() && run.latent.fit()->has_several_modes);
  });
  return integral;
}

}  // namespace jrjc
