/* The boundary between Engram and its plugins. C++ authors use <engram/plugin.hpp> and never see this file.
 *
 * Only views and plain values cross. Structs that start with `size` only ever grow at the end.
 * A function that returns engram_status gives 0 for success; on failure it has passed its reason to `fail`.
 * Pointers are valid until the plugin function that received or fetched them returns. */
#ifndef ENGRAM_ABI_H
#define ENGRAM_ABI_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this header is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { ENGRAM_ABI_VERSION = 1, ENGRAM_MAX_RANK = 4 };

typedef int32_t engram_status;

/* Element types. As a grey level, U8 stands for value / 255 and U16 for value / 65535. */
enum {
  ENGRAM_U8,
  ENGRAM_I8,
  ENGRAM_U16,
  ENGRAM_I32,
  ENGRAM_I64,
  ENGRAM_F32,
  ENGRAM_F64,
  ENGRAM_BOOL,   /* one byte */
  ENGRAM_TEXT,   /* UTF-8; a string ends at the last dimension's end or at a zero byte */
  ENGRAM_LABEL,  /* int32 index of a label, shown as its name; -1 is null */
  ENGRAM_SOURCE, /* int32 index of a training image, shown as its path; -1 is null */
  ENGRAM_TYPE_COUNT
};

/* A contiguous row-major array. `data` is null for an absent array. */
typedef struct engram_array {
  void* data;
  int32_t type;
  int32_t rank;
  int64_t shape[ENGRAM_MAX_RANK];
} engram_array;

/* A row-major matrix whose rows are `stride` elements apart, used as it is or transposed. */
typedef struct engram_matrix {
  void* data;
  int32_t type;
  int32_t transposed;
  int64_t rows, cols, stride;
} engram_matrix;

/* Named arrays owned by the host: a sample, a batch, or a stage's state. Many threads may read one; one may write. */
typedef struct engram_store engram_store;
typedef struct engram_schema engram_schema;

enum { ENGRAM_OPTION_FLAG, ENGRAM_OPTION_INTEGER, ENGRAM_OPTION_NUMBER, ENGRAM_OPTION_TEXT };
enum {
  ENGRAM_OPTION_MAY_BE_AUTO = 1,
  ENGRAM_OPTION_ADJUSTABLE = 2, /* may be changed on a trained model */
  ENGRAM_OPTION_SETS_SIZE = 4,  /* lowering it saves memory */
  ENGRAM_OPTION_IS_FILE = 8     /* looked for beside the pipeline file first */
};

/* The plugin passes its current value; the host replaces it with the user's, if there is one. */
typedef struct engram_option {
  uint32_t size;
  int32_t type;
  uint32_t flags;
  const char* name;
  const char* help;
  const char* choices; /* "a|b|c", or null */
  double least, most;
  int32_t is_auto;
  double number;
  const char* text;
} engram_option;

/* What a stage reads and gives: arrays for later stages, fields of the record, files. */
enum { ENGRAM_PORT_INPUT, ENGRAM_PORT_OPTIONAL_INPUT, ENGRAM_PORT_PATTERN, ENGRAM_PORT_FIELD, ENGRAM_PORT_FILE };

/* HELD_OUT: the samples are training patterns, each to be answered as if its source had not been stored. */
enum { ENGRAM_PHASE_TRAINING, ENGRAM_PHASE_ANSWERING, ENGRAM_PHASE_HELD_OUT };

/* The surroundings of one call. No store is null, but any may be empty. */
typedef struct engram_call {
  uint32_t size;
  int32_t phase;
  engram_store* state;    /* this stage's arrays; writable only while it learns */
  engram_store* patterns; /* the training patterns, where the model keeps them */
  engram_store* previous; /* add and forget on kept patterns: the old state, and `rows`, each pattern's old row or -1 */
  engram_store* report;   /* learning: findings for the user; a writer's finish: the run's `summary` as JSON */
  int32_t label_count;
  const char* const* labels;
  void* host_data;
} engram_call;

/* How a memory wants its training set. */
typedef struct engram_plan {
  uint32_t size;
  int32_t keep;   /* keep a gathered set in the model */
  int64_t gather; /* sets of up to this many patterns go to `train`; larger ones stream */
  int64_t sample; /* the most patterns in the random sample for `finish` and for held-out answers */
} engram_plan;

typedef struct engram_file {
  uint32_t size;
  const char* path;
  const uint8_t* bytes;
  int64_t length;
} engram_file;

/* The host's services. Any thread may call them. */
typedef struct engram_host {
  uint32_t size;
  void (*fail)(const char* reason);
  const char* (*failure)(void); /* why this thread's last service failed */
  void (*note)(const char* message);

  void (*option)(engram_schema*, engram_option*);
  void (*port)(engram_schema*, int32_t kind, const char* name, const char* help);

  engram_status (*get)(const engram_store*, const char* name, engram_array* array);
  engram_status (*put)(engram_store*, const char* name, engram_array* array);  /* allocates zeros; sets `data` */
  engram_status (*edit)(engram_store*, const char* name, engram_array* array); /* as get, but writable */
  engram_status (*share)(engram_store*, const char* name, const engram_store* from, const char* from_name);
  void (*remove)(engram_store*, const char* name);
  engram_status (*fork)(engram_store* sample, engram_store** copy);
  void (*drop)(engram_store* sample);

  engram_status (*parallel_for)(int64_t count, engram_status (*body)(void* context, int64_t index), void* context);
  engram_status (*require_memory)(double bytes);
  engram_status (*load_image)(const char* path, engram_store* sample);
  const char* (*data_folder)(void);
  const char* (*source_path)(const engram_call*, int32_t source); /* null where the model keeps no paths */
  engram_status (*output_path)(const engram_call*, engram_store* sample, const char* output, const char* group,
                               const char* extension, const char** path);

  /* The numerics; <engram/numerics.hpp> gives the equations. */
  engram_status (*multiply)(const engram_matrix* a, const engram_matrix* b, const engram_matrix* c, double alpha,
                            double beta);
  engram_status (*cholesky)(const engram_matrix* gram, int32_t* definite);
  engram_status (*solve_triangular)(const engram_matrix* lower, const engram_matrix* right);
  engram_status (*eigenvectors)(const engram_matrix* gram, const engram_matrix* vectors, double* values);
  engram_status (*whiten)(const engram_matrix* gram, double ridge, int64_t* rank);
} engram_host;

enum { ENGRAM_KIND_LOADER, ENGRAM_KIND_TRANSFORM, ENGRAM_KIND_MEMORY, ENGRAM_KIND_WRITER };

/* A function is null where the plugin does without it. Those that take `const void* self` run on many threads. */
typedef struct engram_plugin {
  uint32_t size;
  uint32_t abi_version;
  int32_t kind;
  const char* name;
  const char* summary;

  engram_status (*create)(void** self);
  void (*destroy)(void* self);
  engram_status (*describe)(void* self, engram_schema*);
  engram_status (*prepare)(void* self, const engram_call*); /* after any learning; not for loaders */

  /* Loaders */
  engram_status (*recognises)(const void* self, const engram_file*, int32_t* yes);
  engram_status (*open)(const void* self, const engram_file*, void** reader, int64_t* count); /* file outlives reader */
  engram_status (*read)(const void* reader, int64_t index, engram_store* sample);
  void (*close)(void* reader);

  /* Transforms */
  engram_status (*learn)(void* self, const engram_call*, engram_store* const* samples, int64_t count);
  engram_status (*transform)(const void* self, const engram_call*, engram_store* sample);

  /* Memories. The first dimension of every array in a batch counts its patterns. */
  engram_status (*plan)(void* self, engram_store* first, engram_plan*);
  engram_status (*train)(void* self, const engram_call*, engram_store* all);
  engram_status (*accumulate)(void* self, const engram_call*, engram_store* batch, double weight);
  engram_status (*finish)(void* self, const engram_call*, engram_store* sample, int32_t* another_pass);
  engram_status (*apply)(const void* self, const engram_call*, engram_store* batch, engram_store* outputs);
  engram_status (*explain)(const void* self, const engram_call*, engram_store* pictures);

  /* Writers. Each call has the samples of one input. */
  engram_status (*write)(const void* self, const engram_call*, engram_store* const* samples, int64_t count);
  engram_status (*collect)(void* self, const engram_call*, engram_store* const* samples, int64_t count);
  engram_status (*conclude)(void* self, const engram_call*);
} engram_plugin;

/* The one symbol that a plugin exports. `host` lives as long as the process. */
__attribute__((visibility("default"))) const engram_plugin* engram_plugin_entry(const engram_host* host);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
