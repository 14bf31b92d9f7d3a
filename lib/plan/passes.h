/* lib/plan turns a module into a *program*, in which every shape, kernel and memory offset is fixed. That is called
 * *preparing* it (prepare.c). A *pass* makes a copy of the module that is one step closer to that. The passes below
 * run in this order, and one that a module does not need is skipped. Last, the *planner* orders the instructions and
 * places their values (planner.h).
 *
 * - A pass copies through the builder, so its copy is valid, and the original does not change.
 * - What a pass adds has the label of the op that it stands for, so errors and profiles name the author's ops.
 * - Each pass leaves something true for all later ones, as its comment says. Before the planner, all shapes are
 *   static, and every op has a kernel or is one that the planner carries out itself. */
#ifndef HLO_PLAN_PASSES_H
#define HLO_PLAN_PASSES_H

#include <hlo/program.h>

#include "graph/copy.h"

typedef hlo_status hlo_pass_fn(const hlo_module *module, const hlo_prepare_options *options, hlo_module **copy,
                               hlo_diag *diag);

/* Inlines small and single-use callees, flattens tuples, and fixes dynamic shapes from the arguments'. After it, the
 * entry has no token among its parameters and results, and only a bounded dimension can be dynamic. */
hlo_pass_fn hlo_specialize;

/* hlo_specialize for a module that a backend will get, in whole or in part. It inlines as much as it can, and keeps the
 * annotations, the copies that constrain a sharding, and each manual_computation as one op. `args` may be NULL. */
hlo_status hlo_flatten(const hlo_module *module, const hlo_tensor *args, size_t arg_count, hlo_module **copy,
                       hlo_diag *diag);

/* Writes quantized tensors as the integers that they store, and ops on them with ordinary ones. */
hlo_pass_fn hlo_unquantize;

/* Turns each bounded dimension into a buffer at its bound, a size, and masks. After it, every shape is static. */
hlo_pass_fn hlo_pad_to_bounds;
/* It refuses any other op that has a bounded tensor. */
bool hlo_takes_bounded_tensors(hlo_opcode op);

/* Runs the entry as each process of a grid, where the options ask for that or the module's collectives need it. */
bool hlo_needs_processes(const hlo_module *module, const hlo_prepare_options *options);
hlo_pass_fn hlo_distribute;

/* Writes each op that has no kernel in terms of ops that have. */
hlo_pass_fn hlo_lower;

/* The tile path's three, which tile/tile.h describes. The first two take turns, until the second finds nothing
 * to expand, and leaves `*copy` NULL. */
hlo_pass_fn hlo_tile_simplify, hlo_tile_expand, hlo_tile_fuse;

/* Makes constants of the arguments that have data, and of what depends on those alone. */
hlo_pass_fn hlo_freeze;

/* Moves each update after the last reader of its operand, so that it needs no copy. If none moves, `*copy` is NULL. */
hlo_pass_fn hlo_delay_updates;

/* A caller's own pass, which comes after all of the above. */
typedef struct {
    hlo_status (*run)(void *user, const hlo_module *module, hlo_module **copy, hlo_diag *diag);
    void *user;
} hlo_last_pass;

/* hlo_prepare; `last` may be NULL. */
hlo_status hlo_prepare_with(const hlo_module *module, const hlo_prepare_options *options, const hlo_last_pass *last,
                            hlo_program **program, hlo_diag *diag);

/* Orders the instructions, gives every value its place, and writes the image. */
hlo_status hlo_schedule(const hlo_module *module, const hlo_prepare_options *options, hlo_program **program,
                        hlo_diag *diag);

#endif
