#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "compiler/syntax/ast.h"

namespace jrjc::syntax {

/// A keyword that declares a variable.
struct TypeName {
  std::string_view name;
  BaseType base;
  ast::Constraint constraint;
  std::size_t min_sizes, max_sizes;
};

inline constexpr auto type_names = std::to_array<TypeName>({
    {"int", BaseType::Int, ast::Constraint::None, 0, 0},
    {"real", BaseType::Real, ast::Constraint::None, 0, 0},
    {"vector", BaseType::Vector, ast::Constraint::None, 1, 1},
    {"row_vector", BaseType::RowVector, ast::Constraint::None, 1, 1},
    {"matrix", BaseType::Matrix, ast::Constraint::None, 2, 2},
    {"ordered", BaseType::Vector, ast::Constraint::Ordered, 1, 1},
    {"positive_ordered", BaseType::Vector, ast::Constraint::PositiveOrdered, 1, 1},
    {"simplex", BaseType::Vector, ast::Constraint::Simplex, 1, 1},
    {"unit_vector", BaseType::Vector, ast::Constraint::UnitVector, 1, 1},
    {"sum_to_zero_vector", BaseType::Vector, ast::Constraint::SumToZero, 1, 1},
    {"sum_to_zero_matrix", BaseType::Matrix, ast::Constraint::SumToZero, 2, 2},
    {"cholesky_factor_corr", BaseType::Matrix, ast::Constraint::CholeskyFactorCorr, 1, 1},
    {"cholesky_factor_cov", BaseType::Matrix, ast::Constraint::CholeskyFactorCov, 1, 2},
    {"corr_matrix", BaseType::Matrix, ast::Constraint::CorrMatrix, 1, 1},
    {"cov_matrix", BaseType::Matrix, ast::Constraint::CovMatrix, 1, 1},
    {"column_stochastic_matrix", BaseType::Matrix, ast::Constraint::ColumnStochastic, 2, 2},
    {"row_stochastic_matrix", BaseType::Matrix, ast::Constraint::RowStochastic, 2, 2},
});

}  // namespace jrjc::syntax
