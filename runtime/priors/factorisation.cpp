#include "runtime/priors/factorisation.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace jrjc::priors {
namespace {

/// With more observations than this, only blocks of them are scanned, spread from the first to the last.
constexpr std::size_t most_scanned = 3000;
constexpr std::size_t blocks = 6;
constexpr std::size_t block_length = 32;
/// The end of a block may own terms of what follows it.
constexpr std::size_t longest_lag = 16;
/// Whatever they cost, unless the first is normalised.
constexpr std::size_t least_integrated = 3;
/// The budget is multiplied by this where observations cannot stand for each other.
constexpr double extension = 50;

double sum(std::span<const double> values) { return std::reduce(values.begin(), values.end()); }

const Support& support_of(const VariedVariable& variable, std::size_t guess) {
  return variable.supports[guess < variable.supports.size() ? guess : 0];
}

}  // namespace

Factorisation::Factorisation(VariedLikelihood& likelihood, double budget)
    : likelihood_(likelihood),
      budget_(budget),
      owners_(likelihood.terms().size(), nobody),
      terms_(likelihood.observed().size()),
      others_(likelihood.observed().begin(), likelihood.observed().end()),
      changes_(terms_.size()),
      matters_(terms_.size()),
      is_scanned_(terms_.size()),
      masses_(terms_.size()),
      is_complete_(terms_.size() <= most_scanned) {
  const std::size_t count = terms_.size();
  std::vector<std::size_t> usable;
  for (std::size_t block = 0; block < (is_complete_ ? 1 : blocks); ++block) {
    const std::size_t first = is_complete_ ? 0 : block * (count - block_length) / (blocks - 1);
    const std::size_t end = is_complete_ ? count : first + block_length;
    for (std::size_t i = first; i < end; ++i) {
      scan(i);
      is_scanned_[i] = end == count || i + longest_lag < end;
      if (is_scanned_[i]) usable.push_back(i);
    }
  }
  for (std::size_t term = 0; term < owners_.size(); ++term) {
    if (owners_[term] != nobody) terms_[owners_[term]].push_back(term);
  }
  conditioned_ =
      std::ranges::count_if(usable, [&](std::size_t i) { return matters_[i] && terms_[i].empty(); });
  is_shared_ = (conditioned_ > 0 || changes_layout_) && is_complete_ && is_additive();
  if (is_shared_) conditioned_ = 0;
  std::erase_if(usable, [&](std::size_t i) { return is_shared_ ? !matters_[i] : terms_[i].empty(); });
  order_described(usable);
}

void Factorisation::scan(std::size_t observation) {
  const VariedVariable& variable = likelihood_.variable_of(observation);
  const std::span<const double> before = likelihood_.terms();
  // Uneven, so that no step lands on a mirror image of the value.
  std::vector shares{0.0731, -0.0731, 1e-6, -1e-6, 1.37, -1.37, 1e4, -1e4};
  for (double share = 0.01; likelihood_.is_small() && share < 100; share *= 1.05)
    shares.insert(shares.end(), {share, -share});
  for (const double share : shares) {
    const double step =
        variable.is_integer ? std::copysign(std::abs(share) < 1 ? 1 : 2, share) : share * variable.spread;
    const double other = likelihood_.observed()[observation] + step;
    const auto after = likelihood_.terms_with(observation, other);
    if (!after || std::ranges::equal(*after, before) || std::isnan(sum(*after))) continue;
    matters_[observation] = true;
    others_[observation] = other;
    changes_[observation] = sum(*after) - sum(before);
    changes_layout_ = changes_layout_ || after->size() != before.size();
    for (std::size_t term = 0; term < before.size() && after->size() == before.size(); ++term) {
      if ((*after)[term] != before[term]) owners_[term] = observation;
    }
    return;
  }
}

bool Factorisation::is_additive() {
  const double before = sum(likelihood_.terms());
  const auto after = likelihood_.terms_at(others_);
  return after && std::abs(sum(*after) - before - sum(changes_)) < 1e-10 * (1 + std::abs(before));
}

void Factorisation::order_described(const std::vector<std::size_t>& scanned) {
  // One from each statement comes first, and then the rest at random.
  described_ = scanned;
  Random random(0, 0);
  for (std::size_t i = described_.size(); i > 1; --i)
    std::swap(described_[i - 1], described_[random.index(i)]);
  std::set<double> sites;
  for (std::size_t front = 0; std::size_t& observation : described_) {
    const std::size_t known = sites.size();
    for (const std::size_t term : terms_[observation]) sites.insert(likelihood_.sites()[term]);
    if (sites.size() > known) std::swap(observation, described_[front++]);
  }
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    if (!is_scanned_[i]) described_.push_back(i);
  }
  if (is_complete_) return;
  // A term that no scanned observation owns belongs to another, if its statement has any that are owned.
  for (std::size_t term = 0; term < owners_.size(); ++term) {
    if (sites.contains(likelihood_.sites()[term])) owners_[term] = 0;
  }
}

LogFunction Factorisation::factor_of(std::size_t observation) {
  return [this, observation, before = sum(likelihood_.terms())](double value) {
    const auto after = likelihood_.terms_with(observation, value);
    if (!after) return -infinity;
    if (is_shared_) return sum(*after) - before;
    double own = 0;
    for (const std::size_t term : terms_[observation])
      own += term < after->size() ? (*after)[term] : -infinity;
    return own;
  };
}

bool Factorisation::are_within(std::size_t guess) const {
  return std::ranges::all_of(described_, [&](std::size_t observation) {
    const Support& support = support_of(likelihood_.variable_of(observation), guess);
    const double value = likelihood_.observed()[observation];
    // A zero may yet be an atom.
    return support.span.contains(value) || (value == 0 && !support.is_discrete);
  });
}

double Factorisation::log_mass(std::size_t guess) {
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  if (described_.empty() || (changes_layout_ && !is_shared_) || !are_within(guess)) return unknown;
  double total = 0;
  for (std::size_t term = 0; term < owners_.size(); ++term)
    total += is_shared_ || owners_[term] == nobody ? likelihood_.terms()[term] : 0;
  const double start = likelihood_.work();
  std::optional<ObservationMass> common;
  bool do_agree = !is_shared_;
  // The observed values that may be atoms or codes.
  std::map<std::pair<const VariedVariable*, double>, ObservationMass> special;
  for (std::size_t done = 0; const std::size_t observation : described_) {
    const VariedVariable& variable = likelihood_.variable_of(observation);
    const std::pair key(&variable, likelihood_.observed()[observation]);
    const Support& support = support_of(variable, guess);
    const bool is_special =
        (support.has_missing || !support.is_discrete) && std::ranges::count(variable.atoms, key.second) > 0;
    const double work = likelihood_.work() - start;
    const bool is_spent =
        !is_scanned_[observation] ||
        (work > budget_ && done >= (common && std::abs(common->log_mass) < 1e-6 ? 1 : least_integrated));
    ObservationMass& mass = masses_[observation];
    if (support.has_censored && (is_shared_ || !is_scanned_[observation])) return unknown;
    if (support.has_censored && std::abs(factor_of(observation)(variable.spread * 1e-200)) < 1e-9) {
      mass = {.is_censored = true};
    } else if (is_spent && do_agree && (is_special ? special.contains(key) : common.has_value())) {
      mass = is_special ? special[key] : *common;
    } else if (!is_scanned_[observation] || work > extension * budget_) {
      return unknown;
    } else {
      mass = likelihood_.integrate(observation, support, factor_of(observation));
      ++done;
      if (!std::isfinite(mass.log_mass)) return mass.log_mass;
      if (is_special) special[key] = mass;
      if (!is_special && !common) common = mass;
      const double first = masses_[described_.front()].log_mass;
      do_agree = do_agree && std::abs(mass.log_mass - first) < 1e-6;
    }
    total += mass.log_mass;
  }
  return std::ranges::all_of(described_, [&](std::size_t i) { return masses_[i].is_censored; }) ? unknown
                                                                                                : total;
}

double Factorisation::log_mass_of_one(std::size_t guess) {
  if (described_.empty() || is_shared_ || !likelihood_.loose().empty() ||
      std::ranges::count(owners_, nobody) > 0)
    return 0;
  if (!are_within(guess)) return std::numeric_limits<double>::quiet_NaN();
  const std::size_t first = described_.front();
  const Support& support = support_of(likelihood_.variable_of(first), guess);
  return support.has_censored ? 0 : likelihood_.integrate(first, support, factor_of(first)).log_mass;
}

Observations Factorisation::observations() const {
  Observations found;
  for (const std::size_t observation : described_) {
    found.censored += masses_[observation].is_censored ? 1 : 0;
    if (masses_[observation].is_missing || masses_[observation].is_censored) continue;
    found.values.push_back({likelihood_.observed()[observation], masses_[observation].has_density});
    found.variables.insert(likelihood_.variable_of(observation).name);
  }
  return found;
}

}  // namespace jrjc::priors
