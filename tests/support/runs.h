#pragma once

// What the tests of whole runs share.

#include <doctest/doctest.h>
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <numbers>
#include <sstream>
#include <string>
#include <vector>

#include "jrjc/sample.h"
#include "tests/data/support.h"

namespace jrjc::test {

/// A folder that lasts as long as the object.
struct Folder {
  Folder() {
    std::string pattern = (std::filesystem::temp_directory_path() / "jrjc essai é XXXXXX").string();
    path = mkdtemp(pattern.data());
  }
  Folder(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path); }

  std::filesystem::path operator/(const std::string& name) const { return path / name; }

  std::filesystem::path write(const std::string& name, const std::string& content) const {
    std::ofstream(path / name, std::ios::binary) << content;
    return path / name;
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(path))
      found.push_back(entry.path().filename());
    std::ranges::sort(found);
    return found;
  }

  std::filesystem::path path;
};

inline std::string content_of(const std::filesystem::path& path) {
  std::stringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

inline std::string replaced(std::string text, const std::string& old_part, const std::string& new_part) {
  REQUIRE_MESSAGE(text.find(old_part) != std::string::npos, old_part);
  return text.replace(text.find(old_part), old_part.size(), new_part);
}

/// The rows of files of draws, without comments and headers. Tidy rows are put in the order of their chains.
inline std::vector<std::string> rows_of(const std::vector<std::filesystem::path>& paths) {
  std::map<int, std::vector<std::string>> by_chain;
  bool tidy = false;
  for (const auto& path : paths) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      tidy = tidy || line.starts_with("chain,");
      if (!line.starts_with('#') && !line.starts_with("chain,") && !line.starts_with("lp__")) {
        by_chain[tidy ? std::stoi(line) : 0].push_back(line);
      }
    }
  }
  std::vector<std::string> rows;
  for (const auto& [chain, own] : by_chain) rows.insert(rows.end(), own.begin(), own.end());
  return rows;
}

inline RunSummary summary_of(const std::vector<std::filesystem::path>& paths) {
  return summarize_files(paths);
}

inline Target target_in(const std::vector<std::filesystem::path>& paths) { return Target::from_files(paths); }

inline RunSummary run(const Target& target, const Data& data = {}, const SampleOptions& options = {}) {
  return sample(target, data, options).summary.value();
}

template <class Entry>
Entry named(const std::vector<Entry>& entries, const std::string& name) {
  const auto found = std::ranges::find(entries, name, &Entry::name);
  REQUIRE_MESSAGE(found != entries.end(), name);
  return *found;
}

inline bool warns(const RunSummary& summary, const std::string& words) {
  return std::ranges::any_of(summary.warnings, [&](const Warning& warning) {
    return warning.text.find(words) != std::string::npos;
  });
}

/// Within 4.5 standard errors, which must themselves be under `widest`.
inline void check_estimate(const std::string& what, double value, double error, double exact, double widest) {
  CHECK_MESSAGE(std::abs(value - exact) <= 4.5 * error + 1e-9, what, " is ", value, " +- ", error, ", not ",
                exact);
  CHECK_MESSAGE(error < widest, what, " has the error ", error);
}

inline void check_probability(const RunSummary& summary, const std::string& model, double exact,
                              double widest = 0.015) {
  const Frequency posterior = named(summary.models, model).posterior;
  check_estimate("P(" + model + ")", posterior.probability, posterior.mcse, exact, widest);
}

inline void check_evidence(const RunSummary& summary, const std::string& model, double exact,
                           double widest = 0.03) {
  const Estimate evidence = named(summary.models, model).log_evidence;
  check_estimate("the log evidence of " + model, evidence.value, evidence.mcse, exact, widest);
}

inline void check_mean(const RunSummary& summary, const std::string& name, double exact) {
  const QuantitySummary quantity = named(summary.quantities, name);
  check_estimate("the mean of " + name, quantity.mean, quantity.mcse, exact, 0.1 * quantity.sd);
}

inline double log_normal(double value, double mean, double sd) {
  return -0.5 * (value - mean) * (value - mean) / (sd * sd) - std::log(sd * std::sqrt(2 * std::numbers::pi));
}

struct NormalParameter {
  std::string name;
  double mean, sd;
};

/// Independent normals, whose evidence is `log_evidence`.
inline HostModel normals(const std::vector<NormalParameter>& parameters, double log_evidence = 0) {
  HostModel model;
  for (const NormalParameter& parameter : parameters) model.parameters.push_back(parameter.name);
  model.log_joint_gradient = [=](std::span<const double> point, std::span<double> gradient) {
    double sum = log_evidence;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const NormalParameter& parameter = parameters[i];
      sum += log_normal(point[i], parameter.mean, parameter.sd);
      gradient[i] = (parameter.mean - point[i]) / (parameter.sd * parameter.sd);
    }
    return sum;
  };
  return model;
}

/// Three nested models with the probabilities 0.2, 0.5 and 0.3, joined by automatic jumps.
inline Target small_space() {
  Target target;
  target.add_model("a", normals({{"x", 1, 2}}), 0.2);
  target.add_model("b", normals({{"x", 1, 2}, {"y", -3, 0.5}}), 0.5);
  target.add_model("c", normals({}), 0.3);
  return target;
}

}  // namespace jrjc::test
