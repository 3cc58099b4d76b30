#include "runtime/draws/model_names.h"
#include "runtime/summary/figures.h"
#include "runtime/summary/summarize.h"
#include "runtime/summary/tables.h"
#include "tests/support/runs.h"

namespace jrjc::test {
namespace {

/// Chains whose draws are given, not sampled.
struct GivenDraws {
  explicit GivenDraws(SpaceRecord space, int chains = 1) : record{.space = std::move(space)} {
    for (int chain = 1; chain <= chains; ++chain) {
      record.chains.push_back({chain});
      // So many share the memory that a few thousand values go to the file.
      tallies.emplace_back(1000);
    }
  }

  void add(std::size_t chain, const std::string& model, const std::map<std::string, double>& values = {}) {
    DrawLayout layout{.model_name = model, .key = names.read(model)};
    std::vector<double> numbers;
    for (const auto& [name, value] : values) {
      layout.columns.push_back({name});
      numbers.push_back(value);
    }
    tallies[chain].set_layout(layout);
    tallies[chain].add(numbers, 0);
  }

  [[nodiscard]] RunSummary summary() const {
    std::vector<const ChainTally*> pointers;
    for (const ChainTally& tally : tallies) pointers.push_back(&tally);
    return summarize_run(record, pointers);
  }

  RunRecord record;
  ModelNameReader names{record.space};
  std::vector<ChainTally> tallies;
};

TEST_CASE("a tally gives back each value with its draw, from memory and from its file") {
  GivenDraws draws({});
  std::vector<std::pair<std::int64_t, double>> given;
  for (int draw = 0; draw < 20'000; ++draw) {
    if (draw % 7 < 3) {
      draws.add(0, "without");
    } else {
      draws.add(0, "with", {{"x", given.emplace_back(draw, 0.5 * draw).second}});
    }
  }
  const ChainTally& tally = draws.tallies[0];
  std::vector<std::pair<std::int64_t, double>> found;
  tally.replay(*tally.find("x"), [&](std::int64_t draw, double value) { found.emplace_back(draw, value); });
  CHECK(found == given);

  draws.add(0, "with", {{"odd", std::bit_cast<double>(~std::uint64_t{0})}});
  int calls = 0;
  tally.replay(*tally.find("odd"),
               [&](std::int64_t draw, double value) { calls += draw == 20'000 && std::isnan(value); });
  CHECK(calls == 1);
}

TEST_CASE("a subset's candidates and size are read from its name") {
  GivenDraws draws({.kind = SpaceKind::Subset,
                    .candidates = {"z", "CD4+", "CD4", "a"},
                    .size_prior = {0.5, 0.3, 0.1, 0.1, 1e-9}});
  draws.add(0, "(none)");
  draws.add(0, "CD4++a", {{"beta[CD4+]", 4}, {"beta[a]", 1}});
  draws.add(0, "z+CD4+", {{"beta[z]", 1}, {"beta[CD4+]", 2}});
  draws.add(0, "CD4", {{"beta[CD4]", 1}});
  const RunSummary summary = draws.summary();
  std::vector<std::int64_t> visits;
  for (const InclusionSummary& entry : summary.inclusion) visits.push_back(entry.inclusion.visits);
  for (const SizeSummary& entry : summary.sizes) visits.push_back(entry.posterior.visits);
  CHECK(visits == std::vector<std::int64_t>{1, 2, 1, 1, /* sizes */ 1, 1, 2, 0});
  CHECK(summary.quantities.at(0).name == "beta[z]");
  CHECK(summary.quantities.at(1).mean == 3);
  CHECK(summary.quantities.at(1).averaged_mean.value == 1.5);

  check_refused([&] { draws.add(0, "z+q"); }, {"z+q"});
}

TEST_CASE("the top models are counted exactly among more than memory holds") {
  SpaceRecord space{.kind = SpaceKind::Subset};
  for (int i = 0; i < 500; ++i) space.candidates.push_back(std::to_string(i));
  GivenDraws draws(space);
  for (int i = 0; i < 40'000; ++i) {
    draws.add(0, std::to_string(i / 200) + "+" + std::to_string(200 + i % 200));
    if (i % 1000 == 0) draws.add(0, "499");
    if (i % 4000 == 500) draws.add(0, "498");
  }
  const RunSummary summary = draws.summary();
  CHECK(summary.more_models_visited);
  CHECK(summary.models.at(0).posterior.visits == 40);
  CHECK(summary.models.at(1).posterior.visits == 10);
  CHECK(summary.model_changes == 40'049);
  CHECK(summary.inclusion.at(7).inclusion.visits == 200);
}

TEST_CASE("a count family is compared among the sizes that have an evidence, and summarised at its mode") {
  GivenDraws draws({.kind = SpaceKind::Count,
                    .models = {{0, "K=1", 0.25}, {1, "K=2", 0.25}, {2, "K=3", 0.5}},
                    .size_prior = {0, 0.25, 0.25, 0.5}});
  draws.record.chains[0].evidence = {{"K=1", {-5, 0.01}}, {"K=2", {-5 + std::log(3), 0.01}}};
  for (int i = 0; i < 1000; ++i) {
    const int size = i % 5 == 0 ? 1 : i % 5 == 1 ? 3 : 2;
    draws.add(0, "K=" + std::to_string(size), {{"mu[1]", size}});
  }
  const RunSummary summary = draws.summary();
  CHECK(named(summary.models, "K=2").evidence_probability.value == doctest::Approx(0.6));
  CHECK(std::isnan(named(summary.models, "K=3").evidence_probability.value));
  CHECK_FALSE(warns(summary, "disagree"));
  CHECK(summary.top_model_quantities.at(0).draws == 600);
  CHECK(summary.top_model_quantities.at(0).sd == 0);
  CHECK(to_json(summary).find("\"K=3\":") == std::string::npos);
}

TEST_CASE("chains stuck in different models get every warning, and no perfect ESS") {
  GivenDraws draws({.kind = SpaceKind::Listed, .models = {{0, "a", 0.5}, {1, "b", 0.25}, {2, "c", 0.25}}}, 2);
  draws.record.chains[0].moves = {{"a->b/add", 500, 4, 0}};
  for (int i = 0; i < 200; ++i) {
    draws.add(0, "a", {{"x", i}});
    draws.add(1, "b", {{"x", 1000 + i}});
  }
  const RunSummary summary = draws.summary();
  for (const char* words :
       {"Model c was never visited", "Model a was seen by only 1 of the 2", "no round trip",
        "a->b/add was accepted under 1%", "R-hat is over 1.01", "ESS is under 100"}) {
    CHECK_MESSAGE(warns(summary, words), words);
  }
  CHECK(verdict(summary).starts_with("Do not rely"));
  CHECK(to_json(summary).find(R"("name":"c","visits":0,"probability":0.0,"ess":null,"rhat":null)") !=
        std::string::npos);
  CHECK(to_text(summary).find("(1 more like this") != std::string::npos);
  CHECK(to_text(summary, {.rows = TextStyle::all_rows}).find("Model b was seen") != std::string::npos);
}

TEST_CASE("figures end at the place that their scale calls for") {
  CHECK(at_scale(0.31, 0.249) == "0.310");
  CHECK(at_scale(-0.0001, 0.249) == "0.000");
  CHECK(at_scale(1e6 + 0.123456, 0.01) == "1000000.1235");
  CHECK(at_scale(12345.6, 2000) == "12346");
  CHECK(at_scale(1.23456e-15, 2e-17) == "1.2346e-15");
  CHECK(at_scale(2.5, 0) == "2.5");
  CHECK(at_scale(not_defined, 1) == "-");
  const QuantitySummary heavy{.sd = 5000, .quantiles = {0.0123, 0.1, 6, 79, 90}};
  CHECK(value_text(6.04, heavy) == "6.0");
  CHECK(value_text(0.0123, heavy) == "0.012");
  CHECK(with_digits(0.04, 2) == "0.040");
  CHECK(with_digits(9.5e-8, 3) == "9.50e-08");
  CHECK(count_of(1250, "draw") == "1,250 draws");
}

}  // namespace
}  // namespace jrjc::test
