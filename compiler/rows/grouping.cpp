#include "compiler/rows/grouping.h"

#include <algorithm>
#include <bit>

namespace jrjc::rows {
namespace {

/// Numbers labels in the order that they are first seen. A map that allocates each entry would take longer
/// than reading the data.
class LabelNumbers {
 public:
  /// A row's group so far, and its next key.
  using Label = std::pair<std::int32_t, std::int64_t>;

  explicit LabelNumbers(std::size_t most) : slots_(std::bit_ceil(2 * most + 2)) {}

  void clear() {
    labels_.clear();
    std::ranges::fill(slots_, vacant);
  }

  [[nodiscard]] std::size_t size() const { return labels_.size(); }

  std::int32_t number_of(const Label& label) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    std::uint64_t hash =
        static_cast<std::uint64_t>(label.second) + golden_ratio * static_cast<std::uint64_t>(label.first);
    hash = (hash ^ (hash >> 32)) * golden_ratio;
    std::size_t slot = hash >> (64 - std::countr_zero(slots_.size()));
    while (slots_[slot] != vacant && labels_[static_cast<std::size_t>(slots_[slot])] != label)
      slot = (slot + 1) & (slots_.size() - 1);
    if (slots_[slot] == vacant) {
      slots_[slot] = static_cast<std::int32_t>(labels_.size());
      labels_.push_back(label);
    }
    return slots_[slot];
  }

 private:
  static constexpr std::int32_t vacant = -1;

  std::vector<Label> labels_;
  std::vector<std::int32_t> slots_;
};

}  // namespace

std::vector<Group> group_rows(const Rows& rows, const std::vector<const Column*>& keys, std::size_t most) {
  // Each key in turn splits the groups so far, so that distinct rows are given up after the first few keys.
  const auto count = static_cast<std::size_t>(rows.count);
  std::vector<std::int32_t> group_of(count);
  std::size_t groups = 1;
  LabelNumbers numbers(std::min(count, most + 1));
  for (const Column* key : keys) {
    for (std::int64_t element = 0; element < key->width; ++element) {
      numbers.clear();
      for (std::size_t row = 0; row < count; ++row) {
        group_of[row] =
            numbers.number_of({group_of[row], rows.at(*key, static_cast<std::int64_t>(row), element)});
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
