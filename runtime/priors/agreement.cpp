#include "runtime/priors/agreement.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "compiler/audit/findings.h"
#include "compiler/syntax/diagnostics.h"
#include "runtime/priors/row_order.h"
#include "support/digest.h"

namespace jrjc::priors {
namespace {

/// Those of the distribution functions, and those of the parameters.
Censoring limits_of(const ModelFindings& model) {
  Censoring limits = model.observations->censored;
  limits.above.insert(limits.above.end(), model.bounds.above.begin(), model.bounds.above.end());
  limits.below.insert(limits.below.end(), model.bounds.below.begin(), model.bounds.below.end());
  return limits;
}

/// Whether its censored parameters lack the one limit each that a distribution function would have.
bool has_intervals(const ModelFindings& model) {
  return std::abs(model.bounds.count() - model.censored) > 1e-3;
}

bool is_zero(double log_factor) { return std::abs(log_factor) < audit::tolerance; }

void require_cancelling(const ModelFindings& model, const ModelFindings& other, Diagnostics& diagnostics) {
  for (const Unknown& unknown : model.unknowns) {
    if (std::ranges::count(model.unknowns, unknown.key, &Unknown::key) <=
        std::ranges::count(other.unknowns, unknown.key, &Unknown::key)) {
      continue;
    }
    const bool has_namesake = std::ranges::count(other.unknowns, unknown.subject, &Unknown::subject) > 0;
    diagnostics.error(
        unknown.location,
        "the model probabilities would be arbitrary because of {} in '{}': {}; this does not cancel "
        "against '{}'{}\n  {}",
        unknown.subject, model.name, unknown.reason, other.name,
        has_namesake ? ", where it does not mean the same" : "", unknown.advice);
  }
}

/// The models' observations, each set tallied once.
class Tallies {
 public:
  explicit Tallies(std::span<ModelFindings> models) : models_(models) {}

  void reconcile() {
    // A model that only states its evidence, as a constant, is the user's word.
    std::vector<ModelFindings*> compared;
    for (ModelFindings& model : models_) {
      if (!model.observations->values.empty() || is_zero(model.constant)) compared.push_back(&model);
    }
    const auto is_as_first = [&](const ModelFindings* model) { return agree(*compared.front(), *model); };
    if (std::ranges::all_of(compared, is_as_first)) {
      level_jacobians(compared);
      return;
    }
    // A model with a constant may have restored the Jacobian, and so is not on the original scale.
    std::vector<ModelFindings*> references = compared;
    std::ranges::stable_partition(references,
                                  [](const ModelFindings* model) { return is_zero(model->constant); });
    if (std::ranges::none_of(references, [&](const ModelFindings* each) { return restore(*each, compared); }))
      refuse(*compared.front(), **std::ranges::find_if_not(compared, is_as_first));
  }

 private:
  const std::vector<Observation>& of(const ModelFindings& model) {
    const auto [known, is_new] = known_.try_emplace(model.observations);
    if (is_new) known->second = tally(model.observations->values);
    return known->second;
  }

  static double censored(const ModelFindings& model) {
    return model.censored + model.observations->censored.count();
  }

  /// `transformation` takes the observations of `a` to those of `b`.
  static bool censor_alike(const ModelFindings& a, const ModelFindings& b,
                           const Transformation& transformation = {}) {
    if (std::abs(censored(a) - censored(b)) > 1e-3) return false;
    if (has_intervals(a) != has_intervals(b)) return true;
    const auto readings = [](const ModelFindings& each) {
      const Censoring limits = limits_of(each);
      return std::array{limits, limits.undone(each.observations->transformation)};
    };
    for (const Censoring& first : readings(a)) {
      for (const Censoring& second : readings(b)) {
        if (first.is_like(second.undone(transformation))) return true;
      }
    }
    return false;
  }

  static bool have_same_rows(const ModelFindings& a, const ModelFindings& b) {
    return are_same_rows(*a.subject, *a.observations, *b.subject, *b.observations);
  }

  bool agree(const ModelFindings& a, const ModelFindings& b) {
    if (!censor_alike(a, b)) return false;
    return a.observations == b.observations ||
           ((a.observations->values == b.observations->values || are_same(of(a), of(b))) &&
            have_same_rows(a, b));
  }

  /// Where only some of the models have the Jacobian of what they all describe, none keeps it.
  static void level_jacobians(std::span<ModelFindings* const> models) {
    const auto differs = [&](const ModelFindings* model) {
      return !is_zero(model->constant - models.front()->constant);
    };
    if (std::ranges::none_of(models, &ModelFindings::may_have_jacobian) ||
        std::ranges::none_of(models, differs))
      return;
    for (ModelFindings* model : models) {
      if (model->correction.empty()) model->correction = "the other models do not share its constant";
    }
  }

  /// Takes each model to the scale of `reference`, if all can be.
  bool restore(const ModelFindings& reference, std::span<ModelFindings* const> models) {
    std::vector<Transformation> found;
    for (const ModelFindings* model : models) {
      const auto transformation =
          agree(reference, *model) ? Transformation() : find_transformation(of(reference), of(*model), true);
      if (!transformation || !censor_alike(reference, *model, *transformation) ||
          !have_same_rows(reference, *model)) {
        return false;
      }
      found.push_back(*transformation);
    }
    const auto observations = reference.observations;
    for (std::size_t i = 0; ModelFindings * model : models) {
      const std::string& name = found[i].name;
      model->excess -= found[i++].log_jacobian;
      model->observations = observations;
      model->censored = reference.censored;
      model->bounds = reference.bounds;
      if (!name.empty()) {
        model->correction = fmt::format("it describes {} of the observations of '{}', and needs the Jacobian",
                                        name, reference.name);
      } else if (model->correction.empty()) {
        model->correction = "the other models do not share its constant";
      }
    }
    return true;
  }

  [[noreturn]] void refuse(const ModelFindings& first, const ModelFindings& second) {
    const auto probabilities = [&](const ModelFindings& model) {
      double count = 0;
      for (const Observation& each : of(model)) count += each.has_density ? 0 : each.weight;
      return count;
    };
    const bool is_tally_same = are_same(of(first), of(second));
    if (!is_tally_same && censor_alike(first, second) && are_same(of(first), of(second), true)) {
      const bool is_first_discrete = probabilities(first) > probabilities(second);
      const ModelFindings& discrete = is_first_discrete ? first : second;
      const ModelFindings& continuous = is_first_discrete ? second : first;
      const bool are_all_discrete = probabilities(discrete) > discrete.observations->count() - 1e-3;
      const char* form = are_all_discrete
                             ? "target += log_diff_exp(D_lcdf(y[n] + 0.5 | ...), D_lcdf(y[n] - 0.5 | ...));"
                             : "if (y[n] == 0) target += D_lcdf(least_recordable | ...); else y[n] ~ D(...);";
      fail_at(
          continuous.likelihood_at,
          fmt::format(
              "'{}' gives a probability to {:.10g} of the {}, and '{}' gives them a density. Their ratio "
              "would depend on the unit\n"
              "  Give them a probability here too. With the distribution D, the discretised form is:\n    {}",
              discrete.name, probabilities(discrete) - probabilities(continuous),
              discrete.observations->description(), continuous.name, form));
    }
    const auto describe = [](const ModelFindings& model) {
      std::string text = fmt::format("'{}' describes {}", model.name, model.observations->description());
      const auto is_given = [](const Observation& each) { return each.weight < 0; };
      if (std::ranges::any_of(model.observations->values, is_given))
        text += " (the rest follow from totals that it takes as given)";
      return censored(model) == 0 ? text : fmt::format("{} and {:.10g} censored ones", text, censored(model));
    };
    const bool are_as_many = std::abs(first.observations->count() - second.observations->count()) < 1e-3;
    std::string_view difference = are_as_many ? ", which are other values" : "";
    if (is_tally_same) difference = ", which are censored at other limits";
    if (censor_alike(first, second) && !have_same_rows(first, second) &&
        (is_tally_same || find_transformation(of(first), of(second), true))) {
      fail_at(
          second.likelihood_at,
          fmt::format("the models may not describe the same observations: {}, and {}. Each value occurs as "
                      "often in both, but in another order, as it could by chance in another response\n"
                      "  If they are the same rows reordered, name the variables with --observed",
                      describe(first), describe(second)));
    }
    fail_at(
        second.likelihood_at,
        fmt::format(
            "the models do not describe the same observations: {}, and {}{}\n  Give every model the same "
            "rows of the same response. If the audit has mistaken which data are observed, name them with "
            "--observed. If every constant is as you mean it, pass --as-written",
            describe(first), describe(second), difference));
  }

  std::span<ModelFindings> models_;
  std::map<std::shared_ptr<const Observations>, std::vector<Observation>> known_;
};

void settle_constant(ModelFindings& model, bool is_shared) {
  if (!model.correction.empty()) {
    const double log_factor = model.constant + model.excess;
    if (std::abs(log_factor) < audit::tolerance * (1 + model.observations->count())) return;
    model.divisors.push_back(
        {{log_factor, 0}, "the factor by which the likelihood is off: " + model.correction, true});
    Row& row = model.rows.back();
    row.verdict = "divided out";
    row.reason += fmt::format("; {}, so it is off by {}", model.correction, factor_text(log_factor));
    return;
  }
  if (is_zero(model.constant)) return;
  if (!model.loss.empty() && !is_shared) {
    fail_at(
        model.constant_at,
        fmt::format(
            "in '{}' {}, and this constant, a factor of {}, does not make up for it\n  If it is meant to, "
            "remove it: the mass is divided out. If every constant is as you mean it, pass --as-written",
            model.name, model.loss, factor_text(model.constant)));
  }
  if (is_shared || model.observations->values.empty()) return;
  model.notes.push_back(
      fmt::format("{}: this constant corrects no prior, and is kept as part of the likelihood",
                  to_string(model.constant_at)));
}

std::vector<Basis> basis_of(const ModelFindings& model) {
  const Observations& observations = *model.observations;
  Digest values;
  values.add(fmt::format("{:.3f};", model.censored + observations.censored.count()));
  for (const Observation& each : tally(observations.values))
    values.add(fmt::format("{:.11g} {} {:.6g};", each.value + 0.0, each.has_density, each.weight));
  std::vector<Basis> basis{{"their observations", observations.description(), values.text()}};
  basis.push_back({"the order of their observations (if the rows are the same, make one with --observed)",
                   observations.description(), order_digest(observations)});
  std::string limits;
  const Censoring undone = limits_of(model).undone(observations.transformation);
  for (const std::vector<Observation>& side : {undone.above, undone.below}) {
    for (const Observation& each : tally(side))
      limits += fmt::format("{:.6g} {:.6g};", each.value + 0.0, each.weight);
    if (undone.count() > 0) limits += '/';
  }
  if (!limits.empty())
    basis.push_back({"the limits of their censored observations", observations.description(),
                     has_intervals(model) ? "" : sha256(limits)});
  std::multiset<std::string> keys;
  std::vector<std::string> descriptions;
  for (const Unknown& unknown : model.unknowns) {
    keys.insert(unknown.key);
    descriptions.push_back(fmt::format("{} ({})", unknown.subject, unknown.reason));
  }
  if (!keys.empty()) {
    basis.push_back({"flat priors, or other factors that are not known and must cancel",
                     fmt::format("{}", fmt::join(descriptions, ", ")),
                     sha256(fmt::format("{}", fmt::join(keys, ";")))});
  }
  return basis;
}

}  // namespace

std::string factor_text(double log_factor) {
  constexpr double largest_shown = 300;
  return std::abs(log_factor) < largest_shown ? fmt::format("{:.4g}", std::exp(log_factor))
                                              : fmt::format("exp({:.6g})", log_factor);
}

Audit reconcile(std::vector<ModelFindings>& models) {
  const ModelFindings& first = models.front();
  for (const ModelFindings& model : models) {
    Diagnostics diagnostics;
    require_cancelling(model, first, diagnostics);
    require_cancelling(first, model, diagnostics);
    diagnostics.throw_errors();
  }
  Tallies(models).reconcile();
  Audit audit{.is_up_to_constant = !first.unknowns.empty()};
  const bool is_shared = models.size() > 1 && std::ranges::all_of(models, [&](const ModelFindings& model) {
                           return model.correction.empty() && is_zero(model.constant - first.constant);
                         });
  for (ModelFindings& model : models) {
    settle_constant(model, is_shared);
    for (const std::string& note : model.notes) {
      if (std::ranges::count(audit.notes, note) == 0) audit.notes.push_back(note);
    }
    audit.divisors.push_back(model.divisors);
  }
  audit.basis = [model = first] { return basis_of(model); };
  return audit;
}

}  // namespace jrjc::priors
