#include "runtime/chains/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <random>
#include <set>

#include "jrjc/error.h"
#include "runtime/chains/destinations.h"
#include "runtime/chains/options.h"
#include "support/digest.h"
#include "support/file.h"
#include "support/platform.h"
#include "support/threads.h"

namespace jrjc {
namespace {

namespace fs = std::filesystem;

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

/// Each is there only if it applies, so that a run without any keeps the id that format 1 gave it. A measured
/// divisor counts only as such, since another processor would not reproduce its value.
void add_target_fingerprints(const SpaceRecord& record, const SpaceOptions& options, SegmentState& segment) {
  std::vector<Fingerprint>& fingerprints = segment.fingerprints;
  if (options.as_written && !segment.predates_divisors) fingerprints.push_back({"--as-written", "given"});
  if (!options.observed.empty())
    fingerprints.push_back(
        {"--observed", fmt::format("--observed {}", fmt::join(options.observed, " --observed "))});
  std::string divisors;
  const auto add = [&](std::string_view model, std::span<const Divisor> own) {
    for (const auto& [log, reason, of_likelihood] : own)
      divisors +=
          log.mcse > 0 ? fmt::format("{} measured\n", model) : fmt::format("{} {:.6f}\n", model, log.value);
  };
  add("", record.divisors);
  for (const ModelRecord& model : record.models) add(model.name, model.divisors);
  if (!divisors.empty()) fingerprints.push_back({"what is divided out of the densities", sha256(divisors)});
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
  if (saved.run_id == now.run_id) return;
  std::string change = "the models or transitions have changed";
  for (const Fingerprint& old : saved.fingerprints) {
    if (old.subject.starts_with("--") &&
        std::ranges::count(now.fingerprints, old.subject, &Fingerprint::subject) == 0)
      change = "the run had " + old.subject;
  }
  throw InputError(fmt::format("{}: cannot resume, since the fingerprint differs: {}", path, change));
}

ChainState resumed_chain(const Checkpoint& saved, const Plan& plan) {
  const SegmentState& segment = plan.segment;
  const std::string path = shown(checkpoint_path(plan.options.resume, saved.chain.number));
  require_same_run(saved.segment, segment, path);
  if (saved.has_unwritten_draws()) {
    if (!saved.segment.published && !saved.segment.outputs.empty() && segment.outputs.empty()) {
      throw InputError(path +
                       ": the run died before it wrote its draws; give --output, so that they are not lost");
    }
    // The other two formats are written from the same rows.
    if ((saved.segment.format == DrawFormat::Stan) != (segment.format == DrawFormat::Stan)) {
      throw InputError(fmt::format("{}: some of its draws are yet to be written; give --format {}, as it had",
                                   path, saved.segment.format == DrawFormat::Stan ? "stan" : "tidy"));
    }
  }
  ChainState chain = saved.chain;
  if (saved.segment.revision != sampler_revision) chain.sampler.clear();
  chain.earlier_draws = saved.last_written_draw();
  chain.spool_bytes = 0;
  chain.spool_checksum = 0;
  return chain;
}

void plan_chains(Plan& plan) {
  std::int64_t samples = plan.options.samples.value_or(default_iterations);
  for (int i = 0; plan.saved.empty() && i < plan.segment.chains; ++i)
    plan.chains.push_back({.number = plan.segment.first_chain + i});
  for (const Checkpoint& saved : plan.saved) {
    plan.chains.push_back(resumed_chain(saved, plan));
    // All that a dead run drew is written, and the other chains come level with it.
    if (!saved.segment.published) samples = std::max(samples, saved.chain.draws - saved.chain.earlier_draws);
  }
  if (plan.saved.empty() || plan.options.samples) {
    for (ChainState& chain : plan.chains) chain.planned_draws = chain.earlier_draws + samples;
  }
  const auto lacks_draws = [](const ChainState& chain) { return chain.planned_draws > chain.earlier_draws; };
  if (std::ranges::none_of(plan.chains, lacks_draws)) plan.chains.clear();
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

}  // namespace

Plan begin_plan(const SampleOptions& options, const Callbacks& callbacks) {
  check_ranges(options);
  const std::set<std::string> observed(options.observed.begin(), options.observed.end());
  Plan plan{
      .options = options,
      .space = {.kernel = kernel_settings(options),
                .warmup = options.warmup.value_or(default_iterations),
                .target_mcse = options.target_mcse,
                .target_jump_accept = options.target_jump_accept,
                .adapt_move_weights = options.adapt_move_weights,
                .init = options.init.values(),
                .as_written = options.as_written,
                .likelihood = options.likelihood,
                .observed = {observed.begin(), observed.end()},
                .threads = options.threads ? static_cast<std::size_t>(*options.threads) : available_cores(),
                .compilation = {.unconstrain = options.loo,
                                .seed = options.seed.value_or(default_seed),
                                .optimize = options.optimize,
                                .collapse = options.collapse,
                                .cache = options.cache,
                                .print = callbacks.on_print,
                                .interrupt = callbacks.cancel}}};
  if (callbacks.on_note) plan.space.note = callbacks.on_note;
  for (fs::path* path :
       {&plan.options.output, &plan.options.report, &plan.options.checkpoint, &plan.options.resume}) {
    if (!path->empty()) *path = fs::absolute(*path);
  }
  if (options.resume.empty()) return plan;

  if (options.seed) throw InputError("--resume takes no --seed: the checkpoints hold the random streams");
  plan.saved = read_checkpoints(plan.options.resume, options.first_chain, options.chains);
  const SegmentState& saved = plan.saved.front().segment;
  if (options.warmup.value_or(0) != 0 && options.warmup != saved.warmup) {
    throw InputError(fmt::format("--warmup cannot change on resuming: the run has {}", saved.warmup));
  }
  plan.space.warmup = saved.warmup;
  plan.space.compilation.seed = saved.seed;
  plan.space.as_written = options.as_written || saved.predates_divisors;
  return plan;
}

void complete_plan(const Space& space, std::span<const fs::path> data_files, Plan& plan) {
  const SampleOptions& options = plan.options;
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
  if (options.target_mcse != SampleOptions().target_mcse)
    segment.fingerprints.push_back(
        {"the target of the evidences", fmt::format("--target-mcse {}", options.target_mcse)});
  segment.predates_divisors = !plan.saved.empty() && plan.saved.front().segment.predates_divisors;
  add_target_fingerprints(space.record, plan.space, segment);
  std::string identity = fmt::format("{} {}", segment.seed, segment.warmup);
  for (const Fingerprint& part : segment.fingerprints)
    identity += fmt::format("\n{} {}", part.subject, part.value);
  segment.run_id = sha256(identity).substr(0, 32);
  segment.outputs = draw_files(options.output, segment);
  plan.checkpoint = options.checkpoint;
  if (plan.checkpoint.empty() && !options.output.empty() && !is_stream(options.output)) {
    // A link such as /dev/stdout may lie where nothing else should.
    plan.checkpoint = fs::is_symlink(options.output) ? fs::path(segment.outputs.front()) : options.output;
    plan.checkpoint_is_temporary = true;
  }
  if (!options.report.empty()) plan.report = resolve_output(options.report);

  plan_chains(plan);
  if (plan.chains.empty()) return;
  std::vector<fs::path> inputs = space.inputs;
  inputs.insert(inputs.end(), data_files.begin(), data_files.end());
  inputs.insert(inputs.end(), plan.space.init.files().begin(), plan.space.init.files().end());
  claim_destinations(std::move(inputs), plan);
  note_discontinuity(plan);
}

}  // namespace jrjc
