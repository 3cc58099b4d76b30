#include "runtime/cli/arguments.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <algorithm>

#include "jrjc/error.h"
#include "jrjc/version.h"

namespace jrjc::cli {
namespace {

/// Paths as CLI11 fills them in. It would split a std::filesystem::path into its parts.
struct Paths {
  std::vector<std::string> files, includes;
  std::string points;
};

CLI::App& add_command(CLI::App& app, Arguments& arguments, Command command, const std::string& name,
                      const std::string& purpose, const std::string& examples) {
  return *app.add_subcommand(name, purpose)
              ->footer("Examples:\n" + examples)
              ->callback([&arguments, command] { arguments.command = command; });
}

CLI::Option* add_repeatable(CLI::App& command, const std::string& flag, std::vector<std::string>& values,
                            const std::string& form, const std::string& help) {
  return command.add_option(flag, values, help)->allow_extra_args(false)->type_name(form);
}

void add_include_paths(CLI::App& command, Paths& paths) {
  add_repeatable(command, "--include-path", paths.includes, "DIR",
                 "Where #include looks after the file's folder");
}

void add_compilation(CLI::App& command, Arguments& arguments, Paths& paths) {
  add_repeatable(command, "--data", arguments.data, "FILE.json|NAME=FILE",
                 "Stan's JSON, or one variable from a CSV, TSV or JSON file")
      ->group("Data");
  add_repeatable(command, "--data-column", arguments.data_columns, "NAME=FILE:HEADER",
                 "One variable from a column of a table")
      ->group("Data");
  add_repeatable(command, "--set", arguments.data_values, "NAME=VALUE", "One variable, written as JSON")
      ->group("Data");
  add_include_paths(command, paths);
  command.add_flag("--no-cache", arguments.no_cache, "Compile afresh");
  command.add_flag("--no-optimize", arguments.no_optimize,
                   "Run the program as written, without rewriting it");
}

void add_model_commands(CLI::App& app, Arguments& arguments, Paths& paths) {
  CLI::App& check = add_command(app, arguments, Command::Check, "check", "Parse and type-check Stan files",
                                "  jrjc check model.stan other.stan");
  check.add_option("MODEL.stan", paths.files)->required()->type_name("");
  add_include_paths(check, paths);

  CLI::App& compile = add_command(app, arguments, Command::Compile, "compile",
                                  "Compile a model, bind its data and list its parameters",
                                  "  jrjc compile model.stan --data data.json\n"
                                  "  jrjc compile model.stan --data data.json --emit asm");
  compile.add_option("MODEL.stan", paths.files)->required()->expected(1)->type_name("");
  add_compilation(compile, arguments, paths);
  const auto set_listing = [&arguments](const std::string& form) {
    arguments.emit = form == "ir" ? Listing::Ir : form == "llvm" ? Listing::Llvm : Listing::Assembly;
  };
  compile.add_option_function<std::string>("--emit", set_listing, "Print the code instead")
      ->check(CLI::IsMember({"ir", "llvm", "asm"}));

  CLI::App& density = add_command(app, arguments, Command::LogDensity, "log-density",
                                  "Print the log density and its gradient at unconstrained points",
                                  "  jrjc log-density model.stan --data data.json --at points.json");
  density.add_option("MODEL.stan", paths.files)->required()->expected(1)->type_name("");
  add_compilation(density, arguments, paths);
  density.add_option("--at", paths.points, "A JSON list of points")->required()->type_name("POINTS.json");
  density.add_flag("--time", arguments.time, "Also measure the time that a gradient takes");
}

}  // namespace

std::optional<Arguments> parse_arguments(std::vector<std::string> words) {
  Arguments arguments;
  Paths paths;
  CLI::App app("Compiles Stan models to native code, samples them, and says which one the data prefer.",
               "jrjc");
  app.set_version_flag("--version", fmt::format("jrjc {}", version()));
  app.require_subcommand(1);
  add_model_commands(app, arguments, paths);

  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("jrjc: {}\nRun with --help to see the commands and flags.", error.what()));
  }
  arguments.files.assign(paths.files.begin(), paths.files.end());
  arguments.include_paths.assign(paths.includes.begin(), paths.includes.end());
  arguments.points = paths.points;
  return arguments;
}

Data read_data(const Arguments& arguments) {
  Data data;
  for (const std::string& argument : arguments.data) data.add_argument(Data::Flag::Data, argument);
  for (const std::string& argument : arguments.data_columns) data.add_argument(Data::Flag::Column, argument);
  for (const std::string& argument : arguments.data_values) data.add_argument(Data::Flag::Set, argument);
  return data;
}

}  // namespace jrjc::cli
