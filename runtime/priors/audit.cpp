#include "runtime/priors/audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "compiler/audit/conditioning.h"
#include "compiler/syntax/diagnostics.h"
#include "runtime/model/parts.h"
#include "runtime/priors/agreement.h"
#include "runtime/priors/likelihood_auditor.h"
#include "runtime/priors/prior_auditor.h"

namespace jrjc {
namespace {

using priors::LikelihoodFindings;
using priors::ModelFindings;
using priors::Subject;

struct FamilySettings {
  /// The members whose likelihood is checked, unless those disagree: if that takes integrals, and if not.
  std::size_t integrated_members = 4;
  std::size_t listed_members = 64;
};
constexpr FamilySettings settings;

TermHints hints_for(std::span<const AuditedModel> models, const AuditOptions& options) {
  std::vector<const CheckedProgram*> programs;
  programs.reserve(models.size());
  for (const AuditedModel& model : models) programs.push_back(model.program.get());
  TermHints hints = hints_of(options.observed, programs);
  hints.member_variables = models.front().member_variables;
  if (options.has_priors_alone) hints = {.are_complete = true, .member_variables = hints.member_variables};
  return hints;
}

std::string list(const std::string& title, const ModelFindings& model) {
  std::size_t width = 0;
  for (const priors::Row& row : model.rows) width = std::max(width, row.name.size());
  std::string text = fmt::format("Priors of {}\n", title);
  for (const priors::Row& row : model.rows)
    text += fmt::format("  {:<{}}  {:<11}  {}\n", row.name, width, row.verdict, row.reason);
  return text;
}

/// A prior that is centred on each observation makes a circle with the likelihood. One that starts a series
/// from its first value is common, and only gets a note.
void add_reuses(const Subject& subject, std::span<const audit::Reuse> reuses, ModelFindings& findings) {
  for (const auto& [term, variable, is_whole] : reuses) {
    const std::string reason =
        fmt::format("it reads the observations '{}', which are thus used twice", variable);
    if (!is_whole) {
      findings.notes.push_back(
          fmt::format("{}: this prior is taken as given, but {}", to_string(term->location), reason));
      continue;
    }
    findings.unknowns.push_back(
        {subject.digest(audit::identity_of(subject.density, {&term, 1})), "a prior", reason,
         "Write it without them. If it is right as it stands, pass --as-written", term->location});
    findings.rows.push_back({"(prior)", "cancels", reason});
  }
}

/// The first few and the last, with the rest spread between.
std::vector<Member> spread(std::span<const Member> members, std::size_t count) {
  std::vector<Member> some;
  for (std::size_t i = 0; i < std::min(count, members.size()); ++i) {
    const bool is_early = i < count / 2 || members.size() <= count;
    some.push_back(
        members[is_early ? i
                         : count / 2 - 1 +
                               (i + 1 - count / 2) * (members.size() - count / 2) / (count - count / 2)]);
  }
  return some;
}

bool agree(const LikelihoodFindings& a, const LikelihoodFindings& b) {
  const auto key = [](const LikelihoodFindings& each) { return each.unknown ? each.unknown->key : ""; };
  const auto& [first, first_mass] = a.alternatives.front();
  const auto& [second, second_mass] = b.alternatives.front();
  return key(a) == key(b) && a.constant == b.constant &&
         std::abs(first_mass - second_mass) < audit::tolerance * (1 + first->count()) &&
         (first == second ||
          (first->sequences == second->sequences && first->censored.is_like(second->censored) &&
           are_same(priors::tally(first->values), priors::tally(second->values))));
}

/// One for all the members, or one for each.
std::vector<LikelihoodFindings> audit_likelihoods(Subject& subject, std::span<const Member> members) {
  priors::LikelihoodAuditor auditor(subject);
  const auto audit_each = [&](std::span<const Member> some) {
    // The largest shows the roles of the terms best.
    std::vector<LikelihoodFindings> found(some.size());
    for (std::size_t i = some.size(); i-- > 0;) {
      subject.member = some[i];
      found[i] = auditor.audit();
    }
    return found;
  };
  std::vector found = audit_each(spread(members, settings.integrated_members));
  if (!auditor.is_costly()) found = audit_each(spread(members, settings.listed_members));
  const auto is_as_last = [&](const LikelihoodFindings& each) { return agree(each, found.back()); };
  if (std::ranges::all_of(found, is_as_last)) return {found.back()};
  return found.size() == members.size() ? found : audit_each(members);
}

}  // namespace

Audit audit_models(std::span<const AuditedModel> models, const AuditOptions& options) {
  const TermHints hints = hints_for(models, options);
  std::deque<Subject> subjects;
  std::vector<DensityTerms*> densities;
  for (const AuditedModel& model : models)
    densities.push_back(&subjects.emplace_back(model, options, hints).density);
  share_observed(densities);
  std::vector<ModelFindings> findings;
  for (Subject& subject : subjects) {
    const LikelihoodFindings likelihood = priors::LikelihoodAuditor(subject).audit();
    if (likelihood.is_wrong && models.size() == 1) {
      fail_at(likelihood.location, fmt::format("the likelihood is not normalised: {}\n  {}",
                                               likelihood.unknown->reason, likelihood.unknown->advice));
    }
    priors::PriorAuditor(subject, std::vector<Member>(1))
        .audit(findings.emplace_back(ModelFindings{subject.name(), &subject}));
    add_reuses(subject, audit::find_reuses(subject.density), findings.back());
    likelihood.add_to(findings.back());
    findings.back().may_have_jacobian |= std::ranges::any_of(subject.density.terms, [](const Term& term) {
      return term.role == TermRole::Constant && term.counts_observations;
    });
  }
  Audit audit = reconcile(findings);
  for (const ModelFindings& model : findings) audit.listing += list(model.name, model);
  return audit;
}

Audit audit_family(const AuditedModel& family, std::vector<Member> members, const AuditOptions& options,
                   const std::function<std::vector<Member>()>& more) {
  Subject subject(family, options, hints_for({&family, 1}, options));
  const std::size_t shown = std::min<std::size_t>(members.size() - 1, 2);
  std::vector<LikelihoodFindings> likelihoods = audit_likelihoods(subject, members);
  priors::PriorAuditor prior(subject, spread(members, settings.integrated_members));
  const bool reads_indices = more && (prior.reads(family.member_variables.back()) || likelihoods.size() > 1);
  if (reads_indices) {
    std::ranges::move(more(), std::back_inserter(members));
    if (likelihoods.size() > 1) likelihoods = audit_likelihoods(subject, members);
  }
  const std::vector<audit::Reuse> reuses = audit::find_reuses(subject.density);
  std::vector<ModelFindings> findings;
  for (std::size_t i = 0; i < members.size(); ++i) {
    subject.member = std::move(members[i]);
    prior.audit(findings.emplace_back(ModelFindings{subject.name(), &subject}));
    add_reuses(subject, reuses, findings.back());
    likelihoods[std::min(i, likelihoods.size() - 1)].add_to(findings.back());
  }
  Audit audit = reconcile(findings);
  audit.listing = list(fmt::format("{}, at {}", family.name, findings[shown].name), findings[shown]);
  return audit;
}

}  // namespace jrjc
