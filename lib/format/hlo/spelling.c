#include "format/hlo/spelling.h"

#include "base/diag.h"

#define ROW(op, index, name, syntax, field, subfield, is_required)           \
    {                                                                        \
        HLO_OP_##op, index, name, XLA_##syntax, field, subfield, is_required \
    }

/* clang-format off */
static const xla_spelling spellings[] = {
    ROW(GET_TUPLE_ELEMENT, ELEMENT_INDEX,            "index",                         INT,       13, 0, true),
    ROW(BROADCAST,         BROADCAST_DIMENSIONS,     "dimensions",                    INTS,      14, 0, true),
    ROW(COMPARE,           COMPARE_DIRECTION,        "direction",                     WORD,      63, 0, true),
    ROW(COMPARE,           COMPARE_TYPE,             "type",                          WORD,      72, 0, false),
    ROW(FUSION,            FUSION_KIND,              "kind",                          NAME,      11, 0, true),
    ROW(REDUCE,            THE_DIMENSIONS,           "dimensions",                    INTS,      14, 0, true),
    ROW(CONCATENATE,       THE_DIMENSION,            "dimensions",                    ONE_INT,   14, 0, true),
    ROW(TRANSPOSE,         TRANSPOSE_PERMUTATION,    "dimensions",                    INTS,      14, 0, true),
    ROW(IOTA,              IOTA_DIMENSION,           "iota_dimension",                INT,       14, 0, true),
    ROW(SLICE,             SLICE_START,              "slice",                         SLICE,     17, 0, true),
    ROW(DYNAMIC_SLICE,     DYNAMIC_SLICE_SIZES,      "dynamic_slice_sizes",           INTS,      20, 0, true),
    ROW(PAD,               PAD_LOW,                  "padding",                       PADDING,   21, 0, true),
    ROW(DOT_GENERAL,       DOT_LHS_BATCHING,         "lhs_batch_dims",                INTS,      30, 3, false),
    ROW(DOT_GENERAL,       DOT_LHS_CONTRACTING,      "lhs_contracting_dims",          INTS,      30, 1, false),
    ROW(DOT_GENERAL,       DOT_RHS_BATCHING,         "rhs_batch_dims",                INTS,      30, 4, false),
    ROW(DOT_GENERAL,       DOT_RHS_CONTRACTING,      "rhs_contracting_dims",          INTS,      30, 2, false),
    ROW(DOT_GENERAL,       DOT_LHS_RAGGED,           "lhs_ragged_dims",               INTS,      90, 2, false),
    ROW(DOT_GENERAL,       DOT_RHS_GROUP,            "rhs_group_dims",                INTS,      90, 3, false),
    ROW(DOT_GENERAL,       DOT_PRECISION,            "operand_precision",             WORDS,     51, 1, false),
    ROW(DOT_GENERAL,       DOT_ALGORITHM,            "algorithm",                     ALGORITHM, 51, 2, false),
    ROW(CONVOLUTION,       CONV_STRIDES,             "window",                        WINDOW,    15, 0, false),
    ROW(CONVOLUTION,       CONV_INPUT_BATCH,         "dim_labels",                    LABELS,    16, 0, true),
    ROW(CONVOLUTION,       CONV_FEATURE_GROUPS,      "feature_group_count",           INT,       50, 0, false),
    ROW(CONVOLUTION,       CONV_BATCH_GROUPS,        "batch_group_count",             INT,       58, 0, false),
    ROW(CONVOLUTION,       CONV_PRECISION,           "operand_precision",             WORDS,     51, 1, false),
    ROW(REDUCE_WINDOW,     WINDOW_STRIDES,           "window",                        WINDOW,    15, 0, false),
    ROW(GATHER,            GATHER_OFFSET_DIMS,       "offset_dims",                   INTS,      33, 1, true),
    ROW(GATHER,            GATHER_COLLAPSED_DIMS,    "collapsed_slice_dims",          INTS,      33, 2, true),
    ROW(GATHER,            GATHER_INDEX_MAP,         "start_index_map",               INTS,      33, 3, true),
    ROW(GATHER,            GATHER_OPERAND_BATCHING,  "operand_batching_dims",         INTS,      33, 5, false),
    ROW(GATHER,            GATHER_INDICES_BATCHING,  "start_indices_batching_dims",   INTS,      33, 6, false),
    ROW(GATHER,            GATHER_INDEX_VECTOR_DIM,  "index_vector_dim",              INT,       33, 4, true),
    ROW(GATHER,            GATHER_SLICE_SIZES,       "slice_sizes",                   INTS,      34, 0, true),
    ROW(GATHER,            GATHER_SORTED,            "indices_are_sorted",            FLAG,      67, 0, false),
    ROW(SCATTER,           SCATTER_WINDOW_DIMS,      "update_window_dims",            INTS,      48, 1, true),
    ROW(SCATTER,           SCATTER_INSERTED_DIMS,    "inserted_window_dims",          INTS,      48, 2, true),
    ROW(SCATTER,           SCATTER_INDEX_MAP,        "scatter_dims_to_operand_dims",  INTS,      48, 3, true),
    ROW(SCATTER,           SCATTER_INPUT_BATCHING,   "input_batching_dims",           INTS,      48, 5, false),
    ROW(SCATTER,           SCATTER_INDICES_BATCHING, "scatter_indices_batching_dims", INTS,      48, 6, false),
    ROW(SCATTER,           SCATTER_INDEX_VECTOR_DIM, "index_vector_dim",              INT,       48, 4, true),
    ROW(SCATTER,           SCATTER_SORTED,           "indices_are_sorted",            FLAG,      67, 0, false),
    ROW(SCATTER,           SCATTER_UNIQUE,           "unique_indices",                FLAG,      69, 0, false),
    ROW(SORT,              SORT_DIMENSION,           "dimensions",                    ONE_INT,   14, 0, true),
    ROW(SORT,              SORT_STABLE,              "is_stable",                     FLAG,      60, 0, false),
    ROW(TOP_K,             TOP_K_K,                  "k",                             INT,       81, 0, true),
    ROW(TOP_K,             TOP_K_LARGEST,            "largest",                       FLAG,      85, 0, true),
    ROW(SCAN,              SCAN_DIMENSION,           "dimensions",                    ONE_INT,   14, 0, true),
    ROW(SCAN,              SCAN_CARRIES,             "num_carries",                   INT,       95, 0, true),
    ROW(SCAN,              SCAN_REVERSE,             "is_reverse",                    FLAG,      94, 0, false),
    ROW(SCAN,              SCAN_ASSOCIATIVE,         "is_associative",                FLAG,      96, 0, false),
    ROW(REDUCE_PRECISION,  PRECISION_EXPONENT_BITS,  "exponent_bits",                 INT,       18, 0, true),
    ROW(REDUCE_PRECISION,  PRECISION_MANTISSA_BITS,  "mantissa_bits",                 INT,       19, 0, true),
    ROW(BATCH_NORM_GRAD,   BATCH_NORM_EPSILON,       "epsilon",                       FLOAT,     24, 0, true),
    ROW(BATCH_NORM_GRAD,   BATCH_NORM_FEATURE,       "feature_index",                 INT,       25, 0, true),
    ROW(CHOLESKY,          CHOLESKY_LOWER,           "lower",                         FLAG,      62, 1, false),
    ROW(TRIANGULAR_SOLVE,  SOLVE_LEFT_SIDE,          "left_side",                     FLAG,      59, 1, false),
    ROW(TRIANGULAR_SOLVE,  SOLVE_LOWER,              "lower",                         FLAG,      59, 2, false),
    ROW(TRIANGULAR_SOLVE,  SOLVE_UNIT_DIAGONAL,      "unit_diagonal",                 FLAG,      59, 3, false),
    ROW(TRIANGULAR_SOLVE,  SOLVE_TRANSPOSE,          "transpose_a",                   WORD,      59, 4, true),
    ROW(FFT,               FFT_TYPE,                 "fft_type",                      WORD,      31, 0, true),
    ROW(FFT,               FFT_LENGTH,               "fft_length",                    INTS,      32, 0, true),
    ROW(RNG,               RNG_DISTRIBUTION,         "distribution",                  RNG_WORD,  23, 0, true),
    ROW(RNG_BIT_GENERATOR, RNG_ALGORITHM,            "algorithm",                     RNG_WORD,  70, 0, true),
    ROW(RNG_GET_AND_UPDATE_STATE, RNG_DELTA,         "delta",                         INT,       66, 0, true),
    ROW(CUSTOM_CALL,       CALL_TARGET,              "custom_call_target",            STRING,    28, 0, true),
    ROW(CUSTOM_CALL,       CALL_HAS_EFFECT,          "custom_call_has_side_effect",   FLAG,      65, 0, false),
    ROW(CUSTOM_CALL,       CALL_API_VERSION,         "api_version",                   API,       77, 0, false),
    ROW(CUSTOM_CALL,       CALL_SHARDING,            "sharding",                      SHARDING,  40, 0, false),
    ROW(CUSTOM_CALL,       CALL_FRONTEND,            "frontend_attributes",           FRONTEND,  68, 0, false),
    ROW(CUSTOM_CALL,       CALL_CONFIG,              "backend_config",                STRING,    43, 0, false),
    ROW(CUSTOM_CALL,       CALL_WINDOW,              "window",                      WINDOW_TEXT, 15, 0, false),
    ROW(CUSTOM_CALL,       CALL_LABELS,              "dim_labels",                  LABELS_TEXT, 16, 0, false),
    ROW(CUSTOM_CALL,       CALL_FEATURE_GROUPS,      "feature_group_count",           INT,       50, 0, false),
    ROW(CUSTOM_CALL,       CALL_BATCH_GROUPS,        "batch_group_count",             INT,       58, 0, false),
    ROW(CUSTOM_CALL,       CALL_PRECISION,           "operand_precision",             WORDS,     51, 1, false),
    ROW(ALL_REDUCE,        GROUP_CHANNEL,            "channel_id",                    CHANNEL,   26, 0, false),
    ROW(ALL_REDUCE,        GROUP_MEMBERS,            "replica_groups",                GROUPS,    49, 0, true),
    ROW(ALL_REDUCE,        GROUP_GLOBAL_IDS,         "use_global_device_ids",         FLAG,      71, 0, false),
    ROW(ALL_REDUCE,        GROUP_DIMENSION,          "dimensions",                    ONE_INT,   14, 0, true),
    ROW(COLLECTIVE_BROADCAST, GROUP_CHANNEL,         "channel_id",                    CHANNEL,   26, 0, false),
    ROW(COLLECTIVE_BROADCAST, GROUP_MEMBERS,         "replica_groups",                GROUPS,    49, 0, true),
    ROW(COLLECTIVE_BROADCAST, GROUP_GLOBAL_IDS,      "use_global_device_ids",         FLAG,      71, 0, false),
    ROW(COLLECTIVE_BROADCAST, GROUP_DYNAMIC_ROOT,    "has_dynamic_root",              FLAG,      0,  0, false),
    ROW(SEND,              CHANNEL_ID,               "channel_id",                    CHANNEL,   26, 0, false),
    ROW(SEND,              CHANNEL_PAIRS,            "source_target_pairs",           PAIRS,     52, 0, false),
    ROW(SEND,              CHANNEL_HOST,             "is_host_transfer",              FLAG,      47, 0, false),
    ROW(INFEED,            FEED_CONFIG,              "infeed_config",                 STRING,    27, 0, false),
    ROW(OUTFEED,           FEED_CONFIG,              "outfeed_config",                STRING,    22, 0, false),
};
/* clang-format on */

static hlo_opcode family_of(hlo_opcode op)
{
    switch (op) {
    case HLO_OP_REVERSE:
    case HLO_OP_MAP: return HLO_OP_REDUCE;
    case HLO_OP_GET_DIMENSION_SIZE:
    case HLO_OP_SET_DIMENSION_SIZE: return HLO_OP_CONCATENATE;
    case HLO_OP_RAGGED_DOT:
    case HLO_OP_SCALED_DOT: return HLO_OP_DOT_GENERAL;
    case HLO_OP_SELECT_AND_SCATTER: return HLO_OP_REDUCE_WINDOW;
    case HLO_OP_BATCH_NORM_INFERENCE:
    case HLO_OP_BATCH_NORM_TRAINING: return HLO_OP_BATCH_NORM_GRAD;
    case HLO_OP_ALL_GATHER:
    case HLO_OP_REDUCE_SCATTER:
    case HLO_OP_ALL_TO_ALL:
    case HLO_OP_RAGGED_ALL_TO_ALL: return HLO_OP_ALL_REDUCE;
    case HLO_OP_COLLECTIVE_REDUCE: return HLO_OP_COLLECTIVE_BROADCAST;
    case HLO_OP_RECV:
    case HLO_OP_COLLECTIVE_PERMUTE: return HLO_OP_SEND;
    default: return op;
    }
}

const xla_spelling *hlo_xla_next_spelling(hlo_opcode op, const xla_spelling *previous)
{
    hlo_opcode family = family_of(op);
    int count = hlo_ops[op].attr_count;

    for (const xla_spelling *row = previous ? previous + 1 : spellings; count && row < spellings + HLO_COUNT(spellings);
         row++) {
        if (row->op == family && row->index < count)
            return row;
        if (previous && row->op != family)
            break;
    }
    return NULL;
}

bool hlo_xla_is_harmless(hlo_opcode op, const char *name, size_t length)
{
    static const struct {
        hlo_opcode op; /* NONE stands for any */
        const char *names;
    } harmless[] = {
        /* Where the op came from, where and when it runs, and where its result lies. */
        {HLO_OP_NONE, "control-predecessors origin original_value statistics parameter_replication domain "
                      "output_to_operand_aliasing constrain_layout outer_dimension_partitions async_execution_thread "
                      "async_group_id cross_program_prefetch_index is_cross_program_prefetch"},
        /* Our functions are as accurate as can be asked for, and the verifier makes `mode` repeat the channel_id. */
        {HLO_OP_NONE, "result_accuracy mode"},
        {HLO_OP_CONVOLUTION, "algorithm"},
        {HLO_OP_CUSTOM_CALL, "schedule literal padding_type"},
        {HLO_OP_RESHAPE, "inferred_dimension"},
        {HLO_OP_TOP_K, "is_stable"},
        {HLO_OP_OUTFEED, "outfeed_shape"},
        {HLO_OP_RAGGED_ALL_TO_ALL, "dimensions"},
        {HLO_OP_MAP, "dimensions"},
    };

    for (size_t i = 0; i < HLO_COUNT(harmless); i++)
        if ((!harmless[i].op || harmless[i].op == op) &&
            hlo_word_named(&(hlo_attr_info){.words = harmless[i].names}, name, length) >= 0)
            return true;
    return false;
}

const char *hlo_xla_window_part(hlo_opcode op, int index)
{
    static const char *const parts[XLA_WINDOW_PARTS] = {"stride", "pad", "lhs_dilate", "rhs_dilate", "size"};

    return op == HLO_OP_CONVOLUTION && index == CONV_REVERSAL ? "rhs_reversal" : parts[index];
}

#define NAME_AT(names, number) ((uint64_t)(number) < HLO_COUNT(names) ? (names)[number] : NULL)

const char *hlo_xla_api_version(int64_t number)
{
    static const char *const names[] = {"API_VERSION_UNSPECIFIED", "API_VERSION_ORIGINAL",
                                        "API_VERSION_STATUS_RETURNING", "API_VERSION_STATUS_RETURNING_UNIFIED",
                                        "API_VERSION_TYPED_FFI"};

    return NAME_AT(names, number);
}

const char *hlo_xla_algorithm(int64_t number)
{
    static const char *const names[] = {"",
                                        "dot_any_f8_any_f8_f32",
                                        "dot_any_f8_any_f8_f32_fast_accum",
                                        "dot_f16_f16_f16",
                                        "dot_f16_f16_f32",
                                        "dot_bf16_bf16_bf16",
                                        "dot_bf16_bf16_f32",
                                        "dot_bf16_bf16_f32_x3",
                                        "dot_bf16_bf16_f32_x6",
                                        "dot_tf32_tf32_f32",
                                        "dot_tf32_tf32_f32_x3",
                                        "dot_f32_f32_f32",
                                        "dot_f64_f64_f64",
                                        "dot_bf16_bf16_f32_x9"};

    return NAME_AT(names, number);
}

bool hlo_xla_spreads(hlo_opcode op)
{
    return op == HLO_OP_SCAN || (hlo_ops[op].role != HLO_ROLE_CONTROL && op != HLO_OP_CUSTOM_CALL);
}
