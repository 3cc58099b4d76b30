#include "runtime/spaces/subset/peak_search.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <map>

#include "runtime/spaces/subset/dependences.h"

namespace jrjc::family {
namespace {

constexpr Candidate nobody = Marginal::nobody;
using Chosen = std::vector<Candidate>;

constexpr struct SearchSettings {
  /// Each round but the first does without the candidates that the earlier ones liked best.
  int rounds = 3;
  /// The best starts of a round are climbed from, which costs far more than to prune them.
  std::size_t climbs = 16;
  std::size_t most_peaks = 16;
  /// In log mass, below the best. It is wide, since the expansion holds the scales that suit one subset.
  double depth = 50;
  /// Elimination from the whole core takes time that grows with the cube of its terms.
  std::size_t most_eliminated_terms = 512;
  /// In multiplications. Only subsets of a hundred or so reach it.
  double most_work = 2e9;
} settings;

struct Node {
  Chosen chosen;
  Marginal marginal;

  [[nodiscard]] bool has(Candidate candidate) const { return std::ranges::binary_search(chosen, candidate); }
};

/// Log masses with the prior.
using Found = std::map<Chosen, double>;

std::vector<Chosen> best_first(const Found& found) {
  std::vector<Chosen> ranked;
  for (const auto& [chosen, mass] : found) ranked.push_back(chosen);
  std::ranges::stable_sort(ranked, std::greater(), [&](const Chosen& chosen) { return found.at(chosen); });
  return ranked;
}

bool within_one_flip(const Chosen& first, const Chosen& second) {
  Chosen common;
  std::ranges::set_intersection(first, second, std::back_inserter(common));
  return std::max(first.size(), second.size()) <= common.size() + 1;
}

class PeakSearch {
 public:
  PeakSearch(const Expansion& expansion, const SubsetPrior& prior)
      : expansion_(expansion), prior_(prior), is_barred_(prior.candidates()) {
    for (Candidate candidate = 0; candidate < prior.candidates(); ++candidate) {
      if (!prior.is_free(candidate)) continue;
      const bool in_core = expansion.widest > 0 &&
                           expansion.core_positions[expansion.term(candidate, 0)] != Expansion::outside;
      if (in_core) core_.push_back(candidate);
      if (in_core || !prior.parents[candidate].empty() || !prior.children[candidate].empty())
        pool_.push_back(candidate);
    }
  }

  std::vector<Chosen> run(std::span<const Candidate> reference) {
    stand_at(prior_.always);
    for (const Candidate candidate : reference) add(candidate);
    climb();
    record(peaks_);
    if (peaks_.empty()) return {};
    for (int round = 0; round < settings.rounds; ++round) {
      const Chosen best = explore(round == 0);
      if (round == 0) take_apart(best_first(peaks_).front());
      if (best.size() <= prior_.always.size()) break;
      for (const Candidate candidate : best) is_barred_[candidate] = 1;
    }
    std::vector<Chosen> distinct;
    for (const Chosen& chosen : best_first(peaks_)) {
      if (distinct.size() == settings.most_peaks ||
          (!distinct.empty() && peaks_[chosen] < peaks_[distinct.front()] - settings.depth))
        break;
      if (std::ranges::none_of(distinct, [&](const Chosen& each) { return within_one_flip(chosen, each); }))
        distinct.push_back(chosen);
    }
    return distinct;
  }

 private:
  [[nodiscard]] bool may_go_on() const { return work_ < settings.most_work; }
  void count_update() { work_ += std::pow(static_cast<double>(node_.marginal.terms().size()), 2); }

  void stand_at(const Chosen& chosen) {
    node_.chosen = chosen;
    node_.marginal.reset(expansion_, chosen);
  }

  /// With all that it requires.
  void add(Candidate candidate) {
    for (Chosen waiting{candidate}; !waiting.empty();) {
      const Candidate next = waiting.back();
      waiting.pop_back();
      if (node_.has(next)) continue;
      node_.chosen.insert(std::ranges::lower_bound(node_.chosen, next), next);
      node_.marginal.add(next);
      count_update();
      waiting.insert(waiting.end(), prior_.parents[next].begin(), prior_.parents[next].end());
    }
  }

  void drop(Candidate candidate) {
    std::erase(node_.chosen, candidate);
    node_.marginal.drop(candidate);
    count_update();
  }

  [[nodiscard]] bool may_drop(Candidate candidate) const {
    return prior_.is_forced[candidate] == 0 &&
           std::ranges::none_of(prior_.children[candidate], [&](Candidate each) { return node_.has(each); });
  }

  /// Backward elimination, until the size is allowed and no drop gains.
  void prune() {
    while (node_.chosen.size() > prior_.always.size()) {
      const std::size_t size = node_.chosen.size();
      double best = size > prior_.max_size ? -std::numeric_limits<double>::infinity()
                                           : prior_.by_size[size] - prior_.by_size[size - 1];
      Candidate worst = nobody;
      for (const Candidate candidate : node_.chosen) {
        if (!may_drop(candidate)) continue;
        if (expansion_.width(candidate) > 1) count_update();
        const double gain = node_.marginal.gain(candidate, nobody, spare_) - prior_.log_odds[candidate];
        if (!(gain > best)) continue;
        best = gain;
        worst = candidate;
      }
      if (worst == nobody || !may_go_on()) return;
      drop(worst);
    }
  }

  /// Stepwise selection. `barred` says whether the bars hold, and `shunned` is never added.
  void climb(bool barred = false, Candidate shunned = nobody) {
    // A gain within rounding could be undone by the next drop for ever.
    constexpr double least_gain = 1e-3;
    prune();
    for (std::size_t step = 0; step < pool_.size() && node_.chosen.size() < prior_.max_size && may_go_on();
         ++step) {
      const std::size_t size = node_.chosen.size();
      double best = prior_.by_size[size] - prior_.by_size[size + 1] + least_gain;
      Candidate newcomer = nobody;
      for (const Candidate candidate : pool_) {
        if (candidate == shunned || (barred && is_barred_[candidate] != 0) || node_.has(candidate) ||
            !std::ranges::all_of(prior_.parents[candidate], [&](Candidate each) { return node_.has(each); }))
          continue;
        count_update();
        const double gain = node_.marginal.gain(nobody, candidate, spare_) + prior_.log_odds[candidate];
        if (!(gain > best)) continue;
        best = gain;
        newcomer = candidate;
      }
      if (newcomer == nobody) return;
      add(newcomer);
      prune();
    }
  }

  void record(Found& found) const {
    if (node_.chosen.size() > prior_.max_size) return;
    const double mass = node_.marginal.log_mass() + prior_.log_probability(node_.chosen);
    if (std::isfinite(mass)) found.emplace(node_.chosen, mass);
  }

  /// Adds the first 1, 2, 3, 5, 9 and so on of `block` to where `anchor` stands, and prunes each.
  void try_block(const Node& anchor, const Chosen& block, Found& starts) {
    for (std::size_t others = 0; may_go_on(); others = std::max<std::size_t>(1, 2 * others)) {
      node_.chosen = anchor.chosen;
      node_.marginal = anchor.marginal;
      for (std::size_t i = 0; i <= others && i < block.size(); ++i) add(block[i]);
      prune();
      record(starts);
      if (others + 1 >= block.size()) return;
    }
  }

  /// One round. Returns the best subset that it reached while the bars held.
  Chosen explore(bool is_first) {
    const auto is_open = [&](Candidate candidate) { return is_barred_[candidate] == 0; };
    Chosen open;
    std::ranges::copy_if(core_, std::back_inserter(open), is_open);
    std::vector<Chosen> blocks = find_dependences(expansion_, prior_.always, open);
    for (const Candidate candidate : pool_) {
      if (is_open(candidate) && !std::ranges::binary_search(open, candidate)) blocks.push_back({candidate});
    }
    std::vector<Chosen> anchors{prior_.always};
    if (is_first) anchors.insert(anchors.begin(), best_first(peaks_).front());
    Found reached;
    for (const Chosen& chosen : anchors) {
      Found starts;
      Node anchor{.chosen = chosen};
      anchor.marginal.reset(expansion_, chosen);
      for (const Chosen& block : blocks) try_block(anchor, block, starts);
      std::vector<Chosen> ranked = best_first(starts);
      ranked.resize(std::min(ranked.size(), settings.climbs));
      for (const Chosen& start : ranked) {
        stand_at(start);
        finish(reached);
      }
    }
    if (expansion_.width(open) <= settings.most_eliminated_terms && may_go_on()) {
      stand_at(prior_.always);
      for (const Candidate candidate : open) add(candidate);
      finish(reached);
    }
    return reached.empty() ? Chosen() : best_first(reached).front();
  }

  void finish(Found& reached) {
    climb(true);
    if (reached.contains(node_.chosen)) return;
    record(reached);
    climb();
    record(peaks_);
  }

  /// Without each candidate of `peak` in turn: what falls with it, and what takes its place.
  void take_apart(const Chosen& peak) {
    for (const Candidate candidate : peak) {
      if (!may_go_on()) return;
      stand_at(peak);
      if (!may_drop(candidate)) continue;
      drop(candidate);
      prune();
      record(peaks_);
      climb(false, candidate);
      climb();
      record(peaks_);
    }
  }

  const Expansion& expansion_;
  const SubsetPrior& prior_;
  /// The free candidates of the core, and those with all that take part in a requirement.
  Chosen core_, pool_;
  std::vector<char> is_barred_;
  Node node_;
  Marginal spare_;
  Found peaks_;
  double work_ = 0;
};

}  // namespace

std::vector<std::vector<Candidate>> find_peaks(const Expansion& expansion, const SubsetPrior& prior,
                                               std::span<const Candidate> reference) {
  return PeakSearch(expansion, prior).run(reference);
}

}  // namespace jrjc::family
