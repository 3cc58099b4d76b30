#include "runtime/chains/plan.h"

#include <fmt/format.h>
#include <algorithm>
#include <random>

#include "jrjc/error.h"
#include "runtime/draws/read_draws.h"
#include "runtime/draws/write_draws.h"
#include "runtime/report/page.h"
#include "support/digest.h"
#include "support/file.h"
#include "support/platform.h"
#include "support/threads.h"

namespace jrjc {
namespace {

namespace fs = std::filesystem;

constexpr int default_chains = 4;
constexpr std::int64_t default_iterations = 1000;
constexpr std::uint64_t default_seed = 12345;

void require_range(std::string_view flag, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most) {
    throw InputError(fmt::format("{} is {}, but must be from {} to {}", flag, value, least, most));
  }
}

void check_ranges(const SampleOptions& options) {
  require_range("--chains", options.chains.value_or(1), 1, most_chains);
  require_range("--first-chain", options.first_chain, 1, highest_chain_number);
  require_range("--threads", options.threads.value_or(1), 1, most_chains);
  require_range("--warmup", options.warmup.value_or(0), 0, most_iterations);
  require_range("--samples", options.samples.value_or(1), 1, most_iterations);
  require_range("--thin", options.thin, 1, 1'000'000);
  if (!(options.target_jump_accept > 0 && options.target_jump_accept < 1)) {
    throw InputError(
        fmt::format("--target-jump-accept is {}, but must be between 0 and 1", options.target_jump_accept));
  }
  if (!(options.checkpoint_seconds >= 0)) throw InputError("--checkpoint-every must not be negative");
}

KernelSettings kernel_settings(const SampleOptions& options) {
  KernelSettings kernel{.kind = options.sampler == "rjmcmc" ? KernelKind::Auto
                                                            : parse_kernel_kind(options.sampler)};
  const bool walks = options.within_scale || options.within_target_accept;
  if (walks && kernel.kind == KernelKind::Auto) kernel.kind = KernelKind::RandomWalk;
  const auto take = [&](std::string_view flag, const auto& given, auto& setting, KernelKind owner) {
    if (!given) return;
    if (kernel.kind != owner && (owner != KernelKind::Nuts || kernel.kind != KernelKind::Auto)) {
      throw InputError(fmt::format("{} is for --sampler {}, but the sampler is {}", flag, to_string(owner),
                                   to_string(kernel.kind)));
    }
    setting = *given;
  };
  take("--target-accept", options.target_accept, kernel.target_accept, KernelKind::Nuts);
  take("--max-depth", options.max_depth, kernel.max_depth, KernelKind::Nuts);
  take("--step-size", options.step_size, kernel.step_size, KernelKind::Nuts);
  take("--metric", options.metric ? std::optional(parse_metric_kind(*options.metric)) : std::nullopt,
       kernel.metric, KernelKind::Nuts);
  take("--within-scale", options.within_scale, kernel.within_scale, KernelKind::RandomWalk);
  take("--within-target-accept", options.within_target_accept, kernel.within_target_accept,
       KernelKind::RandomWalk);
  take("--width", options.width, kernel.width, KernelKind::Window);
  validate(kernel);
  return kernel;
}

void require_same_run(const SegmentState& saved, const SegmentState& now, const std::string& path) {
  for (const Fingerprint& current : now.fingerprints) {
    const auto is_same = [&](const Fingerprint& old) {
      return old.subject == current.subject && old.value == current.value;
    };
    if (std::ranges::any_of(saved.fingerprints, is_same)) continue;
    const auto old = std::ranges::find(saved.fingerprints, current.subject, &Fingerprint::subject);
    // A digest would tell the user nothing.
    const bool is_readable =
        old != saved.fingerprints.end() && current.value.find_first_of(" =") != std::string::npos;
    throw InputError(fmt::format(
        "{}: cannot resume, since the fingerprint differs: {} has changed{}", path, current.subject,
        is_readable ? fmt::format("\n  was: {}\n  now: {}", old->value, current.value) : ""));
  }
  if (saved.run_id != now.run_id) {
    throw InputError(
        path + ": cannot resume, since the fingerprint differs: the models or transitions have changed");
  }
}

ChainState resumed_chain(const Checkpoint& saved, const SampleOptions& options, const SegmentState& segment) {
  const std::string path = checkpoint_path(options.resume, saved.chain.number).string();
  require_same_run(saved.segment, segment, path);
  ChainState chain = saved.chain;
  if (saved.segment.revision != sampler_revision) chain.sampler.clear();
  if (!saved.has_unwritten_draws()) {
    chain.earlier_draws = chain.draws;
    chain.spool_bytes = 0;
    chain.spool_checksum = 0;
  } else if (!saved.segment.outputs.empty() && segment.outputs.empty()) {
    throw InputError(path +
                     ": the run died before it wrote its draws; give --output, so that they are not lost");
  } else if (saved.segment.format != segment.format) {
    throw InputError(fmt::format("{}: the run died before it wrote its draws; give --format {}, as it had",
                                 path, saved.segment.format == DrawFormat::Tidy ? "tidy" : "stan"));
  }
  if (options.samples) chain.planned_draws = std::max(chain.draws, chain.earlier_draws + *options.samples);
  return chain;
}

bool same_file(const fs::path& first, const fs::path& second) {
  std::error_code ignored;
  return first == second || fs::equivalent(first, second, ignored);
}

void refuse_inputs(const fs::path& output, std::span<const fs::path> inputs) {
  if (is_stream(output)) return;
  for (const fs::path& input : inputs) {
    if (same_file(output, input)) {
      throw InputError(
          fmt::format("{}: this output is also an input of the run; choose another name", input.string()));
    }
  }
}

void refuse_earlier_draws(const fs::path& output, const Plan& plan) {
  const std::optional<RunRecord> existing = is_stream(output) ? std::nullopt : peek_record(output);
  if (!existing || existing->id != plan.segment.run_id) return;
  for (const ChainRecord& written : existing->chains) {
    const auto chain = std::ranges::find(plan.chains, written.number, &ChainState::number);
    if (chain != plan.chains.end() && written.first_draw <= chain->earlier_draws) {
      throw InputError(output.string() +
                       ": this holds earlier draws of the run, and resuming writes only new ones; "
                       "choose another --output, and join the two with 'jrjc summary'");
    }
  }
}

/// A scheduler that starts a killed job again gives it the same command line.
void refuse_unwritten_draws(const SampleOptions& options, const Plan& plan, int chain) {
  finish_commit(plan.checkpoint, chain);
  const fs::path path = checkpoint_path(plan.checkpoint, chain);
  if (!options.resume.empty() && same_file(path, checkpoint_path(options.resume, chain))) return;
  const std::optional<Checkpoint> old = peek_checkpoint(path);
  if (!old || !old->has_unwritten_draws() || old->segment.outputs.empty()) return;
  // Another run's draws would have been replaced, had they been written.
  if (plan.checkpoint_is_temporary && old->segment.run_id != plan.segment.run_id) return;
  const fs::path spool = spool_path(plan.checkpoint, chain, old->segment.tag);
  if (std::error_code ignored; !fs::exists(spool, ignored)) return;
  throw InputError(fmt::format(
      "{0}: an earlier run died here before it wrote its draws. Add --resume {1} to continue it, or choose "
      "another {2}, or give it up by removing {1}.chain-*",
      path.string(), plan.checkpoint.string(), plan.checkpoint_is_temporary ? "--output" : "--checkpoint"));
}

void note_discontinuity(const Plan& plan) {
  const auto any = [&](auto differs) {
    return std::ranges::any_of(plan.saved, differs, &Checkpoint::segment);
  };
  if (any([](const SegmentState& saved) { return saved.revision != sampler_revision; })) {
    plan.space.note(
        "note: the checkpoints are from a jrjc whose samplers differ. The chains keep their draws, warm up "
        "again and continue as valid ones, but not bit for bit as they would have there.");
  } else if (any([&](const SegmentState& saved) { return saved.platform != plan.segment.platform; })) {
    plan.space.note(
        "note: the checkpoints are from another processor or build of jrjc. The chains continue as valid "
        "ones, but not bit for bit as they would have there.");
  }
}

std::vector<std::string> prepare_outputs(const SampleOptions& options, const SegmentState& segment) {
  if (options.output.empty()) return {};
  if (segment.format == DrawFormat::Tidy || is_stream(options.output))
    return {prepare_to_write(options.output).string()};
  if (std::error_code ignored; !options.output.has_filename() || fs::is_directory(options.output, ignored)) {
    throw InputError(options.output.string() + ": cannot write: --output names a folder, not a file");
  }
  std::vector<std::string> outputs;
  for (int chain = segment.first_chain; chain < segment.first_chain + segment.chains; ++chain) {
    outputs.push_back(prepare_to_write(stan_file_name(options.output, chain, segment.chains > 1)).string());
  }
  return outputs;
}

void check_destinations(const Space& space, const SampleOptions& options,
                        std::span<const fs::path> data_files, const Plan& plan) {
  std::vector<fs::path> inputs = space.inputs;
  inputs.insert(inputs.end(), data_files.begin(), data_files.end());
  inputs.insert(inputs.end(), plan.space.init.files().begin(), plan.space.init.files().end());
  std::vector<fs::path> checkpoints;
  for (const ChainState& chain : plan.chains) {
    if (!plan.checkpoint.empty()) {
      refuse_inputs(
          checkpoints.emplace_back(prepare_to_write(checkpoint_path(plan.checkpoint, chain.number))), inputs);
      refuse_unwritten_draws(options, plan, chain.number);
    }
    if (!options.resume.empty()) checkpoints.push_back(checkpoint_path(options.resume, chain.number));
  }
  inputs.insert(inputs.end(), checkpoints.begin(), checkpoints.end());
  for (const std::string& output : plan.segment.outputs) {
    refuse_inputs(output, inputs);
    if (!plan.saved.empty()) refuse_earlier_draws(output, plan);
    if (!is_stream(output) && same_file(output, plan.report)) {
      throw InputError(output + ": --output and --report name the same file");
    }
  }
  if (!plan.report.empty()) refuse_inputs(plan.report, inputs);
}

}  // namespace

Plan begin_plan(const SampleOptions& options, const Callbacks& callbacks) {
  check_ranges(options);
  Plan plan{
      .space = {.kernel = kernel_settings(options),
                .warmup = options.warmup.value_or(default_iterations),
                .target_jump_accept = options.target_jump_accept,
                .adapt_move_weights = options.adapt_move_weights,
                .init = options.init.values(),
                .threads = options.threads ? static_cast<std::size_t>(*options.threads) : available_cores(),
                .compilation = {.seed = options.seed.value_or(default_seed),
                                .optimize = options.optimize,
                                .collapse = options.collapse,
                                .cache = options.cache,
                                .print = callbacks.on_print,
                                .interrupt = callbacks.cancel}}};
  if (callbacks.on_note) plan.space.note = callbacks.on_note;
  if (options.resume.empty()) return plan;

  if (options.seed) throw InputError("--resume takes no --seed: the checkpoints hold the random streams");
  plan.saved = read_checkpoints(options.resume, options.first_chain, options.chains);
  const SegmentState& saved = plan.saved.front().segment;
  if (options.warmup.value_or(0) != 0 && options.warmup != saved.warmup) {
    throw InputError(fmt::format("--warmup cannot change on resuming: the run has {}", saved.warmup));
  }
  plan.space.warmup = saved.warmup;
  plan.space.compilation.seed = saved.seed;
  return plan;
}

void complete_plan(const Space& space, const SampleOptions& options, std::span<const fs::path> data_files,
                   Plan& plan) {
  const bool single = space.record.kind == SpaceKind::Single;
  std::random_device entropy;
  SegmentState& segment =
      plan.segment = {.seed = plan.space.compilation.seed,
                      .warmup = plan.space.warmup,
                      .fingerprints = space.fingerprints,
                      .platform = sha256(platform_identity() + (options.optimize ? "" : " unoptimised") +
                                         (options.collapse ? "" : " uncollapsed")),
                      .first_chain = options.first_chain,
                      .chains = plan.saved.empty() ? options.chains.value_or(default_chains)
                                                   : static_cast<int>(plan.saved.size()),
                      .tag = fmt::format("{:08x}{:04x}", entropy(), entropy() & 0xffffU),
                      .format = options.format.value_or(single ? DrawFormat::Stan : DrawFormat::Tidy)};
  if (segment.format == DrawFormat::Stan && !single) {
    throw InputError("--format stan is for one model: the columns of a model space differ from draw to draw");
  }
  segment.fingerprints.push_back({"a kernel setting", describe(plan.space.kernel)});
  segment.fingerprints.push_back({"the thinning", fmt::format("--thin {}", options.thin)});
  std::string identity = fmt::format("{} {}", segment.seed, segment.warmup);
  for (const Fingerprint& part : segment.fingerprints)
    identity += fmt::format("\n{} {}", part.subject, part.value);
  segment.run_id = sha256(identity).substr(0, 32);
  segment.outputs = prepare_outputs(options, segment);
  plan.checkpoint = options.checkpoint;
  if (plan.checkpoint.empty() && !options.output.empty() && !is_stream(options.output)) {
    // A link such as /dev/stdout may lie where nothing else should.
    plan.checkpoint = fs::is_symlink(options.output) ? fs::path(segment.outputs.front()) : options.output;
    plan.checkpoint_is_temporary = true;
  }
  if (!options.report.empty()) plan.report = report::prepare_destination(options.report);

  for (const Checkpoint& saved : plan.saved) plan.chains.push_back(resumed_chain(saved, options, segment));
  for (int i = 0; plan.saved.empty() && i < segment.chains; ++i) {
    plan.chains.push_back(
        {.number = segment.first_chain + i, .planned_draws = options.samples.value_or(default_iterations)});
  }
  if (std::ranges::all_of(
          plan.chains, [](const ChainState& chain) { return chain.planned_draws == chain.earlier_draws; })) {
    plan.chains.clear();
    return;
  }
  check_destinations(space, options, data_files, plan);
  note_discontinuity(plan);
}

}  // namespace jrjc
