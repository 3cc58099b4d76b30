#include "runtime/diagnostics/ranks.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>

#include "runtime/diagnostics/normal.h"

namespace jrjc {
namespace {

double normal_score(double rank, std::size_t count) {
  return normal_quantile((rank - 0.375) / (static_cast<double>(count) + 0.25));
}

}  // namespace

void sort_values(std::span<double> values) { boost::sort::pdqsort_branchless(values.begin(), values.end()); }

Ranks::Ranks(std::span<const double> values) : entries_(values.size()), untied_scores_(values.size()) {
  const std::size_t count = values.size();
  for (std::size_t i = 0; i < count; ++i) entries_[i] = {values[i], i};
  boost::sort::pdqsort_branchless(
      entries_.begin(), entries_.end(),
      [](const Entry& left, const Entry& right) { return left.value < right.value; });
  for (std::size_t i = 0; i < count / 2; ++i) {
    untied_scores_[i] = normal_score(static_cast<double>(i + 1), count);
    untied_scores_[count - 1 - i] = -untied_scores_[i];
  }
}

std::vector<double> Ranks::sorted_values() const {
  std::vector<double> values(entries_.size());
  std::ranges::transform(entries_, values.begin(), &Entry::value);
  return values;
}

void Ranks::scores(std::span<double> result) const { write_scores(entries_, result); }

void Ranks::folded_scores(double centre, std::span<double> result) const {
  std::vector<Entry> folded = entries_;
  const auto middle = std::ranges::lower_bound(folded, centre, {}, &Entry::value);
  for (Entry& entry : folded) entry.value = std::abs(entry.value - centre);
  std::reverse(folded.begin(), middle);
  std::vector<Entry> merged(folded.size());
  std::ranges::merge(folded.begin(), middle, middle, folded.end(), merged.begin(), {}, &Entry::value,
                     &Entry::value);
  write_scores(merged, result);
}

void Ranks::write_scores(const std::vector<Entry>& ascending, std::span<double> result) const {
  for (std::size_t first = 0, end = 0; first < ascending.size(); first = end) {
    while (end < ascending.size() && ascending[end].value == ascending[first].value) ++end;
    const std::size_t twice_rank = first + end + 1;
    const double score = twice_rank % 2 == 0
                             ? untied_scores_[twice_rank / 2 - 1]
                             : normal_score(static_cast<double>(twice_rank) / 2, ascending.size());
    for (std::size_t i = first; i < end; ++i) result[ascending[i].position] = score;
  }
}

}  // namespace jrjc
