#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "runtime/kernels/kernel.h"

namespace jrjc {

struct LatentFit;

struct LatentRequest {
  /// Scales the work after which the fit is given up.
  double effort = 1;
  /// Not if the fit is wanted because NUTS does badly in the model's own coordinates.
  bool allows_joint_walk = true;
};

/// One chain's view of the LatentFit of one model, which is learned once for a whole run. Copies share that
/// work. The result does not depend on which of them does it.
class SharedLatentFit {
 public:
  using Start = std::function<State(Density&, Random&)>;

  /// Never has a fit.
  SharedLatentFit() = default;
  /// Has none either if `kernel` asks for a particular sampler or metric.
  SharedLatentFit(const KernelSettings& kernel, Start start, std::uint64_t seed, std::uint64_t stream);

  /// Whether `learn` is still to be called.
  [[nodiscard]] bool is_pending() const { return work_ != nullptr; }
  /// Learns the fit with this thread's `density`, or waits for the thread that does. `request` is the same
  /// for all copies.
  void learn(Density& density, const LatentRequest& request);
  /// Does without a fit.
  void decline() { work_.reset(); }
  /// Null if there is none.
  [[nodiscard]] const std::shared_ptr<const LatentFit>& fit() const { return fit_; }

  /// Saves the fit itself, which another processor would not reproduce.
  void transfer(Archive& archive, Density& density);

 private:
  struct Work;

  std::shared_ptr<Work> work_;
  std::shared_ptr<const LatentFit> fit_;
};

}  // namespace jrjc
