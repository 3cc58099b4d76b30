# The values of x as the program has them, the first index varying fastest.
received <- function(declared, x, ...) {
  program <- stan_file("copy", paste("data {", declared, "x; } parameters { real u; } model { u ~ std_normal(); }"),
                       paste("generated quantities {", declared, "copy = x; }"))
  draws <- as.data.frame(suppressMessages(jrjc_sample(program, list(x = x, ...))))
  unname(unlist(draws[1, -(1:5)]))
}

test_that("values arrive as they were meant", {
  expect_equal(received("matrix[2, 3]", matrix(1:6, 2)), 1:6)
  expect_equal(received("array[2, 3, 2] int", array(1:12, c(2, 3, 2))), 1:12)
  expect_equal(received("matrix[2, 2]", data.frame(a = c(TRUE, FALSE), b = factor(c("y", "x")))), c(1, 0, 2, 1))
  expect_identical(received("array[2] vector[2]", list(c(1 / 3, 2), c(3, 4))), c(1 / 3, 3, 2, 4))
  expect_equal(received("array[2] int", factor(c("a", "c"), levels = c("c", "b", "a"))), c(3, 1))
  expect_equal(received("array[2] int", c(TRUE, FALSE)), c(1, 0))
  expect_equal(received("vector[1]", 2.5), 2.5)
  expect_equal(received("matrix[1, 2]", matrix(1:2, 1)), 1:2)
  expect_equal(received("real", array(2.5), label = "text", gap = NA, f = mean), 2.5)
})

test_that("what is missing or no number is refused by name", {
  for (x in list(c(1, NA), c(TRUE, NA), factor(c("a", NA)))) {
    expect_error(received("vector[2]", x), "x\\[2\\].*NA", class = "jrjc_input_error")
  }
  expect_error(received("real", NA), "\\bx\\b.*NA", class = "jrjc_input_error")
  for (x in list(c("a", "b"), Sys.Date() + 0:1)) {
    expect_error(received("vector[2]", x), "x\\[1\\]", class = "jrjc_input_error")
  }
})
