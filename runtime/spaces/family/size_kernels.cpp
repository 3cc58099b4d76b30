#include "runtime/spaces/family/size_kernels.h"

#include <algorithm>

namespace jrjc::family {

std::vector<Stage> adaptation_windows(std::int64_t warmup) {
  // The jumps cannot be planned from fewer iterations.
  const std::int64_t total = std::max<std::int64_t>(warmup, 200);
  std::vector<Stage> windows;
  for (const std::int64_t percent : {2, 3, 5, 8, 12, 20, 20, 30}) windows.push_back({total * percent / 100});
  return windows;
}

SizeKernels::Entry& SizeKernels::at(std::size_t size) {
  Entry& entry = entries_[size];
  if (!entry.kernel) {
    entry.kernel = make_sweeping_kernel(*density_of_(size), settings_);
    if (warmed_up_) entry.kernel->end_warm_up();
  }
  return entry;
}

StepInfo SizeKernels::warm_up(std::size_t size, State& state, Random& random, double progress) {
  Entry& entry = at(size);
  ++entry.experience;
  return entry.kernel->warm_up(state, random, progress);
}

void SizeKernels::end_warm_up() {
  for (auto& [size, entry] : entries_) entry.kernel->end_warm_up();
  warmed_up_ = true;
}

std::int64_t SizeKernels::experience(std::size_t size) const {
  const auto found = entries_.find(size);
  return found == entries_.end() ? 0 : found->second.experience;
}

void SizeKernels::transfer(Archive& archive) {
  std::vector<std::size_t> sizes;
  sizes.reserve(entries_.size());
  for (const auto& [size, entry] : entries_) sizes.push_back(size);
  archive(warmed_up_, sizes);
  for (const std::size_t size : sizes) {
    Entry& entry = entries_[size];
    if (!entry.kernel) {
      Density* density = density_of_(size);
      archive.require(density != nullptr);
      entry.kernel = make_sweeping_kernel(*density, settings_);
    }
    archive(*entry.kernel, entry.experience);
  }
}

}  // namespace jrjc::family
