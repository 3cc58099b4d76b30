# A formula as a subset family.

family_name <- function(family) {
  links <- c(gaussian = "identity", binomial = "logit", poisson = "log")
  if (is.function(family)) family <- family()
  if (is.character(family)) family <- list(family = family[1], link = unname(links[family[1]]))
  if (!isTRUE(links[family$family] == family$link)) {
    refuse("family must be gaussian(), binomial() or poisson(), with its default link")
  }
  family$family
}

require_varying <- function(values, what) {
  if (!all(is.finite(values)) || all(values == values[1])) refuse(what, " must be finite and must vary")
}

# The response, and the centre and the unit of the linear predictor.
response_data <- function(frame, family) {
  y <- stats::model.response(frame)
  if (is.character(y)) y <- factor(y)
  if (is.factor(y) && nlevels(y) == 2 && family == "binomial") y <- y == levels(y)[2]
  if (!(is.numeric(y) || is.logical(y)) || NCOL(y) != 1) {
    refuse("the response must be one column of numbers, or for binomial a factor of two levels")
  }
  y <- as.double(y)
  require_varying(y, paste("the response", names(frame)[1]))
  centre <- switch(family, gaussian = mean(y), poisson = log(mean(abs(y))), 0)
  unit <- if (family == "gaussian") stats::sd(y) else 1
  # Rounded, so that the order of a sum cannot make Python's draws differ.
  list(y = y, centre = as.double(sprintf("%.9e", centre)), unit = as.double(sprintf("%.9e", unit)))
}

design_frame <- function(formula, data) {
  frame <- stats::model.frame(formula, data, na.action = stats::na.pass, drop.unused.levels = TRUE)
  terms <- attr(frame, "terms")
  if (attr(terms, "response") == 0 || attr(terms, "intercept") == 0 || length(labels(terms)) == 0) {
    refuse("the formula must have a response, an intercept and at least one other term")
  }
  if (!is.null(attr(terms, "offset"))) refuse("the formula cannot have an offset")
  for (name in names(frame)) {
    missing <- which(!stats::complete.cases(frame[name]))
    if (length(missing) > 0) refuse(name, " is NA in row ", missing[1], "; drop such rows, or fill them in")
    if (NROW(unique(frame[[name]])) < 2) refuse(name, " must vary")
  }
  frame
}

# For each term that contains others, those others.
requirements <- function(terms) {
  has <- attr(terms, "factors") > 0
  contained <- function(term) setdiff(colnames(has)[colSums(has & !has[, term]) == 0], term)
  lapply(Filter(length, sapply(colnames(has), contained, simplify = FALSE)), I)
}

jrjc_select <- function(formula, data, family = stats::gaussian(), ..., scale = 0.5, prior = 0.5, always = NULL,
                        max_size = NULL, progress = interactive()) {
  family <- family_name(family)
  if ("|" %in% all.names(formula)) refuse("the formula cannot have '|'; for group-level terms, compare brms models")
  frame <- design_frame(formula, data)
  terms <- attr(frame, "terms")
  design <- stats::model.matrix(terms, frame)
  x <- design[, -1, drop = FALSE]
  for (j in seq_len(ncol(x))) require_varying(x[, j], paste("the column", colnames(x)[j]))
  groups <- split(seq_len(ncol(x)), factor(attr(design, "assign")[-1], labels = labels(terms)))

  description <- list(
    type = "subset", candidates = lapply(groups, I), size = "K", indices = "on",
    per_candidate = c("standardised", "beta"),
    prior = if (is.list(prior)) prior else list(type = "bernoulli", probability = prior),
    requires = requirements(terms), always = as.list(always), max_size = max_size
  )
  code <- readLines(system.file("stan", paste0(family, ".stan"), package = "jrjc"))
  model <- list(name = paste0(family, ".stan"), code = paste0(code, "\n", collapse = ""),
                family = to_json(Filter(length, description)))
  values <- c(list(N = nrow(x), P = ncol(x), X = x, scale = scale), response_data(frame, family))
  outcome <- run(new_call("sample", list(...), data = as_data(values), models = list(model)), progress)

  wide <- groups[lengths(groups) > 1]
  key <- unlist(Map(function(term, own) paste0("  ", term, ".", seq_along(own), "  ", colnames(x)[own], "\n"), names(wide), wide))
  if (length(key) > 0) outcome$text <- paste(c("Columns of terms\n", key, "\n", outcome$text), collapse = "")
  judged(new_result(outcome))
}
