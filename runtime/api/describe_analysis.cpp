#include "runtime/api/describe_analysis.h"

#include <fmt/format.h>
#include <algorithm>

#include "compiler/check/check.h"
#include "jrjc/error.h"
#include "runtime/draws/model_names.h"
#include "runtime/summary/figures.h"
#include "support/digest.h"
#include "support/names.h"

namespace jrjc {
namespace {

/// Every file of draws repeats them.
constexpr std::size_t most_source_bytes = 1 << 17;

std::vector<Provenance::Text> sources_of(const TargetSpec& target) {
  std::vector<Provenance::Text> texts;
  std::size_t room = most_source_bytes;
  const auto add = [&](const std::string& name, const std::string& content) {
    const bool fits = content.size() <= room;
    const auto is_same = [&](const Provenance::Text& text) {
      return text.name == name && (text.content == content || text.content.empty());
    };
    if (std::ranges::any_of(texts, is_same)) return;
    texts.push_back({name, fits ? content : ""});
    room -= texts.back().content.size();
  };
  const auto add_program = [&](const CheckedProgram& program) {
    for (const auto& source : program.sources()) add(source->name, source->text);
  };
  if (!target.manifest_text.empty())
    add(target.manifest.empty() ? "<family>" : target.manifest.string(), target.manifest_text);
  if (target.family_source) add_program(*target.family_source);
  for (const ModelSpec& model : target.models) {
    if (const auto* program = std::get_if<std::shared_ptr<const CheckedProgram>>(&model.source))
      add_program(**program);
  }
  for (const auto& [name, file] : target.function_files) add(file.name, file.text);
  return texts;
}

/// A subset's candidates may come in any order.
std::string reference_in(const SpaceRecord& record, const std::string& name) {
  std::vector<std::string> names;
  for (const ModelRecord& model : record.models) names.push_back(model.name);
  if (name.empty() || std::ranges::count(names, name) > 0) return name;
  if (record.kind != SpaceKind::Subset)
    throw InputError(fmt::format("--reference {}: there is no such model among {}", printable(name),
                                 enumeration(names, 12)));
  std::string spelled;
  try {
    for (const std::size_t candidate : ModelNameReader(record).read(name))
      spelled += (spelled.empty() ? "" : "+") + record.candidates[candidate];
  } catch (const InputError&) {
    throw InputError(fmt::format("--reference {}: expected (none), or candidates joined by '+', from {}",
                                 printable(name), enumeration(record.candidates, 12)));
  }
  return spelled.empty() ? name : spelled;
}

}  // namespace

void describe_analysis(const TargetSpec& target, const DataSet& data, const Space& space,
                       const SampleOptions& options, SpaceRecord& record) {
  if (!options.reference.empty()) record.reference = reference_in(record, options.reference);
  Provenance& provenance = record.provenance;
  provenance.sources = sources_of(target);
  const auto add_files = [&](const DataSet& values) {
    for (const std::filesystem::path& file : values.files()) {
      if (std::ranges::count(provenance.data_files, file.string()) == 0)
        provenance.data_files.push_back(file.string());
    }
  };
  add_files(data);
  for (const ModelSpec& model : target.models) add_files(model.own_data);
  std::string digests;
  for (const Fingerprint& part : space.fingerprints)
    digests += part.subject.starts_with("the data of") ? part.value : "";
  provenance.data_digest = sha256(digests).substr(0, 16);
  if (!options.command.empty()) provenance.commands.push_back(options.command);
}

}  // namespace jrjc
