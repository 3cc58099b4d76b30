// An inner loop that copies between each lane's row of an array and the lane's own buffer is a transposition.
// It goes two elements at a time, which halves the accesses and saves most of the shuffles.

#include <llvm/Analysis/VectorUtils.h>

#include <algorithm>
#include <array>

#include "compiler/codegen/emitter.h"
#include "compiler/codegen/settings.h"

namespace jrjc::codegen {

using ir::Op;

bool Emitter::emit_transposition(Value loop) {
  const ir::Block& body = function_[loop].blocks[0];
  const std::int64_t count = function_.as_integer(function_[loop].operands[0]).value_or(0);
  const unsigned width = vector_->width;
  if (count < 2 || body.size() != 3 || vector_->known_lanes() != width) return false;
  const ir::Instruction& store = function_[body.back()];
  if (store.op != Op::Store || function_[store.operands[2]].op != Op::Load) return false;
  const ir::Instruction& load = function_[store.operands[2]];
  const bool gathers = vector_->lanes.is_inside(store.operands[0]);
  const ir::Instruction& own = gathers ? store : load;
  const ir::Instruction& row = gathers ? load : store;
  const ir::Instruction& index = function_[row.operands[1]];
  const std::int64_t stride = vector_->lanes.step(row.operands[1]).value_or(0);
  if (std::ranges::count(body, store.operands[2]) == 0 || own.operands[1] != loop ||
      !vector_->lanes.is_inside(own.operands[0]) || vector_->lanes.is_inside(row.operands[0]) ||
      vector_->allocation_masks.at(own.operands[0]) != vector_->mask || index.op != Op::Add ||
      std::ranges::count(index.operands, loop) != 1 || stride < count)
    return false;

  const Value start = index.operands[index.operands[0] == loop ? 1 : 0];
  llvm::Type* pair = llvm::FixedVectorType::get(type_of(load.kind), 2);
  llvm::Type* column = llvm::FixedVectorType::get(type_of(load.kind), width);
  const llvm::Align alignment(sizeof(double));
  // Exchanges the odd elements of the first vector with the even ones of the second.
  const auto exchange = [&](llvm::Value* first, llvm::Value* second, unsigned half) {
    std::vector<int> picks;
    for (unsigned lane = 0; lane < width; ++lane)
      picks.push_back(static_cast<int>(lane % 2 * width + lane / 2 * 2 + half));
    return b_.CreateShuffleVector(first, second, picks);
  };
  const auto move_pair = [&](llvm::Value* first) {
    const auto in_row = [&](unsigned lane) {
      return address(row.operands[0],
                     b_.CreateAdd(b_.CreateAdd(scalar(start), first), integer(stride * lane)));
    };
    const auto in_buffer = [&](unsigned half) {
      return b_.CreateGEP(column, values_[own.operands[0]], b_.CreateAdd(first, integer(half)));
    };
    if (gathers) {
      std::array<std::vector<llvm::Value*>, 2> pairs;
      for (unsigned lane = 0; lane < width; ++lane)
        pairs.at(lane % 2).push_back(b_.CreateAlignedLoad(pair, in_row(lane), alignment));
      const auto join = [&](const std::vector<llvm::Value*>& pieces) {
        return pieces.size() == 1 ? pieces.front() : llvm::concatenateVectors(b_, pieces);
      };
      llvm::Value* even = join(pairs[0]);
      llvm::Value* odd = join(pairs[1]);
      for (const unsigned half : {0U, 1U}) b_.CreateStore(exchange(even, odd, half), in_buffer(half));
      return;
    }
    llvm::Value* left = b_.CreateLoad(column, in_buffer(0));
    llvm::Value* right = b_.CreateLoad(column, in_buffer(1));
    const std::array pairs = {exchange(left, right, 0), exchange(left, right, 1)};
    for (unsigned lane = 0; lane < width; ++lane)
      b_.CreateAlignedStore(slice(pairs.at(lane % 2), lane / 2 * 2, 2), in_row(lane), alignment);
  };
  if (count * width <= vector_settings.most_unrolled_registers * plan_.register_width) {
    for (std::int64_t first = 0; first + 1 < count; first += 2) move_pair(integer(first));
  } else {
    count_up(integer(count - 1), 2, move_pair);
  }
  // The last pair overlaps the one before it.
  if (count % 2 != 0) move_pair(integer(count - 2));
  return true;
}

}  // namespace jrjc::codegen
