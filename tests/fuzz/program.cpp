// The input is a program. It is checked, compiled with made-up data, and run.

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cmath>
#include <future>

#include "compiler/check/check.h"
#include "jrjc/error.h"
#include "runtime/model/compile_model.h"
#include "tests/fuzz/target.h"

namespace jrjc::fuzz {
namespace {

/// Values that most declarations allow. A size is 3, and an index from 1 to 3.
class MadeUpData : public DataSource {
 public:
  [[nodiscard]] bool contains(const std::string& /*name*/) const override { return true; }

  void read(const std::string& /*name*/, std::span<const std::int64_t> /*shape*/,
            std::span<double> values) const override {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = 0.125 * static_cast<double>(1 + i % 7);
  }

  void read(const std::string& /*name*/, std::span<const std::int64_t> /*shape*/,
            std::span<std::int64_t> values) const override {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<std::int64_t>(3 - i % 3);
  }
};

void run(Evaluator& evaluator) {
  constexpr std::size_t most_values = 100'000;
  if (evaluator.dimension() > most_values || evaluator.draw_size() > most_values) return;
  std::vector<double> point(evaluator.dimension());
  for (std::size_t i = 0; i < point.size(); ++i) point[i] = std::sin(static_cast<double>(i + 1));
  std::vector<double> gradient(point.size());
  std::vector<double> draw(evaluator.draw_size());
  Random random(1, 1);
  const double first = evaluator.log_density_gradient(point, gradient);
  evaluator.write_draw(point, &random, draw);
  const double second = evaluator.log_density_gradient(point, gradient);
  require(first == second || (std::isnan(first) && std::isnan(second)),
          "an evaluation does not depend on those before it");
}

}  // namespace

void read_input(std::string_view input) {
  const auto program = check_source({"input.stan", std::string(input)});

  // A program may loop for ever. If it then ignores the interrupt, libFuzzer reports a timeout.
  std::atomic<bool> interrupt = false;
  std::future<void> watchdog;
  std::promise<void> ended;
  watchdog = std::async(std::launch::async, [&interrupt, end = ended.get_future()] {
    interrupt = end.wait_for(std::chrono::seconds(3)) == std::future_status::timeout;
  });
  try {
    const ModelOptions options{.value = false, .cache = false, .interrupt = &interrupt};
    run(*compile_model(*program, MadeUpData(), options)->make_evaluator());
  } catch (const Interrupted&) {
    require(interrupt, "only an interrupt interrupts");
  }
}

}  // namespace jrjc::fuzz
