#pragma once

// A command on a thread of its own, for an interpreter: it calls nothing of the host's, and can be split
// over machines.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jrjc/export.h"
#include "jrjc/sample.h"

namespace jrjc {

struct Request {
  /// `validate`, `sample`, `evidence`, `generate`, `compare`, `summary` or `report`.
  std::string command;
  Target target;
  Data data;
  SampleOptions options;
  /// The draws or evidences that the command reads.
  std::vector<std::filesystem::path> files;

  /// Empty for the whole command. `sample` and `evidence` may instead be requested as a `plan`, then as each
  /// `share`, anywhere, and then as a `join`. All must have the same target, data and options.
  std::string stage;
  /// Of a `share`: which it is, from 0, of the `Outcome::share_count` that the plan gave.
  std::size_t share = 0, share_count = 0;
  /// Of a `join`: each `Outcome::share`, in order.
  std::vector<std::string> shares;
};

/// The draws of one chain in one model.
struct DrawBlock {
  std::string model;
  int chain = 1;
  std::vector<std::string> columns;
  /// Row by row: the draw's number, its log joint, and a value for each column.
  std::vector<double> rows;
};

struct Outcome {
  /// The summary as `to_text`, `to_json` and `to_tables` give it. `validate` has only text.
  std::string text, json, markdown, latex;
  /// In order of their chains. Those of a run that was split come with its shares.
  std::vector<DrawBlock> draws;
  std::vector<std::string> draw_files;

  /// Of a `plan`. It is 0 if the options keep the work in one piece.
  std::size_t share_count = 0;
  /// Of a `plan`: the absolute paths of the files that a share reads.
  std::vector<std::string> inputs;
  std::string share;
};

class JRJC_API Job {
 public:
  /// Starts at once.
  explicit Job(Request request);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  /// Cancels, and leaves a model that is still busy to end by itself.
  ~Job();

  /// Whether it has ended, after at most so long.
  bool wait(double seconds);
  /// A run then writes its draws so far and its checkpoints.
  void cancel();

  /// From 0 to 1, once there are chains.
  [[nodiscard]] std::optional<double> progress() const;
  /// What programs have printed, and the notes, since the last call.
  std::vector<std::string> take_lines();
  /// Once, after `wait` has returned true. Throws what the command threw, and Interrupted if it was stopped.
  Outcome take_outcome();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace jrjc
