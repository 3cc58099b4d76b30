// Models with data files and prior weights of their own.

#include "tests/cli/process.h"

namespace jrjc::test {
namespace {

/// One program whose prior's scale is data.
struct Scales : Folder {
  Scales() {
    for (const std::string place : {"", "x/", "y/"}) {
      std::filesystem::create_directories(path / place);
      write(place + "m.stan", program);
      write(place + "narrow.json", R"({"y": 2, "scale": 1})");
      write(place + "wide.json", R"({"y": 2, "scale": 5})");
    }
    write("n.stan", program);
  }

  /// Of the models that `target` gives, in order.
  Words names(const Words& target) const {
    const Folder results;
    jrjc(*this,
         Words{"sample", "--chains", "1", "--samples", "10", "--output", results / "draws.csv"} + target);
    std::vector<ModelSummary> models = summary_of({results / "draws.csv"}).models;
    std::ranges::sort(models, {}, &ModelSummary::id);
    Words found;
    for (const ModelSummary& model : models) found.push_back(model.name);
    return found;
  }

  void manifest(const std::string& first, const std::string& second) const {
    write("x/space.json", R"({"schema": "jrjc.rj/1", "models": {"narrow": {"script": "m.stan", )" + first +
                              R"(}, "wide": {"script": "m.stan", )" + second + "}}}");
  }

  void check_answer(const Words& arguments, double prior_odds) const {
    jrjc(*this, Words{"sample", "--output", "draws.csv"} + arguments);
    const RunSummary summary = summary_of({path / "draws.csv"});
    const double narrow = log_normal(2, 0, std::sqrt(2)), wide = log_normal(2, 0, std::sqrt(26));
    check_evidence(summary, "narrow", narrow);
    check_evidence(summary, "wide", wide);
    check_probability(summary, "wide", 1 / (1 + prior_odds * std::exp(narrow - wide)));
  }

  std::string program = R"(data { real y; real scale; } parameters { real mu; }
                           model { mu ~ normal(0, scale); y ~ normal(mu, 1); })";
};

TEST_CASE_FIXTURE(Scales, "a colon gives a model data of its own") {
  check_answer({"m.stan:narrow.json", "m.stan:wide.json"}, 1);
  jrjc(*this, {"validate", "m.stan:wide.json"}, 0, {"Validated model m:"});

  write("a:b.stan", program);
  write("c:d.json", R"({"y": 2, "scale": 1, "spare": 3})");
  CHECK(jrjc(*this, {"validate", "a:b.stan:c:d.json"}, 0, {"model a:b:"}).err.find("spare") !=
        std::string::npos);
  jrjc(*this, {"validate", "a:b.stan", "--data", "wide.json"}, 0, {"model a:b:"});

  jrjc(*this, {"validate", "m.stan:absent.json"}, 2, {"absent.json"});
  jrjc(*this, {"validate", "absent.stan:wide.json"}, 2, {"absent.stan"});
  jrjc(*this, {"validate", "m.stan:"}, 2, {"MODEL.stan:DATA.json"});
  jrjc(*this, {"validate", "m.stan:wide.json", "m.stan:./wide.json"}, 2, {"second model named 'm'"});
  manifest(R"("data": "narrow.json")", R"("data": "wide.json")");
  jrjc(*this, {"validate", "x/space.json:wide.json"}, 2, {"manifest"});
}

TEST_CASE_FIXTURE(Scales, "where stems collide the data or the folder names the model") {
  CHECK(names({"m.stan:narrow.json", "n.stan:wide.json"}) == Words{"m", "n"});
  CHECK(names({"m.stan:narrow.json", "n.stan:wide.json", "m.stan:wide.json"}) ==
        Words{"narrow", "n", "wide"});
  CHECK(names({"x/m.stan:x/wide.json", "y/m.stan:y/wide.json"}) == Words{"x", "y"});
  CHECK(names({"m.stan:x/wide.json", "m.stan:y/wide.json"}) == Words{"x", "y"});
  CHECK(names({"m.stan:narrow.json", "m.stan:wide.json", "n.stan:narrow.json", "n.stan:wide.json"}) ==
        Words{"m:narrow", "m:wide", "n:narrow", "n:wide"});
  CHECK(names({"x/m.stan:narrow.json", "x/m.stan:wide.json", "y/m.stan:wide.json"}) ==
        Words{"x/narrow", "x/wide", "y/wide"});
  CHECK(names({"x/m.stan", "y/m.stan", "--data", "wide.json"}) == Words{"x", "y"});
}

TEST_CASE_FIXTURE(Scales, "a manifest gives models data files and weights") {
  write("x/y.json", R"({"y": 2})");
  write("x/five.json", R"({"scale": 5})");
  manifest(R"("data": "narrow.json", "prior_weight": 0.5e308)",
           R"("data": ["y.json", "five.json"], "prior_weight": 1.5e308)");
  check_answer({"x/space.json"}, 1.0 / 3);

  const auto refuses = [&](const std::string& first, const std::string& second, const Words& words) {
    manifest(R"("data": "narrow.json")" + first, R"("data": )" + second);
    jrjc(*this, {"validate", "x/space.json"}, 2, words);
  };
  refuses("", R"("absent.json")", {"models.wide.data", "absent.json"});
  refuses("", R"(["y.json", 5])", {"models.wide.data[1]", "a string"});
  refuses("", R"(["y.json", "wide.json"])", {"twice"});
  refuses("", R"("y.json")", {"scale", "model 'wide'"});
  refuses(R"(, "set": {"scal": 2})", R"("wide.json")", {"declares no data named 'scal'"});
  refuses(R"(, "prior_weight": 2)", R"("wide.json")", {"models.wide", "prior_weight is missing"});
  refuses(R"(, "prior_weight": 2)", R"("wide.json", "prior_weight": 0)", {"models.wide", "positive"});
  refuses(R"(, "prior_weight": 2)", R"("wide.json", "prior_probability": 0.5)", {"models.wide", "mixed"});
  refuses(R"(, "prior_weight": 1e300)", R"("wide.json", "prior_weight": 1e-300)",
          {"models.wide", "rounds to 0"});
}

TEST_CASE_FIXTURE(Scales, "a model's own data is an input and part of its fingerprint") {
  manifest(R"("data": "narrow.json")", R"("data": "wide.json")");
  for (const Words& target : {Words{"x/space.json"}, Words{"m.stan:x/narrow.json", "m.stan:x/wide.json"}}) {
    const Words sample = Words{"sample", "--chains", "1", "--samples", "10"} + target;
    const std::string before = content_of(write("x/wide.json", R"({"y": 2, "scale": 5})"));
    jrjc(*this, sample + Words{"--output", "x/wide.json"}, 2, {"also an input"});
    CHECK(content_of(path / "x/wide.json") == before);

    const std::string saved = "saved" + std::to_string(target.size());
    jrjc(*this, sample + Words{"--checkpoint", saved});
    write("x/wide.json", R"({"y": 2, "scale": 6})");
    jrjc(*this, sample + Words{"--resume", saved}, 2, {"the data of model 'wide' has changed"});
  }
}

}  // namespace
}  // namespace jrjc::test
