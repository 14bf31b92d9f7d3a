/* A module is a few steps, each of which applies a recipe to a value made earlier. */
#include <hlo/generate.h>

#include "base/float_mode.h"
#include "oracle/generate/generator.h"

enum {
    K_PRED = HLO_KIND_PRED,
    K_SIGNED = HLO_KIND_SIGNED,
    K_INTEGER = HLO_KIND_INTEGER,
    K_FLOAT = HLO_KIND_FLOAT,
    K_COMPLEX = HLO_KIND_COMPLEX,
    K_INEXACT = HLO_KIND_INEXACT,
    K_REAL = HLO_GEN_REAL,
    K_NUMBER = K_REAL | K_COMPLEX,
    K_ANY = HLO_KIND_ANY,
    K_NARROW = HLO_GEN_NARROW,
    K_ALL = K_ANY | K_NARROW
};

static const hlo_recipe recipes[] = {
#define HLO_RECIPE(op, weight, kinds, min_rank, add) {HLO_OP_##op, weight, kinds, min_rank, hlo_gen_##add},
#include "oracle/generate/recipes.def"
#undef HLO_RECIPE
};

/* By weight, among the rows up to that of `last`, or among all. */
static const hlo_recipe *draw_recipe(hlo_generator *g, hlo_opcode last)
{
    const hlo_recipe *recipe = recipes;
    int64_t total = 0;

    for (size_t i = 0; i < HLO_COUNT(recipes) && (i == 0 || recipes[i - 1].op != last); i++)
        total += recipes[i].weight;
    for (int64_t left = hlo_gen_between(g, 0, total - 1); left >= recipe->weight; recipe++)
        left -= recipe->weight;
    return recipe;
}

static const hlo_recipe *recipe_for(hlo_opcode op)
{
    const hlo_recipe *recipe = recipes;

    while (recipe->op != op)
        recipe++;
    return recipe;
}

static void apply(hlo_generator *g, const hlo_recipe *recipe, int kinds, int min_rank)
{
    hlo_item x = hlo_gen_take(g, kinds, min_rank);
    bool is_of_one_process = hlo_ops[recipe->op].role == HLO_ROLE_EFFECT;

    if (!hlo_builder_ok(g->builder, true))
        return;
    if (g->mesh.device_count > 1 && is_of_one_process)
        hlo_gen_shard_map(g, recipe->op, x);
    else
        recipe->add(g, recipe->op, x);
}

/* A compiler merges an op with the one before it if that is of its own kind, pads its window, or only moves data. */
static const hlo_recipe *draw_prelude(hlo_generator *g, const hlo_recipe *recipe)
{
    hlo_role role = hlo_ops[recipe->op].role;

    if (role == HLO_ROLE_MOVE || role == HLO_ROLE_UPDATE || recipe->op == HLO_OP_CONVERT)
        return hlo_gen_chance(g, 30) ? recipe : NULL;
    if (role != HLO_ROLE_COMPUTE || hlo_gen_chance(g, 55))
        return NULL;
    if ((recipe->op == HLO_OP_REDUCE_WINDOW || recipe->op == HLO_OP_CONVOLUTION) && hlo_gen_chance(g, 60))
        return recipe_for(HLO_OP_PAD);
    return recipe_for((hlo_opcode)HLO_GEN_ONE_OF(g, HLO_OP_TRANSPOSE, HLO_OP_TRANSPOSE, HLO_OP_BROADCAST,
                                                 HLO_OP_RESHAPE, HLO_OP_REVERSE, HLO_OP_SLICE, HLO_OP_CONCATENATE));
}

void hlo_gen_step(hlo_generator *g)
{
    const hlo_recipe *recipe;

    if (hlo_gen_chance(g, 45))
        recipe = g->favourites[hlo_gen_between(g, 0, HLO_COUNT(g->favourites) - 1)];
    else
        recipe = draw_recipe(g, hlo_gen_chance(g, 30) ? HLO_OP_CONVERT : HLO_OP_NONE);
    if (g->mesh.uses_shardy && !g->is_in_map && hlo_gen_chance(g, 8))
        recipe = recipe_for(HLO_OP_ALL_GATHER);

    const hlo_recipe *prelude = draw_prelude(g, recipe);
    if (prelude)
        apply(g, prelude, recipe->kinds, (int)hlo_max(recipe->min_rank, prelude->min_rank));
    g->is_chained = prelude != NULL;
    apply(g, recipe, recipe->kinds, recipe->min_rank);
}

static void choose_style(hlo_generator *g)
{
    size_t recipe_count = (size_t)hlo_gen_between(g, 1, HLO_COUNT(g->favourites));
    size_t dtype_count = (size_t)HLO_GEN_ONE_OF(g, 1, 1, 2, 3);

    g->budget = HLO_GEN_ONE_OF(g, 16, 48, 150, 150, 600, 600, 600, 2500, 6000);
    g->numbers = (hlo_gen_numbers)HLO_GEN_ONE_OF(g, HLO_GEN_ORDINARY, HLO_GEN_ORDINARY, HLO_GEN_WHOLE, HLO_GEN_EXTREME);
    for (size_t i = 0; i < HLO_COUNT(g->favourites); i++)
        g->favourites[i] = i < recipe_count ? draw_recipe(g, HLO_OP_NONE) : g->favourites[i - recipe_count];
    for (size_t i = 0; i < HLO_COUNT(g->dtypes); i++)
        g->dtypes[i] = i < dtype_count ? hlo_gen_any_dtype(g, K_ALL) : g->dtypes[i - dtype_count];
}

/* The results are what nothing has used, and now and then a value that something has. */
static hlo_function add_entry(hlo_generator *g)
{
    HLO_VECTOR(hlo_value) results = {0};

    hlo_begin_function(g->builder, "main");
    for (int steps = HLO_GEN_ONE_OF(g, 2, 3, 4, 5, 6, 8, 10, 12, 14, 18); steps > 0; steps--)
        hlo_gen_step(g);
    for (size_t i = 0; i < g->offers.count; i++)
        if (!g->offers.at[i].is_used || hlo_gen_chance(g, 20))
            hlo_builder_ok(g->builder, HLO_PUSH(&g->made->config, &results, g->offers.at[i].value));

    hlo_function entry = hlo_end_function(g->builder, results.at, results.count);
    hlo_release(&g->made->config, results.at);
    return entry;
}

static hlo_status generate_one(const hlo_config *config, const hlo_generate_options *options, uint64_t *state,
                               hlo_test_case **made, hlo_diag *diag)
{
    hlo_generator g = {.builder = hlo_builder_new(config), .made = hlo_test_case_new(config), .state = *state};
    hlo_function entry = 0;

    *made = g.made;
    if (!g.made) {
        hlo_builder_free(g.builder);
        return hlo_out_of_memory(diag);
    }
    if (g.builder) {
        choose_style(&g);
        hlo_gen_choose_mesh(&g, options->most_devices);
        entry = add_entry(&g);
        if (entry && g.mesh.device_count > 1)
            hlo_gen_add_shardings(&g, entry);
        if (entry && options->has_layouts)
            hlo_gen_add_layouts(&g, entry);
    }
    hlo_release(&g.made->config, g.offers.at);
    *state = g.state;
    return hlo_builder_finish(g.builder, entry, &g.made->module, diag);
}

typedef struct {
    bool ops[HLO_OP_LIMIT], dtypes[HLO_DTYPE_COUNT];
} exclusions;

static hlo_status read_exclusions(const char *list, exclusions *excluded, hlo_diag *diag)
{
    for (size_t length; list && *list; list += length + (list[length] != 0)) {
        length = strcspn(list, ",");

        hlo_opcode op = hlo_op_named(list, length);
        hlo_dtype dtype = hlo_dtype_named(list, length);
        if (op == HLO_OP_NONE && dtype == HLO_NO_DTYPE)
            return hlo_fail(diag, HLO_INVALID, "'%.*s' is neither an op, such as fft, nor an element type, such as c64",
                            (int)hlo_min((int64_t)length, 100), list);
        excluded->ops[op] = op != HLO_OP_NONE;
        excluded->dtypes[dtype] = dtype != HLO_NO_DTYPE;
    }
    return HLO_OK;
}

static bool holds_excluded(const hlo_module *module, const exclusions *excluded)
{
    const hlo_graph *graph = hlo_module_graph(module);

    for (size_t i = 1; i < module->store.instrs.count; i++)
        if (excluded->ops[graph->instrs[i].op])
            return true;
    for (hlo_value value = 1; value < module->store.values.count; value++) {
        hlo_dtype dtype = hlo_value_shape(graph, value).dtype;
        if (dtype != HLO_TUPLE && excluded->dtypes[dtype])
            return true;
    }
    return false;
}

hlo_status hlo_generate(const hlo_config *config, uint64_t seed, const hlo_generate_options *options,
                        hlo_test_case **generated, hlo_diag *diag)
{
    enum { MAX_ATTEMPTS = 10000 };
    hlo_generate_options resolved;
    exclusions excluded = {0};

    if (!generated)
        return hlo_fail(diag, HLO_INVALID, "there is nowhere to put the case");
    hlo_copy_options(&resolved, sizeof resolved, options);
    HLO_TRY(read_exclusions(resolved.without, &excluded, diag));
    if (resolved.most_devices < 0 || resolved.most_devices > HLO_MOST_GENERATED_DEVICES)
        return hlo_fail(diag, HLO_INVALID, "a module can be made for up to %d devices", HLO_MOST_GENERATED_DEVICES);
    /* A partitioner takes static shapes alone. */
    excluded.ops[HLO_OP_SET_DIMENSION_SIZE] |= resolved.most_devices > 1;

    /* Neighbouring seeds start far apart. */
    uint64_t state = hlo_gen_bits(&(hlo_generator){.state = seed});
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        hlo_test_case *made;
        hlo_status status;
        HLO_IN_IEEE_MODE(status = generate_one(config, &resolved, &state, &made, diag));
        if (status == HLO_OK && !holds_excluded(made->module, &excluded)) {
            *generated = made;
            return HLO_OK;
        }
        hlo_test_case_free(made);
        HLO_TRY(status);
    }
    return hlo_fail(diag, HLO_INVALID, "too many ops and types are left out to make a module");
}
