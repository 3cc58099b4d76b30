model {
  array[2] real x;
  for (i in 1:3) x[i] = i;
  target += x[1];
}
