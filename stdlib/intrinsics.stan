// What the compiler lowers by name.

@elementwise @intrinsic real exp(real x);
@elementwise @intrinsic real log(real x);
@elementwise @intrinsic real log1p(real x);
@elementwise @intrinsic real expm1(real x);
@elementwise @intrinsic real sin(real x);
@elementwise @intrinsic real cos(real x);
@elementwise @intrinsic real sqrt(real x);
@elementwise @intrinsic real abs(real x);
@elementwise @intrinsic real floor(real x);
@elementwise @intrinsic real ceil(real x);
@elementwise @intrinsic real trunc(real x);
@elementwise @intrinsic real round(real x);

@internal @intrinsic int truncate_to_int(real x);
// Whether the compiler knows the value. It chooses between formulas that agree.
@internal @intrinsic int is_constant(real x);
// Whether the value may depend on parameters. It chooses between an exact formula and a faster one.
@internal @intrinsic int varies(real x);

@intrinsic real positive_infinity();
@intrinsic real negative_infinity();
@intrinsic real not_a_number();

@for(C in vector, row_vector, matrix) @intrinsic int rows(C x);
@for(C in vector, row_vector, matrix) @intrinsic int cols(C x);
@for(C in vector, row_vector, matrix) @intrinsic int num_elements(C x);
@generic @intrinsic int num_elements(array[] T x);
@for(C in int, real, vector, row_vector, matrix) @intrinsic int size(C x);
@generic @intrinsic int size(array[] T x);
@generic @intrinsic array[] int dims(T x);

@intrinsic row_vector transpose(vector x);
@intrinsic vector transpose(row_vector x);
@intrinsic matrix transpose(matrix x);

@generic @intrinsic array[] T rep_array(T x, int n);
@generic @intrinsic array[,] T rep_array(T x, int m, int n);
@generic @intrinsic array[,,] T rep_array(T x, int k, int m, int n);
@generic @intrinsic array[] T append_array(array[] T x, array[] T y);

@internal @for(A in array[,] real, array[,,] real, array[,,,] real, array[,,,,] real, array[,,,,,] real, array[,,,,,,] real, array[,,,,,,,] real) @intrinsic array[] real flatten(A x);
@internal @for(A in array[,] int, array[,,] int, array[,,,] int, array[,,,,] int, array[,,,,,] int, array[,,,,,,] int, array[,,,,,,,] int) @intrinsic array[] int flatten(A x);
