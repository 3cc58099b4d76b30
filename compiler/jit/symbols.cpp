#include "compiler/jit/symbols.h"

#include <cmath>
#include <cstring>
#include <map>

#include "compiler/codegen/abi.h"
#include "stdlib/native/scalar_logarithm.h"
#include "stdlib/native/vector_math.h"

namespace jrjc::jit {
namespace {

template <class Function>
const void* address_of(Function* function) {
  return reinterpret_cast<const void*>(function);
}

/// A method of the host as a function of the context.
template <auto Method>
struct Service;
template <class Result, class... Arguments, bool Noexcept,
          Result (abi::Host::*Method)(Arguments...) noexcept(Noexcept)>
struct Service<Method> {
  static Result call(abi::Context* context, Arguments... arguments) {
    return (context->host->*Method)(arguments...);
  }
};

const void* find_service(std::string_view name) {
  static const std::map<std::string_view, const void*> services = {
      {"grow", address_of(Service<&abi::Host::grow>::call)},
      {"make_frame", address_of(Service<&abi::Host::make_frame>::call)},
      {"say", address_of(Service<&abi::Host::say>::call)},
      {"has_input", address_of(Service<&abi::Host::has_input>::call)},
      {"read_input", address_of(Service<&abi::Host::read_input>::call)},
      {"random", address_of(Service<&abi::Host::random>::call)},
      {"call_native", address_of(Service<&abi::Host::call_native>::call)},
  };
  return services.at(name);
}

/// Those that the IR's operations name, and those to which LLVM falls back on a CPU without the instruction.
const void* find_c_function(std::string_view name) {
  using Unary = double(double);
  static const std::map<std::string_view, const void*> functions = {
      {"exp", address_of<Unary>(std::exp)},
      {"expm1", address_of<Unary>(std::expm1)},
      {"log", address_of<Unary>(std::log)},
      {"log1p", address_of<Unary>(std::log1p)},
      {"quick_log", address_of(native::quick_log())},
      {"quick_log1p", address_of(native::quick_log1p())},
      {"floor", address_of<Unary>(std::floor)},
      {"ceil", address_of<Unary>(std::ceil)},
      {"trunc", address_of<Unary>(std::trunc)},
      {"round", address_of<Unary>(std::round)},
      {"sqrt", address_of<Unary>(std::sqrt)},
      {"memset", address_of(std::memset)},
      {"memcpy", address_of(std::memcpy)},
      {"memmove", address_of(std::memmove)},
      {"sin", address_of<Unary>(std::sin)},
      {"cos", address_of<Unary>(std::cos)},
      {"sincos", address_of(sincos)},
  };
  const auto found = functions.find(name);
  return found != functions.end() ? found->second : nullptr;
}

}  // namespace

const void* find_symbol(std::string_view name) {
  const auto strip = [&](std::string_view prefix) {
    const bool matches = name.starts_with(prefix);
    if (matches) name.remove_prefix(prefix.size());
    return matches;
  };
  if (strip(abi::scalar_prefix)) return address_of(native::find_scalar_function(name));
  if (strip(abi::vector_prefix)) return native::find_vector_function(name);
  if (strip(abi::random_prefix)) return address_of(native::find_random_function(name));
  if (strip(abi::block_prefix)) return native::find_block_function(name);
  return strip(abi::host_prefix) ? find_service(name) : find_c_function(name);
}

}  // namespace jrjc::jit
