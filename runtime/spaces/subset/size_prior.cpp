// Sums over the allowed subsets, as polynomials whose coefficient of degree k is the total odds of those with
// k free candidates. Groups that require nothing of each other multiply.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <map>

#include "runtime/spaces/subset/subset_prior.h"
#include "support/categorical.h"

namespace jrjc::family {
namespace {

/// Products of coefficients that may be spent on one sum: about a second.
constexpr double work_budget = 5e7;
/// Of the candidates in one group that others require. Each is a level of recursion.
constexpr std::size_t most_required = 1000;
constexpr double log_zero = -std::numeric_limits<double>::infinity();

/// The logs of the coefficients.
using Polynomial = std::vector<double>;
using Candidates = std::vector<Candidate>;

void accumulate(double& sum, double term) {
  if (term != log_zero) sum = sum == log_zero ? term : log_sum_exp(std::array{sum, term});
}

/// Candidates that are tied by requirements, or else unrelated ones with the same odds.
struct Factor {
  Candidates candidates;
  bool is_related = false;
  Polynomial sum;
};

class SubsetSum {
 public:
  SubsetSum(const SubsetPrior& prior, std::size_t degree)
      : prior_(prior), degree_(degree), is_chosen_(prior.candidates()) {}

  [[nodiscard]] bool gave_up() const { return work_ > work_budget; }

  std::vector<Factor> factors() {
    std::vector<Factor> found;
    Candidates unrelated;
    std::vector<char> seen(prior_.candidates());
    for (Candidate candidate = 0; candidate < prior_.candidates(); ++candidate) {
      if (seen[candidate] != 0 || !prior_.is_free(candidate)) continue;
      const Candidates group = group_of(candidate, seen);
      if (group.size() == 1) {
        unrelated.push_back(candidate);
      } else {
        found.push_back({group, true, of_group(group)});
      }
    }
    std::ranges::move(alike(unrelated), std::back_inserter(found));
    return found;
  }

  Polynomial product(std::span<const Factor> factors) {
    Polynomial result{0};
    for (const Factor& factor : factors) result = multiply(result, factor.sum);
    return result;
  }

  /// Adds to `sums` for the candidates of `factors`, and returns the weighted sum over all their subsets.
  /// Each factor gets the weights that the others leave it, as in reverse-mode differentiation of the
  /// product.
  double share_out(std::span<const Factor> factors, Polynomial weights, CandidateSums& sums) {
    std::vector<Polynomial> before{{0}};
    for (std::size_t i = 1; i < factors.size(); ++i)
      before.push_back(multiply(before.back(), factors[i - 1].sum));
    for (std::size_t i = factors.size(); i-- > 0 && !gave_up();) {
      const Polynomial own = correlate(weights, before[i], factors[i].sum.size());
      factors[i].is_related ? share_in_group(factors[i], own, sums) : share_evenly(factors[i], own, sums);
      weights = correlate(weights, factors[i].sum, before[i].size());
    }
    return weights.empty() ? log_zero : weights[0];
  }

 private:
  /// With the required candidates that are chosen, their log odds, and those of the rest that could enter.
  using Visit = std::function<void(const Candidates& chosen, double log_odds, const Candidates& admitted)>;

  Polynomial multiply(const Polynomial& left, const Polynomial& right) {
    work_ += static_cast<double>(left.size() * right.size());
    if (gave_up()) return {0};
    Polynomial result(std::min(left.size() + right.size() - 1, degree_ + 1), log_zero);
    for (std::size_t i = 0; i < left.size(); ++i) {
      for (std::size_t k = 0; k < right.size() && i + k < result.size(); ++k)
        accumulate(result[i + k], left[i] + right[k]);
    }
    return result;
  }

  /// The first `size` weights that are left once the subsets of `others` are summed out.
  static Polynomial correlate(const Polynomial& weights, const Polynomial& others, std::size_t size) {
    Polynomial result(size, log_zero);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t k = 0; k < others.size() && i + k < weights.size(); ++k)
        accumulate(result[i], others[k] + weights[i + k]);
    }
    return result;
  }

  [[nodiscard]] std::vector<Factor> alike(const Candidates& candidates) const {
    std::map<double, Candidates> by_odds;
    for (const Candidate candidate : candidates) by_odds[prior_.log_odds[candidate]].push_back(candidate);
    std::vector<Factor> found;
    for (auto& [log_odds, members] : by_odds) {
      const std::size_t count = members.size();
      Polynomial binomial{0};
      for (std::size_t k = 1; k <= std::min(count, degree_); ++k) {
        binomial.push_back(binomial.back() + log_odds +
                           std::log(static_cast<double>(count + 1 - k) / static_cast<double>(k)));
      }
      found.push_back({std::move(members), false, std::move(binomial)});
    }
    return found;
  }

  /// Each comes after those that it requires.
  Candidates group_of(Candidate first, std::vector<char>& seen) const {
    Candidates group{first};
    seen[first] = 1;
    for (std::size_t i = 0; i < group.size(); ++i) {
      for (const auto* relatives : {&prior_.parents[group[i]], &prior_.children[group[i]]}) {
        for (const Candidate relative : *relatives) {
          if (seen[relative] == 0 && prior_.is_free(relative)) group.push_back(relative);
          seen[relative] = 1;
        }
      }
    }
    std::map<Candidate, std::size_t> waiting;
    Candidates ordered;
    for (const Candidate candidate : group) {
      if ((waiting[candidate] = prior_.parents[candidate].size()) == 0) ordered.push_back(candidate);
    }
    for (std::size_t i = 0; i < ordered.size(); ++i) {
      for (const Candidate child : prior_.children[ordered[i]]) {
        if (prior_.is_free(child) && --waiting[child] == 0) ordered.push_back(child);
      }
    }
    return ordered;
  }

  [[nodiscard]] bool is_leaf(Candidate candidate) const { return prior_.children[candidate].empty(); }

  [[nodiscard]] bool may_enter(Candidate candidate) const {
    return is_chosen_[candidate] == 0 &&
           std::ranges::all_of(prior_.parents[candidate],
                               [&](Candidate parent) { return is_chosen_[parent] != 0; });
  }

  /// Visits each allowed subset of the group's required candidates. Given one, the leaves are unrelated.
  void for_each_choice(const Candidates& group, const Visit& visit) {
    Candidates required;
    std::ranges::remove_copy_if(group, std::back_inserter(required),
                                [&](Candidate each) { return is_leaf(each); });
    const auto roots = std::ranges::count_if(required, [&](Candidate each) { return may_enter(each); });
    const double least_choices =
        std::exp2(std::min(static_cast<double>(roots), static_cast<double>(degree_)));
    if (required.size() > most_required || least_choices * static_cast<double>(group.size()) > work_budget)
      work_ = 2 * work_budget;
    Candidates chosen;
    const std::function<void(std::size_t, double)> extend = [&](std::size_t next, double log_odds) {
      work_ += static_cast<double>(group.size());
      if (gave_up()) return;
      Candidates admitted;
      std::ranges::copy_if(group, std::back_inserter(admitted),
                           [&](Candidate each) { return may_enter(each); });
      visit(chosen, log_odds, admitted);
      for (; next < required.size() && chosen.size() < degree_; ++next) {
        const Candidate candidate = required[next];
        if (!may_enter(candidate)) continue;
        is_chosen_[chosen.emplace_back(candidate)] = 1;
        extend(next + 1, log_odds + prior_.log_odds[candidate]);
        is_chosen_[candidate] = 0;
        chosen.pop_back();
      }
    };
    extend(0, 0);
  }

  [[nodiscard]] std::vector<Factor> leaves_among(Candidates admitted) const {
    std::erase_if(admitted, [&](Candidate each) { return !is_leaf(each); });
    return alike(admitted);
  }

  Polynomial of_group(const Candidates& group) {
    Polynomial sum(std::min(group.size(), degree_) + 1, log_zero);
    for_each_choice(group, [&](const Candidates& chosen, double log_odds, const Candidates& admitted) {
      const Polynomial rest = product(leaves_among(admitted));
      for (std::size_t k = 0; k < rest.size() && chosen.size() + k < sum.size(); ++k)
        accumulate(sum[chosen.size() + k], log_odds + rest[k]);
    });
    return sum;
  }

  static void share_evenly(const Factor& factor, const Polynomial& weights, CandidateSums& sums) {
    const auto count = static_cast<double>(factor.candidates.size());
    double having = log_zero;
    double lacking = log_zero;
    for (std::size_t k = 0; k < weights.size(); ++k) {
      const double share = static_cast<double>(k) / count;
      accumulate(having, factor.sum[k] + weights[k] + std::log(share));
      accumulate(lacking, factor.sum[k] + weights[k] + std::log1p(-share));
    }
    for (const Candidate candidate : factor.candidates) {
      accumulate(sums.having[candidate], having);
      accumulate(sums.admitting[candidate], lacking);
    }
  }

  void share_in_group(const Factor& group, const Polynomial& weights, CandidateSums& sums) {
    for_each_choice(group.candidates,
                    [&](const Candidates& chosen, double log_odds, const Candidates& admitted) {
                      Polynomial left(weights.begin() + std::ssize(chosen), weights.end());
                      for (double& weight : left) weight += log_odds;
                      const double total = share_out(leaves_among(admitted), std::move(left), sums);
                      for (const Candidate candidate : chosen) accumulate(sums.having[candidate], total);
                      for (const Candidate candidate : admitted) {
                        if (!is_leaf(candidate)) accumulate(sums.admitting[candidate], total);
                      }
                    });
  }

  const SubsetPrior& prior_;
  std::size_t degree_;
  std::vector<char> is_chosen_;
  double work_ = 0;
};

}  // namespace

std::optional<std::vector<double>> sum_by_size(const SubsetPrior& prior, std::size_t most) {
  SubsetSum sum(prior, most);
  Polynomial total = sum.product(sum.factors());
  return sum.gave_up() ? std::nullopt : std::optional(std::move(total));
}

std::optional<CandidateSums> sum_by_candidate(const SubsetPrior& prior,
                                              const std::vector<double>& log_weights) {
  const std::vector<Factor> factors = SubsetSum(prior, log_weights.size() - 1).factors();
  SubsetSum sum(prior, log_weights.size() - 1);
  CandidateSums sums{Polynomial(prior.candidates(), log_zero), Polynomial(prior.candidates(), log_zero)};
  sum.share_out(factors, log_weights, sums);
  return sum.gave_up() ? std::nullopt : std::optional(std::move(sums));
}

}  // namespace jrjc::family
