/* Turns the INPUT words of a command line into a module's arguments. */
#ifndef HLO_TOOLS_INPUTS_H
#define HLO_TOOLS_INPUTS_H

#include "support/command.h"
#include "support/names.h"

#define INPUT_HELP                                                                                       \
    "An INPUT is a .npy, .npz or .safetensors file, or a literal such as 3 or [[1,2],[3,4]]. An array\n" \
    "with a name, such as enc/w, goes to the parameter of that name; the others go in order.\n"

extern const option input_options[];

/* Whether --random was given. */
bool makes_up_inputs(void);

/* Empty when zeroed. */
typedef struct {
    bool allows_missing; /* such an argument gets its parameter's shape, and no data */
    /* For --random: the module whose uses the values must suit, and options to try them out with. Each may be NULL. */
    const hlo_module *module;
    const hlo_run_options *try_out;
    bool has_default_seed; /* inputs are made up even without --random */
    bool is_made_up;       /* some have been */
    name_index names;      /* of the parameters */
    hlo_tensor *args;
    const char **origins; /* the word that gave each, or NULL */
    size_t count;
    hlo_arrays **files;
    size_t file_count;
    memory memory;
} inputs;

/* Gives each of the `parameters` an argument of its type and shape. `module_name` is for messages. */
int inputs_read(inputs *in, const hlo_config *config, const char *module_name, const hlo_port *parameters, size_t count,
                char **words, size_t word_count);
void inputs_free(inputs *in);

/* Reads a .npy, a .npz or a .safetensors file. */
int read_arrays(const hlo_config *config, const char *path, hlo_arrays **arrays);

/* All arrays of a file, in the order of the module's results (binding.h). Raw bytes take the type of their result.
 * Both `*arrays` and `m` own a part of them. */
int read_outputs(const hlo_config *config, const char *path, const hlo_module *module, memory *m, hlo_arrays **arrays,
                 hlo_tensor **results);

/* Whether the word is meant as a literal. */
bool is_literal(const char *word);
/* Reads the elements as tensor->dtype, and takes the shape from the brackets. */
int read_literal(memory *m, const char *word, hlo_tensor *tensor);

#endif
