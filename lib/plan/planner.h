/* The state that the files which turn a lowered module into a program share.
 *
 * The entry and each callee is a unit, with a frame of its own. Its loops, branches and regions all lie in that
 * frame. While a unit is planned, a program value's `home` is one of the unit's buffers; at the end, buffers get
 * offsets, and the values their real homes. */
#ifndef HLO_PLAN_PLANNER_H
#define HLO_PLAN_PLANNER_H

#include "plan/lifetimes.h"
#include "run/kernels.h"
#include "run/program.h"

typedef struct {
    int64_t size, alignment;
    int64_t offset;         /* in its parent, or else in its home */
    uint32_t parent;        /* the buffer that it has become part of, or 0 */
    uint32_t home;          /* as a value's in a program */
    uint32_t start, end;    /* the times of its first and its last use */
    hlo_peak_record origin; /* its first value, and the module's label of the instruction that needed it */
    uint32_t holders;       /* how many values that are still needed lie in it */
    bool is_writable;
    bool is_scratch;     /* of a kernel, so it holds none of the module's tensors */
    bool is_pinned;      /* a loop or a branch counts on its place, so it cannot become part of another */
    bool is_overwritten; /* by the moves that are being ordered */
} hlo_buffer;

typedef struct {
    HLO_VECTOR(hlo_buffer) buffers;
    HLO_VECTOR(hlo_value) values;
    uint32_t now; /* counts instructions */
} hlo_unit;

/* A constant's bytes, and where they go in the image's section. */
typedef struct {
    hlo_blob blob;
    int64_t offset;
} hlo_placed_blob;

typedef struct {
    const hlo_module *module;
    const hlo_prepare_options *options;
    hlo_status status; /* the first error sticks, and later calls do nothing */
    hlo_diag *diag;
    hlo_lifetimes lifetimes;
    hlo_bump temporaries;

    hlo_store store;
    hlo_unit *unit;
    HLO_VECTOR(uint32_t) bodies; /* of the functions that are being written, innermost last */
    size_t body_start;
    hlo_value *values;     /* the program's for each of the module's */
    hlo_function *callees; /* the same for callees */
    uint32_t *types, *labels;
    uint32_t label; /* of the module's instruction that is being planned */

    HLO_VECTOR(uint16_t) kernels;
    uint16_t kernel_indices[HLO_KERNEL_LIMIT];
    hlo_tile_needs needs;
    HLO_VECTOR(hlo_placed_blob) constants;
    hlo_map equal_constants[5]; /* small ones by their element width, which byte order goes by; then large ones */
    int64_t constants_size;
    hlo_function entry;
    hlo_state_pair *state;
    size_t state_count;
    /* Of the unit that was placed last, which in the end is the entry. */
    HLO_VECTOR(hlo_peak_record) peak;
    int64_t arena_bound;
} hlo_planner;

/* Records that memory ran out unless `allocated`, and gives whether there is still no error. */
bool hlo_planner_ok(hlo_planner *planner, bool allocated);
void *hlo_planner_room(hlo_planner *planner, size_t count, size_t item_size);

/* buffers.c. Values here are the program's. Each new one holds its buffer until it is let go. */

hlo_type hlo_planned_type(hlo_planner *planner, hlo_value module_value);
hlo_value hlo_value_in_frame(hlo_planner *planner, hlo_type type);
hlo_value hlo_value_in_slot(hlo_planner *planner, hlo_type type, size_t slot);
hlo_value hlo_value_in_constants(hlo_planner *planner, hlo_type type, hlo_blob blob);
/* A value in the same memory as `whole`, `offset` bytes into it. */
hlo_value hlo_value_within(hlo_planner *planner, hlo_type type, hlo_value whole, int64_t offset);

/* The pointer lasts until the next value is made. */
hlo_buffer *hlo_buffer_of(const hlo_planner *planner, hlo_value value);
void hlo_hold(hlo_planner *planner, hlo_value value);
void hlo_let_go(hlo_planner *planner, hlo_value value);
bool hlo_same_place(const hlo_planner *planner, hlo_value a, hlo_value b);
/* Whether the value is all of a buffer in the frame that ops may write. */
bool hlo_owns_buffer(const hlo_planner *planner, hlo_value value);
/* Has `value`, which owns its buffer, been made in the place of `target` all along. */
void hlo_merge_into(hlo_planner *planner, hlo_value value, hlo_value target);
/* Gives the unit's buffers their offsets after `header_size` bytes, and the frame's size. */
uint64_t hlo_place_unit(hlo_planner *planner, int64_t header_size);

/* append.c */

/* The program's label for one of the module's. */
uint32_t hlo_planned_label(hlo_planner *planner, uint32_t label);
/* Completes an instruction of the program, and appends it to the function that is being written. */
uint32_t hlo_append_instr(hlo_planner *planner, hlo_instr *instr, uint32_t start);
void hlo_append_copy(hlo_planner *planner, hlo_value from, hlo_value to);

/* schedule.c */

/* Plans a function's instructions into the one that is being written. Its parameters must be mapped, and each hold
 * its buffer. Afterwards its results hold theirs, until hlo_leave_body. */
void hlo_plan_body(hlo_planner *planner, hlo_function function);
void hlo_leave_body(hlo_planner *planner, hlo_function function);
/* The program's values for a span of the module's ids; NULL after an error. */
hlo_value *hlo_planned_values(hlo_planner *planner, hlo_span values);
/* Whether `op` may overwrite this operand, since nothing else needs its memory. */
bool hlo_can_overwrite(const hlo_planner *planner, const hlo_node *op, int operand);
/* Lets go of the operands that `op` is the last to use. A loop does so itself, before its body. */
void hlo_release_operands(hlo_planner *planner, const hlo_node *op);

/* views.c. Each gives false if the op needs its kernel. */

bool hlo_plan_slice_in_place(hlo_planner *planner, const hlo_node *op);
bool hlo_plan_concatenate_in_place(hlo_planner *planner, const hlo_node *op);

/* control.c */

/* The position of the next instruction in the function that is being written. */
uint32_t hlo_next_position(const hlo_planner *planner);
/* A jump's targets are set once they are known. A `selector` of 0 makes it unconditional. */
uint32_t hlo_append_jump(hlo_planner *planner, hlo_value selector);
void hlo_set_targets(hlo_planner *planner, uint32_t jump, const int64_t *targets, size_t count);
/* targets[i] = sources[i], all at once. A source that was made since the time `start` is made in its target's place
 * instead, where that is free. */
void hlo_plan_moves(hlo_planner *planner, hlo_value *sources, const hlo_value *targets, size_t count, uint32_t start);
void hlo_plan_while(hlo_planner *planner, const hlo_node *op);

/* branches.c */

void hlo_plan_branches(hlo_planner *planner, const hlo_node *op);

/* state.c */

/* Moves the entry's parameters that are state into the slots of their `results`. */
void hlo_plan_state(hlo_planner *planner, const hlo_value *results);

/* image.c */

hlo_status hlo_write_program(hlo_planner *planner, hlo_program **program);

#endif
