# The internal steps that native/spectral.cpp calls are those of Eigen 3.
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
# Linked statically where possible, since loading a shared library delays every start.
find_library(SUNDIALS_CVODE NAMES libsundials_cvode.a sundials_cvode NAMES_PER_DIR REQUIRED)

jrjc_layer(native HIDES Eigen3::Eigen ${SUNDIALS_CVODE})
# Nothing reads errno, and without it a square root is one instruction.
target_compile_options(jrjc_native PRIVATE -fno-math-errno -fopenmp-simd)
