#include "tests/support/runs.h"

namespace jrjc::test {
namespace {

const std::string manifest = R"({"schema": "jdistlib.rj/1",
 "models": {"small": {"script": "small.stan", "prior_probability": 0.7},
            "big": {"script": "big.stan", "prior_probability": 0.3}},
 "transitions": [{"type": "add_drop", "from": "small", "to": "big", "copy": {"a": "a"},
                  "add": {"b": {"proposal": "normal", "mean": 0, "sd": 2}}, "space": "unconstrained"}]})";
const std::string own_manifest = "{\"schema\": \"jrjc.rj/1\"" + manifest.substr(manifest.find(','));

struct Files : Folder {
  Files() {
    write("small.stan",
          "data { real y; } parameters { real a; } model { a ~ normal(0, 1); y ~ normal(a, 1); }");
    write("big.stan", R"(data { real y; } parameters { real a; vector<lower=0>[2] b; }
                         model { a ~ normal(0, 1); b ~ exponential(2); y ~ normal(a, 1); })");
  }

  Target target(const std::string& text) const { return target_in({write("space.json", text)}); }

  void refuses(const std::string& text, std::initializer_list<std::string> words,
               const std::string& data = "{\"y\": 1}") const {
    check_refused([&] { validate(target(text), Data().add_json(data)); }, words);
  }
};

TEST_CASE_FIXTURE(Files, "a manifest is validated, also as Windows saves it") {
  const Data data = Data().add_scalar("y", 1);
  CHECK(validate(target(manifest), data).headline == "Validated RJ model space: 2 models, 2 directed moves");
  CHECK(validate(target("\xEF\xBB\xBF" + replaced(manifest, "\n", "\r\n")), data).headline.find("2 models") !=
        std::string::npos);
}

TEST_CASE_FIXTURE(Files, "a bad manifest is refused with its place and field") {
  const auto with = [](const std::string& old_part, const std::string& new_part) {
    return replaced(manifest, old_part, new_part);
  };
  refuses(with("\"sd\"", "\"scale\""), {"space.json:5:66: transitions[0].add.b.scale", "unknown field"});
  refuses(with("\"big\": {", "\"small\": {"), {"space.json:3:13: models.small", "repeated"});
  refuses(with("0.7", "0.6"), {"space.json:2:2: models", "sum to 0.9"});
  refuses(with("0.7", "-0.7"), {"models.small", "positive"});
  refuses(with("0.7", "\"0.7\""), {"models.small.prior_probability", "expected a number"});
  refuses(with("0.7", "0.7,"), {"space.json:2:", "not valid JSON"});
  refuses(with(", \"prior_probability\": 0.7", ""), {"models.small", "prior_probability"});
  refuses(with("rj/1", "rj/2"), {"schema", "jdistlib.rj/2"});
  refuses(with("big.stan", "gone.stan"), {"models.big.script", "gone.stan"});
  refuses(with("\"to\": \"big\"", "\"to\": \"huge\""), {"transitions[0].to", "huge"});
  refuses(with("\"to\": \"big\"", "\"to\": \"small\""), {"same model"});
  refuses(with("\"a\": \"a\"", ""), {"transitions[0]", "incomplete", "cover a of model 'small'"});
  refuses(with("\"b\": {", "\"a\": {"), {"mapped twice"});
  refuses(with("\"b\": {", "\"c\": {"), {"transitions[0].add.c", "no parameter 'c'"});
  refuses(with("\"sd\": 2", "\"sd\": 0"), {"add.b.sd", "positive"});
  refuses(with("\"sd\": 2", "\"sd\": [1, 2, 3]"), {"add.b.sd", "2 unconstrained"});
  refuses(with("\"normal\"", "\"auto\""), {"jrjc.rj/1"});
  refuses(with("\"unconstrained\"", "\"constrained\""), {"transitions[0].space"});
  refuses(with("}]}", "}, {\"type\": \"add_drop\", \"from\": \"big\", \"to\": \"small\"}]}"),
          {"transitions[1]", "duplicate"});
  refuses(manifest.substr(0, manifest.find('[')) + "[]}", {"transitions", "disconnected", "big"});
  refuses(with("\"small\": {", "\"sm\\u001ball\": {"), {"control character"});
  refuses(std::string(100'000, '['), {"nested more than"});
}

TEST_CASE_FIXTURE(Files, "data that is unused is refused by JDistlib's schema and noted by jrjc's") {
  refuses(manifest, {"'extra' is unused"}, R"({"y": 1, "extra": 2})");
  refuses(manifest, {"y", "small"}, "{}");
  std::string notes;
  validate(target(own_manifest), Data().add_json(R"({"y": 1, "extra": 2})"), {},
           {.on_note = [&](std::string_view note) { notes += note; }});
  CHECK(notes.ends_with("declares: extra"));
}

TEST_CASE_FIXTURE(Files, "a model's own data replaces shared data that another model uses") {
  const std::string one_own = replaced(own_manifest, "0.7}", R"(0.7, "set": {"y": 2}})");
  refuses(one_own, {"not describe the same observations"});
  const RunSummary summary = run(target(one_own), Data().add_scalar("y", 0), {.as_written = true});
  check_evidence(summary, "small", log_normal(2, 0, std::sqrt(2)));
  check_evidence(summary, "big", log_normal(0, 0, std::sqrt(2)));
  check_probability(summary, "big", 0.3 / (0.3 + 0.7 * std::exp(-1)));
  check_mean(summary, "b[2]", 0.5);

  refuses(replaced(one_own, "0.3}", R"(0.3, "set": {"y": 3}})"), {"'y' is bound twice"});
  refuses(replaced(one_own, "\"y\"", "\"z\""), {"models.small.set.z", "declares no data"});
  refuses(replaced(own_manifest, ", \"prior_probability\": 0.7", ""), {"every model, or for none"});
}

TEST_CASE_FIXTURE(Files, "two files with one stem are refused") {
  check_refused([&] { validate(target_in({path / "small.stan", path / "." / "small.stan"}), {}); },
                {"second model named 'small'"});
}

TEST_CASE_FIXTURE(Files, "the prior audit stops a space, but not a single model") {
  const auto cut = write("cut.stan", "data { real y; } parameters { real s; } model { y ~ normal(s, 1); }");
  const Data data = Data().add_scalar("y", 1);
  check_refused([&] { sample(target_in({path / "small.stan", cut}), data); }, {"cut.stan:1:", "no prior"});
  CHECK(validate(target_in({cut}), data).headline == "Validated model cut: 1 unconstrained coordinate");
  CHECK(validate(target(manifest), data).priors.find("normalised") != std::string::npos);
}

}  // namespace
}  // namespace jrjc::test
