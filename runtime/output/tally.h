#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "jrjc/draw.h"
#include "runtime/diagnostics/indicator.h"
#include "runtime/diagnostics/trace.h"
#include "runtime/system/file.h"

namespace jrjc {

/// What summaries and plots need of one chain's draws, in memory that stops growing with their number. A run
/// and a reader of saved draws fill it alike.
class ChainTally {
 public:
  struct Quantity {
    Column column;
    /// Of the draws that have it.
    Trace values;
    IndicatorTrace presence;
  };

  struct VisitedModel {
    std::int64_t id = 0;
    std::string name;
    std::int64_t visits = 0;
  };

  /// `chains` is the number that will be summarised together.
  ChainTally(std::size_t chains, bool several_models);

  /// Says what the following draws hold. Returns false if it names a column twice.
  bool set_layout(const DrawLayout& layout);
  void add(std::span<const double> values, double log_joint);

  [[nodiscard]] std::int64_t draws() const { return log_joint_.count(); }
  [[nodiscard]] const Trace& log_joint() const { return log_joint_; }
  /// Both in the order of their first appearance.
  [[nodiscard]] const std::vector<Quantity>& quantities() const { return quantities_; }
  [[nodiscard]] const std::vector<VisitedModel>& models() const { return models_; }

  /// Calls `visit` for each draw in turn with its model's position in `models()`, if there are several.
  void replay_models(const std::function<void(std::uint32_t)>& visit) const;

 private:
  std::size_t capacity_;
  bool several_models_;
  Trace log_joint_;

  std::vector<Quantity> quantities_;
  std::unordered_map<std::string, std::size_t> quantity_positions_;
  std::vector<VisitedModel> models_;
  std::unordered_map<std::string, std::uint32_t> model_positions_;

  std::uint32_t model_ = 0;
  std::vector<std::size_t> columns_;
  /// For each quantity, the last call of `set_layout` that named it.
  std::vector<std::uint64_t> named_in_;
  std::uint64_t layouts_ = 0;

  std::optional<File> earlier_models_;
  std::vector<std::uint32_t> recent_models_;
};

}  // namespace jrjc
