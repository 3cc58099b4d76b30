#include "compiler/ir/bound_data.h"

#include <algorithm>
#include <memory>

namespace jrjc::ir {

std::span<const std::int64_t> BoundData::elements(std::size_t global) const {
  if (global >= globals_.size() || globals_[global].elements == nullptr) return {};
  return {globals_[global].elements, static_cast<std::size_t>(globals_[global].length)};
}

std::size_t BoundData::add_table(Module& module, std::string name, std::span<const std::int64_t> bits) {
  constexpr std::size_t cache_line = 64;
  std::vector<std::int64_t>& memory = tables_.emplace_back(bits.size() + cache_line / sizeof(std::int64_t));
  void* start = memory.data();
  std::size_t room = memory.size() * sizeof(std::int64_t);
  auto* elements = static_cast<std::int64_t*>(std::align(cache_line, bits.size_bytes(), start, room));
  std::ranges::copy(bits, elements);

  const std::size_t global = module.add_global(std::move(name), Stage::Data);
  globals_.resize(module.globals.size());
  globals_[global] = {elements, std::ssize(bits)};
  return global;
}

}  // namespace jrjc::ir
