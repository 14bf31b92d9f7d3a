/* Builds the text of small modules. In a description, values count from 1 in the order that they are defined. */
#ifndef HLO_TESTS_MLIR_CASES_H
#define HLO_TESTS_MLIR_CASES_H

#include "format/mlir_support.h"
#include "support/suite.h"

/* The body starts on line 2. !S, !V and !M are a scalar, a vector and a matrix. */
#define TYPES "!S = tensor<f32> !V = tensor<3xf32> !M = tensor<2x3xf32> "
#define MAIN(parameters, body) TYPES "func.func @main(" parameters ") {\n" body "\nreturn\n}\n"
#define CONSTANT(value) MAIN("", "%c = stablehlo.constant " value)
#define CONFIG(entries) MAIN("", "stablehlo.custom_call @f() {mhlo.backend_config = {" entries "}} : () -> ()")
#define MESH "sdy.mesh @m = <[\"x\"=2, \"y\"=4]> "
#define GROUPS(mesh, axes)                                                          \
    MAIN("%v: !V", "%r = \"stablehlo.collective_broadcast\"(%v) {replica_groups = " \
                   "#stablehlo.replica_group_mesh_axes<mesh = " mesh ", axes = [" axes "]>} : (!V) -> !V")

#endif
