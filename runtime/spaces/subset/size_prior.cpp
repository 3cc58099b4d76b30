// The prior of a subset's size. The allowed subsets are summed as polynomials whose coefficient of degree k
// is the total odds of those with k free candidates. Groups that require nothing of each other multiply.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <optional>

#include "runtime/spaces/subset/subset_prior.h"
#include "support/categorical.h"

namespace jrjc::family {
namespace {

/// Each subset of a group's required candidates is visited.
constexpr std::size_t most_required = 16;
/// Products of coefficients that may be spent on one prior: about a second.
constexpr std::size_t work_budget = 50'000'000;
constexpr double log_zero = -std::numeric_limits<double>::infinity();

/// The logs of the coefficients.
using Polynomial = std::vector<double>;

class SubsetSum {
 public:
  SubsetSum(const SubsetPrior& prior, std::size_t degree) : prior_(prior), degree_(degree) {}

  /// Nothing if it is too much work.
  std::optional<Polynomial> total() {
    Polynomial product{0};
    std::vector<Candidate> unrelated;
    std::vector<char> seen = prior_.is_forced;
    for (Candidate candidate = 0; candidate < prior_.candidates(); ++candidate) {
      if (seen[candidate] != 0) continue;
      const std::vector<Candidate> group = group_of(candidate, seen);
      if (group.size() == 1) {
        unrelated.push_back(candidate);
      } else {
        product = multiply(product, of_group(group));
      }
    }
    product = multiply(product, of_unrelated(unrelated));
    return work_ > work_budget ? std::nullopt : std::optional(product);
  }

 private:
  static void accumulate(double& sum, double term) { sum = log_sum_exp(std::array{sum, term}); }

  Polynomial multiply(const Polynomial& left, const Polynomial& right) {
    work_ += left.size() * right.size();
    if (work_ > work_budget) return {0};
    Polynomial product(std::min(left.size() + right.size() - 1, degree_ + 1), log_zero);
    for (std::size_t i = 0; i < left.size(); ++i) {
      for (std::size_t k = 0; k < right.size() && i + k < product.size(); ++k)
        accumulate(product[i + k], left[i] + right[k]);
    }
    return product;
  }

  Polynomial of_unrelated(const std::vector<Candidate>& candidates) {
    std::map<double, std::size_t> alike;
    for (const Candidate candidate : candidates) ++alike[prior_.log_odds[candidate]];
    Polynomial product{0};
    for (const auto& [log_odds, count] : alike) {
      Polynomial binomial{0};
      for (std::size_t k = 1; k <= std::min(count, degree_); ++k) {
        binomial.push_back(binomial.back() + log_odds +
                           std::log(static_cast<double>(count + 1 - k) / static_cast<double>(k)));
      }
      product = multiply(product, binomial);
    }
    return product;
  }

  std::vector<Candidate> group_of(Candidate first, std::vector<char>& seen) const {
    std::vector<Candidate> group{first};
    seen[first] = 1;
    for (std::size_t i = 0; i < group.size(); ++i) {
      for (const auto* relatives : {&prior_.parents[group[i]], &prior_.children[group[i]]}) {
        for (const Candidate relative : *relatives) {
          if (seen[relative] == 0) group.push_back(relative);
          seen[relative] = 1;
        }
      }
    }
    return group;
  }

  /// Given which of the required candidates are in, the others that may enter are unrelated.
  Polynomial of_group(const std::vector<Candidate>& group) {
    std::vector<Candidate> required;
    std::vector<Candidate> leaves;
    for (const Candidate candidate : group)
      (prior_.children[candidate].empty() ? leaves : required).push_back(candidate);
    work_ += required.size() > most_required ? work_budget + 1 : group.size() << required.size();
    Polynomial sum(std::min(group.size(), degree_) + 1, log_zero);
    for (std::size_t mask = 0; work_ <= work_budget && mask >> required.size() == 0; ++mask) {
      std::vector<Candidate> chosen;
      double log_odds = 0;
      for (std::size_t i = 0; i < required.size(); ++i) {
        if ((mask >> i & 1U) != 0) log_odds += prior_.log_odds[chosen.emplace_back(required[i])];
      }
      const auto may_enter = [&](Candidate candidate) {
        return std::ranges::all_of(prior_.parents[candidate],
                                   [&](Candidate parent) { return std::ranges::count(chosen, parent) > 0; });
      };
      if (!std::ranges::all_of(chosen, may_enter)) continue;
      std::vector<Candidate> open;
      std::ranges::copy_if(leaves, std::back_inserter(open), may_enter);
      const Polynomial rest = of_unrelated(open);
      for (std::size_t k = 0; k < rest.size() && chosen.size() + k < sum.size(); ++k)
        accumulate(sum[chosen.size() + k], log_odds + rest[k]);
    }
    return sum;
  }

  const SubsetPrior& prior_;
  std::size_t degree_;
  std::size_t work_ = 0;
};

}  // namespace

void normalise(SubsetPrior& prior, std::size_t largest_probable_size) {
  const std::size_t forced = prior.always.size();
  std::optional<Polynomial> masses = SubsetSum(prior, largest_probable_size - forced).total();
  if (!masses) return;
  for (std::size_t k = 0; k < masses->size(); ++k) (*masses)[k] += prior.by_size[forced + k];
  const double log_total = log_sum_exp(*masses);
  for (double& term : prior.by_size) term -= log_total;
  prior.size_probabilities.assign(forced, 0);
  for (const double mass : *masses) prior.size_probabilities.push_back(std::exp(mass - log_total));
}

}  // namespace jrjc::family
