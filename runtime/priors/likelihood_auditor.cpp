#include "runtime/priors/likelihood_auditor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "compiler/terms/select_terms.h"
#include "compiler/terms/trees.h"
#include "jrjc/error.h"
#include "runtime/priors/prior_mass.h"

namespace jrjc::priors {
namespace {

Location first_likelihood(const DensityTerms& density) {
  const auto term = std::ranges::find(density.terms, TermRole::Likelihood, &Term::role);
  return term != density.terms.end() ? term->location : Location{density.program->sources().front(), 1, 1};
}

/// Constraints on transformed parameters that the observations enter, if they reject what the terms allow.
/// That could cut the prior or truncate the likelihood.
std::optional<Unknown> observed_constraints(const Subject& subject) {
  std::vector<const Term*> constraints;
  for (const Term& term : subject.density.terms) {
    if (term.kind == Term::Kind::Constraint && term.role == TermRole::Likelihood)
      constraints.push_back(&term);
  }
  if (constraints.empty()) return std::nullopt;
  const auto open = [&](bool has_constraints) {
    const auto stays = [&](const Term& term, ast::Statement& /*statement*/) {
      return (std::ranges::count(constraints, &term) > 0) == has_constraints;
    };
    const auto program = trees::with_tree(subject.density.program, select_terms(subject.density, stays),
                                          has_constraints ? "constraints" : "unconstrained");
    return subject.open(*subject.compile(*program, {.gradient = false, .draws = false, .jacobian = false}));
  };
  const std::unique_ptr<Evaluator> checks = open(true);
  if (!ever_rejects(*checks) || !ever_rejects(*checks, open(false).get())) return std::nullopt;
  return Unknown{
      subject.digest(audit::identity_of(subject.density, constraints)), "a constraint",
      "the observations enter it, so what it rejects could be prior or likelihood",
      "Remove it, or truncate the likelihood with T[ , ]. If it is right as it stands, pass --as-written",
      constraints.front()->location};
}

}  // namespace

void LikelihoodFindings::add_to(ModelFindings& findings) const {
  if (std::abs(findings.constant) < audit::tolerance) findings.constant_at = location;
  findings.constant += constant;
  const auto is_normalised = [&](const Alternative& each) {
    return std::abs(each.log_mass + findings.constant) < audit::tolerance * (1 + each.observations->count());
  };
  const auto normalised = std::ranges::find_if(alternatives, is_normalised);
  const Alternative& chosen = normalised != alternatives.end() ? *normalised : alternatives.front();
  findings.observations = chosen.observations;
  findings.excess = chosen.log_mass;
  findings.correction = correction;
  if (correction.empty() && std::abs(chosen.log_mass) >= audit::tolerance)
    findings.correction = "its integral over the observations is not one";
  findings.may_have_jacobian = may_have_jacobian;
  findings.likelihood_at = location;
  if (unknown) findings.unknowns.push_back(*unknown);
  if (constraint) {
    findings.unknowns.push_back(*constraint);
    findings.rows.push_back({"(constraint)", "cancels", constraint->reason});
  }
  findings.rows.push_back({"(likelihood)", unknown ? "cancels" : "normalised",
                           unknown ? unknown->reason : chosen.observations->description() + method});
}

LikelihoodAuditor::LikelihoodAuditor(Subject& subject) : subject_(subject) {
  const auto variables = audit::as_plain(subject.density);
  if (!variables) {
    plan_ = audit::plan_likelihood(subject.density, false);
    return;
  }
  Observations observations;
  for (const auto& [name, has_density] : *variables) {
    observations.variables.emplace(name);
    for (const double value : subject.values(name)) observations.values.push_back({value, has_density});
  }
  plain_ = {.alternatives = {{complete(std::move(observations))}},
            .location = first_likelihood(subject.density)};
}

std::shared_ptr<const Observations> LikelihoodAuditor::complete(Observations observations) const {
  std::vector<Sequence> whole;
  double size = 0;
  observations.are_named = !observations.variables.empty();
  for (const std::string& name : observations.variables) {
    const auto shape = subject_.model.shapes->find(name);
    const bool is_table = shape != subject_.model.shapes->end() && shape->second.size() > 1;
    whole.push_back({subject_.values(name), is_table ? static_cast<std::size_t>(shape->second.front()) : 0});
    size += static_cast<double>(whole.back().values.size());
    observations.are_named =
        observations.are_named && std::ranges::count(subject_.options.observed, name) > 0;
  }
  // A transformation that was not recognised may have made few values of many.
  const bool are_as_given = !plan_.transforms || !observations.transformation.name.empty();
  if (are_as_given && std::abs(observations.count() + observations.censored.count() - size) < 1e-3)
    observations.sequences = std::move(whole);
  return std::make_shared<const Observations>(std::move(observations));
}

/// A term on parameters that have their priors is likelihood if it normalises the library's densities on part
/// of their support.
void LikelihoodAuditor::claim_normalisers() {
  std::vector<Term*> tried;
  for (Term& term : subject_.density.terms) {
    if (term.is_additional && term.role == TermRole::Prior) tried.push_back(&term);
  }
  if (tried.empty() || !plan_.integrated.empty() || subject_.density.observed.empty()) return;
  for (Term* term : tried) term->role = TermRole::Likelihood;
  audit::LikelihoodPlan before = std::exchange(plan_, audit::plan_likelihood(subject_.density, true));
  Readings readings = written_.emplace(subject_, plan_).read(false);
  bool is_claimed = false;
  for (Term* term : tried) {
    const auto position =
        static_cast<std::size_t>(std::ranges::find(plan_.loose, term) - plan_.loose.begin());
    if (readings.found.empty() || !readings.found.front().has_loose[position]) term->role = TermRole::Prior;
    is_claimed = is_claimed || term->role == TermRole::Likelihood;
  }
  if (is_claimed) {
    plain_.reset();
    claimed_ = std::move(readings);
  } else {
    plan_ = std::move(before);
    written_.reset();
  }
}

std::optional<Listing> LikelihoodAuditor::list() {
  if (plan_.listed.empty()) return Listing();
  try {
    if (!listed_) listed_.emplace(subject_, plan_.listed);
    std::optional<Listing> listing = listed_->read(plan_.has_missing);
    // A sum that starts at the largest observation leaves out terms that only other observations would have.
    if (!listing || (plan_.has_statistics && std::abs(listing->log_mass) > audit::tolerance))
      return std::nullopt;
    for (const std::string_view name : subject_.density.observed) {
      if (!plan_.variables.contains(name)) listing->observations.variables.emplace(name);
    }
    return listing;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// Where the variates are a function of one variable of the data, or of its end, or are its differences.
void LikelihoodAuditor::undo_transformation(Listing& listing, LikelihoodFindings& findings) const {
  std::vector<Observation>& variates = listing.observations.values;
  const auto count = static_cast<std::size_t>(std::llround(listing.observations.count()));
  for (const std::string& name : listing.observations.variables) {
    const std::vector<double> values = subject_.values(name);
    if (values.size() < count || count == 0) continue;
    const std::vector<Observation> source = tally(std::span(values).last(count));
    std::optional<Transformation> found = find_transformation(source, variates, false);
    if (!found && values.size() > count) {
      std::vector<double> differences(values.size());
      std::adjacent_difference(values.begin(), values.end(), differences.begin());
      if (are_same(tally(std::span(differences).last(count)), variates)) found = {"the differences"};
    }
    if (!found) continue;
    variates = source;
    listing.observations.transformation = *found;
    listing.log_mass -= found->log_jacobian;
    findings.correction = fmt::format("it describes {} of '{}', and needs the Jacobian", found->name, name);
    findings.may_have_jacobian = false;
    return;
  }
}

void LikelihoodAuditor::leave_unknown(const std::string& reason, LikelihoodFindings& findings) const {
  std::vector<const Term*> terms = plan_.integrated;
  for (const Term* term : plan_.loose) {
    if (term->role == TermRole::Likelihood) terms.push_back(term);
  }
  if (!terms.empty()) findings.location = terms.front()->location;
  findings.unknown = {
      subject_.digest(audit::identity_of(subject_.density, terms)), "the likelihood", reason,
      "Write it with all its factors, or with a density of the library. If the audit has mistaken "
      "which data are observed, name them with --observed.\n  If it is right as it stands, pass --as-written",
      findings.location};
}

void LikelihoodAuditor::integrate(const Listing& listing, LikelihoodFindings& findings) {
  if (!written_) written_.emplace(subject_, plan_);
  const bool has_roles = std::exchange(has_roles_, true);
  Readings readings = claimed_ ? *std::exchange(claimed_, std::nullopt) : written_->read(has_roles);
  if (readings.found.empty()) {
    leave_unknown(readings.failure, findings);
    findings.is_wrong = readings.is_wrong;
    return;
  }
  const std::vector<bool> has_loose = readings.found.front().has_loose;
  for (Term& term : subject_.density.terms) {
    const auto position =
        static_cast<std::size_t>(std::ranges::find(plan_.loose, &term) - plan_.loose.begin());
    if (position == plan_.loose.size()) continue;
    term.role = has_loose[position] ? TermRole::Likelihood : TermRole::Prior;
    // The likelihood is whole without it, but may be whole with it too, on a support that was not guessed.
    term.is_ambiguous = !has_loose[position] && term.counts_observations && subject_.options.observed.empty();
  }
  findings.alternatives.clear();
  findings.method = ", checked by integration";
  for (Reading& reading : readings.found) {
    if (reading.has_loose != has_loose) continue;
    Observations all = listing.observations;
    const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
    append(all.values, reading.observations.values);
    append(all.censored.above, reading.observations.censored.above);
    all.variables.merge(reading.observations.variables);
    Sequence& sequence = all.sequences.emplace_back();
    for (const Observation& each : reading.observations.values) sequence.values.push_back(each.value);
    findings.alternatives.push_back({complete(std::move(all)), reading.log_mass + listing.log_mass});
  }
}

LikelihoodFindings LikelihoodAuditor::audit() {
  if (std::exchange(is_first_, false)) {
    claim_normalisers();
    constraint_ = observed_constraints(subject_);
    if (plain_) plain_->constraint = constraint_;
  }
  if (plain_) return *plain_;
  std::optional<Listing> listing = list();
  if (!listing) {
    plan_ = audit::plan_likelihood(subject_.density, true);
    listed_.reset();
    written_.reset();
    claimed_.reset();
    listing = list().value_or(Listing());
  }
  LikelihoodFindings findings{.constant = listing->constant,
                              .may_have_jacobian = plan_.transforms || listing->constant != 0,
                              .location = first_likelihood(subject_.density),
                              .constraint = constraint_};
  if (plan_.transforms) undo_transformation(*listing, findings);
  findings.alternatives = {{complete(listing->observations), listing->log_mass}};
  if (!plan_.integrated.empty()) integrate(*listing, findings);
  return findings;
}

}  // namespace jrjc::priors
