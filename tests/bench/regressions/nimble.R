# NIMBLE's reversible jump on linear.stan or logistic.stan, for selection.py.
#   Rscript nimble.R FOLDER linear|logistic INCLUSION_PRIOR SWEEPS
# FOLDER holds X.csv and y.json. The last line printed is the CPU seconds of building, those of sampling, and
# the least effective sample size of an indicator whose probability is between 0.05 and 0.95.
suppressMessages(library(nimble))
arguments <- commandArgs(trailingOnly = TRUE)
design <- unname(as.matrix(read.csv(file.path(arguments[1], "X.csv"), header = FALSE)))
response <- scan(text = chartr("[],", "   ", readLines(file.path(arguments[1], "y.json"))), quiet = TRUE)
is_linear <- arguments[2] == "linear"
sweeps <- as.integer(arguments[4])

cpu_seconds <- function(work) sum(system.time(work)[c("user.self", "sys.self", "user.child", "sys.child")])

regression <- nimbleCode({
  intercept ~ dnorm(0, sd = 5)
  for (column in 1:columns) slope[column] ~ dnorm(0, sd = 1)
  if (is_linear) noise ~ dexp(1)
  predictor[1:rows] <- intercept + (design[1:rows, 1:columns] %*% slope[1:columns])[, 1]
  for (row in 1:rows) {
    if (is_linear) {
      response[row] ~ dnorm(predictor[row], sd = noise)
    } else {
      response[row] ~ dbern(expit(predictor[row]))
    }
  }
})
building <- cpu_seconds(suppressMessages({
  model <- nimbleModel(
    regression,
    constants = list(rows = nrow(design), columns = ncol(design)),
    data = list(response = response, design = design),
    inits = c(list(intercept = 0, slope = numeric(ncol(design))), if (is_linear) list(noise = 1))
  )
  samplers <- configureMCMC(model, monitors = "slope", useConjugacy = FALSE, print = FALSE)
  configureRJ(samplers, "slope", priorProb = as.numeric(arguments[3]), control = list(mean = 0, scale = 0.5))
  compiled <- compileNimble(model, buildMCMC(samplers))[[2]]
}))
sampling <- cpu_seconds(slopes <- runMCMC(compiled, sweeps + 1000, nburnin = 1000, setSeed = 1, progressBar = FALSE))

indicators <- 1 * (slopes != 0)
doubtful <- abs(colMeans(indicators) - 0.5) < 0.45
cat(building, sampling, min(coda::effectiveSize(indicators[, doubtful, drop = FALSE])), "\n")
