#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/random.h"

namespace jrjc::testing {

/// Expands the rules of rules.txt, whose head describes them.
class RandomGrammar {
 public:
  /// What the text around an expansion offers it.
  struct Surroundings {
    /// The size of each extent.
    std::map<std::string, std::size_t> sizes;
    /// An extent whose size is only an upper limit.
    std::string unknown;
    bool has_target = true;
    std::multimap<std::string, std::string> indices;
    std::map<std::string, int> nesting;
    std::size_t repeats = 1;
  };

  RandomGrammar(const std::string& rules, Random& random);

  /// The text with each part between backticks replaced, or nothing if one cannot be.
  std::optional<std::string> expand(std::string_view text, Surroundings around);

 private:
  struct Alternative {
    std::size_t weight = 0;
    std::string text;
  };

  std::optional<std::string> expand_part(const std::string& name, const std::string& argument,
                                         Surroundings& around);
  std::optional<std::string> expand_rule(const std::string& name, const std::string& argument,
                                         Surroundings around);

  std::map<std::string, std::vector<Alternative>> rules_;
  Random& random_;
  int serial_ = 0;
};

}  // namespace jrjc::testing
