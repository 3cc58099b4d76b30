#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/kernels/state.h"
#include "runtime/model/density.h"
#include "support/archive.h"
#include "support/random.h"

namespace jrjc {

enum class KernelKind : std::uint8_t { Auto, Nuts, RandomWalk, Window, Gibbs };
enum class MetricKind : std::uint8_t { Auto, Unit, Diagonal, LowRank, Dense };

struct KernelSettings {
  KernelKind kind = KernelKind::Auto;

  /// NUTS. The step size is where its adaptation starts.
  double target_accept = 0.8;
  int max_depth = 10;
  double step_size = 1;
  MetricKind metric = MetricKind::Auto;

  /// The random walk. The scale is that of each coordinate before anything is learned.
  double within_scale = 0.2;
  double within_target_accept = 0.3;

  /// How far the window reaches to each side, on the constrained scale. Zero learns it for each coordinate.
  double width = 0;
};

/// `auto`, `nuts`, `rw`, `window` or `gibbs`. Throws InputError, listing them, for any other name.
KernelKind parse_kernel_kind(const std::string& name);
/// `auto`, `unit`, `diag`, `low-rank` or `dense`, or Stan's `unit_e`, `diag_e` or `dense_e`.
MetricKind parse_metric_kind(const std::string& name);
std::string to_string(KernelKind kind);
std::string to_string(MetricKind kind);

/// Throws InputError, naming the flag, for a setting out of its range.
void validate(const KernelSettings& settings);
/// The settings that bear on the draws, as one line that differs whenever they do.
std::string describe(const KernelSettings& settings);

/// Which functions of a Density a kernel calls often enough to deserve code of their own.
struct KernelNeeds {
  bool value = false;
  bool gradient = false;
  bool bounds = false;
};
KernelNeeds needs(const KernelSettings& settings);

/// What warm-up has settled on.
struct Tuning {
  /// Never `Auto`.
  KernelKind kind = KernelKind::Nuts;
  MetricKind metric = MetricKind::Unit;
  double step_size = 0;
  /// The diagonal of the inverse metric, or of the proposal's covariance.
  std::vector<double> variances;
  /// The coordinates along which `auto` found steps, and which it updates without gradients.
  std::vector<std::size_t> stepped_coordinates;
};

/// A Markov kernel that leaves one density invariant, with its adaptation. Between steps the caller may
/// replace the state with any other point of the density. With dimension 0 a step does nothing.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// A step that is learned from. `progress`, from 0 to 1, is the share of the chain's warm-up that has
  /// passed. It must not decrease; any number of steps, or none, may be taken on the way.
  virtual StepInfo warm_up(State& state, Random& random, double progress) = 0;
  /// Fixes the tuning. Call it once, between the last `warm_up` and the first `step`.
  virtual void end_warm_up() = 0;
  /// A step with the tuning as it is.
  virtual StepInfo step(State& state, Random& random) = 0;

  [[nodiscard]] virtual Tuning tuning() const = 0;
  /// Saves everything that later steps depend on, or loads it into a kernel made with the same arguments.
  virtual void transfer(Archive& archive) = 0;
};

/// `density` must outlive the kernel and keep its dimension.
std::unique_ptr<Kernel> make_kernel(Density& density, const KernelSettings& settings);
/// The same, but one step goes about as far whatever the kernel: that of the random walk is two proposals for
/// each coordinate.
std::unique_ptr<Kernel> make_sweeping_kernel(Density& density, const KernelSettings& settings);

}  // namespace jrjc
