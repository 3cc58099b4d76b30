// The two JSON comments of a file of draws: the run's record, and its summary.

#include <fmt/format.h>
#include <cmath>
#include <nlohmann/json.hpp>

#include "jrjc/error.h"
#include "runtime/draws/record.h"
#include "support/names.h"

namespace jrjc {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array<std::string_view, 4> space_kinds{"single", "listed", "subset", "count"};

std::string one_line(const Json& json) {
  return defuse_json(json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

template <class Items, class Convert>
Json list(const Items& items, const Convert& convert) {
  Json result = Json::array();
  for (const auto& item : items) result.push_back(convert(item));
  return result;
}

Json write_estimate(const Estimate& estimate) {
  return {{"estimate", estimate.value}, {"mcse", estimate.mcse}};
}

// A record's fields are listed once, for a Writer and for a Reader.

template <class Visitor>
void fields(Visitor& field, MoveCounts& move) {
  field("name", move.name);
  field("attempts", move.attempts);
  field("accepts", move.accepts);
  field("invalid", move.invalid);
}

template <class Visitor>
void fields(Visitor& field, Warning& warning) {
  field("text", warning.text);
  field("serious", warning.serious);
  field("topic", warning.topic);
}

template <class Visitor>
void fields(Visitor& field, EvidenceRecord& evidence) {
  field("model", evidence.model);
  field("estimate", evidence.log_evidence.value);
  field("mcse", evidence.log_evidence.mcse);
}

template <class Visitor>
void fields(Visitor& field, ModelRecord& model) {
  field("id", model.id);
  field("name", model.name);
  field("prior", model.prior);
  field("candidates", model.candidates);
}

template <class Visitor>
void fields(Visitor& field, ChainRecord& chain) {
  field("chain", chain.number);
  field("firstDraw", chain.first_draw);
  field("draws", chain.draws);
  field("plannedDraw", chain.planned_draw);
  field("steps", chain.health.steps);
  field("evaluations", chain.health.evaluations);
  field("hamiltonianSteps", chain.health.hamiltonian_steps);
  field("divergences", chain.health.divergences);
  field("maxDepthHits", chain.health.max_depth_hits);
  field("acceptanceSum", chain.health.acceptance_sum);
  field("energySquares", chain.health.energy_squares);
  field("energyChangeSquares", chain.health.energy_change_squares);
  field("moves", chain.moves);
  field("evidence", chain.evidence);
  field("warnings", chain.warnings);
}

template <class Visitor>
void fields(Visitor& field, RunRecord& run) {
  field("id", run.id);
  field("seed", run.seed);
  field("warmup", run.warmup);
  field("thin", run.thin);
  field("space", run.space.kind);
  field("models", run.space.models);
  field("candidates", run.space.candidates);
  field("sizePrior", run.space.size_prior);
  field("inclusionPrior", run.space.inclusion_prior);
  field("columnsByKind", run.space.columns_by_kind);
  field("evidenceUpToConstant", run.space.evidence_up_to_constant);
  field("warnings", run.space.warnings);
  field("chains", run.chains);
}

template <class Value>
constexpr bool is_plain = std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>;

struct Writer {
  Json object = Json::object();

  template <class Value>
  void operator()(const char* key, Value& value) {
    object[key] = write(value);
  }

  template <class Value>
  static Json write(Value& value) {
    if constexpr (is_plain<Value>) {
      return value;
    } else if constexpr (std::is_same_v<Value, SpaceKind>) {
      return space_kinds.at(static_cast<std::size_t>(value));
    } else if constexpr (std::ranges::range<Value>) {
      Json items = Json::array();
      for (auto& item : value) items.push_back(write(item));
      return items;
    } else {
      Writer writer;
      fields(writer, value);
      return writer.object;
    }
  }
};

struct Reader {
  const Json* object;

  template <class Value>
  void operator()(const char* key, Value& value) const {
    read(object->at(key), value);
  }

  template <class Value>
  static void read(const Json& json, Value& value) {
    if constexpr (std::is_same_v<Value, double>) {
      value = json.is_null() ? not_defined : json.get<double>();
    } else if constexpr (std::is_integral_v<Value> && !std::is_same_v<Value, bool>) {
      // Counts stay far enough from the limit to be added up.
      const std::uint64_t most =
          std::is_same_v<Value, std::int64_t> ? 1ULL << 48 : std::numeric_limits<Value>::max();
      if (!json.is_number_unsigned() || json.get<std::uint64_t>() > most) throw InputError("a bad count");
      value = json.get<Value>();
    } else if constexpr (is_plain<Value>) {
      value = json.get<Value>();
    } else if constexpr (std::is_same_v<Value, SpaceKind>) {
      const auto* const kind = std::ranges::find(space_kinds, json.get<std::string>());
      if (kind == space_kinds.end()) throw InputError("an unknown kind of space");
      value = static_cast<SpaceKind>(kind - space_kinds.begin());
    } else if constexpr (std::ranges::range<Value>) {
      for (const Json& item : json.get_ref<const Json::array_t&>()) read(item, value.emplace_back());
    } else {
      Reader reader{&json};
      fields(reader, value);
    }
  }
};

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

void write_models(const RunSummary& summary, Json& json) {
  for (const char* key : {"models", "unvisitedModels"}) json[key] = Json::array();
  for (const char* key : {"logEvidence", "logBayesFactor", "evidenceProbability"}) json[key] = Json::object();
  for (const ModelSummary& model : summary.models) {
    const Json entry = with_frequency({{"id", model.id}, {"name", model.name}}, model.posterior, model.prior);
    json[model.posterior.visits > 0 ? "models" : "unvisitedModels"].push_back(entry);
    // Every listed model has an entry, if only a null one. A family has one where it can be trusted.
    if (summary.reference_model.empty()) continue;
    if (summary.kind != SpaceKind::Listed && std::isnan(model.log_evidence.value)) continue;
    json["logEvidence"][model.name] = write_estimate(model.log_evidence);
    json["logBayesFactor"][model.name] = write_estimate(model.log_bayes_factor);
    json["evidenceProbability"][model.name] = write_estimate(model.evidence_probability);
  }
  json["referenceModel"] = summary.reference_model.empty() ? Json() : Json(summary.reference_model);
  json["evidenceUpToConstant"] = summary.evidence_up_to_constant;
  json["modelsVisited"] = summary.models_visited;
  json["moreModelsVisited"] = summary.more_models_visited;
}

}  // namespace

std::string to_json(const RunRecord& record) {
  RunRecord copy = record;
  Writer writer{{{"version", draws_format_version}}};
  fields(writer, copy);
  return one_line(writer.object);
}

RunRecord parse_run_record(std::string_view json, const std::string& origin) {
  const auto refuse_depth = [](int depth, Json::parse_event_t, Json&) {
    if (depth > 16) throw InputError("it is nested too deeply");
    return true;
  };
  try {
    const Json parsed = Json::parse(json, refuse_depth);
    if (parsed.at("version") != draws_format_version) {
      throw InputError(fmt::format("it is of format {}, and this jrjc reads format {}",
                                   parsed.at("version").dump(), draws_format_version));
    }
    RunRecord record;
    Reader::read(parsed, record);
    for (const ModelRecord& model : record.space.models) {
      const auto is_known = [&](std::size_t candidate) { return candidate < record.space.candidates.size(); };
      if (!std::ranges::all_of(model.candidates, is_known)) throw InputError("an unknown candidate");
    }
    return record;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: cannot read the '# run=' comment: {}", origin, error.what()));
  } catch (const Json::exception&) {
    throw InputError(origin + ": the '# run=' comment is damaged");
  }
}

std::string to_json(const RunSummary& summary) {
  Json json{{"schema", "jdistlib.rjmcmc-diagnostics/1"},
            {"verdict", {{"reliable", summary.reliable()}, {"message", verdict(summary)}}},
            {"space", space_kinds.at(static_cast<std::size_t>(summary.kind))},
            {"chains", summary.chains},
            {"draws", summary.draws}};
  write_models(summary, json);
  json["inclusion"] = list(summary.inclusion, [](const InclusionSummary& entry) {
    return with_frequency({{"candidate", entry.candidate}}, entry.inclusion, entry.prior);
  });
  json["sizes"] = list(summary.sizes, [](const SizeSummary& entry) {
    return with_frequency({{"size", entry.size}}, entry.posterior, entry.prior);
  });
  json["transitions"] = list(summary.transitions, [](const TransitionCount& entry) -> Json {
    return {{"from", entry.from}, {"to", entry.to}, {"count", entry.count}};
  });
  json["moves"] = list(summary.moves, [](MoveCounts move) { return Writer::write(move); });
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
  json["warnings"] = list(summary.warnings, [](const Warning& warning) { return warning.text; });
  Json& problems = json["verdict"]["problems"] = Json::array();
  for (const Warning& warning : summary.warnings) {
    if (warning.serious) problems.push_back(warning.text);
  }
  return one_line(json);
}

}  // namespace jrjc
