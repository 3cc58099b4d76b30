// Warm-up climbs the ladder of pilots, settles at a small size, and then runs as sampling will while it
// learns where entries lie and which jumps are accepted. Its end fixes how many jumps an iteration holds.

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/spaces/count/entry_slices.h"
#include "runtime/spaces/count/growth.h"
#include "runtime/spaces/count/ladder.h"
#include "runtime/spaces/family/size_kernels.h"
#include "support/categorical.h"
#include "support/whole_within.h"

namespace jrjc::family {
namespace {

constexpr std::int64_t least_warm_up = 200;
constexpr std::int64_t settling_steps = 80;
/// When what was learned is put into use, as shares of warm-up.
constexpr std::array lesson_times{0.02, 0.05, 0.1, 0.2, 0.4, 0.7, 1.0};
/// The steps of warm-up after which the kernel of a size is taken to be tuned.
constexpr std::int64_t tuning_steps = 150;

constexpr std::int64_t long_jumps = 3;
constexpr std::int64_t fewest_attempts = 4;
constexpr std::int64_t most_attempts = 400;
/// A map differentiates once for each coordinate, so it costs about as many evaluations as this.
constexpr double map_cost = 8;

/// Of each style of Growth, up and then down.
constexpr std::array<const char*, 2 * Growth::styles> growth_names{"append", "truncate", "insert",
                                                                   "remove", "split",    "merge"};

class CountSampler final : public Sampler {
 public:
  CountSampler(std::shared_ptr<const CountFamily> family, int chain)
      : family_(std::move(family)),
        warmup_(std::max(family_->options.warmup, least_warm_up)),
        sizes_(*family_),
        ladder_(*family_, sizes_),
        kernels_(
            family_->bound.kernel,
            [this](std::size_t size) { return in_range(size) ? sizes_[size].evaluator.get() : nullptr; }),
        size_(std::min(family_->least + 1 + static_cast<std::size_t>(chain - 1) % 3, family_->most)),
        spreads_(sizes_[size_].blocks, family_->growing),
        growth_(spreads_),
        weights_(Growth::styles + family_->maps.size(), 1),
        tallies_(2 * weights_.size()) {
    if (!family_->automatic_jumps) std::fill_n(weights_.begin(), Growth::styles, 0);
    moves_ = Categorical(weights_);
  }

  [[nodiscard]] double warm_up_progress() const override {
    if (!ladder_.done()) return ladder_.progress() / 2;
    return 0.5 +
           0.5 * static_cast<double>(settled_ + iterations_) / static_cast<double>(settling_steps + warmup_);
  }

  void warm_up(Random& random) override {
    if (!ladder_.done()) return ladder_.advance(random);
    if (settled_ < settling_steps) return settle(random);
    evaluations_.add(static_cast<double>(iterate(random).evaluations));
    spreads_.observe(sizes_[size_].blocks, state_.point);
    visited_.add(static_cast<double>(size_));
    ++iterations_;
    if (progress() >= lesson_times.at(lessons_)) take_lesson();
  }

  StepInfo iterate(Random& random) override {
    // A fixed number of jumps that are always accepted would keep the parity of the size.
    for (std::int64_t left = attempts_ + static_cast<std::int64_t>(random() & 1U); left > 0; --left) {
      if (family_->labels_switch) relabel(random);
      attempt_neighbour(random);
    }
    const bool has_long_jumps = family_->automatic_jumps && ladder_.rungs() > 1 && ladder_.has(size_);
    for (std::int64_t left = has_long_jumps ? long_jumps : 0; left > 0; --left) {
      ladder_.propose(size_, state_.point, random, jump_);
      MoveTally within;
      decide(jump_.move ? long_tally_ : within, random);
    }
    const StepInfo step = step_within(random);
    health_.add(step);
    return step;
  }

  Position position() override {
    Sizes::Entry& member = sizes_[size_];
    return {member.evaluator.get(), state_.point, state_.log_density + family_->log_prior(size_),
            member.layout};
  }

  void report(ChainRecord& record) const override {
    record.health = health_;
    record.evidence = ladder_.evidences();
    if (long_tally_.attempts > 0) record.moves.push_back(long_tally_.counts("fitted"));
    for (std::size_t i = family_->automatic_jumps ? 0 : growth_names.size(); i < tallies_.size(); ++i) {
      record.moves.push_back(tallies_[i].counts(i < growth_names.size()
                                                    ? growth_names.at(i)
                                                    : family_->maps[i / 2 - Growth::styles].name +
                                                          (i % 2 == 0 ? "/up" : "/down")));
    }
    for (const auto& [key, map] : maps_) {
      if (map) map->report(record.warnings);
    }
  }

  void transfer(Archive& archive) override {
    const std::size_t moves = weights_.size();
    archive(ladder_, kernels_, settled_, iterations_, lessons_, size_, state_, spreads_, weights_, attempts_,
            evaluations_, visited_, tallies_, long_tally_, health_);
    archive.require(in_range(size_) && settled_ >= 0 && settled_ <= settling_steps && iterations_ >= 0 &&
                    iterations_ <= warmup_ && (lessons_ < lesson_times.size() || iterations_ == warmup_) &&
                    weights_.size() == moves && tallies_.size() == 2 * moves && attempts_ <= most_attempts);
    if (!archive.loading()) return;
    archive.require(settled_ == 0
                        ? iterations_ == 0
                        : ladder_.done() && state_.point.size() == sizes_[size_].evaluator->dimension());
    moves_ = Categorical(weights_);
  }

 private:
  [[nodiscard]] bool in_range(std::size_t size) const {
    return size >= family_->least && size <= family_->most;
  }
  [[nodiscard]] double progress() const {
    return static_cast<double>(iterations_) / static_cast<double>(warmup_);
  }

  void settle(Random& random) {
    Sizes::Entry& member = sizes_[size_];
    if (settled_ == 0) {
      state_ = ladder_.has(size_)
                   ? ladder_.pilot(size_).pilot.state
                   : start_of(*member.evaluator, family_->bound.kernel, family_->options.init, random);
    }
    kernels_.warm_up(size_, state_, random, 0);
    if (++settled_ > settling_steps / 2) spreads_.observe(member.blocks, state_.point);
    if (settled_ == settling_steps) spreads_.update();
  }

  StepInfo step_within(Random& random) {
    const bool is_auto = family_->bound.kernel.kind == KernelKind::Auto;
    if (!(is_auto && family_->is_rough)) {
      if (ladder_.has(size_)) return ladder_.pilot(size_).pilot.posterior.step(state_, random);
      if (iterations_ < warmup_) return kernels_.warm_up(size_, state_, random, progress());
      if (!is_auto || kernels_.experience(size_) >= tuning_steps) return kernels_.step(size_, state_, random);
    }
    Sizes::Entry& member = sizes_[size_];
    return sweep_entries(*member.evaluator, member.blocks, family_->growing, spreads_, state_, random);
  }

  /// Any two components can then be neighbours for a merge. The density decides, in case some are special.
  void relabel(Random& random) {
    Sizes::Entry& member = sizes_[size_];
    if (!member.is_sortable || member.entries < 2 || random.index(4) != 0) return;
    const std::size_t first = random.index(member.entries);
    const std::size_t second = random.index(member.entries);
    if (first == second) return;
    jump_ = {.destination = size_, .proposal = {std::move(jump_.proposal.point)}};
    exchange_entries(member.blocks, family_->growing, first, second, jump_.proposal.point = state_.point);
    MoveTally unreported;
    decide(unreported, random);
  }

  /// Null if the map rejects the sizes.
  MapTransition* map_at(std::size_t map, std::size_t smaller) {
    const auto [entry, is_new] = maps_.try_emplace({map, smaller});
    if (is_new) {
      entry->second = std::make_unique<MapTransition>(family_->maps[map].compiled);
      if (!entry->second->select(family_->member(smaller), family_->member(smaller + 1)))
        entry->second.reset();
    }
    return entry->second.get();
  }

  /// Moves and directions are chosen alike at every size, so the choice cancels.
  void attempt_neighbour(Random& random) {
    const std::size_t move = moves_.draw(random);
    const bool upward = (random() & 1U) != 0;
    if (size_ == (upward ? family_->most : family_->least)) return;
    const std::size_t smaller = upward ? size_ : size_ - 1;
    const Direction direction = upward ? Direction::Forward : Direction::Reverse;
    jump_.destination = upward ? size_ + 1 : smaller;
    jump_.log_selection = jump_.log_reverse_selection = 0;
    bool proposed = false;
    if (move < Growth::styles) {
      proposed = growth_.propose(sizes_[smaller].blocks, sizes_[smaller + 1].blocks, direction,
                                 static_cast<Growth::Style>(move), state_.point, random, jump_.proposal);
    } else if (MapTransition* map = map_at(move - Growth::styles, smaller)) {
      proposed = map->propose(direction, state_.point, random, jump_.proposal);
    }
    MoveTally& tally = tallies_[2 * move + (upward ? 0 : 1)];
    proposed ? decide(tally, random) : tally.add({});
  }

  void decide(MoveTally& tally, Random& random) {
    const double log_density = sizes_[jump_.destination].evaluator->log_density(jump_.proposal.point);
    const JumpDecision decision =
        decide_jump({state_.log_density + family_->log_prior(size_), jump_.log_selection},
                    {log_density + family_->log_prior(jump_.destination), jump_.log_reverse_selection},
                    jump_.proposal.terms, random);
    tally.add(decision);
    if (!decision.accepted) return;
    size_ = jump_.destination;
    state_.move_to(jump_.proposal.point, log_density);
  }

  /// Weights follow the acceptances that a move buys with its cost, and none falls below a tenth of the best.
  /// The attempts are enough for a random walk to cross the sizes, unless they would cost more than the step
  /// within.
  void plan_jumps() {
    const auto cost = [](std::size_t move) { return move < Growth::styles ? 1 : map_cost; };
    std::vector<double> rates;
    for (std::size_t move = 0; move < weights_.size(); ++move) {
      const MoveTally& up = tallies_[2 * move];
      const MoveTally& down = tallies_[2 * move + 1];
      rates.push_back((up.probability_sum + down.probability_sum + 0.1) /
                      static_cast<double>(up.attempts + down.attempts + 10));
      if (family_->options.adapt_move_weights && weights_[move] > 0)
        weights_[move] = rates[move] / cost(move);
    }
    const double best = std::ranges::max(weights_);
    for (double& weight : weights_) weight = weight > 0 ? std::max(weight / best, 0.1) : 0;
    moves_ = Categorical(weights_);
    double rate = 0;
    double mean_cost = 0;
    for (std::size_t move = 0; move < weights_.size(); ++move) {
      rate += std::exp(moves_.log_probability(move)) * rates[move];
      mean_cost += std::exp(moves_.log_probability(move)) * cost(move);
    }
    const double wanted = (1 + 2 * visited_.sd() * visited_.sd()) / rate;
    const double affordable = (16 + evaluations_.mean) / mean_cost;
    attempts_ = whole_within(std::min(wanted, affordable), fewest_attempts, most_attempts);
  }

  void take_lesson() {
    spreads_.update();
    plan_jumps();
    if (++lessons_ == lesson_times.size()) kernels_.end_warm_up();
    evaluations_ = visited_ = {};
    std::ranges::fill(tallies_, MoveTally());
    long_tally_ = {};
    health_ = {};
  }

  std::shared_ptr<const CountFamily> family_;
  std::int64_t warmup_;
  Sizes sizes_;
  Ladder ladder_;
  SizeKernels kernels_;
  /// Of warm-up.
  std::int64_t settled_ = 0;
  std::int64_t iterations_ = 0;
  std::size_t lessons_ = 0;

  std::size_t size_;
  State state_;

  EntrySpreads spreads_;
  Growth growth_;
  /// By the map and the smaller size.
  std::map<std::pair<std::size_t, std::size_t>, std::unique_ptr<MapTransition>> maps_;
  /// Of the styles of Growth, and then of the maps.
  std::vector<double> weights_;
  Categorical moves_;
  std::int64_t attempts_ = 16;
  Jump jump_;

  /// Since the last lesson: of the steps within a size, and of the size.
  RunningMoments evaluations_, visited_;
  std::vector<MoveTally> tallies_;
  MoveTally long_tally_;
  SamplerHealth health_;
};

}  // namespace

std::unique_ptr<Sampler> make_count_sampler(std::shared_ptr<const CountFamily> family, int chain) {
  return std::make_unique<CountSampler>(std::move(family), chain);
}

}  // namespace jrjc::family
