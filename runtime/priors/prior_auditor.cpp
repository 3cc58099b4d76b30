#include "runtime/priors/prior_auditor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compiler/audit/groups.h"
#include "compiler/audit/rearranged.h"
#include "compiler/audit/settle.h"
#include "compiler/syntax/print.h"
#include "compiler/terms/symbolic.h"
#include "jrjc/error.h"
#include "runtime/priors/prior_mass.h"

namespace jrjc::priors {
namespace {

using audit::Finding;
using audit::Restriction;

struct ScreenSettings {
  /// With more restrictions than this, they are not tried one by one.
  std::size_t most_screened = 8;
};
constexpr ScreenSettings settings;

/// brms names a parameter after its class.
std::string brms_advice(const ast::Declaration& parameter) {
  const std::string& name = parameter.name;
  if (name != "b" && !name.starts_with("b_")) return {};
  return fmt::format("\n  In brms: prior(normal(0, SCALE), class = b{})",
                     name == "b" ? "" : fmt::format(", dpar = {0}) or nlpar = {0}", name.substr(2)));
}

std::string bounds_of(const ast::SizedType& type) {
  return fmt::format("{} {} {}",
                     type.constraint == ast::Constraint::Affine ? 0 : static_cast<int>(type.constraint),
                     type.lower ? canonical(*type.lower) : "", type.upper ? canonical(*type.upper) : "");
}

/// Whether the variates have each element of the parameters once.
bool is_one_for_one(const Subject& subject, const audit::Rearrangement& rearrangement) {
  std::vector<Observation> held;
  const auto value = [](HostFunction::Arguments /*arguments*/, std::span<double> result) { result[0] = 0; };
  const auto pullback = [&](HostFunction::Arguments arguments, std::span<const double> /*result*/,
                            std::span<const double> weights) {
    for (const double element : arguments[1].values) held.push_back({element, true, weights[0]});
  };
  const auto program = variate_program(subject.density, rearrangement, {"note", value, pullback});
  const auto model = subject.compile(*program, {.value = false, .draws = false, .collapse = false});
  const std::unique_ptr<Evaluator> evaluator = subject.open(*model);
  std::vector<double> point(evaluator->dimension());
  Random random(0, 0);
  for (double& coordinate : point) coordinate = random.normal();
  std::vector<double> gradient(point.size());
  evaluator->log_density_gradient(point, gradient);
  point.pop_back();
  const auto is_unset = [](const Observation& each) { return std::isnan(each.value); };
  return std::ranges::none_of(held, is_unset) && are_same(tally(std::move(held)), tally(point));
}

}  // namespace

PriorAuditor::PriorAuditor(Subject& subject, std::span<const Member> members)
    : subject_(subject), audit_(subject.density) {
  try {
    if (const auto probe = audit_.probe_program())
      probe_ = subject.compile(*probe, {.gradient = false})->make_evaluator();
  } catch (const InputError&) {
    // With no answers, the masses are measured.
    probe_ = nullptr;
  }
  screen_restrictions(members);
}

void PriorAuditor::screen_restrictions(std::span<const Member> members) {
  audit::Group checks;
  for (const audit::ParameterPlan& plan : audit_.plans) checks.parameters.insert(plan.declaration->name);
  const auto rejects = [&](std::vector<const Restriction*> restrictions) {
    checks.restrictions = std::move(restrictions);
    try {
      const auto compiled = subject_.compile(*prior_program(subject_.density, checks),
                                             {.gradient = false, .draws = false, .jacobian = false});
      return std::ranges::any_of(members, [&](const Member& member) {
        subject_.member = member;
        return ever_rejects(*subject_.open(*compiled));
      });
    } catch (const InputError&) {
      return true;
    }
  };
  // A `reject` is there to reject. Other checks mostly hold for reasons that cannot be proved.
  std::vector<const Restriction*> open;
  for (const Restriction& restriction : audit_.sorted.restrictions)
    (restriction.term->kind == Term::Kind::Rejection ? restrictions_ : open).push_back(&restriction);
  if (open.empty() || !rejects(open)) return;
  for (const Restriction* restriction : open) {
    if (open.size() == 1 || open.size() > settings.most_screened || rejects({restriction}))
      restrictions_.push_back(restriction);
  }
}

std::vector<double> PriorAuditor::answers() {
  try {
    if (!probe_ || !probe_->select(subject_.member)) return {};
    std::vector<double> answers(probe_->draw_size());
    Random unused(0, 0);
    return probe_->write_draw({}, &unused, answers) ? answers : std::vector<double>();
  } catch (const InputError&) {
    return {};
  }
}

const std::string& PriorAuditor::digest(const audit::Identity& identity) {
  std::string& known = digests_[identity];
  const auto picks_member = [&](const std::string& name) { return identity.data.contains(name); };
  if (known.empty() || std::ranges::any_of(subject_.model.member_variables, picks_member))
    known = subject_.digest(identity);
  return known;
}

const Model& PriorAuditor::compiled(const audit::Group& group) {
  std::shared_ptr<const Model>& prior = priors_[identity_of(subject_.density, group).text];
  if (!prior) prior = subject_.compile(*prior_program(subject_.density, group), {.draws = false});
  return *prior;
}

/// Mostly by formulas. The program's constants are left to be set against the whole.
audit::Measurement PriorAuditor::unrestricted_mass(const Names& parameters) {
  audit::PriorTerms sorted = audit_.sorted;
  sorted.constants.clear();
  const audit::PriorFindings found = settle(subject_.density, sorted, audit_.plans, answers(), {},
                                            [this](const audit::Group& group) { return measure(group); });
  audit::Measurement total;
  for (const Finding& finding : found.parameters) {
    if (!parameters.contains(finding.parameter)) continue;
    if (finding.mass == Finding::Mass::Infinite || finding.mass == Finding::Mass::Unknown)
      return {.failure = "is not known"};
    total = {total.log_mass + finding.log_mass, std::hypot(total.error, finding.error)};
  }
  return total;
}

audit::Measurement PriorAuditor::integrate(const audit::Group& group, std::uint64_t stream) {
  if (const auto found = find_rearrangement(subject_.density, group);
      found && is_one_for_one(subject_, *found)) {
    audit::Group rest = group;
    std::erase(rest.terms, found->term);
    std::erase_if(rest.parameters, [&](std::string_view name) { return found->parameters.contains(name); });
    return integrate(rest, stream);
  }
  // Checks may be costly, and their edges are hard to sample along, so they are kept out of the chains.
  audit::Group whole = group;
  whole.restrictions.clear();
  audit::Group checks = group;
  // What stands in for a prior is no check, but keeps its parameter out of the coordinates.
  std::erase_if(checks.terms, [&](const Term* term) {
    return std::ranges::none_of(group.integrated,
                                [&](const audit::Loss* loss) { return loss->cut->term == term; });
  });
  if (!group.restrictions.empty() && subject_.open(compiled(whole))->dimension() > 2) {
    const audit::Measurement mass = unrestricted_mass(group.parameters);
    const audit::Measurement share =
        mass.failure.empty() ? measure_share(subject_, compiled(whole), compiled(checks), stream) : mass;
    if (share.failure.empty()) return {mass.log_mass + share.log_mass, std::hypot(mass.error, share.error)};
  }
  return measure_mass(subject_, compiled(group), !group.restrictions.empty(), stream);
}

audit::Measurement PriorAuditor::measure(const audit::Group& group) {
  const std::string key = digest(identity_of(subject_.density, group));
  const auto [known, is_new] = measurements_.try_emplace(key);
  audit::Measurement& measured = known->second;
  if (!is_new) return measured;
  try {
    constexpr int hexadecimal = 16;
    measured = integrate(group, std::stoull(key.substr(0, 8), nullptr, hexadecimal));
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    measured.failure = fmt::format("could not be measured ({})", message.substr(0, message.find('\n')));
  }
  const std::string ambiguity = subject_.options.has_priors_alone ? "" : audit_.ambiguity(group);
  if (!ambiguity.empty() && measured.failure.empty() &&
      std::abs(measured.log_mass) > audit::tolerance + 4 * measured.error) {
    measured = {.failure = fmt::format("is {}, but {}", factor_text(measured.log_mass), ambiguity)};
  }
  return measured;
}

void PriorAuditor::add(const Finding& finding, std::size_t parameter, ModelFindings& findings) {
  const DensityTerms& density = subject_.density;
  const ast::Declaration& declaration = *audit_.plans[parameter].declaration;
  const std::string subject = fmt::format("the prior of '{}'", finding.parameter);
  Row& row = findings.rows.emplace_back(Row{finding.parameter, "normalised", finding.reason});
  if (finding.mass == Finding::Mass::Measured) row.verdict = "measured";
  const auto leave_unknown = [&](const std::string& key, const Location& location,
                                 const std::string& advice) {
    row.verdict = "cancels";
    findings.unknowns.push_back({key, subject, row.reason, advice, location});
  };
  const bool is_off = finding.error > 0 || std::abs(finding.log_mass) >= audit::tolerance;
  const audit::Loss* cut =
      is_off && finding.mass == Finding::Mass::Exact ? audit_.observed_cut(parameter) : nullptr;
  if (cut != nullptr) {
    row.reason = "the observations bound it, so what its prior loses could be likelihood";
    const audit::Group group = find_groups(density, audit_.sorted, {declaration.name}, {}, {}).front();
    leave_unknown(
        digest(identity_of(density, group)), cut->location,
        fmt::format("If the bound belongs to the prior, write: {}\n  If the likelihood is zero beyond "
                    "it, pass --as-written",
                    cut->truncated));
    return;
  }
  if (is_off) {
    if (finding.mass != Finding::Mass::Measured) row.verdict = "divided out";
    row.reason += fmt::format(", so its mass is {}", factor_text(finding.log_mass));
    findings.divisors.push_back(
        {{finding.log_mass, finding.error}, fmt::format("the mass of {}: {}", subject, finding.reason)});
  }
  if (finding.mass == Finding::Mass::Infinite) {
    const auto [meaning, is_new] = meanings_.try_emplace(finding.parameter);
    if (is_new) meaning->second = meaning_of(density, audit_.sorted, declaration.name);
    std::set<std::string> effects;
    for (const audit::Identity& effect : meaning->second) effects.insert(digest(effect));
    std::string key = fmt::format("flat {} {}", finding.flat_elements, bounds_of(declaration.type));
    for (const std::string& effect : effects) key += effect;
    row.reason = finding.reason;
    leave_unknown(key, finding.location,
                  "Give it a proper prior, such as: " + finding.remedy + brms_advice(declaration));
  } else if (finding.mass == Finding::Mass::Unknown) {
    row.verdict = "cancels";
    if (!finding.group) return;
    leave_unknown(
        digest(identity_of(density, *finding.group)), finding.location,
        "Give it a proper prior from the library. If a term is likelihood, name its data with --observed.\n"
        "  If every constant is as you mean it, pass --as-written");
  }
}

Censoring PriorAuditor::bounds_of_censored() {
  if (!bounded_)
    bounded_ = subject_.compile(*subject_.model.program, {.value = false, .gradient = false, .bounds = true});
  const std::unique_ptr<Evaluator> evaluator = subject_.open(*bounded_);
  std::vector<double> lower(evaluator->dimension());
  std::vector<double> upper(lower);
  evaluator->bounds(std::vector<double>(lower), lower, upper);
  Censoring limits;
  for (const Variable& variable : evaluator->variables()) {
    if (!audit_.sorted.censored.contains(variable.name)) continue;
    for (std::size_t i = variable.coordinate_offset;
         i < variable.coordinate_offset + variable.coordinate_count; ++i) {
      if (std::isfinite(upper[i])) limits.below.push_back({upper[i], false});
      // A positive observation that is censored from the left may have both bounds declared.
      if (std::isfinite(lower[i]) && (lower[i] != 0 || !std::isfinite(upper[i])))
        limits.above.push_back({lower[i], false});
    }
  }
  return limits;
}

void PriorAuditor::audit(ModelFindings& findings) {
  const audit::PriorFindings found =
      settle(subject_.density, audit_.sorted, audit_.plans, answers(), restrictions_,
             [this](const audit::Group& group) { return measure(group); });
  for (std::size_t i = 0; i < found.parameters.size(); ++i) add(found.parameters[i], i, findings);
  findings.censored = found.censored;
  if (found.censored > 0) findings.bounds = bounds_of_censored();
  findings.constant = found.unexplained;
  findings.constant_at = found.unexplained_at;
  if (found.uncorrected) {
    const Finding& loser = found.parameters[*found.uncorrected];
    findings.loss =
        fmt::format("the prior of '{}' has a mass of {}", loser.parameter, factor_text(loser.log_mass));
  }
  if (!std::isnan(found.unexplained)) return;
  std::vector<const Term*> constants;
  for (const Term& term : subject_.density.terms) {
    if (term.role == TermRole::Constant) constants.push_back(&term);
  }
  findings.constant = 0;
  findings.unknowns.push_back({digest(audit::identity_of(subject_.density, constants)), "a constant",
                               "it cannot be computed from the data alone",
                               "Compute it in transformed data, or pass --as-written", found.unexplained_at});
}

}  // namespace jrjc::priors
