#include "runtime/kernels/multi_start.h"

#include "tests/kernels/densities.h"

namespace jrjc::test {
namespace {

/// The share of chains that go on from the right of two narrow modes, whose log mass is `advantage` more.
double share_on_the_right(double advantage) {
  Formula density(1, [=](const double* x, double* gradient) {
    const double distance = x[0] - (x[0] > 0 ? 30 : -30);
    gradient[0] = -distance;
    return (x[0] > 0 ? advantage : 0) - distance * distance / 2;
  });
  constexpr int chains = 100;
  double share = 0;
  for (int chain = 0; chain < chains; ++chain) {
    Random random(1, static_cast<std::uint64_t>(chain));
    const auto start = [&] {
      State state{.point = {random.uniform() < 0.5 ? -27.0 : 27.0}};
      evaluate_start(density, true, state);
      return state;
    };
    share += multi_start(density, {}, 1000, start, random).state.point[0] > 0 ? 1.0 / chains : 0;
  }
  return share;
}

TEST_CASE("several starts leave a negligible mode, and no other") {
  CHECK(share_on_the_right(40) > 0.95);
  CHECK(std::abs(share_on_the_right(3) - 0.5) < 0.15);
}

TEST_CASE("a start is not where the density is absurdly low") {
  Formula cliff(1, [](const double* x, double*) { return x[0] > -1.5 && x[0] < 1.5 ? 0 : -1e80; });
  Random random(1, 1);
  for (int chain = 0; chain < 100; ++chain) CHECK(find_start(cliff, random, false).log_density == 0);
}

}  // namespace
}  // namespace jrjc::test
