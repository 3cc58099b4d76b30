#include "runtime/priors/written_likelihood.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "compiler/audit/findings.h"
#include "jrjc/error.h"
#include "runtime/kernels/start.h"
#include "runtime/priors/factorisation.h"
#include "runtime/priors/findings.h"
#include "runtime/priors/gaussian_integral.h"
#include "runtime/priors/row_sums.h"

namespace jrjc::priors {
namespace {

struct ReadingSettings {
  /// The points are the last steps of a short warm-up, this many apart. They need only be near enough to the
  /// posterior for each density to have its mass near its observation.
  int points = 3;
  int steps_apart = 10;
  int steps = 80;
  int max_depth = 5;
  /// Terms evaluated for one sum over the rows of a table: a few seconds.
  double budget_of_rows = 1e8;
  /// With more observations, one is enough to rule a guess out.
  std::size_t many = 500;
  /// A larger log integral has grown until the terms overflowed.
  double overflowed = 1e12;
  /// Of the loose terms, those whose roles are searched.
  std::size_t most_searched = 12;
};
constexpr ReadingSettings settings;

/// At one point: the log integral of the pointwise terms, and the totals of the loose ones.
struct Sample {
  double log_mass = 0;
  std::vector<double> loose;

  [[nodiscard]] double with(const std::vector<bool>& has_loose) const {
    double total = log_mass;
    for (std::size_t i = 0; i < loose.size(); ++i) total += has_loose[i] ? loose[i] : 0;
    return total;
  }
};

/// Reads a likelihood with one choice of the observed variables.
class Reader {
 public:
  Reader(VariedLikelihood& likelihood, std::span<const std::vector<double>> points, std::vector<bool> roles,
         bool keeps_roles)
      : likelihood_(likelihood), points_(points), roles_(std::move(roles)), keeps_roles_(keeps_roles) {}

  /// With `wants_all`, it goes on after a reading that is normalised.
  Readings read(bool wants_all) {
    if (read_point_process()) return std::move(result_);
    likelihood_.move_to(points_.front());
    Factorisation factors(likelihood_);
    std::size_t guesses = 0;
    for (const VariedVariable& variable : likelihood_.variables())
      guesses = std::max(guesses, variable.supports.size());
    for (std::size_t guess = 0; guess < guesses && !factors.is_mostly_conditional(); ++guess) {
      likelihood_.move_to(points_.front());
      if (likelihood_.observed().size() > settings.many &&
          !(std::abs(factors.log_mass_of_one(guess)) < audit::tolerance)) {
        const std::vector<Sample> one = sample([&] { return factors.log_mass_of_one(guess); });
        if (one.empty()) continue;
        if (std::abs(one.front().log_mass - one.back().log_mass) > 100 * audit::tolerance) {
          note_wrong("one observation", one.front().log_mass, one.back().log_mass);
          continue;
        }
      }
      const std::vector<Sample> samples = sample([&] { return factors.log_mass(guess); });
      if (samples.empty()) continue;
      const auto has_loose = constant_choice(samples);
      const double log_mass = samples[0].with(has_loose.value_or(roles_));
      if (has_loose) {
        result_.found.push_back({factors.observations(), is_zero(log_mass) ? 0 : log_mass, *has_loose});
        if (is_zero(log_mass) && !wants_all && *has_loose == roles_) break;
      } else {
        note_wrong("the observations", log_mass, samples.back().with(roles_));
      }
    }
    if (result_.found.empty())
      read_whole([&] { return log_sum_by_rows(likelihood_, settings.budget_of_rows); }, false);
    if (result_.found.empty() && std::ranges::none_of(likelihood_.variables(), &VariedVariable::is_integer))
      read_whole([&] { return log_gaussian_mass(likelihood_); }, true);
    // A truncated support may need every loose term, where the whole line does without.
    std::ranges::stable_sort(result_.found, {}, [&](const Reading& each) {
      return std::inner_product(roles_.begin(), roles_.end(), each.has_loose.begin(), 0, std::plus(),
                                std::not_equal_to());
    });
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_zero(double log_mass) const {
    return std::abs(log_mass) < audit::tolerance * static_cast<double>(1 + likelihood_.observed().size());
  }

  void note_wrong(std::string_view over, double first, double last) {
    if (std::exchange(result_.is_wrong, true)) return;
    result_.failure =
        fmt::format("its integral over {} is {} at one point of the posterior and {} at another", over,
                    factor_text(first), factor_text(last));
  }

  /// Empty unless it is finite at every point.
  std::vector<Sample> sample(const std::function<double()>& log_mass) {
    std::vector<Sample> samples;
    for (const std::vector<double>& point : points_) {
      likelihood_.move_to(point);
      samples.push_back({log_mass(), {likelihood_.loose().begin(), likelihood_.loose().end()}});
      if (samples.back().log_mass > settings.overflowed) samples.back().log_mass = infinity;
      if (samples.back().log_mass == infinity && result_.failure.empty())
        result_.failure = "its integral over the observations is infinite";
      if (!std::isfinite(samples.back().log_mass)) return {};
    }
    return samples;
  }

  /// The roles nearest to those given that `fit`.
  std::optional<std::vector<bool>> choose_loose(
      const std::function<bool(const std::vector<bool>&)>& fit) const {
    const std::size_t searched = keeps_roles_ ? 0 : std::min(roles_.size(), settings.most_searched);
    std::vector<unsigned> flips(std::size_t{1} << searched);
    std::iota(flips.begin(), flips.end(), 0);
    std::ranges::stable_sort(flips, {}, [](unsigned each) { return std::popcount(each); });
    for (const unsigned flip : flips) {
      std::vector<bool> choice = roles_;
      for (std::size_t i = 0; i < searched; ++i) choice[i] = choice[i] != ((flip >> i & 1U) != 0);
      if (fit(choice)) return choice;
    }
    return std::nullopt;
  }

  /// With an integral over all the observations at once.
  void read_whole(const std::function<double()>& integral, bool have_density) {
    const std::vector<Sample> samples = sample(integral);
    const auto has_loose = samples.empty() ? std::nullopt : constant_choice(samples);
    if (!has_loose) return;
    const double log_mass = samples.front().with(*has_loose);
    result_.found.push_back({all_observations(have_density), is_zero(log_mass) ? 0 : log_mass, *has_loose});
  }

  [[nodiscard]] Observations all_observations(bool have_density) const {
    Observations all;
    for (const VariedVariable& variable : likelihood_.variables()) all.variables.insert(variable.name);
    for (const double value : likelihood_.observed()) all.values.push_back({value, have_density});
    return all;
  }

  /// The roles with which the integral is the same at every point.
  [[nodiscard]] std::optional<std::vector<bool>> constant_choice(std::span<const Sample> samples) const {
    return choose_loose([&](const std::vector<bool>& choice) {
      return std::ranges::all_of(
          samples, [&](const Sample& each) { return is_zero(each.with(choice) - samples[0].with(choice)); });
    });
  }

  /// A Poisson process: the log intensity at each point, less the intensity's integral in loose terms.
  bool read_point_process() {
    const std::span<const double> observed = likelihood_.observed();
    if (roles_.empty() || likelihood_.variables().size() != 1 || observed.empty()) return false;
    const auto log_intensity = [&](double value) {
      const auto terms = likelihood_.terms_at(std::vector(observed.size(), value));
      return terms ? std::reduce(terms->begin(), terms->end()) / static_cast<double>(observed.size())
                   : -infinity;
    };
    const std::span<const VariedVariable> variables = likelihood_.variables();
    for (const Support& window : variables[0].supports) {
      const double length = window.span.upper - window.span.lower;
      const auto is_within = [&](double value) { return window.span.contains(value); };
      if (window.is_discrete || !std::isfinite(length) || !std::ranges::all_of(observed, is_within)) continue;
      const std::vector<Sample> samples = sample([&] {
        const Panels panels{
            .centre = window.span.lower + length / 2, .width = length / 256, .ratio = 1.1, .reach = 2048};
        return std::exp(log_integral(log_intensity, window.span, panels));
      });
      const auto has_loose = choose_loose([&](const std::vector<bool>& choice) {
        return std::ranges::all_of(
            samples, [&](const Sample& each) { return std::abs(each.with(choice)) < 1e-4 * each.log_mass; });
      });
      if (samples.empty() || !has_loose) continue;
      result_.found.push_back({all_observations(true), 0, *has_loose});
      return true;
    }
    result_ = {};
    return false;
  }

  VariedLikelihood& likelihood_;
  std::span<const std::vector<double>> points_;
  std::vector<bool> roles_;
  bool keeps_roles_;
  Readings result_;
};

}  // namespace

WrittenLikelihood::Points WrittenLikelihood::posterior_points() const {
  const std::unique_ptr<Evaluator> whole = subject_.open(*subject_.model.compiled);
  KernelSettings brief = subject_.model.kernel;
  brief.max_depth = std::min(brief.max_depth, settings.max_depth);
  const std::unique_ptr<Kernel> kernel = make_sweeping_kernel(*whole, brief);
  Random random(0, 0);
  State state = find_start(*whole, random, needs(brief).gradient);
  Points points;
  for (int left = settings.steps - 1; left >= 0; --left) {
    kernel->warm_up(state, random, 1 - (left + 1.0) / settings.steps);
    if (left >= settings.points * settings.steps_apart || left % settings.steps_apart != 0) continue;
    // A chain that is stuck would make any integral look constant.
    const bool is_stuck = !points.empty() && points.back() == state.point;
    points.push_back(is_stuck ? find_start(*whole, random, false).point : state.point);
  }
  return points;
}

std::vector<std::vector<double>> WrittenLikelihood::columns_beside(const Names& variables) const {
  Expressions inputs;
  for (const auto* terms : {&plan_.integrated, &plan_.loose}) {
    for (const Term* term : *terms) std::ranges::copy(term->with_steering(), std::back_inserter(inputs));
  }
  const Dependencies& dependencies = subject_.density.dependencies;
  std::vector<std::vector<double>> columns;
  for (const std::string_view name : dependencies.reach(inputs).variables) {
    if (dependencies.is_input(name) && !variables.contains(name)) columns.push_back(subject_.values(name));
  }
  return columns;
}

Readings WrittenLikelihood::read(const Names& variables, bool holds_statistics, const Points& points,
                                 bool keeps_roles) {
  const DensityTerms& density = subject_.density;
  std::vector<bool> roles;
  roles.reserve(plan_.loose.size());
  for (const Term* term : plan_.loose) roles.push_back(term->role == TermRole::Likelihood);
  try {
    std::shared_ptr<const Model>& model = models_[{variables, holds_statistics}];
    if (!model)
      model = compile_varied(subject_, *audit::varied_program(density, plan_, variables, holds_statistics));
    VariedLikelihood likelihood(subject_, *model, variables, points.front(), columns_beside(variables));
    return Reader(likelihood, points, roles, keeps_roles)
        .read(std::ranges::count(density.terms, TermRole::Constant, &Term::role) > 0);
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    return {.failure = fmt::format("it could not be checked ({})", message.substr(0, message.find('\n')))};
  }
}

Readings WrittenLikelihood::read(bool keeps_roles) {
  std::vector<Names> choices{plan_.variables};
  if (plan_.variables.empty()) {
    choices.clear();
    for (const std::string_view name : subject_.density.candidates) choices.push_back({name});
  }
  const Points points = posterior_points();
  Readings all;
  std::size_t readable = 0;
  for (const Names& variables : choices) {
    Readings own = read(variables, false, points, keeps_roles);
    if (own.found.empty() && plan_.has_statistics) own = read(variables, true, points, keeps_roles);
    readable += own.found.empty() ? 0 : 1;
    all.found.insert(all.found.end(), own.found.begin(), own.found.end());
    if (all.failure.empty() || (own.is_wrong && !all.is_wrong)) all.failure = own.failure;
    all.is_wrong = all.is_wrong || own.is_wrong;
  }
  if (all.found.empty() && !plan_.derived.empty()) {
    Readings derived = read(plan_.derived, false, points, keeps_roles);
    if (!derived.found.empty()) return derived;
  }
  // In `y - x ~ normal(mu, 1)`, either could be the observation.
  if (readable > 1) return {.failure = "the program does not show which of its data are observed"};
  if (all.failure.empty()) all.failure = "it could not be integrated one observation at a time";
  return all;
}

}  // namespace jrjc::priors
