#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <memory>
#include <string>

#include "jrjc/jrjc.h"
#include "tests/support/runs.h"

namespace {

void succeeds(jrjc_error* error) {
  const std::string message = jrjc_error_message(error);
  jrjc_error_free(error);
  REQUIRE_MESSAGE(error == nullptr, message);
}

void fails(jrjc_error* error, int kind, const std::string& words) {
  const std::string message = jrjc_error_message(error);
  CHECK(jrjc_error_kind(error) == kind);
  CHECK_MESSAGE(message.find(words) != std::string::npos, message);
  jrjc_error_free(error);
}

template <class Handle, class Create, class... Arguments>
auto made(void (*free)(Handle*), Create create, Arguments... arguments) {
  Handle* handle = nullptr;
  succeeds(create(arguments..., &handle));
  return std::unique_ptr<Handle, void (*)(Handle*)>(handle, free);
}

auto uncached() {
  auto options = made(jrjc_options_free, jrjc_options_create);
  succeeds(jrjc_options_set(options.get(), "cache", "false"));
  return options;
}

double log_standard_normal(double x) { return -0.5 * x * x - 0.5 * std::log(2 * M_PI); }

/// `vector scaled(vector v)` multiplies by `*user`. It rejects a first element of 0, and fails for 1.
const jrjc_function scaled{
    .name = "scaled",
    .value = [](void* user, const jrjc_argument* arguments, size_t, double* result, size_t size) -> int {
      for (size_t i = 0; i < size; ++i) result[i] = *static_cast<double*>(user) * arguments[0].values[i];
      return arguments[0].values[0] == 0 ? JRJC_REJECT : arguments[0].values[0] == 1 ? JRJC_FAIL : JRJC_DONE;
    },
    .pullback = [](void* user, const jrjc_argument* arguments, size_t, const double*, const double* weights,
                   size_t size) -> int {
      for (size_t i = 0; i < size; ++i) arguments[0].adjoints[i] += *static_cast<double*>(user) * weights[i];
      return JRJC_DONE;
    },
    .shape = [](void*, const jrjc_argument* arguments, size_t, int64_t* shape, size_t) -> int {
      shape[0] = arguments[0].shape[0];
      return JRJC_DONE;
    }};

TEST_CASE("the C API returns errors as values, and makes no handle then") {
  CHECK(jrjc_abi_version() == JRJC_ABI_VERSION);
  auto* program = reinterpret_cast<jrjc_program*>(1);
  fails(jrjc_program_from_source("model { x ~ normal(0, 1); }", "bad.stan", nullptr, &program),
        JRJC_ERROR_INPUT, "bad.stan:1:9");
  CHECK(program == nullptr);
  fails(jrjc_program_from_file("no such file.stan", nullptr, &program), JRJC_ERROR_INPUT,
        "no such file.stan");
  fails(jrjc_program_from_source(nullptr, nullptr, nullptr, &program), JRJC_ERROR_INPUT, "text is null");
  fails(jrjc_data_create(nullptr), JRJC_ERROR_INPUT, "null");
  fails(jrjc_log_density(nullptr, nullptr, 0, nullptr, nullptr), JRJC_ERROR_INPUT, "null");
  jrjc_model_free(nullptr);

  const auto data = made(jrjc_data_free, jrjc_data_create);
  fails(jrjc_data_add_json(data.get(), "{\"x\": "), JRJC_ERROR_INPUT, "<data>:1:");
  const std::array<int64_t, 2> shape = {-1, -1};
  const double value = 1;
  fails(jrjc_data_add_array(data.get(), "x", shape.data(), 2, &value, 1), JRJC_ERROR_INPUT, "x");

  const auto options = uncached();
  fails(jrjc_options_set(options.get(), "chain", "2"), JRJC_ERROR_INPUT, "the options are: chains");
  fails(jrjc_options_set(options.get(), "chains", "2.5"), JRJC_ERROR_INPUT, "a whole number");
  fails(jrjc_options_set(options.get(), "seed", "0.5"), JRJC_ERROR_INPUT, "a whole number");
  fails(jrjc_options_set(options.get(), "format", "csv"), JRJC_ERROR_INPUT, "tidy, stan or wide");
  jrjc_result* result = nullptr;
  fails(jrjc_validate(made(jrjc_target_free, jrjc_target_create).get(), nullptr, nullptr, &result),
        JRJC_ERROR_INPUT, "no model");
}

TEST_CASE("a C workspace outlives all that it was made from") {
  double factor = 3;
  std::string printed;
  const auto workspace = [&] {
    const auto environment = made(jrjc_environment_free, jrjc_environment_create);
    jrjc_function function = scaled;
    function.user = &factor;
    succeeds(jrjc_environment_add_function(environment.get(), &function));
    const auto program = made(jrjc_program_free, jrjc_program_from_source, R"(
      functions { vector scaled(vector v); }
      data { row_vector[2] w; }
      transformed data { print(w); }
      parameters { vector[2] v; real<lower=0> s; }
      model { target += w * scaled(v); }
      generated quantities { real u = uniform_rng(0, 1); })",
                              "m.stan", environment.get());
    const auto data = made(jrjc_data_free, jrjc_data_create);
    const int64_t size = 2;
    succeeds(jrjc_data_add_array(data.get(), "w", &size, 1, std::array{10.0, 100.0}.data(), 2));
    const auto options = uncached();
    succeeds(jrjc_options_set_cancel(options.get(), made(jrjc_cancel_free, jrjc_cancel_create).get()));
    succeeds(jrjc_options_on_print(
        options.get(), [](void* user, const char* line) { *static_cast<std::string*>(user) += line; },
        &printed));
    const auto model = made(jrjc_model_free, jrjc_model_compile, program.get(), data.get(), options.get());
    CHECK(jrjc_model_dimension(model.get()) == 3);
    CHECK(jrjc_model_column_count(model.get()) == 4);
    CHECK(jrjc_model_column(model.get(), 1) == std::string("v[2]"));
    CHECK(jrjc_model_column(model.get(), 4) == nullptr);
    CHECK(jrjc_model_variable(model.get(), 0)->shape[0] == 2);
    CHECK(jrjc_model_variable(model.get(), 2)->kind == JRJC_GENERATED);
    CHECK(jrjc_model_variable(model.get(), 3) == nullptr);
    return made(jrjc_workspace_free, jrjc_workspace_create, model.get());
  }();
  CHECK(printed == "[10,100]");

  std::array<double, 3> point = {2, 1, 0}, gradient{}, back{};
  double value = 0;
  succeeds(jrjc_log_density(workspace.get(), point.data(), 3, &value, gradient.data()));
  CHECK(value == 360);
  CHECK(gradient == std::array<double, 3>{30, 300, 1});
  fails(jrjc_log_density(workspace.get(), point.data(), 2, &value, nullptr), JRJC_ERROR_INPUT, "needs 3");

  std::array<double, 4> values{};
  succeeds(jrjc_constrain(workspace.get(), point.data(), 3, values.data(), 4));
  CHECK(values[2] == 1);
  succeeds(jrjc_generate(workspace.get(), point.data(), 3, 1, 1, values.data(), 4));
  CHECK(std::abs(values[3] - 0.5) < 0.5);
  succeeds(jrjc_unconstrain(workspace.get(), values.data(), 4, back.data(), 3));
  CHECK(back == point);
  const auto start = made(jrjc_data_free, jrjc_data_create);
  succeeds(jrjc_data_add_json(start.get(), R"({"v": [0, 5]})"));
  succeeds(jrjc_unconstrain_data(workspace.get(), start.get(), point.data(), 3));

  succeeds(jrjc_log_density(workspace.get(), point.data(), 3, &value, nullptr));
  CHECK(value == -INFINITY);
  const char* reason = nullptr;
  succeeds(jrjc_explain_rejection(workspace.get(), point.data(), 3, &reason));
  CHECK(std::string(reason).find("scaled: the host rejects") != std::string::npos);
  point[0] = 1;
  fails(jrjc_log_density(workspace.get(), point.data(), 3, &value, nullptr), JRJC_ERROR_CALLBACK, "scaled");
}

TEST_CASE("a C workspace gives the parts of a density, and weighs the likelihood's terms") {
  const char* source =
      "data { vector[2] y; } parameters { real<lower=0> m; } model { m ~ std_normal(); y ~ normal(m, 1); }";
  const auto program = made(jrjc_program_free, jrjc_program_from_source, source, "parts.stan", nullptr);
  const auto data = made(jrjc_data_free, jrjc_data_create);
  succeeds(jrjc_data_add_json(data.get(), R"({"y": [3, 0]})"));
  const auto model = made(jrjc_model_free, jrjc_model_compile, program.get(), data.get(), uncached().get());
  const auto workspace = made(jrjc_workspace_free, jrjc_workspace_create, model.get());
  const double point = std::log(2.0);
  double value = 0;
  double gradient = 0;
  succeeds(jrjc_log_part(workspace.get(), JRJC_PRIOR, &point, 1, &value, &gradient));
  CHECK(value == doctest::Approx(log_standard_normal(2)));
  CHECK(gradient == doctest::Approx(-4));
  succeeds(jrjc_log_part(workspace.get(), JRJC_JACOBIAN, &point, 1, &value, nullptr));
  CHECK(value == doctest::Approx(point));
  fails(jrjc_log_part(workspace.get(), 3, &point, 1, &value, nullptr), JRJC_ERROR_INPUT, "part");

  double above = 0;
  double below = 0;
  for (const auto& [moved, slope] : {std::pair(point + 1e-5, &above), std::pair(point - 1e-5, &below)})
    succeeds(jrjc_log_density(workspace.get(), &moved, 1, &value, slope));
  const std::array points = {point + 1e-5, point - 1e-5, point};
  std::array<double, 3> values{};
  std::array<double, 3> slopes{};
  succeeds(jrjc_log_densities(workspace.get(), points.data(), 1, 3, values.data(), slopes.data()));
  CHECK(slopes[0] == doctest::Approx(above).epsilon(1e-12));
  CHECK(slopes[1] == doctest::Approx(below).epsilon(1e-12));
  values = {};
  succeeds(jrjc_log_densities(workspace.get(), points.data(), 1, 3, values.data(), nullptr));
  CHECK(values[1] == doctest::Approx(value).epsilon(1e-12));
  succeeds(jrjc_log_densities(workspace.get(), nullptr, 1, 0, nullptr, nullptr));
  fails(jrjc_log_densities(workspace.get(), points.data(), 3, 1, values.data(), nullptr), JRJC_ERROR_INPUT,
        "needs 1");
  const double direction = 3;
  succeeds(jrjc_hessian_product(workspace.get(), &point, 1, &direction, &value));
  CHECK(value == doctest::Approx(direction * (above - below) / 2e-5));
  const size_t* rows = nullptr;
  const size_t* columns = nullptr;
  const double* terms = nullptr;
  size_t count = 0;
  succeeds(jrjc_hessian(workspace.get(), &point, 1, &rows, &columns, &terms, &count));
  REQUIRE(count == 1);
  CHECK(rows[0] + columns[0] == 0);
  CHECK(terms[0] == doctest::Approx(value / direction));

  succeeds(jrjc_pointwise(workspace.get(), &point, 1, &terms, &count));
  REQUIRE(count == 2);
  CHECK(terms[1] == doctest::Approx(log_standard_normal(2)));
  const std::array weights{3.0, 0.5};
  succeeds(jrjc_weighted_likelihood(workspace.get(), &point, 1, weights.data(), 2, &value, &gradient));
  CHECK(value == doctest::Approx(3 * log_standard_normal(1) + 0.5 * log_standard_normal(2)));
  CHECK(gradient == doctest::Approx(4));
  fails(jrjc_weighted_likelihood(workspace.get(), &point, 1, weights.data(), 1, &value, &gradient),
        JRJC_ERROR_INPUT, "needs 2");
}

/// A model of no parameters and a standard normal, of equal evidence, joined by a move.
auto host_space() {
  auto target = made(jrjc_target_free, jrjc_target_create);
  const jrjc_host_model empty{.log_joint = [](void*, const double*, double* value, double*) -> int {
    *value = 0;
    return JRJC_DONE;
  }};
  const char* const name = "x";
  const jrjc_host_model normal{
      .parameters = &name,
      .dimension = 1,
      .log_joint = [](void*, const double* point, double* value, double* gradient) -> int {
        *value = log_standard_normal(point[0]);
        if (gradient != nullptr) gradient[0] = -point[0];
        return JRJC_DONE;
      },
      .has_gradient = 1};
  const std::array priors = {0.3, 0.7};
  succeeds(jrjc_target_add_host_model(target.get(), "empty", &empty, &priors[0]));
  succeeds(jrjc_target_add_host_model(target.get(), "normal", &normal, &priors[1]));
  const jrjc_move move{
      .name = "birth",
      .from = "empty",
      .to = "normal",
      .forward = [](void*, const double*, size_t, jrjc_random* random, jrjc_proposal* proposal) -> int {
        const double drawn = jrjc_random_normal(random);
        proposal->point[0] = 2 * drawn;
        proposal->log_forward = log_standard_normal(drawn);
        proposal->log_jacobian = std::log(2);
        return JRJC_DONE;
      },
      .reverse = [](void*, const double* point, size_t, jrjc_random*, jrjc_proposal* proposal) -> int {
        proposal->log_reverse = log_standard_normal(point[0] / 2);
        proposal->log_jacobian = -std::log(2);
        return JRJC_DONE;
      }};
  succeeds(jrjc_target_add_move(target.get(), &move));
  return target;
}

TEST_CASE("a C host samples its own models and moves") {
  const auto result = made(jrjc_result_free, jrjc_sample, host_space().get(), nullptr, nullptr);
  CHECK(jrjc_result_reliable(result.get()));
  CHECK(jrjc_result_draws(result.get()) == 4000);
  const jrjc_probability* first = jrjc_result_model(result.get(), 0);
  CHECK(first->name == std::string("normal"));
  CHECK(first->mcse < 0.015);
  CHECK(std::abs(first->probability - 0.7) < 4.5 * first->mcse);
  CHECK(std::abs(first->log_evidence) < 0.05);
  CHECK(jrjc_result_model(result.get(), 2) == nullptr);
  CHECK(jrjc_result_inclusion(result.get(), 0)->probability == first->probability);
  CHECK(std::abs(jrjc_result_quantity(result.get(), 0)->quantiles[4] - 1.96) < 0.25);
  CHECK(std::string(jrjc_result_json(result.get())).starts_with('{'));
  CHECK(std::string(jrjc_result_text(result.get())).find("normal") != std::string::npos);
}

TEST_CASE("a C host gives models data of their own, and weights") {
  const jrjc::test::Folder folder;
  const std::string program = folder.write("m.stan", "data { real y; real s; } model { y ~ normal(0, s); }");
  const std::string one = program + ":" + folder.write("one.json", R"({"y": 0, "s": 1})").string();
  const std::string two = program + ":" + folder.write("two.json", R"({"y": 0, "s": 2})").string();
  const std::array paths = {one.c_str(), two.c_str()};
  const auto target = made(jrjc_target_free, jrjc_target_from_files, paths.data(), paths.size(), nullptr);
  fails(jrjc_target_set_prior_weight(target.get(), "m", 1), JRJC_ERROR_INPUT, "no model named 'm'");
  succeeds(jrjc_target_set_prior_weight(target.get(), "one", 1));
  succeeds(jrjc_target_set_prior_weight(target.get(), "two", 6));
  const auto result = made(jrjc_result_free, jrjc_sample, target.get(), nullptr, uncached().get());
  const jrjc_probability* first = jrjc_result_model(result.get(), 0);
  CHECK(first->name == std::string("two"));
  jrjc::test::check_estimate("P(two)", first->probability, first->mcse, 0.75, 0.015);
}

TEST_CASE("a C host samples files and a table, and reads its draws back") {
  const jrjc::test::Folder folder;
  std::filesystem::create_directory(folder / "parts");
  folder.write("parts/data.stan", "data { vector[2] y; real scale; }");
  const std::string model =
      folder.write("m.stan", "#include data.stan\nparameters { real mu; } model { y ~ normal(mu, scale); }");
  const auto environment = made(jrjc_environment_free, jrjc_environment_create);
  succeeds(jrjc_environment_add_include_path(environment.get(), (folder / "parts").c_str()));
  const auto target =
      made(jrjc_target_free, jrjc_target_from_files, std::array{model.c_str()}.data(), 1, environment.get());
  const auto data = made(jrjc_data_free, jrjc_data_create);
  succeeds(jrjc_data_add_table(data.get(), "y", folder.write("y.csv", "x,y\n0,4\n0,6\n").c_str(), "y"));
  succeeds(jrjc_data_add_json_file(data.get(), folder.write("data.json", R"({"scale": 0.1})").c_str()));
  const auto options = uncached();
  const std::string draws = folder / "draws.csv";
  succeeds(jrjc_options_set(options.get(), "chains", "1"));
  succeeds(jrjc_options_set(options.get(), "output", draws.c_str()));

  const auto result = made(jrjc_result_free, jrjc_sample, target.get(), data.get(), options.get());
  const double mean = jrjc_result_quantity(result.get(), 0)->mean;
  CHECK(std::abs(mean - 5) < 0.02);
  const std::array paths = {draws.c_str()};
  CHECK(jrjc_result_quantity(made(jrjc_result_free, jrjc_summarize_files, paths.data(), 1).get(), 0)->mean ==
        doctest::Approx(mean));
  made(jrjc_result_free, jrjc_write_report, paths.data(), 1, (folder / "page.html").c_str());
  CHECK(jrjc::test::content_of(folder / "page.html").find("<svg") != std::string::npos);
}

TEST_CASE("a C host saves an evidence, and compares it") {
  const jrjc::test::Folder folder;
  const std::string model =
      folder.write("m.stan", "parameters { real x; } model { x ~ normal(0, 1); 2 ~ normal(x, 1); }");
  const std::string file = folder / "m.json";
  const std::array paths = {model.c_str(), file.c_str()};
  const auto target = made(jrjc_target_free, jrjc_target_from_files, paths.data(), 1, nullptr);
  const auto options = uncached();
  succeeds(jrjc_options_set(options.get(), "output", file.c_str()));
  const auto result = made(jrjc_result_free, jrjc_evidence, target.get(), nullptr, options.get());
  CHECK(jrjc_result_reliable(result.get()));
  const jrjc_probability& found = *jrjc_result_model(result.get(), 0);
  jrjc::test::check_estimate("the log evidence", found.log_evidence, found.log_evidence_mcse,
                             jrjc::test::log_normal(2, 0, std::sqrt(2)), 0.02);
  const auto joined = made(jrjc_result_free, jrjc_compare, &paths[1], 1);
  CHECK(std::string(jrjc_result_json(joined.get())) == jrjc_result_json(result.get()));
}

TEST_CASE("a C host validates a family, and starts it where it likes") {
  const auto program = made(jrjc_program_free, jrjc_program_from_source,
                            "data { int K; } parameters { vector[K] x; real<lower=0> s; } model { x ~ "
                            "normal(0, s); s ~ exponential(1); }",
                            nullptr, nullptr);
  const auto target =
      made(jrjc_target_free, jrjc_target_from_family, program.get(),
           R"({"type": "count", "size": "K", "min": 0, "max": 2, "prior": {"type": "uniform"}})");
  const auto options = uncached();
  const auto validation = made(jrjc_result_free, jrjc_validate, target.get(), nullptr, options.get());
  CHECK(std::string(jrjc_result_text(validation.get())).starts_with("Validated"));
  CHECK(jrjc_result_json(validation.get()) == nullptr);

  const auto start = made(jrjc_data_free, jrjc_data_create);
  succeeds(jrjc_data_add_json(start.get(), R"({"s": -1})"));
  succeeds(jrjc_options_set_init(options.get(), start.get()));
  jrjc_result* result = nullptr;
  fails(jrjc_sample(target.get(), nullptr, options.get(), &result), JRJC_ERROR_INPUT, "-1");
}

TEST_CASE("a C host cancels from a callback") {
  const auto cancel = made(jrjc_cancel_free, jrjc_cancel_create);
  const auto options = uncached();
  succeeds(jrjc_options_set(options.get(), "samples", "100000000"));
  succeeds(jrjc_options_set_cancel(options.get(), cancel.get()));
  const auto stop_in_normal = [](void* user, const jrjc_draw* draw) {
    const char* column = jrjc_draw_column(draw, 0);
    if (column != nullptr && column == std::string("x")) jrjc_cancel_set(static_cast<jrjc_cancel*>(user), 1);
  };
  succeeds(jrjc_options_on_draw(options.get(), stop_in_normal, cancel.get()));
  int64_t planned = 0;
  const auto note_plan = [](void* user, const jrjc_progress* chains, size_t count) {
    *static_cast<int64_t*>(user) = chains[count - 1].planned_draws;
  };
  succeeds(jrjc_options_on_progress(options.get(), note_plan, &planned));
  const auto result = made(jrjc_result_free, jrjc_sample, host_space().get(), nullptr, options.get());
  CHECK(jrjc_result_interrupted(result.get()));
  CHECK(jrjc_result_draws(result.get()) > 0);
  CHECK(planned == 100'000'000);
}

}  // namespace

TEST_CASE("a C host predicts, cross-validates, changes the reference and prints tables") {
  const jrjc::test::Folder folder;
  const std::string draws = folder / "draws.csv";
  const std::string page = folder / "page.html";
  const std::array models{"examples/counts/poisson.stan", "examples/counts/geometric.stan"};
  const auto target = made(jrjc_target_free, jrjc_target_from_files, models.data(), models.size(), nullptr);
  const auto data = made(jrjc_data_free, jrjc_data_create);
  succeeds(jrjc_data_add_file(data.get(), "examples/counts/data.json"));
  const std::array levels{"north", "south"};
  fails(jrjc_data_add_factor(data.get(), "site", "examples/trial/trial.csv", "site", levels.data(),
                             levels.size()),
        JRJC_ERROR_INPUT, "not among the levels");
  auto options = uncached();
  succeeds(jrjc_options_set(options.get(), "output", draws.c_str()));
  succeeds(jrjc_options_set(options.get(), "command", "fit(counts)"));
  const auto run = made(jrjc_result_free, jrjc_sample, target.get(), data.get(), options.get());

  options = uncached();
  succeeds(jrjc_options_set(options.get(), "loo", "true"));
  const char* const path = draws.c_str();
  const auto again =
      made(jrjc_result_free, jrjc_generate_quantities, target.get(), data.get(), &path, 1, options.get());
  CHECK(jrjc_result_draws(again.get()) == jrjc_result_draws(run.get()));
  const auto loo = made(jrjc_result_free, jrjc_result_tables, again.get(), "csv", "loo");
  CHECK(std::string(jrjc_result_text(loo.get())).starts_with("model,elpd,"));

  const auto turned = made(jrjc_result_free, jrjc_result_with_reference, run.get(), "geometric");
  CHECK(std::string(jrjc_result_json(turned.get())).find(R"("referenceModel":"geometric")") !=
        std::string::npos);
  jrjc_result* none = nullptr;
  fails(jrjc_result_with_reference(run.get(), "absent", &none), JRJC_ERROR_INPUT, "no such model");

  succeeds(jrjc_options_set(options.get(), "report", page.c_str()));
  made(jrjc_result_free, jrjc_write_report_with, &path, 1, options.get());
  CHECK(jrjc::test::content_of(page).find("fit(counts)") != std::string::npos);
}
