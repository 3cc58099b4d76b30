find_package(Eigen3 REQUIRED NO_MODULE)
find_package(RapidJSON REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

jrjc_layer(data HIDES ${CSV_LIBRARY})
jrjc_layer(kernels USES jrjc_native HIDES Eigen3::Eigen)
jrjc_layer(diagnostics USES jrjc_kernels HIDES Eigen3::Eigen)
