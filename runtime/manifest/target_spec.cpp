#include "runtime/manifest/target_spec.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>

#include "compiler/check/check.h"
#include "jrjc/error.h"
#include "support/file.h"
#include "support/names.h"
#include "support/threads.h"

namespace jrjc {
namespace {

bool is_manifest(const std::filesystem::path& path) {
  const std::filesystem::path extension = path.extension();
  return extension == ".json" || extension == ".JSON";
}

ModelSpec read_model(const JsonNode& entry, const TargetSpec& target) {
  const bool jdistlib = target.schema == TargetSpec::Schema::Jdistlib;
  if (jdistlib) {
    entry.allow_only({"script", "prior_probability"});
  } else {
    entry.allow_only({"script", "prior_probability", "set"});
  }
  ModelSpec model{entry.key, entry.where, target.resolve(entry.at("script"))};
  if (jdistlib || entry.find("prior_probability") != nullptr)
    model.prior = entry.at("prior_probability").number();
  if (const JsonNode* set = entry.find("set")) {
    for (const JsonNode& value : set->members())
      model.own_data.add_value(value.key, value.compact(), value.where);
  }
  return model;
}

TargetSpec read_manifest(const std::filesystem::path& path) {
  constexpr std::size_t most_bytes = 16 << 20;
  std::string text;
  File::open(path).read(most_bytes + 1, [&](std::string_view piece) { text += piece; });
  if (text.size() > most_bytes) {
    throw InputError(
        fmt::format("{}: a manifest may have at most {} MiB; if this is data, put --data before it",
                    path.string(), most_bytes >> 20U));
  }
  const JsonNode top = parse_json(text, path.string());
  TargetSpec target{.manifest = path};
  const JsonNode& schema = top.at("schema");
  if (schema.string() == "jdistlib.rj/1") {
    target.schema = TargetSpec::Schema::Jdistlib;
    top.allow_only({"schema", "models", "transitions"});
  } else if (schema.string() == "jrjc.rj/1") {
    target.schema = TargetSpec::Schema::Jrjc;
    top.allow_only({"schema", "models", "transitions", "family"});
  } else {
    schema.refuse(R"(expected "jrjc.rj/1" or "jdistlib.rj/1", found )" + printable(schema.compact()));
  }

  if (const JsonNode* family = top.find("family")) {
    if (top.members().size() > 2) family->refuse(R"(a family takes the place of "models" and "transitions")");
    target.family = *family;
    return target;
  }
  const JsonNode& models = top.at("models");
  target.models_where = models.where;
  for (const JsonNode& entry : models.members()) target.models.push_back(read_model(entry, target));
  if (target.schema == TargetSpec::Schema::Jdistlib || top.find("transitions") != nullptr) {
    target.transitions_where = top.at("transitions").where;
    target.transitions = top.at("transitions").elements();
  }
  return target;
}

void check_names(const TargetSpec& target) {
  if (target.models.empty()) throw InputError(target.models_where + ": there is no model");
  std::map<std::string, const ModelSpec*> seen;
  for (const ModelSpec& model : target.models) {
    if (!is_plain_name(model.name)) {
      throw InputError(printable(model.where) +
                       ": a model's name must be UTF-8 text with no control character");
    }
    if (const auto [other, is_new] = seen.emplace(model.name, &model); !is_new) {
      throw InputError(
          fmt::format("{}: a second model named '{}', after {}; rename one, or name them in a manifest",
                      model.where, model.name, other->second->where));
    }
  }
}

}  // namespace

std::filesystem::path TargetSpec::resolve(const JsonNode& path) const {
  if (!is_plain_name(path.string())) path.refuse("expected the name of a file");
  std::filesystem::path resolved = manifest.parent_path() / path.string();
  if (std::error_code ignored; !std::filesystem::is_regular_file(resolved, ignored)) {
    path.refuse(fmt::format("there is no file {}", resolved.string()));
  }
  return resolved;
}

TargetSpec read_target(std::span<const std::filesystem::path> paths) {
  if (paths.size() == 1 && is_manifest(paths[0])) return read_manifest(paths[0]);
  TargetSpec target;
  for (const std::filesystem::path& path : paths) {
    if (is_manifest(path)) {
      throw InputError(path.string() +
                       ": a manifest must be the only target; if this is data, put --data before it");
    }
    target.models.push_back({path.stem().string(), path.string(), path});
  }
  return target;
}

std::shared_ptr<const CheckedProgram> family_program(const TargetSpec& target) {
  if (target.family_source) return target.family_source;
  const std::filesystem::path script = target.resolve(target.family->at("script"));
  return on_ample_stack([&] { return check_file(script, target.include_paths, target.functions); });
}

std::vector<double> model_priors(const TargetSpec& target) {
  check_names(target);
  const bool given =
      std::ranges::any_of(target.models, [](const ModelSpec& model) { return model.prior.has_value(); });
  std::vector<double> priors;
  double sum = 0;
  for (const ModelSpec& model : target.models) {
    if (given && !model.prior) {
      throw InputError(model.where + ": prior_probability is missing; give it for every model, or for none");
    }
    sum += priors.emplace_back(model.prior.value_or(1 / static_cast<double>(target.models.size())));
    if (!(priors.back() > 0)) {
      throw InputError(
          fmt::format("{}: prior_probability is {}, but must be positive", model.where, priors.back()));
    }
  }
  if (!(std::abs(sum - 1) <= 1e-10)) {
    throw InputError(
        fmt::format("{}: the values of prior_probability sum to {:.12g}, not 1", target.models_where, sum));
  }
  return priors;
}

}  // namespace jrjc
