#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/model/density.h"

namespace jrjc {

/// Where a symmetric matrix may be other than zero: for each column, the rows from the first to the diagonal,
/// in rising order. The diagonal is always among them.
struct SparsityPattern {
  /// Of each column in `rows`, and then their end.
  std::vector<std::int32_t> starts = {0};
  std::vector<std::int32_t> rows;

  /// `earlier` has each column's rows above the diagonal, in any order and with any repeats.
  static SparsityPattern from_lists(std::vector<std::vector<std::int32_t>> earlier);
  static SparsityPattern dense(std::size_t size);

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  /// The pattern of those rows and columns, in that order.
  [[nodiscard]] SparsityPattern select(std::span<const std::size_t> kept) const;

  /// Calls `visit(row, column)` for each entry in turn.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t column = 0; column < size(); ++column) {
      for (auto row = rows.begin() + starts[column]; row != rows.begin() + starts[column + 1]; ++row)
        visit(static_cast<std::size_t>(*row), column);
    }
  }
};

/// The second derivatives of a Density. Their code is compiled at the first call. One thread uses it at a
/// time.
class SecondDerivatives {
 public:
  virtual ~SecondDerivatives() = default;

  /// Writes the Hessian of the log density times `direction`. Returns false if the point is rejected.
  virtual bool hessian_product(std::span<const double> point, std::span<const double> direction,
                               std::span<double> product) = 0;
  /// From the program and its data. Where the parameters decide a branch or an index, it is that of the path
  /// that `point` takes. Nothing if the point is rejected, the program recurses, or there are more than
  /// `most_entries`.
  virtual std::optional<SparsityPattern> hessian_pattern(std::span<const double> point,
                                                         std::size_t most_entries) = 0;
};

/// Null unless the density is the evaluator of a compiled model.
inline SecondDerivatives* second_derivatives_of(Density& density) {
  return dynamic_cast<SecondDerivatives*>(&density);
}

/// Evaluates the entries of a block of a Hessian with few products, by colouring its columns (Coleman and
/// More 1984). An entry is read from the column of whichever of its two coordinates has more entries, so a
/// dense row costs one product, and not one for each column that it meets.
class ColouredHessian {
 public:
  /// Row and column i of `pattern` belong to `coordinates[i]`, among `dimension` in all.
  ColouredHessian(const SparsityPattern& pattern, std::span<const std::size_t> coordinates,
                  std::size_t dimension);

  /// The number of products in an evaluation.
  [[nodiscard]] std::size_t colours() const { return colours_.size(); }

  /// Writes the pattern's entries, in its order. Returns false if the point is rejected.
  bool evaluate(SecondDerivatives& derivatives, std::span<const double> point, std::span<double> entries);

  /// Adds the gradient, in all coordinates, of the sum of the entries times `weights`. That is a third
  /// derivative, and so a central difference, which moves no coordinate by more than its `steps`.
  bool add_gradient(SecondDerivatives& derivatives, std::span<const double> point,
                    std::span<const double> weights, std::span<const double> steps,
                    std::span<double> gradient);

 private:
  struct Colour {
    std::vector<std::size_t> columns;
    /// Entry `entries[i]` is coordinate `rows[i]` of this colour's product.
    std::vector<std::size_t> entries, rows;
  };

  bool multiply(SecondDerivatives& derivatives, std::span<const double> point, const Colour& colour);

  std::vector<Colour> colours_;
  std::vector<double> direction_, product_;
};

}  // namespace jrjc
