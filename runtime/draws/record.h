#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jrjc/summary.h"
#include "runtime/diagnostics/sampler_health.h"
#include "runtime/kernels/kernel.h"
#include "support/model_key.h"

namespace jrjc {

/// The topic of a warning that the audit could not decide a prior.
inline constexpr const char* undecided_prior = "undecided prior";

/// The topic of a note that a model's density is itself an approximation.
inline constexpr const char* approximate_density = "approximate density";

/// The version of all formats of draws, which their `# run=` comment states.
inline constexpr int draws_format_version = 1;

/// What starts the comment that holds the run's record, in all formats.
inline constexpr std::string_view run_comment = "# run=";

/// The name of each SpaceKind.
inline constexpr std::array<std::string_view, 4> space_kinds{"single", "listed", "subset", "count"};

struct ModelRecord {
  std::int64_t id = 0;
  std::string name;
  double prior = 1;
  /// Those of the space's candidates that it has.
  std::vector<std::size_t> candidates;
  std::vector<Divisor> divisors;
};

/// Their errors are taken to be independent.
Estimate log_product(std::span<const Divisor> divisors);

/// What the summary needs of a subset family's prior.
struct SubsetRecord {
  /// A member's log prior is `by_size` of its size plus the `log_odds` of its candidates, if there are any.
  /// The first is empty if it is not known.
  std::vector<double> by_size, log_odds;
  /// The rest is for a family with requirements. For each candidate: those that it requires, and the log
  /// prior odds of the members that it could leave against those that it could enter.
  std::vector<std::vector<std::size_t>> parents;
  std::vector<double> matched_log_odds;
  std::size_t min_size = 0, max_size = 0;
};

/// What was analysed. Paths are as the user gave them. Nothing in it differs between two runs with equal
/// draws.
struct Provenance {
  struct Text {
    std::string name;
    /// Empty if it was too long to keep.
    std::string content;
  };

  /// The manifest first, if there is one.
  std::vector<Text> sources;
  std::vector<std::string> data_files;
  /// Of the values that the models read.
  std::string data_digest;
  /// That of the run, and then of each `generate` on its draws.
  std::vector<std::string> commands;
};

struct SpaceRecord {
  SpaceKind kind = SpaceKind::Single;
  /// Every model, or none where they are too many to list.
  std::vector<ModelRecord> models;
  /// What some models have and others lack. A subset's name is its candidates joined by `+`.
  std::vector<std::string> candidates;
  /// Of a family: the prior probability of each size from 0, and of each candidate. A count family's sizes
  /// end with its last model. A subset family's are empty if not known, and those beyond the end are
  /// negligible.
  std::vector<double> size_prior, inclusion_prior;
  /// Of a single model: how many of its columns are of each ValueKind, which Stan's format does not say.
  std::vector<std::size_t> columns_by_kind;
  bool evidence_up_to_constant = false;
  /// What was already known before sampling.
  std::vector<Warning> warnings;
  /// False if the draws are from the prior.
  bool likelihood = true;
  bool as_written = false;
  /// Of a subset family: what is divided out, for display, and the standard errors of the logs that are
  /// subtracted for each size from 0 and for each candidate. Those beyond the end are 0.
  std::vector<Divisor> divisors;
  std::vector<double> size_divisor_errors, candidate_divisor_errors;
  SubsetRecord subsets;
  /// Whether the candidates are the values of a grid's options.
  bool is_grid = false;
  /// The model that the user chose for Bayes factors to be against, if any.
  std::string reference;
  Provenance provenance;

  /// The key of `models[position]`.
  [[nodiscard]] ModelKey key_of(std::size_t position) const {
    if (kind == SpaceKind::Subset) return models[position].candidates;
    return {kind == SpaceKind::Count ? size_prior.size() - models.size() + position : position};
  }
};

struct EvidenceRecord {
  std::string model;
  Estimate log_evidence;
};

/// What a chain knows beyond its draws. Totals run from the end of warm-up to the last draw.
struct ChainRecord {
  int number = 1;
  /// The draws that go with this record.
  std::int64_t first_draw = 1;
  std::int64_t draws = 0;
  /// The number of the last draw that was asked for.
  std::int64_t planned_draw = 0;

  std::vector<MoveCounts> moves;
  SamplerHealth health;
  std::vector<EvidenceRecord> evidence;
  std::vector<Warning> warnings;

  /// Only for the comments of Stan's format. The `# run=` comment leaves them out.
  Tuning tuning;
  std::int64_t warm_up_evaluations = 0;
  double warm_up_seconds = 0;
  double sampling_seconds = 0;

  [[nodiscard]] bool is_finished() const { return first_draw + draws > planned_draw; }
};

/// What a file of draws says about its run, so that the summary can be made again from files alone.
struct RunRecord {
  /// The same for all segments and chains of one run. Empty for draws that another program wrote.
  std::string id;
  std::uint64_t seed = 0;
  std::int64_t warmup = 0;
  std::int64_t thin = 1;
  SpaceRecord space;
  std::vector<ChainRecord> chains;
  /// In Stan's format, which has a file for each chain: the chains whose files were written together with
  /// this one. The count is 0 where that is not recorded.
  int first_sibling = 1;
  int siblings = 0;
  /// Of the draws that go with this record, which are `loo_draws` in all chains together.
  std::vector<LooSummary> loo;
  std::vector<Warning> loo_warnings;
  std::int64_t loo_draws = 0;
};

/// On one line.
std::string to_json(const RunRecord& record);
/// Throws InputError, starting with `origin`, if `json` is not what `to_json` writes.
RunRecord parse_run_record(std::string_view json, const std::string& origin);

}  // namespace jrjc
