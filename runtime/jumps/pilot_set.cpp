#include "runtime/jumps/pilot_set.h"

#include <algorithm>
#include <cmath>

#include "support/whole_within.h"

namespace jrjc {
namespace {

constexpr struct ScreeningSettings {
  /// With more models than this, each first gets a run of the short length.
  std::size_t most_unscreened_models = 4;
  std::int64_t short_length = 150;
  /// A model earns the whole of `--warmup` if this many standard errors could raise its probability to this.
  double standard_errors = 4;
  double major_probability = 0.02;
  /// Below this probability, a run that diverged is not worth making again.
  double negligible_probability = 1e-5;
  /// The share of automatic jumps that is spread evenly, so that the visits can contradict an evidence that
  /// is far too low.
  double even_share = 0.1;
  /// To reach its target, an evidence may take this many draws for each step of `--warmup`.
  std::int64_t most_draws_per_step = 5;
} settings;

}  // namespace

PilotSet::PilotSet(Models models)
    : models_(std::move(models)),
      first_length_(models_.priors.size() > settings.most_unscreened_models
                        ? std::min(models_.warmup, settings.short_length)
                        : models_.warmup) {}

// A run has four parts of about its length. If some are screened, two are guessed to need a long one.
Stage PilotSet::stage() {
  const std::int64_t screening = std::ssize(models_.priors) * first_length_;
  const std::int64_t total = screening + (first_length_ < models_.warmup ? 2 * models_.warmup : 0) + 1;
  const double split = static_cast<double>(screening) / static_cast<double>(total);
  return {4 * total,
          [this, split](std::int64_t /*call*/, Random& random) {
            const double share = advance(random);
            return done_ ? 1 : screened_ ? std::lerp(split, 1.0, share) : split * share;
          },
          [this] { return done_; }};
}

/// Returns the share that is done of the screening, or of the long runs. It is below 1.
double PilotSet::advance(Random& random) {
  if (current_ < runs_.size() && !runs_[current_].done()) {
    EvidenceRun& run = runs_[current_];
    run.advance(random);
    if (run.done() && models_.target_mcse > 0 && run.pilot.length() == models_.warmup)
      run.refine(2 * models_.target_mcse, settings.most_draws_per_step * models_.warmup);
    if (run.done()) run.close();
  } else if (!screened_ && runs_.size() < models_.priors.size() && models_.screens_next()) {
    current_ = runs_.size();
    runs_.push_back(models_.make_run(current_));
    runs_.back().begin(models_.start(current_, random), first_length_);
  } else if (!screened_) {
    allot_lengths();
  } else if (current_ == runs_.size()) {
    finish();
  } else if (EvidenceRun& run = runs_[current_]; lengths_[current_] > run.pilot.length()) {
    run.begin(run.pilot.state, lengths_[current_]);
  } else if (run.pilot.needs_shorter_steps() && probabilities()[current_] > settings.negligible_probability) {
    run.begin(run.pilot.state, models_.warmup);
  } else {
    ++current_;
  }
  const double within = current_ < runs_.size() && !runs_[current_].done() ? runs_[current_].progress() : 0;
  return (static_cast<double>(current_) + within) /
         (static_cast<double>(screened_ ? runs_.size() : models_.priors.size()) + 0.01);
}

std::vector<double> PilotSet::probabilities() const {
  std::vector<double> masses;
  double best = not_defined;
  for (const EvidenceRun& run : runs_)
    best = std::fmax(best,
                     masses.emplace_back(models_.priors[masses.size()].log_joint(run.log_evidence().value)));
  std::ranges::replace_if(masses, [](double mass) { return std::isnan(mass); }, std::isnan(best) ? 0 : best);
  normalise_logs(masses);
  return masses;
}

void PilotSet::allot_lengths() {
  for (const double probability : probabilities()) {
    const EvidenceRun& run = runs_[lengths_.size()];
    const double highest = probability * std::exp(settings.standard_errors * run.log_evidence().mcse);
    const double share = models_.share(run, std::fmin(highest / settings.major_probability, 1));
    const std::int64_t length = whole_within(share * static_cast<double>(models_.warmup), 0, models_.warmup);
    // A run that would be only a little longer is not worth making again.
    lengths_.push_back(share == 1 || length > 2 * first_length_ ? length : 0);
  }
  screened_ = true;
  current_ = 0;
}

void PilotSet::finish() {
  std::vector<double> weights = probabilities();
  for (double& weight : weights)
    weight = std::lerp(weight, 1 / static_cast<double>(weights.size()), settings.even_share);
  destinations_ = Categorical(weights);
  done_ = true;
}

// The ratio of the two fits' densities is the whole of the terms either way.
void PilotSet::propose(const ModelState& at, Random& random, Jump& jump) {
  jump.destination = destinations_.draw(random);
  jump.log_selection = destinations_.log_probability(jump.destination);
  jump.log_reverse_selection = destinations_.log_probability(at.model);
  Approximation& from = posterior(at.model).approximation();
  Approximation& to = posterior(jump.destination).approximation();
  standard_.resize(std::max(from.dimension(), to.dimension()));
  jump.proposal.point.resize(to.dimension());
  const bool afresh = jump.destination == at.model || random.uniform() < 0.5;
  const double log_reverse =
      afresh ? from.log_density(at.state.point) : from.whiten(at.state.point, random, standard_);
  for (std::size_t i = afresh ? 0 : from.dimension(); i < to.dimension(); ++i) standard_[i] = random.normal();
  jump.proposal.terms = {.log_forward = to.colour(standard_, random, jump.proposal.point),
                         .log_reverse = log_reverse};
}

void PilotSet::transfer(Archive& archive) {
  std::size_t count = runs_.size();
  archive(count, current_, screened_, lengths_, done_);
  archive.require(count <= models_.priors.size() && current_ <= count &&
                  lengths_.size() == (screened_ ? count : 0));
  while (runs_.size() < count) runs_.push_back(models_.make_run(runs_.size()));
  for (std::size_t i = 0; i < count; ++i) {
    archive(runs_[i]);
    archive.require(runs_[i].pilot.length() >= 0 && (runs_[i].done() || (i == current_ && !done_)));
  }
  if (archive.loading() && done_) finish();
}

}  // namespace jrjc
