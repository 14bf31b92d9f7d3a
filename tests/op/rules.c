/* What the shape rules refuse. What they accept is in tests/ref, with its results. */
#include "support/evaluate.h"

#define V "f32[2] {1, 2}"
#define M "f32[2,1] {{1}, {2}}"
#define I "s32[2] {0, 1}"

static const example elementwise[] = {
    {"f32[2] add(" V ", " I ")", "!differ in element type"},
    {"f32[2] add(" V ", f32[1] {1})", "!differ in shape"},
    {"f32[3] negate(" V ")", "!declared as f32[3], but the operands give f32[2]"},
    {"f32[2] negate(" V ", " V ")", "!operands, not 2"},
    {"f32[2] not(" V ")", "!pred, signed integer or unsigned integer"},
    {"s32[2] floor(" I ")", "!float element type"},
    {"pred[] subtract(pred[] 1, pred[] 1)", "!must be a tensor with"},
    {"c64[] complex(f16[] 1, f16[] 1)", "!must be f32 or f64"},
    {"pred[2] compare(" V ", " V "), direction=EQ, type=SIGNED", "!SIGNED does not suit f32"},
    {"f32[2] select(" I ", " V ", " V ")", "!pred element type"},
    {"f32[2] reduce-precision(" V "), exponent_bits=0, mantissa_bits=1", "!exponent_bits: 0 is out of range"},
    {"f32[] stochastic-convert(f32[] 1, u32[] 1)", "!must be an integer"},
    {"f64[] bitcast-convert(c64[] (1, 2))", "!cannot be read as"},
    {"f64[2] bitcast-convert(" M ")", "!a last dimension of 2"},
};
EXAMPLE_TESTS(elementwise)

#define GATHER(result, offset, collapsed, map, vector, sizes)                                  \
    result " gather(" V ", " I "), offset_dims={" offset "}, collapsed_slice_dims={" collapsed \
           "}, start_index_map={" map "}, index_vector_dim=" vector ", slice_sizes={" sizes "}"
#define SCATTER(updates, window, inserted)                                                                        \
    "f32[2] scatter(" V ", " I ", " updates "), update_window_dims={" window "}, inserted_window_dims={" inserted \
    "}, scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=add"

static const example movement[] = {
    {"f32[2] iota(), iota_dimension=1", "!out of range for rank 1"},
    {"f32[3] broadcast(" V "), dimensions={0}", "!cannot become dimension"},
    {"f32[3] reshape(" V ")", "!the number of elements differs"},
    {"f32[2,1] transpose(" M "), dimensions={0,0}", "!named twice"},
    {"f32[2] transpose(" M "), dimensions={0}", "!must have 2 items"},
    {"f32[3] slice(" V "), slice={[0:3]}", "!does not fit dimension 0 of size 2"},
    {"f32[1] slice(" V "), slice={[0:1:0]}", "!must be positive"},
    {"f32[3] dynamic-slice(" V ", s32[] 0), dynamic_slice_sizes={3}", "!slice size 3 does not fit"},
    {"f32[1,1] dynamic-slice(" M ", s32[] 0), dynamic_slice_sizes={1,1}", "!needs 2 start indices"},
    {"f32[1] dynamic-update-slice(f32[1] {1}, " V ", s32[] 0)", "!the update f32[2] does not fit"},
    {"f32[0] pad(" V ", f32[] 0), padding=-3_0", "!negative size"},
    {"f32[2] pad(" V ", " V "), padding=0_0", "!must be a scalar"},
    {"f32[3,1] concatenate(" M ", f32[1,2] {{1, 2}}), dimensions={0}", "!differ in shape outside"},
    {GATHER("f32[2,3]", "1", "", "0", "1", "3"), "!slice size 3 does not fit"},
    {GATHER("f32[2]", "", "0", "0", "1", "2"), "!collapsed or batched"},
    {GATHER("f32[2]", "", "0", "0", "2", "1"), "!index_vector_dim 2 is out of range"},
    {GATHER("f32[]", "", "0", "0", "0", "1"), "!an item for each"},
    {SCATTER("f32[1] {1}", "", "0"), "!does not match the indices"},
    {SCATTER(M, "", "0"), "!must have rank 1"},
    {SCATTER("f32[2,3] {{1, 2, 3}, {4, 5, 6}}", "1", ""), "!does not fit"},
};
EXAMPLE_TESTS(movement)

#define INNER "), lhs_contracting_dims={0}, rhs_contracting_dims={0}"

static const example folds[] = {
    {"f32[] dot(" V ", f32[1] {1}" INNER, "!contracting dimensions differ in size"},
    {"f32[] scaled-dot(" V ", " V ", " I ", f32[] 1" INNER, "!operand 2 is s32[2]"},
    {"f32[] scaled-dot(" V ", " V ", f32[3] {1, 1, 1}, f32[] 1" INNER, "!into equal blocks"},
    {"f32[2,1] convolution(" M ", f32[1,2] {{1, 2}}), dim_labels=bf_oi->bf", "!the kernel takes 2 features"},
    {"f32[2,2] convolution(" M ", " M "), dim_labels=bf_oi->bf, feature_group_count=2", "!does not divide"},
    {"f32[] reduce(" V ", f32[] 0), dimensions={1}, to_apply=add", "!out of range"},
    {"f32[] reduce(" I ", s32[] 0), dimensions={0}, to_apply=add", "!the region combines f32"},
    {"f32[] reduce(" V ", f32[] 0), dimensions={0}, to_apply=less", "!must be one type"},
    {"f32[] reduce(" V "), dimensions={0}, to_apply=add", "!as many init values"},
    {"f32[2] reduce-window(" V ", f32[] 0), window={size=1 stride=0}, to_apply=add", "!out of range"},
    {"f32[2] select-and-scatter(" V ", " V ", f32[] 0), window={size=2}, select=less, scatter=add",
     "!the windows make"},
    {"f32[2] sort(" V "), dimensions={0}, to_apply=add", "!must give a pred"},
    {"f32[2] sort(" V "), dimensions={1}, to_apply=less", "!out of range"},
    {"f32[2] map(" V "), dimensions={0}, to_apply=add", "!must have 1 parameter"},
    {"f32[2] map(" I ", " I "), dimensions={0}, to_apply=add", "!parameter 0 of the region is f32"},
    {"(f32[3], s32[3]) topk(" V "), k=3, largest=true", "!does not have k = 3"},
};
EXAMPLE_TESTS(folds)

#define CASE(index)                                                                                                    \
    "HloModule m a { ROOT x = f32[] parameter(0) } b { x = f32[] parameter(0) ROOT y = f32[] negate(x) } ENTRY e { i " \
    "= " index " x = f32[] constant(2) ROOT r = f32[] conditional(i, x, x), branch_computations={a, b} }"

static const example control[] = {
    {"f32[] call(f32[] 1, f32[] 2), to_apply=add", "3"},
    {"f32[] fusion(f32[] 1, f32[] 2), kind=kLoop, calls=add", "3"},
    {"f32[] opt-barrier(f32[] 1)", "1"},
    {"func.func private @twice(%x: tensor<f32>) -> tensor<f32> { %y = stablehlo.add %x, %x : tensor<f32> "
     "return %y : tensor<f32> } func.func @main() -> tensor<f32> { %x = stablehlo.constant dense<2.0> : tensor<f32> "
     "%r = stablehlo.composite \"my.twice\" %x {decomposition = @twice} : (tensor<f32>) -> tensor<f32> "
     "return %r : tensor<f32> }",
     "4"},
    {"f32[] call(f32[] 1), to_apply=add", "!there are 1 operands for 2"},
    {"f32[] call(f32[] 1, s32[] 2), to_apply=add", "!operand 1 is s32[]"},
    {CASE("s32[] constant(0)"), "2"},
    {CASE("s32[] constant(-7)"), "-2"},
    {CASE("pred[] constant(true)"), "2"},
    {CASE("f32[] constant(0)"), "!element type"},
    {"f32[] while(f32[] 1), condition=less, body=add", "!2 condition parameters for 1"},
    {"t = (f32[]) tuple(f32[] 1); f32[] get-tuple-element(t), index=1", "!out of range for a tuple of 1"},
    {"f32[] get-tuple-element(f32[] 1), index=0", "!not a tuple"},
    {"(s32[]) tuple(f32[] 1)", "!element 0 is declared as s32[]"},
    {"func.func @main(%x: tensor<f32>) { %t = \"stablehlo.after_all\"(%x) : (tensor<f32>) -> !stablehlo.token return }",
     "!not a token"},
};
EXAMPLE_TESTS(control)
