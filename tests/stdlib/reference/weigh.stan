// Reduces a value to one number that changes if an element is wrong, misplaced or missing.
real weigh(real x) {
  return x;
}
real weigh(vector x) {
  real total = rows(x);
  for (i in 1:rows(x)) total += x[i] / (i + 0.5);
  return total;
}
real weigh(row_vector x) {
  return -weigh(x');
}
real weigh(matrix x) {
  real total = rows(x) + 0.3 * cols(x);
  for (j in 1:cols(x)) {
    for (i in 1:rows(x)) total += x[i, j] / (i + 0.37 * j * j);
  }
  return total;
}
real weigh(array[] real x) {
  return 2 * weigh(to_vector(x));
}
real weigh(array[,] real x) {
  return 2 * weigh(to_matrix(x));
}
real weigh(array[] vector x) {
  real total = 0;
  for (i in 1:size(x)) total += weigh(x[i]) / i;
  return total;
}
real weigh(array[] matrix x) {
  real total = 0;
  for (i in 1:size(x)) total += weigh(x[i]) / i;
  return total;
}
