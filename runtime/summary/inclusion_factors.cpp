// The Bayes factor of each candidate, over all models and over matched ones, as JASP calls those that differ
// in it alone.

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "runtime/summary/indicators.h"
#include "support/categorical.h"

namespace jrjc {
namespace {

/// With no event in n independent draws, its probability is below this over n, at 95% confidence.
constexpr double rule_of_three = 3;

using Positions = std::vector<std::size_t>;

/// The listed models that have a candidate, and those that lack it.
struct Sides {
  Positions with, without;

  [[nodiscard]] std::size_t size() const { return with.size() + without.size(); }
};

BayesFactor from_visits(const Frequency& with, const Frequency& without, double prior_log_odds,
                        const RunSummary& summary) {
  if (!std::isfinite(prior_log_odds)) return {};
  if (with.visits > 0 && without.visits > 0) {
    const Estimate odds = log_ratio(with, without);
    return {{odds.value - prior_log_odds, odds.mcse}};
  }
  if (with.visits == without.visits) return {};
  // An indicator that never changed has no ESS, so that of the log density stands in.
  const double draws = std::fmin(summary.log_joint.ess_bulk, static_cast<double>(summary.draws));
  const double log_odds = std::log((with.probability + without.probability) * draws / rule_of_three);
  if (!(log_odds > 0)) return {};
  if (with.visits > 0) return {{log_odds - prior_log_odds}, BayesFactor::Bound::Lower};
  return {{-log_odds - prior_log_odds}, BayesFactor::Bound::Upper};
}

BayesFactor from_inclusion(const InclusionSummary& entry, const RunSummary& summary) {
  const Frequency& with = entry.inclusion;
  const Frequency without{summary.draws - with.visits, 1 - with.probability, with.mcse, with.ess};
  BayesFactor factor = from_visits(with, without, std::log(entry.prior) - std::log1p(-entry.prior), summary);
  if (!std::isnan(factor.log_value.mcse))
    factor.log_value.mcse = with.mcse / (with.probability * without.probability);
  return factor;
}

/// Counts the draws on each side of the matched pairs.
class MatchedVisits {
 public:
  explicit MatchedVisits(Tallies tallies) : indicators_(tallies) {}

  void mark(std::size_t candidate, bool has_it, std::size_t chain, const ChainTally::Stay& stay) {
    indicators_.mark(2 * candidate + (has_it ? 1 : 0), chain, stay);
  }

  /// The share of the error that the divisors have in the factor over all models is added.
  [[nodiscard]] BayesFactor factor(std::size_t candidate, double prior_log_odds,
                                   const RunSummary& summary) const {
    BayesFactor found = from_visits(indicators_.frequency(2 * candidate + 1),
                                    indicators_.frequency(2 * candidate), prior_log_odds, summary);
    const Frequency& all = summary.inclusion[candidate].inclusion;
    const double variance = all.probability * (1 - all.probability);
    const double of_divisors = (all.mcse * all.mcse - variance / all.ess) / (variance * variance);
    if (of_divisors > 0) found.log_value.mcse = std::hypot(found.log_value.mcse, std::sqrt(of_divisors));
    return found;
  }

 private:
  Indicators indicators_;
};

class ListedFactors {
 public:
  ListedFactors(const SpaceRecord& space, RunSummary& summary) : space_(space), summary_(summary) {
    std::map<ModelKey, const ModelSummary*> by_key;
    for (const ModelSummary& model : summary.models) by_key[model.key] = &model;
    for (std::size_t i = 0; i < space.models.size(); ++i) {
      const ModelSummary* model = models_.emplace_back(by_key[space.key_of(i)]);
      has_evidences_ = has_evidences_ && model != nullptr && std::isfinite(model->log_evidence.value);
      Positions& own = sets_.emplace_back(space.models[i].candidates);
      std::ranges::sort(own);
      known_sets_.insert(own);
    }
  }

  void run(Tallies tallies) {
    std::map<std::size_t, Sides> to_count;
    for (std::size_t candidate = 0; candidate < summary_.inclusion.size(); ++candidate) {
      InclusionSummary& entry = summary_.inclusion[candidate];
      const Sides all = sides_of(candidate, false);
      entry.prior = prior_of(all.with) / (prior_of(all.with) + prior_of(all.without));
      if (tallies.empty()) entry.inclusion = implied_share(all);
      entry.factor = entry.matched_factor =
          has_evidences_ ? from_evidences(all) : from_inclusion(entry, summary_);
      const Sides matched = space_.is_grid ? all : sides_of(candidate, true);
      if (matched.size() == all.size()) continue;
      entry.matched_factor = has_evidences_ ? from_evidences(matched) : BayesFactor();
      if (!has_evidences_ && matched.size() > 0) to_count.emplace(candidate, matched);
    }
    if (!to_count.empty()) count_matched(to_count, tallies);
  }

 private:
  [[nodiscard]] Sides sides_of(std::size_t candidate, bool matched) const {
    Sides sides;
    for (std::size_t i = 0; i < sets_.size(); ++i) {
      const bool has_it = std::ranges::binary_search(sets_[i], candidate);
      if (matched) {
        Positions other = sets_[i];
        const auto place = std::ranges::lower_bound(other, candidate);
        has_it ? other.erase(place) : other.insert(place, candidate);
        if (!known_sets_.contains(other)) continue;
      }
      (has_it ? sides.with : sides.without).push_back(i);
    }
    return sides;
  }

  [[nodiscard]] double prior_of(const Positions& models) const {
    double sum = 0;
    for (const std::size_t i : models) sum += space_.models[i].prior;
    return sum;
  }

  /// The log of the models' mean evidence. Divisors may share one measurement, so their errors add up.
  [[nodiscard]] Estimate mean_evidence(const Positions& models) const {
    std::vector<double> logs;
    for (const std::size_t i : models)
      logs.push_back(std::log(space_.models[i].prior) + models_[i]->log_evidence.value);
    const double log_total = log_sum_exp(logs);
    double variance = 0;
    double of_divisors = 0;
    for (std::size_t next = 0; const std::size_t i : models) {
      const double share = std::exp(logs[next++] - log_total);
      const double divided = share * log_product(models_[i]->divisors).mcse;
      variance += std::pow(share * models_[i]->log_evidence.mcse, 2) - divided * divided;
      of_divisors += divided;
    }
    return {log_total - std::log(prior_of(models)),
            std::sqrt(std::max(0.0, variance) + of_divisors * of_divisors)};
  }

  [[nodiscard]] BayesFactor from_evidences(const Sides& sides) const {
    if (sides.with.empty() || sides.without.empty()) return {};
    const Estimate with = mean_evidence(sides.with);
    const Estimate without = mean_evidence(sides.without);
    return {{with.value - without.value, std::hypot(with.mcse, without.mcse)}};
  }

  [[nodiscard]] Frequency implied_share(const Sides& sides) const {
    if (sides.with.empty() || sides.without.empty())
      return {.probability = sides.with.empty() ? 0.0 : 1.0, .mcse = 0};
    if (!has_evidences_) return {};
    const Estimate factor = from_evidences(sides).log_value;
    const double probability =
        1 / (1 + std::exp(-factor.value) * prior_of(sides.without) / prior_of(sides.with));
    return {.probability = probability, .mcse = probability * (1 - probability) * factor.mcse};
  }

  void count_matched(const std::map<std::size_t, Sides>& candidates, Tallies tallies) {
    std::map<ModelKey, std::vector<std::pair<std::size_t, bool>>> marks;
    for (const auto& [candidate, sides] : candidates) {
      for (const std::size_t i : sides.with) marks[space_.key_of(i)].emplace_back(candidate, true);
      for (const std::size_t i : sides.without) marks[space_.key_of(i)].emplace_back(candidate, false);
    }
    MatchedVisits visits(tallies);
    for (std::size_t chain = 0; chain < tallies.size(); ++chain) {
      tallies[chain]->replay_models([&](const ChainTally::Stay& stay) {
        for (const auto& [candidate, has_it] : marks[stay.key]) visits.mark(candidate, has_it, chain, stay);
      });
    }
    for (const auto& [candidate, sides] : candidates) {
      summary_.inclusion[candidate].matched_factor =
          visits.factor(candidate, std::log(prior_of(sides.with) / prior_of(sides.without)), summary_);
    }
  }

  const SpaceRecord& space_;
  RunSummary& summary_;
  /// In the record's order.
  std::vector<const ModelSummary*> models_;
  std::vector<Positions> sets_;
  std::set<Positions> known_sets_;
  bool has_evidences_ = true;
};

/// A member is matched for a candidate if it is still allowed once that has come or gone.
void match_by_requirements(const SubsetRecord& record, Tallies tallies, RunSummary& summary) {
  std::set<std::size_t> related;
  for (std::size_t candidate = 0; candidate < record.parents.size(); ++candidate) {
    if (!record.parents[candidate].empty()) related.insert(candidate);
    related.insert(record.parents[candidate].begin(), record.parents[candidate].end());
  }
  MatchedVisits visits(tallies);
  std::vector<char> is_needed(record.parents.size());
  for (std::size_t chain = 0; chain < tallies.size(); ++chain) {
    tallies[chain]->replay_models([&](const ChainTally::Stay& stay) {
      const auto has = [&](std::size_t candidate) { return std::ranges::binary_search(stay.key, candidate); };
      std::ranges::fill(is_needed, 0);
      for (const std::size_t candidate : stay.key) {
        for (const std::size_t parent : record.parents[candidate]) is_needed[parent] = 1;
      }
      for (const std::size_t candidate : related) {
        const bool may_flip = has(candidate) ? stay.key.size() > record.min_size && is_needed[candidate] == 0
                                             : stay.key.size() < record.max_size &&
                                                   std::ranges::all_of(record.parents[candidate], has);
        if (may_flip) visits.mark(candidate, has(candidate), chain, stay);
      }
    });
  }
  for (const std::size_t candidate : related) {
    summary.inclusion[candidate].matched_factor = visits.factor(
        candidate, record.matched_log_odds.empty() ? not_defined : record.matched_log_odds[candidate],
        summary);
  }
}

}  // namespace

void add_inclusion_factors(const SpaceRecord& space, Tallies tallies, RunSummary& summary) {
  summary.is_grid = space.is_grid;
  if (summary.inclusion.empty()) return;
  if (!space.models.empty()) return ListedFactors(space, summary).run(tallies);
  for (InclusionSummary& entry : summary.inclusion)
    entry.factor = entry.matched_factor = from_inclusion(entry, summary);
  if (!space.subsets.parents.empty()) match_by_requirements(space.subsets, tallies, summary);
}

}  // namespace jrjc
