#include "runtime/loo/cross_validation.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "jrjc/error.h"
#include "runtime/loo/importance.h"
#include "runtime/loo/refit.h"
#include "runtime/loo/stacking.h"
#include "runtime/summary/figures.h"

namespace jrjc::loo {
namespace {

constexpr struct LooSettings {
  /// Of a family. Each may have to be sampled alone.
  std::size_t most_members = 10;
  /// For one model's refits, in terms and coordinates of gradients: about a minute. More refits than the
  /// second number say that another kind of cross-validation is needed.
  double refit_work = 1e10;
  std::size_t most_refits = 100;
  /// The influential observations that are listed.
  std::size_t most_listed = 200;
  /// Fewer draws have no tail to judge them by.
  std::size_t least_draws = 100;
} settings;

struct Validated {
  LooSummary summary;
  std::vector<double> elpd;
  /// The part of the total that no observation is known to own.
  double unshared = 0;
  std::vector<std::size_t> statements;
};

double standard_error_of_sum(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(count * squares / (count - 1));
}

double divided_out_of_likelihood(std::span<const Divisor> divisors) {
  double sum = 0;
  for (const Divisor& divisor : divisors) sum += divisor.of_likelihood ? divisor.log_value.value : 0;
  return sum;
}

class ModelValidator {
 public:
  ModelValidator(SpaceModel model, const LikelihoodCode& code, PosteriorDraws draws,
                 const SpaceOptions& options)
      : model_(std::move(model)), code_(code), draws_(std::move(draws)), options_(options) {}

  Validated run(const ModelSummary& model, double log_divisor, std::vector<Warning>& warnings) {
    if (draws_.size() < settings.least_draws)
      throw InputError(fmt::format("it needs at least {} draws", settings.least_draws));
    const std::vector<double> start = draws_.point(0);
    std::vector<Likelihood> likelihoods;
    while (likelihoods.size() < std::min<std::size_t>(options_.threads, 16))
      likelihoods.emplace_back(code_, model_, start);
    const Likelihood& likelihood = likelihoods.front();
    Importance importance = leave_out_by_importance(draws_, likelihoods);
    std::vector<LeftOut>& rows = importance.observations;

    Validated found{{.model = model.name,
                     .observations = std::ssize(rows),
                     .draws = static_cast<std::int64_t>(draws_.size())}};
    LooSummary& summary = found.summary;
    summary.influential = repair(rows, likelihood, stream_of(model.key));
    warn(summary, warnings);
    summary.influential.resize(std::min(summary.influential.size(), settings.most_listed));

    const Constants constants = likelihood.constants(start);
    found.statements = likelihood.statements();
    summary.elpd = found.unshared = likelihood.is_log_lik() ? 0 : constants.total - log_divisor;
    summary.p_eff = 0;
    double variance = importance.shared_mcse * importance.shared_mcse;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      summary.elpd +=
          found.elpd.emplace_back(rows[i].elpd + (constants.each.empty() ? 0 : constants.each[i]));
      summary.p_eff += rows[i].lpd - rows[i].elpd;
      summary.worst_k = std::fmax(summary.worst_k, rows[i].pareto_k);
      variance += rows[i].variance;
    }
    summary.se = standard_error_of_sum(found.elpd);
    summary.mcse = std::sqrt(variance);
    return found;
  }

 private:
  /// Refits the worst first, as far as the budget goes. Those lose their Pareto shape.
  std::vector<InfluentialObservation> repair(std::vector<LeftOut>& rows, const Likelihood& example,
                                             std::uint64_t stream) {
    std::vector<InfluentialObservation> influential;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].pareto_k > pareto_k_threshold(draws_.size()))
        influential.push_back({static_cast<std::int64_t>(i) + 1, rows[i].pareto_k});
    }
    std::ranges::stable_sort(influential, std::greater(), &InfluentialObservation::pareto_k);
    const std::vector<double> start = draws_.point(draws_.size() - 1);
    const auto evaluations = static_cast<double>(example.needs_differences() ? 1 + start.size() : 1);
    const double work = gradients_of_refit * evaluations * static_cast<double>(rows.size() + start.size());
    const std::size_t count = std::min(
        {influential.size(), settings.most_refits, static_cast<std::size_t>(settings.refit_work / work)});
    in_parallel(count, options_.threads, [&](std::size_t i) {
      const auto row = static_cast<std::size_t>(influential[i].number - 1);
      Likelihood likelihood(code_, model_, start);
      Random random(options_.compilation.seed, stream + 1, row);
      const std::optional<Estimate> exact =
          refit(model_, likelihood, row, start, random, options_.compilation.interrupt);
      influential[i].refitted = exact.has_value();
      if (exact) rows[row] = {exact->value, rows[row].lpd, exact->mcse * exact->mcse};
    });
    return influential;
  }

  void warn(const LooSummary& summary, std::vector<Warning>& warnings) const {
    if (!draws_.doubt.empty())
      warnings.push_back({fmt::format("The cross-validation of {} is in doubt: {}. Try more --warmup.",
                                      summary.model, draws_.doubt),
                          true});
    std::vector<std::string> left;
    for (const InfluentialObservation& each : summary.influential) {
      if (!each.refitted) left.push_back(std::to_string(each.number));
    }
    if (left.empty()) return;
    warnings.push_back(
        {fmt::format("The elpd of {} is likely too high: Pareto k is over {:.2f} for {} that could not be "
                     "refitted ({}). "
                     "If each has a parameter of its own, write a log_lik that integrates it out.",
                     summary.model, pareto_k_threshold(draws_.size()),
                     count_of(std::ssize(left), "observation"), enumeration(left)),
         true, "pareto k"});
  }

  SpaceModel model_;
  const LikelihoodCode& code_;
  PosteriorDraws draws_;
  const SpaceOptions& options_;
};

/// Sorts them, the best first.
void compare(std::vector<Validated>& models, std::vector<Warning>& warnings) {
  const auto count_of_terms = [](const Validated& model) { return model.elpd.size(); };
  if (std::ranges::adjacent_find(models, std::not_equal_to(), count_of_terms) != models.end()) {
    warnings.push_back(
        {"The models' likelihoods have different numbers of terms, so their elpd cannot be compared. Give "
         "each a log_lik "
         "with the same observations.",
         true});
    return;
  }
  std::ranges::stable_sort(models, std::greater(), [](const Validated& model) { return model.summary.elpd; });
  const Validated& best = models.front();
  bool are_paired = true;
  bool are_alike = true;
  for (Validated& model : models) {
    model.summary.difference = model.summary.elpd - best.summary.elpd;
    if (std::abs(model.unshared - best.unshared) > 1e-6 * (1 + std::abs(best.unshared))) {
      are_paired = false;
      continue;
    }
    are_alike = are_alike && (model.statements == best.statements ||
                              std::max(model.statements.size(), best.statements.size()) < 2);
    std::vector<double> differences(best.elpd.size());
    std::ranges::transform(model.elpd, best.elpd, differences.begin(), std::minus());
    model.summary.difference_se = standard_error_of_sum(differences);
  }
  if (!are_alike) {
    warnings.push_back(
        {"The models give their observations in different statements. The errors of the differences in elpd "
         "and the stacking "
         "weights pair them in the order of the programs; a log_lik in each settles that order."});
  }
  if (!are_paired) {
    warnings.push_back(
        {"A constant of some likelihood, such as a Jacobian, is known only for all observations together. It "
         "is in the elpd, but "
         "the stacking weights and the errors of the differences need a log_lik in each model."});
    return;
  }
  std::vector<std::vector<double>> densities;
  for (Validated& model : models) densities.push_back(std::move(model.elpd));
  const std::vector<double> weights = stacking_weights(densities);
  for (std::size_t i = 0; i < models.size(); ++i) models[i].summary.stacking_weight = weights[i];
}

}  // namespace

CrossValidation::CrossValidation(const Space& space, const SpaceOptions& options)
    : space_(&space), options_(&options) {
  if (!options.likelihood) throw InputError("--loo needs the likelihood, so leave out --no-likelihood");
  const SpaceRecord& record = space.record;
  const bool is_family = record.kind == SpaceKind::Subset || record.kind == SpaceKind::Count;
  std::vector<SpaceModel> examples;
  for (std::size_t i = 0; i < (is_family ? 1 : record.models.size()); ++i)
    examples.push_back(space.model(record.kind == SpaceKind::Subset ? ModelKey() : record.key_of(i)));
  std::vector<std::shared_ptr<const LikelihoodCode>> compiled(examples.size());
  in_parallel(examples.size(), options.threads,
              [&](std::size_t i) { compiled[i] = std::make_shared<LikelihoodCode>(examples[i], options); });
  for (std::size_t i = 0; i < examples.size(); ++i) code_[examples[i].bound.get()] = compiled[i];
}

void CrossValidation::run(std::span<const ModelSummary> ranked, Tallies tallies, RunRecord& record) const {
  const SpaceKind kind = space_->record.kind;
  if (kind == SpaceKind::Subset || kind == SpaceKind::Count) {
    const auto is_unvisited = [&](const ModelSummary& model) {
      return !tallies.empty() && model.posterior.visits == 0;
    };
    const auto visited =
        static_cast<std::size_t>(std::ranges::find_if(ranked, is_unvisited) - ranked.begin());
    if (visited > settings.most_members)
      record.loo_warnings.push_back(
          {fmt::format("Only the {} most probable models are cross-validated.", settings.most_members)});
    ranked = ranked.first(std::min(visited, settings.most_members));
  }
  std::vector<Validated> models;
  for (const ModelSummary& each : ranked) {
    try {
      const SpaceModel model = space_->model(each.key);
      const double log_divisor =
          divided_out_of_likelihood(kind == SpaceKind::Subset ? record.space.divisors : each.divisors);
      models.push_back(ModelValidator(model, *code_.at(model.bound.get()),
                                      posterior_draws(*space_, each.key, tallies, *options_), *options_)
                           .run(each, log_divisor, record.loo_warnings));
    } catch (const InputError& error) {
      const std::string_view message = error.what();
      record.loo_warnings.push_back({fmt::format("{} could not be cross-validated: {}.", each.name,
                                                 message.substr(0, message.find('\n'))),
                                     true});
    }
  }
  if (!models.empty()) compare(models, record.loo_warnings);
  for (Validated& model : models) record.loo.push_back(std::move(model.summary));
  for (const ChainTally* tally : tallies) record.loo_draws += tally->draws();
}

}  // namespace jrjc::loo
