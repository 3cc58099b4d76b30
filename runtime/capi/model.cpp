// Compiled models and their workspaces.

#include "jrjc/compiled_model.h"
#include "jrjc/error.h"
#include "runtime/capi/handles.h"

namespace capi = jrjc::capi;
using capi::guarded, capi::required, capi::span_of;

struct jrjc_model {
  /// The code polls it.
  std::shared_ptr<const std::atomic<bool>> cancel;
  jrjc::CompiledModel model;
  std::vector<jrjc::Column> columns = model.columns();
  /// They point into `model`.
  std::vector<jrjc_variable> variables = view_variables();

  [[nodiscard]] std::vector<jrjc_variable> view_variables() const {
    std::vector<jrjc_variable> views;
    for (const jrjc::VariableInfo& variable : model.variables()) {
      views.push_back({variable.name.c_str(), variable.type.c_str(), static_cast<int>(variable.kind),
                       variable.shape.data(), variable.shape.size(), variable.coordinates});
    }
    return views;
  }
};

struct jrjc_workspace {
  std::shared_ptr<const std::atomic<bool>> cancel;
  jrjc::Workspace workspace;
  std::string reason;
  jrjc::SparseHessian hessian;
};

namespace {

static_assert(static_cast<int>(jrjc::ValueKind::Transformed) == JRJC_TRANSFORMED &&
              static_cast<int>(jrjc::ValueKind::Generated) == JRJC_GENERATED);

jrjc::Workspace& opened(jrjc_workspace* workspace) { return required(workspace, "workspace").workspace; }

}  // namespace

jrjc_error* jrjc_model_compile(const jrjc_program* program, const jrjc_data* data,
                               const jrjc_options* options, jrjc_model** model) {
  return capi::create(model, [&] {
    const auto& [controls, callbacks, cancel] = capi::or_default(options);
    jrjc::CompileOptions compilation{.optimize = controls.optimize,
                                     .collapse = controls.collapse,
                                     .cache = controls.cache,
                                     .on_print = callbacks.on_print,
                                     .cancel = cancel.get(),
                                     .observed = controls.observed};
    compilation.seed = controls.seed.value_or(compilation.seed);
    return jrjc_model{cancel,
                      {required(program, "program").program, capi::or_default(data).values, compilation}};
  });
}

void jrjc_model_free(jrjc_model* model) { delete model; }

size_t jrjc_model_dimension(const jrjc_model* model) {
  return model != nullptr ? model->model.dimension() : 0;
}

const jrjc_variable* jrjc_model_variable(const jrjc_model* model, size_t index) {
  return model != nullptr ? capi::element_at(model->variables, index) : nullptr;
}

size_t jrjc_model_column_count(const jrjc_model* model) {
  return model != nullptr ? model->columns.size() : 0;
}

const char* jrjc_model_column(const jrjc_model* model, size_t index) {
  return index < jrjc_model_column_count(model) ? model->columns[index].name.c_str() : nullptr;
}

jrjc_error* jrjc_workspace_create(const jrjc_model* model, jrjc_workspace** workspace) {
  return capi::create(workspace, [&] {
    return jrjc_workspace{required(model, "model").cancel, model->model.make_workspace()};
  });
}

void jrjc_workspace_free(jrjc_workspace* workspace) { delete workspace; }

jrjc_error* jrjc_log_density(jrjc_workspace* workspace, const double* point, size_t dimension,
                             double* log_density, double* gradient) {
  return capi::error_of([&] {
    const std::span coordinates = span_of(point, dimension, "point");
    required(log_density, "log_density") =
        gradient != nullptr ? opened(workspace).log_density_gradient(coordinates, {gradient, dimension})
                            : opened(workspace).log_density(coordinates);
  });
}

jrjc_error* jrjc_log_densities(jrjc_workspace* workspace, const double* points, size_t dimension,
                               size_t count, double* log_densities, double* gradients) {
  return guarded([&] {
    size_t size = 0;
    if (__builtin_mul_overflow(count, dimension, &size)) throw jrjc::InputError("count is too large");
    opened(workspace).log_densities(span_of(points, size, "points"),
                                    span_of(log_densities, count, "log_densities"),
                                    {gradients, gradients != nullptr ? size : 0});
  });
}

jrjc_error* jrjc_hessian_product(jrjc_workspace* workspace, const double* point, size_t dimension,
                                 const double* direction, double* product) {
  return guarded([&] {
    opened(workspace).hessian_product(span_of(point, dimension, "point"),
                                      span_of(direction, dimension, "direction"),
                                      span_of(product, dimension, "product"));
  });
}

jrjc_error* jrjc_hessian(jrjc_workspace* workspace, const double* point, size_t dimension,
                         const size_t** rows, const size_t** columns, const double** values, size_t* count) {
  return guarded([&] {
    jrjc::SparseHessian hessian = opened(workspace).hessian(span_of(point, dimension, "point"));
    workspace->hessian = std::move(hessian);
    required(rows, "rows") = workspace->hessian.rows.data();
    required(columns, "columns") = workspace->hessian.columns.data();
    required(values, "values") = workspace->hessian.values.data();
    required(count, "count") = workspace->hessian.values.size();
  });
}

jrjc_error* jrjc_explain_rejection(jrjc_workspace* workspace, const double* point, size_t dimension,
                                   const char** reason) {
  return guarded([&] {
    std::string text = opened(workspace).explain_rejection(span_of(point, dimension, "point"));
    workspace->reason = std::move(text);
    required(reason, "reason") = workspace->reason.c_str();
  });
}

jrjc_error* jrjc_log_part(jrjc_workspace* workspace, int part, const double* point, size_t dimension,
                          double* value, double* gradient) {
  return guarded([&] {
    if (part < JRJC_PRIOR || part > JRJC_JACOBIAN)
      throw jrjc::InputError("part is none of jrjc_density_parts");
    required(value, "value") =
        opened(workspace).log_part(static_cast<jrjc::DensityPart>(part), span_of(point, dimension, "point"),
                                   {gradient, gradient != nullptr ? dimension : 0});
  });
}

jrjc_error* jrjc_pointwise(jrjc_workspace* workspace, const double* point, size_t dimension,
                           const double** terms, size_t* count) {
  return guarded([&] {
    const std::span values = opened(workspace).pointwise(span_of(point, dimension, "point"));
    required(terms, "terms") = values.data();
    required(count, "count") = values.size();
  });
}

jrjc_error* jrjc_weighted_likelihood(jrjc_workspace* workspace, const double* point, size_t dimension,
                                     const double* weights, size_t count, double* value, double* gradient) {
  return guarded([&] {
    required(value, "value") = opened(workspace).weighted_likelihood(
        span_of(point, dimension, "point"), span_of(weights, count, "weights"),
        span_of(gradient, dimension, "gradient"));
  });
}

jrjc_error* jrjc_constrain(jrjc_workspace* workspace, const double* point, size_t dimension, double* values,
                           size_t size) {
  return guarded([&] {
    opened(workspace).constrain(span_of(point, dimension, "point"), span_of(values, size, "values"));
  });
}

jrjc_error* jrjc_generate(jrjc_workspace* workspace, const double* point, size_t dimension, uint64_t seed,
                          uint64_t stream, double* values, size_t size) {
  return guarded([&] {
    opened(workspace).generate(span_of(point, dimension, "point"), seed, stream,
                               span_of(values, size, "values"));
  });
}

jrjc_error* jrjc_unconstrain(jrjc_workspace* workspace, const double* values, size_t size, double* point,
                             size_t dimension) {
  return guarded([&] {
    opened(workspace).unconstrain(span_of(values, size, "values"), span_of(point, dimension, "point"));
  });
}

jrjc_error* jrjc_unconstrain_data(jrjc_workspace* workspace, const jrjc_data* values, double* point,
                                  size_t dimension) {
  return guarded([&] {
    opened(workspace).unconstrain(required(values, "values").values, span_of(point, dimension, "point"));
  });
}
