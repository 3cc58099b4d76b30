// What the checker promises the passes after it.

#include <doctest/doctest.h>

#include <array>
#include <thread>

#include "compiler/check/check.h"
#include "compiler/syntax/print.h"
#include "jrjc/error.h"

namespace jrjc {

namespace {

std::shared_ptr<const CheckedProgram> with_model(const std::string& statement) {
  return check_source({"test.stan",
                       "data { int n; real x; vector[2] v; matrix[2, 2] m; array[2] int ns; array[2] "
                       "vector[2] vs; } model { " +
                           statement + " }"});
}

const ast::Expression& increment(const CheckedProgram& program) {
  return std::get<ast::Increment>(program.tree().model.back().node).value;
}

}  // namespace

TEST_CASE("calls are resolved with their broadcast and type") {
  using enum ast::Broadcast;
  struct Case {
    std::string source, callee;
    ast::Broadcast broadcast;
    std::string type;
  };
  for (const Case& each : std::vector<Case>{{"normal_lupdf(x | 0, 1)", "normal_lpdf", None, "real"},
                                            {"normal_lpdf(v | ns, 1)", "normal_lpdf", Sum, "real"},
                                            {"exp(ns)", "exp", Elementwise, "array[] real"},
                                            {"abs(ns)", "abs", Elementwise, "array[] int"},
                                            {"fmax(0, vs)", "fmax", Elementwise, "array[] vector"},
                                            {"n ^ n", "pow", None, "real"},
                                            {"v' / m", "mdivide_right", None, "row_vector"},
                                            {"m \\ v", "mdivide_left", None, "vector"},
                                            {"normal_cdf(x | 0, 1)", "exp", None, "real"},
                                            {"rep_array(v, 2)", "rep_array", None, "array[] vector"}}) {
    CAPTURE(each.source);
    const auto program = with_model("target += " + each.source + ";");
    const ast::Callee& callee = std::get<ast::Call>(increment(*program).node).callee;
    CHECK(callee.function->name == each.callee);
    CHECK(callee.broadcast == each.broadcast);
    CHECK(callee.function->result.base != BaseType::Generic);
    CHECK(to_string(increment(*program).type) == each.type);
  }
}

TEST_CASE("operators group as in Stan, and print as they were written") {
  for (const auto& [source, printed] : std::vector<std::array<std::string, 2>>{
           {"(-(x ^ 2))", "-x^2"},
           {"(-x) ^ 2", "(-x)^2"},
           {"x ^ (x ^ (-x))", "x^x^(-x)"},
           {"(x - x) - (x - x)", "x - x - (x - x)"},
           {"n * (n %/% n) + (n % n) * n", "n * n %/% n + n % n * n"},
           {"(n || (n && (n == (n < n)))) ? 1. : (n ? 2 : 1e3)",
            "n || n && n == n < n ? 1.0 : n ? 2 : 1000.0"},
           {"((m') * (v .* v))[(n + 1):]", "(m' * (v .* v))[(n + 1):]"}}) {
    CHECK(to_source(increment(*with_model("target += " + source + ";"))) == printed);
    CHECK(to_source(increment(*with_model("target += " + printed + ";"))) == printed);
  }
}

TEST_CASE("a compound assignment becomes a plain one") {
  const auto program = with_model("vector[2] w; w *= 2;");
  const auto& assignment = std::get<ast::Assignment>(program->tree().model.back().node);
  const auto& call = std::get<ast::Call>(assignment.value.node);
  CHECK(!assignment.compound.has_value());
  CHECK(call.name == "multiply");
  CHECK(std::holds_alternative<ast::AssignedValue>(call.arguments.front().node));
}

TEST_CASE("a truncation gets its cumulative functions") {
  const auto program = with_model("x ~ normal(v, 1) T[0, ];");
  const auto& tilde = std::get<ast::Tilde>(program->tree().model.back().node);
  CHECK(std::get<ast::Call>(tilde.density.node).name == "normal_lpdf");
  CHECK(tilde.lcdf.function->name == "normal_lcdf");
  CHECK(tilde.lccdf.broadcast == ast::Broadcast::Sum);
}

TEST_CASE("only functions that reach themselves are recursive") {
  const auto program = check_source(
      {"test.stan", "functions { void b(); void a() { b(); } void b() { a(); } void c() { a(); } }"});
  const auto& functions = program->tree().functions;
  REQUIRE(functions.size() == 3);
  CHECK(functions[0].recursive);
  CHECK(functions[1].recursive);
  CHECK(!functions[2].recursive);
}

TEST_CASE("threads check programs and share one's library definitions") {
  const auto shared = with_model("");
  std::array<const ast::Function*, 4> found{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(found.size());
    for (const ast::Function*& function : found) {
      threads.emplace_back([&] {
        with_model("vs ~ multi_normal(v, m);");
        function =
            shared->library_function("simplex_jacobian", std::array{Type{BaseType::Vector}}).callee.function;
      });
    }
  }
  for (const ast::Function* function : found) CHECK(function == found.front());
  CHECK(found.front()->body);
  CHECK_THROWS_AS(std::ignore = shared->library_function("exp", {}), InternalError);
}

TEST_CASE("quantities are checked against another program's data") {
  const auto program = check_quantities(with_model("x ~ normal(0, 1);"),
                                        {"more.stan", "generated quantities { real y = x + v[n]; }"});
  CHECK(program->tree().data.size() == 6);
  CHECK(program->tree().model.empty());
  CHECK(program->tree().generated_quantities.size() == 1);
  CHECK(program->sources().size() == 2);
}

}  // namespace jrjc
