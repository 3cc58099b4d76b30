#include "runtime/spaces/subset/peak_jumps.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <numeric>

#include "runtime/spaces/subset/loosen_scales.h"
#include "runtime/spaces/subset/peak_search.h"
#include "support/running_moments.h"

namespace jrjc::family {
namespace {

constexpr struct PeakSettings {
  /// Each shared coordinate that moves costs two gradients in every step of Newton's method.
  std::size_t most_moved = 48;
  /// In log mass below the best: the peaks that are kept, and those at which a chain is left.
  double kept_depth = 12, tolerated_depth = 5;
  /// This share of the destinations takes no notice of Laplace's approximation.
  double blind_share = 0.2;
  /// A peak with this share of the mass gives its candidates at least the second as their inclusion.
  double notable_share = 1e-3, vouched_inclusion = 0.05;
  /// In an iteration: for each unit of mass outside the best peak, and the limits.
  double attempts_per_share = 100, fewest_attempts = 0.5, most_attempts = 32;
} settings;

}  // namespace

/// The linear terms come first, then the scales, and then the rest.
void PeakJumps::choose_moved(const Expansion& expansion) {
  moved_ = expansion.linear;
  for (const bool constrained : {true, false}) {
    for (std::size_t i = 0; i < family_->shared.size() && moved_.size() < settings.most_moved; ++i) {
      const Place& place = family_->shared[i];
      if (place.is_constrained == constrained && !place.may_have_steps && std::ranges::count(moved_, i) == 0)
        moved_.push_back(i);
    }
  }
}

void PeakJumps::add_peaks(const ExpansionOrigin& origin) {
  ExpansionFit fit(*family_, origin, ExpansionFit::Core::Wide);
  while (!fit.done()) fit.advance();
  if (peaks_.empty()) choose_moved(fit.expansion());
  for (const std::vector<Candidate>& chosen : find_peaks(fit.expansion(), family_->prior, origin.chosen)) {
    if (std::ranges::count(peaks_, chosen, &Peak::chosen) > 0) continue;
    if (std::optional<Peak> peak = fit_peak(*family_, origin, fit.expansion(), moved_, chosen))
      peaks_.push_back(std::move(*peak));
  }
}

bool PeakJumps::search(const ExpansionOrigin& origin, Subset& current) {
  add_peaks(origin);
  if (const std::optional<ExpansionOrigin> loose = loosen_scales(*family_, origin, moved_)) add_peaks(*loose);
  if (peaks_.empty()) return false;
  std::ranges::stable_sort(peaks_, std::greater(), &Peak::log_mass);
  const double best = peaks_.front().log_mass;
  std::erase_if(peaks_, [&](const Peak& peak) { return peak.log_mass < best - settings.kept_depth; });
  weigh();
  const std::vector<std::size_t> near = peaks_within(current);
  if (!near.empty() && peaks_[near.front()].log_mass > best - settings.tolerated_depth) return false;
  return go_to_best(current);
}

bool PeakJumps::go_to_best(Subset& current) {
  const Peak& peak = peaks_.front();
  proposed_.chosen = peak.chosen;
  if (!proposed_.select()) return false;
  proposed_.copy_point(current);
  State& state = proposed_.state;
  for (std::size_t i = 0; const std::size_t position : positions_of(*family_, proposed_, moved_, peak.chosen))
    state.point[position] = peak.means[i++];
  state.log_density = proposed_.evaluator->log_density(state.point);
  if (!std::isfinite(state.log_density)) return false;
  std::swap(current, proposed_);
  return true;
}

void PeakJumps::weigh() {
  ends_.clear();
  shares_.clear();
  if (peaks_.empty()) return;
  for (const Peak& peak : peaks_) shares_.push_back(peak.log_mass);
  normalise_logs(shares_);
  std::vector<double> weights = shares_;
  for (double& weight : weights)
    weight = std::lerp(weight, 1 / static_cast<double>(weights.size()), settings.blind_share);
  destinations_ = Categorical(weights);
}

void PeakJumps::vouch_for(std::span<double> inclusion) const {
  for (std::size_t i = 0; i < peaks_.size() && shares_[i] > settings.notable_share; ++i) {
    for (const Candidate candidate : peaks_[i].chosen)
      inclusion[candidate] = std::max(inclusion[candidate], settings.vouched_inclusion);
  }
}

double PeakJumps::attempts() const {
  if (peaks_.size() < 2) return 0;
  return std::clamp(settings.attempts_per_share * (1 - shares_.front()), settings.fewest_attempts,
                    settings.most_attempts);
}

std::vector<std::size_t> PeakJumps::peaks_within(const Subset& subset) const {
  std::vector<std::size_t> within;
  for (std::size_t i = 0; i < peaks_.size(); ++i) {
    if (std::ranges::includes(subset.chosen, peaks_[i].chosen)) within.push_back(i);
  }
  return within;
}

const PeakJumps::End& PeakJumps::end_at(std::size_t own, std::size_t other) {
  const auto [place, is_new] = ends_.try_emplace({own, other});
  End& end = place->second;
  if (!is_new) return end;
  const Peak& peak = peaks_[own];
  const auto after = [&](std::span<const Candidate> candidates) {
    return moved_.size() + family_->prior.entries(candidates) * family_->slots.size();
  };
  std::ranges::set_intersection(peak.chosen, peaks_[other].chosen, std::back_inserter(end.candidates));
  end.common = after(end.candidates);
  std::ranges::set_difference(peak.chosen, peaks_[other].chosen, std::back_inserter(end.candidates));
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < moved_.size(); ++i) order.push_back(i);
  for (const Candidate candidate : end.candidates) {
    const std::size_t first = after({peak.chosen.begin(), std::ranges::find(peak.chosen, candidate)});
    for (std::size_t slot = 0; slot < family_->width(candidate); ++slot) order.push_back(first + slot);
  }
  const std::size_t size = order.size();
  for (const std::size_t row : order) {
    end.means.push_back(peak.means[row]);
    for (const std::size_t column : order) end.factor.push_back(peak.covariance[row * size + column]);
  }
  if (size > 0 && !factorise(end.factor, size)) end.log_determinant = not_defined;
  for (std::size_t i = 0; i < size; ++i) end.log_determinant += std::log(end.factor[i * (size + 1)]);
  return end;
}

std::optional<Attempt> PeakJumps::jump(Subset& current, Random& random) {
  const std::vector<std::size_t> sources = peaks_within(current);
  if (sources.empty()) return std::nullopt;
  const std::size_t source = sources[random.index(sources.size())];
  const std::size_t destination = destinations_.draw(random);
  if (source == destination) return std::nullopt;
  std::vector<Candidate> others;
  std::ranges::set_difference(current.chosen, peaks_[source].chosen, std::back_inserter(others));
  std::vector<Candidate>& chosen = proposed_.chosen;
  chosen.clear();
  std::ranges::merge(others, peaks_[destination].chosen, std::back_inserter(chosen));
  const SubsetPrior& prior = family_->prior;
  if (std::ranges::adjacent_find(chosen) != chosen.end() || !prior.allows(chosen)) return std::nullopt;
  const End& from = end_at(source, destination);
  const End& to = end_at(destination, source);
  if (!std::isfinite(from.log_determinant + to.log_determinant) || !proposed_.select()) return Attempt{0};

  // The determinants hold both the Jacobian of the common part and the scale of what comes or goes.
  ProposalTerms terms{.log_forward = -to.log_determinant, .log_reverse = -from.log_determinant};
  std::vector<double> standard;
  for (const std::size_t position : positions_of(*family_, current, moved_, from.candidates)) {
    const std::size_t i = standard.size();
    const double* row = &from.factor[i * from.means.size()];
    const double expected = std::inner_product(standard.begin(), standard.end(), row, from.means[i]);
    standard.push_back((current.state.point[position] - expected) / row[i]);
    if (i >= from.common) terms.log_reverse += normal_log_density(standard.back(), 0, 1);
  }
  standard.resize(from.common);
  while (standard.size() < to.means.size())
    terms.log_forward += normal_log_density(standard.emplace_back(random.normal()), 0, 1);
  proposed_.copy_point(current);
  State& state = proposed_.state;
  const std::vector<std::size_t> positions = positions_of(*family_, proposed_, moved_, to.candidates);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const double* row = &to.factor[i * positions.size()];
    state.point[positions[i]] = std::inner_product(row, row + i + 1, standard.begin(), to.means[i]);
  }
  state.log_density = proposed_.evaluator->log_density(state.point);

  const auto log_selection = [&](std::size_t choices, std::size_t peak) {
    return destinations_.log_probability(peak) - std::log(static_cast<double>(choices));
  };
  const JumpDecision decision =
      decide_jump({current.state.log_density + prior.log_probability(current.chosen),
                   log_selection(sources.size(), destination)},
                  {state.log_density + prior.log_probability(chosen),
                   log_selection(peaks_within(proposed_).size(), source)},
                  terms, random);
  if (decision.accepted) std::swap(current, proposed_);
  return Attempt{0, decision};
}

void PeakJumps::transfer(Archive& archive) {
  archive(moved_, peaks_);
  if (!archive.loading()) return;
  archive.require(std::ranges::all_of(moved_, [&](std::size_t i) { return i < family_->shared.size(); }));
  for (const Peak& peak : peaks_) {
    archive.require(std::ranges::adjacent_find(peak.chosen, std::greater_equal()) == peak.chosen.end() &&
                    family_->prior.allows(peak.chosen));
    const std::size_t size = moved_.size() + family_->prior.entries(peak.chosen) * family_->slots.size();
    archive.require(peak.means.size() == size && peak.covariance.size() == size * size &&
                    std::isfinite(peak.log_mass));
  }
  weigh();
}

}  // namespace jrjc::family
