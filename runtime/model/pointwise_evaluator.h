#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/model/model.h"

namespace jrjc {

/// Runs a program that `pointwise_tree` made, with room for as many terms as it turns out to have.
class PointwiseEvaluator {
 public:
  /// `pointwise_capacity` must be a member variable of the model, beside those of `member`.
  PointwiseEvaluator(const Model& model, Member member);

  /// False if the program rejects the point.
  bool evaluate(std::span<const double> point);

  // Of the last evaluation.

  [[nodiscard]] std::span<const double> values() const { return output("@values").first(count_); }
  /// Terms of one statement or loop have the same site.
  [[nodiscard]] std::span<const double> sites() const { return output("@sites").first(count_); }
  [[nodiscard]] std::span<const double> totals() const { return output("@totals"); }
  [[nodiscard]] std::span<const double> output(std::string_view variable) const;

  [[nodiscard]] Evaluator& evaluator() const { return *evaluator_; }

 private:
  void reserve(std::size_t capacity);

  std::unique_ptr<Evaluator> evaluator_;
  Member member_;
  std::vector<double> draw_;
  std::size_t count_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace jrjc
