# Links a WASM file for JavaScript, in a wasm32 build. It exports what its sources mark.
# At any level but -O0, clang passes the file through a wasm-opt that it finds on the PATH, which refuses a stripped
# one. So only the compiler proper is told to optimize.
WASM_LINK = $(COMPILE) -O0 -Xclang -Os -nostartfiles -Wl,--no-entry,--strip-all,--compress-relocations \
	-Wl,--stack-first,-z,stack-size=2097152 -o $@

# The npm package's two.
NPM_LINK = $(WASM_LINK) $(srcdir)/tools/npm/binding.c .libs/libhlo.a

tools/npm/full.wasm: tools/npm/binding.c libhlo.la
	$(AM_V_CCLD)$(MKDIR_P) tools/npm && $(NPM_LINK)

tools/npm/images.wasm: tools/npm/binding.c libhlo.la
	$(AM_V_CCLD)$(MKDIR_P) tools/npm && $(NPM_LINK) -DIMAGES_ONLY

CLEANFILES += tools/npm/full.wasm tools/npm/images.wasm
EXTRA_DIST += tools/npm/README.md tools/npm/bench tools/npm/binding.c tools/npm/eslint.config.js tools/npm/package.json \
	tools/npm/package-lock.json tools/npm/scripts tools/npm/src tools/npm/test tools/npm/tsconfig.json \
	tools/npm/export.h tools/npm/tsconfig.types.json
EXTRA_DIST += tools/cross tools/packages.sh tools/same_bits.py
EXTRA_DIST += tests/support/minimal/check.h
