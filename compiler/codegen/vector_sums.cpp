// Sums over the iterations of a vectorised loop, which each lane keeps for itself until the loop ends.

#include "compiler/codegen/emitter.h"
#include "compiler/ir/effects.h"
#include "compiler/ir/range.h"

namespace jrjc::codegen {

using ir::Op;

llvm::Value* Emitter::add_lanes(llvm::Value* vector) {
  if (!vector->getType()->isFPOrFPVectorTy()) return b_.CreateAddReduce(vector);
  llvm::CallInst* total = b_.CreateFAddReduce(llvm::ConstantFP::getNegativeZero(b_.getDoubleTy()), vector);
  total->setHasAllowReassoc(true);
  return total;
}

void Emitter::prepare_sums(Value loop) {
  ir::walk(function_, function_[loop].blocks[0], [&](Value value) {
    const ir::Instruction& step = function_[value];
    std::pair<Value, Value> place;
    std::optional<std::vector<Value>> loops;
    if (step.op == Op::AddTarget) loops.emplace();
    if (step.op == Op::Accumulate && !vector_->lanes.is_inside(step.operands[0]) &&
        is_uniform(step.operands[1])) {
      place = {step.operands[0], step.operands[1]};
      loops = vector_->lanes.sum_loops(value);
    }
    if (loops)
      vector_->sums.try_emplace(
          place, LaneSums{.element = type_of(function_[step.operands.back()].kind), .loops = *loops});
  });

  // A sum as wide as the loop waits less for itself, while there are registers for it.
  const bool are_wide = vector_->sums.size() * vector_->width <= 4 * plan_.register_width;
  for (auto& [place, sums] : vector_->sums) {
    llvm::Value* count = integer(1);
    for (const Value inner : sums.loops) {
      llvm::Value* size = scalar(function_[inner].operands[0]);
      count = b_.CreateMul(count, b_.CreateSelect(b_.CreateICmpSGT(size, integer(0)), size, integer(0)));
    }
    sums.type = llvm::FixedVectorType::get(
        sums.element, are_wide && sums.loops.empty() ? vector_->width : plan_.register_width);
    sums.memory = allocate(sums.type, count, 0);
    fill(sums.memory, count, llvm::Constant::getNullValue(sums.type));
  }
}

llvm::Value* Emitter::lane_sum_address(const LaneSums& sums) {
  llvm::Value* position = integer(0);
  for (const Value loop : sums.loops)
    position = b_.CreateAdd(b_.CreateMul(position, scalar(function_[loop].operands[0])), values_[loop]);
  return b_.CreateGEP(sums.type, sums.memory, position);
}

void Emitter::add_to_lane_sums(const LaneSums& sums, Value term) {
  llvm::Value* terms = wide(term);
  terms = where_active(terms, llvm::Constant::getNullValue(terms->getType()));
  llvm::Value* place = lane_sum_address(sums);
  llvm::Value* total = b_.CreateLoad(sums.type, place);
  const unsigned width = sums.type->getNumElements();
  for (unsigned first = 0; first < vector_->width; first += width)
    total = sum(total, slice(terms, first, width));
  b_.CreateStore(total, place);
}

void Emitter::flush_sum(Value buffer, Value index, const LaneSums& sums) {
  llvm::Value* total = add_lanes(b_.CreateLoad(sums.type, lane_sum_address(sums)));
  if (buffer == ir::none) return add_in_place(target_, total);
  const ir::LinearForm form = ir::linear_form(function_, index);
  llvm::Value* position = integer(form.constant);
  for (const auto& [term, factor] : form.terms)
    position = b_.CreateAdd(position, b_.CreateMul(scalar(term), integer(factor)));
  const auto add = [&] { add_in_place(address(buffer, position), total); };
  if (ir::is_in_bounds(function_, {.operands = {buffer, index}})) return add();
  // The index has passed its check only if something was added.
  llvm::Value* zero = llvm::Constant::getNullValue(sums.element);
  when(sums.element->isDoubleTy() ? b_.CreateFCmpUNE(total, zero) : b_.CreateICmpNE(total, zero), add);
}

void Emitter::flush_sums() {
  for (const auto& [place, sums] : vector_->sums) {
    const std::function<void(std::size_t)> nest = [&](std::size_t depth) {
      if (depth == sums.loops.size()) return flush_sum(place.first, place.second, sums);
      count_up(scalar(function_[sums.loops[depth]].operands[0]), 1, [&](llvm::Value* position) {
        values_[sums.loops[depth]] = position;
        nest(depth + 1);
      });
    };
    nest(0);
  }
}

}  // namespace jrjc::codegen
