#include "runtime/kernels/nuts.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

namespace jrjc {
namespace {

constexpr double max_energy_error = 1000;
/// Weights are rescaled before they can overflow.
constexpr double max_log_weight = 300;

/// One end of a trajectory. The momentum and force are in the coordinates that the metric whitens, where the
/// kinetic energy is |p|^2 / 2 and a velocity is its momentum.
struct End {
  double* point;
  double* momentum;
  double* force;
};

/// What the U-turn criterion needs of consecutive states: the momenta at both ends, and their sum.
struct Stretch {
  double* first;
  double* last;
  double* sum;
};

/// Hands out the vectors of one transition from a block of memory.
class Vectors {
 public:
  Vectors(std::vector<double>& memory, std::size_t size, std::size_t count) : size_(size) {
    if (memory.size() < size * count) memory.resize(size * count);
    next_ = memory.data();
  }

  double* take(std::size_t count = 1) { return std::exchange(next_, next_ + size_ * count); }

 private:
  std::size_t size_;
  double* next_;
};

class Leapfrog {
 public:
  static constexpr std::size_t vectors_needed = 2;

  Leapfrog(Density& density, const Metric& metric, Vectors& vectors)
      : density_(density),
        metric_(metric),
        size_(metric.dimension()),
        diagonal_(metric.is_diagonal()),
        gradient_(vectors.take()),
        scratch_(vectors.take()) {}

  /// Places `end` at `state` with a fresh momentum, and returns the energy.
  double launch(const End& end, const State& state, Random& random) {
    std::ranges::copy(state.point, end.point);
    set_force(state.gradient.data(), end.force);
    double squares = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      end.momentum[i] = random.normal();
      squares += end.momentum[i] * end.momentum[i];
    }
    return squares / 2 - state.log_density;
  }

  /// Moves `end` by one step, and returns the energy, which is infinite or NaN outside the support.
  double advance(const End& end, double step) {
    double* __restrict point = end.point;
    double* __restrict momentum = end.momentum;
    double* __restrict force = end.force;
    const double* __restrict scales = metric_.scales.data();
    const std::size_t size = size_;
    const double half = step / 2;
    if (diagonal_) {
#pragma omp simd
      for (std::size_t i = 0; i < size; ++i) {
        momentum[i] += half * force[i];
        point[i] += step * scales[i] * momentum[i];
      }
    } else {
#pragma omp simd
      for (std::size_t i = 0; i < size; ++i) momentum[i] += half * force[i];
      metric_.correlate(momentum, scratch_);
#pragma omp simd
      for (std::size_t i = 0; i < size; ++i) point[i] += step * scales[i] * scratch_[i];
    }
    log_density_ = density_.log_density_gradient({point, size}, {gradient_, size});
    set_force(gradient_, force);
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (std::size_t i = 0; i < size; ++i) {
      momentum[i] += half * force[i];
      squares += momentum[i] * momentum[i];
    }
    return std::isfinite(log_density_) ? squares / 2 - log_density_ : std::numeric_limits<double>::infinity();
  }

  /// At the point last reached.
  [[nodiscard]] double log_density() const { return log_density_; }
  [[nodiscard]] const double* gradient() const { return gradient_; }

 private:
  void set_force(const double* gradient, double* force) {
    double* scaled = diagonal_ ? force : scratch_;
    const double* scales = metric_.scales.data();
#pragma omp simd
    for (std::size_t i = 0; i < size_; ++i) scaled[i] = scales[i] * gradient[i];
    if (!diagonal_) metric_.correlate(scaled, force);
  }

  Density& density_;
  const Metric& metric_;
  std::size_t size_;
  bool diagonal_;
  double* gradient_;
  double* scratch_;
  double log_density_ = 0;
};

/// Writes the sum of two adjacent stretches to `sum`, which may be either's own. Returns whether the whole
/// turns back, or either stretch does when it is extended by the nearest state of the other.
bool join_turns(const Stretch& earlier, const Stretch& later, double* sum, std::size_t size) {
  double whole_first = 0, whole_last = 0, earlier_first = 0, earlier_last = 0, later_first = 0,
         later_last = 0;
#pragma omp simd reduction(+ : whole_first, whole_last, earlier_first, earlier_last, later_first, later_last)
  for (std::size_t i = 0; i < size; ++i) {
    const double whole = earlier.sum[i] + later.sum[i];
    const double extended_earlier = earlier.sum[i] + later.first[i];
    const double extended_later = later.sum[i] + earlier.last[i];
    whole_first += whole * earlier.first[i];
    whole_last += whole * later.last[i];
    earlier_first += extended_earlier * earlier.first[i];
    earlier_last += extended_earlier * later.first[i];
    later_first += extended_later * earlier.last[i];
    later_last += extended_later * later.last[i];
    sum[i] = whole;
  }
  return std::min({whole_first, whole_last, earlier_first, earlier_last, later_first, later_last}) <= 0;
}

/// The same for two single states, where the three conditions are one.
bool pair_turns(const double* earlier, const double* later, double* sum, std::size_t size) {
  double first = 0, last = 0;
#pragma omp simd reduction(+ : first, last)
  for (std::size_t i = 0; i < size; ++i) {
    sum[i] = earlier[i] + later[i];
    first += sum[i] * earlier[i];
    last += sum[i] * later[i];
  }
  return first <= 0 || last <= 0;
}

/// One transition. Subtrees are built leaf by leaf; the binary digits of a leaf's number say which finished
/// stretches it completes, so at most one waits at each level.
class Trajectory {
 public:
  static std::size_t vectors_needed(int max_depth) {
    return Leapfrog::vectors_needed + 11 + 3 * static_cast<std::size_t>(max_depth);
  }

  Trajectory(Density& density, const Metric& metric, int max_depth, Vectors vectors, Random& random)
      : leapfrog_(density, metric, vectors),
        random_(random),
        size_(metric.dimension()),
        ends_(vectors.take(6)),
        total_(vectors.take()),
        inner_momentum_(vectors.take()),
        sum_(vectors.take()),
        chosen_point_(vectors.take()),
        chosen_gradient_(vectors.take()),
        levels_(vectors.take(3 * static_cast<std::size_t>(max_depth))),
        max_depth_(max_depth) {}

  StepInfo run(double step_size, State& state) {
    info_ = {.hamiltonian = true, .step_size = step_size};
    info_.energy = first_energy_ = leapfrog_.launch(end(true), state, random_);
    std::copy_n(end(true).point, 3 * size_, end(false).point);
    std::copy_n(end(true).momentum, size_, total_);

    std::uint64_t directions = random_();
    bool turned = false;
    while (!turned && info_.tree_depth < max_depth_) {
      const bool forward = (directions & 1U) != 0;
      directions >>= 1U;
      std::copy_n(end(forward).momentum, size_, inner_momentum_);
      Stretch added{};
      if (!build_subtree(end(forward), forward ? step_size : -step_size, added)) break;
      ++info_.tree_depth;
      // Favouring the new half moves the chain further, and keeps the target (Betancourt 2017, A.3.2).
      if (subtree_weight_ >= weight_ || random_.uniform() * weight_ < subtree_weight_) {
        std::copy_n(chosen_point_, size_, state.point.begin());
        std::copy_n(chosen_gradient_, size_, state.gradient.begin());
        state.log_density = chosen_log_density_;
        info_.energy = chosen_energy_;
      }
      weight_ += subtree_weight_;
      turned = join_turns({end(!forward).momentum, inner_momentum_, total_}, added, total_, size_);
    }
    info_.reached_max_depth = !turned && info_.tree_depth == max_depth_;
    info_.evaluations = info_.leapfrog_steps;
    info_.acceptance = acceptance_sum_ / static_cast<double>(info_.leapfrog_steps);
    return info_;
  }

 private:
  [[nodiscard]] End end(bool forward) const {
    double* first = ends_ + (forward ? 0 : 3 * size_);
    return {first, first + size_, first + 2 * size_};
  }

  [[nodiscard]] Stretch waiting_at(std::size_t level) const {
    double* first = levels_ + 3 * size_ * level;
    return level == 0 ? Stretch{first, first, first} : Stretch{first, first + size_, first + 2 * size_};
  }

  /// Extends the trajectory by as many states as it has. Returns false if they diverge or turn back.
  bool build_subtree(const End& tip, double step, Stretch& built) {
    subtree_weight_ = 0;
    replace_above_ = -1;
    const std::uint64_t leaves = std::uint64_t{1} << static_cast<unsigned>(info_.tree_depth);
    for (std::uint64_t leaf = 0; leaf < leaves; ++leaf) {
      if (!add_leaf(tip, step)) return false;
      built = {tip.momentum, tip.momentum, tip.momentum};
      std::size_t level = 0;
      for (; ((leaf >> level) & 1U) != 0; ++level) {
        const Stretch earlier = waiting_at(level);
        if (level == 0 ? pair_turns(earlier.first, tip.momentum, sum_, size_)
                       : join_turns(earlier, built, sum_, size_)) {
          return false;
        }
        built = {earlier.first, tip.momentum, sum_};
      }
      if (leaf + 1 == leaves) break;
      const Stretch slot = waiting_at(level);
      std::copy_n(built.first, size_, slot.first);
      if (level > 0) {
        std::copy_n(built.last, size_, slot.last);
        std::copy_n(built.sum, size_, slot.sum);
      }
    }
    return true;
  }

  bool add_leaf(const End& tip, double step) {
    const double energy = leapfrog_.advance(tip, step);
    ++info_.leapfrog_steps;
    const double log_weight = first_energy_ - energy;
    if (!(log_weight > -max_energy_error)) {
      info_.divergent = true;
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
      std::copy_n(tip.point, size_, chosen_point_);
      std::copy_n(leapfrog_.gradient(), size_, chosen_gradient_);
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
  std::size_t size_;
  double* ends_;
  /// The sum of the momenta before the subtree being built, and the one next to that subtree.
  double* total_;
  double* inner_momentum_;
  double* sum_;
  /// The subtree's candidate for the next state.
  double* chosen_point_;
  double* chosen_gradient_;
  double* levels_;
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
  const Vectors vectors(memory_, state.point.size(), Trajectory::vectors_needed(max_depth));
  StepInfo info = Trajectory(density, metric, max_depth, vectors, random).run(step_size, state);
  info.evaluations += before;
  return info;
}

double Nuts::find_step_size(Density& density, const Metric& metric, double step_size, State& state,
                            Random& random, std::int64_t* evaluations) {
  if (state.point.empty()) return step_size;
  const std::int64_t before = ensure_gradient(density, state);
  if (evaluations != nullptr) *evaluations += before;
  Vectors vectors(memory_, state.point.size(), Leapfrog::vectors_needed + 3);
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
