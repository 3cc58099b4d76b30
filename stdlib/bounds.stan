// The transforms of scalars. An infinite bound is no bound.

@elementwise real lower_bound_constrain(real y, real low) {
  return low == negative_infinity() ? y : low + exp(y);
}

@elementwise real lower_bound_jacobian(real y, real low) {
  jacobian += low == negative_infinity() ? 0.0 : y;
  return lower_bound_constrain(y, low);
}

@elementwise real lower_bound_unconstrain(real x, real low) {
  require(x >= low, "the value is ", x, ", but must be at least ", low);
  return low == negative_infinity() ? x : log(x - low);
}

@elementwise real upper_bound_constrain(real y, real high) {
  return high == positive_infinity() ? y : high - exp(y);
}

@elementwise real upper_bound_jacobian(real y, real high) {
  jacobian += high == positive_infinity() ? 0.0 : y;
  return upper_bound_constrain(y, high);
}

@elementwise real upper_bound_unconstrain(real x, real high) {
  require(x <= high, "the value is ", x, ", but must be at most ", high);
  return high == positive_infinity() ? x : log(high - x);
}

@elementwise real lower_upper_bound_constrain(real y, real low, real high) {
  require(low < high, "the lower bound is ", low, ", but must be less than the upper bound, ", high);
  return high == positive_infinity() ? lower_bound_constrain(y, low)
         : low == negative_infinity() ? high - exp(y)
         : low + (high - low) * inv_logit(y);
}

@elementwise real lower_upper_bound_jacobian(real y, real low, real high) {
  int open_ends = (low == negative_infinity()) + (high == positive_infinity());
  jacobian += open_ends == 0 ? log(high - low) + log_odds_kernel(1.0, 1.0, y) : open_ends == 1 ? y : 0.0;
  return lower_upper_bound_constrain(y, low, high);
}

@elementwise real lower_upper_bound_unconstrain(real x, real low, real high) {
  require(x >= low && x <= high, "the value is ", x, ", but must be between ", low, " and ", high);
  return high == positive_infinity() ? lower_bound_unconstrain(x, low)
         : low == negative_infinity() ? log(high - x)
         : log((x - low) / (high - x));
}

@internal void check_affine(real centre, real scale) {
  check_finite("the offset", centre);
  check_positive_finite("the multiplier", scale);
}

@elementwise real offset_multiplier_constrain(real y, real centre, real scale) {
  check_affine(centre, scale);
  return centre + scale * y;
}

@elementwise real offset_multiplier_jacobian(real y, real centre, real scale) {
  jacobian += log(scale);
  return offset_multiplier_constrain(y, centre, scale);
}

@elementwise real offset_multiplier_unconstrain(real x, real centre, real scale) {
  check_affine(centre, scale);
  return (x - centre) / scale;
}
