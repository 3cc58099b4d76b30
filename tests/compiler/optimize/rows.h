#pragma once

// Programs over one table of data, and the code that they become.

#include <functional>
#include <string>
#include <vector>

#include "tests/support/programs.h"

namespace jrjc::testing {

/// `N` rows with reals `x`, `y` and `w`, a group `g` from 1 to `J`, a binary `z` and a count `c`.
struct RowTable {
  explicit RowTable(std::size_t rows, std::size_t groups = 7);

  std::size_t groups;
  std::vector<double> x, y, w;
  std::vector<std::size_t> g, z, c;

  [[nodiscard]] std::string json() const;
};

/// A program over a RowTable, with the parameters `a`, `b`, `s` (positive) and `vector[J] u`.
std::string program_over_rows(const std::string& statements);

/// The code of a whole program.
std::string code_of(const std::string& program, const std::string& json, ModelOptions options = {},
                    CodeForm form = CodeForm::Ir);

/// The gradient's code.
std::string gradient_code(const std::string& statements, const RowTable& table, ModelOptions options = {},
                          CodeForm form = CodeForm::Ir);

/// Holds the log density and all of its gradient against those of the code that no pass has changed.
void check_against_unoptimised(const std::string& statements, const RowTable& table = RowTable(50));
/// The same for a whole program.
void check_against_unoptimised(const std::string& program, const std::string& json, double tolerance = 1e-12);

/// How often, in all, the loops of IR text run the operation. Each must have a constant count.
std::size_t runs_of(const std::string& ir, const std::string& operation);

}  // namespace jrjc::testing
