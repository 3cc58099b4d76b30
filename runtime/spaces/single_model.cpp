#include <fmt/format.h>
#include <algorithm>

#include "runtime/kernels/multi_start.h"
#include "runtime/latent/warm_up_repair.h"
#include "runtime/spaces/bound_model.h"
#include "runtime/spaces/spaces.h"

namespace jrjc {
namespace {

class SingleChain final : public SpaceChain {
 public:
  SingleChain(std::shared_ptr<const BoundModel> model, const SpaceOptions& options, SharedLatentFit latent)
      : model_(std::move(model)),
        init_(options.init),
        warmup_(options.warmup),
        evaluator_(model_->model->make_evaluator()),
        kernel_(make_kernel(*evaluator_, model_->kernel)),
        repair_(*evaluator_, model_->kernel, warmup_, std::move(latent)) {}

  std::vector<Stage> warm_up_stages() override {
    return {Stage::once([this](Random& random) { start(random); }).ensuring([this] {
              return state_.point.size() == model_->dimension;
            }),
            {warmup_, [this](std::int64_t, Random& random) { return tune(random); }},
            {warmup_ / 10,
             [this](std::int64_t, Random& random) { return repair_.advance(kernel_, state_, random); }},
            Stage::once([this](Random&) { kernel_->end_warm_up(); })};
  }

  StepInfo step(Random& random, double /*progress*/) override { return kernel_->step(state_, random); }

  Position position() override {
    return {evaluator_.get(), state_.point, state_.log_density, model_->layout};
  }

  void report(ChainRecord& record) const override {
    record.warm_up_evaluations = warm_up_evaluations_ + repair_.evaluations();
    record.tuning = kernel_->tuning();
  }

  void transfer(Archive& archive) override {
    archive(steps_, warm_up_evaluations_, state_);
    repair_.transfer(archive, kernel_);
    archive(*kernel_);
  }

 private:
  /// A chain stays where the user starts it.
  void start(Random& random) {
    const auto find = [&] { return start_of(*evaluator_, model_->kernel, init_, random); };
    StartedChain best =
        multi_start(*evaluator_, model_->kernel, init_.bindings().empty() ? warmup_ : 0, find, random);
    kernel_ = std::move(best.kernel);
    state_ = std::move(best.state);
    steps_ = best.steps;
    warm_up_evaluations_ = best.evaluations;
  }

  double tune(Random& random) {
    if (steps_ >= warmup_) return 1;
    const double progress = static_cast<double>(steps_++) / static_cast<double>(warmup_);
    const StepInfo step = kernel_->warm_up(state_, random, progress);
    warm_up_evaluations_ += step.evaluations;
    repair_.observe(step, state_, progress);
    return progress;
  }

  std::shared_ptr<const BoundModel> model_;
  DataSet init_;
  std::int64_t warmup_;
  std::unique_ptr<Evaluator> evaluator_;
  std::unique_ptr<Kernel> kernel_;
  WarmUpRepair repair_;

  /// Of warm-up.
  std::int64_t steps_ = 0;
  std::int64_t warm_up_evaluations_ = 0;
  State state_;
};

}  // namespace

Space load_single_model(const TargetSpec& target, const DataSet& data, const SpaceOptions& options) {
  Space space;
  const double prior = model_priors(target).front();
  const auto model =
      std::make_shared<const BoundModel>(bind_models(target, data, options, false, space).front());
  space.record.models.push_back({0, model->name, prior});
  for (const ValueKind kind : {ValueKind::Parameter, ValueKind::Transformed, ValueKind::Generated}) {
    space.record.columns_by_kind.push_back(
        static_cast<std::size_t>(std::ranges::count(model->layout->columns, kind, &Column::kind)));
  }
  space.only_layout = model->layout;
  space.model = [model](const ModelKey&) { return whole_model(model); };
  space.validation.headline = fmt::format("Validated model {}: {} unconstrained coordinate{}", model->name,
                                          model->dimension, model->dimension == 1 ? "" : "s");
  space.make_sampler = [model, options, latent = share_latent_fit(*model, options, 0)](int /*chain*/) {
    return std::make_unique<Sampler>(std::make_unique<SingleChain>(model, options, latent));
  };
  return space;
}

}  // namespace jrjc
