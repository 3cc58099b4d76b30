#include "runtime/priors/basis.h"

#include <fmt/format.h>
#include <algorithm>

#include "jrjc/error.h"
#include "support/names.h"

namespace jrjc {
namespace {

bool has(const std::vector<Basis>& facts, const Basis& wanted) {
  return std::ranges::any_of(facts, [&](const Basis& fact) {
    return fact.subject == wanted.subject &&
           (fact.digest == wanted.digest || fact.digest.empty() || wanted.digest.empty());
  });
}

std::string describe(const std::vector<Basis>& facts, const std::string& subject) {
  std::string text;
  for (const Basis& fact : facts) {
    if (fact.subject == subject) text += (text.empty() ? "" : "; ") + printable(fact.description);
  }
  return text.empty() ? "none" : text;
}

}  // namespace

void require_same_basis(const std::string& name_a, const std::vector<Basis>& a, const std::string& name_b,
                        const std::vector<Basis>& b) {
  for (const std::vector<Basis>* facts : {&a, &b}) {
    for (const Basis& fact : *facts) {
      if (has(a, fact) && has(b, fact)) continue;
      throw InputError(
          fmt::format("{0} and {1} cannot be compared, since they differ in {2}\n  {0}: {3}\n  {1}: {4}",
                      printable(name_a), printable(name_b), printable(fact.subject),
                      describe(a, fact.subject), describe(b, fact.subject)));
    }
  }
}

}  // namespace jrjc
