#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/draws/record.h"

namespace jrjc {

/// What a model holds.
struct Membership {
  /// Positions among the space's candidates.
  std::vector<std::size_t> candidates;
  /// The K of a family's member.
  std::size_t size = 0;
};

/// Tells what a model holds from its name, which is all that a file of draws has of a family's member.
class MembershipReader {
 public:
  /// `space` must outlive the reader.
  explicit MembershipReader(const SpaceRecord& space);

  /// Valid until the next call. Throws InputError if a family has no member of that name.
  const Membership& read(std::string_view model_name);

 private:
  bool read_subset(std::string_view name);
  bool read_count(std::string_view name);

  SpaceKind kind_;
  std::unordered_map<std::string_view, const ModelRecord*> listed_;
  std::unordered_map<std::string_view, std::size_t> candidates_;
  /// The most plus signs within one candidate's name.
  std::size_t inner_signs_ = 0;
  Membership result_;

  /// A piece of a name between plus signs, and the candidate that ends with it in a reading of the name so
  /// far.
  struct Piece {
    std::size_t start;
    std::size_t candidate;
    std::size_t pieces_of_candidate;
  };
  std::vector<Piece> pieces_;
};

}  // namespace jrjc
