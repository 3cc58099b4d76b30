#include "runtime/draws/model_names.h"

#include <fmt/format.h>
#include <algorithm>

#include "jrjc/error.h"
#include "support/names.h"

namespace jrjc {

ModelNameReader::ModelNameReader(const SpaceRecord& space) : kind_(space.kind) {
  for (std::size_t i = 0; i < space.models.size(); ++i)
    listed_.emplace(space.models[i].name, space.key_of(i));
  for (std::size_t i = 0; i < space.candidates.size(); ++i) {
    candidates_.emplace(space.candidates[i], i);
    inner_signs_ =
        std::max(inner_signs_, static_cast<std::size_t>(std::ranges::count(space.candidates[i], '+')));
  }
}

ModelKey ModelNameReader::read(const std::string& name) {
  if (const auto listed = listed_.find(name); listed != listed_.end()) return listed->second;
  if (kind_ == SpaceKind::Single || kind_ == SpaceKind::Listed)
    return listed_.emplace(name, ModelKey{listed_.size()}).first->second;
  if (ModelKey key; kind_ == SpaceKind::Subset && read_subset(name, key)) return key;
  throw InputError(fmt::format("the draws are of a family that has no model '{}'", printable(name)));
}

/// Plus signs join the candidates, but `CD4+` is a candidate too.
bool ModelNameReader::read_subset(std::string_view name, ModelKey& key) {
  if (name == "(none)") return true;
  pieces_.clear();
  for (std::size_t start = 0; start <= name.size();) {
    const std::size_t end = std::min(name.find('+', start), name.size());
    pieces_.push_back({start, 0, 0});
    for (std::size_t count = 1; count <= std::min(pieces_.size(), inner_signs_ + 1); ++count) {
      const std::size_t first = pieces_.size() - count;
      if (first > 0 && pieces_[first - 1].pieces_of_candidate == 0) continue;
      const auto found = candidates_.find(name.substr(pieces_[first].start, end - pieces_[first].start));
      if (found != candidates_.end()) pieces_.back() = {start, found->second, count};
    }
    start = end + 1;
  }
  if (pieces_.back().pieces_of_candidate == 0) return false;
  for (std::size_t left = pieces_.size(); left > 0; left -= pieces_[left - 1].pieces_of_candidate) {
    key.push_back(pieces_[left - 1].candidate);
  }
  std::ranges::sort(key);
  return std::ranges::adjacent_find(key) == key.end();
}

}  // namespace jrjc
