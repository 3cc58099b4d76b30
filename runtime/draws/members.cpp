#include "runtime/draws/members.h"

#include <fmt/format.h>
#include <algorithm>
#include <charconv>

#include "jrjc/error.h"
#include "support/names.h"

namespace jrjc {

MembershipReader::MembershipReader(const SpaceRecord& space) : kind_(space.kind) {
  for (const ModelRecord& model : space.models) listed_.emplace(model.name, &model);
  for (std::size_t i = 0; i < space.candidates.size(); ++i) {
    candidates_.emplace(space.candidates[i], i);
    inner_signs_ =
        std::max(inner_signs_, static_cast<std::size_t>(std::ranges::count(space.candidates[i], '+')));
  }
}

const Membership& MembershipReader::read(std::string_view model_name) {
  result_.candidates.clear();
  if (kind_ != SpaceKind::Subset) {
    const auto listed = listed_.find(model_name);
    if (listed != listed_.end()) result_.candidates = listed->second->candidates;
  }
  if ((kind_ == SpaceKind::Subset && !read_subset(model_name)) ||
      (kind_ == SpaceKind::Count && !read_count(model_name))) {
    throw InputError(fmt::format("the draws are of a family that has no model '{}'", printable(model_name)));
  }
  return result_;
}

/// Plus signs join the candidates, but `CD4+` is a candidate too.
bool MembershipReader::read_subset(std::string_view name) {
  result_.size = 0;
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
    result_.candidates.push_back(pieces_[left - 1].candidate);
  }
  result_.size = result_.candidates.size();
  return true;
}

bool MembershipReader::read_count(std::string_view name) {
  constexpr std::size_t largest_size = 1 << 30;
  const std::string_view digits = name.substr(name.rfind('=') + 1);
  return std::from_chars(digits.begin(), digits.end(), result_.size).ec == std::errc() &&
         result_.size <= largest_size;
}

}  // namespace jrjc
