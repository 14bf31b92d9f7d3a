# shellcheck shell=sh
# Sets the scene for a test of the command. `make check` sets HLO and HLO_SOURCE.
exec 2>&1 </dev/null
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 99
ln -s "$HLO_SOURCE/tests/format/numpy" arrays
ln -s "$HLO_SOURCE/examples" examples
ln -s "$(dirname "$HLO")/../examples" built

hlo() {
    "$HLO" "$@"
}

# same TYPE [ARGUMENT...] runs a module that returns its argument.
same() {
    echo "func.func @main(%x: tensor<$1>) -> tensor<$1> { return %x : tensor<$1> }" >same.mlir
    shift
    hlo run same.mlir "$@"
}

# iota SHAPE TYPE [ARGUMENT...] runs a module that counts along the last dimension.
iota() {
    last=$(printf %s "$1" | tr -cd x | wc -c)
    echo "func.func @main() -> tensor<$1x$2> { %0 = stablehlo.iota dim = $last : tensor<$1x$2>
          return %0 : tensor<$1x$2> }" >iota.mlir
    shift 2
    hlo run iota.mlir "$@"
}

# compare TYPE ACTUAL EXPECTED CHECK tests a module in which CHECK, on line 4, compares %a with %b of type !t.
compare() {
    echo "!t = tensor<$1> func.func @main() {
  %a = stablehlo.constant dense<$2> : !t
  %b = stablehlo.constant dense<$3> : !t
  $4
  return }" >compare.mlir
    hlo test compare.mlir
}

cat >subtract.hlo <<'END'
HloModule subtract
ENTRY main {
  x.1 = f32[2] parameter(0)
  y.1 = f32[2] parameter(1)
  ROOT difference = f32[2] subtract(x.1, y.1)
}
END

cat >endless.hlo <<'END'
HloModule endless
same { ROOT go = pred[] parameter(0) }
again { ROOT go = pred[] parameter(0) }
ENTRY main {
  go = pred[] parameter(0)
  ROOT loop = pred[] while(go), condition=same, body=again
}
END
