#include "runtime/spaces/subset/subset_divisors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace jrjc::family {
namespace {

/// Each size up to this is audited. Beyond it ever fewer are, and the log mass must be linear between them.
constexpr std::size_t every_size_up_to = 1024;
/// The members on which a product over candidates is tried.
constexpr int random_members = 32;

using Chosen = std::vector<Candidate>;

class SubsetDivisors {
 public:
  SubsetDivisors(const JsonNode& manifest, SubsetFamily& family)
      : manifest_(manifest), family_(family), prior_(family.prior), subset_(family) {}

  void run(std::span<const Candidate> order, Space& space) {
    std::vector<Member> members = of_each_size(order);
    std::function<std::vector<Member>()> more = [&] { return of_each_candidate(order); };
    // Members with equally many groups differ in the size that the program sees.
    if (prior_.is_grouped) std::ranges::move(std::exchange(more, {})(), std::back_inserter(members));
    const Audit audit = audit_members(family_, std::move(members), space, more);
    if (std::ranges::all_of(audit.divisors, &std::vector<Divisor>::empty)) return;
    for (const std::vector<Divisor>& own : audit.divisors) masses_.push_back(log_product(own));
    by_candidate_.assign(prior_.candidates(), {0, 0});
    for (std::size_t i = sizes_; i < singles_; ++i) {
      for (const Candidate candidate : chosen_[i]) {
        if (prior_.is_forced[candidate] == 0)
          by_candidate_[candidate] = {masses_[i].value - masses_[0].value, masses_[i].mcse};
      }
    }
    find_sizes();
    for (std::size_t i = sizes_; i < chosen_.size(); ++i) require_product(i);
    subtract(by_size_, prior_.by_size, space.record.size_divisor_errors);
    subtract(by_candidate_, prior_.log_odds, space.record.candidate_divisor_errors);
    const std::size_t shown = std::min<std::size_t>(sizes_ - 1, 2);
    for (Divisor divisor : audit.divisors[shown]) {
      divisor.reason +=
          fmt::format(" (this is for {}; each member has its own)", subset_name(prior_, chosen_[shown]));
      space.record.divisors.push_back(std::move(divisor));
    }
  }

 private:
  bool is_accepted(Chosen chosen) {
    std::ranges::sort(chosen);
    subset_.chosen = std::move(chosen);
    return subset_.select();
  }

  void add(Chosen chosen, std::vector<Member>& members) {
    std::ranges::sort(chosen);
    family_.write_member(chosen, members.emplace_back());
    chosen_.push_back(std::move(chosen));
  }

  std::vector<Member> of_each_size(std::span<const Candidate> order) {
    const auto first = [&](std::size_t size) {
      return Chosen(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(size));
    };
    std::vector<Member> members;
    std::size_t next = prior_.always.size();
    for (const std::size_t checked : checked_sizes(next, prior_.max_size)) {
      // A program that accepts a size accepts those just below it.
      const bool accepts = is_accepted(first(checked));
      for (; next <= checked; ++next) {
        const bool is_audited = next <= every_size_up_to || next == checked;
        if (is_audited && (accepts || is_accepted(first(next)))) add(first(next), members);
      }
    }
    sizes_ = singles_ = chosen_.size();
    return members;
  }

  std::vector<Member> of_each_candidate(std::span<const Candidate> order) {
    std::vector<Member> members;
    Chosen free(order.begin() + std::ssize(prior_.always), order.end());
    const auto try_first = [&](std::span<const Candidate> some) {
      Chosen chosen = prior_.always;
      chosen.insert(chosen.end(), some.begin(), some.end());
      if (is_accepted(chosen)) add(std::move(chosen), members);
    };
    for (const Candidate& candidate : free) try_first({&candidate, 1});
    singles_ = chosen_.size();
    Random random(0, 0);
    const std::size_t room = chosen_[sizes_ - 1].size() - prior_.always.size();
    for (int trial = 0; trial < random_members && room > 0; ++trial) {
      const std::size_t count = 1 + random.index(std::min<std::size_t>(room, random_members));
      for (std::size_t i = 0; i < count; ++i) std::swap(free[i], free[i + random.index(free.size() - i)]);
      try_first(std::span(free).first(count));
    }
    return members;
  }

  /// The member's log mass without its candidates' own.
  [[nodiscard]] Estimate remainder(std::size_t member) const {
    Estimate rest = masses_[member];
    for (const Candidate candidate : chosen_[member]) {
      rest = {rest.value - by_candidate_[candidate].value,
              std::hypot(rest.mcse, by_candidate_[candidate].mcse)};
    }
    return rest;
  }

  static bool agree(const Estimate& a, const Estimate& b) {
    return std::abs(a.value - b.value) <= 1e-5 * (1 + std::abs(a.value)) + 5 * std::hypot(a.mcse, b.mcse);
  }

  void find_sizes() {
    by_size_.assign(prior_.max_size + 1, {0, 0});
    for (std::size_t i = 0; i < sizes_; ++i) {
      const std::size_t size = chosen_[i].size();
      const std::size_t last = i == 0 ? size : chosen_[i - 1].size();
      by_size_[size] = remainder(i);
      if (size <= every_size_up_to || size <= last + 1) continue;
      const double slope = by_size_[last].value - by_size_[last - 1].value;
      const Estimate found = by_size_[size];
      for (std::size_t next = last + 1; next <= size; ++next)
        by_size_[next] = {by_size_[next - 1].value + slope, found.mcse};
      if (agree(by_size_[size], found)) continue;
      manifest_.refuse(fmt::format(
          R"(the mass of the prior is found only up to the size {0}; set "max_size" to at most {0})",
          every_size_up_to));
    }
  }

  void require_product(std::size_t member) const {
    if (agree(remainder(member), by_size_[chosen_[member].size()])) return;
    manifest_.refuse(
        fmt::format("the mass of the prior of {} is no product of a factor for its size and one for each "
                    "candidate, so it cannot "
                    "be divided out. Normalise the prior in the program, or list the models",
                    subset_name(prior_, chosen_[member])));
  }

  static void subtract(std::span<const Estimate> logs, std::span<double> from, std::vector<double>& errors) {
    for (std::size_t i = 0; i < std::min(logs.size(), from.size()); ++i) {
      from[i] -= logs[i].value;
      errors.push_back(logs[i].mcse);
    }
    while (!errors.empty() && errors.back() == 0) errors.pop_back();
  }

  const JsonNode& manifest_;
  SubsetFamily& family_;
  SubsetPrior& prior_;
  Subset subset_;
  /// The members that are audited: one of each size up to `sizes_`, then those with one free candidate up to
  /// `singles_`, then random ones.
  std::vector<Chosen> chosen_;
  std::size_t sizes_ = 0;
  std::size_t singles_ = 0;
  std::vector<Estimate> masses_, by_size_, by_candidate_;
};

}  // namespace

void divide_out(const JsonNode& manifest, std::span<const Candidate> order, SubsetFamily& family,
                Space& space) {
  SubsetDivisors(manifest, family).run(order, space);
}

}  // namespace jrjc::family
