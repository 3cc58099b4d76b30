#include "runtime/model/pointwise_evaluator.h"

#include <algorithm>

#include "compiler/terms/pointwise.h"
#include "jrjc/error.h"

namespace jrjc {

PointwiseEvaluator::PointwiseEvaluator(const Model& model, Member member)
    : evaluator_(model.make_evaluator()), member_(std::move(member)) {
  reserve(0);
}

void PointwiseEvaluator::reserve(std::size_t capacity) {
  capacity_ = capacity;
  member_[pointwise_capacity] = {static_cast<std::int64_t>(capacity)};
  if (!evaluator_->select(member_)) throw InputError(evaluator_->last_rejection());
  draw_.resize(evaluator_->draw_size());
}

bool PointwiseEvaluator::evaluate(std::span<const double> point) {
  Random unused(0, 0);
  count_ = 0;
  while (evaluator_->write_draw(point, &unused, draw_)) {
    const auto count = static_cast<std::size_t>(output("@count").front());
    if (count <= capacity_) {
      count_ = count;
      return true;
    }
    reserve(count);
  }
  return false;
}

std::span<const double> PointwiseEvaluator::output(std::string_view variable) const {
  const auto found = std::ranges::find(evaluator_->variables(), variable, &Variable::name);
  return std::span(draw_).subspan(found->offset, found->size);
}

}  // namespace jrjc
