// The C API. Unless a function says otherwise:
//
// - One that can fail returns null, or an error that the caller frees. It then makes no handle.
// - Text is UTF-8 and ends with a zero byte. Text that is returned lives as long as its handle.
// - What is passed in is copied, except a callback's `user`, which must outlive all that is made from it.
// - Handles may be freed in any order, and freeing null does nothing.
// - Any number of threads may use a handle at once through `const` pointers.
// - Callbacks may be called from threads of the library, several at once.

#ifndef JRJC_JRJC_H
#define JRJC_JRJC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/// It changes whenever a program built with an earlier header could break.
#define JRJC_ABI_VERSION 1

/// The `JRJC_ABI_VERSION` of the library that is loaded.
int jrjc_abi_version(void);
/// `major.minor.patch`.
const char* jrjc_version(void);

// Errors

typedef struct jrjc_error jrjc_error;

enum jrjc_error_kinds {
  /// Bad arguments, model, manifest or data.
  JRJC_ERROR_INPUT = 1,
  /// A failure while running or writing.
  JRJC_ERROR_RUN = 2,
  JRJC_ERROR_INTERRUPTED = 3,
  JRJC_ERROR_MEMORY = 4,
  /// A callback returned `JRJC_FAIL`.
  JRJC_ERROR_CALLBACK = 5,
  /// A bug in jrjc.
  JRJC_ERROR_INTERNAL = 6
};

int jrjc_error_kind(const jrjc_error* error);
const char* jrjc_error_message(const jrjc_error* error);
void jrjc_error_free(jrjc_error* error);

/// What a callback of a model, move or function returns.
enum jrjc_outcomes {
  JRJC_DONE = 0,
  /// The point has no density, or the move gives up this attempt.
  JRJC_REJECT = 1,
  /// Ends the call into the library. So does any value not listed here.
  JRJC_FAIL = 2
};

// Data: named values, read by the types that a model declares

typedef struct jrjc_data jrjc_data;

jrjc_error* jrjc_data_create(jrjc_data** data);
void jrjc_data_free(jrjc_data* data);
/// For tables added afterwards, as `--decimal` and `--row-names`. The mark is '.' or ',', or 0 for neither.
jrjc_error* jrjc_data_set_decimal_mark(jrjc_data* data, char mark);
jrjc_error* jrjc_data_set_row_names(jrjc_data* data, int row_names);
/// Every variable of a file in Stan's JSON or R dump format. Any file may be compressed with gzip.
jrjc_error* jrjc_data_add_file(jrjc_data* data, const char* path);
/// Every member of an object in Stan's JSON format.
jrjc_error* jrjc_data_add_json(jrjc_data* data, const char* text);
jrjc_error* jrjc_data_add_json_file(jrjc_data* data, const char* path);
/// One variable from a CSV or TSV table: the column that `header` heads, or all of it if that is null.
jrjc_error* jrjc_data_add_table(jrjc_data* data, const char* name, const char* path, const char* header);
/// One variable of integers, from such a column of labels: the position of each among `levels`, from 1.
jrjc_error* jrjc_data_add_factor(jrjc_data* data, const char* name, const char* path, const char* header,
                                 const char* const* levels, size_t count);
/// One variable with `rank` sizes, the last index varying fastest. A scalar has rank 0. Integers are doubles.
jrjc_error* jrjc_data_add_array(jrjc_data* data, const char* name, const int64_t* shape, size_t rank,
                                const double* values, size_t size);

// Environments: where `#include` looks, and the functions that programs may declare without a body

typedef struct jrjc_environment jrjc_environment;

typedef struct jrjc_argument {
  /// Array indices come first, the last varying fastest; each matrix is stored by columns.
  const double* values;
  size_t size;
  const int64_t* shape;
  size_t rank;
  /// In `pullback`, one for each value, to be added to. Null if no derivative in this argument is wanted.
  double* adjoints;
} jrjc_argument;

/// Its result must depend on nothing but its arguments.
typedef struct jrjc_function {
  const char* name;
  void* user;
  /// Writes the result, laid out like an argument.
  int (*value)(void* user, const jrjc_argument* arguments, size_t count, double* result, size_t size);
  /// Adds to each argument's adjoints the derivative of the sum of `result[i] * weights[i]`. If it is null,
  /// asking for a gradient through the function is an error.
  int (*pullback)(void* user, const jrjc_argument* arguments, size_t count, const double* result,
                  const double* weights, size_t size);
  /// Writes the sizes of the result. Null will do for a scalar.
  int (*shape)(void* user, const jrjc_argument* arguments, size_t count, int64_t* shape, size_t rank);
  /// Checkpoints refuse a function whose revision has changed. May be null.
  const char* revision;
} jrjc_function;

jrjc_error* jrjc_environment_create(jrjc_environment** environment);
void jrjc_environment_free(jrjc_environment* environment);
jrjc_error* jrjc_environment_add_include_path(jrjc_environment* environment, const char* path);
jrjc_error* jrjc_environment_add_function(jrjc_environment* environment, const jrjc_function* function);

// Programs: Stan source that has passed every check that needs no data

typedef struct jrjc_program jrjc_program;

/// `environment` may be null, and so may `name`, which stands for the file in messages.
jrjc_error* jrjc_program_from_source(const char* text, const char* name, const jrjc_environment* environment,
                                     jrjc_program** program);
jrjc_error* jrjc_program_from_file(const char* path, const jrjc_environment* environment,
                                   jrjc_program** program);
void jrjc_program_free(jrjc_program* program);
/// Counting from 0. Null past the last.
const char* jrjc_program_warning(const jrjc_program* program, size_t index);

// Cancelling

typedef struct jrjc_cancel jrjc_cancel;

jrjc_error* jrjc_cancel_create(jrjc_cancel** cancel);
void jrjc_cancel_free(jrjc_cancel* cancel);
/// While it is not 0, work with this flag stops. Safe from any thread, a callback or a signal handler.
void jrjc_cancel_set(jrjc_cancel* cancel, int value);

// Options: the controls and callbacks of compiling and sampling

typedef struct jrjc_options jrjc_options;

/// A kept draw, valid during the callback.
typedef struct jrjc_draw {
  /// Both count from 1.
  int64_t chain;
  int64_t number;
  int64_t model_id;
  const char* model_name;
  /// Constrained, one for each column.
  const double* values;
  size_t size;
  double log_joint;
  /// For `jrjc_draw_column`.
  const void* layout;
} jrjc_draw;

/// `sigma`, `theta[2]`, `L[2,1]`. Null past the last.
const char* jrjc_draw_column(const jrjc_draw* draw, size_t index);

typedef struct jrjc_progress {
  int64_t chain;
  /// From 0 to 1.
  double warm_up;
  int64_t draws;
  int64_t planned_draws;
} jrjc_progress;

jrjc_error* jrjc_options_create(jrjc_options** options);
void jrjc_options_free(jrjc_options* options);
/// A control of `jrjc sample`, named without the leading dashes: ("chains", "8"), ("output", "draws.csv").
jrjc_error* jrjc_options_set(jrjc_options* options, const char* name, const char* value);
/// Constrained starting values of some or all parameters.
jrjc_error* jrjc_options_set_init(jrjc_options* options, const jrjc_data* init);
jrjc_error* jrjc_options_set_cancel(jrjc_options* options, const jrjc_cancel* cancel);

// A null callback removes the one that was set.

/// Each chain's draws come in order, one call at a time.
jrjc_error* jrjc_options_on_draw(jrjc_options* options, void (*callback)(void* user, const jrjc_draw* draw),
                                 void* user);
/// Several times a second, on the calling thread.
jrjc_error* jrjc_options_on_progress(jrjc_options* options,
                                     void (*callback)(void* user, const jrjc_progress* chains, size_t count),
                                     void* user);
/// A line that a program prints.
jrjc_error* jrjc_options_on_print(jrjc_options* options, void (*callback)(void* user, const char* line),
                                  void* user);
/// A remark that is no error, on the calling thread.
jrjc_error* jrjc_options_on_note(jrjc_options* options, void (*callback)(void* user, const char* note),
                                 void* user);

// Models: a program compiled and bound to its data

typedef struct jrjc_model jrjc_model;

enum jrjc_value_kinds { JRJC_PARAMETER = 0, JRJC_TRANSFORMED = 1, JRJC_GENERATED = 2 };

typedef struct jrjc_variable {
  const char* name;
  /// `real`, `vector`, `simplex`.
  const char* type;
  /// One of `jrjc_value_kinds`.
  int kind;
  const int64_t* shape;
  size_t rank;
  /// Of a parameter: how many unconstrained coordinates it has.
  size_t coordinates;
} jrjc_variable;

/// `data` and `options` may be null. The options used are `seed`, `cache`, `optimize`, `collapse`,
/// `observed`, print and cancel, and `threads` for each workspace, which by default has one.
jrjc_error* jrjc_model_compile(const jrjc_program* program, const jrjc_data* data,
                               const jrjc_options* options, jrjc_model** model);
/// The code is freed with the model and its last workspace.
void jrjc_model_free(jrjc_model* model);
/// The number of unconstrained coordinates.
size_t jrjc_model_dimension(const jrjc_model* model);
/// Null past the last.
const jrjc_variable* jrjc_model_variable(const jrjc_model* model, size_t index);
/// There is a column for each scalar of the variables, the first index varying fastest.
size_t jrjc_model_column_count(const jrjc_model* model);
/// Null past the last.
const char* jrjc_model_column(const jrjc_model* model, size_t index);

// Workspaces: each evaluates a model on one thread at a time. Points are unconstrained, in Stan's order.

typedef struct jrjc_workspace jrjc_workspace;

jrjc_error* jrjc_workspace_create(const jrjc_model* model, jrjc_workspace** workspace);
void jrjc_workspace_free(jrjc_workspace* workspace);
/// With every constant and the Jacobian. A rejected point is no error: it has minus infinity. `gradient` is
/// null, or has `dimension` elements.
jrjc_error* jrjc_log_density(jrjc_workspace* workspace, const double* point, size_t dimension,
                             double* log_density, double* gradient);
/// The same for `count` points at once, one in each vector lane where that is quicker. `points` holds one
/// after another, and so does `gradients` unless it is null. The code is compiled at the first call.
jrjc_error* jrjc_log_densities(jrjc_workspace* workspace, const double* points, size_t dimension,
                               size_t count, double* log_densities, double* gradients);
/// The Hessian of the log density times `direction`. A rejected point is an error, here and in the next.
jrjc_error* jrjc_hessian_product(jrjc_workspace* workspace, const double* point, size_t dimension,
                                 const double* direction, double* product);
/// The `count` entries of the Hessian on and above the diagonal that may be other than zero, column by
/// column. Rows and columns count from 0. The arrays live until the workspace is next asked this.
jrjc_error* jrjc_hessian(jrjc_workspace* workspace, const double* point, size_t dimension,
                         const size_t** rows, const size_t** columns, const double** values, size_t* count);
/// Why the log density at `point` is not finite. The text lives until the workspace is next asked this.
jrjc_error* jrjc_explain_rejection(jrjc_workspace* workspace, const double* point, size_t dimension,
                                   const char** reason);

/// The three add up to the log density.
enum jrjc_density_parts { JRJC_PRIOR = 0, JRJC_LIKELIHOOD = 1, JRJC_JACOBIAN = 2 };

/// As `jrjc_log_density`, for one of `jrjc_density_parts`. Like the next two, it is compiled at its first
/// call.
jrjc_error* jrjc_log_part(jrjc_workspace* workspace, int part, const double* point, size_t dimension,
                          double* value, double* gradient);
/// The terms of the log likelihood. They live until the workspace next evaluates the terms or their sum.
jrjc_error* jrjc_pointwise(jrjc_workspace* workspace, const double* point, size_t dimension,
                           const double** terms, size_t* count);
/// The sum of those terms times `weights`, and its gradient.
jrjc_error* jrjc_weighted_likelihood(jrjc_workspace* workspace, const double* point, size_t dimension,
                                     const double* weights, size_t count, double* value, double* gradient);

/// Writes a value for each column. Generated quantities are NaN.
jrjc_error* jrjc_constrain(jrjc_workspace* workspace, const double* point, size_t dimension, double* values,
                           size_t size);
/// The same with generated quantities, whose random numbers depend only on `seed` and `stream`.
jrjc_error* jrjc_generate(jrjc_workspace* workspace, const double* point, size_t dimension, uint64_t seed,
                          uint64_t stream, double* values, size_t size);
/// The inverse of `jrjc_constrain`. `values` has the columns of the parameters, or all columns.
jrjc_error* jrjc_unconstrain(jrjc_workspace* workspace, const double* values, size_t size, double* point,
                             size_t dimension);
/// Overwrites the coordinates of each parameter that `values` holds.
jrjc_error* jrjc_unconstrain_data(jrjc_workspace* workspace, const jrjc_data* values, double* point,
                                  size_t dimension);

// Targets: one model, or a space of models

typedef struct jrjc_target jrjc_target;

/// A model that the host computes, over unbounded real parameters.
typedef struct jrjc_host_model {
  const char* const* parameters;
  size_t dimension;
  void* user;
  /// Writes log prior plus log likelihood, with every constant, and the gradient unless that is null.
  int (*log_joint)(void* user, const double* point, double* value, double* gradient);
  /// If it is 0, `gradient` is always null and the sampler is the random walk.
  int has_gradient;
  /// Checkpoints refuse a model whose revision has changed. May be null.
  const char* revision;
} jrjc_host_model;

/// A chain's random numbers, valid during the callback. A move that uses no others resumes exactly.
typedef struct jrjc_random jrjc_random;

/// On the open interval (0, 1).
double jrjc_random_uniform(jrjc_random* random);
double jrjc_random_normal(jrjc_random* random);
/// From 0 to `count - 1`, or 0 if `count` is 0.
size_t jrjc_random_index(jrjc_random* random, size_t count);

/// What a move writes. The terms start at 0.
typedef struct jrjc_proposal {
  /// Unconstrained, in the destination.
  double* point;
  size_t dimension;
  /// The log densities of what the move drew, and of what its reverse would have to draw to come back.
  double log_forward;
  double log_reverse;
  /// The log absolute determinant of the map from (point, draws) to (new point, reverse draws).
  double log_jacobian;
} jrjc_proposal;

/// A pair of moves that the host computes, between the models named `from` and `to`.
typedef struct jrjc_move {
  const char* name;
  const char* from;
  const char* to;
  void* user;
  int (*forward)(void* user, const double* point, size_t dimension, jrjc_random* random,
                 jrjc_proposal* proposal);
  int (*reverse)(void* user, const double* point, size_t dimension, jrjc_random* random,
                 jrjc_proposal* proposal);
} jrjc_move;

/// With no models yet. One model is sampled alone; several with no transitions get automatic jumps.
jrjc_error* jrjc_target_create(jrjc_target** target);
/// One manifest, or one or more Stan files; `MODEL.stan:DATA.json` gives a model data of its own. The files
/// are read now. `environment` may be null.
jrjc_error* jrjc_target_from_files(const char* const* paths, size_t count,
                                   const jrjc_environment* environment, jrjc_target** target);
/// `json` is the `family` of a `jrjc.rj/1` manifest, without its `script`.
jrjc_error* jrjc_target_from_family(const jrjc_program* program, const char* json, jrjc_target** target);
void jrjc_target_free(jrjc_target* target);
/// Give every model a `prior` probability, or null for all. `own` is null, or data for this model only.
jrjc_error* jrjc_target_add_model(jrjc_target* target, const char* name, const jrjc_program* program,
                                  const double* prior, const jrjc_data* own);
jrjc_error* jrjc_target_add_host_model(jrjc_target* target, const char* name, const jrjc_host_model* model,
                                       const double* prior);
/// In place of the model's `prior`: any positive number. Give every model one, or none.
jrjc_error* jrjc_target_set_prior_weight(jrjc_target* target, const char* name, double weight);
/// `json` is one element of the `transitions` of a `jrjc.rj/1` manifest.
jrjc_error* jrjc_target_add_transition(jrjc_target* target, const char* json);
jrjc_error* jrjc_target_add_move(jrjc_target* target, const jrjc_move* move);

// Sampling and its results. A figure that the draws do not define is NaN.

typedef struct jrjc_result jrjc_result;

/// A model's posterior probability, or a candidate's probability of inclusion.
typedef struct jrjc_probability {
  const char* name;
  double probability;
  double mcse;
  double ess;
  double rhat;
  /// Of a model: the log marginal likelihood, without the model's prior.
  double log_evidence;
  double log_evidence_mcse;
} jrjc_probability;

/// One scalar, over the draws of every model that has it.
typedef struct jrjc_quantity {
  const char* name;
  /// One of `jrjc_value_kinds`.
  int kind;
  /// The share of all draws that have it.
  double presence;
  double mean;
  double sd;
  double mcse;
  /// At 2.5, 5, 50, 95 and 97.5 percent.
  double quantiles[5];
  double rhat;
  double ess_bulk;
  double ess_tail;
} jrjc_quantity;

/// Makes every check that precedes sampling. The result has only text: what was validated, and the audit of
/// the priors. Here and below, `data` and `options` may be null.
jrjc_error* jrjc_validate(const jrjc_target* target, const jrjc_data* data, const jrjc_options* options,
                          jrjc_result** result);
/// Validates, samples and writes. Cancelling is an error only before any chain exists.
jrjc_error* jrjc_sample(const jrjc_target* target, const jrjc_data* data, const jrjc_options* options,
                        jrjc_result** result);
/// Summarises files of draws that hold segments and chains of one run.
jrjc_error* jrjc_summarize_files(const char* const* paths, size_t count, jrjc_result** result);
/// The same, also writing an HTML page of plots.
jrjc_error* jrjc_write_report(const char* const* paths, size_t count, const char* page, jrjc_result** result);
/// The same, with the options `report`, `force` and `reference`.
jrjc_error* jrjc_write_report_with(const char* const* paths, size_t count, const jrjc_options* options,
                                   jrjc_result** result);
/// Computes the generated quantities of the saved draws in `paths` again, each in its own model, with `data`.
jrjc_error* jrjc_generate_quantities(const jrjc_target* target, const jrjc_data* data,
                                     const char* const* paths, size_t count, const jrjc_options* options,
                                     jrjc_result** result);
/// Each model's log evidence, with no jumps and so no draws. The option `output` names an evidence file.
jrjc_error* jrjc_evidence(const jrjc_target* target, const jrjc_data* data, const jrjc_options* options,
                          jrjc_result** result);
/// Joins evidence files. Here and above, a model's `probability` is the one that the evidences imply.
jrjc_error* jrjc_compare(const char* const* paths, size_t count, jrjc_result** result);
/// A copy of `summary` with its Bayes factors against the model `name`.
jrjc_error* jrjc_result_with_reference(const jrjc_result* summary, const char* name, jrjc_result** result);
/// A result that has only text: the tables of `summary` in the `format` `csv`, `markdown` or `latex`. `table`
/// names one of them, or is null.
jrjc_error* jrjc_result_tables(const jrjc_result* summary, const char* format, const char* table,
                               jrjc_result** result);
void jrjc_result_free(jrjc_result* result);

/// Whether the run was cancelled. Its draws so far and its checkpoints have then been written.
int jrjc_result_interrupted(const jrjc_result* result);
/// Whether there are draws or evidences, and no warning casts doubt on them.
int jrjc_result_reliable(const jrjc_result* result);
/// In all chains together.
int64_t jrjc_result_draws(const jrjc_result* result);
/// What `jrjc summary` prints, without and with `--json`. Null if there is nothing to say.
const char* jrjc_result_text(const jrjc_result* result);
const char* jrjc_result_json(const jrjc_result* result);

// Each counts from 0, and is null past the last.

/// Most visited first.
const jrjc_probability* jrjc_result_model(const jrjc_result* result, size_t index);
const jrjc_probability* jrjc_result_inclusion(const jrjc_result* result, size_t index);
const jrjc_quantity* jrjc_result_quantity(const jrjc_result* result, size_t index);
const char* jrjc_result_warning(const jrjc_result* result, size_t index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
