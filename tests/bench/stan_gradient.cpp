// Takes the place of CmdStan's main(), for the table of gradients. The arguments are a JSON file of data and
// a file of unconstrained coordinates. It prints what `jrjc log-density --time` does.

#include <stan/io/json/json_data.hpp>
#include <stan/model/model_base.hpp>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <vector>

// stanc defines it with each model.
stan::model::model_base& new_model(stan::io::var_context& data, unsigned int seed, std::ostream* messages);

namespace {

/// The mean time of a call in the quickest of some batches, each long enough for the clock not to matter.
template <class Work>
double nanoseconds_of(const Work& work) {
  constexpr int batches = 7;
  constexpr double shortest_batch = 2e7;
  const auto time_of = [&](long calls) {
    const auto start = std::chrono::steady_clock::now();
    for (long call = 0; call < calls; ++call) work();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  };
  long calls = 1;
  while (time_of(calls) < shortest_batch) calls *= 2;
  std::vector<double> times(batches);
  std::generate(times.begin(), times.end(), [&] { return time_of(calls); });
  return *std::min_element(times.begin(), times.end()) / static_cast<double>(calls);
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  std::ifstream data_text(arguments[1]);
  stan::json::json_data data(data_text);
  const stan::model::model_base& model = new_model(data, 0, &std::cerr);
  std::ifstream point_text(arguments[2]);
  const std::vector<double> point(std::istream_iterator<double>(point_text), {});

  double log_density = 0;
  std::vector<double> gradient(point.size());
  const auto evaluate = [&](bool keep_constants) {
    Eigen::Matrix<stan::math::var, Eigen::Dynamic, 1> inputs(point.size());
    std::copy(point.begin(), point.end(), inputs.data());
    stan::math::var target = keep_constants ? model.log_prob_jacobian(inputs, nullptr)
                                            : model.log_prob_propto_jacobian(inputs, nullptr);
    target.grad();
    log_density = target.val();
    for (std::size_t i = 0; i < point.size(); ++i) gradient[i] = inputs.data()[i].adj();
    stan::math::recover_memory();
  };
  // Stan's sampler drops constants, so that is what is timed. The value to compare with jrjc's has them.
  const double time = nanoseconds_of([&] { evaluate(false); });
  evaluate(true);

  std::cout << std::setprecision(17) << R"({"log_density": )" << log_density << R"(, "gradient": [)";
  for (std::size_t i = 0; i < gradient.size(); ++i) std::cout << (i == 0 ? "" : ", ") << gradient[i];
  std::cout << R"(], "gradient_ns": )" << time << "}\n";
}
