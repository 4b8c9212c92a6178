# Running the binary, and reading what it gives.

binary <- function() {
  path <- Sys.getenv("BIOGAUGE_BINARY", Sys.which("biogauge"))
  if (!nzchar(path)) {
    stop("the biogauge binary is not on PATH; install it, or name it in BIOGAUGE_BINARY", call. = FALSE)
  }
  path.expand(path)
}

# The binary reads a list as CSV, so a comma in a name does not split it.
name_list <- function(names) {
  if (length(names) > 0) paste0('"', gsub('"', '""', names, fixed = TRUE), '"', collapse = ",")
}

flags <- function(options) {
  if (!all(nzchar(names(options)))) stop("further arguments must be named", call. = FALSE)
  words <- Map(function(name, value) {
    flag <- paste0("--", gsub("[_.]", "-", name))
    if (is.numeric(value)) value <- format(value, scientific = FALSE, digits = 15, trim = TRUE, decimal.mark = ".")
    if (length(value) > 1) value <- name_list(value)
    if (isTRUE(value)) flag else if (length(value) > 0 && !isFALSE(value)) paste0(flag, "=", value)
  }, names(options), options)
  unlist(words, use.names = FALSE)
}

# processx stops the child when R is interrupted.
run <- function(command, inputs, options) {
  warnings <- error <- character()
  hear <- function(line, process) {
    if (startsWith(line, "warning: ")) {
      warnings <<- c(warnings, sub("^warning: ", "", line))
    } else if (length(error) > 0 || startsWith(line, "biogauge: ")) {
      error <<- c(error, line)
    } else {
      message(line)
    }
  }
  status <- processx::run(binary(), c(command, flags(options), "--", inputs),
    error_on_status = FALSE, stderr_line_callback = hear, encoding = "UTF-8"
  )$status
  for (text in warnings) warning(text, call. = FALSE)
  if (status != 0) {
    if (length(error) == 0) error <- paste("biogauge ended with status", status)
    stop(paste(error, collapse = "\n"), call. = FALSE)
  }
}

job <- function(command, inputs, folder, options) {
  output <- file.path(folder, "results.json")
  run(command, inputs, c(options, format = "json", output = output))
  result <- jsonlite::read_json(output)
  blanks <- list(
    subject = "", versus = "", group = "", metric = "", value = NA_real_, n = NA_real_,
    low = NA_real_, high = NA_real_, p_value = NA_real_, note = ""
  )
  column <- function(blank, name) {
    vapply(result$results, function(row) if (is.null(row[[name]])) blank else row[[name]], blank)
  }
  structure(as.data.frame(Map(column, blanks, names(blanks))), parameters = result$parameters)
}

wide <- function(results) {
  keys <- Filter(function(key) any(nzchar(results[[key]])), c("subject", "versus", "group"))
  key <- do.call(paste, c(results[keys], sep = "\r"))
  table <- results[!duplicated(key), keys, drop = FALSE]
  for (metric in unique(results$metric)) {
    rows <- results$metric == metric
    table[[metric]] <- results$value[rows][match(unique(key), key[rows])]
  }
  rownames(table) <- NULL
  table
}
