// Constants, comparisons, powers and trigonometry.

real pi() { return 3.14159265358979323846; }
real e() { return 2.71828182845904523536; }
real sqrt2() { return 1.41421356237309504880; }
real log2() { return 0.69314718055994530942; }
real log10() { return 2.30258509299404568402; }
real machine_precision() { return 2.220446049250313e-16; }
@internal real log_pi() { return 1.14472988584940017414; }
@internal real log_root_two_pi() { return 0.91893853320467274178; }

// `x` as a constant, for a shift or a scale that cancels out of the result.
@internal real detached(real x) { return with_partials(x); }

int is_nan(real x) { return x != x; }
int is_inf(real x) { return abs(x) == positive_infinity(); }
real step(real x) { return x < 0 ? 0.0 : 1.0; }
@for(S in int, real) int int_step(S x) { return x > 0; }

@elementwise int to_int(int x) { return x; }
@elementwise int to_int(data real x) { return checked_int(x); }
@internal int checked_int(real x) {
  require(x >= -2147483648.0 && x <= 2147483647.0, x, " is outside the range of an integer");
  return truncate_to_int(x);
}

@elementwise int abs(int x) { return x < 0 ? -x : x; }
int min(int x, int y) { return x < y ? x : y; }
int max(int x, int y) { return x > y ? x : y; }
@elementwise real fmin(real x, real y) { return x < y || y != y ? x : y; }
@elementwise real fmax(real x, real y) { return x > y || y != y ? x : y; }
@elementwise real fdim(real x, real y) { return x <= y ? 0.0 : x - y; }
@elementwise real fma(real x, real y, real z) { return x * y + z; }

@internal @native real c_fmod(real x, real y);
@elementwise real fmod(real x, real y) { return with_partials(c_fmod(x, y), x, 1.0, y, -trunc(x / y)); }

// Powers and logarithms

@elementwise real square(real x) { return x * x; }
@elementwise real inv(real x) { return 1 / x; }
@elementwise real inv_sqrt(real x) { return 1 / sqrt(x); }
@elementwise real inv_square(real x) { return 1 / (x * x); }

@internal @native real c_pow(real x, real y);
// Whether x is clear of every multiple of 1/1024, so that a small error in it cannot show in floor or ==.
@internal int is_far_from_round(real x) { return abs(1024 * x - floor(1024 * x + 0.5)) > 1e-9 * x; }

// exp(y log x) has vector code, but is off by about |y log x| units in the last place. So it serves only for
// powers that depend on parameters, and leaves round results, such as 27^(1/3), to the C library.
@internal real general_power(real x, real y) {
  if (!varies(x) && !varies(y)) return c_pow(x, y);
  real estimate = exp(y * log(x));
  real power = y == 0 ? 1.0 : y == 1 ? x : y == 2 ? x * x : estimate;
  return y == 0 || y == 1 || y == 2 || is_far_from_round(estimate) ? power : c_pow(x, y);
}

@elementwise real pow(real x, real y) {
  int known = is_constant(y);
  real power = known && y == 2 ? x * x
               : known && y == 1 ? x
               : known && y == 3 && varies(x) ? x * x * x
               : known && y == 0.5 && varies(x) ? sqrt(x)
               : known && y == -1 ? 1 / x
               : known && y == -2 && varies(x) ? 1 / (x * x)
               : general_power(x, y);
  return with_partials(power, x, known && y == 2 ? 2 * x : x == 0 ? 1.0 * (y == 1) : y * power / x,
                       y, x == 0 ? 0.0 : power * log(x));
}

@internal @native real c_cbrt(real x);
@elementwise real cbrt(real x) {
  real root = c_cbrt(x);
  return with_partials(root, x, 1 / (3 * root * root));
}

@internal @native real c_hypot(real x, real y);
@elementwise real hypot(real x, real y) {
  real r = c_hypot(x, y);
  return with_partials(r, x, x / r, y, y / r);
}

@internal @native real c_exp2(real x);
@elementwise real exp2(real x) {
  real power = c_exp2(x);
  return with_partials(power, x, power * log2());
}

@internal @native real c_ldexp(real x, int n);
@elementwise real ldexp(real x, int n) { return with_partials(c_ldexp(x, n), x, c_ldexp(1.0, n)); }

@internal @native real c_log2(real x);
@internal @native real c_log10(real x);
@elementwise real log2(real x) { return with_partials(c_log2(x), x, 1 / (x * log2())); }
@elementwise real log10(real x) { return with_partials(c_log10(x), x, 1 / (x * log10())); }

// Circular functions

@internal @native real c_tan(real x);
@internal @native real c_asin(real x);
@internal @native real c_acos(real x);
@internal @native real c_atan(real x);
@internal @native real c_atan2(real y, real x);
@elementwise real tan(real x) { return with_partials(c_tan(x), x, 1 + square(c_tan(x))); }
@elementwise real asin(real x) { return with_partials(c_asin(x), x, inv_sqrt((1 - x) * (1 + x))); }
@elementwise real acos(real x) { return with_partials(c_acos(x), x, -inv_sqrt((1 - x) * (1 + x))); }

// The angle is a multiple of pi / 4, plus or minus atan(t) with |t| <= tan(pi / 8), for which the polynomial is the
// Taylor series after Chebyshev economisation. Zeros, NaN and sums that could overflow go to the C library.
@internal real polynomial_atan2(real y, real x) {
  int is_steep = abs(y) > abs(x);
  real low = is_steep ? abs(x) : abs(y);
  real high = is_steep ? abs(y) : abs(x);
  int is_near_diagonal = low > 0.41421356237309503 * high;
  real ratio = (is_near_diagonal ? low - high : low) / (is_near_diagonal ? low + high : high);
  real t = is_steep != (x < 0) ? -ratio : ratio;
  real from_axis = is_near_diagonal ? 1.0 : is_steep ? 2.0 : 0.0;
  real eighths = x < 0 ? 4 - from_axis : from_axis;
  real s = t * t;
  real q = s * s;
  real even = -0.3333333333333333 - q * (0.14285714284690054 + q * (0.09090904643318888 + q * (0.06664529928267221
              + q * (0.050861890290968756 + q * 0.0192001900930816))));
  real odd = 0.19999999999995643 + q * (0.11111111016993042 + q * (0.07692184597340589 + q * (0.05858299254811064
             + q * 0.0392517898095027)));
  real angle = eighths * (pi() / 4) + (t + (t * s * (even + s * odd) + eighths * 3.061616997868383e-17));
  real result = y < 0 ? -angle : angle;
  if (!(low > 1e-300 && high < 1e300)) result = c_atan2(y, x);
  return result;
}

@elementwise real atan(real x) {
  return with_partials(varies(x) ? polynomial_atan2(x, 1.0) : c_atan(x), x, 1 / (1 + x * x));
}

@elementwise real atan2(real y, real x) {
  return with_partials(varies(x) || varies(y) ? polynomial_atan2(y, x) : c_atan2(y, x),
                       y, x / (x * x + y * y), x, -y / (x * x + y * y));
}

// Hyperbolic functions

@internal @native real c_sinh(real x);
@internal @native real c_cosh(real x);
@internal @native real c_asinh(real x);
@internal @native real c_acosh(real x);
@internal @native real c_atanh(real x);
@elementwise real sinh(real x) { return with_partials(c_sinh(x), x, c_cosh(x)); }
@elementwise real cosh(real x) { return with_partials(c_cosh(x), x, c_sinh(x)); }
@elementwise real asinh(real x) { return with_partials(c_asinh(x), x, 1 / c_hypot(x, 1.0)); }
@elementwise real acosh(real x) { return with_partials(c_acosh(x), x, inv_sqrt((x - 1) * (x + 1))); }
@elementwise real atanh(real x) { return with_partials(c_atanh(x), x, 1 / ((1 - x) * (1 + x))); }

// The Taylor series takes over where 1 - u cancels.
@elementwise real tanh(real x) {
  real u = exp(-2 * abs(x));
  real r = 1 / (1 + u);
  real s = x * x;
  real series = x * (1 - s * (1.0 / 3 - s * (2.0 / 15 - s * (17.0 / 315 - s * (62.0 / 2835
                - s * (1382.0 / 155925 - s * (21844.0 / 6081075)))))));
  return with_partials(s < 0.01 ? series : (x < 0 ? u - 1 : 1 - u) * r, x, 4 * u * r * r);
}

@internal @elementwise real sech(real x) {
  real value = 2 * exp(-abs(x)) / (1 + exp(-2 * abs(x)));
  return with_partials(value, x, -value * tanh(x));
}

@internal @elementwise real log_sech(real x) {
  return with_partials(log2() - abs(x) - log1p(exp(-2 * abs(x))), x, -tanh(x));
}
