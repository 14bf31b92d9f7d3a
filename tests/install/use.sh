#!/bin/sh
# use.sh PREFIX uses an installed libhlo as a stranger would, from an empty folder.
set -eu
prefix=$1
examples=$(cd "$(dirname "$0")/../../examples" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$examples/dot.c" "$examples"/digits/*.npy "$examples/digits/digits.mlir" "$(dirname "$0")/CMakeLists.txt" "$scratch"
cd "$scratch"
export PATH="$prefix/bin:$PATH" PKG_CONFIG_PATH="$prefix/lib/pkgconfig"

# The probabilities are XLA's.
hlo run digits.mlir images.npy -o got.npz
hlo judge digits.mlir images.npy --outputs probabilities.npy
hlo judge digits.mlir images.npy --outputs got.npz

gives_the_product() {
    "$@" | tee out.txt
    grep -q '= 16$' out.txt
}

# shellcheck disable=SC2046 # each flag is a word
cc dot.c $(pkg-config --cflags --libs libhlo) -o dot
readelf -d dot | grep -q 'NEEDED.*libhlo\.so\.0'
gives_the_product env LD_LIBRARY_PATH="$prefix/lib" ./dot
# shellcheck disable=SC2046
cc -static dot.c $(pkg-config --static --cflags --libs libhlo) -o dot
gives_the_product ./dot

cmake -S . -B made -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build made >/dev/null
gives_the_product made/dot
gives_the_product made/dot_static

hlo pack digits.mlir images.npy --kernels tile -o firmware/
cmake -S firmware -B firmware/build >/dev/null
cmake --build firmware/build >/dev/null
firmware/build/model_check

hlo diff digits.mlir images.npy --backend "pjrt:$(pkg-config --variable=pjrt_plugin libhlo)"
for file in man/man1/hlo.1 bash-completion/completions/hlo zsh/site-functions/_hlo doc/libhlo/README.md; do
    test -s "$prefix/share/$file"
done
