#include "runtime/priors/likelihood_auditor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "jrjc/error.h"

namespace jrjc::priors {
namespace {

/// A transformation within the program differs from ours by rounding alone.
constexpr double inside_tolerance = 1e-9;

std::vector<Observation> with_density(std::span<const double> values) {
  std::vector<Observation> observations;
  observations.reserve(values.size());
  for (const double value : values) observations.push_back({value});
  return observations;
}

Location first_likelihood(const DensityTerms& density) {
  const auto term = std::ranges::find(density.terms, TermRole::Likelihood, &Term::role);
  return term != density.terms.end() ? term->location : Location{density.program->sources().front(), 1, 1};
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
  findings.rows.push_back({"(likelihood)", unknown ? "cancels" : "normalised",
                           unknown ? unknown->reason : chosen.observations->description() + method});
}

LikelihoodAuditor::LikelihoodAuditor(Subject& subject) : subject_(subject) {
  const auto variables = audit::as_plain(subject.density);
  if (!variables) {
    plan_ = audit::plan_likelihood(subject.density, false);
    return;
  }
  auto observations = std::make_shared<Observations>();
  for (const auto& [name, has_density] : *variables) {
    observations->variables.emplace(name);
    for (const double value : subject.values(name)) observations->values.push_back({value, has_density});
  }
  plain_ = {.alternatives = {{std::move(observations)}}, .location = first_likelihood(subject.density)};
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
  const audit::LikelihoodPlan plan = audit::plan_likelihood(subject_.density, true);
  const Readings readings = WrittenLikelihood(subject_, plan).read(false);
  for (Term* term : tried) {
    const auto position = static_cast<std::size_t>(std::ranges::find(plan.loose, term) - plan.loose.begin());
    if (readings.found.empty() || !readings.found.front().has_loose[position]) {
      term->role = TermRole::Prior;
    } else {
      plain_.reset();
    }
  }
  if (!plain_) plan_ = audit::plan_likelihood(subject_.density, false);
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
    const std::vector<Observation> source = tally(with_density(std::span(values).last(count)));
    std::optional<Transformation> found = find_transformation(source, variates, inside_tolerance);
    if (!found && values.size() > count) {
      std::vector<double> differences(values.size());
      std::adjacent_difference(values.begin(), values.end(), differences.begin());
      if (are_same(tally(with_density(std::span(differences).last(count))), variates))
        found = {"the differences"};
    }
    if (!found) continue;
    variates = source;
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
  Readings readings = written_->read(std::exchange(has_roles_, true));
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
    Observations& all = reading.observations;
    all.values.insert(all.values.end(), listing.observations.values.begin(),
                      listing.observations.values.end());
    all.variables.insert(listing.observations.variables.begin(), listing.observations.variables.end());
    all.censored += listing.observations.censored;
    findings.alternatives.push_back(
        {std::make_shared<Observations>(std::move(all)), reading.log_mass + listing.log_mass});
  }
}

LikelihoodFindings LikelihoodAuditor::audit() {
  if (std::exchange(is_first_, false)) claim_normalisers();
  if (plain_) return *plain_;
  std::optional<Listing> listing = list();
  if (!listing) {
    plan_ = audit::plan_likelihood(subject_.density, true);
    listed_.reset();
    written_.reset();
    listing = list().value_or(Listing());
  }
  LikelihoodFindings findings{.constant = listing->constant,
                              .may_have_jacobian = plan_.transforms || listing->constant != 0,
                              .location = first_likelihood(subject_.density)};
  if (plan_.transforms) undo_transformation(*listing, findings);
  findings.alternatives = {{std::make_shared<Observations>(listing->observations), listing->log_mass}};
  if (!plan_.integrated.empty()) integrate(*listing, findings);
  return findings;
}

}  // namespace jrjc::priors
