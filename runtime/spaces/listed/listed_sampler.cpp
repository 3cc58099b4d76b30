#include "runtime/spaces/listed/listed_sampler.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "support/categorical.h"
#include "support/whole_within.h"

namespace jrjc {
namespace {

/// With more models than this, each first gets a short pilot, and only the promising ones a long one.
constexpr std::size_t most_unscreened_models = 4;
constexpr std::int64_t screening_effort = 150;
/// The posterior probability from which a model gets the whole of `--warmup`.
constexpr double major_probability = 0.02;
constexpr double negligible_probability = 1e-4;
constexpr double tolerated_divergences = 0.01;

constexpr std::int64_t attempts_in_rehearsal = 8;
constexpr std::int64_t most_attempts = 64;
constexpr std::int64_t attempts_per_kernel_step = 16;

class ListedSampler final : public Sampler {
 public:
  ListedSampler(std::shared_ptr<const ListedModels> listed, int chain)
      : listed_(std::move(listed)),
        moves_(listed_->make_moves()),
        model_(static_cast<std::size_t>(chain - 1) % listed_->models.size()),
        tallies_(moves_->move_names().size()) {
    const std::size_t count = listed_->models.size();
    for (std::size_t i = 0; i < count; ++i) {
      const BoundModel& model = listed_->models[i];
      pilots_.emplace_back(*evaluators_.emplace_back(model.model->make_evaluator()), model.kernel,
                           listed_->orders[i]);
      log_priors_.push_back(std::log(listed_->priors[i]));
    }
    const std::int64_t warmup = listed_->options.warmup;
    efforts_.assign(count, count > most_unscreened_models ? std::min(warmup, screening_effort) : warmup);
  }

  [[nodiscard]] double warm_up_progress() const override {
    if (phase_ == Phase::Sampling) return 1;
    if (phase_ == Phase::Rehearsal)
      return 0.9 + 0.09 * static_cast<double>(rehearsed_) / static_cast<double>(rehearsals());
    const double within = piloted_ < pilots_.size() && pilots_[piloted_].pilot.length() >= efforts_[piloted_]
                              ? pilots_[piloted_].progress()
                              : 0;
    const double share = (static_cast<double>(piloted_) + within) / static_cast<double>(pilots_.size());
    const double first_pass = pilots_.size() > most_unscreened_models ? 0.25 : 0.9;
    return phase_ == Phase::FirstPass ? first_pass * share : first_pass + (0.9 - first_pass) * share;
  }

  void warm_up(Random& random) override {
    if (phase_ == Phase::Rehearsal) {
      rehearse(random);
    } else if (piloted_ < pilots_.size()) {
      advance_pilot(random);
    } else if (phase_ == Phase::FirstPass) {
      allot_efforts();
    } else {
      moves_->learn(pilots_, estimated_probabilities());
      state_ = pilots_[model_].pilot.state;
      phase_ = Phase::Rehearsal;
    }
  }

  StepInfo iterate(Random& random) override {
    // A fixed number of jumps that are always accepted could bring every draw back to the same model.
    std::int64_t remaining = attempts_ + static_cast<std::int64_t>(random() & 1U);
    StepInfo step;
    for (std::int64_t rounds = 1 + (attempts_ - 1) / attempts_per_kernel_step; rounds > 0; --rounds) {
      step = pilots_[model_].pilot.posterior.step(state_, random);
      health_.add(step);
      for (std::int64_t count = remaining / rounds; count > 0; --count, --remaining) attempt_jump(random);
    }
    return step;
  }

  Position position() override {
    return {evaluators_[model_].get(), state_.point, state_.log_density + log_priors_[model_],
            listed_->models[model_].layout};
  }

  void report(ChainRecord& record) const override {
    record.health = health_;
    const std::vector<std::string> names = moves_->move_names();
    for (std::size_t i = 0; i < names.size(); ++i) record.moves.push_back(tallies_[i].counts(names[i]));
    moves_->report(record.warnings);
    const std::vector<double> probabilities = estimated_probabilities();
    for (std::size_t i = 0; i < pilots_.size(); ++i) {
      const std::string& name = listed_->models[i].name;
      record.evidence.push_back({name, pilots_[i].log_evidence()});
      // The visits alone would not show this for a model that is seldom visited because of it.
      if (pilots_[i].pilot.posterior.divergent_share() > tolerated_divergences) {
        record.warnings.push_back({fmt::format("Over {:g}% of a chain's transitions in model {} diverged, so "
                                               "its evidence and its probability may be too low.",
                                               100 * tolerated_divergences, name),
                                   probabilities[i] > negligible_probability});
      }
      if (!pilots_[i].pilot.has_uncounted_modes()) continue;
      record.warnings.push_back(
          {fmt::format(
               "Model {} has more modes than warm-up can count, so its evidence and its probability may "
               "be too low. If its labels can switch, order them.",
               name),
           true});
    }
  }

  void transfer(Archive& archive) override {
    const std::size_t move_count = tallies_.size();
    archive(phase_, efforts_, piloted_, rehearsed_, attempts_, model_, state_, tallies_, health_, *moves_);
    for (EvidenceRun& pilot : pilots_) archive(pilot);
    if (!archive.loading()) return;
    archive.require(phase_ <= Phase::Sampling && efforts_.size() == pilots_.size() &&
                    piloted_ <= pilots_.size() && model_ < pilots_.size() && tallies_.size() == move_count &&
                    attempts_ > 0 && attempts_ <= most_attempts && rehearsed_ >= 0 &&
                    rehearsed_ <= rehearsals());
    archive.require(std::ranges::min(efforts_) >= 0 &&
                    std::ranges::all_of(std::span(pilots_).first(piloted_), &EvidenceRun::done));
    if (phase_ < Phase::Rehearsal) return;
    archive.require(piloted_ == pilots_.size() && state_.point.size() == listed_->models[model_].dimension);
    moves_->learn(pilots_, estimated_probabilities());
  }

 private:
  enum class Phase : std::uint8_t { FirstPass, SecondPass, Rehearsal, Sampling };

  [[nodiscard]] std::int64_t rehearsals() const {
    return 2 * std::max<std::int64_t>(listed_->options.warmup / 6, 25);
  }

  void advance_pilot(Random& random) {
    EvidenceRun& pilot = pilots_[piloted_];
    if (pilot.pilot.length() < 0) {
      pilot.begin(
          start_of(*evaluators_[piloted_], listed_->models[piloted_].kernel, listed_->options.init, random),
          efforts_[piloted_]);
    } else if (pilot.pilot.length() < efforts_[piloted_]) {
      pilot.begin(pilot.pilot.state, efforts_[piloted_]);
    } else if (pilot.done()) {
      ++piloted_;
    } else {
      pilot.advance(random);
    }
  }

  /// A model whose evidence is unknown counts as much as the best.
  [[nodiscard]] std::vector<double> estimated_probabilities() const {
    std::vector<double> masses;
    double best = not_defined;
    for (std::size_t i = 0; i < pilots_.size(); ++i) {
      best = std::fmax(best, masses.emplace_back(pilots_[i].log_evidence().value + log_priors_[i]));
    }
    std::ranges::replace_if(
        masses, [](double mass) { return std::isnan(mass); }, std::isnan(best) ? 0 : best);
    const double total = log_sum_exp(masses);
    for (double& mass : masses) mass = std::exp(mass - total);
    return masses;
  }

  void allot_efforts() {
    const std::vector<double> probabilities = estimated_probabilities();
    const std::int64_t warmup = listed_->options.warmup;
    for (std::size_t i = 0; i < pilots_.size(); ++i) {
      // A short pilot that went badly shows in its error, and says little about the model.
      const double error = pilots_[i].log_evidence().mcse;
      const double share =
          error < 0.15 ? std::min(1.0, probabilities[i] * std::exp(4 * error) / major_probability) : 1;
      const std::int64_t effort = whole_within(share * static_cast<double>(warmup), 0, warmup);
      if (share == 1 || effort > 2 * efforts_[i]) efforts_[i] = effort;
    }
    piloted_ = 0;
    phase_ = Phase::SecondPass;
  }

  /// Enough that the model changes about as often in an iteration as in two independent draws.
  [[nodiscard]] std::int64_t attempts_needed() const {
    double independent_changes = 1;
    for (const double probability : estimated_probabilities())
      independent_changes -= probability * probability;
    double changes = 0;
    for (const MoveTally& tally : tallies_) changes += tally.probability_sum;
    const double attempts = static_cast<double>(rehearsals()) / 2 * (attempts_in_rehearsal + 0.5);
    // Where one model holds nearly everything, a rehearsal sees too few changes to measure their rate.
    const double needed = 2 * (independent_changes * attempts + 1) / (changes + 1);
    return whole_within(std::ceil(needed), 2, most_attempts);
  }

  void rehearse(Random& random) {
    iterate(random);
    ++rehearsed_;
    if (rehearsed_ == rehearsals() / 2) {
      if (listed_->options.adapt_move_weights)
        moves_->reweight(tallies_, listed_->options.target_jump_accept);
    } else if (rehearsed_ >= rehearsals()) {
      attempts_ = attempts_needed();
      phase_ = Phase::Sampling;
    } else {
      return;
    }
    std::ranges::fill(tallies_, MoveTally());
    health_ = {};
  }

  void attempt_jump(Random& random) {
    JumpDecision decision;
    if (moves_->propose(model_, state_.point, random, jump_)) {
      const double log_density = evaluators_[jump_.destination]->log_density(jump_.proposal.point);
      decision = decide_jump({state_.log_density + log_priors_[model_], jump_.log_selection},
                             {log_density + log_priors_[jump_.destination], jump_.log_reverse_selection},
                             jump_.proposal.terms, random);
      if (decision.accepted) {
        model_ = jump_.destination;
        state_.move_to(jump_.proposal.point, log_density);
      }
    }
    if (jump_.move) tallies_[*jump_.move].add(decision);
  }

  std::shared_ptr<const ListedModels> listed_;
  std::vector<std::unique_ptr<Evaluator>> evaluators_;
  std::vector<double> log_priors_;
  std::vector<EvidenceRun> pilots_;
  std::unique_ptr<MoveSet> moves_;
  Jump jump_;

  Phase phase_ = Phase::FirstPass;
  std::vector<std::int64_t> efforts_;
  /// How many pilots this pass has finished with.
  std::size_t piloted_ = 0;
  std::int64_t rehearsed_ = 0;
  /// Jump attempts in an iteration.
  std::int64_t attempts_ = attempts_in_rehearsal;

  std::size_t model_;
  State state_;
  std::vector<MoveTally> tallies_;
  SamplerHealth health_;
};

}  // namespace

std::unique_ptr<Sampler> make_listed_sampler(std::shared_ptr<const ListedModels> listed, int chain) {
  return std::make_unique<ListedSampler>(std::move(listed), chain);
}

}  // namespace jrjc
