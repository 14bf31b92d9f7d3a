// Small modules, with names as JAX writes them.

/** Counts how often 2 is taken from n until nothing is left. For an odd n, it never ends. */
export const countdown = `
func.func @main(%start: tensor<i32> loc("n")) -> (tensor<i32> {jax.result_info = "result['steps']"}) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %two = stablehlo.constant dense<2> : tensor<i32>
  %last:2 = stablehlo.while(%n = %start, %steps = %zero) : tensor<i32>, tensor<i32>
  cond {
    %goes_on = stablehlo.compare NE, %n, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %goes_on : tensor<i1>
  } do {
    %less = stablehlo.subtract %n, %two : tensor<i32>
    %more = stablehlo.add %steps, %one : tensor<i32>
    stablehlo.return %less, %more : tensor<i32>, tensor<i32>
  }
  return %last#1 : tensor<i32>
}`;

/**
 * A module that gives back its arguments, which are scalars.
 * @param {string[]} parameters
 * @param {string[]} results
 */
export function identity(parameters, results) {
    const head = parameters.map((name, i) => `%a${i}: tensor<ui8> loc("${name}")`);
    const tail = results.map((name) => `tensor<ui8> {jax.result_info = "${name}"}`);
    const [values, types] = [results.map((_, i) => `%a${i}`), results.map(() => "tensor<ui8>")];
    return `func.func @main(${head}) -> (${tail}) { return ${values} : ${types} }`;
}
