#include "runtime/spaces/listed/listed_sampler.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "runtime/evidence/combine.h"
#include "runtime/jumps/pilot_set.h"

namespace jrjc {
namespace {

constexpr struct ListedSettings {
  /// A short pilot with a larger MCSE went badly and says little about its model, so it is made again in
  /// full.
  double error_of_failed_pilot = 0.15;
  /// The probability below which divergences in a model are only a note.
  double negligible_probability = 1e-4;
  /// Each of the two adaptation windows takes this share of `--warmup`, but at least so many iterations.
  std::int64_t windows_per_warm_up = 6;
  std::int64_t least_window = 25;
  /// Automatic jumps have no weights to learn.
  std::int64_t automatic_windows_per_warm_up = 25;
  /// In an iteration. The first is for the first window.
  double first_attempts = 8.5, fewest_attempts = 3.5, most_attempts = 64.5;
  /// An attempt in a model with a latent fit costs as much as a step, so the model changes less often.
  double fewest_costly_attempts = 0.9;
  /// Declared moves copy parameters, so they get stuck unless those move too.
  double attempts_per_step = 16;
  /// Draws of a fit with a larger `ratio_sd` are seldom accepted, which leaves all the mixing to the kernel.
  /// If such models hold more than this probability, each draw takes several passes.
  double ratio_sd_of_poor_fit = 3;
  double tolerated_poorly_fitted = 0.1;
  int passes_with_poor_fits = 3;
} settings;

/// Automatic moves are numbered by their destination. Of declared ones, 2i and 2i + 1 are those of pair i.
class ListedChain final : public SpaceChain {
 public:
  ListedChain(std::shared_ptr<const ListedModels> listed, int chain)
      : listed_(std::move(listed)),
        pilots_(piloted_models(static_cast<std::size_t>(chain))),
        exits_(listed_->models.size()),
        at_{static_cast<std::size_t>(chain - 1) % listed_->models.size()} {
    for (const BoundModel& model : listed_->models) evaluators_.push_back(model.model->make_evaluator());
    for (const ListedModels::Pair& pair : listed_->pairs) transitions_.push_back(pair.make_transition());
    for (std::size_t move = 0; move < 2 * transitions_.size(); ++move) {
      places_.push_back(exits_[source(move)].moves.size());
      exits_[source(move)].moves.push_back(move);
    }
  }

  std::vector<Stage> warm_up_stages() override {
    const std::int64_t windows =
        transitions_.empty() ? settings.automatic_windows_per_warm_up : settings.windows_per_warm_up;
    const Stage window{std::max(listed_->options.warmup / windows, settings.least_window)};
    return {pilots_.stage(), Stage::once([this](Random&) { start(); }).ensuring([this] {
              return at_.state.point.size() == listed_->models[at_.model].dimension;
            }),
            window, window};
  }

  [[nodiscard]] std::vector<MoveKind> move_kinds() const override {
    const SpaceOptions& options = listed_->options;
    MoveKind kind{.attempts = settings.first_attempts,
                  .attempts_per_step = settings.attempts_per_step,
                  .costs = std::vector<double>(transitions_.size(), 1),
                  .target_accept = options.adapt_move_weights ? options.target_jump_accept : 0};
    for (const ListedModels::Pair& pair : listed_->pairs)
      kind.names.insert(kind.names.end(), {pair.forward_name, pair.reverse_name});
    if (transitions_.empty()) {
      for (const BoundModel& model : listed_->models) kind.names.push_back("*->" + model.name + "/auto");
    }
    return {kind};
  }

  std::optional<Attempt> attempt(std::size_t /*kind*/, Random& random) override {
    Attempt attempt;
    if (transitions_.empty()) {
      pilots_.propose(at_, random, jump_);
      if (jump_.destination != at_.model) attempt.move = jump_.destination;
    } else if (!propose_declared(attempt.move.emplace(), random)) {
      return attempt;
    }
    attempt.decision = try_jump(jump_, *evaluators_[jump_.destination], listed_->priors, at_, random);
    return attempt;
  }

  StepInfo step(Random& random, double /*progress*/) override {
    return pilots_.posterior(at_.model).step(at_.state, random);
  }

  [[nodiscard]] int passes_per_draw() const override { return passes_; }

  /// The model should change about as often in an iteration as in two independent draws.
  std::vector<JumpDemand> demands(std::span<const double> rates) override {
    double change = 1;
    for (const double probability : pilots_.probabilities()) change -= probability * probability;
    if (std::ranges::any_of(pilots_.runs(),
                            [](const EvidenceRun& run) { return run.latent.fit() != nullptr; }))
      return {{change / 2, settings.fewest_costly_attempts, settings.most_attempts}};
    // The half keeps the number random, as MoveKind asks.
    const double attempts = std::ceil(2 * change / rates[0]) + 0.5;
    return {{0, std::fmax(attempts, settings.fewest_attempts), settings.most_attempts}};
  }

  void reweight(std::span<const double> weights) override {
    for (Exits& exits : exits_) {
      std::vector<double> own;
      for (const std::size_t move : exits.moves) own.push_back(weights[move / 2]);
      exits.choice = Categorical(own);
    }
  }

  Position position() override {
    return {evaluators_[at_.model].get(), at_.state.point,
            listed_->priors[at_.model].log_joint(at_.state.log_density), listed_->models[at_.model].layout};
  }

  void report(ChainRecord& record) const override {
    for (const auto& transition : transitions_) transition->report(record.warnings);
    const std::vector<double> probabilities = pilots_.probabilities();
    for (std::size_t i = 0; i < probabilities.size(); ++i) {
      const std::string& name = listed_->models[i].name;
      const EvidenceRun& run = pilots_.runs()[i];
      record.evidence.push_back({name, listed_->priors[i].log_evidence(run.log_evidence())});
      // The visits alone would not show this for a model that is seldom visited because of it.
      if (run.pilot.posterior.divergent_share() > tolerated_divergences) {
        record.warnings.push_back({fmt::format("Over {:g}% of a chain's transitions in model {} diverged, so "
                                               "its evidence and its probability may be too low.",
                                               100 * tolerated_divergences, name),
                                   probabilities[i] > settings.negligible_probability});
      }
      if (run.has_heavy_tail()) {
        record.warnings.push_back({fmt::format("The evidence of {} rests on a few draws of heavy weight, so "
                                               "its error is not known. Try more --warmup.",
                                               name),
                                   probabilities[i] > settings.negligible_probability});
      }
      if (const std::string doubt = run.search().doubt(); !doubt.empty())
        record.warnings.push_back({unresolved_search("model " + name, doubt), true});
      if (!run.pilot.has_uncounted_modes()) continue;
      record.warnings.push_back(
          {fmt::format("Model {} has more modes than warm-up can count, so its evidence "
                       "and its probability may be too low. If its labels can switch, "
                       "order them.",
                       name),
           true});
    }
  }

  void transfer(Archive& archive) override {
    archive(pilots_, at_.model, at_.state);
    for (const auto& transition : transitions_) archive(*transition);
    archive.require(at_.model < evaluators_.size());
    if (!archive.loading() || !pilots_.done()) return;
    archive.require(pilots_.runs().size() == evaluators_.size());
    fit_transitions();
    choose_passes();
  }

 private:
  /// The declared moves that leave a model.
  struct Exits {
    std::vector<std::size_t> moves;
    Categorical choice;
  };

  PilotSet::Models piloted_models(std::size_t chain) {
    return {.priors = listed_->priors,
            .warmup = listed_->options.warmup,
            .target_mcse = listed_->options.target_mcse,
            .make_run =
                [this, chain](std::size_t i) {
                  EvidenceRun run(*evaluators_[i], listed_->models[i].kernel, listed_->orders[i],
                                  listed_->searches[i].for_chain(chain));
                  run.latent = listed_->latent_fits[i];
                  return run;
                },
            .start =
                [this](std::size_t i, Random& random) {
                  return start_of(*evaluators_[i], listed_->models[i].kernel, listed_->options.init, random);
                },
            .screens_next = [] { return true; },
            .share =
                [](const EvidenceRun& run, double earned) {
                  return run.log_evidence().mcse < settings.error_of_failed_pilot ? earned : 1;
                }};
  }

  [[nodiscard]] std::size_t source(std::size_t move) const {
    return move % 2 == 0 ? listed_->pairs[move / 2].from : listed_->pairs[move / 2].to;
  }

  void fit_transitions() {
    for (std::size_t i = 0; const ListedModels::Pair& pair : listed_->pairs)
      transitions_[i++]->learn(pilots_.posterior(pair.from).plain_fit(),
                               pilots_.posterior(pair.to).plain_fit());
  }

  void choose_passes() {
    double poorly_fitted = 0;
    for (std::size_t i = 0; const double probability : pilots_.probabilities()) {
      const auto modes = pilots_.posterior(i++).modes();
      if (!modes.empty() && modes.front().fit.ratio_sd > settings.ratio_sd_of_poor_fit)
        poorly_fitted += probability;
    }
    passes_ = poorly_fitted > settings.tolerated_poorly_fitted ? settings.passes_with_poor_fits : 1;
  }

  void start() {
    fit_transitions();
    choose_passes();
    at_.state = pilots_.runs()[at_.model].pilot.state;
  }

  /// Returns false if the proposal is out of range.
  bool propose_declared(std::size_t& move, Random& random) {
    const Exits& exits = exits_[at_.model];
    move = exits.moves[exits.choice.draw(random)];
    const std::size_t reverse = move ^ 1U;
    jump_.destination = source(reverse);
    jump_.log_selection = exits.choice.log_probability(places_[move]);
    jump_.log_reverse_selection = exits_[jump_.destination].choice.log_probability(places_[reverse]);
    return transitions_[move / 2]->propose(move % 2 == 0 ? Direction::Forward : Direction::Reverse,
                                           at_.state.point, random, jump_.proposal);
  }

  std::shared_ptr<const ListedModels> listed_;
  std::vector<std::unique_ptr<Evaluator>> evaluators_;
  PilotSet pilots_;
  std::vector<std::unique_ptr<Transition>> transitions_;
  std::vector<Exits> exits_;
  /// Of each declared move, among the exits of its source.
  std::vector<std::size_t> places_;
  ModelState at_;
  Jump jump_;
  int passes_ = 1;
};

}  // namespace

std::unique_ptr<Sampler> make_listed_sampler(std::shared_ptr<const ListedModels> listed, int chain) {
  return std::make_unique<Sampler>(std::make_unique<ListedChain>(std::move(listed), chain));
}

}  // namespace jrjc
