#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jrjc/data.h"
#include "jrjc/export.h"
#include "jrjc/move.h"
#include "jrjc/program.h"

namespace jrjc {

struct TargetSpec;

/// A model that the host computes itself, over unbounded real parameters. The functions are called from
/// several threads at once, and return minus infinity to reject a point.
struct HostModel {
  std::vector<std::string> parameters;
  /// Log prior plus log likelihood, with every constant: model probabilities depend on them.
  std::function<double(std::span<const double> point)> log_joint;
  /// The same, also writing the gradient. Without it, the sampler `auto` is the random walk.
  std::function<double(std::span<const double> point, std::span<double> gradient)> log_joint_gradient;
  /// Checkpoints refuse a model whose revision has changed.
  std::string revision;
};

/// What to sample: one model, or a space of models. Nothing is compiled before `validate` or `sample`.
class JRJC_API Target {
 public:
  /// With no models yet. One model is sampled alone; several with no transitions get automatic jumps.
  Target();

  /// One manifest, or one or more Stan files, each named by its stem. `MODEL.stan:DATA.json` gives a model
  /// data of its own; where stems collide, the data's stem or the folder names the model. The files are read
  /// now, and InputError is thrown for a bad one. The other arguments are those of `Program::from_file`.
  static Target from_files(std::span<const std::filesystem::path> paths,
                           std::span<const std::filesystem::path> include_paths = {},
                           const std::vector<HostFunction>& functions = {});
  static Target from_file(const std::filesystem::path& path) { return from_files({&path, 1}); }
  /// `json` is the `family` of a `jrjc.rj/1` manifest, without its `script`.
  static Target from_family(const Program& program, std::string_view json);

  /// Give every model a `prior` probability, or none. `own` is data for this model only.
  Target& add_model(const std::string& name, const Program& program, std::optional<double> prior = {},
                    const Data& own = {});
  Target& add_model(const std::string& name, HostModel model, std::optional<double> prior = {});
  /// In place of its `prior`: any positive number. Give every model one, or none.
  Target& set_prior_weight(const std::string& name, double weight);
  /// `json` is one element of the `transitions` of a `jrjc.rj/1` manifest.
  Target& add_transition(std::string_view json);
  Target& add_move(HostMove move);

  /// For the library's own use.
  [[nodiscard]] const TargetSpec& spec() const { return *spec_; }

 private:
  TargetSpec& own_spec();

  std::shared_ptr<TargetSpec> spec_;
};

}  // namespace jrjc
