// The generalised hypergeometric functions.

// `results` holds the value, then its slopes in `a`, `b` and `z`.
@internal @native void hypergeometric_series(vector results, vector a, vector b, real z);

@internal real hypergeometric_value(vector a, vector b, real z) {
  check_finite("the vector of upper parameters", a);
  check_finite("the vector of lower parameters", b);
  check_finite("the argument", z);
  vector[rows(a) + rows(b) + 2] results;
  hypergeometric_series(results, a, b, z);
  return results[1];
}

real hypergeometric_1F0(real a, real z) {
  require(abs(z) < 1, "the argument is ", z, ", but must be between -1 and 1");
  return exp(-a * log1m(z));
}

real hypergeometric_2F1(real a1, real a2, real b, real z) { return hypergeometric_value([a1, a2]', [b]', z); }

@for(A in vector, row_vector, array[] real) @for(B in vector, row_vector, array[] real) real hypergeometric_3F2(A a, B b, real z) {
  require_shape(size(a) == 3 && size(b) == 2, "there are ", size(a), " upper and ", size(b),
                " lower parameters, but there must be 3 and 2");
  return hypergeometric_value(to_vector(a), to_vector(b), z);
}

@for(A in vector, row_vector, array[] real) @for(B in vector, row_vector, array[] real) real hypergeometric_pFq(A a, B b, real z) {
  return hypergeometric_value(to_vector(a), to_vector(b), z);
}
