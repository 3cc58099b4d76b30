#include "runtime/manifest/target_spec.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>

#include "compiler/check/check.h"
#include "compiler/syntax/parse.h"
#include "jrjc/error.h"
#include "runtime/manifest/grid.h"
#include "runtime/manifest/model_files.h"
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
    entry.allow_only({"script", "prior_probability", "prior_weight", "data", "set"});
  }
  ModelSpec model{entry.key, entry.where, target.resolve(entry.at("script"))};
  if (jdistlib || entry.find("prior_probability") != nullptr)
    model.prior = entry.at("prior_probability").number();
  if (const JsonNode* weight = entry.find("prior_weight")) model.weight = weight->number();
  if (const JsonNode* data = entry.find("data")) {
    for (const JsonNode& file :
         data->kind == JsonNode::Kind::Array ? std::span(data->children) : std::span(data, 1))
      model.own_data.add_file(target.resolve(file));
  }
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
  TargetSpec target{.manifest = path, .manifest_text = text};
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

TargetSpec read_model_files(std::span<const std::filesystem::path> paths) {
  std::vector<ModelFiles> models;
  for (const std::filesystem::path& path : paths) {
    if (is_manifest(models.emplace_back(split_model_files(path)).program)) {
      throw InputError(path.string() +
                       ": a manifest must be the only target; if this is data, put --data before it");
    }
  }
  const std::vector<std::string> names = model_names(models);
  TargetSpec target;
  for (std::size_t i = 0; i < models.size(); ++i) {
    target.models.push_back({names[i], paths[i].string(), models[i].program});
    if (!models[i].data.empty()) target.models.back().own_data.add_file(models[i].data);
  }
  return target;
}

/// Each script is read once, however many models share it.
void read_programs(TargetSpec& target) {
  std::vector<std::filesystem::path> scripts;
  if (target.family) scripts.push_back(target.resolve(target.family->at("script")));
  std::map<std::filesystem::path, std::shared_ptr<const CheckedProgram>> programs;
  for (const ModelSpec& model : target.models)
    scripts.push_back(std::get<std::filesystem::path>(model.source));
  std::erase_if(scripts,
                [&](const std::filesystem::path& script) { return !programs.try_emplace(script).second; });
  in_parallel(scripts.size(), available_cores(), [&](std::size_t i) {
    programs.at(scripts[i]) = check_file(scripts[i], target.include_paths, target.functions);
  });
  if (target.family) target.family_source = programs.at(scripts.front());
  for (ModelSpec& model : target.models)
    model.source = programs.at(std::get<std::filesystem::path>(model.source));
  for (const auto& [script, program] : programs) {
    for (const auto& source : program->sources()) target.add_file(source->name);
  }
}

std::vector<double> priors_from_weights(const TargetSpec& target) {
  std::vector<double> priors;
  for (const ModelSpec& model : target.models) {
    if (model.prior) {
      throw InputError(model.where +
                       ": prior_probability and prior_weight cannot be mixed; give every model the one, or "
                       "every model the other");
    }
    if (!model.weight)
      throw InputError(model.where + ": prior_weight is missing; give it for every model, or for none");
    if (!(*model.weight > 0 && std::isfinite(*model.weight))) {
      throw InputError(
          fmt::format("{}: prior_weight is {}, but must be positive and finite", model.where, *model.weight));
    }
    priors.push_back(*model.weight);
  }
  // A power of two keeps the sum finite, and rounds nothing.
  const int exponent = std::ilogb(std::ranges::max(priors));
  double sum = 0;
  for (double& prior : priors) sum += prior = std::scalbn(prior, -exponent);
  for (std::size_t i = 0; i < priors.size(); ++i) {
    if ((priors[i] /= sum) > 0) continue;
    throw InputError(target.models[i].where +
                     ": prior_weight is so small beside the others that its probability rounds to 0");
  }
  return priors;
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

const SourceFile& TargetSpec::function_file(const JsonNode& path) const {
  return function_files.at(path.string());
}

void TargetSpec::read_function_files(const JsonNode& node) {
  const JsonNode* type = node.kind == JsonNode::Kind::Object ? node.find("type") : nullptr;
  if (type == nullptr || type->text != "map") {
    for (const JsonNode& child : node.children) read_function_files(child);
  } else if (const JsonNode* name = node.find("functions");
             name != nullptr && !function_files.contains(name->string())) {
    const std::filesystem::path path = resolve(*name);
    function_files.emplace(name->string(), syntax::read_source(path));
    add_file(path);
  }
}

void TargetSpec::add_file(const std::filesystem::path& path) {
  files.push_back(std::filesystem::absolute(path));
}

TargetSpec read_target(std::span<const std::filesystem::path> paths,
                       std::span<const std::filesystem::path> include_paths,
                       const std::vector<HostFunction>& functions) {
  const bool has_manifest =
      paths.size() == 1 && is_manifest(paths[0]) && split_model_files(paths[0]).data.empty();
  TargetSpec target = has_manifest ? read_manifest(paths[0]) : read_model_files(paths);
  target.include_paths.assign(include_paths.begin(), include_paths.end());
  target.functions = functions;
  if (has_manifest) target.add_file(paths[0]);
  for (const ModelSpec& model : target.models) {
    for (const std::filesystem::path& file : model.own_data.files()) target.add_file(file);
  }
  read_programs(target);
  for (const JsonNode& transition : target.transitions) target.read_function_files(transition);
  if (target.family) target.read_function_files(*target.family);
  expand_grid(target);
  return target;
}

std::vector<double> model_priors(const TargetSpec& target) {
  check_names(target);
  if (std::ranges::any_of(target.models, [](const ModelSpec& model) { return model.weight.has_value(); }))
    return priors_from_weights(target);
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
