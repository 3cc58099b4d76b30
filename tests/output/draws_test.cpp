#include "support/names.h"
#include "tests/support/runs.h"

namespace jrjc::test {
namespace {

SampleOptions short_run(const std::filesystem::path& output) {
  return {.warmup = 50, .samples = 60, .output = output};
}

TEST_CASE_FIXTURE(Folder, "tidy draws read back to the same values and the same summary") {
  std::vector<double> drawn;
  SampleOptions options = short_run(path / "deep" / "draws.csv");
  const auto keep = [&](const Draw& draw) {
    if (draw.chain == 1) drawn.insert(drawn.end(), draw.values.begin(), draw.values.end());
  };
  const RunSummary summary = sample(small_space(), {}, options, {.on_draw = keep}).summary.value();
  const std::string text = content_of(options.output);
  CHECK(text.find("\n# diagnostics=" + to_json(summary) +
                  "\nchain,draw,model_id,model_name,kind,parameter,value,log_joint\n1,1,") != text.npos);
  CHECK(text.find(",2,c,model,,,-1.2039728043259361\n") != text.npos);
  CHECK(to_json(summary_of({options.output})) == to_json(summary));

  std::vector<double> written;
  for (const std::string& row : rows_of({options.output})) {
    const std::size_t name = row.find("parameter,");
    if (row.starts_with("1,") && name != row.npos) written.push_back(std::stod(row.substr(name + 12)));
  }
  CHECK(written == drawn);

  std::string windows = "\xEF\xBB\xBF";
  for (const char character : text) windows += character == '\n' ? "\r\n" : std::string(1, character);
  CHECK(to_json(summary_of({write("windows.csv", windows)})) == to_json(summary));
}

TEST_CASE_FIXTURE(Folder, "Stan CSV has a file for each chain, and reads back") {
  const Target target = Target().add_model("my model", normals({{"L[1,2]", 0, 1}, {"t.2", 5, 1}}));
  const SampleResult result = sample(target, {}, short_run(path / "out.csv"));
  CHECK(names() == std::vector<std::string>{"out_1.csv", "out_2.csv", "out_3.csv", "out_4.csv"});
  const std::string text = content_of(path / "out_3.csv");
  CHECK(text.find("\n# id = 3\n") != text.npos);
  CHECK(text.find("divergent__,energy__,L.1.2,t:2\n# Adaptation terminated\n") != text.npos);
  CHECK(to_json(summary_of(result.draw_files)) == to_json(*result.summary));
  check_refused([&] { sample(small_space(), {}, {.format = DrawFormat::Stan}); }, {"one model"});
}

TEST_CASE_FIXTURE(Folder, "the files of other programs are summarised") {
  const auto stan = write("stan.csv",
                          "#     num_warmup = 1 (Default)\n#     save_warmup = true\n"
                          "lp__,n_leapfrog__,divergent__,theta.2\n0,1,1,100\n# Adaptation terminated\n"
                          "-1,3,0,1\n-2,3,1,2\n-3,3,0,+6\n# Elapsed\n");
  const RunSummary from_stan = summary_of({stan});
  CHECK(named(from_stan.quantities, "theta[2]").mean == doctest::Approx(3));
  CHECK(from_stan.divergences == 1);

  std::string tidy = "chain,draw,model_id,model_name,kind,parameter,value,log_joint\n";
  for (int draw = 0; const char model : std::string("aabcabbaa")) {
    tidy += "1," + std::to_string(draw++) + "," + std::to_string(model - 'a') + "," + model + ",model,,,0\n";
  }
  const RunSummary from_tidy = summary_of({write("tidy.csv", tidy)});
  CHECK(from_tidy.models.at(0).posterior.visits == 5);
  CHECK(from_tidy.model_changes == 5);
  CHECK(from_tidy.round_trips == 2);
}

TEST_CASE_FIXTURE(Folder, "chains that ran apart join to the run that had them together") {
  SampleOptions options = short_run(path / "all.csv");
  const RunSummary together = run(small_space(), {}, options);
  options.chains = 3;
  options.first_chain = 2;
  options.output = path / "rest.csv";
  run(small_space(), {}, options);
  options.chains = options.first_chain = 1;
  options.output = path / "first.csv";
  run(small_space(), {}, options);
  CHECK(rows_of({path / "first.csv", path / "rest.csv"}) == rows_of({path / "all.csv"}));
  CHECK(to_json(summary_of({path / "rest.csv", path / "first.csv"})) == to_json(together));
  check_refused([&] { summary_of({path / "all.csv", path / "first.csv"}); }, {"twice"});

  options.seed = 2;
  run(small_space(), {}, options);
  check_refused([&] { summary_of({path / "rest.csv", path / "first.csv"}); },
                {"first.csv", "not from the same run"});
}

TEST_CASE_FIXTURE(Folder, "damaged draws are refused") {
  run(small_space(), {}, short_run(path / "draws.csv"));
  const std::string text = content_of(path / "draws.csv");
  const auto refuses = [&](const std::string& content, std::initializer_list<std::string> words) {
    check_refused([&] { summary_of({write("bad.csv", content)}); }, words);
  };
  refuses(text.substr(0, text.find("\n4,60,") + 1), {"bad.csv", "chain 4 has 59 draws"});
  refuses(text.substr(0, text.size() - 4), {"bad.csv", "cut"});
  refuses(replaced(text, "\n1,2,", "\n1,7,"), {"bad.csv:", "draw 7"});
  refuses(replaced(text, "\n1,1,", "\n9,1,"), {"bad.csv:5:1", "chain 9"});
  refuses(replaced(text, "parameter,x,", "parameter,x,NA"), {"not a number"});
  refuses(replaced(text, "\"version\":1", "\"version\":2"), {"format 2"});
  refuses(replaced(text, "\"firstDraw\":1", "\"firstDraw\":[]"), {"run="});
  refuses("", {"not a file of draws"});
  check_refused([&] { summary_of({path / "absent.csv"}); }, {"absent.csv", "cannot read"});
}

TEST_CASE_FIXTURE(Folder, "names stay text in cells and comments") {
  const std::vector<std::string> hostile{"=SUM(A1)", "a,=1+1", "say \"hi\" # é", "'quoted", " @x"};
  Target target;
  for (const std::string& name : hostile) target.add_model(name, normals({{"-x", 0, 1}}));
  const RunSummary summary = run(target, {}, short_run(path / "draws.csv"));
  const std::string text = content_of(path / "draws.csv");
  for (const std::string start : {"\"=", ",=SUM", ",-x", "\"-x", "\" @"})
    CHECK_MESSAGE(text.find(start) == text.npos, start);
  CHECK(text.find(",=") > text.find("\nchain,"));
  CHECK(text.find(",'=SUM(A1),") != text.npos);
  const RunSummary again = summary_of({path / "draws.csv"});
  for (const std::string& name : hostile) CHECK(named(again.models, name).posterior.visits > 0);
  CHECK(to_json(again) == to_json(summary));
  CHECK(printable("a\x1b[2J\xff\xc2\x9b é") == "a?[2J??? é");
}

TEST_CASE("Stan's column names convert both ways") {
  for (const auto& [ours, stans] :
       {std::pair("a", "a"), {"a[10,2]", "a.10.2"}, {"t.2[3]", "t:2.3"}, {"t[1].2", "t.1:2"}}) {
    CHECK(to_stan_name(ours) == stans);
    CHECK(from_stan_name(stans) == ours);
  }
}

}  // namespace
}  // namespace jrjc::test
