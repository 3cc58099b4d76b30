#include "runtime/spaces/symmetry.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/search/domain.h"
#include "runtime/spaces/count/entries.h"

namespace jrjc {
namespace {

using family::Block;

constexpr struct SymmetrySettings {
  /// Every subset of so many axes of one length is tried. Of more, only all together.
  std::size_t most_axes = 8;
  std::size_t points = 4;
  /// Of a random step from a start, while it is rejected.
  int most_halvings = 12;
  /// Relative to the log density: a change of the order of a sum.
  double tolerance = 1e-11;
} settings;

struct Axis {
  std::size_t parameter, number;
};

search::Symmetry symmetry_along(const std::vector<Block>& blocks, std::span<const Axis> axes,
                                std::size_t chosen, std::size_t count) {
  family::GrowingAxes labelled(blocks.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (axes.size() > settings.most_axes || (chosen >> i & 1U) != 0)
      labelled[axes[i].parameter].push_back(axes[i].number);
  }
  search::Symmetry symmetry{
      count, [blocks, labelled](std::size_t first, std::size_t second, std::span<double> point) {
        family::exchange_entries(blocks, labelled, first, second, point);
      }};
  bool may_rotate = true;
  for (std::size_t parameter = 0; const Block& block : blocks) {
    const std::vector<std::size_t>& own = labelled[parameter++];
    if (own.size() != 1 || block.kind(own[0]) != Entries::Plain) {
      may_rotate = may_rotate && own.empty();
      continue;
    }
    const family::Lines lines(block.axes, own[0]);
    for (std::size_t line = 0; line < lines.count(); ++line) {
      std::vector<std::size_t>& key = symmetry.keys.emplace_back();
      for (std::size_t entry = 0; entry < count; ++entry) key.push_back(block.offset + lines.at(line, entry));
    }
  }
  if (may_rotate) symmetry.rows = symmetry.keys;
  return symmetry;
}

/// The user's starting values may be special: a weight of one half hides that two components differ.
State jittered(Density& density, const State& start, Random& random) {
  for (int halving = 0; halving < settings.most_halvings; ++halving) {
    State state{start.point};
    for (double& value : state.point) value += std::ldexp(random.normal(), -halving);
    state.log_density = density.log_density(state.point);
    if (std::isfinite(state.log_density)) return state;
  }
  return start;
}

bool is_invariant(Density& density, std::span<const State> states,
                  const std::function<void(std::span<double>)>& move) {
  return std::ranges::all_of(states, [&](State state) {
    move(state.point);
    return std::abs(density.log_density(state.point) - state.log_density) <=
           settings.tolerance * (1 + std::abs(state.log_density));
  });
}

/// Exchanges of neighbours generate every order.
bool holds(const search::Symmetry& symmetry, Density& density, std::span<const State> states) {
  for (std::size_t entry = 1; entry < symmetry.count; ++entry) {
    if (!is_invariant(density, states,
                      [&](std::span<double> point) { symmetry.exchange(entry - 1, entry, point); }))
      return false;
  }
  return true;
}

}  // namespace

search::Symmetry find_symmetry(Evaluator& evaluator, const std::function<State(Random&)>& start) {
  const std::vector<Block> blocks = family::blocks_of(evaluator);
  std::map<std::size_t, std::vector<Axis>, std::greater<>> by_length;
  for (std::size_t parameter = 0; parameter < blocks.size(); ++parameter) {
    const Block& block = blocks[parameter];
    for (std::size_t axis = 0; axis < block.axes.size(); ++axis) {
      const Entries kind = block.kind(axis);
      if (block.size > 0 && block.entries(axis) > 1 &&
          (kind == Entries::Plain || kind == Entries::Weights || kind == Entries::Centred))
        by_length[block.entries(axis)].push_back({parameter, axis});
    }
  }
  if (by_length.empty()) return {};
  Random random(0, 0);
  std::vector<State> states(settings.points);
  for (State& state : states) state = jittered(evaluator, start(random), random);
  // Where the log density is vast, rounding would hide an asymmetry.
  if (std::ranges::all_of(states, [](const State& state) { return std::abs(state.log_density) > 1e9; }))
    return {};
  for (const auto& [count, axes] : by_length) {
    const std::size_t all = axes.size() > settings.most_axes ? 1 : (std::size_t{1} << axes.size()) - 1;
    for (std::size_t chosen = all; chosen > 0; --chosen) {
      search::Symmetry symmetry = symmetry_along(blocks, axes, chosen, count);
      if (symmetry.keys.empty() || !holds(symmetry, evaluator, states)) continue;
      if (!is_invariant(evaluator, states,
                        [&](std::span<double> point) { rotate_at_random(symmetry, random, point); }))
        symmetry.rows.clear();
      return symmetry;
    }
  }
  return {};
}

}  // namespace jrjc
