# The shares of a command as futures.

has_parallel_plan <- function() isNamespaceLoaded("future") && !inherits(future::plan(), "sequential")

read_bytes <- function(path) readBin(path, "raw", file.size(path))

is_at_home <- function(parcel) {
  is_same <- function(path, content) file.exists(path) && identical(read_bytes(path), content)
  identical(getwd(), parcel$folder) && all(unlist(Map(is_same, names(parcel$files), parcel$files)))
}

# Without looking at the file system, where it need not exist.
absolute_path <- function(path, folder) {
  kept <- character()
  for (part in strsplit(if (startsWith(path, "/")) path else file.path(folder, path), "/", fixed = TRUE)[[1]]) {
    kept <- if (part == "..") utils::head(kept, -1) else c(kept, setdiff(part, c("", ".")))
  }
  paste0("/", kept, collapse = "")
}

# Writes the parcel's files under `root`, and returns its call with their paths.
unpack <- function(parcel, root) {
  locate <- function(paths) {
    # A path may be MODEL.stan:DATA.json.
    pairs <- strsplit(as.character(paths), "(?<=\\.stan):", perl = TRUE)
    vapply(pairs, function(pair) paste0(root, vapply(pair, absolute_path, "", parcel$folder), collapse = ":"), "")
  }
  for (path in names(parcel$files)) {
    copy <- paste0(root, absolute_path(path, parcel$folder))
    dir.create(dirname(copy), recursive = TRUE, showWarnings = FALSE)
    writeBin(parcel$files[[path]], copy)
  }
  call <- parcel$call
  call$paths <- locate(call$paths)
  call$include_paths <- locate(call$include_paths)
  call$data$files <- locate(call$data$files)
  call$init$files <- locate(call$init$files)
  call$models <- lapply(call$models, function(model) replace(model, "path", list(locate(model$path))))
  call
}

compute_share <- function(parcel, share) {
  root <- tempfile("jrjc")
  on.exit(unlink(root, recursive = TRUE))
  call <- if (is_at_home(parcel)) parcel$call else unpack(parcel, root)
  outcome <- run_here(c(call, list(share = share)))
  # The share names its files, and should do so as the caller did.
  for (prefix in c(paste0(root, parcel$folder, "/"), root)) {
    outcome$share <- gsub(prefix, "", outcome$share, fixed = TRUE)
  }
  outcome
}

run_on_plan <- function(call, progress) {
  plan <- run_here(replace(call, "stage", "plan"), progress)
  if (plan$share_count == 0) {
    message("note: these options need all the chains in one process, so they run here")
    return(run_here(call, progress))
  }
  # The plan decides how many tasks share a machine.
  task <- replace(call, c("stage", "flags", "share_count"), list("share", c("threads", "1", call$flags), plan$share_count))
  parcel <- list(call = task, folder = getwd(), files = sapply(plan$inputs, read_bytes, simplify = FALSE))

  bar <- new_bar(progress)
  on.exit(bar$close())
  submit <- function(share) {
    globals <- list(compute_share = compute_share, parcel = parcel, share = share)
    tryCatch(future::future(compute_share(parcel, share), globals = globals), FutureError = identity)
  }
  collect <- function(share, future) {
    on.exit(bar$show(share / plan$share_count))
    tryCatch(if (inherits(future, "FutureError")) stop(future) else future::value(future), FutureError = function(lost) {
      message("note: task ", share, " was lost, so it runs here")
      compute_share(parcel, share)
    })
  }
  numbers <- seq_len(plan$share_count)
  shares <- Map(collect, numbers, lapply(numbers, submit))

  joining <- replace(call, c("stage", "shares"), list("join", vapply(shares, `[[`, "", "share")))
  outcome <- run_here(joining, progress)
  outcome$draws <- unlist(lapply(shares, `[[`, "draws"), recursive = FALSE)
  outcome
}
