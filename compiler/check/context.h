#pragma once

// What the checker knows at a point of the program, and its rules, one file for each construct. A rule
// completes its node in place. After an error an expression has the type `Invalid`, which is not reported
// again.

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/check/resolve.h"
#include "compiler/syntax/ast.h"
#include "compiler/syntax/diagnostics.h"

namespace jrjc::check {

enum class Block : std::uint8_t {
  Functions,
  Data,
  TransformedData,
  Parameters,
  TransformedParameters,
  Model,
  GeneratedQuantities,
};

std::string_view block_name(Block block);

struct Variable {
  enum class Role : std::uint8_t { Global, Local, Argument, LoopIndex };

  Type type;
  Role role = Role::Local;
  Block block = Block::Functions;
  /// A `data` argument.
  bool data_only = false;
  Location location;
};

struct UserFunctions {
  std::map<std::string, std::vector<const ast::Function*>, std::less<>> by_name;
  /// The user's functions that each of them names.
  std::map<const ast::Function*, std::set<const ast::Function*>> calls;

  struct Use {
    std::string name;
    Location location;
  };
  /// In each, the first call of something that has no second derivatives.
  std::map<const ast::Function*, Use> first_order_uses;
  /// Those that are given to an embedded Laplace function as its likelihood, and where.
  std::vector<std::pair<const ast::Function*, Location>> latent_likelihoods;
  /// As in `ast::Program`.
  bool approximates = false;
};

struct Context {
  Diagnostics& diagnostics;
  Instances& instances;
  /// Null in the library, which sees none of the user's names and is free of the rules on blocks.
  UserFunctions* user = nullptr;

  Block block = Block::Functions;
  /// The function being checked, if any.
  const ast::Function* function = nullptr;
  int loop_depth = 0;
  /// Within a size of a block's variable, which must not change from draw to draw.
  bool in_global_size = false;
  /// The variable whose initial value is being checked.
  std::string_view initializing;

  std::map<std::string, Variable, std::less<>> variables;
  /// The keys of `variables`, in order of declaration.
  std::vector<std::string> declared;

  [[nodiscard]] bool is_library() const { return user == nullptr; }
  [[nodiscard]] bool in_function(std::string_view suffix) const {
    return function != nullptr && function->name.ends_with(suffix);
  }
};

/// Forgets, when it ends, the variables declared while it lived.
class Scope {
 public:
  explicit Scope(Context& context) : context_(context), size_(context.declared.size()) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  Context& context_;
  std::size_t size_;
};

// context.cpp

void declare(Context& context, const std::string& name, const Variable& variable);
/// The user's functions of that name, then the library's as `library_candidates` gives them.
std::vector<Candidate> find_functions(const Context& context, std::string_view name,
                                      bool with_complex = false);
/// Resolves `choice`, and notes the call for finding recursion.
ast::Callee use_function(Context& context, const Choice& choice);
/// Report `what` unless the target, or the Jacobian, may be added to here.
void require_target_access(Context& context, const Location& location, std::string_view what);
void require_jacobian_access(Context& context, const Location& location, std::string_view what);

// check_expression.cpp

inline bool is_valid(const ast::Expression& expression) { return expression.type.base != BaseType::Invalid; }
/// The type of `base[...]`, where `keeps[i]` says whether subscript i leaves its dimension.
Type indexed_type(const Type& base, const std::vector<bool>& keeps);
void check_expression(Context& context, ast::Expression& expression);
/// The same, where a string is allowed too.
void check_printable(Context& context, ast::Expression& expression);
/// The same, where the type must promote to `expected`. `what` starts the message if not.
void check_expression(Context& context, ast::Expression& expression, const Type& expected,
                      std::string_view what);

// check_operator.cpp

/// Of a `Unary` or a `Binary` whose operands are checked.
void check_operator(Context& context, ast::Expression& expression);

// check_call.cpp

std::vector<Argument> arguments_of(std::span<const ast::Expression> expressions);
/// Also gives `Void`.
void check_call(Context& context, ast::Expression& expression);
/// Completes a call whose arguments are checked, or reports why none of `candidates` can be chosen.
void resolve_call(Context& context, ast::Expression& expression, std::span<const Candidate> candidates);
void complete_call(Context& context, ast::Expression& expression, const Choice& choice);
/// Report a name whose suffix is not allowed here.
void check_suffix(Context& context, std::string_view name, const Location& location);

// check_variadic.cpp

/// Whether the compiler, not the library, defines it.
bool is_variadic(const Context& context, std::string_view name);
/// Of such a function: whether it passes on a fixed list of arguments. Stan lets users take those names.
bool has_fixed_signature(std::string_view name);
std::vector<std::string_view> higher_order_functions();
void check_variadic(Context& context, ast::Expression& expression);

// check_laplace.cpp

void check_laplace(Context& context, ast::Expression& expression);
/// Once all functions are checked: reports a likelihood that cannot be differentiated twice.
void check_latent_likelihoods(Context& context);

// check_declaration.cpp, check_assignment.cpp, check_tilde.cpp

void check_sized_type(Context& context, ast::SizedType& type, bool is_global);
void check_declaration(Context& context, ast::Declaration& declaration, const Location& location,
                       bool is_global);
void check_assignment(Context& context, ast::Assignment& assignment, const Location& location);
void check_tilde(Context& context, ast::Tilde& tilde, const Location& location);

// check_statement.cpp

/// How a statement ends, by Stan's rules for whether a function returns.
enum class Flow : std::uint8_t { Continues, Returns, MayBreak };

Flow check_statement(Context& context, ast::Statement& statement);
/// Declarations stay in scope.
Flow check_statements(Context& context, std::vector<ast::Statement>& statements, bool is_global);

// check_function.cpp

void check_function_body(Context& context, ast::Function& function);
/// Also drops forward declarations, fills `context.user` and marks recursion.
void check_functions(Context& context, std::vector<ast::Function>& functions);

}  // namespace jrjc::check
