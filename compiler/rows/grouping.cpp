#include "compiler/rows/grouping.h"

#include <algorithm>

namespace jrjc::rows {

std::vector<Group> group_rows(const Rows& rows, const std::vector<const Column*>& keys, std::size_t most) {
  // Each key in turn splits the groups so far, so that distinct rows are given up after the first few keys.
  const auto count = static_cast<std::size_t>(rows.count);
  std::vector<std::int32_t> group_of(count);
  std::size_t groups = 1;
  using Label = std::pair<std::int32_t, std::int64_t>;
  const auto hash = [](const Label& label) {
    return std::hash<std::int64_t>()(label.second) * 0x9E3779B97F4A7C15 +
           static_cast<std::size_t>(label.first);
  };
  for (const Column* key : keys) {
    for (std::int64_t element = 0; element < key->width; ++element) {
      std::unordered_map<Label, std::int32_t, decltype(hash)> numbers(groups, hash);
      for (std::size_t row = 0; row < count; ++row) {
        const Label label{group_of[row], rows.at(*key, static_cast<std::int64_t>(row), element)};
        group_of[row] = numbers.try_emplace(label, static_cast<std::int32_t>(numbers.size())).first->second;
        if (numbers.size() > most) return {};
      }
      groups = numbers.size();
    }
  }

  std::vector<Group> result(groups);
  for (std::size_t row = 0; row < count; ++row)
    result[static_cast<std::size_t>(group_of[row])].push_back(static_cast<std::int32_t>(row));
  std::ranges::sort(result, [&](const Group& a, const Group& b) {
    for (const Column* key : keys) {
      const std::int64_t first = rows.at(*key, a[0]);
      const std::int64_t second = rows.at(*key, b[0]);
      if (first != second) return first < second;
    }
    return a[0] < b[0];
  });
  return result;
}

}  // namespace jrjc::rows
