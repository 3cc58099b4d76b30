#include "runtime/chains/destinations.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "jrjc/error.h"
#include "runtime/draws/read_draws.h"
#include "runtime/draws/stan_csv.h"
#include "runtime/report/page.h"

namespace jrjc {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, std::string_view found, std::string_view advice) {
  throw InputError(fmt::format("{}: {}. {}, or add --force to replace it", shown(path), found, advice));
}

std::string resume_advice(const Plan& plan) {
  return fmt::format("Add --resume {} to continue it", shown(plan.checkpoint));
}

void check_checkpoint(const fs::path& path, int chain, const Plan& plan) {
  const SampleOptions& options = plan.options;
  if (options.force || !holds_data(path)) return;
  if (!options.resume.empty() && same_file(path, checkpoint_path(options.resume, chain))) return;
  const std::string other = plan.checkpoint_is_temporary ? "--output" : "--checkpoint";
  const std::optional<Checkpoint> old = peek_checkpoint(path);
  if (!old) refuse(path, "this is not a checkpoint that jrjc can read", "Choose another " + other);
  // It had not begun.
  if (old->chain.sampling_position == 0 && old->chain.draws == 0) return;

  const bool is_same_run = old->segment.run_id == plan.segment.run_id;
  const bool died = !old->segment.published && old->has_unwritten_draws() &&
                    holds_data(spool_path(plan.checkpoint, chain, old->segment.tag));
  // Checkpoints that nobody asked for guard only what no file of draws does: draws that were never written,
  // and a warm-up that this very command would repeat.
  const bool is_unfinished = plan.checkpoint_is_temporary
                                 ? died || (is_same_run && old->chain.draws == 0)
                                 : old->last_written_draw() < old->chain.planned_draws;
  if (!is_same_run && (is_unfinished || !plan.checkpoint_is_temporary)) {
    refuse(path,
           fmt::format("this is the checkpoint of {} with other models, data or settings",
                       is_unfinished ? "an unfinished run" : "a run"),
           "Choose another " + other);
  }
  if (is_unfinished) {
    refuse(path,
           died ? "an earlier run died here before it wrote its draws" : "an earlier run was stopped here",
           fmt::format("{}, or choose another {}", resume_advice(plan), other));
  }
}

/// The files of the other chains of an earlier run that had the same `--output` and some of these chains.
/// Left there, they would pass for chains of this run. Those of the other parts of a split run are not among
/// them.
std::vector<fs::path> superseded_files(const Plan& plan) {
  const SegmentState& segment = plan.segment;
  const fs::path& output = plan.options.output;
  std::set<std::string> replaced_runs;
  for (const std::string& path : segment.outputs) {
    if (const auto old = peek_draws(path)) replaced_runs.insert(old->record.id);
  }
  replaced_runs.erase(segment.run_id);

  std::vector<fs::path> found;
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(output.parent_path(), ignored)) {
    if (path != output && !path.filename().string().starts_with(output.stem().string() + '_')) continue;
    if (std::ranges::any_of(segment.outputs, [&](const fs::path& own) { return same_file(own, path); }))
      continue;
    const auto old = peek_draws(path);
    if (!old || old->format != DrawFormat::Stan) continue;
    const RunRecord& record = old->record;
    if (path != stan_file_name(output, record.chains.front().number, record.siblings != 1)) continue;
    const bool overlaps = std::int64_t{record.first_sibling} + record.siblings > segment.first_chain &&
                          record.first_sibling < segment.first_chain + segment.chains;
    if (record.siblings == 0 ? replaced_runs.contains(record.id) : overlaps) found.push_back(path);
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

std::vector<std::string> draw_files(const fs::path& output, const SegmentState& segment) {
  if (output.empty()) return {};
  if (segment.format != DrawFormat::Stan || is_stream(output)) return {resolve_output(output).string()};
  if (std::error_code ignored; !output.has_filename() || fs::is_directory(output, ignored)) {
    throw InputError(shown(output) + ": cannot write: --output names a folder, not a file");
  }
  std::vector<std::string> files;
  for (int chain = segment.first_chain; chain < segment.first_chain + segment.chains; ++chain) {
    files.push_back(resolve_output(stan_file_name(output, chain, segment.chains > 1)).string());
  }
  return files;
}

void check_replaceable(const fs::path& path, const Plan& plan) {
  if (plan.options.force || !holds_data(path)) return;
  const auto old = peek_draws(path);
  if (!old) refuse(path, "this is not a file of draws that jrjc wrote", "Choose another --output");
  const bool is_same_run = old->record.id == plan.segment.run_id;
  for (const ChainRecord& written : old->record.chains) {
    const auto chain = std::ranges::find(plan.chains, written.number, &ChainState::number);
    if (is_same_run && chain != plan.chains.end() && written.first_draw <= chain->earlier_draws) {
      refuse(path, "this holds earlier draws of the run, and resuming writes only new ones",
             "Choose another --output and join the two with 'jrjc summary'");
    }
  }
  if (std::ranges::all_of(old->record.chains, &ChainRecord::is_finished)) return;
  const bool can_resume =
      is_same_run && holds_data(checkpoint_path(plan.checkpoint, plan.segment.first_chain));
  refuse(path, "this holds the draws of a run that was stopped before its end",
         can_resume ? resume_advice(plan) + " into another --output" : "Choose another --output");
}

fs::path claim_output(const fs::path& path, std::span<const fs::path> inputs, void (*check)(const fs::path&),
                      Plan& plan) {
  if (path.empty()) return path;
  fs::path resolved = resolve_output(path);
  if (!is_stream(resolved) && same_file(plan.options.output, plan.options.report))
    throw InputError(shown(resolved) + ": --output and --report name the same file");
  refuse_inputs(resolved, inputs);
  if (!plan.options.force) check(resolved);
  make_folders_above(resolved);
  plan.claims.add(resolved);
  return resolved;
}

void claim_destinations(std::vector<fs::path> inputs, Plan& plan) {
  const SampleOptions& options = plan.options;
  const auto claim = [&](const fs::path& path) {
    refuse_inputs(path, inputs);
    if (plan.writes) make_folders_above(path);
    plan.claims.add(path);
  };
  std::vector<fs::path> checkpoints;
  for (const ChainState& chain : plan.chains) {
    if (!plan.checkpoint.empty())
      claim(checkpoints.emplace_back(resolve_output(checkpoint_path(plan.checkpoint, chain.number))));
    if (!options.resume.empty()) checkpoints.push_back(checkpoint_path(options.resume, chain.number));
  }
  inputs.insert(inputs.end(), checkpoints.begin(), checkpoints.end());
  for (const fs::path output : plan.segment.outputs) {
    if (!is_stream(output) && same_file(output, plan.report))
      throw InputError(shown(output) + ": --output and --report name the same file");
    claim(output);
  }
  if (!plan.report.empty()) claim(plan.report);

  // A commit that a dead run left half done may yet put its draws in place.
  for (const ChainState& chain : plan.chains) {
    if (!plan.checkpoint.empty()) finish_commit(plan.checkpoint, chain.number);
  }
  if (plan.segment.format == DrawFormat::Stan && !options.output.empty() && !is_stream(options.output))
    plan.superseded = superseded_files(plan);
  for (const std::string& output : plan.segment.outputs) check_replaceable(output, plan);
  for (const fs::path& path : plan.superseded) {
    claim(path);
    check_replaceable(path, plan);
  }
  for (const ChainState& chain : plan.chains) {
    if (!plan.checkpoint.empty())
      check_checkpoint(checkpoint_path(plan.checkpoint, chain.number), chain.number, plan);
  }
  if (!plan.report.empty() && !options.force) report::check_replaceable(plan.report);
}

}  // namespace jrjc
