\name{biogauge}
\alias{score}
\alias{neighbors}
\alias{clusters}
\alias{bulk}
\alias{agree}
\alias{accuracy}
\alias{wide}
\title{Score embeddings, clusterings, imputations and variant-effect predictors}
\description{
Each function runs the command of that name in the \code{biogauge} binary, which is found on
\code{PATH} or in the variable \code{BIOGAUGE_BINARY}.
}
\usage{
score(embeddings, obs, batch = NULL, label = NULL, per_cell = FALSE, ...)
neighbors(x, k, distance = "euclidean", ...)
clusters(obs, pred, truth = NULL, embedding = NULL, ...)
bulk(expression, bulk, obs, label, ...)
agree(data, tools = NULL, lower = NULL, ...)
accuracy(data, truth = NULL, damaging = NULL, benign = NULL, tools = NULL, lower = NULL, ...)
wide(results)
}
\arguments{
\item{embeddings, embedding, x}{A matrix of cells by dimensions; for \code{score}, also a named list of them.}
\item{obs}{A data frame with a row for each cell. Cells are matched by row name where both sides have them.}
\item{batch, label, truth, pred, tools}{Names of columns.}
\item{per_cell}{Whether to put each cell's scores in the attribute \code{cells} of the result.}
\item{k, distance}{The number of neighbours, counting the cell itself; \code{"euclidean"} or \code{"cosine"}.}
\item{expression, bulk}{Genes by cells (or a named list of such matrices), and genes by labels.}
\item{data}{A data frame with a row for each variant, or the path of a table.}
\item{lower}{The tools for which a lower score is more damaging.}
\item{damaging, benign}{Values of the truth column.}
\item{results}{What one of the other functions returned.}
\item{...}{Flags of the command: \code{lisi_k = 60} is \code{--lisi-k 60}.}
}
\value{
A data frame with a row for each value, which \code{wide} turns into a column for each metric.
\code{neighbors} returns a list of two matrices, \code{indices} (from 1) and \code{distances}.
}
\examples{
wide(score(iris[1:4], iris, label = "Species", metrics = "silhouette_median"))
}
