func.func @main(%whole: tensor<2x!quant.uniform<u8<1:200>:f32, 0.5:3>>,
                %by_row: tensor<2x3x!quant.uniform<i8:f32:0, {0.5:1, 0.25}>>) {
  return
}
