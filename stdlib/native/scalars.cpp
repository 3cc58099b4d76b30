#include <cmath>
#include <complex>
#include <cstddef>
#include <utility>

#include "stdlib/native/natives.h"
#include "stdlib/native/special.h"
#include "stdlib/native/table.h"
#include "stdlib/native/tails.h"

namespace jrjc::native {
namespace {

using Arguments = const double*;

int whole(double x) { return static_cast<int>(x); }

template <class... Parameters>
double call_with(double (*function)(Parameters...), Arguments x) {
  return [&]<std::size_t... Positions>(std::index_sequence<Positions...>) {
    return function(static_cast<Parameters>(x[Positions])...);
  }(std::index_sequence_for<Parameters...>());
}

/// `Function`, taking its arguments from an array.
template <auto Function>
double spread(Arguments x) {
  return call_with(Function, x);
}

/// The first two arguments are a complex number, and the third picks part 1 or 2 of the result.
std::complex<double> number(Arguments x) { return {x[0], x[1]}; }
double part(std::complex<double> z, Arguments x) { return x[2] == 1 ? z.real() : z.imag(); }

constexpr Entry<ScalarFunction> table[] = {
    {"bessel_i", spread<bessel_i>},
    {"bessel_j", spread<bessel_j>},
    {"bessel_k", spread<bessel_k>},
    {"bessel_y", spread<bessel_y>},
    {"beta_log_density", spread<beta_log_density>},
    {"beta_quantile", spread<beta_quantile>},
    {"beta_tail", spread<beta_tail>},
    {"beta_tail_shape_slope", spread<beta_tail_shape_slope>},
    {"binomial_coefficient", spread<binomial_coefficient>},
    {"c_acos", [](Arguments x) { return std::acos(x[0]); }},
    {"c_acosh", [](Arguments x) { return std::acosh(x[0]); }},
    {"c_asin", [](Arguments x) { return std::asin(x[0]); }},
    {"c_asinh", [](Arguments x) { return std::asinh(x[0]); }},
    {"c_atan", [](Arguments x) { return std::atan(x[0]); }},
    {"c_atan2", [](Arguments x) { return std::atan2(x[0], x[1]); }},
    {"c_atanh", [](Arguments x) { return std::atanh(x[0]); }},
    {"c_cbrt", [](Arguments x) { return std::cbrt(x[0]); }},
    {"c_cosh", [](Arguments x) { return std::cosh(x[0]); }},
    {"c_erf", [](Arguments x) { return std::erf(x[0]); }},
    {"c_erfc", [](Arguments x) { return std::erfc(x[0]); }},
    {"c_exp2", [](Arguments x) { return std::exp2(x[0]); }},
    {"c_fmod", [](Arguments x) { return std::fmod(x[0], x[1]); }},
    {"c_hypot", [](Arguments x) { return std::hypot(x[0], x[1]); }},
    {"c_ldexp", [](Arguments x) { return std::ldexp(x[0], whole(x[1])); }},
    {"c_lgamma", spread<log_gamma>},
    {"c_log10", [](Arguments x) { return std::log10(x[0]); }},
    {"c_log2", [](Arguments x) { return std::log2(x[0]); }},
    {"c_pow", [](Arguments x) { return std::pow(x[0], x[1]); }},
    {"c_sinh", [](Arguments x) { return std::sinh(x[0]); }},
    {"c_tan", [](Arguments x) { return std::tan(x[0]); }},
    {"c_tgamma", [](Arguments x) { return std::tgamma(x[0]); }},
    {"complex_acos", [](Arguments x) { return part(std::acos(number(x)), x); }},
    {"complex_acosh", [](Arguments x) { return part(std::acosh(number(x)), x); }},
    {"complex_asin", [](Arguments x) { return part(std::asin(number(x)), x); }},
    {"complex_asinh", [](Arguments x) { return part(std::asinh(number(x)), x); }},
    {"complex_atan", [](Arguments x) { return part(std::atan(number(x)), x); }},
    {"complex_atanh", [](Arguments x) { return part(std::atanh(number(x)), x); }},
    {"complex_sqrt", [](Arguments x) { return part(std::sqrt(number(x)), x); }},
    {"complex_tan", [](Arguments x) { return part(std::tan(number(x)), x); }},
    {"complex_tanh", [](Arguments x) { return part(std::tanh(number(x)), x); }},
    {"erfc_inverse", spread<erfc_inverse>},
    {"gamma_tail", spread<gamma_tail>},
    {"gamma_tail_shape_slope", spread<gamma_tail_shape_slope>},
    {"lambert_w_value", spread<lambert_w>},
    {"log_binomial_coefficient", spread<log_binomial_coefficient>},
    {"log_factorial", spread<log_factorial>},
    {"owens_t_value", spread<owens_t>},
    {"polygamma", spread<polygamma>},
    {"scaled_bessel", spread<scaled_bessel>},
    {"scaled_bessel_slope", spread<scaled_bessel_slope>},
    {"skew_normal_tail", spread<skew_normal_tail>},
    {"von_mises_integral", spread<von_mises_integral>},
};

}  // namespace

ScalarFunction find_scalar_function(std::string_view name) { return look_up(table, name); }

}  // namespace jrjc::native
