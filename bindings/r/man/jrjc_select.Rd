\name{jrjc_select}
\alias{jrjc_select}
\title{Which terms of a regression matter}
\description{
  Samples over the subsets of a formula's terms. A factor enters whole, and an interaction only with the terms
  that it contains.
}
\usage{
jrjc_select(formula, data, family = stats::gaussian(), ..., scale = 0.5, prior = 0.5,
            always = NULL, max_size = NULL, progress = interactive())
}
\arguments{
  \item{formula}{With a response and an intercept, and no offset or group-level term.}
  \item{data}{A data frame. An \code{NA} in a variable of the formula is an error.}
  \item{family}{\code{gaussian}, \code{binomial} or \code{poisson}, with its default link.}
  \item{\dots, progress}{As for \code{\link{jrjc_sample}}.}
  \item{scale}{The prior standard deviation of a standardised effect.}
  \item{prior}{Each term's probability, or a list such as \code{list(type = "beta_binomial", a = 1, b = 1)}.}
  \item{always}{Terms that are in every model.}
  \item{max_size}{The most terms in a model.}
}
\details{
  The columns are standardised, and so is a Gaussian response. On that scale the effects are normal(0,
  \code{scale}), sigma is exponential(1), and the intercept is normal(0, 2.5), which for Poisson is moved to the log
  of the mean. The probabilities depend on \code{scale} and on the contrasts.
}
\value{A \code{\link{jrjc_result}}, in which \code{beta}, \code{Intercept} and \code{sigma} are in the data's units.}
\examples{
jrjc_select(mpg ~ wt + qsec + factor(cyl), mtcars, cache = FALSE)$inclusion[1:3]
}
