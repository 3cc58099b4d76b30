#pragma once

#include <cstdint>
#include <vector>

#include "runtime/summary/summarize.h"

namespace jrjc {

struct RankedModel {
  ModelRecord record;
  std::int64_t visits = 0;
};

/// The listed and the visited models, most visited first, with exact counts. Sets `models_visited`. Where
/// there are too many for a fixed amount of memory, some that have under 1/8192 of the draws are left out.
std::vector<RankedModel> rank_models(const SpaceRecord& space, Tallies tallies, RunSummary& summary);

}  // namespace jrjc
