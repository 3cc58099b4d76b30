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

Json write_quantity(const QuantitySummary& quantity) {
  Json object{{"name", quantity.name},
              {"draws", quantity.draws},
              {"mean", quantity.mean},
              {"sd", quantity.sd},
              {"mcse", quantity.mcse}};
  for (std::size_t i = 0; i < quantity.quantiles.size(); ++i) {
    object[fmt::format("q{:g}", 100 * QuantitySummary::probabilities.at(i))] = quantity.quantiles.at(i);
  }
  object["rhat"] = quantity.rhat;
  object["essBulk"] = quantity.ess_bulk;
  object["essTail"] = quantity.ess_tail;
  object["stride"] = quantity.stride;
  object["kind"] = to_string(quantity.kind);
  return object;
}

void write_evidences(const RunSummary& summary, Json& json) {
  for (const char* key : {"logEvidence", "logBayesFactor", "evidenceProbability", "dividedOut"})
    json[key] = Json::object();
  for (const ModelSummary& model : summary.models) {
    if (!model.divisors.empty()) json["dividedOut"][model.name] = list(model.divisors, write_divisor);
    // Every listed model has an entry, if only a null one. A family has one where it can be trusted.
    if (summary.reference_model.empty() && summary.draws > 0) continue;
    if (summary.kind != SpaceKind::Listed && std::isnan(model.log_evidence.value)) continue;
    json["logEvidence"][model.name] = write_estimate(model.log_evidence);
    json["logBayesFactor"][model.name] = write_estimate(model.log_bayes_factor);
    json["evidenceProbability"][model.name] = write_estimate(model.evidence_probability);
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
  json["inclusion"] = list(summary.inclusion, [](const InclusionSummary& entry) {
    return with_frequency({{"candidate", entry.candidate}}, entry.inclusion, entry.prior);
  });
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
  }
  json["warnings"] = list(summary.warnings, [](const Warning& warning) { return warning.text; });
  Json& problems = json["verdict"]["problems"] = Json::array();
  for (const Warning& warning : summary.warnings) {
    if (warning.serious) problems.push_back(warning.text);
  }
  return defuse_json(json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace jrjc
