#include "runtime/model/trace_pattern.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace jrjc {
namespace {

constexpr struct TraceSettings {
  /// A gigabyte of them.
  std::size_t most_unions = std::size_t{1} << 26;
  /// A set of up to this size is listed once. Otherwise every row would walk through the long computation of
  /// whatever all rows share, such as a function of the scales.
  std::size_t largest_listed = 8;
} settings;

/// Sets 1 to `dimension` hold one coordinate each, and later ones are unions of two earlier ones.
class SetGraph {
 public:
  SetGraph(std::vector<double> unions, std::size_t dimension)
      : unions_(std::move(unions)),
        lists_(static_cast<std::size_t>(unions_[0]) + 1),
        seen_(lists_.size(), -1) {
    members_.resize(dimension);
    std::iota(members_.begin(), members_.end(), 0);
    for (std::size_t set = 1; set < lists_.size(); ++set)
      lists_[set] = set <= dimension ? List{static_cast<std::uint32_t>(set - 1), 1} : list_union(set);
  }

  /// Appends the members of `set`, some of them more than once. `visit` differs at each call.
  void collect(std::size_t set, std::int32_t visit, std::vector<std::int32_t>& found) {
    for (pending_ = {set}; !pending_.empty();) {
      const std::size_t next = pending_.back();
      pending_.pop_back();
      if (std::exchange(seen_[next], visit) == visit) continue;
      if (lists_[next].size == unlisted) {
        pending_.insert(pending_.end(), {part(next, 0), part(next, 1)});
      } else {
        std::ranges::copy(members(lists_[next]), std::back_inserter(found));
      }
    }
  }

 private:
  static constexpr std::uint32_t unlisted = ~std::uint32_t{0};
  struct List {
    std::uint32_t start = 0, size = 0;
  };

  [[nodiscard]] std::size_t part(std::size_t set, std::size_t which) const {
    return static_cast<std::size_t>(unions_[2 * set + which]);
  }
  [[nodiscard]] std::span<const std::int32_t> members(List list) const {
    return std::span(members_).subspan(list.start, list.size);
  }

  List list_union(std::size_t set) {
    const List first = lists_[part(set, 0)];
    const List second = lists_[part(set, 1)];
    if (first.size == unlisted || second.size == unlisted) return {0, unlisted};
    merged_.clear();
    std::ranges::set_union(members(first), members(second), std::back_inserter(merged_));
    if (merged_.size() == first.size) return first;
    if (merged_.size() == second.size) return second;
    if (merged_.size() > settings.largest_listed) return {0, unlisted};
    members_.insert(members_.end(), merged_.begin(), merged_.end());
    return {static_cast<std::uint32_t>(members_.size() - merged_.size()),
            static_cast<std::uint32_t>(merged_.size())};
  }

  std::vector<double> unions_;
  std::vector<List> lists_;
  std::vector<std::int32_t> members_, merged_, seen_;
  std::vector<std::size_t> pending_;
};

}  // namespace

std::optional<SparsityPattern> trace_pattern(Machine& machine, Machine::Routine& trace,
                                             std::span<const double> point, std::size_t most_entries) {
  const std::size_t dimension = point.size();
  std::vector<double> unions;
  std::vector<double> sets;
  std::vector<double> gradient(dimension);
  std::vector<double> singletons(dimension);
  std::iota(singletons.begin(), singletons.end(), 1);
  const auto run = [&](std::size_t room) {
    unions.assign(2 * room + 2, 0);
    unions[0] = static_cast<double>(dimension);
    unions[1] = static_cast<double>(room);
    sets.assign(dimension, 0);
    return machine.run(trace, {unions.data(), sets.data(), gradient.data(), point.data(), singletons.data()});
  };
  // The first run only counts.
  if (!run(dimension + 1) || unions[0] > static_cast<double>(settings.most_unions) ||
      !run(static_cast<std::size_t>(unions[0])))
    return std::nullopt;

  SetGraph graph(std::move(unions), dimension);
  std::vector<std::vector<std::int32_t>> earlier(dimension);
  std::vector<std::int32_t> found;
  std::vector<std::int32_t> last_row(dimension, -1);
  std::size_t entries = 0;
  for (std::int32_t row = 0; const double set : sets) {
    found.clear();
    graph.collect(static_cast<std::size_t>(set), row, found);
    for (const std::int32_t column : found) {
      if (std::exchange(last_row[static_cast<std::size_t>(column)], row) == row) continue;
      earlier[static_cast<std::size_t>(std::max(row, column))].push_back(std::min(row, column));
      // Most entries are found from both sides.
      if (++entries / 2 > most_entries) return std::nullopt;
    }
    ++row;
  }
  SparsityPattern pattern = SparsityPattern::from_lists(std::move(earlier));
  if (pattern.rows.size() > most_entries) return std::nullopt;
  return pattern;
}

}  // namespace jrjc
