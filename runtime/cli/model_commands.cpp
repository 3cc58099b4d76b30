#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

#include "jrjc/error.h"
#include "jrjc/options.h"
#include "runtime/cli/commands.h"
#include "runtime/cli/terminal.h"

namespace jrjc::cli {
namespace {

Program load_program(const std::filesystem::path& path, const Arguments& arguments) {
  Program program = Program::from_file(path, arguments.include_paths);
  for (const std::string& warning : program.warnings()) show_line(warning);
  return program;
}

CompileOptions compilation(const Arguments& arguments, bool transforms) {
  CompileOptions options = compile_options(arguments.sampling, {.on_print = show_line});
  options.transforms = transforms;
  return options;
}

std::string json_number(double value) { return std::isfinite(value) ? fmt::format("{}", value) : "null"; }

std::string json_list(std::span<const double> values) {
  std::vector<std::string> numbers(values.size());
  std::ranges::transform(values, numbers.begin(), json_number);
  return fmt::format("[{}]", fmt::join(numbers, ", "));
}

std::string json_fields(double log_density, std::span<const double> gradient) {
  return fmt::format(R"("log_density": {}, "gradient": {})", json_number(log_density), json_list(gradient));
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\') quoted += '\\';
    const auto code = static_cast<unsigned char>(character);
    quoted += code < ' ' ? fmt::format("\\u{:04x}", code) : std::string(1, character);
  }
  return quoted + '"';
}

/// The best of five batches of calls, each long enough for the clock not to matter.
template <class Call>
double nanoseconds(const Call& call) {
  constexpr double batch_nanoseconds = 1e7;
  const auto time_batch = [&](std::int64_t evaluations) {
    const auto start = std::chrono::steady_clock::now();
    for (std::int64_t i = 0; i < evaluations; ++i) call();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  };
  std::int64_t evaluations = 1;
  while (time_batch(evaluations) < batch_nanoseconds) evaluations *= 2;
  double best = std::numeric_limits<double>::infinity();
  for (int batch = 0; batch < 5; ++batch) best = std::min(best, time_batch(evaluations));
  return best / static_cast<double>(evaluations);
}

/// What `--batch` finds at all the points.
struct Batch {
  std::vector<double> values, gradients;
  /// For each point.
  double gradient_nanoseconds = 0;
};

Batch evaluate_at_once(Workspace& workspace, const std::vector<std::vector<double>>& points, bool is_timed) {
  std::vector<double> flat;
  for (const std::vector<double>& point : points) flat.insert(flat.end(), point.begin(), point.end());
  Batch batch{std::vector<double>(points.size()), std::vector<double>(flat.size())};
  const auto evaluate = [&] { workspace.log_densities(flat, batch.values, batch.gradients); };
  evaluate();
  if (is_timed) batch.gradient_nanoseconds = nanoseconds(evaluate) / static_cast<double>(points.size());
  return batch;
}

}  // namespace

ExitStatus run_check(const Arguments& arguments) {
  ExitStatus status = ExitStatus::Done;
  for (const std::filesystem::path& path : arguments.files) {
    try {
      load_program(path, arguments);
      fmt::print("{}: no errors\n", path.string());
    } catch (const InputError& error) {
      show_line(error.what());
      status = ExitStatus::BadInput;
    }
  }
  return status;
}

ExitStatus run_compile(const Arguments& arguments) {
  const Program program = load_program(arguments.files.front(), arguments);
  const Data data = read_data(arguments);
  const CompileOptions options = compilation(arguments, true);
  if (arguments.emit) {
    fmt::print("{}", list_code(program, data, *arguments.emit, options));
    return ExitStatus::Done;
  }
  const CompiledModel model(program, data, options);
  fmt::print("Compiled {}: {} unconstrained coordinate{}\n", arguments.files.front().string(),
             model.dimension(), model.dimension() == 1 ? "" : "s");
  for (const VariableInfo& variable : model.variables()) {
    const std::string sizes =
        variable.shape.empty() ? "" : fmt::format("[{}]", fmt::join(variable.shape, ","));
    fmt::print("  {:<12} {:<24} {}\n", to_string(variable.kind), variable.name + sizes, variable.type);
  }
  return ExitStatus::Done;
}

ExitStatus run_log_density(const Arguments& arguments) {
  const Program program = load_program(arguments.files.front(), arguments);
  const CompiledModel model(program, read_data(arguments), compilation(arguments, false));
  Workspace workspace = model.make_workspace();
  std::vector<double> gradient(model.dimension());
  const std::vector<std::vector<double>> points = load_points(arguments.points, model.dimension());
  const Batch batch = arguments.batch ? evaluate_at_once(workspace, points, arguments.time) : Batch();
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::vector<double>& point = points[i];
    const auto evaluate = [&] { return workspace.log_density_gradient(point, gradient); };
    const double log_density = arguments.batch ? batch.values[i] : evaluate();
    if (arguments.batch)
      std::copy_n(batch.gradients.data() + i * gradient.size(), gradient.size(), gradient.begin());
    if (!std::isfinite(log_density)) {
      fmt::print("{{\"log_density\": null, \"gradient\": null, \"rejected\": {}}}\n",
                 json_string(workspace.explain_rejection(point)));
      continue;
    }
    std::string line = json_fields(log_density, gradient);
    if (arguments.time)
      line += fmt::format(", \"gradient_ns\": {:.1f}",
                          arguments.batch ? batch.gradient_nanoseconds : nanoseconds(evaluate));
    if (arguments.parts) {
      for (int part = 0; const char* name : {"prior", "likelihood", "jacobian"}) {
        const double value = workspace.log_part(static_cast<DensityPart>(part++), point, gradient);
        line += fmt::format(R"(, "{}": {{{}}})", name, json_fields(value, gradient));
      }
    }
    if (arguments.hessian) {
      const SparseHessian hessian = workspace.hessian(point);
      line += fmt::format(R"(, "hessian": {{"rows": [{}], "columns": [{}], "values": {}}})",
                          fmt::join(hessian.rows, ", "), fmt::join(hessian.columns, ", "),
                          json_list(hessian.values));
    }
    if (arguments.pointwise) line += ", \"pointwise\": " + json_list(workspace.pointwise(point));
    fmt::print("{{{}}}\n", line);
  }
  return ExitStatus::Done;
}

}  // namespace jrjc::cli
