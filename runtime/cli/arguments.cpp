#include "runtime/cli/arguments.h"

#include <fmt/ranges.h>
#include <CLI/CLI.hpp>
#include <algorithm>

#include "jrjc/error.h"
#include "jrjc/options.h"
#include "jrjc/version.h"
#include "runtime/cli/command_text.h"
#include "runtime/cli/suggest.h"

namespace jrjc::cli {
namespace {

/// Paths as CLI11 fills them in. It would split a std::filesystem::path into its parts.
struct Paths {
  std::vector<std::string> files, includes, draws;
  std::vector<std::string> named_targets;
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
void require_path(const std::string& flag, const std::string& text) {
  if (text.empty() || text == "-")
    throw CLI::ValidationError(fmt::format("{} takes the name of a file, not '{}'", flag, text));
}

void add_option(CLI::App& command, const OptionInfo& info, SampleOptions& options) {
  using Kind = OptionInfo::Kind;
  const std::string flag = fmt::format("--{}{}", info.kind == Kind::OnByDefault ? "no-" : "", info.name);
  const std::string help(info.help);
  const auto set = [&options, &info, flag](const std::string& text) {
    if (info.kind == Kind::Path) require_path(flag, text);
    try {
      set_option(options, info.name, text);
    } catch (const InputError& error) {
      // What is wrong within a file is no misuse of the flags.
      if (info.kind == Kind::Repeatable) throw;
      throw CLI::ValidationError(error.what());
    }
  };
  if (info.kind == Kind::OnByDefault || info.kind == Kind::OffByDefault) {
    command.add_flag_callback(
        flag, [set, &info] { set(info.kind == Kind::OnByDefault ? "false" : "true"); }, help);
  } else if (info.kind == Kind::Repeatable) {
    const auto set_all = [set](const std::vector<std::string>& texts) { std::ranges::for_each(texts, set); };
    command.add_option_function<std::vector<std::string>>(flag, set_all, help)
        ->allow_extra_args(false)
        ->type_name(std::string(info.form));
  } else {
    command.add_option_function<std::string>(flag, set, help)->type_name(std::string(info.form));
  }
}

/// An empty heading keeps them out of the help.
void add_options(CLI::App& command, Arguments& arguments, OptionInfo::Group group,
                 const std::string& heading) {
  command.option_defaults()->group(heading);
  for (const OptionInfo& info : list_options()) {
    if (info.group == group) add_option(command, info, arguments.sampling);
  }
}

/// With `help` in place of the table's, unless it is empty.
void add_named(CLI::App& command, Arguments& arguments, std::string_view name, const std::string& help = "") {
  add_option(command, *std::ranges::find(list_options(), name, &OptionInfo::name), arguments.sampling);
  if (!help.empty()) command.get_options().back()->description(help);
}

CLI::Option* add_path(CLI::App& command, const std::string& flag, std::filesystem::path& path,
                      const std::string& form, const std::string& help) {
  const auto store = [&path, flag](const std::string& text) {
    require_path(flag, text);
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
  command.option_defaults()->group("Data");
  add_repeatable(command, "--data", arguments.data, "FILE|NAME=FILE",
                 "Stan's JSON or R dump, or one variable from a table or a JSON file");
  add_repeatable(command, "--data-column", arguments.data_columns, "NAME=FILE:HEADER",
                 "One variable from a column of a table");
  add_repeatable(command, "--data-factor", arguments.data_factors, "NAME=FILE:HEADER=LEVELS",
                 "The same from a column of labels, which are numbered as in the list LEVELS");
  add_repeatable(command, "--set", arguments.data_values, "NAME=VALUE", "One variable, written as JSON");
  add_choice<char>(command, "--decimal", arguments.decimal_mark, {{"point", '.'}, {"comma", ','}},
                   "The decimal mark, where a table's 1,234 could be read either way");
  command.add_flag("--row-names", arguments.row_names,
                   "A header that is one name short leaves out the first column's");
  command.option_defaults()->group("Options");
  add_include_paths(command, paths);
  add_options(command, arguments, OptionInfo::Group::Compilation, "Options");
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
  add_path(density, "--at", arguments.points, "POINTS.json", "A JSON list of points")->required();
  density.add_flag("--time", arguments.time, "Also measure the time that a gradient takes");
  density.add_flag("--batch", arguments.batch, "Evaluate the points at once, one in each vector lane");
  density.add_flag("--parts", arguments.parts, "Also print the prior, the likelihood and the Jacobian apart");
  density.add_flag("--hessian", arguments.hessian, "Also print the sparse Hessian");
  density.add_flag("--pointwise", arguments.pointwise, "Also print the terms of the log likelihood");
  add_named(density, arguments, "observed");
  add_named(density, arguments, "threads",
            "Threads for a likelihood of many rows (1); results never depend on it");
}

void add_summary_flags(CLI::App& command, Arguments& arguments) {
  command.add_flag("--json", arguments.json, "Print the summary as JSON");
  command.add_flag("--all", arguments.all, "Print every row of the summary");
}

void add_table_flags(CLI::App& command, Arguments& arguments) {
  add_choice<std::string>(command, "--format", arguments.table_format,
                          {{"csv", "csv"}, {"markdown", "markdown"}, {"latex", "latex"}},
                          "Print the tables alone, with every row");
  command.get_options().back()->excludes("--json");
  command.add_option("--table", arguments.table, "Only one of them, such as models, inclusion or effects")
      ->type_name("NAME")
      ->needs("--format");
}

void add_sampling(CLI::App& command, Arguments& arguments, Paths& paths) {
  command
      .add_option("TARGET", paths.files,
                  "One Stan file, several to compare, or a manifest; MODEL.stan:DATA.json adds its own data")
      ->type_name("");
  add_repeatable(command, "--model-space,--input", paths.named_targets, "FILE",
                 "The target, as JDistlib names it")
      ->group("");
  add_compilation(command, arguments, paths);
  using Group = OptionInfo::Group;
  add_options(command, arguments, Group::Target, "Options");
  add_options(command, arguments, Group::Analysis, "Options");
  add_options(command, arguments, Group::Run, "The run");
  add_options(command, arguments, Group::Kernel, "Within a model");
  add_options(command, arguments, Group::Jumps, "Between models");
  add_options(command, arguments, Group::Compatibility, "");
  add_options(command, arguments, Group::Output, "Output");
  add_summary_flags(command, arguments);
  command.add_flag("--quiet", arguments.quiet, "Print only errors, warnings and what --json asks for");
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
  summary.add_option("DRAWS", paths.files, "Tidy, wide or Stan CSV files")->required()->type_name("");
  add_summary_flags(summary, arguments);
  add_table_flags(summary, arguments);
  add_named(summary, arguments, "reference");

  CLI::App& report = add_command(app, arguments, Command::Report, "report",
                                 "Plot saved draws on one HTML page that works offline",
                                 "  jrjc report draws.csv --output report.html\n"
                                 "  jrjc report draws_*.csv --output report.html");
  report.add_option("DRAWS", paths.files, "Tidy, wide or Stan CSV files")->required()->type_name("");
  add_path(report, "--output", arguments.sampling.report, "FILE.html", "Where the page goes")->required();
  report.add_flag("--force", arguments.sampling.force, "Also replace a file that is not a page of jrjc");
  add_named(report, arguments, "reference");
}

void add_generate_command(CLI::App& app, Arguments& arguments, Paths& paths) {
  CLI::App& generate =
      add_command(app, arguments, Command::Generate, "generate",
                  "Compute generated quantities from saved draws, with new data",
                  "  jrjc generate space.rj.json --data new.json --draws draws.csv --output predictions.csv\n"
                  "  jrjc generate model.stan --data data.json --draws draws_*.csv --loo");
  generate.add_option("TARGET", paths.files, "The Stan files or the manifest of the draws")->type_name("");
  generate.add_option("--draws", paths.draws, "Tidy, wide or Stan CSV files, also CmdStan's")
      ->required()
      ->type_name("FILE...");
  add_compilation(generate, arguments, paths);
  add_options(generate, arguments, OptionInfo::Group::Analysis, "Options");
  for (const char* name : {"observed", "threads"}) add_named(generate, arguments, name);
  add_named(generate, arguments, "seed", "Seed of the generated quantities (that of the run)");
  generate.option_defaults()->group("Output");
  for (const char* name : {"output", "report"}) add_named(generate, arguments, name);
  add_named(generate, arguments, "format", "By default tidy");
  generate.get_options().back()->type_name("tidy|wide");
  add_named(generate, arguments, "force",
            "Also replace a file that jrjc did not write, or an unfinished run");
  add_summary_flags(generate, arguments);
  generate.add_flag("--quiet", arguments.quiet, "Print only errors, warnings and what --json asks for");
}

void add_evidence_commands(CLI::App& app, Arguments& arguments, Paths& paths) {
  CLI::App& evidence =
      add_command(app, arguments, Command::Evidence, "evidence",
                  "Estimate each model's log evidence and the Bayes factors, with no jumps",
                  "  jrjc evidence poisson.stan geometric.stan --data counts.json\n"
                  "  jrjc evidence model.stan --data counts.json --output model.evidence.json");
  evidence.add_option("TARGET", paths.files, "One Stan file, several to compare, or a manifest")
      ->type_name("");
  add_compilation(evidence, arguments, paths);
  const auto add = [&](std::string_view name, const std::string& help = "") {
    add_named(evidence, arguments, name, help);
  };
  for (const char* name :
       {"as-written", "observed", "vary", "reference", "loo", "seed", "init", "target-mcse"})
    add(name);
  add("chains", "Independent runs for each model (4)");
  add("warmup", "The scale of effort: steps in each stage of a usual run (1000)");
  add("threads", "Threads (the cores); estimates never depend on it");
  add_options(evidence, arguments, OptionInfo::Group::Kernel, "Within a model");
  evidence.option_defaults()->group("Output");
  add("output", "Also write an evidence file, for 'jrjc compare'");
  add("report");
  add("force", "Also replace a file that is not an evidence file");
  add_summary_flags(evidence, arguments);
  add_table_flags(evidence, arguments);
  evidence.add_flag("--quiet", arguments.quiet, "Print only errors, warnings and what --json asks for");

  CLI::App& compare = add_command(app, arguments, Command::Compare, "compare",
                                  "Join evidence files that were written at other times or on other machines",
                                  "  jrjc compare poisson.evidence.json geometric.evidence.json");
  compare.add_option("FILE", paths.files, "What 'jrjc evidence --output' wrote")->required()->type_name("");
  add_summary_flags(compare, arguments);
  add_table_flags(compare, arguments);
  add_named(compare, arguments, "reference");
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
  add_evidence_commands(app, arguments, paths);
  add_generate_command(app, arguments, paths);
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
  arguments.draws.assign(paths.draws.begin(), paths.draws.end());
  arguments.sampling.command = command_text(words);
  return arguments;
}

Data read_data(const Arguments& arguments) {
  Data data;
  data.set_decimal_mark(arguments.decimal_mark).set_row_names(arguments.row_names);
  for (const std::string& argument : arguments.data) data.add_argument(Data::Flag::Data, argument);
  for (const std::string& argument : arguments.data_columns) data.add_argument(Data::Flag::Column, argument);
  for (const std::string& argument : arguments.data_factors) data.add_argument(Data::Flag::Factor, argument);
  for (const std::string& argument : arguments.data_values) data.add_argument(Data::Flag::Set, argument);
  return data;
}

}  // namespace jrjc::cli
