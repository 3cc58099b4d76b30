#include "compiler/rows/runs.h"

#include <algorithm>

#include "compiler/rows/grouping.h"
#include "compiler/rows/settings.h"

namespace jrjc::rows {
namespace {

/// `shared` of the `irregular` indices are alike within each bundle.
double cost_of(std::int64_t bundles, std::int64_t depth, std::size_t shared, std::size_t irregular) {
  if (bundles == 0) return 0;
  const std::int64_t vectors = (bundles + bundle_settings.vector_rows - 1) / bundle_settings.vector_rows;
  const double row = 1 + bundle_settings.index_cost * static_cast<double>(irregular - shared);
  const double bundle =
      bundle_settings.index_cost * static_cast<double>(shared) + row * static_cast<double>(depth);
  return bundle_settings.run_cost + (static_cast<double>(vectors) + bundle_settings.last_vector) * bundle;
}

}  // namespace

Runs::Runs(const Rows& rows, const std::vector<const Column*>& indices, std::span<const std::size_t> most) {
  for (const auto& group : group_rows(rows, indices, static_cast<std::size_t>(rows.count)))
    order.insert(order.end(), group.begin(), group.end());
  std::vector<bool> begins(order.size());
  begins[0] = true;
  for (std::size_t position = 0; position < indices.size(); ++position) {
    const Column* index = indices[position];
    for (const std::int64_t step : {0, 1}) {
      std::vector<bool> more = begins;
      for (std::size_t row = 1; row < order.size(); ++row) {
        const auto rise =
            static_cast<__int128>(rows.at(*index, order[row])) - rows.at(*index, order[row - 1]);
        if (rise != step) more[row] = true;
      }
      if (static_cast<std::size_t>(std::count(more.begin(), more.end(), true)) > most[position]) continue;
      begins = std::move(more);
      steps[index] = step;
      break;
    }
  }
  for (std::size_t row = 0; row < order.size(); ++row) {
    if (begins[row]) runs.push_back({.start = static_cast<std::int64_t>(row), .length = 0});
    ++runs.back().length;
  }
}

bool Runs::counts_up() const {
  return std::ranges::any_of(steps, [](const auto& step) { return step.second != 0; });
}

std::vector<Runs::Group> Runs::groups_of(const Run& run, const Rows& rows,
                                         std::span<const Column* const> indices) const {
  std::vector<Group> groups;
  Group rest =
      Group(order).subspan(static_cast<std::size_t>(run.start), static_cast<std::size_t>(run.length));
  while (!rest.empty()) {
    const auto end = std::ranges::find_if(rest, [&](std::int32_t row) {
      return std::ranges::any_of(indices, [&](const Column* index) {
        return rows.at(*index, row) != rows.at(*index, rest.front());
      });
    });
    groups.emplace_back(rest.begin(), end);
    rest = {end, rest.end()};
  }
  return groups;
}

Bundling Runs::best_bundling(const Rows& rows, std::span<const Column* const> irregular) const {
  Bundling best{irregular.first(1)};
  double least = 0;
  for (const Run& run : runs)
    least += bundle_settings.useful_share * cost_of(run.length, 1, 0, irregular.size());
  for (std::size_t shared = 1; shared <= std::min(irregular.size(), bundle_settings.most_indices); ++shared) {
    std::vector<double> costs(static_cast<std::size_t>(bundle_settings.deepest));
    for (const Run& run : runs) {
      const std::vector<Group> groups = groups_of(run, rows, irregular.first(shared));
      for (std::int64_t depth = 1; double& cost : costs) {
        std::int64_t bundles = 0;
        for (const Group group : groups) bundles += std::ssize(group) / depth;
        cost += cost_of(bundles, depth, shared, irregular.size()) +
                cost_of(run.length - bundles * depth, 1, shared, irregular.size());
        ++depth;
      }
    }
    if (const auto cost = std::ranges::min_element(costs); *cost < least) {
      least = *cost;
      best = {irregular.first(shared), 1 + (cost - costs.begin())};
    }
  }
  return best;
}

void Runs::append(std::span<const Group> bundles) {
  if (bundles.empty()) return;
  const std::size_t depth = bundles.front().size();
  // Threads share the runs.
  const std::size_t parts = (bundles.size() * depth - 1) / bundle_settings.most_rows + 1;
  const auto width = static_cast<std::size_t>(bundle_settings.vector_rows);
  const std::size_t longest = ((bundles.size() - 1) / parts / width + 1) * width;
  while (!bundles.empty()) {
    const std::span<const Group> own = bundles.first(std::min(longest, bundles.size()));
    runs.push_back({std::ssize(order), std::ssize(own), static_cast<std::int64_t>(depth)});
    for (std::size_t level = 0; level < depth; ++level) {
      for (const Group bundle : own) order.push_back(bundle[level]);
    }
    bundles = bundles.subspan(own.size());
  }
}

void Runs::bundle(const Rows& rows, const Bundling& bundling) {
  Runs old = *this;
  order.clear();
  runs.clear();
  for (const Run& run : old.runs) {
    std::vector<Group> groups = old.groups_of(run, rows, bundling.indices);
    // Later indices are sorted within each group. Neighbours start at different rows, or they would collide.
    for (std::size_t turn = 0; const Group group : groups) {
      constexpr std::size_t large_prime = 1'000'003;
      const auto first = old.order.begin() + (group.data() - old.order.data());
      std::rotate(first, first + static_cast<std::ptrdiff_t>(++turn * large_prime % group.size()),
                  first + std::ssize(group));
    }
    for (const std::size_t size : {static_cast<std::size_t>(bundling.depth), std::size_t{1}}) {
      std::vector<Group*> open;
      open.reserve(groups.size());
      for (Group& group : groups) open.push_back(&group);
      std::vector<Group> bundles;
      while (!open.empty()) {
        std::erase_if(open, [&](const Group* group) { return group->size() < size; });
        for (Group* group : open) bundles.push_back(std::exchange(*group, group->subspan(size)).first(size));
      }
      append(bundles);
    }
  }
}

bool Runs::is_alike_in_bundles(const Rows& rows, const Column& column) const {
  const auto at = [&](std::int64_t row) { return rows.at(column, order[static_cast<std::size_t>(row)]); };
  return column.width == 1 && std::ranges::all_of(runs, [&](const Run& run) {
           for (std::int64_t row = run.length; row < run.length * run.depth; ++row) {
             if (at(run.start + row) != at(run.start + row - run.length)) return false;
           }
           return true;
         });
}

}  // namespace jrjc::rows
