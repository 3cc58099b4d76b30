// Complex scalars. In the library, `z.1` and `z.2` are the real and imaginary parts of a complex scalar, vector or
// matrix.

@elementwise @intrinsic complex to_complex(real x, real y);
complex to_complex(real x) { return to_complex(x, 0.0); }
complex to_complex() { return to_complex(0.0, 0.0); }

@elementwise real get_real(complex z) { return z.1; }
@elementwise real get_imag(complex z) { return z.2; }
@elementwise complex conj(complex z) { return to_complex(z.1, -z.2); }
real norm(complex z) { return z.1 * z.1 + z.2 * z.2; }
real arg(complex z) { return atan2(z.2, z.1); }

@elementwise real abs(complex z) {
  real r = c_hypot(z.1, z.2);
  return with_partials(r, z.1, r == 0 ? 0.0 : z.1 / r, z.2, r == 0 ? 0.0 : z.2 / r);
}

complex polar(real r, real theta) {
  return r >= 0 && !is_inf(theta) ? to_complex(r * cos(theta), r * sin(theta)) : to_complex(not_a_number());
}

complex proj(complex z) {
  return is_inf(z.1) || is_inf(z.2) ? to_complex(positive_infinity(), z.2 < 0 ? -0.0 : 0.0) : z;
}

// Arithmetic

int logical_eq(complex z, complex w) { return z.1 == w.1 && z.2 == w.2; }
int logical_neq(complex z, complex w) { return z.1 != w.1 || z.2 != w.2; }
complex plus(complex z) { return z; }
@elementwise complex minus(complex z) { return to_complex(-z.1, -z.2); }

@internal @elementwise complex complex_sum(complex z, complex w) { return to_complex(z.1 + w.1, z.2 + w.2); }
@internal @elementwise complex complex_difference(complex z, complex w) { return to_complex(z.1 - w.1, z.2 - w.2); }
@internal @elementwise complex complex_product(complex z, complex w) {
  return to_complex(z.1 * w.1 - z.2 * w.2, z.1 * w.2 + z.2 * w.1);
}

// The divisor is scaled so that its square neither overflows nor underflows.
@internal @elementwise complex complex_quotient(complex z, complex w) {
  real scale = detached(fmax(abs(w.1), abs(w.2)));
  real c = w.1 / scale;
  real d = w.2 / scale;
  real divisor = w.1 * c + w.2 * d;
  return to_complex((z.1 * c + z.2 * d) / divisor, (z.2 * c - z.1 * d) / divisor);
}

@for(C in complex, complex_vector, complex_row_vector, complex_matrix) C add(C z, C w) { return complex_sum(z, w); }
@for(C in complex_vector, complex_row_vector, complex_matrix) C add(C z, complex w) { return complex_sum(z, w); }
@for(C in complex_vector, complex_row_vector, complex_matrix) C add(complex z, C w) { return complex_sum(z, w); }

@for(C in complex, complex_vector, complex_row_vector, complex_matrix) C subtract(C z, C w) { return complex_difference(z, w); }
@for(C in complex_vector, complex_row_vector, complex_matrix) C subtract(C z, complex w) { return complex_difference(z, w); }
@for(C in complex_vector, complex_row_vector, complex_matrix) C subtract(complex z, C w) { return complex_difference(z, w); }

@for(C in complex, complex_vector, complex_row_vector, complex_matrix) C multiply(C z, complex w) { return complex_product(z, w); }
@for(C in complex_vector, complex_row_vector, complex_matrix) C multiply(complex z, C w) { return complex_product(z, w); }

@for(C in complex, complex_vector, complex_row_vector, complex_matrix) C elt_multiply(C z, C w) { return complex_product(z, w); }
@for(C in complex_vector, complex_row_vector, complex_matrix) C elt_multiply(C z, complex w) { return complex_product(z, w); }
@for(C in complex_vector, complex_row_vector, complex_matrix) C elt_multiply(complex z, C w) { return complex_product(z, w); }

@for(C in complex, complex_vector, complex_row_vector, complex_matrix) C divide(C z, complex w) { return complex_quotient(z, w); }
@for(C in complex_vector, complex_row_vector, complex_matrix) C divide(complex z, C w) { return complex_quotient(z, w); }

@for(C in complex, complex_vector, complex_row_vector, complex_matrix) C elt_divide(C z, C w) { return complex_quotient(z, w); }
@for(C in complex_vector, complex_row_vector, complex_matrix) C elt_divide(C z, complex w) { return complex_quotient(z, w); }
@for(C in complex_vector, complex_row_vector, complex_matrix) C elt_divide(complex z, C w) { return complex_quotient(z, w); }

// Elementary functions. Their branch cuts are those of C.

// `value`, as a function of `z` with that complex derivative.
@internal complex holomorphic(complex value, complex z, complex slope) {
  return to_complex(with_partials(value.1, z.1, slope.1, z.2, -slope.2),
                    with_partials(value.2, z.1, slope.2, z.2, slope.1));
}

complex exp(complex z) { return to_complex(exp(z.1) * cos(z.2), z.2 == 0 && is_inf(exp(z.1)) ? 0.0 : exp(z.1) * sin(z.2)); }
complex log(complex z) { return holomorphic(to_complex(log(abs(z)), arg(z)), z, 1 / z); }
complex log10(complex z) { return log(z) / log10(); }
complex sin(complex z) { return to_complex(sin(z.1) * cosh(z.2), cos(z.1) * sinh(z.2)); }
complex cos(complex z) { return to_complex(cos(z.1) * cosh(z.2), -sin(z.1) * sinh(z.2)); }
complex sinh(complex z) { return to_complex(sinh(z.1) * cos(z.2), cosh(z.1) * sin(z.2)); }
complex cosh(complex z) { return to_complex(cosh(z.1) * cos(z.2), sinh(z.1) * sin(z.2)); }

@elementwise complex pow(complex z, complex w) {
  if (z == 0 && (w == 0 || w.1 > 0)) return w == 1 ? z : to_complex(w == 0);
  return exp(w * log(z));
}

@internal @native real complex_sqrt(real x, real y, int part);
complex sqrt(complex z) {
  complex w = to_complex(complex_sqrt(z.1, z.2, 1), complex_sqrt(z.1, z.2, 2));
  return holomorphic(w, z, 0.5 / w);
}

@internal @native real complex_tan(real x, real y, int part);
complex tan(complex z) {
  complex w = to_complex(complex_tan(z.1, z.2, 1), complex_tan(z.1, z.2, 2));
  return holomorphic(w, z, 1 + w * w);
}

@internal @native real complex_tanh(real x, real y, int part);
complex tanh(complex z) {
  complex w = to_complex(complex_tanh(z.1, z.2, 1), complex_tanh(z.1, z.2, 2));
  return holomorphic(w, z, 1 - w * w);
}

@internal @native real complex_asin(real x, real y, int part);
complex asin(complex z) {
  complex w = to_complex(complex_asin(z.1, z.2, 1), complex_asin(z.1, z.2, 2));
  return holomorphic(w, z, 1 / cos(w));
}

@internal @native real complex_acos(real x, real y, int part);
complex acos(complex z) {
  complex w = to_complex(complex_acos(z.1, z.2, 1), complex_acos(z.1, z.2, 2));
  return holomorphic(w, z, -1 / sin(w));
}

@internal @native real complex_atan(real x, real y, int part);
complex atan(complex z) {
  complex w = to_complex(complex_atan(z.1, z.2, 1), complex_atan(z.1, z.2, 2));
  return holomorphic(w, z, 1 / (1 + z * z));
}

@internal @native real complex_asinh(real x, real y, int part);
complex asinh(complex z) {
  complex w = to_complex(complex_asinh(z.1, z.2, 1), complex_asinh(z.1, z.2, 2));
  return holomorphic(w, z, 1 / cosh(w));
}

@internal @native real complex_acosh(real x, real y, int part);
complex acosh(complex z) {
  complex w = to_complex(complex_acosh(z.1, z.2, 1), complex_acosh(z.1, z.2, 2));
  return holomorphic(w, z, 1 / sinh(w));
}

@internal @native real complex_atanh(real x, real y, int part);
complex atanh(complex z) {
  complex w = to_complex(complex_atanh(z.1, z.2, 1), complex_atanh(z.1, z.2, 2));
  return holomorphic(w, z, 1 / (1 - z * z));
}
