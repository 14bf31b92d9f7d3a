/* Finds the module, its functions and the entry, and imports each function after those that it calls. */
#include "format/mlir/import.h"

static bool is_op(const mlir_op *op, const char *name)
{
    return strcmp(op->kind->name, name) == 0;
}

/* The module that holds the functions, or NULL if they stand bare in the file. */
static const mlir_op *innermost_module(mlir_file *file)
{
    const mlir_op *module = NULL;

    for (;;) {
        const mlir_op *inner = NULL;

        for (const mlir_op *op = module ? module->regions->ops : file->top.ops; op; op = op->next)
            if (is_op(op, "func.func"))
                return module;
        for (const mlir_op *op = module ? module->regions->ops : file->top.ops; op; op = op->next) {
            if (!is_op(op, "builtin.module") || !op->regions || !op->regions->ops)
                continue;
            hlo_mlir_set_place(file, op);
            if (inner)
                MLIR_FAIL(file, "the file holds more than one module; keep the one to run");
            inner = op;
        }
        if (!inner)
            return module;
        module = inner;
    }
}

static void define_symbols(mlir_importer *importer, const mlir_op *ops)
{
    mlir_file *file = importer->file;

    for (const mlir_op *op = ops; op && mlir_ok(file); op = op->next) {
        if (!is_op(op, "func.func") && !is_op(op, "sdy.mesh"))
            continue;
        mlir_symbol *symbol = hlo_mlir_allocate(file, 1, sizeof *symbol);
        if (!symbol)
            return;
        *symbol = (mlir_symbol){.op = op, .name = hlo_mlir_get_text(op->attrs, "sym_name")};
        hlo_mlir_set_place(file, op);
        if (hlo_mlir_lookup(&importer->symbols, symbol->name))
            MLIR_FAIL(file, "redefinition of @%.*s", MLIR_SHOW(symbol->name));
        hlo_mlir_define(file, &importer->symbols, symbol->name, symbol);
    }
}

static mlir_symbol *function_named(const mlir_importer *importer, mlir_text name)
{
    mlir_symbol *symbol = hlo_mlir_lookup(&importer->symbols, name);

    return symbol && is_op(symbol->op, "func.func") ? symbol : NULL;
}

/* `attr` is a symbol within `depth` levels of lists. VHLO has strings for symbols. */
static void push_named(mlir_importer *importer, const mlir_attr *attr, int depth, const char *name)
{
    mlir_file *file = importer->file;

    if (!attr || (depth > 0 ? attr->kind != MLIR_LIST : attr->kind != MLIR_SYMBOL && attr->kind != MLIR_STRING)) {
        MLIR_FAIL(file, "the attribute %s must name %s", name, depth > 0 ? "functions, in a list" : "a function");
    } else if (depth > 0) {
        for (size_t i = 0; i < attr->count && mlir_ok(file); i++)
            push_named(importer, attr->entries[i].value, depth - 1, name);
    } else if (!function_named(importer, attr->text)) {
        MLIR_FAIL(file, "the function @%.*s is not defined", MLIR_SHOW(attr->text));
    } else {
        MLIR_PUSH(file, &importer->callees, function_named(importer, attr->text));
    }
}

void hlo_mlir_push_callees(mlir_importer *importer, const mlir_op *op)
{
    static const struct {
        hlo_opcode opcode;
        const char *name;
        int depth;
        bool is_optional;
    } references[] = {
        {HLO_OP_CALL, "callee", 0, false},
        {HLO_OP_COMPOSITE, "decomposition", 0, false},
        {HLO_OP_CUSTOM_CALL, "called_computations", 1, true},
        {HLO_OP_RUN_PARALLEL, "programs", 2, false},
        {HLO_OP_RUN_PARALLEL, "infeed", 1, true},
    };

    for (size_t i = 0; i < HLO_COUNT(references); i++) {
        if (references[i].opcode != op->kind->opcode)
            continue;
        const mlir_attr *attr = hlo_mlir_get(op->attrs, references[i].name);
        hlo_mlir_set_place(importer->file, op);
        if (attr || !references[i].is_optional)
            push_named(importer, attr, references[i].depth, references[i].name);
    }
}

/* Pushes the functions that the ops within `outer` name. One that is waiting has led here. */
static void push_callees_within(mlir_importer *importer, const mlir_op *outer)
{
    for (const mlir_region *region = outer->regions; region; region = region->next) {
        for (const mlir_op *op = region->ops; op && mlir_ok(importer->file); op = op->next) {
            size_t next = importer->callees.count;

            for (hlo_mlir_push_callees(importer, op); next < importer->callees.count; next++)
                if (importer->callees.at[next]->state == MLIR_WAITING)
                    MLIR_FAIL(importer->file, "the call of @%.*s is recursive, which StableHLO does not allow",
                              MLIR_SHOW(importer->callees.at[next]->name));
            push_callees_within(importer, op);
        }
    }
}

/* A depth-first search on a stack of its own, since a chain of calls may be as long as the file. */
static void import_with_callees(mlir_importer *importer, mlir_symbol *entry)
{
    MLIR_PUSH(importer->file, &importer->callees, entry);
    while (importer->callees.count && mlir_ok(importer->file)) {
        mlir_symbol *function = importer->callees.at[importer->callees.count - 1];

        if (function->state == MLIR_UNSEEN) {
            function->state = MLIR_WAITING;
            push_callees_within(importer, function->op);
            continue;
        }
        importer->callees.count--;
        if (function->state == MLIR_WAITING)
            function->built = hlo_mlir_import_function(importer, function);
        function->state = MLIR_BUILT;
    }
}

/* How likely a function is to be the entry: a public one beats a private one, and then an uncalled one wins. */
static int standing(const mlir_symbol *symbol)
{
    if (!is_op(symbol->op, "func.func") || !symbol->op->regions || !symbol->op->regions->ops)
        return 0;
    return 1 + 2 * !mlir_is(hlo_mlir_get_text(symbol->op->attrs, "sym_visibility"), "private") + !symbol->is_called;
}

/* Lists the functions whose standing is at least `least`, and gives the one of them if there are no others. */
static mlir_symbol *list_candidates(const mlir_importer *importer, int least, hlo_text *names)
{
    mlir_symbol *last = NULL;
    size_t count = 0;

    for (size_t i = 0; i < importer->symbols.records.count; i++) {
        mlir_symbol *symbol = importer->symbols.records.at[i];
        if (standing(symbol) >= least) {
            hlo_append(names->text, sizeof names->text, "%s@%.*s", count++ ? ", " : "", MLIR_SHOW(symbol->name));
            last = symbol;
        }
    }
    return count == 1 ? last : NULL;
}

static mlir_symbol *likeliest_entry(mlir_importer *importer)
{
    void **symbols = importer->symbols.records.at;
    size_t count = importer->symbols.records.count;
    hlo_text names = {""};
    int best = 1;

    for (size_t i = 0; i < count; i++)
        push_callees_within(importer, ((mlir_symbol *)symbols[i])->op);
    while (importer->callees.count)
        importer->callees.at[--importer->callees.count]->is_called = true;
    for (size_t i = 0; i < count; i++)
        best = (int)hlo_max(best, standing(symbols[i]));

    mlir_symbol *entry = list_candidates(importer, best, &names);
    importer->builder->place = (hlo_place){0};
    if (!names.text[0])
        MLIR_FAIL(importer->file, "the module has no function");
    else if (!entry)
        MLIR_FAIL(importer->file, "there is no function @main, so name the entry: one of %s", names.text);
    return entry;
}

static mlir_symbol *find_entry(mlir_importer *importer, const char *name)
{
    mlir_symbol *entry = function_named(importer, mlir_text_of(name ? name + (*name == '@') : "main"));
    hlo_text names = {""};

    if (entry || !name)
        return entry ? entry : likeliest_entry(importer);
    list_candidates(importer, 1, &names);
    importer->builder->place = (hlo_place){0};
    MLIR_FAIL(importer->file, "there is no function %s to be the entry; the module has %s", name,
              names.text[0] ? names.text : "none");
    return NULL;
}

/* Each type's index among the flattened ones, or -1 for a token. NULL if there is a tuple, which JAX never donates. */
static int64_t *flat_indices(mlir_file *file, mlir_types types)
{
    int64_t *indices = hlo_mlir_allocate(file, types.count, sizeof *indices), next = 0;

    for (size_t i = 0; indices && i < types.count; i++) {
        if (types.at[i]->kind != MLIR_TENSOR)
            return NULL;
        indices[i] = types.at[i]->dtype == HLO_TOKEN ? -1 : next++;
    }
    return indices;
}

static void import_aliases(mlir_file *file, const mlir_op *entry)
{
    const mlir_type *type = hlo_mlir_get(entry->attrs, "function_type")->type;
    const mlir_attr *arguments = hlo_mlir_get(entry->attrs, "arg_attrs");
    const int64_t *parameters = flat_indices(file, type->members), *results = flat_indices(file, type->results);

    hlo_mlir_set_place(file, entry);
    for (size_t i = 0; parameters && results && i < hlo_mlir_item_count(arguments) && i < type->members.count; i++) {
        int64_t result = hlo_mlir_get_int(arguments->entries[i].value, "tf.aliasing_output", -1);

        if (result >= (int64_t)type->results.count)
            MLIR_FAIL(file, "parameter %zu aliases result %" PRId64 ", which does not exist", i, result);
        else if (result >= 0 && parameters[i] >= 0 && results[result] >= 0)
            MLIR_PUSH(file, &file->aliases, (hlo_alias){(uint32_t)parameters[i], (uint32_t)results[result]});
    }
}

/* JAX says which part of the function's result each is, as in result['loss']. */
static void name_results(mlir_file *file, const mlir_op *entry)
{
    mlir_types types = hlo_mlir_get(entry->attrs, "function_type")->type->results;
    const mlir_attr *attrs = hlo_mlir_get(entry->attrs, "res_attrs");

    for (size_t i = 0; i < hlo_mlir_item_count(attrs) && i < types.count && types.at[i]->kind == MLIR_TENSOR; i++) {
        mlir_text name = hlo_mlir_get_text(attrs->entries[i].value, "jax.result_info");
        if (types.at[i]->dtype != HLO_TOKEN)
            MLIR_PUSH(file, &file->result_names, hlo_store_string(&file->builder->module->store, name.at, name.length));
    }
}

static void import_module_attrs(mlir_file *file, const mlir_op *module)
{
    mlir_text name = hlo_mlir_get_text(module->attrs, "sym_name");
    const mlir_attr *frontend = hlo_mlir_get(module->attrs, "mhlo.frontend_attributes");

    hlo_mlir_set_place(file, module);
    if (frontend && frontend->kind == MLIR_DICT && frontend->count) {
        mlir_text text = hlo_mlir_spell_frontend_attributes(file, frontend);
        hlo_builder_set_frontend_attributes(file->builder, text.at, text.length);
    }
    hlo_builder_set_name(file->builder, name.at, name.length);
    hlo_builder_set_grid(file->builder, hlo_mlir_get_int(module->attrs, "mhlo.num_replicas", 1),
                         hlo_mlir_get_int(module->attrs, "mhlo.num_partitions", 1));
}

hlo_function hlo_mlir_import(mlir_file *file, const char *entry_name)
{
    if (!mlir_ok(file))
        return 0;
    mlir_importer importer = {.file = file, .builder = file->builder};
    const mlir_op *module = innermost_module(file);

    if (module)
        import_module_attrs(file, module);
    define_symbols(&importer, module ? module->regions->ops : file->top.ops);
    hlo_mlir_keep_meshes(file, module ? module->regions->ops : file->top.ops);
    mlir_symbol *entry = mlir_ok(file) ? find_entry(&importer, entry_name) : NULL;
    if (entry && hlo_builder_ok(file->builder, HLO_RESERVE(file->config, &importer.ids, 1)))
        import_with_callees(&importer, entry);
    if (entry && mlir_ok(file)) {
        import_aliases(file, entry->op);
        name_results(file, entry->op);
        hlo_mlir_import_placements(&importer, entry->op);
        hlo_mlir_annotate_results(&importer, entry->op);
    }
    hlo_mlir_forget(file, &importer.symbols);
    hlo_mlir_forget(file, &importer.xla_shardings);
    hlo_release(file->config, importer.callees.at);
    hlo_release(file->config, importer.ids.at);
    return entry ? entry->built : 0;
}

hlo_status hlo_mlir_read(const hlo_source *source, void (*make_records)(mlir_file *file, mlir_text bytes),
                         hlo_module **module, hlo_diag *diag)
{
    mlir_file file;
    hlo_function entry = 0;

    if (hlo_mlir_open(&file, source->config)) {
        make_records(&file, (mlir_text){source->bytes, source->size});
        entry = hlo_mlir_import(&file, source->entry);
    }
    return hlo_mlir_close(&file, entry, module, diag);
}
