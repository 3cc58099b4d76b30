#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/kernels/derived_density.h"
#include "runtime/kernels/draw_window.h"
#include "runtime/kernels/find_steps.h"
#include "runtime/kernels/kernel_makers.h"
#include "runtime/kernels/slice.h"

namespace jrjc {
namespace {

constexpr struct StepSearchSettings {
  /// Segments are searched at the start, and then one in every few steps.
  int probes_at_start = 16;
  std::int64_t steps_between_probes = 8;
  /// Walls are sought only when a trajectory has left the support, and not while the first wild ones do.
  int probes_for_wall = 32;
  std::int64_t steps_before_walls = 40;
  /// A density's own support makes walls too, which no mark shows. Slices of more coordinates cost too much.
  std::size_t most_unmarked_coordinates = 100;
  /// Finding a step starts NUTS's adaptation afresh, so the search ends while there is time for that.
  double last_probe_progress = 0.5;
  /// In standard deviations. Wide slices let a coordinate cross between separate modes.
  double slice_width = 6;
} tuned;

/// A density as a function of some of its coordinates, with the others held.
class Restricted final : public DerivedDensity {
 public:
  Restricted(Density& whole, std::vector<std::size_t> coordinates)
      : whole_(whole), coordinates_(std::move(coordinates)), gradient_(whole.dimension()) {}

  /// Holds the other coordinates as they are in `state`, and gives the state's restriction.
  void enter(const State& state, State& part) {
    point_ = state.point;
    part.point.resize(coordinates_.size());
    for (std::size_t i = 0; i < coordinates_.size(); ++i) part.point[i] = point_[coordinates_[i]];
    part.log_density = state.log_density;
    part.has_gradient = false;
  }

  void leave(const State& part, State& state) { state.move_to(scatter(part.point), part.log_density); }

  [[nodiscard]] const std::vector<std::size_t>& coordinates() const { return coordinates_; }
  [[nodiscard]] std::size_t dimension() const override { return coordinates_.size(); }
  double log_density(std::span<const double> point) override { return whole_.log_density(scatter(point)); }
  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override {
    const double result = whole_.log_density_gradient(scatter(point), gradient_);
    for (std::size_t i = 0; i < coordinates_.size(); ++i) gradient[i] = gradient_[coordinates_[i]];
    return result;
  }

 private:
  std::span<const double> scatter(std::span<const double> part) {
    for (std::size_t i = 0; i < coordinates_.size(); ++i) point_[coordinates_[i]] = part[i];
    return point_;
  }

  Density& whole_;
  std::vector<std::size_t> coordinates_;
  std::vector<double> point_;
  std::vector<double> gradient_;
};

std::vector<std::size_t> every(std::size_t dimension) {
  std::vector<std::size_t> coordinates(dimension);
  std::iota(coordinates.begin(), coordinates.end(), 0);
  return coordinates;
}

class MixedKernel : public Kernel {
 public:
  MixedKernel(Density& density, const KernelSettings& settings)
      : density_(density),
        settings_(settings),
        scales_(density.dimension(), 1),
        window_(density.dimension(), false),
        marked_(every(density.dimension())) {
    std::erase_if(marked_, [&](std::size_t i) { return !density.may_have_steps(i); });
    restrict_nuts();
  }

  StepInfo warm_up(State& state, Random& random, double progress) override {
    std::int64_t evaluations = 0;
    if (window_.count() == 0) {
      probe(find_steps, marked_, tuned.probes_at_start, state, random, evaluations);
    } else if (progress < tuned.last_probe_progress && window_.count() % tuned.steps_between_probes == 0) {
      probe(find_steps, marked_, 1, state, random, evaluations);
    }
    StepInfo info =
        advance(state, random, [&](State& part) { return nuts_->warm_up(part, random, progress); });
    if (info.left_support && window_.count() >= tuned.steps_before_walls &&
        progress < tuned.last_probe_progress)
      probe(find_wall,
            state.point.size() <= tuned.most_unmarked_coordinates ? every(state.point.size()) : marked_,
            tuned.probes_for_wall, state, random, evaluations);
    info.evaluations += evaluations;
    if (window_.add(state.point, {}, progress)) window_.update_scales(scales_);
    return info;
  }

  void end_warm_up() override {
    window_.close();
    nuts_->end_warm_up();
  }

  StepInfo step(State& state, Random& random) override {
    return advance(state, random, [&](State& part) { return nuts_->step(part, random); });
  }

  [[nodiscard]] Tuning tuning() const override {
    Tuning tuning = nuts_->tuning();
    std::vector<double> variances(scales_.size());
    for (const std::size_t i : stepped_) variances[i] = scales_[i] * scales_[i];
    for (std::size_t k = 0; k < smooth_->dimension(); ++k)
      variances[smooth_->coordinates()[k]] = tuning.variances[k];
    tuning.variances = std::move(variances);
    tuning.stepped_coordinates = stepped_;
    return tuning;
  }

  void transfer(Archive& archive) override {
    archive(stepped_, scales_, window_);
    archive.require(scales_.size() == density_.dimension() && std::ranges::is_sorted(stepped_) &&
                    (stepped_.empty() || stepped_.back() < scales_.size()));
    if (archive.loading()) restrict_nuts();
    nuts_->transfer(archive);
  }

 private:
  void restrict_nuts() {
    std::vector<std::size_t> smooth;
    for (std::size_t i = 0; i < density_.dimension(); ++i) {
      if (!std::ranges::binary_search(stepped_, i)) smooth.push_back(i);
    }
    smooth_ = std::make_unique<Restricted>(density_, std::move(smooth));
    nuts_ = make_nuts_kernel(stepped_.empty() ? density_ : *smooth_, settings_);
  }

  /// Searches random segments from the state, along all the coordinates still in doubt at once. A step that
  /// is found in one is reason to search another.
  void probe(decltype(find_steps)& find, std::span<const std::size_t> suspects, int segments,
             const State& state, Random& random, std::int64_t& evaluations) {
    const std::size_t known = stepped_.size();
    for (int segment = 0; segment < segments && !suspects.empty(); ++segment) {
      std::vector<double> end = state.point;
      const double reach = 3 * std::pow(0.03, random.uniform());
      for (const std::size_t i : suspects) {
        if (!std::ranges::binary_search(stepped_, i)) end[i] += reach * scales_[i] * random.normal();
      }
      if (end == state.point) break;
      const std::vector<std::size_t> found = find(density_, state.point, end, evaluations);
      for (const std::size_t i : found) stepped_.insert(std::ranges::lower_bound(stepped_, i), i);
      if (!found.empty()) segments += 2;
    }
    if (stepped_.size() > known) restrict_nuts();
  }

  template <class Transition>
  StepInfo advance(State& state, Random& random, Transition transition) {
    if (stepped_.empty()) return transition(state);
    smooth_->enter(state, part_);
    StepInfo info = transition(part_);
    smooth_->leave(part_, state);
    for (const std::size_t i : stepped_)
      slice_update({density_, state, i, info}, tuned.slice_width * scales_[i], random);
    return info;
  }

  Density& density_;
  KernelSettings settings_;
  /// Ascending.
  std::vector<std::size_t> stepped_;
  std::vector<double> scales_;
  DrawWindow window_;
  /// The coordinates that may have steps.
  std::vector<std::size_t> marked_;
  std::unique_ptr<Restricted> smooth_;
  std::unique_ptr<Kernel> nuts_;
  State part_;
};

}  // namespace

std::unique_ptr<Kernel> make_mixed_kernel(Density& density, const KernelSettings& settings) {
  bool may_slice = density.dimension() <= tuned.most_unmarked_coordinates;
  for (std::size_t i = 0; i < density.dimension(); ++i) may_slice = may_slice || density.may_have_steps(i);
  return may_slice ? std::make_unique<MixedKernel>(density, settings) : make_nuts_kernel(density, settings);
}

}  // namespace jrjc
