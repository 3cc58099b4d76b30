// Sums, extremes, moments and order statistics.

@for(C in vector, row_vector, matrix, array[] real) real sum(C x) {
  real total = 0;
  for (element in x) total += element;
  return total;
}

int sum(array[] int x) {
  int total = 0;
  for (element in x) total += element;
  return total;
}

@for(C in vector, row_vector, matrix, array[] real) real prod(C x) {
  real product = 1;
  for (element in x) product *= element;
  return product;
}

int prod(array[] int x) {
  int product = 1;
  for (element in x) product *= element;
  return product;
}

// As in Stan, `max` and `min` start from the first element, so a NaN there is the result and a later one is passed over.
@for(C in vector, row_vector, matrix, array[] real) real max(C x) {
  real largest = negative_infinity();
  int is_first = 1;
  for (element in x) {
    largest = is_first || element > largest ? element : largest;
    is_first = 0;
  }
  return largest;
}

@for(C in vector, row_vector, matrix, array[] real) real min(C x) {
  real smallest = positive_infinity();
  int is_first = 1;
  for (element in x) {
    smallest = is_first || element < smallest ? element : smallest;
    is_first = 0;
  }
  return smallest;
}

int max(array[] int x) {
  check_not_empty("the array", size(x));
  int largest = x[1];
  for (element in x) largest = max(element, largest);
  return largest;
}

int min(array[] int x) {
  check_not_empty("the array", size(x));
  int smallest = x[1];
  for (element in x) smallest = min(element, smallest);
  return smallest;
}

@for(C in vector, row_vector, matrix, array[] real) real mean(C x) {
  check_not_empty("the argument", num_elements(x));
  return sum(x) / num_elements(x);
}

@for(C in vector, row_vector, matrix, array[] real) real variance(C x) {
  real centre = detached(mean(x));
  real total = 0;
  for (element in x) total += square(element - centre);
  return num_elements(x) == 1 ? 0.0 : total / (num_elements(x) - 1);
}

// The square root of a sum of squares, with derivative 0 where that is 0.
@internal @elementwise real root_of_squares(real total) {
  return with_partials(sqrt(total), total, total == 0 ? 0.0 : 0.5 / sqrt(total));
}

@for(C in vector, row_vector, matrix, array[] real) real sd(C x) { return root_of_squares(variance(x)); }
@for(V in vector, row_vector, array[] real) real norm1(V x) { return sum(abs(x)); }
@for(V in vector, row_vector, array[] real) real norm2(V x) { return root_of_squares(sum(square(x))); }

real squared_distance(real x, real y) { return square(x - y); }
@for(X in vector, row_vector) @for(Y in vector, row_vector) real squared_distance(X x, Y y) {
  return dot_self(to_vector(x) - to_vector(y));
}

@for(X in vector, row_vector) @for(Y in vector, row_vector) real distance(X x, Y y) {
  return root_of_squares(squared_distance(x, y));
}

vector cumulative_sum(vector x) {
  vector[rows(x)] totals;
  real total = 0;
  for (i in 1:rows(x)) {
    total += x[i];
    totals[i] = total;
  }
  return totals;
}

row_vector cumulative_sum(row_vector x) { return cumulative_sum(x')'; }
array[] real cumulative_sum(array[] real x) { return to_array_1d(cumulative_sum(to_vector(x))); }

array[] int cumulative_sum(array[] int x) {
  array[size(x)] int totals = x;
  for (i in 2:size(x)) totals[i] += totals[i - 1];
  return totals;
}

// Sorting

@internal @native void sorting_order(vector order, vector x);

@for(V in vector, row_vector, array[] real, array[] int) array[] int sort_indices_asc(V x) {
  vector[size(x)] order;
  sorting_order(order, to_vector(x));
  return @array[size(x)] int (i) => truncate_to_int(order[i]);
}

@for(V in vector, row_vector, array[] real, array[] int) array[] int sort_indices_desc(V x) {
  return sort_indices_asc(-to_vector(x));
}

@for(V in vector, row_vector, array[] real, array[] int) V sort_asc(V x) { return x[sort_indices_asc(x)]; }
@for(V in vector, row_vector, array[] real, array[] int) V sort_desc(V x) { return x[sort_indices_desc(x)]; }

@for(V in vector, row_vector, array[] real, array[] int) int rank(V x, int position) {
  check_index("the position", position, size(x));
  int count = 0;
  for (element in x) count += element < x[position];
  return count;
}

// Type 7 of Hyndman and Fan (1996).
@internal real sorted_quantile(vector sorted, real p) {
  real position = (rows(sorted) - 1) * p;
  int below = truncate_to_int(position) + 1;
  real excess = position - (below - 1);
  return rows(sorted) == 0 ? 0.0
         : excess == 0 ? sorted[below] : (1 - excess) * sorted[below] + excess * sorted[below + 1];
}

@for(V in vector, row_vector, array[] real) real quantile(data V x, data real p) {
  check_probability("the probability", p);
  return sorted_quantile(sort_asc(to_vector(x)), p);
}

@for(V in vector, row_vector, array[] real) array[] real quantile(data V x, data array[] real p) {
  vector[size(x)] sorted = sort_asc(to_vector(x));
  for (probability in p) check_probability("the probability", probability);
  array[size(x) == 0 ? 0 : size(p)] real quantiles;
  for (i in 1:size(quantiles)) quantiles[i] = sorted_quantile(sorted, p[i]);
  return quantiles;
}
