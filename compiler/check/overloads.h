#pragma once

// Promotion, broadcasting, and whether a signature takes a call's arguments.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include "compiler/syntax/parse.h"

namespace jrjc::check {

/// How many steps its parts take from `int` to `real` to `complex` when `from` is stored as `to`. Empty if it
/// cannot be.
std::optional<int> promotions(const Type& from, const Type& to);

/// The least type to which both promote.
std::optional<Type> common_type(const Type& a, const Type& b);

/// `type` with `generic` in place of `T`.
Type substitute(Type type, const Type& generic);

struct Argument {
  Type type;
  bool is_data = true;
};

struct Match {
  Type result;
  ast::Broadcast broadcast = ast::Broadcast::None;
  /// What `T` stands for.
  Type generic;
  int promotions = 0;
  int broadcast_arguments = 0;
};

struct Mismatch {
  enum class Reason : std::uint8_t { Count, Type, Shape, NotData };
  Reason reason{};
  /// From 0.
  std::size_t argument = 0;
};

std::variant<Match, Mismatch> match(const ast::Function& signature, const syntax::Annotations& annotations,
                                    std::span<const Argument> arguments);

/// As it is declared: `real normal_lpdf(reals y, reals mu, reals sigma)`.
std::string describe(const ast::Function& signature);
/// The types in parentheses.
std::string describe(std::span<const Argument> arguments);
/// Why the signature does not fit. `first` is the position in the call of the first of `arguments`.
std::string describe(const Mismatch& mismatch, const ast::Function& signature,
                     std::span<const Argument> arguments, std::size_t first = 1);

}  // namespace jrjc::check
