#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/capi/handles.h"

namespace capi = jrjc::capi;
using capi::guarded, capi::required, capi::text_of;

struct jrjc_random {
  jrjc::RandomStream& stream;
};

namespace {

std::optional<double> prior_of(const double* prior) {
  return prior != nullptr ? std::optional(*prior) : std::nullopt;
}

jrjc::HostModel host_model(const std::string& name, const jrjc_host_model& given) {
  if (given.log_joint == nullptr) capi::refuse_null("the model's log_joint");
  jrjc::HostModel model{.revision = capi::text_or(given.revision, "")};
  for (const char* parameter : capi::span_of(given.parameters, given.dimension, "the model's parameters"))
    model.parameters.emplace_back(text_of(parameter, "a parameter's name"));
  const auto evaluate = [given, name](std::span<const double> point, std::span<double> gradient = {}) {
    double value = std::nan("");
    const int outcome = given.log_joint(given.user, point.data(), &value, gradient.data());
    return capi::is_done(outcome, name) ? value : -std::numeric_limits<double>::infinity();
  };
  model.log_joint = evaluate;
  if (given.has_gradient != 0) model.log_joint_gradient = evaluate;
  return model;
}

jrjc::HostMove::Function move_function(decltype(jrjc_move::forward) callback, void* user,
                                       const std::string& name) {
  if (callback == nullptr) capi::refuse_null("the move's forward or reverse");
  return [=](std::span<const double> point, jrjc::RandomStream& stream,
             std::span<double> proposed) -> std::optional<jrjc::ProposalTerms> {
    jrjc_random random{stream};
    jrjc_proposal proposal{.point = proposed.data(), .dimension = proposed.size()};
    if (!capi::is_done(callback(user, point.data(), point.size(), &random, &proposal), name))
      return std::nullopt;
    return jrjc::ProposalTerms{proposal.log_forward, proposal.log_reverse, proposal.log_jacobian};
  };
}

jrjc::Target& opened(jrjc_target* target) { return required(target, "target").target; }

}  // namespace

double jrjc_random_uniform(jrjc_random* random) { return random->stream.uniform(); }
double jrjc_random_normal(jrjc_random* random) { return random->stream.normal(); }
size_t jrjc_random_index(jrjc_random* random, size_t count) {
  return random->stream.index(std::max<size_t>(count, 1));
}

jrjc_error* jrjc_target_create(jrjc_target** target) {
  return capi::create(target, [] { return jrjc::Target(); });
}

jrjc_error* jrjc_target_from_files(const char* const* paths, size_t count,
                                   const jrjc_environment* environment, jrjc_target** target) {
  return capi::create(target, [&] {
    const auto& [include_paths, functions] = capi::or_default(environment);
    return jrjc::Target::from_files(capi::paths_of(paths, count), include_paths, functions);
  });
}

jrjc_error* jrjc_target_from_family(const jrjc_program* program, const char* json, jrjc_target** target) {
  return capi::create(target, [&] {
    return jrjc::Target::from_family(required(program, "program").program, text_of(json, "json"));
  });
}

void jrjc_target_free(jrjc_target* target) { delete target; }

jrjc_error* jrjc_target_add_model(jrjc_target* target, const char* name, const jrjc_program* program,
                                  const double* prior, const jrjc_data* own) {
  return guarded([&] {
    opened(target).add_model(text_of(name, "name"), required(program, "program").program, prior_of(prior),
                             capi::or_default(own).values);
  });
}

jrjc_error* jrjc_target_add_host_model(jrjc_target* target, const char* name, const jrjc_host_model* model,
                                       const double* prior) {
  return guarded([&] {
    const std::string own_name = text_of(name, "name");
    opened(target).add_model(own_name, host_model(own_name, required(model, "model")), prior_of(prior));
  });
}

jrjc_error* jrjc_target_set_prior_weight(jrjc_target* target, const char* name, double weight) {
  return guarded([&] { opened(target).set_prior_weight(text_of(name, "name"), weight); });
}

jrjc_error* jrjc_target_add_transition(jrjc_target* target, const char* json) {
  return guarded([&] { opened(target).add_transition(text_of(json, "json")); });
}

jrjc_error* jrjc_target_add_move(jrjc_target* target, const jrjc_move* move) {
  return guarded([&] {
    const std::string name = text_of(required(move, "move").name, "the move's name");
    opened(target).add_move({name, text_of(move->from, "the move's from"), text_of(move->to, "the move's to"),
                             move_function(move->forward, move->user, name),
                             move_function(move->reverse, move->user, name)});
  });
}
