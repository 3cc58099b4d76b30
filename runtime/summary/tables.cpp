#include "runtime/summary/tables.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <functional>

#include "runtime/summary/figures.h"

namespace jrjc {
namespace {

using Row = SummaryTable::Row;

/// The `most` items with the highest `score`, highest first, of those whose score is not NaN.
template <class Item, class Score>
std::vector<const Item*> best_of(const std::vector<Item>& items, std::size_t most, SummaryTable& table,
                                 const Score& score) {
  std::vector<std::pair<double, const Item*>> scored;
  for (const Item& item : items) {
    if (const auto value = static_cast<double>(score(item)); !std::isnan(value))
      scored.emplace_back(-value, &item);
  }
  std::ranges::sort(scored);
  std::vector<const Item*> best(std::min(most, scored.size()));
  for (std::size_t i = 0; i < best.size(); ++i) best[i] = scored[i].second;
  table.hidden = scored.size() - best.size();
  return best;
}

SummaryTable frequency_table(std::string title, std::string subject, bool with_prior) {
  SummaryTable table{std::move(title), {std::move(subject), "probability", "MCSE", "ESS", "R-hat"}};
  if (with_prior) table.heading.emplace_back("prior");
  return table;
}

void add_frequency(SummaryTable& table, const std::string& name, const Frequency& frequency, double prior,
                   const RunSummary& summary) {
  Row row{name,
          share_text(frequency, prior, summary),
          probability_text(frequency.mcse),
          with_decimals(frequency.ess, 0),
          with_decimals(frequency.rhat, 3),
          probability_text(prior)};
  row.resize(table.heading.size());
  table.rows.push_back(std::move(row));
  table.bars.push_back({frequency.probability, frequency.mcse, prior});
}

bool differ(const BayesFactor& first, const BayesFactor& second) {
  return factor_text(first) != factor_text(second);
}

Row quantity_row(const QuantitySummary& quantity) {
  const auto shown = [&](double value) { return value_text(value, quantity); };
  const auto ess = [&](double value) {
    return (quantity.stride > 1 && !std::isnan(value) ? ">" : "") + with_decimals(value, 0);
  };
  return {quantity.name,
          shown(quantity.mean),
          with_digits(quantity.mcse, 2),
          shown(quantity.sd),
          shown(quantity.quantiles[1]),
          shown(quantity.quantiles[2]),
          shown(quantity.quantiles[3]),
          ess(quantity.ess_bulk),
          ess(quantity.ess_tail),
          with_decimals(quantity.rhat, 3)};
}

/// Those that are `wanted`, in their own order. Where some must go, the most often present stay.
template <class Wanted>
std::vector<const QuantitySummary*> choose(const std::vector<QuantitySummary>& quantities, std::size_t most,
                                           SummaryTable& table, const Wanted& wanted) {
  auto chosen = best_of(quantities, most, table, [&](const QuantitySummary& quantity) {
    return wanted(quantity) ? quantity.presence : not_defined;
  });
  std::ranges::sort(chosen);
  return chosen;
}

template <class Wanted>
SummaryTable posterior_table(std::string title, const std::vector<QuantitySummary>& quantities,
                             std::size_t most, const Wanted& wanted) {
  SummaryTable table{std::move(title),
                     {"name", "mean", "MCSE", "sd", "5%", "50%", "95%", "bulk ESS", "tail ESS", "R-hat"}};
  for (const QuantitySummary* quantity : choose(quantities, most, table, wanted)) {
    table.rows.push_back(quantity_row(*quantity));
  }
  return table;
}

/// Zero is what leaving out a coefficient means. It is no value for a prediction that a model lacks.
SummaryTable averaged_table(const RunSummary& summary, std::size_t most) {
  SummaryTable table{"Averaged over models, as 0 where absent",
                     {"name", "mean", "MCSE", "sd", "5%", "50%", "95%", "present"}};
  const auto wanted = [](const QuantitySummary& quantity) {
    return quantity.presence < 1 && quantity.kind == ValueKind::Parameter;
  };
  for (const QuantitySummary* quantity : choose(summary.quantities, most, table, wanted)) {
    const auto shown = [&](double value) { return at_scale(value, quantity->averaged_sd); };
    const auto& quantiles = quantity->averaged_quantiles;
    table.rows.push_back({quantity->name, shown(quantity->averaged_mean.value),
                          with_digits(quantity->averaged_mean.mcse, 2), with_digits(quantity->averaged_sd, 3),
                          shown(quantiles[1]), shown(quantiles[2]), shown(quantiles[3]),
                          probability_text(quantity->presence)});
  }
  return table;
}

}  // namespace

SummaryTable model_table(const RunSummary& summary, std::size_t most) {
  if (summary.kind == SpaceKind::Single) return {};
  const bool with_prior = !std::isnan(summary.models.front().prior);
  SummaryTable table = frequency_table(
      summary.kind == SpaceKind::Subset ? "The most visited models" : "Model probabilities, from the visits",
      "model", with_prior);
  auto models = best_of(summary.models, most, table, [&](const ModelSummary& model) {
    const bool shown = model.posterior.visits > 0 || summary.kind == SpaceKind::Listed;
    return shown ? model.posterior.probability : not_defined;
  });
  if (summary.kind == SpaceKind::Count) std::ranges::sort(models, {}, &ModelSummary::id);
  for (const ModelSummary* model : models)
    add_frequency(table, model->name, model->posterior, model->prior, summary);
  table.unlisted = std::max(summary.models_visited, summary.models.size()) - summary.models.size();
  const auto lacks_evidence = [](const ModelSummary* model) { return std::isnan(model->log_evidence.value); };
  if (!summary.reference_was_chosen || std::ranges::none_of(models, lacks_evidence)) return table;
  table.heading.insert(table.heading.end(), {"Bayes factor", "error"});
  for (std::size_t i = 0; i < models.size(); ++i) {
    const Estimate& factor = models[i]->log_bayes_factor;
    table.rows[i].insert(table.rows[i].end(), {from_log(factor.value), error_text(factor.mcse)});
  }
  table.remark = fmt::format("The Bayes factors are against {}.", summary.reference_model);
  return table;
}

SummaryTable evidence_table(const RunSummary& summary, std::size_t most) {
  SummaryTable table{
      fmt::format("Evidence by bridge sampling, and Bayes factors against {}", summary.reference_model),
      {"model", "log evidence", "MCSE", "Bayes factor", "error", "implied probability"}};
  if (summary.reference_model.empty()) return table;
  const auto evidence = [](const ModelSummary& model) { return model.log_evidence.value; };
  for (const ModelSummary* model : best_of(summary.models, most, table, evidence)) {
    const bool is_reference = model->name == summary.reference_model;
    table.rows.push_back({model->name, with_decimals(model->log_evidence.value, 3),
                          with_decimals(model->log_evidence.mcse, 3),
                          is_reference ? "1" : from_log(model->log_bayes_factor.value),
                          is_reference ? "" : error_text(model->log_bayes_factor.mcse),
                          probability_from_log(model->log_evidence_probability)});
  }
  // Where some models have no evidence, only the visits could turn the others' into probabilities.
  const bool is_partial =
      summary.kind != SpaceKind::Listed && table.rows.size() + table.hidden < summary.models.size();
  const bool is_alone = table.rows.size() + table.hidden == 1;
  if (is_alone) table.title = "Evidence by bridge sampling";
  table.heading.resize(is_alone ? 3 : is_partial ? 5 : 6);
  for (Row& row : table.rows) row.resize(table.heading.size());
  if (summary.evidence_up_to_constant) {
    table.remark =
        "The log evidences are known up to one shared constant, which the Bayes factors do not need.";
  }
  return table;
}

SummaryTable inclusion_table(const RunSummary& summary, std::size_t most) {
  const char* subject = summary.is_grid                                           ? "option"
                        : summary.kind == SpaceKind::Subset || summary.draws == 0 ? "candidate"
                                                                                  : "parameter";
  SummaryTable table = frequency_table("Inclusion probabilities", subject, true);
  auto entries = best_of(summary.inclusion, most, table,
                         [](const InclusionSummary& entry) { return entry.inclusion.probability; });
  if (summary.is_grid) std::ranges::sort(entries);
  const bool shows_matched = std::ranges::any_of(
      entries, [](const InclusionSummary* entry) { return differ(entry->factor, entry->matched_factor); });
  for (const InclusionSummary* entry : entries) {
    add_frequency(table, entry->candidate, entry->inclusion, entry->prior, summary);
    Row& row = table.rows.back();
    const double log_odds =
        entry->factor.log_value.value + std::log(entry->prior) - std::log1p(-entry->prior);
    if (summary.draws == 0 && log_odds < -600) row[1] = probability_from_log(log_odds);
    row.insert(row.end(), {factor_text(entry->factor), error_text(entry->factor.log_value.mcse)});
    if (shows_matched) row.push_back(factor_text(entry->matched_factor));
  }
  table.heading.insert(table.heading.end(), {"Bayes factor", "error"});
  if (shows_matched) {
    table.heading.emplace_back("matched");
    table.remark = "The matched Bayes factor is over the pairs of models that differ in that alone.";
  }
  const auto drop_mixing = [](Row& row) { row.erase(row.begin() + 3, row.begin() + 5); };
  if (summary.draws > 0) return table;
  drop_mixing(table.heading);
  std::ranges::for_each(table.rows, drop_mixing);
  return table;
}

SummaryTable size_table(const RunSummary& summary, std::size_t most) {
  SummaryTable table = frequency_table("Model size", "candidates", true);
  auto sizes = best_of(summary.sizes, most, table, [](const SizeSummary& size) {
    return size.posterior.visits > 0 ? size.posterior.probability : not_defined;
  });
  std::ranges::sort(sizes);
  for (const SizeSummary* size : sizes) {
    add_frequency(table, std::to_string(size->size), size->posterior, size->prior, summary);
  }
  return table;
}

SummaryTable move_table(const RunSummary& summary, std::size_t most) {
  SummaryTable table{"Acceptance by move", {"move", "accepted", "attempts", "invalid"}};
  auto moves = best_of(summary.moves, most, table, [](const MoveCounts& move) {
    return move.attempts > 0 ? static_cast<double>(move.attempts) : not_defined;
  });
  std::ranges::sort(moves);
  for (const MoveCounts* move : moves) {
    const double rate = static_cast<double>(move->accepts) / static_cast<double>(move->attempts);
    table.rows.push_back({move->name, with_decimals(100 * rate, 1) + "%", with_commas(move->attempts),
                          with_commas(move->invalid)});
    table.bars.push_back({rate});
  }
  if (const auto untried = std::ranges::count(summary.moves, 0, &MoveCounts::attempts); untried > 0) {
    table.remark = fmt::format("Never attempted after warm-up: {}.", count_of(untried, "other move"));
  }
  return table;
}

std::vector<SummaryTable> quantity_tables(const RunSummary& summary, std::size_t most) {
  const auto always = [](const QuantitySummary& quantity) { return quantity.presence == 1; };
  if (summary.kind == SpaceKind::Single)
    return {posterior_table(summary.likelihood ? "Posterior" : "Prior", summary.quantities, most, always)};
  std::vector<SummaryTable> tables{
      posterior_table("Averaged over models, and present in every draw", summary.quantities, most, always)};
  if (summary.kind == SpaceKind::Count) {
    tables.push_back(
        posterior_table(fmt::format("Given the most visited model, {}", summary.models.front().name),
                        summary.top_model_quantities, most, always));
  } else {
    tables.push_back(posterior_table("Given presence: over the draws that have it", summary.quantities, most,
                                     std::not_fn(always)));
    tables.push_back(averaged_table(summary, most));
  }
  return tables;
}

std::vector<std::string> describe_divisors(const RunSummary& summary) {
  std::vector<std::pair<std::string, std::vector<std::string>>> holders;
  const auto add = [&](const std::string& model, std::span<const Divisor> divisors) {
    for (const auto& [log, reason, of_likelihood] : divisors) {
      const std::string text = fmt::format("{} (log {}{})", reason, with_decimals(log.value, 3),
                                           log.mcse > 0 ? ", MCSE " + with_digits(log.mcse, 2) : "");
      auto found = std::ranges::find(holders, text, &decltype(holders)::value_type::first);
      if (found == holders.end()) found = holders.insert(found, {text, {}});
      found->second.push_back(model);
    }
  };
  add("The family", summary.divisors);
  for (const ModelSummary& model : summary.models) add(model.name, model.divisors);
  std::vector<std::string> sentences;
  for (const auto& [text, models] : holders)
    sentences.push_back(fmt::format("{}: {}", enumeration(models), text));
  return sentences;
}

std::string factor_text(const BayesFactor& factor) {
  using enum BayesFactor::Bound;
  if (factor.bound == None) return from_log(factor.log_value.value);
  return (factor.bound == Lower ? ">" : "<") + rounded(std::exp(factor.log_value.value), 2);
}

std::string error_text(double mcse) {
  return mcse > 0 ? with_decimals(std::max(100 * mcse, 0.1), 1) + "%" : "-";
}

std::string share_text(const Frequency& frequency, double prior, const RunSummary& summary) {
  if (frequency.probability != 0 || prior == 0 || summary.draws == 0)
    return probability_text(frequency.probability);
  const double one_draw = 1 / static_cast<double>(summary.draws);
  return "<" + probability_text(one_draw < 1e-4 ? one_draw : std::ceil(1e4 * one_draw) / 1e4);
}

std::string value_text(double value, const QuantitySummary& quantity) {
  const double low = quantity.quantiles.front();
  const double high = quantity.quantiles.back();
  // Heavy tails make the standard deviation far larger than the bulk is wide.
  double scale = high > low ? std::min(quantity.sd, high - low) : quantity.sd;
  // A scale parameter's lower quantile must not be rounded to nothing.
  if ((low > 0 || high < 0) && value != 0) scale = std::min(scale, 10 * std::abs(value));
  return at_scale(value, scale);
}

std::string describe_draws(const RunSummary& summary) {
  std::string text = fmt::format("{} from {}", count_of(summary.draws, "draw"),
                                 count_of(static_cast<std::int64_t>(summary.chains), "chain"));
  if (!summary.likelihood) text += " with the likelihood switched off";
  const auto visited = static_cast<std::int64_t>(summary.models_visited);
  if (summary.kind == SpaceKind::Single) return text;
  if (summary.kind == SpaceKind::Listed && !summary.more_models_visited) {
    return fmt::format("{}, in {} of {}", text, visited,
                       count_of(std::max(visited, std::int64_t{std::ssize(summary.models)}), "model"));
  }
  return fmt::format("{}, in {}{}", text, summary.more_models_visited ? "over " : "",
                     count_of(visited, "model"));
}

std::string describe_jumps(const RunSummary& summary) {
  std::int64_t attempts = 0;
  std::int64_t accepts = 0;
  for (const MoveCounts& move : summary.moves) {
    attempts += move.attempts;
    accepts += move.accepts;
  }
  std::string changes =
      fmt::format("The draws changed model {}, with {} between the top two.",
                  count_of(summary.model_changes, "time"), count_of(summary.round_trips, "round trip"));
  if (attempts == 0) return changes;
  return fmt::format("Of {}, {:.1f}% were accepted. {}", count_of(attempts, "jump"),
                     100 * static_cast<double>(accepts) / static_cast<double>(attempts), changes);
}

}  // namespace jrjc
