// Emits a vectorised loop in strips, by its `StripSchedule`. The vectors of a strip that take a branch are
// listed, and the stages within the branch run over that list, so their arrays have no gaps.

#include <algorithm>
#include <limits>

#include "compiler/codegen/emitter.h"
#include "compiler/codegen/settings.h"
#include "compiler/ir/effects.h"

namespace jrjc::codegen {
namespace {

using ir::Op;
using Passage = StripSchedule::Passage;

/// The vectors in a strip. Its arrays, and the data that its later stages read again, should stay in the
/// first cache.
std::int64_t strip_length(const StripSchedule& schedule, std::int64_t most_iterations, std::int64_t width) {
  const std::int64_t room = schedule.largest_input > strip_settings.most_cached_elements
                                ? strip_settings.most_streamed_elements
                                : strip_settings.most_elements;
  const std::int64_t fitting = room / (schedule.arrays + schedule.other_elements);
  const std::int64_t step = std::max(strip_settings.fewest_iterations, width);
  const std::int64_t usual = std::clamp(fitting / step * step, step, strip_settings.most_iterations) / width;
  const std::int64_t needed = (most_iterations - 1) / width + 1;
  return needed <= usual + usual / 2 ? needed : usual;
}

bool is_never_positive(const ir::Function& function, ir::Value value) {
  const ir::Instruction& step = function[value];
  if (step.op == Op::Select && function.as_real(step.operands[1]) == 0)
    return is_never_positive(function, step.operands[2]);
  return step.op == Op::Negate && function[step.operands[0]].op == Op::Abs;
}

/// Whether it adds the logarithm of a number between 1 and 2, as logistic likelihoods and mixtures do. Each
/// lane of a strip can multiply those as they come, with no risk of overflow.
bool has_small_factors(const ir::Function& function, ir::Value value) {
  static_assert(2 * strip_settings.most_iterations < std::numeric_limits<double>::max_exponent);
  const ir::Instruction& sum = function[function[value].operands[0]];
  return function[value].op == Op::AddLog && sum.op == Op::Add && function.as_real(sum.operands[1]) == 1 &&
         function[sum.operands[0]].op == Op::Exp &&
         is_never_positive(function, function[sum.operands[0]].operands[0]);
}

}  // namespace

void Emitter::emit_strips(Value loop, const LoopPlan& plan, const StripSchedule& schedule) {
  const std::int64_t width = plan.width;
  const Value iterations = function_[loop].operands[0];
  const std::int64_t most_iterations = function_[iterations].range.high;
  Strip strip{.schedule = schedule,
              .loop = loop,
              .is_masked = plan.is_masked,
              .length = strip_length(schedule, most_iterations, width)};
  const std::int64_t rows = strip.length * width;
  if (!strip_slot_) strip_slot_ = slot_count_++;
  strip.memory = reserve(field(slots_, static_cast<std::size_t>(*strip_slot_) * sizeof(abi::Buffer)),
                         integer(schedule.arrays * rows), 0);
  strip_ = &strip;
  llvm::Value* count = scalar(iterations);
  count_up(count, rows, [&](llvm::Value* first) {
    llvm::Value* rest = b_.CreateSub(count, first);
    strip.first = first;
    strip.rows = b_.CreateSelect(b_.CreateICmpSLT(rest, integer(rows)), rest, integer(rows));
    strip.lists = {{.count = b_.CreateUDiv(b_.CreateAdd(strip.rows, integer(width - 1)), integer(width))}};
    emit_stages(function_[loop].blocks[0]);
  });
  strip_ = nullptr;
}

llvm::Value* Emitter::strip_address(std::int64_t array, llvm::Value* position) {
  llvm::Type* type = llvm::FixedVectorType::get(b_.getDoubleTy(), vector_->width);
  return b_.CreateGEP(type, b_.CreateGEP(type, strip_->memory, integer(array * strip_->length)), position);
}

void Emitter::keep(std::int64_t array, llvm::Value* position, llvm::Value* value) {
  llvm::Type* type = value->getType();
  if (type->isIntOrIntVectorTy(1)) value = b_.CreateSExt(value, type->getWithNewBitWidth(64));
  b_.CreateStore(value, strip_address(array, position));
}

llvm::Value* Emitter::kept(std::int64_t array, llvm::Value* position, ir::Kind kind, bool is_vector) {
  llvm::Type* type = type_of(kind == ir::Kind::Bool ? ir::Kind::Int : kind);
  if (is_vector) type = llvm::FixedVectorType::get(type, vector_->width);
  llvm::Value* value = b_.CreateLoad(type, strip_address(array, position));
  return kind == ir::Kind::Bool ? b_.CreateIsNeg(value) : value;
}

void Emitter::restore(Value value) {
  if (is_at_hand(value)) return;
  strip_->at_hand.insert(value);
  const StripSchedule::Place& place = *strip_->schedule.place_of(value);
  const ir::Instruction& instruction = function_[value];
  llvm::Value* position = strip_->lists[place.depth].position;
  if (place.passage == Passage::Recomputed) {
    for (const Value operand : instruction.operands) restore(operand);
    values_[value] = emit(value);
  } else if (instruction.op == Op::Allocate) {
    llvm::Type* type =
        llvm::FixedVectorType::get(type_of(ir::element_kind(instruction.kind)), vector_->width);
    values_[value] = b_.CreateGEP(type, strip_->buffers.at(value),
                                  b_.CreateMul(position, scalar(instruction.operands[0])));
    vector_->allocation_masks[value] = place.depth + 1 == strip_->lists.size() ? vector_->mask : nullptr;
  } else {
    values_[value] =
        kept(place.array + (instruction.op == Op::Cos ? 1 : 0), position, instruction.kind, is_wide(value));
  }
}

bool Emitter::is_at_hand(Value value) const {
  const StripSchedule::Place* place = strip_ != nullptr ? strip_->schedule.place_of(value) : nullptr;
  return place == nullptr || place->passage == Passage::Shared || strip_->at_hand.contains(value);
}

void Emitter::for_each_vector(const std::function<void()>& body) {
  std::vector<Strip::List>& lists = strip_->lists;
  const unsigned width = vector_->width;
  const auto enter = [&](llvm::Value* position, llvm::Value* remaining) {
    lists.front().position = position;
    strip_->at_hand = {strip_->loop};
    enter_lanes(strip_->loop, b_.CreateAdd(strip_->first, b_.CreateMul(position, integer(width))), width,
                remaining);
  };
  const auto left_from = [&](llvm::Value* position) {
    return b_.CreateSub(strip_->rows, b_.CreateMul(position, integer(width)));
  };
  if (lists.size() > 1) {
    return count_up(lists.back().count, 1, [&](llvm::Value* position) {
      llvm::Value* mask = kept(lists.back().array, position, ir::Kind::Bool, true);
      for (std::size_t depth = lists.size() - 1; depth > 0; --depth) {
        lists[depth].position = position;
        position = kept(lists[depth].array + 1, position, ir::Kind::Int, false);
      }
      enter(position, nullptr);
      vector_->mask = mask;
      body();
    });
  }
  const auto known = function_.as_integer(function_[strip_->loop].operands[0]);
  const bool has_rest = !known || *known % width != 0;
  const bool is_masked = strip_->is_masked && has_rest;
  llvm::Value* whole = is_masked ? lists.front().count : b_.CreateUDiv(strip_->rows, integer(width));
  count_up(whole, 1, [&](llvm::Value* position) {
    enter(position, is_masked ? left_from(position) : nullptr);
    body();
  });
  if (is_masked || !has_rest) return;
  when(b_.CreateICmpNE(whole, lists.front().count), [&] {
    enter(whole, known ? integer(*known % width) : left_from(whole));
    body();
  });
}

void Emitter::emit_stages(const ir::Block& block) {
  const StripSchedule::Stages& own = strip_->schedule.stages_of(block);
  for (const Value value : own.shared) {
    const ir::Instruction& instruction = function_[value];
    if (instruction.op != Op::Allocate) {
      values_[value] = emit(value);
      continue;
    }
    strip_->buffers[value] = allocate(
        llvm::FixedVectorType::get(type_of(ir::element_kind(instruction.kind)), vector_->width),
        b_.CreateMul(scalar(instruction.operands[0]), integer(strip_->length)), ir::entry(instruction));
  }
  for (const StripSchedule::Stage& stage : own.stages) emit_stage(stage);
}

void Emitter::emit_with_local_cells(Value loop) {
  std::map<Value, llvm::Value*> homes;
  ir::walk(function_, {loop}, [&](Value user) {
    for (const Value operand : function_[user].operands) {
      if (strip_->buffers.contains(operand) && function_.as_integer(function_.size_of(operand)) == 1)
        homes.emplace(operand, values_[operand]);
    }
  });
  const auto type_in = [&](Value cell) {
    return llvm::FixedVectorType::get(type_of(ir::element_kind(function_[cell].kind)), vector_->width);
  };
  for (const auto& [cell, home] : homes) {
    values_[cell] = stack_memory(type_in(cell));
    b_.CreateStore(b_.CreateLoad(type_in(cell), home), values_[cell]);
  }
  emit_each({&loop, 1});
  for (const auto& [cell, home] : homes)
    b_.CreateStore(b_.CreateLoad(type_in(cell), std::exchange(values_[cell], home)), home);
}

void Emitter::emit_stage(const StripSchedule::Stage& stage) {
  const StripSchedule& schedule = strip_->schedule;
  const bool divides = stage.control != ir::none && !schedule.is_shared(function_[stage.control]);
  // The lengths of the sides' lists, or the longest count of a loop.
  std::array<llvm::Value*, 2> counters{};
  for (llvm::Value*& counter : std::span(counters).first(divides ? 2 : 0))
    b_.CreateStore(integer(0), counter = stack_memory(b_.getInt64Ty()));

  llvm::Type* reals = llvm::FixedVectorType::get(b_.getDoubleTy(), vector_->width);
  std::map<Value, llvm::Value*> products;
  ir::Block functions;
  for (const Value value : stage.functions) {
    if (has_small_factors(function_, value))
      b_.CreateStore(llvm::ConstantFP::get(reals, 1), products[value] = stack_memory(reals));
    else
      functions.push_back(value);
  }

  const auto body = [&] {
    llvm::Value* position = strip_->lists.back().position;
    for (const Value value : stage.plain) {
      strip_->at_hand.insert(value);
      ir::walk(function_, {value}, [&](Value user) {
        for (const Value operand : function_[user].operands) restore(operand);
      });
      if (function_[value].op == Op::For)
        emit_with_local_cells(value);
      else
        emit_each({&value, 1});
      const StripSchedule::Place& place = *schedule.place_of(value);
      if (place.passage == Passage::Kept) keep(place.array, position, values_[value]);
    }
    for (const Value value : stage.functions) {
      restore(function_[value].operands[0]);
      llvm::Value* argument = function_argument(function_[value]);
      if (const auto product = products.find(value); product != products.end())
        b_.CreateStore(b_.CreateFMul(b_.CreateLoad(reals, product->second), argument), product->second);
      else
        keep(schedule.place_of(value)->array, position, argument);
    }
    if (divides) divide_vectors(stage.control, counters);
  };
  if (!stage.plain.empty() || !stage.functions.empty() || divides) for_each_vector(body);
  emit_functions(functions);
  for (const auto& [value, product] : products)
    apply_to_vector(function_[value], b_.CreateLoad(reals, product));
  if (stage.control != ir::none) emit_strip_control(stage.control, counters);
}

void Emitter::emit_functions(const ir::Block& functions) {
  llvm::Value* count = strip_->lists.back().count;
  for (auto first = functions.begin(); first != functions.end();) {
    const ir::Instruction& instruction = function_[*first];
    // Full arrays of one function adjoin, and take one call.
    const bool joins = count == integer(strip_->length) && !ir::is_circular(instruction.op);
    const std::int64_t array = strip_->schedule.place_of(*first)->array;
    const auto end = std::find_if(first + 1, functions.end(), [&](const Value& other) {
      return !joins || function_[other].op != instruction.op ||
             strip_->schedule.place_of(other)->array != array + (&other - &*first) ||
             (instruction.op == Op::AddLog && function_[other].operands[1] != instruction.operands[1]);
    });
    call_vector_function(instruction, strip_address(array, integer(0)),
                         b_.CreateMul(count, integer((end - first) * vector_->width)),
                         strip_address(array + 1, integer(0)));
    first = end;
  }
}

void Emitter::add_to_list(std::int64_t array, llvm::Value* counter, llvm::Value* mask) {
  llvm::Value* length = b_.CreateLoad(b_.getInt64Ty(), counter);
  keep(array, length, mask);
  keep(array + 1, length, strip_->lists.back().position);
  b_.CreateStore(b_.CreateAdd(length, b_.CreateZExt(any_lane(mask), b_.getInt64Ty())), counter);
}

void Emitter::divide_vectors(Value control, std::span<llvm::Value* const, 2> counters) {
  const ir::Instruction& instruction = function_[control];
  const std::int64_t array = strip_->schedule.place_of(control)->array;
  restore(instruction.operands[0]);
  llvm::Value* operand = wide(instruction.operands[0]);
  if (instruction.op == Op::For) {
    llvm::Value* counts = where_active(operand, llvm::Constant::getNullValue(operand->getType()));
    keep(array + 2, strip_->lists.back().position, counts);
    b_.CreateStore(b_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, b_.CreateIntMaxReduce(counts, true),
                                            b_.CreateLoad(b_.getInt64Ty(), counters[0])),
                   counters[0]);
    return;
  }
  if (!instruction.blocks[0].empty()) add_to_list(array, counters[0], b_.CreateAnd(operand, vector_->mask));
  if (!instruction.blocks[1].empty())
    add_to_list(array + 2, counters[1], b_.CreateAnd(b_.CreateNot(operand), vector_->mask));
}

void Emitter::emit_listed(const ir::Block& block, std::int64_t array, llvm::Value* counter) {
  llvm::Value* count = b_.CreateLoad(b_.getInt64Ty(), counter);
  when(b_.CreateIsNotNull(count), [&] {
    strip_->lists.push_back({.count = count, .array = array});
    emit_stages(block);
    strip_->lists.pop_back();
  });
}

void Emitter::emit_strip_control(Value control, std::span<llvm::Value* const, 2> counters) {
  const ir::Instruction& instruction = function_[control];
  const bool is_shared = strip_->schedule.is_shared(instruction);
  const std::int64_t array = strip_->schedule.place_of(control)->array;
  if (instruction.op == Op::If) {
    for (std::size_t side = 0; side < 2; ++side) {
      const ir::Block& block = instruction.blocks[side];
      if (block.empty()) continue;
      if (!is_shared) {
        emit_listed(block, array + 2 * static_cast<std::int64_t>(side), counters[side]);
        continue;
      }
      llvm::Value* condition = scalar(instruction.operands[0]);
      when(side == 0 ? condition : b_.CreateNot(condition), [&] { emit_stages(block); });
    }
    return;
  }
  llvm::Value* count =
      is_shared ? scalar(instruction.operands[0]) : b_.CreateLoad(b_.getInt64Ty(), counters[0]);
  count_up(count, 1, [&](llvm::Value* index) {
    values_[control] =
        instruction.payload != 0 ? b_.CreateSub(b_.CreateSub(count, integer(1)), index) : index;
    if (is_shared) return emit_stages(instruction.blocks[0]);
    b_.CreateStore(integer(0), counters[1]);
    for_each_vector([&] {
      llvm::Value* counts = kept(array + 2, strip_->lists.back().position, ir::Kind::Int, true);
      add_to_list(array, counters[1], b_.CreateICmpSLT(wide(control), counts));
    });
    emit_listed(instruction.blocks[0], array, counters[1]);
  });
}

}  // namespace jrjc::codegen
