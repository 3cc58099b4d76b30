#include "runtime/draws/record.h"

#include <fmt/format.h>
#include <cmath>

#include "jrjc/error.h"
#include "runtime/draws/json_fields.h"
#include "support/names.h"

namespace jrjc {

template <class Visitor>
void fields(Visitor& field, MoveCounts& move) {
  field("name", move.name);
  field("attempts", move.attempts);
  field("accepts", move.accepts);
  field("invalid", move.invalid);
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
  field.optional("dividedOut", model.divisors);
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
void fields(Visitor& field, SubsetRecord& subsets) {
  field("bySize", subsets.by_size);
  field("logOdds", subsets.log_odds);
  field("requires", subsets.parents);
  field("matchedLogOdds", subsets.matched_log_odds);
  field("minSize", subsets.min_size);
  field("maxSize", subsets.max_size);
}

template <class Visitor>
void fields(Visitor& field, Provenance::Text& text) {
  field("name", text.name);
  field("content", text.content);
}

template <class Visitor>
void fields(Visitor& field, Provenance& provenance) {
  field("sources", provenance.sources);
  field("dataFiles", provenance.data_files);
  field("dataDigest", provenance.data_digest);
  field("commands", provenance.commands);
}

template <class Visitor>
void fields(Visitor& field, InfluentialObservation& observation) {
  field("observation", observation.number);
  field("k", observation.pareto_k);
  field("refitted", observation.refitted);
}

template <class Visitor>
void fields(Visitor& field, LooSummary& loo) {
  field("model", loo.model);
  field("elpd", loo.elpd);
  field("se", loo.se);
  field("mcse", loo.mcse);
  field("pEff", loo.p_eff);
  field("difference", loo.difference);
  field("differenceSe", loo.difference_se);
  field("worstK", loo.worst_k);
  field("stackingWeight", loo.stacking_weight);
  field("observations", loo.observations);
  field("draws", loo.draws);
  field("influential", loo.influential);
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
  field.optional("asWritten", run.space.as_written);
  field.optional("dividedOut", run.space.divisors);
  field.optional("sizeDivisorErrors", run.space.size_divisor_errors);
  field.optional("candidateDivisorErrors", run.space.candidate_divisor_errors);
  field.optional("subsets", run.space.subsets);
  field.optional("grid", run.space.is_grid);
  field.optional("reference", run.space.reference);
  field.optional("provenance", run.space.provenance);
  field.optional("loo", run.loo);
  field.optional("looWarnings", run.loo_warnings);
  field.optional("looDraws", run.loo_draws);
}

Estimate log_product(std::span<const Divisor> divisors) {
  Estimate sum{0, 0};
  for (const Divisor& divisor : divisors) {
    sum.value += divisor.log_value.value;
    sum.mcse += divisor.log_value.mcse * divisor.log_value.mcse;
  }
  return {sum.value, std::sqrt(sum.mcse)};
}

std::string to_json(const RunRecord& record) {
  RunRecord copy = record;
  FieldWriter writer{{{"version", draws_format_version}}};
  fields(writer, copy);
  return defuse_json(writer.object.dump(-1, ' ', false, Json::error_handler_t::replace));
}

RunRecord parse_run_record(std::string_view json, const std::string& origin) {
  try {
    const Json parsed = parse_shallow(json);
    if (parsed.at("version") != draws_format_version) {
      throw InputError(fmt::format("it is of format {}, and this jrjc reads format {}",
                                   parsed.at("version").dump(), draws_format_version));
    }
    RunRecord record;
    FieldReader::read(parsed, record);
    const std::size_t candidates = record.space.candidates.size();
    const auto require_known = [&](std::span<const std::size_t> named) {
      if (!named.empty() && std::ranges::max(named) >= candidates) throw InputError("an unknown candidate");
    };
    const SubsetRecord& subsets = record.space.subsets;
    std::ranges::for_each(record.space.models, require_known, &ModelRecord::candidates);
    std::ranges::for_each(subsets.parents, require_known);
    for (const std::size_t size :
         {subsets.log_odds.size(), subsets.parents.size(), subsets.matched_log_odds.size()}) {
      if (size != 0 && size != candidates) throw InputError("a list that does not go with the candidates");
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
