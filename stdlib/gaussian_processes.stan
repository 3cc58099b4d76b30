// Covariance functions of Gaussian processes.

@internal @for(X in array[] real, array[] vector) void check_inputs(X x) {
  for (point in x) check_not_nan("an input", point);
}

@internal @for(X in array[] real, array[] vector) matrix squared_distances(X x, X y) {
  check_inputs(x);
  check_inputs(y);
  return @matrix[size(x), size(y)] (i, j) => squared_distance(x[i], y[j]);
}

// With one length scale for each coordinate.
@internal matrix squared_distances(array[] vector x, array[] vector y, array[] real scales) {
  check_inputs(x);
  check_inputs(y);
  check_positive_finite("the array of length scales", scales);
  vector[size(scales)] weights = inv_square(to_vector(scales));
  return @matrix[size(x), size(y)] (i, j) => dot_product(weights, square(x[i] - y[j]));
}

@internal void check_kernel(real sigma, real scale) {
  check_positive_finite("the magnitude", sigma);
  check_positive_finite("the length scale", scale);
}

// Each kernel, from a matrix of squared distances.

@internal matrix exp_quad_kernel(matrix squares, real sigma, real scale) {
  check_kernel(sigma, scale);
  return square(sigma) * exp(squares * (-0.5 / square(scale)));
}

@internal matrix exponential_kernel(matrix squares, real sigma, real scale) {
  check_kernel(sigma, scale);
  return square(sigma) * exp(root_of_squares(squares) * (-1 / scale));
}

@internal @elementwise real matern32(real r) { return (1 + r) * exp(-r); }
@internal matrix matern32_kernel(matrix squares, real sigma, real scale) {
  check_kernel(sigma, scale);
  return square(sigma) * matern32(root_of_squares(squares) * (sqrt(3.0) / scale));
}

@internal @elementwise real matern52(real r) { return (1 + r * (1 + r * (1.0 / 3))) * exp(-r); }
@internal matrix matern52_kernel(matrix squares, real sigma, real scale) {
  check_kernel(sigma, scale);
  return square(sigma) * matern52(root_of_squares(squares) * (sqrt(5.0) / scale));
}

@for(X in array[] real, array[] vector) matrix gp_exp_quad_cov(X x, X y, real sigma, real scale) {
  return exp_quad_kernel(squared_distances(x, y), sigma, scale);
}
@for(X in array[] real, array[] vector) matrix gp_exp_quad_cov(X x, real sigma, real scale) {
  return exp_quad_kernel(squared_distances(x, x), sigma, scale);
}
matrix gp_exp_quad_cov(array[] vector x, array[] vector y, real sigma, array[] real scales) {
  return exp_quad_kernel(squared_distances(x, y, scales), sigma, 1.0);
}
matrix gp_exp_quad_cov(array[] vector x, real sigma, array[] real scales) {
  return exp_quad_kernel(squared_distances(x, x, scales), sigma, 1.0);
}

@for(X in array[] real, array[] vector) matrix gp_exponential_cov(X x, X y, real sigma, real scale) {
  return exponential_kernel(squared_distances(x, y), sigma, scale);
}
@for(X in array[] real, array[] vector) matrix gp_exponential_cov(X x, real sigma, real scale) {
  return exponential_kernel(squared_distances(x, x), sigma, scale);
}
matrix gp_exponential_cov(array[] vector x, array[] vector y, real sigma, array[] real scales) {
  return exponential_kernel(squared_distances(x, y, scales), sigma, 1.0);
}
matrix gp_exponential_cov(array[] vector x, real sigma, array[] real scales) {
  return exponential_kernel(squared_distances(x, x, scales), sigma, 1.0);
}

@for(X in array[] real, array[] vector) matrix gp_matern32_cov(X x, X y, real sigma, real scale) {
  return matern32_kernel(squared_distances(x, y), sigma, scale);
}
@for(X in array[] real, array[] vector) matrix gp_matern32_cov(X x, real sigma, real scale) {
  return matern32_kernel(squared_distances(x, x), sigma, scale);
}
matrix gp_matern32_cov(array[] vector x, array[] vector y, real sigma, array[] real scales) {
  return matern32_kernel(squared_distances(x, y, scales), sigma, 1.0);
}
matrix gp_matern32_cov(array[] vector x, real sigma, array[] real scales) {
  return matern32_kernel(squared_distances(x, x, scales), sigma, 1.0);
}

@for(X in array[] real, array[] vector) matrix gp_matern52_cov(X x, X y, real sigma, real scale) {
  return matern52_kernel(squared_distances(x, y), sigma, scale);
}
@for(X in array[] real, array[] vector) matrix gp_matern52_cov(X x, real sigma, real scale) {
  return matern52_kernel(squared_distances(x, x), sigma, scale);
}
matrix gp_matern52_cov(array[] vector x, array[] vector y, real sigma, array[] real scales) {
  return matern52_kernel(squared_distances(x, y, scales), sigma, 1.0);
}
matrix gp_matern52_cov(array[] vector x, real sigma, array[] real scales) {
  return matern52_kernel(squared_distances(x, x, scales), sigma, 1.0);
}

@for(X in array[] real, array[] vector) matrix gp_periodic_cov(X x, X y, real sigma, real scale, real period) {
  check_positive("the period", period);
  return exp_quad_kernel(square(2 * sin(root_of_squares(squared_distances(x, y)) * (pi() / period))), sigma, scale);
}
@for(X in array[] real, array[] vector) matrix gp_periodic_cov(X x, real sigma, real scale, real period) {
  return gp_periodic_cov(x, x, sigma, scale, period);
}

@internal real input_product(real x, real y) { return x * y; }
@internal real input_product(vector x, vector y) { return dot_product(x, y); }
@for(X in array[] real, array[] vector) matrix gp_dot_prod_cov(X x, X y, real sigma) {
  check_inputs(x);
  check_inputs(y);
  check_nonnegative("the intercept's scale", sigma);
  return @matrix[size(x), size(y)] (i, j) => square(sigma) + input_product(x[i], y[j]);
}
@for(X in array[] real, array[] vector) matrix gp_dot_prod_cov(X x, real sigma) {
  return gp_dot_prod_cov(x, x, sigma);
}
