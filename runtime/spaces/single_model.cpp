#include <fmt/format.h>
#include <algorithm>

#include "runtime/kernels/multi_start.h"
#include "runtime/spaces/bound_model.h"
#include "runtime/spaces/spaces.h"

namespace jrjc {
namespace {

class SingleSampler final : public Sampler {
 public:
  SingleSampler(std::shared_ptr<const BoundModel> model, const SpaceOptions& options)
      : model_(std::move(model)),
        init_(options.init),
        warmup_(options.warmup),
        evaluator_(model_->model->make_evaluator()),
        kernel_(make_kernel(*evaluator_, model_->kernel)) {}

  [[nodiscard]] double warm_up_progress() const override {
    return static_cast<double>(calls_) / static_cast<double>(warmup_ + 1);
  }

  void warm_up(Random& random) override {
    if (calls_ == 0) {
      begin(random);
    } else {
      const double progress = static_cast<double>(calls_ - 1) / static_cast<double>(warmup_);
      warm_up_evaluations_ += kernel_->warm_up(state_, random, progress).evaluations;
    }
    if (calls_++ == warmup_) kernel_->end_warm_up();
  }

  StepInfo iterate(Random& random) override {
    const StepInfo step = kernel_->step(state_, random);
    health_.add(step);
    return step;
  }

  Position position() override {
    return {evaluator_.get(), state_.point, state_.log_density, model_->layout};
  }

  void report(ChainRecord& record) const override {
    record.health = health_;
    record.warm_up_evaluations = warm_up_evaluations_;
    record.tuning = kernel_->tuning();
  }

  void transfer(Archive& archive) override {
    archive(calls_, warm_up_evaluations_, state_, *kernel_, health_);
    archive.require(calls_ == 0 ||
                    (calls_ > 0 && calls_ <= warmup_ + 1 && state_.point.size() == model_->dimension));
  }

 private:
  /// A chain stays where the user starts it.
  void begin(Random& random) {
    const auto start = [&] { return start_of(*evaluator_, model_->kernel, init_, random); };
    StartedChain winner =
        multi_start(*evaluator_, model_->kernel, init_.bindings().empty() ? warmup_ : 0, start, random);
    kernel_ = std::move(winner.kernel);
    state_ = std::move(winner.state);
    calls_ = winner.steps;
    warm_up_evaluations_ = winner.evaluations;
  }

  std::shared_ptr<const BoundModel> model_;
  DataSet init_;
  std::int64_t warmup_;
  std::unique_ptr<Evaluator> evaluator_;
  std::unique_ptr<Kernel> kernel_;

  /// Of `warm_up`.
  std::int64_t calls_ = 0;
  std::int64_t warm_up_evaluations_ = 0;
  State state_;
  SamplerHealth health_;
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
  space.validation.headline = fmt::format("Validated model {}: {} unconstrained coordinate{}", model->name,
                                          model->dimension, model->dimension == 1 ? "" : "s");
  space.make_sampler = [model, options](int /*chain*/) {
    return std::make_unique<SingleSampler>(model, options);
  };
  return space;
}

}  // namespace jrjc
