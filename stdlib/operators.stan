// The operators that act on each element, and the named forms of the scalar ones. Products are in
// products.stan. The overloads are listed, since Stan has no arithmetic on arrays.

@internal @elementwise real each_sum(real x, real y) { return x + y; }
@internal @elementwise real each_difference(real x, real y) { return x - y; }
@internal @elementwise real each_product(real x, real y) { return x * y; }
@internal @elementwise real each_quotient(real x, real y) { return x / y; }

@for(S in int, real) S add(S x, S y) { return x + y; }
@for(C in vector, row_vector, matrix) C add(C x, C y) { return each_sum(x, y); }
@for(C in vector, row_vector, matrix) C add(C x, real y) { return each_sum(x, y); }
@for(C in vector, row_vector, matrix) C add(real x, C y) { return each_sum(x, y); }

@for(S in int, real) S subtract(S x, S y) { return x - y; }
@for(C in vector, row_vector, matrix) C subtract(C x, C y) { return each_difference(x, y); }
@for(C in vector, row_vector, matrix) C subtract(C x, real y) { return each_difference(x, y); }
@for(C in vector, row_vector, matrix) C subtract(real x, C y) { return each_difference(x, y); }

@for(S in int, real) S multiply(S x, S y) { return x * y; }
@for(C in vector, row_vector, matrix) C multiply(C x, real y) { return each_product(x, y); }
@for(C in vector, row_vector, matrix) C multiply(real x, C y) { return each_product(x, y); }

@for(S in int, real) S elt_multiply(S x, S y) { return x * y; }
@for(C in vector, row_vector, matrix) C elt_multiply(C x, C y) { return each_product(x, y); }
@for(C in vector, row_vector, matrix) C elt_multiply(C x, real y) { return each_product(x, y); }
@for(C in vector, row_vector, matrix) C elt_multiply(real x, C y) { return each_product(x, y); }

int divide(int x, int y) { return x %/% y; }
real divide(real x, real y) { return x / y; }
@for(C in vector, row_vector, matrix) C divide(C x, real y) { return each_quotient(x, y); }
@for(C in vector, row_vector, matrix) C divide(real x, C y) { return each_quotient(x, y); }

int elt_divide(int x, int y) { return x %/% y; }
real elt_divide(real x, real y) { return x / y; }
@for(C in vector, row_vector, matrix) C elt_divide(C x, C y) { return each_quotient(x, y); }
@for(C in vector, row_vector, matrix) C elt_divide(C x, real y) { return each_quotient(x, y); }
@for(C in vector, row_vector, matrix) C elt_divide(real x, C y) { return each_quotient(x, y); }

@elementwise int minus(int x) { return -x; }
@elementwise real minus(real x) { return -x; }
@for(C in int, real, vector, row_vector, matrix) C plus(C x) { return x; }
int modulus(int x, int y) { return x % y; }

int logical_negation(int x) { return !x; }
int logical_and(int x, int y) { return x && y; }
int logical_or(int x, int y) { return x || y; }
@for(S in int, real) int logical_eq(S x, S y) { return x == y; }
@for(S in int, real) int logical_neq(S x, S y) { return x != y; }
@for(S in int, real) int logical_lt(S x, S y) { return x < y; }
@for(S in int, real) int logical_lte(S x, S y) { return x <= y; }
@for(S in int, real) int logical_gt(S x, S y) { return x > y; }
@for(S in int, real) int logical_gte(S x, S y) { return x >= y; }
