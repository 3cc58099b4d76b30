// Warm-up first settles in a small random subset. Then it runs as sampling will, and from time to time
// surveys all candidates from where it stands. Its end fixes how many jumps an iteration holds.

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "jrjc/error.h"
#include "runtime/spaces/subset/subset_jumps.h"
#include "runtime/spaces/subset/subset_kernel.h"
#include "runtime/spaces/subset/survey.h"
#include "support/running_moments.h"
#include "support/whole_within.h"

namespace jrjc::family {
namespace {

constexpr std::int64_t least_warm_up = 200;
constexpr std::int64_t settling_steps = 60;
constexpr std::size_t largest_start = 4;
/// When the surveys are made, as shares of warm-up. The first few follow a chain that is still travelling.
constexpr std::array survey_times{0.0, 0.02, 0.05, 0.1, 0.18, 0.3, 0.5, 0.7};
constexpr std::size_t travelling_surveys = 4;
/// How much of one survey's guess at inclusion the next keeps.
constexpr double memory = 0.3;

constexpr double target_walk_accept = 0.6;
constexpr double shortest_walk = 4;
constexpr double most_walks = 24;
constexpr double most_flips = 300;
constexpr std::size_t most_kept_layouts = 4096;

/// What an iteration holds besides its step within the model. A fraction is a probability.
struct Schedule {
  double walk_steps = shortest_walk;
  double walks = 3;
  double flips = 8;

  void transfer(Archive& archive) { archive(walk_steps, walks, flips); }
};

std::int64_t round_at_random(double count, Random& random) {
  constexpr std::int64_t most = 100'000;
  return whole_within(count + random.uniform(), 0, most);
}

class SubsetSampler final : public Sampler {
 public:
  explicit SubsetSampler(std::shared_ptr<const SubsetFamily> family)
      : family_(std::move(family)),
        warmup_(std::max(family_->options.warmup, least_warm_up)),
        current_(*family_),
        kernel_(*family_, current_),
        jumps_(*family_),
        walk_tuner_(shortest_walk, target_walk_accept) {
    viewpoint_.inclusion.resize(family_->prior.candidates());
    forget_window();
  }

  [[nodiscard]] double warm_up_progress() const override {
    return static_cast<double>(settled_ + iterations_) / static_cast<double>(settling_steps + warmup_);
  }

  void warm_up(Random& random) override {
    if (settled_ < settling_steps) {
      settle(random);
    } else if (survey_ && !survey_->done()) {
      advance_survey();
    } else if (surveys_ < survey_times.size() && progress() >= survey_times.at(surveys_)) {
      begin_survey();
    } else {
      iterate(random);
      observe();
      if (++iterations_ == warmup_) end_warm_up();
    }
  }

  StepInfo iterate(Random& random) override {
    const bool learning = iterations_ < warmup_;
    jumps_.stand_at(current_);
    for (std::int64_t walks = round_at_random(schedule_.walks, random); walks > 0; --walks) {
      const auto decision = jumps_.walk(round_at_random(schedule_.walk_steps, random), current_, random);
      if (!decision) continue;
      walk_tally_.add(*decision);
      if (learning) tune_walk(decision->probability);
    }
    for (std::int64_t flips = round_at_random(schedule_.flips, random); flips > 0; --flips) {
      Flip::Kind kind{};
      if (const auto decision = jumps_.flip(current_, random, kind))
        flip_tallies_.at(static_cast<std::size_t>(kind)).add(*decision);
    }
    const StepInfo step =
        kernel_.step(survey_->expansion(), jumps_.marginal(), viewpoint_.scales, random, progress());
    health_.add(step);
    return step;
  }

  Position position() override {
    const SubsetPrior& prior = family_->prior;
    if (prior.candidates() <= most_masked_candidates) {
      if (layouts_.size() > most_kept_layouts) layouts_.clear();
      std::shared_ptr<const DrawLayout>& kept = layouts_[subset_id(prior, current_.chosen)];
      if (!kept) kept = subset_layout(*family_, current_);
      layout_ = kept;
    } else if (!layout_ || laid_out_ != current_.chosen) {
      layout_ = subset_layout(*family_, current_);
      laid_out_ = current_.chosen;
    }
    return {current_.evaluator.get(), current_.state.point,
            current_.state.log_density + prior.log_probability(current_.chosen), layout_};
  }

  void report(ChainRecord& record) const override {
    record.health = health_;
    record.moves = {walk_tally_.counts("walk"), flip_tallies_[0].counts("add"),
                    flip_tallies_[1].counts("drop"), flip_tallies_[2].counts("swap")};
  }

  void transfer(Archive& archive) override {
    archive(settled_, iterations_, surveys_, current_.chosen, current_.state, viewpoint_, schedule_,
            walk_tuner_, kernel_, visits_, sizes_, values_, slopes_, walk_tally_, flip_tallies_, health_);
    if (archive.loading()) restore(archive);
  }

 private:
  [[nodiscard]] double progress() const {
    return static_cast<double>(iterations_) / static_cast<double>(warmup_);
  }

  void restore(const Archive& archive) {
    const SubsetFamily& family = *family_;
    const auto fits = [&](const std::vector<Candidate>& chosen, const std::vector<double>& point) {
      return std::ranges::adjacent_find(chosen, std::greater_equal()) == chosen.end() &&
             (chosen.empty() || chosen.back() < family.prior.candidates()) &&
             point.size() == family.dimension(chosen.size());
    };
    archive.require(settled_ >= 0 && settled_ <= settling_steps && iterations_ >= 0 &&
                    iterations_ <= warmup_ && surveys_ <= survey_times.size() &&
                    (surveys_ > 0 || iterations_ == 0) && visits_.size() == family.prior.candidates() &&
                    viewpoint_.inclusion.size() == visits_.size() && values_.size() == family.shared.size() &&
                    slopes_.size() == values_.size());
    archive.require(schedule_.walks <= most_walks && schedule_.flips <= most_flips && sizes_.mean >= 0 &&
                    sizes_.mean <= static_cast<double>(family.prior.max_size));
    if (settled_ == 0) return;
    const State saved = current_.state;
    archive.require(fits(current_.chosen, saved.point) && family.prior.allows(current_.chosen) &&
                    current_.select());
    current_.state = saved;
    if (surveys_ == 0) return;
    archive.require(fits(viewpoint_.chosen, viewpoint_.point) && viewpoint_.scales.size() == values_.size());
    survey_.emplace(family, viewpoint_);
    while (!survey_->done()) advance_survey();
  }

  void start(Random& random) {
    const SubsetFamily& family = *family_;
    Flips flips(family.prior);
    flips.learn(std::vector<double>(family.prior.candidates(), 0.5));
    for (Flip flip; std::size_t{0} != random.index(2 * largest_start + 1);) {
      if (flips.draw(random, flip) && flip.kind == Flip::Kind::Add) flips.apply(flip);
    }
    flips.write_chosen(current_.chosen);
    const auto find_state = [&] {
      current_.state = start_of(*current_.evaluator, family.bound.kernel, family.options.init, random);
    };
    try {
      if (current_.select()) return find_state();
    } catch (const InputError&) {
      // A member without a starting point is no fault of the family's. A fault in the program will recur.
    }
    current_.chosen = family.fallback;
    current_.select();
    find_state();
  }

  void settle(Random& random) {
    if (settled_ == 0) start(random);
    // The kernel of this size may go on adapting, so it is told that most of warm-up is still to come.
    kernel_.by_size().warm_up(current_.chosen.size(), current_.state, random, 0);
    ++settled_;
  }

  void forget_window() {
    visits_.assign(family_->prior.candidates(), 0);
    sizes_ = {};
    values_.assign(family_->shared.size(), {});
    slopes_.assign(family_->shared.size(), {});
    walk_tally_ = {};
    flip_tallies_ = {};
    health_ = {};
  }

  void observe() {
    State& state = current_.state;
    ensure_gradient(*current_.evaluator, state);
    for (const Candidate candidate : current_.chosen) ++visits_[candidate];
    sizes_.add(static_cast<double>(current_.chosen.size() - family_->prior.always.size()));
    for (std::size_t i = 0; i < values_.size(); ++i) {
      values_[i].add(state.point[current_.shared_at(i)]);
      slopes_[i].add(state.gradient[current_.shared_at(i)]);
    }
  }

  void learn_scales() {
    std::vector<double>& scales = viewpoint_.scales;
    if (surveys_ == 0) {
      const std::vector<double> variances = kernel_.by_size().tuning(current_.chosen.size()).variances;
      for (std::size_t i = 0; i < values_.size(); ++i)
        scales.push_back(variances.empty() ? 1 : std::sqrt(variances[current_.shared_at(i)]));
    }
    for (std::size_t i = 0; i < scales.size(); ++i) {
      // For a normal this is exact however few the draws.
      const double scale = std::sqrt(values_[i].sd() / slopes_[i].sd());
      if (scale > 0 && std::isfinite(scale)) scales[i] = scale;
    }
  }

  /// The current state, with room for two more candidates, and with typical values of the held coordinates.
  void choose_reference() {
    const SubsetFamily& family = *family_;
    Subset reference(family);
    reference.chosen = current_.chosen;
    const std::size_t room = family.largest_runnable == family.prior.candidates() ? 0 : 2;
    while (reference.chosen.size() + room > family.largest_runnable && !reference.chosen.empty())
      reference.chosen.erase(
          std::ranges::min_element(reference.chosen, {}, [&](Candidate each) { return visits_[each]; }));
    viewpoint_.chosen = current_.chosen;
    viewpoint_.point = current_.state.point;
    if (!reference.select()) return;

    std::vector<double>& point = reference.state.point;
    for (const Candidate candidate : reference.chosen) {
      for (std::size_t slot = 0; slot < family.slots.size(); ++slot)
        point[reference.slot_at(candidate, slot)] = current_.state.point[current_.slot_at(candidate, slot)];
    }
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const bool is_typical =
          surveys_ >= travelling_surveys && std::ranges::count(survey_->expansion().linear, i) == 0;
      point[reference.shared_at(i)] =
          is_typical ? values_[i].mean : current_.state.point[current_.shared_at(i)];
    }
    if (!std::isfinite(reference.evaluator->log_density(point))) return;
    viewpoint_.chosen = reference.chosen;
    viewpoint_.point = point;
  }

  void begin_survey() {
    learn_scales();
    choose_reference();
    for (Candidate candidate = 0; survey_ && candidate < visits_.size(); ++candidate) {
      viewpoint_.inclusion[candidate] = std::max(memory * survey_->inclusion()[candidate],
                                                 visits_[candidate] / std::max(sizes_.count, 1.0));
    }
    if (surveys_ > 0) plan_iterations();
    const bool settled = surveys_ > travelling_surveys;
    kernel_.retune(settled);
    if (settled) {
      walk_tuner_.loosen();
    } else {
      walk_tuner_.restart(schedule_.walk_steps);
    }
    forget_window();
    survey_.emplace(*family_, viewpoint_);
    ++surveys_;
  }

  void advance_survey() {
    survey_->advance();
    if (!survey_->done()) return;
    const bool adapts = family_->options.adapt_move_weights;
    jumps_.learn(survey_->expansion(),
                 adapts ? survey_->inclusion() : std::vector<double>(visits_.size(), 0.5));
  }

  /// The flips after which a walk has nearly forgotten its start. Two rivals meet in a swap only once in a
  /// number of flips that grows with the square of the size, or of the number of candidates if that is small.
  [[nodiscard]] double flips_to_forget() const {
    const double size = sizes_.count > 0 ? sizes_.mean : static_cast<double>(current_.chosen.size());
    const auto free = static_cast<double>(family_->prior.candidates() - family_->prior.always.size());
    return std::min(5 * (size + 1) * std::clamp(size / 3, 1.0, 8.0), std::max(free * free, shortest_walk));
  }

  void tune_walk(double acceptance) {
    const double longest = flips_to_forget();
    // At either limit the tuner is told of nothing that would take it further.
    const double length = walk_tuner_.current();
    const bool is_pinned = acceptance > target_walk_accept ? length > 2 * longest : length < shortest_walk;
    if (!is_pinned) walk_tuner_.observe(acceptance);
    schedule_.walk_steps = std::clamp(walk_tuner_.current(), shortest_walk, longest);
  }

  /// Walks do what they can of the forgetting, and single flips the rest. The less the walks are accepted,
  /// the likelier it is that the expansion misjudges some members badly, and the more flips there are to
  /// reach them.
  void plan_iterations() {
    const double wanted = flips_to_forget();
    const double accepted = (walk_tally_.probability_sum + 1) / static_cast<double>(walk_tally_.attempts + 1);
    schedule_.walk_steps = std::clamp(walk_tuner_.settled(), shortest_walk, wanted);
    const double done_by_one = schedule_.walk_steps * accepted * accepted;
    schedule_.walks = std::fmin(wanted / done_by_one, most_walks);
    const double distrust = std::min(1.0, 1.02 - done_by_one / wanted);
    const double left = wanted - schedule_.walks * done_by_one;
    schedule_.flips =
        std::fmin(distrust * std::min(wanted / 2, 5 * distrust * (sizes_.mean + 1) + 4) + left, most_flips);
  }

  void end_warm_up() {
    plan_iterations();
    kernel_.end_warm_up();
    forget_window();
  }

  std::shared_ptr<const SubsetFamily> family_;
  std::int64_t warmup_;
  /// Of warm-up.
  std::int64_t settled_ = 0;
  std::int64_t iterations_ = 0;
  std::size_t surveys_ = 0;

  Subset current_;
  SubsetKernel kernel_;
  Viewpoint viewpoint_;
  std::optional<Survey> survey_;
  SubsetJumps jumps_;
  Schedule schedule_;
  ScaleTuner walk_tuner_;

  /// Since the last survey: of each candidate, of the number of free ones, and of the shared coordinates.
  std::vector<double> visits_;
  RunningMoments sizes_;
  std::vector<RunningMoments> values_, slopes_;

  MoveTally walk_tally_;
  std::array<MoveTally, 3> flip_tallies_;
  SamplerHealth health_;

  std::unordered_map<std::int64_t, std::shared_ptr<const DrawLayout>> layouts_;
  std::shared_ptr<const DrawLayout> layout_;
  std::vector<Candidate> laid_out_;
};

}  // namespace

std::unique_ptr<Sampler> make_subset_sampler(std::shared_ptr<const SubsetFamily> family) {
  return std::make_unique<SubsetSampler>(std::move(family));
}

}  // namespace jrjc::family
