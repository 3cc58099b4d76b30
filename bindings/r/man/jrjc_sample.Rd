\name{jrjc_sample}
\alias{jrjc_sample}
\alias{jrjc_evidence}
\alias{jrjc_generate}
\alias{jrjc_validate}
\title{Sample and compare Stan or brms models}
\description{
  \code{jrjc_sample} samples one model, or finds which of several is probable. \code{jrjc_evidence} gives log
  evidences and Bayes factors, with no draws. Both use the plan of the future package, if one is set.
  \code{jrjc_generate} computes the generated quantities of saved draws again. \code{jrjc_validate} makes every
  check that precedes sampling, and prints the audit of the priors.
}
\usage{
jrjc_sample(target, data = NULL, ..., prior_weights = NULL, progress = interactive())
jrjc_evidence(target, data = NULL, ..., prior_weights = NULL, progress = interactive())
jrjc_generate(target, data = NULL, draws, ..., prior_weights = NULL)
jrjc_validate(target, data = NULL, ..., prior_weights = NULL)
}
\arguments{
  \item{target}{Paths of Stan files, the path of a manifest, a brms object, or a list of brms objects and Stan
    files. Its names name the models. A brms object may have been made with \code{empty = TRUE}.}
  \item{data}{A named list, a data frame, or paths. A factor gives its codes, and a logical 0 or 1. An \code{NA}
    or text is an error if a model reads it. brms objects bring their own data.}
  \item{\dots}{The command's flags, such as \code{seed = 3}, \code{target_accept = 0.9}, \code{loo = TRUE},
    \code{output = "draws.csv"}, \code{init = list(rate = 4)} and \code{vary = list(scale = c(1, 2))}.}
  \item{prior_weights}{A positive number for each model, in order or by name. By default they are equal.}
  \item{progress}{Whether long work shows a progress bar.}
  \item{draws}{Paths of saved draws, or a result that had an \code{output}.}
}
\value{
  A \code{\link{jrjc_result}}; \code{jrjc_validate} returns its text invisibly. A refusal is an error of class
  \code{jrjc_input_error}, and a verdict that is not clean a warning of class \code{jrjc_unreliable}.
}
\examples{
program <- tempfile(fileext = ".stan")
writeLines("data { real y; } parameters { real mu; }
            model { mu ~ normal(0, 1); y ~ normal(mu, 1); }", program)
jrjc_evidence(c(shift = program), list(y = 2), cache = FALSE)
}
