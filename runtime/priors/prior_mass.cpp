#include "runtime/priors/prior_mass.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "jrjc/error.h"
#include "runtime/diagnostics/summary.h"
#include "runtime/evidence/combine.h"
#include "runtime/evidence/integrate.h"
#include "runtime/kernels/start.h"
#include "runtime/priors/gaussian_integral.h"
#include "runtime/priors/quadrature.h"
#include "support/threads.h"

namespace jrjc::priors {
namespace {

struct MassSettings {
  /// Small beside the error of an evidence, so that little is added to it.
  double target_mcse = 0.004;
  KernelSettings kernel{.target_accept = 0.95, .max_depth = 7};
  /// Fine enough for a spike that is a hundredth as wide as its distance from the highest one.
  Panels fine_panels{.width = 1e-6, .ratio = 1.05, .reach = 1e12};
  Panels coarse_panels{.width = 1e-2, .ratio = 2, .reach = 1e4};
  /// Of a prior whose coordinates are dependent, those along which it is tried for a finite integral.
  std::size_t tried_coordinates = 32;
  /// A smooth prior on a plane needs a tenth of these.
  double plane_evaluations = 1e7;
};
const MassSettings settings;

/// A prior along lines through one point, relative to its value there.
class Sections {
 public:
  Sections(Evaluator& prior, State base) : prior_(prior), base_(std::move(base)), point_(base_.point) {
    for (const Variable& variable : prior.variables())
      is_constrained_.insert(is_constrained_.end(), variable.coordinate_count, variable.is_constrained);
  }

  double along(std::size_t coordinate, double value) {
    point_[coordinate] = value;
    const double change = prior_.log_density(point_) - base_.log_density;
    point_[coordinate] = base_.point[coordinate];
    return change;
  }

  /// Whether the changes along the coordinates add up, at random points near and far.
  bool are_independent(std::size_t trials, Random& random) {
    constexpr std::array scales{1.0, 0.1, 3.0, 30.0};
    std::vector<double> moved(point_.size());
    for (std::size_t trial = 0; trial < trials && point_.size() > 1; ++trial) {
      double sum = 0;
      double size = 1 + std::abs(base_.log_density);
      for (std::size_t i = 0; i < point_.size(); ++i) {
        const double scale = std::min(scales.at(trial % scales.size()), is_constrained_[i] ? 3 : infinity);
        moved[i] = base_.point[i] + scale * random.normal();
        const double change = along(i, moved[i]);
        sum += change;
        size += std::abs(change);
      }
      const double joint = prior_.log_density(moved) - base_.log_density;
      if (joint != sum && !(std::isfinite(joint + sum) && std::abs(joint - sum) <= 1e-9 * size)) return false;
    }
    return true;
  }

  double log_integral_along(std::size_t coordinate, const Panels& panels) {
    const LogFunction section = [&](double value) { return along(coordinate, value); };
    const double integral = integrate_line(section, base_.point[coordinate], panels);
    // A constrained value overflows further out, which would hide a tail that does not fall.
    const bool is_level =
        is_constrained_[coordinate] && std::max(section(-300), section(300)) > integral - 12;
    return is_level ? infinity : integral;
  }

  /// Coordinates with the same section are integrated once.
  double log_product() {
    std::map<std::array<double, 4>, double> known;
    double total = base_.log_density;
    for (std::size_t i = 0; i < point_.size(); ++i) {
      const double reference = along(i, 0.31);
      std::array key{-2.3, -0.17, 1.1, 4.7};
      for (double& value : key) value = std::round((along(i, value) - reference) * 1e7);
      if (!std::ranges::all_of(key, [](double value) { return std::isfinite(value); }) ||
          key == decltype(key){}) {
        total += log_integral_along(i, settings.fine_panels);
        continue;
      }
      if (!known.contains(key)) known[key] = log_integral_along(i, settings.fine_panels) - reference;
      total += known[key] + reference;
    }
    return total;
  }

  /// Over a plane, as an integral of integrals.
  double log_double_integral() {
    double left = settings.plane_evaluations;
    const auto inner = [&](double first) {
      const auto section = [&](double second) {
        --left;
        return prior_.log_density(std::array{first, second});
      };
      return left < 0 ? -infinity : integrate_line(section, base_.point[1], settings.coarse_panels);
    };
    bool has_failed = false;
    const auto outer = [&](double first) {
      const double value = inner(first);
      has_failed = has_failed || value == infinity;
      return value;
    };
    const double integral = integrate_line(outer, base_.point[0], settings.coarse_panels);
    // The inner scans end not far beyond, and would lose a ridge that goes on.
    constexpr double far = 3e5;
    const bool goes_on = std::max(inner(-far), inner(far)) + std::log(far) > integral - 11;
    return has_failed || goes_on || left < 0 ? infinity : integral;
  }

  /// Along a coordinate, or along all of one parameter's at once, as a prior on differences is.
  bool is_improper() {
    const std::size_t stride = point_.size() / settings.tried_coordinates + 1;
    return std::ranges::any_of(prior_.variables(), [&](const Variable& variable) {
      for (std::size_t i = 0; i < variable.coordinate_count; i += stride) {
        if (log_integral_along(variable.coordinate_offset + i, settings.coarse_panels) == infinity)
          return true;
      }
      std::vector<double> moved = base_.point;
      for (std::size_t i = 0; i < variable.coordinate_count; ++i)
        moved[variable.coordinate_offset + i] += 1e3;
      return variable.coordinate_count > 1 && std::abs(prior_.log_density(moved) - base_.log_density) < 1e-7;
    });
  }

 private:
  /// The panels start from the highest point that a scan, and then a climb, finds.
  static double integrate_line(const LogFunction& section, double start, Panels panels) {
    double top = -infinity;
    const auto improves = [&](double value) {
      const double height = section(value);
      if (!(height > top)) return false;
      top = height;
      panels.centre = value;
      return true;
    };
    improves(start);
    improves(0);
    for (double value = 1e-3; value < 1e6; value *= panels.ratio) {
      improves(value);
      improves(-value);
    }
    for (int power = 2; power < 40; ++power) {
      const double step = std::ldexp(1 + std::abs(panels.centre), -power);
      if (!improves(panels.centre + step)) improves(panels.centre - step);
    }
    return log_integral(section, {}, panels);
  }

  Evaluator& prior_;
  State base_;
  std::vector<double> point_;
  std::vector<bool> is_constrained_;
};

}  // namespace

audit::Measurement measure_mass(const Subject& subject, const Model& prior, bool has_restrictions,
                                std::uint64_t stream) {
  const std::unique_ptr<Evaluator> evaluator = subject.open(prior);
  const std::size_t dimension = std::max<std::size_t>(evaluator->dimension(), 1);
  Random random(0, 0);
  Sections sections(*evaluator, find_start(*evaluator, random, false));
  // A restriction may couple the coordinates in a small region only.
  if (sections.are_independent(4 + (has_restrictions ? 20000 : 200) / dimension, random)) {
    const double log_mass = sections.log_product();
    if (std::isfinite(log_mass)) return {log_mass};
    if (log_mass == infinity) return {.failure = "is infinite"};
  }
  if (sections.is_improper()) return {.failure = "is infinite"};
  if (const double log_mass = has_restrictions ? infinity : log_gaussian_mass(*evaluator);
      std::isfinite(log_mass))
    return {log_mass};
  if (dimension == 2) {
    const double log_mass = sections.log_double_integral();
    if (std::isfinite(log_mass)) return {log_mass};
  }
  const Integral integral =
      integrate([&] { return subject.open(prior); }, {.kernel = settings.kernel,
                                                      .seed = subject.options.compilation.seed,
                                                      .stream = stream,
                                                      .threads = subject.options.threads,
                                                      .interrupt = subject.options.compilation.interrupt,
                                                      .target_mcse = settings.target_mcse,
                                                      .budget = 5});
  if (!integral.doubt.empty()) return {.failure = "could not be measured: the estimate " + integral.doubt};
  return {integral.log_value.value, integral.log_value.mcse};
}

audit::Measurement measure_share(const Subject& subject, const Model& prior, const Model& checks,
                                 std::uint64_t stream) {
  constexpr std::size_t chains = 4;
  constexpr int warm_up_steps = 500;
  constexpr std::size_t batch = 1000;
  constexpr std::size_t most_batches = 16;
  constexpr double least_share = 0.02;
  struct Chain {
    std::unique_ptr<Evaluator> prior, checks;
    std::unique_ptr<Kernel> kernel;
    Random random;
    State state;
    std::vector<double> passes;
    double divergences = 0;
  };
  std::vector<Chain> all;
  for (std::size_t i = 0; i < chains; ++i) {
    // The substreams below these are those of `integrate`.
    Chain& chain = all.emplace_back(subject.open(prior), subject.open(checks), nullptr,
                                    Random(subject.options.compilation.seed, stream, 100 + i));
    chain.kernel = make_kernel(*chain.prior, settings.kernel);
    chain.state = find_start(*chain.prior, chain.random, true);
    for (int step = 0; step < warm_up_steps; ++step)
      chain.kernel->warm_up(chain.state, chain.random, static_cast<double>(step) / warm_up_steps);
    chain.kernel->end_warm_up();
  }
  for (std::size_t batches = 1;; ++batches) {
    in_parallel(chains, subject.options.threads, [&](std::size_t i) {
      Chain& chain = all[i];
      for (std::size_t step = 0; step < batch; ++step) {
        chain.divergences += chain.kernel->step(chain.state, chain.random).divergent ? 1 : 0;
        chain.passes.push_back(std::isfinite(chain.checks->log_density(chain.state.point)) ? 1 : 0);
      }
    });
    const std::atomic<bool>* interrupt = subject.options.compilation.interrupt;
    if (interrupt != nullptr && interrupt->load()) throw Interrupted();
    const auto draws = static_cast<double>(chains * batch * batches);
    std::vector<std::span<const double>> passes;
    double passed = 0;
    double divergences = 0;
    for (const Chain& chain : all) {
      passes.emplace_back(chain.passes);
      passed += std::reduce(chain.passes.begin(), chain.passes.end());
      divergences += chain.divergences;
    }
    const double share = passed / draws;
    if (share < least_share || divergences > tolerated_divergences * draws)
      return {.failure = "is not a share of draws"};
    // With no failure at all, the error is that of one.
    const double error =
        passed == draws ? 1 / draws : std::sqrt((1 - share) / share / std::min(ess_mean(passes), draws));
    if (error <= settings.target_mcse || batches == most_batches) return {std::log(share), error};
  }
}

bool ever_rejects(Evaluator& checks, Evaluator* rest) {
  // A prior may have its mass at any magnitude. Simplexes and the like round to their edges far sooner.
  constexpr std::array free_scales{0.5, 2.0, 30.0, 300.0, 1e4, 1e7};
  constexpr std::array bounded_scales{0.5, 1.0, 2.0, 3.0, 5.0, 8.0};
  constexpr std::array other_scales{0.5, 0.5, 1.0, 2.0, 2.0, 3.0};
  constexpr int trials = 1000;
  Random random(0, 0);
  std::vector<double> point(checks.dimension());
  for (int trial = 0; trial < trials; ++trial) {
    for (const Variable& variable : checks.variables()) {
      const bool is_plain =
          std::ranges::count(std::array{"real", "vector", "row_vector", "matrix"}, variable.type) > 0;
      const auto& scales = !variable.is_constrained ? free_scales : is_plain ? bounded_scales : other_scales;
      const double scale = scales.at(random.index(scales.size()));
      // Elements that move together take their sum to its extremes.
      const double shared = is_plain && trial % 2 == 0 ? scale * random.normal() : 0;
      for (double& coordinate :
           std::span(point).subspan(variable.coordinate_offset, variable.coordinate_count))
        coordinate = shared + (shared == 0 ? scale : scales.front()) * random.normal();
    }
    if (!std::isfinite(checks.log_density(point)) &&
        (rest == nullptr || std::isfinite(rest->log_density(point))))
      return true;
  }
  return false;
}

}  // namespace jrjc::priors
