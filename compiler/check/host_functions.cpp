#include "compiler/check/host_functions.h"

#include <algorithm>
#include <set>

#include "jrjc/error.h"

namespace jrjc::check {
namespace {

void check_supplied(std::span<const HostFunction> supplied) {
  std::set<std::string_view> names;
  for (const HostFunction& function : supplied) {
    if (!function.value)
      throw InputError(fmt::format("the host's function '{}' has no 'value' callback", function.name));
    if (!names.insert(function.name).second)
      throw InputError(fmt::format("the host supplies two functions named '{}'", function.name));
  }
}

bool is_defined(const ast::Function& declaration, std::span<const ast::Function> functions) {
  return std::ranges::any_of(functions, [&](const ast::Function& other) {
    return other.body && other.name == declaration.name &&
           std::ranges::equal(other.parameters, declaration.parameters, {}, &ast::Parameter::type,
                              &ast::Parameter::type);
  });
}

void check_signature(const ast::Function& function, Diagnostics& diagnostics) {
  const std::string& name = function.name;
  const auto is_tuple = [](const Type& type) { return type.base == BaseType::Tuple; };
  if (name.ends_with("_rng") || name.ends_with("_lp") || name.ends_with("_jacobian") ||
      function.result.base == BaseType::Void) {
    diagnostics.error(function.location,
                      "'{}' comes from the host, so it must return a value and have no other effect", name);
  } else if (is_tuple(function.result) ||
             std::ranges::any_of(function.parameters, is_tuple, &ast::Parameter::type)) {
    diagnostics.error(function.location, "'{}' comes from the host, so it cannot take or return a tuple",
                      name);
  } else if (!function.result.is_scalar() && !function.host->shape) {
    diagnostics.error(function.location, "'{}' returns {}, so the host must give it a 'shape' callback", name,
                      to_string(function.result));
  }
}

}  // namespace

void attach_host_functions(std::span<const HostFunction> supplied, std::vector<ast::Function>& functions,
                           Diagnostics& diagnostics) {
  check_supplied(supplied);
  for (ast::Function& function : functions) {
    const auto found = std::ranges::find(supplied, function.name, &HostFunction::name);
    if (found == supplied.end() || is_defined(function, functions)) continue;
    function.host = std::make_shared<const HostFunction>(*found);
    check_signature(function, diagnostics);
  }
}

void complete_host_functions(std::vector<ast::Function>& functions) {
  for (ast::Function& function : functions) {
    if (function.host) function.body = ast::Statement{ast::Block{}, function.location};
  }
}

}  // namespace jrjc::check
