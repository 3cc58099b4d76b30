#include "compiler/check/library.h"

#include <algorithm>
#include <map>

#include "compiler/check/context.h"
#include "jrjc/error.h"

namespace jrjc {
namespace {

std::vector<Type> generic_samples(const check::Candidate& candidate) {
  if (!candidate.annotations.generic) return {{}};
  using enum BaseType;
  return {{Int}, {Real}, {Vector}, {RowVector}, {Matrix}, {Real, 1}};
}

void check_overloads(check::Instances& instances, std::string_view name) {
  std::map<std::string, Location> seen;
  for (const check::Candidate& candidate : check::library_candidates(instances.index(), name, true, true)) {
    ast::Function unnamed = *candidate.signature;
    unnamed.result = {};
    for (ast::Parameter& parameter : unnamed.parameters) parameter.name.clear();
    if (const auto [earlier, is_new] = seen.emplace(to_string(unnamed), unnamed.location); !is_new) {
      fail_at(unnamed.location, fmt::format("'{}' is also defined at {}", to_string(*candidate.signature),
                                            to_string(earlier->second)));
    }
    for (const Type& generic : generic_samples(candidate)) instances.get(candidate, generic);
  }
}

}  // namespace

std::vector<syntax::LibraryOverload> library_signatures() {
  const check::LibraryIndex& index = check::LibraryIndex::standard();
  std::vector<syntax::LibraryOverload> signatures;
  for (const std::string_view name : index.names()) {
    for (const check::Candidate& candidate : check::library_candidates(index, name, false, true)) {
      signatures.push_back({*candidate.signature, candidate.annotations});
    }
  }
  return signatures;
}

std::string to_string(const ast::Function& signature) { return check::describe(signature); }

std::vector<std::string_view> higher_order_functions() { return check::higher_order_functions(); }

std::vector<std::string> check_library() { return check_library(check::embedded_files()); }

std::vector<std::string> check_library(std::vector<SourceFile> files) {
  const check::LibraryIndex index(std::move(files));
  check::Instances instances(index);
  std::vector<std::string> errors;
  for (const std::string_view name : index.names()) {
    try {
      check_overloads(instances, name);
    } catch (const InputError& error) {
      if (std::ranges::find(errors, error.what()) == errors.end()) errors.emplace_back(error.what());
    }
  }
  return errors;
}

}  // namespace jrjc
