# Handing data to the binary, through a temporary folder.

with_scratch <- function(work) {
  folder <- tempfile("biogauge-")
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  work(folder)
}

# Writes version 1.0 of NumPy's format, whose header is padded to a multiple of 64 bytes.
write_npy <- function(x, path) {
  x <- as.matrix(x)
  if (!is.numeric(x)) stop("an embedding must be a numeric matrix of cells by dimensions", call. = FALSE)
  header <- sprintf("{'descr': '<f8', 'fortran_order': True, 'shape': (%d, %d), }", nrow(x), ncol(x))
  header <- sprintf("%-117s\n", header)
  file <- file(path, "wb")
  on.exit(close(file))
  writeBin(c(as.raw(0x93), charToRaw("NUMPY"), as.raw(c(1, 0, nchar(header), 0)), charToRaw(header)), file)
  for (column in seq_len(ncol(x))) writeBin(as.double(x[, column]), file, endian = "little")
  path
}

# Reads .ivecs or .fvecs, where each row starts with its length.
read_vecs <- function(path, what, rows) {
  values <- readBin(path, what, n = file.size(path) / 4, size = 4, endian = "little")
  matrix(values, nrow = rows, byrow = TRUE)[, -1, drop = FALSE]
}

# Writes a data frame, or only the columns given; a path stays as it is.
write_table <- function(data, path, columns = NULL) {
  if (is.character(data) && is.null(dim(data))) return(path.expand(data))
  data <- as.data.frame(data, optional = TRUE)
  absent <- setdiff(columns, names(data))
  if (length(absent) > 0) {
    stop(sprintf("no column is named '%s'; there are: %s", absent[1], toString(names(data))), call. = FALSE)
  }
  if (!is.null(columns)) data <- data[unique(columns)]
  utils::write.table(data, path, sep = "\t", qmethod = "double", row.names = FALSE, fileEncoding = "UTF-8")
  path
}

write_genes <- function(x, path) {
  if (is.null(rownames(x))) stop("expression needs the genes as row names", call. = FALSE)
  write_table(data.frame(gene = rownames(x), as.matrix(x), check.names = FALSE, row.names = NULL), path)
}

# The row names, unless they are the numbers that a data frame has by default.
cell_names <- function(x) {
  if (!is.data.frame(x) || is.character(attr(x, "row.names"))) rownames(x)
}

# Puts an embedding's rows in the order of obs, where both name their cells.
in_order_of <- function(obs, x) {
  wanted <- cell_names(obs)
  if (is.null(wanted) || is.null(cell_names(x)) || identical(wanted, rownames(x))) return(x)
  if (anyDuplicated(rownames(x))) stop("an embedding repeats a cell's name", call. = FALSE)
  absent <- setdiff(wanted, rownames(x))
  if (length(absent) > 0) {
    stop(sprintf("an embedding lacks %d cells of obs, such as '%s'", length(absent), absent[1]), call. = FALSE)
  }
  x[wanted, , drop = FALSE]
}

# One matrix or a list of them, as a list whose names can name files.
named_inputs <- function(x, default) {
  if (!is.null(dim(x))) return(stats::setNames(list(x), default))
  x <- as.list(x)
  if (is.null(names(x)) || anyDuplicated(tolower(names(x))) || !all(grepl("^[[:alnum:]_. -]+$", names(x)))) {
    stop("give each matrix of the list its own name, of letters, digits, spaces, '_', '.' and '-'", call. = FALSE)
  }
  x
}
