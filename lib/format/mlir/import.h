/* From records to the builder. */
#ifndef HLO_FORMAT_MLIR_IMPORT_H
#define HLO_FORMAT_MLIR_IMPORT_H

#include "format/mlir/record.h"

/* Builds the entry function, and what it reaches. `entry` is its name, or NULL. Gives 0 after an error. */
hlo_function hlo_mlir_import(mlir_file *file, const char *entry);

/* The whole of a reader, but for the part that makes the records. */
hlo_status hlo_mlir_read(const hlo_source *source, void (*make_records)(mlir_file *file, mlir_text bytes),
                         hlo_module **module, hlo_diag *diag);

typedef enum {
    MLIR_UNKNOWN,
    MLIR_BUILD,   /* as its row of the op table, or as other ops */
    MLIR_PASS_ON, /* its results are its first operands */
    MLIR_INLINE   /* its results are those of its region */
} mlir_treatment;

mlir_treatment hlo_mlir_treatment_of(mlir_kind *kind);
void hlo_mlir_refuse_op(mlir_file *file, const mlir_kind *kind);

/* A function or a mesh of the module. */
typedef struct {
    const mlir_op *op;
    mlir_text name;
    enum { MLIR_UNSEEN, MLIR_WAITING, MLIR_BUILT } state; /* a function waits for its callees */
    bool is_called;
    hlo_function built;
} mlir_symbol;

typedef struct {
    mlir_file *file;
    hlo_builder *builder;
    mlir_names symbols;
    mlir_names xla_shardings; /* by the spelling of a Shardy sharding */
    HLO_VECTOR(mlir_symbol *) callees;
    HLO_VECTOR(uint32_t) ids; /* a stack of the builder's handles */
} mlir_importer;

enum { MLIR_MAX_ATTRS = HLO_MAX_ATTRS + 8 };

/* An op whose regions, operands and result types have been imported, and the attributes gathered for it so far. */
typedef struct {
    mlir_importer *importer;
    mlir_file *file;
    hlo_builder *builder;
    const mlir_op *op;
    const hlo_value *operands;
    const hlo_type *types;
    const hlo_function *regions;
    size_t region_count;
    hlo_attr *attrs; /* room for MLIR_MAX_ATTRS */
    size_t attr_count;
} mlir_step;

/* import.c */
void hlo_mlir_set_place(mlir_file *file, const mlir_op *op);
hlo_type hlo_mlir_build_type(mlir_file *file, mlir_type *type);
/* Imports a func.func whose callees have been built. */
hlo_function hlo_mlir_import_function(mlir_importer *importer, const mlir_symbol *function);

/* symbols.c: pushes the functions that an op names on `callees`. */
void hlo_mlir_push_callees(mlir_importer *importer, const mlir_op *op);

/* import_attrs.c */
/* The integers of a list in any of its spellings, flattened. `attr` may be NULL. */
hlo_list hlo_mlir_ints_of(mlir_file *file, mlir_attr *attr, const char *name);
/* These borrow what they are given. Of two attributes with one name the later counts. */
void hlo_mlir_add_list(mlir_step *step, const char *name, hlo_list list);
void hlo_mlir_add_int(mlir_step *step, const char *name, int64_t value);
void hlo_mlir_add_text(mlir_step *step, const char *name, mlir_text text);
/* Adds those of the op's attributes that `opcode` has. */
void hlo_mlir_add_attrs(mlir_step *step, hlo_opcode opcode);
/* Builds an op with the attributes that were added, and starts afresh. `hlo_mlir_finish` declares the results and the
 * regions of the op in hand; `hlo_mlir_emit` declares one result, or none if `type` is 0. */
hlo_value hlo_mlir_finish(mlir_step *step, hlo_opcode opcode, const hlo_value *operands, size_t count);
hlo_value hlo_mlir_emit(mlir_step *step, hlo_opcode opcode, const hlo_value *operands, size_t count, hlo_type type);

/* unknown_attrs.c */
void hlo_mlir_check_attrs(mlir_file *file, const mlir_op *op);
/* Whether it is a struct of dimension numbers, whose fields are attributes of the op. They nest this deep. */
bool hlo_mlir_holds_dimensions(mlir_entry entry);
enum { MLIR_STRUCT_DEPTH = 2 };

/* rewrite_scalars.c: whether the op is of a dialect in which a value may be a bare number. Ours is then of rank 0. */
bool hlo_mlir_has_scalars(const mlir_kind *kind);

/* rewrite.c: builds the op, or what stands for it, and gives the first of its consecutive results. */
hlo_value hlo_mlir_build_op(mlir_step *step);

/* mesh.c */
void hlo_mlir_add_mesh_groups(mlir_step *step, const mlir_attr *groups);
void hlo_mlir_add_manual_attrs(mlir_step *step);
/* Of an unreduced tensor: "max" or "min", or "" for a sum. */
const char *hlo_mlir_reduction_of(const mlir_attr *sharding);

/* A Shardy sharding: `count` parts in all, and for each copy of the tensor the device of each part. A part is a tile,
 * or, of an unreduced tensor, one of the `terms` that add up to a tile.
 * It is zeroed for a mesh that is too large to list for every parameter. */
typedef struct {
    hlo_list tiles, devices;
    int64_t count, terms;
} mlir_tiling;

mlir_tiling hlo_mlir_tiling_of(mlir_importer *importer, const mlir_attr *sharding);

/* The device of a sharding that puts the whole tensor on one, or -1. */
int64_t hlo_mlir_sole_device(mlir_importer *importer, const mlir_attr *sharding);

/* placement.c */
/* In XLA's syntax. Of Shardy's, only one that names a sole device makes a difference to a call. */
mlir_text hlo_mlir_sharding_of_call(mlir_step *step);
/* A Shardy sharding in XLA's syntax, in room that the module owns; "" for a mesh that is too large. */
const char *hlo_mlir_xla_sharding(mlir_importer *importer, const mlir_attr *sharding);
/* For an entry that has been built. */
void hlo_mlir_import_placements(mlir_importer *importer, const mlir_op *entry);

/* annotations.c. Each takes what has been built; `first` is the op's first result. */
void hlo_mlir_annotate_op(mlir_importer *importer, const mlir_op *op, hlo_value first);
void hlo_mlir_annotate_parameters(mlir_importer *importer, const mlir_op *function);
void hlo_mlir_annotate_results(mlir_importer *importer, const mlir_op *entry);
/* If the op, which has passed its operand on, constrains a sharding, makes its result a copy that says so. */
void hlo_mlir_keep_constraint(mlir_importer *importer, const mlir_op *op);
/* Those among `ops` and the ops after it. */
void hlo_mlir_keep_meshes(mlir_file *file, const mlir_op *ops);

/* elements.c: all the elements of a dense attribute, or one to repeat, in room that the module owns. */
hlo_blob hlo_mlir_elements(mlir_file *file, mlir_attr *attr);

/* spell.c: an attribute as MLIR text, with the keys of dictionaries in order; and a dictionary as HLO text has it. */
mlir_text hlo_mlir_spell(mlir_file *file, const mlir_attr *attr);
mlir_text hlo_mlir_spell_frontend_attributes(mlir_file *file, const mlir_attr *dictionary);
/* Shardy's: a sharding, the attributes of a manual_computation, and a line for each mesh from `ops` on. */
mlir_text hlo_mlir_spell_sharding(mlir_file *file, const mlir_attr *sharding);
mlir_text hlo_mlir_spell_manual_attrs(mlir_file *file, const mlir_attr *attrs);
mlir_text hlo_mlir_spell_meshes(mlir_file *file, const mlir_op *ops);

#endif
