#include "tests/cli/process.h"

namespace jrjc::test {
namespace {

TEST_CASE_FIXTURE(Folder, "check, compile and log-density") {
  write("m.stan", "data { real y; } parameters { vector[2] x; } model { if (x[1] > 5) reject(\"far\"); x ~ normal(y, 1); }");
  write("bad.stan", "model {\n  x ~ normal(0, 1);\n}");
  write("at.json", "[[1, 3], [9, 0]]");
  jrjc(*this, {"check", "m.stan"});
  jrjc(*this, {"check", "bad.stan", "m.stan"}, 2, {"bad.stan:2:3"});
  jrjc(*this, {"compile", "--set", "y=1", "m.stan"}, 0, {"2 unconstrained coordinates", "x[2]"});
  jrjc(*this, {"compile", "m.stan", "--set", "y=1", "--emit", "llvm"}, 0, {"define "});
  jrjc(*this, {"compile", "m.stan"}, 2, {"y"});
  jrjc(*this, {"log-density", "m.stan", "--set", "y=1", "--at", "at.json", "--time"}, 0,
       {"{\"log_density\": -3.83787706640", "0, -2], \"gradient_ns\": ", "{\"log_density\": null", "far"});
}

TEST_CASE_FIXTURE(Folder, "bad arguments are refused by name") {
  const Words sample{"sample", example("counts/poisson.stan"), "--data", example("counts/data.json")};
  jrjc(*this, {"--help"}, 0, {"sample", "log-density"});
  jrjc(*this, {"sample", "--help"}, 0, {"--warmup", "Examples"});
  jrjc(*this, {"sample"}, 2, {"Stan file"});
  jrjc(*this, sample + Words{"--chain", "2"}, 2, {"--chain"});
  jrjc(*this, sample + Words{"--chains", "0"}, 2, {"--chains is 0"});
  jrjc(*this, sample + Words{"--seed", "-1"}, 2, {"--seed", "-1"});
  jrjc(*this, sample + Words{"--sampler", "hmc"}, 2, {"hmc", "nuts"});
  jrjc(*this, sample + Words{"--within-scale", "1", "--max-depth", "5"}, 2, {"--max-depth", "rw"});
  jrjc(*this, sample + Words{"--init", "rate=-1"}, 2, {"rate", "-1"});
  jrjc(*this, {"sample", example("counts/poisson.stan"), example("counts/data.json")}, 2, {"--data"});
  CHECK(names().empty());
}

TEST_CASE_FIXTURE(Folder, "JDistlib's command lines validate, sample and resume") {
  const Words space{"--run", "--sampler", "rjmcmc", "--model-space", example("selection/space.rj.json"), "--data",
                    example("selection/data.json")};
  const Words controls{"--chains", "4", "--within-scale", "0.20", "--within-target-accept", "0.30", "--target-jump-accept", "0.25"};
  jrjc(*this, space + Words{"--validate"}, 0, {"Validated RJ model space: 8 models, 24 directed moves\n"});
  jrjc(*this, space + controls + Words{"--warmup", "300", "--samples", "400", "--seed", "20260829", "--output", "out/results.txt",
                                       "--checkpoint", "out/state"},
       0, {"1600 draws from 4 chains", "Inclusion probabilities", "Verdict"});
  jrjc(*this, space + controls + Words{"--samples", "100", "--resume", "out/state", "--output", "out/continued.txt",
                                       "--checkpoint", "out/continued-state"});
  jrjc(*this, {"summary", "out/continued.txt", "out/results.txt", "--json"}, 0, {"\"draws\":2000", "\"verdict\":{\"reliable\":"});
  jrjc(*this, {"--run", "--input", example("counts/poisson.stan"), "--data", example("counts/data.json")}, 0, {"y_next"});
}

TEST_CASE_FIXTURE(Folder, "a device is written to, not replaced") {
  REQUIRE(mkfifo((path / "pipe").c_str(), 0600) == 0);
  Process process(*this, {"sample", example("prior-scale/space.rj.json"), "--data", example("prior-scale/data.json"), "--output", "pipe"});
  CHECK(rows_of({path / "pipe"}).size() == 4000);
  CHECK(process.wait().status == 0);
  CHECK(std::filesystem::is_fifo(path / "pipe"));
}

}  // namespace
}  // namespace jrjc::test
