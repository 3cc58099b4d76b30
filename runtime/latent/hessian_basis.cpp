#include "runtime/latent/hessian_basis.h"

#include <algorithm>
#include <cmath>

#include "runtime/latent/vectors.h"

namespace jrjc {
namespace {

constexpr struct BasisSettings {
  /// With fewer colours there is little to save, and more matrices take as long to add as the products.
  std::size_t colours_per_direction = 4, most_directions = 4, most_matrices = 32;
  /// As shares of a length: what is left of a product in the span, and what a Hessian may lack.
  double rounding = 1e-11, tolerance = 1e-8;
  /// Far into a funnel, what matters in the Hessian is smaller than the rounding errors of the weights.
  double greatest_growth = 1e5;
} settings;

double length_of(std::span<const double> vector) { return std::sqrt(dot(vector, vector)); }

}  // namespace

std::optional<HessianBasis> HessianBasis::find(SecondDerivatives& derivatives, const LatentBlock& block,
                                               ColouredHessian& hessian) {
  // In a balanced design, different matrices have the same product with one direction.
  for (std::size_t directions = 2; directions <= settings.most_directions; directions *= 2) {
    if (!block.is_concave || hessian.colours() < settings.colours_per_direction * directions) break;
    if (HessianBasis basis; basis.learn(derivatives, block, hessian, directions)) return basis;
  }
  return std::nullopt;
}

bool HessianBasis::learn(SecondDerivatives& derivatives, const LatentBlock& block, ColouredHessian& hessian,
                         std::size_t directions) {
  Random random(0, 0);
  latent_ = block.latent;
  product_.resize(block.dimension());
  directions_.assign(directions, product_);
  for (std::vector<double>& direction : directions_)
    scatter(standard_normals(latent_.size(), random), latent_, direction);

  std::vector<double> point = standard_normals(block.dimension(), random);
  std::vector<double> matrix(block.pattern.rows.size());
  for (std::size_t count = 0; count <= settings.most_matrices; ++count) {
    std::vector<double> image = image_at(derivatives, point);
    if (image.empty() || !hessian.evaluate(derivatives, point, matrix)) return false;
    longest_image_ = std::max(longest_image_, length_of(image));
    std::vector<double> spanned(matrix.size());
    const double size = length_of(matrix);
    const double left = project(image, spanned);
    add_multiple(matrix, -1, spanned);
    const bool is_spanned = left < settings.rounding;
    if (is_spanned && !(length_of(matrix) < settings.tolerance * size)) return false;
    // The second point differs from the first only in the latent coordinates.
    if (count == 1 && !is_spanned) return false;
    if (count > 1 && is_spanned) return true;
    if (!is_spanned) {
      const double length = length_of(image);
      for (double& value : image) value /= length;
      for (double& value : matrix) value /= length;
      images_.push_back(std::move(image));
      matrices_.push_back(matrix);
    }
    for (const std::size_t coordinate : count == 0 ? block.latent : block.scales)
      point[coordinate] = random.normal();
  }
  return false;
}

std::vector<double> HessianBasis::image_at(SecondDerivatives& derivatives, std::span<const double> point) {
  std::vector<double> image;
  for (const std::vector<double>& direction : directions_) {
    if (!derivatives.hessian_product(point, direction, product_)) return {};
    for (const std::size_t coordinate : latent_) image.push_back(product_[coordinate]);
  }
  return image;
}

double HessianBasis::project(std::span<double> image, std::span<double> entries) const {
  const double length = length_of(image);
  std::vector<double> weights(images_.size());
  // Twice, since once leaves the rounding errors of the large parts.
  for (std::size_t i = 0; i < 2 * weights.size(); ++i) {
    const double weight = dot(image, images_[i % weights.size()]);
    add_multiple(image, -weight, images_[i % weights.size()]);
    weights[i % weights.size()] += weight;
  }
  for (std::size_t i = 0; i < weights.size(); ++i) add_multiple(entries, weights[i], matrices_[i]);
  return length_of(image) / length;
}

bool HessianBasis::evaluate(SecondDerivatives& derivatives, std::span<const double> point,
                            std::span<double> entries) {
  std::vector<double> image = image_at(derivatives, point);
  std::ranges::fill(entries, 0);
  return !image.empty() && length_of(image) < settings.greatest_growth * longest_image_ &&
         project(image, entries) < settings.tolerance;
}

}  // namespace jrjc
