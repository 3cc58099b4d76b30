# Rscript bridge.R PROGRAM DATA.json DIAGNOSTICS.csv...
#
# bridgesampling on the unconstrained draws in CmdStan's diagnostic files. Prints the log evidence, its error, and the
# CPU seconds. The package asks for one log density at a time, and CmdStan gives many at once. So a first call, which is
# not timed, only notes the points, and a second with the same seed is given their values.

words <- commandArgs(trailingOnly = TRUE)
cpu_seconds <- function() sum(proc.time()[-3])

read_draws <- function(file) {
  table <- as.matrix(read.csv(file, comment.char = "#"))
  columns <- which(!endsWith(colnames(table), "__"))
  # Positions, then momenta, then gradients.
  coda::mcmc(table[, columns[seq_len(length(columns) / 3)]])
}
draws <- coda::mcmc.list(lapply(words[-(1:2)], read_draws))
unbounded <- setNames(rep(Inf, coda::nvar(draws)), coda::varnames(draws))

bridge <- function(log_density) {
  set.seed(1)
  calls <- 0
  numbered <- function(point, data) log_density(point, calls <<- calls + 1)
  bridgesampling::bridge_sampler(draws, log_posterior = numbered, data = NULL, lb = -unbounded, ub = unbounded, silent = TRUE)
}

points <- list()
invisible(try(suppressWarnings(bridge(function(point, call) {
  points[[call]] <<- point
  0
})), silent = TRUE))
rows <- vapply(points, function(point) paste0("[", paste(point, collapse = ","), "]"), "")
writeLines(c('{"params_r": [', paste(rows, collapse = ","), "]}"), "points.json")

start <- cpu_seconds()
flags <- c("log_prob", "unconstrained_params=points.json", "data", paste0("file=", words[2]), "output", "file=values.csv", "sig_figs=12")
stopifnot(system2(words[1], flags, stdout = FALSE) == 0)
values <- as.numeric(sub(",.*", "", grep("^[-0-9]", readLines("values.csv"), value = TRUE)))
stopifnot(length(values) == length(points))
result <- bridge(function(point, call) values[call])
cat(result$logml, bridgesampling::error_measures(result)$cv, cpu_seconds() - start, "\n")
