#include "runtime/api/host_callbacks.h"

#include <memory>

#include "support/host_boundary.h"

namespace jrjc {

Callbacks across_boundary(Callbacks callbacks) {
  // `on_print` is called by compiled code, which crosses the boundary itself.
  callbacks.on_draw = as_callback(std::move(callbacks.on_draw));
  callbacks.on_note = as_callback(std::move(callbacks.on_note));
  callbacks.on_stuck = as_callback(std::move(callbacks.on_stuck));

  // A thread that is ending waits for its chains, so they must not go on with a long evaluation.
  const auto is_ending = std::make_shared<std::atomic<bool>>(false);
  if (callbacks.cancel == nullptr) callbacks.cancel = is_ending.get();
  callbacks.on_progress = [is_ending, report = as_callback(std::move(callbacks.on_progress))](
                              std::span<const ChainProgress> chains) {
    try {
      allow_cancellation([&] {
        if (report) report(chains);
      });
    } catch (const ForcedUnwind&) {
      *is_ending = true;
      throw;
    }
  };
  return callbacks;
}

}  // namespace jrjc
