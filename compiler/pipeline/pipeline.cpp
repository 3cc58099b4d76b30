#include "compiler/pipeline/pipeline.h"

#include <algorithm>

#include "compiler/autodiff/differentiate.h"
#include "compiler/codegen/vector_plan.h"
#include "compiler/ir/verify.h"
#include "compiler/passes/constant_globals.h"
#include "compiler/passes/dead_code.h"
#include "compiler/passes/dead_stores.h"
#include "compiler/passes/fuse.h"
#include "compiler/passes/hoist.h"
#include "compiler/passes/simplify.h"
#include "compiler/passes/split_stages.h"
#include "compiler/passes/stages.h"
#include "compiler/passes/target_terms.h"

namespace jrjc {
namespace {

using ir::Function;
using ir::Stage;

class Pipeline {
 public:
  Pipeline(StagedProgram& program, const PipelineOptions& options)
      : program_(program), module_(program.module), options_(options) {}

  void run() {
    const std::size_t lowered_count = module_.functions.size();
    const std::size_t setup = program_[Entry::Setup].value_or(0);
    const std::size_t density = program_[Entry::Density].value_or(0);
    for (const Function& function : module_.functions) ir::verify(module_, function, "lowering");
    program_.explanation = add(module_.functions[density], "explanation");
    passes::check_target_terms(module_, module_.functions[program_.explanation]);

    prepare_setup(module_.functions[setup]);
    for (std::size_t index = 0; index < lowered_count; ++index) {
      if (index != setup && index != density) tidy(module_.functions[index]);
    }
    if (options_.optimize) optimize_density(module_.functions[density]);

    const std::size_t first_derivative = module_.functions.size();
    if (options_.gradient) program_[Entry::Gradient] = autodiff::add_gradient(module_, density);
    if (!options_.value) program_[Entry::Density].reset();
    for (std::size_t index = 0; index < module_.functions.size(); ++index) {
      const bool is_lowered = index < lowered_count && index != setup && (index != density || options_.value);
      if (is_lowered || index >= first_derivative) finish(module_.functions[index]);
    }
    choose_units();
  }

 private:
  template <class Pass>
  void apply(const Pass& pass, Function& function, std::string_view name) {
    pass(module_, function);
    ir::verify(module_, function, name);
  }

  void tidy(Function& function) {
    if (!options_.optimize) return;
    apply(passes::simplify, function, "simplifying");
    apply(passes::remove_dead_code, function, "removing dead code");
    apply(passes::remove_dead_stores, function, "removing dead stores");
    apply(passes::remove_dead_code, function, "removing dead code");
  }

  void restructure_loops(Function& function) {
    apply(passes::fuse_loops, function, "fusing");
    tidy(function);
    apply(passes::hoist_invariants, function, "hoisting");
    tidy(function);
  }

  void finish(Function& function) {
    ir::verify(module_, function, "differentiating");
    if (!options_.optimize) return;
    passes::drop_partials(function);
    tidy(function);
    tidy(function);
    restructure_loops(function);
  }

  std::size_t add(Function function, const std::string& name) {
    function.name = name;
    module_.functions.push_back(std::move(function));
    return module_.functions.size() - 1;
  }

  [[nodiscard]] bool has_members() const {
    return std::ranges::any_of(module_.inputs,
                               [](const ir::Input& input) { return input.stage == Stage::Member; });
  }

  void prepare_setup(Function& setup) {
    passes::drop_partials(setup);
    tidy(setup);
    tidy(setup);
    passes::note_constant_globals(module_, setup);
    if (has_members()) {
      // The stream starts afresh for each member, which then sees what it would see if it ran alone.
      const auto stages = passes::find_stages(module_, setup, Stage::Data, Stage::Member);
      program_.at_bind.push_back(add(passes::split_off(module_, setup, stages, Stage::Data), "setup.data"));
      tidy(module_.functions.back());
      finish(setup);
    }
    (has_members() ? program_.at_select : program_.at_bind).push_back(program_[Entry::Setup].value_or(0));
  }

  void split_stage(Function& density, Stage stage) {
    Function early = passes::split_off(module_, density, passes::find_stages(module_, density), stage);
    finish(early);
    tidy(density);
    if (early.body.empty()) return;
    const bool is_data = stage == Stage::Data;
    (is_data ? program_.at_bind : program_.at_select)
        .push_back(add(std::move(early), is_data ? "density.data" : "density.member"));
  }

  void optimize_density(Function& density) {
    tidy(density);
    tidy(density);
    apply(passes::sink_target, density, "sinking the target");
    restructure_loops(density);
    apply(passes::drop_constant_partials, density, "dropping derivatives");
    apply(passes::sink_target, density, "sinking the target");
    tidy(density);
    apply(passes::split_target, density, "splitting the target");
    split_stage(density, Stage::Data);
    if (has_members()) split_stage(density, Stage::Member);
    restructure_loops(density);
  }

  /// Optimising a function takes some ten million cycles, which one that runs seldom or briefly would not
  /// repay.
  void choose_units() {
    codegen::Unit hot;
    codegen::Unit cold{.is_hot = false};
    const auto place = [&](std::optional<std::size_t> index, double runs) {
      constexpr double break_even = 1e7;
      if (!index) return;
      double cost = 0;
      for (const std::size_t part : codegen::functions_of(module_, {{*index}}))
        cost += codegen::plan_vectors(module_, module_.functions[part], 1).cost;
      (options_.optimize && cost * runs >= break_even ? hot : cold).entries.push_back(*index);
    };
    constexpr double constantly = 1e9;
    constexpr double each_draw = 4000;
    place(program_[Entry::Gradient], constantly);
    place(program_[Entry::Density], constantly);
    place(program_[Entry::Bounds], constantly);
    place(program_[Entry::Draw], each_draw);
    place(program_[Entry::Unconstrain], 1);
    for (const std::size_t index : program_.at_select) place(index, constantly);
    for (const std::size_t index : program_.at_bind) place(index, 1);
    for (codegen::Unit* unit : {&hot, &cold}) {
      if (!unit->entries.empty()) program_.units.push_back(std::move(*unit));
    }
  }

  StagedProgram& program_;
  ir::Module& module_;
  const PipelineOptions& options_;
};

}  // namespace

StagedProgram run_pipeline(LoweredProgram lowered, const PipelineOptions& options) {
  StagedProgram program{std::move(lowered)};
  Pipeline(program, options).run();
  return program;
}

}  // namespace jrjc
