#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "stdlib/native/natives.h"

namespace jrjc::native::testing {

/// Column-major.
struct Block {
  std::int64_t rows = 0;
  std::int64_t columns = 1;
  std::vector<double> values = std::vector<double>(rows * columns, std::numeric_limits<double>::quiet_NaN());
  bool is_constant = false;
  std::vector<double> adjoints;

  double& operator()(std::int64_t i, std::int64_t j) { return values[i + j * rows]; }
};

inline Block random_block(Random& random, std::int64_t rows, std::int64_t columns) {
  Block block{rows, columns};
  for (double& value : block.values) value = random.normal();
  return block;
}

/// A call of a block function: its outputs, then its inputs.
class Call final : private Scratch {
 public:
  Call(const std::string& name, std::vector<Block> operands, const Callback* callback = nullptr)
      : blocks(std::move(operands)), function_(*find_block_function(name)), callback_(callback) {}

  /// Why the call is rejected, or nothing.
  std::string forward() {
    const char* failure = function_.forward(prepared());
    return failure ? failure : "";
  }

  /// Holds the adjoint of a random combination of the first `outputs` against a central difference along
  /// `direction` of that input.
  void check_adjoint(Random& random, int outputs, std::size_t input, const Block& direction,
                     double tolerance) {
    std::vector<Block> weights;
    for (int k = 0; k < outputs; ++k)
      weights.push_back(random_block(random, blocks[k].rows, blocks[k].columns));
    const std::vector<double> start = blocks[input].values;
    const auto combination_at = [&](double step) {
      for (std::size_t i = 0; i < start.size(); ++i)
        blocks[input].values[i] = start[i] + step * direction.values[i];
      REQUIRE(forward() == "");
      double total = 0;
      for (int k = 0; k < outputs; ++k) total += dot(weights[k].values, blocks[k].values);
      return total;
    };
    const double slope = (combination_at(1e-5) - combination_at(-1e-5)) / 2e-5;
    combination_at(0);

    const BlockCall call = prepared();
    for (int k = 0; k < outputs; ++k) std::ranges::copy(weights[k].values, blocks[k].adjoints.begin());
    // An adjoint is added to, never overwritten.
    std::ranges::copy(start, blocks[input].adjoints.begin());
    function_.reverse(call);
    CHECK(dot(blocks[input].adjoints, direction.values) - dot(start, direction.values) ==
          doctest::Approx(slope).epsilon(tolerance));
  }

  void check_adjoint(Random& random, int outputs, std::size_t input, double tolerance = 1e-6) {
    check_adjoint(random, outputs, input, random_block(random, blocks[input].rows, blocks[input].columns),
                  tolerance);
  }

  std::vector<Block> blocks;

 private:
  static double dot(const std::vector<double>& x, const std::vector<double>& y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  }

  double* take(std::int64_t count) override {
    return memory_.emplace_back(count, std::numeric_limits<double>::quiet_NaN()).data();
  }

  BlockCall prepared() {
    memory_.clear();
    operands_.clear();
    for (Block& block : blocks) {
      block.adjoints.assign(block.values.size(), 0.0);
      operands_.push_back({block.values.data(), block.is_constant ? nullptr : block.adjoints.data(),
                           block.rows, block.columns});
    }
    return {operands_.data(), this, callback_};
  }

  const BlockFunction& function_;
  const Callback* callback_;
  std::vector<Operand> operands_;
  std::deque<std::vector<double>> memory_;
};

}  // namespace jrjc::native::testing
