# The commands. Further arguments are flags: lisi_k = 60 is --lisi-k 60.

score <- function(embeddings, obs, batch = NULL, label = NULL, per_cell = FALSE, ...) {
  embeddings <- named_inputs(embeddings, "embedding")
  with_scratch(function(folder) {
    inputs <- vapply(names(embeddings), function(name) {
      write_npy(in_order_of(obs, embeddings[[name]]), file.path(folder, paste0(name, ".npy")))
    }, "")
    table <- write_table(obs, file.path(folder, "obs.tsv"), c(batch, label))
    cells <- if (per_cell) file.path(folder, "cells.tsv")
    results <- job("score", inputs, folder, list(obs = table, batch = batch, label = label, per_cell = cells, ...))
    if (per_cell) {
      scores <- utils::read.delim(cells, check.names = FALSE, encoding = "UTF-8")[-1]
      rownames(scores) <- cell_names(obs)
      attr(results, "cells") <- scores
    }
    results
  })
}

neighbors <- function(x, k, distance = "euclidean", ...) {
  with_scratch(function(folder) {
    outputs <- list(indices = file.path(folder, "indices.ivecs"), distances = file.path(folder, "distances.fvecs"))
    run("knn", write_npy(x, file.path(folder, "x.npy")), c(outputs, list(neighbours = k, distance = distance, ...)))
    list(
      indices = read_vecs(outputs$indices, "integer", nrow(x)) + 1L,
      distances = read_vecs(outputs$distances, "double", nrow(x))
    )
  })
}

clusters <- function(obs, pred, truth = NULL, embedding = NULL, ...) {
  with_scratch(function(folder) {
    input <- write_table(obs, file.path(folder, "obs.tsv"), c(truth, pred))
    options <- list(pred = name_list(pred), truth = truth, ...)
    if (!is.null(embedding)) {
      options$obs <- input
      input <- write_npy(in_order_of(obs, embedding), file.path(folder, "embedding.npy"))
    }
    job("clusters", input, folder, options)
  })
}

bulk <- function(expression, bulk, obs, label, ...) {
  expression <- named_inputs(expression, "expression")
  with_scratch(function(folder) {
    dir.create(file.path(folder, "cells"))
    inputs <- vapply(names(expression), function(name) {
      write_genes(expression[[name]], file.path(folder, "cells", paste0(name, ".tsv")))
    }, "")
    obs <- as.data.frame(obs, optional = TRUE)
    obs$cell_id <- cell_names(obs)
    job("bulk", inputs, folder, list(
      bulk = write_genes(bulk, file.path(folder, "bulk.tsv")),
      obs = write_table(obs, file.path(folder, "obs.tsv"), c(intersect("cell_id", names(obs)), label)),
      label = label, ...
    ))
  })
}

agree <- function(data, tools = NULL, lower = NULL, ...) {
  predictor_job("agree", data, list(tools = name_list(tools), lower = name_list(lower), ...))
}

accuracy <- function(data, truth = NULL, damaging = NULL, benign = NULL, tools = NULL, lower = NULL, ...) {
  lists <- lapply(list(damaging = damaging, benign = benign, tools = tools, lower = lower), name_list)
  predictor_job("accuracy", data, c(lists, list(truth = truth, ...)))
}

predictor_job <- function(command, data, options) {
  with_scratch(function(folder) job(command, write_table(data, file.path(folder, "table.tsv")), folder, options))
}
