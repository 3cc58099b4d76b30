//== What each block may do
functions {
  real own_lp() { return 1; }
  real plain(real x) {
    target += x;  //> 'target +=' is allowed only in the 'model' block
    return normal_rng(0, 1);  //> 'normal_rng' is allowed only in
  }
  real shift_jacobian(real x) { jacobian += x; return x; }
}
data {
  real y;
  vector[poisson_rng(1)] random;  //> this size must be the same in every draw
}
parameters {
  real mu;
  int count;  //> a parameter cannot be an integer
  vector[mu > 0] sized;  //> this size must come from data or transformed data
  vector<lower=[1, 2]>[2] bounded;  //> the lower bound must be a scalar or vector, but is row_vector
}
transformed parameters {
  real shifted = shift_jacobian(mu);
  mu ~ normal(0, 1);  //> '~' is allowed only in the 'model' block
  real lp = normal_lupdf(mu | 0, 1);  //> write 'normal_lpdf'
}
model {
  y = 1;  //> 'y' belongs to 'data', so it cannot be assigned in 'model'
  jacobian += 1;  //> 'jacobian +=' is allowed only in 'transformed parameters'
  target += (1, 2);  //> a tuple cannot be added to the target
  break;  //> 'break' is allowed only in a loop
  return;  //> 'return' is allowed only in a function
}
generated quantities {
  int<lower=0.5> k;  //> the lower bound of an int must be int
  real z = own_lp();  //> 'own_lp' is allowed only in the 'model' block
}
//== Assignment
transformed data {
  int n;
  vector[3] v;
  array[3] int order;
  tuple(real, real) t;
  n = 1.5;  //> the left side is int, so it cannot be assigned real
  n += 1.5;  //> '+=' cannot be applied to int and real
  v *= v';  //> '*=' cannot be applied to vector and row_vector
  v[1:2][1] = 1;  //> nothing can be indexed again after a range
  exp(v) = v;  //> only a variable, a part of one, or a tuple of those
  (t.1, t.2) = (1, 2);
  (t, t.2) = ((1, 2), 3);  //> cannot assign to 't' twice
  (n, v[n]) = (1, 2);  //> the indices on the left cannot use it
  for (i in 1:3) i = 2;  //> the loop variable 'i' cannot be assigned
  for (i in n) { }  //> a loop runs over a range such as '1:N'
}
//== Distributions
functions { real own_lpdf(real y) { return -y; } }
parameters { real x; }
model {
  x ~ nromal(0, 1);  //> there is no distribution 'nromal'; did you mean 'normal'?
  x ~ normal_lpdf(0, 1);  //> has no suffix; write 'normal'
  x ~ poisson(1);  //> argument 1 must be int or array[] int, but is real
  x ~ own() T[0, ];  //> truncation needs a function 'own_lcdf' that takes (int)
  1 ~ poisson(x) T[0.5, 2];  //> truncation needs a function 'poisson_lcdf' that takes (real, real)
  x ~ normal(0, 1) T[[1], ];  //> a truncation bound must be real
}
