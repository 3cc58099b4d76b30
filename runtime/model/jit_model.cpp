#include "runtime/model/jit_model.h"

#include "compiler/jit/load.h"
#include "jrjc/error.h"
#include "runtime/model/compiled_evaluator.h"
#include "support/digest.h"
#include "support/threads.h"

namespace jrjc {

namespace {

PipelineOptions pipeline_options(const ModelOptions& options) {
  return {options.value, options.gradient, options.optimize, options.collapse};
}

}  // namespace

JitModel::JitModel(LoweredProgram program, ModelOptions options, const DataSource& data, Digest& digest,
                   std::string program_fingerprint)
    : options_(std::move(options)),
      program_(stage_program(std::move(program), pipeline_options(options_))),
      binder_(program_.module, options_),
      program_fingerprint_(std::move(program_fingerprint)) {
  load(program_.binding_units);
  bind(data, digest);
  finish();
  load(program_.units);
}

void JitModel::load(const std::vector<codegen::Unit>& units) {
  code_ = jit::load(program_.module, units, options_.cache);
  functions_.assign(program_.module.functions.size(), nullptr);
  for (const codegen::Unit& unit : units) {
    for (const std::size_t entry : unit.entries)
      functions_[entry] = code_->find(program_.module.functions[entry].name);
  }
}

void JitModel::finish() {
  std::vector<ir::BoundData::Contents> contents;
  for (const abi::Buffer& global : binder_.globals())
    contents.push_back({static_cast<const std::int64_t*>(global.data), global.length});
  bound_ = ir::BoundData(std::move(contents));
  finish_program(program_, bound_, pipeline_options(options_));
  // Evaluators only read these, and have no room in them.
  for (const ir::BoundData::Contents& global : bound_.globals())
    globals_.push_back({const_cast<std::int64_t*>(global.elements), global.length});
}

void JitModel::bind(const DataSource& data, Digest& digest) {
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

Machine::Routine JitModel::compile_once(LazyCode& lazy, const Derivation& derive) const {
  std::call_once(lazy.compiled, [&] {
    lazy.function = on_ample_stack([&]() -> abi::Function {
      ir::Module module = program_.module;
      const auto unit = derive(module);
      if (!unit) return nullptr;
      lazy.code = jit::load(module, {*unit}, options_.cache);
      return lazy.code->find(module.functions[unit->entries.front()].name);
    });
  });
  return {.code = lazy.function};
}

Machine::Routine JitModel::second_order(SecondOrder which) const {
  if (!program_.differentiable_gradient) return {};
  return compile_once(second_order_.at(static_cast<std::size_t>(which)), [&](ir::Module& module) {
    return make_second_order(module, *program_.differentiable_gradient, which, pipeline_options(options_));
  });
}

Machine::Routine JitModel::batch(Entry entry, double expected_points) const {
  const std::optional<std::size_t> function = program_.entries.at(static_cast<std::size_t>(entry));
  if (!function || !options_.optimize) return {};
  BatchCode& lazy = batches_.at(entry == Entry::Gradient ? 1 : 0);
  std::call_once(lazy.weighed, [&] {
    lazy.fewest_points = on_ample_stack([&] { return fewest_batched_points(program_.module, *function); });
  });
  if (expected_points < lazy.fewest_points) return {};
  return compile_once(lazy, [&](ir::Module& module) { return make_batch(module, *function); });
}

// No chain has this number.
Random JitModel::setup_stream() const { return {options_.seed, ~std::uint64_t{0}}; }

}  // namespace jrjc
