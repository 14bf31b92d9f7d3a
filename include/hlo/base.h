/* What every part of the API shares: statuses, diagnostics, the allocator and the limits.
 * The library never prints, exits or aborts, and has no global state. */
#ifndef HLO_BASE_H
#define HLO_BASE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define HLO_LINKAGE extern "C"
#else
#define HLO_LINKAGE extern
#endif

/* A build that links libhlo into a shared object of its own can define HLO_PRIVATE, to export none of it. */
#if defined(__GNUC__) && !defined(HLO_PRIVATE)
#define HLO_API HLO_LINKAGE __attribute__((visibility("default")))
#else
#define HLO_API HLO_LINKAGE
#endif

typedef enum {
    HLO_OK = 0,
    HLO_INVALID = 1,     /* a file, a graph or an argument is malformed */
    HLO_UNSUPPORTED = 2, /* well formed, but libhlo cannot evaluate it; the message names what */
    HLO_NO_MEMORY = 3,   /* the allocator failed */
    HLO_LIMIT = 4,       /* past one of the limits in hlo_config or hlo_run_options */
    HLO_FAILED = 5,      /* a check that the module carries, or that the run options ask for, did not hold */
    HLO_CANCELLED = 6,   /* the host stopped the run */
    HLO_PAUSED = 7       /* the run used up its steps; hlo_resume goes on with it */
} hlo_status;

/* Why a call failed. Any function that takes one accepts NULL. */
typedef struct {
    uint32_t line, column; /* the place in the module's text, from 1; 0 where there is none */
    char message[1016];    /* the instruction, if one is at fault, and the cause */
} hlo_diag;

/* How the library gets memory, and how much input it accepts. Any function that takes one accepts NULL.
 *
 * Like every struct of options, it starts with its own size so that later releases can append fields, and a zero
 * field means the default: `hlo_config config = {.size = sizeof config, .max_nesting = 16};` */
typedef struct {
    size_t size;
    /* As realloc, except that a size of 0 frees `block`. The default is the C library's heap. */
    void *(*reallocate)(void *user, void *block, size_t size);
    void *user;
    uint64_t max_file_bytes;   /* of a module or an array file, after decompression */
    uint64_t max_nesting;      /* of regions, calls, tuples and attributes */
    uint64_t max_rank;         /* can only be lowered */
    uint64_t max_elements;     /* of one tensor */
    uint64_t max_instructions; /* of a module, also after inlining */
    uint64_t max_arena_bytes;  /* of a program */
    /* A reader of arrays calls this for each large stretch of its input that it has copied, so that a host which has
     * mapped the file can give those pages back. The bytes must stay readable. */
    void (*passed_input)(void *user, const void *bytes, size_t size);
} hlo_config;

/* Takes output in pieces. Any status but HLO_OK stops the writer, which returns it. */
typedef hlo_status (*hlo_write_fn)(void *user, const void *bytes, size_t size);

/* The library's release, such as "0.1.0". */
HLO_API const char *hlo_version(void);

#endif
