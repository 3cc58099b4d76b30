#pragma once

// The translation of one function to LLVM's IR. This header is shared by the files that each translate a
// group of constructs.

#include <llvm/IR/IRBuilder.h>

#include <functional>
#include <map>
#include <span>
#include <unordered_set>

#include "compiler/codegen/abi.h"
#include "compiler/codegen/lanes.h"
#include "compiler/codegen/strip_schedule.h"
#include "compiler/codegen/vector_plan.h"

namespace jrjc::codegen {

/// Gives the LLVM function for an IR function, which it will define.
using Callees = std::function<llvm::Function*(std::size_t)>;

class Emitter {
 public:
  /// `stack_elements` is how many elements of small buffers may stand on the stack.
  Emitter(const ir::Module& module, const ir::Function& function, llvm::Function& output,
          const VectorPlan& plan, Callees callees, std::int64_t stack_elements);

  /// `contracts` lets a relaxed product and a relaxed sum become one operation.
  void run(bool contracts);

 private:
  using Value = ir::Value;

  /// A sum that each lane keeps until its loop ends: one vector for each iteration of `loops`.
  struct LaneSums {
    llvm::Type* element;
    std::vector<Value> loops;
    llvm::FixedVectorType* type = nullptr;
    llvm::Value* memory = nullptr;
  };

  /// Of a transcendental function. For a sine or a cosine they are the sines, and the cosines.
  struct Results {
    llvm::Value* values;
    llvm::Value* cosines;
  };

  /// The loop whose iterations are running as lanes.
  struct VectorLoop {
    const Lanes& lanes;
    unsigned width;
    /// The lanes that are running the current block.
    llvm::Value* mask = nullptr;
    /// The mask of the loop's own block, and how many lanes it has, from the first, if that is a constant.
    llvm::Value* whole_mask = nullptr;
    unsigned prefix = 0;
    /// False in a branch that runs even if no lane takes it.
    bool has_active_lane = true;
    /// The mask under which each of the loop's own buffers was allocated.
    std::map<Value, llvm::Value*> allocation_masks;
    /// By buffer and index. The target is `(none, none)`.
    std::map<std::pair<Value, Value>, LaneSums> sums;

    /// How many lanes are active, or 0 if that is not known.
    [[nodiscard]] unsigned known_lanes() const { return mask == whole_mask ? prefix : 0; }
  };

  /// The strip of a vector loop that is being run in stages.
  struct Strip {
    /// The vectors that run a block: all of the strip's, or some of those in the list before.
    struct List {
      llvm::Value* count;
      /// The array of their masks. The next has their positions in the list before.
      std::int64_t array = 0;
      /// Of the vector that is running.
      llvm::Value* position = nullptr;
    };

    const StripSchedule& schedule;
    Value loop;
    bool is_masked;
    /// The vectors in each array.
    std::int64_t length;
    llvm::Value* memory = nullptr;
    /// Its first iteration, and how many it has.
    llvm::Value* first = nullptr;
    llvm::Value* rows = nullptr;
    std::vector<List> lists;
    std::map<Value, llvm::Value*> buffers;
    /// The values that the running stage has computed or restored.
    std::unordered_set<Value> at_hand;
  };

  // emitter.cpp: values, blocks and failures.
  void emit(const ir::Block& block);
  void emit_each(std::span<const Value> instructions);
  llvm::Value* emit(Value value);
  llvm::Type* type_of(ir::Kind kind);
  /// A value that all lanes share, or the first lane's of one with a constant step.
  llvm::Value* scalar(Value value);
  /// A value in every lane.
  llvm::Value* wide(Value value);
  [[nodiscard]] bool is_wide(Value value) const { return vector_ != nullptr && !vector_->lanes.step(value); }
  [[nodiscard]] bool is_uniform(Value value) const {
    return vector_ == nullptr || vector_->lanes.is_uniform(value);
  }
  llvm::Value* integer(std::int64_t value) { return b_.getInt64(static_cast<std::uint64_t>(value)); }
  llvm::Value* field(llvm::Value* base, std::size_t offset) {
    return b_.CreateConstGEP1_64(b_.getInt8Ty(), base, offset);
  }
  llvm::Value* stack_memory(llvm::Type* type, std::int64_t count = 1);
  llvm::BasicBlock* new_block(const char* name);
  /// The weights of a branch whose first side is seldom taken.
  llvm::MDNode* rarely();
  /// Runs `body` if the condition holds.
  void when(llvm::Value* condition, const std::function<void()>& body, bool is_rare = false);
  void count_up(llvm::Value* count, std::int64_t step, const std::function<void(llvm::Value*)>& body);
  /// Leaves the function unless `succeeded`, after `explain` has recorded why.
  void fail_unless(llvm::Value* succeeded, const std::function<void()>& explain = {});
  void set_message(std::int64_t message);
  void emit_for(Value loop);
  void emit_repeat(const ir::Instruction& loop);
  void emit_if(const ir::Instruction& branch);
  void poll_interrupt();

  // parts.cpp
  /// Notes in `sizes_` roughly how much code each instruction becomes, and returns the sum.
  std::size_t measure(const ir::Block& block, std::size_t copies);
  /// Returns false, having done nothing, if the block is short enough to stay whole.
  bool emit_in_parts(const ir::Block& block);
  void emit_part(std::span<const Value> instructions);
  llvm::Value* shared_memory(llvm::Function* function) const;
  void join_parts();

  // arithmetic.cpp
  llvm::Value* emit_pure(Value value);
  llvm::Value* emit_operation(const ir::Instruction& instruction, const std::vector<llvm::Value*>& operands);
  llvm::Value* refine_reciprocal(llvm::Value* x);
  llvm::Value* emit_scale(llvm::Value* adjoint, llvm::Value* partial);
  llvm::Value* emit_native_scalar(const ir::Instruction& instruction, bool is_wide);

  // transcendental.cpp
  llvm::Value* emit_transcendental(Value value);
  void emit_add_log(const ir::Instruction& addition);
  llvm::Value* call_math_library(ir::Op op, llvm::Value* x);
  llvm::Value* emit_scalar_exp(llvm::Value* x);
  /// With a harmless value in each idle lane.
  llvm::Value* function_argument(const ir::Instruction& instruction);
  /// Applies the instruction's function to `count` values in place, or adds their logarithms to the target.
  void call_vector_function(const ir::Instruction& instruction, llvm::Value* values, llvm::Value* count,
                            llvm::Value* cosines);
  Results apply_to_vector(const ir::Instruction& instruction, llvm::Value* x);

  // memory.cpp
  llvm::Value* emit_memory(Value value);
  /// The `Buffer`s of this function's frame.
  llvm::Value* new_slots(std::int64_t count);
  llvm::Value* global_slot(std::size_t global);
  llvm::Value* reserve(llvm::Value* slot, llvm::Value* count, std::size_t message,
                       llvm::Value* kept = nullptr);
  llvm::Value* allocate(llvm::Type* element, llvm::Value* count, std::size_t message);
  llvm::Value* elements_of(Value buffer);
  llvm::Value* address(Value buffer, llvm::Value* index);
  void fill(llvm::Value* memory, llvm::Value* count, llvm::Constant* value);
  llvm::Value* sum(llvm::Value* a, llvm::Value* b);
  void add_in_place(llvm::Value* address, llvm::Value* term);
  llvm::Value* emit_tape(const ir::Instruction& instruction);

  // effects.cpp
  llvm::Value* emit_effect(const ir::Instruction& instruction);
  llvm::Value* call_host(const char* service, llvm::Type* result, std::vector<llvm::Value*> arguments);
  llvm::Value* to_stack(const std::vector<llvm::Value*>& values);
  void emit_check(const ir::Instruction& check);
  void emit_call(const ir::Instruction& call);
  void emit_native_block(const ir::Instruction& call);

  // vector_loops.cpp
  void emit_vector_loop(Value loop, const LoopPlan& plan);
  /// Makes the lanes `width` iterations from `first`, or `remaining` if that is given and fewer.
  void enter_lanes(Value loop, llvm::Value* first, unsigned width, llvm::Value* remaining);
  void emit_whole_bodies(Value loop, const LoopPlan& plan);
  void emit_masked_if(const ir::Instruction& branch);
  void emit_ragged_for(Value loop);
  llvm::Value* any_lane(llvm::Value* mask);
  llvm::Value* lane_numbers(std::int64_t step);
  llvm::Value* where_active(llvm::Value* values, llvm::Value* otherwise);
  /// Lanes past the end are zero.
  llvm::Value* slice(llvm::Value* vector, unsigned first, unsigned count);
  static unsigned width_of(const llvm::Value* vector) {
    return llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
  }

  // vector_memory.cpp
  llvm::Value* emit_vector_access(const ir::Instruction& access);
  llvm::Value* emit_private_access(const ir::Instruction& access, llvm::Type* type);
  llvm::Value* emit_adjacent_access(const ir::Instruction& access, llvm::Type* type, bool is_reversed);
  llvm::Value* emit_scattered_access(const ir::Instruction& access, llvm::Type* type);
  std::vector<llvm::Value*> lane_addresses(Value buffer, Value index);
  llvm::Value* lane_integer(Value value, unsigned lane, int depth = 0);

  // vector_rows.cpp
  /// Returns false, having done nothing, unless the inner loop is a transposition.
  bool emit_transposition(Value loop);

  // vector_sums.cpp
  void prepare_sums(Value loop);
  llvm::Value* lane_sum_address(const LaneSums& sums);
  void add_to_lane_sums(const LaneSums& sums, Value term);
  void flush_sum(Value buffer, Value index, const LaneSums& sums);
  void flush_sums();
  llvm::Value* add_lanes(llvm::Value* vector);

  // strips.cpp
  void emit_strips(Value loop, const LoopPlan& plan, const StripSchedule& schedule);
  llvm::Value* strip_address(std::int64_t array, llvm::Value* position);
  void keep(std::int64_t array, llvm::Value* position, llvm::Value* value);
  llvm::Value* kept(std::int64_t array, llvm::Value* position, ir::Kind kind, bool is_vector);
  /// Brings a value from the stage that has it.
  void restore(Value value);
  [[nodiscard]] bool is_at_hand(Value value) const;
  /// A loop over the last list.
  void for_each_vector(const std::function<void()>& body);
  void emit_stages(const ir::Block& block);
  /// Moves the cells that a plain inner loop takes from other stages to where they can become registers.
  void emit_with_local_cells(Value loop);
  void emit_stage(const StripSchedule::Stage& stage);
  void emit_functions(const ir::Block& functions);
  /// Lists the running vector, if the mask has a lane.
  void add_to_list(std::int64_t array, llvm::Value* counter, llvm::Value* mask);
  void divide_vectors(Value control, std::span<llvm::Value* const, 2> counters);
  void emit_listed(const ir::Block& block, std::int64_t array, llvm::Value* counter);
  void emit_strip_control(Value control, std::span<llvm::Value* const, 2> counters);

  const ir::Module& module_;
  const ir::Function& function_;
  llvm::Function& output_;
  const VectorPlan& plan_;
  Callees callees_;
  std::int64_t stack_elements_;
  llvm::IRBuilder<> b_;
  std::vector<llvm::Value*> values_;

  std::vector<std::size_t> sizes_;
  std::vector<llvm::Function*> parts_;
  /// The output, or the part that is being emitted.
  llvm::Function* current_;
  llvm::AllocaInst* shared_ = nullptr;

  llvm::Value* context_ = nullptr;
  llvm::Value* globals_ = nullptr;
  llvm::Value* target_ = nullptr;
  llvm::BasicBlock* failure_ = nullptr;
  /// The frame's buffers. It stands in for them until their number is known.
  llvm::PHINode* slots_ = nullptr;
  std::int64_t slot_count_ = 0;
  std::map<std::size_t, std::int64_t> callee_frames_;
  /// The counted loops around what is being emitted, other than a vectorised one.
  int loop_depth_ = 0;
  VectorLoop* vector_ = nullptr;
  Strip* strip_ = nullptr;
  /// The frame's buffer for the arrays of every loop's strips.
  std::optional<std::int64_t> strip_slot_;
  /// By angle, those that the open blocks have computed.
  std::map<Value, Results> angles_;
  /// The keys of `angles_`, in the order that they were added.
  std::vector<Value> open_angles_;
};

}  // namespace jrjc::codegen
