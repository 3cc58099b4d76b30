#include "runtime/diagnostics/summary.h"

#include <doctest/doctest.h>
#include <cmath>
#include <vector>

#include "runtime/diagnostics/indicator.h"
#include "runtime/diagnostics/sampler_health.h"
#include "runtime/diagnostics/trace.h"

namespace jrjc {
namespace {

using Chains = std::vector<std::vector<double>>;

/// Skewed autoregressions, which posterior_values.R makes in the same way.
struct Process {
  std::size_t chains;
  std::size_t length;
  double memory;
  double gap = 0;
  bool rounded = false;

  [[nodiscard]] Chains draws() const {
    Chains result(chains);
    std::int64_t state = 1;
    for (std::size_t chain = 0; chain < chains; ++chain) {
      double x = 0;
      for (std::size_t i = 0; i < length; ++i) {
        state = state * 16807 % 2147483647;
        x = memory * x + static_cast<double>(state) / 2147483647 - 0.5;
        const double value = std::exp(x) + gap * static_cast<double>(chain + 1);
        result[chain].push_back(rounded ? std::floor(8 * value) : value);
      }
    }
    return result;
  }
};

Summary summary_of(const Chains& chains) {
  return summarize(std::vector<std::span<const double>>(chains.begin(), chains.end()));
}

Summary traced_summary(const Chains& chains, std::size_t capacity) {
  std::vector<Trace> traces(chains.size(), Trace(capacity));
  std::vector<const Trace*> pointers;
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    for (const double value : chains[chain]) traces[chain].add(value);
    CHECK(traces[chain].values().size() <= capacity);
    pointers.push_back(&traces[chain]);
  }
  return summarize(pointers);
}

IndicatorSummary indicator_summary(const Chains& chains, std::size_t capacity) {
  std::vector<IndicatorTrace> traces(chains.size(), IndicatorTrace(capacity));
  std::vector<const IndicatorTrace*> pointers;
  std::vector<std::int64_t> lengths;
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    lengths.push_back(std::ssize(chains[chain]));
    for (std::size_t draw = 0; draw < chains[chain].size(); ++draw) {
      if (chains[chain][draw] != 0) traces[chain].mark(static_cast<std::int64_t>(draw));
    }
    pointers.push_back(traces[chain].visits() > 0 ? &traces[chain] : nullptr);
  }
  return summarize(pointers, lengths);
}

Chains transformed(Chains chains, auto function) {
  for (auto& chain : chains) {
    for (double& value : chain) value = function(value);
  }
  return chains;
}

doctest::Approx near(double value, double tolerance = 1e-9) {
  return doctest::Approx(value).epsilon(tolerance).scale(0);
}

TEST_CASE("summaries equal those of posterior 1.4.0") {
  struct Expected {
    double mean, sd, mcse, q5, rhat, ess_bulk, ess_tail;
  };
  const std::vector<std::pair<Process, Expected>> cases{
      {{4, 1000, 0.5, 0, false},
       {1.05495864339, 0.350391925708, 0.00922064976629, 0.589073565447, 1.00272933466, 1393.32957495,
        2184.50144693}},
      {{3, 201, -0.7, 0, false},
       {1.0653331947, 0.400437789866, 0.00980802326611, 0.540555123474, 0.997610193665, 1666.89075023,
        572.467737313}},
      {{1, 500, 0.9, 0, false},
       {1.21332976168, 0.949844458327, 0.244949401948, 0.333897874415, 1.08134594027, 20.4350874858,
        19.3380947606}},
      {{4, 2000, 0.8, 0.5, false},
       {2.37536281485, 0.790824945518, 0.287081990582, 1.16050143149, 1.52246879952, 7.43447518298,
        37.6441703838}},
      {{2, 400, 0.3, 0, true},
       {7.78, 2.49837995068, 0.12128499655, 4, 1.00203498608, 415.711255793, 488.813502941}},
      {{2, 9, 0.2, 0, false},
       {0.944516690981, 0.291095029844, 0.102917634786, 0.600101711472, 1.06425624333, 8, 8}},
      {{2, 15, 0.2, 0, false},
       {0.996958529466, 0.300422545933, 0.069305739922, 0.603899662517, 1.0414711103, 19.5188202428,
        32.6666666667}},
  };
  for (const auto& [process, expected] : cases) {
    CAPTURE(expected.mean);
    const Summary summary = summary_of(process.draws());
    CHECK(summary.mean == near(expected.mean));
    CHECK(summary.sd == near(expected.sd));
    CHECK(summary.mcse == near(expected.mcse));
    CHECK(summary.quantiles[1] == near(expected.q5));
    CHECK(summary.rhat == near(expected.rhat));
    CHECK(summary.ess_bulk == near(expected.ess_bulk));
    CHECK(summary.ess_tail == near(expected.ess_tail));
  }
}

TEST_CASE("the scale of a variable does not matter") {
  const Chains chains = Process{4, 301, 0.5}.draws();
  const Summary plain = summary_of(chains);
  for (const double scale : {1e-250, 1e-17, 1e250}) {
    const Summary scaled = summary_of(transformed(chains, [&](double value) { return scale * value; }));
    CHECK(scaled.sd / scale == near(plain.sd));
    CHECK(scaled.mcse / scale == near(plain.mcse));
    CHECK(scaled.ess_bulk == near(plain.ess_bulk));
    CHECK(scaled.rhat == near(plain.rhat, 1e-5));
  }
}

TEST_CASE("what the draws do not define is undefined") {
  const Summary constant = summary_of({{0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1}});
  CHECK(constant.mean == 0.1);
  CHECK(constant.sd == 0);
  CHECK(std::isnan(constant.ess_bulk));
  CHECK(std::isnan(constant.rhat));
  CHECK(std::isnan(summary_of({{}, {}}).mean));
  CHECK(std::isnan(summary_of({{1, undefined, 3, 4}}).quantiles[2]));
  CHECK(summary_of({{1, HUGE_VAL, 3}}).quantiles[2] == 3);
  CHECK(std::isnan(summary_of({{1}, {2}}).rhat));
}

TEST_CASE("chains of unequal length are weighted by it") {
  Chains chains = Process{4, 8000, 0.5}.draws();
  chains[1].resize(3001);
  chains[2].resize(1);
  chains[3].clear();
  const Summary summary = summary_of(chains);
  CHECK(summary.draws == 11002);
  // An autoregression with memory m has an autocorrelation time of (1 + m) / (1 - m).
  CHECK(summary.ess_bulk == near(11002.0 / 3, 0.15));
  CHECK(summary.rhat < 1.01);
}

TEST_CASE("a trace is exact up to its capacity, and close beyond it") {
  Chains chains = Process{3, 20000, 0.95}.draws();
  chains[2].resize(3333);
  const Summary exact = summary_of(chains);
  CHECK(traced_summary(chains, 20000).ess_bulk == exact.ess_bulk);
  const Summary bounded = traced_summary(chains, 3001);
  CHECK(bounded.stride == 8);
  CHECK(bounded.draws == exact.draws);
  CHECK(bounded.mean == near(exact.mean));
  CHECK(bounded.sd == near(exact.sd));
  CHECK(bounded.mcse == near(exact.mcse, 0.15));
  CHECK(bounded.ess_bulk == near(exact.ess_bulk, 0.15));
  CHECK(bounded.quantiles[2] == near(exact.quantiles[2], 0.03));
}

TEST_CASE("an indicator is summarised as its zeros and ones") {
  const Chains chains = transformed(Process{4, 6000, 0.9}.draws(), [](double value) { return value > 1.5; });
  const Summary exact = summary_of(chains);
  for (const auto& [capacity, tolerance] : {std::pair(6000U, 1e-9), std::pair(500U, 0.15)}) {
    const IndicatorSummary summary = indicator_summary(chains, capacity);
    CHECK(summary.probability == near(exact.mean));
    CHECK(summary.ess == near(exact.ess_bulk, tolerance));
    CHECK(summary.mcse == near(exact.mcse, tolerance));
    CHECK(summary.rhat == near(exact.rhat, tolerance / 100));
  }
}

TEST_CASE("an indicator that never changes has no ESS, and one that differs by chain has almost none") {
  const std::vector<double> ones(1000, 1);
  const std::vector<double> zeros(1000, 0);
  CHECK(std::isnan(indicator_summary({ones, ones}, 1000).ess));
  CHECK(indicator_summary({zeros}, 1000).probability == 0);
  const IndicatorSummary apart = indicator_summary({ones, zeros}, 1000);
  CHECK(apart.chains_visiting == 1);
  CHECK(apart.ess < 5);
  CHECK(apart.rhat > 2);
}

TEST_CASE("troubles are put into words") {
  SamplerHealth healthy;
  SamplerHealth troubled;
  for (int i = 0; i < 200; ++i) {
    healthy.add({.hamiltonian = true, .energy = static_cast<double>(i % 2)});
    troubled.add({.hamiltonian = true, .divergent = i < 2, .reached_max_depth = i < 50, .energy = 0.1 * i});
  }
  CHECK(healthy.ebfmi() == near(199.0 / 50));
  CHECK(sampler_warnings(std::vector{healthy}, true).empty());
  const auto warnings = sampler_warnings(std::vector{healthy, troubled}, true);
  REQUIRE(warnings.size() == 3);
  CHECK(warnings[0].text.starts_with("2 of 400 transitions (0.5%) diverged"));
  const SamplerHealth rarely{.hamiltonian_steps = 1000, .divergences = 1};
  CHECK(sampler_warnings(std::vector{rarely}, true).at(0).serious);
  CHECK_FALSE(sampler_warnings(std::vector{rarely}, false).at(0).serious);
  CHECK(sampler_warnings(std::vector{troubled}, false).size() == 2);

  const std::vector<NamedSummary> quantities{{"good", {.rhat = 1, .ess_bulk = 900}},
                                             {"bad", {.rhat = 1.2, .ess_tail = 20}}};
  const auto mixing = mixing_warnings(quantities);
  REQUIRE(mixing.size() == 2);
  CHECK(mixing[0].starts_with("R-hat is over 1.01 for bad (1.200):"));
}

}  // namespace
}  // namespace jrjc
