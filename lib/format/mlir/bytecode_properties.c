/* Gives the properties of an op in MLIR bytecode their names. */
#include "format/mlir/bytecode.h"
#include "format/mlir/import.h"

typedef struct mlir_layout {
    const char *op, *properties;
} mlir_layout;

static const mlir_layout layouts[] = {
#define LAYOUT(op, properties) {op, properties},
#include "format/mlir/properties.def"
#undef LAYOUT
};

/* Ends a layout whose further properties do not matter. */
static const char more[] = "...";

static mlir_text next_word(const char **words)
{
    mlir_text word = {*words, strcspn(*words, " ")};

    *words += word.length + (word.at[word.length] == ' ');
    return word;
}

/* Each property is one number. */
static bool fits(const mlir_layout *layout, mlir_cursor numbers)
{
    for (const char *words = layout->properties; *words; hlo_mlir_read_varint(&numbers)) {
        if (mlir_is(next_word(&words), more))
            return true;
        if (!mlir_left(&numbers))
            return false;
    }
    return !mlir_left(&numbers);
}

/* NULL for an op whose properties do not matter, or after an error. */
static const mlir_layout *find_layout(mlir_kind *kind, mlir_cursor numbers)
{
    static const mlir_layout of_function = {"", "result_accuracy"};
    const hlo_op_info *row = &hlo_ops[kind->opcode];
    bool matters = row->attr_count > 0 || (hlo_mlir_treatment_of(kind) == MLIR_BUILD && mlir_left(&numbers));

    /* The one property of exp, log and the like asks for an accuracy, which ours always have. */
    if (row->role == HLO_ROLE_ELEMENTWISE && row->operand_count == 1 && row->attr_count == 0 &&
        row->numeric != HLO_NUMERIC_EXACT && fits(&of_function, numbers))
        return NULL;
    for (size_t i = 0; i < HLO_COUNT(layouts); i++) {
        if (hlo_mlir_matches(layouts[i].op, hlo_mlir_without_version(kind->spelling))) {
            if (fits(&layouts[i], numbers))
                return &layouts[i];
            matters = true;
        }
    }
    if (matters)
        MLIR_REFUSE(numbers.file,
                    "the bytecode holds %.*s in a form that libhlo does not know; save the module as a "
                    "portable artifact of an earlier version, or as text",
                    MLIR_SHOW(kind->spelling));
    return NULL;
}

void hlo_mlir_read_properties(mlir_bytecode *code, mlir_cursor *cursor, mlir_op_name *name)
{
    static const mlir_layout ignored = {"", more};
    uint64_t index = hlo_mlir_read_varint(cursor);

    if (!mlir_in_table(cursor, index, code->properties.count))
        return;
    mlir_cursor numbers = code->properties.at[index];
    if (!name->is_registered) {
        hlo_mlir_put_all(code->file, hlo_mlir_read_attr(code, &numbers));
        return;
    }
    if (!name->layout && !(name->layout = find_layout(name->kind, numbers)))
        name->layout = &ignored;
    for (const char *words = name->layout->properties; *words && strcmp(words, more) != 0;) {
        mlir_entry entry = {next_word(&words), NULL};
        bool is_optional = entry.name.at[entry.name.length - 1] == '?';

        entry.name.length -= is_optional;
        entry.value = is_optional ? hlo_mlir_read_optional_attr(code, &numbers) : hlo_mlir_read_attr(code, &numbers);
        if (entry.value)
            MLIR_PUSH(code->file, &code->file->entries, entry);
    }
}
