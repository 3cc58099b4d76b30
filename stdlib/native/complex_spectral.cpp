// Complex decompositions, by the methods of Eigen that Stan uses, so that the values come in Stan's order.
// The library gives them their derivatives.

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>

#include "stdlib/native/blocks.h"

namespace jrjc::native {
namespace {

using Eigen::MatrixXcd;

constexpr const char* not_finite = "the matrix has an element that is not finite";
constexpr const char* not_converged = "the decomposition did not converge";

Eigen::Map<Eigen::MatrixXd> mapped(const Operand& x) { return {x.values, x.rows, x.columns}; }

MatrixXcd joined(const Operand& real, const Operand& imaginary) {
  MatrixXcd z(real.rows, real.columns);
  z.real() = mapped(real);
  z.imag() = mapped(imaginary);
  return z;
}

/// Into operand `first` and the next.
void split(const MatrixXcd& z, const BlockCall& call, int first) {
  mapped(call.operands[first]) = z.real();
  mapped(call.operands[first + 1]) = z.imag();
}

template <class Solver>
const char* write_eigensystem(const Solver& solver, const BlockCall& call) {
  if (solver.info() != Eigen::Success) return not_converged;
  split(solver.eigenvectors(), call, 0);
  split(solver.eigenvalues().template cast<std::complex<double>>(), call, 2);
  return nullptr;
}

const char* eigen(const BlockCall& call) {
  const MatrixXcd z = joined(call.operands[4], call.operands[5]);
  if (z.size() == 0) return nullptr;
  if (!z.allFinite()) return not_finite;
  if (call.operands[6].values[0] != 0)
    return write_eigensystem(Eigen::SelfAdjointEigenSolver<MatrixXcd>(z), call);
  if (!z.imag().isZero(0)) return write_eigensystem(Eigen::ComplexEigenSolver<MatrixXcd>(z), call);
  return write_eigensystem(Eigen::EigenSolver<Eigen::MatrixXd>(Eigen::MatrixXd(z.real())), call);
}

const char* schur(const BlockCall& call) {
  const MatrixXcd z = joined(call.operands[4], call.operands[5]);
  if (z.size() == 0) return nullptr;
  if (!z.allFinite()) return not_finite;
  const Eigen::ComplexSchur<MatrixXcd> solver(z);
  if (solver.info() != Eigen::Success) return not_converged;
  split(solver.matrixU(), call, 0);
  split(solver.matrixT(), call, 2);
  return nullptr;
}

const char* svd(const BlockCall& call) {
  const MatrixXcd z = joined(call.operands[5], call.operands[6]);
  if (z.size() == 0) return nullptr;
  if (!z.allFinite()) return not_finite;
  const Eigen::JacobiSVD<MatrixXcd> solver(z, Eigen::ComputeThinU | Eigen::ComputeThinV);
  split(solver.matrixU(), call, 0);
  mapped(call.operands[2]) = solver.singularValues();
  split(solver.matrixV(), call, 3);
  return nullptr;
}

}  // namespace

const BlockFunction complex_eigen{4, eigen, nullptr};
const BlockFunction complex_schur{4, schur, nullptr};
const BlockFunction complex_svd{5, svd, nullptr};

}  // namespace jrjc::native
