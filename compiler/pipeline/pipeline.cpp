#include "compiler/pipeline/pipeline.h"

#include <algorithm>

#include "compiler/autodiff/differentiate.h"
#include "compiler/codegen/vector_plan.h"
#include "compiler/ir/verify.h"
#include "compiler/passes/dead_code.h"
#include "compiler/passes/dead_stores.h"
#include "compiler/passes/flatten.h"
#include "compiler/passes/fuse.h"
#include "compiler/passes/hoist.h"
#include "compiler/passes/known_globals.h"
#include "compiler/passes/lift.h"
#include "compiler/passes/log_terms.h"
#include "compiler/passes/needless_fills.h"
#include "compiler/passes/rejections.h"
#include "compiler/passes/simplify.h"
#include "compiler/passes/split_stages.h"
#include "compiler/passes/stages.h"
#include "compiler/passes/tabulate.h"
#include "compiler/passes/target_terms.h"
#include "compiler/rows/collapse.h"
#include "compiler/rows/segment.h"

namespace jrjc {
namespace {

using ir::Function;
using ir::Stage;

class Pipeline {
 public:
  Pipeline(StagedProgram& program, const PipelineOptions& options)
      : program_(program),
        module_(program.module),
        options_(options),
        setup_(program[Entry::Setup].value_or(0)),
        density_(program[Entry::Density].value_or(0)) {}

  void before_binding() {
    for (const Function& function : module_.functions) ir::verify(module_, function, "lowering");
    const std::size_t lowered_count = module_.functions.size();
    program_.explanation = add(module_.functions[density_], "explanation");
    passes::check_target_terms(module_, module_.functions[program_.explanation]);

    prepare_setup(module_.functions[setup_]);
    for (std::size_t index = 0; index < lowered_count; ++index) {
      if (index != setup_) tidy(module_.functions[index]);
    }
    if (options_.optimize) stage_density(module_.functions[density_]);

    UnitChoice units(module_, options_);
    for (const std::size_t index : program_.at_bind) units.place(index, 1);
    program_.binding_units = units.chosen();
  }

  void after_binding(ir::BoundData& data) {
    if (options_.optimize) specialize_density(module_.functions[density_], data);
    if (options_.gradient) program_[Entry::Gradient] = autodiff::add_gradient(module_, density_);
    if (!options_.value) program_[Entry::Density].reset();

    constexpr double constantly = 1e9;
    constexpr double each_draw = 4000;
    std::vector<std::pair<std::optional<std::size_t>, double>> runs = {
        {program_[Entry::Gradient], constantly},
        {program_[Entry::Density], constantly},
        {program_[Entry::Bounds], constantly},
        {program_[Entry::Draw], each_draw},
        {program_[Entry::Unconstrain], 1}};
    for (const std::size_t index : program_.at_select) runs.emplace_back(index, constantly);
    codegen::Unit all;
    for (const auto& [index, count] : runs) {
      if (index) all.entries.push_back(*index);
    }
    for (const std::size_t index : codegen::functions_of(module_, all)) finish(module_.functions[index]);

    UnitChoice units(module_, options_);
    for (const auto& [index, count] : runs) {
      if (index) units.place(*index, count);
    }
    program_.units = units.chosen();
  }

 private:
  /// Optimising a function takes some ten million cycles, which one that runs seldom or briefly would not
  /// repay.
  class UnitChoice {
   public:
    UnitChoice(const ir::Module& module, const PipelineOptions& options)
        : module_(module), options_(options) {}

    void place(std::size_t index, double runs) {
      constexpr double break_even = 1e7;
      double cost = 0;
      for (const std::size_t part : codegen::functions_of(module_, {{index}}))
        cost += codegen::plan_vectors(module_, module_.functions[part], {}).cost;
      units_[options_.optimize && cost * runs >= break_even ? 0 : 1].entries.push_back(index);
    }

    std::vector<codegen::Unit> chosen() {
      std::erase_if(units_, [](const codegen::Unit& unit) { return unit.entries.empty(); });
      return units_;
    }

   private:
    const ir::Module& module_;
    const PipelineOptions& options_;
    std::vector<codegen::Unit> units_ = {{.is_hot = true}, {.is_hot = false}};
  };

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

  void flatten(Function& function) {
    if (!passes::flatten_loops(function)) return;
    tidy(function);
    restructure_loops(function);
  }

  void finish(Function& function) {
    ir::verify(module_, function, "differentiating");
    if (!options_.optimize) return;
    passes::drop_partials(function);
    tidy(function);
    tidy(function);
    restructure_loops(function);
    flatten(function);
    apply(passes::remove_needless_fills, function, "removing fills");
    apply(passes::separate_log_terms, function, "separating logarithms");
    tidy(function);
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
    }
    (has_members() ? program_.at_select : program_.at_bind).push_back(setup_);
  }

  void split_stage(Function& density, Stage stage) {
    Function early = passes::split_off(module_, density, passes::find_stages(module_, density), stage);
    const bool is_data = stage == Stage::Data;
    if (is_data) finish(early);
    tidy(early);
    tidy(density);
    if (early.body.empty()) return;
    (is_data ? program_.at_bind : program_.at_select)
        .push_back(add(std::move(early), is_data ? "density.data" : "density.member"));
  }

  void stage_density(Function& density) {
    tidy(density);
    apply(passes::sink_target, density, "sinking the target");
    restructure_loops(density);
    apply(passes::drop_constant_partials, density, "dropping derivatives");
    apply(passes::sink_target, density, "sinking the target");
    tidy(density);
    apply(passes::reject_infinite_terms, density, "rejecting infinite terms");
    apply(passes::lift_early_values, density, "lifting");
    tidy(density);
    apply(passes::split_target, density, "splitting the target");
    split_stage(density, Stage::Data);
  }

  void specialize_density(Function& density, ir::BoundData& data) {
    const auto use_data = [&] {
      passes::note_bound_globals(module_, density, data);
      tidy(density);
    };
    use_data();
    if (has_members()) split_stage(density, Stage::Member);
    apply(passes::thin_rejections, density, "thinning rejections");
    restructure_loops(density);
    flatten(density);
    apply(passes::sink_target, density, "sinking the target");
    if (options_.collapse) {
      rows::collapse_rows(module_, density, data);
      ir::verify(module_, density, "collapsing");
      use_data();
    }
    rows::segment_rows(module_, density, data);
    ir::verify(module_, density, "segmenting");
    use_data();
    apply(passes::tabulate_gathers, density, "tabulating");
    restructure_loops(density);
    apply(passes::thin_rejections, density, "thinning rejections");
  }

  StagedProgram& program_;
  ir::Module& module_;
  const PipelineOptions& options_;
  std::size_t setup_, density_;
};

}  // namespace

StagedProgram stage_program(LoweredProgram lowered, const PipelineOptions& options) {
  StagedProgram program{std::move(lowered)};
  Pipeline(program, options).before_binding();
  return program;
}

void finish_program(StagedProgram& program, ir::BoundData& data, const PipelineOptions& options) {
  Pipeline(program, options).after_binding(data);
}

}  // namespace jrjc
