#include "jrjc/options.h"

#include "runtime/capi/handles.h"

namespace capi = jrjc::capi;
using capi::guarded, capi::required, capi::text_of;

struct jrjc_cancel {
  std::shared_ptr<std::atomic<bool>> flag;
};

namespace {

/// Sets one of the callbacks to `adapter`, or empties it if the C function is null.
template <class Function, class Adapter>
jrjc_error* set_callback(jrjc_options* options, Function jrjc::Callbacks::* member, bool is_given,
                         const Adapter& adapter) {
  return guarded(
      [&] { required(options, "options").callbacks.*member = is_given ? Function(adapter) : nullptr; });
}

jrjc_error* set_text_callback(jrjc_options* options,
                              std::function<void(std::string_view)> jrjc::Callbacks::* member,
                              void (*callback)(void*, const char*), void* user) {
  return set_callback(options, member, callback != nullptr,
                      [=](std::string_view text) { callback(user, std::string(text).c_str()); });
}

}  // namespace

jrjc_error* jrjc_cancel_create(jrjc_cancel** cancel) {
  return capi::create(cancel, [] { return std::make_shared<std::atomic<bool>>(false); });
}

void jrjc_cancel_free(jrjc_cancel* cancel) { delete cancel; }

void jrjc_cancel_set(jrjc_cancel* cancel, int value) {
  if (cancel != nullptr) *cancel->flag = value != 0;
}

jrjc_error* jrjc_options_create(jrjc_options** options) {
  return capi::create(options, [] { return jrjc_options(); });
}

void jrjc_options_free(jrjc_options* options) { delete options; }

jrjc_error* jrjc_options_set(jrjc_options* options, const char* name, const char* value) {
  return guarded([&] {
    jrjc::set_option(required(options, "options").controls, text_of(name, "name"), text_of(value, "value"));
  });
}

jrjc_error* jrjc_options_set_init(jrjc_options* options, const jrjc_data* init) {
  return guarded([&] { required(options, "options").controls.init = capi::or_default(init).values; });
}

jrjc_error* jrjc_options_set_cancel(jrjc_options* options, const jrjc_cancel* cancel) {
  return guarded([&] {
    required(options, "options").cancel = cancel != nullptr ? cancel->flag : nullptr;
    options->callbacks.cancel = options->cancel.get();
  });
}

const char* jrjc_draw_column(const jrjc_draw* draw, size_t index) {
  if (draw == nullptr || index >= draw->size) return nullptr;
  return static_cast<const jrjc::DrawLayout*>(draw->layout)->columns[index].name.c_str();
}

jrjc_error* jrjc_options_on_draw(jrjc_options* options, void (*callback)(void* user, const jrjc_draw* draw),
                                 void* user) {
  return set_callback(options, &jrjc::Callbacks::on_draw, callback != nullptr, [=](const jrjc::Draw& draw) {
    const jrjc_draw view{.chain = draw.chain,
                         .number = draw.number,
                         .model_id = draw.layout->model_id,
                         .model_name = draw.layout->model_name.c_str(),
                         .values = draw.values.data(),
                         .size = draw.values.size(),
                         .log_joint = draw.log_joint,
                         .layout = draw.layout};
    callback(user, &view);
  });
}

jrjc_error* jrjc_options_on_progress(jrjc_options* options,
                                     void (*callback)(void* user, const jrjc_progress* chains, size_t count),
                                     void* user) {
  const auto adapter = [=](std::span<const jrjc::ChainProgress> chains) {
    std::vector<jrjc_progress> views;
    for (const jrjc::ChainProgress& chain : chains)
      views.push_back({chain.chain, chain.warm_up, chain.draws, chain.planned_draws});
    callback(user, views.data(), views.size());
  };
  return set_callback(options, &jrjc::Callbacks::on_progress, callback != nullptr, adapter);
}

jrjc_error* jrjc_options_on_print(jrjc_options* options, void (*callback)(void* user, const char* line),
                                  void* user) {
  return set_text_callback(options, &jrjc::Callbacks::on_print, callback, user);
}

jrjc_error* jrjc_options_on_note(jrjc_options* options, void (*callback)(void* user, const char* note),
                                 void* user) {
  return set_text_callback(options, &jrjc::Callbacks::on_note, callback, user);
}
