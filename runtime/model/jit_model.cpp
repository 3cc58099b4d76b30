#include "runtime/model/jit_model.h"

#include "compiler/jit/digest.h"
#include "compiler/jit/load.h"
#include "jrjc/error.h"
#include "runtime/model/compiled_evaluator.h"

namespace jrjc {

JitModel::JitModel(StagedProgram program, ModelOptions options, const DataSource& data, jit::Digest& digest,
                   std::string program_fingerprint)
    : program_(std::move(program)),
      options_(std::move(options)),
      code_(jit::load(program_.module, program_.units, options_.cache)),
      functions_(program_.module.functions.size()),
      binder_(program_.module, options_),
      program_fingerprint_(std::move(program_fingerprint)) {
  for (const codegen::Unit& unit : program_.units) {
    for (const std::size_t entry : unit.entries)
      functions_[entry] = code_->find(program_.module.functions[entry].name);
  }
  Random stream = setup_stream();
  binder_.inputs = &data;
  binder_.stream = &stream;
  binder_.digest = &digest;
  for (const std::size_t function : program_.at_bind) {
    Machine::Routine step = routine(function);
    if (!binder_.run(step, {})) throw InputError(binder_.failure("error"));
  }
  binder_.inputs = nullptr;
  binder_.stream = nullptr;
  binder_.digest = nullptr;
  // Transformed data that were drawn are data too.
  if (program_.draws_data) digest.add("seed " + std::to_string(options_.seed));
  data_fingerprint_ = digest.text();
}

std::unique_ptr<Evaluator> JitModel::make_evaluator() const {
  return make_compiled_evaluator(shared_from_this());
}

Machine::Routine JitModel::routine(std::optional<std::size_t> function) const {
  return {.code = function ? functions_[*function] : nullptr};
}

Machine::Routine JitModel::explanation() const {
  std::call_once(explanation_compiled_, [&] {
    explanation_code_ =
        jit::load(program_.module, {{.entries = {program_.explanation}, .is_hot = false}}, options_.cache);
  });
  return {.code = explanation_code_->find(program_.module.functions[program_.explanation].name)};
}

// No chain has this number.
Random JitModel::setup_stream() const { return {options_.seed, ~std::uint64_t{0}}; }

}  // namespace jrjc
