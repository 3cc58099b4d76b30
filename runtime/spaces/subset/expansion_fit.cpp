#include "runtime/spaces/subset/expansion_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "jrjc/error.h"
#include "runtime/spaces/subset/determinant_power.h"
#include "support/running_moments.h"

namespace jrjc::family {
namespace {

constexpr Candidate nobody = Marginal::nobody;
/// Keeps each call short.
constexpr std::size_t candidates_per_call = 32;

constexpr struct ExpansionSettings {
  /// Each shared coordinate that moves with the candidates makes every flip dearer.
  std::size_t most_linear_terms = 32;
  /// The core takes the most promising candidates: at least the first number, and up to the second of those
  /// whose inclusion is guessed above the third. Each pair of them costs two gradients.
  std::size_t least_promising = 32, most_promising = 128;
  double promising_inclusion = 0.02;
  /// A wide core measures a candidate against this many others at once.
  std::size_t wide_batch = 48;
  /// Its secants are shortened by this factor, since their errors would hide a near dependence.
  double wide_secant = 0.25;
  /// Of a secant, before anything is known of its coordinate's scale.
  double first_step = 0.1;
  /// A secant is tried until its step spans between these numbers of conditional standard deviations.
  double shortest_secant = 0.4, longest_secant = 2.5;
  int most_secant_trials = 12;
  /// Newton's method ends once a step's squared length, in those deviations, is below the second.
  int most_newton_steps = 40;
  double converged_step = 0.05;
} settings;

/// Adds as small a multiple of `diagonal` as makes the matrix safely positive definite.
void make_positive(std::vector<double>& matrix, std::span<const double> diagonal) {
  const std::size_t size = diagonal.size();
  const auto with_ridge = [&](double ridge) {
    std::vector<double> sum = matrix;
    for (std::size_t i = 0; i < size; ++i) sum[i * (size + 1)] += ridge * diagonal[i];
    return sum;
  };
  for (int power = -26; power < 8; power += 2) {
    if (std::vector<double> trial = with_ridge(std::ldexp(0.5, power)); factorise(trial, size)) {
      matrix = with_ridge(std::ldexp(1.0, power));
      return;
    }
  }
  std::ranges::fill(matrix, 0);
  matrix = with_ridge(1);
}

void symmetrise(std::vector<double>& matrix, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t k = 0; k < i; ++k)
      matrix[i * size + k] = matrix[k * size + i] = (matrix[i * size + k] + matrix[k * size + i]) / 2;
  }
}

bool has(std::span<const Candidate> chosen, Candidate candidate) {
  return std::ranges::binary_search(chosen, candidate);
}

}  // namespace

ExpansionFit::ExpansionFit(const SubsetFamily& family, const ExpansionOrigin& origin, Core core)
    : family_(family),
      origin_(origin),
      core_(core),
      batch_(core == Core::Wide ? settings.wide_batch : 1),
      inclusion_(origin.inclusion),
      reference_(family),
      probe_(family) {
  reference_.chosen = origin.chosen;
  reference_.state.point = origin.point;
  reference_.arrange();
  for (Candidate candidate = 0; candidate < family.prior.candidates(); ++candidate) {
    expansion_.owners.insert(expansion_.owners.end(), family.width(candidate), candidate);
    expansion_.first_slots.push_back(expansion_.owners.size());
    expansion_.widest = std::max(expansion_.widest, family.width(candidate));
  }
}

/// Takes the probe to the reference member with `first` and `second` at zero, and `without` gone.
bool ExpansionFit::enter(Candidate first, Candidate second, Candidate without) {
  std::vector<Candidate>& chosen = probe_.chosen = reference_.chosen;
  std::erase(chosen, without);
  for (const Candidate candidate : {first, second}) {
    if (candidate != nobody && !has(chosen, candidate))
      chosen.insert(std::ranges::lower_bound(chosen, candidate), candidate);
  }
  return chosen.size() <= family_.largest_runnable && select_probe();
}

bool ExpansionFit::select_probe() {
  if (!probe_.select()) return false;
  probe_.copy_point(reference_);
  gradient_.resize(probe_.state.point.size());
  column_.resize(probe_.state.point.size());
  return true;
}

std::optional<ExpansionFit::Secant> ExpansionFit::secant(std::size_t position, double step) {
  std::vector<double>& point = probe_.state.point;
  const double centre = point[position];
  point[position] = centre + step;
  double sum = probe_.evaluator->log_density_gradient(point, gradient_);
  point[position] = centre - step;
  sum += probe_.evaluator->log_density_gradient(point, column_);
  point[position] = centre;
  double check = sum;
  for (std::size_t i = 0; i < point.size(); ++i) {
    const double above = gradient_[i];
    gradient_[i] = (above + column_[i]) / 2;
    check += column_[i] = (column_[i] - above) / (2 * step);
  }
  if (!std::isfinite(check)) return std::nullopt;
  return Secant{(sum + column_[position] * step * step) / 2, gradient_[position], column_[position]};
}

std::optional<ExpansionFit::Secant> ExpansionFit::tuned_secant(std::size_t position, double& step) {
  for (int trial = 1; trial <= settings.most_secant_trials; ++trial) {
    const std::optional<Secant> found = secant(position, step);
    if (!found || found->curvature <= 0) {
      step *= found ? 4 : 0.1;
      continue;
    }
    const double sds = step * std::sqrt(found->curvature);
    if ((sds > settings.shortest_secant && sds < settings.longest_secant) ||
        trial == settings.most_secant_trials)
      return core_ == Core::Wide ? secant(position, step * settings.wide_secant) : found;
    // Far out, the curvature may have grown exponentially.
    step /= trial == 1 ? std::min(sds, 100.0) : std::pow(std::min(sds, 100.0), 0.7);
  }
  return std::nullopt;
}

void ExpansionFit::round_corner(std::size_t position, double step, Secant& found) {
  // Over so short a step only a corner changes the slope: by twice the rate of a Laplace prior.
  constexpr double shortening = 1e-6;
  const std::vector<double> column = column_;
  const std::optional<Secant> close = secant(position, step * shortening);
  column_ = column;
  const double rate = close ? close->curvature * step * shortening : 0;
  const double rest = found.curvature - rate / step;
  if (!close || !(close->curvature > 2 * found.curvature && rest > 0)) return;
  found.value += rate * step / 2;
  column_[position] = found.curvature = rest + rate * rate / 2;
}

/// A coordinate that is a scale in disguise notices a candidate even at zero.
void ExpansionFit::choose_linear_terms() {
  if (!family_.vanishes_at_zero) return;
  Candidate absent = 0;
  while (has(reference_.chosen, absent)) ++absent;
  const bool compared = absent < family_.prior.candidates() && enter(absent) &&
                        std::isfinite(probe_.evaluator->log_density_gradient(probe_.state.point, gradient_));
  for (std::size_t i = 0; i < family_.shared.size() && expansion_.linear.size() < settings.most_linear_terms;
       ++i) {
    const std::size_t position = reference_.shared_at(i);
    const double change = compared ? gradient_[probe_.shared_at(i)] - reference_.state.gradient[position] : 0;
    if (family_.shared[i].is_constrained || !(std::abs(change) * origin_.scales[i] < 1e-3)) continue;
    expansion_.linear.push_back(i);
    expansion_.origins.push_back(reference_.state.point[position]);
  }
}

void ExpansionFit::measure_base() {
  Expansion& expansion = expansion_;
  State& state = reference_.state;
  state.gradient.resize(state.point.size());
  const bool entered = enter();
  if (entered) state.log_density = probe_.evaluator->log_density_gradient(state.point, state.gradient);
  choose_linear_terms();
  for (Term term = 0; term < expansion.linear.size(); ++term) base_terms_.push_back(term);
  for (const Candidate candidate : reference_.chosen) {
    for (std::size_t slot = 0; family_.vanishes_at_zero && slot < expansion.width(candidate); ++slot)
      base_terms_.push_back(expansion.term(candidate, slot));
  }
  const std::size_t base = expansion.base = expansion.core_size = base_terms_.size();
  const std::size_t terms = expansion.term(family_.prior.candidates(), 0);
  expansion.constants.resize(family_.prior.candidates());
  expansion.slopes.resize(terms);
  expansion.core_positions.assign(terms, Expansion::outside);
  expansion.core.resize(base * base);
  expansion.with_base.resize(terms * base);
  expansion.whitened.resize(terms * base);
  expansion.with_own.resize(terms * expansion.widest);
  steps_.assign(terms, settings.first_step);

  enter();
  std::vector<double> diagonal(base, 1);
  for (std::size_t i = 0; i < base; ++i) {
    const Term term = base_terms_[i];
    const std::size_t position = expansion.position(reference_, term);
    expansion.core_positions[term] = i;
    base_values_.push_back(state.point[position] - expansion.origin(term));
    if (term < expansion.linear.size()) steps_[term] = origin_.scales[expansion.linear[term]];
    if (entered && tuned_secant(position, steps_[term])) {
      for (std::size_t k = 0; k < base; ++k)
        expansion.core[i * base + k] = column_[expansion.position(reference_, base_terms_[k])];
      diagonal[i] = column_[position];
      expansion.slopes[term] = gradient_[position];
    }
    expansion.core[i * (base + 1)] = diagonal[i];
  }
  symmetrise(expansion.core, base);
  make_positive(expansion.core, diagonal);
  factorise(base_factor_ = expansion.core, base);
  for (std::size_t i = 0; i < base; ++i) {
    expansion.slopes[base_terms_[i]] +=
        std::inner_product(base_values_.begin(), base_values_.end(), &expansion.core[i * base], 0.0);
  }
  if (family_.vanishes_at_zero) calibrate_base();
}

/// Sets the constants of the reference's candidates so that the expansion is right about the modes of the
/// reference and of each member that lacks one of them.
void ExpansionFit::calibrate_base() {
  const auto residual = [&](Candidate without) -> double {
    extended_ = marginal_;
    if (without != nobody) extended_.drop(without);
    if (!enter(nobody, nobody, without)) return not_defined;
    double expected = 0;
    for (std::size_t i = 0; const Term term : extended_.terms()) {
      const double mean = extended_.means()[i++];
      probe_.state.point[expansion_.position(probe_, term)] = expansion_.origin(term) + mean;
      expected += mean * expansion_.slopes[term] / 2;
    }
    return probe_.evaluator->log_density(probe_.state.point) - expected;
  };
  marginal_.reset(expansion_, reference_.chosen);
  const double with_all = residual(nobody);
  for (const Candidate candidate : reference_.chosen) {
    const double constant = family_.prior.is_forced[candidate] != 0 ? 0 : with_all - residual(candidate);
    // Where the density cannot say, the candidate is taken to make no difference.
    expansion_.constants[candidate] =
        std::isfinite(constant) ? constant : marginal_.gain(candidate, nobody, spare_);
  }
  marginal_.reset(expansion_, reference_.chosen);
}

bool ExpansionFit::measure_at_zero(Candidate candidate) {
  Expansion& expansion = expansion_;
  const std::size_t width = expansion.width(candidate);
  const std::size_t base = expansion.base;
  if (!enter(candidate)) return false;
  const Term first = expansion.term(candidate, 0);
  std::vector<double> own(width * width);
  std::vector<double> diagonal(width);
  double value = width == 0 ? probe_.evaluator->log_density(probe_.state.point) : 0;
  for (std::size_t slot = 0; slot < width; ++slot) {
    const Term term = first + slot;
    if (candidate > 0) steps_[term] = steps_[term - family_.slots.size()];
    std::optional<Secant> found = tuned_secant(probe_.slot_at(candidate, slot), steps_[term]);
    if (!found) return false;
    if (core_ == Core::Wide)
      round_corner(probe_.slot_at(candidate, slot), steps_[term] * settings.wide_secant, *found);
    value += found->value / static_cast<double>(width);
    diagonal[slot] = found->curvature;
    expansion.slopes[term] = found->slope;
    double* whitened = expansion.whitened.data() + term * base;
    for (std::size_t i = 0; i < base; ++i) {
      const double entry = expansion.with_base[term * base + i] =
          column_[expansion.position(probe_, base_terms_[i])];
      expansion.slopes[term] += entry * base_values_[i];
      const double* row = &base_factor_[i * base];
      whitened[i] = (entry - std::inner_product(row, row + i, whitened, 0.0)) / row[i];
    }
    for (std::size_t k = 0; k < width; ++k) own[slot * width + k] = column_[probe_.slot_at(candidate, k)];
  }
  const auto add_through_base = [&](double sign) {
    for (std::size_t i = 0; i < own.size(); ++i)
      own[i] += sign * expansion.through_base(first + i / width, first + i % width);
  };
  symmetrise(own, width);
  add_through_base(-1);
  make_positive(own, diagonal);
  add_through_base(1);
  for (std::size_t slot = 0; slot < width; ++slot)
    std::copy_n(&own[slot * width], width, &expansion.with_own[(first + slot) * expansion.widest]);
  expansion.constants[candidate] = value - reference_.state.log_density;
  return std::isfinite(expansion.constants[candidate]);
}

/// Laplace's method with everything else held, for a candidate that no value makes vanish.
bool ExpansionFit::measure_at_mode(Candidate candidate) {
  Expansion& expansion = expansion_;
  const std::size_t width = expansion.width(candidate);
  double without = reference_.state.log_density;
  if (has(reference_.chosen, candidate) && enter(nobody, nobody, candidate))
    without = probe_.evaluator->log_density(probe_.state.point);
  if (!enter(candidate)) return false;
  double constant = -without;
  for (std::size_t slot = 0; slot < width; ++slot) {
    const Term term = expansion.term(candidate, slot);
    const std::size_t position = probe_.slot_at(candidate, slot);
    double& mode = probe_.state.point[position];
    double curvature = 0;
    for (int trial = 0; trial < settings.most_newton_steps; ++trial) {
      const std::optional<Secant> found = tuned_secant(position, steps_[term]);
      if (!found) return false;
      curvature = found->curvature;
      const double move = std::clamp(found->slope / curvature, -2.0, 2.0);
      mode += move;
      if (move * move * curvature < settings.converged_step) break;
    }
    expansion.with_own[term * expansion.widest + slot] = curvature;
    expansion.slopes[term] = curvature * mode;
    constant -= curvature * mode * mode / 2;
  }
  expansion.constants[candidate] = constant + probe_.evaluator->log_density(probe_.state.point);
  return std::isfinite(expansion.constants[candidate]);
}

/// Standard normal slots, and a Bayes factor of 1.
void ExpansionFit::assume_neutral(Candidate candidate) {
  Expansion& expansion = expansion_;
  for (std::size_t slot = 0; slot < expansion.width(candidate); ++slot) {
    const Term term = expansion.term(candidate, slot);
    expansion.slopes[term] = 0;
    steps_[term] = settings.first_step;
    std::fill_n(expansion.with_base.data() + term * expansion.base, expansion.base, 0);
    std::fill_n(expansion.whitened.data() + term * expansion.base, expansion.base, 0);
    for (std::size_t k = 0; k < expansion.width(candidate); ++k)
      expansion.with_own[term * expansion.widest + k] = k == slot ? 1 : 0;
  }
  expansion.constants[candidate] = -half_log_two_pi * static_cast<double>(expansion.width(candidate));
}

/// By the best odds of entering the reference, on its own or in the place of another.
void ExpansionFit::score(Candidate candidate) {
  const SubsetPrior& prior = family_.prior;
  if (prior.is_barred[candidate] != 0) return;
  const std::size_t size = std::min(reference_.chosen.size(), prior.max_size - 1);
  const double size_odds =
      std::isinf(prior.by_size[size]) ? 0 : prior.by_size[size + 1] - prior.by_size[size];
  double log_odds = 0;
  if (has(reference_.chosen, candidate)) {
    log_odds = size_odds - marginal_.gain(candidate, nobody, spare_);
  } else {
    extended_ = marginal_;
    extended_.add(candidate);
    const double gain = extended_.log_mass() - marginal_.log_mass();
    log_odds = gain + size_odds;
    for (const Candidate rival : reference_.chosen) {
      if (prior.is_forced[rival] != 0) continue;
      // A rival that is itself doubtful is no easier to replace than to do without.
      const double loss = extended_.gain(rival, nobody, spare_);
      const double doubt =
          std::max(0.0, marginal_.gain(rival, nobody, spare_) - size_odds - prior.log_odds[rival]);
      log_odds = std::fmax(log_odds, gain + loss - prior.log_odds[rival] - doubt);
    }
  }
  inclusion_[candidate] =
      std::fmax(inclusion_[candidate], 1 / (1 + std::exp(-log_odds - prior.log_odds[candidate])));
}

void ExpansionFit::choose_core() {
  if (!family_.vanishes_at_zero) return;
  for (Candidate candidate = 0; candidate < inclusion_.size(); ++candidate) {
    if (!has(reference_.chosen, candidate) && family_.prior.is_barred[candidate] == 0)
      promising_.push_back(candidate);
  }
  std::ranges::sort(promising_, {}, [&](Candidate each) { return std::pair(-inclusion_[each], each); });
  const auto worthy = std::ranges::count_if(
      promising_, [&](Candidate each) { return inclusion_[each] > settings.promising_inclusion; });
  std::size_t wanted =
      std::clamp(static_cast<std::size_t>(worthy), settings.least_promising, settings.most_promising);
  if (core_ == Core::Wide) wanted = family_.is_searched_whole ? inclusion_.size() : settings.most_promising;
  promising_.resize(std::min(promising_.size(), wanted));
  first_rows_ = {0};
  for (const Candidate candidate : promising_)
    first_rows_.push_back(first_rows_.back() + expansion_.width(candidate));
  partial_.resize(first_rows_.back() * first_rows_.back());
}

/// The entries of one promising candidate with `count` others. Returns false if the program will not have
/// them all at once.
bool ExpansionFit::measure_batch(std::size_t place, std::size_t first, std::size_t count) {
  const std::size_t width = expansion_.width(promising_[place]);
  const std::size_t size = first_rows_.back();
  if (count == 1) {
    if (!enter(promising_[place], promising_[first])) return false;
  } else {
    probe_.chosen = reference_.chosen;
    probe_.chosen.push_back(promising_[place]);
    for (std::size_t i = 0; i < count; ++i) probe_.chosen.push_back(promising_[first + i]);
    std::ranges::sort(probe_.chosen);
    if (!select_probe()) return false;
  }
  for (std::size_t slot = 0; slot < width; ++slot) {
    const Term term = expansion_.term(promising_[place], slot);
    const double step = steps_[term] * (core_ == Core::Wide ? settings.wide_secant : 1);
    if (!secant(probe_.slot_at(promising_[place], slot), step)) return false;
    const std::size_t row = first_rows_[place] + slot;
    for (std::size_t i = first; i < first + count; ++i) {
      for (std::size_t k = 0; k < expansion_.width(promising_[i]); ++k) {
        const std::size_t column = first_rows_[i] + k;
        partial_[row * size + column] = partial_[column * size + row] =
            column_[probe_.slot_at(promising_[i], k)] -
            expansion_.through_base(term, expansion_.term(promising_[i], k));
      }
    }
  }
  return true;
}

void ExpansionFit::measure_pairs(std::size_t place) {
  const std::size_t width = expansion_.width(promising_[place]);
  const Term own = expansion_.term(promising_[place], 0);
  for (std::size_t i = 0; i < width; ++i) {
    for (std::size_t k = 0; k <= i; ++k) {
      const std::size_t row = first_rows_[place] + i;
      const std::size_t column = first_rows_[place] + k;
      const std::size_t size = first_rows_.back();
      partial_[row * size + column] = partial_[column * size + row] =
          expansion_.with_own[(own + i) * expansion_.widest + k] - expansion_.through_base(own + i, own + k);
    }
  }
  for (std::size_t first = 0; first < place;) {
    const std::size_t count = std::min(batch_, place - first);
    bool measured = false;
    try {
      measured = measure_batch(place, first, count);
    } catch (const InputError&) {
      // A batch may be larger than any member that the program was written for.
      if (count == 1) throw;
    }
    if (measured || count == 1) {
      first += count;
    } else {
      batch_ = count / 2;
    }
  }
}

void ExpansionFit::complete_core() {
  Expansion& expansion = expansion_;
  std::vector<Term> terms = base_terms_;
  std::vector<double> diagonal;
  for (const Candidate candidate : promising_) {
    for (std::size_t slot = 0; slot < expansion.width(candidate); ++slot) {
      const Term term = terms.emplace_back(expansion.term(candidate, slot));
      diagonal.push_back(expansion.entry(term, term));
    }
  }
  make_positive(partial_, diagonal);
  const std::size_t base = expansion.base;
  std::vector<double> core;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    for (std::size_t k = 0; k < terms.size(); ++k) {
      core.push_back(i < base || k < base ? expansion.entry(terms[i], terms[k])
                                          : partial_[(i - base) * diagonal.size() + k - base] +
                                                expansion.through_base(terms[i], terms[k]));
    }
  }
  expansion.core = std::move(core);
  expansion.core_size = terms.size();
  for (std::size_t i = 0; i < terms.size(); ++i) expansion.core_positions[terms[i]] = i;
}

/// Each candidate keeps its odds of entering or leaving the reference.
void ExpansionFit::allow_for_determinant() {
  if (!family_.vanishes_at_zero) return;
  const double power = measure_determinant_power(family_, reference_, probe_, expansion_);
  if (power == 0) return;
  const auto entry_gain = [&](Candidate candidate) {
    return has(reference_.chosen, candidate) ? -marginal_.gain(candidate, nobody, spare_)
                                             : marginal_.gain(nobody, candidate, spare_);
  };
  std::vector<double> constants = expansion_.constants;
  for (Candidate candidate = 0; candidate < constants.size(); ++candidate)
    constants[candidate] += entry_gain(candidate);
  expansion_.determinant_power = power;
  for (Candidate candidate = 0; candidate < constants.size(); ++candidate)
    constants[candidate] -= entry_gain(candidate);
  expansion_.constants = std::move(constants);
}

void ExpansionFit::advance() {
  const std::size_t candidates = family_.prior.candidates();
  if (stage_ == Stage::Base) {
    measure_base();
    stage_ = Stage::Candidates;
  } else if (stage_ == Stage::Candidates && next_ < candidates) {
    for (const Candidate end = std::min(candidates, next_ + candidates_per_call); next_ < end; ++next_) {
      if (family_.vanishes_at_zero && has(reference_.chosen, next_)) continue;
      if (!(family_.vanishes_at_zero ? measure_at_zero(next_) : measure_at_mode(next_)))
        assume_neutral(next_);
    }
  } else if (stage_ == Stage::Candidates) {
    marginal_.reset(expansion_, reference_.chosen);
    for (Candidate candidate = 0; candidate < candidates; ++candidate) score(candidate);
    choose_core();
    next_ = 0;
    stage_ = Stage::Pairs;
  } else if (next_ < promising_.size()) {
    measure_pairs(next_++);
  } else {
    complete_core();
    allow_for_determinant();
    stage_ = Stage::Done;
  }
}

}  // namespace jrjc::family
