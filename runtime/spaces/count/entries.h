#pragma once

// A count family's parameters as lines of entries, read from their declarations.

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/spaces/constraints.h"
#include "runtime/spaces/family/compiled_family.h"
#include "support/running_moments.h"

namespace jrjc::family {

/// The parallel lines along one axis of a block of coordinates.
struct Lines {
  std::size_t outer = 1;
  std::size_t length = 0;
  std::size_t inner = 1;

  Lines(std::span<const std::size_t> axes, std::size_t axis);

  [[nodiscard]] std::size_t count() const { return outer * inner; }
  [[nodiscard]] std::size_t at(std::size_t line, std::size_t index) const {
    return (line / inner * length + index) * inner + line % inner;
  }
  void gather(std::span<const double> block, std::size_t line, std::vector<double>& values) const;
  void scatter(std::span<const double> values, std::size_t line, std::span<double> block) const;
};

/// One parameter of one member.
struct Block : Arrangement {
  explicit Block(const Variable& parameter);

  std::size_t offset, size;
  Entries last_axis;

  [[nodiscard]] Entries kind(std::size_t axis) const {
    return axis < plain_axes ? Entries::Plain : last_axis;
  }
  [[nodiscard]] std::size_t entries(std::size_t axis) const {
    return axes[axis] + (kind(axis) == Entries::Weights || kind(axis) == Entries::Centred ? 1 : 0);
  }
};

std::vector<Block> blocks_of(const Evaluator& evaluator);

/// For each parameter, the axes that change with the size.
using GrowingAxes = std::vector<std::vector<std::size_t>>;

/// A member's coordinates: first those that all sizes share, and then the entries in the order of their
/// birth.
std::vector<std::size_t> order_of_birth(std::span<const Block> blocks, const GrowingAxes& growing);

/// Exchanges two entries along every growing axis. Each such axis has both, and is not ascending or opaque.
void exchange_entries(std::span<const Block> blocks, const GrowingAxes& growing, std::size_t first,
                      std::size_t second, std::span<double> point);

/// Where the entries of each parameter have lain in warm-up, pooled along its growing axes and over sizes.
class EntrySpreads {
 public:
  struct Spread {
    double mean = 0;
    double sd = 1;

    void transfer(Archive& archive) { archive(mean, sd); }
  };

  /// `blocks` are those of any member. `growing` must outlive this.
  EntrySpreads(std::span<const Block> blocks, const GrowingAxes& growing);

  void observe(std::span<const Block> blocks, std::span<const double> point);
  /// Puts what was observed since the last call into use.
  void update();
  /// `line` is one along the parameter's growing axis, or a coordinate of a parameter that has none.
  [[nodiscard]] const Spread& at(std::size_t parameter, std::size_t line) const {
    return spreads_[slot(parameter, line)];
  }

  void transfer(Archive& archive);

 private:
  [[nodiscard]] std::size_t slot(std::size_t parameter, std::size_t line) const {
    return starts_[parameter] + line % (starts_[parameter + 1] - starts_[parameter]);
  }

  const GrowingAxes* growing_;
  std::vector<std::size_t> starts_{0};
  std::vector<Spread> spreads_;
  std::vector<RunningMoments> window_;
  std::vector<double> line_, entries_;
};

}  // namespace jrjc::family
