#include "runtime/draws/record.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "jrjc/error.h"
#include "support/names.h"

namespace jrjc {
namespace {

using Json = nlohmann::ordered_json;

// A record's fields are listed once, for a Writer and for a Reader. An optional one keeps its default in the
// files of versions that did not write it.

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
  field.optional("likelihood", run.space.likelihood);
  field.optional("firstSibling", run.first_sibling);
  field.optional("siblings", run.siblings);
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
  void optional(const char* key, Value& value) {
    (*this)(key, value);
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
  void optional(const char* key, Value& value) const {
    if (object->contains(key)) (*this)(key, value);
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

}  // namespace

std::string to_json(const RunRecord& record) {
  RunRecord copy = record;
  Writer writer{{{"version", draws_format_version}}};
  fields(writer, copy);
  return defuse_json(writer.object.dump(-1, ' ', false, Json::error_handler_t::replace));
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
    if (record.space.kind == SpaceKind::Count && record.space.size_prior.size() < record.space.models.size())
      throw InputError("a size with no prior");
    return record;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: cannot read the '# run=' comment: {}", origin, error.what()));
  } catch (const Json::exception&) {
    throw InputError(origin + ": the '# run=' comment is damaged");
  }
}

}  // namespace jrjc
