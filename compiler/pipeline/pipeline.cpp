#include "compiler/pipeline/pipeline.h"

#include <algorithm>

#include "compiler/autodiff/differentiate.h"
#include "compiler/autodiff/second_order.h"
#include "compiler/autodiff/sensitivities.h"
#include "compiler/codegen/backend.h"
#include "compiler/codegen/settings.h"
#include "compiler/codegen/vector_plan.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/effects.h"
#include "compiler/passes/batch.h"
#include "compiler/passes/split_stages.h"
#include "compiler/passes/stages.h"
#include "compiler/pipeline/pass_table.h"
#include "compiler/pipeline/runner.h"
#include "stdlib/native/solvers.h"

namespace jrjc {
namespace {

using ir::Function;
using ir::Stage;

/// An entry, and how many times it is likely to run.
using Use = std::pair<std::size_t, double>;

/// Those that repay being optimised, and the others. Units are compiled at the same time, so the first that
/// is optimised, which is the gradient if there is one, has a unit of its own.
std::vector<codegen::Unit> choose_units(const ir::Module& module, const std::vector<Use>& uses,
                                        bool optimizes) {
  std::vector<codegen::Unit> units = {{.is_hot = true}, {.is_hot = true}, {.is_hot = false}};
  for (const auto& [index, runs] : uses) {
    double cost = 0;
    for (const std::size_t part : codegen::functions_of(module, {{index}}))
      cost += codegen::plan_vectors(module, module.functions[part], {}).cost;
    const bool is_hot = optimizes && cost * runs >= codegen::costs.optimization;
    units[!is_hot ? 2 : units[0].entries.empty() ? 0 : 1].entries.push_back(index);
  }
  std::erase_if(units, [](const codegen::Unit& unit) { return unit.entries.empty(); });
  return units;
}

pipeline::RunnerOptions runner_options(const PipelineOptions& options) {
  pipeline::RunnerOptions result = pipeline::options_from_environment();
  result.optimizes = options.optimize;
  if (!options.collapse) result.skipped.insert({"collapse", "split-terms"});
  return result;
}

class Pipeline {
 public:
  Pipeline(StagedProgram& program, const PipelineOptions& options, ir::BoundData* data = nullptr)
      : program_(program),
        module_(program.module),
        options_(options),
        data_(data),
        runner_(runner_options(options)),
        setup_(program[Entry::Setup].value_or(0)),
        density_(program[Entry::Density].value_or(0)) {}

  void before_binding() {
    const std::size_t lowered_count = module_.functions.size();
    runner_.run(pipeline::lower_step, module_, [&] { return functions_from(0); });
    for (std::size_t index = 0; index < lowered_count; ++index) run(passes_.prepare, index);
    program_.explanation = add(module_.functions[density_], "explanation");
    run(passes_.explain, program_.explanation);

    run(passes_.setup, setup_);
    schedule_setup();
    for (std::size_t index = 0; index < lowered_count; ++index) {
      if (index != setup_) run(passes_.clean_up, index);
    }
    add_jacobians();
    run(passes_.stage, density_);
    split_stage(density_, Stage::Data);

    std::vector<Use> uses;
    for (const std::size_t index : program_.at_bind) uses.emplace_back(index, 1);
    program_.binding_units = choose_units(module_, uses, options_.optimize);
    runner_.report("Before binding");
  }

  void after_binding() {
    run(passes_.use_data, density_);
    if (has_members()) split_stage(density_, Stage::Member);
    run(passes_.specialize, density_);
    if (options_.gradient) {
      const std::size_t gradient = differentiate(density_);
      program_[Entry::Gradient] = gradient;
      program_.differentiable_gradient = add(module_.functions[gradient], "density.second_order");
      clear_first(module_.functions[gradient]);
    }
    if (!options_.value) program_[Entry::Density].reset();

    const std::vector<Use> uses = later_uses();
    codegen::Unit all;
    for (const auto& [index, runs] : uses) all.entries.push_back(index);
    for (const std::size_t index : codegen::functions_of(module_, all)) run(passes_.finish, index);
    for (const Entry entry : {Entry::Gradient, Entry::Density}) {
      const auto index = program_[entry];
      if (!index) continue;
      run(passes_.arrange, *index);
      run(passes_.share, *index);
    }
    program_.units = choose_units(module_, uses, options_.optimize);
    runner_.report("After binding");
  }

 private:
  void run(const pipeline::Pass& pass, Function& function) { runner_.run(pass, {module_, function, data_}); }
  void run(const pipeline::Pass& pass, std::size_t index) { run(pass, module_.functions[index]); }

  std::size_t add(Function function, const std::string& name) {
    function.name = name;
    module_.functions.push_back(std::move(function));
    return module_.functions.size() - 1;
  }

  [[nodiscard]] std::vector<const Function*> functions_from(std::size_t first) const {
    std::vector<const Function*> functions;
    for (; first < module_.functions.size(); ++first) functions.push_back(&module_.functions[first]);
    return functions;
  }

  [[nodiscard]] bool has_members() const {
    return std::ranges::any_of(module_.inputs,
                               [](const ir::Input& input) { return input.stage == Stage::Member; });
  }

  /// Takes out of `late` what can be done at `stage`. `effects` and `draws` are as in `find_stages`.
  Function split(Function& late, Stage stage, Stage effects = Stage::Parameter,
                 Stage draws = Stage::Parameter) {
    Function early;
    runner_.run(pipeline::split_step, module_, [&] {
      early = passes::split_off(module_, late, passes::find_stages(module_, late, effects, draws), stage);
      early.name = late.name + (stage == Stage::Data ? ".data" : ".member");
      return std::vector<const Function*>{&early, &late};
    });
    return early;
  }

  void schedule(Function early, Stage stage) {
    (stage == Stage::Data ? program_.at_bind : program_.at_select).push_back(module_.functions.size());
    module_.functions.push_back(std::move(early));
  }

  void schedule_setup() {
    if (has_members()) {
      // The stream starts afresh for each member, which then sees what it would see if it ran alone.
      Function early = split(module_.functions[setup_], Stage::Data, Stage::Data, Stage::Member);
      run(passes_.clean_up, early);
      schedule(std::move(early), Stage::Data);
    }
    (has_members() ? program_.at_select : program_.at_bind).push_back(setup_);
  }

  void split_stage(std::size_t index, Stage stage) {
    if (!options_.optimize) return;
    Function early = split(module_.functions[index], stage);
    if (stage == Stage::Data) run(passes_.finish, early);
    run(passes_.clean_up, early);
    run(passes_.clean_up, index);
    if (!early.body.empty()) schedule(std::move(early), stage);
  }

  /// For the solvers that use their system's Jacobian whether or not a gradient is taken.
  void add_jacobians() {
    for (std::size_t entry = 0; entry < module_.natives.size(); ++entry) {
      const ir::Native solver = module_.natives[entry];
      if (!solver.callback || solver.pullback || !native::always_needs_pullback(solver.name)) continue;
      runner_.run(pipeline::differentiate_step, module_, [&] {
        const std::size_t first_new = module_.functions.size();
        const std::size_t pullback = autodiff::add_pullback(module_, *solver.callback);
        module_.natives[entry].pullback = pullback;
        if (solver.name == "laplace_by_differences" && add_hessian_product(module_.functions[pullback]))
          module_.natives[entry].name = "laplace";
        return functions_from(first_new);
      });
    }
  }

  /// Makes a callback's pullback take a direction in its state in place of its arguments, which it must not
  /// read, and add the Hessian times that to their adjoints. Returns false, and changes nothing, if it
  /// cannot.
  bool add_hessian_product(Function& pullback) {
    enum : std::uint8_t { StateAdjoints = 1, ArgumentAdjoints = 2, State = 5, Arguments = 6 };
    run(passes_.clean_up, pullback);
    Function second = pullback;
    std::vector<ir::Value> parameters = pullback.parameters;
    second.parameters = {parameters[StateAdjoints], parameters[State]};
    if (!autodiff::make_hessian_product(module_, second)) return false;
    parameters[ArgumentAdjoints] = second.parameters.front();
    parameters[Arguments] = second.parameters.back();
    second.parameters = std::move(parameters);
    second.outputs = pullback.outputs;
    pullback = std::move(second);
    return true;
  }

  std::size_t differentiate(std::size_t index) {
    std::size_t gradient = 0;
    runner_.run(pipeline::differentiate_step, module_, [&] {
      const std::size_t first_new = module_.functions.size();
      gradient = autodiff::add_gradient(module_, index);
      if (options_.optimize) autodiff::add_sensitivity_equations(module_, gradient);
      return functions_from(first_new);
    });
    return gradient;
  }

  /// The passes can then turn its first additions into stores.
  void clear_first(Function& gradient) {
    const ir::Value result = gradient.parameters.front();
    program_.gradient_clears = gradient.outputs == 1 && gradient.size_of(result) != ir::none;
    if (!program_.gradient_clears) return;
    gradient.body.insert(gradient.body.begin(),
                         gradient.add({.op = ir::Op::Fill, .operands = {result, gradient.real(0)}}));
  }

  /// The entries that run once the data are bound.
  std::vector<Use> later_uses() {
    constexpr double constantly = 1e9;
    constexpr double each_draw = 4000;
    std::vector<Use> uses;
    for (const auto& [entry, runs] : {std::pair(Entry::Gradient, constantly),
                                      {Entry::Density, constantly},
                                      {Entry::Bounds, constantly},
                                      {Entry::Draw, each_draw},
                                      {Entry::Unconstrain, 1}}) {
      if (const auto index = program_[entry]) uses.emplace_back(*index, runs);
    }
    for (const std::size_t index : program_.at_select) uses.emplace_back(index, constantly);
    return uses;
  }

  StagedProgram& program_;
  ir::Module& module_;
  const PipelineOptions& options_;
  ir::BoundData* data_;
  const pipeline::PassTable& passes_ = pipeline::pass_table();
  pipeline::Runner runner_;
  std::size_t setup_, density_;
};

}  // namespace

void prepare_code_generator() {
  ir::Module module;
  Function& function = module.functions[module.add_function("sum")];
  const ir::Value values = function.add_parameter(ir::Kind::RealBuffer);
  ir::Builder b(module, function, function.body);
  constexpr std::int64_t count = 12;
  b.loop(b.integer(count), [&](ir::Value i) {
    b.emit(ir::Op::AddTarget, ir::Kind::Void, {b.multiply(b.load(values, i), b.real(count))});
  });
  for (const bool is_hot : {false, true})
    codegen::generate(module, {.entries = {0}, .is_hot = is_hot}, codegen::Output::Object);
}

StagedProgram stage_program(LoweredProgram lowered, const PipelineOptions& options) {
  StagedProgram program{std::move(lowered)};
  Pipeline(program, options).before_binding();
  return program;
}

void finish_program(StagedProgram& program, ir::BoundData& data, const PipelineOptions& options) {
  Pipeline(program, options, &data).after_binding();
}

std::optional<codegen::Unit> make_second_order(ir::Module& module, std::size_t differentiable_gradient,
                                               SecondOrder which, const PipelineOptions& options) {
  const bool is_product = which == SecondOrder::HessianProduct;
  const pipeline::PassTable& passes = pipeline::pass_table();
  pipeline::Runner runner(runner_options(options));
  Function& function = module.functions[differentiable_gradient];
  runner.run(passes.clean_up, {module, function});
  bool has_rules = false;
  runner.run(pipeline::differentiate_step, module, [&] {
    has_rules = is_product ? autodiff::make_hessian_product(module, function)
                           : autodiff::make_dependence_trace(module, function);
    return has_rules ? std::vector<const Function*>{&function} : std::vector<const Function*>{};
  });
  if (!has_rules) return std::nullopt;
  // The trace runs only twice.
  if (is_product) {
    runner.run(passes.finish, {module, function});
    runner.run(passes.share, {module, function});
  }
  runner.report("Second derivatives");
  return codegen::Unit{.entries = {differentiable_gradient}, .is_hot = is_product && options.optimize};
}

double fewest_batched_points(const ir::Module& module, std::size_t index) {
  const Function& function = module.functions[index];
  double instructions = 0;
  ir::walk(function, function.body, [&](ir::Value /*value*/) { ++instructions; });
  const double cost = codegen::plan_vectors(module, function, codegen::Backend::vector_unit()).cost;
  return (codegen::batch_settings.compilation + codegen::batch_settings.instruction * instructions) /
         std::max(cost * (1 - codegen::batch_settings.usual_share), 1.0);
}

std::optional<codegen::Unit> make_batch(ir::Module& module, std::size_t index) {
  const pipeline::RunnerOptions options = pipeline::options_from_environment();
  if (options.skipped.contains(pipeline::batch_step)) return std::nullopt;
  Function& function = module.functions[index];
  const codegen::VectorUnit unit = codegen::Backend::vector_unit();
  const double alone = codegen::plan_vectors(module, function, unit).cost + codegen::batch_settings.call;
  const auto count = static_cast<std::int64_t>(batch_size);
  bool gains = false;
  pipeline::Runner runner(options);
  runner.run(pipeline::batch_step, module, [&] {
    if (const ir::Value loop = passes::batch_points(module, function, count)) {
      const codegen::VectorPlan plan = codegen::plan_vectors(module, function, unit);
      gains = plan.loops.contains(loop) &&
              plan.cost <= codegen::batch_settings.largest_share * alone * static_cast<double>(count);
    }
    return gains ? std::vector<const Function*>{&function} : std::vector<const Function*>{};
  });
  return gains ? std::optional(codegen::Unit{.entries = {index}}) : std::nullopt;
}

}  // namespace jrjc
