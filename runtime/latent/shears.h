#pragma once

#include <span>
#include <vector>

#include "runtime/model/sparse_hessian.h"
#include "support/archive.h"

namespace jrjc {

/// A linear change of coordinates that keeps volumes: a sequence of steps, each of which adds a multiple of
/// one coordinate to another. With no steps it is the identity.
struct Shears {
  struct Step {
    std::size_t to = 0, from = 0;
    double factor = 1;

    void transfer(Archive& archive) { archive(to, from, factor); }
  };

  std::vector<Step> steps;

  // All four work in place. The last two take the gradient of a function to its gradient in the new
  // coordinates, and back.
  void apply(std::span<double> point) const;
  void undo(std::span<double> point) const;
  void apply_to_gradient(std::span<double> gradient) const;
  void undo_in_gradient(std::span<double> gradient) const;
};

/// Second derivatives in sheared coordinates, which points and directions are given in too.
class ShearedDerivatives final : public SecondDerivatives {
 public:
  /// Both must outlive it.
  ShearedDerivatives(SecondDerivatives& plain, const Shears& shears) : plain_(plain), shears_(shears) {}

  bool hessian_product(std::span<const double> point, std::span<const double> direction,
                       std::span<double> product) override;
  /// The entries that are more than rounding errors at `point`, for a product in each column. The program
  /// does not show what cancels.
  std::optional<SparsityPattern> hessian_pattern(std::span<const double> point,
                                                 std::size_t most_entries) override;
  /// The rows of one such column. Nothing if the point is rejected.
  std::optional<std::vector<std::size_t>> nonzero_rows(std::span<const double> point, std::size_t column);

 private:
  /// Leaves the product in the plain coordinates.
  bool multiply(std::span<const double> point, std::span<const double> direction, std::span<double> product);

  SecondDerivatives& plain_;
  const Shears& shears_;
  std::vector<double> point_, direction_;
};

}  // namespace jrjc
