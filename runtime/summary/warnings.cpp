#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "runtime/summary/figures.h"
#include "runtime/summary/summarize.h"
#include "runtime/summary/thresholds.h"

namespace jrjc {
namespace {

void warn_of_run(const RunRecord& record, RunSummary& summary) {
  std::vector<Warning>& warnings = summary.warnings;
  const auto add_once = [&](const Warning& warning) {
    if (std::ranges::find(warnings, warning.text, &Warning::text) == warnings.end())
      warnings.push_back(warning);
  };
  std::ranges::for_each(record.space.warnings, add_once);
  std::vector<SamplerHealth> health;
  for (const ChainRecord& chain : record.chains) {
    std::ranges::for_each(chain.warnings, add_once);
    if (chain.health.steps > 0) health.push_back(chain.health);
    if (!chain.is_finished()) {
      add_once({"The run was stopped before its last draw."});
    }
  }
  std::ranges::for_each(sampler_warnings(health, summary.kind == SpaceKind::Single), add_once);
  const auto skips = [](const ChainRecord& chain, const ChainRecord& next) {
    return next.number != chain.number + 1;
  };
  if (const auto gap = std::ranges::adjacent_find(record.chains, skips); gap != record.chains.end()) {
    warnings.push_back({fmt::format("Chain {} is missing from these files.", gap->number + 1)});
  }
  if (summary.chains > 1) return;
  warnings.push_back({summary.kind == SpaceKind::Single
                          ? "With one chain, R-hat only compares its two halves. Run four chains."
                          : "R-hat is not defined for one chain. Run four chains."});
}

void warn_of_visits(bool confirmed, RunSummary& summary) {
  std::vector<Warning>& warnings = summary.warnings;
  for (const ModelSummary& model : summary.models) {
    const Frequency& posterior = model.posterior;
    if (posterior.visits == 0 && confirmed && summary.kind == SpaceKind::Listed) {
      warnings.push_back(
          {fmt::format("Model {} was never visited. Its evidence gives it a probability of {}.", model.name,
                       probability_from_log(model.log_evidence_probability)),
           false, "unvisited"});
    } else if (posterior.visits == 0 && summary.kind == SpaceKind::Listed) {
      warnings.push_back(
          {fmt::format("Model {} was never visited, which does not prove it improbable.", model.name),
           !(model.evidence_probability.value < thresholds.negligible), "unvisited"});
    } else if (posterior.visits > 0 && posterior.chains_visiting < summary.chains &&
               (summary.kind == SpaceKind::Listed || posterior.probability >= thresholds.rare)) {
      warnings.push_back({fmt::format("Model {} was seen by only {} of the {} chains.", model.name,
                                      posterior.chains_visiting, summary.chains),
                          posterior.probability >= thresholds.rare, "seen by some"});
    }
  }
  if (summary.round_trips == 0 && (summary.models.size() > 1 || summary.kind != SpaceKind::Listed)) {
    // Among very many models, no particular one is often returned to.
    const bool diffuse = summary.models_visited > 2 &&
                         summary.models[1].posterior.probability < thresholds.rare &&
                         summary.model_changes >= thresholds.many_changes;
    // Each chain of a subset family starts at random and searches on its own. All came to one member, and
    // the density itself refused to leave it.
    const bool decisive =
        summary.kind == SpaceKind::Subset && summary.models_visited == 1 && summary.chains > 1 &&
        std::ranges::any_of(summary.moves,
                            [](const MoveCounts& move) { return move.invalid < move.attempts; });
    warnings.push_back({summary.models_visited == 1
                            ? "There was no round trip: every draw is from the same model."
                            : "There was no round trip between the two most visited models.",
                        !confirmed && !diffuse && !decisive});
  }
  for (const MoveCounts& move : summary.moves) {
    if (100 * move.accepts >= move.attempts) continue;
    warnings.push_back({fmt::format("Move {} was accepted under 1% of the time: {} of {} attempts.",
                                    move.name, move.accepts, move.attempts),
                        false, "seldom accepted"});
  }
}

/// Sorts what is summarised by whether conclusions rest on it, and notes what has no ESS.
class MixingCheck {
 public:
  explicit MixingCheck(std::size_t chains) : chains_(static_cast<double>(chains)) {}

  void add(const std::string& name, const Frequency& frequency) {
    if (frequency.probability == 0 || frequency.probability == 1) {
      unchanging_.push_back(name);
      return;
    }
    const Summary summary{.rhat = frequency.rhat, .ess_bulk = frequency.ess, .ess_tail = frequency.ess};
    add(name, summary, std::min(frequency.probability, 1 - frequency.probability) >= thresholds.rare);
  }

  void add(const QuantitySummary& quantity) {
    if (!std::isfinite(quantity.mean)) {
      not_finite_.push_back(quantity.name);
    } else if (quantity.sd == 0) {
      constant_.push_back(quantity.name);
    } else {
      const Summary summary{
          .rhat = quantity.rhat, .ess_bulk = quantity.ess_bulk, .ess_tail = quantity.ess_tail};
      const bool is_common = quantity.presence >= thresholds.rarely_present;
      if (is_common && is_chance(quantity)) return borderline_.push_back({quantity.name, summary});
      add(quantity.name, summary, is_common);
    }
  }

  void report(std::vector<Warning>& warnings) const {
    // Once something is known to mix badly, chance is no longer the likely reason for the rest.
    const bool is_troubled = !mixing_warnings(decisive_).empty();
    std::vector<NamedSummary> judged = decisive_;
    if (is_troubled) judged.insert(judged.end(), borderline_.begin(), borderline_.end());
    for (std::string& text : mixing_warnings(judged)) warnings.push_back({std::move(text), true});
    // What to do about it follows the colon, and nothing need be done.
    const auto note = [&](std::span<const NamedSummary> summaries, const char* reason) {
      for (const std::string& text : mixing_warnings(summaries))
        warnings.push_back({text.substr(0, text.rfind(": ")) + reason});
    };
    note(incidental_, is_troubled ? ". These are nearly always absent, or nearly always present."
                                  : ". Few draws bear on these, so that is expected.");
    if (!is_troubled)
      note(borderline_, ". Independent draws, as many as have these, can give as much by chance.");
    const auto list = [&](std::span<const std::string> names, std::string_view what, bool serious) {
      if (!names.empty()) warnings.push_back({fmt::format("{}: {}.", what, enumeration(names)), serious});
    };
    list(unchanging_, "These indicators never changed, so they have no ESS, R-hat or MCSE", false);
    list(constant_, "These are constant, so they have no ESS or R-hat", false);
    list(not_finite_, "These have draws that are not finite, so they have no summary", false);
    list(too_few_, "These have too few draws for an ESS or R-hat", decisive_too_few_);
  }

 private:
  /// Whether the fewer draws of a quantity that some models lack explain its R-hat. That of independent draws
  /// exceeds 1 by under 4 chains / draws, all but once in ten thousand times.
  [[nodiscard]] bool is_chance(const QuantitySummary& quantity) const {
    return quantity.presence < 1 && std::fmin(quantity.ess_bulk, quantity.ess_tail) >= 100 &&
           quantity.rhat <= 1.01 + 4 * chains_ / static_cast<double>(quantity.draws);
  }

  void add(const std::string& name, const Summary& summary, bool decisive) {
    if (std::isnan(summary.ess_bulk)) {
      too_few_.push_back(name);
      decisive_too_few_ = decisive_too_few_ || decisive;
    } else {
      (decisive ? decisive_ : incidental_).push_back({name, summary});
    }
  }

  double chains_;
  std::vector<NamedSummary> decisive_, borderline_, incidental_;
  std::vector<std::string> unchanging_, constant_, not_finite_, too_few_;
  bool decisive_too_few_ = false;
};

}  // namespace

void add_warnings(const RunRecord& record, bool confirmed, RunSummary& summary) {
  warn_of_run(record, summary);
  MixingCheck check(summary.chains);
  if (summary.kind != SpaceKind::Single) {
    warn_of_visits(confirmed, summary);
    for (const ModelSummary& model : summary.models) {
      if (model.posterior.visits > 0) check.add("model " + model.name, model.posterior);
    }
    for (const InclusionSummary& entry : summary.inclusion) {
      check.add("inclusion of " + entry.candidate, entry.inclusion);
    }
  }
  for (const SizeSummary& entry : summary.sizes) {
    if (entry.posterior.visits > 0) check.add(fmt::format("size {}", entry.size), entry.posterior);
  }
  for (const QuantitySummary& quantity : summary.quantities) check.add(quantity);
  check.report(summary.warnings);

  // A constraint may fix some entries of a parameter, but not all of them.
  const auto is_parameter = [](const QuantitySummary& quantity) {
    return quantity.kind == ValueKind::Parameter;
  };
  const auto has_moved = [&](const QuantitySummary& quantity) {
    return is_parameter(quantity) && quantity.sd != 0;
  };
  if (std::ranges::any_of(summary.quantities, is_parameter) &&
      std::ranges::none_of(summary.quantities, has_moved)) {
    summary.warnings.push_back(
        {"No parameter ever moved. Try other starting values, or another --sampler.", true});
  }
}

}  // namespace jrjc
