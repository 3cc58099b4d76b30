#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "runtime/draws/read_draws.h"
#include "runtime/spaces/space.h"
#include "support/file.h"

namespace jrjc {

struct Regenerated {
  /// Its models have the keys of the space that made it.
  SavedRun run;
  /// For each chain, its tidy rows, if they were asked for.
  std::vector<File> rows;
};

struct RegenerationOptions {
  /// Of the generated quantities. Each chain has a stream of its own.
  std::uint64_t seed = 0;
  std::size_t threads = 1;
  bool writes_rows = false;
  std::function<void(const Draw&)> on_draw;
  const std::atomic<bool>* cancel = nullptr;
};

/// The draws of `saved` with all but their parameters computed again, each in the model of `space` that has
/// the name of its own. The space must have been compiled with `unconstrain`. Throws InputError, naming the
/// draw, if one does not fit.
Regenerated regenerate(const Space& space, const SavedRun& saved, const RegenerationOptions& options);

}  // namespace jrjc
