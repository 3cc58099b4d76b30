#pragma once

// The logarithms of generated scalar code that depends on parameters. The C library's take half as long
// again, with their wrappers, and a small model's gradient is little else.

namespace jrjc::native {

using ScalarLogarithm = double (*)(double);

ScalarLogarithm quick_log();
ScalarLogarithm quick_log1p();

}  // namespace jrjc::native
