// Is a coin that shows 15 heads in 20 tosses biased? The exact answer is a probability of 0.763.

#include <jrjc/compiled_model.h>
#include <jrjc/error.h>
#include <jrjc/sample.h>

#include <cmath>
#include <cstdio>
#include <numbers>

namespace {

constexpr int tosses = 20;
constexpr int heads = 15;

// `squash` has no body: this program defines it.
constexpr const char* biased_source = R"(
  functions { real squash(real x); }
  data { int tosses; int heads; }
  parameters { real log_odds; }
  transformed parameters { real chance = squash(log_odds); }
  model {
    log_odds ~ logistic(0, 1);
    heads ~ binomial(tosses, chance);
  }
)";

jrjc::HostFunction squash() {
  using Arguments = jrjc::HostFunction::Arguments;
  return {.name = "squash",
          .value = [](Arguments x, std::span<double> y) { y[0] = 1 / (1 + std::exp(-x[0].values[0])); },
          .pullback =
              [](Arguments x, std::span<const double> y, std::span<const double> weights) {
                x[0].adjoints[0] += weights[0] * y[0] * (1 - y[0]);
              }};
}

// A model need not be written in Stan. This one has no parameters.
jrjc::HostModel fair() {
  const double log_joint = std::lgamma(tosses + 1) - std::lgamma(heads + 1) -
                           std::lgamma(tosses - heads + 1) - tosses * std::numbers::ln2;
  return {.log_joint = [=](std::span<const double> /*point*/) { return log_joint; }};
}

void run() {
  const auto biased = jrjc::Program::from_source(biased_source, "biased.stan", {}, {squash()});
  jrjc::Data data;
  data.add_scalar("tosses", tosses).add_scalar("heads", heads);

  jrjc::Workspace workspace = jrjc::CompiledModel(biased, data).make_workspace();
  const double point[] = {0};
  double gradient[1];
  const double log_density = workspace.log_density_gradient(point, gradient);
  std::printf("log density %.4f, gradient %.4f\n", log_density, gradient[0]);

  jrjc::Target target;
  target.add_model("fair", fair()).add_model("biased", biased);
  int draws = 0;
  const jrjc::RunSummary summary =
      jrjc::sample(target, data, {.seed = 1}, {.on_draw = [&](const jrjc::Draw&) { ++draws; }})
          .summary.value();
  std::printf("%d draws\n", draws);
  for (const jrjc::ModelSummary& model : summary.models) {
    std::printf("P(%s) = %.3f +- %.3f\n", model.name.c_str(), model.posterior.probability,
                model.posterior.mcse);
  }
}

}  // namespace

int main() {
  try {
    run();
  } catch (const jrjc::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
