#pragma once

// One direction of a declared map as machine code. States are those of compiler/maps/lower_map.h.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/model/compile_model.h"

namespace jrjc {

namespace maps {
struct CheckedMap;
}
class JitModel;

/// Immutable, and shared by threads.
struct MapCode {
  std::shared_ptr<const JitModel> model;
  std::size_t draws = 0;
  std::string data_fingerprint;
};

/// As `compile_model`.
MapCode compile_map_code(const maps::CheckedMap& map, const DataSource& data, ModelOptions options);

/// With the working memory of one thread. After a function has reported a rejection, `last_rejection` says
/// why.
class MapEvaluator {
 public:
  explicit MapEvaluator(MapCode code);
  ~MapEvaluator();

  /// Comes first, also outside a family. `slots` holds the parameters, and gains the draws.
  bool select(const Member& member, std::vector<Variable>& slots);
  /// Comes second.
  void set_sizes(std::span<const Variable> source, std::span<const Variable> destination);

  /// The log density of the state's draws, which are first generated if `random` is given. It is not finite
  /// where they are rejected.
  double draw(std::span<double> state, Random* random);
  /// Returns whether the state has an image, and that is finite.
  bool apply(std::span<const double> state, std::span<double> result);
  /// The derivatives of one entry of the image, until the next call.
  std::span<const double> gradient(std::span<const double> state, std::size_t entry);

  [[nodiscard]] std::string last_rejection(std::span<const double> state);

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace jrjc
