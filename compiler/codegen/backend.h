#pragma once

#include <memory>
#include <string>

#include "compiler/codegen/generate.h"
#include "compiler/codegen/vector_plan.h"

namespace llvm {
class Function;
class Module;
class raw_pwrite_stream;
class TargetMachine;
}  // namespace llvm

namespace jrjc::codegen {

/// LLVM's optimiser and code generator for the host CPU, for one module.
class Backend {
 public:
  Backend(llvm::Module& module, bool optimizes);
  ~Backend();

  static VectorUnit vector_unit();

  static void prepare(llvm::Function& function);
  std::string finish(Output output);

 private:
  void optimize();
  void emit_machine_code(llvm::raw_pwrite_stream& stream, Output output);

  llvm::Module& module_;
  bool optimizes_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace jrjc::codegen
