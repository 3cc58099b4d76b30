skip_if_not_installed("brms")

priors <- c(brms::set_prior("normal(0, 5)"), brms::set_prior("normal(20, 10)", "Intercept"),
            brms::set_prior("exponential(0.2)", "sigma"))
unfitted <- function(formula, data = mtcars, prior = priors) brms::brm(formula, data, prior = prior, empty = TRUE)

# The coefficients in closed form, and sigma by quadrature.
log_evidence <- function(columns) {
  parts <- eigen(100 + 25 * tcrossprod(scale(as.matrix(mtcars)[, columns, drop = FALSE], scale = FALSE)))
  rotated <- crossprod(parts$vectors, mtcars$mpg - 20)
  density <- function(s) exp(90 + sum(dnorm(rotated, 0, sqrt(parts$values + s^2), log = TRUE))) * dexp(s, 0.2)
  log(integrate(Vectorize(density), 1, 15)$value) - 90
}

test_that("unfitted models give their evidences, under brms's names", {
  small <- unfitted(mpg ~ wt)
  result <- jrjc_sample(list(small, large = unfitted(mpg ~ drat + wt)))
  exact <- c(small = log_evidence("wt"), large = log_evidence(c("drat", "wt")))
  expect_lt(max(abs(result$log_evidence[names(exact)] - exact)), 0.05)
  expect_lt(abs(result$probabilities[["small"]] - plogis(exact[[1]] - exact[[2]])), 0.03)
  # wt is b[1] in one model and b[2] in the other.
  draws <- as.data.frame(result)
  expect_lt(max(abs(tapply(draws$b_wt, draws$model__, mean) + 5)), 0.6)
  expect_identical(is.na(draws$b_drat), draws$model__ == "small")
  expect_output(print(result), "b_drat")
  expect_false(grepl("b[", result$text, fixed = TRUE))
  expect_output(print(jrjc_evidence(small)), "small")
})

test_that("group-level terms have brms's names", {
  fit <- unfitted(mpg ~ wt + (1 + wt | gear))
  draws <- as.data.frame(suppressWarnings(jrjc_sample(fit, samples = 50)))
  expected <- c("b_Intercept", "b_wt", "sd_gear__wt", "cor_gear__Intercept__wt", "sigma", "r_gear[5,wt]")
  expect_true(all(expected %in% names(draws)))
  expect_equal(draws$b_Intercept, draws$Intercept - mean(mtcars$wt) * draws$b_wt)
  expect_false(any(grepl("_1", names(draws))))
})

test_that("data that a program does not declare are no obstacle", {
  no_slope <- unfitted(mpg ~ 1, prior = priors[-1, ])
  expect_lt(abs(expect_no_message(jrjc_evidence(no_slope))$log_evidence - log_evidence(character())), 0.05)
  ordinal <- brms::brm(ordered(cyl) ~ wt, mtcars, brms::cumulative(), prior = priors[1, ], empty = TRUE)
  expect_identical(head(jrjc_sample(ordinal)$parameters$name, 3), c("b_Intercept[1]", "b_Intercept[2]", "b_wt"))
})

test_that("flat priors that do not cancel are refused", {
  fits <- list(a = unfitted(mpg ~ wt, prior = NULL), b = unfitted(mpg ~ wt + hp, prior = NULL))
  expect_error(jrjc_sample(fits), "proper prior", class = "jrjc_input_error")
})
