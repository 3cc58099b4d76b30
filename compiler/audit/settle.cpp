#include "compiler/audit/settle.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compiler/audit/symbolic.h"

namespace jrjc::audit {
namespace {

using Mass = Finding::Mass;

bool is_zero(double log_mass) { return std::abs(log_mass) < tolerance; }

/// A loss of one parameter, and what is left of it.
struct Debt {
  std::size_t parameter = 0;
  Loss loss;
  double left = 0;
  /// The last term set against it.
  const Location* corrected_at = nullptr;
};

struct Credit {
  const Constant* constant = nullptr;
  double value = 0;
};

class Ledger {
 public:
  Ledger(std::span<const ParameterPlan> plans, const Roles& roles, std::span<const double> answers) {
    for (const ParameterPlan& plan : plans) open(plan, answers);
    for (const Constant& constant : roles.constants)
      credits_.push_back({&constant, constant.amount.value(answers)});
    std::erase_if(credits_, [](const Credit& credit) { return is_zero(credit.value); });
    apply_corrections(roles.corrections, answers);
    match_singly();
    match_by_distribution();
    match_in_total();
  }

  ModelFindings close() && {
    for (const Debt& debt : debts_) report(debt, result_.parameters[debt.parameter]);
    for (Finding& finding : result_.parameters) {
      if (finding.mass == Mass::Known && is_zero(finding.amount)) finding.mass = Mass::One;
    }
    for (const Credit& credit : credits_) {
      if (!credit.constant->is_observed) result_.unexplained += credit.value;
    }
    return std::move(result_);
  }

 private:
  void open(const ParameterPlan& plan, std::span<const double> answers) {
    const std::size_t index = result_.parameters.size();
    Finding& finding = result_.parameters.emplace_back(
        Finding{.parameter = plan.declaration->name, .location = plan.location, .reason = plan.doubt});
    if (!plan.doubt.empty()) return;
    const double bare = plan.coverage.bare.value(answers);
    const double repeated = plan.coverage.repeated.value(answers);
    const double volume = bare == 0 ? 0 : bare * plan.flat.log_volume.value(answers);
    const auto is_finite = [&](const Loss& loss) { return std::isfinite(loss.amount.value(answers)); };
    if (std::isnan(bare + repeated) || !std::ranges::all_of(plan.losses, is_finite)) {
      finding.reason = "the mass of its prior could not be computed for these data";
    } else if (repeated > 0) {
      finding.reason = "it has more than one prior, and the mass of their product is not known";
    } else if (std::isnan(volume) || (std::isinf(volume) && volume < 0)) {
      finding.reason = "it has no prior on a set whose volume is not known";
    } else if (std::isinf(volume)) {
      finding = {finding.parameter,
                 Mass::Infinite,
                 bare,
                 flat_identity(plan, bare),
                 plan.location,
                 plan.coverage.repeated.answer ? fmt::format("{} of its elements have no prior", bare)
                                               : "it has no prior",
                 "\n  " + plan.flat.remedy};
    } else {
      finding.mass = Mass::One;
      finding.reason = plan.justification;
      if (!is_zero(volume))
        debts_.push_back(
            {index,
             {.location = plan.location, .reason = "it has no prior", .remedy = plan.flat.remedy},
             volume});
    }
    if (finding.mass == Mass::Unknown) return;
    for (const Loss& loss : plan.losses) debts_.push_back({index, loss, loss.amount.value(answers)});
  }

  static std::string flat_identity(const ParameterPlan& plan, double bare) {
    const ast::SizedType& type = plan.declaration->type;
    const auto constraint =
        type.constraint == ast::Constraint::Affine ? ast::Constraint::None : type.constraint;
    return fmt::format("{} {} [{}, {}]", bare, static_cast<int>(constraint),
                       type.lower ? canonical(*type.lower) : "", type.upper ? canonical(*type.upper) : "");
  }

  /// Spreads `value` over the debts that `applies` to. The last takes whatever is left.
  template <class Predicate>
  bool spread(double value, const Location& location, Predicate applies) {
    Debt* last = nullptr;
    for (Debt& debt : debts_) {
      if (!applies(debt) || (last != nullptr && is_zero(debt.left))) continue;
      last = &debt;
      const double share =
          debt.left * value < 0 ? std::copysign(std::min(std::abs(debt.left), std::abs(value)), value) : 0;
      if (share != 0) debt.corrected_at = &location;
      debt.left += share;
      value -= share;
    }
    if (last != nullptr && !is_zero(value)) {
      last->left += value;
      last->corrected_at = &location;
    }
    return last != nullptr;
  }

  void apply_corrections(std::span<const Correction> corrections, std::span<const double> answers) {
    for (const Correction& correction : corrections) {
      if (spread(correction.copies.value(answers), correction.term->location,
                 [&](const Debt& debt) { return debt.loss.interval == correction.interval; })) {
        continue;
      }
      for (Finding& finding : result_.parameters) {
        if (!correction.parameters.contains(finding.parameter)) continue;
        finding.mass = Mass::Unknown;
        finding.reason = fmt::format("the term at {} is not plainly the correction that a prior needs",
                                     line_of(correction.term->location));
      }
    }
  }

  void match_singly() {
    for (Debt& debt : debts_) {
      if (!debt.loss.interval.empty() || is_zero(debt.left)) continue;
      const auto found = std::ranges::find_if(credits_, [&](const Credit& credit) {
        const std::string& owner = credit.constant->distribution;
        return is_zero(credit.value + debt.left) && (owner.empty() || owner == debt.loss.distribution);
      });
      if (found == credits_.end()) continue;
      debt.left = 0;
      debt.corrected_at = &found->constant->location;
      credits_.erase(found);
    }
  }

  void match_by_distribution() {
    std::erase_if(credits_, [&](const Credit& credit) {
      const std::string& owner = credit.constant->distribution;
      return !owner.empty() && spread(credit.value, credit.constant->location, [&](const Debt& debt) {
        return debt.loss.interval.empty() && debt.loss.distribution == owner;
      });
    });
  }

  /// For a correction that is written in several terms, or for several priors at once.
  void match_in_total() {
    for (const bool with_observed : {false, true}) {
      const auto counts = [&](const Credit& credit) {
        return with_observed || !credit.constant->is_observed;
      };
      const auto first = std::ranges::find_if(credits_, counts);
      double total = 0;
      for (const Credit& credit : credits_) total += counts(credit) ? credit.value : 0;
      for (const Debt& debt : debts_) total += debt.loss.interval.empty() ? debt.left : 0;
      if (first == credits_.end() || !is_zero(total)) continue;
      for (Debt& debt : debts_) {
        if (!debt.loss.interval.empty() || is_zero(debt.left)) continue;
        debt.left = 0;
        debt.corrected_at = &first->constant->location;
      }
      std::erase_if(credits_, counts);
    }
  }

  static void report(const Debt& debt, Finding& finding) {
    if (finding.mass == Mass::Unknown) return;
    const bool is_symbolic = !debt.loss.interval.empty();
    if (is_zero(debt.left)) {
      if (finding.mass == Mass::One && debt.corrected_at != nullptr &&
          finding.reason.find("corrected") == std::string::npos) {
        finding.reason += ", corrected at " + line_of(*debt.corrected_at);
      }
    } else if (std::isnan(debt.left) || (is_symbolic && debt.left < 0) || finding.mass == Mass::Infinite) {
      finding.mass = Mass::Unknown;
      finding.reason = debt.loss.reason + ", and what is left after the other terms is not known";
    } else {
      add_loss(debt, finding);
    }
  }

  static void add_loss(const Debt& debt, Finding& finding) {
    if (finding.mass == Mass::One)
      finding = {.parameter = finding.parameter, .mass = Mass::Known, .location = debt.loss.location};
    if (debt.loss.interval.empty()) {
      finding.amount += debt.left;
    } else {
      finding.mass = Mass::Reduced;
      finding.identity += fmt::format("{} of {};", debt.left, debt.loss.interval);
    }
    std::string reason = debt.loss.reason;
    std::string remedy = debt.loss.remedy.empty() ? "" : "\n  " + debt.loss.remedy;
    if (debt.corrected_at != nullptr) {
      reason += fmt::format(", but the correction at {} is for another amount", line_of(*debt.corrected_at));
      remedy += fmt::format("\n  Remove the correction at {}.", line_of(*debt.corrected_at));
    }
    if (finding.reason.find(reason) == std::string::npos)
      finding.reason += (finding.reason.empty() ? "" : ", and ") + reason;
    finding.remedy += remedy;
  }

  std::vector<Debt> debts_;
  std::vector<Credit> credits_;
  ModelFindings result_;
};

}  // namespace

ModelFindings settle(std::span<const ParameterPlan> plans, const Roles& roles,
                     std::span<const double> answers) {
  return Ledger(plans, roles, answers).close();
}

}  // namespace jrjc::audit
