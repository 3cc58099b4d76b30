#pragma once

#include <span>

#include "jrjc/summary.h"
#include "runtime/draws/record.h"
#include "runtime/draws/tally.h"
#include "support/threads.h"

namespace jrjc {

/// The tallies of the chains that have draws.
using Tallies = std::span<const ChainTally* const>;

/// The whole summary. At least one tally has a draw.
RunSummary summarize_run(const RunRecord& record, Tallies tallies, std::size_t threads = available_cores());

// Its parts, in the order in which they are filled in.

/// The listed and the visited models, most visited first, with exact counts. Sets `models_visited`. Where
/// there are too many for a fixed amount of memory, some that have under 1/8192 of the draws are left out.
std::vector<ModelSummary> rank_models(const SpaceRecord& space, Tallies tallies, RunSummary& summary);
/// `models`, `inclusion`, `sizes`, `transitions`, and the counts of changes and round trips.
void summarize_visits(const SpaceRecord& space, Tallies tallies, std::size_t threads, RunSummary& summary);
/// `quantities`, `top_model_quantities` and `log_joint`.
void summarize_quantities(Tallies tallies, std::size_t threads, RunSummary& summary);
/// The evidences and Bayes factors of `models`, and warnings where they are in doubt. Returns whether they
/// confirm the visit counts.
bool summarize_evidence(const RunRecord& record, RunSummary& summary);
/// Its first part: from `log_evidence` and `prior`, the reference, the Bayes factors and their probabilities.
void compare_by_evidence(RunSummary& summary);
/// The other warnings. Where the visits are `confirmed`, rare ones are no cause for doubt.
void add_warnings(const RunRecord& record, bool confirmed, RunSummary& summary);
/// What was divided out, and its share of each MCSE. It comes last, since all chains and both estimates of a
/// probability have that error in common.
void add_divisors(const SpaceRecord& space, RunSummary& summary);
/// The Bayes factors of `inclusion`, and its priors where the models are listed. Without tallies, or where
/// every model has an evidence, they come from the evidences.
void add_inclusion_factors(const SpaceRecord& space, Tallies tallies, RunSummary& summary);
/// As `set_reference`, but only a note says so if there is no such model among those that are reported.
void use_reference(const std::string& name, RunSummary& summary);

/// The log of the ratio of two frequencies that exclude each other.
Estimate log_ratio(const Frequency& first, const Frequency& second);
/// Of `first` against `second`, from their visits alone.
Estimate log_factor_by_visits(const ModelSummary& first, const ModelSummary& second);
/// The same, but from their evidences if both have one.
Estimate log_factor_between(const ModelSummary& first, const ModelSummary& second);

}  // namespace jrjc
