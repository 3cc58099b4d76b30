# Prints the table of summary_test.cpp, from the same draws, with R's `posterior` package.
suppressMessages(library(posterior))

series <- function(chains, length, memory, gap, rounded) {
  state <- 1
  sapply(seq_len(chains), function(chain) {
    x <- 0
    sapply(seq_len(length), function(i) {
      state <<- (state * 16807) %% 2147483647
      x <<- memory * x + state / 2147483647 - 0.5
      value <- exp(x) + gap * chain
      if (rounded) floor(8 * value) else value
    })
  })
}

cases <- list(c(4, 1000, 0.5, 0, 0), c(3, 201, -0.7, 0, 0), c(1, 500, 0.9, 0, 0), c(4, 2000, 0.8, 0.5, 0),
              c(2, 400, 0.3, 0, 1), c(2, 9, 0.2, 0, 0), c(2, 15, 0.2, 0, 0))
for (case in cases) {
  x <- do.call(series, as.list(case))
  values <- suppressWarnings(c(mean(x), sd(x), mcse_mean(x), quantile(x, 0.05), rhat(x), ess_bulk(x), ess_tail(x)))
  cat(sprintf("{{%s}, {%s}},\n", toString(c(case[1:4], if (case[5]) "true" else "false")), toString(sprintf("%.12g", values))))
}
