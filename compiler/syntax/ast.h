#pragma once

// The syntax tree. The parser builds it and the checker completes it in place: members marked "Checked" are
// the checker's. Trees are values, so a library definition is instantiated by copying it.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/syntax/source.h"
#include "compiler/syntax/type.h"

namespace jrjc {
struct HostFunction;
}

namespace jrjc::ast {

/// An optional child, copied with its parent.
template <class T>
class Box {
 public:
  Box() = default;
  Box(T value) : value_(std::make_unique<T>(std::move(value))) {}
  Box(const Box& other) : value_(other ? std::make_unique<T>(*other) : nullptr) {}
  Box(Box&&) noexcept = default;
  Box& operator=(Box other) noexcept {
    value_.swap(other.value_);
    return *this;
  }
  ~Box() = default;

  explicit operator bool() const { return value_ != nullptr; }
  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return value_.get(); }
  const T* operator->() const { return value_.get(); }

 private:
  std::unique_ptr<T> value_;
};

struct Expression;
struct Statement;
struct Function;

// Declared types

enum class Constraint : std::uint8_t {
  None,
  /// One or both of `lower` and `upper`.
  Bounds,
  /// One or both of `offset` and `multiplier`.
  Affine,
  Ordered,
  PositiveOrdered,
  Simplex,
  UnitVector,
  SumToZero,
  CholeskyFactorCorr,
  CholeskyFactorCov,
  CorrMatrix,
  CovMatrix,
  ColumnStochastic,
  RowStochastic,
};

struct SizedType {
  BaseType base = BaseType::Invalid;
  std::vector<Expression> array_sizes;
  /// As written: one for a vector, two for a matrix, one for a square constrained matrix.
  std::vector<Expression> sizes;
  std::vector<SizedType> slots;
  Constraint constraint = Constraint::None;
  Box<Expression> lower, upper, offset, multiplier;
  Location location;
  /// As in `Type`. The two slots are then the same, and their sizes are evaluated once.
  bool is_complex = false;
};

/// The type without its sizes and constraints.
Type unsized(const SizedType& type);

// Expressions

struct IntLiteral {
  std::int64_t value = 0;
};
struct RealLiteral {
  double value = 0;
};
struct StringLiteral {
  std::string value;
};
/// Stan has no shadowing, so within one function a name identifies its variable.
struct Name {
  std::string name;
  /// Checked: the overload meant, where the expression's type is `Function`.
  const Function* function = nullptr;
};

enum class Operator : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  IntDivide,
  Modulo,
  LeftDivide,
  Power,
  ElementMultiply,
  ElementDivide,
  ElementPower,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Negate,
  Plus,
  Not,
  Transpose,
};

/// Checked: only `Negate` and `Not` of a scalar remain. The rest have become calls, or their operand.
struct Unary {
  Operator op{};
  Box<Expression> operand;
};
/// Checked: both operands are scalars and `op` is arithmetic (`Add` to `Modulo`), a comparison, `And` or
/// `Or`. The rest have become calls. `Divide` with type `int` truncates.
struct Binary {
  Operator op{};
  Box<Expression> left, right;
};
struct Conditional {
  Box<Expression> condition, if_true, if_false;
};

/// How a call applies its function to arguments that have more dimensions than the parameters.
enum class Broadcast : std::uint8_t {
  None,
  /// To each element of same-shaped containers, giving the call's type (`@elementwise`).
  Elementwise,
  /// Along the first dimension of the `vectorized` arguments, adding the results.
  Sum,
  /// The same, collecting the results in an array (`_rng`).
  Collect,
  /// Along every array dimension of the first argument, collecting the results (`@over_arrays`).
  OverArrays,
};

/// What a call refers to. Arguments are promoted to the parameters' types by whoever runs the call.
struct Callee {
  /// A checked definition with no generic types, owned by the checked program.
  const Function* function = nullptr;
  Broadcast broadcast = Broadcast::None;
};

struct Call {
  std::string name;
  std::vector<Expression> arguments;
  /// Written with `|`.
  bool conditional = false;
  /// Checked. Its function is null for the variadic forms, which go by `name`: those that take a function,
  /// `require`, `require_shape` and `with_partials`.
  Callee callee;
};

/// One position in brackets: `:`, `lower:`, `:upper`, `lower:upper`, or an `int` or `array[] int` in `lower`.
struct Subscript {
  bool is_range = false;
  Box<Expression> lower, upper;
};
struct Indexed {
  Box<Expression> base;
  std::vector<Subscript> subscripts;
};
struct TupleSlot {
  Box<Expression> base;
  /// From 1.
  int slot = 0;
};
/// `{...}`
struct ArrayLiteral {
  std::vector<Expression> elements;
};
/// `[...]`: a row vector of scalars, or a matrix of row vectors.
struct RowLiteral {
  std::vector<Expression> elements;
};
struct TupleLiteral {
  std::vector<Expression> elements;
};
/// `target()`
struct TargetValue {};
/// Checked: the left side's present value, within what a compound assignment has become.
struct AssignedValue {};
/// Library only: `@matrix[r, c] (i, j) => element`, a container given by a scalar function of its indices.
struct Tabulation {
  SizedType type;
  std::vector<std::string> indices;
  Box<Expression> element;
};

struct Expression {
  std::variant<IntLiteral, RealLiteral, StringLiteral, Name, Unary, Binary, Conditional, Call, Indexed,
               TupleSlot, ArrayLiteral, RowLiteral, TupleLiteral, TargetValue, AssignedValue, Tabulation>
      node;
  Location location;
  /// Checked.
  Type type;
  /// Checked: whether Stan's rules make it data, so that it may be passed where `data` is required.
  bool is_data = false;
};

// Statements

/// One variable. `real a, b;` is two declarations.
struct Declaration {
  SizedType type;
  std::string name;
  Box<Expression> initial;
};
struct Assignment {
  /// A name under subscripts and tuple slots, or a tuple literal of those.
  Expression target;
  /// Checked: empty, since `x += e` has become `x = AssignedValue + e`.
  std::optional<Operator> compound;
  Expression value;
};
/// `target +=` or `jacobian +=`. A container is summed.
struct Increment {
  bool is_jacobian = false;
  Expression value;
};
struct Tilde {
  /// A `Call` whose first argument is the variate. Checked: named with its `_lpdf` or `_lpmf`.
  Expression density;
  /// Of `T[lower, upper]`.
  Box<Expression> lower, upper;
  /// Checked, when truncated: the distribution's `_lcdf` and `_lccdf` for a bound in place of the variate.
  /// One that the truncation does not need is null if a user's distribution lacks it.
  Callee lcdf, lccdf;
};
struct CallStatement {
  Expression call;
};
struct Block {
  std::vector<Statement> statements;
};
struct If {
  Expression condition;
  Box<Statement> then_branch, else_branch;
};
struct While {
  Expression condition;
  Box<Statement> body;
};
struct For {
  std::string variable;
  Expression lower, upper;
  Box<Statement> body;
};
struct ForEach {
  std::string variable;
  Expression container;
  Box<Statement> body;
};
struct Break {};
struct Continue {};
struct Return {
  Box<Expression> value;
};
struct Message {
  enum class Kind : std::uint8_t { Print, Reject, FatalError };
  Kind kind{};
  std::vector<Expression> parts;
};

/// `;` and `profile("name") {...}` are blocks.
struct Statement {
  std::variant<Declaration, Assignment, Increment, Tilde, CallStatement, Block, If, While, For, ForEach,
               Break, Continue, Return, Message>
      node;
  Location location;
};

// Programs

struct Parameter {
  Type type;
  std::string name;
  bool data_only = false;
  /// Library only: declared `reals`, `ints` or `vectors`. `type` is that of one element.
  bool vectorized = false;
  Location location;
};

struct Function {
  enum class Origin : std::uint8_t {
    User,
    Library,
    /// `@native`: no body; defined in stdlib/native under the same name.
    Native,
    /// `@intrinsic`: no body; the compiler lowers it by name.
    Intrinsic,
  };

  std::string name;
  Type result;
  std::vector<Parameter> parameters;
  /// Absent in a forward declaration. A checked call refers to the definition.
  Box<Statement> body;
  Origin origin = Origin::User;
  /// Checked: it can reach itself through calls.
  bool recursive = false;
  Location location;
  /// Checked: the host's definition of a user's declaration, whose `body` is then empty.
  std::shared_ptr<const HostFunction> host;
};

struct Program {
  std::vector<Function> functions;
  std::vector<Statement> data, transformed_data, parameters, transformed_parameters, model,
      generated_quantities;
  /// Checked: its density may rest on an embedded Laplace approximation.
  bool approximates = false;
};

}  // namespace jrjc::ast
