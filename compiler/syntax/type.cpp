#include "compiler/syntax/type.h"

#include <algorithm>

namespace jrjc {
namespace {

std::string element_name(const Type& type) {
  if (type.is_complex)
    return type.slots[0].is_scalar() ? "complex" : "complex_" + element_name(type.slots[0]);
  switch (type.base) {
    case BaseType::Void: return "void";
    case BaseType::Int: return "int";
    case BaseType::Real: return "real";
    case BaseType::Vector: return "vector";
    case BaseType::RowVector: return "row_vector";
    case BaseType::Matrix: return "matrix";
    case BaseType::String: return "string";
    case BaseType::Function: return "function";
    case BaseType::Generic: return "T";
    case BaseType::Invalid: return "(invalid)";
    case BaseType::Tuple: break;
  }
  std::string name = "tuple(";
  for (const Type& slot : type.slots) name += (&slot == type.slots.data() ? "" : ", ") + to_string(slot);
  return name + (type.slots.size() == 1 ? ",)" : ")");
}

}  // namespace

Type complex_of(const Type& part) {
  const Type slot{part.base == BaseType::Int ? BaseType::Real : part.base};
  return {BaseType::Tuple, part.array_depth, {slot, slot}, true};
}

Type real_part(const Type& type) {
  return type.is_complex ? Type{type.slots[0].base, type.array_depth} : type;
}

int rank(const Type& type) {
  if (type.is_complex) return rank(real_part(type));
  if (type.base == BaseType::Matrix) return type.array_depth + 2;
  return type.array_depth + (type.base == BaseType::Vector || type.base == BaseType::RowVector ? 1 : 0);
}

bool is_discrete(const Type& type) {
  return type.base == BaseType::Int ||
         (type.base == BaseType::Tuple && std::ranges::all_of(type.slots, is_discrete));
}

std::string to_string(const Type& type) {
  if (type.array_depth == 0) return element_name(type);
  return "array[" + std::string(static_cast<std::size_t>(type.array_depth - 1), ',') + "] " +
         element_name(type);
}

}  // namespace jrjc
