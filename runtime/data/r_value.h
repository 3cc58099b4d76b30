#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "runtime/data/bound_value.h"

namespace jrjc {

/// An array as R keeps it, with the first index varying fastest. Ranges take no room until they are read.
class RValue : public BoundValue {
 public:
  using BoundValue::BoundValue;

  void append(double number) { numbers_.push_back(number); }
  /// `first`, `first + step` and so on.
  void append_run(double first, double step, std::size_t length);
  [[nodiscard]] std::size_t size() const { return numbers_.size() + run_numbers_; }
  /// Its numbers, if they could be the dimensions of an array.
  [[nodiscard]] std::optional<std::vector<std::int64_t>> as_sizes() const;

  [[nodiscard]] std::array<std::vector<std::string>, 2> labels() const override { return names; }
  void read(std::string_view slots, const DataRequest& request) const override;

  /// Its `dim`, whose product is `size` unless there is a fault.
  std::optional<std::vector<std::int64_t>> shape;
  /// Its `dimnames`.
  std::array<std::vector<std::string>, 2> names;
  /// The elements that are not numbers.
  std::vector<std::string> texts;
  /// The first reason why a model cannot read it, as a whole message.
  std::string fault;

 private:
  struct Run {
    /// How many of `numbers_` come before it.
    std::size_t position;
    double first, step;
    std::size_t length;
  };

  void for_each_number(const auto& visit) const;

  std::deque<double> numbers_;
  std::vector<Run> runs_;
  std::size_t run_numbers_ = 0;
};

}  // namespace jrjc
