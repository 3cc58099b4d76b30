#include "runtime/spaces/subset/expansion.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stdlib/native/dense.h"
#include "support/running_moments.h"

namespace jrjc::family {
namespace {

double dot(const double* left, const double* right, std::size_t size) {
  double sum = 0;
  // Setting up vectors costs more than a short sum.
  if (size < 8) return std::inner_product(left, left + size, right, sum);
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < size; ++i) sum += left[i] * right[i];
  return sum;
}

}  // namespace

double Expansion::through_base(Term row, Term column) const {
  return dot(whitened.data() + row * base, whitened.data() + column * base, base);
}

double Expansion::outer_entry(Term row, Term column) const {
  const Candidate owner = owners[row - linear.size()];
  const std::size_t slot = column - term(owner, 0);
  return slot < width(owner) ? with_own[row * widest + slot] : through_base(row, column);
}

std::size_t Expansion::width(std::span<const Candidate> candidates) const {
  std::size_t sum = 0;
  for (const Candidate candidate : candidates) sum += width(candidate);
  return sum;
}

void Entrance::clear() {
  means.clear();
  sds.clear();
  shifts.clear();
}

void Entrance::apply(std::span<const double> values, std::vector<double>& terms) const {
  const double* shift = shifts.data();
  for (const double value : values) {
    for (double& term : terms) term -= value * *shift++;
    terms.push_back(value);
  }
}

void Entrance::undo(std::vector<double>& terms, std::vector<double>& values) const {
  values.resize(means.size());
  const double* shift = shifts.data() + shifts.size();
  for (std::size_t step = values.size(); step-- > 0;) {
    values[step] = terms.back();
    terms.pop_back();
    shift -= terms.size();
    for (std::size_t i = 0; i < terms.size(); ++i) terms[i] += values[step] * shift[i];
  }
}

Marginal& Marginal::operator=(const Marginal& other) {
  expansion_ = other.expansion_;
  terms_ = other.terms_;
  means_ = other.means_;
  covariance_ = other.covariance_;
  log_mass_ = other.log_mass_;
  return *this;
}

void Marginal::reset(const Expansion& expansion, std::span<const Candidate> chosen) {
  expansion_ = &expansion;
  terms_.clear();
  means_.clear();
  covariance_.clear();
  for (Term term = 0; term < expansion.linear.size(); ++term) add_term(term, nullptr);
  log_mass_ = 0;
  for (const Candidate candidate : chosen) add(candidate);
}

Marginal::Newcomer Marginal::regress(Term term) {
  const std::size_t size = terms_.size();
  if (regression_.size() < size) regression_.resize(size);
  if (column_.size() < size) column_.resize(size);
  for (std::size_t i = 0; i < size; ++i) column_[i] = expansion_->entry(term, terms_[i]);
  double precision = expansion_->entry(term, term);
  double slope = expansion_->slopes[term];
  for (std::size_t i = 0; i < size; ++i) {
    regression_[i] = dot(&covariance_[i * size], column_.data(), size);
    precision -= column_[i] * regression_[i];
    slope -= column_[i] * means_[i];
  }
  const double variance = 1 / precision;
  return {slope * variance, variance};
}

double Marginal::worth(double mean, double variance) const {
  return half_log_two_pi +
         0.5 * (mean * mean / variance + (1 - expansion_->determinant_power) * std::log(variance));
}

void Marginal::add_term(Term term, Entrance* entrance) {
  const auto [mean, variance] = regress(term);
  const std::size_t size = terms_.size();
  const std::size_t stride = size + 1;
  covariance_.resize(stride * stride);
  // Rows move apart, so the last goes first.
  for (std::size_t row = size; row-- > 0;) {
    const double weight = variance * regression_[row];
    for (std::size_t i = size; i-- > 0;)
      covariance_[row * stride + i] = covariance_[row * size + i] + weight * regression_[i];
    covariance_[row * stride + size] = covariance_[size * stride + row] = -weight;
    means_[row] -= mean * regression_[row];
  }
  covariance_.back() = variance;
  means_.push_back(mean);
  terms_.push_back(term);
  log_mass_ += worth(mean, variance);
  if (entrance == nullptr) return;
  entrance->means.push_back(mean);
  entrance->sds.push_back(std::sqrt(variance));
  entrance->shifts.insert(entrance->shifts.end(), regression_.data(), regression_.data() + size);
}

std::size_t Marginal::index_of(Term term) const {
  return static_cast<std::size_t>(std::ranges::find(terms_, term) - terms_.begin());
}

void Marginal::drop_term(Term term) {
  const std::size_t size = terms_.size();
  const std::size_t index = index_of(term);
  if (column_.size() < size) column_.resize(size);
  std::copy_n(&covariance_[index * size], size, column_.begin());
  const double mean = means_[index];
  log_mass_ -= worth(mean, column_[index]);
  double* next = covariance_.data();
  for (std::size_t row = 0; row < size; ++row) {
    if (row == index) continue;
    const double weight = column_[row] / column_[index];
    const double* old = &covariance_[row * size];
    for (std::size_t i = 0; i < index; ++i) *next++ = old[i] - weight * column_[i];
    for (std::size_t i = index + 1; i < size; ++i) *next++ = old[i] - weight * column_[i];
    means_[row] -= weight * mean;
  }
  covariance_.resize((size - 1) * (size - 1));
  means_.erase(means_.begin() + static_cast<std::ptrdiff_t>(index));
  terms_.erase(terms_.begin() + static_cast<std::ptrdiff_t>(index));
}

void Marginal::add(Candidate candidate, Entrance* entrance) {
  log_mass_ += expansion_->constants[candidate];
  for (std::size_t slot = 0; slot < expansion_->width(candidate); ++slot)
    add_term(expansion_->term(candidate, slot), entrance);
}

void Marginal::drop(Candidate candidate) {
  log_mass_ -= expansion_->constants[candidate];
  for (std::size_t slot = 0; slot < expansion_->width(candidate); ++slot)
    drop_term(expansion_->term(candidate, slot));
}

double Marginal::gain(Candidate out, Candidate in, Marginal& spare) {
  const auto is_scalar = [&](Candidate candidate) {
    return candidate == nobody || expansion_->width(candidate) == 1;
  };
  if (!is_scalar(out) || !is_scalar(in)) {
    spare = *this;
    if (out != nobody) spare.drop(out);
    if (in != nobody) spare.add(in);
    return spare.log_mass_ - log_mass_;
  }
  double total = 0;
  Newcomer newcomer{};
  if (in != nobody) {
    newcomer = regress(expansion_->term(in, 0));
    total = expansion_->constants[in] + worth(newcomer.mean, newcomer.variance);
  }
  if (out == nobody) return total;
  const std::size_t index = index_of(expansion_->term(out, 0));
  const double shift = in != nobody ? regression_[index] : 0;
  return total - expansion_->constants[out] -
         worth(means_[index] - shift * newcomer.mean,
               covariance_[index * (terms_.size() + 1)] + shift * shift * newcomer.variance);
}

bool factorise(std::span<double> matrix, std::size_t size) {
  const auto transpose = [&] {
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < i; ++j) std::swap(matrix[i * size + j], matrix[j * size + i]);
    }
  };
  transpose();
  const bool has_factor = native::factor_cholesky(matrix.data(), static_cast<std::int64_t>(size));
  transpose();
  return has_factor;
}

}  // namespace jrjc::family
