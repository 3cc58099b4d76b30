#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "jrjc/error.h"
#include "runtime/spaces/subset/expansion_fit.h"
#include "runtime/spaces/subset/peak_jumps.h"
#include "runtime/spaces/subset/subset_jumps.h"
#include "runtime/spaces/subset/subset_kernel.h"
#include "support/running_moments.h"
#include "support/whole_within.h"

namespace jrjc::family {
namespace {

constexpr struct SubsetSettings {
  /// The mean number of flips that make a chain's first subset.
  std::size_t starting_flips = 8;
  /// The first few fits follow a chain that is still in its transient.
  std::size_t transient_fits = 4;
  /// The search for peaks comes before the last of those. It is repeated from wherever it takes the chain,
  /// since other scales suit other subsets.
  int most_searches = 3;
  /// How much of one fit's guess at inclusion the next keeps.
  double memory = 0.3;
  /// The length of a walk is tuned to this rate of acceptance.
  double target_walk_accept = 0.6;
  double shortest_walk = 4;
  /// In an iteration. The first of each is for the first window.
  double first_walks = 3, most_walks = 24;
  double first_flips = 8, most_flips = 300;
  /// What it takes to forget a small subset, for each candidate in it. From `small_size` on, that grows with
  /// the size, up to `most_growth` times.
  double flips_per_candidate = 5, small_size = 3, most_growth = 8;
  /// Single flips never stop, however well the walks do, and the second number is added to those for the
  /// size.
  double least_distrust = 0.02, spare_flips = 4;
  /// Ends a climb towards a peak at zero.
  int most_halvings = 20;
  /// Iterations for each draw where the tails are heavy: a candidate can then leave only near the origin.
  int passes_in_heavy_tails = 6;
} settings;

constexpr std::size_t most_kept_layouts = 4096;

enum Kind : std::uint8_t { Walk, SingleFlip, Switch };

/// What the chain has done in one adaptation window.
struct Window {
  /// Of each candidate, of the number of free ones, and of the shared coordinates and their gradients.
  std::vector<double> visits;
  RunningMoments sizes;
  std::vector<RunningMoments> values, slopes;

  explicit Window(const SubsetFamily& family)
      : visits(family.prior.candidates()), values(family.shared.size()), slopes(family.shared.size()) {}

  void observe(const SubsetFamily& family, Subset& current) {
    State& state = current.state;
    ensure_gradient(*current.evaluator, state);
    for (const Candidate candidate : current.chosen) ++visits[candidate];
    sizes.add(static_cast<double>(current.chosen.size() - family.prior.always.size()));
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i].add(state.point[current.shared_at(i)]);
      slopes[i].add(state.gradient[current.shared_at(i)]);
    }
  }
};

class SubsetChain final : public SpaceChain {
 public:
  explicit SubsetChain(std::shared_ptr<const SubsetFamily> family)
      : family_(std::move(family)),
        current_(*family_),
        kernel_(*family_, current_),
        jumps_(*family_),
        peaks_(*family_),
        walk_tuner_(settings.shortest_walk, settings.target_walk_accept),
        window_(*family_) {
    origin_.inclusion.resize(family_->prior.candidates());
  }

  std::vector<Stage> warm_up_stages() override {
    std::vector<Stage> stages{
        Stage::once([this](Random& random) { start(random); }).ensuring([this] { return started_; }),
        // The kernel of this size may go on adapting, so it is told that most of warm-up is still to come.
        Stage::steps(settling_steps, [this](std::int64_t, Random& random) {
          kernel_.by_size().warm_up(current_.entries(), current_.state, random, 0);
        })};
    const Stage choose = Stage::once([this](Random&) { begin_fit(); }).ensuring([this] { return fits_ > 0; });
    const Stage fit{1, [this](std::int64_t, Random&) { return advance_fit() ? 1.0 : 0.0; }};
    for (std::size_t count = 0; const Stage& window : adaptation_windows(family_->options.warmup)) {
      if (++count == settings.transient_fits) stages.push_back(Stage::once([this](Random&) { search(); }));
      stages.insert(stages.end(), {choose, fit, window});
    }
    stages.push_back(Stage::once([this](Random&) {
      kernel_.by_size().end_warm_up();
      kernel_.retune(true);
      adapting_ = false;
    }));
    return stages;
  }

  [[nodiscard]] std::vector<MoveKind> move_kinds() const override {
    return {{{"walk"}, settings.first_walks}, {{"add", "drop", "swap"}, settings.first_flips}, {{"switch"}}};
  }

  std::optional<Attempt> attempt(std::size_t kind, Random& random) override {
    if (kind == SingleFlip) return jumps_.flip(current_, kernel_.has_heavy_tails(), random);
    if (kind == Switch) {
      const std::optional<Attempt> made = peaks_.jump(current_, random);
      if (made && made->decision.accepted) jumps_.stand_at(current_);
      return made;
    }
    const auto decision = jumps_.walk(round_at_random(walk_steps_, random), current_, random);
    if (!decision) return std::nullopt;
    if (adapting_) tune_walk(decision->probability);
    return Attempt{0, *decision};
  }

  StepInfo step(Random& random, double progress) override {
    const StepInfo info =
        kernel_.step(fit_->expansion(), jumps_.marginal(), origin_.scales, random, progress);
    if (adapting_) window_.observe(*family_, current_);
    jumps_.stand_at(current_);
    return info;
  }

  /// Walks make as many of the needed flips as they can, and single flips the rest. The less the walks are
  /// accepted, the likelier it is that the expansion misjudges some members badly, and the more single flips
  /// there are to reach them.
  std::vector<JumpDemand> demands(std::span<const double> rates) override {
    const double wanted = mixing_flips();
    walk_steps_ = std::clamp(walk_tuner_.settled(), settings.shortest_walk, wanted);
    const double by_one_walk = walk_steps_ * rates[Walk] * rates[Walk];
    const double left = std::max(0.0, wanted - settings.most_walks * by_one_walk);
    const double distrust = std::min(1.0, 1 + settings.least_distrust - by_one_walk / wanted);
    const double flips =
        distrust * std::min(wanted / 2, settings.flips_per_candidate * distrust * (window_.sizes.mean + 1) +
                                            settings.spare_flips);
    return {{wanted / (walk_steps_ * rates[Walk]), 0, settings.most_walks},
            {0, flips + left, settings.most_flips},
            {0, peaks_.attempts(), peaks_.attempts()}};
  }

  [[nodiscard]] int passes_per_draw() const override {
    return kernel_.has_heavy_tails() ? settings.passes_in_heavy_tails : 1;
  }

  Position position() override {
    const SubsetPrior& prior = family_->prior;
    if (prior.candidates() <= most_masked_candidates) {
      if (layouts_.size() > most_kept_layouts) layouts_.clear();
      std::shared_ptr<const DrawLayout>& kept = layouts_[subset_id(prior, current_.chosen)];
      if (!kept) kept = subset_layout(*family_, current_.chosen, *current_.evaluator);
      layout_ = kept;
    } else if (!layout_ || layout_->key != current_.chosen) {
      layout_ = subset_layout(*family_, current_.chosen, *current_.evaluator);
    }
    return {current_.evaluator.get(), current_.state.point,
            current_.state.log_density + prior.log_probability(current_.chosen), layout_};
  }

  void transfer(Archive& archive) override {
    archive(started_, adapting_, fits_, current_.chosen, current_.state, origin_, walk_steps_, walk_tuner_,
            kernel_, window_.visits, window_.sizes, window_.values, window_.slopes, peaks_);
    if (archive.loading()) restore(archive);
  }

 private:
  void restore(const Archive& archive) {
    const SubsetFamily& family = *family_;
    const std::size_t candidates = family.prior.candidates();
    const auto fits = [&](const std::vector<Candidate>& chosen, const std::vector<double>& point) {
      return std::ranges::adjacent_find(chosen, std::greater_equal()) == chosen.end() &&
             (chosen.empty() || chosen.back() < candidates) &&
             point.size() == family.dimension(family.prior.entries(chosen));
    };
    archive.require(
        window_.visits.size() == candidates && origin_.inclusion.size() == candidates &&
        window_.values.size() == family.shared.size() && window_.slopes.size() == family.shared.size() &&
        origin_.scales.size() == (fits_ > 0 ? family.shared.size() : 0) && (started_ || fits_ == 0) &&
        window_.sizes.mean >= 0 && window_.sizes.mean <= static_cast<double>(family.prior.max_size));
    if (!started_) return;
    const State saved = current_.state;
    archive.require(fits(current_.chosen, saved.point) && family.prior.allows(current_.chosen) &&
                    current_.select());
    current_.state = saved;
    if (fits_ == 0) return;
    archive.require(fits(origin_.chosen, origin_.point));
    fit_.emplace(family, origin_);
    while (!advance_fit()) continue;
  }

  /// In a small random subset.
  void start(Random& random) {
    const SubsetFamily& family = *family_;
    Flips flips(family.prior);
    flips.learn(std::vector<double>(family.prior.candidates(), 0.5));
    std::size_t size = family.prior.always.size();
    for (Flip flip; size < family.prior.min_size || random.index(settings.starting_flips + 1) != 0;) {
      if (!flips.draw(random, flip) || flip.kind != Flip::Kind::Add) continue;
      flips.apply(flip);
      ++size;
    }
    flips.write_chosen(current_.chosen);
    const auto find_state = [&] {
      current_.state = start_of(*current_.evaluator, family.bound.kernel, family.options.init, random);
      started_ = true;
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

  void learn_scales() {
    std::vector<double>& scales = origin_.scales;
    if (fits_ == 0) {
      const std::vector<double> variances = kernel_.by_size().tuning(current_.entries()).variances;
      for (std::size_t i = 0; i < family_->shared.size(); ++i)
        scales.push_back(variances.empty() ? 1 : std::sqrt(variances[current_.shared_at(i)]));
    }
    for (std::size_t i = 0; i < scales.size(); ++i) {
      const double scale = fisher_scale(window_.values[i].sd(), window_.slopes[i].sd());
      if (std::isnormal(scale)) scales[i] = scale;
    }
  }

  /// The current state, with room for two more candidates, and with typical values of the held coordinates.
  void choose_origin(ExpansionOrigin& origin) {
    const SubsetFamily& family = *family_;
    Subset reference(family);
    reference.chosen = current_.chosen;
    const std::size_t room = family.largest_runnable == family.prior.candidates() ? 0 : 2;
    while (reference.chosen.size() + room > family.largest_runnable && !reference.chosen.empty())
      reference.chosen.erase(std::ranges::min_element(reference.chosen, {},
                                                      [&](Candidate each) { return window_.visits[each]; }));
    origin.chosen = current_.chosen;
    origin.point = current_.state.point;
    if (!reference.select()) return;

    std::vector<double>& point = reference.state.point;
    reference.copy_point(current_);
    for (std::size_t i = 0; fits_ >= settings.transient_fits && i < family.shared.size(); ++i) {
      if (std::ranges::count(fit_->expansion().linear, i) == 0)
        point[reference.shared_at(i)] = window_.values[i].mean;
    }
    reference.state.log_density = reference.evaluator->log_density(point);
    if (!std::isfinite(reference.state.log_density)) return;
    if (fit_ && family.vanishes_at_zero) climb_inwards(reference);
    origin.chosen = reference.chosen;
    origin.point = point;
  }

  /// Halves the terms for as long as that raises the density. Far out in a tail it has no curvature to
  /// measure.
  void climb_inwards(Subset& subset) const {
    const std::vector<std::size_t> terms =
        positions_of(*family_, subset, fit_->expansion().linear, subset.chosen);
    for (int halving = 0; halving < settings.most_halvings; ++halving) {
      std::vector<double> point = subset.state.point;
      for (const std::size_t position : terms) point[position] /= 2;
      const double log_density = subset.evaluator->log_density(point);
      if (!(log_density > subset.state.log_density)) return;
      subset.state.move_to(point, log_density);
    }
  }

  void search() {
    ExpansionOrigin origin = origin_;
    for (int count = 0; count < settings.most_searches; ++count) {
      choose_origin(origin);
      if (!peaks_.search(origin, current_)) return;
    }
  }

  void begin_fit() {
    learn_scales();
    choose_origin(origin_);
    for (Candidate candidate = 0; fit_ && candidate < window_.visits.size(); ++candidate) {
      origin_.inclusion[candidate] = std::max(settings.memory * fit_->inclusion()[candidate],
                                              window_.visits[candidate] / std::max(window_.sizes.count, 1.0));
    }
    peaks_.vouch_for(origin_.inclusion);
    const bool is_settled = fits_++ > settings.transient_fits;
    kernel_.retune(is_settled);
    is_settled ? walk_tuner_.loosen() : walk_tuner_.restart(walk_steps_);
    window_ = Window(*family_);
    fit_.emplace(*family_, origin_);
  }

  /// Returns whether the fit is done and in use.
  bool advance_fit() {
    if (!fit_->done()) fit_->advance();
    if (!fit_->done()) return false;
    jumps_.learn(fit_->expansion(), family_->options.adapt_move_weights
                                        ? fit_->inclusion()
                                        : std::vector<double>(family_->prior.candidates(), 0.5));
    jumps_.stand_at(current_);
    return true;
  }

  /// The flips after which a subset is nearly independent of its start. Two rivals meet in a swap only once
  /// in a number of flips that grows with the square of the size, or of the number of candidates if that is
  /// small.
  [[nodiscard]] double mixing_flips() const {
    const double size =
        window_.sizes.count > 0 ? window_.sizes.mean : static_cast<double>(current_.chosen.size());
    const auto free = static_cast<double>(family_->prior.candidates() - family_->prior.always.size());
    return std::min(settings.flips_per_candidate * (size + 1) *
                        std::clamp(size / settings.small_size, 1.0, settings.most_growth),
                    std::max(free * free, settings.shortest_walk));
  }

  void tune_walk(double acceptance) {
    const double longest = mixing_flips();
    // At either limit the tuner is told of nothing that would take it further.
    const double length = walk_tuner_.current();
    if (acceptance > settings.target_walk_accept ? length <= 2 * longest : length >= settings.shortest_walk)
      walk_tuner_.observe(acceptance);
    walk_steps_ = std::clamp(walk_tuner_.current(), settings.shortest_walk, longest);
  }

  std::shared_ptr<const SubsetFamily> family_;
  bool started_ = false;
  bool adapting_ = true;
  Subset current_;
  SubsetKernel kernel_;

  /// The expansion is fitted again before each adaptation window.
  std::size_t fits_ = 0;
  ExpansionOrigin origin_;
  std::optional<ExpansionFit> fit_;

  SubsetJumps jumps_;
  PeakJumps peaks_;
  /// A fraction is a probability.
  double walk_steps_ = settings.shortest_walk;
  ScaleTuner walk_tuner_;
  Window window_;

  std::unordered_map<std::int64_t, std::shared_ptr<const DrawLayout>> layouts_;
  std::shared_ptr<const DrawLayout> layout_;
};

}  // namespace

std::unique_ptr<Sampler> make_subset_sampler(std::shared_ptr<const SubsetFamily> family) {
  return std::make_unique<Sampler>(std::make_unique<SubsetChain>(std::move(family)));
}

}  // namespace jrjc::family
