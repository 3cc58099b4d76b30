#pragma once

#include <unordered_map>

#include "compiler/ir/builder.h"

namespace jrjc::passes {

/// A builder that makes each pure value once, outside every loop on which it does not depend.
class PlacingBuilder : public ir::Builder {
 public:
  PlacingBuilder(ir::Module& module, ir::Function& function);

  void append(ir::Value value) override;

 protected:
  ir::Value place(ir::Instruction instruction) override;

  /// What `body` emits, as the block of `owner`: a loop or the condition of a branch.
  ir::Block scope(ir::Value owner, bool is_loop, const std::function<void()>& body);
  [[nodiscard]] bool in_loop() const { return scopes_.back().loops > 0; }
  /// Whether the condition is known to hold, or not to, from the branches and checks passed.
  [[nodiscard]] std::optional<bool> known_truth(ir::Value condition) const;
  void assume(ir::Value condition, bool truth);

 private:
  struct Scope {
    ir::Block* block;
    ir::Value owner;
    bool is_loop;
    int loops;
    std::uint32_t serial;
  };
  struct Home {
    std::size_t depth = 0;
    std::uint32_t serial = 0;
  };
  struct Made {
    std::uint32_t hash = 0;
    ir::Value value = ir::none;
  };

  void remember(Made entry);
  [[nodiscard]] Home home_of(ir::Value value) const { return value < homes_.size() ? homes_[value] : Home(); }
  [[nodiscard]] bool is_open(Home home) const {
    return home.depth < scopes_.size() && scopes_[home.depth].serial == home.serial;
  }
  void set_home(ir::Value value, std::size_t depth);
  [[nodiscard]] std::size_t depth_for(const ir::Instruction& instruction) const;

  std::vector<Scope> scopes_;
  std::uint32_t serials_ = 0;
  std::vector<Home> homes_;
  /// A hash table of the pure values, with open addressing. Its size is a power of two.
  std::vector<Made> made_ = std::vector<Made>(256);
  std::size_t made_count_ = 0;
  std::unordered_map<ir::Value, std::pair<bool, Home>> assumed_;
};

}  // namespace jrjc::passes
