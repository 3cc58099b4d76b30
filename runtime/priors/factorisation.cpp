#include "runtime/priors/factorisation.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "compiler/audit/findings.h"
#include "runtime/priors/screening.h"

namespace jrjc::priors {
namespace {

struct FactorisationSettings {
  /// With more observations than this, only blocks of them are scanned, spread from the first to the last.
  std::size_t most_scanned = 3000;
  std::size_t blocks = 6;
  std::size_t block_length = 32;
  /// The end of a block may own terms of what follows it.
  std::size_t longest_lag = 16;
  /// Terms evaluated for one integral over the observations: about a twentieth of a second. Where
  /// observations cannot stand for each other, a few seconds.
  double budget = 2e6;
  double extended_budget = 1e8;
  /// Whatever they cost, unless the first is normalised.
  std::size_t least_integrated = 3;
};
constexpr FactorisationSettings settings;
constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

double sum(std::span<const double> values) { return std::reduce(values.begin(), values.end()); }

/// The masses that have been integrated, which may stand for those of like observations.
class StandIns {
 public:
  /// A variable, with the observed value if that may be an atom or a code.
  using Kind = std::pair<const VariedVariable*, std::optional<double>>;

  void add(const Kind& kind, const ObservationMass& mass) {
    if (count_++ == 0) first_ = mass.log_mass;
    do_agree_ = do_agree_ && std::abs(mass.log_mass - first_) < audit::tolerance;
    masses_.try_emplace(kind, mass);
  }

  [[nodiscard]] bool do_agree() const { return do_agree_; }
  [[nodiscard]] bool are_enough() const {
    return count_ >= (std::abs(first_) < audit::tolerance ? 1 : settings.least_integrated);
  }

  [[nodiscard]] const ObservationMass* find(const Kind& kind) const {
    const auto found = masses_.find(kind);
    return do_agree_ && found != masses_.end() ? &found->second : nullptr;
  }

 private:
  std::map<Kind, ObservationMass> masses_;
  std::size_t count_ = 0;
  double first_ = 0;
  bool do_agree_ = true;
};

StandIns::Kind kind_of(const VariedVariable& variable, const Support& support, double value) {
  const bool is_special =
      (support.has_missing || !support.is_discrete) && std::ranges::count(variable.atoms, value) > 0;
  return {&variable, is_special ? std::optional(value) : std::nullopt};
}

}  // namespace

Factorisation::Factorisation(VariedLikelihood& likelihood)
    : likelihood_(likelihood),
      owners_(likelihood.terms().size(), nobody),
      terms_(likelihood.observed().size()),
      others_(likelihood.observed().begin(), likelihood.observed().end()),
      changes_(terms_.size()),
      matters_(terms_.size()),
      is_scanned_(terms_.size()),
      masses_(terms_.size()),
      is_complete_(terms_.size() <= settings.most_scanned) {
  const std::size_t count = terms_.size();
  std::vector<std::size_t> usable;
  for (std::size_t block = 0; block < (is_complete_ ? 1 : settings.blocks); ++block) {
    const std::size_t first =
        is_complete_ ? 0 : block * (count - settings.block_length) / (settings.blocks - 1);
    const std::size_t end = is_complete_ ? count : first + settings.block_length;
    for (std::size_t i = first; i < end; ++i) {
      scan(i);
      is_scanned_[i] = end == count || i + settings.longest_lag < end;
      if (is_scanned_[i]) usable.push_back(i);
    }
  }
  // A term may change only where an observation crosses a threshold.
  if (is_complete_ && std::ranges::count(owners_, nobody) > 0) {
    for (const std::size_t observation : usable) {
      for (const double share : {1.37, -1.37}) try_step(observation, share);
    }
  }
  for (std::size_t term = 0; term < owners_.size(); ++term) {
    if (owners_[term] != nobody) terms_[owners_[term]].push_back(term);
  }
  conditioned_ =
      std::ranges::count_if(usable, [&](std::size_t i) { return matters_[i] && terms_[i].empty(); });
  is_shared_ = (has_joint_terms_ || changes_layout_) && is_complete_ && is_additive();
  if (is_shared_) conditioned_ = 0;
  std::erase_if(usable, [&](std::size_t i) { return is_shared_ ? !matters_[i] : terms_[i].empty(); });
  order_described(usable);
}

void Factorisation::scan(std::size_t observation) {
  // Uneven, so that no step lands on a mirror image of the value.
  std::vector shares{0.0731, -0.0731, 1e-6, -1e-6, 1.37, -1.37, 1e4, -1e4};
  for (double share = 0.01; likelihood_.is_small() && share < 100; share *= 1.05)
    shares.insert(shares.end(), {share, -share});
  matters_[observation] =
      std::ranges::any_of(shares, [&](double share) { return try_step(observation, share); });
}

/// Moves the observation by a share of its variable's spread. Returns whether that changes any term.
bool Factorisation::try_step(std::size_t observation, double share) {
  const VariedVariable& variable = likelihood_.variable_of(observation);
  const std::span<const double> before = likelihood_.terms();
  const double step =
      variable.is_integer ? std::copysign(std::abs(share) < 1 ? 1 : 2, share) : share * variable.spread;
  const double other = likelihood_.observed()[observation] + step;
  const auto after = likelihood_.terms_with(observation, other);
  if (!after || std::ranges::equal(*after, before) || std::isnan(sum(*after))) return false;
  others_[observation] = other;
  changes_[observation] = sum(*after) - sum(before);
  changes_layout_ = changes_layout_ || after->size() != before.size();
  for (std::size_t term = 0; term < before.size() && after->size() == before.size(); ++term) {
    std::size_t& owner = owners_[term];
    if ((*after)[term] == before[term] || owner == observation) continue;
    has_joint_terms_ = has_joint_terms_ || owner != nobody;
    if (owner == nobody || owner < observation) owner = observation;
  }
  return true;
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
    const Support& support = likelihood_.variable_of(observation).support(guess);
    const double value = likelihood_.observed()[observation];
    // A zero may yet be an atom.
    return support.span.contains(value) || (value == 0 && !support.is_discrete);
  });
}

/// A survival function is a probability as it stands, and is 1 at the lower end.
std::optional<ObservationMass> Factorisation::censored_mass(std::size_t observation, const Support& support) {
  const VariedVariable& variable = likelihood_.variable_of(observation);
  const bool is_flagged = !support.column.empty();
  if (!support.has_censored || (is_flagged && support.column[observation - variable.first] == 0))
    return std::nullopt;
  const double at_start =
      factor_of(observation)(variable.spread * (support.span.lower == 0 ? 1e-200 : -1e100));
  if (!is_flagged && !(std::abs(at_start) < 1e-9)) return std::nullopt;
  return ObservationMass{.log_mass = at_start, .is_censored = true};
}

/// Returns false if that would take too long. It stops at a mass that is not finite.
bool Factorisation::find_masses(std::size_t guess, bool allows_stand_ins) {
  const double start = likelihood_.work();
  StandIns stand_ins;
  has_stand_ins_ = false;
  for (double done = 0; const std::size_t observation : described_) {
    const VariedVariable& variable = likelihood_.variable_of(observation);
    const Support& support = variable.support(guess);
    if (support.has_censored && (is_shared_ || !is_scanned_[observation])) return false;
    const StandIns::Kind kind = kind_of(variable, support, likelihood_.observed()[observation]);
    const double work = likelihood_.work() - start;
    const bool is_spent = !is_scanned_[observation] || (work > settings.budget && stand_ins.are_enough());
    const bool is_hopeless =
        work / ++done * static_cast<double>(described_.size()) > settings.extended_budget && is_spent &&
        (!allows_stand_ins || !stand_ins.do_agree());
    ObservationMass& mass = masses_[observation];
    if (const auto censored = censored_mass(observation, support)) {
      mass = *censored;
    } else if (is_spent && allows_stand_ins && stand_ins.find(kind) != nullptr) {
      mass = *stand_ins.find(kind);
      has_stand_ins_ = true;
    } else if (!is_scanned_[observation] || is_hopeless) {
      return false;
    } else {
      mass = likelihood_.integrate(observation, support, factor_of(observation));
      stand_ins.add(kind, mass);
    }
    if (!std::isfinite(mass.log_mass)) break;
  }
  return true;
}

bool Factorisation::do_suspects_agree(std::size_t guess) {
  const double typical = masses_[described_.front()].log_mass;
  return std::ranges::all_of(find_suspects(likelihood_, guess, typical), [&](const Suspect& suspect) {
    const std::size_t observation = suspect.observation;
    if (masses_[observation].is_censored || std::ranges::count(described_, observation) == 0) return true;
    if (!is_scanned_[observation]) terms_[observation] = suspect.terms;
    const Support& support = likelihood_.variable_of(observation).support(guess);
    const double log_mass = likelihood_.integrate(observation, support, factor_of(observation)).log_mass;
    return std::abs(log_mass - masses_[observation].log_mass) < audit::tolerance;
  });
}

double Factorisation::log_mass(std::size_t guess) {
  if (described_.empty() || (changes_layout_ && !is_shared_) || !are_within(guess)) return unknown;
  const auto [is_enough, is_first] = is_sample_enough_.try_emplace(guess, !is_shared_);
  if (!find_masses(guess, is_enough->second)) return unknown;
  if (is_first && has_stand_ins_ && !do_suspects_agree(guess)) {
    is_enough->second = false;
    if (!find_masses(guess, false)) return unknown;
  }
  double total = 0;
  for (std::size_t term = 0; term < owners_.size(); ++term)
    total += is_shared_ || owners_[term] == nobody ? likelihood_.terms()[term] : 0;
  for (const std::size_t observation : described_) {
    const double log_mass = masses_[observation].log_mass;
    if (!std::isfinite(log_mass)) return log_mass;
    const Support& support = likelihood_.variable_of(observation).support(guess);
    total += log_mass - likelihood_.log_omitted(observation, support, likelihood_.observed()[observation]);
  }
  const auto is_censored = [&](std::size_t observation) { return masses_[observation].is_censored; };
  return std::ranges::all_of(described_, is_censored) ? unknown : total;
}

double Factorisation::log_mass_of_one(std::size_t guess) {
  if (described_.empty() || is_shared_ || !likelihood_.loose().empty() ||
      std::ranges::count(owners_, nobody) > 0)
    return 0;
  if (!are_within(guess)) return unknown;
  const std::size_t first = described_.front();
  const Support& support = likelihood_.variable_of(first).support(guess);
  return support.has_censored ? 0 : likelihood_.integrate(first, support, factor_of(first)).log_mass;
}

Observations Factorisation::observations() const {
  Observations found;
  for (const std::size_t observation : std::set(described_.begin(), described_.end())) {
    if (masses_[observation].is_censored)
      found.censored.above.push_back({likelihood_.observed()[observation], false});
    if (masses_[observation].is_missing || masses_[observation].is_censored) continue;
    found.values.push_back({likelihood_.observed()[observation], masses_[observation].has_density});
    found.variables.insert(likelihood_.variable_of(observation).name);
  }
  return found;
}

}  // namespace jrjc::priors
