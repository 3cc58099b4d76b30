#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jrjc/data.h"
#include "jrjc/draw.h"
#include "jrjc/export.h"
#include "jrjc/program.h"

namespace jrjc {

class Evaluator;
class HelperThreads;
class Model;
class ModelParts;
class PartEvaluator;
class Random;

struct CompileOptions {
  /// Off, only `log_density_gradient` is compiled, which is quicker, and `log_density` calls it.
  bool transforms = true;
  /// Seeds the `_rng` calls of transformed data.
  std::uint64_t seed = 12345;
  /// Off, the program runs as it was written. Results agree to rounding.
  bool optimize = true;
  /// Whether likelihoods are reduced to sufficient statistics where that is cheaper.
  bool collapse = true;
  /// Whether compiled code is kept on disk and reused.
  bool cache = true;
  /// Receives each line that the program prints, from any thread that evaluates it.
  std::function<void(std::string_view)> on_print;
  /// Once it is set, a running evaluation throws Interrupted. It must outlive the model.
  const std::atomic<bool>* cancel = nullptr;
  /// The data that are observations, where the program does not show it. It bears on the parts alone.
  std::vector<std::string> observed;
  /// How many threads each workspace may use for a likelihood of many rows. No result depends on it.
  std::size_t threads = 1;
};

/// The three add up to the log density. Constants that involve no observation go with the prior.
enum class DensityPart : std::uint8_t { Prior, Likelihood, Jacobian };

/// A parameter, transformed parameter or generated quantity.
struct VariableInfo {
  std::string name;
  ValueKind kind = ValueKind::Parameter;
  /// The declared type without arrays, sizes and bounds: `real`, `vector`, `simplex`.
  std::string type;
  /// Array sizes, then rows and columns. Empty for a scalar.
  std::vector<std::int64_t> shape;
  /// Of a parameter: how many unconstrained coordinates it has.
  std::size_t coordinates = 0;
};

/// The entries of a symmetric matrix on and above the diagonal that may be other than zero, column by column.
/// Rows and columns count from 0.
struct SparseHessian {
  std::vector<std::size_t> rows, columns;
  std::vector<double> values;
};

/// Evaluates a model on one thread. Points are unconstrained, in Stan's order. A span of the wrong size and a
/// fault in the program, such as a bad index, throw InputError.
class JRJC_API Workspace {
 public:
  Workspace(Workspace&&) noexcept;
  Workspace& operator=(Workspace&&) noexcept;
  ~Workspace();

  /// With every constant and the Jacobian of the constraints. Minus infinity where the point is rejected.
  double log_density(std::span<const double> point);
  /// The same, also writing `gradient`, which is unspecified where the result is not finite.
  double log_density_gradient(std::span<const double> point, std::span<double> gradient);
  /// Evaluates several points at once, one in each vector lane where that is quicker. `points` holds one
  /// after another, as many as `values` has elements, and so does `gradients` unless it is empty. The results
  /// are those of the two above, up to rounding. The code is compiled at the first call.
  void log_densities(std::span<const double> points, std::span<double> values,
                     std::span<double> gradients = {});
  /// Why the log density at `point` is not finite.
  std::string explain_rejection(std::span<const double> point);

  // The code for the next two is compiled at the first call. They throw InputError if the point is rejected.

  /// Writes the Hessian of the log density times `direction`.
  void hessian_product(std::span<const double> point, std::span<const double> direction,
                       std::span<double> product);
  /// The Hessian of the log density, with the pattern that the program and its data give it.
  SparseHessian hessian(std::span<const double> point);

  // The code for each of the next three is compiled at its first call. They throw a located InputError if
  // the program's terms cannot be evaluated apart.

  /// One part of the log density, and its gradient unless `gradient` is empty.
  double log_part(DensityPart part, std::span<const double> point, std::span<double> gradient = {});
  /// The terms of the log likelihood: one for each element of a vectorised density, or pass of a loop. They
  /// last until the next call. Throws InputError if the likelihood rejects the point.
  std::span<const double> pointwise(std::span<const double> point);
  /// The sum of those terms times `weights`, and its gradient.
  double weighted_likelihood(std::span<const double> point, std::span<const double> weights,
                             std::span<double> gradient);

  /// Writes a value for each of the model's columns. Generated quantities are NaN. Throws InputError if the
  /// program rejects the point.
  void constrain(std::span<const double> point, std::span<double> values);
  /// The same with generated quantities, whose random numbers depend only on `seed` and `stream`.
  void generate(std::span<const double> point, std::uint64_t seed, std::uint64_t stream,
                std::span<double> values);
  /// Overwrites the coordinates of each parameter that `values` holds.
  void unconstrain(const Data& values, std::span<double> point);
  /// The inverse of `constrain`. `values` has the columns of the parameters, or all columns.
  void unconstrain(std::span<const double> values, std::span<double> point);

 private:
  friend class CompiledModel;
  Workspace(std::unique_ptr<Evaluator> evaluator, bool transforms);

  void require_point(std::size_t size) const;
  void require_transforms() const;
  void write_values(std::span<const double> point, Random* random, std::span<double> values);

  std::unique_ptr<Evaluator> evaluator_;
  std::shared_ptr<PartEvaluator> parts_;
  std::shared_ptr<HelperThreads> helpers_;
  bool transforms_;
};

/// A program compiled for the host CPU and bound to its data. Immutable, cheap to copy, and shared by
/// threads. Its code is freed with the last copy and the last workspace.
class JRJC_API CompiledModel {
 public:
  /// Throws InputError for data that do not fit the program.
  CompiledModel(const Program& program, const Data& data, const CompileOptions& options = {});

  /// The number of unconstrained coordinates.
  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  [[nodiscard]] const std::vector<VariableInfo>& variables() const { return variables_; }
  /// One for each scalar of the variables, the first index varying fastest.
  [[nodiscard]] std::vector<Column> columns() const;

  [[nodiscard]] Workspace make_workspace() const;

 private:
  std::shared_ptr<const Model> model_;
  std::shared_ptr<const ModelParts> parts_;
  bool transforms_;
  std::size_t threads_;
  std::size_t dimension_ = 0;
  std::vector<VariableInfo> variables_;
};

/// Does the ten milliseconds of set-up that the first compilation in a process would otherwise do. A host may
/// call it on a spare thread while it reads its inputs.
JRJC_API void prepare_compiler();

enum class Listing : std::uint8_t { Ir, Llvm, Assembly };

/// The code that a CompiledModel with these arguments runs, as text.
JRJC_API std::string list_code(const Program& program, const Data& data, Listing listing,
                               const CompileOptions& options = {});

}  // namespace jrjc
