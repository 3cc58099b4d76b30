"""One model, written in many ways, has one evidence."""

import math
import random
import unittest

from command import summary

Y = [0.9, 1.7, 0.4, 2.2, 1.3, 0.8]
SCALE = 1.5
FUNCTIONS = """functions {
  real kernel_lpdf(real x, real s) { return -0.5 * square(x / s); }
  real own_lpdf(real x, real s) { return normal_lupdf(x | 0, s); }
  void prior_lp(real x, real s) { x ~ normal(0, s); }
  real noise_lpdf(vector y, real m) { return -0.5 * dot_self(y - m) - 0.5 * size(y) * log(2 * pi()); }
}
data { int N; vector[N] y; real s; }
"""
# Each gives `mu` a half-normal prior: its declaration, and its statements.
PRIORS = [
    ("real<lower=0> mu;", "mu ~ normal(0, s);"),
    ("real<lower=0> mu;", "mu ~ normal(0, s) T[0, ];"),
    ("real<lower=0> mu;", "target += normal_lpdf(mu | 0, s) - normal_lccdf(0 | 0, s);"),
    ("real<lower=0> mu;", "mu ~ normal(0, s); target += log(2);"),
    ("real<lower=0> mu;", "target += -0.5 * square(mu / s);"),
    ("real<lower=0> mu;", "target += -0.5 * square(mu / s) - log(s) + 0.5 * log(2 / pi());"),
    ("real<lower=0> mu;", "mu ~ kernel(s);"),
    ("real<lower=0> mu;", "mu ~ own(s);"),
    ("real<lower=0> mu;", "prior_lp(mu, s);"),
    ("real<lower=0> mu;", "square(mu / s) ~ chi_square(1); target += log(mu);"),
    ("real mu;", 'mu ~ normal(0, s); if (mu < 0) reject("negative");'),
    ("real mu;", "mu ~ normal(0, s) T[0, ];"),
]
LIKELIHOODS = [
    "y ~ normal(mu, 1);",
    "for (n in 1:N) target += normal_lupdf(y[n] | mu, 1);",
    "y[1:2] ~ normal(mu, 1); y[3:] ~ normal(mu, 1);",
    "y - mu ~ std_normal();",
    "y ~ noise(mu);",
    "target += -0.5 * dot_self(y - mu);",
    "for (n in 1:N) target += -0.5 * (y[n] - mu)^2 - 0.5 * log(2 * pi());",
    "y ~ multi_normal(rep_vector(mu, N), identity_matrix(N));",
    "2 * y ~ normal(2 * mu, 2);",
    "2 * y ~ normal(2 * mu, 2); target += N * log(2);",
    "for (n in 1:N) target += log_mix(0.3, normal_lpdf(y[n] | mu, 1), normal_lpdf(y[n] | mu, 1));",
    "for (n in 1:N) target += log_sum_exp(normal_lpdf(y[n] | mu, 1), normal_lpdf(y[n] | mu, 1));",
]


def exact_log_evidence():
    precision = len(Y) + SCALE**-2
    mean = sum(Y) / precision
    whole = -0.5 * (len(Y) * math.log(2 * math.pi) + sum(y * y for y in Y) - precision * mean**2)
    return (
        whole - 0.5 * math.log(precision * SCALE**2) + math.log(math.erfc(-mean * math.sqrt(precision / 2)))
    )


class Spellings(unittest.TestCase):
    def test_every_spelling_has_the_exact_evidence(self):
        generator = random.Random(14)
        pairs = [
            pair for _ in range(2) for pair in zip(PRIORS, generator.sample(LIKELIHOODS, 12), strict=True)
        ]
        files = {
            f"m{number}.stan": f"{FUNCTIONS}parameters {{ {declaration} }}\nmodel {{ {prior}\n{likelihood} }}"
            for number, ((declaration, prior), likelihood) in enumerate(pairs)
        }
        data = {"d.json": {"N": len(Y), "y": Y, "s": SCALE}}
        found = summary(files | data, "evidence", *files, "--data", "d.json")
        for number, pair in enumerate(pairs):
            with self.subTest(pair):
                estimate = found["logEvidence"][f"m{number}"]
                self.assertAlmostEqual(
                    estimate["estimate"], exact_log_evidence(), delta=5 * estimate["mcse"] + 1e-3
                )

    def test_as_written_divides_nothing_out(self):
        program = f"{FUNCTIONS}parameters {{ {PRIORS[0][0]} }} model {{ {PRIORS[0][1]} {LIKELIHOODS[0]} }}"
        files = {"m.stan": program, "d.json": {"N": len(Y), "y": Y, "s": SCALE}}
        found = summary(files, "evidence", "m.stan", "--data", "d.json", "--as-written")
        self.assertAlmostEqual(
            found["logEvidence"]["m"]["estimate"], exact_log_evidence() - math.log(2), delta=0.03
        )


if __name__ == "__main__":
    unittest.main()
