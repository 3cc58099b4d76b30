# brms objects as programs with data, and the names that brms gives their quantities.

# brms prepares values that its program does not declare, which the library would take for slips.
data_block_words <- function(code) {
  bare <- gsub("(?s)/\\*.*?\\*/|//[^\n]*", " ", code, perl = TRUE)
  block <- regmatches(bare, regexpr("(?m)^data \\{[^}]*", bare, perl = TRUE))
  unlist(strsplit(block, "\\W+", perl = TRUE))
}

brms_model <- function(fit, name) {
  if (inherits(fit, "brmsfit_multiple")) refuse(name, " is a fit to several data sets; give one of them")
  code <- as.character(brms::stancode(fit))
  values <- unclass(brms::standata(fit))
  list(name = name, code = code, data = as_data(values[names(values) %in% data_block_words(code)]))
}

# What a fit does not keep, since it means nothing outside its program.
brms_internal <- "^((z|zs|zgp|L|Cor)_[0-9_]+|r_[0-9]+)(\\[|$)"

# As much of a stanfit as brms needs to rename it. To load rstan for a real one would take seconds.
stand_in_fit <- function(sim) structure(list(sim = sim), class = c("jrjc_stand_in", "stanfit"))
`@.jrjc_stand_in` <- function(object, name) .subset2(object, name)
`@<-.jrjc_stand_in` <- function(object, name, value) stand_in_fit(value)
dimnames.jrjc_stand_in <- function(x) list(parameters = .subset2(x, "sim")$fnames_oi)

# The positions of `columns`, in brms's order and with its names. brms renames only a fit that has draws, so
# it is given one draw, in which each value is the position of its column.
brms_columns <- function(fit, columns) {
  positions <- grep(brms_internal, columns, invert = TRUE)
  kept <- columns[positions]
  variable <- sub("\\[.*", "", kept)
  last <- kept[!duplicated(variable, fromLast = TRUE)]
  sizes <- lapply(strsplit(last, "[][,]"), function(parts) as.integer(parts[-1]))
  names(sizes) <- unique(variable)
  draw <- stats::setNames(as.list(as.double(positions)), kept)
  fit$fit <- stand_in_fit(list(samples = list(draw), pars_oi = names(sizes), dims_oi = sizes, fnames_oi = kept))
  renamed <- brms::rename_pars(fit)$fit@sim
  stats::setNames(as.integer(unlist(renamed$samples[[1]])), renamed$fnames_oi)
}

with_brms_names <- function(blocks, fits) {
  models <- vapply(blocks, `[[`, "", "model")
  for (name in intersect(names(fits), models)) {
    own <- which(models == name)
    found <- brms_columns(fits[[name]], colnames(blocks[[own[1]]]$values))
    for (i in own) {
      blocks[[i]]$values <- blocks[[i]]$values[, found, drop = FALSE]
      colnames(blocks[[i]]$values) <- names(found)
    }
  }
  blocks
}
