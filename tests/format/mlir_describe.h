/* Shows what a reader made, without the names and places that differ between the forms of one module. */
#ifndef HLO_TESTS_MLIR_DESCRIBE_H
#define HLO_TESTS_MLIR_DESCRIBE_H

#include <hlo/module.h>

/* A line for each instruction, such as "transpose(1) permutation=[1, 0] -> f32[3,2]", with values and regions by
 * number and the attributes that differ from their defaults; then one for each function. The caller frees it. */
char *describe_module(const hlo_module *module);

#endif
