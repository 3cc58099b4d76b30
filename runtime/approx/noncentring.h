#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "runtime/kernels/derived_density.h"
#include "runtime/kernels/state.h"

namespace jrjc {

/// A change of coordinates that takes the funnels out of a hierarchy, as non-centring does by hand. A linked
/// coordinate is replaced by its standardised residual given some others, one of which sets its spread.
class Noncentring {
 public:
  /// `coefficient * r^power * (point[parent] - centre)`.
  struct Slope {
    std::size_t parent = 0;
    double centre = 0;
    std::size_t power = 0;
    double coefficient = 0;

    void transfer(Archive& archive) { archive(parent, centre, power, coefficient); }
  };

  /// With r = exp(rate * (point[scale] - origin)), the coordinate is normal with the precision `fixed +
  /// varying r^2`, and its mean is `centre` plus the `offsets` (a polynomial in r) and the `slopes` over that
  /// precision. That is exact where both its prior and its likelihood are normal, centred or not.
  struct Link {
    std::size_t coordinate = 0;
    double centre = 0;
    std::size_t scale = 0;
    double rate = 0, origin = 0;
    double fixed = 0, varying = 0;
    std::array<double, 3> offsets{};
    std::vector<Slope> slopes;

    void transfer(Archive& archive) {
      archive(coordinate, centre, scale, rate, origin, fixed, varying, offsets, slopes);
    }
  };

  Noncentring() = default;
  /// No link reads its own coordinate or that of a later link.
  explicit Noncentring(std::vector<Link> links) : links_(std::move(links)) {}

  [[nodiscard]] bool empty() const { return links_.empty(); }
  [[nodiscard]] const std::vector<Link>& links() const { return links_; }
  [[nodiscard]] bool fits(std::size_t dimension) const;

  // The next two work in place, and return what a log density gains from plain to noncentred coordinates.
  double apply(std::span<double> point) const;
  double undo(std::span<double> point) const;
  /// Turns the gradient at the plain `point` into that of the noncentred density.
  void apply_to_gradient(std::span<const double> point, std::span<double> gradient) const;

  void apply(State& state) const;
  void undo(State& state) const;

  void transfer(Archive& archive) { archive(links_); }

 private:
  std::vector<Link> links_;
};

/// A density in the coordinates of a non-centring, with the same mass.
class NoncentredDensity final : public DerivedDensity {
 public:
  explicit NoncentredDensity(Density& plain) : plain_(&plain) {}

  Noncentring noncentring;

  [[nodiscard]] std::size_t dimension() const override { return plain_->dimension(); }
  double log_density(std::span<const double> point) override;
  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override;
  [[nodiscard]] bool may_have_steps(std::size_t coordinate) const override {
    return plain_->may_have_steps(coordinate);
  }

 private:
  double undo(std::span<const double> point);

  Density* plain_;
  std::vector<double> point_;
};

}  // namespace jrjc
