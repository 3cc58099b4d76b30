//== Removed syntax is all reported in one run
functions {
  real f(real[,] x) { return 1; }  //> write 'array[,] real'
}
data {
  int<lower=0, upper=1> y[N, 2 * N];  //> write 'array[N, 2 * N] int<lower=0, upper=1> y'
}
model {
  x <- 3 + 1;  //> '<-' was removed from Stan; write '='
  lp__ += 1;  //> write 'target += ...'
}
//==
model { # remark  //> write '//'
}
//==
model {
  real x = 1  //> expected ';' at the end of the statement
  x += 1;
}
//==
model { real x = 1 + ; }  //> expected an expression, but found ';'
//==
model { x ~ normal(0 1); }  //> expected ',' or ')', but found '1'
//==
model { real x; x = 1 }  //> expected ';', but found '}'
//==
model { if (1) { }  //> but the file ends
//==
modle { }  //> expected a block
//==
data { real data; }  //> 'data' is a reserved word
//==
data { real x, int n; }  //> to declare another type, write ';' before it
//==
model { print("open); }  //> this string is not closed
//==
model { /* open }  //> this comment is never closed
//==
model { real σ; }  //> 'σ' is not ASCII
//== Blocks
model { }
data {  //> the 'data' block must come before 'model'
  int n = 1;  //> cannot be given a value here
  print(n);  //> hold only declarations
}
data { }  //> only one 'data' block
//== Declarations
data {
  real<lower=0, lower=1> a;  //> 'lower' is given twice
  real<lower=0, offset=1> b;  //> bounds cannot be combined
  int<multiplier=2> c;  //> an int can have bounds, but no multiplier
  simplex<lower=0>[2] d;  //> 'simplex' takes no further constraints
  matrix[2] e;  //> 'matrix' takes two sizes
  real[2] f;  //> write 'array[N] real'
  real upper;  //> 'upper' is a reserved word
  complex<lower=0> z;  //> 'complex' takes no constraints
}
model {
  simplex[2] g;  //> a local variable cannot have a constraint; declare a plain 'vector'
  real h = 2147483648;  //> write 2147483648.0
  h + 1;  //> this expression is not a statement
  target = 1;  //> 'target' is not a variable
}
//== The library's dialect is not the user's
functions {
  real f(reals x) { return x; }  //> expected a type, but found 'reals'
  real g(T x) { return x; }  //> expected a type, but found 'T'
}
//==
functions { @elementwise real f(real x) { return x; } }  //> expected a function definition or '}', but found '@'
//==
model { target += @vector[2] (i) => i; }  //> unexpected character '@'
//==
model {
  require(1, "never");  //> there is no function 'require'
  target += with_partials(1);  //> there is no function 'with_partials'
  target += truncate_to_int(1.5);  //> there is no function 'truncate_to_int'
}
