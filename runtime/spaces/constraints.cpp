#include "runtime/spaces/constraints.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "jrjc/summary.h"
#include "support/categorical.h"

namespace jrjc {
namespace {

using enum BaseType;

constexpr Constraint constraints[] = {
    {"real", Real, Tie::None, Entries::Plain},
    {"vector", Vector, Tie::None, Entries::Plain},
    {"row_vector", RowVector, Tie::None, Entries::Plain},
    {"matrix", Matrix, Tie::None, Entries::Plain},
    {"ordered", Vector, Tie::None, Entries::Ascending},
    {"positive_ordered", Vector, Tie::None, Entries::AscendingLogs},
    {"simplex", Vector, Tie::ColumnSum, Entries::Weights},
    {"sum_to_zero_vector", Vector, Tie::ColumnSum, Entries::Centred},
    {"column_stochastic_matrix", Matrix, Tie::ColumnSum},
    {"row_stochastic_matrix", Matrix, Tie::RowSum},
    {"cov_matrix", Matrix, Tie::Symmetric},
    {"corr_matrix", Matrix, Tie::UnitDiagonal},
    {"cholesky_factor_cov", Matrix, Tie::Triangular},
    {"cholesky_factor_corr", Matrix, Tie::UnitRows},
};

// Values that sum to zero have their coordinates in the orthonormal Helmert basis, as in the library.

double helmert_norm(std::size_t index) { return std::sqrt(static_cast<double>(index * (index + 1))); }

void from_helmert(std::span<const double> coordinates, std::vector<double>& values) {
  values.resize(coordinates.size() + 1);
  double later = 0;
  for (std::size_t i = coordinates.size(); i > 0; --i) {
    const double share = coordinates[i - 1] / helmert_norm(i);
    values[i] = later - static_cast<double>(i) * share;
    later += share;
  }
  values[0] = later;
}

/// In place. The mean of the values is lost.
void to_helmert(std::vector<double>& values) {
  double total = values[0];
  for (std::size_t i = 1; i < values.size(); ++i) {
    values[i - 1] = (total - static_cast<double>(i) * values[i]) / helmert_norm(i);
    total += values[i];
  }
  values.pop_back();
}

double sum(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

double simplex_volume(std::span<const double> log_weights) {
  return sum(log_weights) + std::log(static_cast<double>(log_weights.size())) / 2;
}

}  // namespace

const Constraint* find_constraint(std::string_view type) {
  const Constraint* const found = std::ranges::find(constraints, type, &Constraint::type);
  return found == std::end(constraints) ? nullptr : found;
}

const Constraint* constraint_of(const Variable& variable) {
  return variable.name.find('.') == std::string::npos ? find_constraint(variable.type) : nullptr;
}

Entries entries_of(const Variable& variable) {
  const Constraint* const constraint = constraint_of(variable);
  return constraint == nullptr ? Entries::Opaque : constraint->entries;
}

double decode(Entries kind, std::span<const double> coordinates, std::vector<double>& entries) {
  if (kind == Entries::Weights || kind == Entries::Centred) {
    from_helmert(coordinates, entries);
    if (kind == Entries::Centred) return 0;
    const double log_total = log_sum_exp(entries);
    for (double& entry : entries) entry -= log_total;
    const double volume = simplex_volume(entries);
    for (double& entry : entries) entry = std::exp(entry);
    return volume;
  }
  entries.assign(coordinates.begin(), coordinates.end());
  if ((kind != Entries::Ascending && kind != Entries::AscendingLogs) || entries.empty()) return 0;
  const bool logs = kind == Entries::AscendingLogs;
  double value = logs ? std::exp(entries[0]) : entries[0];
  for (double& entry : std::span(entries).subspan(1)) {
    value += std::exp(entry);
    entry = logs ? std::log(value) : value;
  }
  return sum(coordinates.subspan(1)) - (logs ? sum(std::span(entries).subspan(1)) : 0);
}

double encode(Entries kind, std::span<const double> entries, std::vector<double>& coordinates) {
  coordinates.assign(entries.begin(), entries.end());
  double volume = 0;
  if (kind == Entries::Weights) {
    for (double& coordinate : coordinates) coordinate = std::log(coordinate);
    volume = simplex_volume(coordinates);
  }
  if (kind == Entries::Weights || kind == Entries::Centred) to_helmert(coordinates);
  for (std::size_t i = 1;
       (kind == Entries::Ascending || kind == Entries::AscendingLogs) && i < entries.size(); ++i) {
    const double gap = entries[i] - entries[i - 1];
    volume += coordinates[i] = std::log(kind == Entries::Ascending ? gap : -std::expm1(-gap));
    if (kind == Entries::AscendingLogs) coordinates[i] += entries[i];
  }
  return std::isfinite(volume) ? volume : not_defined;
}

}  // namespace jrjc
