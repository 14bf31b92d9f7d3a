/* What writing a program as C source and writing its header share. */
#ifndef HLO_PACK_C_WRITER_H
#define HLO_PACK_C_WRITER_H

#include "run/image.h"

typedef struct {
    const hlo_program *program;
    hlo_c_options options; /* with the defaults filled in */
    hlo_text capitals;     /* the prefix, for macros */
    hlo_write_fn write;
    void *user;
    hlo_status status; /* the writer's first failure sticks */
} hlo_c_writer;

hlo_status hlo_c_begin(hlo_c_writer *out, const hlo_program *program, const hlo_c_options *options, hlo_write_fn write,
                       void *user, hlo_diag *diag);
hlo_status hlo_c_end(const hlo_c_writer *out, hlo_diag *diag);

/* In `format`, $ stands for the prefix, and @ for the same in capitals. */
void hlo_c_print(hlo_c_writer *out, const char *format, ...) HLO_PRINTF(2);

/* How many of the image's kernels are those of ops, with the unused first one. */
size_t hlo_c_kernel_count(const hlo_program *program);

/* A checksum of what the header says, by which the source refuses another model's. */
uint32_t hlo_c_fingerprint(const hlo_c_writer *out);

/* Includes the header, and makes that check. */
void hlo_c_print_include(hlo_c_writer *out);

/* The structs that a run takes. */
typedef enum { HLO_C_INPUTS, HLO_C_STATE, HLO_C_OUTPUTS, HLO_C_GROUPS } hlo_c_group;
extern const char *const hlo_c_group_names[HLO_C_GROUPS];

/* A parameter or a result as a member of one of them. Slots number the parameters, and then the results. */
typedef struct {
    hlo_c_group group;
    bool is_repeat; /* a result that is state: the same member as its parameter */
    hlo_tensor tensor;
    hlo_text name;
} hlo_c_member;

size_t hlo_c_slot_count(const hlo_program *program);
hlo_c_member hlo_c_member_at(const hlo_program *program, size_t slot);
bool hlo_c_has_group(const hlo_program *program, hlo_c_group group);

/* Of the function that runs the program, without a semicolon. */
void hlo_c_print_signature(hlo_c_writer *out);

#endif
