#pragma once

#include <map>
#include <vector>

#include "runtime/data/data_source.h"

namespace jrjc {

/// The shape with which a program read each variable, or slot of a tuple.
using DataShapes = std::map<std::string, std::vector<std::int64_t>, std::less<>>;

/// Passes reads on, and notes their shapes, so that the same values can be read again. For one thread.
class ShapeRecorder final : public DataSource {
 public:
  ShapeRecorder(const DataSource& source, DataShapes& shapes) : source_(source), shapes_(shapes) {}

  [[nodiscard]] bool contains(const std::string& name) const override { return source_.contains(name); }
  void read(const std::string& name, std::span<const std::int64_t> shape,
            std::span<double> values) const override {
    shapes_[name].assign(shape.begin(), shape.end());
    source_.read(name, shape, values);
  }
  void read(const std::string& name, std::span<const std::int64_t> shape,
            std::span<std::int64_t> values) const override {
    shapes_[name].assign(shape.begin(), shape.end());
    source_.read(name, shape, values);
  }

 private:
  const DataSource& source_;
  DataShapes& shapes_;
};

}  // namespace jrjc
