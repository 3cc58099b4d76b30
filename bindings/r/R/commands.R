# A function for each command.

is_brms <- function(model) inherits(model, "brmsfit")

# A list with a name for each model. `written` is the user's expression, whose variables name brms objects.
named_models <- function(target, written) {
  if (is_brms(target)) {
    target <- list(target)
    written <- call("list", written)
  }
  target <- as.list(target)
  is_spelled_out <- is.call(written) && identical(written[[1]], quote(list)) && length(written) == length(target) + 1
  labels <- if (is.null(names(target))) character(length(target)) else names(target)
  for (i in seq_along(target)) {
    model <- target[[i]]
    if (!is_brms(model) && !(is.character(model) && length(model) == 1)) {
      refuse("model ", i, " must be a brms object or the path of a Stan file, not a ", class(model)[1])
    }
    if (nzchar(labels[i])) next
    labels[i] <- if (!is_brms(model)) {
      tools::file_path_sans_ext(basename(model))
    } else if (is_spelled_out && is.name(written[[i + 1]])) {
      as.character(written[[i + 1]])
    } else {
      paste0("model", i)
    }
  }
  stats::setNames(target, labels)
}

ordered_weights <- function(weights, labels) {
  if (is.null(weights)) return(NULL)
  if (!is.numeric(weights) || length(weights) != length(labels) ||
        !(is.null(names(weights)) || setequal(names(weights), labels))) {
    refuse("prior_weights needs a number for each of ", toString(labels))
  }
  as.double(if (is.null(names(weights))) weights else weights[labels])
}

# The call, and the brms objects among its models.
prepare <- function(command, target, written, data, prior_weights, options) {
  if (length(target) == 0) refuse("no model was given")
  call <- new_call(command, options, data = as_data(data))
  if (is.character(target) && is.null(names(target)) && is.null(prior_weights)) {
    return(list(call = c(call, list(paths = path.expand(target)))))
  }
  models <- named_models(target, written)
  weights <- ordered_weights(prior_weights, names(models))
  call$models <- lapply(seq_along(models), function(i) {
    name <- names(models)[i]
    model <- if (is_brms(models[[i]])) brms_model(models[[i]], name) else list(name = name, path = path.expand(models[[i]]))
    c(model, list(weight = weights[i]))
  })
  list(call = call, fits = Filter(is_brms, models))
}

run <- function(call, progress) if (has_parallel_plan()) run_on_plan(call, progress) else run_here(call, progress)

judged <- function(result) {
  verdict <- result$summary$verdict
  if (!result$reliable) {
    text <- paste(c(verdict$message, unlist(verdict$problems)), collapse = "\n")
    warning(warningCondition(text, class = "jrjc_unreliable"))
  }
  result
}

files_of <- function(draws) {
  if (!inherits(draws, "jrjc_result")) return(path.expand(draws))
  if (length(draws$files) == 0) refuse("these draws were not saved; give jrjc_sample an output, such as \"draws.csv\"")
  draws$files
}

jrjc_sample <- function(target, data = NULL, ..., prior_weights = NULL, progress = interactive()) {
  work <- prepare("sample", target, substitute(target), data, prior_weights, list(...))
  judged(new_result(run(work$call, progress), work$fits))
}

jrjc_evidence <- function(target, data = NULL, ..., prior_weights = NULL, progress = interactive()) {
  work <- prepare("evidence", target, substitute(target), data, prior_weights, list(...))
  judged(new_result(run(work$call, progress), work$fits))
}

jrjc_generate <- function(target, data = NULL, draws, ..., prior_weights = NULL) {
  work <- prepare("generate", target, substitute(target), data, prior_weights, list(...))
  judged(new_result(run_here(c(work$call, list(files = files_of(draws)))), work$fits))
}

jrjc_validate <- function(target, data = NULL, ..., prior_weights = NULL) {
  text <- run_here(prepare("validate", target, substitute(target), data, prior_weights, list(...))$call)$text
  cat(text)
  invisible(text)
}

read_files <- function(command, files, ...) judged(new_result(run_here(new_call(command, list(...), files = files))))

jrjc_compare <- function(files, reference = NULL) read_files("compare", path.expand(files), reference = reference)

jrjc_summary <- function(draws, reference = NULL) read_files("summary", files_of(draws), reference = reference)

jrjc_report <- function(draws, output, reference = NULL, force = FALSE) {
  invisible(read_files("report", files_of(draws), report = output, reference = reference, force = force))
}

jrjc_check <- function(files, include_paths = character()) {
  as.character(unlist(lapply(path.expand(files), function(file) checked(.Call(C_check, file, path.expand(include_paths))))))
}
