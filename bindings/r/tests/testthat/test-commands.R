test_that("the numbers are the command's", {
  skip_if(Sys.getenv("JRJC") == "")
  data <- tempfile(fileext = ".json")
  jsonlite::write_json(counts, data, auto_unbox = TRUE)
  saved <- tempfile(fileext = ".csv")
  words <- c("sample", models, "--data", data, "--seed 3 --json --format wide --output", saved)
  result <- jrjc_sample(models, counts, seed = 3)
  expect_identical(result$summary, jsonlite::parse_json(system2(Sys.getenv("JRJC"), words, stdout = TRUE, stderr = FALSE)))
  written <- read.csv(saved, comment.char = "#")
  expect_equal(as.data.frame(result)$rate, written$rate, tolerance = 1e-14)
  expect_identical(as.data.frame(result)$model__, written$model_name)
})

test_that("an evidence has its closed form, and files join", {
  total <- 2 + sum(counts$y)
  exact <- 2 * log(0.5) + lgamma(total) - total * log(8.5) - sum(lgamma(counts$y + 1))
  files <- c(tempfile(), tempfile())
  expect_lt(abs(jrjc_evidence(models[1], counts, output = files[1])$log_evidence[["poisson"]] - exact), 0.03)
  jrjc_evidence(models[2], counts, output = files[2])
  expect_equal(jrjc_compare(files, reference = "geometric")$log_bayes_factor[["geometric"]], 0)
  weighted <- jrjc_evidence(c(a = models[1], b = models[2]), counts, prior_weights = c(b = 1, a = 3))
  expect_equal(weighted$summary$prior[c("a", "b")], list(a = 0.75, b = 0.25))
})

test_that("vary has its closed form", {
  shift <- stan_file("shift", "data { real y; real s; } parameters { real m; } model { m ~ normal(0, s); y ~ normal(m, 1); }")
  found <- jrjc_evidence(shift, list(y = 2, s = 1), vary = list(s = c(0.1, 3)))$vary
  expect_identical(found$value, c(0.1, 3))
  expect_equal(found$logEvidence, dnorm(2, 0, sqrt(1 + c(0.1, 3)^2), log = TRUE), tolerance = 0.01)
})

test_that("a result has its methods, and its draws can be used again", {
  skip_if_not_installed("posterior")
  skip_if_not_installed("loo")
  result <- jrjc_sample(models, counts, loo = TRUE, output = tempfile(fileext = ".csv"))
  expect_output(print(result), "Verdict")
  expect_named(summary(result), c("models", "parameters", "loo", "verdict"))
  expect_setequal(loo::loo(result)$model, c("poisson", "geometric"))
  draws <- posterior::as_draws_df(result)
  expect_equal(c(posterior::nchains(draws), posterior::ndraws(draws)), c(4, 4000))
  expect_equal(mean(draws$model__ == 1), result$models$probability[1])
  own <- posterior::as_draws_df(result, model = "poisson")
  expect_equal(posterior::summarise_draws(own)$mean[1], (2 + sum(counts$y)) / 8.5, tolerance = 0.02)
  pdf(NULL)
  expect_invisible(plot(result))
  dev.off()
  expect_equal(jrjc_summary(result)$probabilities, result$probabilities)
  expect_equal(jrjc_report(result, tempfile(fileext = ".html"))$probabilities, result$probabilities)
  expect_equal(as.data.frame(jrjc_generate(models, counts, result))$rate, draws$rate)
  expect_output(jrjc_validate(models, counts), "normalised")
})

test_that("a refusal is an error with its place, and a bad verdict a warning", {
  bad <- stan_file("bad", "model { x ~ normal(0, 1); }")
  expect_error(jrjc_sample(bad), "bad.stan:1:9", class = "jrjc_input_error")
  expect_error(jrjc_check(bad), "bad.stan:1:9", class = "jrjc_input_error")
  expect_error(jrjc_sample(models, counts, chain = 2), "no option 'chain'", class = "jrjc_input_error")
  expect_error(jrjc_sample(list(lm(mpg ~ wt, mtcars))), "not a lm", class = "jrjc_input_error")
  expect_warning(jrjc_sample(models[1], counts, samples = 10), class = "jrjc_unreliable")
})

test_that("an interrupt leaves R usable", {
  long <- stan_file("long", 'transformed data { print("started"); } parameters { real x; } model { x ~ std_normal(); }')
  interrupt_now <- function(started) {
    tools::pskill(Sys.getpid(), tools::SIGINT)
    invokeRestart("muffleMessage")
  }
  seen <- tryCatch(withCallingHandlers(jrjc_sample(long, warmup = 1e9), message = interrupt_now),
                   interrupt = function(condition) "interrupted")
  expect_identical(seen, "interrupted")
  expect_true(jrjc_sample(models[1], counts)$reliable)
})

test_that("the manual's examples run", {
  root <- Sys.getenv("JRJC_ROOT")
  skip_if(root == "")
  for (page in c("README.md", "docs/r.md")) {
    text <- paste(readLines(file.path(root, page)), collapse = "\n")
    blocks <- regmatches(text, gregexpr("(?s)(?<=```r\n).*?(?=```)", text, perl = TRUE))[[1]]
    expect_gt(length(blocks), 0)
    expect_no_warning(in_folder(root, eval(parse(text = blocks), new.env())), class = "jrjc_unreliable")
  }
})
