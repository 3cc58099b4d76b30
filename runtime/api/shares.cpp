#include "runtime/api/shares.h"

#include <fmt/format.h>
#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "compiler/check/check.h"
#include "jrjc/error.h"
#include "jrjc/report.h"
#include "runtime/chains/options.h"
#include "runtime/draws/read_draws.h"
#include "runtime/draws/tidy_csv.h"
#include "runtime/manifest/target_spec.h"
#include "support/file.h"
#include "support/write_whole_file.h"

namespace jrjc {
namespace {

namespace fs = std::filesystem;

/// Each share loads the whole space, which for thousands of models would outweigh one integral.
constexpr std::size_t most_evidence_shares = 256;

class ScratchFolder {
 public:
  ScratchFolder() : path_((fs::temp_directory_path() / "jrjc-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr)
      throw RunError(fmt::format("{}: cannot make this folder: {}", path_, std::strerror(errno)));
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] fs::path chain_file(std::size_t share) const {
    return fs::path(path_) / fmt::format("share-{}.csv", share);
  }

 private:
  std::string path_;
};

/// The others need all the chains in one process, or their files on one machine.
bool can_split_chains(const SampleOptions& options) {
  return !options.loo && options.likelihood && options.checkpoint.empty() && options.resume.empty() &&
         options.format.value_or(DrawFormat::Tidy) == DrawFormat::Tidy;
}

std::size_t chain_count(const SampleOptions& options) {
  return static_cast<std::size_t>(options.chains.value_or(default_chains));
}

/// It also refuses an output that must not be replaced.
void validate_tidy(const Request& request, const Callbacks& callbacks) {
  SampleOptions options = request.options;
  options.format = DrawFormat::Tidy;
  validate(request.target, request.data, options, callbacks);
}

std::string sample_chain(const Request& request, const Callbacks& callbacks) {
  const ScratchFolder folder;
  SampleOptions options = request.options;
  options.chains = 1;
  options.first_chain += static_cast<int>(request.share);
  options.format = DrawFormat::Tidy;
  options.output = folder.chain_file(request.share);
  options.report.clear();
  if (sample(request.target, request.data, options, callbacks).interrupted) throw Interrupted();
  return read_whole_file(options.output);
}

SampleResult join_chains(const Request& request, const Callbacks& callbacks) {
  const SampleOptions& options = request.options;
  if (request.shares.size() != chain_count(options)) throw InputError("there must be a share for each chain");
  if (!options.output.empty() || !options.report.empty()) validate_tidy(request, callbacks);
  const ScratchFolder folder;
  std::vector<fs::path> files;
  for (const std::string& share : request.shares)
    write_whole_file(files.emplace_back(folder.chain_file(files.size())), share);
  SampleResult result{options.report.empty() ? summarize_files(files) : write_report(files, options)};
  if (options.output.empty()) return result;
  write_whole_file(options.output, [&](File& file) {
    file.append(tidy_preamble(read_draws(files).record, to_json(*result.summary)));
    const std::string header = fmt::format("\n{}\n", tidy_header);
    for (const std::string_view share : request.shares)
      file.append(share.substr(share.find(header) + header.size()));
  });
  result.draw_files = {fs::absolute(options.output)};
  return result;
}

/// Goes through the integrals, keeping those that `is_wanted` picks by their number. Returns how many there
/// are in all.
std::size_t integrate_some(const Request& request, const Callbacks& callbacks,
                           const std::function<bool(std::size_t)>& is_wanted, EvidenceFile& kept) {
  SampleOptions options = request.options;
  options.output = options.report = options.reference = "";
  options.loo = false;
  std::size_t count = 0;
  const auto source = [&](const ModelEvidence& model, const std::function<Integral()>& integrate) {
    if (!is_wanted(count++)) return Integral{{}, "is in another share"};
    Integral integral = integrate();
    kept.models.push_back({model.name, model.identity, model.prior, integral.log_value, integral.doubt});
    return integral;
  };
  evidence_from(source, request.target, request.data, options, callbacks);
  return count;
}

/// Makes the checks of `evidence` that come before its first integral, such as those of its outputs.
void check_evidence(const Request& request, Callbacks callbacks) {
  struct Passed {};
  const auto stop = [](const ModelEvidence& /*model*/,
                       const std::function<Integral()>& /*integrate*/) -> Integral { throw Passed(); };
  callbacks.on_note = nullptr;
  try {
    evidence_from(stop, request.target, request.data, request.options, callbacks);
  } catch (const Passed&) {
    return;
  }
}

RunSummary join_integrals(const Request& request, const Callbacks& callbacks) {
  std::vector<EvidenceFile> files;
  for (const std::string& share : request.shares) files.push_back(parse_evidence_file(share, "a share"));
  if (files.empty()) throw InputError("no share was given");
  std::size_t count = 0;
  const auto source = [&](const ModelEvidence& model, const std::function<Integral()>& /*integrate*/) {
    const EvidenceFile& file = files[count % files.size()];
    const std::size_t position = count++ / files.size();
    if (position >= file.models.size() || file.models[position].name != model.name ||
        file.models[position].identity != model.identity ||
        file.seed != request.options.seed.value_or(default_seed))
      throw InputError(
          fmt::format("the share with model '{}' is of other programs, data or seed", model.name));
    return Integral{file.models[position].log_integral, file.models[position].doubt};
  };
  return evidence_from(source, request.target, request.data, request.options, callbacks);
}

}  // namespace

Outcome plan_shares(const Request& request, const Callbacks& callbacks) {
  Outcome plan;
  if (request.command == "evidence") {
    check_evidence(request, callbacks);
    EvidenceFile none;
    plan.share_count = std::min(
        integrate_some(request, callbacks, [](std::size_t) { return false; }, none), most_evidence_shares);
  } else if (can_split_chains(request.options)) {
    validate_tidy(request, callbacks);
    plan.share_count = chain_count(request.options);
  }
  for (const auto* files : {&request.target.spec().files, &request.data.values().files(),
                            &request.options.init.values().files()}) {
    for (const fs::path& file : *files) plan.inputs.push_back(fs::absolute(file).string());
  }
  // A target that was made in code does not list its programs' files.
  for (const ModelSpec& model : request.target.spec().models) {
    const auto* program = std::get_if<std::shared_ptr<const CheckedProgram>>(&model.source);
    if (program == nullptr) continue;
    for (const auto& source : (*program)->sources())
      plan.inputs.push_back(fs::absolute(source->name).string());
  }
  std::erase_if(plan.inputs, [](const std::string& path) {
    std::error_code ignored;
    return !fs::is_regular_file(path, ignored);
  });
  std::ranges::sort(plan.inputs);
  plan.inputs.erase(std::ranges::unique(plan.inputs).begin(), plan.inputs.end());
  return plan;
}

std::string compute_share(const Request& request, const Callbacks& callbacks) {
  if (request.share >= request.share_count) throw InputError("the share is not among those of the plan");
  if (request.command == "sample") return sample_chain(request, callbacks);
  EvidenceFile file{.seed = request.options.seed.value_or(default_seed)};
  integrate_some(
      request, callbacks, [&](std::size_t number) { return number % request.share_count == request.share; },
      file);
  return to_json(std::move(file));
}

SampleResult join_shares(const Request& request, const Callbacks& callbacks) {
  if (request.command == "sample") return join_chains(request, callbacks);
  return {join_integrals(request, callbacks)};
}

}  // namespace jrjc
