functions {
  real f(real x, int n) {
    if (n <= 0) return x;
    return x * f(x, n - 1);
  }
}
transformed data {
  int n = 4;
  array[3] int k = {2, 1, 4};
}
parameters {
  real a;
  vector[n] v;
}
model {
  vector[n] w = v;
  int i = 1;
  while (i < n) {
    i += 1;
    if (w[i] > a) continue;
    w[i] = w[i - 1] * a;
  }
  w[2:3] = w[1:2];
  for (j in k) target += f(w[j], j % 3);
  target += a > 0 ? sum(w[k]) : -a;
}
