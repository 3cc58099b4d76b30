#pragma once

// Parts of parameters, as the variates of priors.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/audit/probe.h"
#include "compiler/terms/dependencies.h"
#include "compiler/terms/terms.h"

namespace jrjc::audit {

/// A parameter under subscripts, perhaps transposed or flattened.
struct Part {
  const ast::Declaration* parameter = nullptr;
  /// One for each of the parameter's dimensions. Null takes all of it.
  std::vector<const ast::Subscript*> subscripts;
  bool is_rearranged = false;
};

/// With `Dependencies::data` as the `lookup`, finds a part of a data variable instead.
std::optional<Part> as_part(const ast::Expression& expression, const Dependencies& dependencies,
                            decltype(&Dependencies::parameter) lookup = &Dependencies::parameter);

/// A term that is the log density of a part, under loops and branches that the data decide.
struct Prior {
  const Term* term = nullptr;
  Part part;

  [[nodiscard]] const ast::Call& call() const { return std::get<ast::Call>(term->value.node); }
  /// Those after the variate.
  [[nodiscard]] std::span<const ast::Expression> arguments() const {
    return std::span(call().arguments).subspan(1);
  }
  /// The arguments and the truncation bounds.
  [[nodiscard]] Expressions inputs() const;
};

/// Source for the number of elements of a variable, or of a part.
std::string element_count(const ast::SizedType& type);
std::string element_count(const Part& part);

/// Whether the data are not needed to see that the prior takes each element of its parameter once.
bool plainly_covers(const Prior& prior);

struct Coverage {
  /// The numbers of elements with no prior, and with more than one.
  Amount bare, repeated;
};
Coverage count_coverage(const ast::Declaration& parameter, std::span<const Prior> priors, Probe& probe);

/// Whether some dimension orders the parameter's elements so that each one's prior depends only on earlier
/// ones.
bool is_sequential(std::span<const Prior> priors, const Dependencies& dependencies);

}  // namespace jrjc::audit
