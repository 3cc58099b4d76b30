#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

namespace jrjc {

/// Which model of its space one is. Its name is only a label for output.
///
/// A single or listed model: its position, from 0. A member of a count family: its size. A member of a subset
/// family: the positions of its candidates, ascending.
using ModelKey = std::vector<std::size_t>;

inline std::string_view bytes_of_key(const ModelKey& key) {
  return {reinterpret_cast<const char*>(key.data()), key.size() * sizeof(std::size_t)};
}

struct ModelKeyHash {
  std::size_t operator()(const ModelKey& key) const {
    return std::hash<std::string_view>()(bytes_of_key(key));
  }
};

}  // namespace jrjc
