#include <doctest/doctest.h>

#include <fmt/ranges.h>
#include <algorithm>

#include "runtime/latent/transport.h"
#include "runtime/latent/vectors.h"
#include "tests/support/programs.h"

namespace jrjc::testing {
namespace {

using Vector = std::vector<double>;

/// Counts about an autoregression, whose coefficient nothing marks as a scale.
std::unique_ptr<Evaluator> autoregression() {
  std::vector<int> counts(300);
  for (int t = 0; int& count : counts) count = static_cast<int>(5 + 4.5 * std::sin(0.7 * t++));
  return evaluator_of(R"(data { array[300] int y; }
    parameters { vector[300] x; real level; real phi; real<lower=0> sigma; }
    model { level ~ normal(0, 2); phi ~ normal(0, 1); sigma ~ exponential(1); x[1] ~ std_normal();
            x[2:300] ~ normal(phi * x[1:299], sigma); y ~ poisson_log(level + x); })",
                      {}, fmt::format(R"({{"y": [{}]}})", fmt::join(counts, ", ")));
}

TEST_CASE("the scales are found, a band takes few products, and the marginal has the right gradient") {
  const auto model = autoregression();
  Random random(1, 0);
  Vector point(model->dimension(), 0.3);
  const LatentBlock block = find_latent_blocks(*model, point, random).at(0);
  CHECK(std::ranges::is_permutation(block.scales, std::vector<std::size_t>{301, 302}));
  CHECK(ColouredHessian(block.pattern, block.latent, block.dimension()).colours() <= 5);

  Laplace laplace(*model, block);
  const Vector gradient = laplace.marginal_gradient(laplace.condition(point, 1e-14).value()).value();
  for (std::size_t i = 0; const std::size_t scale : block.scales) {
    const auto along = [&](double value) {
      Vector moved = point;
      moved[scale] = value;
      return laplace.condition(moved, 1e-14).value().log_marginal;
    };
    CHECK(gradient[i++] == doctest::Approx(numerical_slope(along, point[scale], 1e-3)).epsilon(1e-4));
  }
}

TEST_CASE("running sums make a sparse Hessian of a dense one, and give the same marginal") {
  const auto model =
      evaluator_of(R"(parameters { vector[60] z; sum_to_zero_vector[60] u; real<lower=0> sigma; }
    model { sigma ~ exponential(1); z ~ std_normal(); u ~ std_normal();
            rep_array(2, 60) ~ poisson_log(sigma * cumulative_sum(z) + u); })",
                   {});
  Random random(1, 0);
  const Vector point(model->dimension(), 0.1);
  const LatentBlock block = find_latent_blocks(*model, point, random).at(0);
  CHECK(block.pattern.rows.size() < 4 * block.latent.size());
  LatentBlock dense = block;
  dense.shears = {};
  dense.pattern = SparsityPattern::dense(block.latent.size());

  Laplace summed(*model, block);
  Laplace plain(*model, dense);
  const LatentGaussian found = summed.condition(point, 1e-14).value();
  const LatentGaussian expected = plain.condition(point, 1e-14).value();
  CHECK(found.log_marginal == doctest::Approx(expected.log_marginal).epsilon(1e-8));
  CHECK(summed.marginal_gradient(found).value().at(0) ==
        doctest::Approx(plain.marginal_gradient(expected).value().at(0)).epsilon(1e-4));
}

TEST_CASE("a transport is undone exactly, and pulls gradients back") {
  const auto model = autoregression();
  Random random(1, 0);
  LatentFit fit = fit_latent(*model, Vector(model->dimension(), 0.3), {}, random).value();
  REQUIRE_FALSE(fit.latent_shapes.empty());
  fit.is_frozen = true;
  Transport transport(*model, std::make_shared<const LatentFit>(fit), first_indices(model->dimension()));
  Vector point(model->dimension());
  const double log_density = transport.draw(random, point);
  CHECK(transport.log_density(point) == doctest::Approx(log_density).epsilon(1e-10));

  const Transport::Place place = transport.locate(point);
  Vector gradient(point.size());
  Vector of_scales(2);
  model->log_density_gradient(point, gradient);
  const Vector of_standard = transport.pull_back(place, gradient, of_scales);
  const Vector turn = standard_normals(of_standard.size(), random);
  const Vector shift = {0.03, -0.05};
  const auto along = [&](double distance) {
    Vector standard = place.standard;
    Vector scales = place.frame->scales;
    add_multiple(standard, distance, turn);
    add_multiple(scales, distance, shift);
    const Transport::Place moved = transport.place_at(transport.frame_at(scales), standard);
    return model->log_density(moved.point) + moved.log_jacobian;
  };
  CHECK(dot(of_standard, turn) + dot(of_scales, shift) ==
        doctest::Approx(numerical_slope(along, 0, 1e-4)).epsilon(1e-6));
}

}  // namespace
}  // namespace jrjc::testing
