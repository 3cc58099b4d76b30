// Complex arguments. `which` picks the case, and every other coordinate is between -0.6 and 0.6.
functions {
#include weigh.stan
  real weigh(complex x) {
    return get_real(x) + 0.7 * get_imag(x);
  }
  real weigh(complex_vector x) {
    return weigh(get_real(x)) + 0.7 * weigh(get_imag(x));
  }
  real weigh(complex_row_vector x) {
    return -weigh(x');
  }
  real weigh(complex_matrix x) {
    return weigh(get_real(x)) + 0.7 * weigh(get_imag(x));
  }
  real weigh(array[] complex x) {
    return 2 * weigh(to_vector(x));
  }
  complex power(complex z, int n) {
    if (n == 0) return 1;
    return z * power(z, n - 1);
  }
  complex_matrix exponential(tuple(complex_matrix, complex_vector) system) {
    complex_vector[rows(system.2)] factors;
    for (i in 1:rows(factors)) factors[i] = exp(system.2[i]);
    return diag_post_multiply(system.1, factors) / system.1;
  }
  vector spiral(real t, vector y, complex rate) {
    complex change = rate * to_complex(y[1], y[2]);
    return [get_real(change), get_imag(change)]';
  }
}
data {
  int three;
}
parameters {
  real which;
  complex z, w;
  complex_vector[three] u, v;
  complex_matrix[three, three] A;
  complex_matrix[three, three - 1] B;
  array[2] tuple(real, complex) pairs;
}
transformed parameters {
  real a = get_real(z);
  matrix[three, three] R = get_real(A) + [[0, 1, 0], [-1, 0, 0], [0, 0, 1]];
  complex_matrix[three, three] H = A + conj(A');
}
model {
#include cases.stan
}
