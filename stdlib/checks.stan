// Checks of arguments. Each comparison is written so that NaN fails it.

@internal void check_not_nan(string name, real x) {
  require(x == x, name, " is ", x, ", but must be a number");
}

@internal void check_finite(string name, real x) {
  require(abs(x) < positive_infinity(), name, " is ", x, ", but must be finite");
}

@internal void check_positive(string name, real x) {
  require(x > 0, name, " is ", x, ", but must be positive");
}

@internal void check_positive_finite(string name, real x) {
  require(x > 0 && x < positive_infinity(), name, " is ", x, ", but must be positive and finite");
}

@internal @for(S in int, real) void check_nonnegative(string name, S x) {
  require(x >= 0, name, " is ", x, ", but must not be negative");
}

@internal void check_probability(string name, real x) {
  require(x >= 0 && x <= 1, name, " is ", x, ", but must be between 0 and 1");
}

@internal void check_between(string name, int n, int low, int high) {
  require(n >= low && n <= high, name, " is ", n, ", but must be between ", low, " and ", high);
}

@internal @for(C in vector, row_vector, matrix, array[] real) void check_not_nan(string name, C x) {
  for (element in x) require(element == element, name, " contains ", element);
}

@internal @for(C in vector, row_vector, matrix, array[] real) void check_finite(string name, C x) {
  for (element in x) {
    require(abs(element) < positive_infinity(), name, " contains ", element, ", but must be finite");
  }
}

@internal @for(C in vector, array[] real) void check_positive_finite(string name, C x) {
  for (element in x) {
    require(element > 0 && element < positive_infinity(),
            name, " contains ", element, ", but must be positive and finite");
  }
}

// How far a sum may be from 1, or a matrix from symmetry: Stan's figure.
@internal real constraint_tolerance() { return 1e-8; }

// Shapes

@internal void check_size(int n) {
  require_shape(n >= 0, "the size is ", n, ", but must not be negative");
}

@internal void check_not_empty(string name, int n) {
  require_shape(n > 0, name, " has no elements");
}

@internal void check_same_size(string first, int m, string second, int n) {
  require_shape(m == n, first, " (", m, ") and ", second, " (", n, ") must be equal");
}

@internal void check_index(string name, int i, int n) {
  require_shape(i >= 1 && i <= n, name, " is ", i, ", but must be between 1 and ", n);
}

// That the `count` elements from `start` on lie within `n`.
@internal void check_span(int start, int count, int n) {
  check_size(count);
  require_shape(start >= 1 && count <= n - start + 1,
                "cannot take ", count, " from position ", start, " when there are ", n);
}

@internal void check_square(string name, matrix A) {
  require_shape(rows(A) == cols(A), name, " is ", rows(A), " by ", cols(A), ", but must be square");
}

@internal void check_symmetric(string name, matrix A) {
  check_square(name, A);
  for (j in 1:cols(A)) {
    for (i in (j + 1):rows(A)) {
      require(abs(A[i, j] - A[j, i]) <= constraint_tolerance(), name, " is not symmetric: element [", i, ", ", j,
              "] is ", A[i, j], ", but element [", j, ", ", i, "] is ", A[j, i]);
    }
  }
}

@internal void check_lower_triangular(string name, matrix L) {
  for (j in 2:cols(L)) {
    for (i in 1:min(j - 1, rows(L))) {
      require(L[i, j] == 0, name, " is not lower triangular: element [", i, ", ", j, "] is ", L[i, j]);
    }
  }
}

@internal void check_positive_diagonal(string name, matrix L) {
  for (i in 1:min(rows(L), cols(L))) {
    require(L[i, i] > 0, name, " has ", L[i, i], " at [", i, ", ", i, "], but its diagonal must be positive");
  }
}
