//== Names
data { real sigma; }
model {
  real x = sgima;  //> there is no variable 'sgima' here; did you mean 'sigma'?
  { real inner; }
  x = inner;  //> there is no variable 'inner'
  x = pi;  //> write 'pi(...)'
  x = sigma(1);  //> 'sigma' is a variable, not a function
  x = inv_logt(1);  //> did you mean 'inv_logit'?
  real sigma;  //> 'sigma' is already declared
  for (x in 1:2) { }  //> 'x' is already declared
}
generated quantities { real y = x; }  //> there is no variable 'x'
//== Operators
data { vector[2] v; array[2] real a; real r; }
transformed data {
  print(v * v);  //> '*' cannot be applied to vector and vector; write '.*'
  print(v + v');  //> '+' cannot be applied to vector and row_vector
  print(a + 1);  //> arrays have no arithmetic
  print(r % 2);  //> write 'fmod'
  print(r && 1);  //> compare a real with '!= 0'
  print(!r);  //> '!' cannot be applied to real
  print(v == v);  //> compare the elements one at a time
  print(r');  //> cannot be applied to real
  print(r ? 1 : 2);  //> a condition must be int, but is real
  print(1 ? v : r);  //> must have one type, but are vector and real
  print((missing + 1) * v[1]);  //> there is no variable 'missing'
}
//== Indices and literals
data { array[2] matrix[2, 2] m; tuple(real, int) t; }
transformed data {
  vector[2] column = m[1, :, 1];
  array[2] row_vector[2] rows = m[{1, 2}, 1];
  array[2] real corners = m[:, 1, 1];
  real wrong = m[1, 1];  //> the value of 'wrong' must be real, but is row_vector
  print(m[1, 1, 1, 1]);  //> takes at most 3 indices, but has 4
  print(m[1.0]);  //> an index must be int, array[] int or a range, but is real
  print(m[1:t.1]);  //> a range's bound must be int
  print(t[1]);  //> cannot be indexed
  print(t.3);  //> there is no slot 3
  print(m.1);  //> only a tuple has slots
  print({1, column});  //> this is vector after int
  print([column]);  //> either scalars or row vectors
  print(1 + "one");  //> a string can only be an argument of 'print'
}
//== Calls
functions {
  real f(int a, real b) { return b; }
  real f(real a, int b) { return a; }
  real fixed(data vector x) { return x[1]; }
  void nothing() { }
}
parameters { vector[2] v; }
model {
  target += normal_lpdf(1 | [[1]], 1);  //> argument 2 must be real, vector, row_vector or array[] real, but is matrix
  target += normal_lpdf(1 | 1);  //> takes 3 arguments, not 2
  target += hypot(v, v');  //> argument 2 is row_vector, unlike the container before it
  target += f(1, 1);  //> fits several overloads equally well
  target += fixed(v);  //> argument 1 must be data
  target += nothing();  //> 'nothing' returns nothing
  exp(1);  //> this call returns real, which must be used
  target += normal_lpdf(1, 0, 1);  //> needs '|' after its first argument
  target += fmax(1 | 2);  //> '|' is only for functions
  target += poisson_lpdf(1 | 2);  //> write 'poisson_lpmf'
  target += normal(0, 1);  //> 'normal' is a distribution
  target += dirichlet_lcdf(v | v);  //> has no '_lcdf' function
}
generated quantities { real allowed = fixed(v); }
//== What was removed
model {
  increment_log_prob(1);  //> write 'target += ...;'
  target += normal_log(1, 0, 1);  //> write 'normal_lpdf(y | ...)'
  target += normal_ccdf_log(1, 0, 1);  //> write 'normal_lccdf(y | ...)'
  target += fabs(1);  //> write 'abs'
}
//== Complex numbers
parameters {
  complex z;
  complex_vector[2] v;
}
model {
  real x = z;  //> must be real, but is complex
  target += z;  //> a complex number cannot be added to the target
  target += z.1;  //> only a tuple has slots
  target += z < 1;  //> complex numbers have no order
  target += normal_lpdf(v | 0, 1);  //> cannot take (complex_vector, int, int)
  real a, b;
  (a, b) = z;  //> cannot be assigned complex
}
//== Solvers and the embedded Laplace approximation
functions {
  vector excess(vector x, real a) { return x - a; }
  real plain(vector theta, real a) { return -dot_self(theta - a); }
  real solved(vector theta, real a) { return sum(solve_newton(excess, theta, a)); }
  matrix unit(int n) { return identity_matrix(n); }
}
parameters {
  real a;
}
model {
  target += solve_newton_tol(excess, [1]', a, 1e-6, 10, a);  //> must be data
  target += integrate_1d(plain, 0, 1, {a}, {0.0}, {0});  //> it must be declared like
  target += laplace_marginal(plain, a, 1, unit, (2,));  //> must be a tuple
  target += laplace_marginal(plain, (a,), unit, (2,));  //> takes 5 arguments, not 4
  target += laplace_marginal(plain, (a,), 1, plain, (2,));  //> must be declared like 'matrix f(...)'
  target += laplace_marginal_tol(plain, (a,), 1, unit, (2,), (1, 2));  //> the options cannot be
  target += laplace_marginal(solved, (a,), 1, unit, (2,));  //> needs second derivatives
}
