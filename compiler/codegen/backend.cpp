#include "compiler/codegen/backend.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Scalar.h>

#include <array>
#include <mutex>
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

/// Making a target machine takes milliseconds, so those that are free are kept: by whether they optimise.
struct FreeMachines {
  std::mutex mutex;
  std::array<std::vector<std::unique_ptr<llvm::TargetMachine>>, 2> lists;
};

FreeMachines& free_machines() {
  // Never destroyed, since a host's thread may be compiling while its process exits.
  static auto* const machines = new FreeMachines;
  return *machines;
}

std::unique_ptr<llvm::TargetMachine> take_machine(bool optimizes) {
  {
    const std::lock_guard lock(free_machines().mutex);
    if (auto& list = free_machines().lists.at(optimizes ? 1 : 0); !list.empty()) {
      std::unique_ptr<llvm::TargetMachine> machine = std::move(list.back());
      list.pop_back();
      return machine;
    }
  }
  const HostCpu& cpu = host_cpu();
  llvm::TargetOptions options;
  // JITLink 19 relaxes a call through the offset table wrongly if the callee is in the lowest 4 GiB.
  options.MCOptions.X86RelaxRelocations = false;
  return std::unique_ptr<llvm::TargetMachine>(host_target().createTargetMachine(
      cpu.triple, cpu.name, cpu.features, options, llvm::Reloc::PIC_, llvm::CodeModel::Small,
      optimizes ? llvm::CodeGenOptLevel::Less : llvm::CodeGenOptLevel::None));
}

}  // namespace

std::string describe_target() {
  return host_cpu().triple + " " + host_cpu().name + " " + host_cpu().features + " LLVM " LLVM_VERSION_STRING;
}

Backend::Backend(llvm::Module& module, bool optimizes)
    : module_(module), optimizes_(optimizes), machine_(take_machine(optimizes)) {
  module.setTargetTriple(host_cpu().triple);
  module.setDataLayout(machine_->createDataLayout());
}

Backend::~Backend() = default;

VectorUnit Backend::vector_unit() {
  switch (vector_level()) {
    case VectorLevel::Avx512: return {.width = 8, .has_free_masks = true};
    case VectorLevel::Avx2: return {.width = 4};
    default: return {.width = 2};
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

/// LLVM's `addPassesToEmitFile`, without the scheduler. That would put the registers of a wide vector one
/// after another, where the CPU needs them in step to overlap their operations.
void Backend::emit_machine_code(llvm::raw_pwrite_stream& stream, Output output) {
  auto& machine = static_cast<llvm::LLVMTargetMachine&>(*machine_);
  llvm::legacy::PassManager passes;
  // The manager owns its passes.
  auto* information = new llvm::MachineModuleInfoWrapperPass(&machine);
  llvm::TargetPassConfig* config = machine.createPassConfig(passes);
  config->setDisableVerify(true);
  config->disablePass(&llvm::MachineSchedulerID);
  passes.add(config);
  passes.add(information);
  const bool has_failed = config->addISelPasses();
  config->addMachinePasses();
  config->setInitialized();
  const auto type =
      output == Output::Object ? llvm::CodeGenFileType::ObjectFile : llvm::CodeGenFileType::AssemblyFile;
  if (has_failed || machine.addAsmPrinter(passes, stream, nullptr, type, information->getMMI().getContext()))
    throw InternalError("LLVM cannot write code for this machine");
  passes.add(llvm::createFreeMachineFunctionPass());
  passes.run(module_);
}

std::string Backend::finish(Output output) {
  if (optimizes_) optimize();
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  if (output == Output::Llvm) {
    module_.print(stream, nullptr);
  } else {
    emit_machine_code(stream, output);
  }
  const std::lock_guard lock(free_machines().mutex);
  free_machines().lists.at(optimizes_ ? 1 : 0).push_back(std::move(machine_));
  return std::string(bytes);
}

}  // namespace jrjc::codegen
