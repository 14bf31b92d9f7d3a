/* The custom calls of polymorphic modules. */
#include "support/evaluate.h"

#define X "tensor<?xf32>"
#define F "tensor<f32>"
#define N "tensor<1xi32>"
#define K "tensor<i32>"
#define INDICES "tensor<?xi32>"

/* %x = {0, 1, 2, 3}, of the size %n; %two and %k are 2. */
#define MODULE(type, lines)                                                                                         \
    "func.func @add(%a: " F ", %b: " F ") -> " F " { %c = stablehlo.add %a, %b : " F " return %c : " F " }\n"       \
    "func.func @greater(%a: " F ", %b: " F ", %i: " K ", %j: " K ") -> tensor<i1> {\n"                              \
    "%c = stablehlo.compare GT, %a, %b : (" F ", " F ") -> tensor<i1> return %c : tensor<i1> }\n"                   \
    "func.func @main() -> " type " { %two = stablehlo.constant dense<2> : " N " %n = stablehlo.add %two, %two : " N \
    " %one = stablehlo.constant dense<1> : " N " %zero = stablehlo.constant dense<0.0> : " F                        \
    " %k = stablehlo.constant dense<2> : " K " %x = stablehlo.dynamic_iota %n, dim = 0 : (" N ") -> " X "\n" lines  \
    " return %r : " type " }"

static const example polymorphic[] = {
    {MODULE(X, "%r = chlo.broadcast_maximum %zero, %x : (" F ", " X ") -> " X), "0 1 2 3"},
    {MODULE(X, "%y = stablehlo.dynamic_iota %one, dim = 0 : (" N ") -> " X "\n"
               "%r = chlo.broadcast_subtract %y, %x : (" X ", " X ") -> " X),
     "0 -1 -2 -3"},
    {MODULE("tensor<2x?xf32>", "%y = stablehlo.constant dense<[[10.0], [20.0]]> : tensor<2x1xf32>\n"
                               "%r = chlo.broadcast_add %x, %y : (" X ", tensor<2x1xf32>) -> tensor<2x?xf32>"),
     "10 11 12 13 20 21 22 23"},
    {MODULE(X, "%y = stablehlo.dynamic_iota %two, dim = 0 : (" N ") -> " X "\n"
               "%r = chlo.broadcast_add %y, %x : (" X ", " X ") -> " X),
     "!broadcast"},
    {MODULE(X, "%p = stablehlo.constant dense<[[1, 0]]> : tensor<1x2xi32>\n"
               "%r = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%x, %zero, %two, %one, %one, %one, %p) "
               "{called_computations = [@add]} : (" X ", " F ", " N ", " N ", " N ", " N ", tensor<1x2xi32>) -> " X),
     "0 1 3 5"},
    {MODULE(X, "%r = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%n) : (" N ") -> " X), "!too few operands"},
    {MODULE(X,
            "%r, %i = stablehlo.custom_call @stablehlo.dynamic_top_k(%x, %k) : (" X ", " K ") -> (" X ", " INDICES ")"),
     "3 2"},
    {MODULE(X, "%j = stablehlo.dynamic_iota %n, dim = 0 : (" N ") -> " INDICES "\n"
               "%r, %i = stablehlo.custom_call @stablehlo.dynamic_approx_top_k(%x, %j, %zero, %k, %k, %two, %two) "
               "{called_computations = [@greater], indices_of_shape_operands = dense<[5, 6]> : tensor<2xi64>, "
               "mhlo.backend_config = {aggregate_to_topk = true, reduction_dim = 0 : i64}} : (" X ", " INDICES ", " F
               ", " K ", " K ", " N ", " N ") -> (" X ", " INDICES ")"),
     "3 2"},
    /* ThreeFry's counter advances by one for each pair of 32-bit numbers. */
    {MODULE("tensor<2xui64>", "%s = stablehlo.constant dense<[5, 0]> : tensor<2xui64>\n"
                              "%r, %b = stablehlo.custom_call @stablehlo.dynamic_rng_bit_generator(%s, %n) "
                              "{rng_algorithm = #stablehlo<rng_algorithm THREE_FRY>} : (tensor<2xui64>, " N
                              ") -> (tensor<2xui64>, tensor<?xui32>)"),
     "5 2"},
    {MODULE(X, "%r = stablehlo.custom_call @Sharding(%x) : (" X ") -> " X), "0 1 2 3"},
    {MODULE(X,
            "%r = stablehlo.custom_call @Sharding(%x, %n) {indices_of_shape_operands = dense<1> : tensor<1xi64>} : (" X
            ", " N ") -> " X),
     "0 1 2 3"},
    {MODULE(X, "%r = stablehlo.custom_call @mine(%x, %n) {indices_of_shape_operands = dense<2> : tensor<1xi64>} : (" X
               ", " N ") -> " X),
     "!must name an operand for each result"},
    {MODULE(X,
            "%u = stablehlo.custom_call @mine() : () -> " N " %r = stablehlo.dynamic_iota %u, dim = 0 : (" N ") -> " X),
     "!not known before the run"},
};

EXAMPLE_TESTS(polymorphic)
