#include "runtime/spaces/host_model.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "jrjc/error.h"
#include "runtime/model/compile_model.h"
#include "support/digest.h"
#include "support/names.h"

namespace jrjc {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

struct Definition {
  HostModel host;
  std::string where;
  std::vector<Variable> variables;
};

class HostEvaluator final : public Evaluator {
 public:
  explicit HostEvaluator(std::shared_ptr<const Definition> definition)
      : definition_(std::move(definition)), gradient_(definition_->variables.size()) {}

  [[nodiscard]] std::size_t dimension() const override { return gradient_.size(); }
  [[nodiscard]] const std::vector<Variable>& variables() const override { return definition_->variables; }
  [[nodiscard]] std::size_t draw_size() const override { return dimension(); }
  [[nodiscard]] bool may_have_steps(std::size_t /*coordinate*/) const override { return false; }
  [[nodiscard]] std::string last_rejection() const override { return {}; }
  bool select(const Member& /*member*/) override { return true; }

  double log_density(std::span<const double> point) override {
    const HostModel& host = definition_->host;
    return host.log_joint ? usable(host.log_joint(point)) : log_density_gradient(point, gradient_);
  }

  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override {
    return usable(definition_->host.log_joint_gradient(point, gradient));
  }

  std::string explain_rejection(std::span<const double> /*point*/) override {
    return definition_->where + ": the host's log joint or its gradient is not finite";
  }

  void bounds(std::span<const double> /*point*/, std::span<double> lower, std::span<double> upper) override {
    std::ranges::fill(lower, -infinity);
    std::ranges::fill(upper, infinity);
  }

  bool write_draw(std::span<const double> point, Random* /*random*/, std::span<double> draw) override {
    std::ranges::copy(point, draw.begin());
    return true;
  }

  void unconstrain(const DataSource& values, std::span<double> point) override {
    for (const Variable& variable : variables()) {
      if (values.contains(variable.name)) values.read(variable.name, {}, point.subspan(variable.offset, 1));
    }
  }

 private:
  static double usable(double value) { return std::isfinite(value) ? value : -infinity; }

  std::shared_ptr<const Definition> definition_;
  std::vector<double> gradient_;
};

class WrappedModel final : public Model {
 public:
  explicit WrappedModel(Definition definition)
      : definition_(std::make_shared<Definition>(std::move(definition))) {}

  [[nodiscard]] std::unique_ptr<Evaluator> make_evaluator() const override {
    return std::make_unique<HostEvaluator>(definition_);
  }

  [[nodiscard]] std::string program_fingerprint() const override {
    const HostModel& host = definition_->host;
    return sha256(fmt::format("{}\n{}", fmt::join(host.parameters, "\t"), host.revision));
  }
  [[nodiscard]] std::string data_fingerprint() const override { return sha256(""); }

 private:
  std::shared_ptr<const Definition> definition_;
};

}  // namespace

std::shared_ptr<const Model> wrap_host_model(HostModel model, std::string where) {
  if (!model.log_joint && !model.log_joint_gradient) throw InputError(where + ": the model has no log joint");
  std::vector<Variable> variables;
  std::set<std::string> names;
  for (const std::string& name : model.parameters) {
    if (!is_plain_name(name) || !names.insert(name).second) {
      throw InputError(
          fmt::format("{}: the parameter name '{}' is repeated or not plain text", where, printable(name)));
    }
    variables.push_back({.name = name,
                         .type = "real",
                         .location = where,
                         .offset = variables.size(),
                         .size = 1,
                         .coordinate_offset = variables.size(),
                         .coordinate_count = 1});
  }
  return std::make_shared<WrappedModel>(Definition{std::move(model), std::move(where), std::move(variables)});
}

}  // namespace jrjc
