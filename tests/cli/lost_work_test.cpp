// What a run replaces, what it refuses to, and what it leaves when it fails.

#include "tests/cli/process.h"

namespace jrjc::test {
namespace {

namespace fs = std::filesystem;

const std::string normal = "parameters { real mu; } model { mu ~ normal(0, 1); }";
const Words sample{"sample", "m.stan", "--warmup", "50", "--quiet"};
const Words brief = sample + Words{"--samples", "20"};
const Words endless = sample + Words{"--samples", "1e9", "--thin", "20"};
const Words force{"--force"};

struct Desk : Folder {
  Desk() { write("m.stan", normal); }

  /// `sample` and `validate` both refuse, and change nothing.
  void refuses(Words words, const Words& expected) const {
    const Words before = names();
    jrjc(*this, words, 2, expected);
    words[0] = "validate";
    jrjc(*this, words, 2, expected);
    CHECK(names() == before);
  }

  void wait_for_draws(int chains) const {
    wait_until([&] {
      return chains == std::ranges::count_if(names(), [&](const std::string& name) {
               std::error_code gone;
               return name.ends_with(".rjdraws") && fs::file_size(path / name, gone) > 0 && !gone;
             });
    });
  }
};

TEST_CASE_FIXTURE(Desk, "a file that jrjc did not write is replaced only by force, and an input never") {
  write("notes_2.csv", "lp__,mu\n1,2\n");
  write("thesis.html", "<!DOCTYPE html><title>Thesis</title>");
  write("state.chain-3.rjckpt", "another program's");
  refuses(brief + Words{"--output", "notes.csv"}, {"notes_2.csv", "--force"});
  refuses(brief + Words{"--report", "thesis.html"}, {"thesis.html", "--force"});
  refuses(brief + Words{"--checkpoint", "state"}, {"state.chain-3.rjckpt", "--force"});
  refuses(brief + force + Words{"--chains", "1", "--output", "m.stan"}, {"also an input"});
  refuses(brief + Words{"--output", "m.stan/draws.csv"}, {"cannot write"});

  write("empty.csv", "");
  jrjc(*this, brief + Words{"--chains", "1", "--output", "empty.csv"});
  jrjc(*this, {"report", "empty.csv", "--output", "thesis.html"}, 2, {"--force"});
  jrjc(*this, {"report", "empty.csv", "--output", "empty.csv", "--force"}, 2, {"also an input"});
  CHECK(content_of(path / "thesis.html").ends_with("Thesis</title>"));
  jrjc(*this, {"report", "empty.csv", "--output", "thesis.html", "--force"});
  jrjc(*this, brief + force + Words{"--output", "notes.csv", "--checkpoint", "state"});
  CHECK(summary_of({path / "notes_2.csv"}).draws == 20);
}

TEST_CASE_FIXTURE(Desk, "a finished run is rerun with no flag, but another run's checkpoint is kept") {
  const Words files{"--output", "out/d.csv", "--report", "out/r.html"};
  const Words saving{"--checkpoint", "out/state"};
  jrjc(*this, Words{"validate", "m.stan"} + files + saving);
  CHECK(names() == Words{"m.stan"});
  jrjc(*this, brief + files + saving);
  jrjc(*this, brief + files + saving);
  write("m.stan", replaced(normal, "0, 1", "3, 1"));
  refuses(brief + files + saving, {"state.chain-1.rjckpt", "other models, data or settings"});
  refuses(brief + Words{"--resume", "out/state"}, {"has changed"});
  jrjc(*this, brief + files);
  jrjc(*this, brief + files + saving + force);
}

TEST_CASE_FIXTURE(Desk, "a run that is under way or was interrupted is not replaced") {
  const Words output{"--chains", "1", "--output", "d.csv"};
  Process first(*this, endless + output);
  wait_for_draws(1);
  refuses(brief + output + force, {"still running"});
  refuses(brief + output + Words{"--checkpoint", "elsewhere"}, {"d.csv", "still running"});
  REQUIRE(first.stop(SIGINT).status == 130);
  const std::string draws = content_of(path / "d.csv");
  refuses(endless + output, {"--resume d.csv", "--force"});
  refuses(brief + output, {"stopped before its end"});
  CHECK(content_of(path / "d.csv") == draws);
  jrjc(*this, brief + output + force);
  CHECK(names() == Words{"d.csv", "m.stan"});
}

TEST_CASE_FIXTURE(Desk, "an earlier run's other chains go with it, and those of another job stay") {
  const auto run = [&](const std::string& first, const std::string& chains) {
    jrjc(*this, brief + Words{"--first-chain", first, "--chains", chains, "--output", "d.csv"});
  };
  jrjc(*this, brief + Words{"--chains", "1", "--first-chain", "9", "--output", "d_9.csv"});
  run("1", "4");
  run("1", "2");
  CHECK(names() == Words{"d_1.csv", "d_2.csv", "d_9.csv", "m.stan"});
  run("3", "2");
  run("1", "2");
  CHECK(names() == Words{"d_1.csv", "d_2.csv", "d_3.csv", "d_4.csv", "d_9.csv", "m.stan"});
  run("1", "1");
  CHECK(names() == Words{"d.csv", "d_3.csv", "d_4.csv", "d_9.csv", "m.stan"});
}

TEST_CASE_FIXTURE(Desk, "a late fault keeps the draws before it, and replaces no earlier run") {
  const std::string faulty =
      normal + " generated quantities { array[1] int v = {1}; int z = v[mu > 2.5 ? 2 : 1]; }";
  const Words run = sample + Words{"--chains", "1", "--samples", "5000", "--output", "d.csv"};
  write("m.stan", faulty);
  jrjc(*this, run, 2, {"m.stan:1:", "are in d.csv"});
  const RunSummary cut = summary_of({path / "d.csv"});
  CHECK_FALSE(cut.reliable());
  CHECK(warns(cut, "ended early"));

  write("m.stan", normal);
  jrjc(*this, run);
  const std::vector<std::string> rows = rows_of({path / "d.csv"});
  const auto is_past = [](const std::string& row) { return std::stod(row.substr(row.rfind(',') + 1)) > 2.5; };
  CHECK(cut.draws == std::ranges::find_if(rows, is_past) - rows.begin());

  write("m.stan", faulty);
  jrjc(*this, run, 2, {"are in d.partial.csv"});
  CHECK(rows_of({path / "d.csv"}) == rows);
  CHECK(names() == Words{"d.csv", "d.partial.csv", "m.stan"});
}

TEST_CASE_FIXTURE(Desk, "a run with no likelihood says so wherever it is read") {
  write("m.stan", "data { real y; } parameters { real mu; } model { mu ~ normal(0, 1); y ~ normal(mu, 1); }");
  const Words priors{"m.stan", "--set", "y=9", "--no-likelihood", "--chains", "1", "--output", "d.csv"};
  jrjc(*this, Words{"sample"} + priors);
  jrjc(*this, {"summary", "d.csv"}, 0, {"draws are from the prior"});
  jrjc(*this, {"summary", "d.csv", "--json"}, 0, {"\"likelihood\":false"});
  jrjc(*this, {"report", "d.csv", "--output", "r.html"});
  CHECK(content_of(path / "r.html").find("<h1>These draws are from the prior") != std::string::npos);

  jrjc(*this, {"validate", example("prior-scale/space.rj.json"), "--data", example("prior-scale/data.json"),
               "--no-likelihood", "--output", "d.csv"});
  CHECK(summary_of({path / "d.csv"}).kind == SpaceKind::Single);
  jrjc(*this,
       {"validate", example("prior-scale/space.rj.json"), "--data", example("prior-scale/data.json"),
        "--format", "stan"},
       2, {"one model"});
}

}  // namespace
}  // namespace jrjc::test
