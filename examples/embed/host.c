// Is a coin that shows 15 heads in 20 tosses biased? The exact answer is a probability of 0.763.

#include <jrjc/jrjc.h>
#include <stdio.h>
#include <stdlib.h>

static const char fair_source[] =
    "data { int tosses; int heads; }"
    "model { heads ~ binomial(tosses, 0.5); }";
static const char biased_source[] =
    "data { int tosses; int heads; }"
    "parameters { real<lower=0, upper=1> chance; }"
    "model { chance ~ beta(1, 1); heads ~ binomial(tosses, chance); }";

static void check(jrjc_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "%s\n", jrjc_error_message(error));
  jrjc_error_free(error);
  exit(1);
}

static void evaluate(const jrjc_program* program, const jrjc_data* data) {
  jrjc_model* model;
  jrjc_workspace* workspace;
  check(jrjc_model_compile(program, data, NULL, &model));
  check(jrjc_workspace_create(model, &workspace));
  const double point[] = {0};
  double log_density, gradient[1];
  check(jrjc_log_density(workspace, point, 1, &log_density, gradient));
  printf("log density %.4f, gradient %.4f\n", log_density, gradient[0]);
  jrjc_workspace_free(workspace);
  jrjc_model_free(model);
}

static void count_draw(void* user, const jrjc_draw* draw) {
  (void)draw;
  ++*(int*)user;
}

static void compare(const jrjc_program* fair, const jrjc_program* biased, const jrjc_data* data) {
  jrjc_target* target;
  check(jrjc_target_create(&target));
  check(jrjc_target_add_model(target, "fair", fair, NULL, NULL));
  check(jrjc_target_add_model(target, "biased", biased, NULL, NULL));

  jrjc_options* options;
  int draws = 0;
  check(jrjc_options_create(&options));
  check(jrjc_options_set(options, "seed", "1"));
  check(jrjc_options_on_draw(options, count_draw, &draws));

  jrjc_result* result;
  check(jrjc_sample(target, data, options, &result));
  printf("%d draws\n", draws);
  const jrjc_probability* model;
  for (size_t i = 0; (model = jrjc_result_model(result, i)) != NULL; ++i)
    printf("P(%s) = %.3f +- %.3f\n", model->name, model->probability, model->mcse);

  jrjc_result_free(result);
  jrjc_options_free(options);
  jrjc_target_free(target);
}

int main(void) {
  if (jrjc_abi_version() != JRJC_ABI_VERSION) {
    fprintf(stderr, "libjrjc %s does not match the header\n", jrjc_version());
    return 1;
  }
  jrjc_program *fair, *biased;
  jrjc_data* data;
  check(jrjc_program_from_source(fair_source, "fair.stan", NULL, &fair));
  check(jrjc_program_from_source(biased_source, "biased.stan", NULL, &biased));
  check(jrjc_data_create(&data));
  check(jrjc_data_add_json(data, "{\"tosses\": 20, \"heads\": 15}"));

  evaluate(biased, data);
  compare(fair, biased, data);

  jrjc_data_free(data);
  jrjc_program_free(biased);
  jrjc_program_free(fair);
  return 0;
}
