#pragma once

// The choice among overloads, and the library definitions that a program has reached.

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "compiler/check/library_index.h"
#include "compiler/check/overloads.h"

namespace jrjc::check {

struct Candidate {
  const ast::Function* signature = nullptr;
  syntax::Annotations annotations;
  /// Null for a user's function.
  const LibraryEntry* entry = nullptr;
  std::size_t overload = 0;
};

/// Without `with_complex`, the complex overloads are listed only if there are no others.
std::vector<Candidate> library_candidates(const LibraryIndex& index, std::string_view name,
                                          bool with_internal, bool with_complex = false);

struct Choice {
  Candidate candidate;
  Match match;
};

/// The best fits: none, one, or several if the call is ambiguous. Stan's rule, fewest promotions, decides
/// among the user's functions and the library's best.
std::vector<Choice> choose(std::span<const Candidate> candidates, std::span<const Argument> arguments);

/// The best fits among the library's overloads, and among its complex ones only if no other fits.
std::vector<Choice> choose_in_library(const LibraryIndex& index, std::string_view name, bool with_internal,
                                      std::span<const Argument> arguments);

/// Lines that give the nearest misses and why each fails, each after a line end.
std::string explain_misses(std::span<const Candidate> candidates, std::span<const Argument> arguments);

/// Checked copies of library definitions, with no generic types.
class Instances {
 public:
  explicit Instances(const LibraryIndex& index) : index_(index) {}

  [[nodiscard]] const LibraryIndex& index() const { return index_; }

  /// Checks the definition, and what it calls, on first use. Throws InputError if that fails.
  const ast::Function& get(const Candidate& candidate, const Type& generic);

  /// What a call with this choice refers to.
  ast::Callee callee(const Choice& choice);

 private:
  const LibraryIndex& index_;
  /// Null while it is being checked.
  std::map<std::tuple<const LibraryEntry*, std::size_t, std::string>, std::unique_ptr<ast::Function>>
      functions_;
};

}  // namespace jrjc::check
