#include "runtime/kernels/nuts.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "runtime/kernels/lanes.h"
#include "support/cpu.h"

namespace jrjc {
namespace {

constexpr double max_energy_error = 1000;
/// Weights are rescaled before they can overflow.
constexpr double max_log_weight = 300;

/// One end of a trajectory. The momentum and force are in the coordinates that the metric whitens, where the
/// kinetic energy is |p|^2 / 2 and a velocity is its momentum.
struct End {
  Lanes* point;
  Lanes* momentum;
  Lanes* force;
};

/// What the U-turn criterion needs of consecutive states: the momenta at both ends, and their sum.
struct Stretch {
  Lanes* first;
  Lanes* last;
  Lanes* sum;
};

class Leapfrog {
 public:
  static constexpr std::size_t vectors_needed = 3;

  Leapfrog(Density& density, const Metric& metric, PaddedVectors& vectors)
      : density_(density),
        metric_(metric),
        size_(metric.dimension()),
        blocks_(vectors.blocks()),
        diagonal_(metric.is_diagonal()),
        scales_(vectors.take()),
        gradient_(vectors.take()),
        scratch_(vectors.take()) {
    load(metric.scales, scales_);
  }

  /// Places `end` at `state` with a fresh momentum, and returns the energy.
  [[gnu::always_inline]] double launch(const End& end, const State& state, Random& random) {
    load(state.point, end.point);
    load(state.gradient, gradient_);
    end.momentum[blocks_ - 1] = end.force[blocks_ - 1] = Lanes{};
    double squares = 0;
    for (double& momentum : std::span(values_of(end.momentum), size_)) {
      momentum = random.normal();
      squares += momentum * momentum;
    }
    set_force(end.force);
    return squares / 2 - state.log_density;
  }

  /// Moves `end` by one step, and returns the energy, which is infinite or NaN outside the support.
  [[gnu::always_inline]] double advance(const End& end, double step) {
    const auto [point, momentum, force] = end;
    const std::size_t blocks = blocks_;
    const double half = step / 2;
    for (std::size_t i = 0; i < blocks; ++i) momentum[i] += half * force[i];
    if (!diagonal_) metric_.correlate(values_of(momentum), values_of(scratch_));
    const Lanes* velocity = diagonal_ ? momentum : scratch_;
    for (std::size_t i = 0; i < blocks; ++i) point[i] += step * scales_[i] * velocity[i];
    log_density_ = density_.log_density_gradient({values_of(point), size_}, {values_of(gradient_), size_});
    set_force(force);
    Lanes squares{};
    for (std::size_t i = 0; i < blocks; ++i) {
      momentum[i] += half * force[i];
      squares += momentum[i] * momentum[i];
    }
    return std::isfinite(log_density_) ? total(squares) / 2 - log_density_
                                       : std::numeric_limits<double>::infinity();
  }

  /// At the point last reached.
  [[nodiscard]] double log_density() const { return log_density_; }
  [[nodiscard]] const Lanes* gradient() const { return gradient_; }

 private:
  [[gnu::always_inline]] void set_force(Lanes* force) {
    Lanes* scaled = diagonal_ ? force : scratch_;
    for (std::size_t i = 0; i < blocks_; ++i) scaled[i] = scales_[i] * gradient_[i];
    if (!diagonal_) metric_.correlate(values_of(scaled), values_of(force));
  }

  Density& density_;
  const Metric& metric_;
  std::size_t size_, blocks_;
  bool diagonal_;
  Lanes* scales_;
  Lanes* gradient_;
  Lanes* scratch_;
  double log_density_ = 0;
};

/// Writes the sum of two adjacent stretches to `sum`, which may be either's own. Returns whether the whole
/// turns back, or either stretch does when it is extended by the nearest state of the other.
[[gnu::always_inline]] inline bool join_turns(const Stretch& earlier, const Stretch& later, Lanes* sum,
                                              std::size_t blocks) {
  Lanes whole_first{}, whole_last{}, earlier_first{}, earlier_last{}, later_first{}, later_last{};
  for (std::size_t i = 0; i < blocks; ++i) {
    const Lanes whole = earlier.sum[i] + later.sum[i];
    const Lanes extended_earlier = earlier.sum[i] + later.first[i];
    const Lanes extended_later = later.sum[i] + earlier.last[i];
    whole_first += whole * earlier.first[i];
    whole_last += whole * later.last[i];
    earlier_first += extended_earlier * earlier.first[i];
    earlier_last += extended_earlier * later.first[i];
    later_first += extended_later * earlier.last[i];
    later_last += extended_later * later.last[i];
    sum[i] = whole;
  }
  return std::min({total(whole_first), total(whole_last), total(earlier_first), total(earlier_last),
                   total(later_first), total(later_last)}) <= 0;
}

/// The same for two single states, where the three conditions are one.
[[gnu::always_inline]] inline bool pair_turns(const Lanes* earlier, const Lanes* later, Lanes* sum,
                                              std::size_t blocks) {
  Lanes first{}, last{};
  for (std::size_t i = 0; i < blocks; ++i) {
    sum[i] = earlier[i] + later[i];
    first += sum[i] * earlier[i];
    last += sum[i] * later[i];
  }
  return std::min(total(first), total(last)) <= 0;
}

/// One transition. Subtrees are built leaf by leaf; the binary digits of a leaf's number say which finished
/// stretches it completes, so at most one waits at each level.
class Trajectory {
 public:
  static std::size_t vectors_needed(int max_depth) {
    return Leapfrog::vectors_needed + 11 + 3 * static_cast<std::size_t>(max_depth);
  }

  Trajectory(Density& density, const Metric& metric, int max_depth, PaddedVectors vectors, Random& random)
      : leapfrog_(density, metric, vectors),
        random_(random),
        blocks_(vectors.blocks()),
        ends_(vectors.take(6)),
        total_(vectors.take()),
        inner_momentum_(vectors.take()),
        sum_(vectors.take()),
        chosen_point_(vectors.take()),
        chosen_gradient_(vectors.take()),
        levels_(vectors.take(3 * static_cast<std::size_t>(max_depth))),
        max_depth_(max_depth) {}

  [[gnu::always_inline]] StepInfo run(double step_size, State& state) {
    info_ = {.hamiltonian = true, .step_size = step_size};
    info_.energy = first_energy_ = leapfrog_.launch(end(true), state, random_);
    copy_blocks(end(true).point, 3 * blocks_, end(false).point);
    copy_blocks(end(true).momentum, blocks_, total_);

    std::uint64_t directions = random_();
    bool turned = false;
    while (!turned && info_.tree_depth < max_depth_) {
      const bool forward = (directions & 1U) != 0;
      directions >>= 1U;
      copy_blocks(end(forward).momentum, blocks_, inner_momentum_);
      Stretch added{};
      if (!build_subtree(end(forward), forward ? step_size : -step_size, added)) break;
      ++info_.tree_depth;
      // Favouring the new half moves the chain further, and keeps the target (Betancourt 2017, A.3.2).
      if (subtree_weight_ >= weight_ || random_.uniform() * weight_ < subtree_weight_) {
        store(chosen_point_, state.point);
        store(chosen_gradient_, state.gradient);
        state.log_density = chosen_log_density_;
        info_.energy = chosen_energy_;
      }
      weight_ += subtree_weight_;
      turned = join_turns({end(!forward).momentum, inner_momentum_, total_}, added, total_, blocks_);
    }
    info_.reached_max_depth = !turned && info_.tree_depth == max_depth_;
    info_.evaluations = info_.leapfrog_steps;
    info_.acceptance = acceptance_sum_ / static_cast<double>(info_.leapfrog_steps);
    return info_;
  }

 private:
  [[nodiscard]] End end(bool forward) const {
    Lanes* first = ends_ + (forward ? 0 : 3 * blocks_);
    return {first, first + blocks_, first + 2 * blocks_};
  }

  [[nodiscard]] Stretch waiting_at(std::size_t level) const {
    Lanes* first = levels_ + 3 * blocks_ * level;
    return level == 0 ? Stretch{first, first, first} : Stretch{first, first + blocks_, first + 2 * blocks_};
  }

  /// Extends the trajectory by as many states as it has. Returns false if they diverge or turn back.
  [[gnu::always_inline]] bool build_subtree(const End& tip, double step, Stretch& built) {
    subtree_weight_ = 0;
    replace_above_ = -1;
    const std::uint64_t leaves = std::uint64_t{1} << static_cast<unsigned>(info_.tree_depth);
    for (std::uint64_t leaf = 0; leaf < leaves; ++leaf) {
      if (!add_leaf(tip, step)) return false;
      built = {tip.momentum, tip.momentum, tip.momentum};
      std::size_t level = 0;
      for (; ((leaf >> level) & 1U) != 0; ++level) {
        const Stretch earlier = waiting_at(level);
        if (level == 0 ? pair_turns(earlier.first, tip.momentum, sum_, blocks_)
                       : join_turns(earlier, built, sum_, blocks_)) {
          return false;
        }
        built = {earlier.first, tip.momentum, sum_};
      }
      if (leaf + 1 == leaves) break;
      const Stretch slot = waiting_at(level);
      copy_blocks(built.first, blocks_, slot.first);
      if (level > 0) {
        copy_blocks(built.last, blocks_, slot.last);
        copy_blocks(built.sum, blocks_, slot.sum);
      }
    }
    return true;
  }

  [[gnu::always_inline]] bool add_leaf(const End& tip, double step) {
    const double energy = leapfrog_.advance(tip, step);
    ++info_.leapfrog_steps;
    const double log_weight = first_energy_ - energy;
    if (!(log_weight > -max_energy_error)) {
      info_.divergent = true;
      info_.left_support = !std::isfinite(leapfrog_.log_density());
      return false;
    }
    if (log_weight > log_unit_ + max_log_weight) rescale_weights(log_weight);
    const double weight = std::exp(log_weight - log_unit_);
    acceptance_sum_ += std::min(1.0, log_unit_ == 0 ? weight : std::exp(log_weight));
    subtree_weight_ += weight;
    // A choice made at a total weight w lasts until the total is W with probability w / W, so one random
    // number says when it ends.
    if (subtree_weight_ > replace_above_) {
      replace_above_ = subtree_weight_ / random_.uniform();
      copy_blocks(tip.point, blocks_, chosen_point_);
      copy_blocks(leapfrog_.gradient(), blocks_, chosen_gradient_);
      chosen_log_density_ = leapfrog_.log_density();
      chosen_energy_ = energy;
    }
    return true;
  }

  void rescale_weights(double log_unit) {
    const double ratio = std::exp(log_unit_ - log_unit);
    weight_ *= ratio;
    subtree_weight_ *= ratio;
    replace_above_ *= ratio;
    log_unit_ = log_unit;
  }

  Leapfrog leapfrog_;
  Random& random_;
  std::size_t blocks_;
  Lanes* ends_;
  /// The sum of the momenta before the subtree being built, and the one next to that subtree.
  Lanes* total_;
  Lanes* inner_momentum_;
  Lanes* sum_;
  /// The subtree's candidate for the next state.
  Lanes* chosen_point_;
  Lanes* chosen_gradient_;
  Lanes* levels_;
  int max_depth_;

  StepInfo info_;
  double first_energy_ = 0;
  double chosen_log_density_ = 0;
  double chosen_energy_ = 0;
  double acceptance_sum_ = 0;
  /// Weights are in units of exp(log_unit_) times that of the first state.
  double log_unit_ = 0;
  double weight_ = 1;
  double subtree_weight_ = 0;
  double replace_above_ = 0;
};

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] StepInfo run_with_avx2(Trajectory& trajectory, double step_size, State& state) {
  return trajectory.run(step_size, state);
}
#endif

StepInfo run_on_this_processor(Trajectory trajectory, double step_size, State& state) {
#ifdef __x86_64__
  if (vector_level() >= VectorLevel::Avx2) return run_with_avx2(trajectory, step_size, state);
#endif
  return trajectory.run(step_size, state);
}

}  // namespace

std::int64_t ensure_gradient(Density& density, State& state) {
  if (state.has_gradient) return 0;
  state.gradient.resize(state.point.size());
  density.log_density_gradient(state.point, state.gradient);
  state.has_gradient = true;
  return 1;
}

StepInfo Nuts::transition(Density& density, const Metric& metric, double step_size, int max_depth,
                          State& state, Random& random) {
  if (state.point.empty()) return {};
  const std::int64_t before = ensure_gradient(density, state);
  const PaddedVectors vectors(memory_, state.point.size(), Trajectory::vectors_needed(max_depth));
  StepInfo info = run_on_this_processor({density, metric, max_depth, vectors, random}, step_size, state);
  info.evaluations += before;
  return info;
}

double Nuts::find_step_size(Density& density, const Metric& metric, double step_size, State& state,
                            Random& random, std::int64_t* evaluations) {
  if (state.point.empty()) return step_size;
  const std::int64_t before = ensure_gradient(density, state);
  if (evaluations != nullptr) *evaluations += before;
  PaddedVectors vectors(memory_, state.point.size(), Leapfrog::vectors_needed + 3);
  Leapfrog leapfrog(density, metric, vectors);
  const End end{vectors.take(), vectors.take(), vectors.take()};
  const auto is_accepted = [&](double size) {
    if (evaluations != nullptr) ++*evaluations;
    const double energy = leapfrog.launch(end, state, random);
    return energy - leapfrog.advance(end, size) > std::log(0.8);
  };
  constexpr int max_changes = 100;
  const bool grows = is_accepted(step_size);
  for (int change = 0; change < max_changes; ++change) {
    const double next = grows ? 2 * step_size : step_size / 2;
    if (is_accepted(next) != grows) return std::min(step_size, next);
    step_size = next;
  }
  return step_size;
}

}  // namespace jrjc
