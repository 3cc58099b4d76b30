"""The library at the edges of its domains, through `jrjc log-density`. JRJC names the program."""

import itertools
import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

JRJC = Path(os.environ["JRJC"]).resolve()
DATA = {"N": 0, "none": [], "no_counts": [], "inf": "Infinity", "nan": "NaN"}
PROGRAM = """
functions {{ {functions} }}
data {{ int N; vector[N] none; array[N] int no_counts; real inf; real nan; }}
parameters {{ real a; }}
model {{ {body} }}
"""


def run(program, points):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "m.stan").write_text(program)
        (folder / "data.json").write_text(json.dumps(DATA))
        (folder / "at.json").write_text(json.dumps(points))
        words = [JRJC, "log-density", "m.stan", "--data", "data.json", "--at", "at.json", "--no-cache"]
        return subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)


def evaluate(body, *points, functions=""):
    """The answer at each value of `a`. A body with no semicolon is added to the target."""
    statements = body if ";" in body else f"target += {body};"
    done = run(PROGRAM.format(functions=functions, body=statements), [[a] for a in points])
    if done.returncode != 0:
        raise AssertionError(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def log_sum_exp(terms):
    largest = max(terms)
    return largest + math.log(sum(math.exp(term - largest) for term in terms))


def log_inv_logit(x):
    return -math.log1p(math.exp(-x))


class Case(unittest.TestCase):
    def check(self, body, exact, at=0.3, tolerance=1e-7, functions=""):
        """Compares the value with `exact(a)`, and the gradient with its differences."""
        with self.subTest(body):
            [got] = evaluate(body, at, functions=functions)
            self.assertIsNotNone(got["log_density"], got)
            slope = (exact(at + 1e-5) - exact(at - 1e-5)) / 2e-5
            for ours, right in ((got["log_density"], exact(at)), (got["gradient"][0], slope)):
                self.assertAlmostEqual(ours, right, delta=tolerance * max(1, abs(right)))

    def check_rejected(self, body, at, reason):
        with self.subTest(body):
            [got] = evaluate(body, at)
            self.assertIsNone(got["log_density"])
            self.assertIn(reason, got["rejected"])


class Reductions(Case):
    def test_only_a_leading_nan_is_the_extreme(self):
        for name, extreme in (("max", 2), ("min", 0.3)):
            for x in ("[nan, a]", "{nan, a}", "[[nan, a], [1, 2]]", "[nan]'"):
                self.check(f"is_nan({name}({x}))", lambda a: 1)
            self.check(f"{name}([a, nan, 2])", lambda a, e=extreme: 2 if e == 2 else a)
        self.check("(max(none) == -inf) + (min(none) == inf)", lambda a: 2)

    def test_one_element_has_no_variance(self):
        self.check("variance([nan]) + sd({inf}) + sd([a])", lambda a: 0)

    def test_nan_reaches_a_sum_of_exponentials(self):
        self.check("is_nan(log_sum_exp([a, nan])) + is_nan(log_sum_exp([nan, a]))", lambda a: 2)


class Checks(Case):
    def test_scalar_arguments_are_checked_with_no_variates(self):
        for body in (
            "none ~ normal(0, a);",
            "none ~ normal(2 * none, a) T[0, ];",
            "normal_lccdf(none | 0, a)",
            "normal_cdf(none | 0, a)",
            "student_t_lpdf(none | a, none, 1)",
            "lognormal_lpdf(none | none, a)",
            "scaled_inv_chi_square_lpdf(none | none, a)",
            "uniform_lpdf(none | 0, a)",
            "poisson_lpmf(no_counts | a)",
            "binomial_lpmf(no_counts | no_counts, a)",
            "neg_binomial_2_lpmf(no_counts | exp(none), a)",
            "normal_id_glm_lpdf(none | rep_matrix(0, N, 1), 0, [1]', a)",
        ):
            with self.subTest(body):
                bad, good = evaluate(body, -1, 0.5)
                self.assertIn("-1", bad["rejected"])
                self.assertNotIn("element", bad["rejected"])
                self.assertEqual(good["log_density"], 1 if "_cdf" in body else 0)

    def test_what_stan_does_not_check_with_no_variates(self):
        for body in (
            "cauchy_lpdf(none | 0, a)",
            "double_exponential_lpdf(none | 0, a)",
            "beta_lpdf(none | a, a)",
            "normal_lpdf(none | 0, 1.0 / N)",
            "normal_lpdf(none | 0, none * a)",
            "neg_binomial_2_log_glm_lpmf(no_counts | rep_matrix(0, N, 1), 0, [1]', a)",
            "multi_normal_lpdf(rep_array([0]', N) | [0]', [[a]])",
            "ordered_logistic_lpmf(no_counts | none, [0, a]')",
            "categorical_logit_lpmf(no_counts | none)",
        ):
            self.check(body, lambda a: 0, at=-1)

    def test_a_cholesky_factor_is_triangular(self):
        self.check_rejected(
            "multi_normal_cholesky_lpdf({[0, 0]'} | [0, 0]', [[4, a], [a, 4]])", 1, "triangular"
        )
        self.check_rejected(
            "multi_normal_cholesky_lpdf([0, 0] | {[0, 0]}, [[4, a], [a, 4]])", 1, "triangular"
        )
        draw = "transformed data { vector[2] y = multi_normal_cholesky_rng([0, 0]', [[4, 1], [1, 4]]); }"
        done = run(draw + "parameters { real a; } model { a ~ normal(y, 1); }", [[0]])
        self.assertIn("not lower triangular", done.stderr)

    def test_a_singular_matrix_is_rejected_however_it_rounds(self):
        points = [0.1 * k for k in range(1, 200)]
        for matrix in ("[[a, a], [a, a]]", "[[a, 0.01, a], [0.01, 1, 0.01], [a, 0.01, a]]"):
            zero = f"rep_vector(0, rows({matrix}))"
            for body in (
                f"multi_normal_lpdf({zero} | {zero}, {matrix})",
                f"multi_normal_prec_lpdf({zero} | {zero}, {matrix})",
                f"multi_student_t_lpdf({zero} | 3, {zero}, {matrix})",
                f"wishart_lpdf({matrix} | 5, identity_matrix(rows({matrix})))",
                f"sum(inverse_spd({matrix}))",
            ):
                with self.subTest(body):
                    for got in evaluate(body, *points):
                        self.assertIn("positive definite", got.get("rejected", ""))

    def test_a_nearly_singular_or_badly_scaled_matrix_is_not(self):
        self.check("log_determinant_spd([[1, 1], [1, 1 + 2^-44]]) + a", lambda a: a - 44 * math.log(2))
        self.check("log_determinant_spd([[1e30, 0], [0, a * 1e-30]])", math.log)


class Limits(Case):
    def test_impossible_categories(self):
        self.check("categorical_logit_lpmf({2, 3} | [-inf, a, 0]')", lambda a: a - 2 * log_sum_exp([a, 0]))
        self.check("multinomial_logit_lpmf({0, 2, 0} | [-inf, a, 0]')", lambda a: 2 * log_inv_logit(a))
        self.check("categorical_logit_glm_lpmf(2 | [1], [-inf, 0, 0]', [[0, a, 0]])", log_inv_logit)
        self.check("ordered_logistic_lpmf(2 | a, [-inf, 0, inf]')", lambda a: log_inv_logit(-a))
        self.check(
            "ordered_probit_lpmf(3 | a, [-inf, 0, inf]')", lambda a: math.log(math.erfc(-a / 2**0.5) / 2)
        )
        self.check("log_mix([0.5, 0.5], [-inf, a])", lambda a: a - math.log(2))
        for odds in ("[-inf, a - inf]'", "[inf, a]'", "[a, nan]'"):
            self.check_rejected(f"categorical_logit_lpmf(2 | {odds})", 0, "log odds")

    def test_certain_outcomes(self):
        for body in (
            "bernoulli_logit_lpmf({0, 1} | a + [-inf, inf])",
            "binomial_logit_lpmf({0, 4} | 4, a + [-inf, inf])",
            "binomial_lpmf({0, 4} | 4, [0 * a, 1 + 0 * a])",
            "ordered_logistic_lpmf({1, 3} | a + [-inf, inf]', [a, 1]')",
            "ordered_probit_lpmf({1, 3} | a + [-inf, inf]', [a, 1]')",
            "poisson_lpmf(0 | 0 * a) + poisson_log_lpmf(0 | a - inf) + poisson_lcdf(2 | 0 * a)",
            "neg_binomial_2_lpmf(0 | 0 * a, a) + neg_binomial_2_lcdf({0, 2} | 0 * a, a)",
            "neg_binomial_2_log_lpmf(0 | a - inf, a)",
            "neg_binomial_lpmf(0 | a, a + inf) + neg_binomial_lcdf({0, 2} | a, a + inf)",
        ):
            self.check(body, lambda a: 0, tolerance=1e-12)

    def test_impossible_outcomes_leave_the_rest_of_a_mixture(self):
        for part in (
            "categorical_logit_lpmf(1 | [-inf, a]')",
            "binomial_logit_lpmf(1 | 4, a - inf)",
            "ordered_logistic_lpmf(1 | a, [-inf, 0]')",
            "neg_binomial_2_lpmf(1 | 0 * a, a)",
            "neg_binomial_2_lccdf(0 | 0 * a, a)",
            "neg_binomial_2_log_lpmf(1 | a - inf, a)",
            "poisson_lpmf(1 | 0 * a)",
            "hmm_marginal([[a, -inf], [a, a]], [[1, 0], [a, 1 - a]], [1, 0]')",
        ):
            self.check(f"log_sum_exp({part}, 2 * a)", lambda a: 2 * a)

    def test_the_slope_at_a_mean_of_zero(self):
        [got] = evaluate("neg_binomial_2_lpmf(0 | a, 3) + poisson_lpmf(0 | a)", 0)
        self.assertAlmostEqual(got["gradient"][0], -2)


def hmm_paths(emissions, transitions, initial):
    """The log density of each possible path and the observations."""
    paths = {}
    for path in itertools.product(range(len(initial)), repeat=len(emissions[0])):
        steps = [initial[path[0]], *(transitions[i][j] for i, j in itertools.pairwise(path))]
        if min(steps) > 0:
            paths[path] = sum(map(math.log, steps)) + sum(emissions[k][t] for t, k in enumerate(path))
    return paths


class HiddenMarkov(Case):
    """Each model is text that both Stan and Python read, in which `a` is a parameter."""

    SHARP = "[[-a, -900 * a, -1, -2], [-1, -a, -7000 * a, -1], [-3, -4000, -5000, a]]"
    MILD = "[[-a, -2, -1, -2], [-1, -a, -3 * a, -1], [-3, -1, 0, a]]"
    ONE_WAY = "[[1 - a, a, 0], [0, 0.6, 0.4], [0, 0, 1]]"
    TRANSITIONS = (
        ONE_WAY,
        "[[1 - a, a, 0], [a * 1e-300, 0.6, 0.4], [0, 1e-200, 1]]",
        "[[0.9 - a, a, 0.1], [0.1, 0.6, 0.3], [0.2, 0.2, 0.6]]",
    )

    def test_the_marginal_sums_over_paths(self):
        for parts in itertools.product((self.SHARP, self.MILD), self.TRANSITIONS, ("[a, 1 - a, 0]",)):

            def exact(a, parts=parts):
                return log_sum_exp(list(hmm_paths(*(eval(part, {"a": a}) for part in parts)).values()))

            self.check("hmm_marginal({}, {}, {}')".format(*parts), exact, at=0.75)

    def test_a_state_that_fades_slowly_is_kept(self):
        emissions = "append_col(rep_matrix([-1, 0]', 1000), [0, -inf]')"
        self.check(
            f"hmm_marginal({emissions}, [[a, 1 - a], [0, 1]], [1, 0]')", lambda a: 1000 * (math.log(a) - 1)
        )

    def test_a_parameter_times_a_structural_zero(self):
        self.check(
            "hmm_marginal([[-1, -900, -1], [-1, -1, -2000]], "
            "[[1, 0], [0, 1]] + a * [[-1, 1], [0, 0]], [1, 0]')",
            lambda a: 2 * math.log1p(-a) - 902,
        )

    def test_state_probabilities_and_draws(self):
        parts = (self.SHARP, self.ONE_WAY, "[a, 1 - a, 0]")
        paths = hmm_paths(*(eval(part, {"a": 0.75}) for part in parts))
        total = log_sum_exp(list(paths.values()))
        shares = [sum(math.exp(log - total) for path, log in paths.items() if path[3] == k) for k in range(3)]
        arguments = "{}, {}, {}'".format(*parts)
        program = f"""
            transformed data {{
              real a = 0.75;
              matrix[3, 4] exact = hmm_hidden_state_prob({arguments});
              vector[3] counts = rep_vector(0, 3);
              for (i in 1:4000) counts[hmm_latent_rng({arguments})[4]] += 1;
            }}
            parameters {{ vector[3] x; vector[3] y; real z; }}
            model {{ target += x' * exact[:, 4] + y' * counts / 4000 + z * exact[1, 2]; }}"""
        got = json.loads(run(program, [[0] * 7]).stdout)["gradient"]
        for k, share in enumerate(shares):
            self.assertAlmostEqual(got[k], share, places=10)
            self.assertAlmostEqual(got[3 + k], share, delta=0.035)
        self.assertAlmostEqual(got[6], 1)


class Decompositions(Case):
    """Each decomposition is put together again, which must give the derivative of the plain formula."""

    def check_same(self, setup, through, plain, at):
        with self.subTest(setup=setup, through=through):
            answers = (
                evaluate(f"{setup} target += {through};", *at),
                evaluate(f"{setup} target += {plain};", *at),
            )
            for ours, right in zip(*answers, strict=True):
                self.assertAlmostEqual(ours["log_density"], right["log_density"], places=9)
                self.assertAlmostEqual(ours["gradient"][0], right["gradient"][0], places=8)

    def test_repeated_values(self):
        at = [0.03 * k for k in range(1, 30)]
        for n in (3, 4, 25):
            setup = f"""matrix[{n}, {n}] C = add_diag(rep_matrix(a, {n}, {n}), 1 - a);
                        vector[{n}] y = sin(linspaced_vector({n}, 1, 9)); vector[{n}] z = cos(3 * y);"""
            eigen = "dot_product(eigenvectors_sym(C)' * y, (eigenvectors_sym(C)' * z) ./ eigenvalues_sym(C))"
            self.check_same(setup, eigen, "y' * (C \\ z)", at)
            setup += f"C = append_row(C[2:{n}], C[1]);"
            svd = "dot_product(svd_V(C)' * y, (svd_U(C)' * z) ./ singular_values(C))"
            self.check_same(setup, svd, "y' * (C \\ z)", at)

    def test_a_rotation_has_equal_singular_values(self):
        setup = "matrix[2, 2] C = [[cos(a), sin(a)], [-sin(a), cos(a)]];"
        self.check_same(setup, "(svd_U(C) * svd_V(C)')[1, 2]", "sin(a)", [0, 0.3, 1, 2])

    def test_singular_values_of_zero(self):
        setup = "matrix[4, 3] C = [1, a, 2, a * a]' * [a, 1, 3];"
        self.check_same(
            setup,
            "sum(diag_post_multiply(svd_U(C), singular_values(C)) * svd_V(C)')",
            "sum(C)",
            [0.3, 0.7, 2],
        )

    def test_qr_of_a_matrix_that_is_already_triangular(self):
        setup = "matrix[3, 2] C = [[2, 1], [a, -3], [2 * a, a]];"
        self.check_same(setup, "sum(qr_thin_Q(C) * qr_thin_R(C))", "sum(C)", [0, 0.3])

    def test_the_determinant_of_a_singular_matrix(self):
        self.check("determinant([[1, 2], [2, 4 + a]])", lambda a: a, at=0)
        self.check("determinant([[0, 2, 0], [0, 0, 3], [a, 0, 0]])", lambda a: 6 * a, at=0)


class Doses(Case):
    def test_a_dose_marked_by_output_times_is_not_stepped_over(self):
        rates = "vector f(real t, vector y, real k) { return -k * y + (t > 5 && t < 5.1 ? 100 : 0); }"

        def exact(k):
            return 100 / k * -math.expm1(-0.1 * k) * math.exp(-2.9 * k)

        for solver, times in itertools.product(("rk45", "ckrk", "bdf", "adams"), ("5.05, 8", "5, 5.1, 8")):
            body = f"ode_{solver}(f, [0]', 0, {{{times}}}, a)[{times.count(',') + 1}, 1]"
            self.check(body, exact, tolerance=1e-3, functions=rates)


if __name__ == "__main__":
    unittest.main()
