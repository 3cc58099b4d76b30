N <- 2L # rows
"y" <-
structure(c(1:3, -Inf, 1e-3, TRUE), .Dim = 2:3, .Dimnames = list(NULL, c("a", "b", "c")))
z = integer(0);
