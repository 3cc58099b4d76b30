#include "runtime/model/map_evaluator.h"

#include <algorithm>
#include <cmath>

#include "compiler/maps/lower_map.h"
#include "runtime/data/data_set.h"
#include "runtime/model/jit_model.h"

namespace jrjc {

MapCode compile_map_code(const maps::CheckedMap& map, const DataSource& data, ModelOptions options) {
  // The pullback gives the image too.
  options.value = false;
  options.gradient = true;
  const auto model = translate(*map.program, data, options,
                               [&](const LoweringRequest& request) { return lower_map(map, request); });
  return {model, map.draws.size(), model->data_fingerprint()};
}

struct MapEvaluator::Workspace {
  MapCode code;
  const StagedProgram& program = code.model->program();
  Machine machine{program.module, code.model->options(), code.model->globals()};
  Machine::Routine pullback = code.model->routine(program.entries[static_cast<std::size_t>(Entry::Gradient)]);
  Machine::Routine draw = code.model->routine(program.entries[static_cast<std::size_t>(Entry::Draw)]);
  std::vector<double> sizes, image, image_adjoint, state_adjoint;
  enum class Failure : std::uint8_t { InDraw, OutsideSupport, InMap } failure{};

  bool pull_back(std::span<const double> state, std::span<double> result) {
    std::ranges::fill(state_adjoint, 0.0);
    return machine.run(
        pullback, {image_adjoint.data(), state_adjoint.data(), result.data(), state.data(), sizes.data()});
  }
};

MapEvaluator::MapEvaluator(MapCode code) : workspace_(new Workspace{std::move(code)}) {}
MapEvaluator::~MapEvaluator() = default;

bool MapEvaluator::select(const Member& member, std::vector<Variable>& slots) {
  Workspace& w = *workspace_;
  DataSet inputs;
  for (const auto& [name, values] : member)
    inputs.add_array(name, std::array{std::ssize(values)}, std::vector<double>(values.begin(), values.end()));
  w.machine.inputs = &inputs;
  for (const std::size_t function : w.program.at_select) {
    Machine::Routine step = w.code.model->routine(function);
    if (!w.machine.run(step, {})) return false;
  }
  for (const OutputVariable& draw : std::span(w.program.variables).last(w.code.draws)) {
    const std::size_t offset = slots.empty() ? 0 : slots.back().offset + slots.back().size;
    Variable& slot = slots.emplace_back(Variable{
        .name = draw.name, .is_integer = draw.is_integer, .type = draw.type, .offset = offset, .size = 1});
    for (const std::size_t global : draw.shape)
      slot.size *= static_cast<std::size_t>(slot.shape.emplace_back(w.machine.globals()[global].length));
  }
  return true;
}

void MapEvaluator::set_sizes(std::span<const Variable> source, std::span<const Variable> destination) {
  Workspace& w = *workspace_;
  w.sizes.clear();
  for (const auto& [slots, adjoint] :
       {std::pair(source, &w.state_adjoint), {destination, &w.image_adjoint}}) {
    for (const Variable& slot : slots) w.sizes.insert(w.sizes.end(), slot.shape.begin(), slot.shape.end());
    adjoint->assign(slots.empty() ? 0 : slots.back().offset + slots.back().size, 0);
  }
  w.image.resize(w.image_adjoint.size());
}

double MapEvaluator::draw(std::span<double> state, Random* random) {
  Workspace& w = *workspace_;
  double log_density = 0;
  const double generates = random != nullptr ? 1 : 0;
  w.machine.stream = random;
  const bool ran =
      w.code.draws == 0 || w.machine.run(w.draw, {state.data(), &log_density, w.sizes.data(), &generates});
  w.failure = ran ? Workspace::Failure::OutsideSupport : Workspace::Failure::InDraw;
  return ran ? log_density : std::nan("");
}

bool MapEvaluator::apply(std::span<const double> state, std::span<double> result) {
  workspace_->failure = Workspace::Failure::InMap;
  return workspace_->pull_back(state, result) &&
         std::ranges::all_of(result, [](double value) { return std::isfinite(value); });
}

std::span<const double> MapEvaluator::gradient(std::span<const double> state, std::size_t entry) {
  Workspace& w = *workspace_;
  w.image_adjoint[entry] = 1;
  if (!w.pull_back(state, w.image)) std::ranges::fill(w.state_adjoint, std::nan(""));
  w.image_adjoint[entry] = 0;
  return w.state_adjoint;
}

std::string MapEvaluator::last_rejection(std::span<const double> state) {
  Workspace& w = *workspace_;
  if (w.failure == Workspace::Failure::OutsideSupport)
    return "a draw is outside the support of its distribution";
  if (w.failure == Workspace::Failure::InMap) {
    Machine::Routine explanation = w.code.model->explanation();
    if (w.machine.run(explanation, {w.image.data(), state.data(), w.sizes.data()}))
      return "the map gives a value that is not finite";
  }
  return w.machine.failure("rejected");
}

}  // namespace jrjc
