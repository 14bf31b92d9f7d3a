/* How XLA spells the attributes of the op table. The two readers and the printer all go by these rows. */
#ifndef HLO_FORMAT_HLO_SPELLING_H
#define HLO_FORMAT_HLO_SPELLING_H

#include <stdint.h>

#include "op/table.h"

typedef enum {
    XLA_INT,       /* 3 */
    XLA_CHANNEL,   /* 3, where a 0 is a channel too */
    XLA_FLAG,      /* true */
    XLA_INTS,      /* {0,1} */
    XLA_ONE_INT,   /* {0} */
    XLA_FLOAT,     /* 0.001 */
    XLA_WORD,      /* GE */
    XLA_RNG_WORD,  /* rng_three_fry */
    XLA_WORDS,     /* {highest,default} */
    XLA_NAME,      /* kLoop */
    XLA_ALGORITHM, /* dot_f32_f32_f32 */
    XLA_API,       /* API_VERSION_TYPED_FFI */
    XLA_STRING,    /* "text", or a dictionary in braces */
    XLA_SHARDING,  /* {devices=[2,1]<=[2]} */
    XLA_FRONTEND,  /* {key="value"} */
    XLA_PAIRS,     /* {{0,1},{1,0}} */
    /* A custom call keeps a window and its labels as text. */
    XLA_WINDOW_TEXT,
    XLA_LABELS_TEXT,
    /* These stand for several attributes, from the row's on. */
    XLA_SLICE,   /* {[0:4:2], [1:2]} */
    XLA_PADDING, /* 0_1x2_2_1 */
    XLA_WINDOW,  /* {size=3x3 stride=2x2 pad=1_1x1_1} */
    XLA_LABELS,  /* b01f_01io->b01f */
    XLA_GROUPS   /* {{0,1},{2,3}}, [2,2]<=[4] or mesh['x'=2,'y'=2] {'y'} */
} xla_syntax;

typedef struct {
    hlo_opcode op; /* the first of the ops that share the attribute */
    int index;     /* in op/attrs.h */
    const char *name;
    xla_syntax syntax;
    uint8_t field, subfield; /* in an HloInstructionProto, and in the message there unless 0 */
    bool is_required;        /* by XLA's parser, even where it has the default value */
} xla_spelling;

/* The row of `op` after `previous`, or its first one after NULL; NULL after its last. */
const xla_spelling *hlo_xla_next_spelling(hlo_opcode op, const xla_spelling *previous);

/* Whether an attribute that has no row says nothing of the op's results. Any other must be refused. */
bool hlo_xla_is_harmless(hlo_opcode op, const char *name, size_t length);

/* In HLO text an op has a channel if it has a channel_id, while in the op table 0 means none. So a 0 that is written
 * becomes this id, which XLA would not reach by counting. */
#define XLA_CHANNEL_ZERO (INT64_C(1) << 30)

static inline int64_t xla_written_channel(int64_t id)
{
    return id == XLA_CHANNEL_ZERO ? 0 : id;
}

/* The frontend attribute that holds the source_target_pairs of a send or a recv. */
#define XLA_TRANSFER_PAIRS "_xla_send_recv_source_target_pairs"

/* The parts of a window, in the order of the attributes that start every op with one. */
enum { XLA_WINDOW_PARTS = 5 };
const char *hlo_xla_window_part(hlo_opcode op, int index);

/* The letters for the two dimensions of a convolution's input, kernel and output that are not spatial. */
#define XLA_LABEL_LETTERS "bfiobf"

/* The target of the custom call that stands for a constant without data. The refusal to run it quotes these words. */
#define XLA_ELIDED "a constant elided as {...}; print the module with print_large_constants, or dump it as a proto"

/* Names by their numbers in XLA's enumerations; NULL past the end. */
const char *hlo_xla_api_version(int64_t number);
const char *hlo_xla_algorithm(int64_t number);

/* Whether XLA's form of the op gives a tuple where the table's gives several results, and its callees do too. */
bool hlo_xla_spreads(hlo_opcode op);

#endif
