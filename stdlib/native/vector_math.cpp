#include "stdlib/native/vector_math.h"

#include <map>

#include "stdlib/native/scalar_logarithm.h"
#include "stdlib/native/table_functions.h"
#include "stdlib/native/vector_formulas.h"

namespace jrjc::native {
namespace {

/// A polynomial is a long chain of operations, so the CPU needs several at once to keep busy.
constexpr std::int64_t registers_at_once = 4;

/// Whether any lane has its highest bit set.
template <std::int64_t Lanes, class Bits>
[[gnu::always_inline]] inline bool any(const Bits& bits) {
  typename BitsOf<Lanes>::Type registers[sizeof bits / (Lanes * sizeof(double))];
  std::memcpy(&registers, &bits, sizeof bits);
  typename BitsOf<Lanes>::Type joined = {};
#pragma GCC unroll 8
  for (const auto& each : registers) joined |= each;
  std::uint64_t result = 0;
#pragma GCC unroll 8
  for (std::int64_t lane = 0; lane < Lanes; ++lane) result |= joined[lane];
  return (result >> 63) != 0;
}

/// Calls `Function::apply<Lanes, Width>` with each run of `Width` elements.
template <class Function>
struct InRuns {
  template <std::int64_t Lanes, class... More>
  [[gnu::always_inline]] static void run(double* values, std::int64_t count, More*... more) {
    constexpr std::int64_t most = registers_at_once * Lanes;
    std::int64_t done = 0;
    for (; done + most <= count; done += most)
      Function::template apply<Lanes, most>(values + done, (more + done)...);
    if (done + 2 * Lanes <= count) {
      Function::template apply<Lanes, 2 * Lanes>(values + done, (more + done)...);
      done += 2 * Lanes;
    }
    if (done < count) Function::template apply<Lanes, Lanes>(values + done, (more + done)...);
  }
};

struct Exp {
  template <std::int64_t Lanes, std::int64_t Width>
  [[gnu::always_inline]] static void apply(double* values) {
    using Formulas = VectorFormulas<Width>;
    Packet<Width> x;
    load(x, values);
    if (any<Lanes>(Formulas::exceeds(x, Formulas::largest_usual_exponent))) [[unlikely]]
      return store(values, Formulas::exp(x));
    store(values, Formulas::usual_exp(x));
  }
};

struct Expm1 {
  template <std::int64_t Lanes, std::int64_t Width>
  [[gnu::always_inline]] static void apply(double* values) {
    Packet<Width> x;
    load(x, values);
    store(values, VectorFormulas<Width>::expm1(x));
  }
};

struct Log {
  template <std::int64_t Lanes, std::int64_t Width>
  [[gnu::always_inline]] static void apply(double* values) {
    using Formulas = VectorFormulas<Width>;
    Packet<Width> x;
    load(x, values);
    if (any<Lanes>(Formulas::is_outside(x, 0x1p-1022, 0x1p1023))) [[unlikely]]
      return store(values, Formulas::log(x));
    store(values, Formulas::usual_log(x));
  }
};

struct Log1p {
  template <std::int64_t Lanes, std::int64_t Width>
  [[gnu::always_inline]] static void apply(double* values) {
    using Formulas = VectorFormulas<Width>;
    Packet<Width> x;
    load(x, values);
    if (any<Lanes>(Formulas::is_outside(x + 1, 0x1p-1022, Formulas::largest_usual_sum))) [[unlikely]]
      return store(values, Formulas::log1p(x));
    store(values, Formulas::usual_log1p(x));
  }
};

struct SineAndCosine {
  template <std::int64_t Lanes, std::int64_t Width>
  [[gnu::always_inline]] static void apply(double* angles, double* cosines) {
    using Formulas = VectorFormulas<Width>;
    Packet<Width> x;
    load(x, angles);
    // Those with two lanes may have no fused multiplication.
    constexpr double largest = Lanes > 2 ? Formulas::largest_usual_angle : 0;
    if constexpr (Lanes > 2) {
      const auto [sine, cosine] = Formulas::usual_sine_and_cosine(x);
      store(angles, sine);
      store(cosines, cosine);
      if (!any<Lanes>(Formulas::exceeds(x, largest))) [[likely]]
        return;
    }
    for (std::int64_t lane = 0; lane < Width; ++lane) {
      if (Lanes == 2 || !(std::abs(x[lane]) <= largest)) sincos(x[lane], angles + lane, cosines + lane);
    }
  }
};

/// Each lane keeps a mantissa between 1 and 2 and a binary exponent, so its product cannot overflow.
struct SumOfLogs {
  /// Four such factors and a mantissa multiply to a normal number.
  static constexpr double largest_factor = 0x1p250;

  template <std::int64_t Lanes>
  [[gnu::always_inline]] static double run(const double* values, std::int64_t count) {
    using Formulas = VectorFormulas<Lanes>;
    Packet<Lanes> mantissas = Packet<Lanes>{} + 1;
    typename Formulas::Bits exponents = {};
    typename Formulas::Bits unusual = {};
    for (std::int64_t done = 0; done < count; done += 4 * Lanes) {
      Packet<Lanes> factors[4];
#pragma GCC unroll 4
      for (std::int64_t k = 0; k < 4; ++k) {
        factors[k] = Packet<Lanes>{} + 1;
        if (done + k * Lanes < count) load(factors[k], values + done + k * Lanes);
        unusual |= Formulas::is_outside(factors[k], 1 / largest_factor, largest_factor);
      }
      const auto bits = Formulas::as_bits((factors[0] * factors[1]) * (factors[2] * factors[3]) * mantissas);
      exponents += (bits >> Formulas::mantissa_bits) - Formulas::exponent_bias;
      mantissas = Formulas::as_reals((bits & Formulas::mantissa_mask) | Formulas::bits_of(1));
    }
    if (any<Lanes>(unusual)) [[unlikely]]
      return one_by_one<Lanes>(values, count);
    double mantissa = 1;
    std::uint64_t exponent = 0;
#pragma GCC unroll 8
    for (std::int64_t lane = 0; lane < Lanes; ++lane) {
      mantissa *= mantissas[lane];
      exponent += exponents[lane];
    }
    return quick_log()(mantissa) +
           static_cast<double>(static_cast<std::int64_t>(exponent)) * std::numbers::ln2;
  }

  template <std::int64_t Lanes>
  [[gnu::always_inline]] static double one_by_one(const double* values, std::int64_t count) {
    Packet<Lanes> sums = {};
    for (std::int64_t done = 0; done < count; done += Lanes) {
      Packet<Lanes> x;
      load(x, values + done);
      sums += VectorFormulas<Lanes>::log(x);
    }
    double sum = 0;
    for (std::int64_t lane = 0; lane < Lanes; ++lane) sum += sums[lane];
    return sum;
  }
};

template <class Kernel, class... Arguments>
const void* widest() {
  return reinterpret_cast<const void*>(widest_version<Kernel, Arguments...>());
}

}  // namespace

const void* find_vector_function(std::string_view name) {
  static const std::map<std::string_view, const void*> functions = {
      {"exp", widest<InRuns<Exp>, double*, std::int64_t>()},
      {"expm1", widest<InRuns<Expm1>, double*, std::int64_t>()},
      {"log", widest<InRuns<Log>, double*, std::int64_t>()},
      {"log1p", widest<InRuns<Log1p>, double*, std::int64_t>()},
      {"sin_and_cos", widest<InRuns<SineAndCosine>, double*, std::int64_t, double*>()},
      {"sum_of_logs", widest<SumOfLogs, const double*, std::int64_t>()},
  };
  const void* by_tables = find_table_function(name);
  return by_tables != nullptr ? by_tables : functions.at(name);
}

}  // namespace jrjc::native
