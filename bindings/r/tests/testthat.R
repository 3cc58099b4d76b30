library(testthat)
library(jrjc)
test_check("jrjc")
