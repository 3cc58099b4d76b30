#include "compiler/check/overloads.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

namespace jrjc::check {
namespace {

using ast::Broadcast;

bool is_vector(BaseType base) { return base == BaseType::Vector || base == BaseType::RowVector; }

Type scalar_of(const Type& type) {
  if (type.is_complex) return complex_of({BaseType::Real});
  return {is_vector(type.base) || type.base == BaseType::Matrix ? BaseType::Real : type.base};
}

/// Matches arguments to one signature, from left to right.
class Matcher {
 public:
  Matcher(const ast::Function& signature, const syntax::Annotations& annotations)
      : signature_(signature), annotations_(annotations) {}

  std::variant<Match, Mismatch> run(std::span<const Argument> arguments) {
    using enum Mismatch::Reason;
    const auto& parameters = signature_.parameters;
    if (arguments.size() != parameters.size()) return Mismatch{Count};
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (!bind_generic(parameters[i].type, arguments[i].type)) return Mismatch{Type, i};
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const auto cost =
          promotions(element_passed(i, arguments[i].type), substitute(parameters[i].type, match_.generic));
      if (!cost) return Mismatch{Type, i};
      if (!join_shape(parameters[i].type, arguments[i].type)) return Mismatch{Shape, i};
      if (parameters[i].data_only && !arguments[i].is_data) return Mismatch{NotData, i};
      match_.promotions += *cost;
    }
    match_.result = result();
    return match_;
  }

 private:
  bool bind_generic(const Type& parameter, Type argument) {
    if (parameter.base != BaseType::Generic) return true;
    argument.array_depth -= parameter.array_depth;
    if (argument.array_depth < 0 || argument.base == BaseType::String) return false;
    const auto common =
        match_.generic.base == BaseType::Invalid ? argument : common_type(match_.generic, argument);
    if (common) match_.generic = *common;
    return common.has_value();
  }

  Type broadcast(Broadcast kind, Type element) {
    match_.broadcast = kind;
    ++match_.broadcast_arguments;
    return element;
  }

  /// The type of what the body sees of an argument.
  Type element_passed(std::size_t index, Type argument) {
    const ast::Parameter& parameter = signature_.parameters[index];
    const Broadcast along = signature_.name.ends_with("_rng") ? Broadcast::Collect : Broadcast::Sum;
    if (parameter.vectorized && parameter.type.is_scalar()) {
      return rank(argument) == 1 ? broadcast(along, scalar_of(argument)) : argument;
    }
    if (parameter.vectorized && is_vector(argument.base) && argument.array_depth <= 1) {
      return argument.array_depth == 1 ? broadcast(along, parameter.type) : parameter.type;
    }
    if (annotations_.elementwise && is_number(parameter.type) && rank(argument) > 0) {
      return broadcast(Broadcast::Elementwise, scalar_of(argument));
    }
    if (annotations_.over_arrays && index == 0 && parameter.type.base != BaseType::Generic &&
        argument.array_depth > parameter.type.array_depth) {
      outer_arrays_ = argument.array_depth - parameter.type.array_depth;
      argument.array_depth = parameter.type.array_depth;
      return broadcast(Broadcast::OverArrays, argument);
    }
    return argument;
  }

  /// Containers of reals must have one type. One of integers needs only their rank.
  bool join_shape(const Type& parameter, const Type& argument) {
    if (!annotations_.elementwise || !is_number(parameter) || rank(argument) == 0) return true;
    if (rank(shape_) != 0 && rank(shape_) != rank(argument)) return false;
    if (parameter.base == BaseType::Int) {
      if (rank(shape_) == 0) shape_ = argument;
      return true;
    }
    const Type reals{argument.base == BaseType::Int ? BaseType::Real : real_part(argument).base,
                     argument.array_depth};
    if (rank(shape_) == 0 || shape_.base == BaseType::Int) shape_ = reals;
    return shape_ == reals;
  }

  [[nodiscard]] Type result() const {
    Type type = substitute(signature_.result, match_.generic);
    if (type.base == BaseType::Void) return type;
    if (match_.broadcast == Broadcast::Collect) ++type.array_depth;
    if (match_.broadcast == Broadcast::OverArrays) type.array_depth += outer_arrays_;
    if (match_.broadcast != Broadcast::Elementwise) return type;
    if (type.is_complex) return complex_of(shape_);
    const bool is_array = type.base == BaseType::Int || rank(shape_) == shape_.array_depth;
    return is_array ? Type{type.base, rank(shape_)} : shape_;
  }

  const ast::Function& signature_;
  const syntax::Annotations& annotations_;
  Match match_;
  Type shape_;
  int outer_arrays_ = 0;
};

std::string declared_type(const ast::Parameter& parameter) {
  return to_string(parameter.type) + (parameter.vectorized ? "s" : "");
}

std::string accepted_types(const ast::Parameter& parameter) {
  if (!parameter.vectorized) return to_string(parameter.type);
  if (parameter.type.base == BaseType::Int) return "int or array[] int";
  if (parameter.type.base == BaseType::Real) return "real, vector, row_vector or array[] real";
  return "vector, row_vector or an array of them";
}

}  // namespace

std::optional<int> promotions(const Type& from, const Type& to) {
  if (to.is_complex && !from.is_complex) {
    const auto cost = promotions(from, real_part(to));
    return cost ? std::optional(*cost + 1) : cost;
  }
  if (from.is_complex != to.is_complex) return std::nullopt;
  if (from.array_depth != to.array_depth || from.slots.size() != to.slots.size()) return std::nullopt;
  if (from.base == BaseType::Int && to.base == BaseType::Real) return 1;
  if (from.base != to.base) return std::nullopt;
  int total = 0;
  for (std::size_t i = 0; i < from.slots.size(); ++i) {
    const auto cost = promotions(from.slots[i], to.slots[i]);
    if (!cost) return std::nullopt;
    total += *cost;
  }
  return total;
}

std::optional<Type> common_type(const Type& a, const Type& b) {
  if (promotions(a, b)) return b;
  if (promotions(b, a)) return a;
  if (!is_plain_tuple(a) || !is_plain_tuple(b) || a.slots.size() != b.slots.size() ||
      a.array_depth != b.array_depth)
    return std::nullopt;
  Type common = a;
  for (std::size_t i = 0; i < a.slots.size(); ++i) {
    const auto slot = common_type(a.slots[i], b.slots[i]);
    if (!slot) return std::nullopt;
    common.slots[i] = *slot;
  }
  return common;
}

Type substitute(Type type, const Type& generic) {
  if (type.base == BaseType::Generic)
    return {generic.base, generic.array_depth + type.array_depth, generic.slots, generic.is_complex};
  for (Type& slot : type.slots) slot = substitute(slot, generic);
  return type;
}

std::variant<Match, Mismatch> match(const ast::Function& signature, const syntax::Annotations& annotations,
                                    std::span<const Argument> arguments) {
  return Matcher(signature, annotations).run(arguments);
}

std::string describe(const ast::Function& signature) {
  std::vector<std::string> parameters;
  parameters.reserve(signature.parameters.size());
  for (const ast::Parameter& parameter : signature.parameters) {
    parameters.push_back(
        fmt::format("{}{} {}", parameter.data_only ? "data " : "", declared_type(parameter), parameter.name));
  }
  return fmt::format("{} {}({})", to_string(signature.result), signature.name, fmt::join(parameters, ", "));
}

std::string describe(std::span<const Argument> arguments) {
  std::vector<std::string> types;
  for (const Argument& argument : arguments) types.push_back(to_string(argument.type));
  return fmt::format("({})", fmt::join(types, ", "));
}

std::string describe(const Mismatch& mismatch, const ast::Function& signature,
                     std::span<const Argument> arguments, std::size_t first) {
  using enum Mismatch::Reason;
  if (mismatch.reason == Count) {
    const std::size_t count = signature.parameters.size() + first - 1;
    return fmt::format("takes {} argument{}, not {}", count, count == 1 ? "" : "s",
                       arguments.size() + first - 1);
  }
  const std::size_t position = mismatch.argument + first;
  const std::string found = to_string(arguments[mismatch.argument].type);
  if (mismatch.reason == Shape)
    return fmt::format("argument {} is {}, unlike the container before it", position, found);
  if (mismatch.reason == NotData) {
    return fmt::format(
        "argument {} must be data: made of data, transformed data, literals and 'data' arguments", position);
  }
  return fmt::format("argument {} must be {}, but is {}", position,
                     accepted_types(signature.parameters[mismatch.argument]), found);
}

}  // namespace jrjc::check
