# A command with its arguments, as a plain list, and its run in this process.

poll_seconds <- 0.05
# After an interrupt, a run has so long to write its draws before R goes on without it.
grace_seconds <- 2
bar_delay_seconds <- 1

refuse <- function(..., kind = "input") {
  stop(errorCondition(paste0(...), class = c(paste0("jrjc_", kind, "_error"), "jrjc_error")))
}

checked <- function(value) {
  if (inherits(value, "jrjc_failure")) refuse(iconv(value$message, "UTF-8", "UTF-8", sub = "byte"), kind = value$kind)
  value
}

# Names and values in turn.
as_flags <- function(options) {
  if (length(options) > 0 && (is.null(names(options)) || !all(nzchar(names(options))))) {
    refuse("every option needs a name, as in seed = 3")
  }
  flag <- function(name, value) {
    if (is.null(value)) return(character())
    if (name == "vary" && is.list(value)) {
      if (length(value) != 1 || is.null(names(value))) refuse("vary takes one variable, as in list(scale = c(1, 2))")
      value <- paste0(names(value), "=", paste(vapply(value[[1]], to_json_value, ""), collapse = ","))
    }
    if (name != "observed" && length(value) != 1) refuse(name, " takes one value, not ", length(value))
    if (name %in% c("output", "report", "checkpoint", "resume")) value <- path.expand(value)
    text <- if (is.logical(value)) tolower(value) else if (is.numeric(value)) number_text(value) else value
    c(rbind(chartr("_", "-", name), as.character(text)))
  }
  as.character(unlist(Map(flag, names(options), options)))
}

# With 15 digits where those read back the same, so that 0.1 is shown as 0.1.
number_text <- function(value) {
  short <- sprintf("%.15g", value)
  ifelse(is.finite(value) & suppressWarnings(as.double(short)) != value, sprintf("%.17g", value), short)
}

to_json_value <- function(value) if (is.numeric(value) && length(value) == 1) number_text(value) else to_json(value)

new_call <- function(command, options = list(), ...) {
  own <- names(options) %in% c("init", "include_paths")
  list(command = command, stage = "", flags = as_flags(if (any(own)) options[!own] else options),
       init = as_data(options[["init"]], "init"),
       include_paths = path.expand(as.character(options[["include_paths"]])), ...)
}

# Its `show` takes the share that is done, or NA. Nothing is shown before the delay.
new_bar <- function(wanted) {
  start <- Sys.time()
  bar <- NULL
  list(
    show = function(done) {
      if (!wanted || difftime(Sys.time(), start, units = "secs") < bar_delay_seconds) return()
      if (is.null(bar)) bar <<- utils::txtProgressBar(style = 3, file = stderr())
      utils::setTxtProgressBar(bar, if (is.na(done)) 0 else min(done, 1))
    },
    close = function() if (!is.null(bar)) close(bar)
  )
}

run_here <- function(call, progress = FALSE) {
  job <- checked(.Call(C_start, call))
  bar <- new_bar(progress)
  on.exit({
    .Call(C_cancel, job)
    .Call(C_poll, job, grace_seconds)
    bar$close()
  })
  repeat {
    state <- .Call(C_poll, job, poll_seconds)
    for (line in state$lines) message(line)
    if (state$ended) return(checked(.Call(C_outcome, job)))
    bar$show(state$progress)
    # Here R notices an interrupt.
    Sys.sleep(0.001)
  }
}
