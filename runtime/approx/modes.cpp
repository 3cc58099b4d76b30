#include "runtime/approx/modes.h"

#include <algorithm>
#include <cmath>

#include "support/categorical.h"

namespace jrjc {

void Modes::add(Fit fit, std::unique_ptr<Kernel> kernel) {
  // A sweep over coordinates in a fixed order keeps the posterior, but is not reversible.
  const Tuning tuning = kernel->tuning();
  reversible_ = reversible_ && tuning.stepped_coordinates.empty() &&
                (tuning.kind == KernelKind::Nuts || tuning.kind == KernelKind::RandomWalk);
  modes_.push_back({std::move(fit), std::move(kernel)});
}

void Modes::prune(double log_share) {
  const double least = log_mass() + log_share;
  std::erase_if(modes_, [&](const Mode& mode) { return mode.fit.log_mass < least; });
  std::ranges::iter_swap(modes_.begin(), std::ranges::max_element(
                                             modes_, {}, [](const Mode& mode) { return mode.fit.log_mass; }));
}

double Modes::log_mass() const {
  std::vector<double> masses;
  masses.reserve(size());
  for (const Mode& mode : modes_) masses.push_back(mode.fit.log_mass);
  return log_sum_exp(masses);
}

bool Modes::hold(const State& state) {
  return std::ranges::any_of(modes_, [&](Mode& mode) {
    const double level = mode.fit.mixture.log_density(state.point);
    return level >= mode.fit.bulk_level &&
           state.log_density - level < mode.fit.mean_ratio + 2 + 4 * mode.fit.misfit;
  });
}

// The line joins centres, not draws: in many dimensions those lie so far below the centres that a valley
// would hide.
bool Modes::adjoin(const Fit& found, Density& density) const {
  constexpr int parts = 16;
  constexpr double deepest_dip = 1;
  const auto centre = [](const Fit& fit) {
    return std::span(std::ranges::max_element(fit.mixture.components(), {}, &Gaussian::weight)->mean);
  };
  return std::ranges::any_of(modes_, [&](const Mode& mode) {
    if (std::abs(found.height - mode.fit.height) > 2 * mode.fit.height_sd) return false;
    std::vector<double> point(density.dimension());
    std::vector<double> heights;
    for (int part = 0; part <= parts; ++part) {
      for (std::size_t i = 0; i < point.size(); ++i) {
        point[found.mixture.order()[i]] =
            std::lerp(centre(found)[i], centre(mode.fit)[i], static_cast<double>(part) / parts);
      }
      heights.push_back(density.log_density(point));
    }
    return std::ranges::min(heights) > std::min(heights.front(), heights.back()) - deepest_dip;
  });
}

bool Modes::lie_below(const Fit& found) const {
  return std::ranges::all_of(
      modes_, [&](const Mode& mode) { return mode.fit.height + 3 * mode.fit.height_sd < found.height; });
}

Mixture Modes::joined() const {
  const double log_total = log_mass();
  std::vector<Gaussian> components;
  for (const Mode& mode : modes_) {
    const double share =
        std::fmax(std::exp(mode.fit.log_mass - log_total), 0.05 / static_cast<double>(size()));
    for (const Gaussian& component : mode.fit.mixture.components())
      components.emplace_back(component).weight *= share;
  }
  return {modes_.front().fit.mixture.order(), std::move(components)};
}

void Modes::weigh(std::span<const double> point) {
  shares_.clear();
  for (Mode& mode : modes_) shares_.push_back(mode.fit.log_mass + mode.fit.mixture.log_density(point));
  const double log_total = log_sum_exp(shares_);
  for (double& share : shares_) share = std::exp(share - log_total);
}

// The choice of a kernel depends on the state, so its step is a proposal. For a reversible kernel, the
// Hastings ratio is that of the probabilities of the choice.
StepInfo Modes::step(State& state, Random& random) {
  if (size() == 1 || !reversible_) return modes_.front().kernel->step(state, random);
  weigh(state.point);
  const std::size_t choice = pick(shares_, random);
  const double share = shares_[choice];
  proposed_ = state;
  const StepInfo info = modes_[choice].kernel->step(proposed_, random);
  weigh(proposed_.point);
  if (random.uniform() * share < shares_[choice]) std::swap(state, proposed_);
  return info;
}

void Modes::transfer(Archive& archive, const std::function<std::unique_ptr<Kernel>()>& make_kernel,
                     const std::vector<std::size_t>& order) {
  std::size_t count = size();
  archive(count, reversible_);
  if (archive.loading()) modes_.clear();
  for (std::size_t i = 0; i < count; ++i) {
    Mode& mode = archive.loading() ? modes_.emplace_back(Mode{.kernel = make_kernel()}) : modes_[i];
    archive(mode.fit, *mode.kernel);
    archive.require(mode.fit.mixture.order() == order);
  }
}

}  // namespace jrjc
