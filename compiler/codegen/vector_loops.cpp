// A vectorised loop runs consecutive iterations as the lanes of vectors, under a mask that switches off those
// past the end or on the other side of a branch. Inner loops run for all lanes together. A buffer allocated
// within the loop holds a vector for each of its elements. A vector may span several registers, which gives
// the CPU independent work to overlap.

#include <algorithm>
#include <bit>

#include "compiler/codegen/emitter.h"
#include "compiler/codegen/settings.h"
#include "compiler/ir/effects.h"
#include "compiler/ir/range.h"

namespace jrjc::codegen {
namespace {

using ir::Op;

/// Whether the block is harmless with no lane active, and cheaper than testing for that.
bool runs_unguarded(const ir::Function& function, const Lanes& lanes, const ir::Block& block) {
  return block.size() <= vector_settings.most_unguarded_instructions &&
         std::ranges::all_of(block, [&](ir::Value value) {
           const ir::Instruction& step = function[value];
           if (step.op >= Op::Load && step.op <= Op::Accumulate) {
             return lanes.is_uniform(step.operands[1]) ? ir::is_in_bounds(function, step)
                                                       : lanes.step(step.operands[1]) == 1;
           }
           return step.op == Op::AddTarget || step.op == Op::Check ||
                  (ir::is_pure(step.op) && !ir::is_costly(step.op));
         });
}

}  // namespace

llvm::Value* Emitter::lane_numbers(std::int64_t step) {
  std::vector<llvm::Constant*> numbers;
  for (std::int64_t lane = 0; lane < vector_->width; ++lane)
    numbers.push_back(llvm::ConstantInt::getSigned(b_.getInt64Ty(), lane * step));
  return llvm::ConstantVector::get(numbers);
}

llvm::Value* Emitter::any_lane(llvm::Value* mask) {
  return b_.CreateIsNotNull(b_.CreateBitCast(mask, b_.getIntNTy(width_of(mask))));
}

llvm::Value* Emitter::where_active(llvm::Value* values, llvm::Value* otherwise) {
  return vector_->known_lanes() == vector_->width ? values
                                                  : b_.CreateSelect(vector_->mask, values, otherwise);
}

llvm::Value* Emitter::slice(llvm::Value* vector, unsigned first, unsigned count) {
  const unsigned width = width_of(vector);
  if (first == 0 && count == width) return vector;
  std::vector<int> picks;
  for (unsigned lane = first; lane < first + count; ++lane)
    picks.push_back(static_cast<int>(std::min(lane, width)));
  return b_.CreateShuffleVector(vector, llvm::Constant::getNullValue(vector->getType()), picks);
}

void Emitter::enter_lanes(Value loop, llvm::Value* first, unsigned width, llvm::Value* remaining) {
  values_[loop] = first;
  vector_->width = width;
  vector_->mask = remaining == nullptr
                      ? b_.CreateVectorSplat(width, b_.getTrue())
                      : b_.CreateICmpSLT(lane_numbers(1), b_.CreateVectorSplat(width, remaining));
  vector_->whole_mask = vector_->mask;
  const auto* known = llvm::dyn_cast_or_null<llvm::ConstantInt>(remaining);
  vector_->prefix = remaining == nullptr ? width
                    : known != nullptr   ? static_cast<unsigned>(known->getZExtValue())
                                         : 0;
}

void Emitter::emit_vector_loop(Value loop, const LoopPlan& plan) {
  const Lanes lanes(module_, function_, loop);
  VectorLoop state{.lanes = lanes, .width = plan.width};
  vector_ = &state;
  prepare_sums(loop);
  const bool has_one_vector = function_[function_[loop].operands[0]].range.high <= plan.width;
  if (const auto schedule =
          has_one_vector ? std::nullopt : StripSchedule::of(module_, function_, lanes, loop)) {
    emit_strips(loop, plan, *schedule);
  } else {
    emit_whole_bodies(loop, plan);
  }
  flush_sums();
  vector_ = nullptr;
}

void Emitter::emit_whole_bodies(Value loop, const LoopPlan& plan) {
  const auto emit_lanes = [&](llvm::Value* first, unsigned width, llvm::Value* remaining) {
    enter_lanes(loop, first, width, remaining);
    emit(function_[loop].blocks[0]);
  };
  llvm::Value* count = scalar(function_[loop].operands[0]);
  const auto masked_loop = [&](llvm::Value* start, unsigned width) {
    llvm::Value* rest = b_.CreateSub(count, start);
    count_up(rest, width, [&](llvm::Value* done) {
      emit_lanes(b_.CreateAdd(start, done), width, b_.CreateSub(rest, done));
    });
  };
  const auto known = function_.as_integer(function_[loop].operands[0]);
  if (plan.is_masked && !(known && (*known <= plan.width || *known % plan.width == 0))) {
    masked_loop(integer(0), plan.width);
  } else {
    llvm::Value* whole = b_.CreateAnd(b_.CreateSelect(b_.CreateICmpSGT(count, integer(0)), count, integer(0)),
                                      integer(-std::int64_t{plan.width}));
    count_up(whole, plan.width, [&](llvm::Value* first) { emit_lanes(first, plan.width, nullptr); });
    if (!known) {
      masked_loop(whole, plan_.register_width);
    } else if (const auto rest = static_cast<unsigned>(*known % plan.width); rest > 0) {
      emit_lanes(whole, std::max(std::bit_ceil(rest), plan_.register_width), integer(rest));
    }
  }
}

void Emitter::emit_masked_if(const ir::Instruction& branch) {
  llvm::Value* outer = vector_->mask;
  const bool had_active_lane = vector_->has_active_lane;
  llvm::Value* condition = wide(branch.operands[0]);
  for (const ir::Block& block : branch.blocks) {
    if (block.empty()) continue;
    vector_->mask = b_.CreateAnd(&block == branch.blocks.data() ? condition : b_.CreateNot(condition), outer);
    vector_->has_active_lane = !runs_unguarded(function_, vector_->lanes, block);
    if (vector_->has_active_lane) {
      when(any_lane(vector_->mask), [&] { emit(block); });
    } else {
      emit(block);
    }
  }
  vector_->mask = outer;
  vector_->has_active_lane = had_active_lane;
}

void Emitter::emit_ragged_for(Value loop) {
  const ir::Instruction& instruction = function_[loop];
  llvm::Value* outer = vector_->mask;
  llvm::Value* counts = wide(instruction.operands[0]);
  // The iterations that all lanes have need no mask, which repays a second copy of a short body.
  const bool has_common =
      sizes_[loop] <= vector_settings.small_body && vector_->known_lanes() == vector_->width;
  llvm::Value* common = has_common ? b_.CreateBinaryIntrinsic(llvm::Intrinsic::smax,
                                                              b_.CreateIntMinReduce(counts, true), integer(0))
                                   : integer(0);
  counts = where_active(counts, llvm::Constant::getNullValue(counts->getType()));
  const bool descends = instruction.payload != 0;
  const auto run = [&](llvm::Value* first, llvm::Value* end, bool is_masked) {
    count_up(b_.CreateSub(end, first), 1, [&](llvm::Value* done) {
      values_[loop] =
          descends ? b_.CreateSub(b_.CreateSub(end, integer(1)), done) : b_.CreateAdd(first, done);
      vector_->mask = is_masked ? b_.CreateICmpSLT(wide(loop), counts) : outer;
      emit(instruction.blocks[0]);
    });
  };
  if (!descends) run(integer(0), common, false);
  run(common, b_.CreateIntMaxReduce(counts, true), true);
  if (descends) run(integer(0), common, false);
  vector_->mask = outer;
}

}  // namespace jrjc::codegen
