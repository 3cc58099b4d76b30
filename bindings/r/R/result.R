# What a command found, and its methods.

most_rows <- 20

# One figure of each of a list of JSON objects.
figures <- function(entries, key) vapply(entries, function(entry) as.double(c(entry[[key]], NA)[1]), 0)

model_table <- function(summary) {
  visited <- c(list(), summary[["models"]], summary$unvisitedModels)
  names(visited) <- vapply(visited, `[[`, "", "name")
  found <- if (length(visited) > 0) visited else summary$evidenceProbability
  labels <- union(names(found), names(summary$logEvidence))
  column <- function(entries, key) unname(figures(entries, key)[labels])
  data.frame(
    model = labels,
    probability = column(found, if (length(visited) > 0) "probability" else "estimate"),
    mcse = column(found, "mcse"),
    logEvidence = column(summary$logEvidence, "estimate"),
    logEvidenceMcse = column(summary$logEvidence, "mcse"),
    logBayesFactor = column(summary$logBayesFactor, "estimate"),
    logBayesFactorMcse = column(summary$logBayesFactor, "mcse")
  )
}

as_block <- function(block) {
  rows <- matrix(block$rows, ncol = length(block$columns) + 2, byrow = TRUE)
  values <- rows[, -(1:2), drop = FALSE]
  colnames(values) <- block$columns
  list(model = block$model, chain = block$chain, draw = as.integer(rows[, 1]), log_joint = rows[, 2], values = values)
}

# The library pools quantities by their Stan names, and one model's b[1] need not be another's.
pooled_by_name <- function(blocks) {
  if (length(blocks) == 0) return(NULL)
  values <- draws_frame(blocks)[-(1:4)]
  describe <- function(x) {
    present <- x[!is.na(x)]
    c(presence = length(present) / length(x), mean = mean(present), sd = stats::sd(present),
      stats::setNames(stats::quantile(present, c(0.025, 0.5, 0.975)), c("q2.5", "q50", "q97.5")))
  }
  data.frame(name = names(values), t(vapply(values, describe, double(6))), row.names = NULL)
}

text_of_tables <- function(result) {
  shown <- function(table) {
    if (is.null(table)) return(NULL)
    rest <- if (nrow(table) > most_rows) paste(" and", nrow(table) - most_rows, "more")
    c(utils::capture.output(print(utils::head(table, most_rows), digits = 4, row.names = FALSE)), rest, "")
  }
  summary <- result$summary
  verdict <- paste("Verdict:", summary$verdict$message)
  lines <- c(shown(result$models), shown(result$vary), shown(result$loo), shown(result$parameters), result$warnings, verdict)
  paste0(lines, "\n", collapse = "")
}

vary_table <- function(variations) {
  do.call(rbind, lapply(variations, function(found) {
    value <- if (is.numeric(found$value)) found$value else to_json(found$value)
    data.frame(value = value, model_table(found), reliable = found$reliable)
  }))
}

new_result <- function(outcome, fits = NULL) {
  summary <- jsonlite::parse_json(outcome$json)
  tables <- jsonlite::parse_json(outcome$json, simplifyVector = TRUE, flatten = TRUE)
  if_table <- function(rows) if (is.data.frame(rows)) rows
  models <- model_table(summary)
  loo_figures <- c("elpd", "se", "pEff", "difference", "differenceSe", "worstK", "stackingWeight")
  result <- list(
    reliable = summary$verdict$reliable,
    probabilities = stats::setNames(models$probability, models$model),
    log_evidence = figures(summary$logEvidence, "estimate"),
    log_bayes_factor = figures(summary$logBayesFactor, "estimate"),
    models = models,
    inclusion = if_table(tables[["inclusion"]]),
    parameters = if_table(tables[["parameters"]]),
    loo = if (length(summary$loo) > 0) {
      data.frame(model = names(summary$loo), sapply(loo_figures, figures, entries = summary$loo, simplify = FALSE),
                 row.names = NULL)
    },
    vary = vary_table(summary[["vary"]]),
    warnings = as.character(summary$warnings),
    summary = summary,
    text = outcome$text,
    markdown = outcome$markdown,
    latex = outcome$latex,
    files = outcome$draw_files,
    blocks = lapply(outcome$draws, as_block)
  )
  if (length(fits) > 0) {
    result$blocks <- with_brms_names(result$blocks, fits)
    result[c("inclusion", "parameters", "markdown", "latex")] <- list(NULL, pooled_by_name(result$blocks), NULL, NULL)
    result$text <- text_of_tables(result)
  }
  structure(result, class = "jrjc_result")
}

draws_frame <- function(blocks) {
  columns <- unique(unlist(lapply(blocks, function(block) colnames(block$values))))
  sizes <- vapply(blocks, function(block) length(block$draw), 0L)
  ends <- cumsum(sizes)
  values <- matrix(NA_real_, sum(sizes), length(columns), dimnames = list(NULL, columns))
  for (i in seq_along(blocks)) {
    values[ends[i] - sizes[i] + seq_len(sizes[i]), match(colnames(blocks[[i]]$values), columns)] <- blocks[[i]]$values
  }
  joined <- function(key) unlist(lapply(blocks, `[[`, key))
  frame <- data.frame(chain__ = rep(joined("chain"), sizes), draw__ = joined("draw"),
                      model__ = rep(joined("model"), sizes), lp__ = joined("log_joint"), values, check.names = FALSE)
  frame <- frame[order(frame$chain__, frame$draw__), ]
  rownames(frame) <- NULL
  frame
}

as.data.frame.jrjc_result <- function(x, row.names = NULL, optional = FALSE, ..., model = NULL) {
  if (length(x$blocks) == 0) refuse("this result holds no draws: only jrjc_sample, jrjc_select and jrjc_generate keep them")
  blocks <- Filter(function(block) is.null(model) || block$model %in% model, x$blocks)
  if (length(blocks) == 0) {
    refuse("no draw is from a model named ", toString(model), "; the models are ", toString(x$models$model, width = 400))
  }
  draws_frame(blocks)
}

as_draws_df.jrjc_result <- function(x, model = NULL, ...) {
  frame <- as.data.frame(x, model = model)
  draws <- frame[c(names(frame)[-(1:4)], "lp__")]
  if (is.null(model) && nrow(x$models) > 1) draws$model__ <- match(frame$model__, union(x$models$model, frame$model__))
  # posterior needs chains of one length, and they visit a model unequally often.
  lengths <- table(frame$chain__)
  draws$.chain <- if (all(lengths == lengths[1])) frame$chain__ else 1L
  posterior::as_draws_df(draws)
}

as_draws.jrjc_result <- function(x, ...) as_draws_df.jrjc_result(x, ...)

loo.jrjc_result <- function(x, ...) {
  if (is.null(x$loo)) refuse("this result has no cross-validation; run it with loo = TRUE")
  x$loo
}

print.jrjc_result <- function(x, ...) {
  cat(x$text)
  invisible(x)
}

summary.jrjc_result <- function(object, ...) {
  tables <- Filter(Negate(is.null), unclass(object)[c("models", "inclusion", "parameters", "loo", "vary")])
  c(tables, list(verdict = object$summary$verdict$message))
}

plot.jrjc_result <- function(x, ...) {
  of_candidates <- identical(x$summary$space, "subset")
  table <- if (of_candidates) x$inclusion else x$models
  table <- utils::tail(table[order(table$probability), ], most_rows)
  label <- if (of_candidates) "Probability of inclusion" else "Posterior probability"
  defaults <- list(x = table$probability, labels = table[[if (of_candidates) "candidate" else "model"]],
                   xlim = c(0, 1), pch = 19, xlab = label)
  do.call(graphics::dotchart, utils::modifyList(defaults, list(...)))
  graphics::segments(table$probability - 2 * table$mcse, seq_len(nrow(table)), table$probability + 2 * table$mcse)
  invisible(x)
}
