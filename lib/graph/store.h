/* The growing tables behind an hlo_graph, which the builder fills for a module and prepare for a program. */
#ifndef HLO_GRAPH_STORE_H
#define HLO_GRAPH_STORE_H

#include "base/map.h"
#include "op/graph.h"

/* A table that only grows at its end. Its older copies are kept until the store is released, so shapes, lists and
 * strings that were read from it stay valid while more is added. */
typedef struct {
    void *at;
    size_t count, capacity;
} hlo_table;

typedef struct {
    hlo_config config;
    hlo_graph graph; /* always shows the tables as they are now */
    hlo_table pool, ids, text;
    /* Pointers into these four last only until the next addition. */
    HLO_VECTOR(hlo_instr) instrs;
    HLO_VECTOR(hlo_value_record) values;
    HLO_VECTOR(hlo_function_record) functions;
    HLO_VECTOR(hlo_label) labels;
    hlo_map lists, strings;
    HLO_VECTOR(void *) retired;
    /* An addition that finds no memory sets this and gives 0, so a caller may check once after several. */
    bool failed;
} hlo_store;

/* `config` has been resolved. Even if this fails, release the store. */
bool hlo_store_init(hlo_store *store, const hlo_config *config);
void hlo_store_release(hlo_store *store);

/* Equal lists get equal indices, and the empty one 0. */
uint32_t hlo_store_list(hlo_store *store, const int64_t *items, size_t count);
/* The same for strings. */
uint32_t hlo_store_string(hlo_store *store, const char *text, size_t length);
/* A string that is not worth looking up, since it is hardly ever repeated. */
uint32_t hlo_store_name(hlo_store *store, const char *text, size_t length);
hlo_span hlo_store_ids(hlo_store *store, const uint32_t *ids, size_t count);

uint32_t hlo_store_instr(hlo_store *store, const hlo_instr *instr);
hlo_value hlo_store_value(hlo_store *store, hlo_value_record value);
hlo_function hlo_store_function(hlo_store *store, const hlo_function_record *function);
uint32_t hlo_store_label(hlo_store *store, hlo_label label);

/* The type of an array; `bounds` and `quantization` are lists in this store, or 0. Nothing is checked. */
hlo_type hlo_store_array_type(hlo_store *store, hlo_shape shape, uint32_t bounds, uint32_t quantization);

/* Bring the attributes of an instruction, and a label, over from another graph. */
uint32_t hlo_store_attrs_of(hlo_store *store, const hlo_node *op);
uint32_t hlo_store_label_of(hlo_store *store, const hlo_graph *from, uint32_t label);

#endif
