#include <fmt/format.h>
#include <algorithm>
#include <cstdlib>

#include "jrjc/evidence.h"
#include "jrjc/generate.h"
#include "jrjc/report.h"
#include "runtime/cli/commands.h"
#include "runtime/cli/progress.h"
#include "runtime/cli/signals.h"
#include "support/file.h"

namespace jrjc::cli {
namespace {

Callbacks printing_to(ProgressDisplay& display) {
  const auto print = [&display](std::string_view line) { display.print(line); };
  return {.on_print = print, .on_note = print};
}

void show_problems(const RunSummary& summary) {
  for (const Warning& warning : summary.warnings) {
    if (warning.serious) show_line("warning: " + warning.text);
  }
}

void print_summary(const RunSummary& summary, const Arguments& arguments) {
  if (arguments.json) {
    fmt::print("{}\n", to_json(summary));
    return;
  }
  if (!arguments.table_format.empty()) {
    fmt::print("{}", to_tables(summary, arguments.table_format, arguments.table));
    show_problems(summary);
    return;
  }
  constexpr std::size_t longest_line = 110;
  const Terminal terminal = terminal_of(stdout);
  TextStyle style{.width = std::min(terminal.columns, longest_line), .colour = terminal.colour};
  if (arguments.all) style.rows = TextStyle::all_rows;
  fmt::print("{}", to_text(summary, style));
}

void print_with_reference(RunSummary summary, const Arguments& arguments) {
  if (!arguments.sampling.reference.empty()) set_reference(summary, arguments.sampling.reference);
  print_summary(summary, arguments);
}

void say_what_was_written(const SampleResult& result, const SampleOptions& options) {
  const std::filesystem::path& output = options.output;
  if (result.draw_files.size() > 1) {
    fmt::print(stderr, "Draws written to {} files, {} to {}\n", result.draw_files.size(),
               (output.parent_path() / result.draw_files.front().filename()).string(),
               result.draw_files.back().filename().string());
  } else if (!result.draw_files.empty()) {
    fmt::print(stderr, "Draws written to {}\n", shown(result.draw_files.front()));
  } else if (result.summary) {
    fmt::print(stderr, "The draws were not saved: --output FILE does that.\n");
  }
  if (result.summary && !options.report.empty()) {
    fmt::print(stderr, "Report written to {}\n", options.report.string());
  }
  if (!result.interrupted) return;
  const std::string advice = fmt::format(" To continue, add --resume {}{}{}.", shown(result.checkpoint),
                                         options.seed ? ", drop --seed" : "",
                                         result.draw_files.empty() ? "" : " and give a new --output");
  fmt::print(stderr, "Interrupted{}.{}\n", result.summary ? "" : " before the first draw",
             result.checkpoint.empty() ? "" : advice);
}

ExitStatus conclude(const SampleResult& result, const Arguments& arguments) {
  if (result.summary && (arguments.json || !arguments.quiet)) print_summary(*result.summary, arguments);
  flush_output();
  if (result.summary && arguments.quiet && !arguments.json) show_problems(*result.summary);
  if (!arguments.quiet) say_what_was_written(result, arguments.sampling);
  return result.interrupted ? ExitStatus::Interrupted : ExitStatus::Done;
}

SampleResult sample_with_progress(const Arguments& arguments) {
  const Target target = Target::from_files(arguments.files, arguments.include_paths);
  const Data data = read_data(arguments);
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
  return sample(target, data, arguments.sampling, callbacks);
}

}  // namespace

ExitStatus run_validate(const Arguments& arguments) {
  const Target target = Target::from_files(arguments.files, arguments.include_paths);
  ProgressDisplay display;
  const Validation validation =
      validate(target, read_data(arguments), arguments.sampling, printing_to(display));
  fmt::print("{}\n{}{}", validation.headline, validation.priors, validation.recovery);
  return ExitStatus::Done;
}

ExitStatus run_sample(const Arguments& arguments) {
  return conclude(sample_with_progress(arguments), arguments);
}

ExitStatus run_evidence(const Arguments& arguments) {
  const Target target = Target::from_files(arguments.files, arguments.include_paths);
  ProgressDisplay display;
  const RunSummary summary = evidence(target, read_data(arguments), arguments.sampling, printing_to(display));
  arguments.quiet && !arguments.json && arguments.table_format.empty() ? show_problems(summary)
                                                                       : print_summary(summary, arguments);
  flush_output();
  if (!arguments.quiet && !arguments.sampling.output.empty())
    show_line("Evidences written to " + arguments.sampling.output.string());
  if (!arguments.quiet && !arguments.sampling.report.empty())
    show_line("Report written to " + arguments.sampling.report.string());
  return ExitStatus::Done;
}

ExitStatus run_generate(const Arguments& arguments) {
  const Target target = Target::from_files(arguments.files, arguments.include_paths);
  ProgressDisplay display;
  return conclude(
      generate(target, read_data(arguments), arguments.draws, arguments.sampling, printing_to(display)),
      arguments);
}

ExitStatus run_compare(const Arguments& arguments) {
  print_with_reference(compare(arguments.files), arguments);
  return ExitStatus::Done;
}

ExitStatus run_summary(const Arguments& arguments) {
  print_with_reference(summarize_files(arguments.files), arguments);
  return ExitStatus::Done;
}

ExitStatus run_report(const Arguments& arguments) {
  const RunSummary summary = write_report(arguments.files, arguments.sampling);
  show_problems(summary);
  show_line(
      fmt::format("Verdict: {}\nReport written to {}", verdict(summary), arguments.sampling.report.string()));
  return ExitStatus::Done;
}

}  // namespace jrjc::cli
