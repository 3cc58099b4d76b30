#include "compiler/jit/load.h"

#include <algorithm>
#include <future>

#include "compiler/ir/print.h"
#include "compiler/jit/code_cache.h"
#include "stdlib/native/host.h"
#include "support/digest.h"
#include "support/host_boundary.h"

namespace jrjc::jit {
namespace {

std::string key_of(const ir::Module& module, const codegen::Unit& unit) {
  Digest digest;
  digest.add(
#include "generator_digest.inc"
  );
  digest.add(codegen::describe_target())
      .add(unit.is_hot ? " hot " : " cold ")
      .add(std::to_string(unit.entries.size()));
  for (const std::size_t index : codegen::functions_of(module, unit))
    digest.add(ir::to_string(module, module.functions[index]));
  return digest.text();
}

std::string object_of(const ir::Module& module, const codegen::Unit& unit,
                      const std::optional<CodeCache>& cache) {
  if (!cache) return codegen::generate(module, unit, codegen::Output::Object);
  const std::string key = key_of(module, unit);
  if (auto found = cache->find(key)) return *std::move(found);
  std::string object = codegen::generate(module, unit, codegen::Output::Object);
  cache->keep(key, object);
  return object;
}

/// Whether the module prints, or calls a function of the host.
bool has_callbacks(const ir::Module& module) {
  const auto is_line = [](const ir::Message& message) { return message.role == ir::Message::Role::Line; };
  const auto is_host = [](const ir::Native& function) {
    return native::find_block_function(function.name) == &native::host_value;
  };
  return std::ranges::any_of(module.messages, is_line) || std::ranges::any_of(module.natives, is_host);
}

}  // namespace

std::unique_ptr<LinkedCode> load(const ir::Module& module, const std::vector<codegen::Unit>& units,
                                 bool uses_cache) {
  const LibraryScope scope;
  const std::optional<CodeCache> cache = uses_cache ? CodeCache::of_user() : std::nullopt;
  std::vector<std::future<std::string>> pending;
  pending.reserve(units.size());
  for (const codegen::Unit& unit : units) {
    pending.push_back(std::async(pending.empty() ? std::launch::deferred : std::launch::async,
                                 [&] { return object_of(module, unit, cache); }));
  }
  std::vector<std::string> objects;
  objects.reserve(units.size());
  for (auto& object : pending) objects.push_back(object.get());
  return std::make_unique<LinkedCode>(objects, has_callbacks(module));
}

}  // namespace jrjc::jit
