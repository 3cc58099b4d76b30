# JRJC names the command, and JRJC_ROOT the checkout. The tests that need them are skipped without.

stan_file <- function(name, ...) {
  path <- file.path(tempfile(), paste0(name, ".stan"))
  dir.create(dirname(path))
  writeLines(c(...), path)
  path
}

counts <- list(N = 8, y = c(2, 3, 4, 9, 2, 7, 6, 0))
count_model <- function(name, likelihood) {
  stan_file(name, "data { int N; array[N] int y; } parameters { real<lower=0> rate; }",
            "model { rate ~ gamma(2, 0.5);", likelihood, "}")
}
models <- c(count_model("poisson", "y ~ poisson(rate);"), count_model("geometric", "y ~ neg_binomial_2(rate, 1);"))

in_folder <- function(folder, code) {
  before <- setwd(folder)
  on.exit(setwd(before))
  code
}
