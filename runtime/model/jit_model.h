#pragma once

#include <mutex>

#include "compiler/jit/linker.h"
#include "compiler/pipeline/pipeline.h"
#include "runtime/model/machine.h"

namespace jrjc {

/// A program's machine code, with the globals that binding its data left.
class JitModel : public Model, public std::enable_shared_from_this<JitModel> {
 public:
  /// `digest` has seen the data that were compiled in.
  JitModel(LoweredProgram program, ModelOptions options, const DataSource& data, Digest& digest,
           std::string program_fingerprint);

  [[nodiscard]] std::unique_ptr<Evaluator> make_evaluator() const override;
  [[nodiscard]] std::string program_fingerprint() const override { return program_fingerprint_; }
  [[nodiscard]] std::string data_fingerprint() const override { return data_fingerprint_; }

  [[nodiscard]] const StagedProgram& program() const { return program_; }
  [[nodiscard]] const ModelOptions& options() const { return options_; }
  [[nodiscard]] std::span<const abi::Buffer> globals() const { return globals_; }
  /// Its code is null if there is no such function.
  [[nodiscard]] Machine::Routine routine(std::optional<std::size_t> function) const;
  /// Compiled when it is first needed.
  [[nodiscard]] Machine::Routine explanation() const;
  /// Likewise. Its code is null if the program has no gradient, or there is no rule for it.
  [[nodiscard]] Machine::Routine second_order(SecondOrder which) const;
  /// Likewise, for the density or its gradient at several points. Its code is null if that would not be
  /// quicker, or so few points would not repay compiling it.
  [[nodiscard]] Machine::Routine batch(Entry entry, double expected_points) const;
  /// The stream of transformed data.
  [[nodiscard]] Random setup_stream() const;

 private:
  void load(const std::vector<codegen::Unit>& units);
  void bind(const DataSource& data, Digest& digest);
  void finish();

  ModelOptions options_;
  StagedProgram program_;
  /// Of the step that was compiled last.
  std::unique_ptr<jit::LinkedCode> code_;
  std::vector<abi::Function> functions_;
  /// These two own the memory of `globals_`.
  Machine binder_;
  ir::BoundData bound_;
  std::vector<abi::Buffer> globals_;
  std::string program_fingerprint_, data_fingerprint_;

  mutable std::once_flag explanation_compiled_;
  mutable std::unique_ptr<jit::LinkedCode> explanation_code_;

  struct LazyCode {
    std::once_flag compiled;
    std::unique_ptr<jit::LinkedCode> code;
    abi::Function function = nullptr;
  };
  using Derivation = std::function<std::optional<codegen::Unit>(ir::Module&)>;
  /// Has `derive` make a function in a copy of the module.
  Machine::Routine compile_once(LazyCode& lazy, const Derivation& derive) const;

  mutable std::array<LazyCode, 2> second_order_;

  struct BatchCode : LazyCode {
    std::once_flag weighed;
    double fewest_points = 0;
  };
  mutable std::array<BatchCode, 2> batches_;
};

using Lowering = std::function<LoweredProgram(const LoweringRequest&)>;

/// As `compile_model`. `lower`, if given, takes the place of `lower_program`.
std::shared_ptr<JitModel> translate(const CheckedProgram& program, const DataSource& data,
                                    const ModelOptions& options, const Lowering& lower = {});

}  // namespace jrjc
