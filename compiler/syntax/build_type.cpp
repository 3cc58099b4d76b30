#include <algorithm>
#include <utility>

#include "compiler/syntax/builder.h"
#include "compiler/syntax/limits.h"
#include "compiler/syntax/type_names.h"

namespace jrjc::syntax {
namespace {

bool is_complex(const Token& token) { return token.text.starts_with("complex"); }

/// That of its parts, for a complex type.
const TypeName& find_type_name(const Token& token) {
  std::string_view name = token.text;
  if (is_complex(token)) name = name == "complex" ? "real" : name.substr(name.find('_') + 1);
  return *std::ranges::find(type_names, name, &TypeName::name);
}

void limit_dimensions(const Builder& builder, const antlr4::ParserRuleContext* rule, std::size_t dimensions) {
  if (dimensions > max_array_dimensions) {
    fail_at(builder.parser.location(rule),
            fmt::format("an array may have at most {} dimensions", max_array_dimensions));
  }
}

void build_constraint(Builder& builder, Grammar::ConstraintContext* rule, ast::SizedType& type) {
  const Token& name = builder.parser.token(rule->start);
  const bool is_bound = name.text == "lower" || name.text == "upper";
  auto& bound = name.text == "lower" ? type.lower : type.upper;
  auto& affine = name.text == "offset" ? type.offset : type.multiplier;
  auto& value = is_bound ? bound : affine;
  const auto kind = is_bound ? ast::Constraint::Bounds : ast::Constraint::Affine;
  if (value) {
    builder.diagnostics.error(name.location, "'{}' is given twice", name.text);
  } else if (type.constraint != ast::Constraint::None && type.constraint != kind) {
    builder.diagnostics.error(name.location, "bounds cannot be combined with an offset or a multiplier");
  } else if (!is_bound && type.base == BaseType::Int) {
    builder.diagnostics.error(name.location, "an int can have bounds, but no {}", name.text);
  }
  type.constraint = kind;
  value = build_bound(builder, rule);
}

void check_size_count(Builder& builder, const TypeName& name, std::string_view written,
                      const ast::SizedType& type) {
  if (type.sizes.size() >= name.min_sizes && type.sizes.size() <= name.max_sizes) return;
  if (name.max_sizes == 0) {
    builder.diagnostics.error(type.location, "'{0}' takes no size; for an array, write 'array[N] {0}'",
                              written);
  } else {
    builder.diagnostics.error(type.location, "'{0}' takes {1}, as in '{0}[{2}]'", written,
                              name.max_sizes == 1 ? "one size" : "two sizes",
                              name.max_sizes == 1 ? "N" : "M, N");
  }
}

/// The names of types that only the library has.
void build_library_type(Builder& builder, const Token& token, ast::Parameter& parameter) {
  const std::string_view name = builder.is_library ? token.text : "";
  parameter.vectorized = name == "reals" || name == "ints" || name == "vectors";
  BaseType& base = parameter.type.base;
  if (name == "reals") base = BaseType::Real;
  if (name == "ints") base = BaseType::Int;
  if (name == "vectors") base = BaseType::Vector;
  if (name == "string") base = BaseType::String;
  if (name == "T") base = BaseType::Generic;
  if (base == BaseType::Invalid)
    builder.diagnostics.error(token.location, "expected a type, but found '{}'", token.text);
}

/// A parameter with only its type filled in.
ast::Parameter build_unsized_type(Builder& builder, Grammar::UnsizedTypeContext* rule) {
  ast::Parameter result;
  if (rule->rank != nullptr) {
    const std::size_t dimensions = builder.parser.tokens(rule->rank).size() - 1;
    limit_dimensions(builder, rule, dimensions);
    result.type.array_depth = static_cast<int>(dimensions);
  }
  if (rule->libraryName != nullptr) {
    build_library_type(builder, builder.parser.token(rule->libraryName->start), result);
  } else if (rule->TUPLE() != nullptr) {
    result.type.base = BaseType::Tuple;
    for (auto* slot : rule->unsizedType())
      result.type.slots.push_back(build_unsized_type(builder, slot).type);
  } else {
    const Token& token = builder.parser.token(rule->TYPE_NAME()->getSymbol());
    const TypeName* name = &find_type_name(token);
    result.type.base = name->base;
    if (is_complex(token)) result.type = complex_of(result.type);
    const Location location = builder.parser.location(rule);
    if (name->constraint != ast::Constraint::None) {
      builder.diagnostics.error(location, "the types in a signature have no constraints; write '{}'",
                                to_string(result.type));
    } else if (rule->removedRank != nullptr) {
      builder.diagnostics.error(location, "this array syntax was removed from Stan; write 'array{} {}'",
                                builder.parser.text(rule->removedRank), token.text);
    }
  }
  return result;
}

}  // namespace

ast::SizedType build_sized_type(Builder& builder, Grammar::SizedTypeContext* rule, Placement placement) {
  ast::SizedType type{.location = builder.parser.location(rule)};
  if (rule->arraySizes != nullptr)
    type.array_sizes = build_expressions(builder, rule->arraySizes->expressions());
  limit_dimensions(builder, rule, type.array_sizes.size());
  if (rule->TUPLE() != nullptr) {
    type.base = BaseType::Tuple;
    for (auto* slot : rule->sizedType()) type.slots.push_back(build_sized_type(builder, slot, placement));
    return type;
  }
  const Token& token = builder.parser.token(rule->TYPE_NAME()->getSymbol());
  const TypeName* name = &find_type_name(token);
  type.base = name->base;
  type.constraint = name->constraint;
  if (rule->ownSizes != nullptr) type.sizes = build_expressions(builder, rule->ownSizes->expressions());
  check_size_count(builder, *name, token.text, type);
  if (is_complex(token)) {
    if (!rule->constraint().empty())
      builder.diagnostics.error(type.location, "'{}' takes no constraints", token.text);
    type.slots.assign(2,
                      {.base = type.base, .sizes = std::exchange(type.sizes, {}), .location = type.location});
    type.base = BaseType::Tuple;
    type.is_complex = true;
    return type;
  }

  for (auto* constraint : rule->constraint()) {
    if (name->constraint == ast::Constraint::None) {
      build_constraint(builder, constraint, type);
    } else {
      builder.diagnostics.error(type.location, "'{}' takes no further constraints", name->name);
    }
  }
  if (placement == Placement::Local && type.constraint != ast::Constraint::None) {
    builder.diagnostics.error(type.location,
                              "a local variable cannot have a constraint; declare a plain '{}'",
                              to_string(Type{type.base}));
  }
  return type;
}

ast::Function build_signature(Builder& builder, Grammar::SignatureContext* rule) {
  ast::Function function{.name = build_name(builder, rule->identifier()),
                         .result = {BaseType::Void},
                         .location = builder.parser.location(rule->identifier())};
  if (auto* result = rule->unsizedType()) function.result = build_unsized_type(builder, result).type;
  for (auto* item : rule->parameter()) {
    ast::Parameter parameter = build_unsized_type(builder, item->unsizedType());
    parameter.name = build_name(builder, item->identifier());
    parameter.data_only = item->start->getType() == Grammar::DATA;
    parameter.location = builder.parser.location(item->identifier());
    function.parameters.push_back(std::move(parameter));
  }
  return function;
}

}  // namespace jrjc::syntax
