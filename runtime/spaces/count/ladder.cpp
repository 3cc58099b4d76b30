#include "runtime/spaces/count/ladder.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/categorical.h"
#include "support/whole_within.h"

namespace jrjc::family {
namespace {

constexpr std::size_t highest_ladder = 64;
constexpr std::int64_t short_effort = 150;
/// The climb ends this many sizes after the last with a probability above the second number. A seasonal lag
/// can lie far beyond a valley.
constexpr std::size_t patience = 30;
constexpr double negligible = 1e-5;
constexpr std::size_t most_failures = 3;
/// The probability from which a size gets the whole of `--warmup`.
constexpr double major_probability = 0.02;
constexpr double largest_trusted_error = 0.2;

/// Scouts cannot find every mode among switching labels or along several change points, and an evidence that
/// misses some is too low with no sign of it.
bool can_be_fitted(const CountFamily& family, const Sizes::Entry& member) {
  std::size_t stepped = 0;
  for (std::size_t parameter = 0; const Block& block : member.blocks) {
    if (!family.growing[parameter++].empty() && block.size > 0 &&
        member.evaluator->may_have_steps(block.offset))
      stepped += block.size;
  }
  return stepped <= 1 && !(family.labels_switch && member.entries > 1);
}

/// Coordinates that all sizes share come first, and then the entries in the order of their birth.
std::vector<std::size_t> coordinate_order(const CountFamily& family, const Sizes::Entry& member) {
  std::vector<std::size_t> births(member.evaluator->dimension());
  for (std::size_t parameter = 0; const Block& block : member.blocks) {
    for (const std::size_t axis : family.growing[parameter++]) {
      const Lines lines(block.axes, axis);
      for (std::size_t i = 0; i < block.size; ++i)
        births[block.offset + i] = std::max(births[block.offset + i], 1 + i / lines.inner % lines.length);
    }
  }
  std::vector<std::size_t> order(births.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(births[i], i); });
  return order;
}

}  // namespace

Ladder::Ladder(const CountFamily& family, Sizes& sizes) : family_(&family), sizes_(&sizes) {
  while (most_rungs_ < highest_ladder && family.least + most_rungs_ <= family.most &&
         can_be_fitted(family, sizes[family.least + most_rungs_])) {
    ++most_rungs_;
  }
  pilots_.reserve(most_rungs_);
}

double Ladder::progress() const {
  if (climbing_) return 0.5 * static_cast<double>(pilots_.size()) / static_cast<double>(most_rungs_ + 1);
  return 0.5 + 0.5 * static_cast<double>(repeated_) / static_cast<double>(pilots_.size() + 1);
}

void Ladder::add_pilot() {
  Sizes::Entry& member = (*sizes_)[family_->least + pilots_.size()];
  pilots_.emplace_back(*member.evaluator, family_->bound.kernel, coordinate_order(*family_, member));
}

bool Ladder::is_trusted(const EvidenceRun& pilot) const {
  return pilot.log_evidence().mcse <= largest_trusted_error && !pilot.pilot.has_uncounted_modes() &&
         (!family_->is_rough || pilot.pilot.posterior.has_several_modes() == false);
}

/// Among the rungs. One whose evidence is unknown counts for nothing.
std::vector<double> Ladder::probabilities() const {
  std::vector<double> masses;
  for (const EvidenceRun& pilot : pilots_)
    masses.push_back(std::fmax(pilot.log_evidence().value + family_->log_priors[masses.size()], -1e300));
  const double log_total = log_sum_exp(masses);
  for (double& mass : masses) mass = std::exp(mass - log_total);
  return masses;
}

bool Ladder::should_climb() const {
  const std::size_t height = pilots_.size();
  const std::size_t failures = family_->is_rough ? 1 : most_failures;
  if (height == most_rungs_) return false;
  if (height >= failures &&
      std::ranges::none_of(std::span(pilots_).last(failures),
                           [&](const EvidenceRun& pilot) { return is_trusted(pilot); })) {
    return false;
  }
  const std::vector<double> shares = probabilities();
  return height <= patience || std::ranges::max(std::span(shares).last(patience)) > negligible;
}

void Ladder::advance(Random& random) {
  const std::int64_t warmup = family_->options.warmup;
  if (climbing_ && !pilots_.empty() && !pilots_.back().done()) {
    pilots_.back().advance(random);
  } else if (climbing_ && should_climb()) {
    Evaluator& evaluator = *(*sizes_)[family_->least + pilots_.size()].evaluator;
    add_pilot();
    pilots_.back().begin(start_of(evaluator, family_->bound.kernel, family_->options.init, random),
                         std::min(warmup, short_effort));
  } else if (climbing_) {
    climbing_ = false;
    for (const double probability : probabilities()) {
      const EvidenceRun& pilot = pilots_[efforts_.size()];
      const double share =
          std::fmin(probability * std::exp(4 * pilot.log_evidence().mcse) / major_probability, 1);
      const bool is_hopeless = pilot.pilot.has_uncounted_modes() ||
                               (family_->is_rough && pilot.pilot.posterior.has_several_modes());
      efforts_.push_back(is_hopeless ? 0 : whole_within(share * static_cast<double>(warmup), 0, warmup));
    }
  } else if (repeated_ == pilots_.size()) {
    finish();
  } else if (EvidenceRun& pilot = pilots_[repeated_]; !pilot.done()) {
    pilot.advance(random);
  } else if (efforts_[repeated_] > 2 * pilot.pilot.length()) {
    pilot.begin(pilot.pilot.state, efforts_[repeated_]);
  } else {
    ++repeated_;
  }
}

void Ladder::finish() {
  moves_ = automatic_moves(std::vector<std::string>(pilots_.size()));
  if (!pilots_.empty()) moves_->learn(pilots_, probabilities());
}

void Ladder::propose(std::size_t size, std::span<const double> point, Random& random, Jump& jump) {
  moves_->propose(size - family_->least, point, random, jump);
  jump.destination += family_->least;
}

std::vector<EvidenceRecord> Ladder::evidences() const {
  std::vector<EvidenceRecord> records;
  for (std::size_t size = family_->least; const EvidenceRun& pilot : pilots_) {
    if (is_trusted(pilot)) records.push_back({family_->name(size), pilot.log_evidence()});
    ++size;
  }
  return records;
}

void Ladder::transfer(Archive& archive) {
  std::size_t height = pilots_.size();
  bool finished = done();
  archive(height, finished, climbing_, repeated_, efforts_);
  archive.require(height <= most_rungs_ && repeated_ <= height &&
                  (climbing_ ? !finished && repeated_ == 0 && efforts_.empty() : efforts_.size() == height));
  while (pilots_.size() < height) add_pilot();
  for (EvidenceRun& pilot : pilots_) archive(pilot);
  if (!archive.loading()) return;
  for (std::size_t rung = 0; rung < height; ++rung) {
    const bool is_at_work = !finished && rung == (climbing_ ? height - 1 : repeated_);
    archive.require(pilots_[rung].pilot.length() >= 0 && (is_at_work || pilots_[rung].done()));
  }
  if (finished) finish();
}

}  // namespace jrjc::family
