skip_if_not_installed("future")

on_two_workers <- function(code) {
  future::plan(future::multisession, workers = I(2))
  on.exit(future::plan(future::sequential))
  code
}

test_that("futures give the local result, also from another folder", {
  work <- function() {
    list(in_folder(dirname(models[1]), jrjc_sample(c(a = basename(models[1]), b = models[2]), counts, seed = 3)),
         jrjc_evidence(models, counts), jrjc_select(mpg ~ wt + qsec, mtcars))
  }
  expect_identical(on_two_workers(expect_no_message(work())), work())
})

test_that("a worker needs none of the files", {
  program <- count_model("gone", "y ~ poisson(rate);")
  call <- prepare("sample", c(a = program), NULL, counts, NULL, list())$call
  inputs <- run_here(replace(call, "stage", "plan"))$inputs
  parcel <- list(call = replace(call, c("stage", "share_count"), list("share", 4)), folder = getwd(),
                 files = sapply(inputs, read_bytes, simplify = FALSE))
  at_home <- compute_share(parcel, 2)
  unlink(program)
  expect_identical(compute_share(parcel, 2), at_home)
})

test_that("a lost worker costs only its task", {
  real <- compute_share
  caller <- Sys.getpid()
  local_mocked_bindings(compute_share = function(parcel, share) {
    if (share == 2 && Sys.getpid() != caller) tools::pskill(Sys.getpid(), tools::SIGKILL)
    real(parcel, share)
  })
  notes <- capture_messages(remote <- suppressWarnings(on_two_workers(jrjc_sample(models, counts))))
  expect_identical(notes, "note: task 2 was lost, so it runs here\n")
  expect_identical(remote, jrjc_sample(models, counts))
})
