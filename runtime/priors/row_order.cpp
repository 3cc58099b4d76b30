#include "runtime/priors/row_order.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "support/digest.h"

namespace jrjc::priors {
namespace {

using Values = std::vector<double>;

/// Rarer coincidences are ignored. Two binary responses need a million rows to get below it, and two
/// five-point scales about forty.
constexpr double negligible_chance = 1e-3;

/// Whether another sample from the same distribution might well have the same tally.
bool may_agree_by_chance(const Sequence& sequence) {
  const std::vector<Observation> distinct = tally(sequence.values);
  if (distinct.size() < 2) return false;
  const auto size = static_cast<double>(sequence.values.size());
  // Ranks, and the levels of a balanced design, always do.
  const auto is_uneven = [](const Observation& a, const Observation& b) {
    return b.value != a.value + 1 || b.weight != a.weight;
  };
  if (std::ranges::adjacent_find(distinct, is_uneven) == distinct.end()) return true;
  // The multinomial probability, where values seen once tell the share of those never seen (Good 1953).
  const auto singles = static_cast<double>(std::ranges::count(distinct, 1.0, &Observation::weight));
  double log_chance = std::lgamma(size + 1) + size * std::log1p(-singles / (size + 1));
  for (const Observation& each : distinct)
    log_chance += each.weight * std::log(each.weight / size) - std::lgamma(each.weight + 1);
  const bool are_whole =
      std::ranges::all_of(sequence.values, [](double each) { return each == std::floor(each); });
  return log_chance > std::log(negligible_chance) && (are_whole || singles < size);
}

/// The sequences with each value's rank among the distinct ones in its place, which relabelling keeps.
std::vector<Sequence> ranked(std::vector<Sequence> sequences) {
  Values all;
  for (const Sequence& sequence : sequences)
    all.insert(all.end(), sequence.values.begin(), sequence.values.end());
  const std::vector<Observation> distinct = tally(all);
  for (Sequence& sequence : sequences) {
    for (double& value : sequence.values)
      value = static_cast<double>(std::ranges::upper_bound(distinct, value, {}, &Observation::value) -
                                  distinct.begin());
  }
  return sequences;
}

Values by_columns(const Values& table, std::size_t rows) {
  const std::size_t columns = table.size() / rows;
  Values result;
  for (std::size_t column = 0; column < columns; ++column) {
    for (std::size_t i = column; i < table.size(); i += columns) result.push_back(table[i]);
  }
  return result;
}

Values without_repeats(Values values) {
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

bool contains(const Values& whole, const Values& part) {
  return std::search(whole.begin(), whole.end(), std::default_searcher(part.begin(), part.end())) !=
         whole.end();
}

/// One model's observations, and the data beside them.
struct Side {
  const Subject& subject;
  const Observations& observations;
  std::vector<Sequence> sequences = ranked(observations.sequences);

  [[nodiscard]] Values joined() const {
    Values all;
    for (const Sequence& sequence : sequences)
      all.insert(all.end(), sequence.values.begin(), sequence.values.end());
    return all;
  }

  /// The columns of the other data that have so many rows.
  [[nodiscard]] std::vector<Values> columns(std::size_t rows) const {
    std::vector<Values> found;
    for (const auto& [name, shape] : *subject.model.shapes) {
      if (shape.empty() || std::cmp_not_equal(shape.front(), rows) || observations.variables.contains(name))
        continue;
      const Values table = by_columns(subject.values(name), rows);
      if (std::ranges::any_of(table, [](double value) { return std::isnan(value); })) continue;
      for (std::size_t first = 0; first < table.size(); first += rows) {
        const std::span column = std::span(table).subspan(first, rows);
        found.emplace_back(column.begin(), column.end());
      }
    }
    return found;
  }
};

std::vector<std::pair<double, double>> sorted_rows(const Values& response, const Values& column) {
  std::vector<std::pair<double, double>> rows;
  for (std::size_t i = 0; i < response.size(); ++i) rows.emplace_back(column[i], response[i]);
  std::ranges::sort(rows);
  return rows;
}

/// Whether a column of the data was reordered along with the response.
bool is_permuted_alike(const Side& side, const Values& response, const Side& other) {
  const std::vector<Values> columns = side.columns(response.size());
  const std::vector<Values> others = other.columns(response.size());
  for (const Sequence& sequence : other.sequences) {
    if (sequence.values.size() != response.size()) continue;
    std::set<std::vector<std::pair<double, double>>> tables;
    for (const Values& column : others) {
      if (std::ranges::count(columns, column) == 0) tables.insert(sorted_rows(sequence.values, column));
    }
    // Two responses that only change places are no reordering.
    const auto matches = [&](const Values& column) {
      return tables.contains(sorted_rows(response, column)) &&
             ranked({{column}}).front().values != ranked({sequence}).front().values;
    };
    if (std::ranges::any_of(columns, matches)) return true;
  }
  return false;
}

bool is_accounted_for(const Side& side, const Side& other) {
  const Values all = other.joined();
  // A mixture meets each value once for each component.
  const bool has_repeats = side.joined().size() != all.size();
  for (std::size_t i = 0; i < side.sequences.size(); ++i) {
    const auto& [values, rows] = side.sequences[i];
    if (!may_agree_by_chance(side.observations.sequences[i]) || contains(all, values) ||
        (rows > 0 && contains(all, by_columns(values, rows))) ||
        (has_repeats && without_repeats(all) == without_repeats(values))) {
      continue;
    }
    if (!is_permuted_alike(side, values, other)) return false;
  }
  return true;
}

}  // namespace

bool are_same_rows(const Subject& first, const Observations& of_first, const Subject& second,
                   const Observations& of_second) {
  if (of_first.sequences == of_second.sequences || (of_first.are_named && of_second.are_named)) return true;
  const Side one{first, of_first};
  const Side other{second, of_second};
  return is_accounted_for(one, other) || is_accounted_for(other, one);
}

std::string order_digest(const Observations& observations) {
  std::string text;
  for (const Sequence& sequence : observations.sequences) {
    if (may_agree_by_chance(sequence))
      text += fmt::format("{};", fmt::join(ranked({sequence}).front().values, " "));
  }
  return text.empty() || observations.are_named ? "" : sha256(text);
}

}  // namespace jrjc::priors
