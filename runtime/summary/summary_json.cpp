#include <fmt/format.h>
#include <cmath>
#include <nlohmann/json.hpp>

#include "runtime/draws/record.h"
#include "support/host_boundary.h"
#include "support/names.h"

namespace jrjc {
namespace {

using Json = nlohmann::ordered_json;

template <class Items, class Convert>
Json list(const Items& items, const Convert& convert) {
  Json result = Json::array();
  for (const auto& item : items) result.push_back(convert(item));
  return result;
}

Json write_estimate(const Estimate& estimate) {
  return {{"estimate", estimate.value}, {"mcse", estimate.mcse}};
}

Json write_divisor(const Divisor& divisor) {
  Json object = write_estimate(divisor.log_value);
  object["reason"] = divisor.reason;
  return object;
}

Json with_frequency(Json object, const Frequency& frequency, double prior) {
  object["visits"] = frequency.visits;
  object["probability"] = frequency.probability;
  object["ess"] = frequency.ess;
  object["rhat"] = frequency.rhat;
  object["mcse"] = frequency.mcse;
  object["prior"] = prior;
  return object;
}

void write_quantiles(std::span<const double> quantiles, Json& object) {
  for (std::size_t i = 0; i < quantiles.size(); ++i)
    object[fmt::format("q{:g}", 100 * QuantitySummary::probabilities.at(i))] = quantiles[i];
}

Json write_quantity(const QuantitySummary& quantity) {
  Json object{{"name", quantity.name},
              {"draws", quantity.draws},
              {"mean", quantity.mean},
              {"sd", quantity.sd},
              {"mcse", quantity.mcse}};
  write_quantiles(quantity.quantiles, object);
  object["rhat"] = quantity.rhat;
  object["essBulk"] = quantity.ess_bulk;
  object["essTail"] = quantity.ess_tail;
  object["stride"] = quantity.stride;
  object["kind"] = to_string(quantity.kind);
  return object;
}

void write_factor(const std::string& key, const BayesFactor& factor, Json& object) {
  using enum BayesFactor::Bound;
  object[key] = factor.log_value.value;
  object[key + "Mcse"] = factor.log_value.mcse;
  object[key + "Bound"] = factor.bound == None ? Json() : Json(factor.bound == Lower ? "lower" : "upper");
}

Json write_inclusion(const InclusionSummary& entry) {
  Json object = with_frequency({{"candidate", entry.candidate}}, entry.inclusion, entry.prior);
  write_factor("logBayesFactor", entry.factor, object);
  write_factor("matchedLogBayesFactor", entry.matched_factor, object);
  return object;
}

Json write_loo(const LooSummary& loo) {
  const auto write_influential = [](const InfluentialObservation& each) -> Json {
    return {{"observation", each.number}, {"k", each.pareto_k}, {"refitted", each.refitted}};
  };
  return {{"elpd", loo.elpd},
          {"se", loo.se},
          {"pEff", loo.p_eff},
          {"worstK", loo.worst_k},
          {"stackingWeight", loo.stacking_weight},
          {"difference", loo.difference},
          {"differenceSe", loo.difference_se},
          {"mcse", loo.mcse},
          {"observations", loo.observations},
          {"draws", loo.draws},
          {"influential", list(loo.influential, write_influential)}};
}

void write_evidence(const ModelSummary& model, Json& json) {
  json["logEvidence"][model.name] = write_estimate(model.log_evidence);
  json["logBayesFactor"][model.name] = write_estimate(model.log_bayes_factor);
  (json["evidenceProbability"][model.name] = write_estimate(model.evidence_probability))["log"] =
      model.log_evidence_probability;
}

Json write_variation(const Variation& variation) {
  Json json{{"value", Json::parse(variation.value, nullptr, false)}};
  for (const ModelSummary& model : variation.models) write_evidence(model, json);
  json["inclusion"] = list(variation.inclusion, write_inclusion);
  json["reliable"] = variation.reliable;
  return json;
}

void write_evidences(const RunSummary& summary, Json& json) {
  for (const char* key : {"logEvidence", "logBayesFactor", "evidenceProbability", "dividedOut"})
    json[key] = Json::object();
  for (const ModelSummary& model : summary.models) {
    if (!model.divisors.empty()) json["dividedOut"][model.name] = list(model.divisors, write_divisor);
    // Every listed model has an entry, if only a null one. A family has one where it can be trusted.
    if (summary.reference_model.empty() && summary.draws > 0) continue;
    if (summary.kind == SpaceKind::Listed || !std::isnan(model.log_evidence.value)) {
      write_evidence(model, json);
    } else if (!std::isnan(model.log_bayes_factor.value)) {
      json["logBayesFactor"][model.name] = write_estimate(model.log_bayes_factor);
    }
  }
  if (!summary.divisors.empty()) json["dividedOut"]["*"] = list(summary.divisors, write_divisor);
  json["asWritten"] = summary.as_written;
  json["referenceModel"] = summary.reference_model.empty() ? Json() : Json(summary.reference_model);
  json["evidenceUpToConstant"] = summary.evidence_up_to_constant;
}

void write_draws(const RunSummary& summary, Json& json) {
  json["space"] = space_kinds.at(static_cast<std::size_t>(summary.kind));
  json["likelihood"] = summary.likelihood;
  json["chains"] = summary.chains;
  json["draws"] = summary.draws;
  for (const char* key : {"models", "unvisitedModels"}) json[key] = Json::array();
  for (const ModelSummary& model : summary.models) {
    const Json entry = with_frequency({{"id", model.id}, {"name", model.name}}, model.posterior, model.prior);
    json[model.posterior.visits > 0 ? "models" : "unvisitedModels"].push_back(entry);
  }
  write_evidences(summary, json);
  json["modelsVisited"] = summary.models_visited;
  json["moreModelsVisited"] = summary.more_models_visited;
  json["inclusion"] = list(summary.inclusion, write_inclusion);
  json["sizes"] = list(summary.sizes, [](const SizeSummary& entry) {
    return with_frequency({{"size", entry.size}}, entry.posterior, entry.prior);
  });
  json["transitions"] = list(summary.transitions, [](const TransitionCount& entry) -> Json {
    return {{"from", entry.from}, {"to", entry.to}, {"count", entry.count}};
  });
  json["moves"] = list(summary.moves, [](const MoveCounts& move) -> Json {
    return {{"name", move.name},
            {"attempts", move.attempts},
            {"accepts", move.accepts},
            {"invalid", move.invalid}};
  });
  json["parameters"] = list(summary.quantities, [&](const QuantitySummary& quantity) {
    Json entry = write_quantity(quantity);
    if (summary.kind == SpaceKind::Single) return entry;
    entry["presence"] = quantity.presence;
    entry["averaged"] = {{"mean", quantity.averaged_mean.value},
                         {"sd", quantity.averaged_sd},
                         {"mcse", quantity.averaged_mean.mcse}};
    write_quantiles(quantity.averaged_quantiles, entry["averaged"]);
    return entry;
  });
  if (summary.kind == SpaceKind::Count) {
    json["topModelParameters"] = list(summary.top_model_quantities, write_quantity);
  }
  json["logJoint"] = write_quantity(summary.log_joint);
  json["modelChanges"] = summary.model_changes;
  json["roundTrips"] = summary.round_trips;
  json["kernel"] = {{"steps", summary.kernel_steps},
                    {"evaluations", summary.evaluations},
                    {"divergences", summary.divergences},
                    {"maxDepthHits", summary.max_depth_hits}};
}

}  // namespace

std::string to_json(const RunSummary& summary) {
  const ArithmeticScope scope;
  Json json{{"schema", summary.draws > 0 ? "jdistlib.rjmcmc-diagnostics/1" : "jrjc.comparison/1"},
            {"verdict", {{"reliable", summary.reliable()}, {"message", verdict(summary)}}}};
  if (summary.draws > 0) {
    write_draws(summary, json);
  } else {
    for (const ModelSummary& model : summary.models) json["prior"][model.name] = model.prior;
    write_evidences(summary, json);
    json["inclusion"] = list(summary.inclusion, write_inclusion);
  }
  for (const LooSummary& loo : summary.loo) json["loo"][loo.model] = write_loo(loo);
  if (!summary.varied.empty()) {
    json["varied"] = summary.varied;
    json["vary"] = list(summary.variations, write_variation);
  }
  json["warnings"] = list(summary.warnings, [](const Warning& warning) { return warning.text; });
  Json& problems = json["verdict"]["problems"] = Json::array();
  for (const Warning& warning : summary.warnings) {
    if (warning.serious) problems.push_back(warning.text);
  }
  return defuse_json(json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace jrjc
