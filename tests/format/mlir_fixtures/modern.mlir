// What later versions added, with Shardy mixed in.
module {
  sdy.mesh @mesh = <["x"=2, "y"=2], device_ids=[3, 2, 1, 0]>
  func.func @main(%x: tensor<4x6xf32>, %tiny: tensor<2xf4E2M1FN>) -> tensor<4x6xf32> {
    %placed = sdy.sharding_constraint %x <@mesh, [{"x", ?}p1, {}], replicated={"y"}> : tensor<4x6xf32>
    %y = sdy.manual_computation(%placed) in_shardings=[<@mesh, [{"y"}, {"x"}]>]
        out_shardings=[<@mesh, [{"y", "x"}, {}]>] manual_axes={"y"} (%part: tensor<2x6xf32>) {
      %e = stablehlo.exponential %part : tensor<2x6xf32>
      sdy.return %e : tensor<2x6xf32>
    } : (tensor<4x6xf32>) -> tensor<4x6xf32>
    %gram = stablehlo.dot_general %x, %x, contracting_dims = [1] x [1], algorithm = <lhs_precision_type = tf32,
        rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1,
        num_primitive_operations = 3, allow_imprecise_accumulation = false>
        : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x4xf32>
    %later = "stablehlo.async_start"(%x) ({
    ^bb0(%mine: tensor<4x6xf32>):
      %all = "stablehlo.all_gather"(%mine) {all_gather_dim = 0 : i64,
          replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "x">]>}
          : (tensor<4x6xf32>) -> tensor<8x6xf32>
      stablehlo.return %all : tensor<8x6xf32>
    }) : (tensor<4x6xf32>) -> !stablehlo.future<tensor<8x6xf32>>
    %now = "stablehlo.async_done"(%later) : (!stablehlo.future<tensor<8x6xf32>>) -> tensor<8x6xf32>
    return %y : tensor<4x6xf32>
  }
}
