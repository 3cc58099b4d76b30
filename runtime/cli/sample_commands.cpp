#include <fmt/format.h>
#include <atomic>
#include <csignal>
#include <limits>

#include "runtime/cli/commands.h"
#include "runtime/cli/progress.h"

namespace jrjc::cli {
namespace {

/// A signal handler can reach nothing but static storage.
std::atomic<bool>& stop_requested() {
  static constinit std::atomic<bool> requested = false;
  return requested;
}

/// Ctrl-C and SIGTERM ask the run to stop. A full disk, a limit on file size and a closed pipe become failed
/// writes, which are reported.
void handle_signals() {
  struct sigaction action = {};
  action.sa_handler = [](int /*signal*/) { stop_requested() = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  action.sa_handler = SIG_IGN;
  for (const int signal : {SIGXFSZ, SIGPIPE}) sigaction(signal, &action, nullptr);
}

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

SampleResult sample_with_progress(const Arguments& arguments) {
  const Target target = Target::from_files(arguments.files, arguments.include_paths);
  const Data data = read_data(arguments);
  const SampleOptions options = sample_options(arguments);
  ProgressDisplay display;
  Callbacks callbacks = printing_to(display);
  if (!arguments.quiet)
    callbacks.on_progress = [&](std::span<const ChainProgress> chains) { display.update(chains); };
  callbacks.cancel = &stop_requested();
  handle_signals();
  return sample(target, data, options, callbacks);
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
  const std::string advice = fmt::format(" Continue with --resume {}{}.", options.checkpoint.string(),
                                         result.draw_files.empty() ? "" : " and a new --output");
  fmt::print(stderr, "Interrupted{}.{}\n", result.summary ? "" : " before the first draw",
             options.checkpoint.empty() ? "" : advice);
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
  const SampleResult result = sample_with_progress(arguments);
  if (result.summary && !arguments.quiet) print_summary(*result.summary, arguments);
  flush_output();
  if (!arguments.quiet) say_what_was_written(result, arguments.sampling);
  return result.interrupted ? ExitStatus::Interrupted : ExitStatus::Done;
}

ExitStatus run_summary(const Arguments& arguments) {
  print_summary(summarize_files(arguments.files), arguments);
  return ExitStatus::Done;
}

}  // namespace jrjc::cli
