#pragma once

#include <span>

#include "runtime/model/model.h"

namespace jrjc {

/// The parameters at the start of a draw, as named values. It only refers to its arguments.
class DrawSource final : public DataSource {
 public:
  DrawSource(std::span<const Variable> variables, std::span<const double> draw)
      : variables_(variables), draw_(draw) {}

  [[nodiscard]] bool contains(const std::string& /*name*/) const override { return true; }
  void read(const std::string& name, std::span<const std::int64_t> shape,
            std::span<double> values) const override;
  void read(const std::string& name, std::span<const std::int64_t> shape,
            std::span<std::int64_t> values) const override;

 private:
  std::span<const Variable> variables_;
  std::span<const double> draw_;
};

}  // namespace jrjc
