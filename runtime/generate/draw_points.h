#pragma once

// From saved draws back to the unconstrained points of their models.

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "runtime/draws/tally.h"
#include "runtime/spaces/bound_model.h"

namespace jrjc {

/// An evaluator that stands at the model's member. Throws InputError if the program rejects that.
std::unique_ptr<Evaluator> make_evaluator(const SpaceModel& model);

/// Reads one chain's draws in order, on one thread. The space must have been compiled with `unconstrain`.
class DrawPoints {
 public:
  /// Both must outlive it.
  DrawPoints(const Space& space, const ChainTally& tally) : space_(&space), tally_(&tally), reader_(tally) {}

  /// Says that the next draws are of the model with this key in the space.
  void enter(const ModelKey& key);
  /// Throws InputError if the draw's parameters are not those of the model, or break their constraints.
  void read(std::int64_t draw);

  [[nodiscard]] Evaluator& evaluator() const { return *evaluator_; }
  [[nodiscard]] const std::shared_ptr<const DrawLayout>& layout() const { return entry_->layout; }

  // Of the draw that was read.

  [[nodiscard]] std::span<const double> point() const { return point_; }
  /// The first of the layout's columns, as they were saved.
  [[nodiscard]] std::span<const double> parameters() const { return saved_; }
  [[nodiscard]] double log_joint() const { return log_joint_; }

 private:
  struct Entry {
    SpaceModel model;
    std::shared_ptr<const DrawLayout> layout;
    /// For each column of a parameter, or null.
    std::vector<const ChainTally::Quantity*> quantities;
    bool was_checked = false;
  };

  void refuse_surplus(std::int64_t draw);

  const Space* space_;
  const ChainTally* tally_;
  ChainTally::Reader reader_;
  std::map<const BoundModel*, std::unique_ptr<Evaluator>> evaluators_;
  std::map<ModelKey, Entry> entries_;
  Entry* entry_ = nullptr;
  Evaluator* evaluator_ = nullptr;
  std::vector<double> saved_, mended_, point_;
  double log_joint_ = 0;
};

}  // namespace jrjc
