#include "compiler/codegen/generate.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include <algorithm>

#include "compiler/codegen/backend.h"
#include "compiler/codegen/emitter.h"
#include "compiler/codegen/settings.h"
#include "compiler/ir/effects.h"
#include "jrjc/error.h"

namespace jrjc::codegen {

std::vector<std::size_t> functions_of(const ir::Module& module, const Unit& unit) {
  std::vector<std::size_t> all = unit.entries;
  const auto add = [&](std::optional<std::size_t> index) {
    if (index && std::ranges::count(all, *index) == 0) all.push_back(*index);
  };
  for (std::size_t next = 0; next < all.size(); ++next) {
    const ir::Function& function = module.functions[all[next]];
    ir::walk(function, function.body, [&](ir::Value value) {
      const ir::Instruction& instruction = function[value];
      if (instruction.op == ir::Op::Call) add(ir::entry(instruction));
      if (instruction.op != ir::Op::NativeBlock && instruction.op != ir::Op::NativeAdjoint) return;
      add(module.natives[ir::entry(instruction)].callback);
      add(module.natives[ir::entry(instruction)].pullback);
      add(module.natives[ir::entry(instruction)].coupled);
    });
  }
  return all;
}

std::string generate(const ir::Module& module, const Unit& unit, Output output) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(output != Output::Llvm);
  llvm::Module code("jrjc", context);
  Backend backend(code, unit.is_hot);
  llvm::Type* pointer = llvm::PointerType::getUnqual(context);
  auto* type = llvm::FunctionType::get(llvm::Type::getInt1Ty(context), {pointer, pointer, pointer}, false);
  const auto declare = [&](std::size_t index) {
    return llvm::cast<llvm::Function>(
        code.getOrInsertFunction(module.functions[index].name, type).getCallee());
  };
  for (const std::size_t index : functions_of(module, unit)) {
    const ir::Function& function = module.functions[index];
    const bool is_entry = std::ranges::count(unit.entries, index) != 0;
    llvm::Function* definition = declare(index);
    if (!is_entry) definition->setLinkage(llvm::Function::InternalLinkage);
    definition->addRetAttr(llvm::Attribute::ZExt);
    Backend::prepare(*definition);
    const VectorPlan plan =
        unit.is_hot ? plan_vectors(module, function, Backend::vector_unit()) : VectorPlan();
    Emitter(module, function, *definition, plan, declare,
            is_entry ? stack_settings.entry_total : stack_settings.callee_total)
        .run(unit.is_hot);
  }
  std::string problem;
  llvm::raw_string_ostream stream(problem);
  if (llvm::verifyModule(code, &stream)) throw InternalError("LLVM refuses the generated code: " + problem);
  return backend.finish(output);
}

}  // namespace jrjc::codegen
