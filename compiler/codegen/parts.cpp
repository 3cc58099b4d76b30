// LLVM's scheduler and register allocator take time that grows with the square of a function's length. So a
// long block is cut into parts, each a function of its own. The emitter uses values across them as if they
// were one function, and `join_parts` then passes each such value through memory that they share.

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/codegen/emitter.h"
#include "compiler/codegen/settings.h"

namespace jrjc::codegen {
namespace {

/// Null for a constant or a label.
const llvm::Function* owner_of(const llvm::Value* value) {
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(value)) return argument->getParent();
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  return instruction != nullptr ? instruction->getFunction() : nullptr;
}

/// Where the value that `use` reads must be at hand.
llvm::Instruction* place_of(const llvm::Use& use) {
  auto* user = llvm::cast<llvm::Instruction>(use.getUser());
  auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
  return phi != nullptr ? phi->getIncomingBlock(use)->getTerminator() : user;
}

/// The first place at which a value that is no array on the stack is defined.
llvm::Instruction* place_after(llvm::Value* value) {
  if (auto* argument = llvm::dyn_cast<llvm::Argument>(value))
    return &*argument->getParent()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  auto* instruction = llvm::cast<llvm::Instruction>(value);
  return llvm::isa<llvm::PHINode>(instruction) ? instruction->getParent()->getFirstNonPHI()
                                               : instruction->getNextNode();
}

}  // namespace

std::size_t Emitter::measure(const ir::Block& block, std::size_t copies) {
  std::size_t total = 0;
  for (const Value value : block) {
    const ir::Instruction& instruction = function_[value];
    std::size_t size = copies;
    const auto planned = plan_.loops.find(value);
    const std::size_t inner_copies =
        planned == plan_.loops.end() ? copies : 1 + planned->second.width / plan_.register_width;
    for (const ir::Block& inner : instruction.blocks) size += measure(inner, inner_copies);
    total += sizes_[value] = size;
  }
  return total;
}

bool Emitter::emit_in_parts(const ir::Block& block) {
  std::size_t total = 0;
  for (const Value value : block) total += sizes_[value];
  if (total <= part_settings.longest_whole) return false;
  // A loop's body is better kept whole, since its sums then stay in registers.
  if (&block != &function_.body && total <= part_settings.longest_inner) return false;
  for (auto first = block.begin(); first != block.end();) {
    auto end = first + 1;
    for (std::size_t size = sizes_[*first]; end != block.end() && size + sizes_[*end] <= part_settings.part;
         ++end)
      size += sizes_[*end];
    emit_part({first, end});
    first = end;
  }
  return true;
}

void Emitter::emit_part(std::span<const Value> instructions) {
  if (shared_ == nullptr) shared_ = llvm::cast<llvm::AllocaInst>(stack_memory(b_.getInt8Ty()));
  llvm::Function* part = llvm::Function::Create(
      llvm::FunctionType::get(b_.getInt1Ty(), {b_.getPtrTy()}, false), llvm::Function::InternalLinkage,
      output_.getName() + ".part", output_.getParent());
  part->setAttributes(output_.getAttributes());
  part->addParamAttr(0, llvm::Attribute::NoAlias);
  parts_.push_back(part);
  fail_unless(b_.CreateCall(part, {shared_memory(current_)}));

  const llvm::IRBuilder<>::InsertPointGuard resume(b_);
  const auto outer = std::tuple(current_, failure_, target_);
  current_ = part;
  llvm::BasicBlock* entry = new_block("entry");
  failure_ = new_block("failure");
  b_.SetInsertPoint(failure_);
  b_.CreateRet(b_.getFalse());
  b_.SetInsertPoint(entry);
  target_ = stack_memory(b_.getDoubleTy());
  b_.CreateStore(llvm::ConstantFP::get(b_.getDoubleTy(), -0.0), target_);
  emit_each(instructions);
  add_in_place(std::get<2>(outer), b_.CreateLoad(b_.getDoubleTy(), target_));
  b_.CreateRet(b_.getTrue());
  std::tie(current_, failure_, target_) = outer;
}

llvm::Value* Emitter::shared_memory(llvm::Function* function) const {
  return function == &output_ ? static_cast<llvm::Value*>(shared_) : function->getArg(0);
}

void Emitter::join_parts() {
  if (parts_.empty()) return;
  parts_.insert(parts_.begin(), &output_);
  std::map<const llvm::Function*, std::size_t> order;
  for (const llvm::Function* function : parts_) order.emplace(function, order.size());
  llvm::MapVector<llvm::Value*, std::vector<llvm::Use*>> foreign_uses;
  for (llvm::Function* function : parts_) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      for (llvm::Use& use : instruction.operands()) {
        const llvm::Function* owner = owner_of(use.get());
        if (owner != nullptr && owner != function) foreign_uses[use.get()].push_back(&use);
      }
    }
  }

  const llvm::DataLayout& layout = output_.getParent()->getDataLayout();
  std::uint64_t bytes = 0;
  llvm::Align alignment;
  for (auto& [value, uses] : foreign_uses) {
    // An array moves there. Any other value is copied there each time that it is computed.
    auto* array = llvm::dyn_cast<llvm::AllocaInst>(value);
    llvm::Type* type = array != nullptr ? array->getAllocatedType() : value->getType();
    alignment = std::max(alignment, layout.getPrefTypeAlign(type));
    const std::uint64_t offset = llvm::alignTo(bytes, layout.getPrefTypeAlign(type));
    bytes = offset + layout.getTypeAllocSize(type);
    const auto address_at = [&](llvm::Instruction* place) {
      b_.SetInsertPoint(place);
      return field(shared_memory(place->getFunction()), offset);
    };
    if (array != nullptr) {
      while (!array->use_empty()) array->use_begin()->set(address_at(place_of(*array->use_begin())));
      array->eraseFromParent();
      continue;
    }
    b_.CreateStore(value, address_at(place_after(value)));
    // A pointer from before the part is read once, so that LLVM can tell its elements apart.
    std::map<llvm::Function*, llvm::Value*> pointers;
    for (llvm::Use* use : uses) {
      llvm::Function* user = place_of(*use)->getFunction();
      if (!type->isPointerTy() || order.at(owner_of(value)) > order.at(user)) {
        use->set(b_.CreateLoad(type, address_at(place_of(*use))));
        continue;
      }
      llvm::Value*& pointer = pointers[user];
      if (pointer == nullptr) pointer = b_.CreateLoad(type, address_at(place_after(user->getArg(0))));
      use->set(pointer);
    }
  }
  shared_->setAllocatedType(llvm::ArrayType::get(b_.getInt8Ty(), bytes));
  shared_->setAlignment(alignment);
}

}  // namespace jrjc::codegen
