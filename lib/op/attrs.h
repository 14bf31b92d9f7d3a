/* The attributes of each op, under their names in the StableHLO specification. The fields of a struct of dimension
 * numbers are attributes of their own. Images store attributes by position, so a list only ever grows at its end.
 *
 * A row is A(index, name, kind, default, words). A list that is left out is empty. A WORD is stored as its position
 * among the row's words. */
#ifndef HLO_OP_ATTRS_H
#define HLO_OP_ATTRS_H

#include <stdint.h>

typedef enum { HLO_IS_INT, HLO_IS_INTS, HLO_IS_FLOAT, HLO_IS_TEXT, HLO_IS_WORD, HLO_IS_WORDS } hlo_attr_form;

#define HLO_REQUIRED INT64_MIN
#define HLO_MAX_ATTRS 32

/* clang-format off */
#define HLO_ATTR_INDEX(index, ...) index,
#define NO_ATTRS(A)

/* `data` numbers one of the module's blobs; a splat's blob holds one element. */
#define CONSTANT_ATTRS(A) \
    A(CONSTANT_DATA,  "data",  INT, HLO_REQUIRED, "") \
    A(CONSTANT_SPLAT, "splat", INT, 0,            "")
enum { CONSTANT_ATTRS(HLO_ATTR_INDEX) };

#define ELEMENT_ATTRS(A) A(ELEMENT_INDEX, "index", INT, HLO_REQUIRED, "")
enum { ELEMENT_ATTRS(HLO_ATTR_INDEX) };

/* `composite_attributes` is an MLIR dictionary, as text. */
#define COMPOSITE_ATTRS(A) \
    A(COMPOSITE_NAME,       "name",                 TEXT, HLO_REQUIRED, "") \
    A(COMPOSITE_ATTRIBUTES, "composite_attributes", TEXT, 0,            "") \
    A(COMPOSITE_VERSION,    "version",              INT,  0,            "")
enum { COMPOSITE_ATTRS(HLO_ATTR_INDEX) };

#define FUSION_ATTRS(A) A(FUSION_KIND, "kind", TEXT, 0, "")
enum { FUSION_ATTRS(HLO_ATTR_INDEX) };

/* A `backend_config` that is a dictionary is kept as MLIR text: {uplo = 76 : ui8}. `sharding` is the op's own
 * annotation, in XLA's syntax, and `frontend_attributes` its dictionary as HLO text has it: the calls that
 * enter and leave a shard_map depend on them. The next two serve polymorphic modules alone.
 *
 * The layouts are lists of layouts (op/layouts.h), one for each array, through tuples. A call that has no
 * `operand_layouts` at all gets the layouts that its library assumes. The rest describe cuDNN's convolutions, with
 * `window` and `dim_labels` as HLO text has them. */
#define CUSTOM_CALL_ATTRS(A) \
    A(CALL_TARGET,      "call_target_name",    TEXT, HLO_REQUIRED, "") \
    A(CALL_CONFIG,      "backend_config",      TEXT, 0,            "") \
    A(CALL_HAS_EFFECT,  "has_side_effect",     INT,  0,            "") \
    A(CALL_API_VERSION, "api_version",         INT,  1,            "") \
    A(CALL_ERROR,       "error_message",       TEXT, 0,            "") \
    A(CALL_SHARDING,    "sharding",            TEXT, 0,            "") \
    A(CALL_FRONTEND,    "frontend_attributes", TEXT, 0,            "") \
    A(CALL_SHAPE_OPERANDS, "indices_of_shape_operands", INTS, 0,   "") \
    A(CALL_RNG_ALGORITHM,  "rng_algorithm",             WORD, 0,   "NONE DEFAULT THREE_FRY PHILOX") \
    A(CALL_OPERAND_LAYOUTS, "operand_layouts",     INTS,  0, "") \
    A(CALL_RESULT_LAYOUTS,  "result_layouts",      INTS,  0, "") \
    A(CALL_WINDOW,          "window",              TEXT,  0, "") \
    A(CALL_LABELS,          "dim_labels",          TEXT,  0, "") \
    A(CALL_FEATURE_GROUPS,  "feature_group_count", INT,   1, "") \
    A(CALL_BATCH_GROUPS,    "batch_group_count",   INT,   1, "") \
    A(CALL_PRECISION,       "precision_config",    WORDS, 0, HLO_PRECISIONS)
enum { CUSTOM_CALL_ATTRS(HLO_ATTR_INDEX) };

/* Of the calls that report to a trace. */
#define HLO_REPORT_TARGET "hlo.trace"

/* See op/layouts.h. */
#define BITCAST_ATTRS(A) \
    A(BITCAST_OPERAND_LAYOUT, "operand_layout", INTS, 0, "") \
    A(BITCAST_RESULT_LAYOUT,  "result_layout",  INTS, 0, "")
enum { BITCAST_ATTRS(HLO_ATTR_INDEX) };

#define COMPARE_ATTRS(A) \
    A(COMPARE_DIRECTION, "comparison_direction", WORD, HLO_REQUIRED, "EQ NE GE GT LE LT") \
    A(COMPARE_TYPE,      "compare_type",         WORD, 0,            "NOTYPE FLOAT TOTALORDER SIGNED UNSIGNED")
enum { COMPARE_ATTRS(HLO_ATTR_INDEX) };
enum { HLO_EQ, HLO_NE, HLO_GE, HLO_GT, HLO_LE, HLO_LT };
enum { HLO_COMPARE_NOTYPE, HLO_COMPARE_FLOAT, HLO_COMPARE_TOTALORDER, HLO_COMPARE_SIGNED, HLO_COMPARE_UNSIGNED };

#define PRECISION_ATTRS(A) \
    A(PRECISION_EXPONENT_BITS, "exponent_bits", INT, HLO_REQUIRED, "") \
    A(PRECISION_MANTISSA_BITS, "mantissa_bits", INT, HLO_REQUIRED, "")
enum { PRECISION_ATTRS(HLO_ATTR_INDEX) };

#define DIMENSION_ATTRS(A) A(THE_DIMENSION, "dimension", INT, HLO_REQUIRED, "")
enum { DIMENSION_ATTRS(HLO_ATTR_INDEX) };

#define DIMENSIONS_ATTRS(A) A(THE_DIMENSIONS, "dimensions", INTS, 0, "")
enum { DIMENSIONS_ATTRS(HLO_ATTR_INDEX) };

#define IOTA_ATTRS(A) A(IOTA_DIMENSION, "iota_dimension", INT, HLO_REQUIRED, "")
enum { IOTA_ATTRS(HLO_ATTR_INDEX) };

#define BROADCAST_ATTRS(A) A(BROADCAST_DIMENSIONS, "broadcast_dimensions", INTS, 0, "")
enum { BROADCAST_ATTRS(HLO_ATTR_INDEX) };

#define TRANSPOSE_ATTRS(A) A(TRANSPOSE_PERMUTATION, "permutation", INTS, 0, "")
enum { TRANSPOSE_ATTRS(HLO_ATTR_INDEX) };

#define SLICE_ATTRS(A) \
    A(SLICE_START,   "start_indices", INTS, 0, "") \
    A(SLICE_LIMIT,   "limit_indices", INTS, 0, "") \
    A(SLICE_STRIDES, "strides",       INTS, 0, "")
enum { SLICE_ATTRS(HLO_ATTR_INDEX) };

#define DYNAMIC_SLICE_ATTRS(A) A(DYNAMIC_SLICE_SIZES, "slice_sizes", INTS, 0, "")
enum { DYNAMIC_SLICE_ATTRS(HLO_ATTR_INDEX) };

#define PAD_ATTRS(A) \
    A(PAD_LOW,      "edge_padding_low",  INTS, 0, "") \
    A(PAD_HIGH,     "edge_padding_high", INTS, 0, "") \
    A(PAD_INTERIOR, "interior_padding",  INTS, 0, "")
enum { PAD_ATTRS(HLO_ATTR_INDEX) };

/* Gather and scatter mirror each other, so their dimension numbers share positions. */
#define GATHER_ATTRS(A) \
    A(GATHER_OFFSET_DIMS,      "offset_dims",                 INTS, 0, "") \
    A(GATHER_COLLAPSED_DIMS,   "collapsed_slice_dims",        INTS, 0, "") \
    A(GATHER_OPERAND_BATCHING, "operand_batching_dims",       INTS, 0, "") \
    A(GATHER_INDICES_BATCHING, "start_indices_batching_dims", INTS, 0, "") \
    A(GATHER_INDEX_MAP,        "start_index_map",             INTS, 0, "") \
    A(GATHER_INDEX_VECTOR_DIM, "index_vector_dim",            INT,  0, "") \
    A(GATHER_SORTED,           "indices_are_sorted",          INT,  0, "") \
    A(GATHER_SLICE_SIZES,      "slice_sizes",                 INTS, 0, "")
enum { GATHER_ATTRS(HLO_ATTR_INDEX) };

#define SCATTER_ATTRS(A) \
    A(SCATTER_WINDOW_DIMS,      "update_window_dims",            INTS, 0, "") \
    A(SCATTER_INSERTED_DIMS,    "inserted_window_dims",          INTS, 0, "") \
    A(SCATTER_INPUT_BATCHING,   "input_batching_dims",           INTS, 0, "") \
    A(SCATTER_INDICES_BATCHING, "scatter_indices_batching_dims", INTS, 0, "") \
    A(SCATTER_INDEX_MAP,        "scatter_dims_to_operand_dims",  INTS, 0, "") \
    A(SCATTER_INDEX_VECTOR_DIM, "index_vector_dim",              INT,  0, "") \
    A(SCATTER_SORTED,           "indices_are_sorted",            INT,  0, "") \
    A(SCATTER_UNIQUE,           "unique_indices",                INT,  0, "")
enum { SCATTER_ATTRS(HLO_ATTR_INDEX) };

#define HLO_PRECISIONS "DEFAULT HIGH HIGHEST"
enum { HLO_PRECISION_DEFAULT, HLO_PRECISION_HIGH, HLO_PRECISION_HIGHEST };

/* `algorithm` is XLA's name for it, such as dot_tf32_tf32_f32_x3. The last two lists serve ragged_dot alone. */
#define DOT_ATTRS(A) \
    A(DOT_LHS_BATCHING,    "lhs_batching_dimensions",    INTS,  0, "") \
    A(DOT_RHS_BATCHING,    "rhs_batching_dimensions",    INTS,  0, "") \
    A(DOT_LHS_CONTRACTING, "lhs_contracting_dimensions", INTS,  0, "") \
    A(DOT_RHS_CONTRACTING, "rhs_contracting_dimensions", INTS,  0, "") \
    A(DOT_PRECISION,       "precision_config",           WORDS, 0, HLO_PRECISIONS) \
    A(DOT_ALGORITHM,       "algorithm",                  TEXT,  0, "")
#define RAGGED_DOT_ATTRS(A) DOT_ATTRS(A) \
    A(DOT_LHS_RAGGED,      "lhs_ragged_dimensions",      INTS,  0, "") \
    A(DOT_RHS_GROUP,       "rhs_group_dimensions",       INTS,  0, "")
enum { RAGGED_DOT_ATTRS(HLO_ATTR_INDEX) };

/* Every op with a window starts with these four; an empty list means strides and dilations of 1, and no padding. */
#define WINDOW_ATTRS(A) \
    A(WINDOW_STRIDES,        "window_strides",    INTS, 0, "") \
    A(WINDOW_PADDING,        "padding",           INTS, 0, "") \
    A(WINDOW_BASE_DILATIONS, "base_dilations",    INTS, 0, "") \
    A(WINDOW_DILATIONS,      "window_dilations",  INTS, 0, "") \
    A(WINDOW_DIMENSIONS,     "window_dimensions", INTS, 0, "")
enum { WINDOW_ATTRS(HLO_ATTR_INDEX) };

#define CONV_ATTRS(A) \
    A(CONV_STRIDES,        "window_strides",                  INTS,  0,            "") \
    A(CONV_PADDING,        "padding",                         INTS,  0,            "") \
    A(CONV_LHS_DILATION,   "lhs_dilation",                    INTS,  0,            "") \
    A(CONV_RHS_DILATION,   "rhs_dilation",                    INTS,  0,            "") \
    A(CONV_REVERSAL,       "window_reversal",                 INTS,  0,            "") \
    A(CONV_INPUT_BATCH,    "input_batch_dimension",           INT,   HLO_REQUIRED, "") \
    A(CONV_INPUT_FEATURE,  "input_feature_dimension",         INT,   HLO_REQUIRED, "") \
    A(CONV_INPUT_SPATIAL,  "input_spatial_dimensions",        INTS,  0,            "") \
    A(CONV_KERNEL_INPUT,   "kernel_input_feature_dimension",  INT,   HLO_REQUIRED, "") \
    A(CONV_KERNEL_OUTPUT,  "kernel_output_feature_dimension", INT,   HLO_REQUIRED, "") \
    A(CONV_KERNEL_SPATIAL, "kernel_spatial_dimensions",       INTS,  0,            "") \
    A(CONV_OUTPUT_BATCH,   "output_batch_dimension",          INT,   HLO_REQUIRED, "") \
    A(CONV_OUTPUT_FEATURE, "output_feature_dimension",        INT,   HLO_REQUIRED, "") \
    A(CONV_OUTPUT_SPATIAL, "output_spatial_dimensions",       INTS,  0,            "") \
    A(CONV_FEATURE_GROUPS, "feature_group_count",             INT,   1,            "") \
    A(CONV_BATCH_GROUPS,   "batch_group_count",               INT,   1,            "") \
    A(CONV_PRECISION,      "precision_config",                WORDS, 0,            HLO_PRECISIONS)
enum { CONV_ATTRS(HLO_ATTR_INDEX) };

#define SORT_ATTRS(A) \
    A(SORT_DIMENSION, "dimension", INT, -1, "") \
    A(SORT_STABLE,    "is_stable", INT, 0,  "")
enum { SORT_ATTRS(HLO_ATTR_INDEX) };

#define TOP_K_ATTRS(A) \
    A(TOP_K_K,       "k",       INT, HLO_REQUIRED, "") \
    A(TOP_K_LARGEST, "largest", INT, 1,            "")
enum { TOP_K_ATTRS(HLO_ATTR_INDEX) };

/* The last `num_carries` operands and results are the carries. */
#define SCAN_ATTRS(A) \
    A(SCAN_DIMENSION,   "dimension",      INT, HLO_REQUIRED, "") \
    A(SCAN_CARRIES,     "num_carries",    INT, HLO_REQUIRED, "") \
    A(SCAN_REVERSE,     "is_reverse",     INT, 0,            "") \
    A(SCAN_ASSOCIATIVE, "is_associative", INT, 0,            "")
enum { SCAN_ATTRS(HLO_ATTR_INDEX) };

#define BATCH_NORM_ATTRS(A) \
    A(BATCH_NORM_EPSILON, "epsilon",       FLOAT, HLO_REQUIRED, "") \
    A(BATCH_NORM_FEATURE, "feature_index", INT,   HLO_REQUIRED, "")
enum { BATCH_NORM_ATTRS(HLO_ATTR_INDEX) };

#define CHOLESKY_ATTRS(A) A(CHOLESKY_LOWER, "lower", INT, 0, "")
enum { CHOLESKY_ATTRS(HLO_ATTR_INDEX) };

#define SOLVE_ATTRS(A) \
    A(SOLVE_LEFT_SIDE,     "left_side",     INT,  0, "") \
    A(SOLVE_LOWER,         "lower",         INT,  0, "") \
    A(SOLVE_UNIT_DIAGONAL, "unit_diagonal", INT,  0, "") \
    A(SOLVE_TRANSPOSE,     "transpose_a",   WORD, 0, "NO_TRANSPOSE TRANSPOSE ADJOINT")
enum { SOLVE_ATTRS(HLO_ATTR_INDEX) };

#define APPLY_Q_ATTRS(A) \
    A(APPLY_Q_LEFT_SIDE, "left_side", INT, 0, "") \
    A(APPLY_Q_ADJOINT,   "adjoint",   INT, 0, "")
enum { APPLY_Q_ATTRS(HLO_ATTR_INDEX) };

/* The first and the last row to reduce, counted from 1. */
#define HESSENBERG_ATTRS(A) \
    A(HESSENBERG_LOW,  "low",  INT, HLO_REQUIRED, "") \
    A(HESSENBERG_HIGH, "high", INT, HLO_REQUIRED, "")
enum { HESSENBERG_ATTRS(HLO_ATTR_INDEX) };

#define EIGH_ATTRS(A) \
    A(EIGH_LOWER,   "lower",   INT, 0, "") \
    A(EIGH_VECTORS, "vectors", INT, 0, "")
enum { EIGH_ATTRS(HLO_ATTR_INDEX) };

#define SVD_ATTRS(A) A(SVD_VECTORS, "vectors", WORD, 0, "NONE THIN FULL")
enum { SVD_ATTRS(HLO_ATTR_INDEX) };
enum { HLO_SVD_NO_VECTORS, HLO_SVD_THIN, HLO_SVD_FULL };

#define SCHUR_ATTRS(A) A(SCHUR_VECTORS, "vectors", INT, 0, "")
enum { SCHUR_ATTRS(HLO_ATTR_INDEX) };

#define EIG_ATTRS(A) \
    A(EIG_LEFT,  "left",  INT, 0, "") \
    A(EIG_RIGHT, "right", INT, 0, "")
enum { EIG_ATTRS(HLO_ATTR_INDEX) };

/* With `perturb`, a singular matrix is replaced by a regular one next to it. */
#define TRIDIAGONAL_ATTRS(A) A(TRIDIAGONAL_PERTURB, "perturb", INT, 0, "")
enum { TRIDIAGONAL_ATTRS(HLO_ATTR_INDEX) };

#define FFT_ATTRS(A) \
    A(FFT_TYPE,   "fft_type",   WORD, HLO_REQUIRED, "FFT IFFT RFFT IRFFT") \
    A(FFT_LENGTH, "fft_length", INTS, 0,            "")
enum { FFT_ATTRS(HLO_ATTR_INDEX) };
enum { HLO_FFT, HLO_IFFT, HLO_RFFT, HLO_IRFFT };

#define RNG_ATTRS(A) A(RNG_DISTRIBUTION, "rng_distribution", WORD, HLO_REQUIRED, "UNIFORM NORMAL")
enum { RNG_ATTRS(HLO_ATTR_INDEX) };
enum { HLO_UNIFORM, HLO_NORMAL };

#define RNG_BITS_ATTRS(A) A(RNG_ALGORITHM, "rng_algorithm", WORD, HLO_REQUIRED, "DEFAULT THREE_FRY PHILOX")
enum { RNG_BITS_ATTRS(HLO_ATTR_INDEX) };
enum { HLO_DEFAULT_GENERATOR, HLO_THREE_FRY, HLO_PHILOX };

#define RNG_STATE_ATTRS(A) A(RNG_DELTA, "delta", INT, HLO_REQUIRED, "")
enum { RNG_STATE_ATTRS(HLO_ATTR_INDEX) };

/* `replica_groups` holds the groups one after another, each `group_size` long and filled up with -1. With no groups,
 * all take part. A `channel_id` of 0 means that there is no channel. */
#define GROUP_ATTRS(A) \
    A(GROUP_MEMBERS,    "replica_groups",        INTS, 0, "") \
    A(GROUP_SIZE,       "group_size",            INT,  0, "") \
    A(GROUP_CHANNEL,    "channel_id",            INT,  0, "") \
    A(GROUP_GLOBAL_IDS, "use_global_device_ids", INT,  0, "")
#define ALL_GATHER_ATTRS(A) GROUP_ATTRS(A) A(GROUP_DIMENSION, "all_gather_dim", INT, HLO_REQUIRED, "")
#define REDUCE_SCATTER_ATTRS(A) GROUP_ATTRS(A) A(GROUP_DIMENSION, "scatter_dimension", INT, HLO_REQUIRED, "")
/* A `split_dimension` of -1 is XLA's tuple form, where operand i goes to member i. */
#define ALL_TO_ALL_ATTRS(A) GROUP_ATTRS(A) \
    A(GROUP_DIMENSION,        "split_dimension",  INT, HLO_REQUIRED, "") \
    A(GROUP_CONCAT_DIMENSION, "concat_dimension", INT, HLO_REQUIRED, "") \
    A(GROUP_SPLIT_COUNT,      "split_count",      INT, HLO_REQUIRED, "")
enum { ALL_TO_ALL_ATTRS(HLO_ATTR_INDEX) };
#define ROOTED_ATTRS(A) GROUP_ATTRS(A) A(GROUP_DYNAMIC_ROOT, "has_dynamic_root", INT, 0, "")
enum { GROUP_DYNAMIC_ROOT = GROUP_GLOBAL_IDS + 1 };

/* Pairs are source, target, source, target, ... */
#define CHANNEL_ATTRS(A) \
    A(CHANNEL_PAIRS, "source_target_pairs", INTS, 0, "") \
    A(CHANNEL_ID,    "channel_id",          INT,  0, "") \
    A(CHANNEL_HOST,  "is_host_transfer",    INT,  0, "")
enum { CHANNEL_ATTRS(HLO_ATTR_INDEX) };

#define INFEED_ATTRS(A) A(FEED_CONFIG, "infeed_config", TEXT, 0, "")
#define OUTFEED_ATTRS(A) A(FEED_CONFIG, "outfeed_config", TEXT, 0, "")
enum { INFEED_ATTRS(HLO_ATTR_INDEX) };

/* Its regions are each process's function, by replica and then partition, followed by `infeed_count` functions that
 * each give one item of the infeed queue. Prepare sets the room that each process has for messages on their way.
 * Unless it `has_host`, host transfers go between the processes, as in StableHLO's interpreter. */
#define PARALLEL_ATTRS(A) \
    A(PARALLEL_REPLICAS,   "num_replicas",   INT, HLO_REQUIRED, "") \
    A(PARALLEL_PARTITIONS, "num_partitions", INT, HLO_REQUIRED, "") \
    A(PARALLEL_INFEEDS,    "infeed_count",   INT, 0,            "") \
    A(PARALLEL_OUTBOX,     "outbox_bytes",   INT, 0,            "") \
    A(PARALLEL_HAS_HOST,   "has_host",       INT, 0,            "")
enum { PARALLEL_ATTRS(HLO_ATTR_INDEX) };

/* A shard_map. `mesh` holds the sizes of the mesh's axes, major first, and the other lists name axes by position.
 * A sharding list has, for each operand or result and each of its dimensions, the manual axes that split the
 * dimension, major first, and then a -1. */
#define MANUAL_ATTRS(A) \
    A(MANUAL_MESH,       "mesh",          INTS, 0, "") \
    A(MANUAL_DEVICE_IDS, "device_ids",    INTS, 0, "") \
    A(MANUAL_AXES,       "manual_axes",   INTS, 0, "") \
    A(MANUAL_IN,         "in_shardings",  INTS, 0, "") \
    A(MANUAL_OUT,        "out_shardings", INTS, 0, "") \
    A(MANUAL_IN_SUMMED,  "in_unreduced",  INTS, 0, "") \
    A(MANUAL_OUT_SUMMED, "out_unreduced", INTS, 0, "")
enum { MANUAL_ATTRS(HLO_ATTR_INDEX) };

#define ASSUMPTION_ATTRS(A) A(ASSUMED_VALUES, "values", INTS, 0, "")
enum { ASSUMPTION_ATTRS(HLO_ATTR_INDEX) };

/* Positions in the body of the same function. */
#define JUMP_ATTRS(A) A(JUMP_TARGETS, "targets", INTS, 0, "")
enum { JUMP_ATTRS(HLO_ATTR_INDEX) };

/* The tile path's ops with nests, which op/tile.h describes. Each result may start as an operand, which `updated` then
 * names, or may overwrite any of those in its bits of `replaceable`. */
#define TILE_ATTRS(A) \
    A(TILE_NESTS,        "nests",        INTS, 0, "") \
    A(TILE_THREADS,      "threads",      INT,  1, "") \
    A(TILE_THREAD_BYTES, "thread_bytes", INT,  0, "") \
    A(TILE_SPARE,        "spare_bytes",  INT,  0, "") \
    A(TILE_UPDATED,      "updated",      INTS, 0, "") \
    A(TILE_REPLACEABLE,  "replaceable",  INTS, 0, "")

/* The nests take turns, a slice at a time, so that what they write side by side is still in the cache; threads share
 * the slices. Or the nests run `turns` times, in one slice, which makes a small loop one op. They stop
 * sooner if `flag` is the number of a result, and that is false before a turn. */
#define TILE_LOOP_ATTRS(A) TILE_ATTRS(A) \
    A(TILE_SLICES, "slices", INT, 1, "") \
    A(TILE_TURNS,  "turns",  INT, 1, "") \
    A(TILE_FLAG,   "flag",   INT, -1, "")
enum { TILE_LOOP_ATTRS(HLO_ATTR_INDEX) };

/* op/product.h describes the plan. */
#define TILE_PRODUCT_ATTRS(A) TILE_ATTRS(A) A(TILE_PLAN, "plan", INTS, 0, "")
enum { TILE_PLAN = TILE_REPLACEABLE + 1 };

#define TILE_ARGMAX_ATTRS(A) DIMENSION_ATTRS(A) A(TILE_ARGMAX_SMALLEST, "smallest", INT, 0, "")
enum { TILE_ARGMAX_SMALLEST = 1 };

#define TILE_JOIN_ATTRS(A) DIMENSION_ATTRS(A) A(TILE_JOIN_THREADS, "threads", INT, 1, "")
enum { TILE_JOIN_THREADS = 1 };

/* The first `key_count` operands are the keys: signed integers, the most significant first. Of each sorted line, the
 * first `kept` are given. Result 0 holds the places that they come from; a result for each other operand follows. */
#define TILE_SORT_ATTRS(A) DIMENSION_ATTRS(A) \
    A(TILE_SORT_KEYS, "key_count", INT, HLO_REQUIRED, "") \
    A(TILE_SORT_KEPT, "kept",      INT, HLO_REQUIRED, "")
enum { TILE_SORT_KEYS = 1, TILE_SORT_KEPT };

/* `step` is the code of the step that combines. */
#define TILE_RUNNING_ATTRS(A) DIMENSION_ATTRS(A) \
    A(TILE_RUNNING_STEP,    "step",       INT, HLO_REQUIRED, "") \
    A(TILE_RUNNING_REVERSE, "is_reverse", INT, 0,            "")
enum { TILE_RUNNING_STEP = 1, TILE_RUNNING_REVERSE };

/* Operand 1 holds the roots of unity for the dimension's size, which is the product of the radices. */
#define TILE_FFT_ATTRS(A) DIMENSION_ATTRS(A) A(TILE_FFT_RADICES, "radices", INTS, 0, "")
enum { TILE_FFT_RADICES = 1 };

/* The element for the indices i lies at offset + the sum of i[d] * strides[d], counted in the flattened tensor. With
 * one more operand, of the same dimensions, it lies further on by index_stride times that one's element i. That is
 * clamped to 0 .. last_index; but a tile_put that `drops` skips the element instead. */
#define TILE_VIEW_ATTRS(A) \
    A(VIEW_OFFSET,       "offset",       INT,  0, "") \
    A(VIEW_STRIDES,      "strides",      INTS, 0, "") \
    A(VIEW_LAST_INDEX,   "last_index",   INT,  0, "") \
    A(VIEW_INDEX_STRIDE, "index_stride", INT,  0, "") \
    A(VIEW_DROPS,        "drops",        INT,  0, "")
enum { TILE_VIEW_ATTRS(HLO_ATTR_INDEX) };
/* clang-format on */

#endif
