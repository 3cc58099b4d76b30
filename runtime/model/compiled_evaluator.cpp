#include "runtime/model/compiled_evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "jrjc/error.h"
#include "runtime/model/differences.h"
#include "runtime/model/jit_model.h"
#include "runtime/model/lane_runner.h"
#include "runtime/model/trace_pattern.h"

namespace jrjc {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// Samplers and summaries keep hundreds of bytes for each value, in each chain.
constexpr std::size_t max_draw_size = 10'000'000;

class MemberSource : public DataSource {
 public:
  explicit MemberSource(const Member& member) : member_(member) {}

  [[nodiscard]] bool contains(const std::string& name) const override { return member_.contains(name); }

  void read(const std::string& name, std::span<const std::int64_t> /*shape*/,
            std::span<double> /*values*/) const override {
    throw InternalError(name + " is read as a real");
  }

  void read(const std::string& name, std::span<const std::int64_t> /*shape*/,
            std::span<std::int64_t> values) const override {
    const std::vector<std::int64_t>& given = member_.at(name);
    if (given.size() != values.size()) {
      throw InputError(
          fmt::format("{} has {} elements for this member of the family, but is declared with {}", name,
                      given.size(), values.size()));
    }
    std::ranges::copy(given, values.begin());
  }

 private:
  const Member& member_;
};

class CompiledEvaluator final : public Evaluator, public SecondDerivatives, public BatchDensity {
 public:
  explicit CompiledEvaluator(std::shared_ptr<const JitModel> model)
      : model_(std::move(model)),
        program_(model_->program()),
        machine_(program_.module, model_->options(), model_->globals()) {
    for (std::size_t entry = 0; entry < entry_count; ++entry)
      entries_.at(entry) = model_->routine(program_.entries.at(entry));
    for (const std::size_t function : program_.at_select) at_select_.push_back(model_->routine(function));
    for (const OutputVariable& variable : program_.variables) {
      variables_.push_back({.name = variable.name,
                            .kind = static_cast<Variable::Kind>(variable.block),
                            .is_integer = variable.is_integer,
                            .type = variable.type,
                            .is_constrained = variable.is_constrained,
                            .location = to_string(variable.location),
                            .shape = std::vector<std::int64_t>(variable.shape.size())});
    }
    if (at_select_.empty()) read_sizes();
  }

  [[nodiscard]] std::size_t dimension() const override { return dimension_; }
  [[nodiscard]] const std::vector<Variable>& variables() const override { return variables_; }
  [[nodiscard]] std::size_t draw_size() const override { return draw_size_; }
  [[nodiscard]] std::string last_rejection() const override { return machine_.failure("rejected"); }

  double log_density(std::span<const double> point) override {
    if (!program_.entries[static_cast<std::size_t>(Entry::Density)]) {
      spare_gradient_.resize(dimension_);
      return log_density_gradient(point, spare_gradient_);
    }
    require_dimension(point);
    return result(machine_.run(routine(Entry::Density), {point.data()}));
  }

  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override {
    if (!gradient_clears_ || point.size() != dimension_ || gradient.size() != dimension_) [[unlikely]]
      return check_and_differentiate(point, gradient);
    return run_gradient(point, gradient);
  }

  bool evaluate_in_lanes(const Batch& batch) override {
    const bool has_gradient =
        !batch.gradients.empty() || !program_.entries[static_cast<std::size_t>(Entry::Density)];
    const Machine::Routine code =
        model_->batch(has_gradient ? Entry::Gradient : Entry::Density, batch.expected_points);
    if (code.code == nullptr) return false;
    require_dimension(batch.points.first(batch.points.size() / batch.log_densities.size()));
    std::optional<LaneRunner>& runner = lane_runners_.at(has_gradient ? 1 : 0);
    if (!runner) runner.emplace(*this, machine_, code, has_gradient);
    runner->evaluate(batch);
    return true;
  }

  bool hessian_product(std::span<const double> point, std::span<const double> direction,
                       std::span<double> product) override {
    for (const std::span<const double> each : {point, direction, std::span<const double>(product)})
      require_dimension(each);
    if (!hessian_product_) hessian_product_ = model_->second_order(SecondOrder::HessianProduct);
    if (hessian_product_->code == nullptr) return gradient_differences(*this, point, direction, product);
    spare_gradient_.assign(dimension_, 0);
    std::ranges::fill(product, 0.0);
    return std::isfinite(result(machine_.run(
        *hessian_product_, {product.data(), spare_gradient_.data(), point.data(), direction.data()})));
  }

  std::optional<SparsityPattern> hessian_pattern(std::span<const double> point,
                                                 std::size_t most_entries) override {
    require_dimension(point);
    if (!trace_) trace_ = model_->second_order(SecondOrder::DependenceTrace);
    if (trace_->code == nullptr) return std::nullopt;
    return trace_pattern(machine_, *trace_, point, most_entries);
  }

  std::string explain_rejection(std::span<const double> point) override {
    require_dimension(point);
    if (explanation_.code == nullptr) explanation_ = model_->explanation();
    if (!machine_.run(explanation_, {point.data()})) return last_rejection();
    if (!std::isfinite(machine_.target())) return fmt::format("the log density is {}", machine_.target());
    if (!program_.entries[static_cast<std::size_t>(Entry::Gradient)]) return "the log density is not finite";
    spare_gradient_.resize(dimension_);
    log_density_gradient(point, spare_gradient_);
    const auto bad =
        std::ranges::find_if_not(spare_gradient_, [](double partial) { return std::isfinite(partial); });
    if (bad == spare_gradient_.end()) return "the log density is not finite";
    const Variable& variable = variables_[owner_of(static_cast<std::size_t>(bad - spare_gradient_.begin()))];
    return fmt::format("{}: the derivative of the log density in {} is {}", variable.location, variable.name,
                       *bad);
  }

  void bounds(std::span<const double> point, std::span<double> lower, std::span<double> upper) override {
    for (const std::span<const double> each :
         {point, std::span<const double>(lower), std::span<const double>(upper)})
      require_dimension(each);
    std::ranges::fill(lower, -infinity);
    std::ranges::fill(upper, infinity);
    machine_.run(routine(Entry::Bounds), {lower.data(), upper.data(), point.data()});
  }

  [[nodiscard]] bool may_have_steps(std::size_t coordinate) const override {
    return program_.variables[owner_of(coordinate)].may_have_steps;
  }

  bool write_draw(std::span<const double> point, Random* random, std::span<double> draw) override {
    require_dimension(point);
    if (draw.size() != draw_size_) throw InternalError("a draw has the wrong size");
    std::ranges::fill(draw, std::nan(""));
    const double generates = random != nullptr ? 1 : 0;
    machine_.stream = random;
    return machine_.run(routine(Entry::Draw), {draw.data(), point.data(), &generates});
  }

  void unconstrain(const DataSource& values, std::span<double> point) override {
    require_dimension(point);
    machine_.inputs = &values;
    if (!machine_.run(routine(Entry::Unconstrain), {point.data()}))
      throw InputError(machine_.failure("error"));
  }

  bool select(const Member& member) override {
    const MemberSource source(member);
    Random stream = model_->setup_stream();
    machine_.inputs = &source;
    machine_.stream = &stream;
    dimension_ = unselected;
    if (!std::ranges::all_of(at_select_, [&](Machine::Routine& step) { return machine_.run(step, {}); }))
      return false;
    read_sizes();
    return true;
  }

 private:
  /// No point has this dimension, so nothing runs on the globals of a member that was rejected.
  static constexpr std::size_t unselected = ~std::size_t{0};

  double run_gradient(std::span<const double> point, std::span<double> gradient) {
    return result(
        machine_.run(entries_[static_cast<std::size_t>(Entry::Gradient)], {gradient.data(), point.data()}));
  }

  /// Apart, so that the usual call saves few registers.
  [[gnu::noinline]] double check_and_differentiate(std::span<const double> point,
                                                   std::span<double> gradient) {
    require_dimension(point);
    if (gradient.size() != dimension_)
      throw InputError(
          fmt::format("the gradient has {} values, but the model needs {}", gradient.size(), dimension_));
    if (!program_.entries[static_cast<std::size_t>(Entry::Gradient)])
      return log_density_differences(*this, point, gradient);
    std::ranges::fill(gradient, 0.0);
    return run_gradient(point, gradient);
  }

  Machine::Routine& routine(Entry entry) {
    Machine::Routine& found = entries_[static_cast<std::size_t>(entry)];
    if (found.code == nullptr)
      throw InternalError("the model was compiled without a function that is called");
    return found;
  }

  void require_dimension(std::span<const double> point) const {
    if (point.size() != dimension_) refuse_dimension(point);
  }

  [[noreturn]] void refuse_dimension(std::span<const double> point) const {
    if (dimension_ == unselected) throw InternalError("no member of the family is selected");
    throw InputError(
        fmt::format("the point has {} values, but the model needs {}", point.size(), dimension_));
  }

  [[nodiscard]] double result(bool succeeded) const {
    return succeeded && std::abs(machine_.target()) < infinity ? machine_.target() : -infinity;
  }

  [[nodiscard]] std::size_t owner_of(std::size_t coordinate) const {
    const auto is_before = [&](const Variable& variable) {
      return variable.coordinate_offset + variable.coordinate_count <= coordinate;
    };
    return static_cast<std::size_t>(std::ranges::partition_point(variables_, is_before) - variables_.begin());
  }

  void read_sizes() {
    const auto scalar = [&](std::size_t global) { return machine_.globals()[global].length; };
    dimension_ = draw_size_ = 0;
    for (std::size_t index = 0; index < variables_.size(); ++index) {
      const OutputVariable& declared = program_.variables[index];
      Variable& variable = variables_[index];
      std::ranges::transform(declared.shape, variable.shape.begin(), scalar);
      variable.size = 1;
      for (const std::int64_t size : variable.shape) variable.size *= static_cast<std::size_t>(size);
      variable.offset = std::exchange(draw_size_, draw_size_ + variable.size);
      if (draw_size_ > max_draw_size) {
        throw InputError(fmt::format("{}: error: with {}, a draw has {} values, and the limit is {}",
                                     variable.location, variable.name, draw_size_, max_draw_size));
      }
      variable.coordinate_count =
          declared.coordinate_count ? static_cast<std::size_t>(scalar(*declared.coordinate_count)) : 0;
      variable.coordinate_offset = std::exchange(dimension_, dimension_ + variable.coordinate_count);
    }
  }

  std::shared_ptr<const JitModel> model_;
  const StagedProgram& program_;
  const bool gradient_clears_ = program_.gradient_clears;
  Machine machine_;
  std::array<Machine::Routine, entry_count> entries_;
  std::vector<Machine::Routine> at_select_;
  Machine::Routine explanation_;
  std::optional<Machine::Routine> hessian_product_, trace_;
  std::array<std::optional<LaneRunner>, 2> lane_runners_;
  std::vector<Variable> variables_;
  std::size_t dimension_ = unselected;
  std::size_t draw_size_ = 0;
  std::vector<double> spare_gradient_;
};

}  // namespace

std::unique_ptr<Evaluator> make_compiled_evaluator(std::shared_ptr<const JitModel> model) {
  return std::make_unique<CompiledEvaluator>(std::move(model));
}

}  // namespace jrjc
