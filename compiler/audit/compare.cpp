#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "compiler/audit/findings.h"
#include "compiler/audit/observations.h"

namespace jrjc::audit {
namespace {

using Mass = Finding::Mass;
using Kind = PriorVerdict::Kind;

bool are_equal(double a, double b) { return std::abs(a - b) < tolerance; }

/// Whether every model has a parameter of this name with this mass.
bool is_shared(const Finding& finding, std::span<const ModelFindings> models) {
  return std::ranges::all_of(models, [&](const ModelFindings& model) {
    const auto other = std::ranges::find(model.parameters, finding.parameter, &Finding::parameter);
    return other != model.parameters.end() && other->mass == finding.mass &&
           are_equal(other->amount, finding.amount) && other->identity == finding.identity;
  });
}

/// The product of a model's masses.
struct Total {
  const ModelFindings* model = nullptr;
  double log_mass = 0;
  double flat_dimensions = 0;
  /// Names with identities.
  std::set<std::string> flat, reduced, unknown;
};

Total total_of(const ModelFindings& model) {
  Total total{&model};
  for (const Finding& finding : model.parameters) {
    const std::string identity = finding.parameter + " " + finding.identity;
    if (finding.mass == Mass::Known || finding.mass == Mass::Reduced) total.log_mass += finding.amount;
    if (finding.mass == Mass::Reduced) total.reduced.insert(identity);
    if (finding.mass == Mass::Unknown) total.unknown.insert(identity);
    if (finding.mass == Mass::Infinite) {
      total.flat_dimensions += finding.amount;
      total.flat.insert(identity);
    }
  }
  return total;
}

bool has_provably_more_flat_dimensions(const Total& a, const Total& b) {
  return a.flat_dimensions > b.flat_dimensions && std::ranges::includes(a.unknown, b.unknown);
}

bool provably_differ_in_mass(const Total& a, const Total& b) {
  if (a.unknown != b.unknown || !are_equal(a.model->unexplained, b.model->unexplained)) return false;
  if (a.reduced == b.reduced) return !are_equal(a.log_mass, b.log_mass);
  const auto is_smaller = [](const Total& first, const Total& second) {
    return std::ranges::includes(first.reduced, second.reduced) &&
           first.log_mass < second.log_mass + tolerance;
  };
  return is_smaller(a, b) || is_smaller(b, a);
}

/// Whether the finite masses are the same, before or after the constants that were not explained.
bool have_one_mass(std::span<const Total> totals) {
  const Total& first = totals.front();
  const auto all_agree = [&](double weight) {
    const auto level = [&](const Total& total) {
      return total.log_mass + (weight == 0 ? 0 : total.model->unexplained);
    };
    return std::ranges::all_of(totals, [&](const Total& total) {
      return total.reduced == first.reduced && are_equal(level(total), level(first));
    });
  };
  return all_agree(0) || all_agree(1);
}

std::string describe(const Finding& finding, const ModelFindings& model) {
  const std::string where = model.member.empty() ? "" : " for " + model.member;
  if (finding.mass == Mass::Known) {
    const double mass = std::exp(finding.amount);
    const std::string number =
        std::isnormal(mass) ? fmt::format("{:.6g}", mass) : fmt::format("exp({:.6g})", finding.amount);
    return fmt::format("{}, so its mass is {}{}", finding.reason, number, where);
  }
  if (finding.mass == Mass::Reduced) return finding.reason + " by an amount that depends on other parameters";
  return finding.mass == Mass::Infinite ? fmt::format("{}, so its mass is infinite{}", finding.reason, where)
                                        : finding.reason;
}

class Comparison {
 public:
  explicit Comparison(std::span<const ModelFindings> models) : models_(models) {
    for (const ModelFindings& model : models) totals_.push_back(total_of(model));
    has_one_mass_ = !totals_.empty() && have_one_mass(totals_);
  }

  [[nodiscard]] PriorVerdict judge(std::size_t model, const Finding& finding) const {
    const Total& own = totals_[model];
    PriorVerdict verdict{own.model->model,
                         finding.parameter,
                         Kind::Normalised,
                         finding.location,
                         describe(finding, *own.model),
                         finding.remedy};
    const auto conclude = [&](Kind kind, std::string_view because) {
      verdict.kind = kind;
      verdict.reason += because;
      return verdict;
    };
    if (finding.mass == Mass::One) return verdict;
    if (is_shared(finding, models_)) return conclude(Kind::Cancelling, "; the same holds in every model");
    if (finding.mass == Mass::Unknown) return conclude(Kind::Undecidable, "");

    const bool is_infinite = finding.mass == Mass::Infinite;
    if (!is_infinite && has_one_mass_)
      return conclude(Kind::Cancelling, "; every model's priors have the same total mass");
    const auto rival = std::ranges::find_if(totals_, [&](const Total& other) {
      if (is_infinite)
        return has_provably_more_flat_dimensions(own, other) &&
               !other.flat.contains(finding.parameter + " " + finding.identity);
      return provably_differ_in_mass(own, other);
    });
    if (rival != totals_.end())
      return conclude(Kind::Refused, fmt::format("; this does not cancel against {}", rival->model->label()));
    return conclude(Kind::Undecidable, "; whether this cancels against the other models is not known");
  }

 private:
  std::span<const ModelFindings> models_;
  std::vector<Total> totals_;
  bool has_one_mass_ = false;
};

}  // namespace

PriorReport compare(std::span<const ModelFindings> models) {
  const Comparison comparison(models);
  PriorReport report{.mismatches = compare_observations(models)};
  std::map<std::pair<std::string, std::string>, std::size_t> positions;
  for (std::size_t model = 0; model < models.size(); ++model) {
    for (const Finding& finding : models[model].parameters) {
      PriorVerdict verdict = comparison.judge(model, finding);
      const auto [position, is_new] =
          positions.try_emplace({verdict.model, verdict.parameter}, report.parameters.size());
      if (is_new) report.parameters.emplace_back();
      PriorVerdict& worst = report.parameters[position->second];
      const bool says_more = verdict.kind == Kind::Normalised && verdict.kind == worst.kind &&
                             verdict.reason.size() > worst.reason.size();
      if (is_new || verdict.kind > worst.kind || says_more) worst = std::move(verdict);
    }
  }
  for (const PriorVerdict& verdict : report.parameters) {
    using enum PriorReport::Evidence;
    if (verdict.kind != Kind::Normalised)
      report.evidence =
          std::max(report.evidence, verdict.kind == Kind::Cancelling ? UpToSharedConstant : Unverified);
  }
  return report;
}

}  // namespace jrjc::audit
