// The models here have no data, so their probabilities are their priors: any error in a Jacobian shows.

#include "tests/support/runs.h"

namespace jrjc::test {
namespace {

Target joined(const std::string& from, const std::string& to, const std::string& fields) {
  Target target;
  target.add_model("from", Program::from_source(from, "from.stan"), 0.4);
  target.add_model("to", Program::from_source(to, "to.stan"), 0.6);
  return target.add_transition(R"({"type": "map", "from": "from", "to": "to", )" + fields + "}");
}

RunSummary check_recovers_prior(const Target& target, const Data& data = {}) {
  const RunSummary summary = run(target, data, {.warmup = 300, .samples = 1500});
  check_probability(summary, "from", 0.4);
  CHECK_FALSE(warns(summary, "did not undo"));
  return summary;
}

const std::string one_scale = "parameters { real<lower=0> s; } model { s ~ gamma(3, 1); }";
const std::string two_scales =
    "parameters { real<lower=0> a; real<lower=0, upper=9> b; } model { a ~ gamma(2, 1); b ~ uniform(0, 9); }";
const std::string split =
    R"~("forward": {"draw": ["real u ~ lognormal(0, 0.7)"], "map": {"a": "s / u", "b": "s * u"}},
                              "reverse": {"map": {"s": "sqrt(a * b)", "u": "sqrt(b / a)"}})~";

TEST_CASE("a map between bounded parameters has the Jacobian of the constrained scale") {
  const RunSummary summary = check_recovers_prior(joined(one_scale, two_scales, split));
  check_mean(summary, "b", 4.5);
  CHECK(named(summary.moves, "from->to/map").invalid > 0);
}

TEST_CASE("a map splits a chosen entry of a simplex, with functions and data of its own") {
  const Folder folder;
  folder.write("weights.stan", R"(data { int K; } parameters { real m; simplex[K] w; }
                                  model { m ~ normal(0, 1); w ~ dirichlet(rep_vector(2, K)); })");
  folder.write("moves.stanfunctions", R"(
    vector split_at(vector w, int j, real u) {
      return append_row(append_row(w[:j - 1], [u * w[j], (1 - u) * w[j]]'), w[j + 1:]);
    }
    vector merge_at(vector w, int j) { return append_row(append_row(w[:j - 1], w[j] + w[j + 1]), w[j + 2:]); })");
  const auto manifest = folder.write("space.json", R"~({"schema": "jrjc.rj/1",
    "models": {"from": {"script": "weights.stan", "prior_probability": 0.4, "set": {"K": 2}},
               "to": {"script": "weights.stan", "prior_probability": 0.6, "set": {"K": 3}}},
    "transitions": [{"type": "map", "from": "from", "to": "to", "functions": "moves.stanfunctions", "data": ["int K"],
      "forward": {"draw": ["int j ~ categorical(w)", "real u ~ beta(2, 3)"], "map": {"w": "split_at(w, j, u)"}},
      "reverse": {"draw": ["int j ~ discrete_range(1, K - 1)"],
                  "map": {"w": "merge_at(w, j)", "u": "w[j] / (w[j] + w[j + 1])"}}}]})~");
  check_mean(check_recovers_prior(target_in({manifest})), "w[3]", 1.0 / 3);
}

TEST_CASE("a map counts the free entries of constrained matrices and vectors") {
  SUBCASE("covariance to Cholesky factor and scales") {
    check_recovers_prior(
        joined("parameters { cov_matrix[2] S; } model { S ~ wishart(5, identity_matrix(2) / 5); }",
               R"(parameters { cholesky_factor_corr[2] L; vector<lower=0>[2] s; }
           model { L ~ lkj_corr_cholesky(2); s ~ lognormal(0, 0.5); })",
               R"~("forward": {"let": ["vector[2] d = sqrt(diagonal(S))", "real r = S[2, 1] / (d[1] * d[2])"],
                        "map": {"s": "d", "L": "[[1, 0], [r, sqrt(1 - r * r)]]"}},
            "reverse": {"map": {"S": "multiply_lower_tri_self_transpose(diag_pre_multiply(s, L))"}})~"));
  }
  SUBCASE("nothing to an array of vectors") {
    const RunSummary summary = check_recovers_prior(joined(
        "model { }",
        "parameters { array[2] vector[3] x; } model { x[1] ~ normal(0, 1); x[2] ~ normal([4, 5, 6]', 2); }",
        R"~("forward": {"draw": ["vector[3] u ~ std_normal()", "vector[3] v ~ normal([2, 2.5, 3]', 1.1)"], "map": {"x": "{u, 2 * v}"}},
            "reverse": {"map": {"u": "x[1]", "v": "x[2] / 2"}})~"));
    check_mean(summary, "x[2,3]", 6);
  }
  SUBCASE("a sum-to-zero vector") {
    check_recovers_prior(joined(
        "parameters { real h; } model { h ~ normal(0, 1); }",
        "parameters { sum_to_zero_vector[2] z; } model { target += normal_lpdf(sqrt2() * z[1] | 0, 1.5); }",
        R"~("forward": {"map": {"z": "[h, -h]'"}}, "reverse": {"map": {"h": "z[1]"}})~"));
  }
}

TEST_CASE("a parameter that `let` assigns to has its part in the Jacobian") {
  const auto normal = [](const std::string& type, const std::string& scale) {
    return "parameters { real same; " + type + " mu; } model { same ~ normal(0, 1); mu ~ normal(0, " + scale +
           "); }";
  };
  check_recovers_prior(joined(normal("real", "1"), normal("real", "2"),
                              R"("forward": {"let": ["mu = 2 * mu"]}, "reverse": {"let": ["mu /= 2"]})"));
  check_recovers_prior(joined(normal("vector[2]", "1"), normal("vector[2]", "2"),
                              R"("forward": {"let": ["for (i in 1:2) {", "mu[i] *= 2", "}"]},
                                 "reverse": {"let": ["(mu[1], same) = (mu[1] / 2, same); mu[2] /= 2"]})"));
}

TEST_CASE("a vector may be drawn whole") {
  check_recovers_prior(joined(
      "model { }", "parameters { vector[2] x; } model { x ~ normal(0, 1); }",
      R"~("forward": {"draw": ["vector[2] x ~ multi_normal([0, 0]', [[1, 0.5], [0.5, 2]])"]}, "reverse": {})~"));
}

TEST_CASE("an error in a map is shown at its place in the manifest") {
  const Folder folder;
  folder.write("a.stan", "parameters { vector[2] x; } model { x ~ normal(0, 1); }");
  const std::string manifest = R"~({"schema": "jrjc.rj/1",
"models": {"a": {"script": "a.stan"}, "b": {"script": "a.stan"}},
"transitions": [{"type": "map", "from": "a", "to": "b", "reverse": {"map": {"x": "x / 2", "u": "0"}},
"forward": {"draw": ["int u ~ bernoulli(0)"],
            "let": ["real two = 2"],
            "map": {"x": "two * x"}}}]})~";
  const auto refuses = [&](const std::string& old_part, const std::string& new_part,
                           std::initializer_list<std::string> words) {
    check_refused(
        [&] { validate(target_in({folder.write("s.json", replaced(manifest, old_part, new_part))}), {}); },
        words);
  };
  refuses("two * x", "two * y", {"s.json:6:33: error:", R"("map": {"x": "two * y"})"});
  refuses("two = 2", "two = 2 +", {"s.json:5:36: error: expected an expression"});
  refuses("bernoulli(0)", "bernoulli(0, 1, 2)", {"s.json:4:31: error:"});
  refuses("bernoulli(0)", "bernoulli(2)", {"none of", "s.json:4:31"});
  refuses("two * x", "two * x[1:1]", {"s.json:6:27", "size 1", "the new x"});
  refuses("two * x", "two * x[{1, 3}]", {"s.json:6:33", "3"});
}

TEST_CASE("a wrong map is refused, with the state at which it fails") {
  const auto refuses = [](const std::string& old_part, const std::string& new_part,
                          std::initializer_list<std::string> words) {
    check_refused([&] { validate(joined(one_scale, two_scales, replaced(split, old_part, new_part)), {}); },
                  words);
  };
  refuses("sqrt(a * b)", "(a + b) / 2",
          {"transitions[0].forward", "round trip", "from: s = ", "to:   a = ", "back: s = "});
  refuses("\"reverse\": {", R"~("reverse": {"draw": ["real s ~ normal(0, 1)"], )~",
          {"dimensions do not match", "2", "3"});
  refuses("\"s * u\"", "\"-s * u\"", {"none of", "in range"});
  refuses(", \"u\": \"sqrt(b / a)\"", "", {"transitions[0].reverse", "incomplete", "'u'"});
  refuses("\"a\":", "\"c\":", {"forward.map.c", "neither"});
  refuses("\"s * u\"", "\"s * u; u\"", {"not a statement"});
  refuses("s / u", "s / normal_rng(0, 1)", {"normal_rng"});
  refuses("s / u", "[s, u]", {"'new a' must be real"});
  refuses("real u ~ lognormal(0, 0.7)", "vector[2] u ~ dirichlet([1, 1]') T[0, 1]", {"expected a draw"});
  refuses("\"forward\": {", R"("forward": {"let": ["jacobian += s"], )",
          {"cannot use 'target' or 'jacobian'"});
  refuses("\"forward\": {", R"("forward": {"let": ["} {"], )", {"closes nothing"});
  refuses("\"forward\": {", R"~("forward": {"let": ["reject(\"never \", s)"], )~", {"none of", "never"});
  refuses("real u ~", "u ~", {"forward.draw[0]", "expected a draw"});
}

}  // namespace
}  // namespace jrjc::test
