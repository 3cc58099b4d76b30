#include "runtime/spaces/bound_model.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <map>
#include <set>

#include "compiler/check/check.h"
#include "jrjc/error.h"
#include "runtime/draws/columns.h"
#include "runtime/kernels/start.h"
#include "runtime/spaces/host_model.h"
#include "runtime/spaces/plan_search.h"
#include "support/names.h"
#include "support/threads.h"

namespace jrjc {
namespace {

bool is_from_file(const DataSet& data, const DataSet::Binding& binding) {
  return std::ranges::any_of(data.files(), [&](const std::filesystem::path& file) {
    return binding.origin.starts_with(file.string() + ':');
  });
}

/// Returns the names that some model takes from the shared data. A model's own value replaces the shared
/// one, but a shared one that is replaced everywhere has simply been bound twice.
std::vector<std::string> review_own_data(const TargetSpec& target, std::span<const BoundModel> models,
                                         const DataSet& data, const SpaceOptions& options) {
  std::map<std::string, std::string> replaced;
  std::set<std::string> shared;
  for (std::size_t i = 0; i < models.size(); ++i) {
    const DataSet& own = target.models[i].own_data;
    const std::vector<std::string> declared =
        models[i].program ? data_names(*models[i].program) : std::vector<std::string>();
    std::vector<std::string> unused;
    for (const DataSet::Binding& binding : own.bindings()) {
      if (std::ranges::find(declared, binding.name) != declared.end()) {
        replaced.emplace(binding.name, binding.origin);
      } else if (is_from_file(own, binding)) {
        // A file may serve other programs too, but a name that was typed for this one is a slip.
        unused.push_back(printable(binding.name));
      } else {
        throw InputError(fmt::format("{}: model '{}' declares no data named '{}'", binding.origin,
                                     models[i].name, printable(binding.name)));
      }
    }
    if (!unused.empty()) {
      options.note(fmt::format("note: data that model '{}' does not declare: {}", models[i].name,
                               fmt::join(unused, ", ")));
    }
    for (const std::string& name : declared) {
      if (!own.contains(name)) shared.insert(name);
    }
  }
  for (const DataSet::Binding& binding : data.bindings()) {
    if (replaced.contains(binding.name) && !shared.contains(binding.name)) {
      throw InputError(fmt::format("{}: '{}' is bound twice: here and at {}", binding.origin, binding.name,
                                   replaced.at(binding.name)));
    }
  }
  return {shared.begin(), shared.end()};
}

KernelSettings kernel_for(const ModelSpec& spec, KernelSettings settings) {
  const auto* host = std::get_if<HostModel>(&spec.source);
  if (host == nullptr || host->log_joint_gradient || !needs(settings).gradient) return settings;
  if (settings.kind != KernelKind::Auto) {
    throw InputError(
        fmt::format("{}: the sampler {} needs a gradient", spec.where, to_string(settings.kind)));
  }
  settings.kind = KernelKind::RandomWalk;
  return settings;
}

void bind(const ModelSpec& spec, std::int64_t id, ModelOptions compilation, const SpaceOptions& options,
          BoundModel& bound) {
  bound.kernel = kernel_for(spec, options.kernel);
  if (bound.program) prepare_for_search(*bound.program, bound.shape = shape_of(*bound.program), compilation);
  bound.model = bound.program
                    ? compile_model(*bound.program, ShapeRecorder(bound.data, bound.shapes), compilation)
                    : wrap_host_model(std::get<HostModel>(spec.source), spec.where);
  const std::unique_ptr<Evaluator> evaluator = bound.model->make_evaluator();
  bound.dimension = evaluator->dimension();
  for (const Variable& variable : evaluator->variables()) {
    if (variable.kind == Variable::Kind::Parameter) bound.parameters.push_back(variable);
  }
  bound.layout = std::make_shared<DrawLayout>(
      DrawLayout{id, spec.name, columns_of(evaluator->variables()), {static_cast<std::size_t>(id)}});
}

/// Runs `work` for each model. A message says which one failed, since several may share a file.
void for_each_model(std::span<BoundModel> models, std::size_t threads,
                    const std::function<void(std::size_t)>& work) {
  in_parallel(models.size(), threads, [&](std::size_t i) {
    try {
      work(i);
    } catch (const InputError& error) {
      if (models.size() == 1) throw;
      throw InputError(fmt::format("{}\n  (in model '{}')", error.what(), models[i].name));
    }
  });
}

}  // namespace

std::shared_ptr<const CheckedProgram> program_of(const ModelSpec& spec, const TargetSpec& target) {
  if (const auto* path = std::get_if<std::filesystem::path>(&spec.source)) {
    return check_file(*path, target.include_paths, target.functions);
  }
  const auto* program = std::get_if<std::shared_ptr<const CheckedProgram>>(&spec.source);
  return program != nullptr ? *program : nullptr;
}

ModelOptions options_for_sampling(const SpaceOptions& options, bool with_jumps) {
  const KernelNeeds kernel = needs(options.kernel);
  ModelOptions compilation = options.compilation;
  compilation.value = kernel.value || with_jumps;
  compilation.gradient = kernel.gradient;
  compilation.bounds = kernel.bounds;
  compilation.draws = true;
  compilation.unconstrain = compilation.unconstrain || !options.init.bindings().empty();
  return compilation;
}

void review_unused_data(const TargetSpec& target, const DataSet& data, std::span<const std::string> declared,
                        const SpaceOptions& options) {
  std::vector<std::string> unused;
  for (const DataSet::Binding& binding : data.bindings()) {
    if (std::ranges::find(declared, binding.name) != declared.end()) continue;
    unused.push_back(printable(binding.name));
    if (target.schema == TargetSpec::Schema::Jdistlib) {
      throw InputError(fmt::format("{}: '{}' is unused: no model of {} declares it", binding.origin,
                                   unused.back(), target.manifest.string()));
    }
  }
  if (!unused.empty())
    options.note(fmt::format("note: data that no model declares: {}", fmt::join(unused, ", ")));
}

void check_init_names(const DataSet& init, std::span<const Variable> variables) {
  std::set<std::string> parameters;
  std::set<std::string> derived;
  for (const Variable& variable : variables) {
    (variable.kind == Variable::Kind::Parameter ? parameters : derived)
        .insert(variable.name.substr(0, variable.name.find('.')));
  }
  const std::vector<DataSet::Binding> bindings = init.bindings();
  const bool gives_parameter = std::ranges::any_of(
      bindings, [&](const DataSet::Binding& binding) { return parameters.contains(binding.name); });
  for (const auto& [name, origin] : bindings) {
    // Stan's own columns end in two underscores, as `lp__` does.
    const bool is_output = derived.contains(name) || name.ends_with("__");
    if (parameters.contains(name) || (is_output && gives_parameter && !origin.starts_with("--init ")))
      continue;
    throw InputError(fmt::format("{}: '{}' is not a parameter; the parameters are: {}", origin,
                                 printable(name), fmt::join(parameters, ", ")));
  }
}

void record_model(const std::string& subject, const CheckedProgram* program, const Model& model,
                  Space& space) {
  space.fingerprints.push_back({"the program of " + subject, model.program_fingerprint()});
  space.fingerprints.push_back({"the data of " + subject, model.data_fingerprint()});
  if (program == nullptr) return;
  for (const auto& source : program->sources()) space.inputs.emplace_back(source->name);
  if (program->tree().approximates) {
    space.record.warnings.push_back(
        {fmt::format(
             "The evidence of {} is approximate, since it rests on an embedded Laplace approximation. No "
             "MCSE includes the error of that.",
             subject),
         false, approximate_density});
  }
}

State start_of(Evaluator& evaluator, const KernelSettings& kernel, const DataSet& init, Random& random) {
  std::function<void(std::span<double>)> impose;
  if (!init.bindings().empty()) impose = [&](std::span<double> point) { evaluator.unconstrain(init, point); };
  return find_start(evaluator, random, needs(kernel).gradient, impose);
}

SharedLatentFit share_latent_fit(const BoundModel& model, const SpaceOptions& options, std::size_t number) {
  const auto start = [kernel = model.kernel, init = options.init](Density& density, Random& random) {
    return start_of(static_cast<Evaluator&>(density), kernel, init, random);
  };
  return {model.kernel, start, options.compilation.seed, number};
}

std::vector<BoundModel> bind_models(const TargetSpec& target, const DataSet& data,
                                    const SpaceOptions& options, bool with_jumps, Space& space) {
  std::vector<BoundModel> models;
  models.reserve(target.models.size());
  for (const ModelSpec& spec : target.models)
    models.push_back({.name = spec.name, .data = data.overlaid(spec.own_data)});
  in_parallel(models.size(), options.threads,
              [&](std::size_t i) { models[i].program = program_of(target.models[i], target); });
  std::set<std::string> warned;
  for (const BoundModel& model : models) {
    for (const std::string& warning :
         model.program ? model.program->warnings() : std::span<const std::string>()) {
      if (warned.insert(warning).second) options.note(warning);
    }
  }
  review_unused_data(target, data, review_own_data(target, models, data, options), options);

  const ModelOptions compilation = options_for_sampling(options, with_jumps);
  for_each_model(models, options.threads, [&](std::size_t i) {
    bind(target.models[i], static_cast<std::int64_t>(i), compilation, options, models[i]);
  });
  std::vector<Variable> variables;
  for (const BoundModel& model : models) {
    const std::unique_ptr<Evaluator> evaluator = model.model->make_evaluator();
    std::ranges::copy(evaluator->variables(), std::back_inserter(variables));
    record_model(fmt::format("model '{}'", model.name), model.program.get(), *model.model, space);
  }
  check_init_names(options.init, variables);
  for_each_model(models, options.threads, [&](std::size_t i) {
    Random random(options.compilation.seed, 0, 1);
    start_of(*models[i].model->make_evaluator(), models[i].kernel, options.init, random);
  });
  return models;
}

}  // namespace jrjc
