# AddressSanitizer and UBSan in every target. Generated code has no type signature for the `function` check
# to read, and `vptr` needs run-time types that a build of LLVM may lack.
set(sanitizers -fsanitize=address,undefined -fno-sanitize=function,vptr -fno-sanitize-recover=all)
# The checks keep loops that are marked `omp simd` from being vectorised.
add_compile_options(${sanitizers} -fno-omit-frame-pointer -Wno-pass-failed)
add_link_options(${sanitizers})
