#include "runtime/cli/arguments.h"

#include <fmt/ranges.h>
#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "jrjc/error.h"
#include "jrjc/version.h"
#include "runtime/cli/suggest.h"

namespace jrjc::cli {
namespace {

/// Paths as CLI11 fills them in. It would split a std::filesystem::path into its parts.
struct Paths {
  std::vector<std::string> files, includes;
  std::vector<std::string> named_targets;
  std::string points, output, report, checkpoint, resume;
};

/// Shows an option's value by its name alone. CLI11's `...` would suggest that one flag takes several.
struct HelpFormat : CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_name().empty() ? "" : " " + option->get_type_name();
  }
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

/// An empty one is usually a variable that a script has not set.
CLI::Option* add_path(CLI::App& command, const std::string& flag, std::string& path, const std::string& form,
                      const std::string& help) {
  const auto store = [&path, flag](const std::string& text) {
    if (text.empty() || text == "-") {
      throw CLI::ValidationError(fmt::format("{} takes the name of a file, not '{}'", flag, text));
    }
    path = text;
  };
  return command.add_option_function<std::string>(flag, store, help)->type_name(form);
}

template <class Value>
using Choices = std::vector<std::pair<std::string, Value>>;

template <class Value, class Destination>
void add_choice(CLI::App& command, const std::string& flag, Destination& destination,
                const Choices<Value>& choices, const std::string& help) {
  std::string form;
  for (const auto& choice : choices) form += (form.empty() ? "" : "|") + choice.first;
  const auto store = [&destination, flag, choices, form](const std::string& text) {
    const auto chosen = std::ranges::find(choices, text, &Choices<Value>::value_type::first);
    if (chosen == choices.end()) {
      throw CLI::ValidationError(fmt::format("{} takes {}, not '{}'", flag, form, text));
    }
    destination = chosen->second;
  };
  command.add_option_function<std::string>(flag, store, help)->type_name(form);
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
  command.add_flag("--no-collapse", arguments.no_collapse,
                   "Keep every row of a likelihood, not its sufficient statistics");
  command.add_flag("--no-optimize", arguments.no_optimize,
                   "Run the program as written, without rewriting it");
}

void add_model_commands(CLI::App& app, Arguments& arguments, Paths& paths) {
  CLI::App& check = add_command(app, arguments, Command::Check, "check", "Parse and type-check Stan files",
                                "  jrjc check model.stan other.stan");
  check.add_option("MODEL.stan", paths.files, "One or more Stan files")->required()->type_name("");
  add_include_paths(check, paths);

  CLI::App& compile = add_command(app, arguments, Command::Compile, "compile",
                                  "Compile a model, bind its data and list its parameters",
                                  "  jrjc compile model.stan --data data.json\n"
                                  "  jrjc compile model.stan --data data.json --emit asm");
  compile.add_option("MODEL.stan", paths.files, "A Stan file")->required()->expected(1)->type_name("");
  add_compilation(compile, arguments, paths);
  add_choice<Listing>(compile, "--emit", arguments.emit,
                      {{"ir", Listing::Ir}, {"llvm", Listing::Llvm}, {"asm", Listing::Assembly}},
                      "Print the code instead");

  CLI::App& density = add_command(app, arguments, Command::LogDensity, "log-density",
                                  "Print the log density and its gradient at unconstrained points",
                                  "  jrjc log-density model.stan --data data.json --at points.json");
  density.add_option("MODEL.stan", paths.files, "A Stan file")->required()->expected(1)->type_name("");
  add_compilation(density, arguments, paths);
  add_path(density, "--at", paths.points, "POINTS.json", "A JSON list of points")->required();
  density.add_flag("--time", arguments.time, "Also measure the time that a gradient takes");
}

/// Whole numbers are decimal: CLI11 would read 010 as 8, and -1 as the largest seed.
template <class Number>
std::optional<Number> read_number(const std::string& text) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && stop == text.data() + text.size()) return number;
  if constexpr (std::is_integral_v<Number>) {
    // R writes 100000 as 1e+05.
    const double real = read_number<double>(text).value_or(-1);
    const double most = std::min<double>(1e15, static_cast<double>(std::numeric_limits<Number>::max()));
    if (real >= 0 && real <= most && real == std::floor(real)) return static_cast<Number>(real);
  }
  return std::nullopt;
}

template <class Number, class Destination>
CLI::Option* add_number(CLI::App& command, const std::string& flag, Destination& destination,
                        const std::string& help) {
  const auto store = [&destination, flag](const std::string& text) {
    const std::optional<Number> number = read_number<Number>(text);
    if (!number) {
      throw CLI::ValidationError(fmt::format("{} takes a {}number, not '{}'", flag,
                                             std::is_integral_v<Number> ? "whole " : "", text));
    }
    destination = *number;
  };
  return command.add_option_function<std::string>(flag, store, help)
      ->type_name(std::is_integral_v<Number> ? "N" : "X");
}

void add_run_controls(CLI::App& command, Arguments& arguments) {
  SampleOptions& options = arguments.sampling;
  command.option_defaults()->group("The run");
  add_number<int>(command, "--chains", options.chains, "Chains (4)");
  add_number<int>(command, "--threads", options.threads, "Threads (the cores); draws never depend on it");
  add_number<std::int64_t>(command, "--warmup", options.warmup, "Iterations of adaptation (1000)");
  add_number<std::int64_t>(command, "--samples", options.samples, "Kept draws for each chain (1000)");
  add_number<std::int64_t>(command, "--thin", options.thin, "Iterations for each kept draw (1)");
  add_number<std::uint64_t>(command, "--seed", options.seed, "Seed (12345)");
  add_number<int>(command, "--first-chain", options.first_chain,
                  "The number of the first chain (1), to split a run");
  add_repeatable(command, "--init", arguments.inits, "FILE.json|NAME=VALUE", "Constrained starting values");
}

void add_kernel_controls(CLI::App& command, SampleOptions& options) {
  command.option_defaults()->group("Within a model");
  command.add_option("--sampler", options.sampler, "auto (the default), nuts, rw, window or gibbs")
      ->type_name("NAME");
  add_number<double>(command, "--target-accept", options.target_accept,
                     "nuts: the acceptance to adapt to (0.8)");
  add_number<int>(command, "--max-depth", options.max_depth, "nuts: the deepest tree (10)");
  add_number<double>(command, "--step-size", options.step_size, "nuts: the first step size (1)");
  command
      .add_option_function<std::string>(
          "--metric", [&options](const std::string& name) { options.metric = name; },
          "nuts: auto (the default), unit, diag, low-rank or dense")
      ->type_name("NAME");
  add_number<double>(command, "--within-scale", options.within_scale,
                     "rw: the first scale (0.2); selects rw");
  add_number<double>(command, "--within-target-accept", options.within_target_accept,
                     "rw: the acceptance to adapt to (0.3); selects rw");
  add_number<double>(command, "--width", options.width, "window: its reach to each side (learned)");

  command.option_defaults()->group("Between models");
  add_number<double>(command, "--target-jump-accept", options.target_jump_accept,
                     "Declared moves accepted less often than this are tried less often (0.25)");
  add_choice<bool>(command, "--adapt-move-weights", options.adapt_move_weights,
                   {{"true", true}, {"false", false}}, "Whether that is done (true)");
}

void add_summary_flags(CLI::App& command, Arguments& arguments) {
  command.add_flag("--json", arguments.json, "Print the summary as JSON");
  command.add_flag("--all", arguments.all, "Print every row of the summary");
}

void add_output_controls(CLI::App& command, Arguments& arguments, Paths& paths) {
  command.option_defaults()->group("Output");
  add_path(command, "--output", paths.output, "FILE", "Where the draws go; without it they are not saved");
  add_choice<DrawFormat>(command, "--format", arguments.sampling.format,
                         {{"tidy", DrawFormat::Tidy}, {"stan", DrawFormat::Stan}},
                         "By default tidy for a model space, and stan for one model");
  add_path(command, "--report", paths.report, "FILE.html", "Also write a page of plots");
  add_path(command, "--checkpoint", paths.checkpoint, "PREFIX", "Keep the chains in PREFIX.chain-N.rjckpt");
  add_number<double>(command, "--checkpoint-every", arguments.sampling.checkpoint_seconds,
                     "The time between checkpoints (10)")
      ->type_name("SECONDS");
  add_path(command, "--resume", paths.resume, "PREFIX", "Continue saved chains, and write only new draws");
  add_summary_flags(command, arguments);
  command.add_flag("--quiet", arguments.quiet, "Print only errors, warnings and what --json asks for");
}

void add_sampling(CLI::App& command, Arguments& arguments, Paths& paths) {
  command.add_option("TARGET", paths.files, "One Stan file, several to compare, or a manifest")
      ->type_name("");
  add_repeatable(command, "--model-space,--input", paths.named_targets, "FILE",
                 "The target, as JDistlib names it")
      ->group("");
  add_compilation(command, arguments, paths);
  command.add_flag("!--no-likelihood", arguments.sampling.likelihood,
                   "Sample the priors alone; validate confirms that the jumps recover the model prior");
  add_run_controls(command, arguments);
  add_kernel_controls(command, arguments.sampling);
  add_output_controls(command, arguments, paths);
}

void add_sampling_commands(CLI::App& app, Arguments& arguments, Paths& paths) {
  add_sampling(
      add_command(
          app, arguments, Command::Sample, "sample", "Sample one model, or find which of several is probable",
          "  jrjc sample model.stan --data data.json --output draws.csv\n"
          "  jrjc sample poisson.stan geometric.stan --data counts.json --report report.html\n"
          "  jrjc sample space.rj.json --data data.json --output draws.csv --checkpoint state\n"
          "  jrjc sample space.rj.json --data data.json --output more.csv --resume state --samples 1000"),
      arguments, paths);
  add_sampling(add_command(app, arguments, Command::Validate, "validate",
                           "Make every check that precedes sampling, and list the priors",
                           "  jrjc validate space.rj.json --data data.json"),
               arguments, paths);
  CLI::App& summary = add_command(app, arguments, Command::Summary, "summary",
                                  "Summarise saved draws, joining segments and chains of one run",
                                  "  jrjc summary draws.csv more.csv\n  jrjc summary draws_*.csv --json");
  summary.add_option("DRAWS", paths.files, "Tidy or Stan CSV files")->required()->type_name("");
  add_summary_flags(summary, arguments);

  CLI::App& report = add_command(app, arguments, Command::Report, "report",
                                 "Plot saved draws on one HTML page that works offline",
                                 "  jrjc report draws.csv --output report.html\n"
                                 "  jrjc report draws_*.csv --output report.html");
  report.add_option("DRAWS", paths.files, "Tidy or Stan CSV files")->required()->type_name("");
  add_path(report, "--output", paths.report, "FILE.html", "Where the page goes")->required();
}

/// JDistlib's `--run [--validate] ...` is another spelling of `sample` and `validate`.
void respell_jdistlib(std::vector<std::string>& words) {
  if (words.empty() || !words.front().starts_with("--") || std::erase(words, "--run") == 0) return;
  const bool validating = std::erase(words, "--validate") > 0;
  words.insert(words.begin(), validating ? "validate" : "sample");
}

CommandWords words_of(const CLI::App* command) {
  CommandWords words{command->get_name()};
  for (const CLI::Option* option : command->get_options()) {
    for (const std::string& name : option->get_lnames()) words.flags.push_back("--" + name);
  }
  return words;
}

[[noreturn]] void refuse(const CLI::App& command, std::string_view reason) {
  throw InputError(
      fmt::format("jrjc {0}: {1}\nRun 'jrjc {0} --help' to see its flags.", command.get_name(), reason));
}

/// An unknown flag comes first, since whatever else went wrong may follow from it.
[[noreturn]] void refuse(const CLI::App& app, const std::vector<std::string>& words,
                         const CLI::ParseError& error) {
  std::vector<CommandWords> commands;
  std::ranges::transform(app.get_subcommands({}), std::back_inserter(commands), words_of);
  if (app.get_subcommands().empty()) {
    throw InputError(fmt::format("jrjc: {}\nRun 'jrjc --help' to see the commands.",
                                 explain_unknown_command(words.front(), commands)));
  }
  const CLI::App& command = *app.get_subcommands().front();
  for (const std::string& word : app.remaining(true)) {
    if (!word.starts_with('-') || word == "--") continue;
    refuse(command, explain_unknown_flag(word.substr(0, word.find('=')), words_of(&command), commands));
  }
  if (dynamic_cast<const CLI::ArgumentMismatch*>(&error) == nullptr) refuse(command, error.what());
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_items_expected_max() != 1) continue;
    if (option->count() > 1) refuse(command, fmt::format("give {} only once", option->get_name()));
  }
  const CLI::Option* last = command.get_option_no_throw(words.back());
  refuse(command, last == nullptr ? error.what()
                                  : fmt::format("{} needs a value: {}", words.back(), last->get_type_name()));
}

void refuse_settings_as_files(const CLI::App& command, std::span<const std::string> files) {
  for (const std::string& word : files) {
    std::error_code ignored;
    if (word.find('=') < word.find('/') && !std::filesystem::exists(word, ignored)) {
      refuse(command, explain_setting(word, words_of(&command)));
    }
  }
}

}  // namespace

std::optional<Arguments> parse_arguments(std::vector<std::string> words) {
  Arguments arguments;
  Paths paths;
  CLI::App app("Compiles Stan models to native code, samples them, and says which one the data prefer.",
               "jrjc");
  app.set_version_flag("--version", fmt::format("jrjc {}", version()), "Print the version");
  app.set_help_flag("-h,--help", "Print this help");
  app.formatter(std::make_shared<HelpFormat>());
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.get_formatter()->label("Positionals", "Arguments");
  app.group("Commands");
  app.require_subcommand(1);
  add_sampling_commands(app, arguments, paths);
  add_model_commands(app, arguments, paths);

  app.footer(
      "Examples:\n"
      "  jrjc sample model.stan --data data.json --output draws.csv\n"
      "  jrjc sample poisson.stan geometric.stan --data counts.json --report report.html\n"
      "  jrjc sample --help");

  if (words.empty() || words.front() == "help") {
    std::erase(words, "help");
    words.emplace_back("--help");
  }
  respell_jdistlib(words);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    refuse(app, words, error);
  }
  const CLI::App& command = *app.get_subcommands().front();
  refuse_settings_as_files(command, paths.files);
  arguments.files.assign(paths.files.begin(), paths.files.end());
  arguments.files.insert(arguments.files.end(), paths.named_targets.begin(), paths.named_targets.end());
  if (arguments.files.empty()) refuse(command, "give one Stan file, several to compare, or a manifest");
  arguments.include_paths.assign(paths.includes.begin(), paths.includes.end());
  arguments.points = paths.points;
  arguments.sampling.output = paths.output;
  arguments.sampling.report = paths.report;
  arguments.sampling.checkpoint = paths.checkpoint;
  arguments.sampling.resume = paths.resume;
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
