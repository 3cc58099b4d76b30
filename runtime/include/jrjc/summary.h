#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jrjc/draw.h"
#include "jrjc/export.h"

namespace jrjc {

/// What a figure is where the draws do not define it. A warning then gives the reason.
inline constexpr double not_defined = std::numeric_limits<double>::quiet_NaN();

enum class SpaceKind : std::uint8_t { Single, Listed, Subset, Count };

/// A Monte Carlo estimate with its standard error.
struct Estimate {
  double value = not_defined;
  double mcse = not_defined;
};

/// One constant that is divided out of a model's density. Its MCSE is 0 where it is exact.
struct Divisor {
  Estimate log_value;
  std::string reason;
  /// Otherwise it is the prior's.
  bool of_likelihood = false;
};

/// The share of the draws at which something holds.
struct Frequency {
  std::int64_t visits = 0;
  double probability = not_defined;
  double mcse = not_defined;
  double ess = not_defined;
  double rhat = not_defined;
  std::size_t chains_visiting = 0;
};

struct ModelSummary {
  std::int64_t id = 0;
  std::string name;
  double prior = not_defined;
  Frequency posterior;
  /// The log marginal likelihood by bridge sampling, without the model's prior.
  Estimate log_evidence;
  /// Against `RunSummary::reference_model`.
  Estimate log_bayes_factor;
  /// The posterior probability that the evidences imply: a second opinion on `posterior`.
  Estimate evidence_probability;
  /// As in DrawLayout.
  std::vector<std::size_t> key;
  /// Their errors are part of those above.
  std::vector<Divisor> divisors;
  /// Of `evidence_probability`, which may be too small for a double.
  double log_evidence_probability = not_defined;
};

/// The posterior odds of two sets of models over their prior odds.
struct BayesFactor {
  /// Where no draw was in one of the sets, only a bound is known. It has no MCSE.
  enum class Bound : std::uint8_t { None, Lower, Upper };

  Estimate log_value;
  Bound bound = Bound::None;
};

struct InclusionSummary {
  std::string candidate;
  Frequency inclusion;
  double prior = not_defined;
  /// Of all models that have it against all that do not.
  BayesFactor factor;
  /// The same over the pairs of models that differ in this candidate alone.
  BayesFactor matched_factor;
};

/// An observation that importance sampling could not leave out.
struct InfluentialObservation {
  /// Among the terms of the likelihood, from 1.
  std::int64_t number = 0;
  double pareto_k = not_defined;
  /// Whether the model was sampled again without it.
  bool refitted = false;
};

/// Leave-one-out cross-validation of one model.
struct LooSummary {
  std::string model;
  /// The expected log predictive density, its standard error over observations, and its Monte Carlo error.
  double elpd = not_defined;
  double se = not_defined;
  double mcse = not_defined;
  /// The effective number of parameters.
  double p_eff = not_defined;
  /// From the best model's `elpd`.
  double difference = not_defined;
  double difference_se = not_defined;
  /// Among the observations that were not refitted.
  double worst_k = not_defined;
  double stacking_weight = not_defined;
  std::int64_t observations = 0;
  std::int64_t draws = 0;
  std::vector<InfluentialObservation> influential;
};

/// The members of a family that have one size.
struct SizeSummary {
  std::int64_t size = 0;
  double prior = not_defined;
  Frequency posterior;
};

/// How often a kept draw in the model with the id `from` was followed by one in `to`.
struct TransitionCount {
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::int64_t count = 0;
};

/// Since warm-up ended. An invalid proposal is one that lay outside the destination's support.
struct MoveCounts {
  std::string name;
  std::int64_t attempts = 0;
  std::int64_t accepts = 0;
  std::int64_t invalid = 0;
};

/// One scalar, over the draws of every model that has it.
struct QuantitySummary {
  static constexpr std::array<double, 5> probabilities{0.025, 0.05, 0.5, 0.95, 0.975};

  std::string name;
  ValueKind kind = ValueKind::Parameter;
  std::int64_t draws = 0;
  double mean = not_defined;
  double sd = not_defined;
  double mcse = not_defined;
  std::array<double, probabilities.size()> quantiles{};
  double rhat = not_defined;
  double ess_bulk = not_defined;
  double ess_tail = not_defined;
  /// Above 1, the quantiles, R-hat and ESS come from every `stride`-th draw, and the ESS is a lower bound.
  std::int64_t stride = 1;

  /// The share of all draws that have it.
  double presence = 1;
  /// Over all draws, with 0 where it is absent.
  Estimate averaged_mean;
  double averaged_sd = not_defined;
  std::array<double, probabilities.size()> averaged_quantiles{};
};

struct Warning {
  std::string text;
  /// Whether it casts doubt on the results.
  bool serious = false;
  /// Shared by warnings that say the same of different models or moves, and otherwise empty.
  std::string topic;
};

/// What the evidences say at one value of a data variable.
struct Variation {
  /// As JSON.
  std::string value;
  std::vector<ModelSummary> models;
  std::vector<InclusionSummary> inclusion;
  bool reliable = true;
};

struct RunSummary {
  SpaceKind kind = SpaceKind::Single;
  std::size_t chains = 0;
  /// In all chains together. It is 0 in what `evidence` and `compare` return.
  std::int64_t draws = 0;

  /// Most visited first. Every listed model is here; of a family, the most visited members are.
  std::vector<ModelSummary> models;
  std::size_t models_visited = 0;
  /// Whether counting stopped at `models_visited`.
  bool more_models_visited = false;
  /// The one that was chosen, or else the model with the highest evidence, if evidences are known.
  std::string reference_model;
  /// Whether all log evidences lack one and the same constant, which Bayes factors do not depend on.
  bool evidence_up_to_constant = false;
  std::vector<InclusionSummary> inclusion;
  /// Of a subset family, ascending: those that were visited or have a prior probability worth showing.
  std::vector<SizeSummary> sizes;
  /// Among `models`.
  std::vector<TransitionCount> transitions;
  std::vector<MoveCounts> moves;
  std::int64_t model_changes = 0;
  /// Between the two most visited models.
  std::int64_t round_trips = 0;

  std::vector<QuantitySummary> quantities;
  /// Of a count family, where `mu[2]` means something else at each size: over the draws of `models[0]`.
  std::vector<QuantitySummary> top_model_quantities;
  QuantitySummary log_joint;

  /// Of the kernels within models, since warm-up ended.
  std::int64_t kernel_steps = 0;
  std::int64_t evaluations = 0;
  std::int64_t divergences = 0;
  std::int64_t max_depth_hits = 0;

  std::vector<Warning> warnings;
  /// False if it was switched off, so that the draws are from the prior.
  bool likelihood = true;
  /// Whether each density was taken as it stands, on the user's word.
  bool as_written = false;
  /// Of a subset family: what is divided out of its members.
  std::vector<Divisor> divisors;
  bool reference_was_chosen = false;
  /// Whether `inclusion` is of the values of a grid's options.
  bool is_grid = false;

  /// The best first.
  std::vector<LooSummary> loo;
  /// The data variable that `SampleOptions::vary` names.
  std::string varied;
  std::vector<Variation> variations;

  /// Whether no warning is serious.
  [[nodiscard]] JRJC_API bool reliable() const;
};

/// Summarises tidy or Stan CSV files that hold segments and chains of one run, in any order. Throws
/// InputError for files that are damaged, overlap, leave a gap, or come from different runs.
JRJC_API RunSummary summarize_files(std::span<const std::filesystem::path> paths);

/// Gives the Bayes factors against the model `name`. Where two models do not both have an evidence, theirs is
/// from the visits. Throws InputError if the summary has no such model.
JRJC_API void set_reference(RunSummary& summary, const std::string& name);

/// One sentence on whether to trust the results.
JRJC_API std::string verdict(const RunSummary& summary);

struct TextStyle {
  /// Also lists every warning and move.
  static constexpr std::size_t all_rows = std::numeric_limits<std::size_t>::max();

  /// Tables are cut after this many rows.
  std::size_t rows = 20;
  /// Sentences are wrapped to this many columns, unless it is 0.
  std::size_t width = 0;
  /// Whether to use a terminal's escape codes.
  bool colour = false;
};

JRJC_API std::string to_text(const RunSummary& summary, const TextStyle& style = {});
/// The tables in the `format` `csv`, `markdown` or `latex`, with every row: all that apply, or the one that
/// `table` names. Throws InputError, listing the choices, for an unknown format or table.
JRJC_API std::string to_tables(const RunSummary& summary, std::string_view format,
                               std::string_view table = {});
/// On one line, as in the `# diagnostics=` comment of tidy draws.
JRJC_API std::string to_json(const RunSummary& summary);

}  // namespace jrjc
