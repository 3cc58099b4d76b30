// Holds the tables in reference/ against the library. Their format is in docs/library.md.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>
#include <span>
#include <sstream>

#include "compiler/check/library.h"
#include "tests/support/programs.h"

namespace jrjc::testing {
namespace {

const std::string folder = "tests/stdlib/reference/";

struct Case {
  /// Its position in the table.
  std::size_t which = 0;
  std::string code;
  double log_density = 0;
  double slope = 0;
};

struct Table {
  std::string program;
  std::vector<Case> cases;
};

Table read_table(const std::string& name) {
  std::istringstream lines(read_text(folder + name));
  std::string line;
  lines >> line >> line;
  Table table{replaced(read_text(folder + line), "#include weigh.stan", read_text(folder + "weigh.stan"))};
  while (std::getline(lines, line)) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t arrow = line.find(" => ");
    REQUIRE_MESSAGE(arrow != std::string::npos, line);
    Case& entry = table.cases.emplace_back(Case{table.cases.size(), line.substr(0, arrow)});
    std::istringstream(line.substr(arrow + 4)) >> entry.log_density >> entry.slope;
  }
  return table;
}

void check_cases(const std::string& program, std::span<const Case> cases, bool knows_sizes) {
  std::string statements;
  for (const Case& entry : cases) {
    const std::string& code = entry.code;
    const bool is_statement = code.find(';') != std::string::npos;
    statements += fmt::format("if (which == {}) {}\n", entry.which,
                              is_statement ? code : "target += weigh(" + code + ");");
  }
  ModelOptions options = gradient_only();
  if (!knows_sizes) options.member_variables = {"three"};
  const auto evaluator = evaluator_of(replaced(program, "#include cases.stan", statements), options,
                                      knows_sizes ? R"({"three": 3})" : "{}");
  if (!knows_sizes) REQUIRE(evaluator->select({{"three", {3}}}));

  std::vector<double> point(evaluator->dimension());
  std::vector<double> gradient(point.size());
  for (std::size_t i = 1; i < point.size(); ++i) point[i] = 0.6 * std::sin(1 + 2.3 * i * i);
  for (const Case& entry : cases) {
    CAPTURE(entry.code);
    point[0] = static_cast<double>(entry.which);
    const double log_density = evaluator->log_density_gradient(point, gradient);
    double slope = 0;
    for (std::size_t i = 0; i < point.size(); ++i) slope += gradient[i] * std::cos(1.7 * i);
    const bool has_solver = entry.code.starts_with("ode_") || entry.code.starts_with("dae");
    CHECK(log_density == doctest::Approx(entry.log_density).epsilon(has_solver ? 1e-8 : 1e-11));
    CHECK(slope == doctest::Approx(entry.slope).epsilon(1e-8));
    if (!std::isfinite(log_density)) MESSAGE(evaluator->explain_rejection(point));
  }
}

void check_table(const std::string& name, std::size_t cases_in_a_program = 6) {
  const Table table = read_table(name);
  REQUIRE(!table.cases.empty());
  for (std::span<const Case> rest = table.cases; !rest.empty();) {
    const auto batch = rest.first(std::min(rest.size(), cases_in_a_program));
    CAPTURE(batch.front().code);
    // A family is compiled without its sizes.
    for (const bool knows_sizes : {true, false}) {
      CAPTURE(knows_sizes);
      CHECK_NOTHROW(check_cases(table.program, batch, knows_sizes));
    }
    rest = rest.subspan(batch.size());
  }
}

TEST_CASE("constrained types agree with Stan") { check_table("declarations.txt", 100); }
TEST_CASE("indexing, assignment, tuples, control flow and truncation agree with Stan") {
  check_table("constructs.txt");
}
TEST_CASE("scalar functions agree with Stan") { check_table("scalars.txt"); }
TEST_CASE("container functions agree with Stan") { check_table("containers.txt"); }
TEST_CASE("linear algebra, kernels and solvers agree with Stan") { check_table("algebra.txt"); }
TEST_CASE("univariate distributions agree with Stan") { check_table("univariate.txt"); }
TEST_CASE("multivariate distributions agree with Stan") { check_table("multivariate.txt"); }
TEST_CASE("tails agree with high-precision arithmetic") { check_table("tails.txt"); }
TEST_CASE("Wiener, state space and hypergeometric functions agree with high-precision arithmetic") {
  check_table("special.txt");
}
TEST_CASE("solvers, quadrature and shards agree with closed forms") { check_table("solvers.txt"); }
TEST_CASE("complex numbers agree with high-precision arithmetic") { check_table("complex.txt"); }
TEST_CASE("embedded Laplace approximations agree with high-precision arithmetic") {
  check_table("laplace.txt");
}

TEST_CASE("every function has a reference value, unless it is tested by its kind") {
  std::set<std::string> used;
  for (const auto& file : std::filesystem::directory_iterator(folder))
    used.merge(words_of(read_text(file.path().string())));
  for (const auto& overload : library_signatures()) {
    const std::string& name = overload.signature.name;
    const auto kinds = {"_lpdf", "_lpmf", "_lcdf", "_lccdf", "_rng", "_jacobian", "_unconstrain"};
    if (std::ranges::any_of(kinds, [&](const char* suffix) { return name.ends_with(suffix); })) continue;
    CHECK_MESSAGE(used.contains(name), name);
  }
}

}  // namespace
}  // namespace jrjc::testing
