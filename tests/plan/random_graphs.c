/* The buffer planner, on random graphs. Each is built twice: for libhlo, and as a tree of nodes that a direct
 * interpreter evaluates with a fresh value for every node. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <hlo/hlo.h>

#include "support/suite.h"

/* Every value is a u32[LENGTH]; loops, branches and callees take and give WIDTH of them. */
enum { LENGTH = 8, HALF = LENGTH / 2, WIDTH = 3, MAX_VALUES = 40000, GUARD = 64, POISON = 0xA5, LONG_CALLEE = 12 };
enum { ADD, SUBTRACT, MULTIPLY, CONSTANT, RESHAPE, REVERSE, SPLICE, UPDATE, LOOP, BRANCH, CALL, KIND_COUNT };

typedef struct {
    uint32_t at[LENGTH];
} vector;

/* Values are numbered throughout the graph. A node's results, and a block's parameters, are consecutive. */
typedef struct node {
    int kind, operands[WIDTH], result;
    uint32_t number;
    struct block *blocks[2];
} node;

typedef struct block {
    int parameters, results[WIDTH], count;
    hlo_function function;
    struct block *earlier; /* for freeing */
    node nodes[];
} block;

typedef struct {
    uint32_t seed;
    hlo_builder *b;
    hlo_type type, scalar;
    hlo_value built[MAX_VALUES];
    vector values[MAX_VALUES];
    int value_count, visible[MAX_VALUES], visible_count;
    block *newest, *callee;
} graph;

static uint32_t draw(graph *g, uint32_t limit)
{
    g->seed = g->seed * 1664525u + 1013904223u;
    return (g->seed >> 8) % limit;
}

/* Mostly a recent value, so that chains form and memory can be reused. */
static int pick(graph *g)
{
    uint32_t count = (uint32_t)g->visible_count;

    return g->visible[g->visible_count - 1 - (int)draw(g, count > 5 && draw(g, 4) ? 5 : count)];
}

static int add_value(graph *g, hlo_value built)
{
    ck_assert(g->value_count < MAX_VALUES);
    g->built[g->value_count] = built;
    return g->visible[g->visible_count++] = g->value_count++;
}

static vector counting_from(uint32_t first)
{
    vector v;

    for (uint32_t i = 0; i < LENGTH; i++)
        v.at[i] = first + i * i;
    return v;
}

static hlo_value scalar(graph *g, uint32_t number)
{
    return hlo_constant(g->b, g->scalar, &number, sizeof number);
}

static hlo_value slice(graph *g, hlo_value x, int64_t start, int64_t length)
{
    return hlo_op(
        g->b, "slice", &x, 1,
        HLO_ATTRS(HLO_INTS("start_indices", start), HLO_INTS("limit_indices", start + length), HLO_INTS("strides", 1)));
}

static hlo_value reshape(graph *g, hlo_value x, hlo_type type)
{
    return hlo_op(g->b, "reshape", &x, 1, &HLO_RESULTS(type), 1);
}

static hlo_value less(graph *g, hlo_value a, hlo_value b)
{
    return hlo_op(g->b, "compare", HLO_VALUES(a, b), &HLO_TEXT("comparison_direction", "LT"), 1);
}

static block *make_block(graph *g, int kind, int count, int depth);

static hlo_value build_loop(graph *g, node *n, const hlo_value *in, int depth)
{
    hlo_begin_function(g->b, NULL);
    for (int i = 0; i < WIDTH; i++)
        hlo_parameter(g->b, g->type, NULL);

    hlo_value trips = hlo_parameter(g->b, g->scalar, NULL);
    hlo_value goes_on = less(g, trips, scalar(g, n->number % 4));
    hlo_function condition = hlo_end_function(g->b, &goes_on, 1);
    n->blocks[0] = make_block(g, LOOP, (int)draw(g, 6), depth - 1);
    return hlo_op(g->b, "while", HLO_VALUES(in[0], in[1], in[2], scalar(g, 0)),
                  &HLO_REGIONS(condition, n->blocks[0]->function), 1);
}

static hlo_value build_branch(graph *g, node *n, const hlo_value *in, int depth)
{
    hlo_value test =
        less(g, reshape(g, slice(g, in[0], 0, 1), g->scalar), reshape(g, slice(g, in[1], 1, 1), g->scalar));

    for (int i = 0; i < 2; i++)
        n->blocks[i] = make_block(g, BRANCH, (int)draw(g, 4), depth - 1);
    return hlo_op(g->b, "if", &test, 1, &HLO_REGIONS(n->blocks[0]->function, n->blocks[1]->function), 1);
}

static hlo_value build_node(graph *g, node *n, int depth)
{
    static const char *const arithmetic[] = {"add", "subtract", "multiply"};
    hlo_value in[] = {g->built[n->operands[0]], g->built[n->operands[1]], g->built[n->operands[2]]};

    switch (n->kind) {
    case CONSTANT: return hlo_constant(g->b, g->type, (vector[]){counting_from(n->number)}, sizeof(vector));
    case RESHAPE:
        return reshape(g, reshape(g, in[0], hlo_tensor_type(g->b, HLO_U32, 2, (int64_t[]){2, HALF})), g->type);
    case REVERSE: return hlo_op(g->b, "reverse", in, 1, &HLO_INTS("dimensions", 0), 1);
    case SPLICE:
        in[0] = slice(g, in[0], HALF, HALF);
        in[1] = slice(g, in[1], 0, HALF);
        in[1] = n->number % 2 ? hlo_op(g->b, "add", HLO_VALUES(in[0], in[1]), NULL, 0) : in[1];
        return hlo_op(g->b, "concatenate", in, 2, &HLO_INTS("dimension", 0), 1);
    case UPDATE:
        in[1] = slice(g, in[1], 1, HALF);
        return hlo_op(g->b, "dynamic_update_slice", HLO_VALUES(in[0], in[1], scalar(g, n->number % HALF)), NULL, 0);
    case LOOP: return build_loop(g, n, in, depth);
    case BRANCH: return build_branch(g, n, in, depth);
    case CALL: return hlo_op(g->b, "call", in, WIDTH, &HLO_REGIONS((n->blocks[0] = g->callee)->function), 1);
    default: return hlo_op(g->b, arithmetic[n->kind], in, 2, NULL, 0);
    }
}

static block *make_block(graph *g, int kind, int count, int depth)
{
    block *made = calloc(1, sizeof *made + (size_t)count * sizeof(node));
    int outer_count = g->visible_count;
    hlo_value results[WIDTH + 1];

    *made = (block){.parameters = g->value_count, .count = count, .earlier = g->newest};
    g->newest = made;
    hlo_begin_function(g->b, NULL);
    for (int i = 0; kind != BRANCH && i < WIDTH; i++)
        add_value(g, hlo_parameter(g->b, g->type, NULL));
    if (kind == LOOP) {
        hlo_value trips = hlo_parameter(g->b, g->scalar, NULL);
        results[WIDTH] = hlo_op(g->b, "add", HLO_VALUES(trips, scalar(g, 1)), NULL, 0);
    }
    for (node *n = made->nodes; n < made->nodes + count; n++) {
        int kinds = g->callee ? KIND_COUNT : CALL;
        n->kind = (int)draw(g, depth == 0 ? LOOP : kinds);
        n->number = draw(g, 1000);
        for (int i = 0; i < WIDTH; i++)
            n->operands[i] = pick(g);
        /* A long block is one chain, so that none of it is dead. */
        if (count > 100 && n > made->nodes) {
            n->kind = (int[]){ADD, REVERSE, SPLICE}[draw(g, 3)];
            n->operands[0] = n[-1].result;
        }

        hlo_value first = build_node(g, n, depth);
        n->result = g->value_count;
        for (hlo_value i = 0; i < (n->kind >= LOOP ? WIDTH : 1u); i++)
            add_value(g, first + i);
    }
    for (int i = 0; i < WIDTH; i++)
        results[i] = g->built[made->results[i] = count > 100 ? g->value_count - 1 - i : pick(g)];
    made->function = hlo_end_function(g->b, results, WIDTH + (kind == LOOP));
    g->visible_count = outer_count;
    return made;
}

static uint32_t element(const node *n, const vector *a, const vector *b, uint32_t i)
{
    switch (n->kind) {
    case ADD: return a->at[i] + b->at[i];
    case SUBTRACT: return a->at[i] - b->at[i];
    case MULTIPLY: return a->at[i] * b->at[i];
    case CONSTANT: return counting_from(n->number).at[i];
    case REVERSE: return a->at[LENGTH - 1 - i];
    case SPLICE: return i < HALF ? a->at[HALF + i] : b->at[i - HALF] + n->number % 2 * a->at[i];
    case UPDATE: return i - n->number % HALF < HALF ? b->at[1 + i - n->number % HALF] : a->at[i];
    default: return a->at[i];
    }
}

/* Takes `state` for the parameters, if the block has any, and leaves the results in it. */
static void interpret(graph *g, const block *blk, bool has_parameters, vector state[WIDTH])
{
    if (has_parameters)
        memcpy(&g->values[blk->parameters], state, WIDTH * sizeof *state);
    for (const node *n = blk->nodes; n < blk->nodes + blk->count; n++) {
        vector in[] = {g->values[n->operands[0]], g->values[n->operands[1]], g->values[n->operands[2]]};
        for (uint32_t i = 0; n->kind < LOOP && i < LENGTH; i++)
            g->values[n->result].at[i] = element(n, &in[0], &in[1], i);
        for (uint32_t trip = 0; n->kind >= LOOP && trip < (n->kind == LOOP ? n->number % 4 : 1); trip++)
            interpret(g, n->blocks[n->kind == BRANCH && in[0].at[0] >= in[1].at[1]], n->kind != BRANCH, in);
        if (n->kind >= LOOP)
            memcpy(&g->values[n->result], in, sizeof in);
    }
    for (int i = 0; i < WIDTH; i++)
        state[i] = g->values[blk->results[i]];
}

/* The arguments, the results and the arena lie in one poisoned block, with guards between them. */
static void check_run(const hlo_module *module, hlo_kernels kernels, const vector *args, const vector *expected,
                      int seed)
{
    static const int64_t dims[] = {LENGTH};
    const size_t step = GUARD + sizeof(vector), arena_at = 2 * WIDTH * step + GUARD;
    hlo_prepare_options options = {sizeof options, .kernels = kernels};
    hlo_tensor tensors[2 * WIDTH];
    hlo_program *program = NULL;
    hlo_diag diag = {0};

    ck_assert_msg(hlo_prepare(module, &options, &program, &diag) == HLO_OK, "seed %d: %s", seed, diag.message);

    size_t arena_size = (size_t)hlo_program_arena_size(program), size = arena_at + arena_size + GUARD;
    unsigned char *memory = memset(malloc(size), POISON, size), *wanted = memset(malloc(size), POISON, size);
    for (size_t i = 0; i < 2 * WIDTH; i++) {
        tensors[i] = (hlo_tensor){HLO_U32, 1, dims, memory + GUARD + i * step};
        memcpy(wanted + GUARD + i * step, i < WIDTH ? &args[i] : &expected[i - WIDTH], sizeof(vector));
        if (i < WIDTH)
            memcpy(tensors[i].data, &args[i], sizeof(vector));
    }
    ck_assert_int_eq(
        hlo_run(program, memory + arena_at, arena_size, tensors, WIDTH, tensors + WIDTH, WIDTH, NULL, NULL), HLO_OK);
    memset(memory + arena_at, POISON, arena_size);
    ck_assert_msg(memcmp(memory, wanted, size) == 0, "seed %d, kernels %d: a result or a guard is wrong", seed,
                  kernels);
    free(memory);
    free(wanted);
    hlo_program_free(program);
}

static void check_graph(int seed, int count)
{
    graph *g = calloc(1, sizeof *g);
    vector args[] = {counting_from(3), counting_from(1000), counting_from(77777)}, expected[WIDTH];
    hlo_module *module = NULL;
    hlo_diag diag = {0};

    g->seed = (uint32_t)seed * 2654435761u;
    g->b = hlo_builder_new(NULL);
    g->type = hlo_tensor_type(g->b, HLO_U32, 1, (int64_t[]){LENGTH});
    g->scalar = hlo_tensor_type(g->b, HLO_U32, 0, NULL);
    for (int i = 0; i < 2; i++)
        g->callee = make_block(g, CALL, 1 + (int)draw(g, LONG_CALLEE), 1 + i);

    const block *entry = make_block(g, CALL, count, 3);
    ck_assert_msg(hlo_builder_finish(g->b, entry->function, &module, &diag) == HLO_OK, "%s", diag.message);
    memcpy(expected, args, sizeof args);
    interpret(g, entry, true, expected);
    check_run(module, HLO_KERNELS_REFERENCE, args, expected, seed);
#ifdef HLO_WITH_TILE
    check_run(module, HLO_KERNELS_TILE, args, expected, seed);
#endif
    hlo_module_free(module);
    for (block *next; g->newest; g->newest = next) {
        next = g->newest->earlier;
        free(g->newest);
    }
    free(g);
}

START_TEST(small_graphs)
{
    for (int seed = 250 * _i; seed < 250 * (_i + 1); seed++)
        check_graph(seed, 1 + seed % 12);
}
END_TEST

/* Past 4096 buffers, offsets come from another algorithm. */
START_TEST(many_buffers)
{
    check_graph(_i, 15000);
}
END_TEST

TESTS(random_graphs)
{
    tcase_add_loop_test(tc, small_graphs, 0, 8);
    tcase_add_loop_test(tc, many_buffers, 0, 2);
}
