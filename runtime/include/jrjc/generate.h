#pragma once

#include <filesystem>
#include <span>

#include "jrjc/export.h"
#include "jrjc/sample.h"

namespace jrjc {

/// Computes the transformed parameters and generated quantities of saved `draws` again, each draw in its own
/// model of `target`, with `data`. The files are joined as by `summarize_files`. Of the options, those of
/// compilation and `seed`, `threads`, `output`, `format`, `report`, `force`, `loo`, `observed`, `reference`
/// and `command` are used. Throws InputError if a draw lacks a parameter or breaks its constraint, RunError
/// for a failed write, and Interrupted.
JRJC_API SampleResult generate(const Target& target, const Data& data,
                               std::span<const std::filesystem::path> draws,
                               const SampleOptions& options = {}, const Callbacks& callbacks = {});

}  // namespace jrjc
