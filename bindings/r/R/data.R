# R's values as data. What is not an array of numbers goes as JSON, so that the library refuses it, with its
# place, only if a model reads it.

to_json <- function(value) {
  as.character(jsonlite::toJSON(value, auto_unbox = TRUE, digits = I(17), na = "string", null = "null", force = TRUE))
}

# Factors become their codes, logicals 0 and 1, and data frames matrices.
as_numbers <- function(value) {
  if (is.data.frame(value)) return(do.call(cbind, unname(lapply(value, as_numbers))))
  if (inherits(value, c("Date", "POSIXt"))) return(format(value))
  if (is.list(value)) return(lapply(value, as_numbers))
  if (is.numeric(value) || is.logical(value) || is.factor(value)) {
    return(structure(as.double(value), dim = dim(value)))
  }
  if (is.character(value) || is.null(value)) value else paste("a value of class", class(value)[1])
}

# `data` is NULL, paths, or a named list such as a data frame.
as_data <- function(data, argument = "data") {
  parts <- list(files = character(), texts = character(), arrays = list())
  if (is.character(data)) {
    parts$files <- path.expand(data)
    return(parts)
  }
  if (length(data) > 0 && (!is.list(data) || is.null(names(data)) || !all(nzchar(names(data))))) {
    refuse(argument, " must be a list with a name for each element, a data frame, or paths")
  }
  for (i in seq_along(data)) {
    name <- names(data)[i]
    value <- as_numbers(data[[i]])
    if (!is.double(value) || any(is.na(value) & !is.nan(value))) {
      parts$texts <- c(parts$texts, to_json(stats::setNames(list(value), name)))
      next
    }
    shape <- if (!is.null(dim(value))) dim(value) else if (length(value) == 1) integer() else length(value)
    values <- as.double(if (length(shape) > 1) aperm(value) else value)
    parts$arrays <- c(parts$arrays, list(list(name = name, shape = shape, values = values)))
  }
  parts
}
