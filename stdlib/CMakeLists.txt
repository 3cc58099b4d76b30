find_package(Eigen3 3.4 REQUIRED NO_MODULE)
# Linked statically where possible, since loading a shared library delays every start.
find_library(SUNDIALS_CVODES NAMES libsundials_cvodes.a sundials_cvodes NAMES_PER_DIR REQUIRED)
find_library(SUNDIALS_IDAS NAMES libsundials_idas.a sundials_idas NAMES_PER_DIR REQUIRED)

jrjc_layer(native HIDES Eigen3::Eigen ${SUNDIALS_CVODES} ${SUNDIALS_IDAS})
# Full optimisation would double the time to compile these templates, for rare functions.
set_source_files_properties(native/complex_spectral.cpp PROPERTIES COMPILE_OPTIONS -O1)
set(vector_functions native/table_functions.cpp native/vector_math.cpp)
# Their vectors are passed only to functions that are inlined.
set_source_files_properties(${vector_functions} PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-Wno-psabi")
# Nothing reads errno, and without it a square root is one instruction.
target_compile_options(jrjc_native PRIVATE -fno-math-errno -fopenmp-simd)
# Packing the scalars of a rotation into vectors would lengthen the chain that each one waits for.
set_source_files_properties(native/dense_eigen.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
# Clang's scheduler would put the registers of a wide vector one after another, where the CPU needs them in step.
set_property(SOURCE ${vector_functions} APPEND PROPERTY COMPILE_OPTIONS
             "$<$<CXX_COMPILER_ID:Clang>:-mllvm=-enable-misched=false>")
# GCC 12 warns of the operands that its own AVX-512 intrinsics leave undefined.
set_property(SOURCE native/table_functions.cpp APPEND PROPERTY COMPILE_OPTIONS
             "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>")
