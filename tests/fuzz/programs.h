#pragma once

#include "jrjc/data.h"
#include "tests/fuzz/target.h"

namespace jrjc::fuzz {

/// Puts the programs that a manifest may name among the scratch files, and returns their data.
inline Data write_programs() {
  scratch_file("a.stan",
               "data { real y; } parameters { real a; } model { a ~ normal(0, 1); y ~ normal(a, 1); }");
  scratch_file("b.stan", R"(data { real y; } parameters { real a; vector<lower=0>[2] b; }
                            model { a ~ normal(0, 1); b ~ exponential(2); y ~ normal(a + b[1], 1); })");
  scratch_file("c.stan", R"(data { real y; real s; } parameters { real a; real c; }
                            model { a ~ normal(0, 1); c ~ normal(0, s); y ~ normal(a + (c > 0), 1); })");
  scratch_file("subset.stan", R"(data { real y; int K; array[K] int active; } parameters { vector[K] b; }
                                 model { b ~ normal(0, 1); y ~ normal([1, 2, 3, 4][active] * b, 1); })");
  scratch_file("count.stan", R"(data { real y; int K; } parameters { vector[K] b; }
                                model { b ~ normal(0, 1); y ~ normal(sum(b), 1); })");
  return Data().add_scalar("y", 1.5);
}

}  // namespace jrjc::fuzz
