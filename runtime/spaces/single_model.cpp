#include <fmt/format.h>
#include <algorithm>

#include "runtime/kernels/multi_start.h"
#include "runtime/latent/warm_up_repair.h"
#include "runtime/search/proposal.h"
#include "runtime/spaces/plan_search.h"
#include "runtime/spaces/spaces.h"

namespace jrjc {
namespace {

class SingleChain final : public SpaceChain {
 public:
  SingleChain(std::shared_ptr<const BoundModel> model, const SpaceOptions& options, SearchHandle search,
              SharedLatentFit latent)
      : model_(std::move(model)),
        search_(std::move(search)),
        init_(options.init),
        warmup_(options.warmup),
        evaluator_(model_->model->make_evaluator()),
        kernel_(make_kernel(*evaluator_, model_->kernel)),
        repair_(*evaluator_, model_->kernel, warmup_, std::move(latent)) {}

  std::vector<Stage> warm_up_stages() override {
    const auto wait = [this](std::int64_t, Random&) {
      return search_.poll() ? 1 : std::min(search_.progress(), 0.99);
    };
    const bool is_brief = model_->shape.worst() < Shape::Rugged;
    return {Stage{is_brief ? 1 : warmup_, wait}.ensuring([this] { return !search_.is_waiting(); }),
            Stage::once([this](Random& random) { start(random); }).ensuring([this] {
              return state_.point.size() == model_->dimension;
            }),
            {warmup_, [this](std::int64_t, Random& random) { return tune(random); }},
            {warmup_ / 10,
             [this](std::int64_t, Random& random) {
               return search_.has_mixture() ? 1 : repair_.advance(kernel_, state_, random);
             }},
            Stage::once([this](Random&) { kernel_->end_warm_up(); })};
  }

  StepInfo step(Random& random, double /*progress*/) override { return kernel_->step(state_, random); }

  Position position() override {
    return {evaluator_.get(), state_.point, state_.log_density, model_->layout};
  }

  void report(ChainRecord& record) const override {
    record.warm_up_evaluations = warm_up_evaluations_ + repair_.evaluations();
    record.tuning = kernel_->tuning();
    if (!search_.doubt().empty())
      record.warnings.push_back({unresolved_search("the posterior", search_.doubt()), true});
    if (!search_.has_mixture() || search_.result().chart.domain.is_whole()) return;
    record.warnings.push_back(
        {"Labels switch: the model is the same when its components are put in another order, and the draws "
         "take every order. Summaries of single components mix them all."});
  }

  void transfer(Archive& archive) override {
    archive(search_, steps_, warm_up_evaluations_, state_);
    repair_.transfer(archive, kernel_);
    if (archive.loading() && !state_.point.empty()) add_mixture();
    archive(*kernel_);
  }

 private:
  /// The sampler that the user names still takes its steps.
  void add_mixture() {
    if (!search_.has_mixture()) return;
    if (model_->kernel.kind == KernelKind::Auto) kernel_ = nullptr;
    kernel_ = make_mixture_kernel(search_.problem(), search_.result(), *evaluator_, std::move(kernel_));
  }

  /// A chain begins where the user starts it.
  void start(Random& random) {
    const bool is_free = init_.bindings().empty();
    const auto find = [&] { return start_of(*evaluator_, model_->kernel, init_, random); };
    StartedChain best = multi_start(*evaluator_, model_->kernel,
                                    is_free && search_.may_have_unsought_modes() ? warmup_ : 0, find, random);
    kernel_ = std::move(best.kernel);
    state_ = std::move(best.state);
    steps_ = best.steps;
    warm_up_evaluations_ = best.evaluations;
    if (is_free) search_.place(*evaluator_, state_);
    add_mixture();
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
  SearchHandle search_;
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
  space.make_sampler = [model, options, search = SearchPlanner(*model, options, false).plan(),
                        latent = share_latent_fit(*model, options, 0)](int chain) {
    return std::make_unique<Sampler>(std::make_unique<SingleChain>(
        model, options, search.for_chain(static_cast<std::size_t>(chain)), latent));
  };
  return space;
}

}  // namespace jrjc
