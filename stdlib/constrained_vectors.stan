// The constrained vector types, and the matrices made of them. `y` is unconstrained and `x` constrained.

@internal void validate_ordered(string name, vector x) {
  for (i in 2:rows(x)) {
    require(x[i] > x[i - 1], name, " is not increasing: element ", i, " is ", x[i], ", after ", x[i - 1]);
  }
}

@over_arrays vector ordered_constrain(vector y) {
  vector[rows(y)] gaps = exp(y);
  if (rows(y) > 0) gaps[1] = y[1];
  return cumulative_sum(gaps);
}

@over_arrays vector ordered_jacobian(vector y) {
  for (i in 2:rows(y)) jacobian += y[i];
  return ordered_constrain(y);
}

@over_arrays vector ordered_unconstrain(vector x) {
  validate_ordered("the vector", x);
  return @vector[rows(x)] (i) => i == 1 ? x[1] : log(x[i] - x[i - 1]);
}

@internal void validate_positive_ordered(string name, vector x) {
  if (rows(x) > 0) require(x[1] >= 0, name, " starts at ", x[1], ", but must not be negative");
  validate_ordered(name, x);
}

@over_arrays vector positive_ordered_constrain(vector y) { return cumulative_sum(exp(y)); }

@over_arrays vector positive_ordered_jacobian(vector y) {
  jacobian += sum(y);
  return positive_ordered_constrain(y);
}

@over_arrays vector positive_ordered_unconstrain(vector x) {
  validate_positive_ordered("the vector", x);
  return @vector[rows(x)] (i) => log(i == 1 ? x[1] : x[i] - x[i - 1]);
}

// Unit vectors. The length of `y` is free, and the term that stands for the Jacobian keeps it near 1.

@internal void validate_unit_vector(string name, vector x) {
  check_not_empty(name, rows(x));
  real squares = dot_self(x);
  require(abs(squares - 1) <= constraint_tolerance(), name, " is not a unit vector: its squares sum to ", squares);
}

@over_arrays vector unit_vector_constrain(vector y) {
  check_not_empty("the unit vector", rows(y));
  real squares = dot_self(y);
  check_positive_finite("the squared length", squares);
  return y / sqrt(squares);
}

@over_arrays vector unit_vector_jacobian(vector y) {
  jacobian += -0.5 * dot_self(y);
  return unit_vector_constrain(y);
}

@over_arrays vector unit_vector_unconstrain(vector x) {
  validate_unit_vector("the vector", x);
  return x;
}

// Sums of zero. `y` holds coordinates in the orthonormal Helmert basis, so there is no Jacobian.

@internal @for(C in vector, matrix) void validate_sum_to_zero(string name, C x) {
  check_not_empty(name, num_elements(x));
  real total = sum(x);
  require(abs(total) <= constraint_tolerance(), name, " sums to ", total, ", but must sum to 0");
}

@over_arrays vector sum_to_zero_constrain(vector y) {
  int n = rows(y);
  vector[n + 1] x;
  real later = 0;
  for (k in 1:n) {
    int i = n + 1 - k;
    real share = y[i] * inv_sqrt(i * (i + 1.0));
    x[i + 1] = later - i * share;
    later += share;
  }
  x[1] = later;
  return x;
}

@internal vector helmert_coordinates(vector x) {
  vector[rows(x)] totals = cumulative_sum(x);
  return @vector[rows(x) - 1] (i) => (totals[i] - i * x[i + 1]) / sqrt(i * (i + 1.0));
}

@over_arrays vector sum_to_zero_unconstrain(vector x) {
  validate_sum_to_zero("the vector", x);
  return helmert_coordinates(x);
}

@internal matrix column_coordinates(matrix x) {
  matrix[rows(x) - 1, cols(x)] y;
  for (j in 1:cols(x)) y[:, j] = helmert_coordinates(x[:, j]);
  return y;
}

// A matrix has that basis in its columns and in its rows, each with the first element moved to the end.
@over_arrays matrix sum_to_zero_constrain(matrix y) {
  int m = rows(y) + 1;
  int n = cols(y) + 1;
  matrix[m, n - 1] balanced_columns;
  for (j in 1:(n - 1)) balanced_columns[:, j] = sum_to_zero_constrain(y[:, j]);
  matrix[m, n] balanced;
  for (i in 1:m) balanced[i] = sum_to_zero_constrain(balanced_columns[i]')';
  return @matrix[m, n] (i, j) => balanced[i == m ? 1 : i + 1, j == n ? 1 : j + 1];
}

@over_arrays matrix sum_to_zero_unconstrain(matrix x) {
  int m = rows(x);
  int n = cols(x);
  for (i in 1:m) validate_sum_to_zero("a row", x[i]');
  for (j in 1:n) validate_sum_to_zero("a column", x[:, j]);
  matrix[m, n] balanced = @matrix[m, n] (i, j) => x[i == 1 ? m : i - 1, j == 1 ? n : j - 1];
  return column_coordinates(column_coordinates(balanced)')';
}

@over_arrays @for(C in vector, matrix) C sum_to_zero_jacobian(C y) { return sum_to_zero_constrain(y); }

// Simplices: the softmax of a vector that sums to zero.

@internal void validate_simplex(string name, vector x) {
  check_not_empty(name, rows(x));
  real total = sum(x);
  require(abs(total - 1) <= constraint_tolerance(), name, " is not a simplex: its elements sum to ", total);
  for (i in 1:rows(x)) require(x[i] >= 0, name, " is not a simplex: element ", i, " is ", x[i]);
}

@over_arrays vector simplex_constrain(vector y) { return softmax(sum_to_zero_constrain(y)); }

@over_arrays vector simplex_jacobian(vector y) {
  int n = rows(y) + 1;
  vector[n] logits = sum_to_zero_constrain(y);
  real shift = exponent_shift(logits);
  vector[n] weights = exp(logits - shift);
  real total = sum(weights);
  jacobian += 0.5 * log(n) - n * (shift + log(total));
  return weights / total;
}

@over_arrays vector simplex_unconstrain(vector x) {
  validate_simplex("the vector", x);
  return helmert_coordinates(log(x));
}

// Stochastic matrices

@internal void validate_stochastic_column(string name, matrix x) {
  for (j in 1:cols(x)) {
    real total = sum(x[:, j]);
    require(abs(total - 1) <= constraint_tolerance(), "column ", j, " of ", name, " sums to ", total, ", not 1");
  }
  for (element in x) require(element >= 0, name, " contains ", element, ", which is not a probability");
}

@internal void validate_stochastic_row(string name, matrix x) {
  for (i in 1:rows(x)) {
    real total = sum(x[i]);
    require(abs(total - 1) <= constraint_tolerance(), "row ", i, " of ", name, " sums to ", total, ", not 1");
  }
  for (element in x) require(element >= 0, name, " contains ", element, ", which is not a probability");
}

@over_arrays matrix stochastic_column_constrain(matrix y) {
  matrix[rows(y) + 1, cols(y)] x;
  for (j in 1:cols(y)) x[:, j] = simplex_constrain(y[:, j]);
  return x;
}

@over_arrays matrix stochastic_column_jacobian(matrix y) {
  matrix[rows(y) + 1, cols(y)] x;
  for (j in 1:cols(y)) x[:, j] = simplex_jacobian(y[:, j]);
  return x;
}

@over_arrays matrix stochastic_column_unconstrain(matrix x) {
  validate_stochastic_column("the matrix", x);
  return column_coordinates(log(x));
}

@over_arrays matrix stochastic_row_constrain(matrix y) { return stochastic_column_constrain(y')'; }
@over_arrays matrix stochastic_row_jacobian(matrix y) { return stochastic_column_jacobian(y')'; }

@over_arrays matrix stochastic_row_unconstrain(matrix x) {
  validate_stochastic_row("the matrix", x);
  return column_coordinates(log(x'))';
}
