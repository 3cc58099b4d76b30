#include "compiler/jit/linker.h"

#include <llvm/ExecutionEngine/JITLink/EHFrameSupport.h>
#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/ExecutorProcessControl.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>

#include "compiler/jit/symbols.h"
#include "jrjc/error.h"

namespace jrjc::jit {
namespace {

namespace orc = llvm::orc;

void require(llvm::Error error) {
  if (error) throw RunError("the compiled code could not be loaded: " + llvm::toString(std::move(error)));
}

template <class T>
T require(llvm::Expected<T> expected) {
  require(expected.takeError());
  return std::move(*expected);
}

/// Generated code sees only what `find_symbol` offers, not the rest of the process.
class HostSymbols : public orc::DefinitionGenerator {
 public:
  llvm::Error tryToGenerate(orc::LookupState& /*state*/, orc::LookupKind /*kind*/, orc::JITDylib& library,
                            orc::JITDylibLookupFlags /*flags*/, const orc::SymbolLookupSet& wanted) override {
    orc::SymbolMap found;
    for (const auto& [name, flags] : wanted) {
      if (const void* address = find_symbol(*name))
        found[name] = {orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
    }
    return found.empty() ? llvm::Error::success() : library.define(orc::absoluteSymbols(std::move(found)));
  }
};

}  // namespace

struct LinkedCode::Session {
  orc::ExecutionSession session{require(
      orc::SelfExecutorProcessControl::Create(nullptr, std::make_unique<orc::InPlaceTaskDispatcher>()))};
  orc::ObjectLinkingLayer layer{session};
  orc::JITDylib& library = session.createBareJITDylib("model");
  /// The cause of a failed look-up, which ORC would otherwise print.
  std::string problems;

  ~Session() { llvm::consumeError(session.endSession()); }
};

LinkedCode::LinkedCode(const std::vector<std::string>& objects, bool is_unwindable)
    : session_(std::make_unique<Session>()) {
  if (is_unwindable) {
    session_->layer.addPlugin(std::make_unique<orc::EHFrameRegistrationPlugin>(
        session_->session, std::make_unique<llvm::jitlink::InProcessEHFrameRegistrar>()));
  }
  session_->session.setErrorReporter(
      [&problems = session_->problems](llvm::Error error) { problems += llvm::toString(std::move(error)); });
  session_->library.addGenerator(std::make_unique<HostSymbols>());
  for (const std::string& object : objects)
    require(session_->layer.add(session_->library, llvm::MemoryBuffer::getMemBufferCopy(object)));
}

LinkedCode::~LinkedCode() = default;

abi::Function LinkedCode::find(const std::string& name) const {
  auto symbol = session_->session.lookup({&session_->library}, name);
  if (!symbol)
    throw RunError("the compiled code could not be linked: " + llvm::toString(symbol.takeError()) + " " +
                   session_->problems);
  return symbol->getAddress().toPtr<abi::Function>();
}

}  // namespace jrjc::jit
