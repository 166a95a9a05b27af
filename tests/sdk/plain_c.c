/* A memory in plain C: the score is a pattern's mean level less the training set's. The build also makes broken
 * variants of it. */
#include <engram/abi.h>

#include <stdio.h>
#include <stdlib.h>

#ifndef NAME
#define NAME "plain-c"
#endif
#ifndef ABI_VERSION
#define ABI_VERSION ENGRAM_ABI_VERSION
#endif
#ifndef TABLE_SIZE
#define TABLE_SIZE offsetof(engram_plugin, explain) /* as if built when the table was shorter */
#endif

static const engram_host* host;

/* Lets a test see whether the library was opened at all. */
__attribute__((constructor)) static void announce(void) {
  if (getenv("ANNOUNCE") != NULL) fputs("plain-c was opened\n", stderr);
}

static double mean_of(const uint8_t* levels, int64_t count) {
  double sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += levels[i];
  return sum / (double)count;
}

static engram_status get_keys(const engram_store* batch, engram_array* keys, int64_t* each) {
  if (host->get(batch, "key", keys) != 0) return 1;
  *each = keys->shape[1] * keys->shape[2] * keys->shape[3];
  if (keys->type == ENGRAM_U8) return 0;
  host->fail("it takes 8-bit patterns only");
  return 1;
}

static engram_status describe(void* self, engram_schema* schema) {
  (void)self;
  host->port(schema, ENGRAM_PORT_FIELD, "score", "Grey levels above the mean");
#ifdef CALL_UNDEFINED
  void defined_nowhere(void);
  defined_nowhere();
#endif
  return 0;
}

static engram_status train(void* self, const engram_call* call, engram_store* all) {
  (void)self;
  engram_array keys;
  engram_array mean = {.type = ENGRAM_F64};
  int64_t each = 0;
  if (get_keys(all, &keys, &each) != 0 || host->put(call->state, "mean", &mean) != 0) return 1;
  *(double*)mean.data = mean_of(keys.data, keys.shape[0] * each);
  return 0;
}

static engram_status apply(const void* self, const engram_call* call, engram_store* batch, engram_store* outputs) {
  (void)self;
  engram_array keys;
  engram_array mean;
  int64_t each = 0;
  if (get_keys(batch, &keys, &each) != 0 || host->get(call->state, "mean", &mean) != 0) return 1;
  engram_array scores = {.type = ENGRAM_F64, .rank = 1, .shape = {keys.shape[0]}};
  if (host->put(outputs, "score", &scores) != 0) return 1;
  for (int64_t i = 0; i < keys.shape[0]; ++i)
    ((double*)scores.data)[i] = mean_of((const uint8_t*)keys.data + i * each, each) - *(const double*)mean.data;
  return 0;
}

static engram_status beyond_the_table(const void* self, const engram_call* call, engram_store* pictures) {
  (void)self, (void)call, (void)pictures;
  abort();
}

const engram_plugin* engram_plugin_entry(const engram_host* services) {
  static const engram_plugin table = {.size = TABLE_SIZE,
                                      .abi_version = ABI_VERSION,
                                      .kind = ENGRAM_KIND_MEMORY,
                                      .name = NAME,
                                      .summary = "Compares an image's brightness with the mean",
                                      .describe = describe,
                                      .train = train,
                                      .apply = apply,
                                      .explain = beyond_the_table};
  host = services;
  return &table;
}
