/* Writes out the short forms of replica groups. */
#ifndef HLO_FORMAT_HLO_GROUPS_H
#define HLO_FORMAT_HLO_GROUPS_H

#include "format/hlo/record.h"

/* Pushes 0, 1, ... laid out as `dims`, then transposed by `permutation` unless that is empty. */
void hlo_xla_push_iota(xla_reader *reader, hlo_list dims, hlo_list permutation);

/* Each of these takes the integers from `first` on off their stack, and sets the op's groups from them. */

/* They are each group's length, and then its members. */
void hlo_xla_set_listed_groups(xla_reader *reader, hlo_opcode op, size_t first);
/* They are the members of `count` groups of `size`. */
void hlo_xla_set_equal_groups(xla_reader *reader, hlo_opcode op, size_t first, int64_t count, int64_t size);
/* They are the devices of a mesh, or none for 0, 1, ... A group differs only along `parts`, each of which is an axis,
 * the size of what comes before the part in that axis, and the part's own size or 0 for all the rest. */
void hlo_xla_set_mesh_groups(xla_reader *reader, hlo_opcode op, size_t first, hlo_list mesh, hlo_list parts);

#endif
