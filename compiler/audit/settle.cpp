#include "compiler/audit/settle.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compiler/audit/groups.h"
#include "compiler/terms/symbolic.h"

namespace jrjc::audit {
namespace {

using Mass = Finding::Mass;

/// A constant corrects a measured mass if it is within this many standard errors of doing so.
constexpr double matching_errors = 5;

bool is_zero(double log_mass) { return std::abs(log_mass) < tolerance; }

/// A loss of one parameter, and what is left of it.
struct Debt {
  std::size_t parameter = 0;
  const Loss* loss = nullptr;
  std::string reason;
  double left = 0;
  double error = 0;
  /// The last term set against it.
  const Location* corrected_at = nullptr;

  [[nodiscard]] bool is_symbolic() const { return loss != nullptr && !loss->interval.empty(); }
  [[nodiscard]] bool is_paid_by(double value) const {
    return std::abs(left + value) < tolerance + matching_errors * error;
  }
};

struct Credit {
  const Constant* constant = nullptr;
  double value = 0;
};

class Ledger {
 public:
  Ledger(const DensityTerms& density, const PriorTerms& sorted, std::span<const ParameterPlan> plans,
         std::span<const double> answers)
      : density_(density), sorted_(sorted) {
    for (const ParameterPlan& plan : plans) open(plan, answers);
    for (const Constant& constant : sorted.constants)
      credits_.push_back({&constant, constant.amount.value(answers)});
    std::erase_if(credits_, [](const Credit& credit) { return is_zero(credit.value); });
    for (const Correction& correction : sorted.corrections) apply(correction, answers);
  }

  void measure_groups(std::span<const Restriction* const> restrictions, const Measure& measure) {
    Names seeds;
    for (const Finding& finding : result_.parameters) {
      if (finding.mass == Mass::Unknown) seeds.insert(name_of(finding));
    }
    for (const Debt& debt : debts_) {
      if (debt.is_symbolic() && !is_zero(debt.left))
        seeds.insert(name_of(result_.parameters[debt.parameter]));
    }
    for (Group& group : find_groups(density_, sorted_, seeds, ties_, restrictions)) {
      integrate_leaves(group);
      replace(group, measure);
    }
    std::erase_if(debts_,
                  [](const Debt& debt) { return debt.is_symbolic() && debt.corrected_at == nullptr; });
  }

  PriorFindings close() && {
    match_singly();
    match_by_owner();
    match_in_total();
    for (const Debt& debt : debts_) report(debt);
    for (const Credit& credit : credits_) result_.unexplained += credit.value;
    if (!credits_.empty()) result_.unexplained_at = credits_.front().constant->location;
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::string_view name_of(const Finding& finding) const {
    return density_.dependencies.parameter(finding.parameter)->name;
  }
  [[nodiscard]] std::size_t index_of(std::string_view parameter) const {
    return static_cast<std::size_t>(std::ranges::find(result_.parameters, parameter, &Finding::parameter) -
                                    result_.parameters.begin());
  }

  void open(const ParameterPlan& plan, std::span<const double> answers) {
    const std::size_t index = result_.parameters.size();
    Finding& finding = result_.parameters.emplace_back(
        Finding{.parameter = plan.declaration->name, .location = plan.location, .reason = plan.doubt});
    if (!plan.doubt.empty()) return;
    result_.censored += plan.censored.value(answers);
    const double bare = plan.coverage.bare.value(answers);
    const double repeated = plan.coverage.repeated.value(answers);
    const double volume = bare == 0 ? 0 : bare * plan.flat.log_volume.value(answers);
    const auto is_finite = [&](const Loss& loss) { return std::isfinite(loss.amount.value(answers)); };
    if (std::isnan(bare + repeated) || !std::ranges::all_of(plan.losses, is_finite)) {
      finding.reason = "the formula for its mass fails for these data";
    } else if (repeated > 0) {
      finding.reason = "it has more than one prior";
    } else if (std::isnan(volume) || (std::isinf(volume) && volume < 0)) {
      finding.reason = "it is uniform within its constraints";
    } else if (std::isinf(volume)) {
      finding.mass = Mass::Infinite;
      finding.flat_elements = bare;
      finding.reason = plan.coverage.repeated.answer ? fmt::format("{} of its elements have no prior", bare)
                                                     : "it has no prior";
      finding.remedy = plan.flat.remedy;
    } else {
      finding.mass = Mass::One;
      finding.reason = plan.justification;
      if (!is_zero(volume))
        debts_.push_back({index, nullptr, "it is uniform within its constraints", volume});
    }
    if (finding.mass == Mass::Unknown) return;
    for (const Loss& loss : plan.losses)
      debts_.push_back({index, &loss, loss.reason, loss.amount.value(answers)});
  }

  /// Spreads `value` over the debts that `applies` to. The last takes whatever is left. Returns their
  /// parameters.
  template <class Predicate>
  Names spread(double value, const Location& location, Predicate applies) {
    Names owners;
    Debt* last = nullptr;
    for (Debt& debt : debts_) {
      if (!applies(debt) || (last != nullptr && is_zero(debt.left))) continue;
      last = &debt;
      const double share =
          debt.left * value < 0 ? std::copysign(std::min(std::abs(debt.left), std::abs(value)), value) : 0;
      if (share != 0) debt.corrected_at = &location;
      if (share != 0) owners.insert(name_of(result_.parameters[debt.parameter]));
      debt.left += share;
      value -= share;
    }
    if (last != nullptr && !is_zero(value)) {
      last->left += value;
      last->corrected_at = &location;
      owners.insert(name_of(result_.parameters[last->parameter]));
    }
    return owners;
  }

  void apply(const Correction& correction, std::span<const double> answers) {
    Names owners = spread(correction.copies.value(answers), correction.term->location, [&](const Debt& debt) {
      return debt.is_symbolic() && debt.loss->interval == correction.interval;
    });
    if (owners.empty()) {
      owners = correction.parameters;
      for (const std::string_view name : owners) {
        Finding& finding = result_.parameters[index_of(name)];
        finding.mass = Mass::Unknown;
        finding.reason =
            fmt::format("the term at {} is part of its prior", line_of(correction.term->location));
      }
    }
    ties_.push_back({correction.term, std::move(owners)});
  }

  void integrate_leaves(Group& group) const {
    const Dependencies& dependencies = density_.dependencies;
    for (const Debt& debt : debts_) {
      if (!debt.is_symbolic() || result_.parameters[debt.parameter].mass != Mass::One) continue;
      const Prior& prior = *debt.loss->cut;
      const ast::Declaration& parameter = *prior.part.parameter;
      const bool is_one_call =
          debt.loss->cuts_above != debt.loss->cuts_below ||
          std::ranges::all_of(prior.arguments(), &Type::is_scalar, &ast::Expression::type);
      if (!group.parameters.contains(parameter.name) ||
          parameter.type.constraint != ast::Constraint::Bounds ||
          sorted_.priors_of(parameter.name).size() > 1 || !plainly_covers(prior) || !is_one_call) {
        continue;
      }
      Group rest = group;
      std::erase(rest.terms, prior.term);
      Expressions inputs = inputs_of(rest, dependencies);
      for (const ast::Expression* input : prior.inputs()) inputs.push_back(input);
      if (!dependencies.reach(inputs).parameters.contains(parameter.name))
        group.integrated.push_back(debt.loss);
    }
  }

  /// Gives the group one debt, or one unknown mass, in place of its parameters' own.
  void replace(const Group& group, const Measure& measure) {
    const auto finding_of = [&](std::string_view name) -> Finding& {
      return result_.parameters[index_of(name)];
    };
    std::optional<std::size_t> first;
    std::string reason;
    const auto blame = [&](std::size_t parameter, const std::string& why) {
      if (!first) reason = why;
      first = first.value_or(parameter);
    };
    for (std::size_t i = 0; i < result_.parameters.size(); ++i) {
      const Finding& finding = result_.parameters[i];
      if (finding.mass == Mass::Unknown && group.parameters.contains(finding.parameter))
        blame(i, finding.reason);
    }
    for (const Restriction* restriction : group.restrictions)
      blame(index_of(*restriction->parameters.begin()), restriction->reason);
    const auto is_within = [&](const Debt& debt) {
      return group.parameters.contains(result_.parameters[debt.parameter].parameter);
    };
    for (const Debt& debt : debts_) {
      if (is_within(debt) && debt.is_symbolic() && !is_zero(debt.left))
        blame(debt.parameter, debt.reason + " by an amount that depends on other parameters");
    }
    std::erase_if(debts_, is_within);

    const auto flat = std::ranges::find(group.parameters, Mass::Infinite,
                                        [&](std::string_view name) { return finding_of(name).mass; });
    const Measurement measured =
        flat == group.parameters.end()
            ? measure(group)
            : Measurement{.failure = fmt::format("is infinite, since '{}' has no prior", *flat)};
    Finding& leader = result_.parameters[first.value()];
    for (const std::string_view name : group.parameters) {
      Finding& finding = finding_of(name);
      finding.mass = measured.failure.empty() ? Mass::Measured : Mass::Unknown;
      finding.reason = fmt::format("together with '{}'", leader.parameter);
    }
    leader.group = group;
    if (measured.failure.empty()) {
      leader.reason.clear();
      debts_.push_back({*first, nullptr, reason, measured.log_mass, measured.error});
    } else {
      leader.reason = fmt::format("{}, and its mass {}", reason, measured.failure);
    }
  }

  void match_singly() {
    for (Debt& debt : debts_) {
      if (debt.is_symbolic() || is_zero(debt.left)) continue;
      const auto found = std::ranges::find_if(credits_, [&](const Credit& credit) {
        const std::string& owner = credit.constant->distribution;
        return debt.is_paid_by(credit.value) &&
               (owner.empty() || debt.loss == nullptr || owner == debt.loss->distribution);
      });
      if (found == credits_.end()) continue;
      debt.left += found->value;
      debt.corrected_at = &found->constant->location;
      credits_.erase(found);
    }
  }

  /// A constant that names a prior's distribution, or stands in its statement, is the prior's whatever its
  /// size.
  void match_by_owner() {
    std::erase_if(credits_, [&](const Credit& credit) {
      const Constant& constant = *credit.constant;
      if (std::isnan(credit.value)) return false;
      const auto is_named = [&](const Debt& debt) {
        return debt.loss != nullptr && !debt.is_symbolic() &&
               debt.loss->distribution == constant.distribution;
      };
      if (!constant.distribution.empty() && !spread(credit.value, constant.location, is_named).empty())
        return true;
      std::string_view owner = constant.parameter;
      for (const auto& [name, priors] : sorted_.priors) {
        for (const Prior& prior : priors) {
          if (owner.empty() && canonical_distribution(prior.call()) == constant.distribution) owner = name;
        }
      }
      if (owner.empty()) return false;
      const auto is_own = [&](const Debt& debt) {
        const Finding& finding = result_.parameters[debt.parameter];
        return !debt.is_symbolic() &&
               (finding.parameter == owner || (finding.group && finding.group->parameters.contains(owner)));
      };
      if (spread(credit.value, constant.location, is_own).empty())
        debts_.push_back(
            {index_of(owner), nullptr, "its prior has a constant too", credit.value, 0, &constant.location});
      return true;
    });
  }

  /// For a correction that is written in several terms, or for several priors at once.
  void match_in_total() {
    Debt total;
    for (const Debt& debt : debts_) {
      total.left += debt.left;
      total.error = std::hypot(total.error, debt.error);
    }
    double credit = 0;
    for (const Credit& each : credits_) credit += each.value;
    if (credits_.empty() || !total.is_paid_by(credit)) return;
    Debt* roughest = nullptr;
    for (Debt& debt : debts_) {
      if (is_zero(debt.left)) continue;
      debt.left = 0;
      debt.corrected_at = &credits_.front().constant->location;
      if (roughest == nullptr || debt.error > roughest->error) roughest = &debt;
    }
    if (roughest != nullptr) roughest->left = total.left + credit;
    credits_.clear();
  }

  void report(const Debt& debt) {
    Finding& finding = result_.parameters[debt.parameter];
    const std::string correction =
        debt.corrected_at == nullptr ? "" : ", corrected at " + line_of(*debt.corrected_at);
    if (is_zero(debt.left) && finding.mass != Mass::Measured) {
      if (finding.mass == Mass::One && finding.reason.find("corrected") == std::string::npos)
        finding.reason += correction;
      return;
    }
    if (!debt.is_paid_by(0) && !result_.uncorrected) result_.uncorrected = debt.parameter;
    if (finding.mass == Mass::One) finding.reason.clear();
    if (finding.mass == Mass::One) finding.mass = Mass::Exact;
    if (debt.loss != nullptr && finding.mass == Mass::Exact) finding.location = debt.loss->location;
    finding.log_mass += is_zero(debt.left) ? 0 : debt.left;
    finding.error = std::hypot(finding.error, debt.error);
    if (finding.reason.find(debt.reason) == std::string::npos)
      finding.reason += (finding.reason.empty() ? "" : ", and ") + debt.reason + correction;
  }

  const DensityTerms& density_;
  const PriorTerms& sorted_;
  std::vector<Debt> debts_;
  std::vector<Credit> credits_;
  std::vector<Tie> ties_;
  PriorFindings result_;
};

}  // namespace

PriorFindings settle(const DensityTerms& density, const PriorTerms& sorted,
                     std::span<const ParameterPlan> plans, std::span<const double> answers,
                     std::span<const Restriction* const> restrictions, const Measure& measure) {
  Ledger ledger(density, sorted, plans, answers);
  ledger.measure_groups(restrictions, measure);
  return std::move(ledger).close();
}

}  // namespace jrjc::audit
