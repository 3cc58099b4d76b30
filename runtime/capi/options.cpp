#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <type_traits>

#include "jrjc/error.h"
#include "runtime/capi/handles.h"

namespace capi = jrjc::capi;
using capi::guarded, capi::required, capi::text_of, jrjc::SampleOptions;

struct jrjc_cancel {
  std::shared_ptr<std::atomic<bool>> flag;
};

namespace {

// Each `read` returns null, or what the text should have been.

template <class Number>
  requires std::is_arithmetic_v<Number>
const char* read(std::string_view text, Number& number) {
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (problem == std::errc() && end == text.data() + text.size()) return nullptr;
  return std::is_integral_v<Number> ? "a whole number in range" : "a number";
}

const char* read(std::string_view text, bool& flag) {
  flag = text == "true";
  return flag || text == "false" ? nullptr : "true or false";
}

const char* read(std::string_view text, jrjc::DrawFormat& format) {
  format = text == "stan" ? jrjc::DrawFormat::Stan : jrjc::DrawFormat::Tidy;
  return text == "stan" || text == "tidy" ? nullptr : "tidy or stan";
}

template <std::constructible_from<std::string_view> Text>
const char* read(std::string_view text, Text& copy) {
  copy = text;
  return nullptr;
}

template <class T>
const char* read(std::string_view text, std::optional<T>& value) {
  return read(text, value.emplace());
}

struct Control {
  std::string_view name;
  const char* (*set)(SampleOptions& options, std::string_view text);
};

template <auto Member>
constexpr Control control(std::string_view name) {
  return {name, [](SampleOptions& options, std::string_view text) {
            auto value = options.*Member;
            const char* expected = read(text, value);
            if (expected == nullptr) options.*Member = std::move(value);
            return expected;
          }};
}

constexpr Control controls[] = {
    control<&SampleOptions::chains>("chains"),
    control<&SampleOptions::first_chain>("first-chain"),
    control<&SampleOptions::threads>("threads"),
    control<&SampleOptions::warmup>("warmup"),
    control<&SampleOptions::samples>("samples"),
    control<&SampleOptions::thin>("thin"),
    control<&SampleOptions::seed>("seed"),
    control<&SampleOptions::sampler>("sampler"),
    control<&SampleOptions::target_accept>("target-accept"),
    control<&SampleOptions::step_size>("step-size"),
    control<&SampleOptions::max_depth>("max-depth"),
    control<&SampleOptions::metric>("metric"),
    control<&SampleOptions::within_scale>("within-scale"),
    control<&SampleOptions::within_target_accept>("within-target-accept"),
    control<&SampleOptions::width>("width"),
    control<&SampleOptions::target_jump_accept>("target-jump-accept"),
    control<&SampleOptions::adapt_move_weights>("adapt-move-weights"),
    control<&SampleOptions::likelihood>("likelihood"),
    control<&SampleOptions::output>("output"),
    control<&SampleOptions::format>("format"),
    control<&SampleOptions::report>("report"),
    control<&SampleOptions::checkpoint>("checkpoint"),
    control<&SampleOptions::resume>("resume"),
    control<&SampleOptions::checkpoint_seconds>("checkpoint-every"),
    control<&SampleOptions::cache>("cache"),
    control<&SampleOptions::optimize>("optimize"),
    control<&SampleOptions::collapse>("collapse"),
};

void set_control(SampleOptions& options, std::string_view name, std::string_view text) {
  const Control* found = std::ranges::find(controls, name, &Control::name);
  if (found == std::end(controls)) {
    std::vector<std::string_view> names;
    for (const Control& known : controls) names.push_back(known.name);
    throw jrjc::InputError(
        fmt::format("there is no option '{}'; the options are: {}", name, fmt::join(names, ", ")));
  }
  if (const char* expected = found->set(options, text))
    throw jrjc::InputError(fmt::format("the option {} is '{}', but must be {}", name, text, expected));
}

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
    set_control(required(options, "options").controls, text_of(name, "name"), text_of(value, "value"));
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
