// The Laplace approximation to the integral of a likelihood over a latent normal vector with covariance K
// (Rasmussen and Williams 2006, sections 3.4 and 5.5; Margossian 2023). W is minus the Hessian of the log
// likelihood. Only I + W K is factored, so W need not be definite and K may be singular.
//
// The operands are the log integral, the mode, K \ mode, the inverse of I + W K and the blocks of W side by
// side; then K, the guess, the arguments, the constants, and the controls: the tolerance and the most steps.
//
// The callback's state is the latent vector and then the arguments. In `laplace`, its pullback takes a
// direction in place of the arguments, and adds the Hessian times that direction to their adjoints.
// `laplace_by_differences` is for a likelihood that the compiler cannot differentiate twice.

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "stdlib/native/blocks.h"
#include "stdlib/native/solvers.h"

namespace jrjc::native {
namespace {

struct Settings {
  /// On Newton's decrement, the squared distance to the mode in standard deviations. The first is rounding
  /// error, and within the second the objective is too flat for a line search to tell its values apart.
  double converged = 1e-22;
  double quadratic = 1e-7;
  int most_halvings = 60;
  /// The steps of central differences: of gradients, in the latent variables' units and of fourth order; and
  /// of Hessians, in standard deviations. Each balances rounding against truncation.
  double gradient_step = 1e-3;
  double hessian_step = 2e-4;
  /// How much of a Hessian product may lie outside the declared blocks.
  double block_leak = 1e-6;
  /// Of each prior variance. It keeps rounding from making a singular covariance indefinite.
  double jitter = 1e-8;
};
constexpr Settings settings;

constexpr const char* no_mode = "the solver found no mode of the latent variables";

Dense column(double* data, Index size) { return column_major(data, size, 1); }

class Problem {
 public:
  Problem(const BlockCall& call, bool has_products)
      : call_(call),
        has_products_(has_products),
        n_(call.operands[1].rows),
        size_(n_ + count(call.operands[7])),
        mode_(call.operands[1].values),
        weights_(call.operands[2].values),
        shrinkage_(values(call.operands[3])),
        blocks_(values(call.operands[4])),
        covariance_(values(call.operands[5])),
        state_(vector()),
        gradient_(vector()),
        direction_(vector()),
        product_(vector()),
        moved_(vector()),
        moved_gradient_(vector()) {
    std::copy_n(call.operands[7].values, size_ - n_, state_ + n_);
  }

  const char* solve() {
    const double* controls = call_.operands[9].values;
    if (!(controls[0] >= 0 && controls[1] >= 1))
      return "the tolerance must not be negative, nor max_num_steps less than 1";
    if (const char* failure = find_mode(controls[0], controls[1])) return failure;
    if (const char* failure = check_blocks()) return failure;
    double log_determinant = 0;
    for (Index i = 0; i < n_; ++i) log_determinant += std::log(std::abs(factors_.storage(i, i)));
    call_.operands[0].values[0] = value_ - 0.5 * (dot(weights_, mode_, n_) + log_determinant);
    shrinkage_.for_each([&](Index i, Index j) { shrinkage_(i, j) = i == j ? 1 : 0; });
    factors_.solve(shrinkage_);
    return is_maximum() ? nullptr : no_mode;
  }

  /// Returns false if the callback fails.
  bool add_adjoints() {
    const double seed = call_.operands[0].adjoints[0];
    std::copy_n(mode_, n_, state_);
    // The gradient of minus half the log determinant, through W, and how the mode's own change passes it on.
    double* const slopes = vector();
    if (!add_determinant_slopes(slopes)) return false;
    const Dense passed = column(vector(), n_);
    multiply_add(passed, 1, shrinkage_, column(slopes, n_));

    if (call_.operands[5].adjoints != nullptr) {
      const Dense total = adjoints(call_.operands[5]);
      total.for_each([&](Index i, Index j) {
        double reduced = 0;
        for (Index k = 0; k < block(); ++k) reduced += shrinkage_(i, j - j % block() + k) * blocks_(k, j);
        total(i, j) += seed * ((0.5 * weights_[i] + passed.data[i]) * weights_[j] - 0.5 * reduced);
      });
    }
    if (call_.operands[7].adjoints == nullptr) return true;
    std::fill_n(direction_, n_, 0.0);
    multiply_add(column(direction_, n_), 1, covariance_, passed);
    if (!differentiate()) return false;
    for (Index i = n_; i < size_; ++i)
      call_.operands[7].adjoints[i - n_] += seed * (gradient_[i] + slopes[i] + product_[i]);
    return true;
  }

 private:
  [[nodiscard]] double* vector() const { return zeros(*call_.scratch, size_, 1).data; }
  [[nodiscard]] Index block() const { return blocks_.rows; }

  bool pull_back(const double* state, double* gradient) {
    const double weight = 1;
    std::fill_n(gradient, size_, 0.0);
    return call_.callback->pullback(call_.callback->context, 0, state, direction_, call_.operands[8].values,
                                    &value_, &weight, gradient, product_);
  }

  /// At `state_`: sets `value_`, `gradient_`, and `product_` to the Hessian times `direction_`.
  bool differentiate() {
    std::fill_n(product_, size_, 0.0);
    double longest = 0;
    for (Index i = 0; i < n_ && !has_products_; ++i) longest = std::max(longest, std::abs(direction_[i]));
    if (longest > 0) {
      const double step = settings.gradient_step / longest;
      for (const auto& [multiple, weight] : {std::pair(-2.0, 1.0), {-1.0, -8.0}, {1.0, 8.0}, {2.0, -1.0}}) {
        for (Index i = 0; i < size_; ++i) moved_[i] = state_[i] + multiple * step * direction_[i];
        if (!pull_back(moved_, moved_gradient_)) return false;
        for (Index i = 0; i < size_; ++i) product_[i] += weight * moved_gradient_[i] / (12 * step);
      }
    }
    return pull_back(state_, gradient_);
  }

  /// At `state_`: sets `value_`, `gradient_` and the blocks. One product gives a column of every block.
  bool linearize() {
    for (Index k = 0; k < block(); ++k) {
      for (Index i = 0; i < n_; ++i) direction_[i] = i % block() == k ? 1 : 0;
      if (!differentiate()) return false;
      for (Index i = 0; i < n_; ++i) blocks_(i % block(), i - i % block() + k) = -product_[i];
    }
    return true;
  }

  /// Element i of W x.
  [[nodiscard]] double times_curvature(Index i, const double* x) const {
    return dot(&blocks_(0, i), x + i - i % block(), block());
  }

  /// Sets `target` to K \ the peak of the quadratic expansion at `state_`, and `peak` to that peak.
  void newton_target(double* target, double* peak) const {
    const Dense matrix = factors_.square();
    matrix.for_each(
        [&](Index i, Index j) { matrix(i, j) = (i == j ? 1 : 0) + times_curvature(i, &covariance_(0, j)); });
    factors_.factor();
    for (Index i = 0; i < n_; ++i) target[i] = gradient_[i] + times_curvature(i, state_);
    factors_.solve(column(target, n_));
    std::fill_n(peak, n_, 0.0);
    multiply_add(column(peak, n_), 1, covariance_, column(target, n_));
  }

  /// Replaces W by a diagonal matrix that is at least W and minus W, so that Newton's step goes uphill.
  void make_concave() const {
    for (Index j = 0; j < n_; ++j) {
      double bound = 0;
      for (Index k = 0; k < block(); ++k) bound += std::abs(std::exchange(blocks_(k, j), 0));
      blocks_(j % block(), j) = bound;
    }
  }

  /// Newton's method with a backtracking line search. It leaves everything as it is at the mode.
  const char* find_mode(double tolerance, double most_steps) {
    factors_ = {zeros(*call_.scratch, n_, n_ + 1)};
    double* const target = vector();
    double* const peak = vector();
    double* const trial = vector();
    const auto rise = [&] {
      double total = 0;
      for (Index i = 0; i < n_; ++i) total += (gradient_[i] - weights_[i]) * (peak[i] - mode_[i]);
      return total;
    };
    // K \ guess is not known, so the first step is from zero, towards the peak of the expansion at the guess.
    std::fill_n(mode_, n_, 0.0);
    std::fill_n(weights_, n_, 0.0);
    std::copy_n(call_.operands[6].values, n_, state_);
    double objective = -std::numeric_limits<double>::infinity();
    double last_decrement = std::numeric_limits<double>::infinity();
    for (double step = 0;; ++step) {
      if (!linearize()) return callback_failed;
      newton_target(target, peak);
      const bool is_current = std::equal(mode_, mode_ + n_, state_);
      double decrement = is_current ? rise() : last_decrement;
      const bool has_stalled = std::abs(decrement) >= 0.25 * last_decrement || step >= most_steps;
      if (std::abs(decrement) <= (has_stalled ? tolerance : settings.converged)) return nullptr;
      if (step >= most_steps) return "the solver found no mode of the latent variables within max_num_steps";
      last_decrement = std::abs(decrement);
      if (is_current) objective = value_ - 0.5 * dot(weights_, mode_, n_);
      if (!(decrement > 0)) {
        make_concave();
        newton_target(target, peak);
        decrement = rise();
      }
      double share = 1;
      for (int halvings = 0;; ++halvings, share /= 2) {
        if (halvings > settings.most_halvings) return no_mode;
        for (Index i = 0; i < n_; ++i) {
          trial[i] = weights_[i] + share * (target[i] - weights_[i]);
          state_[i] = mode_[i] + share * (peak[i] - mode_[i]);
        }
        if (!is_finite({state_, static_cast<std::size_t>(n_)})) return no_mode;
        if (!call_.callback->value(call_.callback->context, 0, state_, direction_, call_.operands[8].values,
                                   &value_))
          return callback_failed;
        if (decrement < settings.quadratic || value_ - 0.5 * dot(trial, state_, n_) > objective) break;
      }
      std::copy_n(trial, n_, weights_);
      std::copy_n(state_, n_, mode_);
    }
  }

  /// It is where W is diagonally dominant. Otherwise the approximation's covariance must be semidefinite.
  [[nodiscard]] bool is_maximum() const {
    bool is_dominant = true;
    for (Index j = 0; j < n_; ++j) {
      double total = 0;
      for (Index k = 0; k < block(); ++k) total += std::abs(blocks_(k, j));
      is_dominant = is_dominant && 2 * blocks_(j % block(), j) >= total;
    }
    if (is_dominant) return true;
    const Dense posterior = product(*call_.scratch, covariance_, shrinkage_);
    for (Index i = 0; i < n_; ++i)
      posterior(i, i) += settings.jitter * covariance_(i, i) + std::numeric_limits<double>::min();
    return factor_cholesky(posterior.data, n_);
  }

  /// Blocks that are too small would give a wrong value with no other sign.
  const char* check_blocks() {
    for (Index i = 0; i < n_; ++i) direction_[i] = std::sin(static_cast<double>(i * i + 1));
    if (!differentiate()) return callback_failed;
    double leak = 0;
    double total = 0;
    for (Index i = 0; i < n_; ++i) {
      leak += std::abs(product_[i] + times_curvature(i, direction_));
      total += std::abs(product_[i]) + (has_products_ ? 0 : std::abs(gradient_[i]));
    }
    return leak <= settings.block_leak * total
               ? nullptr
               : "the likelihood's Hessian is not block diagonal with blocks of hessian_block_size";
  }

  /// Of half the trace of the Hessian times the approximation's covariance, with that held fixed. Each column
  /// of the blocks is one difference of two Hessian products.
  bool add_determinant_slopes(double* slopes) {
    const auto posterior = [&](Index i, Index j) { return dot(&covariance_(0, i), &shrinkage_(0, j), n_); };
    double* const deviations = vector();
    for (Index k = 0; k < block(); ++k) {
      for (Index j = k; j < n_; j += block()) {
        deviations[j] = std::sqrt(std::max(posterior(j, j), 0.0));
        for (Index i = j - k; i < j - k + block(); ++i)
          direction_[i] = deviations[j] > 0 ? posterior(i, j) / deviations[j] : 0;
      }
      for (const double step : {settings.hessian_step, -settings.hessian_step}) {
        for (Index j = k; j < n_; j += block()) state_[j] = mode_[j] + step * deviations[j];
        if (!differentiate()) return false;
        for (Index i = 0; i < size_; ++i) slopes[i] += product_[i] / (4 * step);
      }
      std::copy_n(mode_, n_, state_);
    }
    return true;
  }

  const BlockCall& call_;
  bool has_products_;
  /// The number of latent variables, and that with the arguments.
  Index n_, size_;
  double* mode_;
  double* weights_;
  Dense shrinkage_, blocks_, covariance_;
  /// Each has `size_` elements.
  double* state_;
  double* gradient_;
  double* direction_;
  double* product_;
  double* moved_;
  double* moved_gradient_;
  double value_ = 0;
  LuFactors factors_{};
};

template <bool HasProducts>
const char* forward(const BlockCall& call) {
  return Problem(call, HasProducts).solve();
}

template <bool HasProducts>
void reverse(const BlockCall& call) {
  if (call.operands[0].adjoints[0] == 0 || Problem(call, HasProducts).add_adjoints()) return;
  // A failure here cannot reject the point, but it must not leave a gradient that looks right.
  for (const Operand& input : {call.operands[5], call.operands[7]}) {
    if (input.adjoints != nullptr)
      std::fill_n(input.adjoints, count(input), std::numeric_limits<double>::quiet_NaN());
  }
}

}  // namespace

const BlockFunction laplace{5, forward<true>, reverse<true>};
const BlockFunction laplace_by_differences{5, forward<false>, reverse<false>};

}  // namespace jrjc::native
