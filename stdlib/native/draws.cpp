#include <boost/random/binomial_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <cstdint>

#include "stdlib/native/natives.h"
#include "stdlib/native/table.h"

namespace jrjc::native {
namespace {

double poisson(Random* random, const double* arguments) {
  const double rate = arguments[0];
  if (rate == 0) return 0;
  return static_cast<double>(boost::random::poisson_distribution<std::int64_t>(rate)(*random));
}

double binomial(Random* random, const double* arguments) {
  const auto trials = static_cast<std::int64_t>(arguments[0]);
  return static_cast<double>(
      boost::random::binomial_distribution<std::int64_t>(trials, arguments[1])(*random));
}

double uniform_integer(Random* random, const double* arguments) {
  const auto count = static_cast<std::size_t>(arguments[1] - arguments[0] + 1);
  return arguments[0] + static_cast<double>(random->index(count));
}

constexpr Entry<RandomFunction> table[] = {
    {"binomial_count_rng", binomial},
    {"poisson_count_rng", poisson},
    {"std_normal_rng", [](Random* random, const double*) { return random->normal(); }},
    {"uniform_integer_rng", uniform_integer},
    {"unit_exponential_rng", [](Random* random, const double*) { return random->exponential(); }},
    {"unit_gamma_rng", [](Random* random, const double* shape) { return random->gamma(*shape); }},
    {"unit_uniform_rng", [](Random* random, const double*) { return random->uniform(); }},
};

}  // namespace

RandomFunction find_random_function(std::string_view name) { return look_up(table, name); }

}  // namespace jrjc::native
