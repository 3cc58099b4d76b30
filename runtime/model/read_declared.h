#pragma once

#include "compiler/ir/ir.h"
#include "compiler/syntax/diagnostics.h"
#include "jrjc/error.h"
#include "runtime/data/data_source.h"

namespace jrjc {

/// Reads a variable. If that fails, the message also shows its declaration.
template <class Element>
void read_declared(const DataSource& source, const ir::Input& input, std::span<const std::int64_t> shape,
                   std::span<Element> values) {
  try {
    source.read(input.name, shape, values);
  } catch (const InputError& error) {
    throw InputError(std::string(error.what()) + "\n" +
                     located_message(input.location, "note", input.name + " is declared here"));
  }
}

}  // namespace jrjc
