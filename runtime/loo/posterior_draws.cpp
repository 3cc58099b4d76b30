#include "runtime/loo/posterior_draws.h"

#include <fmt/format.h>
#include <algorithm>

#include "jrjc/error.h"
#include "runtime/diagnostics/summary.h"
#include "runtime/generate/draw_points.h"
#include "support/digest.h"
#include "support/threads.h"

namespace jrjc::loo {
namespace {

constexpr struct DrawSettings {
  /// With fewer of a run's draws, a Pareto shape of 0.7 could not be trusted.
  std::int64_t enough_draws = 2200;
  /// More would change no digit that is shown.
  std::int64_t most_draws = 20'000;
  /// Of a model that is sampled alone.
  std::size_t chains = 4;
  std::int64_t draws_of_chain = 1000;
  /// Of its log density. Chains that differ by more are in different modes, or have not settled.
  double largest_rhat = 1.05;
} settings;

PosteriorDraws run_chain(const SpaceModel& model, std::span<const double> start, const SpaceOptions& options,
                         Random& random) {
  const std::unique_ptr<Evaluator> evaluator = make_evaluator(model);
  State state;
  if (start.empty()) {
    state = start_of(*evaluator, model.bound->kernel, options.init, random);
  } else {
    state.move_to(start, evaluator->log_density(start));
  }
  const std::unique_ptr<Kernel> kernel = make_sweeping_kernel(*evaluator, model.bound->kernel);
  for (std::int64_t step = 0; step < options.warmup; ++step)
    kernel->warm_up(state, random, static_cast<double>(step) / static_cast<double>(options.warmup));
  kernel->end_warm_up();
  PosteriorDraws draws;
  for (std::int64_t step = 0; step < settings.draws_of_chain; ++step) {
    if (options.compilation.interrupt != nullptr && *options.compilation.interrupt) throw Interrupted();
    kernel->step(state, random);
    draws.add(state.point, state.log_density);
  }
  return draws;
}

PosteriorDraws sample_alone(const SpaceModel& model, std::uint64_t stream, const PosteriorDraws& starts,
                            const SpaceOptions& options) {
  std::vector<PosteriorDraws> chains(settings.chains);
  in_parallel(chains.size(), options.threads, [&](std::size_t chain) {
    Random random(options.compilation.seed, stream, chain);
    const std::vector<double> start =
        starts.size() > 0 ? starts.point(chain * starts.size() / chains.size()) : std::vector<double>();
    chains[chain] = run_chain(model, start, options, random);
  });
  PosteriorDraws draws;
  std::vector<std::span<const double>> series;
  for (const PosteriorDraws& chain : chains) {
    series.push_back(chain.log_densities());
    for (std::size_t i = 0; i < chain.size(); ++i) draws.add(chain.point(i), chain.log_densities()[i]);
  }
  if (const double rhat = summarize(series).rhat; rhat > settings.largest_rhat)
    draws.doubt = fmt::format("it was sampled alone, and those chains disagree (R-hat {:.2f})", rhat);
  return draws;
}

}  // namespace

void PosteriorDraws::add(std::span<const double> point, double log_density) {
  dimension_ = point.size();
  offsets_.push_back(scratch_.append({reinterpret_cast<const char*>(point.data()), point.size_bytes()}));
  log_densities_.push_back(log_density);
}

std::vector<double> PosteriorDraws::point(std::size_t draw) const {
  std::string buffer;
  std::string_view bytes = scratch_.read(offsets_[draw], dimension_ * sizeof(double), buffer);
  std::vector<double> values(dimension_);
  for (double& value : values) value = take_record<double>(bytes);
  return values;
}

std::uint64_t stream_of(const ModelKey& key) {
  return std::stoull(sha256("cross-validation " + std::string(bytes_of_key(key))).substr(0, 16), nullptr, 16);
}

PosteriorDraws posterior_draws(const Space& space, const ModelKey& key,
                               std::span<const ChainTally* const> tallies, const SpaceOptions& options) {
  std::int64_t visits = 0;
  std::int64_t total = 0;
  for (const ChainTally* tally : tallies) {
    total += tally->draws();
    tally->replay_models([&](const ChainTally::Stay& stay) { visits += stay.key == key ? stay.draws : 0; });
  }
  const std::int64_t stride = 1 + std::max<std::int64_t>(visits - 1, 0) / settings.most_draws;
  PosteriorDraws draws;
  for (std::int64_t seen = 0; const ChainTally* tally : tallies) {
    DrawPoints points(space, *tally);
    points.enter(key);
    tally->replay_models([&](const ChainTally::Stay& stay) {
      for (std::int64_t draw = stay.first_draw; stay.key == key && draw < stay.first_draw + stay.draws;
           ++draw) {
        if (seen++ % stride != 0) continue;
        points.read(draw);
        draws.add(points.point(), points.log_joint());
      }
    });
  }
  if (visits >= settings.enough_draws || (visits == total && total > 0)) return draws;
  return sample_alone(space.model(key), stream_of(key), draws, options);
}

}  // namespace jrjc::loo
