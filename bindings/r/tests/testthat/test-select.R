test_that("inclusion equals an enumeration", {
  cars <- transform(mtcars, gear = factor(gear))
  x <- scale(model.matrix(~ wt * gear, cars)[, -1])
  log_evidence <- function(on) {
    parts <- eigen(2.5^2 + 0.25 * tcrossprod(x[, on, drop = FALSE]))
    rotated <- crossprod(parts$vectors, scale(cars$mpg))
    density <- function(s) exp(30 + sum(dnorm(rotated, 0, sqrt(parts$values + s^2), log = TRUE)) - s)
    log(integrate(Vectorize(density), 0.1, 2)$value)
  }
  weights <- proportions(exp(vapply(list(integer(), 1, 2:3, 1:3, 1:5), log_evidence, 0)))
  result <- jrjc_select(mpg ~ wt * gear, cars)
  found <- setNames(result$inclusion$probability, result$inclusion$candidate)[c("wt", "gear", "wt:gear")]
  expect_lt(max(abs(found - c(sum(weights[c(2, 4, 5)]), sum(weights[3:5]), weights[5]))), 0.04)
  expect_output(print(result), "gear.2  gear5")
})

test_that("other families take their responses", {
  manual <- jrjc_select(factor(am) ~ wt, mtcars, binomial)
  expect_lt(manual$parameters$mean[manual$parameters$name == "beta[wt]"], -0.5)
  carburettors <- jrjc_select(carb ~ hp + drat, mtcars, "poisson", always = "hp")
  expect_lt(abs(carburettors$parameters$mean[carburettors$parameters$name == "beta[hp]"] - 0.0055), 0.002)
})

test_that("what cannot be selected is refused", {
  refused <- function(message, ...) expect_error(jrjc_select(...), message, class = "jrjc_input_error")
  refused("Ozone is NA in row 5", Temp ~ Ozone, airquality)
  refused("offset", carb ~ hp + offset(wt), mtcars, poisson)
  refused("intercept", mpg ~ 0 + wt, mtcars)
  refused("brms", mpg ~ wt + (1 | gear), mtcars)
  refused("default link", am ~ wt, mtcars, binomial("probit"))
  refused("response", Species ~ Sepal.Width, iris)
})
