# Holds the package against base R's own answers, on generated data.
library(biogauge)

near <- function(x, y, tolerance = 1e-6) isTRUE(all.equal(x, y, tolerance = tolerance, check.attributes = FALSE))
failure <- function(call) tryCatch(call, error = conditionMessage)

set.seed(1)
n <- 300
obs <- data.frame(
  donor = sample(c("d1", "d2", "d3"), n, replace = TRUE),
  `cell type` = factor(sample(c("T, \"naive\"", "B $(cell)", "NK"), n, replace = TRUE)),
  row.names = paste0("cell", seq_len(n)), check.names = FALSE
)
types <- obs[["cell type"]]
x <- matrix(rnorm(n * 5), n, dimnames = list(rownames(obs), NULL)) + 2 * as.integer(types)
distances <- as.matrix(dist(x))

graph <- neighbors(x, 10)
stopifnot(
  "neighbours count from 1, self first" = all(graph$indices == t(apply(distances, 1, order))[, 1:10]),
  "distances are not squared" = near(graph$distances, t(apply(distances, 1, sort))[, 1:10])
)

widths <- vapply(seq_len(n), function(i) {
  means <- tapply(distances[i, -i], types[-i], mean)
  own <- as.integer(types[i])
  (min(means[-own]) - means[own]) / max(min(means[-own]), means[own])
}, 0)
results <- score(list(integrated.pca = x, shuffled = x[sample(n), ]), obs,
  batch = "donor", label = "cell type", metrics = c("silhouette_median", "lisi_batch"), per_cell = TRUE, detail = TRUE
)
table <- wide(results[results$group == "", ])
cells <- attr(results, "cells")
stopifnot(
  "embeddings keep their names" = identical(table$subject, c("integrated.pca", "shuffled")),
  "cells are matched by name" = near(table$silhouette_median, rep(median(widths), 2), 1e-5),
  "labels stay as they are" = setequal(results$group, c("", levels(types))),
  "cells come in the order of obs" = near(cells[["shuffled:silhouette"]], widths, 1e-4),
  "cells keep their names" = identical(rownames(cells), rownames(obs))
)

obs$same <- as.integer(types)
table <- wide(clusters(obs, pred = c("same", "donor"), truth = "cell type", embedding = x))
stopifnot(near(table$ari[1], 1), abs(table$ari[2]) < 0.05, near(table$silhouette_median[1], median(widths), 1e-5))

variants <- data.frame(`a, b` = rnorm(n), check.names = FALSE)
variants$other <- replace(rnorm(n) - variants[[1]], 1:7, NA)
variants$effect <- ifelse(variants[[1]] + rnorm(n) > 0, "LOF", "FUNC")
table <- wide(agree(variants, tools = c("a, b", "other"), lower = "other"))
stopifnot(near(table$kendall_tau_b, cor(variants[[1]], -variants$other, method = "kendall", use = "complete.obs")))

table <- wide(accuracy(variants, truth = "effect", damaging = "LOF", benign = "FUNC", tools = "a, b"))
by_effect <- split(variants[[1]], variants$effect)
stopifnot(near(table$auroc, mean(outer(by_effect$LOF, by_effect$FUNC, ">"))))

genes <- paste0("gene", 1:40)
expression <- matrix(rexp(40 * n), 40, dimnames = list(genes, rownames(obs)))
reference <- matrix(rexp(40 * 3), 40, dimnames = list(genes, c("d1", "d2", "d3")))
table <- wide(bulk(expression[, sample(n)], reference, obs, label = "donor"))
expected <- cor(rowMeans(expression[, obs$donor == "d2"]), reference[, "d2"], method = "spearman")
stopifnot(near(table$pseudobulk_spearman[table$group == "d2"], expected))

obs$donor[1:4] <- NA
warned <- tryCatch(score(x, obs, batch = "donor", metrics = "lisi_batch"), warning = conditionMessage)
stopifnot(
  "the engine's warnings are R's" = grepl("4 ", warned),
  "the engine's errors are R's" = grepl("no metric is named", failure(score(x, obs, "donor", metrics = "nope"))),
  "a wrong column lists the others" = grepl("donor, cell type", failure(score(x, obs, batch = "patient"))),
  "absent cells are named" = grepl("'cell1'", failure(score(x[-1, ], obs, batch = "donor"))),
  "temporary files are removed" = length(list.files(tempdir(), "^biogauge-")) == 0
)
