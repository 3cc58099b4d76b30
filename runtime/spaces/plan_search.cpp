#include "runtime/spaces/plan_search.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <mutex>

#include "compiler/structure/averaged_mixtures.h"
#include "compiler/structure/plain_prior.h"
#include "jrjc/error.h"
#include "runtime/model/differences.h"
#include "runtime/spaces/symmetry.h"

namespace jrjc {
namespace {

constexpr struct PlanSettings {
  /// A mixture of full Gaussians in more dimensions takes more points to fit than a run would draw.
  std::size_t largest_dimension = 64;
  /// No chain finds a narrow mode by itself, so those are sought in more, times the root of the effort.
  double largest_spiky_dimension = 256;
  /// The `--warmup` at which the effort is 1.
  double usual_warmup = 1000;
} settings;

bool is_searchable(const CheckedProgram& program, const ProgramShape& shape) {
  return shape.worst() != Shape::Linear && has_all_pullbacks(program);
}

std::unique_ptr<Evaluator> open(const Model& model, const Member& member) {
  std::unique_ptr<Evaluator> evaluator = model.make_evaluator();
  if (!member.empty() && !evaluator->select(member)) throw InputError(evaluator->last_rejection());
  return evaluator;
}

std::vector<search::Coordinate> coordinates_of(const Evaluator& evaluator, const ProgramShape& shape) {
  std::vector<search::Coordinate> coordinates(evaluator.dimension());
  for (const Variable& variable : evaluator.variables()) {
    if (variable.kind != Variable::Kind::Parameter) continue;
    const ParameterShape& own = shape.parameters.at(variable.name.substr(0, variable.name.find('.')));
    for (std::size_t entry = 0; entry < variable.coordinate_count; ++entry)
      coordinates[variable.coordinate_offset + entry] = {own, variable.is_constrained, entry};
  }
  return coordinates;
}

/// A few coordinates with narrow modes, as against a latent angle or place for each observation.
bool has_spikes(const Evaluator& evaluator, const ProgramShape& shape) {
  const auto count = static_cast<std::size_t>(
      std::ranges::count(coordinates_of(evaluator, shape), Shape::Spiky, &search::Coordinate::shape));
  return count > 0 && count <= settings.largest_dimension;
}

}  // namespace

void prepare_for_search(const CheckedProgram& program, const ProgramShape& shape, ModelOptions& compilation) {
  if (!is_searchable(program, shape)) return;
  compilation.gradient = true;
  compilation.value = compilation.value || (shape.worst() >= Shape::Rugged && !shape.has_solver);
}

struct SearchPlanner::Shared {
  BoundModel model;
  SpaceOptions options;
  std::vector<std::string> member_variables;

  /// A program that is derived from the model's, and compiled when it is first wanted.
  struct Derived {
    std::once_flag once;
    /// Null if the program does not allow it.
    std::shared_ptr<const Model> model;
  };
  Derived prior, averaged;

  std::unique_ptr<Density> open_derived(
      Derived& derived, const Member& member,
      const std::function<std::shared_ptr<const CheckedProgram>()>& derive) {
    const ModelOptions wanted{.value = false,
                              .draws = !member_variables.empty(),
                              .member_variables = member_variables,
                              .seed = options.compilation.seed,
                              .cache = options.compilation.cache,
                              .print = [](std::string_view /*line*/) {},
                              .interrupt = options.compilation.interrupt};
    std::call_once(derived.once, [&] {
      try {
        if (const auto program = derive()) derived.model = compile_model(*program, model.data, wanted);
      } catch (const InputError&) {
        derived.model = nullptr;
      }
    });
    return derived.model ? open(*derived.model, member) : nullptr;
  }
};

SearchPlanner::SearchPlanner(const BoundModel& model, const SpaceOptions& options, bool weighs,
                             std::vector<std::string> member_variables)
    : shared_(std::make_shared<Shared>(model, options, std::move(member_variables))), weighs_(weighs) {}

SearchHandle SearchPlanner::plan(const Member& member) const {
  const BoundModel& model = shared_->model;
  if (!model.program) return SearchHandle(true);
  const std::unique_ptr<Evaluator> evaluator = open(*model.model, member);
  const bool is_rugged = model.shape.worst() >= Shape::Rugged;
  const std::size_t dimension = evaluator->dimension();
  if (!is_searchable(*model.program, model.shape) || dimension == 0) return SearchHandle(is_rugged);

  const SpaceOptions& options = shared_->options;
  const double effort = std::max(static_cast<double>(options.warmup) / settings.usual_warmup, 1.0);
  const auto largest = static_cast<std::size_t>(settings.largest_spiky_dimension * std::sqrt(effort));
  if (dimension > settings.largest_dimension && !has_spikes(*evaluator, model.shape))
    return SearchHandle(is_rugged);
  if (dimension > largest) {
    return SearchHandle(true, fmt::format("a parameter is a frequency or the place of a bump, and its {} "
                                          "coordinates are more than the {} that are searched",
                                          dimension, largest));
  }

  search::Problem problem{
      .coordinates = coordinates_of(*evaluator, model.shape),
      .has_solver = model.shape.has_solver,
      .make_density = [shared = shared_, member] { return open(*shared->model.model, member); },
      .make_prior =
          [shared = shared_, member] {
            return shared->open_derived(shared->prior, member, [&] {
              return plain_prior(
                  DensityTerms(shared->model.program, {.member_variables = shared->member_variables}));
            });
          },
      .make_averaged =
          [shared = shared_, member] {
            return shared->open_derived(shared->averaged, member,
                                        [&] { return averaged_mixtures(shared->model.program); });
          },
      .start =
          [shared = shared_, member](Random& random) {
            return start_of(*open(*shared->model.model, member), shared->model.kernel, shared->options.init,
                            random);
          },
      .weighs = weighs_,
      .effort = effort,
      .seed = options.compilation.seed,
      .threads = options.threads,
      .interrupt = options.compilation.interrupt};
  if (is_rugged) problem.symmetry = find_symmetry(*evaluator, problem.start);
  return SearchHandle(std::make_shared<SharedSearch>(std::move(problem)));
}

}  // namespace jrjc
