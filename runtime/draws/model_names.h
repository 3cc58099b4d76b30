#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/draws/record.h"

namespace jrjc {

/// Finds a model's key from its name, which is all that a file of draws has of a family's member.
class ModelNameReader {
 public:
  /// `space` must outlive the reader.
  explicit ModelNameReader(const SpaceRecord& space);

  /// Throws InputError if a family has no member of that name. Another program's file lists no models, so a
  /// new name gets the next position.
  ModelKey read(const std::string& name);

 private:
  bool read_subset(std::string_view name, ModelKey& key);

  SpaceKind kind_;
  std::unordered_map<std::string, ModelKey> listed_;
  std::unordered_map<std::string_view, std::size_t> candidates_;
  /// The most plus signs within one candidate's name.
  std::size_t inner_signs_ = 0;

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
