// The normal integral, Bessel functions and other special functions.

// Phi(-a) exp(a^2 / 2) for a >= 0, to 1e-15. Times a + 5 it is smooth in (a - 5) / (a + 5) over the whole half
// line (Shepherd and Laframboise 1981); the polynomial is its Chebyshev interpolant of degree 22.
@internal real scaled_normal_tail(real a) {
  real r = 1 / (a + 5);
  real t = 1 - 10 * r;
  real s = t * t;
  // Four chains, by the power modulo 4, so that the CPU overlaps them.
  real q = s * s;
  real zeroth = 0.769193049750063 + q * (0.16502036617034282 + q * (-0.0007978694094808063
                + q * (1.668109911586346e-05 + q * (4.3402625948296306e-07 + q * 9.446827519672871e-09))));
  real first = -0.6653825028900577 + q * (-0.06911863870881432 + q * (0.00054489883090093
               + q * (3.977912640593242e-06 + q * (3.581840051543223e-08 + q * 5.037302126379835e-10))));
  real second = 0.4953056159699768 + q * (0.020795066800941616 + q * (-5.9375673286488655e-05
                + q * (-2.769337871043842e-06 + q * (-6.782555313290083e-08 + q * -8.166192624420847e-10))));
  real third = -0.3135331566712138 + q * (-0.00299337673822322 + q * (-4.976177118979218e-05
               + q * (-3.310698071526862e-07 + q * -5.015649939857852e-09)));
  return r * ((zeroth + s * second) + t * (first + s * third));
}

@internal real inv_root_two_pi() { return 0.39894228040143267794; }

@elementwise real Phi(real z) {
  check_not_nan("the argument", z);
  real bell = exp(-0.5 * z * z);
  real small_side = z == 0 ? 0.5 : bell * scaled_normal_tail(abs(z));
  return with_partials(z < 0 ? small_side : 1 - small_side, z, inv_root_two_pi() * bell);
}

@internal real log_Phi(real z) {
  real scaled = scaled_normal_tail(abs(z));
  real bell = z < 0 ? 1.0 : exp(-0.5 * z * z);
  real factor = z < 0 ? scaled : 1 - bell * scaled;
  return with_partials(log(factor) + (z < 0 ? -0.5 * z * z : lost_in_complement(bell * scaled, factor)),
                       z, inv_root_two_pi() * bell / factor);
}

@elementwise real Phi_approx(real z) { return inv_logit(z * (1.5976 + 0.07056 * z * z)); }

@internal @native real c_erf(real x);
@internal @native real c_erfc(real x);
@internal @native real erfc_inverse(real p);

// erf(x) for |x| <= 1/2, by its Taylor series after Chebyshev economisation.
@internal real central_erf(real x) {
  real s = x * x;
  return x * (1.1283791670955126 - s * (0.37612638903183476 - s * (0.11283791670925457 - s * (0.026866170632921085
         - s * (0.005223977373542183 - s * (0.0008548297798086192 - s * (0.00012053337222877719
         - s * (1.4845900896375835e-05 - s * 1.4726381680017032e-06))))))));
}

// exp(-x^2), without the error that rounding the square would bring. The square of `head` is exact.
@internal real exact_bell(real x) {
  real a = abs(x) > 30 ? 30.0 : x;
  real head = trunc(a * 1048576) * (1.0 / 1048576);
  real rest = (a - head) * (a + head);
  return exp(-head * head) * (1 - rest * (1 - rest * (0.5 - rest * (1.0 / 6))));
}

@internal real outer_erfc(real x) { return exact_bell(x) * (2 * scaled_normal_tail(sqrt2() * abs(x))); }

@elementwise real erf(real x) {
  if (!varies(x)) return c_erf(x);
  real outer = 1 - outer_erfc(x);
  return with_partials(abs(x) <= 0.5 ? central_erf(x) : x < 0 ? -outer : outer, x, 2 / sqrt(pi()) * exact_bell(x));
}

@elementwise real erfc(real x) {
  if (!varies(x)) return c_erfc(x);
  real outer = outer_erfc(x);
  return with_partials(abs(x) <= 0.5 ? 1 - central_erf(x) : x < 0 ? 2 - outer : outer,
                       x, -2 / sqrt(pi()) * exact_bell(x));
}

@elementwise real inv_erfc(real p) {
  real x = erfc_inverse(p);
  return with_partials(x, p, -0.5 * sqrt(pi()) * exp(x * x));
}

@elementwise real inv_Phi(real p) {
  check_probability("the probability", p);
  return -sqrt2() * inv_erfc(2 * p);
}

@elementwise real std_normal_qf(real p) { return inv_Phi(p); }

// Where exp(log_p) would underflow, a fixed-point iteration that gains three digits a step.
@elementwise real std_normal_log_qf(real log_p) {
  require(log_p <= 0, "the log probability is ", log_p, ", but must not be positive");
  real z = negative_infinity();
  if (log_p > -700) {
    z = log_p < -log2() ? -sqrt2() * erfc_inverse(2 * exp(log_p)) : sqrt2() * erfc_inverse(-2 * expm1(log_p));
  } else if (!is_inf(log_p)) {
    z = -sqrt(-2 * log_p);
    for (iteration in 1:5) z = -sqrt(2 * (log(scaled_normal_tail(-z)) - log_p));
  }
  return with_partials(z, log_p, (z < 0 ? scaled_normal_tail(-z) : exp(log_p + 0.5 * z * z)) / inv_root_two_pi());
}

@internal @native real owens_t_value(real h, real a);
@elementwise real owens_t(real h, real a) {
  return with_partials(owens_t_value(h, a),
                       h, -0.5 * inv_root_two_pi() * exp(-0.5 * h * h) * c_erf(a * h / sqrt2()),
                       a, exp(-0.5 * h * h * (1 + a * a)) / (2 * pi() * (1 + a * a)));
}

@internal @native real lambert_w_value(real x, int is_lower_branch);
@internal real lambert_w(real x, int is_lower_branch) {
  real w = lambert_w_value(x, is_lower_branch);
  require(w == w || x != x, "the argument is ", x, ", which is outside the domain of this branch");
  return with_partials(w, x, 1 / (x + exp(w)));
}

@elementwise real lambert_w0(real x) { return lambert_w(x, 0); }
@elementwise real lambert_wm1(real x) { return lambert_w(x, 1); }

// Bessel functions, with the derivatives of DLMF 10.6.1 and 10.29.1.

@internal @native real bessel_j(int v, real x);
@internal @native real bessel_y(int v, real x);
@internal @native real bessel_i(int v, real x);
@internal @native real bessel_k(int v, real x);

@elementwise real bessel_first_kind(int v, real x) {
  check_not_nan("the argument", x);
  return with_partials(bessel_j(v, x), x, 0.5 * (bessel_j(v - 1, x) - bessel_j(v + 1, x)));
}

@elementwise real bessel_second_kind(int v, real x) {
  check_positive("the argument", x);
  return with_partials(bessel_y(v, x), x, 0.5 * (bessel_y(v - 1, x) - bessel_y(v + 1, x)));
}

@elementwise real modified_bessel_first_kind(int v, real x) {
  check_not_nan("the argument", x);
  return with_partials(bessel_i(v, x), x, 0.5 * (bessel_i(v - 1, x) + bessel_i(v + 1, x)));
}

@elementwise real modified_bessel_second_kind(int v, real x) {
  check_positive("the argument", x);
  return with_partials(bessel_k(v, x), x, -0.5 * (bessel_k(v - 1, x) + bessel_k(v + 1, x)));
}

// log I_v(x) - x.
@internal @native real scaled_bessel(real v, real x);
@internal @native real scaled_bessel_slope(real v, real x, int is_second);
@internal real log_scaled_bessel(real v, real x) {
  return with_partials(scaled_bessel(v, x), v, scaled_bessel_slope(v, x, 0), x, scaled_bessel_slope(v, x, 1));
}

@elementwise real log_modified_bessel_first_kind(real v, real x) {
  require(v >= -1, "the order is ", v, ", but must be at least -1");
  check_nonnegative("the argument", x);
  return is_inf(x) ? x : x + log_scaled_bessel(v == -1 ? 1.0 : v, x);
}
