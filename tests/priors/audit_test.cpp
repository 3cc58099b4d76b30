// Each space in spaces/ starts at `//==`, and each further model of it at `//--`. A heading may go on with
// `| NAME=VALUE` for a model's own data, `| count` for a family over K, or `| subset` for one over K and
// `active`. A parameter's line ends with its verdict and parts of the explanation, separated by `|`.

#include "runtime/priors/audit.h"

#include <doctest/doctest.h>

#include <numeric>
#include <sstream>

#include "compiler/check/check.h"
#include "jrjc/error.h"
#include "runtime/data/data_set.h"
#include "tests/compiler/sections.h"

namespace jrjc {

namespace {

constexpr std::string_view data_block =
    "data { int N; int K; array[K] int active; vector[N] y; vector[N] s; real one; real L; int on; array[N] "
    "int count; } ";
constexpr std::string_view data_text =
    R"({"N": 3, "K": 2, "active": [1, 3], "y": [0.5, 1.5, 4.5], "s": [1, 2, 4],
                                           "one": 1, "L": 0, "on": 1, "count": [0, 2, 1]})";

std::vector<std::string> split(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream >> std::ws, part, '|');)
    parts.push_back(part.substr(0, part.find_last_not_of(' ') + 1));
  return parts;
}

DataSet data_with(const std::string& setting) {
  DataSet shared;
  DataSet own;
  shared.add_json_text(data_text, "data");
  if (setting.find('=') != std::string::npos) own.add_set_argument(setting);
  return shared.overlaid(own);
}

std::vector<Member> members_of(bool is_subset) {
  std::vector<Member> members;
  for (std::int64_t size = is_subset ? 0 : 1; size <= 3; ++size) {
    std::vector<std::int64_t> active(static_cast<std::size_t>(size));
    std::iota(active.begin(), active.end(), 1);
    members.push_back({{"K", {size}}, {"active", active}});
  }
  return members;
}

PriorReport audit(std::span<const testing::Section> sections) {
  std::vector<DataSet> data;
  data.reserve(sections.size());
  std::vector<AuditedModel> models;
  const ModelOptions options{.cache = false};
  for (const testing::Section& section : sections) {
    const std::vector<std::string> heading = split(section.heading);
    const std::string setting = heading.size() > 1 ? heading[1] : "";
    SourceFile source = section.source;
    source.text.insert(std::min(source.text.find("\ntransformed data"), source.text.find("\nparameters")) + 1,
                       data_block);
    models.push_back({"model" + std::to_string(models.size() + 1), check_source(source),
                      &data.emplace_back(data_with(setting))});
    if (setting == "count" || setting == "subset") {
      models.back().own_variables = {"K", "active"};
      return audit_family(models.back(), members_of(setting == "subset"), options);
    }
    if (!setting.empty()) models.back().own_variables = {setting.substr(0, setting.find('='))};
  }
  // A space of one is compared with a model that has no parameters.
  if (models.size() == 1) models.push_back({"empty", check_source({"empty.stan", ""}), data.data()});
  return audit_models(models, options);
}

void check_space(std::span<const testing::Section> sections) {
  const PriorReport report = audit(sections);
  auto verdict = report.parameters.begin();
  for (const testing::Section& section : sections) {
    for (const auto& expectation : section.expectations) {
      REQUIRE(verdict != report.parameters.end());
      const std::string found = to_string(PriorReport{{*verdict}}) + verdict->remedy;
      const std::vector<std::string> parts = split(expectation.second);
      for (const std::string& part : parts) {
        CHECK_MESSAGE(found.find(&part == parts.data() ? "  " + part + "  " : part) != std::string::npos,
                      section.source.name, ":", expectation.first, ": expected '", part, "' in ", found);
      }
      ++verdict;
    }
  }
  CHECK_MESSAGE(verdict == report.parameters.end(), sections.front().heading);
}

PriorReport audit_pair(const std::string& first, const std::string& second) {
  return audit(std::vector<testing::Section>{{"", {"first.stan", "\n" + first}},
                                             {"", {"second.stan", "\n" + second}}});
}

}  // namespace

TEST_CASE("each parameter gets the verdict written beside it") {
  for (const auto& path : testing::files_in("tests/priors/spaces")) {
    const std::vector<testing::Section> sections = testing::read_sections(path);
    for (auto first = sections.begin(); first != sections.end();) {
      const auto next = std::find_if(first + 1, sections.end(),
                                     [](const auto& each) { return each.heading.starts_with("//=="); });
      check_space({first, next});
      first = next;
    }
  }
}

TEST_CASE("models that describe different data are told apart") {
  const auto mismatch = [](const std::string& first, const std::string& second) {
    const auto program = [](const std::string& likelihood) {
      return "transformed data { vector[N] z = (y - mean(y)) / sd(y); vector[N] logs; for (n in 1:N) logs[n] "
             "= log(y[n]); }"
             "parameters { real mu; } model { mu ~ normal(0, 1); " +
             likelihood + " }";
    };
    const PriorReport report = audit_pair(program(first), program(second));
    return doctest::String(report.mismatches.empty() ? "" : report.mismatches.front().c_str());
  };
  const std::string plain = "y ~ normal(mu, 1);";
  CHECK(mismatch(plain, "log(y) ~ normal(mu, 1);") ==
        doctest::Contains("'model2' gives a density to log of 'y', and 'model1' to 'y'"));
  CHECK(mismatch("logs ~ normal(mu, 1);", plain) == doctest::Contains("first.stan:2"));
  CHECK(mismatch(plain, "z ~ normal(mu, 1);") == doctest::Contains("a multiple of 'y'"));
  CHECK(mismatch("y[2:] ~ normal(mu * y[:N - 1], 1);", "for (n in 3:N) y[n] ~ normal(mu * y[n - 2], 1);") ==
        doctest::Contains("'model2' gives a distribution to 1 fewer of the values of 'y'"));
  CHECK(mismatch(plain, plain + "s ~ normal(mu, 1);") ==
        doctest::Contains("gives 's' a distribution, and 'model1' does not"));

  for (const char* same :
       {"logs ~ normal(mu, 1); target += -sum(logs);", "y ~ lognormal(mu, 1);",
        "z ~ normal(mu, 1); target += -N * log(sd(y));",
        "y[1] ~ normal(0, 1); y[2:] - y[:N - 1] ~ normal(mu, 1);",
        "if (on) for (n in 1:N) y[n] ~ normal(mu, 1) T[0, ];",
        "for (n in 1:N) target += log_mix(0.5, normal_lpdf(y[n] | mu, 1), normal_lpdf(y[n] | 0, 1));",
        "y[2:] ~ normal(mu, 1); target += -0.5 * (y[1] - mu)^2;", ""}) {
    CHECK_MESSAGE(mismatch(plain, same) == "", same);
  }
  CHECK(mismatch("log(y) ~ normal(mu, 1);", "logs ~ cauchy(mu, 1);") == "");
}

TEST_CASE("a report marks the evidence, warns and refuses") {
  using enum PriorReport::Evidence;
  const std::string whole = "parameters { real x; }\nmodel { x ~ normal(0, 1); }";
  const std::string half = "parameters { real<lower=0> x; }\nmodel { x ~ normal(0, 1); }";
  const std::string by_hand = "parameters { real x; }\nmodel { target += -x^2; }";
  CHECK(audit_pair(whole, whole).evidence == Exact);
  CHECK(audit_pair(half, half).evidence == UpToSharedConstant);
  CHECK(prior_warnings(audit_pair(half, half)).empty());

  const PriorReport doubtful = audit_pair(whole, by_hand);
  CHECK(doubtful.evidence == Unverified);
  CHECK(prior_warnings(doubtful).size() == 1);
  CHECK_NOTHROW(throw_refusals(doubtful));

  CHECK_THROWS_WITH_AS(throw_refusals(audit_pair(whole, half)), doctest::Contains("second.stan:3:9: error"),
                       InputError);
}

}  // namespace jrjc
