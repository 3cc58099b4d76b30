#include "tests/compiler/optimize/rows.h"

#include <doctest/doctest.h>
#include <algorithm>
#include <cmath>
#include <sstream>

#include "compiler/check/check.h"
#include "runtime/data/data_set.h"
#include "support/random.h"

namespace jrjc::testing {

RowTable::RowTable(std::size_t rows, std::size_t groups) : groups(groups) {
  Random random(1, 0);
  for (std::size_t row = 0; row < rows; ++row) {
    x.push_back(random.normal());
    y.push_back(1 + 2 * x.back() + random.normal());
    w.push_back(0.5 + random.uniform());
    g.push_back(1 + random.index(groups));
    z.push_back(random.index(2));
    c.push_back(random.index(20));
  }
}

std::string RowTable::json() const {
  return fmt::format(R"({{"N":{},"J":{},"x":{},"y":{},"w":{},"g":{},"z":{},"c":{}}})", x.size(), groups, x, y,
                     w, g, z, c);
}

std::string program_over_rows(const std::string& statements) {
  return "data { int N, J; vector[N] x, y, w; array[N] int g, z, c; }\n"
         "parameters { real a, b; real<lower=0> s; vector[J] u; }\n"
         "model {" +
         statements + "}\n";
}

std::string code_of(const std::string& program, const std::string& json, ModelOptions options,
                    CodeForm form) {
  options.value = options.draws = options.cache = false;
  DataSet data;
  data.add_json_text(json, "rows.json");
  return emit_model(*check_source({"rows.stan", program}), data, options, form);
}

std::string gradient_code(const std::string& statements, const RowTable& table, ModelOptions options,
                          CodeForm form) {
  std::string code = code_of(program_over_rows(statements), table.json(), std::move(options), form);
  if (form != CodeForm::Ir) return code;
  const std::size_t start = code.find("function density.gradient");
  return code.substr(start, code.find("\nfunction", start) - start);
}

void check_against_unoptimised(const std::string& statements, const RowTable& table) {
  check_against_unoptimised(program_over_rows(statements), table.json());
}

void check_against_unoptimised(const std::string& program, const std::string& json, double tolerance) {
  std::vector<std::vector<double>> results;
  for (const bool optimizes : {true, false}) {
    ModelOptions options = gradient_only();
    options.optimize = optimizes;
    const auto model = evaluator_of(program, options, json);
    std::vector<double> point(model->dimension());
    for (std::size_t i = 0; i < point.size(); ++i)
      point[i] = 0.4 * std::cos(static_cast<double>(i * i) + 0.7);
    std::vector<double>& result = results.emplace_back(point.size(), std::nan(""));
    // The second call would show what the first left behind.
    model->log_density_gradient(point, result);
    result.push_back(model->log_density_gradient(point, result));
  }
  REQUIRE(std::isfinite(results[1].back()));
  double largest = 1;
  for (const double value : results[1]) largest = std::max(largest, std::abs(value));
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < results[0].size(); ++i)
    wrong += std::abs(results[0][i] - results[1][i]) <= tolerance * largest ? 0 : 1;
  CHECK(wrong == 0);
}

std::size_t runs_of(const std::string& ir, const std::string& operation) {
  std::vector<std::size_t> repeats = {1};
  std::size_t total = 0;
  std::istringstream lines(ir);
  for (std::string line; std::getline(lines, line);) {
    if (line.find('}') != std::string::npos) repeats.pop_back();
    if (line.find(" " + operation + " ") != std::string::npos) total += repeats.back();
    if (!line.ends_with('{')) continue;
    const bool is_loop = line.find("= for ") != std::string::npos;
    repeats.push_back(repeats.back() *
                      (is_loop ? std::stoul(line.substr(line.rfind(' ', line.size() - 3))) : 1));
  }
  return total;
}

}  // namespace jrjc::testing
