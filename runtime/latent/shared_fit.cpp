#include "runtime/latent/shared_fit.h"

#include <mutex>
#include <utility>

#include "runtime/latent/latent_fit.h"

namespace jrjc {

struct SharedLatentFit::Work {
  Start start;
  std::uint64_t seed = 0, stream = 0;
  std::mutex mutex;
  bool is_done = false;
  std::shared_ptr<const LatentFit> fit;
};

SharedLatentFit::SharedLatentFit(const KernelSettings& kernel, Start start, std::uint64_t seed,
                                 std::uint64_t stream) {
  if (kernel.kind != KernelKind::Auto || kernel.metric != MetricKind::Auto) return;
  work_ = std::make_shared<Work>();
  work_->start = std::move(start);
  work_->seed = seed;
  work_->stream = stream;
}

void SharedLatentFit::learn(Density& density, const LatentRequest& request) {
  // Chains, and the runs of an evidence, count their substreams from 0.
  constexpr std::uint64_t substream = 0x1a7e47;
  if (!work_) return;
  {
    const std::scoped_lock lock(work_->mutex);
    if (!work_->is_done && may_have_latent_block(density)) {
      Random random(work_->seed, work_->stream, substream);
      if (auto fit = fit_latent(density, work_->start(density, random).point, request, random))
        work_->fit = std::make_shared<const LatentFit>(std::move(*fit));
    }
    work_->is_done = true;
    fit_ = work_->fit;
  }
  work_.reset();
}

void SharedLatentFit::transfer(Archive& archive, Density& density) {
  bool was_pending = is_pending();
  bool has_fit = fit_ != nullptr;
  archive(was_pending, has_fit);
  if (!was_pending) work_.reset();
  if (!has_fit) return;
  LatentFit fit = archive.loading() ? LatentFit() : *fit_;
  archive(fit);
  if (!archive.loading()) return;
  archive.require(!was_pending && fit.block.dimension() == density.dimension() &&
                  second_derivatives_of(density) != nullptr);
  fit_ = std::make_shared<const LatentFit>(std::move(fit));
}

}  // namespace jrjc
