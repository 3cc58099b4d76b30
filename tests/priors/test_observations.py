"""Likelihoods are checked, and models are compared only on the same observations."""

import json
import math
import re
import subprocess
import tempfile
import unittest
from os import environ
from pathlib import Path

from command import run, summary

Y = [0.9, 1.7, 0.4, 2.2, 1.3, 0.8, 3.1]
K = [0, 2, 1, 0, 4, 3, 1]
DATA = {"N": 7, "y": Y, "k": K, "x": [1, 3, 2, 5, 4, 7, 6.5], "z": [math.log(y) for y in Y], "w": Y[::-1]}
DATA["h"] = [0, *Y[1:-1], 0]
DATA |= {"b": [0, 1, 1, 0, 1, 1, 0], "c": [1, 1, 0, 0, 1, 0, 1], "trials": [5, 5, 6, 7, 4, 5, 6]}
HEAD = """data { int N; vector[N] y, x, z, w, h; array[N] int k, b, c, trials; }
parameters { real mu; real<lower=0> sigma; }
model { mu ~ normal(0, 1); sigma ~ lognormal(0, 0.5);
"""
NORMAL = "y ~ normal(mu, sigma);"
LOGNORMAL = "y ~ lognormal(mu, sigma);"
POISSON = "k ~ poisson(sigma);"


def files_of(likelihoods):
    return {f"m{number}.stan": HEAD + text + " }" for number, text in enumerate(likelihoods)}


class Observations(unittest.TestCase):
    def assert_equal_evidences(self, *likelihoods, flags=()):
        files = files_of(likelihoods)
        found = summary(files | {"d.json": DATA}, "evidence", *files, "--data", "d.json", *flags)[
            "logEvidence"
        ]
        for number, text in enumerate(likelihoods):
            self.assertAlmostEqual(
                found[f"m{number}"]["estimate"], found["m0"]["estimate"], delta=0.04, msg=text
            )

    def assert_refused(self, likelihoods, *parts, command="validate"):
        files = files_of(likelihoods)
        done = run(files | {"d.json": DATA}, command, *files, "--data", "d.json")
        self.assertEqual(done.returncode, 2, done.stdout)
        for part in parts:
            self.assertIn(part, done.stderr)

    def assert_accepted(self, *likelihoods, flags=()):
        files = files_of(likelihoods)
        done = run(files | {"d.json": DATA}, "validate", *files, "--data", "d.json", *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(len(re.findall(r"\(likelihood\) +normalised", done.stdout)), len(files), done.stdout)
        return done.stdout

    def test_an_observation_is_not_given_itself(self):
        for wrong in [
            "y ~ normal(mu * y, 1);",
            "for (n in 1:N) y[n] ~ normal(y[n] > 1 ? mu : 0, sigma);",
            "y ~ normal_id_glm(to_matrix(y), 0, [mu]', sigma);",
            "for (n in 1:N) y[n] ~ normal(mu, sigma) T[y[n] - 1, ];",
            "for (v in y) target += log_mix(0.5, normal_lpdf(v | mu * v, sigma), normal_lpdf(v | 0, 1));",
            "y[1] ~ normal(mu * y[N], sigma); y[2:] ~ normal(mu * y[:N - 1], sigma);",
        ]:
            with self.subTest(wrong):
                self.assert_refused([NORMAL, wrong], "m1.stan:4", "the likelihood")
        self.assert_refused(
            [NORMAL + "x ~ normal(0, 3);", "y ~ normal(mu * x, sigma); x ~ normal(mu * y, sigma);"],
            "m1.stan:4",
        )

    def test_a_prior_is_not_centred_on_each_observation(self):
        files = files_of([NORMAL, "y ~ normal(mu + u, sigma); u ~ normal(y, 1);"]) | {"d.json": DATA}
        files["m1.stan"] = files["m1.stan"].replace("real mu;", "real mu; vector[N] u;")
        self.assertIn("used twice", run(files, "validate", "m0.stan", "m1.stan", "--data", "d.json").stderr)
        files["m1.stan"] = files["m1.stan"].replace("normal(y, 1)", "normal(y[1], 1)")
        found = summary(files, "evidence", "m0.stan", "m1.stan", "--data", "d.json")
        self.assertIn("used twice", json.dumps(found))

    def test_trials_and_standard_errors_may_come_from_the_counts(self):
        totals = "array[N] int n; for (i in 1:N) n[i] = k[i] + trials[i];"
        self.assert_accepted(
            totals + "k ~ binomial_logit(n, mu);", totals + "k ~ beta_binomial(n, 1, sigma);"
        )
        ratios = "log(y ./ x) ~ {}mu, sqrt(sigma + inv(y) + inv(x)));"
        self.assert_accepted(ratios.format("normal("), ratios.format("student_t(4, "))

    def test_censored_parameters_may_have_limits_of_their_own(self):
        files = files_of(
            [NORMAL + "target += normal_lccdf(x[:2] | mu, sigma);", NORMAL + "hidden ~ normal(mu, sigma);"]
        )
        files["m1.stan"] = files["m1.stan"].replace("real mu;", "real mu; vector<lower=x[:2]>[2] hidden;")
        found = summary(files | {"d.json": DATA}, "evidence", *files, "--data", "d.json")["logEvidence"]
        self.assertAlmostEqual(found["m0"]["estimate"], found["m1"]["estimate"], delta=0.05)
        files["m1.stan"] = files["m1.stan"].replace("lower=x[:2]", "lower=x[:2] + 1")
        self.assertIn(
            "other limits", run(files | {"d.json": DATA}, "evidence", *files, "--data", "d.json").stderr
        )

    def test_observations_may_only_bound_parameters(self):
        files = files_of(["u ~ normal(mu, sigma);"]) | {"d.json": DATA}
        bounded = "real mu; vector<lower=y - 0.005, upper=y + 0.005>[N] u;"
        files["m0.stan"] = files["m0.stan"].replace("real mu;", bounded)
        rounded = summary(files, "evidence", "m0.stan", "--data", "d.json")["logEvidence"]["m0"]["estimate"]
        exact = summary(files | files_of([NORMAL]), "evidence", "m0.stan", "--data", "d.json")["logEvidence"]
        self.assertAlmostEqual(rounded, exact["m0"]["estimate"] + len(Y) * math.log(0.01), delta=0.1)

    def test_a_series_of_library_densities_needs_no_integral(self):
        listing = self.assert_accepted(
            NORMAL,
            "vector[N] m = rep_vector(mu, N); for (n in 2:N) m[n] += (y[n - 1] - m[n - 1]) / 2;"
            "y ~ normal(m, sigma);",
            "y[N] ~ normal(0, sigma); y[:N - 1] ~ normal(mu * y[2:], sigma);",
            "y[1] ~ normal(0, 1); y[2:] ~ normal_id_glm(to_matrix(y[:N - 1]), 0, [mu]', sigma);",
            "y[1] ~ normal(0, 1); for (n in 2:N) y[n] ~ normal(mu * mean(y[:n - 1]), sigma) T[0, ];",
        )
        self.assertNotIn("integration", listing)

    def test_densities_combine_only_as_probabilities_do(self):
        first, second = "normal_lpdf(y[n] | 0, sigma)", "normal_lpdf(y[n] | 1, sigma)"
        for wrong in [
            f"inv_logit(mu) * {first} + inv_logit(-mu) * {second}",
            f"{first} > {second} ? {first} : {second}",
        ]:
            self.assert_refused([NORMAL, f"for (n in 1:N) target += {wrong};"], "its integral over")
        self.assert_refused([NORMAL + "y ~ normal(0, 1);"], "not normalised", command="evidence")

    def test_the_same_tally_may_be_another_response(self):
        binary = "b ~ bernoulli_logit(mu);"
        for other in [
            "c ~ bernoulli_logit(mu * x);",
            "for (n in 1:N) (c[n] + 1) ~ categorical_logit([0, mu]');",
            "for (n in 1:N) target += c[n] * mu - log1p_exp(mu);",
        ]:
            self.assert_refused([binary, other], "in another order", "--observed")
        self.assert_refused([NORMAL + binary, NORMAL + "c ~ bernoulli_logit(mu);"], "in another order")
        self.assert_refused(
            ["b[:3] ~ bernoulli_logit(mu);", "b[2:4] ~ bernoulli_logit(mu);"], "in another order"
        )
        self.assert_accepted(binary, "c ~ bernoulli_logit(mu);", flags=["--observed=b", "--observed=c"])
        self.assert_accepted(
            "b[2:] ~ bernoulli_logit(mu);",
            "for (n in 2:N) b[n] ~ bernoulli_logit(mu * b[n - 1]);",
            "for (n in 2:N)"
            " target += log_mix(0.5, bernoulli_logit_lpmf(b[n] | mu), bernoulli_lpmf(b[n] | 0.5));",
        )

    def test_rows_that_move_together_are_the_same(self):
        files = files_of(["b ~ bernoulli_logit(mu * x);"]) | {"d.json": DATA}
        order = [1, 0, 2, 3, 4, 6, 5]
        for moved, status in [(["b", "x"], 0), (["b"], 2)]:
            files["e.json"] = DATA | {name: [DATA[name][i] for i in order] for name in moved}
            done = run(files, "validate", "m0.stan:d.json", "m0.stan:e.json")
            self.assertEqual(done.returncode, status, done.stderr)

    def test_censored_observations_have_the_same_limits(self):
        loop = "for (n in 1:N) if (b[n]) target += {}; else {};"
        right = loop.format("lognormal_lccdf(y[n] | mu, sigma)", "y[n] ~ lognormal(mu, sigma)")
        self.assert_refused([right, right.replace("lccdf(y", "lccdf(x")], "other limits")
        self.assert_refused([right, right.replace("lccdf", "lcdf")], "other limits")
        self.assert_equal_evidences(
            "y ~ lognormal(mu, sigma); target += lognormal_lccdf(x[1:2] | mu, sigma);",
            "log(y) ~ normal(mu, sigma); target += normal_lccdf(log(x[1:2]) | mu, sigma);",
        )

    def test_a_given_total_is_not_described(self):
        shares = "softmax(mu * x / 9)"
        self.assert_refused([POISSON, f"k ~ multinomial({shares});"], "6 values of 'k'", "totals")
        self.assert_equal_evidences(
            f"k ~ poisson(sigma * {shares});", f"k ~ multinomial({shares}); sum(k) ~ poisson(sigma);"
        )

    def test_a_truncation_holds_the_observations(self):
        self.assert_refused([NORMAL, NORMAL + "target += -N * normal_lcdf(0 | mu, sigma);"], "m1.stan:4")
        loop = "for (n in 1:N) target += poisson_lpmf(k[n] + 1 | sigma) - poisson_lccdf({} | sigma);"
        self.assert_accepted(loop.format(0), "for (n in 1:N) k[n] + 1 ~ poisson(sigma);")
        self.assert_refused([loop.format(0), loop.format(1)], "m1.stan:4")

    def test_a_distribution_function_of_parameters_may_be_likelihood(self):
        self.assert_equal_evidences(
            "y ~ skew_normal(mu, sigma, 2);",
            "for (n in 1:N) target += normal_lpdf(y[n] | mu, sigma)"
            " + std_normal_lcdf(2 * (y[n] - mu) / sigma);",
        )
        self.assert_equal_evidences(
            "y ~ normal(mu, sigma) T[0, ];", NORMAL + "target += -N * std_normal_lcdf(mu / sigma);"
        )

    def test_a_constraint_that_reads_observations_must_cancel(self):
        files = files_of([NORMAL, NORMAL]) | {"d.json": DATA}
        for value, status in [("y[1] - mu", 2), ("y[1] * sigma", 0)]:
            block = f"transformed parameters {{ real<lower=0> gap = {value}; }} model {{"
            files["m1.stan"] = files["m0.stan"].replace("model {", block)
            done = run(files, "validate", "m0.stan", "m1.stan", "--data", "d.json")
            self.assertEqual(done.returncode, status, done.stderr)

    def test_a_factor_free_of_parameters_is_restored(self):
        self.assert_equal_evidences(
            "k ~ binomial_logit(trials, mu);",
            "for (n in 1:N) target += k[n] * mu - trials[n] * log1p_exp(mu);",
        )
        hurdle = """for (n in 1:N) if (h[n] == 0) target += log_inv_logit(mu);
        else {{ target += log1m_inv_logit(mu); {} }}"""
        self.assert_equal_evidences(
            hurdle.format("h[n] ~ lognormal(0, sigma);"), hurdle.format("log(h[n]) ~ normal(0, sigma);")
        )

    def test_a_multivariate_normal_may_be_written_out(self):
        matrix = "matrix[N, N] S = add_diag(gp_exp_quad_cov(to_array_1d(x), 1.0, sigma), 0.1 + exp(mu));"
        kernel = matrix + "target += -0.5 * quad_form(inverse(S), y);"
        library = matrix + "y ~ multi_normal(rep_vector(0, N), S);"
        self.assert_equal_evidences(library, kernel + "target += -0.5 * log_determinant(S);")
        self.assert_refused([library, kernel], "m1.stan:4")

    def test_row_totals_may_be_the_observations(self):
        program = """data { array[4, 3] int<lower=0, upper=1> y; }
        transformed data { array[4] int s; for (i in 1:4) s[i] = sum(y[i]); }
        parameters { real<lower=0, upper=1> present; real<lower=0, upper=1> p; }
        model { for (i in 1:4) {
          real seen = log(present) + binomial_lpmf(s[i] | 3, p);
          target += s[i] > 0 ? seen : log_sum_exp(seen, log1m(present)); } }"""
        files = {"d.json": {"y": [[0, 1, 1], [0, 0, 0], [1, 0, 0], [0, 0, 0]]}, "a.stan": program}
        files["b.stan"] = program[: program.index("model")] + "model { s ~ binomial(3, p); }"
        done = run(files, "validate", "a.stan", "b.stan", "--data", "d.json")
        self.assertRegex(done.stdout, "normalised +4 values of 's'", done.stderr)

    def test_a_few_wrong_rows_are_found_among_many(self):
        size = 5000
        program = """data { int N; vector[N] y; vector[N] weight; }
        parameters { real mu; real<lower=0> sigma; }
        model { mu ~ normal(0, 1); sigma ~ lognormal(0, 0.5);
          for (n in 1:N) target += -0.5 * weight[n] * square((y[n] - mu) / sigma) - log(sigma); }"""
        data = {"N": size, "y": [2 * math.sin(n) for n in range(size)], "weight": [1] * size}
        library = program[: program.index("for (n")] + "y ~ normal(mu, sigma); }"
        for weight, status in [(1, 0), (2, 2)]:
            data["weight"][2777] = weight
            files = {"a.stan": program, "b.stan": library, "d.json": data}
            done = run(files, "validate", "a.stan", "b.stan", "--data", "d.json")
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)

    def test_a_transformed_response_gets_its_jacobian_once(self):
        self.assert_equal_evidences(
            LOGNORMAL,
            "log(y) ~ normal(mu, sigma);",
            "log(y) ~ normal(mu, sigma); target += -sum(log(y));",
            "log10(y) ~ normal(mu / log(10), sigma / log(10)); target += -sum(log(y));",
            "z ~ normal(mu, sigma);",
            "z ~ normal(mu, sigma); target += -sum(z);",
        )

    def test_values_count_and_not_names_or_order(self):
        self.assert_equal_evidences(
            NORMAL,
            "w ~ normal(mu, sigma);",
            "append_row(y[4:], y[:3]) ~ normal(mu, sigma);",
            "(y - mean(y)) / sd(y) ~ normal((mu - mean(y)) / sd(y), sigma / sd(y));",
        )

    def test_a_kernel_is_completed(self):
        self.assert_equal_evidences(
            NORMAL,
            "target += -0.5 * dot_self(y - mu) / sigma^2 - N * log(sigma);",
            "for (n in 1:N) target += -0.5 * square((y[n] - mu) / sigma) - log(sigma);",
            "(y - mu) / sigma ~ std_normal(); target += -N * log(sigma);",
        )
        self.assert_equal_evidences("y ~ exponential(sigma);", "target += N * log(sigma) - sigma * sum(y);")
        self.assert_equal_evidences(POISSON, "for (n in 1:N) target += k[n] * log(sigma) - sigma;")

    def test_a_code_for_missing_is_no_observation(self):
        self.assert_equal_evidences(
            "for (n in 1:N) if (n != 5) k[n] ~ binomial_logit(3, mu);",
            "for (n in 1:N) if (k[n] != 4) k[n] ~ binomial_logit(3, mu);",
        )

    def test_a_series_conditions_on_its_start(self):
        self.assert_equal_evidences(
            "y[2:] ~ normal(y[:N - 1] + mu, sigma);",
            "y[2:] - y[:N - 1] ~ normal(mu, sigma);",
            "for (n in 2:N) target += -0.5 * square((y[n] - y[n - 1] - mu) / sigma) - log(sigma);",
        )

    def test_a_truncation_may_be_written_out(self):
        self.assert_equal_evidences(
            "y ~ normal(mu, sigma) T[0, ];",
            "target += normal_lpdf(y | mu, sigma) - N * normal_lccdf(0 | mu, sigma);",
            "y ~ normal(mu, sigma); target += -N * log(Phi(mu / sigma));",
        )
        self.assert_equal_evidences(
            "y ~ normal(mu, sigma) T[, 4];",
            "y ~ normal(mu, sigma); target += -N * log(normal_cdf(4 | mu, sigma));",
        )
        self.assert_refused(
            [NORMAL, NORMAL + "target += -N * log(Phi((5 - mu) / sigma));"], "the term at line 4"
        )

    def test_a_normaliser_is_not_taken_for_a_prior(self):
        self.assert_equal_evidences(
            "for (n in 2:3) k[n] ~ poisson(sigma) T[1, ];",
            "k[2:3] ~ poisson(sigma); target += -2 * log1m_exp(-sigma);",
        )

    def test_the_discretised_form_compares_with_counts(self):
        rounded = "log_diff_exp(normal_lcdf(k[n] + 0.5 | mu, sigma), normal_lcdf(k[n] - 0.5 | mu, sigma))"
        files = files_of([POISSON, f"for (n in 1:N) target += {rounded};"])
        done = run(files | {"d.json": DATA}, "validate", *files, "--data", "d.json")
        self.assertRegex(done.stdout, "normalised +7 values of 'k', checked by integration")

    def test_a_limit_of_detection_compares_with_a_hurdle(self):
        loop = "for (n in 1:N) if (h[n] == 0) target += {}; else target += {} exponential_lpdf(h[n] | sigma);"
        hurdle = loop.format("log_inv_logit(mu)", "log1m_inv_logit(mu) +")
        self.assert_refused([hurdle, "h ~ exponential(sigma);"], "to 2 of the 7", "least_recordable")
        files = files_of([hurdle, loop.format("exponential_lcdf(0.05 | sigma)", "")])
        done = run(files | {"d.json": DATA}, "validate", *files, "--data", "d.json")
        self.assertEqual(done.stdout.count("normalised   7 values of 'h'"), 2, done.stdout + done.stderr)

    def test_capture_histories_are_summed_row_by_row(self):
        program = """data { array[4, 3] int<lower=0, upper=1> y; }
        parameters { real<lower=0, upper=1> present; real<lower=0, upper=1> p; }
        model { for (i in 1:4) {
          real seen = log(present) + bernoulli_lpmf(y[i] | p);
          target += (sum(y[i]) > 0 ? seen : log_sum_exp(seen, log1m(present))) + SLIP; } }"""
        files = {
            "d.json": {"y": [[0, 1, 1], [0, 0, 0], [1, 0, 0], [0, 0, 0]]},
            "right.stan": program.replace("SLIP", "0"),
            "all.stan": program.replace("SLIP", "0")
            .replace("log1m(present)", "negative_infinity()")
            .replace("log(present) +", ""),
            "wrong.stan": program.replace("SLIP", "y[i, 1] * log(p)"),
        }
        done = run(files, "validate", "right.stan", "all.stan", "--data", "d.json")
        self.assertEqual(done.stdout.count("normalised   12 values of 'y'"), 2, done.stdout + done.stderr)
        self.assertEqual(run(files, "validate", "right.stan", "wrong.stan", "--data", "d.json").returncode, 2)

    def test_a_missing_value_that_is_a_parameter_is_no_observation(self):
        files = files_of(["y[:6] ~ normal(mu, sigma);", "append_row(y[:6], lost) ~ normal(mu, sigma);"])
        files["m1.stan"] = files["m1.stan"].replace("real mu;", "real mu; real lost;")
        found = summary(files | {"d.json": DATA}, "evidence", *files, "--data", "d.json")["logEvidence"]
        self.assertAlmostEqual(found["m0"]["estimate"], found["m1"]["estimate"], delta=0.04)

    def test_a_constant_that_the_density_has_already_counts_once(self):
        self.assert_equal_evidences(NORMAL, NORMAL + "target += -0.5 * N * log(2 * pi());")

    def test_a_survival_function_may_be_written_out(self):
        self.assert_equal_evidences(
            "for (n in 1:N) if (x[n] > 4) target += exponential_lccdf(y[n] | sigma);"
            " else y[n] ~ exponential(sigma);",
            "for (n in 1:N) target += x[n] > 4 ? -sigma * y[n] : log(sigma) - sigma * y[n];",
        )
        self.assert_equal_evidences(
            "for (n in 1:N) if (b[n]) y[n] ~ exponential(sigma);"
            " else target += exponential_lccdf(y[n] | sigma);",
            "target += sum(b) * log(sigma) - sigma * sum(y);",
        )

    def test_a_likelihood_whose_integral_varies_is_refused(self):
        wrong = "target += -0.5 * dot_self(y - mu) / sigma^2;"
        self.assert_refused([NORMAL, wrong], "m1.stan:4", "its integral over the observations is")
        self.assert_refused([wrong.replace("y - mu", "y")], "not normalised", command="evidence")

    def test_other_observations_are_refused(self):
        self.assert_refused([NORMAL, "y[2:] ~ normal(mu, sigma);"], "7 values of 'y'", "6 values of 'y'")
        self.assert_refused([NORMAL, "x ~ normal(mu, sigma);"], "which are other values")
        self.assert_refused([NORMAL, NORMAL + "x ~ normal(mu, 1);"], "14 values")
        self.assert_refused([POISSON, "sum(k) ~ poisson(N * sigma);"], "1 value of 'k'")
        self.assert_refused([NORMAL, ""], "0 values")

    def test_a_probability_is_not_set_against_a_density(self):
        self.assert_refused(
            [POISSON, "to_vector(k) ~ normal(mu, sigma);"], "'m0' gives a probability", "log_diff_exp"
        )

    def test_the_user_names_what_is_observed(self):
        either = [
            "(y - x - mu) / sigma ~ std_normal(); target += -N * log(sigma);",
            "y - x - mu ~ normal(0, sigma);",
        ]
        self.assert_refused(either, "--observed")
        self.assert_equal_evidences(*either, flags=["--observed", "y"])
        self.assertIn(
            "no data block",
            run(
                files_of([NORMAL]) | {"d.json": DATA}, "evidence", "m0.stan", "--data=d.json", "--observed=u"
            ).stderr,
        )

    def test_compare_refuses_files_of_other_observations(self):
        with tempfile.TemporaryDirectory() as scratch:

            def jrjc(*words):
                return subprocess.run(
                    [environ["JRJC"], *words], cwd=scratch, capture_output=True, text=True, check=False
                )

            Path(scratch, "d.json").write_text(json.dumps(DATA))
            for name, text in files_of(
                [
                    NORMAL,
                    "log(y) ~ normal(mu, sigma);",
                    "x ~ normal(mu, sigma);",
                    "b ~ bernoulli_logit(mu);",
                    "c ~ bernoulli_logit(mu);",
                ]
            ).items():
                Path(scratch, name).write_text(text)
                jrjc("evidence", name, "--data=d.json", "--no-cache", "--output", name[:2] + ".json")
            self.assertEqual(jrjc("compare", "m0.json", "m1.json").returncode, 0)
            self.assertIn("their observations", jrjc("compare", "m0.json", "m2.json").stderr)
            self.assertIn("the order", jrjc("compare", "m3.json", "m4.json").stderr)
            jrjc("evidence", "m4.stan", "--data=d.json", "--no-cache", "--observed=c", "--output=named.json")
            self.assertEqual(jrjc("compare", "m3.json", "named.json").returncode, 0)


if __name__ == "__main__":
    unittest.main()
