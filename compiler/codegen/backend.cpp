#include "compiler/codegen/backend.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Scalar.h>

#include <set>

#include "jrjc/error.h"
#include "support/cpu.h"

namespace jrjc::codegen {
namespace {

struct HostCpu {
  std::string triple = llvm::sys::getProcessTriple();
  std::string name = llvm::sys::getHostCPUName().str();
  std::string features;
};

const HostCpu& host_cpu() {
  static const HostCpu host = [] {
    HostCpu cpu;
    const llvm::StringMap<bool> found = llvm::sys::getHostCPUFeatures();
    std::set<std::string> sorted;
    for (const auto& feature : found) sorted.insert((feature.second ? "+" : "-") + feature.first().str());
    for (const std::string& feature : sorted) cpu.features += (cpu.features.empty() ? "" : ",") + feature;
    return cpu;
  }();
  return host;
}

const llvm::Target& host_target() {
  static const llvm::Target* const target = [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    std::string problem;
    const llvm::Target* found = llvm::TargetRegistry::lookupTarget(host_cpu().triple, problem);
    if (found == nullptr) throw RunError("LLVM cannot make code for this machine: " + problem);
    return found;
  }();
  return *target;
}

}  // namespace

std::string describe_target() {
  return host_cpu().triple + " " + host_cpu().name + " " + host_cpu().features + " LLVM " LLVM_VERSION_STRING;
}

Backend::Backend(llvm::Module& module, bool optimizes) : module_(module), optimizes_(optimizes) {
  const HostCpu& cpu = host_cpu();
  machine_.reset(host_target().createTargetMachine(
      cpu.triple, cpu.name, cpu.features, {}, llvm::Reloc::PIC_, llvm::CodeModel::Small,
      optimizes ? llvm::CodeGenOptLevel::Less : llvm::CodeGenOptLevel::None));
  module.setTargetTriple(cpu.triple);
  module.setDataLayout(machine_->createDataLayout());
}

Backend::~Backend() = default;

VectorUnit Backend::vector_unit() {
  switch (vector_level()) {
    case VectorLevel::Avx512: return {.width = 8, .has_free_masks = true, .has_fma = true};
    case VectorLevel::Avx2: return {.width = 4, .has_fma = true};
    default: return {.width = 2, .has_fma = host_cpu().triple.starts_with("aarch64")};
  }
}

void Backend::prepare(llvm::Function& function) {
  function.setDoesNotThrow();
  // A thread that ends inside a callback is still unwound.
  function.setUWTableKind(llvm::UWTableKind::Sync);
  // Without these, x86 splits vectors of eight doubles in two.
  function.addFnAttr("prefer-vector-width", "512");
  function.addFnAttr("min-legal-vector-width", "512");
}

/// The IR's own passes have done the rest, and LLVM's usual pipeline would only cost time.
void Backend::optimize() {
  llvm::legacy::PassManager passes;
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine_->getTargetIRAnalysis()));
  passes.add(llvm::createSROAPass());
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createCFGSimplificationPass());
  passes.run(module_);
}

std::string Backend::finish(Output output) {
  if (optimizes_) optimize();
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  if (output == Output::Llvm) {
    module_.print(stream, nullptr);
  } else {
    llvm::legacy::PassManager passes;
    const auto type =
        output == Output::Object ? llvm::CodeGenFileType::ObjectFile : llvm::CodeGenFileType::AssemblyFile;
    if (machine_->addPassesToEmitFile(passes, stream, nullptr, type))
      throw InternalError("LLVM cannot write code for this machine");
    passes.run(module_);
  }
  return std::string(bytes);
}

}  // namespace jrjc::codegen
