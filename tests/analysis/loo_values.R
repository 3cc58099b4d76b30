# Prints the reference values in test_loo.py. It needs the package loo, and the draws of that test:
#   python3 tests/analysis/test_loo.py --write FOLDER && Rscript tests/analysis/loo_values.R FOLDER
folder <- commandArgs(trailingOnly = TRUE)[1]
rows <- read.csv(file.path(folder, "draws.csv"))
show <- function(name, values) cat(name, "=", "[", paste(sprintf("%.10g", values), collapse = ", "), "]\n")
validate <- function(model, sd, y) {
  mu <- rows$value[rows$model_name == model]
  suppressWarnings(loo::loo(sapply(y, dnorm, mean = mu, sd = sd, log = TRUE), r_eff = 1))
}

y <- scan(file.path(folder, "y.txt"), quiet = TRUE)
fits <- list(narrow = validate("narrow", 0.7, y), wide = validate("wide", 1.6, y))
for (name in names(fits)) {
  fit <- fits[[name]]
  show(name, c(fit$estimates["elpd_loo", ], fit$estimates["p_loo", 1], max(fit$diagnostics$pareto_k)))
}
show("difference", unlist(loo::loo_compare(fits)[2, c("elpd_diff", "se_diff")]))
show("weights", loo::stacking_weights(sapply(fits, function(fit) fit$pointwise[, "elpd_loo"]),
                                      optim_control = list(reltol = 1e-14)))
show("outlier_k", validate("narrow", 0.7, c(y[-length(y)], 12))$diagnostics$pareto_k[length(y)])
