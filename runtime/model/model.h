#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/data/data_source.h"
#include "runtime/model/density.h"
#include "support/random.h"

namespace jrjc {

/// A variable of the output. Each slot of a tuple is one, named like `t.2`.
struct Variable {
  enum class Kind : std::uint8_t { Parameter, Transformed, Generated };

  std::string name;
  Kind kind = Kind::Parameter;
  bool is_integer = false;
  /// The declared type without arrays, sizes and bounds: `real`, `vector`, `simplex`, `cov_matrix`.
  std::string type;
  /// Whether it declares bounds, an offset or a multiplier, or its type is a constrained one.
  bool is_constrained = false;
  /// `file:line:column` of the declaration.
  std::string location;
  /// Array sizes, then rows and columns. Empty for a scalar.
  std::vector<std::int64_t> shape;
  /// Its values within a draw, the first index varying fastest, as in Stan's CSV.
  std::size_t offset = 0;
  std::size_t size = 0;
  /// Of a parameter: its coordinates within an unconstrained point, in Stan's order. Those of a slot in an
  /// array of tuples are interleaved with the other slots', and all are counted with the first slot.
  std::size_t coordinate_offset = 0;
  std::size_t coordinate_count = 0;
};

/// The values of the data variables that pick a family's member. A scalar has one element.
using Member = std::map<std::string, std::vector<std::int64_t>>;

/// A model with the working memory of one thread.
class Evaluator : public Density {
 public:
  /// Parameters, transformed parameters and generated quantities, in that order.
  [[nodiscard]] virtual const std::vector<Variable>& variables() const = 0;
  /// The number of values in a draw.
  [[nodiscard]] virtual std::size_t draw_size() const = 0;

  /// Writes the draw at `point`. Generated quantities use `random`, and are NaN if it is null. Returns false
  /// if the program rejects: what was not computed is then NaN, and `last_rejection` says why.
  virtual bool write_draw(std::span<const double> point, Random* random, std::span<double> draw) = 0;
  [[nodiscard]] virtual std::string last_rejection() const = 0;

  /// Overwrites the coordinates of each parameter that `values` contains. Throws InputError if a value has
  /// the wrong shape or breaks its constraint.
  virtual void unconstrain(const DataSource& values, std::span<double> point) = 0;

  /// For a family: makes this the evaluator of `member`, which changes the dimension and the variables. It
  /// must be called before anything else. Returns false if the program rejects the member.
  virtual bool select(const Member& member) = 0;
};

/// A model bound to its data. Immutable, and shared by threads.
class Model {
 public:
  virtual ~Model() = default;

  /// The evaluator keeps what it needs of the model alive.
  [[nodiscard]] virtual std::unique_ptr<Evaluator> make_evaluator() const = 0;

  /// Hexadecimal SHA-256 digests, of the program's text and of the data values that it read.
  [[nodiscard]] virtual std::string program_fingerprint() const = 0;
  [[nodiscard]] virtual std::string data_fingerprint() const = 0;
};

}  // namespace jrjc
