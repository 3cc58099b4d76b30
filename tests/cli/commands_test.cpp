#include "tests/cli/process.h"

namespace jrjc::test {
namespace {

TEST_CASE_FIXTURE(Folder, "check, compile and log-density") {
  write("m.stan",
        "data { real y; } parameters { vector[2] x; } model { if (x[1] > 5) reject(\"far\"); x ~ normal(y, "
        "1); }");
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
  jrjc(*this, sample + Words{"--chain", "2"}, 2, {"'--chain'; did you mean '--chains'?"});
  jrjc(*this, sample + Words{"--adapt_delta=0.9"}, 2, {"did you mean '--target-accept'?"});
  jrjc(*this, {"summary", "--jsno"}, 2, {"did you mean '--json'?"});
  jrjc(*this, {"summary", "a.csv", "--seed", "1"}, 2, {"--seed is only for", "sample"});
  jrjc(*this, {"smaple", "m.stan"}, 2, {"did you mean 'sample'?"});
  jrjc(*this, {"--verison"}, 2, {"did you mean '--version'?"});
  jrjc(*this, sample + Words{"num_samples=10"}, 2, {"did you mean '--samples'?"});
  jrjc(*this, sample + Words{"--chains=2", "--chains", "3"}, 2, {"give --chains only once"});
  jrjc(*this, sample + Words{"--output"}, 2, {"--output needs a value: FILE"});
  jrjc(*this, sample + Words{"--output", ""}, 2, {"--output takes the name of a file"});
  jrjc(*this, sample + Words{"--format", "csv"}, 2, {"--format takes tidy, stan or wide, not 'csv'"});
  jrjc(*this, sample + Words{"--samples", "1.5e0"}, 2, {"--samples takes a whole number"});
  jrjc(*this, sample + Words{"--samples", "2e+02"}, 0, {"800 draws"});
  jrjc(*this, {"m.stan"}, 2, {"a command must come before"});
  jrjc(*this, {"help", "report"}, 0, {"--output FILE.html"});
  jrjc(*this, {"--version"}, 0, {"jrjc "});
  jrjc(*this, {"check", "a\x1b[2J.stan"}, 2, {"a?[2J.stan"});
  jrjc(*this, sample + Words{"--chains", "0"}, 2, {"--chains is 0"});
  jrjc(*this, sample + Words{"--seed", "1.5"}, 2, {"--seed", "1.5"});
  jrjc(*this, sample + Words{"--compute", "cuda"}, 2, {"auto or cpu"});
  jrjc(*this, sample + Words{"--seed", "-1", "--compute", "cpu", "--nuts-offload", "off"});
  jrjc(*this, sample + Words{"--sampler", "hmc"}, 2, {"hmc", "nuts"});
  jrjc(*this, sample + Words{"--within-scale", "1", "--max-depth", "5"}, 2, {"--max-depth", "rw"});
  jrjc(*this, sample + Words{"--init", "rate=-1"}, 2, {"rate", "-1"});
  jrjc(*this, {"sample", example("counts/poisson.stan"), example("counts/data.json")}, 2, {"--data"});
  CHECK(names().empty());
}

TEST_CASE_FIXTURE(Folder, "JDistlib's command lines validate, sample and resume") {
  const Words space{"--run",
                    "--sampler",
                    "rjmcmc",
                    "--model-space",
                    example("selection/space.rj.json"),
                    "--data",
                    example("selection/data.json")};
  const Words controls{
      "--chains", "4", "--within-scale", "0.20", "--within-target-accept", "0.30", "--target-jump-accept",
      "0.25"};
  jrjc(*this, space + Words{"--validate"}, 0, {"Validated RJ model space: 8 models, 24 directed moves\n"});
  jrjc(*this,
       space + controls +
           Words{"--warmup", "300", "--samples", "400", "--seed", "20260829", "--output", "out/results.txt",
                 "--checkpoint", "out/state"},
       0, {"1,600 draws from 4 chains", "Inclusion probabilities", "Verdict"});
  jrjc(*this, space + controls +
                  Words{"--samples", "100", "--resume", "out/state", "--output", "out/continued.txt",
                        "--checkpoint", "out/continued-state"});
  jrjc(*this, {"summary", "out/continued.txt", "out/results.txt", "--json"}, 0,
       {"\"draws\":2000", "\"verdict\":{\"reliable\":"});
  jrjc(*this, {"--run", "--input", example("counts/poisson.stan"), "--data", example("counts/data.json")}, 0,
       {"y_next"});
}

TEST_CASE_FIXTURE(Folder, "a report replaces neither draws nor inputs") {
  write("m.stan", "parameters { real x; } model { x ~ normal(0, 1); }");
  const Words sample{"sample", "m.stan", "--chains", "1", "--output", "draws.csv"};
  jrjc(*this, sample + Words{"--report", "draws.csv"}, 2, {"the same file"});
  jrjc(*this, sample + Words{"--report", "m.stan"}, 2, {"m.stan", "also an input"});
  jrjc(*this, sample + Words{"--report", "m.stan/page.html"}, 2, {"cannot write"});
  CHECK(names() == Words{"m.stan"});
  jrjc(*this, sample + Words{"--report", "page.html"});
  jrjc(*this, {"report", "draws.csv", "--output", "draws.csv"}, 2, {"also an input"});
  jrjc(*this, {"report", "draws.csv", "--output", "page.html"});
  CHECK(names() == Words{"draws.csv", "m.stan", "page.html"});
}

TEST_CASE_FIXTURE(Folder, "a quiet run still warns, and its files are found by the name that it was given") {
  const Words sample{"sample", example("counts/poisson.stan"), "--data", example("counts/data.json"),
                     "--quiet"};
  const Outcome sound = jrjc(*this, sample + Words{"--output", "draws.csv"});
  CHECK(sound.out + sound.err == "");
  const Outcome brief = jrjc(*this, sample + Words{"--samples", "10"});
  CHECK(brief.out.empty());
  CHECK(brief.err.find("ESS is under 100") != std::string::npos);
  jrjc(*this, sample + Words{"--json"}, 0, {"\"reliable\":true"});
  jrjc(*this, {"summary", "draws.csv"}, 2, {"give draws_*.csv"});
}

TEST_CASE_FIXTURE(Folder, "a device is written to, not replaced") {
  REQUIRE(mkfifo((path / "pipe").c_str(), 0600) == 0);
  Process process(*this, {"sample", example("prior-scale/space.rj.json"), "--data",
                          example("prior-scale/data.json"), "--output", "pipe"});
  CHECK(rows_of({path / "pipe"}).size() == 4000);
  CHECK(process.wait().status == 0);
  CHECK(std::filesystem::is_fifo(path / "pipe"));
}

}  // namespace
}  // namespace jrjc::test
