// Models are numbered from the least size.

#include <algorithm>
#include <cmath>

#include "runtime/jumps/pilot_set.h"
#include "runtime/spaces/count/count_family.h"
#include "runtime/spaces/count/entry_slices.h"
#include "runtime/spaces/count/growth.h"
#include "runtime/spaces/family/size_kernels.h"

namespace jrjc::family {
namespace {

constexpr struct CountSettings {
  /// Pilots end this many sizes after the last with more than a negligible probability. A seasonal lag can
  /// lie far beyond a valley. They also end after some evidences in a row that cannot be trusted.
  std::size_t patience = 30;
  double negligible_probability = 1e-5;
  std::size_t most_failures = 3;
  double largest_trusted_error = 0.2;
  /// The same where each size takes a full search.
  std::size_t patience_if_spiky = 2;
  double negligible_if_spiky = 1e-3;

  /// The steps of warm-up after which the kernel of a size is taken to be tuned.
  std::int64_t tuning_steps = 150;
  /// At neighbouring sizes, in an iteration. The first is for the first window.
  double first_attempts = 16.5, fewest_attempts = 4.5, most_attempts = 400;
  double fitted_attempts = 3, most_fitted_attempts = 64;
  /// One attempt in this many follows an exchange of labels.
  std::size_t attempts_per_relabelling = 4;
  /// Where the labels are in order, a component's parameters change much only when the whole mixture is
  /// rearranged, which takes over ten passes.
  int passes_of_ordered_mixture = 8;
  /// A map differentiates once for each coordinate, so it costs about as many evaluations as this.
  double map_cost = 8;
} settings;

enum Kind : std::uint8_t { Neighbouring, Fitted };

class CountChain final : public SpaceChain {
 public:
  CountChain(std::shared_ptr<const CountFamily> family, int chain)
      : family_(std::move(family)),
        sizes_(*family_),
        pilots_(piloted_models(static_cast<std::size_t>(chain))),
        kernels_(family_->bound.kernel,
                 [this](std::size_t model) {
                   return model < family_->priors.size() ? member(model).evaluator.get() : nullptr;
                 }),
        at_{std::min(1 + static_cast<std::size_t>(chain - 1) % 3, family_->priors.size() - 1)},
        spreads_(member(at_.model).blocks, family_->growing),
        growth_(spreads_),
        styles_(family_->automatic_jumps ? Growth::styles : 0) {}

  std::vector<Stage> warm_up_stages() override {
    const Stage learn_spreads = Stage::once([this](Random&) {
      spreads_.update();
      visited_ = {};
    });
    std::vector<Stage> stages{
        pilots_.stage(), Stage::once([this](Random& random) { start(random); }).ensuring([this] {
          return at_.state.point.size() == member(at_.model).evaluator->dimension();
        }),
        Stage::steps(settling_steps, [this](std::int64_t step, Random& random) { settle(step, random); })};
    for (const Stage& window : adaptation_windows(family_->options.warmup))
      stages.insert(stages.end(), {learn_spreads, window});
    stages.insert(stages.end(), {learn_spreads, Stage::once([this](Random&) { kernels_.end_warm_up(); })});
    return stages;
  }

  [[nodiscard]] std::vector<MoveKind> move_kinds() const override {
    MoveKind neighbouring{.attempts = settings.first_attempts,
                          .is_bound_by_step = true,
                          .costs = std::vector<double>(styles_, 1),
                          .target_accept = family_->options.adapt_move_weights ? 1.0 : 0.0};
    if (styles_ > 0) neighbouring.names = {"append", "truncate", "insert", "remove", "split", "merge"};
    for (const CountFamily::DeclaredMap& map : family_->maps) {
      neighbouring.names.insert(neighbouring.names.end(), {map.name + "/up", map.name + "/down"});
      neighbouring.costs.push_back(settings.map_cost);
    }
    return {neighbouring, {{"fitted"}, settings.fitted_attempts}};
  }

  std::optional<Attempt> attempt(std::size_t kind, Random& random) override {
    if (kind == Neighbouring) return attempt_neighbour(random);
    if (!has_fitted_jumps() || !is_piloted()) return std::nullopt;
    pilots_.propose(at_, random, jump_);
    return Attempt{jump_.destination == at_.model ? std::nullopt : std::optional(0), decide(random)};
  }

  StepInfo step(Random& random, double progress) override {
    const StepInfo info = step_within(random, progress);
    if (progress < 1) {
      spreads_.observe(member(at_.model).blocks, at_.state.point);
      visited_.add(static_cast<double>(at_.model));
    }
    return info;
  }

  [[nodiscard]] int passes_per_draw() const override {
    return family_->is_ordered_mixture && pilots_.runs().size() < family_->priors.size()
               ? settings.passes_of_ordered_mixture
               : 1;
  }

  /// Enough for a random walk to cross the sizes.
  std::vector<JumpDemand> demands(std::span<const double> rates) override {
    double change = 1;
    for (const double probability : has_fitted_jumps() ? pilots_.probabilities() : std::vector{1.0})
      change -= probability * probability;
    // Among narrow modes these do all the work, and the size should change about as often as in independent
    // draws.
    const double needed = family_->is_spiky || family_->is_rough ? std::ceil(change / rates[Fitted]) : 0;
    const double fitted =
        has_fitted_jumps() ? std::clamp(needed, settings.fitted_attempts, settings.most_fitted_attempts) : 0;
    return {{1 + 2 * visited_.sd() * visited_.sd(), settings.fewest_attempts, settings.most_attempts},
            {0, fitted, fitted}};
  }

  void reweight(std::span<const double> weights) override { pairs_ = Categorical(weights); }

  Position position() override {
    return {member(at_.model).evaluator.get(), at_.state.point,
            family_->priors[at_.model].log_joint(at_.state.log_density), member(at_.model).layout};
  }

  void report(ChainRecord& record) const override {
    for (std::size_t model = 0; model < pilots_.runs().size(); ++model) {
      const EvidenceRun& run = pilots_.runs()[model];
      const std::string name = family_->name(family_->least + model);
      if (!run.search().doubt().empty())
        record.warnings.push_back({unresolved_search(name, run.search().doubt()), family_->is_spiky});
      if (!is_trusted(run)) continue;
      record.evidence.push_back({name, family_->priors[model].log_evidence(run.log_evidence())});
    }
    for (const auto& [key, map] : maps_) {
      if (map) map->report(record.warnings);
    }
  }

  void transfer(Archive& archive) override {
    archive(pilots_, kernels_, at_.model, at_.state, spreads_, visited_);
    archive.require(at_.model < family_->priors.size());
  }

 private:
  Sizes::Entry& member(std::size_t model) { return sizes_[family_->least + model]; }
  [[nodiscard]] bool is_piloted() const { return at_.model < pilots_.runs().size(); }
  [[nodiscard]] bool has_fitted_jumps() const {
    return family_->automatic_jumps && pilots_.runs().size() > 1;
  }

  [[nodiscard]] bool has_all_modes(const EvidenceRun& run) const {
    return !run.pilot.has_uncounted_modes() && run.search().doubt().empty() &&
           !(family_->is_rough && run.pilot.posterior.has_several_modes());
  }
  [[nodiscard]] bool is_trusted(const EvidenceRun& run) const {
    return run.log_evidence().mcse <= settings.largest_trusted_error && !run.has_heavy_tail() &&
           has_all_modes(run);
  }

  State random_start(std::size_t model, Random& random) {
    return start_of(*member(model).evaluator, family_->bound.kernel, family_->options.init, random);
  }

  PilotSet::Models piloted_models(std::size_t chain) {
    return {
        .priors = std::span(family_->priors).first(family_->searches.size()),
        .warmup = family_->options.warmup,
        .make_run =
            [this, chain](std::size_t model) {
              return EvidenceRun(*member(model).evaluator, family_->bound.kernel,
                                 order_of_birth(member(model).blocks, family_->growing),
                                 family_->searches[model].for_chain(chain));
            },
        .start = [this](std::size_t model, Random& random) { return random_start(model, random); },
        .screens_next = [this] { return is_next_size_promising(); },
        .share = [this](const EvidenceRun& run, double earned) { return has_all_modes(run) ? earned : 0; }};
  }

  [[nodiscard]] bool is_next_size_promising() const {
    const std::span<const EvidenceRun> runs = pilots_.runs();
    const std::size_t failures = family_->is_rough ? 1 : settings.most_failures;
    if (runs.size() >= failures &&
        std::ranges::none_of(runs.last(failures), [&](const EvidenceRun& run) { return is_trusted(run); }))
      return false;
    const std::vector<double> shares = pilots_.probabilities();
    const std::size_t patience = family_->is_spiky ? settings.patience_if_spiky : settings.patience;
    return runs.size() <= patience ||
           std::ranges::max(std::span(shares).last(patience)) >
               (family_->is_spiky ? settings.negligible_if_spiky : settings.negligible_probability);
  }

  void start(Random& random) {
    at_.state = is_piloted() ? pilots_.runs()[at_.model].pilot.state : random_start(at_.model, random);
  }

  void settle(std::int64_t step, Random& random) {
    kernels_.warm_up(at_.model, at_.state, random, 0);
    if (2 * step >= settling_steps) spreads_.observe(member(at_.model).blocks, at_.state.point);
  }

  StepInfo step_within(Random& random, double progress) {
    const bool is_auto = family_->bound.kernel.kind == KernelKind::Auto;
    if (is_piloted() && pilots_.posterior(at_.model).is_given())
      return pilots_.posterior(at_.model).step(at_.state, random);
    if (!(is_auto && family_->is_rough)) {
      if (is_piloted()) return pilots_.posterior(at_.model).step(at_.state, random);
      if (progress < 1) return kernels_.warm_up(at_.model, at_.state, random, progress);
      if (!is_auto || kernels_.experience(at_.model) >= settings.tuning_steps)
        return kernels_.step(at_.model, at_.state, random);
    }
    Sizes::Entry& current = member(at_.model);
    return sweep_entries(*current.evaluator, current.blocks, family_->growing, spreads_, at_.state, random);
  }

  /// Any two components can then be neighbours for a merge. The density decides, in case some are special.
  void relabel(Random& random) {
    const Sizes::Entry& current = member(at_.model);
    if (!current.is_sortable || current.entries < 2 || random.index(settings.attempts_per_relabelling) != 0)
      return;
    const std::size_t first = random.index(current.entries);
    const std::size_t second = random.index(current.entries);
    if (first == second) return;
    jump_ = {.destination = at_.model, .proposal = {std::move(jump_.proposal.point)}};
    exchange_entries(current.blocks, family_->growing, first, second, jump_.proposal.point = at_.state.point);
    decide(random);
  }

  /// Null if the map rejects the sizes.
  MapTransition* map_at(std::size_t map, std::size_t smaller) {
    const auto [entry, is_new] = maps_.try_emplace({map, smaller});
    if (is_new) {
      entry->second = std::make_unique<MapTransition>(family_->maps[map].compiled);
      const std::size_t size = family_->least + smaller;
      if (!entry->second->select(family_->member(size), family_->member(size + 1))) entry->second.reset();
    }
    return entry->second.get();
  }

  /// Pairs and directions are chosen alike at every size, so the choice cancels.
  std::optional<Attempt> attempt_neighbour(Random& random) {
    if (family_->labels_switch) relabel(random);
    const std::size_t pair = pairs_.draw(random);
    const bool upward = (random() & 1U) != 0;
    if (at_.model == (upward ? family_->priors.size() - 1 : 0)) return std::nullopt;
    const std::size_t smaller = upward ? at_.model : at_.model - 1;
    const Direction direction = upward ? Direction::Forward : Direction::Reverse;
    jump_.destination = upward ? smaller + 1 : smaller;
    jump_.log_selection = jump_.log_reverse_selection = 0;
    bool proposed = false;
    if (pair < styles_) {
      proposed = growth_.propose(member(smaller).blocks, member(smaller + 1).blocks, direction,
                                 static_cast<Growth::Style>(pair), at_.state.point, random, jump_.proposal);
    } else if (MapTransition* map = map_at(pair - styles_, smaller)) {
      proposed = map->propose(direction, at_.state.point, random, jump_.proposal);
    }
    return Attempt{2 * pair + (upward ? 0 : 1), proposed ? decide(random) : JumpDecision()};
  }

  JumpDecision decide(Random& random) {
    return try_jump(jump_, *member(jump_.destination).evaluator, family_->priors, at_, random);
  }

  std::shared_ptr<const CountFamily> family_;
  Sizes sizes_;
  PilotSet pilots_;
  SizeKernels kernels_;
  ModelState at_;
  EntrySpreads spreads_;
  /// The sizes in this adaptation window.
  RunningMoments visited_;

  Growth growth_;
  /// By the map and the smaller model.
  std::map<std::pair<std::size_t, std::size_t>, std::unique_ptr<MapTransition>> maps_;
  /// The pairs of moves are this many styles of Growth, and then the maps.
  std::size_t styles_;
  Categorical pairs_;
  Jump jump_;
};

}  // namespace

std::unique_ptr<Sampler> make_count_sampler(std::shared_ptr<const CountFamily> family, int chain) {
  return std::make_unique<Sampler>(std::make_unique<CountChain>(std::move(family), chain));
}

}  // namespace jrjc::family
