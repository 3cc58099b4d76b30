#include "runtime/priors/subject.h"

#include <fmt/format.h>

#include <numeric>

#include "jrjc/error.h"
#include "support/digest.h"

namespace jrjc::priors {

std::shared_ptr<const Model> Subject::compile(const CheckedProgram& program, ModelOptions wanted) const {
  wanted.member_variables.insert(wanted.member_variables.end(), model.member_variables.begin(),
                                 model.member_variables.end());
  wanted.seed = options.compilation.seed;
  wanted.cache = options.compilation.cache;
  wanted.interrupt = options.compilation.interrupt;
  wanted.print = [](std::string_view /*line*/) {};
  return compile_model(program, *model.data, wanted);
}

std::unique_ptr<Evaluator> Subject::open(const Model& compiled) const {
  std::unique_ptr<Evaluator> evaluator = compiled.make_evaluator();
  if (!member.empty() && !evaluator->select(member)) throw InputError(evaluator->last_rejection());
  return evaluator;
}

std::vector<double> Subject::values(std::string_view name) const {
  if (const auto own = member.find(std::string(name)); own != member.end())
    return {own->second.begin(), own->second.end()};
  std::vector<double> all;
  for (const auto& [slot, shape] : *model.shapes) {
    if (std::string_view(slot).substr(0, slot.find('.')) != name) continue;
    const auto size = std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
    all.resize(all.size() + size);
    model.data->read(slot, shape, std::span(all).last(size));
  }
  return all;
}

std::string Subject::digest(const audit::Identity& identity) const {
  Digest digest;
  digest.add(identity.text);
  for (const std::string_view name : identity.data) {
    const std::vector<double> own = values(name);
    digest.add(fmt::format(";{};", own.size()));
    digest.add({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(double)});
  }
  return digest.text();
}

std::string Subject::name() const {
  if (member.empty()) return model.name;
  const std::string& size = model.member_variables.front();
  return fmt::format("{}={}", size, member.at(size).front());
}

}  // namespace jrjc::priors
