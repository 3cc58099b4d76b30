\name{jrjc_summary}
\alias{jrjc_summary}
\alias{jrjc_report}
\alias{jrjc_compare}
\alias{jrjc_check}
\title{Read saved draws, evidences and programs}
\description{
  \code{jrjc_summary} summarises saved draws, and \code{jrjc_report} also plots them on an HTML page.
  \code{jrjc_compare} joins files that \code{\link{jrjc_evidence}} wrote. \code{jrjc_check} type-checks Stan files.
}
\usage{
jrjc_summary(draws, reference = NULL)
jrjc_report(draws, output, reference = NULL, force = FALSE)
jrjc_compare(files, reference = NULL)
jrjc_check(files, include_paths = character())
}
\arguments{
  \item{draws}{Paths of saved draws, or a result that had an \code{output}.}
  \item{reference}{The model against which Bayes factors are given.}
  \item{output}{The path of the page.}
  \item{force}{Whether to replace a file that jrjc did not write.}
  \item{files}{Paths.}
  \item{include_paths}{Folders in which \code{#include} looks.}
}
\value{A \code{\link{jrjc_result}} with no draws. \code{jrjc_check} returns the remarks that are no errors.}
