parameters {
  ordered[2147483647] o;
}
