// A vectorised loop runs consecutive iterations as the lanes of vectors, under a mask that switches off those
// past the end or on the other side of a branch. Inner loops run for all lanes together. A buffer allocated
// within the loop holds a vector for each of its elements.

#include <algorithm>

#include "compiler/codegen/emitter.h"
#include "compiler/ir/effects.h"
#include "compiler/ir/range.h"

namespace jrjc::codegen {
namespace {

using ir::Op;

const llvm::Align element_alignment(sizeof(double));

/// Whether the block is harmless with no lane active, and cheaper than testing for that.
bool runs_unguarded(const ir::Function& function, const Lanes& lanes, const ir::Block& block) {
  constexpr std::size_t most_instructions = 16;
  return block.size() <= most_instructions && std::ranges::all_of(block, [&](ir::Value value) {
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
  return b_.CreateIsNotNull(b_.CreateBitCast(mask, b_.getIntNTy(vector_->width)));
}

llvm::Value* Emitter::add_lanes(llvm::Value* vector) {
  if (!vector->getType()->isFPOrFPVectorTy()) return b_.CreateAddReduce(vector);
  llvm::CallInst* total = b_.CreateFAddReduce(llvm::ConstantFP::getNegativeZero(b_.getDoubleTy()), vector);
  total->setHasAllowReassoc(true);
  return total;
}

void Emitter::emit_vector_loop(Value loop, unsigned width) {
  const ir::Instruction& instruction = function_[loop];
  const Lanes lanes(module_, function_, loop);
  VectorLoop state{.lanes = lanes, .width = width};
  vector_ = &state;
  prepare_sums(loop);
  llvm::Value* count = scalar(instruction.operands[0]);
  const bool is_whole = function_.as_integer(instruction.operands[0]).value_or(1) % width == 0;
  count_up(count, width, [&](llvm::Value* first) {
    values_[loop] = first;
    state.mask =
        is_whole ? b_.CreateVectorSplat(width, b_.getTrue())
                 : b_.CreateICmpSLT(lane_numbers(1), b_.CreateVectorSplat(width, b_.CreateSub(count, first)));
    emit(instruction.blocks[0]);
  });
  flush_sums();
  vector_ = nullptr;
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
    if (!loops || vector_->sums.contains(place)) return;
    llvm::Value* count = integer(1);
    for (const Value inner : *loops) {
      llvm::Value* size = scalar(function_[inner].operands[0]);
      size = b_.CreateSelect(b_.CreateICmpSGT(size, integer(0)), size, integer(0));
      count = b_.CreateMul(count, size);
    }
    llvm::Type* type =
        llvm::FixedVectorType::get(type_of(function_[step.operands.back()].kind), vector_->width);
    llvm::Value* memory = allocate(type, count, 0);
    fill(memory, count, llvm::Constant::getNullValue(type));
    vector_->sums[place] = {memory, *loops};
  });
}

llvm::Value* Emitter::lane_sum_address(const LaneSums& sums, llvm::Type* element) {
  llvm::Value* position = integer(0);
  for (const Value loop : sums.loops)
    position = b_.CreateAdd(b_.CreateMul(position, scalar(function_[loop].operands[0])), values_[loop]);
  return b_.CreateGEP(llvm::FixedVectorType::get(element, vector_->width), sums.memory, position);
}

void Emitter::flush_sums() {
  for (const auto& [place, sums] : vector_->sums) {
    const auto [buffer, index] = place;
    llvm::Type* element =
        buffer == ir::none ? b_.getDoubleTy() : type_of(ir::element_kind(function_[buffer].kind));
    const std::function<void(std::size_t)> nest = [&](std::size_t depth) {
      if (depth < sums.loops.size()) {
        return count_up(scalar(function_[sums.loops[depth]].operands[0]), 1, [&](llvm::Value* position) {
          values_[sums.loops[depth]] = position;
          nest(depth + 1);
        });
      }
      llvm::Value* total = add_lanes(b_.CreateLoad(llvm::FixedVectorType::get(element, vector_->width),
                                                   lane_sum_address(sums, element)));
      if (buffer == ir::none) return add_in_place(target_, total);
      const ir::LinearForm form = ir::linear_form(function_, index);
      llvm::Value* position = integer(form.constant);
      for (const auto& [term, factor] : form.terms)
        position = b_.CreateAdd(position, b_.CreateMul(scalar(term), integer(factor)));
      const auto add = [&] { add_in_place(address(buffer, position), total); };
      if (ir::is_in_bounds(function_, {.operands = {buffer, index}})) return add();
      // The index has passed its check only if something was added.
      llvm::Value* zero = llvm::Constant::getNullValue(element);
      when(element->isDoubleTy() ? b_.CreateFCmpUNE(total, zero) : b_.CreateICmpNE(total, zero), add);
    };
    nest(0);
  }
}

void Emitter::emit_masked_if(const ir::Instruction& branch) {
  llvm::Value* outer = vector_->mask;
  const bool had_active_lane = vector_->has_active_lane;
  llvm::Value* condition = wide(branch.operands[0]);
  for (const ir::Block& block : branch.blocks) {
    vector_->mask = b_.CreateAnd(outer, &block == branch.blocks.data() ? condition : b_.CreateNot(condition));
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
  counts = b_.CreateSelect(outer, counts, llvm::Constant::getNullValue(counts->getType()));
  llvm::Value* longest = b_.CreateIntMaxReduce(counts, true);
  count_up(longest, 1, [&](llvm::Value* index) {
    values_[loop] = instruction.payload != 0 ? b_.CreateSub(b_.CreateSub(longest, integer(1)), index) : index;
    vector_->mask = b_.CreateICmpSLT(wide(loop), counts);
    emit(instruction.blocks[0]);
  });
  vector_->mask = outer;
}

void Emitter::add_to_lane_sum(llvm::Value* address, Value term) {
  llvm::Value* terms = wide(term);
  llvm::Value* before = b_.CreateLoad(terms->getType(), address);
  b_.CreateStore(b_.CreateSelect(vector_->mask, sum(before, terms), before), address);
}

/// Lanes may share an element, so they add one at a time. Idle ones add to a dummy.
void Emitter::scatter_add(llvm::Value* addresses, llvm::Value* terms) {
  llvm::Value* dummy = stack_memory(terms->getType()->getScalarType());
  addresses = b_.CreateSelect(vector_->mask, addresses, b_.CreateVectorSplat(vector_->width, dummy));
  for (unsigned lane = 0; lane < vector_->width; ++lane)
    add_in_place(b_.CreateExtractElement(addresses, lane), b_.CreateExtractElement(terms, lane));
}

llvm::Value* Emitter::emit_vector_access(Value access) {
  const ir::Instruction& instruction = function_[access];
  const Op op = instruction.op;
  const Value buffer = instruction.operands[0];
  const Value index = instruction.operands[1];
  llvm::Type* element = type_of(ir::element_kind(function_[buffer].kind));
  llvm::Type* type = llvm::FixedVectorType::get(element, vector_->width);
  llvm::Value* zeros = llvm::Constant::getNullValue(type);
  llvm::Value* mask = vector_->mask;
  const bool is_private = vector_->lanes.is_inside(buffer);
  const auto step = vector_->lanes.step(index);

  if (is_private && step == 0) {
    llvm::Value* place = b_.CreateGEP(type, values_[buffer], scalar(index));
    const bool is_masked = vector_->allocation_masks.at(buffer) != mask;
    llvm::Value* before = op != Op::Store || is_masked ? b_.CreateLoad(type, place) : nullptr;
    if (op == Op::Load) return before;
    llvm::Value* after =
        op == Op::Store ? wide(instruction.operands[2]) : sum(before, wide(instruction.operands[2]));
    return b_.CreateStore(is_masked ? b_.CreateSelect(mask, after, before) : after, place);
  }
  if (step == 0) {
    if (const auto sums = vector_->sums.find({buffer, index}); sums != vector_->sums.end()) {
      add_to_lane_sum(lane_sum_address(sums->second, element), instruction.operands[2]);
    } else {
      add_in_place(address(buffer, scalar(index)),
                   add_lanes(b_.CreateSelect(mask, wide(instruction.operands[2]), zeros)));
    }
    return nullptr;
  }
  if (!is_private && (step == 1 || step == -1)) {
    const auto in_memory_order = [&](llvm::Value* vector) {
      return step == 1 ? vector : b_.CreateVectorReverse(vector);
    };
    llvm::Value* place =
        address(buffer, step == 1 ? scalar(index) : b_.CreateSub(scalar(index), integer(vector_->width - 1)));
    mask = in_memory_order(mask);
    llvm::Value* before =
        op != Op::Store ? b_.CreateMaskedLoad(type, place, element_alignment, mask, zeros) : nullptr;
    if (op == Op::Load) return in_memory_order(before);
    llvm::Value* given = in_memory_order(wide(instruction.operands[2]));
    return b_.CreateMaskedStore(op == Op::Store ? given : sum(before, given), place, element_alignment, mask);
  }
  llvm::Value* positions = wide(index);
  if (is_private)
    positions =
        b_.CreateAdd(b_.CreateMul(positions, b_.CreateVectorSplat(vector_->width, integer(vector_->width))),
                     lane_numbers(1));
  llvm::Value* addresses = address(buffer, positions);
  if (op == Op::Load) return b_.CreateMaskedGather(type, addresses, element_alignment, mask, zeros);
  if (op == Op::Store)
    return b_.CreateMaskedScatter(wide(instruction.operands[2]), addresses, element_alignment, mask);
  scatter_add(addresses, wide(instruction.operands[2]));
  return nullptr;
}

}  // namespace jrjc::codegen
