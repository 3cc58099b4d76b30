#include <fmt/format.h>
#include <cstdlib>
#include <limits>

#include "runtime/cli/commands.h"
#include "runtime/cli/progress.h"
#include "runtime/cli/signals.h"

namespace jrjc::cli {
namespace {

SampleOptions sample_options(const Arguments& arguments) {
  SampleOptions options = arguments.sampling;
  options.cache = !arguments.no_cache;
  options.optimize = !arguments.no_optimize;
  for (const std::string& argument : arguments.inits) options.init.add_argument(Data::Flag::Init, argument);
  return options;
}

Callbacks printing_to(ProgressDisplay& display) {
  const auto print = [&display](std::string_view line) { display.print(line); };
  return {.on_print = print, .on_note = print};
}

void print_summary(const RunSummary& summary, const Arguments& arguments) {
  if (arguments.json) {
    fmt::print("{}\n", to_json(summary));
  } else {
    fmt::print("{}",
               arguments.all ? to_text(summary, std::numeric_limits<std::size_t>::max()) : to_text(summary));
  }
}

void say_what_was_written(const SampleResult& result, const SampleOptions& options) {
  const std::filesystem::path& output = options.output;
  if (result.draw_files.size() > 1) {
    fmt::print(stderr, "Draws written to {} to {}\n",
               (output.parent_path() / result.draw_files.front().filename()).string(),
               result.draw_files.back().filename().string());
  } else if (!result.draw_files.empty()) {
    fmt::print(stderr, "Draws written to {}\n", output.string());
  } else if (result.summary) {
    fmt::print(stderr, "The draws were not saved: --output FILE does that.\n");
  }
  if (!result.interrupted) return;
  const std::string advice =
      fmt::format(" Continue with --resume {0} --checkpoint {0}{1}.", options.checkpoint.string(),
                  result.draw_files.empty() ? "" : " and a new --output");
  fmt::print(stderr, "Interrupted{}.{}\n", result.summary ? "" : " before the first draw",
             options.checkpoint.empty() ? "" : advice);
}

ExitStatus conclude(const SampleResult& result, const Arguments& arguments) {
  if (result.summary && !arguments.quiet) print_summary(*result.summary, arguments);
  flush_output();
  if (!arguments.quiet) say_what_was_written(result, arguments.sampling);
  return result.interrupted ? ExitStatus::Interrupted : ExitStatus::Done;
}

SampleResult sample_with_progress(const Arguments& arguments) {
  const Target target = Target::from_files(arguments.files, arguments.include_paths);
  const Data data = read_data(arguments);
  const SampleOptions options = sample_options(arguments);
  ProgressDisplay display;
  Callbacks callbacks = printing_to(display);
  callbacks.on_progress = [&](std::span<const ChainProgress> chains) {
    defer_signals();
    if (!arguments.quiet) display.update(chains);
  };
  callbacks.cancel = &stop_requested();
  callbacks.on_stuck = [&](const SampleResult& result) {
    std::_Exit(static_cast<int>(conclude(result, arguments)));
  };
  return sample(target, data, options, callbacks);
}

}  // namespace

ExitStatus run_validate(const Arguments& arguments) {
  const Target target = Target::from_files(arguments.files, arguments.include_paths);
  ProgressDisplay display;
  const Validation validation =
      validate(target, read_data(arguments), sample_options(arguments), printing_to(display));
  fmt::print("{}\n{}", validation.headline, validation.priors);
  return ExitStatus::Done;
}

ExitStatus run_sample(const Arguments& arguments) {
  return conclude(sample_with_progress(arguments), arguments);
}

ExitStatus run_summary(const Arguments& arguments) {
  print_summary(summarize_files(arguments.files), arguments);
  return ExitStatus::Done;
}

}  // namespace jrjc::cli
