#include "runtime/latent/latent_block.h"

#include <algorithm>
#include <array>

#include "runtime/latent/running_sums.h"
#include "runtime/latent/sparse_cholesky.h"
#include "runtime/latent/vectors.h"
#include "runtime/model/model.h"

namespace jrjc {
namespace {

constexpr struct BlockSettings {
  /// A variable with fewer coordinates is small. A block needs one that is not, or pilot runs do as well.
  std::size_t large_size = 6;
  /// A concave block with a smaller share of the coordinates is tried last.
  double least_share = 0.3;
  /// The scales' covariance is dense.
  std::size_t most_scales = 400;
  /// Beyond these, a Hessian and its factor cost more than a trajectory of NUTS.
  std::size_t entries_per_coordinate = 100;
  double most_operations = 1e8;
  /// Concavity is tested within these distances of the origin. A scale shows only where it is far from
  /// fitting.
  std::array<double, 6> reaches{1, 2, 2, 4, 4, 8};
  /// A pattern that is read from numbers is read this near the origin, where no link function is saturated.
  double moderate_reach = 0.1;
  /// That takes a time that grows with the square of the dimension.
  std::size_t largest_read_dimension = 25'000;
  /// Rounding leaves a matrix that is nearly singular indefinite by this share of its diagonal.
  double rounding = 1e-7;
} settings;

/// Whether the log density is concave in some of its coordinates, at a few points.
class ConcavityTest {
 public:
  /// Row i of `pattern` is coordinate `order[i]`.
  ConcavityTest(SecondDerivatives& derivatives, SparsityPattern pattern, std::vector<std::size_t> order,
                std::span<const double> start, Random& random)
      : pattern_(std::move(pattern)), order_(std::move(order)), cholesky_(pattern_) {
    ColouredHessian hessian(pattern_, order_, order_.size());
    std::vector<double> point(start.begin(), start.end());
    std::vector<double> entries(pattern_.rows.size());
    const auto add = [&] {
      if (hessian.evaluate(derivatives, point, entries) && std::isfinite(dot(entries, entries)))
        hessians_.push_back(entries);
    };
    add();
    for (const double reach : settings.reaches) {
      for (double& coordinate : point) coordinate = reach * (2 * random.uniform() - 1);
      add();
    }
  }

  bool holds(const std::vector<bool>& is_latent) {
    std::vector<double> entries;
    SparseCholesky::Factor factor;
    return std::ranges::all_of(hessians_, [&](const std::vector<double>& hessian) {
      entries.clear();
      pattern_.for_each([&](std::size_t row, std::size_t column) {
        const bool counts = is_latent[order_[row]] && is_latent[order_[column]];
        const double entry = counts ? -hessian[entries.size()] : 0;
        entries.push_back(row == column ? (1 + settings.rounding) * entry + 1e-100 : entry);
      });
      return cholesky_.factorise(entries, factor);
    });
  }

 private:
  SparsityPattern pattern_;
  std::vector<std::size_t> order_;
  SparseCholesky cholesky_;
  std::vector<std::vector<double>> hessians_;
};

bool is_large(const Variable& variable) { return variable.coordinate_count >= settings.large_size; }

void mark(std::vector<bool>& is_latent, const Variable& variable, bool value) {
  std::fill_n(is_latent.begin() + static_cast<std::ptrdiff_t>(variable.coordinate_offset),
              variable.coordinate_count, value);
}

/// Takes in the variables in turn, if the log density stays concave.
std::vector<bool> concave_coordinates(std::span<const Variable> variables, ConcavityTest& test,
                                      std::size_t dimension) {
  std::vector<bool> is_latent(dimension);
  for (const Variable& variable : variables) {
    // Strong data can hide a funnel from the test, and one more scale costs little.
    if (variable.is_constrained && !is_large(variable)) continue;
    mark(is_latent, variable, true);
    if (!test.holds(is_latent)) mark(is_latent, variable, false);
  }
  return is_latent;
}

/// `variables` has the largest first, and `order` is one of elimination.
LatentBlock block_of(std::span<const Variable> variables, const std::vector<bool>& is_latent,
                     const SparsityPattern& pattern, std::span<const std::size_t> order) {
  LatentBlock block;
  for (std::size_t number = variables.size(); number-- > 0;) {
    const Variable& variable = variables[number];
    if (is_latent[variable.coordinate_offset]) continue;
    for (std::size_t i = 0; i < variable.coordinate_count; ++i)
      block.scales.push_back(variable.coordinate_offset + i);
    block.variables.resize(block.scales.size(), number);
    block.is_constrained.resize(block.scales.size(), variable.is_constrained ? 1 : 0);
    if (!is_large(variable)) block.global_count = block.scales.size();
  }
  std::ranges::copy_if(order, std::back_inserter(block.latent), [&](std::size_t i) { return is_latent[i]; });
  block.pattern = pattern.select(block.latent);
  return block;
}

}  // namespace

bool may_have_latent_block(Density& density) {
  const auto* evaluator = dynamic_cast<Evaluator*>(&density);
  if (evaluator == nullptr || second_derivatives_of(density) == nullptr) return false;
  // Derivatives see neither a step nor a wall, nor what lies beyond them.
  for (std::size_t i = 0; i < density.dimension(); ++i) {
    if (density.may_have_steps(i)) return false;
  }
  return std::ranges::any_of(evaluator->variables(), is_large);
}

std::vector<LatentBlock> find_latent_blocks(Density& density, std::span<const double> start, Random& random) {
  SecondDerivatives& plain = *second_derivatives_of(density);
  std::vector<Variable> variables = dynamic_cast<Evaluator&>(density).variables();
  std::erase_if(variables, [](const Variable& variable) { return variable.coordinate_count == 0; });
  std::ranges::stable_sort(variables, std::greater(), [](const Variable& variable) {
    return std::pair(variable.coordinate_count, !variable.is_constrained);
  });

  const std::size_t dimension = density.dimension();
  std::vector<double> point(dimension);
  Random of_point(0, 0);
  for (double& coordinate : point) coordinate = settings.moderate_reach * (2 * of_point.uniform() - 1);
  const bool reads_numbers = dimension <= settings.largest_read_dimension;
  const Shears shears = reads_numbers ? find_running_sums(plain, variables, point) : Shears();
  ShearedDerivatives derivatives(plain, shears);
  const std::size_t most_entries = settings.entries_per_coordinate * dimension;
  auto pattern = shears.steps.empty() ? plain.hessian_pattern(start, most_entries) : std::nullopt;
  const bool may_be_too_dense = dimension * (dimension + 1) / 2 > most_entries;
  if (!pattern && reads_numbers && (may_be_too_dense || !shears.steps.empty())) {
    pattern = derivatives.hessian_pattern(point, most_entries);
  } else {
    point.assign(start.begin(), start.end());
  }
  if (!pattern) return {};
  const std::vector<std::size_t> order = fill_reducing_order(*pattern);
  SparsityPattern ordered = pattern->select(order);
  if (cholesky_operations(ordered) > settings.most_operations) return {};
  ConcavityTest test(derivatives, std::move(ordered), order, point, random);

  std::vector<LatentBlock> blocks;
  const auto add = [&](const std::vector<bool>& is_latent, bool is_concave) {
    LatentBlock block = block_of(variables, is_latent, *pattern, order);
    block.is_concave = is_concave;
    std::ranges::copy_if(shears.steps, std::back_inserter(block.shears.steps),
                         [&](const Shears::Step& step) { return is_latent[step.to]; });
    if (std::ranges::count(blocks, block.scales, &LatentBlock::scales) == 0)
      blocks.push_back(std::move(block));
  };
  add(concave_coordinates(variables, test, dimension), true);
  if (blocks[0].global_count < blocks[0].scales.size()) {
    // The density is concave in a horseshoe's effects and in its log scales, but only the first are Gaussian.
    std::vector<Variable> reversed(variables.rbegin(), variables.rend());
    std::ranges::stable_sort(reversed, std::greater(), &Variable::coordinate_count);
    add(concave_coordinates(reversed, test, dimension), true);
    // With heavy tails, or as factors of each other, they may still be about Gaussian where the mass is.
    std::vector<bool> is_latent(dimension);
    for (const Variable& variable : variables) mark(is_latent, variable, is_large(variable));
    add(is_latent, false);
    if (static_cast<double>(blocks[0].latent.size()) < settings.least_share * static_cast<double>(dimension))
      std::ranges::rotate(blocks, blocks.end() - 1);
  }
  std::erase_if(blocks, [](const LatentBlock& block) {
    return block.scales.size() > settings.most_scales || block.latent.size() < settings.large_size;
  });
  return blocks;
}

Shears LatentBlock::latent_shears() const {
  std::vector<std::size_t> ranks(dimension());
  for (std::size_t rank = 0; rank < latent.size(); ++rank) ranks[latent[rank]] = rank;
  Shears result = shears;
  for (Shears::Step& step : result.steps) step = {ranks[step.to], ranks[step.from], step.factor};
  return result;
}

void LatentBlock::transfer(Archive& archive) {
  archive(scales, global_count, variables, is_constrained, latent, shears.steps, pattern.starts, pattern.rows,
          is_concave);
  if (!archive.loading()) return;
  std::vector<std::size_t> all = scales;
  all.insert(all.end(), latent.begin(), latent.end());
  archive.require(!latent.empty() && global_count <= scales.size() && variables.size() == scales.size() &&
                  is_constrained.size() == scales.size() && pattern.starts.size() == latent.size() + 1);
  std::ranges::sort(all);
  archive.require(all == first_indices(all.size()) && std::ranges::is_sorted(pattern.starts) &&
                  pattern.starts.front() == 0 && pattern.starts.back() == std::ssize(pattern.rows));
  for (const Shears::Step& step : shears.steps) {
    archive.require(step.to != step.from && std::max(step.to, step.from) < dimension() &&
                    std::ranges::count(scales, step.to) + std::ranges::count(scales, step.from) == 0);
  }
  pattern.for_each([&](std::size_t row, std::size_t column) { archive.require(row <= column); });
  const SparsityPattern canonical = pattern.select(first_indices(latent.size()));
  archive.require(canonical.starts == pattern.starts && canonical.rows == pattern.rows);
}

}  // namespace jrjc
