#include "compiler/syntax/operators.h"

#include <algorithm>
#include <array>

namespace jrjc::syntax {
namespace {

using enum ast::Operator;

struct Row {
  ast::Operator op;
  std::string_view spelling;
  int precedence;
};

// Binary operators come first, so that a search by spelling finds them.
constexpr auto table = std::to_array<Row>({
    {Or, "||", 1},
    {And, "&&", 2},
    {Equal, "==", 3},
    {NotEqual, "!=", 3},
    {Less, "<", 4},
    {LessEqual, "<=", 4},
    {Greater, ">", 4},
    {GreaterEqual, ">=", 4},
    {Add, "+", 5},
    {Subtract, "-", 5},
    {Multiply, "*", 6},
    {Divide, "/", 6},
    {Modulo, "%", 6},
    {ElementMultiply, ".*", 6},
    {ElementDivide, "./", 6},
    {IntDivide, "%/%", 7},
    {LeftDivide, "\\", 7},
    {Power, "^", 9},
    {ElementPower, ".^", 9},
    {Negate, "-", 8},
    {Plus, "+", 8},
    {Not, "!", 8},
    {Transpose, "'", 10},
});

}  // namespace

std::string_view spelling(ast::Operator op) { return std::ranges::find(table, op, &Row::op)->spelling; }

ast::Operator binary_operator(std::string_view spelling) {
  return std::ranges::find(table, spelling, &Row::spelling)->op;
}

int precedence(ast::Operator op) { return std::ranges::find(table, op, &Row::op)->precedence; }

}  // namespace jrjc::syntax
