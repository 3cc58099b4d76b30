#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/jumps/transition.h"
#include "runtime/spaces/count/entries.h"

namespace jrjc::family {

/// Births and deaths of one entry along every axis that grows with the size. A simplex is rescaled, and an
/// ordered vector stays in order. The object is only working memory.
class Growth {
 public:
  enum class Style : std::uint8_t {
    /// A new last entry, as for the order of a polynomial.
    Append,
    /// A new entry anywhere, as for an empty component of a mixture.
    Insert,
    /// An entry becomes two neighbours with its weighted mean (Green 1995). Shorter axes gain one between
    /// them.
    Split,
  };
  static constexpr std::size_t styles = 3;

  /// `spreads` must outlive it.
  explicit Growth(const EntrySpreads& spreads) : spreads_(&spreads) {}

  /// Forward is from `smaller` to `larger`. Both directions choose the place alike, so that choice adds
  /// nothing to the ratio. Returns false if the proposal is out of range.
  bool propose(std::span<const Block> smaller, std::span<const Block> larger, Direction direction,
               Style style, std::span<const double> point, Random& random, Proposal& proposal);

 private:
  /// What happens along one line.
  struct Change {
    Entries kind;
    /// Of the new entry, or of the one that splits.
    std::size_t position;
    bool splits;
    EntrySpreads::Spread spread;
  };

  bool choose_place(std::span<const Block> smaller, std::span<const Block> larger, Style style);
  void change_block(std::size_t parameter, const Block& smaller, const Block& larger, bool is_birth);
  void change_line(const Change& change, std::size_t new_length);
  /// Both return the log density of what a birth draws, less the log Jacobian of the birth.
  double grow(const Change& change);
  double shrink(const Change& change);

  const EntrySpreads* spreads_;
  Random* random_ = nullptr;
  ProposalTerms terms_;

  Style style_ = Style::Append;
  /// The fewest and the most entries along a growing axis of the smaller member.
  std::size_t fewest_ = 0, most_ = 0;
  std::size_t position_ = 0, lean_ = 0;
  /// The share of a split weight that goes to the first of the two.
  double share_ = 0.5;

  std::vector<std::size_t> axes_;
  std::vector<double> block_, changed_, line_, entries_;
};

}  // namespace jrjc::family
