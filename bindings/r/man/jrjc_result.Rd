\name{jrjc_result}
\alias{jrjc_result}
\alias{print.jrjc_result}
\alias{summary.jrjc_result}
\alias{plot.jrjc_result}
\alias{as.data.frame.jrjc_result}
\alias{as_draws.jrjc_result}
\alias{as_draws_df.jrjc_result}
\alias{loo.jrjc_result}
\title{What jrjc found}
\description{
  A list with \code{reliable} and \code{warnings}; the named vectors \code{probabilities}, \code{log_evidence} and
  \code{log_bayes_factor}; the data frames \code{models}, \code{inclusion}, \code{parameters}, \code{loo} and
  \code{vary}, where they apply; \code{markdown} and \code{latex}; \code{files}; and \code{summary}, which is what
  the command prints as JSON.
}
\usage{
\method{print}{jrjc_result}(x, ...)
\method{summary}{jrjc_result}(object, ...)
\method{plot}{jrjc_result}(x, ...)
\method{as.data.frame}{jrjc_result}(x, row.names = NULL, optional = FALSE, ..., model = NULL)
}
\arguments{
  \item{x, object}{A result.}
  \item{\dots}{For \code{plot}, arguments of \code{\link[graphics]{dotchart}}.}
  \item{row.names, optional}{Not used.}
  \item{model}{The name of the model whose draws are wanted. By default all draws are given, with \code{NA} for
    what a draw's model lacks.}
}
\details{
  \code{posterior::as_draws_df(x, model = NULL)} gives the draws too. In it, \code{model__} is the row of
  \code{x$models}, and chains that visited \code{model} unequally often are merged. \code{loo::loo(x)} gives the
  table of a run with \code{loo = TRUE}.
}
\value{\code{summary} returns the tables and the verdict, and \code{as.data.frame} a row for each draw.}
