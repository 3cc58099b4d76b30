//== Signatures
functions {
  real twice(real x) { return x; }
  int twice(real x) { return 1; }  //> overloads cannot differ only in the result
  real missing(real x);  //> 'missing' is declared but never defined
  vector exp(vector x) { return x; }  //> Stan already defines 'exp' for (vector)
  real reduce_sum(real x) { return x; }  //> Stan's 'reduce_sum' cannot be overloaded
  real a_lupdf(real y) { return y; }  //> define 'a_lpdf'
  real b_lpdf(int y) { return y; }  //> must be named 'b_lpmf'
  int c_lcdf(real y) { return 1; }  //> must return real
  real d_lpdf() { return 1; }  //> needs the variate
}
//== Bodies
functions {
  real one_branch(int n) { if (n) return 1; }  //> must end by returning real on every path
  real may_break(int n) { while (1) { if (n) break; return 1; } }  //> must end by returning real
  real both_branches(int n) { if (n) return 1; else reject("no"); }
  int narrowed(real x) { return x; }  //> the result of 'narrowed' must be int, but is real
  void valued() { return 1; }  //> 'valued' is void
  real bare() { return; }  //> 'bare' must return real
  void changes(real x) { x = 1; }  //> the argument 'x' cannot be assigned
  void repeats(real x, int x) { }  //> 'x' is already declared
  real global() { return y; }  //> there is no variable 'y'
}
data { real y; }
//== Functions as arguments
functions {
  real part(array[] real y, int start, int end, real mu) { return mu; }
  vector rhs(real t, vector y, data real k) { return y; }
  vector noisy_rng(real t, vector y) { return y; }
}
data { array[2] real y; }
parameters { real mu; vector[2] v; }
model {
  target += reduce_sum(part, v, 1, mu);  //> slices an array
  target += reduce_sum(part, y, 1);  //> with it, the call takes 4 arguments, not 3
  target += reduce_sum(part, y, 1, v);  //> argument 4 must be real, but is vector
  target += reduce_sum(exp, y, 1);  //> takes the name of a function from the 'functions' block
  target += ode_rk45(rhs, v, 0, y, mu);  //> argument 5 must be data
  target += ode_rk45_tol(rhs, v, 0, y, mu, 1, 1, 1);  //> argument 5 must be data
  target += ode_rk45(part, v, 0, y);  //> it must be declared like 'vector f(real t, vector y, ...)'
  target += ode_rk45(noisy_rng, v, 0, y);  //> its name must not end in '_rng'
}
