#include "runtime/spaces/subset/flips.h"

#include <algorithm>
#include <cmath>

namespace jrjc::family {
namespace {

/// Of adds, and of drops. The rest are swaps.
constexpr double add_share = 0.4;
/// This share of the adds takes no notice of what was learned.
constexpr double blind_share = 0.25;

}  // namespace

void Flips::learn(std::span<const double> inclusion) {
  std::vector<double> weights(inclusion.size());
  double total = 0;
  for (Candidate candidate = 0; candidate < weights.size(); ++candidate) {
    const double probability = std::clamp(inclusion[candidate], 1e-12, 0.5);
    if (prior_->is_free(candidate)) total += weights[candidate] = probability / (1 - probability);
  }
  const auto free = static_cast<double>(weights.size() - prior_->always.size());
  for (double& weight : weights) weight += weight > 0 ? blind_share / (1 - blind_share) * total / free : 0;
  newcomers_ = Categorical(weights);
  while (logs_.size() <= prior_->max_size) logs_.push_back(std::log(static_cast<double>(logs_.size())));
}

void Flips::stand_at(std::span<const Candidate> chosen) {
  for (const Candidate candidate : free_) is_chosen_[candidate] = 0;
  free_.clear();
  for (const Candidate candidate : chosen) {
    if (is_chosen_[candidate] == 0) is_chosen_[free_.emplace_back(candidate)] = 1;
  }
}

bool Flips::draw(Random& random, Flip& flip) const {
  const SubsetPrior& prior = *prior_;
  const double uniform = random.uniform();
  flip = {.kind = uniform < add_share       ? Flip::Kind::Add
                  : uniform < 2 * add_share ? Flip::Kind::Drop
                                            : Flip::Kind::Swap};
  std::size_t kept = free_.size();
  if (flip.kind != Flip::Kind::Add) {
    if (kept-- == 0) return false;
    flip.out = free_[random.index(free_.size())];
    for (const Candidate child : prior.children[flip.out]) {
      if (is_chosen_[child] != 0) return false;
    }
    flip.log_selection = -logs_[free_.size()];
    flip.log_reverse_selection = newcomers_.log_probability(flip.out);
    flip.prior_gain = -prior.log_odds[flip.out];
  }
  if (flip.kind != Flip::Kind::Drop) {
    flip.in = newcomers_.draw(random);
    if (is_chosen_[flip.in] != 0 || prior.always.size() + ++kept > prior.max_size) return false;
    for (const Candidate parent : prior.parents[flip.in]) {
      if (is_chosen_[parent] == 0 || parent == flip.out) return false;
    }
    flip.log_selection += newcomers_.log_probability(flip.in);
    flip.log_reverse_selection -= logs_[kept];
    flip.prior_gain += prior.log_odds[flip.in];
  }
  flip.prior_gain +=
      prior.by_size[prior.always.size() + kept] - prior.by_size[prior.always.size() + free_.size()];
  return true;
}

void Flips::apply(const Flip& flip) {
  if (flip.out != Marginal::nobody) {
    std::erase(free_, flip.out);
    is_chosen_[flip.out] = 0;
  }
  if (flip.in != Marginal::nobody) is_chosen_[free_.emplace_back(flip.in)] = 1;
}

void Flips::write_chosen(std::vector<Candidate>& chosen) const {
  chosen = prior_->always;
  chosen.insert(chosen.end(), free_.begin(), free_.end());
  std::ranges::sort(chosen);
}

}  // namespace jrjc::family
